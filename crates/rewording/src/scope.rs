//! Which expressions are *safe*, that is, cannot raise an error, after some clauses.

use bouton_rules::{Builtin, Clause, Expr, FieldKind, Node, Operator, Pattern, Relation, Rules, Slot, Value};

use super::algebra::{constant, same};
use super::templates::slot_of;

/// The most nodes that are read for one expression, since names and functions can double its size at each step.
const EFFORT: u32 = 256;

/// What a safe expression gives. All the collections hold only numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Number,
    Truth,
    Side,
    /// A list or a tuple that is written out.
    Row,
    Set,
    List,
}

#[derive(Clone)]
pub struct Scope<'r> {
    pub rules: &'r Rules,
    /// Expressions that have given a number, and so will again.
    numbers: Vec<Expr>,
    /// Counters that cannot be negative, with a bound below, and one above if it is written out.
    counters: Vec<(Slot, i64, Option<i64>)>,
    /// Counters, each with the safe number that ends its range.
    ceilings: Vec<(Slot, Expr)>,
    /// The names of safe expressions.
    meanings: Vec<(Slot, Expr, Sort)>,
}

/// An expression with its names and functions spelt out. It is safe where none of the `divisors` is 0.
pub struct Expansion {
    pub expr: Expr,
    pub sort: Sort,
    pub divisors: Vec<Expr>,
}

impl<'r> Scope<'r> {
    pub fn new(rules: &'r Rules) -> Self {
        Self { rules, numbers: Vec::new(), counters: Vec::new(), ceilings: Vec::new(), meanings: Vec::new() }
    }

    pub fn expanded(&self, expr: &Expr) -> Option<Expansion> {
        let (mut expr, mut divisors, mut effort) = (expr.clone(), Vec::new(), EFFORT);
        let sort = self.expand(&mut expr, &mut divisors, &mut effort)?;
        let is_short = expr.descendants().nth(EFFORT as usize).is_none();
        is_short.then_some(Expansion { expr, sort, divisors })
    }

    pub fn safe(&self, expr: &Expr) -> Option<(Expr, Sort)> {
        self.expanded(expr).filter(|found| found.divisors.is_empty()).map(|found| (found.expr, found.sort))
    }

    pub fn is_safe(&self, expr: &Expr, sort: Sort) -> bool {
        self.safe(expr).is_some_and(|found| found.1 == sort)
    }

    /// The expression with the safe numbers that names stand for in their places.
    pub fn spelt_out(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        expr.replace(&|node| {
            let Node::Local(name) = node else { return None };
            let mut numbers = self.meanings.iter().filter(|meaning| meaning.2 == Sort::Number);
            numbers.find(|meaning| meaning.0 == *name).map(|meaning| meaning.1.node.clone())
        });
        expr
    }

    /// Moves past a clause, and tells whether that is safe.
    pub fn learn(&mut self, clause: &Clause) -> bool {
        let safe = self.safe(clause.expr());
        match (clause, safe) {
            (Clause::If(_), safe) => safe.is_some_and(|(_, sort)| sort == Sort::Truth),
            (Clause::With(pattern, _), Some((expr, sort))) => self.bind(pattern, expr, sort),
            (Clause::With(Pattern::Name(slot), value @ Expr { node: Node::Negate(_), span }), None) => {
                self.note_number(value);
                self.note_number(&Expr { node: Node::Local(*slot), span: span.clone() });
                false
            }
            (Clause::For(Pattern::Name(slot), items), safe) => {
                let is_safe = matches!(safe, Some((_, Sort::Row | Sort::Set | Sort::List)));
                if let Node::Range(low, high) = &items.node {
                    items.children().into_iter().for_each(|end| self.note_number(end));
                    let least = self.safe(low).and_then(|(low, _)| self.least(&low));
                    let most = high.as_ref().and_then(|high| self.constant(high));
                    self.ceilings.extend(high.as_ref().and_then(|high| Some((*slot, self.safe(high)?.0))));
                    self.counters.extend(least.map(|least| (*slot, least, most)));
                } else if holds_factors(items) {
                    self.counters.push((*slot, 1, None));
                }
                if is_safe || holds_numbers(items) {
                    self.numbers.push(Expr { node: Node::Local(*slot), span: items.span.clone() });
                }
                is_safe
            }
            _ => false,
        }
    }

    /// Takes in that an expression has given a number.
    pub fn note_number(&mut self, expr: &Expr) {
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop().filter(|_| self.numbers.len() < EFFORT as usize) {
            // Under `%`, a part of the dividend may be too large to work out by itself.
            if matches!(expr.node, Node::Arithmetic(operator, ..) if operator != Operator::Remainder)
                || matches!(expr.node, Node::Negate(_) | Node::Builtin(Builtin::Isqrt, _))
            {
                pending.extend(expr.children());
            }
            if self.safe(expr).is_none() && expr.descendants().nth(EFFORT as usize).is_none() {
                self.numbers.push(expr.clone());
            }
        }
    }

