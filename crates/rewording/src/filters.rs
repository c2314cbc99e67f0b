//! Solves a condition for the counter of a loop over a range.
//!
//! Each rule narrows the range to numbers among which are all that pass, and the condition still picks them out.
//! What a rule needs of values, such as a divisor that is not 0, is tested as the clauses run.

use std::cmp::Ordering;

use bouton_rules::{Builtin, Clause, Connective, Expr, Node, Operator, Pattern, Relation, Slot};

use super::Rewording;
use super::algebra::{Linear, ascending, at, constant, link, links, reads, same, square, trend};
use super::scope::{Expansion, Scope, Sort};
use super::templates::slot_of;

/// A range of at most so many numbers is as quick as it stands.
pub const SHORT: i64 = 16;
/// The most numbers that are tried for one condition.
const MOST_ROOTS: usize = 32;

pub struct Loop<'l> {
    pub counter: Slot,
    /// The counter as an expression, and safe ends of its range.
    k: Expr,
    pub low: Expr,
    pub high: Expr,
    /// Ends that the conditions leave, for the rules after which the machine no longer sees that they cut the range.
    pub floor: Expr,
    pub ceiling: Expr,
    pub scope: &'l Scope<'l>,
}

/// A condition that only the counter and earlier names decide, with nothing but safe clauses before it.
pub struct Filter {
    /// Its place among the later clauses.
    pub place: usize,
    pub condition: Expr,
    /// It is safe where none of these is 0.
    pub divisors: Vec<Expr>,
}

impl Filter {
    pub fn divides_only_by(&self, divisor: &Expr) -> bool {
        self.divisors.iter().all(|other| same(other, divisor))
    }
}

impl Rewording {
    /// The clauses that replace a loop, if one of those after it can be solved. That one may be changed too.
    pub fn solved(
        &mut self,
        head: &Clause,
        rest: &mut [Clause],
        after: &[Clause],
        mut scope: Scope,
    ) -> Option<Vec<Clause>> {
        let (counter, [low, high]) = long_range(head, &scope)?;
        let mut clauses = Vec::new();
        let [low, high] = [low, high].map(|end| self.evaluated(end, &scope, &mut clauses));
        let may_grow =
            !head.expr().descendants().any(|inner| matches!(inner.node, Node::Builtin(Builtin::Isqrt, _)));
        scope.learn(head);
        let mut filters = filters(counter, rest.iter().chain(after), scope.clone());
        filters.iter_mut().for_each(|filter| _ = self.name_square(filter, rest));
        let [floor, ceiling] = self.cut([&low, &high], counter, &filters);
        let range =
            Loop { counter, k: self.node(Node::Local(counter)), low, high, floor, ceiling, scope: &scope };
        if let Some(neighbours) = rest.first_mut().and_then(|first| self.adjacent(counter, first, &scope)) {
            clauses.extend(self.narrowed(
                &range,
                "for k in all if low <= k <= high",
                &[("all", &neighbours)],
            ));
            return Some(clauses);
        }
        let in_any_order = self.is_search && rest.is_empty();
        let mut by = |rule: &mut dyn FnMut(&mut Self, &Filter) -> Option<Vec<Clause>>| {
            filters.iter().find_map(|filter| rule(self, filter))
        };
        let narrowed = by(&mut |this, filter| this.equation(&range, filter, in_any_order))
            .or_else(|| by(&mut |this, filter| this.root(&range, filter)))
            .or_else(|| by(&mut |this, filter| this.divisibility(&range, filter)))
            .or_else(|| by(&mut |this, filter| this.growth(&range, filter).filter(|_| may_grow)))
            .or_else(|| by(&mut |this, filter| this.property(&range, filter, rest.get_mut(filter.place)?)))
            .or_else(|| by(&mut |this, filter| this.congruence(&range, filter, rest.get_mut(filter.place)?)))
            .or_else(|| self.first_property(&range, rest))?;
        Some([clauses, narrowed].concat())
    }

    /// A safe expression for what must be a number. A new clause works it out first, if that could fail.
    pub fn evaluated(&mut self, number: &Expr, scope: &Scope, clauses: &mut Vec<Clause>) -> Expr {
        if scope.is_safe(number, Sort::Number) {
            return number.clone();
        }
        // Negating what is no number gives the same error as ending a range with it.
        let name = self.new_name();
        clauses.extend(self.write_clauses("with name = -(-number)", &[("name", &name), ("number", number)]));
        name
    }

