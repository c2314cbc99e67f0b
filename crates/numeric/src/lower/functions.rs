//! Calls of users' functions and of the built-in ones.

use bouton_rules::{Builtin, Expr};

use super::guess::Guess;
use super::memo::LEAST_RUNS;
use super::term::Row;
use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Function, Interval, Kind, Op, Reg, Service, Shape, Test, numbers};

/// The most recursive functions that get arrays of their own.
const MOST_LOOPED: usize = 8;

impl Lowering<'_> {
    /// Inlines a function, or makes a loop of a recursive one, or else leaves that to the plain evaluator.
    pub(super) fn call(&mut self, call: &Expr, index: usize, arguments: &[Expr]) -> Lowered<Term> {
        let (function, arguments) = (&self.rules.functions[index], self.values(arguments)?);
        if !function.recursive {
            return self.in_frame(arguments, |this| this.value(&function.body.expr));
        }
        let shape = Guess::of(&function.body.expr, self.rules).and_then(Guess::shape);
        match (&arguments[..], shape) {
            (&[Term::Int(key)], Some(shape))
                if function.reads.is_pure()
                    && self.repeats.runs >= LEAST_RUNS
                    && self.memories.len() < MOST_LOOPED =>
            {
                self.recursive_call(call, index, key, &shape)
            }
            (_, Some(shape)) => {
                self.called_plainly(call, index, arguments).and_then(|term| self.coerced(term, &shape))
            }
            (_, None) => self.called_plainly(call, index, arguments),
        }
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Lowered<Term> {
        use Builtin::*;
        match (builtin, arguments) {
            (_, [items]) if builtin.is_fold() => return self.fold(builtin, items),
            (Parts, _) => return Ok(Term::Fixed(Kind::Sum, Vec::new())),
            (Floor | Ceil, _) => return self.rounded(&arguments[0], builtin == Ceil).map(Term::Int),
            (Updated, _) => return self.updated(arguments),
            (Sqrt | Subsets | Tuples | Multisets | Partitions, _) => return Err(Unsupported),
            _ => {}
        }
        let numbers = arguments.iter().map(|argument| self.int(argument)).collect::<Lowered<Vec<_>>>()?;
        let (code, n, base) = (&mut self.code, numbers[0], numbers.get(1).copied());
        let mut combined = |op| Term::Int(numbers[1..].iter().fold(n, |all, &next| code.op(all, op, next)));
        Ok(match builtin {
            Min => combined(Op::Min),
            Max => combined(Op::Max),
            BitAnd => combined(Op::And),
            BitOr => combined(Op::Or),
            Abs => Term::Int(code.abs(n)),
            Isqrt => Term::Int(code.square_root(n)),
            Gcd => Term::Int(numbers[1..].iter().fold(n, |all, &next| {
                let both = code.bounds(all).hull(code.bounds(next));
                let most = both.high.max(both.low.saturating_neg());
                code.call(numbers::gcd, all, next, Interval::new(0, most))
            })),
            IsSquare => {
                let natural = code.op(n, Op::Max, 0);
                let root = code.square_root(natural);
                let square = code.op(root, Op::Multiply, root);
                Term::Bool(code.flag(square, Test::Equal, n))
            }
            IsPrime | IsFibonacci | IsPower => {
                let test: Function = match builtin {
                    IsPrime => numbers::is_prime,
                    IsFibonacci => numbers::is_fibonacci,
                    _ => numbers::is_power,
                };
                Term::Bool(code.call(test, n, base.unwrap_or(n), Interval::BIT))
            }
            Valuation => Term::Int(code.call(numbers::valuation, n, numbers[1], Interval::new(0, 62))),
            _ => self.listed(builtin, n, base),
        })
    }

    /// `divisors`, `prime_factors`, `digits` or `zeckendorf`.
    fn listed(&mut self, builtin: Builtin, n: Reg, base: Option<Reg>) -> Term {
        let base = base.unwrap_or_else(|| self.code.constant(10));
        let most = self.code.bounds(n).high;
        let (items, length) = match builtin {
            Builtin::Digits => {
                (Interval::new(0, most.min(self.code.bounds(base).high.max(2) - 1).max(0)), 64)
            }
            Builtin::Divisors => (Interval::new(1, most.max(1)), 1 << 18),
            _ => (Interval::new(1, most.max(1)), 64),
        };
        let service = Service::List { buffer: self.code.new_store(), builtin };
        let words = self.code.serve(service, &[n, base], &[Interval::ALL, Interval::new(0, length)]);
        Term::Row(Row {
            kind: Kind::List,
            item: Shape::Int(items),
            start: words[0],
            length: words[1],
            within: None,
        })
    }
}
