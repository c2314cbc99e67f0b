//! Depth-first search, on a stack of its own.
//!
//! A state is tried by compiled code, which gives its value or names the options that it lacks. One of those is
//! solved and the state is tried again, then two, then four. So a state with `m` moves is tried about `log m` times
//! at most, the stack holds few options that wait, and a win is often found with most options unsolved.
//!
//! The first option to be solved depends only on the state and on what is known. Play that loops therefore makes
//! the path periodic, which Brent's method sees with no marks: each new state is compared with one earlier state.

use bouton_budget::Budget;
use bouton_rules::Result;
use bouton_solve::Measure;

use super::form::{Form, LOSES};
use super::known::Known;
use super::valuation::{self, MISSING};
use super::workshop::{DONE, NOT_A_STATE, TOO_WIDE, Workshop};
use crate::grid::{Grid, include};
use crate::lower::{Lowered, Lowering};
use crate::machine::{Interval, Routine};

/// In search of a win, a try looks past this many unknown options for each one that will be solved.
const LOOK_AHEAD: usize = 256;

pub enum Step {
    Further,
    /// The first state is solved, or is no state.
    Done,
    /// Play can return to this state.
    Looped(Vec<i64>),
    TooWide,
    Failed,
}

/// A state on the path.
struct Frame {
    /// Its number on the stack.
    entry: u32,
    tries: u8,
}

#[derive(Default)]
pub struct Search {
    /// Built for the present table, if at all.
    pub routine: Option<Routine>,
    /// The rules have no lowering.
    pub is_unsupported: bool,
    /// The coordinates of the states on the path, each followed by the options that wait their turn.
    stack: Vec<i64>,
    path: Vec<Frame>,
    lacking: Vec<i64>,
    /// A box around the states that it has come to.
    pub seen: Vec<Interval>,
    /// How many states it has gone down from since that box was set.
    pub visited: u64,
}

impl Search {
    /// The coordinates lie in the game's domain.
    pub fn start(&mut self, coordinates: &[i64]) {
        self.stack.clear();
        self.path.clear();
        self.stack.extend_from_slice(coordinates);
    }

    /// Gives back the memory of a deep search.
    pub fn release(&mut self) {
        if self.stack.capacity() > 1 << 12 {
            (self.stack, self.path) = Default::default();
        }
    }

    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// Tries the state on top of the stack.
    pub fn step(&mut self, workshop: &mut Workshop, known: &mut Known, budget: &Budget) -> Result<Step> {
        let width = self.seen.len();
        let Some(start) = self.stack.len().checked_sub(width) else { return Ok(Step::Done) };
        let entry = (start / width) as u32;
        let tries = self.path.last().filter(|frame| frame.entry == entry).map_or(0, |frame| frame.tries);
        let code = match known.get(&self.stack[start..]) {
            Some(code) => code,
            None => match self.try_state(start, tries, workshop, known, budget)? {
                Ok(code) => known.insert(&self.stack[start..], code, budget).map(|()| code)?,
                Err(Step::Failed) if !self.lacking.is_empty() => {
                    return self.descend(entry, tries, known.form, budget);
                }
                Err(step) => return Ok(step),
            },
        };
        self.path.pop_if(|frame| frame.entry == entry);
        // A losing option is likely to settle its state, so the others need not wait.
        let settled = self.path.last().filter(|_| known.form.measure == Measure::Outcome && code == LOSES);
        let settled = settled.filter(|_| !workshop.game.rules.has_again());
        self.stack.truncate(settled.map_or(start, |frame| (frame.entry as usize + 1) * width));
        Ok(if self.stack.is_empty() { Step::Done } else { Step::Further })
    }

