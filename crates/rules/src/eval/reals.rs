//! Expressions under `floor` and `ceil`.

use super::Evaluator;
use crate::{Builtin, Error, Expr, Int, Node, Operator, Result, Surd};

pub fn not_whole() -> Error {
    Error::input("this is not a whole number outside `floor` and `ceil`")
}

impl Evaluator<'_> {
    /// The exact value of a piece of real arithmetic, given as for [`Self::value`].
    pub fn real_value(&mut self, expr: &Expr, locals: &[crate::Value]) -> Result<Surd> {
        self.within(locals, None, |this| this.real(expr))
    }

    pub(super) fn real(&mut self, expr: &Expr) -> Result<Surd> {
        let real = self.real_node(expr).map_err(|error| error.at(&expr.span))?;
        let bits =
            real.whole.bits() + real.coefficient.bits() + real.radicand.bits() + real.denominator.bits();
        self.spend(bits / 128).map(|()| real)
    }

    fn real_node(&mut self, expr: &Expr) -> Result<Surd> {
        match &expr.node {
            Node::Phi => Ok(Surd::phi()),
            Node::Negate(inner) => Ok(self.real(inner)?.negated()),
            Node::Arithmetic(Operator::Add, a, b) => self.real(a)?.plus(&self.real(b)?),
            Node::Arithmetic(Operator::Subtract, a, b) => self.real(a)?.plus(&self.real(b)?.negated()),
            Node::Arithmetic(Operator::Multiply, a, b) => self.real(a)?.times(&self.real(b)?),
            Node::Arithmetic(Operator::Divide, a, b) => self.real(a)?.times(&self.real(b)?.inverse()?),
            Node::Arithmetic(Operator::Power, base, exponent) => {
                let (base, exponent) = (self.real(base)?, self.int(exponent)?);
                let base = if exponent.is_negative() { base.inverse()? } else { base };
                self.real_power(base, exponent.abs())
            }
            Node::If(condition, yes, no) => {
                let branch = if self.truth(condition)? { yes } else { no };
                self.real(branch)
            }
            Node::Builtin(Builtin::Sqrt, arguments) => Surd::sqrt(&self.int(&arguments[0])?),
            Node::Builtin(Builtin::Abs, arguments) => {
                let inner = self.real(&arguments[0])?;
                Ok(if inner.is_negative()? { inner.negated() } else { inner })
            }
            Node::Builtin(extreme @ (Builtin::Min | Builtin::Max), arguments) if arguments.len() > 1 => {
                let mut best = self.real(&arguments[0])?;
                for argument in &arguments[1..] {
                    let other = self.real(argument)?;
                    if other.plus(&best.negated())?.is_negative()? == (*extreme == Builtin::Min) {
                        best = other;
                    }
                }
                Ok(best)
            }
            _ => self.int(expr).map(Surd::from),
        }
    }

    fn real_power(&mut self, mut square: Surd, mut exponent: Int) -> Result<Surd> {
        let mut power = Surd::from(Int::ONE);
        while !exponent.is_zero() {
            self.budget.check()?;
            let odd;
            (exponent, odd) = exponent.div_mod(&2.into())?;
            if !odd.is_zero() {
                power = power.times(&square)?;
            }
            if !exponent.is_zero() {
                square = square.times(&square)?;
            }
        }
        Ok(power)
    }
}
