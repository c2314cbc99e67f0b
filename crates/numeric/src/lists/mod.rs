//! Games with one list among their fields, rewritten so that numbers stand for it.

mod slices;
mod spread;

use bouton_budget::Budget;
use bouton_rules::{Clause, Expr, FieldKind, Int, Node, Result, Rules, State};
use bouton_solve::{Effort, Engine, Measure, Reply};
use itertools::Itertools;
pub use slices::Slices;
pub use spread::{Spread, Spreading};

use crate::engine::Numeric;

/// The field that is a list, if all the others are numbers.
fn only_list(rules: &Rules) -> Option<usize> {
    let (list, field) =
        rules.fields.iter().enumerate().filter(|(_, field)| !field.kind.is_number()).exactly_one().ok()?;
    (!rules.unordered && field.kind != FieldKind::Set).then_some(list)
}

/// Every expression of the rules that can read a field, but for the labels of moves.
fn expressions(rules: &mut Rules) -> impl Iterator<Item = &mut Expr> {
    let lines = rules.moves.iter_mut().flat_map(|line| {
        let clauses = line.clauses.iter_mut().map(Clause::expr_mut);
        clauses.chain([&mut line.target]).chain(&mut line.points).chain(&mut line.again)
    });
    let bodies = rules.functions.iter_mut().map(|function| &mut function.body).chain(&mut rules.condition);
    let bodies = bodies.chain(rules.endings.iter_mut().map(|reach| &mut reach.condition));
    lines.chain(bodies.map(|body| &mut body.expr))
}

/// Replaces each reading of a field.
fn substitute(expr: &mut Expr, field: usize, by: &Node) {
    expr.replace(&|node| matches!(node, Node::Field(read) if *read == field).then(|| by.clone()));
}

/// A value from the engine of rewritten rules.
fn value(
    numeric: &mut Numeric,
    measure: Measure,
    state: &State,
    effort: Effort,
    budget: &Budget,
) -> Result<Reply<Int>> {
    match numeric.value(measure, state, effort, budget) {
        // It would name a position of the rewritten rules.
        Err(error) if error.is_input() => Ok(Reply::Declined),
        reply => reply,
    }
}
