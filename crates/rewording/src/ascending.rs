//! Loops over a constant list of ascending numbers, such as the primes or the powers of 2, of which few can be played.

use bouton_rules::{Clause, Expr, Node, Pattern, Value};

use super::algebra::{reads, same};
use super::filters::{SHORT, filters, multiple};
use super::index::fixed;
use super::scope::Scope;
use super::templates::slot_of;
use super::{IS_THOROUGH, Rewording};

/// The numbers from this one on are kept apart, since a list with them could not be compiled.
const HUGE: i64 = 1 << 62;

impl Rewording {
    /// A loop that stops soon after a bound that the `later` clauses set, or visits only the divisors that they ask for.
    pub fn ascending(&mut self, head: &Clause, later: Vec<&Clause>, scope: &Scope) -> Option<Vec<Clause>> {
        let Clause::For(Pattern::Name(counter), items) = head else { return None };
        (IS_THOROUGH && !matches!(items.node, Node::Range(..)) && items.is_constant(scope.rules))
            .then_some(())?;
        let (k, huge, mut inner) = (self.node(Node::Local(*counter)), self.number(HUGE), scope.clone());
        inner.note_number(&k);
        let filters = filters(*counter, later.into_iter(), inner);
        let [_, bound] = self.cut([&huge, &huge], *counter, &filters);
        let dividend = filters.iter().find_map(|filter| {
            let (n, divisor) = multiple(&filter.condition).filter(|(n, _)| !reads(n, *counter))?;
            (slot_of(divisor) == Some(*counter) && filter.divides_only_by(divisor)).then_some(n)
        });
        (dividend.is_some() || !same(&bound, &huge)).then_some(())?;

        let value = fixed(items, scope)?;
        let all = value
            .items()
            .ok()
            .filter(|all| all.is_sorted_by(|a, b| a.int().is_ok() && b.int().is_ok() && a < b))?;
        let small =
            &all[..all.iter().take_while(|item| item.to_i64().is_some_and(|item| item < HUGE)).count()];
        let is_positive = small.first()?.to_i64() > Some(0);
        let cut = "small[:first(far for e in 0.. with far = 2^e if far >= size or small[far] > bound)]";
        let template = match dividend {
            _ if small.len() < all.len() => format!("if bound < 2^62 then {cut} else all"),
            Some(_) if is_positive && all.len() > 4 * SHORT as usize => {
                "if 0 < abs(n) < 2^62 and isqrt(isqrt(abs(n))) < size then [d for d in divisors(abs(n)) if d in members] else all"
                    .into()
            }
            _ if all.len() > 2 * SHORT as usize && !same(&bound, &huge) => cut.into(),
            _ => return None,
        };
        let constants =
            [Value::list(small.to_vec()), Value::set(small.to_vec()), small.len().into(), value.clone()];
        let [small, members, size, all] = constants.map(|value| self.node(Node::Const(value)));
        let n: &Expr = dividend.unwrap_or(&huge);
        let names = [
            ("small", &small),
            ("members", &members),
            ("size", &size),
            ("all", &all),
            ("bound", &bound),
            ("n", n),
        ];
        Some(vec![Clause::For(Pattern::Name(*counter), self.write(&template, &names))])
    }
}
