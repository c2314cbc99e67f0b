//! The values of the language, as they depend on variables.

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_rules::{Builtin, Error, Expr, Node, Question, Result, Value};
use dashu_int::IBig;
use itertools::Itertools;

use crate::branch::Branch;
use crate::number::Number;

/// The largest exponent that is worked out.
const MOST_EXPONENT: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) enum Symbol<'a> {
    Number(Number),
    Truth(Formula),
    Tuple(Vec<Self>),
    List(Vec<Self>),
    /// Each item is a member where its formula holds. They may repeat.
    Set(Vec<(Formula, Self)>),
    /// None is itself a sum, and there is never exactly one.
    Sum(Vec<Self>),
    /// A side or a collection that depends on nothing.
    Fixed(Value),
    /// The first where the formula holds and the second elsewhere, for values that differ in shape.
    Either(Formula, Box<[Self; 2]>),
    /// A collection of no fixed size. Its expression is translated again each time that it is visited.
    Deferred(&'a Expr, Frame<'a>),
    /// Two lists end to end, of which one has no fixed length.
    Joined(Box<[Self; 2]>),
    Logarithm(Logarithm),
    /// `factor · root²`, of which `isqrt` can be taken. It has the `square` of the root where products are allowed.
    Square {
        factor: IBig,
        root: Number,
        square: Option<Number>,
    },
    /// The sum of a number's digits in a base, or else its count of Zeckendorf terms. Only `%` applies.
    DigitSum {
        of: Number,
        base: Option<u32>,
    },
}

/// The number `offset + log(power)`. Automata cannot read it, but they can read its power.
#[derive(Clone, Debug)]
pub(crate) struct Logarithm {
    pub base: u32,
    pub power: Number,
    pub offset: IBig,
}

/// What names mean at one place in the rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame<'a> {
    pub locals: Vec<Option<Symbol<'a>>>,
    pub fields: Vec<Symbol<'a>>,
    pub turn: u8,
}

impl<'a> Frame<'a> {
    pub fn set(&mut self, slot: usize, symbol: Symbol<'a>) {
        self.locals.resize(self.locals.len().max(slot + 1), None);
        self.locals[slot] = Some(symbol);
    }

    /// The frame of a function that is called here.
    pub fn called(&self, arguments: Vec<Symbol<'a>>) -> Self {
        Self {
            locals: arguments.into_iter().map(Some).collect(),
            fields: self.fields.clone(),
            turn: self.turn,
        }
    }
}

/// The reason why something has no translation.
pub(crate) fn beyond<T>(what: &str) -> Result<T> {
    Err(Error::unknown(format!("automata cannot express {what}")))
}

pub(crate) fn power(base: u32, exponent: &IBig) -> Result<IBig> {
    match usize::try_from(exponent) {
        Ok(exponent @ ..=MOST_EXPONENT) => Ok(IBig::from(base).pow(exponent)),
        _ => beyond("so large an exponent"),
    }
}

impl From<Number> for Symbol<'_> {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<&Value> for Symbol<'_> {
    fn from(value: &Value) -> Self {
        match value {
            Value::Int(number) => Self::Number(number.to_big().into()),
            Value::Bool(truth) => Self::Truth(Formula::Constant(*truth)),
            Value::Tuple(items) => Self::Tuple(items.iter().map(Self::from).collect()),
            Value::Sum(parts) => Self::Sum(parts.iter().map(Self::from).collect()),
            Value::Side(_) | Value::List(_) | Value::Set(_) => Self::Fixed(value.clone()),
        }
    }
}

