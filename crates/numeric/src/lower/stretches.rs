//! Loops over ranges that take many turns at once, where the body is linear in the counter piece by piece.

use bouton_rules::{Clause, Connective, Expr, Node, Pattern, Relation};

use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Interval, Reg};

/// A range of at most so many numbers is never worth taking in stretches.
const SHORT: f64 = 8.0;

impl Lowering<'_> {
    /// Lowers `visit` for the first number of each stretch of a range. It leaves no code if that cannot be done.
    pub(super) fn by_stretches(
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

    /// Lowers work on the whole of the stretch so far, which is told the turns after the first.
    pub(super) fn for_the_stretch(&mut self, work: impl FnOnce(&mut Self, Reg) -> Lowered) -> Lowered {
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
    /// the `later` clauses begin with. It leaves no code if there is no such condition that is linear.
    pub(super) fn past_failures(
        &mut self,
        (pattern, ends): (&Pattern, [Reg; 2]),
        later: &[Clause],
        visit: &mut dyn FnMut(&mut Self, Term) -> Lowered,
    ) -> Lowered {
        let (Pattern::Name(slot), Some(Clause::If(condition))) = (pattern, later.first()) else {
            return Err(Unsupported);
        };
        // A condition that is linear only in its first part still cuts the range by that.
        let mut parts = std::iter::successors(Some(condition), |condition| match &condition.node {
            Node::Logic(Connective::And, left, _) => Some(&**left),
            _ => None,
        })
        .filter(|part| part.free_slots().contains(slot) && cuts_much(part));
        let mut cut_by = |this: &mut Self, condition: &Expr| {
            this.by_stretches(ends, &mut |this, first| {
                let (fails, one) = (this.code.label(), this.code.constant(1));
                this.bind(pattern, Term::Int(first))?;
                this.jump_if(condition, false, fails)?;
                this.for_the_stretch(|this, steps| {
                    let last = this.code.drifted((first, this.code.bounds(first)), one, steps);
                    this.counting(first, last, false, &mut |this, number| visit(this, Term::Int(number)))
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
