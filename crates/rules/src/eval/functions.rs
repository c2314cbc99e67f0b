//! The built-in functions that are not folds.

use std::cmp::Ordering;

use super::Evaluator;
use super::operators::{order, outside};
use super::reals::not_whole;
use crate::{Builtin, Expr, Int, Node, Result, Value, numbers};

impl Evaluator<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Result<Value> {
        match (builtin, arguments) {
            (_, [items]) if builtin.is_fold() => self.fold(builtin, items, None),
            (Builtin::Parts, _) => Ok(Value::sum([])),
            (Builtin::Min, _) => self.extreme(arguments, Ordering::Less),
            (Builtin::Max, _) => self.extreme(arguments, Ordering::Greater),
            (Builtin::Floor, _) => self.real(&arguments[0])?.floor().map(Value::Int),
            (Builtin::Ceil, _) => Ok((-&self.real(&arguments[0])?.negated().floor()?).into()),
            (Builtin::Sqrt, _) => Err(not_whole()),
            (Builtin::Updated, _) => self.updated(arguments),
            (Builtin::Subsets | Builtin::Tuples | Builtin::Multisets | Builtin::Partitions, _) => {
                let span = arguments[0].span.to(&arguments[arguments.len() - 1].span);
                let items = self.collect(&Expr { node: Node::Builtin(builtin, arguments.to_vec()), span })?;
                if builtin == Builtin::Subsets { Value::set(items) } else { Value::list(items) }
                    .within_limits()
            }
            _ => self.of_numbers(builtin, arguments),
        }
    }

    fn extreme(&mut self, arguments: &[Expr], wanted: Ordering) -> Result<Value> {
        let mut best = self.eval(&arguments[0])?;
        for argument in &arguments[1..] {
            let other = self.eval(argument)?;
            self.spend(other.weight() - 1)?;
            if order(&other, &best)? == wanted {
                best = other;
            }
        }
        Ok(best)
    }

    fn updated(&mut self, arguments: &[Expr]) -> Result<Value> {
        let row = self.eval(&arguments[0])?;
        let (Value::List(items) | Value::Tuple(items)) = &row else {
            return Err(row.is_not("a list or tuple").at(&arguments[0].span));
        };
        self.spend(items.len())?;
        self.make_room(items.len())?;
        let (index, mut values) = (self.int(&arguments[1])?, items.to_vec());
        let place = index.to_usize().and_then(|index| values.get_mut(index));
        *place.ok_or_else(|| outside(&index, items).at(&arguments[1].span))? = self.eval(&arguments[2])?;
        if matches!(row, Value::List(_)) { Value::list(values) } else { Value::tuple(values) }.within_limits()
    }

    fn of_numbers(&mut self, builtin: Builtin, arguments: &[Expr]) -> Result<Value> {
        let n = self.int(&arguments[0])?;
        self.spend(n.bits() / 16)?;
        let list = |numbers: Vec<Int>| Value::list(numbers.into_iter().map(Value::Int));
        let mut combined = |combine: fn(&Int, &Int) -> Int| {
            arguments[1..]
                .iter()
                .try_fold(n.clone(), |all, next| Ok(combine(&all, &self.int(next)?)))
                .map(Value::Int)
        };
        Ok(match builtin {
            Builtin::Gcd => return combined(Int::gcd),
            Builtin::BitAnd => return combined(|a, b| a & b),
            Builtin::BitOr => return combined(|a, b| a | b),
            Builtin::Abs => n.abs().into(),
            Builtin::Isqrt => n.isqrt()?.into(),
            Builtin::IsPrime => Value::Bool(numbers::is_prime(&n)?),
            Builtin::IsSquare => Value::Bool(numbers::is_square(&n)),
            Builtin::IsFibonacci => Value::Bool(numbers::is_fibonacci(&n)),
            Builtin::IsPower => Value::Bool(numbers::is_power(&n, &self.int(&arguments[1])?)?),
            Builtin::Valuation => numbers::valuation(&n, &self.int(&arguments[1])?)?.into(),
            Builtin::Divisors => list(numbers::divisors(&n, self.budget)?),
            Builtin::PrimeFactors => {
                Value::list(numbers::prime_factors(&n, self.budget)?.into_iter().map(Value::from))
            }
            Builtin::Zeckendorf => list(numbers::zeckendorf(&n, self.budget)?),
            Builtin::Digits => {
                list(numbers::digits(&n, &arguments.get(1).map_or(Ok(10.into()), |base| self.int(base))?)?)
            }
            _ => unreachable!("{builtin:?} is not a function of numbers"),
        })
    }
}
