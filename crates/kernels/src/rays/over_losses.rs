//! Folds such as `sum(a + b for b in 0..n, a in 0..b if loses(a, b))`, by going through the losses alone.
//!
//! What comes before the test can raise no error, so it hides none to skip the points that fail it.

use std::ops::ControlFlow;

use bouton_budget::Budget;
use bouton_rules::{
    Builtin, Clause, Evaluator, Expr, Fold, Node, Operator, Pattern, Question, Relation, Result, Rules, Slot,
    Value,
};
use bouton_solve::Region;
use itertools::Itertools;

use super::losses::Losses;
use crate::cells::from_corner;
use crate::comprehension::Constants;

/// With shorter rows than this, a compiled loop over a table is quicker.
const LONG_ROW: i64 = 256;

pub struct OverLosses {
    /// A box that holds every point that the loops visit.
    pub region: Region,
    /// The name that stands for each field.
    slots: Vec<Slot>,
    /// The fields, from that of the outer loop to that of the inner.
    order: Vec<usize>,
    /// The loops visit the points at which each of these is at least 0.
    margins: Vec<Formula>,
    /// The items for one loss.
    rest: Expr,
}

/// Arithmetic on the fields that cannot fail.
enum Formula {
    Number(i64),
    Field(usize),
    Arithmetic(Operator, Box<[Formula; 2]>),
    Extreme(Builtin, Vec<Formula>),
}

