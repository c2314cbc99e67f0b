//! Powers that may pass a word, where they only divide a number or are compared with one, as in `n // 10^i`.
//!
//! Beside any smaller number, the largest word gives the same result as all the numbers past it.

use bouton_rules::{Expr, Node, Operator};

use super::{Lowered, Lowering, Unsupported};
use crate::machine::{Reg, Test};

/// The base and the exponent, unless that is written out.
fn power(expr: &Expr) -> Option<[&Expr; 2]> {
    match &expr.node {
        Node::Arithmetic(Operator::Power, base, exponent) if !matches!(exponent.node, Node::Const(_)) => {
            Some([base, exponent])
        }
        _ => None,
    }
}

impl Lowering<'_> {
    /// A number and a power, or what may stand for it. The power is exact if the number may be less than `least`.
    /// It leaves no code if there is no power.
    pub(super) fn with_power(&mut self, number: &Expr, other: &Expr, least: i64) -> Lowered<[Reg; 2]> {
        let [base, exponent] = power(other).filter(|_| power(number).is_none()).ok_or(Unsupported)?;
        self.attempt(|this| {
            let (number, base, exponent) = (this.int(number)?, this.int(base)?, this.int(exponent)?);
            if this.code.bounds(number).low < least || this.code.bounds(base).low < 0 {
                return Ok([number, this.code.power(base, exponent)]);
            }
            this.code.require(number, Test::Less, i64::MAX);
            Ok([number, this.code.capped_power(base, exponent)])
        })
    }
}
