//! The operators, and the real arithmetic under `floor` and `ceil`.

use bouton_automata::{Compare, Formula, Linear, Operation, Predicate};
use bouton_rules::{Builtin, Evaluator, Expr, Int, Node, Operator, Result, Surd};
use dashu_int::ops::{RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Translator, placed};
use crate::branch::Branch;
use crate::number::Number;
use crate::symbol::{Frame, Logarithm, Symbol, beyond};

/// The largest modulus for a count of digits, which takes a case for each remainder.
const MOST_RESIDUES: u32 = 64;
/// The most times that a list is repeated.
const MOST_COPIES: usize = 16;

/// `(rational + irrational·√radicand) / divisor`. The radicand is 0 if there is no root, and the divisor positive.
struct Real {
    rational: Number,
    irrational: Number,
    radicand: IBig,
    divisor: IBig,
}

impl From<Number> for Real {
    fn from(rational: Number) -> Self {
        Self { rational, irrational: 0.into(), radicand: IBig::ZERO, divisor: IBig::ONE }
    }
}

impl Real {
    fn radicand_with(&self, other: &IBig) -> Result<IBig> {
        let differ = !self.radicand.is_zero() && !other.is_zero() && self.radicand != *other;
        if differ { beyond("two different square roots") } else { Ok(other.max(&self.radicand).clone()) }
    }

    fn plus(&self, other: &Self) -> Result<Self> {
        let cross =
            |a: &Number, b: &Number| a.scaled(other.divisor.clone()).plus(&b.scaled(self.divisor.clone()));
        Ok(Self {
            rational: cross(&self.rational, &other.rational),
            irrational: cross(&self.irrational, &other.irrational),
            radicand: self.radicand_with(&other.radicand)?,
            divisor: &self.divisor * &other.divisor,
        })
    }

    fn times(&self, factor: &Surd) -> Result<Self> {
        let radicand = self.radicand_with(&factor.radicand.to_big())?;
        let (whole, coefficient) = (factor.whole.to_big(), factor.coefficient.to_big());
        Ok(Self {
            rational: self
                .rational
                .scaled(whole.clone())
                .plus(&self.irrational.scaled(&coefficient * &radicand)),
            irrational: self.rational.scaled(coefficient).plus(&self.irrational.scaled(whole)),
            radicand,
            divisor: &self.divisor * factor.denominator.to_big(),
        })
    }

    fn negated(&self) -> Result<Self> {
        self.times(&Int::from(-1).into())
    }
}

/// The `c` with `multiple = c · term`.
fn ratio(multiple: &Number, term: &Number) -> Option<IBig> {
    let (var, coefficient) = term.cases.first()?.item.terms().next()?;
    let ratio = multiple.cases.first()?.item.coefficient(var) / coefficient;
    (term.scaled(ratio.clone()) == *multiple).then_some(ratio)
}

