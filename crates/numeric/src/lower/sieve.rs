//! Loops that keep a list of the numbers which pass a test, such as `for k in 1..n if is_prime(k)`.
//!
//! Where only the counter decides the test and the range always begins at the same number, each run of the loop has
//! the same numbers pass. So it reads them from the list, and tests only those past the last that any run has tested.

use bouton_rules::{Expr, Pattern, Slot};

use super::choices::Context;
use super::memo::{CAPACITY, LEAST_RUNS};
use super::{Lowered, Lowering, Repeats, Term, Unsupported};
use crate::machine::{Interval, Op, Reg, Test, Width};

/// A range of at most so many numbers is tested afresh.
const SHORT: f64 = 32.0;
/// The most numbers in a list. Once it is full, each run tests the later ones for itself.
const MOST_LISTED: i64 = CAPACITY / 4;

/// The words that a loop keeps beside its list.
const LISTED: i64 = 0;
const TESTED: i64 = 1;

impl Lowering<'_> {
    /// Lowers `visit` for the numbers of a range that pass the condition which the later clauses begin with. It leaves
    /// no code if there is no such condition that only the counter decides.
    pub(super) fn sieved(
        &mut self,
        [low, high]: [Reg; 2],
        context: Context,
        visit: &mut dyn FnMut(&mut Self, Reg) -> Lowered,
    ) -> Lowered {
        let low = self.code.known(low).filter(|low| (0..i64::MAX).contains(low)).ok_or(Unsupported)?;
        let numbers = Interval::new(low, self.code.bounds(high).high);
        let (shortened, test) = context
            .conditions()
            .enumerate()
            .find(|(_, test)| self.reads_only(test, context.counter))
            .ok_or(Unsupported)?;
        if numbers.size() <= SHORT
            || self.repeats.runs < LEAST_RUNS
            || self.code.is_drifting()
            || self.is_memory_full()
        {
            return Err(Unsupported);
        }
        self.attempt(|this| {
            let (code, room) = (&mut this.code, MOST_LISTED.min(numbers.size() as i64));
            let (list, kept) = (code.scratch(Width::I64, room as usize), code.scratch(Width::I64, 2));
            let (place, number) = (code.var_from(0), code.var_from(low - 1));
            let [unlisted, found, end] = [(); 3].map(|()| code.label());
            let (counts, before) = (Interval::new(0, room), Interval::new(low - 1, numbers.high));
            let top = code.top();
            code.spend(1);
            let (next, listed) = (code.get(place, counts), code.load(kept, LISTED, counts));
            code.branch(listed, Test::AtMost, next, unlisted);
            let item = code.load(list, next, numbers);
            code.branch(high, Test::Less, item, end);
            code.set(number, item);
            code.update(place, Op::Add, 1);
            code.jump(found);

            code.mark(unlisted);
            let tested = code.load(kept, TESTED, Interval::NATURAL);
            let last = code.op(tested, Op::Add, low - 1);
            code.update(number, Op::Max, last);
            let last = code.get(number, before);
            code.branch(high, Test::AtMost, last, end);
            let item = code.op(last, Op::Add, 1);
            let (item, tested) = (code.bounded(item, numbers), code.op(item, Op::Subtract, low - 1));
            code.set(number, item);
            let (fails, outer) = (code.label(), this.repeats);
            this.bind(&Pattern::Name(context.counter), Term::Int(item))?;
            this.repeats.runs = numbers.size();
            this.jump_if(test, false, fails)?;
            let (passing, code) = (this.code.bounds(item), &mut this.code);
            code.branch(listed, Test::Equal, room, found);
            code.store(list, listed, item);
            let more = code.op(listed, Op::Add, 1);
            code.store(kept, LISTED, more);
            code.store(kept, TESTED, tested);
            code.set(place, more);
            code.jump(found);
            code.mark(fails);
            code.branch(listed, Test::Equal, room, top);
            code.store(kept, TESTED, tested);
            code.jump(top);

            code.mark(found);
            let item = code.get(number, passing);
            this.repeats = Repeats { runs: outer.runs * numbers.size(), filtered: true, ..outer };
            if this.code.is_reachable() {
                context.has_passed.set(shortened == 0);
                visit(this, item)?;
            }
            this.repeats = outer;
            this.code.jump(top);
            this.code.mark(end);
            Ok(())
        })
    }

    /// Whether it reads nothing that can change but one name.
    fn reads_only(&self, expr: &Expr, name: Slot) -> bool {
        let is_fixed = |slot: &Slot| match self.locals.get(*slot) {
            Some(Some(Term::Int(reg))) => self.code.known(*reg).is_some(),
            term => matches!(term, Some(Some(Term::Known(_)))),
        };
        expr.reads(self.rules).is_pure()
            && expr.free_slots().iter().all(|slot| *slot == name || is_fixed(slot))
    }
}