impl<'a> Symbol<'a> {
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = parts.into_iter().flat_map(Self::into_parts).collect_vec();
        <[Self; 1]>::try_from(parts).map_or_else(Self::Sum, |[only]| only)
    }

    pub fn into_parts(self) -> Vec<Self> {
        if let Self::Sum(parts) = self { parts } else { vec![self] }
    }

    pub fn from_fields(fields: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(fields).map_or_else(Self::Tuple, |[only]| only)
    }

    pub fn into_fields(self) -> Vec<Self> {
        if let Self::Tuple(fields) = self { fields } else { vec![self] }
    }

    pub fn set_of(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Set(items.into_iter().map(|item| (Formula::TRUE, item)).collect())
    }

    /// A fixed list or set with its items laid out.
    pub fn opened(self) -> Result<Self> {
        Ok(match &self {
            Self::Fixed(value) if value.weight() > 10_000 => return beyond("so large a collection"),
            Self::Fixed(Value::List(items)) => Self::List(items.iter().map(Self::from).collect()),
            Self::Fixed(Value::Set(items)) => Self::set_of(items.iter().map(Self::from)),
            _ => self,
        })
    }

    pub fn is_set(&self) -> bool {
        use Question::{DrawingMoves, Moves, WinningMoves};
        match self {
            Self::Set(_) | Self::Fixed(Value::Set(_)) => true,
            Self::Deferred(expr, _) => matches!(
                expr.node,
                Node::Set(_)
                    | Node::Builtin(Builtin::Set, _)
                    | Node::Ask(Moves | WinningMoves | DrawingMoves, _)
            ),
            _ => false,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Fixed(Value::List(_)) | Self::Joined(_) | Self::Deferred(..))
            && !self.is_set()
    }

    pub fn number(self) -> Result<Number> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Logarithm(_) => beyond("a count of digits, or an exponent, mixed with other numbers"),
            Self::Square { factor, square: Some(square), .. } => Ok(square.scaled(factor)),
            Self::Square { .. } => beyond("a product of two unknown numbers"),
            Self::DigitSum { .. } => beyond("a sum of digits, except under `%`"),
            _ => beyond("this value as a number"),
        }
    }

    pub fn truth(self) -> Result<Formula> {
        if let Self::Truth(formula) = self { Ok(formula) } else { beyond("this value as a condition") }
    }

    pub fn row(self) -> Result<Vec<Self>> {
        match self.opened()? {
            Self::List(items) | Self::Tuple(items) => Ok(items),
            _ => beyond("a list of no fixed length"),
        }
    }

    pub fn as_value(&self) -> Option<Value> {
        let all = |items: &[Self]| items.iter().map(Self::as_value).collect::<Option<Vec<_>>>();
        Some(match self {
            Self::Number(number) => number.as_constant()?.clone().into(),
            Self::Truth(Formula::Constant(truth)) => Value::Bool(*truth),
            Self::Tuple(items) => Value::tuple(all(items)?),
            Self::List(items) => Value::list(all(items)?),
            Self::Fixed(value) => value.clone(),
            _ => return None,
        })
    }

    /// `yes` where the condition holds, and `no` elsewhere.
    pub fn choose(condition: &Formula, yes: Self, no: Self) -> Self {
        let each = |yes: Vec<Self>, no: Vec<Self>| {
            yes.into_iter().zip(no).map(|(yes, no)| Self::choose(condition, yes, no)).collect()
        };
        match (yes, no) {
            (yes, _) if *condition == Formula::TRUE => yes,
            (_, no) if *condition == Formula::FALSE => no,
            (Self::Number(yes), Self::Number(no)) => Number::choose(condition, &yes, &no).into(),
            (Self::Truth(yes), Self::Truth(no)) => Self::Truth(condition.clone().choose(yes, no)),
            (Self::Tuple(yes), Self::Tuple(no)) if yes.len() == no.len() => Self::Tuple(each(yes, no)),
            (Self::List(yes), Self::List(no)) if yes.len() == no.len() => Self::List(each(yes, no)),
            (yes, no) => match Logarithm::aligned(&yes, &no) {
                Ok([yes, no]) => Self::Logarithm(Logarithm {
                    power: Number::choose(condition, &yes.power, &no.power),
                    ..yes
                }),
                Err(_) => Self::Either(condition.clone(), Box::new([yes, no])),
            },
        }
    }

    /// The ways that the value can turn out, each of them free of cases.
    pub fn terms(&self) -> Result<Vec<Branch<Term>>> {
        let product = |items: &[Self], build: fn(Vec<Term>) -> Term| {
            let mut rows = vec![Branch::always(Vec::new())];
            for item in items {
                let pairs = rows.iter().cartesian_product(item.terms()?);
                let longer = pairs.map(|(row, last)| {
                    row.then(last.with([row.item.clone(), vec![last.item.clone()]].concat()))
                });
                rows = longer.filter(Branch::is_possible).collect();
                if rows.len() > 1000 {
                    return beyond("so many cases");
                }
            }
            Ok(rows.iter().map(|row| row.with(build(row.item.clone()))).collect())
        };
        match self {
            Self::Truth(formula) => {
                let case = |truth: bool| {
                    Branch::when(formula.clone().negated_if(!truth), Term::Fixed(Value::Bool(truth)))
                };
                Ok([case(true), case(false)].into_iter().filter(Branch::is_possible).collect())
            }
            Self::Tuple(items) => product(items, Term::Tuple),
            Self::List(items) => product(items, Term::List),
            Self::Fixed(value) => Ok(vec![Branch::always(Term::Fixed(value.clone()))]),
            other => Ok(other
                .clone()
                .number()?
                .cases
                .iter()
                .map(|case| case.with(Term::Number(case.item.clone())))
                .collect()),
        }
    }
}

