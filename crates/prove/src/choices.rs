//! The choices of one `move` line, where its moves may be far too many to list.

use std::ops::ControlFlow;

use bouton_budget::Budget;
use bouton_rules::{Clause, Evaluator, Expr, Node, Result, Rules, State, Value};
use itertools::Itertools;

/// One line at a state that is not a sum or an ending, in a game without `scoring` or `again`.
#[derive(Clone, Copy)]
pub(crate) struct Choices<'a> {
    pub rules: &'a Rules,
    pub from: &'a State,
    pub line: usize,
    pub budget: &'a Budget,
}

impl Choices<'_> {
    /// The value of one of the line's expressions.
    pub fn value(self, expr: &Expr, locals: &[Value]) -> Result<Value> {
        Evaluator::new(self.rules, self.budget).value(expr, locals, Some(self.from))
    }

    /// An expression that stands in the line.
    pub fn expr(self, node: Node) -> Expr {
        Expr { node, span: self.rules.moves[self.line].span.clone() }
    }

    /// Visits the values of the line's names for each choice of these clauses. `locals` has those of the others.
    pub fn for_each(
        self,
        clauses: Vec<Clause>,
        locals: &[Value],
        mut visit: impl FnMut(&[Value]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let slots = clauses.iter().flat_map(Clause::slots).collect_vec();
        let named = self.expr(Node::List(slots.iter().map(|slot| self.expr(Node::Local(*slot))).collect()));
        let (items, mut chosen) = (self.expr(Node::Comprehension(named.into(), clauses)), locals.to_vec());
        Evaluator::new(self.rules, self.budget).for_each_item(&items, locals, Some(self.from), |values| {
            slots.iter().zip(values.items()?.iter()).for_each(|(slot, value)| chosen[*slot] = value.clone());
            visit(&chosen)
        })
    }

    pub fn next_turn(self) -> u8 {
        self.from.turn ^ u8::from(!self.rules.sides.is_empty())
    }
}
