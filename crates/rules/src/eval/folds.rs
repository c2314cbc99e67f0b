//! The functions over items, and their offer to the oracle when they prove long.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{BitTest, UnsignedAbs};
use itertools::Itertools;

use super::operators::{arithmetic, order};
use super::sequence::Sequence;
use super::{Evaluator, Flow, Fold, GO_ON};
use crate::{Builtin, Error, Expr, Int, Node, Operator, Result, Value};

/// The steps, about a millisecond's, after which a fold is worth compiling or proving.
const PATIENCE: u64 = 20_000;

/// Past so many bits in the modulus, a power takes too long to go unchecked.
const QUICK_MODULUS: usize = 1 << 12;

/// Whether an expression under `%` is better worked out by remainders.
pub fn may_be_vast(expr: &Expr) -> bool {
    match &expr.node {
        Node::Arithmetic(Operator::Add | Operator::Subtract | Operator::Multiply, a, b) => {
            may_be_vast(a) || may_be_vast(b)
        }
        Node::Arithmetic(Operator::Power, _, exponent) => {
            !matches!(&exponent.node, Node::Const(small) if small.to_u64().is_some_and(|small| small < 64))
        }
        Node::Builtin(Builtin::Count | Builtin::Sum | Builtin::Product, _) => true,
        _ => false,
    }
}

impl Evaluator<'_> {
    pub(super) fn remainder(&mut self, dividend: &Expr, divisor: &Expr) -> Result<Value> {
        match self.eval(divisor) {
            Ok(Value::Int(modulus)) if modulus > Int::ONE => self.residue(dividend, &modulus).map(Value::Int),
            divisor => arithmetic(Operator::Remainder, &self.eval(dividend)?, &divisor?),
        }
    }

    fn residue(&mut self, expr: &Expr, modulus: &Int) -> Result<Int> {
        let value = match &expr.node {
            Node::Arithmetic(operator @ (Operator::Add | Operator::Subtract | Operator::Multiply), a, b) => {
                arithmetic(*operator, &self.residue(a, modulus)?.into(), &self.residue(b, modulus)?.into())
            }
            Node::Arithmetic(Operator::Power, base, exponent) => {
                match (self.residue(base, modulus)?, self.int(exponent)?) {
                    (base, exponent) if exponent <= 64.into() => base.pow(&exponent).map(Value::Int),
                    (base, exponent) => {
                        Int::within_limit(exponent.bits().saturating_mul(modulus.bits()) / 16)?;
                        self.spend(exponent.bits() * modulus.bits() / 64)?;
                        self.modular_power(&base, &exponent, modulus).map(Value::Int)
                    }
                }
            }
            Node::Builtin(function @ (Builtin::Count | Builtin::Sum | Builtin::Product), arguments) => {
                self.fold(*function, &arguments[0], Some(modulus))
            }
            _ => self.eval(expr),
        };
        self.spend(value.as_ref().map_or(0, |value| value.weight() - 1))?;
        value
            .and_then(|value| value.int()?.div_mod(modulus))
            .map(|(_, residue)| residue)
            .map_err(|error| error.at(&expr.span))
    }

    fn modular_power(&self, base: &Int, exponent: &Int, modulus: &Int) -> Result<Int> {
        let ring = ConstDivisor::new(modulus.to_big().unsigned_abs());
        let (base, exponent) = (ring.reduce(base.to_big()), exponent.to_big().unsigned_abs());
        if modulus.bits() <= QUICK_MODULUS {
            return Ok(base.pow(&exponent).residue().into());
        }
        let mut power = ring.reduce(1_u8);
        for place in (0..exponent.bit_len()).rev() {
            self.budget.check()?;
            power = if exponent.bit(place) { power.sqr() * &base } else { power.sqr() };
        }
        Ok(power.residue().into())
    }

    /// Starts plainly, which is fastest for a small fold, and offers a long or impossible one to the oracle.
    pub(super) fn fold(&mut self, function: Builtin, items: &Expr, modulus: Option<&Int>) -> Result<Value> {
        let address = std::ptr::from_ref(items).addr();
        if self.oracle.is_none()
            || self.here.state.is_some()
            || self.patience.is_some()
            || self.declined.contains(&address)
        {
            return self.fold_plainly(function, items, modulus);
        }
        self.patience = Some(self.steps + PATIENCE);
        let attempt = self.fold_plainly(function, items, modulus);
        let was_long = self.is_impatient();
        self.patience = None;
        let failure = match attempt {
            Err(error) if !error.is_input() => error,
            settled => return settled,
        };
        self.budget.check()?;
        let fold = Fold { function, items, locals: &self.stack[self.base..], modulus };
        match self.oracle.as_mut().map_or(Ok(None), |oracle| oracle.fold(&fold, self.budget))? {
            Some(value) => Ok(value),
            None if was_long => {
                self.declined.insert(address);
                self.fold_plainly(function, items, modulus)
            }
            None => Err(failure),
        }
    }

    /// By halves, since multiplying in one factor at a time is quadratic.
    fn product(&self, low: &Int, high: &Int) -> Result<Int> {
        if low == high {
            return Ok(low.clone());
        }
        self.budget.check()?;
        let (middle, _) = (low + high).div_mod(&2.into())?;
        self.product(low, &middle)?.times(&self.product(&(&middle + &Int::ONE), high)?)
    }

    fn fold_plainly(&mut self, function: Builtin, items: &Expr, modulus: Option<&Int>) -> Result<Value> {
        if matches!(
            function,
            Builtin::List | Builtin::Set | Builtin::Sorted | Builtin::Reversed | Builtin::Parts
        ) {
            return gathered(function, self.collect(items)?)?.within_limits();
        }
        let mut total = Total { function, modulus, value: None, count: 0 };
        if let Node::Comprehension(..) = items.node {
            let _ = self.each(items, &mut |this, item| {
                total.add(item).and_then(|flow| this.spend(total.weight()).map(|()| flow))
            })?;
            return total.finish();
        }
        match (function, self.sequence(items)?) {
            (Builtin::Count, sequence) if !matches!(sequence, Sequence::Built { .. }) => {
                sequence.len(self.budget).map(Value::Int)
            }
            (Builtin::Len, sequence) => sequence.len(self.budget).map(Value::Int),
            (Builtin::Min, Sequence::Range(low, Some(high))) if low <= high => Ok(low.into()),
            (Builtin::Max, Sequence::Range(low, Some(high))) if low <= high => Ok(high.into()),
            (Builtin::Sum, Sequence::Range(low, Some(high))) if low <= high => {
                Ok((&low + &high).times(&(&(&high - &low) + &Int::ONE))?.div_mod(&2.into())?.0.into())
            }
            (Builtin::Product, Sequence::Range(low, Some(high)))
                if modulus.is_none() && Int::ZERO < low && low <= high =>
            {
                let count = (&high - &low).to_usize().unwrap_or(usize::MAX);
                Int::within_limit((count / 2).saturating_mul(high.bits() - 1))?;
                self.product(&low, &high).map(Value::Int)
            }
            (Builtin::Xor, Sequence::Range(low, Some(high))) if low <= high => {
                // Each even number and its successor cancel to 1, so whole blocks of four cancel to 0.
                let from_block_start = |end: &Int| {
                    let rest = (end & &3.into()).to_i64().unwrap_or_default();
                    (1..=rest).fold(Int::ZERO, |all, back| &all ^ &(end - &back.into()))
                };
                Ok((&from_block_start(&low) ^ &from_block_start(&(&high + &Int::ONE))).into())
            }
            (_, sequence) => {
                let _ = self.each_of(sequence, &mut |this, item| {
                    total.add(item).and_then(|flow| this.spend(total.weight()).map(|()| flow))
                })?;
                total.finish()
            }
        }
    }
}

