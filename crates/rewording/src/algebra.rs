//! How an expanded number depends on a loop's counter.

use std::cmp::Ordering::{self, Equal, Greater};

use bouton_rules::Operator::{self, Add, Multiply, Power, Quotient, Subtract};
use bouton_rules::{Connective, Expr, Node, Relation, Slot};
use itertools::Itertools;

use super::Rewording;
use super::scope::Scope;

/// `slope * counter + offset`.
pub struct Linear {
    pub slope: Expr,
    pub offset: Expr,
}

/// Whether they are written alike. It may miss that they are.
pub fn same(a: &Expr, b: &Expr) -> bool {
    let alike = match (&a.node, &b.node) {
        (Node::Const(a), Node::Const(b)) => a == b,
        (Node::Param(a), Node::Param(b))
        | (Node::Field(a), Node::Field(b))
        | (Node::Local(a), Node::Local(b))
        | (Node::Call(a, _), Node::Call(b, _)) => a == b,
        (Node::Builtin(a, _), Node::Builtin(b, _)) => a == b,
        (Node::Arithmetic(a, ..), Node::Arithmetic(b, ..)) => a == b,
        (Node::Index(_, a), Node::Index(_, b)) => a.from_end == b.from_end,
        (Node::Negate(_), Node::Negate(_)) | (Node::List(_), Node::List(_)) => true,
        _ => false,
    };
    alike && {
        let (a, b) = (a.children(), b.children());
        a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| same(a, b))
    }
}

/// The value of plain arithmetic on numbers that are written out.
pub fn constant(expr: &Expr) -> Option<i64> {
    match &expr.node {
        Node::Const(value) => value.to_i64(),
        Node::Negate(inner) => constant(inner)?.checked_neg(),
        Node::Arithmetic(operator, a, b) => match (constant(a)?, operator, constant(b)?) {
            (a, Add, b) => a.checked_add(b),
            (a, Subtract, b) => a.checked_sub(b),
            (a, Multiply, b) => a.checked_mul(b),
            (a, Power, b) => a.checked_pow(b.try_into().ok()?),
            _ => None,
        },
        _ => None,
    }
}

pub fn reads(expr: &Expr, counter: Slot) -> bool {
    expr.descendants().any(|inner| matches!(inner.node, Node::Local(slot) if slot == counter))
}

/// The expression with another in the place of the counter.
pub fn at(expr: &Expr, counter: Slot, value: &Expr) -> Expr {
    let mut expr = expr.clone();
    expr.replace(&|node| matches!(node, Node::Local(slot) if *slot == counter).then(|| value.node.clone()));
    expr
}

impl Rewording {
    pub fn number(&self, number: i64) -> Expr {
        self.node(Node::Const(number.into()))
    }

    /// Of safe numbers.
    pub fn arithmetic(&self, a: &Expr, operator: Operator, b: &Expr) -> Expr {
        let whole = self.node(Node::Arithmetic(operator, a.clone().into(), b.clone().into()));
        match (constant(a), operator, constant(b)) {
            (Some(_), _, Some(_)) => constant(&whole).map_or(whole, |number| self.number(number)),
            (_, Add | Subtract, Some(0)) | (_, Multiply, Some(1)) | (Some(0), Multiply, _) => a.clone(),
            (Some(0), Add, _) | (Some(1), Multiply, _) | (_, Multiply, Some(0)) => b.clone(),
            _ => whole,
        }
    }