impl<'a> Translator<'a> {
    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        left: Symbol<'a>,
        right: Symbol<'a>,
    ) -> Result<Symbol<'a>> {
        use {Operator::*, Symbol as S};
        let constant = |symbol: &Symbol| {
            if let S::Number(number) = symbol { number.as_constant().cloned() } else { None }
        };
        let constants = (constant(&left), constant(&right));
        Ok(match (operator, left.opened()?, right.opened()?, constants) {
            (Power, base, _, (_, Some(two))) if two == 2.into() => self.square(IBig::ONE, base.number()?),
            (Power, _, exponent, (Some(base), _)) => self.exponential(&base, exponent)?.into(),
            (Multiply, S::Square { factor, root, square }, _, (_, Some(by)))
            | (Multiply, _, S::Square { factor, root, square }, (Some(by), _)) => {
                S::Square { factor: factor * by, root, square }
            }
            (Add, S::Logarithm(inner), _, (_, Some(step)))
            | (Add, _, S::Logarithm(inner), (Some(step), _)) => {
                S::Logarithm(Logarithm { offset: inner.offset + step, ..inner })
            }
            (Subtract, S::Logarithm(inner), _, (_, Some(step))) => {
                S::Logarithm(Logarithm { offset: inner.offset - step, ..inner })
            }
            (Remainder, count @ (S::Logarithm(_) | S::DigitSum { .. }), _, (_, Some(modulus))) => {
                residue(&count, &modulus)?.into()
            }
            (Add, S::List(left), S::List(right), _) => S::List([left, right].concat()),
            (Add, left, right, _) if left.is_list() && right.is_list() => S::Joined(Box::new([left, right])),
            (Multiply, S::List(items), _, (_, Some(times)))
            | (Multiply, _, S::List(items), (Some(times), _)) => {
                match usize::try_from(times.max(IBig::ZERO)) {
                    Ok(times @ ..=MOST_COPIES) => S::List(vec![items; times].concat()),
                    _ => return beyond("so long a list"),
                }
            }
            (Add, S::Set(left), S::Set(right), _) => {
                // Members of different kinds are an error, which comparing them reveals.
                self.contains(&right, left.first().map(|member| &member.1))?;
                S::Set([left, right].concat())
            }
            (Subtract, S::Set(left), S::Set(right), _) => {
                let kept = left
                    .into_iter()
                    .map(|(guard, item)| Ok((guard & !self.contains(&right, Some(&item))?, item)));
                S::Set(kept.collect::<Result<_>>()?)
            }
            (_, left, right, _) => self.of_numbers(operator, &left.number()?, &right.number()?)?,
        })
    }

    fn contains(&mut self, members: &[(Formula, Symbol<'a>)], item: Option<&Symbol<'a>>) -> Result<Formula> {
        let Some(item) = item else { return Ok(Formula::FALSE) };
        let equal = members.iter().map(|(guard, member)| Ok(guard.clone() & self.equal(member, item)?));
        Ok(Formula::any(equal.collect::<Result<Vec<_>>>()?))
    }

    fn of_numbers(&mut self, operator: Operator, left: &Number, right: &Number) -> Result<Symbol<'a>> {
        Ok(Symbol::Number(match operator {
            Operator::Add => left.plus(right),
            Operator::Subtract => left.plus(&right.scaled(-1)),
            Operator::Xor => left.xor(right, &mut self.fresh),
            Operator::Multiply if right.has_constant_cases() => match right.as_constant() {
                Some(factor) => left.scaled(factor.clone()),
                None => left.combine(right, |a, b| (a * b.constant().clone()).into()),
            },
            Operator::Multiply if left.has_constant_cases() => return self.of_numbers(operator, right, left),
            Operator::Multiply => match (ratio(left, right), ratio(right, left)) {
                (Some(factor), _) => return Ok(self.square(factor, right.clone())),
                (_, Some(factor)) => return Ok(self.square(factor, left.clone())),
                _ => self.operation(Operation::Product, left, right)?,
            },
            Operator::Quotient | Operator::Remainder if right.has_constant_cases() => {
                self.doubt(right.equals(&0.into()));
                let divide =
                    if operator == Operator::Quotient { Number::quotient } else { Number::remainder };
                left.combine(right, |term, divisor| match divisor.constant() {
                    zero if zero.is_zero() => 0.into(),
                    divisor => divide(term, divisor, &mut self.fresh),
                })
            }
            Operator::Quotient | Operator::Remainder => {
                self.doubt(right.equals(&0.into()));
                let operation =
                    if operator == Operator::Quotient { Operation::Quotient } else { Operation::Remainder };
                self.operation(operation, left, right)?
            }
            Operator::Power => self.operation(Operation::Power, left, right)?,
            Operator::Divide => return beyond("a fraction"),
        }))
    }

    fn exponential(&mut self, base: &IBig, exponent: Symbol) -> Result<Number> {
        let Ok(base @ 2..) = u32::try_from(base) else { return beyond("a power of this base") };
        match exponent {
            Symbol::Logarithm(logarithm) if logarithm.base == base => {
                let (power, fractional) = logarithm.raised(&mut self.fresh)?;
                self.doubt(fractional);
                Ok(power)
            }
            Symbol::Number(exponent) if exponent.has_constant_cases() => {
                let raised = |case: &Branch<Linear>| {
                    Ok(case.with(crate::symbol::power(base, case.item.constant())?.into()))
                };
                exponent.cases.iter().map(raised).collect()
            }
            other => {
                let exponent = other.number()?;
                self.exponents
                    .extend(exponent.cases.iter().flat_map(|case| case.item.vars()).map(|var| (var, base)));
                beyond("an exponent that is also used as a plain number")
            }
        }
    }

    pub(super) fn rounded(&mut self, builtin: Builtin, inner: &'a Expr, frame: &Frame<'a>) -> Result<Number> {
        let real = self.real(inner, frame)?;
        if builtin == Builtin::Floor {
            self.floor(&real)
        } else {
            Ok(self.floor(&real.negated()?)?.scaled(-1))
        }
    }

    pub(super) fn isqrt(&mut self, square: Symbol) -> Result<Number> {
        match square {
            Symbol::Square { factor, root, .. } if factor >= IBig::ZERO => {
                self.floor(&Real::from(root.abs()).times(&Surd::sqrt(&factor.into())?)?)
            }
            other => self.operation(Operation::Root, &other.number()?, &0.into()),
        }
    }

    fn floor(&mut self, real: &Real) -> Result<Number> {
        let Ok(radicand) = u64::try_from(&real.radicand) else { return beyond("so large a square root") };
        let divisor: UBig = (&real.divisor).unsigned_abs();
        Ok(real
            .rational
            .combine(&real.irrational, |a, b| Number::floor(a, b, radicand, &divisor, &mut self.fresh)))
    }

    fn surd(&mut self, expr: &Expr, frame: &Frame) -> Result<Option<Surd>> {
        let surd = |locals: Vec<_>| Evaluator::new(self.rules, self.budget).real_value(expr, &locals);
        self.locals_if_constant(expr, frame).map(surd).transpose().map_err(|error| placed(error, expr))
    }

    fn real(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Real> {
        self.spend(1)?;
        if let Some(constant) = self.surd(expr, frame)? {
            return Real::from(Number::from(1)).times(&constant);
        }
        let real = bouton_rules::limits::with_stack(|| match &expr.node {
            Node::Negate(inner) => self.real(inner, frame)?.negated(),
            Node::Arithmetic(Operator::Add, a, b) => self.real(a, frame)?.plus(&self.real(b, frame)?),
            Node::Arithmetic(Operator::Subtract, a, b) => {
                self.real(a, frame)?.plus(&self.real(b, frame)?.negated()?)
            }
            Node::Arithmetic(operator @ (Operator::Multiply | Operator::Divide), a, b) => {
                match (operator, self.surd(a, frame)?, self.surd(b, frame)?) {
                    (Operator::Multiply, Some(factor), _) => self.real(b, frame)?.times(&factor),
                    (Operator::Multiply, _, Some(factor)) => self.real(a, frame)?.times(&factor),
                    (_, _, Some(divisor)) => {
                        self.real(a, frame)?.times(&divisor.inverse().map_err(|error| placed(error, b))?)
                    }
                    _ => beyond("a product or a fraction of two unknown numbers"),
                }
            }
            // Anything else that holds a fraction or a root fails as a whole number, and so has no translation.
            _ => self.number(expr, frame).map(Real::from),
        })?;
        let (rational, irrational) =
            (real.rational.compact(&mut self.fresh), real.irrational.compact(&mut self.fresh));
        let parts = Symbol::List(vec![rational.clone().into(), irrational.clone().into()]);
        if super::is_small_symbol(&parts, &mut 0) {
            Ok(Real { rational, irrational, ..real })
        } else {
            beyond("so large a formula")
        }
    }
}

/// A logarithm or a digit sum, modulo a small number.
fn residue(count: &Symbol, modulus: &IBig) -> Result<Number> {
    let Ok(modulus @ 2..=MOST_RESIDUES) = u32::try_from(modulus) else {
        return beyond("this modulus of a count of digits");
    };
    let case = |residue: u32| {
        let (of, predicate, offset) = match count {
            Symbol::Logarithm(Logarithm { base, power, offset }) => {
                (power, Predicate::Valuation { base: *base, modulus, residue }, offset.clone())
            }
            Symbol::DigitSum { of, base: Some(base) } => {
                (of, Predicate::DigitSum { base: *base, modulus, residue }, IBig::ZERO)
            }
            Symbol::DigitSum { of, base: None } => {
                (of, Predicate::ZeckendorfCount { modulus, residue }, IBig::ZERO)
            }
            _ => unreachable!("only counts of digits come here"),
        };
        let guard = of.satisfies(|term| term.at_least(0) & predicate.clone().of([term]));
        Branch::when(guard, (offset + residue).rem_euclid(IBig::from(modulus)).into())
    };
    Ok((0..modulus).map(case).collect())
}
