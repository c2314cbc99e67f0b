//! Products of unknowns, divisors and primes. The formulas say exactly what they are, but can only be bounded.

use bouton_automata::{Compare, Formula, Linear, Operation, Predicate};
use bouton_rules::{Builtin, Expr, Node, Operator, Result, limits};
use dashu_int::IBig;
use itertools::Itertools;

use super::Translator;
use crate::branch::Branch;
use crate::number::Number;
use crate::symbol::{Frame, Symbol, beyond};

/// The largest modulus, and the largest exponent, for which a polynomial is taken residue by residue.
const MOST_MODULUS: u64 = 12;
const MOST_EXPONENT: u64 = 16;

fn literal(expr: &Expr) -> Option<u64> {
    if let Node::Const(value) = &expr.node { value.to_u64() } else { None }
}

/// Whether it is made by `+`, `-` and `*` from terms of which one is a product or a power of what is not a literal.
fn has_product(expr: &Expr) -> bool {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        let Node::Arithmetic(operator, left, right) = &expr.node else { continue };
        match (literal(left), operator, literal(right)) {
            (None, Operator::Multiply, None) | (None, Operator::Power, Some(_)) => return true,
            (_, Operator::Add | Operator::Subtract | Operator::Multiply, _) => {
                pending.extend([&**left, right])
            }
            _ => {}
        }
    }
    false
}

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

    /// `polynomial % modulus` for a small constant modulus. That is exact, since it needs only the factors' residues.
    pub(super) fn residue_of_product(
        &mut self,
        polynomial: &'a Expr,
        modulus: &Expr,
        frame: &Frame<'a>,
    ) -> Result<Option<Number>> {
        let Some(modulus @ 1..=MOST_MODULUS) = literal(modulus).filter(|_| has_product(polynomial)) else {
            return Ok(None);
        };
        let guards = self.attempt(|this| this.residues(polynomial, modulus, frame))?.ok();
        Ok(guards.map(|guards| {
            guards
                .into_iter()
                .zip(0u64..)
                .map(|(guard, residue)| Branch::when(guard, residue.into()))
                .collect()
        }))
    }

    /// For each residue in turn, where the expression has it.
    fn residues(&mut self, expr: &'a Expr, modulus: u64, frame: &Frame<'a>) -> Result<Vec<Formula>> {
        let mut ways = vec![Vec::new(); modulus as usize];
        match &expr.node {
            Node::Arithmetic(Operator::Power, base, exponent)
                if let Some(exponent @ ..=MOST_EXPONENT) = literal(exponent) =>
            {
                for (guard, base) in
                    limits::with_stack(|| self.residues(base, modulus, frame))?.into_iter().zip(0u64..)
                {
                    ways[(base.pow(exponent as u32) % modulus) as usize].push(guard);
                }
            }
            Node::Arithmetic(operator, left, right) if has_product(expr) && *operator != Operator::Power => {
                let mut residues = |side| limits::with_stack(|| self.residues(side, modulus, frame));
                let (left, right) = (residues(left)?, residues(right)?);
                for (a, b) in (0..modulus).cartesian_product(0..modulus) {
                    let result = match operator {
                        Operator::Add => a + b,
                        Operator::Subtract => a + modulus - b,
                        _ => a * b,
                    };
                    ways[(result % modulus) as usize]
                        .push(left[a as usize].clone() & right[b as usize].clone());
                }
            }
            _ => {
                let number = self.number(expr, frame)?;
                let has = |residue: u64| number.satisfies(|term| Formula::multiple(term - residue, modulus));
                return Ok((0..modulus).map(has).collect());
            }
        }
        let small = |ways| self.kept_small(Symbol::Truth(Formula::any(ways)))?.truth();
        ways.into_iter().map(small).collect()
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
