//! The values of a term at many points at once, in machine integers. They guide guesses and prove nothing.

use bouton_rules::{Builtin, Connective, Operator, Relation};
use fixedbitset::FixedBitSet;
use itertools::{Itertools, izip};
use rustc_hash::FxHashSet;

use super::{Op, Slope, Term};

/// The value of a term that has none, overflows, or uses an operation that is not worked out here.
pub const UNDEFINED: i64 = i64::MIN;

/// Values of some names, a column each. Truth values are 0 and 1.
#[derive(Clone, Debug)]
pub struct Points {
    pub names: Vec<Term>,
    columns: Vec<Vec<i64>>,
    len: usize,
}

impl Points {
    pub fn new(names: &[Term], rows: impl IntoIterator<Item = impl AsRef<[i64]>>) -> Self {
        let mut points = Self { names: names.to_vec(), columns: vec![Vec::new(); names.len()], len: 0 };
        rows.into_iter().for_each(|row| points.push(row.as_ref()));
        points
    }

    pub fn push(&mut self, row: &[i64]) {
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(*value));
        self.len += 1;
    }

    pub fn add_name(&mut self, name: &Term, column: Vec<i64>) {
        self.names.push(name.clone());
        self.columns.push(column);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn row(&self, index: usize) -> Vec<i64> {
        self.columns.iter().map(|column| column[index]).collect()
    }

    pub fn select(&self, indexes: impl IntoIterator<Item = usize>) -> Self {
        Self::new(&self.names, indexes.into_iter().map(|index| self.row(index)))
    }

    /// The points whose items pass a test.
    pub fn marked<T>(&self, items: &[T], test: impl Fn(&T) -> bool) -> FixedBitSet {
        let block =
            |items: &[T]| items.iter().rev().fold(0, |bits, item| bits << 1 | usize::from(test(item)));
        FixedBitSet::with_capacity_and_blocks(self.len, items.chunks(usize::BITS as usize).map(block))
    }

    /// The points at which a condition is true.
    pub fn where_true(&self, condition: &Term) -> FixedBitSet {
        self.marked(&self.values(condition), |value| *value == 1)
    }

    pub fn values(&self, term: &Term) -> Vec<i64> {
        match term {
            Term::Number(number) => vec![*number; self.len],
            Term::Truth(truth) => vec![i64::from(*truth); self.len],
            Term::Name(_) => match self.names.iter().position(|name| name == term) {
                Some(index) => self.columns[index].clone(),
                None => vec![UNDEFINED; self.len],
            },
            Term::Apply(op, operands) => self.applied(*op, operands),
        }
    }

    fn each(&self, operand: &Term, function: impl Fn(i64) -> Option<i64>) -> Vec<i64> {
        let value = |x| if x == UNDEFINED { x } else { function(x).unwrap_or(UNDEFINED) };
        self.values(operand).into_iter().map(value).collect()
    }

    /// Combines the operands from the left. A value so far that is `settled` stays, whatever follows.
    fn fold(&self, operands: &[Term], settled: i64, function: impl Fn(i64, i64) -> Option<i64>) -> Vec<i64> {
        let combine = |mut left: Vec<i64>, right: Vec<i64>| {
            for (x, y) in left.iter_mut().zip(right).filter(|(x, _)| **x != UNDEFINED && **x != settled) {
                *x = if y == UNDEFINED { y } else { function(*x, y).unwrap_or(UNDEFINED) };
            }
            left
        };
        let columns = operands.iter().map(|operand| self.values(operand));
        columns.reduce(combine).unwrap_or_else(|| vec![UNDEFINED; self.len])
    }

    fn applied(&self, op: Op, operands: &[Term]) -> Vec<i64> {
        macro_rules! strict {
            (|$x:ident, $y:ident| $value:expr) => {
                self.fold(operands, UNDEFINED, |$x, $y| $value)
            };
        }
        match (op, operands) {
            (Op::Negate, [x]) => self.each(x, i64::checked_neg),
            (Op::Not, [x]) => self.each(x, |x| Some(1 - x)),
            (Op::Arithmetic(Operator::Add), _) => strict!(|x, y| x.checked_add(y)),
            (Op::Arithmetic(Operator::Subtract), _) => strict!(|x, y| x.checked_sub(y)),
            (Op::Arithmetic(Operator::Multiply), _) => strict!(|x, y| x.checked_mul(y)),
            (Op::Arithmetic(Operator::Quotient), _) => strict!(|x, y| (y > 0).then(|| x.div_euclid(y))),
            (Op::Arithmetic(Operator::Remainder), _) => strict!(|x, y| (y > 0).then(|| x.rem_euclid(y))),
            (Op::Arithmetic(Operator::Power), _) => strict!(|x, y| x.checked_pow(y.try_into().ok()?)),
            (Op::Arithmetic(Operator::Xor), _) => strict!(|x, y| (x | y >= 0).then_some(x ^ y)),
            (Op::Logic(Connective::And), _) => self.fold(operands, 0, |_, y| Some(y)),
            (Op::Logic(Connective::Or), _) => self.fold(operands, 1, |_, y| Some(y)),
            (Op::Logic(Connective::Implies), [x, y]) => self.values(&(!x.clone() | y)),
            (Op::Logic(Connective::Iff) | Op::Compare(Relation::Equal), _) => {
                strict!(|x, y| Some((x == y).into()))
            }
            (Op::Compare(Relation::NotEqual), _) => strict!(|x, y| Some((x != y).into())),
            (Op::Compare(Relation::Less), _) => strict!(|x, y| Some((x < y).into())),
            (Op::Compare(Relation::AtMost), _) => strict!(|x, y| Some((x <= y).into())),
            (Op::Compare(Relation::Greater), _) => strict!(|x, y| Some((x > y).into())),
            (Op::Compare(Relation::AtLeast), _) => strict!(|x, y| Some((x >= y).into())),
            (Op::Compare(Relation::NotIn), [x, items]) => {
                self.each(&x.stated(Relation::In, items), |found| Some(1 - found))
            }
            (Op::Compare(Relation::In), [x, items])
                if items.op() != Some(Op::Range)
                    && items.is_collection()
                    && let Some(numbers) =
                        items.operands().iter().map(Term::as_number).collect::<Option<FxHashSet<_>>>() =>
            {
                self.each(x, |x| Some(numbers.contains(&x).into()))
            }
            (Op::Compare(Relation::In), [x, items]) if items.is_collection() => {
                let is_item = |item: &Term| match item.shape() {
                    Some((Op::Range, [low, high])) => {
                        x.stated(Relation::AtLeast, low) & x.stated(Relation::AtMost, high)
                    }
                    _ => x.stated(Relation::Equal, item),
                };
                self.values(&Term::any(items.operands().iter().map(is_item)))
            }
            (Op::If, [condition, yes, no]) => {
                izip!(self.values(condition), self.values(yes), self.values(no))
                    .map(|(truth, yes, no)| {
                        [no, yes].get(truth as u64 as usize).filter(|_| truth >= 0).map_or(UNDEFINED, |x| *x)
                    })
                    .collect()
            }
            (Op::Index, [row, place]) if row.op() == Some(Op::List) => {
                self.each(place, |place| row.operands().get(usize::try_from(place).ok()?)?.as_number())
            }
            (Op::LeastFibonacci, [x]) => self.each(x, least_fibonacci),
            (Op::LowestBit, [x]) => self.each(x, |x| (x >= 0).then_some(x & -x)),
            (Op::DigitSum, _) => strict!(|x, base| (x >= 0 && base > 1).then(|| digits(x, base).sum())),
            (Op::Beatty(slope), [x]) => self.each(x, |x| floor_times(x, slope)),
            (Op::Builtin(Builtin::Min), [_, _, ..]) => strict!(|x, y| Some(x.min(y))),
            (Op::Builtin(Builtin::Max), [_, _, ..]) => strict!(|x, y| Some(x.max(y))),
            (Op::Builtin(Builtin::BitAnd), _) => strict!(|x, y| (x | y >= 0).then_some(x & y)),
            (Op::Builtin(Builtin::BitOr), _) => strict!(|x, y| (x | y >= 0).then_some(x | y)),
            (Op::Builtin(Builtin::Abs), [x]) => self.each(x, i64::checked_abs),
            (Op::Builtin(Builtin::Isqrt), [x]) => self.each(x, i64::checked_isqrt),
            (Op::Builtin(Builtin::IsFibonacci), [x]) => {
                self.each(x, |x| Some((x == 0 || least_fibonacci(x) == Some(x)).into()))
            }
            (Op::Builtin(Builtin::IsPower), _) => {
                strict!(|x, base| (base > 1).then(|| (x > 0 && digits(x, base).sum::<i64>() == 1).into()))
            }
            (Op::Builtin(Builtin::Valuation), _) => {
                strict!(|x, base| (x > 0 && base > 1)
                    .then(|| digits(x, base).take_while(|d| *d == 0).count() as i64))
            }
            _ => vec![UNDEFINED; self.len],
        }
    }
}

