//! Products of unknowns, divisors and primes. The formulas say exactly what they are, but can only be bounded.

use bouton_automata::{Compare, Formula, Linear, Operation, Predicate};
use bouton_rules::{Builtin, Result};
use dashu_int::IBig;

use super::Translator;
use crate::branch::Branch;
use crate::number::Number;
use crate::symbol::{Symbol, beyond};

fn divides(divisor: &Linear, number: &Linear) -> Formula {
    Predicate::Result(Operation::Remainder).of([number, divisor, &0.into()])
}

impl<'a> Translator<'a> {
    fn allow_products(&self, what: &str) -> Result<()> {
        if self.products { Ok(()) } else { beyond(what) }
    }

    /// Negative operands are put in doubt.
    pub(super) fn operation(
        &mut self,
        operation: Operation,
        left: &Number,
        right: &Number,
    ) -> Result<Number> {
        self.allow_products(match operation {
            Operation::Product => "a product of two unknown numbers",
            Operation::Quotient | Operation::Remainder => "division by a number that varies",
            Operation::Gcd => "`gcd` of two unknown numbers",
            Operation::Power => "a power of a number that varies",
            Operation::Root => "a square root, except of `D * k^2`",
        })?;
        self.doubt(left.is_negative() | right.is_negative());
        let predicate = Predicate::Result(operation);
        Ok(left
            .combine(right, |x, y| Number::the(&mut self.fresh, true, |z| predicate.clone().of([x, y, &z]))))
    }

    /// `factor · root²`.
    pub(super) fn square(&mut self, factor: IBig, root: Number) -> Symbol<'a> {
        let predicate = Predicate::Result(Operation::Product);
        let square = |x: &Linear| Number::the(&mut self.fresh, true, |z| predicate.clone().of([x, x, &z]));
        Symbol::Square { factor, square: self.products.then(|| root.abs().flat_map(square)), root }
    }

    fn is_prime(&mut self, number: &Linear) -> Formula {
        let divisor = self.fresh.var();
        let is_proper = divisor.above(1) & divisor.below(number) & divides(&divisor.into(), number);
        number.above(1) & !Formula::exists([divisor], is_proper)
    }

    /// `is_prime` or `is_square`.
    pub(super) fn has_property(&mut self, builtin: Builtin, number: &Number) -> Result<Formula> {
        self.allow_products(&format!("`{}` of a number that varies", <&str>::from(builtin)))?;
        Ok(number.satisfies(|term| match builtin {
            Builtin::IsPrime => self.is_prime(term),
            _ => {
                let root = self.fresh.var();
                Formula::exists(
                    [root],
                    Predicate::Result(Operation::Product).of([root.into(), root.into(), term.clone()]),
                )
            }
        }))
    }

    /// `is_power`, for a base that varies.
    pub(super) fn is_power(&mut self, number: &Number, base: &Number) -> Result<Formula> {
        self.allow_products("a base that varies")?;
        self.doubt(base.below(&2.into()));
        let exponent = self.fresh.var();
        let is_result = |number: &Linear, base: &Linear| {
            Predicate::Result(Operation::Power).of([base, &exponent.into(), number])
        };
        Ok(Formula::exists([exponent], number.relates(base, is_result)))
    }

    /// The items of `divisors` or `prime_factors`, in ascending order and once each.
    pub(super) fn divisors(&mut self, builtin: Builtin, number: &Number) -> Result<Branch<Symbol<'a>>> {
        self.allow_products(&format!("`{}` of a number that varies", <&str>::from(builtin)))?;
        self.doubt(number.is_negative());
        let var = self.fresh.var();
        let is_kept =
            if builtin == Builtin::PrimeFactors { self.is_prime(&var.into()) } else { var.above(0) };
        let guard = is_kept & number.satisfies(|term| var.at_most(term) & divides(&var.into(), term));
        Ok(Branch { bound: vec![var], guard, item: Symbol::Number(var.into()) })
    }
}