fn gathered(function: Builtin, mut items: Vec<Value>) -> Result<Value> {
    match function {
        Builtin::Set => return Ok(Value::set(items)),
        Builtin::Parts => return Ok(Value::sum(items)),
        Builtin::Reversed => items.reverse(),
        Builtin::Sorted => {
            items.sort_unstable();
            items.iter().tuple_windows().try_for_each(|(a, b)| order(a, b).map(drop))?;
        }
        _ => {}
    }
    Ok(Value::list(items))
}

/// The running value of a fold that keeps no items.
struct Total<'a> {
    function: Builtin,
    modulus: Option<&'a Int>,
    value: Option<Value>,
    count: u64,
}

impl Total<'_> {
    fn weight(&self) -> usize {
        self.value.as_ref().map_or(0, |value| value.weight() - 1)
    }

    fn add(&mut self, item: Value) -> Flow {
        let operator = match self.function {
            Builtin::Sum => Operator::Add,
            Builtin::Product => Operator::Multiply,
            Builtin::Xor => Operator::Xor,
            Builtin::Len | Builtin::Count => {
                self.count += u64::from(self.function == Builtin::Len || item != Value::Bool(false));
                return GO_ON;
            }
            Builtin::Min | Builtin::Max => {
                let wanted = if self.function == Builtin::Min { Ordering::Less } else { Ordering::Greater };
                if self.value.as_ref().map_or(Ok(wanted), |best| order(&item, best))? == wanted {
                    self.value = Some(item);
                }
                return GO_ON;
            }
            Builtin::All | Builtin::Any if item.truth()? == (self.function == Builtin::All) => return GO_ON,
            _ => {
                self.value = Some(item);
                return Ok(ControlFlow::Break(()));
            }
        };
        if let Err(error) = item.int() {
            return Err(if matches!(item, Value::Bool(_)) {
                error.with_help("`count(…)` counts what is true")
            } else {
                error
            });
        }
        let total =
            self.value.as_ref().map_or(Ok(item.clone()), |total| arithmetic(operator, total, &item))?;
        self.value = Some(match self.modulus {
            Some(modulus) => total.int()?.div_mod(modulus)?.1.into(),
            None => total,
        });
        GO_ON
    }

    fn finish(self) -> Result<Value> {
        self.value.map(Ok).unwrap_or_else(|| match self.function {
            Builtin::Len | Builtin::Count | Builtin::Sum | Builtin::Xor => Ok(self.count.into()),
            Builtin::Product => Ok(1.into()),
            Builtin::All | Builtin::Any => Ok(Value::Bool(self.function == Builtin::All)),
            function => {
                Err(Error::input(format!("`{}` has no items to choose from", <&str>::from(function))))
            }
        })
    }
}