    pub fn linear(&self, expr: &Expr, counter: Slot) -> Option<Linear> {
        let linear = |expr: &Expr| self.linear(expr, counter);
        let (a, operator, b) = match &expr.node {
            _ if !reads(expr, counter) => {
                return Some(Linear { slope: self.number(0), offset: expr.clone() });
            }
            Node::Local(_) => return Some(Linear { slope: self.number(1), offset: self.number(0) }),
            Node::Negate(inner) => (linear(&self.number(0))?, Subtract, linear(inner)?),
            Node::Arithmetic(operator @ (Add | Subtract), a, b) => (linear(a)?, *operator, linear(b)?),
            Node::Arithmetic(Multiply, a, b) => {
                let (steady, other) =
                    [(a, b), (b, a)].into_iter().find(|(steady, _)| !reads(steady, counter))?;
                (Linear { slope: (**steady).clone(), offset: (**steady).clone() }, Multiply, linear(other)?)
            }
            _ => return None,
        };
        Some(Linear {
            slope: self.arithmetic(&a.slope, operator, &b.slope),
            offset: self.arithmetic(&a.offset, operator, &b.offset),
        })
    }
}

/// Each comparison in a chain, and none for any other expression.
pub fn links(condition: &Expr) -> impl Iterator<Item = (&Expr, Relation, &Expr)> {
    let links = if let Node::Compare(_, links) = &condition.node { &links[..] } else { &[] };
    condition.children().into_iter().zip(links).map(|(left, (relation, right))| (left, *relation, right))
}

/// The two sides of a comparison that is not a chain.
pub fn link(condition: &Expr) -> Option<(&Expr, Relation, &Expr)> {
    links(condition).exactly_one().ok()
}

/// A condition that holds wherever this one fails. Where it does not hold, this one reads no more than it.
pub fn failure(condition: &Expr) -> Option<Expr> {
    let (a, relation, b) = match (&condition.node, link(condition)) {
        (Node::Not(inner) | Node::Logic(Connective::Implies, inner, _), _) => return Some((**inner).clone()),
        (_, Some((a, Relation::NotEqual, b))) => (a, Relation::Equal, b),
        (_, Some((a, Relation::NotIn, b))) => (a, Relation::In, b),
        _ => return None,
    };
    Some(Expr { node: Node::Compare(a.clone().into(), vec![(relation, b.clone())]), span: a.span.clone() })
}

/// The number that one side of an equation is written as the square of, and the other side.
pub fn square(condition: &Expr) -> Option<(&Expr, &Expr)> {
    let (a, Relation::Equal, b) = link(condition)? else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(square, other)| match &square.node {
        Node::Arithmetic(Multiply, root, again) if same(root, again) => Some((&**root, other)),
        Node::Arithmetic(Power, root, two) if constant(two) == Some(2) => Some((&**root, other)),
        _ => None,
    })
}

/// The lesser and the greater side of an inequality.
pub fn ascending<'e>(
    (left, relation, right): (&'e Expr, Relation, &'e Expr),
) -> Option<(&'e Expr, &'e Expr)> {
    match relation {
        Relation::Less | Relation::AtMost => Some((left, right)),
        Relation::Greater | Relation::AtLeast => Some((right, left)),
        _ => None,
    }
}

/// `Greater` if it never falls as the counter grows, `Less` if it never rises, and `Equal` if it does not read it.
pub fn trend(expr: &Expr, counter: Slot, scope: &Scope) -> Option<Ordering> {
    let trend = |expr| trend(expr, counter, scope);
    let together = |a: Ordering, b: Ordering| (a == Equal || b == Equal || a == b).then_some(a.then(b));
    let is_positive = |expr| constant(expr).is_some_and(|number| number > 0);
    match &expr.node {
        _ if !reads(expr, counter) => Some(Equal),
        Node::Local(_) => Some(Greater),
        Node::Arithmetic(operator, a, b) => match operator {
            Add => together(trend(a)?, trend(b)?),
            Subtract => together(trend(a)?, trend(b)?.reverse()),
            Multiply if scope.is_natural(a) && scope.is_natural(b) => together(trend(a)?, trend(b)?),
            Quotient if is_positive(b) => trend(a),
            Power if is_positive(b) && scope.is_natural(a) => trend(a),
            Power if !reads(a, counter) && scope.least(a) > Some(0) => trend(b),
            _ => None,
        },
        _ => None,
    }
}
