//! Remainders of products and powers, which are reduced on the way so as to fit a word.

use bouton_rules::{Expr, Node, Operator};

use super::{Lowered, Lowering};
use crate::machine::{Interval, Op, Reg, Test};

impl Lowering<'_> {
    pub(super) fn remainder(&mut self, dividend: &Expr, divisor: &Expr) -> Lowered<Reg> {
        if !matches!(dividend.node, Node::Arithmetic(operator, ..) if operator != Operator::Quotient)
            && let Ok([a, b]) = self.with_power(dividend, divisor, 0)
        {
            return Ok(self.code.divide(a, Op::Remainder, b));
        }
        let modulus = self.int(divisor)?;
        let congruent = self.congruent(dividend, modulus)?;
        Ok(self.code.divide(congruent, Op::Remainder, modulus))
    }

    /// A number with the same remainder as the expression.
    fn congruent(&mut self, expr: &Expr, modulus: Reg) -> Lowered<Reg> {
        use Operator::{Add, Multiply, Power, Subtract};
        let Node::Arithmetic(operator @ (Add | Subtract | Multiply | Power), left, right) = &expr.node else {
            return self.int(expr);
        };
        let a = self.congruent(left, modulus)?;
        let b = if *operator == Power { self.int(right)? } else { self.congruent(right, modulus)? };
        Ok(match operator {
            Add => self.code.checked(a, Op::Add, b),
            Subtract => self.code.checked(a, Op::Subtract, b),
            Multiply => self.reduced_product(a, b, modulus),
            _ => self.reduced_power(a, b, modulus),
        })
    }

    fn reduced_product(&mut self, a: Reg, b: Reg, modulus: Reg) -> Reg {
        let (_, fits) = self.code.bounds(a).apply(Op::Multiply, self.code.bounds(b));
        let [a, b] =
            [a, b].map(|factor| if fits { factor } else { self.code.divide(factor, Op::Remainder, modulus) });
        self.code.checked(a, Op::Multiply, b)
    }

    fn reduced_power(&mut self, base: Reg, exponent: Reg, modulus: Reg) -> Reg {
        let one = self.code.constant(1);
        if let Some(times @ 0..=4) = self.code.known(exponent) {
            return (0..times).fold(one, |power, _| self.reduced_product(power, base, modulus));
        }
        self.code.require(0, Test::AtMost, exponent);
        let [power, square, rest] = [one, base, exponent].map(|start| self.code.var_from(start));
        let (top, even) = (self.code.top(), self.code.label());
        let [so_far, factor] = [power, square].map(|var| self.code.get(var, Interval::ALL));
        let bits = self.code.get(rest, Interval::NATURAL);
        let (odd, halved) = (self.code.op(bits, Op::And, 1), self.code.op(bits, Op::Halve, 1));
        let factor = self.code.divide(factor, Op::Remainder, modulus);
        self.jump_on(odd, false, even);
        let product = self.reduced_product(so_far, factor, modulus);
        self.code.set(power, product);
        self.code.mark(even);
        let squared = self.code.checked(factor, Op::Multiply, factor);
        self.code.set(square, squared);
        self.code.set(rest, halved);
        self.code.branch(halved, Test::NotEqual, 0, top);
        self.code.get(power, Interval::ALL)
    }
}
