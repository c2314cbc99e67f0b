//! The built-in functions that are not folds, and what folds read off a number's digits.

use bouton_automata::{Compare, Formula, Linear, Operation, Predicate};
use bouton_rules::{Builtin, Evaluator, Expr, Node, Operator, Place, Result};
use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use itertools::Itertools;

use super::Translator;
use crate::branch::Branch;
use crate::number::Number;
use crate::symbol::{Frame, Logarithm, Symbol, beyond};

/// The largest constant whose divisors `gcd` tries.
const MOST_GCD: u64 = 100_000;

pub(super) fn is_digits(expr: &Expr) -> bool {
    matches!(expr.node, Node::Builtin(Builtin::Digits | Builtin::Zeckendorf, _))
}

impl<'a> Translator<'a> {
    pub(super) fn builtin(
        &mut self,
        expr: &'a Expr,
        builtin: Builtin,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
    ) -> Result<Symbol<'a>> {
        use Builtin::*;
        Ok(match (builtin, arguments) {
            (Set | Digits | Zeckendorf | Divisors | PrimeFactors, _) => self.collection(expr, frame)?,
            (List, [items]) => match self.attempt(|this| this.listed(items, frame))? {
                Ok(items) => Symbol::List(items),
                Err(_) => self.collection(expr, frame)?,
            },
            (_, [items]) if builtin.is_fold() => self.fold(builtin, items, frame)?,
            (Min | Max, _) => {
                let items = self.values(arguments, frame)?;
                self.extreme(builtin, items.into_iter().map(Branch::always).collect())?
            }
            (Floor | Ceil, [inner]) => self.rounded(builtin, inner, frame)?.into(),
            (Abs, [inner]) => self.number(inner, frame)?.abs().into(),
            (Isqrt, [inner]) => {
                let inner = self.value(inner, frame)?;
                self.isqrt(inner)?.into()
            }
            (BitAnd | BitOr | Gcd, [first, others @ ..]) => {
                let mut all = self.number(first, frame)?;
                for next in others {
                    let next = self.number(next, frame)?;
                    let combined = match builtin {
                        BitAnd => all.bit_and(&next, &mut self.fresh),
                        BitOr => all.complement().bit_and(&next.complement(), &mut self.fresh).complement(),
                        _ => match gcd(&all, &next).or_else(|| gcd(&next, &all)) {
                            Some(with_constant) => with_constant,
                            None => self.operation(Operation::Gcd, &all, &next)?,
                        },
                    };
                    all = self.kept_small(combined.into())?.number()?;
                }
                all.into()
            }
            (IsPrime | IsSquare, [inner]) => {
                let inner = self.number(inner, frame)?;
                Symbol::Truth(self.has_property(builtin, &inner)?)
            }
            (IsFibonacci, [inner]) => {
                Symbol::Truth(self.number(inner, frame)?.satisfies(|term| Predicate::Fibonacci.of([term])))
            }
            (IsPower, [inner, base]) if self.products && self.locals_if_constant(base, frame).is_none() => {
                let (inner, base) = (self.number(inner, frame)?, self.number(base, frame)?);
                Symbol::Truth(self.is_power(&inner, &base)?)
            }
            (IsPower, [inner, base]) => {
                let (inner, base) = (self.number(inner, frame)?, self.base(Some(base), frame)?);
                Symbol::Truth(inner.satisfies(|term| Predicate::Power(base).of([term])))
            }
            (Valuation, [inner, base]) => {
                let (inner, base) = (self.number(inner, frame)?, self.base(Some(base), frame)?);
                self.doubt(inner.at_most(&0.into()));
                let power =
                    self.related(&inner, |term, power| Predicate::LowestPower(base).of([term, power]));
                Symbol::Logarithm(Logarithm { base, power, offset: IBig::ZERO })
            }
            (Updated, [row, index, item]) => {
                let row = self.value(row, frame)?;
                let (is_tuple, mut items) = (matches!(row, Symbol::Tuple(_)), row.row()?);
                let index = usize::try_from(self.constant(index, frame, "an index")?).ok();
                let item = self.value(item, frame)?;
                let Some(place) = index.and_then(|index| items.get_mut(index)) else {
                    return beyond("an index out of range");
                };
                *place = item;
                if is_tuple { Symbol::Tuple(items) } else { Symbol::List(items) }
            }
            // The arguments may be constant although they read a list, as `0..len(row) - 1` is.
            _ => {
                let constant = |symbol: Symbol| {
                    Some(Expr { node: Node::Const(symbol.as_value()?), span: expr.span.clone() })
                };
                let Some(given) = self.values(arguments, frame)?.into_iter().map(constant).collect() else {
                    return beyond(&format!("`{}` of a number that varies", <&str>::from(builtin)));
                };
                let call = Expr { node: Node::Builtin(builtin, given), span: expr.span.clone() };
                (&Evaluator::new(self.rules, self.budget).value(&call, &[], None)?).into()
            }
        })
    }

    /// The one natural number that is related in this way to `number`.
    fn related(&mut self, number: &Number, relation: impl Fn(Linear, Linear) -> Formula) -> Number {
        number.flat_map(|term| Number::the(&mut self.fresh, true, |image| relation(term.clone(), image)))
    }

    fn base(&mut self, base: Option<&'a Expr>, frame: &Frame<'a>) -> Result<u32> {
        match base.map_or(Ok(10.into()), |base| self.constant(base, frame, "a base"))?.try_into() {
            Ok(base @ 2..) => Ok(base),
            _ => beyond("this base"),
        }
    }

    /// The number and the base in `digits(…)`, or the number in `zeckendorf(…)`.
    fn numeral(
        &mut self,
        builtin: Builtin,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
    ) -> Result<(Number, Option<u32>)> {
        let number = self.number(&arguments[0], frame)?;
        let base = (builtin == Builtin::Digits).then(|| self.base(arguments.get(1), frame)).transpose()?;
        self.doubt(number.is_negative());
        Ok((number, base))
    }

    /// The place value of the first digit.
    fn highest_power(&mut self, number: &Number, base: u32) -> Number {
        self.related(number, |term, power| {
            Predicate::Power(base).of([&power])
                & ((&power).at_most(&term) | (&power).equals(1))
                & term.below(power * base)
        })
    }

    /// The digits of a number, or its Zeckendorf terms. Only the terms come in order.
    pub(super) fn digits(
        &mut self,
        builtin: Builtin,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
        ordered: bool,
    ) -> Result<Branch<Symbol<'a>>> {
        let (number, base) = self.numeral(builtin, arguments, frame)?;
        let [place, item] = [self.fresh.var(), self.fresh.var()];
        let (bound, guard) = match base {
            None => (
                vec![item],
                number.satisfies(|term| Predicate::ZeckendorfTerm.of([term.clone(), item.into()])),
            ),
            Some(_) if ordered => return beyond("the order of digits"),
            Some(base) => {
                let has_digit =
                    |term: &Linear| Predicate::Digit(base).of([term.clone(), place.into(), item.into()]);
                (
                    vec![place, item],
                    number.satisfies(|term| has_digit(term) & (place.at_most(term) | place.equals(1))),
                )
            }
        };
        Ok(Branch { bound, guard, item: Symbol::Number(item.into()) })
    }

    /// A `sum` or a `len` of digits or of Zeckendorf terms.
    pub(super) fn digit_summary(
        &mut self,
        function: Builtin,
        items: &'a Expr,
        frame: &Frame<'a>,
    ) -> Result<Option<Symbol<'a>>> {
        let (Node::Builtin(builtin, arguments), true) = (&items.node, is_digits(items)) else {
            return Ok(None);
        };
        if !matches!(function, Builtin::Sum | Builtin::Len | Builtin::Count) {
            return Ok(None);
        }
        let (of, base) = self.numeral(*builtin, arguments, frame)?;
        Ok(Some(match (function == Builtin::Sum, base) {
            (true, None) => of.into(),
            (true, Some(_)) | (false, None) => Symbol::DigitSum { of, base },
            (false, Some(base)) => {
                Symbol::Logarithm(Logarithm { base, power: self.highest_power(&of, base), offset: IBig::ONE })
            }
        }))
    }

    /// `number // base^place % base`, where the place varies.
    pub(super) fn digit_at_place(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Option<Number>> {
        let operands = |expr: &'a Expr, wanted| match &expr.node {
            Node::Arithmetic(operator, left, right) if *operator == wanted => Some((&**left, &**right)),
            _ => None,
        };
        let shape = operands(expr, Operator::Remainder).and_then(|(quotient, modulus)| {
            let (number, power) = operands(quotient, Operator::Quotient)?;
            Some((number, power, operands(power, Operator::Power)?.0, modulus))
        });
        let Some((number, power, base, modulus)) = shape else { return Ok(None) };
        if self.locals_if_constant(power, frame).is_some() {
            return Ok(None);
        }
        let (number, power) = (self.number(number, frame)?, self.number(power, frame)?);
        let base = self.base(Some(base), frame)?;
        if self.base(Some(modulus), frame)? != base {
            return beyond("division by a number that varies");
        }
        self.doubt(number.is_negative());
        Ok(Some(self.digit(&number, &power, base)))
    }

    fn digit(&mut self, number: &Number, power: &Number, base: u32) -> Number {
        number.combine(power, |term, power| {
            Number::the(&mut self.fresh, true, |digit| Predicate::Digit(base).of([term, power, &digit]))
        })
    }

    /// The first or the last of a number's digits or Zeckendorf terms.
    pub(super) fn end_digit(
        &mut self,
        row: &'a Expr,
        place: &'a Place,
        frame: &Frame<'a>,
    ) -> Result<Option<Number>> {
        let (Node::Builtin(builtin, arguments), true) = (&row.node, is_digits(row)) else { return Ok(None) };
        let (number, base) = self.numeral(*builtin, arguments, frame)?;
        if self.constant(&place.offset, frame, "an index")? != -IBig::from(place.from_end) {
            return beyond("a digit other than the first or the last");
        }
        Ok(Some(match (base, place.from_end) {
            (Some(base), true) => {
                number.flat_map(|term| Number::remainder(term, &base.into(), &mut self.fresh))
            }
            (Some(base), false) => {
                let power = self.highest_power(&number, base);
                self.digit(&number, &power, base)
            }
            (None, is_last) => {
                self.doubt(number.equals(&0.into()));
                let predicate =
                    if is_last { Predicate::GreatestZeckendorfTerm } else { Predicate::LeastZeckendorfTerm };
                self.related(&number, |term, end| predicate.clone().of([term, end]))
            }
        }))
    }
}

/// The greatest divisor of a constant that divides the number.
fn gcd(number: &Number, constant: &Number) -> Option<Number> {
    let constant @ 1..=MOST_GCD = u64::try_from(constant.as_constant()?.unsigned_abs()).ok()? else {
        return None;
    };
    let divisors = (1..=constant).filter(|divisor| constant % divisor == 0).collect_vec();
    let case = |&divisor: &u64| {
        let larger = divisors.iter().filter(move |larger| **larger > divisor && *larger % divisor == 0);
        let guard = number.satisfies(|term| {
            Formula::multiple(term, divisor)
                & !Formula::any(larger.clone().map(|&larger| Formula::multiple(term, larger)))
        });
        Branch::when(guard, divisor.into())
    };
    Some(divisors.iter().map(case).collect())
}