impl Term {
    /// The value where `names` have these values.
    pub fn at(&self, names: &[Term], values: &[i64]) -> Option<i64> {
        Some(Points::new(names, [values]).values(self)[0]).filter(|value| *value != UNDEFINED)
    }

    /// The constant that this is, if it has no names and can be worked out.
    pub(super) fn folded(self) -> Self {
        let is_closed = self.subterms().all(|term| !matches!(term, Self::Name(_)));
        match is_closed.then(|| self.at(&[], &[])).flatten() {
            Some(value) if self.is_condition() => Self::Truth(value == 1),
            Some(value) => Self::Number(value),
            None => self,
        }
    }

    /// The items of a collection of numbers, if there are at most `limit`.
    pub fn numbers(&self, limit: usize) -> Option<Vec<i64>> {
        let numbers = match self.shape()? {
            (Op::Range, [low, high]) => (low.as_number()?..=high.as_number()?).take(limit + 1).collect_vec(),
            (Op::Set | Op::List, items) => {
                let of_item =
                    |item: &Term| item.as_number().map(|only| vec![only]).or_else(|| item.numbers(limit));
                items.iter().map(of_item).collect::<Option<Vec<_>>>()?.concat()
            }
            _ => return None,
        };
        (numbers.len() <= limit).then_some(numbers)
    }
}

/// Least significant first.
fn digits(number: i64, base: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(number), move |rest| Some(rest / base).filter(|rest| *rest > 0))
        .map(move |rest| rest % base)
}

fn least_fibonacci(mut number: i64) -> Option<i64> {
    let (mut term, mut next) = (1_i64, 2);
    while next <= number {
        (term, next) = (next, next.checked_add(term)?);
    }
    while number > 0 && number != term {
        number -= if term < number { term } else { 0 };
        (term, next) = (next - term, term);
    }
    (number > 0).then_some(number)
}

fn floor_times(number: i64, slope: Slope) -> Option<i64> {
    let multiple = number.checked_mul(slope.roots.into())?;
    let root = i128::from(multiple).pow(2).checked_mul(slope.radicand.into())?.isqrt();
    let rounded = if number < 0 { -root - 1 } else { root };
    (i128::from(number) * i128::from(slope.whole) + rounded).div_euclid(slope.divisor.into()).try_into().ok()
}