impl Logarithm {
    /// Two values with one base and one offset, so that their powers compare as they do. One must be a logarithm.
    pub fn aligned(first: &Symbol, second: &Symbol) -> Result<[Self; 2]> {
        let ((Symbol::Logarithm(Self { base, .. }), _) | (_, Symbol::Logarithm(Self { base, .. }))) =
            (first, second)
        else {
            return beyond("a comparison of these values");
        };
        let [first, second] = [Self::of(first, *base)?, Self::of(second, *base)?];
        let offset = first.offset.clone().min(second.offset.clone());
        Ok([first.with_offset(&offset)?, second.with_offset(&offset)?])
    }

    fn of(symbol: &Symbol, base: u32) -> Result<Self> {
        match symbol {
            Symbol::Logarithm(logarithm) if logarithm.base == base => Ok(logarithm.clone()),
            Symbol::Number(number) if number.has_constant_cases() => {
                let offset =
                    number.cases.iter().map(|case| case.item.constant()).min().cloned().unwrap_or_default();
                let raised = |case: &Branch<Linear>| {
                    Ok(case.with(power(base, &(case.item.constant() - &offset))?.into()))
                };
                Ok(Self { base, power: number.cases.iter().map(raised).collect::<Result<_>>()?, offset })
            }
            _ => beyond("a count of digits, or an exponent, mixed with other numbers"),
        }
    }

    /// The same number with an offset that is no larger.
    fn with_offset(self, offset: &IBig) -> Result<Self> {
        let power = self.power.scaled(power(self.base, &(&self.offset - offset))?);
        Ok(Self { base: self.base, power, offset: offset.clone() })
    }

    /// The base to the power of this number, and where that is not a whole number.
    pub fn raised(&self, fresh: &mut crate::branch::Fresh) -> Result<(Number, Formula)> {
        if self.offset >= IBig::ZERO {
            return Ok((self.power.scaled(power(self.base, &self.offset)?), Formula::FALSE));
        }
        let divisor = power(self.base, &-&self.offset)?;
        let quotient = self.power.flat_map(|term| Number::quotient(term, &divisor, fresh));
        Ok((quotient, self.power.satisfies(|term| term.below(divisor.clone()))))
    }
}

/// A value that is made of linear terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Number(Linear),
    Tuple(Vec<Term>),
    List(Vec<Term>),
    Fixed(Value),
}

impl Term {
    pub fn value(&self, value_of: &impl Fn(Var) -> IBig) -> Value {
        match self {
            Self::Number(term) => term.value(value_of).into(),
            Self::Tuple(items) => Value::tuple(items.iter().map(|item| item.value(value_of))),
            Self::List(items) => Value::list(items.iter().map(|item| item.value(value_of))),
            Self::Fixed(value) => value.clone(),
        }
    }
}
