//! Loops over ranges that take many turns at once, where the body is linear in the counter piece by piece.

use bouton_rules::{Expr, Node, Operator, Pattern, Relation};

use super::choices::Context;
use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Interval, Op, Reg};

/// A range of at most so many numbers is never worth taking in stretches.
const SHORT: f64 = 8.0;
/// The most residue classes that a range is split into.
const MOST_CLASSES: i64 = 12;

impl Lowering<'_> {
    /// Lowers `visit` for the first number of each stretch of a range. It leaves no code if that cannot be done.
    pub fn by_stretches(
        &mut self,
        [low, high]: [Reg; 2],
        visit: &mut dyn FnMut(&mut Self, Reg) -> Lowered,
    ) -> Lowered {
        let bounds = Interval::new(self.code.bounds(low).low, self.code.bounds(high).high);
        if bounds.size() <= SHORT || self.code.is_drifting() {
            return Err(Unsupported);
        }
        let mut attempt = |is_whole| {
            self.attempt(|this| {
                let stretches = this.code.stretches(low, high, is_whole);
                visit(this, stretches.value)?;
                this.code.close_stretches(stretches).then_some(()).ok_or(Unsupported)
            })
        };
        attempt(true).or_else(|_| attempt(false))
    }

    /// As [`Self::by_stretches`], for each residue class in turn, where the later clauses divide by small numbers.
    pub(super) fn by_residues(
        &mut self,
        [low, high]: [Reg; 2],
        Context { counter, later, .. }: Context,
        visit: &mut dyn FnMut(&mut Self, Reg) -> Lowered,
    ) -> Lowered {
        let divisors = later.iter().flat_map(|clause| clause.expr().descendants()).filter_map(|inner| {
            match &inner.node {
                Node::Arithmetic(Operator::Remainder | Operator::Quotient, a, b)
                    if a.free_slots().contains(&counter) =>
                {
                    match &b.node {
                        Node::Const(value) => value.to_i64(),
                        Node::Param(param) => self.rules.params[*param].value.to_i64(),
                        _ => None,
                    }
                }
                _ => None,
            }
        });
        let (divisors, bounds) =
            (Vec::from_iter(divisors), self.code.bounds(low).hull(self.code.bounds(high)));
        let period = (2..=MOST_CLASSES)
            .find(|period| divisors.iter().all(|&divisor| divisor > 0 && period % divisor == 0))
            .filter(|&period| !divisors.is_empty() && bounds.size() > 2.0 * SHORT * period as f64)
            .ok_or(Unsupported)?;
        self.attempt(|this| {
            let (zero, beyond) = (this.code.constant(0), this.code.checked(low, Op::Add, period - 1));
            let last = this.code.op(beyond, Op::Min, high);
            this.counting(low, last, false, &mut |this, first| {
                let span = this.code.checked(high, Op::Subtract, first);
                let span = this.code.bounded(span, Interval::NATURAL);
                let turns = this.code.op(span, Op::Quotient, period);
                this.by_stretches([zero, turns], &mut |this, turn| {
                    let gone = this.code.checked(turn, Op::Multiply, period);
                    let number = this.code.checked(first, Op::Add, gone);
                    let number = this.code.bounded(number, bounds);
                    visit(this, number)
                })
            })
        })
    }

    /// Lowers work on the whole of the stretch so far, which is told the turns after the first.
    pub fn for_the_stretch(&mut self, work: impl FnOnce(&mut Self, Reg) -> Lowered) -> Lowered {
        if self.code.is_drift_broken() {
            return Err(Unsupported);
        } else if !self.code.is_reachable() {
            return Ok(());
        }
        let (paused, steps) = self.code.pause();
        let done = work(self, steps);
        self.code.resume(paused);
        done
    }

    /// Lowers `visit` for the numbers of a range, in order, passing over the stretches that fail the condition which
    /// the later clauses begin with. It leaves no code if there is no such condition that is linear.
    pub(super) fn past_failures(
        &mut self,
        ends: [Reg; 2],
        context: Context,
        visit: &mut dyn FnMut(&mut Self, Reg) -> Lowered,
    ) -> Lowered {
        // A condition that is linear only in its first part still cuts the range by that.
        let mut parts = context.conditions().filter(|part| cuts_much(part));
        let mut cut_by = |this: &mut Self, condition: &Expr| {
            this.by_stretches(ends, &mut |this, first| {
                let (fails, one) = (this.code.label(), this.code.constant(1));
                this.bind(&Pattern::Name(context.counter), Term::Int(first))?;
                this.jump_if(condition, false, fails)?;
                this.for_the_stretch(|this, steps| {
                    let last = this.code.drifted((first, this.code.bounds(first)), one, steps);
                    this.counting(first, last, false, visit)
                })?;
                this.code.mark(fails);
                Ok(())
            })
        };
        parts.any(|part| cut_by(self, part).is_ok()).then_some(()).ok_or(Unsupported)
    }
}

/// A condition such as `k != n` lets nearly all through, and one that asks a question is not linear.
fn cuts_much(condition: &Expr) -> bool {
    let is_exception = matches!(&condition.node, Node::Compare(_, links) if links.iter().all(|link| link.0 == Relation::NotEqual));
    !is_exception && !condition.descendants().any(|inner| matches!(inner.node, Node::Ask(..)))
}
