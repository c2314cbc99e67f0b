//! What a solution does once play is found to loop: retrograde analysis of its table, or of all that one state reaches.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{Outcome, Result};

use super::exploration::Exploration;
use super::search::Step;
use super::{Solution, holes, steps};

/// About how long retrograde analysis takes for a cell, 64 at a time and singly.
const SECONDS_A_STEPPED_CELL: f64 = 5e-9;
const SECONDS_A_LISTED_HOLE: f64 = 3e-8;

#[derive(Clone, Copy, PartialEq)]
pub enum Analysis {
    /// It needs no sweep.
    Steps,
    /// It needs the sweep to be over.
    Holes,
}

impl Solution {
    pub(super) fn note_loop(&mut self) {
        if !std::mem::replace(&mut self.loops, true) {
            self.known_to_reform().1.form.has_draws = true;
        }
    }

    /// How long the next analysis would take, if it can start.
    pub(super) fn analysis_time(&self) -> Option<Duration> {
        let sweep = self.sweep.as_ref().filter(|_| self.loops)?;
        Some(Duration::from_secs_f64(match self.analysis? {
            Analysis::Steps => sweep.size as f64 * SECONDS_A_STEPPED_CELL,
            Analysis::Holes if sweep.is_over() => sweep.holes as f64 * SECONDS_A_LISTED_HOLE,
            Analysis::Holes => return None,
        }))
    }

    pub(super) fn analyse(&mut self, budget: &Budget) -> Result<()> {
        let (analysis, (workshop, known)) = (self.analysis, self.known_to_reform());
        let by_steps = analysis == Some(Analysis::Steps);
        let blank = if by_steps { steps::solve } else { holes::solve }(workshop, known, budget)?;
        self.analysis = (by_steps && blank.is_none()).then_some(Analysis::Holes);
        if let Some((sweep, blank)) = self.sweep.as_mut().zip(blank) {
            (sweep.done, sweep.holes) = (sweep.size, blank);
        }
        Ok(())
    }

    pub(super) fn explore(&mut self, exploration: &mut Exploration, budget: &Budget) -> Result<Step> {
        if exploration.is_complete() {
            let codes = self.known.form.codes;
            let solved = exploration.solve(&mut self.known, budget);
            if self.known.form.codes != codes {
                self.known_to_reform();
            }
            solved?;
            return Ok(Step::Done);
        }
        self.prepare_options(budget)?;
        let (Some(options), stuck) = (&mut self.options, self.workshop.game.rules.stuck()) else {
            return Ok(Step::Failed);
        };
        let stuck = stuck as i64 - Outcome::Draws as i64;
        let listed = exploration.step(options, &self.known, stuck, &mut self.search.seen, budget)?;
        Ok(if listed { Step::Further } else { Step::Failed })
    }
}