impl Formula {
    fn of(expr: &Expr, slots: &[Slot], constants: &mut Constants) -> Option<Self> {
        if let Some(number) = constants.number(expr) {
            return number.to_i64().map(Self::Number);
        }
        let mut of = |expr| Self::of(expr, slots, constants);
        Some(match &expr.node {
            Node::Local(slot) => Self::Field(slots.iter().position(|other| other == slot)?),
            Node::Arithmetic(operator, left, right) => {
                Self::Arithmetic(*operator, [of(left)?, of(right)?].into())
            }
            Node::Builtin(function @ (Builtin::Min | Builtin::Max), arguments) if arguments.len() > 1 => {
                Self::Extreme(*function, arguments.iter().map(of).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn minus(self, other: Self) -> Self {
        Self::Arithmetic(Operator::Subtract, [self, other].into())
    }

    /// Bounds on its value, given those on the fields, if it is sure to have one that fits a word.
    fn bounds(&self, fields: &[(i64, i64)]) -> Option<(i64, i64)> {
        match self {
            Self::Number(number) => Some((*number, *number)),
            Self::Field(field) => Some(fields[*field]),
            Self::Arithmetic(operator, sides) => {
                let ((a, b), (c, d)) = (sides[0].bounds(fields)?, sides[1].bounds(fields)?);
                match operator {
                    Operator::Add => a.checked_add(c).zip(b.checked_add(d)),
                    Operator::Subtract => a.checked_sub(d).zip(b.checked_sub(c)),
                    Operator::Multiply if a >= 0 && c >= 0 => a.checked_mul(c).zip(b.checked_mul(d)),
                    Operator::Quotient if c == d && c > 0 => Some((a.div_euclid(c), b.div_euclid(c))),
                    _ => None,
                }
            }
            Self::Extreme(function, items) => {
                let pick = if *function == Builtin::Min { i64::min } else { i64::max };
                items[1..].iter().try_fold(items[0].bounds(fields)?, |(low, high), item| {
                    item.bounds(fields)
                        .map(|(other_low, other_high)| (pick(low, other_low), pick(high, other_high)))
                })
            }
        }
    }
}

impl OverLosses {
    pub fn of(fold: &Fold, rules: &Rules, budget: &Budget) -> Option<Self> {
        let Node::Comprehension(item, written) = &fold.items.node else { return None };
        let at = |node| Expr { node, span: fold.items.span.clone() };
        let (mut item, mut clauses) =
            ((**item).clone(), written.iter().flat_map(Clause::conjuncts).collect_vec());
        if fold.function == Builtin::Count && !item.reads(rules).is_pure() {
            clauses.extend(Clause::If(item).conjuncts());
            item = at(Node::Const(Value::Bool(true)));
        }
        let (place, slots) =
            clauses.iter().enumerate().find_map(|(place, clause)| Some((place, lost_names(clause)?)))?;
        let rest = at(Node::Comprehension(Box::new(item), clauses.split_off(place + 1)));
        let stops_early = matches!(fold.function, Builtin::First | Builtin::Any | Builtin::All);
        if stops_early || slots.len() != rules.fields.len() || !rest.reads(rules).is_pure() {
            return None;
        }
        let mut constants = Constants::new(fold, written, rules, budget);
        let (mut order, mut margins, mut bounds) = (Vec::new(), Vec::new(), vec![(0, 0); slots.len()]);
        for clause in &clauses[..place] {
            let mut formula = |expr| Formula::of(expr, &slots, &mut constants);
            match (clause, &clause.expr().node) {
                (Clause::For(Pattern::Name(slot), _), Node::Range(low, Some(high))) => {
                    let (field, low, high) =
                        (slots.iter().position(|other| other == slot)?, formula(low)?, formula(high)?);
                    bounds[field] = (low.bounds(&bounds)?.0, high.bounds(&bounds)?.1);
                    margins.extend([Formula::Field(field).minus(low), high.minus(Formula::Field(field))]);
                    order.push(field);
                }
                (Clause::If(_), Node::Compare(first, links)) => {
                    let lefts = [&**first].into_iter().chain(links.iter().map(|link| &link.1));
                    for (left, (relation, right)) in lefts.zip(links) {
                        let (small, large) = match relation {
                            Relation::Less | Relation::AtMost => (left, right),
                            Relation::Greater | Relation::AtLeast => (right, left),
                            _ => return None,
                        };
                        let gap =
                            Formula::Number(matches!(relation, Relation::Less | Relation::Greater).into());
                        margins.push(formula(large)?.minus(formula(small)?).minus(gap));
                    }
                }
                _ => return None,
            }
        }
        let whole = bounds.iter().map(|&(_, high)| (0, high)).collect_vec();
        let is_plain = order.iter().sorted_unstable().copied().eq(0..slots.len())
            && bounds.iter().all(|&(low, high)| 0 <= low && low <= high)
            && bounds.last().is_some_and(|&(low, high)| high - low >= LONG_ROW)
            && margins.iter().all(|margin| margin.bounds(&whole).is_some());
        let region = from_corner(bounds.iter().map(|bounds| bounds.1));
        is_plain.then_some(Self { region, slots, order, margins, rest })
    }

    /// The fold's value, given the losses of at least its box.
    pub fn value(&self, fold: &Fold, losses: &Losses, rules: &Rules, budget: &Budget) -> Result<Value> {
        let (mut points, mut point, mut meter) = (Vec::new(), Vec::new(), budget.meter());
        losses.for_each(|fields| {
            point.clear();
            point.extend(fields.iter().map(|&field| (field as i64, field as i64)));
            if self.margins.iter().all(|margin| margin.bounds(&point).is_some_and(|(value, _)| value >= 0)) {
                points.extend(self.order.iter().map(|&field| point[field].0));
            }
            meter.spend(1)
        })?;
        let mut points = points.chunks(self.order.len()).collect_vec();
        if !matches!(fold.function, Builtin::Sum | Builtin::Count | Builtin::Len) {
            points.sort_unstable();
        }
        let (mut evaluator, mut locals, mut items) =
            (Evaluator::new(rules, budget), fold.locals.to_vec(), Vec::new());
        locals.resize(
            self.slots.iter().fold(locals.len(), |count, slot| count.max(slot + 1)),
            Value::Bool(false),
        );
        for point in points {
            self.order
                .iter()
                .zip(point)
                .for_each(|(&field, &value)| locals[self.slots[field]] = value.into());
            evaluator.for_each_item(&self.rest, &locals, None, |item| {
                items.push(item);
                Ok(meter.spend(1).map(ControlFlow::Continue)?)
            })?;
        }
        let at = |node| Expr { node, span: fold.items.span.clone() };
        let whole = at(Node::Builtin(fold.function, vec![at(Node::Const(Value::list(items)))]));
        evaluator.value(&whole, &[], None)
    }
}

/// The names, if the clause tests that they are a lost position.
fn lost_names(clause: &Clause) -> Option<Vec<Slot>> {
    let Clause::If(test) = clause else { return None };
    let (test, wanted) =
        if let Node::Not(inner) = &test.node { (&**inner, Question::Wins) } else { (test, Question::Loses) };
    let Node::Ask(question, arguments) = &test.node else { return None };
    let fields =
        if let [Expr { node: Node::Tuple(fields), .. }] = &arguments[..] { fields } else { arguments };
    let slot = |field: &Expr| if let Node::Local(slot) = field.node { Some(slot) } else { None };
    (*question == wanted).then(|| fields.iter().map(slot).collect())?
}
