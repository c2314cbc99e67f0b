//! Tests that nothing but one number decides, such as `is_prime(n - k)`.
//!
//! The loop is made to run over the number that is tested, and to test it first, so that its passes can be listed once for
//! all positions.

use std::mem::discriminant;

use bouton_rules::{Builtin, Clause, Expr, Node, Relation};

use super::Rewording;
use super::algebra::{constant, link, same, square};
use super::filters::{Filter, Loop};
use super::scope::Sort;
use super::templates::slot_of;

/// Larger tests are left alone.
const MOST_NODES: usize = 256;

/// Whether the machine cannot see through it, as it does through linear tests and remainders.
fn is_opaque(expr: &Expr) -> bool {
    match &expr.node {
        Node::Builtin(builtin, _) => !matches!(builtin, Builtin::Min | Builtin::Max | Builtin::Abs),
        Node::Call(..) => true,
        _ => matches!(link(expr), Some((_, Relation::In, Expr { node: Node::Const(_), .. }))),
    }
}

impl Rewording {
    /// Makes `isqrt(k)^2 == k` the test whose passes the kernels know.
    pub fn name_square(&mut self, filter: &mut Filter, rest: &mut [Clause]) -> Option<()> {
        let ((root, number), clause) = (square(&filter.condition)?, rest.get_mut(filter.place)?);
        matches!(&root.node, Node::Builtin(Builtin::Isqrt, of) if same(&of[0], number)).then_some(())?;
        filter.condition = self.node(Node::Builtin(Builtin::IsSquare, vec![number.clone()]));
        (*clause, self.is_changed, self.is_plainer) = (Clause::If(filter.condition.clone()), true, true);
        Some(())
    }

    /// A test that need not be safe, since no other comes before it.
    pub fn first_property(&mut self, range: &Loop, rest: &mut [Clause]) -> Option<Vec<Clause>> {
        let mut scope = range.scope.clone();
        let place =
            rest.iter().position(|clause| !(matches!(clause, Clause::With(..)) && scope.learn(clause)))?;
        let Clause::If(condition) = &rest[place] else { return None };
        let filter = Filter { place, condition: scope.spelt_out(condition), divisors: Vec::new() };
        self.property(range, &filter, &mut rest[place])
    }

    pub fn property(&mut self, range: &Loop, filter: &Filter, clause: &mut Clause) -> Option<Vec<Clause>> {
        let (condition, rules, number) = (&filter.condition, range.scope.rules, self.new_name());
        let is_small = condition.descendants().nth(MOST_NODES).is_none();
        (filter.divisors.is_empty() && is_small && condition.descendants().any(is_opaque)).then_some(())?;
        let (test, offset, rises) = condition.descendants().find_map(|tested| {
            let (spelt, _) = range.scope.safe(tested).filter(|found| found.1 == Sort::Number)?;
            let ((offset, rises), mut test) = (self.in_step(&spelt, range.counter)?, condition.clone());
            test.replace(&|node| {
                let is_tested = discriminant(node) == discriminant(&tested.node)
                    && same(&self.node(node.clone()), tested);
                is_tested.then(|| number.node.clone())
            });
            let is_alone = test.reads(rules).is_pure() && test.free_slots().into_iter().eq(slot_of(&number));
            is_alone.then_some((test, offset, rises))
        })?;
        let is_first = filter.place == 0 && rises && constant(&offset) == Some(0);
        // A list of passes is read from its start, so the numbers that conditions cut off there would be visited.
        let [start, cut] = if rises { [&range.low, &range.floor] } else { [&range.high, &range.ceiling] };
        (!is_first && (same(start, cut) || cut.is_constant(rules))).then_some(())?;
        (*clause, self.is_plainer) = (Clause::If(self.write("true", &[])), true);
        let template = match rises {
            true => "for number in low + b..ceiling + b if test with k = number - b",
            false => "for number in reversed(b - high..b - floor) if test with k = b - number",
        };
        Some(self.narrowed(range, template, &[("number", &number), ("test", &test), ("b", &offset)]))
    }
}