    /// The ends of a range, moved in by conditions such as `k <= limit`.
    pub fn cut(&self, ends: [&Expr; 2], counter: Slot, filters: &[Filter]) -> [Expr; 2] {
        let mut ends = ends.map(|end| vec![end.clone()]);
        let safe = filters.iter().filter(|filter| filter.divisors.is_empty());
        for excess in safe.flat_map(|filter| links(&filter.condition)).filter_map(|link| self.excess(link)) {
            match self.in_step(&excess, counter) {
                Some((offset, true)) => {
                    ends[1].push(self.arithmetic(&self.number(0), Operator::Subtract, &offset))
                }
                Some((offset, false)) => ends[0].push(offset),
                None => {}
            }
        }
        let [lows, highs] = ends;
        [(Builtin::Max, lows), (Builtin::Min, highs)].map(|(innermost, ends)| {
            <[Expr; 1]>::try_from(ends)
                .map_or_else(|all| self.node(Node::Builtin(innermost, all)), |[only]| only)
        })
    }

    /// A number that is not positive where an inequality holds.
    fn excess(&self, link: (&Expr, Relation, &Expr)) -> Option<Expr> {
        let (low, high) = ascending(link)?;
        Some(self.arithmetic(low, Operator::Subtract, high))
    }

    pub fn narrowed(&mut self, range: &Loop, template: &str, names: &[(&str, &Expr)]) -> Vec<Clause> {
        let ends = [
            ("k", &range.k),
            ("low", &range.low),
            ("high", &range.high),
            ("floor", &range.floor),
            ("ceiling", &range.ceiling),
        ];
        self.write_clauses(template, &[&ends, names].concat())
    }

    /// `i + k == n`, `a * k == n`, `k in {a, b}`, and their alternatives.
    fn equation(&mut self, range: &Loop, filter: &Filter, in_any_order: bool) -> Option<Vec<Clause>> {
        let zeros = self.zeros(&filter.condition).filter(|_| filter.divisors.is_empty())?;
        let zeros: Vec<Linear> =
            zeros.iter().map(|zero| self.linear(zero, range.counter)).collect::<Option<_>>()?;
        let (mut roots, mut flat) = (Vec::new(), Vec::new());
        for Linear { slope, offset } in &zeros {
            let names = [("s", slope), ("b", offset)];
            let template = match constant(slope) {
                Some(0) => return None,
                Some(1) => "0 - b",
                Some(-1) => "b",
                Some(..0) => "b // (0 - s)",
                known => {
                    flat.extend(known.is_none().then(|| self.write("s == 0", &names)));
                    "(0 - b) // s"
                }
            };
            roots.push(self.write(template, &names));
        }
        let flat = flat.into_iter().reduce(|a, b| self.write("a or b", &[("a", &a), ("b", &b)]));
        let all = self.node(if in_any_order { Node::List } else { Node::Set }(roots.clone()));
        Some(match (&flat, &zeros[..]) {
            (None, [_]) => self.narrowed(range, "with k = root if low <= k <= high", &[("root", &roots[0])]),
            (None, _) => self.narrowed(range, "for k in roots if low <= k <= high", &[("roots", &all)]),
            (Some(flat), [Linear { slope, offset }, others @ ..]) => {
                // The loop around this one may be able to solve that the root is whole.
                let whole = if others.is_empty() { "if s == 0 or abs(b) % s == 0" } else { "" };
                let template =
                    format!("{whole} for k in (if flat then (low..high) else roots) if low <= k <= high");
                self.narrowed(
                    range,
                    &template,
                    &[("flat", flat), ("roots", &all), ("s", slope), ("b", offset)],
                )
            }
            _ => return None,
        })
    }

    /// `k * k == n`.
    fn root(&mut self, range: &Loop, filter: &Filter) -> Option<Vec<Clause>> {
        let (k, n) = square(&filter.condition).filter(|_| filter.divisors.is_empty())?;
        (slot_of(k) == Some(range.counter) && range.scope.is_natural(k) && !reads(n, range.counter))
            .then_some(())?;
        self.is_plainer = true;
        let natural = if range.scope.is_natural(n) { "n" } else { "max(n, 0)" };
        Some(self.narrowed(
            range,
            &format!("with k = isqrt({natural}) if k * k == n if low <= k <= high"),
            &[("n", n)],
        ))
    }

