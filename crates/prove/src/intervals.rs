//! The least and the greatest value that an expression can have while some of its names run through ranges.

use bouton_rules::limits::with_stack;
use bouton_rules::{Builtin, Connective, Evaluator, Expr, Node, Operator, Relation, Slot, State, Value};
use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, RemEuclid};
use rustc_hash::FxHashMap;

/// Both ends are included. A truth value is 0 or 1.
pub(crate) type Interval = [IBig; 2];

pub(crate) struct Intervals<'a> {
    pub evaluator: Evaluator<'a>,
    pub state: Option<&'a State>,
    /// The values of the names that do not vary.
    pub locals: &'a [Value],
    /// The others, with `None` where nothing is known.
    pub varying: FxHashMap<Slot, Option<Interval>>,
}

fn truth(surely: bool, possibly: bool) -> Interval {
    [u8::from(surely).into(), u8::from(possibly).into()]
}

fn hull(values: &[IBig]) -> Option<Interval> {
    Some([values.iter().min()?.clone(), values.iter().max()?.clone()])
}

impl Intervals<'_> {
    /// `None` where nothing can be told.
    pub fn of(&mut self, expr: &Expr) -> Option<Interval> {
        if expr.free_slots().iter().any(|slot| self.varying.contains_key(slot)) {
            return with_stack(|| self.of_varying(&expr.node));
        }
        match self.evaluator.value(expr, self.locals, self.state).ok()? {
            Value::Bool(holds) => Some(truth(holds, holds)),
            value => value.int().ok().map(|number| [number.to_big(), number.to_big()]),
        }
    }

    /// Whether a condition surely holds, and whether it possibly does.
    pub fn holds(&mut self, condition: &Expr) -> [bool; 2] {
        self.of(condition).map_or([false, true], |ends| ends.map(|end| !end.is_zero()))
    }

    fn of_varying(&mut self, node: &Node) -> Option<Interval> {
        Some(match node {
            Node::Local(slot) => self.varying.get(slot)?.clone()?,
            Node::Negate(inner) => self.of(inner).map(|[low, high]| [-high, -low])?,
            Node::Arithmetic(operator, left, right) => {
                arithmetic(*operator, self.of(left)?, self.of(right)?)?
            }
            Node::Builtin(Builtin::Abs, inner) => {
                let [low, high] = self.of(&inner[0])?;
                [low.clone().max(-&high).max(IBig::ZERO), high.max(-low)]
            }
            Node::Builtin(extreme @ (Builtin::Min | Builtin::Max), operands) if operands.len() > 1 => {
                let choose = if *extreme == Builtin::Min { IBig::min } else { IBig::max };
                let all = operands.iter().map(|operand| self.of(operand)).collect::<Option<Vec<_>>>()?;
                all.into_iter().reduce(|[a, b], [c, d]| [choose(a, c), choose(b, d)])?
            }
            Node::If(condition, yes, no) => match self.holds(condition) {
                [true, _] => self.of(yes)?,
                [_, false] => self.of(no)?,
                _ => hull(&[self.of(yes)?, self.of(no)?].concat())?,
            },
            Node::Not(inner) => {
                let [surely, possibly] = self.holds(inner);
                truth(!possibly, !surely)
            }
            Node::Logic(connective, left, right) => match (connective, self.holds(left), self.holds(right)) {
                (Connective::And, [a, b], [c, d]) => truth(a && c, b && d),
                (Connective::Or, [a, b], [c, d]) => truth(a || c, b || d),
                _ => return None,
            },
            Node::Compare(first, links) => {
                let (mut left, mut surely, mut possibly) = (self.of(first)?, true, true);
                for (relation, right) in links {
                    let right = self.of(right)?;
                    let link = compared(*relation, &left, &right)?;
                    (left, surely, possibly) = (right, surely && link[0], possibly && link[1]);
                }
                truth(surely, possibly)
            }
            _ => return None,
        })
    }
}

fn arithmetic(operator: Operator, [a, b]: Interval, [c, d]: Interval) -> Option<Interval> {
    let quotient = |dividend: &IBig, divisor: &IBig| dividend.div_euclid(divisor);
    match operator {
        Operator::Add => Some([a + c, b + d]),
        Operator::Subtract => Some([a - d, b - c]),
        Operator::Multiply => hull(&[&a * &c, &a * &d, &b * &c, b * d]),
        _ if c <= IBig::ZERO => None,
        Operator::Quotient => hull(&[quotient(&a, &c), quotient(&a, &d), quotient(&b, &c), quotient(&b, &d)]),
        Operator::Remainder if c == d && quotient(&a, &c) == quotient(&b, &c) => {
            Some([a, b].map(|end| end.rem_euclid(&c).into()))
        }
        Operator::Remainder => Some([IBig::ZERO, d - 1u8]),
        _ => None,
    }
}

/// Whether the relation surely holds, and whether it possibly does.
fn compared(relation: Relation, left @ [a, b]: &Interval, right @ [c, d]: &Interval) -> Option<[bool; 2]> {
    match relation {
        Relation::Less => Some([b < c, a < d]),
        Relation::AtMost => Some([b <= c, a <= d]),
        Relation::Greater => compared(Relation::Less, right, left),
        Relation::AtLeast => compared(Relation::AtMost, right, left),
        Relation::Equal => Some([a == d && b == c, a <= d && c <= b]),
        Relation::NotEqual => Some([d < a || b < c, a != d || b != c]),
        Relation::In | Relation::NotIn => None,
    }
}
