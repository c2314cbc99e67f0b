//! Copies of rules, and changes to their expressions.

use bouton_budget::Budget;
use bouton_rules::{Clause, Expr, Node, Override, Result, Rules, Settings, limits};

/// A copy of the rules as their text has them.
pub fn copy(rules: &Rules, budget: &Budget) -> Result<Rules> {
    let overridden = rules.params.iter().filter(|param| param.overridden);
    let params = overridden.map(|param| (param.name.clone(), Override::Value(param.value.clone()))).collect();
    Rules::parse(
        &rules.span.source.name,
        rules.span.text(),
        &Settings { params, misere: rules.misere },
        budget,
    )
}

/// Every expression of the rules that can read a field, but for the labels of moves.
pub fn expressions(rules: &mut Rules) -> impl Iterator<Item = &mut Expr> {
    let lines = rules.moves.iter_mut().flat_map(|line| {
        let clauses = line.clauses.iter_mut().map(expr_of);
        clauses.chain([&mut line.target]).chain(&mut line.points).chain(&mut line.again)
    });
    let bodies = rules.functions.iter_mut().map(|function| &mut function.body).chain(&mut rules.condition);
    let bodies = bodies.chain(rules.endings.iter_mut().map(|reach| &mut reach.condition));
    lines.chain(bodies.map(|body| &mut body.expr))
}

/// Replaces each outermost node for which `by` has another.
pub fn replace(expr: &mut Expr, by: &dyn Fn(&Node) -> Option<Node>) {
    match by(&expr.node) {
        Some(node) => expr.node = node,
        None => limits::with_stack(|| children_mut(expr).into_iter().for_each(|child| replace(child, by))),
    }
}

/// Replaces each reading of a field.
pub fn substitute(expr: &mut Expr, field: usize, by: &Node) {
    replace(expr, &|node| matches!(node, Node::Field(read) if *read == field).then(|| by.clone()));
}

pub fn expr_of(clause: &mut Clause) -> &mut Expr {
    let (Clause::For(_, expr) | Clause::If(expr) | Clause::With(_, expr)) = clause;
    expr
}

/// As [`Expr::children`].
pub fn children_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.node {
        Node::Const(_) | Node::Param(_) | Node::Field(_) | Node::Turn | Node::Local(_) | Node::Phi => vec![],
        Node::Call(_, items) | Node::Builtin(_, items) | Node::Ask(_, items) => items.iter_mut().collect(),
        Node::Tuple(items) | Node::List(items) | Node::Set(items) | Node::Parts(items) => {
            items.iter_mut().collect()
        }
        Node::Not(inner) | Node::Negate(inner) => vec![inner],
        Node::Arithmetic(_, left, right) | Node::Logic(_, left, right) => vec![left, right],
        Node::Compare(first, links) => {
            [&mut **first].into_iter().chain(links.iter_mut().map(|link| &mut link.1)).collect()
        }
        Node::If(condition, yes, no) => vec![condition, yes, no],
        Node::Range(low, high) => [&mut **low].into_iter().chain(high.as_deref_mut()).collect(),
        Node::Comprehension(item, clauses) => clauses.iter_mut().map(expr_of).chain([&mut **item]).collect(),
        Node::Index(row, place) => vec![row, &mut place.offset],
        Node::Slice(row, from, to) => {
            [&mut **row].into_iter().chain(from.iter_mut().chain(to).map(|end| &mut *end.offset)).collect()
        }
    }
}
