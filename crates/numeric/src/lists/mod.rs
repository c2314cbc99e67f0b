//! Games with one list among their fields, rewritten so that numbers stand for it.

mod slices;
mod spread;

use bouton_budget::Budget;
use bouton_rules::{Clause, Expr, FieldKind, Int, Node, Override, Result, Rules, Settings, State, limits};
use bouton_solve::{Effort, Engine, Measure, Reply};
use itertools::Itertools;
pub use slices::Slices;
pub use spread::Spread;

use crate::engine::Numeric;

/// The field that is a list, if all the others are numbers.
fn only_list(rules: &Rules) -> Option<usize> {
    let (list, field) =
        rules.fields.iter().enumerate().filter(|(_, field)| !field.kind.is_number()).exactly_one().ok()?;
    (!rules.unordered && field.kind != FieldKind::Set).then_some(list)
}

/// A copy of the rules, to be rewritten.
fn copy(rules: &Rules, budget: &Budget) -> Result<Rules> {
    let overridden = rules.params.iter().filter(|param| param.overridden);
    let params = overridden.map(|param| (param.name.clone(), Override::Value(param.value.clone()))).collect();
    Rules::parse("rewritten", rules.span.text(), &Settings { params, misere: rules.misere }, budget)
}

/// Every expression of the rules that can read a field, but for the labels of moves.
fn expressions(rules: &mut Rules) -> impl Iterator<Item = &mut Expr> {
    let lines = rules.moves.iter_mut().flat_map(|line| {
        let clauses = line.clauses.iter_mut().map(expr_of);
        clauses.chain([&mut line.target]).chain(&mut line.points).chain(&mut line.again)
    });
    let bodies = rules.functions.iter_mut().map(|function| &mut function.body).chain(&mut rules.condition);
    let bodies = bodies.chain(rules.endings.iter_mut().map(|reach| &mut reach.condition));
    lines.chain(bodies.map(|body| &mut body.expr))
}

/// Replaces each reading of a field.
fn substitute(expr: &mut Expr, field: usize, by: &Node) {
    if matches!(expr.node, Node::Field(read) if read == field) {
        expr.node = by.clone();
    } else {
        limits::with_stack(|| children_mut(expr).into_iter().for_each(|child| substitute(child, field, by)));
    }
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

fn expr_of(clause: &mut Clause) -> &mut Expr {
    let (Clause::For(_, expr) | Clause::If(expr) | Clause::With(_, expr)) = clause;
    expr
}

fn children_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.node {
        Node::Const(_) | Node::Param(_) | Node::Field(_) | Node::Turn | Node::Local(_) | Node::Phi => vec![],
        Node::Call(_, items) | Node::Builtin(_, items) | Node::Ask(_, items) => items.iter_mut().collect(),
        Node::Tuple(items) | Node::List(items) | Node::Set(items) | Node::Parts(items) => {
            items.iter_mut().collect()
        }
        Node::Not(inner) | Node::Negate(inner) => vec![inner],
        Node::Arithmetic(_, left, right) | Node::Logic(_, left, right) => vec![left, right],
        Node::Compare(first, links) => {
            links.iter_mut().map(|link| &mut link.1).chain([&mut **first]).collect()
        }
        Node::If(condition, yes, no) => vec![condition, yes, no],
        Node::Range(low, high) => high.as_deref_mut().into_iter().chain([&mut **low]).collect(),
        Node::Comprehension(item, clauses) => clauses.iter_mut().map(expr_of).chain([&mut **item]).collect(),
        Node::Index(row, place) => vec![row, &mut place.offset],
        Node::Slice(row, from, to) => {
            from.iter_mut().chain(to).map(|end| &mut *end.offset).chain([&mut **row]).collect()
        }
    }
}
