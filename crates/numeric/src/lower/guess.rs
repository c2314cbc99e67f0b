//! The type of an expression, as far as its form shows.

use bouton_rules::{Builtin, Expr, Node, Operator, Rules, Value};

use crate::machine::{Interval, Shape};

/// What an expression seems to give. A wrong guess makes the code fail, and so is safe.
#[derive(Clone, Copy, PartialEq)]
pub enum Guess {
    Int,
    Bool,
    Other,
}

impl Guess {
    /// `None` where only an argument could tell, or a function that is several calls away.
    pub fn of(expr: &Expr, rules: &Rules) -> Option<Self> {
        Self::within(expr, rules, 2)
    }

    fn within(expr: &Expr, rules: &Rules, calls: u8) -> Option<Self> {
        use Builtin::*;
        let guess = |expr: &Expr| Self::within(expr, rules, calls);
        let of_value = |value: &Value| match value {
            Value::Int(_) => Self::Int,
            Value::Bool(_) => Self::Bool,
            _ => Self::Other,
        };
        Some(match &expr.node {
            Node::Const(value) => of_value(value),
            Node::Param(param) => of_value(&rules.params[*param].value),
            Node::Local(_) | Node::Index(..) | Node::Builtin(First, _) => return None,
            Node::Call(function, _) => {
                return Self::within(&rules.functions[*function].body.expr, rules, calls.checked_sub(1)?);
            }
            Node::If(_, yes, no) => return guess(yes).or_else(|| guess(no)),
            Node::Arithmetic(Operator::Add | Operator::Subtract, a, b) => {
                return guess(a).or_else(|| guess(b));
            }
            Node::Arithmetic(Operator::Multiply, a, b)
                if [a, b].iter().any(|side| matches!(side.node, Node::List(_))) =>
            {
                Self::Other
            }
            Node::Builtin(Min | Max, items) => match &items[0].node {
                Node::Comprehension(item, _) => return guess(item),
                _ if items.len() > 1 => return items.iter().find_map(guess),
                _ => return None,
            },
            Node::Not(_) | Node::Logic(..) | Node::Compare(..) => Self::Bool,
            Node::Builtin(All | Any | IsPrime | IsSquare | IsFibonacci | IsPower, _) => Self::Bool,
            Node::Field(_) | Node::Negate(_) | Node::Arithmetic(..) => Self::Int,
            Node::Builtin(Sum | Product | Xor | Len | Count | Abs | Gcd | Isqrt | BitAnd | BitOr, _) => {
                Self::Int
            }
            Node::Builtin(Valuation | Floor | Ceil, _) => Self::Int,
            _ => Self::Other,
        })
    }

    pub fn shape(self) -> Option<Shape> {
        match self {
            Self::Int => Some(Shape::Int(Interval::ALL)),
            Self::Bool => Some(Shape::Bool),
            Self::Other => None,
        }
    }
}