    /// Numbers of which one is 0 wherever the condition holds.
    fn zeros(&self, condition: &Expr) -> Option<Vec<Expr>> {
        let differences = |a: &Expr, b: &Expr| match &a.node {
            Node::Builtin(Builtin::Abs, inner) => {
                [Operator::Subtract, Operator::Add].map(|sign| self.arithmetic(&inner[0], sign, b)).into()
            }
            _ => vec![self.arithmetic(a, Operator::Subtract, b)],
        };
        let zeros = match (&condition.node, link(condition)) {
            (Node::Logic(Connective::Or, a, b), _) => [self.zeros(a)?, self.zeros(b)?].concat(),
            (Node::Logic(Connective::And, a, b), _) => self.zeros(a).or_else(|| self.zeros(b))?,
            (_, Some((a, Relation::Equal, b))) => differences(a, b),
            (_, Some((a, Relation::In, items))) => {
                self.members(items)?.iter().flat_map(|b| differences(a, b)).collect()
            }
            _ => None?,
        };
        (1..=MOST_ROOTS).contains(&zeros.len()).then_some(zeros)
    }

    /// The members of an expanded collection, if they are few and can be told.
    pub fn members(&self, items: &Expr) -> Option<Vec<Expr>> {
        match &items.node {
            Node::Const(value) => {
                let items = value.items().ok().filter(|items| items.len() <= MOST_ROOTS)?;
                Some(items.iter().map(|item| self.node(Node::Const(item.clone()))).collect())
            }
            Node::List(items) | Node::Set(items) | Node::Tuple(items) => {
                items.iter().all(|item| !matches!(item.node, Node::Range(..))).then(|| items.clone())
            }
            _ => None,
        }
    }

    /// The offset of a number that rises or falls by 1 with the counter, and whether it rises.
    pub fn in_step(&self, expr: &Expr, counter: Slot) -> Option<(Expr, bool)> {
        let Linear { slope, offset } = self.linear(expr, counter)?;
        constant(&slope).filter(|slope| slope.unsigned_abs() == 1).map(|slope| (offset, slope > 0))
    }

    /// `n % k == 0`. Factorising takes about as long as trying the fourth root of `n` divisors.
    fn divisibility(&mut self, range: &Loop, filter: &Filter) -> Option<Vec<Clause>> {
        let alternatives = filter.condition.operands(Connective::Or);
        let (last, others) = alternatives.split_last()?;
        let (n, divisor) = multiple(last).filter(|(n, _)| !reads(n, range.counter))?;
        let is_void = |other: &&Expr| zero(other).is_some_and(|zero| same(zero, divisor));
        (others.iter().all(is_void) && filter.divides_only_by(divisor)).then_some(())?;
        let (offset, rises) = self.in_step(divisor, range.counter)?;
        let (least, divisors) = match rises {
            true => ("low + b", "divisors(abs(n)) with root = d - b"),
            false => ("b - high", "reversed(divisors(abs(n))) with root = b - d"),
        };
        let template = format!(
            "for k in (if {least} > 0 and 0 < abs(n) < 2^62 and isqrt(isqrt(abs(n))) + {SHORT} < high - low
                then [root for d in {divisors} if low <= root <= high] else (low..high))"
        );
        Some(self.narrowed(range, &template, &[("n", n), ("b", &offset)]))
    }

    /// `k * k <= n`, which fails for good once it has failed, or `n % 2^k == 0`, which implies such a test. Doubling finds a place where it has.
    fn growth(&mut self, range: &Loop, filter: &Filter) -> Option<Vec<Clause>> {
        let is_outgrown = |excess: Expr| {
            trend(&excess, range.counter, range.scope) == Some(Ordering::Greater)
                && excess.descendants().any(|inner| is_curved(inner, range.counter))
        };
        let condition = Some(&filter.condition).filter(|_| filter.divisors.is_empty())?;
        let holds = match links(condition).find(|&link| self.excess(link).is_some_and(is_outgrown)) {
            Some((left, relation, right)) => {
                self.node(Node::Compare(left.clone().into(), vec![(relation, right.clone())]))
            }
            None => {
                let (n, d) = multiple(condition)
                    .filter(|(n, d)| !reads(n, range.counter) && is_outgrown((*d).clone()))?;
                self.write("n == 0 or d <= abs(n)", &[("n", n), ("d", d)])
            }
        };
        let far = self.new_name();
        let holds = at(&holds, range.counter, &far);
        let template = "for k in low..min(high, first(far for e in 0.. with far = low + 2^e if far > high or not holds))";
        Some(self.narrowed(range, template, &[("far", &far), ("holds", &holds)]))
    }

    /// `k % m == r`. The clause is left with what its test says of `m` and `r` alone.
    fn congruence(&mut self, range: &Loop, filter: &Filter, clause: &mut Clause) -> Option<Vec<Clause>> {
        let (a, Relation::Equal, b) = link(&filter.condition)? else { return None };
        let (Node::Arithmetic(Operator::Remainder, dividend, m), r) = [(a, b), (b, a)]
            .into_iter()
            .find(|(_, r)| !reads(r, range.counter))
            .map(|(a, r)| (&a.node, r))?
        else {
            return None;
        };
        (!reads(m, range.counter) && filter.divides_only_by(m)).then_some(())?;
        let (offset, rises) = self.in_step(dividend, range.counter)?;
        let names = [("m", &**m), ("r", r), ("b", &offset), ("test", &filter.condition)];
        *clause = Clause::If(self.write("m > 0 and 0 <= r < m or m <= 0 and test", &names));
        let wait = if rises { "r - b - floor" } else { "b - r - floor" };
        let template = format!(
            "with step = max(m, 1) with least = floor + (if m > 0 then ({wait}) % m else 0) if least <= ceiling
                for turns in 0..(ceiling - least) // step with k = least + turns * step if k <= high"
        );
        Some(self.narrowed(range, &template, &names))
    }
}