    fn bind(&mut self, pattern: &Pattern, expr: Expr, sort: Sort) -> bool {
        match (pattern, &expr.node) {
            (Pattern::Name(slot), _) => self.meanings.push((*slot, expr, sort)),
            (Pattern::Tuple(names), Node::List(items) | Node::Tuple(items)) if sort == Sort::Row => {
                return names.len() == items.len()
                    && names
                        .iter()
                        .zip(items)
                        .all(|(name, item)| self.bind(name, item.clone(), Sort::Number));
            }
            _ => return false,
        }
        true
    }

    pub fn constant(&self, expr: &Expr) -> Option<i64> {
        constant(&self.safe(expr)?.0)
    }

    /// A bound above an expanded number.
    pub fn most(&self, expr: &Expr) -> Option<i64> {
        constant(expr).or_else(|| self.counters.iter().find(|counter| Some(counter.0) == slot_of(expr))?.2)
    }

    /// A bound below an expanded number that cannot be negative.
    pub fn least(&self, expr: &Expr) -> Option<i64> {
        let least = match &expr.node {
            Node::Const(value) => value.to_i64()?,
            Node::Field(field) if self.rules.fields[*field].kind == FieldKind::Natural => 0,
            Node::Local(slot) => self.counters.iter().find(|counter| counter.0 == *slot)?.1,
            Node::Builtin(Builtin::Abs | Builtin::Isqrt, _) => 0,
            Node::Builtin(Builtin::Max, all) => all.iter().filter_map(|one| self.least(one)).max()?,
            Node::Arithmetic(Operator::Subtract, a, b) if slot_of(b).is_some() => {
                let (_, ceiling) = self.ceilings.iter().find(|ceiling| Some(ceiling.0) == slot_of(b))?;
                match &ceiling.node {
                    Node::Arithmetic(Operator::Subtract, top, gap) if same(top, a) => constant(gap)?,
                    _ => same(ceiling, a).then_some(0)?,
                }
            }
            Node::Arithmetic(operator, a, b) => match (self.least(a)?, operator, self.least(b)?) {
                (a, Operator::Add, b) => a.saturating_add(b),
                (a, Operator::Subtract, _) => a - constant(b)?,
                (a, Operator::Multiply, b) => a.saturating_mul(b),
                (a, Operator::Power, _) => a.min(1),
                _ => 0,
            },
            _ => return None,
        };
        (least >= 0).then_some(least)
    }

    pub fn is_natural(&self, expr: &Expr) -> bool {
        self.least(expr).is_some()
    }