    fn try_state(
        &mut self,
        start: usize,
        tries: u8,
        workshop: &mut Workshop,
        known: &Known,
        budget: &Budget,
    ) -> Result<Result<i64, Step>> {
        if self.routine.is_none() {
            let domain = workshop.game.domain();
            self.routine = workshop.routine(workshop.backend, budget, |lowering| {
                write(lowering, known.form, known.grid(), &domain)
            })?;
        }
        self.is_unsupported = self.routine.is_none();
        let (state, lacking) = (&self.stack[start..], &mut self.lacking);
        lacking.clear();
        let Some(routine) = &mut self.routine else { return Ok(Err(Step::Failed)) };
        let look_ahead = if known.form.measure == Measure::Outcome { LOOK_AHEAD } else { 1 };
        let enough = (state.len() << tries.min(14)) * look_ahead;
        let mut client = |_, words: &mut [i64]| {
            let option = &words[..state.len()];
            let code = known.get(option);
            if code.is_none() {
                lacking.extend_from_slice(option);
            }
            words[0] = code.unwrap_or(MISSING);
            Ok(lacking.len() < enough)
        };
        routine.exchange()[..state.len()].copy_from_slice(state);
        // SAFETY: the routine was built for this table, and the state lies in the domain.
        Ok(match unsafe { routine.run(&workshop.game.rules, budget, &mut client) }? {
            Some(DONE) => Ok(routine.exchange()[0]),
            Some(NOT_A_STATE) if start == 0 => Err(Step::Done),
            Some(TOO_WIDE) => Err(Step::TooWide),
            Some(_) => Err(Step::Failed),
            None => Err(Step::Further),
        })
    }

    /// Puts some of the options that the top state lacks on the stack.
    fn descend(&mut self, entry: u32, tries: u8, form: Form, budget: &Budget) -> Result<Step> {
        let width = self.seen.len();
        if tries == 0 {
            let state = &self.stack[entry as usize * width..];
            let earlier = self.path.len().checked_ilog2().map(|power| &self.path[(1 << power) - 1]);
            if earlier.is_some_and(|frame| self.stack[frame.entry as usize * width..][..width] == *state) {
                return Ok(Step::Looped(state.to_vec()));
            }
            include(&mut self.seen, state);
            self.visited += 1;
            self.path.push(Frame { entry, tries });
        }
        self.path.last_mut().into_iter().for_each(|frame| frame.tries = tries.saturating_add(1));
        if self.stack.len() + self.lacking.len() > self.stack.capacity() {
            budget.claim(if entry < u32::MAX / 2 {
                12 * (self.stack.len() + self.lacking.len())
            } else {
                usize::MAX
            })?;
        }
        let options = self.lacking.chunks(width);
        if form.measure != Measure::Outcome {
            options.rev().for_each(|option| self.stack.extend_from_slice(option));
            return Ok(Step::Further);
        }
        // Small options are the quickest to solve. Where play only goes up, so are those that have gone furthest.
        let total = |fields: &[i64]| {
            fields.iter().fold(0, |sum: u64, field| sum.saturating_add(field.unsigned_abs()))
        };
        let own = total(&self.stack[entry as usize * width..][1..width]);
        let size = |option: &&[i64]| match total(&option[1..]) {
            size if size <= own => size,
            size => !size,
        };
        if tries == 0 {
            self.stack.extend(options.min_by_key(size).into_iter().flatten());
        } else {
            self.stack.extend(
                itertools::Itertools::k_smallest_by_key(options, 1 << tries.min(14), size).rev().flatten(),
            );
        }
        Ok(Step::Further)
    }
}

/// The routine takes coordinates, and leaves their code in the exchange.
fn write(lowering: &mut Lowering, form: Form, grid: Option<&Grid>, domain: &[Interval]) -> Lowered {
    lowering.repeats.runs = f64::MAX;
    let coordinates = lowering.code.receive(domain);
    let (illegal, too_wide) = (lowering.code.cold_label(), lowering.code.cold_label());
    lowering.branch_if_not_a_state(&coordinates, illegal)?;
    let view = grid.map(|grid| grid.seen_from(&mut lowering.code, &coordinates));
    let value = valuation::value(lowering, form, &coordinates, view.as_ref(), true, too_wide)?;
    let code = &mut lowering.code;
    code.send(&[value]);
    code.exit(DONE);
    for (label, status) in [(illegal, NOT_A_STATE), (too_wide, TOO_WIDE)] {
        code.mark(label);
        code.exit(status);
    }
    Ok(())
}