/// The counter and the ends of a loop over a range that may be long.
pub fn long_range<'c>(head: &'c Clause, scope: &Scope) -> Option<(Slot, [&'c Expr; 2])> {
    let Clause::For(Pattern::Name(counter), Expr { node: Node::Range(low, Some(high)), .. }) = head else {
        return None;
    };
    let span = scope.constant(low).zip(scope.constant(high)).map(|(low, high)| high.saturating_sub(low));
    span.is_none_or(|span| span >= SHORT).then_some((*counter, [low, high]))
}

/// The place of a condition that can go before the loop which the clauses begin with.
pub fn invariant(clauses: &[Clause], scope: &Scope) -> Option<usize> {
    long_range(clauses.first()?, scope)?;
    let (mut inner, mut bound) = (scope.clone(), Vec::new());
    clauses.iter().take_while(|clause| inner.learn(clause)).position(|clause| {
        bound.extend(clause.slots());
        matches!(clause, Clause::If(condition) if !bound.iter().any(|&slot| reads(condition, slot)))
    })
}

pub fn filters<'c>(counter: Slot, later: impl Iterator<Item = &'c Clause>, mut scope: Scope) -> Vec<Filter> {
    let (mut filters, mut bound) = (Vec::new(), Vec::new());
    for (place, clause) in later.enumerate() {
        if let Clause::If(condition) = clause
            && let Some(Expansion { expr, sort: Sort::Truth, divisors }) = scope.expanded(condition)
            && reads(&expr, counter)
            && !bound.iter().any(|&slot| reads(&expr, slot))
        {
            filters.push(Filter { place, condition: expr, divisors });
        }
        if !scope.learn(clause) {
            break;
        }
        bound.extend(clause.slots());
    }
    filters
}

/// The number that a condition says is 0.
fn zero(condition: &Expr) -> Option<&Expr> {
    let (a, Relation::Equal, b) = link(condition)? else { return None };
    [(a, b), (b, a)].into_iter().find(|(_, other)| constant(other) == Some(0)).map(|(zero, _)| zero)
}

/// The number and its divisor, where a condition says that they are that.
pub fn multiple(condition: &Expr) -> Option<(&Expr, &Expr)> {
    if let Some(Expr { node: Node::Arithmetic(Operator::Remainder, n, divisor), .. }) = zero(condition) {
        return Some((n, divisor));
    }
    let (a, relation, b) = link(condition)?;
    match (&a.node, relation, &b.node) {
        (_, Relation::In, Node::Builtin(Builtin::Divisors, n)) => Some((&n[0], a)),
        (Node::Arithmetic(Operator::Multiply, quotient, divisor), Relation::Equal, _) => match &quotient.node
        {
            Node::Arithmetic(Operator::Quotient, n, by) if same(n, b) && same(by, divisor) => {
                Some((n, divisor))
            }
            _ => None,
        },
        (Node::Builtin(Builtin::Gcd, both), Relation::Equal, _) if both.len() == 2 => {
            (0..2).find(|&side| same(&both[side], b)).map(|side| (&both[1 - side], b))
        }
        _ => None,
    }
}

/// Whether it is a power of the counter, or has it in its exponent. The machine itself skips what fails a linear test.
fn is_curved(expr: &Expr, counter: Slot) -> bool {
    match &expr.node {
        Node::Arithmetic(Operator::Multiply, a, b) => reads(a, counter) && reads(b, counter),
        Node::Arithmetic(Operator::Power, ..) => reads(expr, counter),
        _ => false,
    }
}