    fn expand(&self, expr: &mut Expr, divisors: &mut Vec<Expr>, effort: &mut u32) -> Option<Sort> {
        use Builtin::*;
        use Sort::{Number, Row, Side, Truth};
        *effort = effort.checked_sub(1)?;
        if let Node::Local(slot) = expr.node
            && let Some((_, meaning, sort)) = self.meanings.iter().find(|meaning| meaning.0 == slot)
        {
            *expr = meaning.clone();
            return Some(*sort);
        } else if self.numbers.iter().any(|number| same(number, expr)) {
            return Some(Number);
        }
        if let Node::Builtin(Floor, real) = &expr.node {
            expr.node = match &real[0].node {
                Node::Builtin(Sqrt, square) => Node::Builtin(Isqrt, square.clone()),
                Node::Arithmetic(Operator::Divide, a, b) => {
                    Node::Arithmetic(Operator::Quotient, a.clone(), b.clone())
                }
                _ => return None,
            };
        }
        if let Node::Builtin(Len, row) = &expr.node
            && matches!(row[0].node, Node::Field(field) if !self.rules.fields[field].kind.is_number())
        {
            return Some(Number);
        }
        // Only a range that is written in a collection is spliced, and not one that a name stands for.
        let is_range = |expr: &Expr| matches!(expr.node, Node::Range(..));
        let ranges: Vec<bool> = expr.children().into_iter().map(is_range).collect();
        let expanded = expr.children_mut().into_iter().map(|child| self.expand(child, divisors, effort));
        let sorts: Vec<Sort> = expanded.collect::<Option<_>>()?;
        let are_numbers = sorts.iter().all(|&sort| sort == Number);
        let are_members = sorts.iter().zip(ranges).all(|(&sort, is_range)| sort == Number || is_range);
        let simpler = match (&expr.node, &sorts[..]) {
            (Node::Param(param), _) => Node::Const(self.rules.params[*param].value.clone()),
            (Node::Call(function, arguments), _)
                if !self.rules.functions[*function].recursive && !arguments.iter().any(is_range) =>
            {
                let mut body = self.rules.functions[*function].body.expr.clone();
                body.replace(&|node| match node {
                    Node::Local(slot) => arguments.get(*slot).map(|argument| argument.node.clone()),
                    _ => None,
                });
                body.node
            }
            (Node::Builtin(Len, row), [Row]) => Node::Const(row[0].children().len().into()),
            (Node::Builtin(Sum, row), [Row]) => {
                let add = |a: Expr, b: Expr| Expr {
                    span: a.span.clone(),
                    node: Node::Arithmetic(Operator::Add, a.into(), b.into()),
                };
                row[0].children().into_iter().cloned().reduce(add)?.node
            }
            (Node::Index(row, place), [Row, Number]) if !place.from_end => {
                row.children().get(usize::try_from(constant(&place.offset)?).ok()?)?.node.clone()
            }
            (node, sorts) => {
                return Some(match (node, sorts) {
                    (Node::Const(value), _) => sort_of(value)?,
                    (Node::Field(field), _) if self.rules.fields[*field].kind.is_number() => Number,
                    (Node::Turn, _) => Side,
                    (Node::Arithmetic(Operator::Quotient | Operator::Remainder, _, by), _) if are_numbers => {
                        divisors.extend(
                            (constant(by).or(self.least(by)).unwrap_or(0) == 0).then(|| (**by).clone()),
                        );
                        Number
                    }
                    (Node::Arithmetic(Operator::Power, _, natural), _) if !self.is_natural(natural) => None?,
                    (Node::Builtin(Isqrt | Divisors, natural), _) if !self.is_natural(&natural[0]) => None?,
                    (Node::Arithmetic(Operator::Divide, ..), _) => None?,
                    (Node::Negate(_) | Node::Arithmetic(..), _) if are_numbers => Number,
                    (Node::Builtin(Abs | Isqrt, _), [Number]) => Number,
                    (Node::Builtin(Min | Max | Gcd | BitAnd | BitOr, _), [_, _, ..]) if are_numbers => Number,
                    (Node::If(..), [Truth, Number, Number]) => Number,
                    (Node::Builtin(IsPrime | IsSquare | IsFibonacci, _), [Number]) => Truth,
                    (Node::Builtin(IsPower, both), [Number, Number]) if constant(&both[1]) > Some(1) => Truth,
                    (Node::Not(_), [Truth]) | (Node::Logic(..), [Truth, Truth]) => Truth,
                    (Node::Compare(_, links), _) => compares(links, sorts).then_some(Truth)?,
                    (Node::List(_) | Node::Tuple(_), _) if are_numbers => Row,
                    (Node::List(_), _) if are_members => Sort::List,
                    (Node::Set(_), _) if are_members => Sort::Set,
                    (Node::Range(..), [Number, Number]) | (Node::Builtin(Divisors, _), [Number]) => {
                        Sort::List
                    }
                    (Node::Builtin(Set, _), [Row | Sort::List]) => Sort::Set,
                    _ => None?,
                });
            }
        };
        expr.node = simpler;
        self.expand(expr, divisors, effort)
    }
}

fn sort_of(value: &Value) -> Option<Sort> {
    let are_numbers = |items: &[Value]| items.iter().all(|item| matches!(item, Value::Int(_)));
    match value {
        Value::Int(_) => Some(Sort::Number),
        Value::Bool(_) => Some(Sort::Truth),
        Value::Side(_) => Some(Sort::Side),
        Value::Set(items) if are_numbers(items) => Some(Sort::Set),
        Value::List(items) if are_numbers(items) => Some(Sort::List),
        _ => None,
    }
}

/// Whether each link of a comparison suits the sorts on its two sides.
fn compares(links: &[(Relation, Expr)], sorts: &[Sort]) -> bool {
    links.iter().zip(sorts.windows(2)).all(|((relation, _), sides)| match (relation, sides) {
        (Relation::In | Relation::NotIn, _) => {
            matches!(sides, [Sort::Number, Sort::Row | Sort::Set | Sort::List])
        }
        (Relation::Equal | Relation::NotEqual, [Sort::Side, Sort::Side]) => true,
        _ => matches!(sides, [Sort::Number, Sort::Number]),
    })
}

fn holds_factors(items: &Expr) -> bool {
    let list = if let Node::Builtin(Builtin::Set, inner) = &items.node { &inner[0] } else { items };
    matches!(list.node, Node::Builtin(Builtin::Divisors | Builtin::PrimeFactors, _))
}

/// Whether its items, if it has any, are numbers.
pub fn holds_numbers(items: &Expr) -> bool {
    use Builtin::{Digits, Divisors, PrimeFactors, Set, Zeckendorf};
    match &items.node {
        Node::Range(..) | Node::Builtin(Digits | Divisors | PrimeFactors | Zeckendorf, _) => true,
        Node::Builtin(Set, inner) => holds_numbers(&inner[0]),
        _ => false,
    }
}
