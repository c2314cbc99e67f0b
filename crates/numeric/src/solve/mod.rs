//! Finds one measure of one game, by a race between a search and a sweep.
//!
//! The search goes only where play goes, and the sweep is many times quicker a state but fills a whole box. Nothing
//! tells beforehand which is better, so the search starts, a table is made once the search has taken about as long
//! as making it would, and from then on the sweep has most of the time. Both write into the same table.

mod cells;
mod census;
mod exploration;
mod form;
mod graph;
mod holes;
mod known;
mod loops;
mod options;
mod order;
mod plan;
mod reach;
mod runs;
mod search;
mod states;
mod steps;
mod sweep;
mod tally;
mod traversal;
mod valuation;
mod workshop;

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Instant, Reason};
use bouton_rules::{Ending, ErrorKind, Result};
use bouton_solve::{Effort, Measure, Table};
use exploration::Exploration;
use form::{Form, LOSES, WINS};
use known::Known;
use loops::Analysis;
use options::Options;
use plan::Plan;
use search::{Search, Step};
use states::StateSet;
use sweep::{Sweep, Swept};
use workshop::Workshop;

use crate::grid::{advance, covers, volume};
use crate::lower::Game;
use crate::machine::{Backend, Interval};

/// The search's first turn. Each is half as long again as the last.
const FIRST_TURN: Duration = Duration::from_micros(100);
/// How many times as long as the search the sweep runs.
const SWEEP_SHARE: u32 = 32;
/// A search this deep, in a box too large for any table, is counting down from a huge number.
const HOPELESS_DEPTH: usize = 1 << 15;

pub type Rival<'r> = &'r mut dyn FnMut(u32, Duration, &Budget) -> bool;

pub enum Verdict {
    Solved,
    /// Play can return to this state, and the measure does not allow that.
    Loops(Vec<i64>),
    /// The rules fail, or play seems to have no end.
    Declined,
    /// The work is too long for a quick effort.
    PutOff,
}

/// Where the search is among the states that are wanted.
struct Quest<'w> {
    wanted: &'w [Interval],
    root: Vec<i64>,
    /// How many turns the search has had at this root.
    turns: u32,
    /// It takes over from the search once that has met a loop.
    exploration: Option<Exploration>,
}

pub struct Solution {
    workshop: Workshop,
    known: Known,
    search: Search,
    /// Of the dense table.
    sweep: Option<Sweep>,
    options: Option<Options>,
    plan: Plan,
    /// The time that each has had since the last sweep ended.
    searched: Duration,
    swept: Duration,
    /// The search has found that play can loop.
    loops: bool,
    /// The next method to try on the table once play is found to loop.
    analysis: Option<Analysis>,
}

impl Solution {
    pub fn new(game: Game, measure: Measure, backend: Backend) -> Self {
        let has_draws = game.rules.endings.iter().any(|reach| reach.ending == Ending::Draw);
        Self {
            plan: Plan::new(&game),
            workshop: Workshop::new(game, backend),
            known: Known::new(Form::narrowest(measure, has_draws)),
            search: Search::default(),
            sweep: None,
            options: None,
            searched: Duration::ZERO,
            swept: Duration::ZERO,
            loops: false,
            analysis: None,
        }
    }

    /// The value of a state if it is known, which for the depth of a draw is none.
    pub fn get(&self, coordinates: &[i64]) -> Option<Option<i64>> {
        self.known.get(coordinates).map(|code| self.known.form.value(code))
    }

    pub fn has_table(&self) -> bool {
        self.sweep.is_some()
    }

    /// Whether the table holds this box and lacks no state.
    fn is_complete(&self, wanted: &[Interval]) -> bool {
        self.holds(wanted) && self.sweep.as_ref().is_some_and(|sweep| sweep.is_over() && sweep.holes == 0)
    }

    fn holds(&self, bounds: &[Interval]) -> bool {
        self.known.grid().is_some_and(|grid| covers(&grid.bounds, bounds))
    }

    fn sweep_time_left(&self) -> Option<Duration> {
        let sweep = self.sweep.as_ref().filter(|sweep| sweep.done > 0 && !sweep.is_over())?;
        Duration::try_from_secs_f64(
            self.swept.as_secs_f64() * (sweep.size - sweep.done) as f64 / sweep.done as f64,
        )
        .ok()
    }

    /// How much longer the work that was last given up would take, if that can be told.
    pub fn estimate(&self) -> Option<Duration> {
        let seconds = match &self.sweep {
            _ if self.loops && self.analysis == Some(Analysis::Steps) => return self.analysis_time(),
            _ if self.sweep_time_left().is_some() => return self.sweep_time_left(),
            _ if self.loops && self.analysis.is_some() => return self.analysis_time(),
            Some(_) if self.searched < Effort::QUICK => Effort::QUICK.as_secs_f64() * 8.0,
            _ => self.plan.cells? * 1e-8,
        };
        Duration::try_from_secs_f64(seconds).ok()
    }

    /// Finds the value of every state in a box, which lies in the game's domain.
    ///
    /// While the search seems to follow play without end, `rival` is told after each of its turns how many it has had
    /// at this state and how long the last was. It returns true to end the search. The second budget is for
    /// retrograde analysis, which cannot be resumed.
    pub fn solve(
        &mut self,
        wanted: &[Interval],
        effort: Effort,
        rival: Rival,
        budgets: [&Budget; 2],
    ) -> Result<Verdict> {
        if self.search.is_unsupported {
            return Ok(Verdict::Declined);
        }
        let verdict = self.race(wanted, effort, rival, budgets);
        let has_strayed = self.plan.has_strayed(wanted, &self.search.seen);
        self.search.release();
        match verdict {
            Err(error) if error.kind() == ErrorKind::TooLarge => {
                self.search.is_unsupported = true;
                Ok(Verdict::Declined)
            }
            Err(error)
                if has_strayed
                    && matches!(error.kind(), ErrorKind::Stopped(stop) if stop.reason == Reason::Memory) =>
            {
                Ok(Verdict::Declined)
            }
            verdict => verdict,
        }
    }

    fn race(
        &mut self,
        wanted: &[Interval],
        effort: Effort,
        rival: Rival,
        [budget, grace]: [&Budget; 2],
    ) -> Result<Verdict> {
        (self.search.seen, self.search.visited) = (wanted.to_vec(), 0);
        let mut quest = self.quest(wanted);
        let (mut turn, mut is_new) = (FIRST_TURN, true);
        while !self.is_complete(wanted) {
            if self.make_table(wanted, std::mem::take(&mut is_new), budget)? && volume(wanted) > 1.0 {
                // States that were solved outside the old table are blank in the new one.
                quest = self.quest(wanted);
            }
            let analysis = self.analysis_time().filter(|_| quest.exploration.is_some() && self.holds(wanted));
            match analysis {
                Some(time) if effort.puts_off(2 * time) => return Ok(Verdict::PutOff),
                Some(_) => self.analyse(grace)?,
                None if !self.sweep_for_a_turn(&quest, budget)? => return Ok(Verdict::Declined),
                None => {}
            }
            if self.is_complete(wanted) {
                break;
            }
            if self.sweep.as_ref().is_none_or(Sweep::is_over) {
                budget.report("positions", self.search.visited, None);
            }
            let began = Instant::now();
            let verdict = self.search_until(began + turn, &mut quest, budget);
            let took = began.elapsed();
            (self.searched, quest.turns) = (self.searched + took, quest.turns + 1);
            turn = turn.max(took.min(turn) * 3 / 2);
            if let Some(verdict) = verdict? {
                return Ok(verdict);
            } else if self.plan.has_strayed(wanted, &self.search.seen) && rival(quest.turns, turn, budget) {
                return Ok(Verdict::Declined);
            } else if effort == Effort::Quick && self.search.depth() > HOPELESS_DEPTH && self.plan.is_vast() {
                return Ok(Verdict::PutOff);
            }
        }
        Ok(Verdict::Solved)
    }

    /// Sets the search at the first of the states that are wanted.
    fn quest<'w>(&mut self, wanted: &'w [Interval]) -> Quest<'w> {
        let root: Vec<i64> = wanted.iter().map(|side| side.low).collect();
        self.search.start(&root);
        Quest { wanted, root, turns: 0, exploration: None }
    }

    fn prepare_options(&mut self, budget: &Budget) -> Result<()> {
        if self.options.is_none() {
            self.options = Options::new(&mut self.workshop, budget)?;
        }
        Ok(())
    }

    /// The states that play can reach, and how many they are up to symmetry. `None` if the rules fail.
    pub fn census(&mut self, start: &[i64], budget: &Budget) -> Result<Option<(StateSet, usize)>> {
        self.prepare_options(budget)?;
        let Some(options) = &mut self.options else { return Ok(None) };
        let Some(states) = census::reachable(options, start, budget)? else { return Ok(None) };
        let classes = census::classes(options, &self.workshop.game.rules, &states, budget)?;
        Ok(Some((states, classes)))
    }

    /// Moves to a larger table if that now seems worth while, and tells whether it did.
    fn make_table(&mut self, wanted: &[Interval], is_new: bool, budget: &Budget) -> Result<bool> {
        let is_sweeping = self.sweep.as_ref().is_some_and(|sweep| !sweep.is_over());
        let asked = if is_new { volume(wanted) } else { 0.0 };
        let may_shrink = is_sweeping && asked > 1.0 && self.plan.is_speculative;
        if self.holds(wanted) && !may_shrink && (is_sweeping || self.holds(&self.search.seen)) {
            return Ok(false);
        }
        let Some(bounds) = self.plan.next(
            &mut self.workshop,
            &self.known,
            wanted,
            &self.search,
            (asked, self.searched),
            budget,
        )?
        else {
            return Ok(false);
        };
        self.prepare_options(budget)?;
        if let Some(options) = &mut self.options {
            let axes = order::order(options, &bounds, budget)?;
            self.known.reshape(self.known.form, &bounds, budget)?;
            (self.sweep, self.search.routine) = (Some(Sweep::new(axes, volume(&bounds) as usize)), None);
            (self.swept, self.analysis, self.searched) =
                (Duration::ZERO, Some(Analysis::Steps), self.searched.max(FIRST_TURN));
        }
        Ok(self.options.is_some())
    }

    /// The cells, for work that may change their form, and so must not be followed by the code that was built for them.
    fn known_to_reform(&mut self) -> (&mut Workshop, &mut Known) {
        self.search.routine = None;
        self.sweep.iter_mut().for_each(|sweep| sweep.routine = None);
        (&mut self.workshop, &mut self.known)
    }

    /// Moves to wider cells. False if there are none.
    fn widen(&mut self, budget: &Budget) -> Result<bool> {
        self.known_to_reform().1.widen(budget)
    }

    /// Gives the sweep the time that it is owed. False if it cannot go on.
    fn sweep_for_a_turn(&mut self, quest: &Quest, budget: &Budget) -> Result<bool> {
        let is_single = volume(quest.wanted) == 1.0;
        // The search would get its small share of a long sweep anyway, and may need no more, so it gets that early.
        let is_early = is_single
            && quest.exploration.is_none()
            && self.sweep_time_left().is_some_and(|left| self.searched * SWEEP_SHARE < left);
        let owed = (self.searched * if is_early { 1 } else { SWEEP_SHARE }).saturating_sub(self.swept);
        if !self.holds(quest.wanted) || (owed < FIRST_TURN * 8 && quest.exploration.is_none()) {
            return Ok(true);
        }
        // One cell that the question does not need could take for ever, so even a stretch is cut short.
        let (began, turn) = (Instant::now(), budget.child().with_time(owed));
        let mut can_go_on = true;
        while let (Some(sweep), Some(grid), true) = (&mut self.sweep, self.known.grid(), can_go_on) {
            if sweep.is_over() {
                return Ok(true);
            } else if is_single && self.known.get(&quest.root).is_some() {
                break;
            }
            match turn
                .check()
                .map_err(Into::into)
                .and_then(|()| sweep.advance(&mut self.workshop, self.known.form, grid, &turn))
            {
                Ok(Swept::Further) if sweep.is_over() => {
                    (self.searched, sweep.routine) = (Duration::ZERO, None)
                }
                Ok(Swept::Further) => {}
                Ok(Swept::TooWide) => can_go_on = self.widen(budget)?,
                Ok(Swept::Unsupported) => can_go_on = false,
                Err(error) if matches!(error.kind(), ErrorKind::Stopped(stop) if stop.reason == Reason::Time) =>
                {
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        self.swept += began.elapsed();
        budget.check()?;
        Ok(can_go_on)
    }

    /// `None` if the time is up first.
    fn search_until(
        &mut self,
        deadline: Instant,
        quest: &mut Quest,
        budget: &Budget,
    ) -> Result<Option<Verdict>> {
        for count in 1_u32.. {
            let step = match &mut quest.exploration {
                Some(_) if self.known.get(&quest.root).is_some() => Step::Done,
                Some(exploration) => self.explore(exploration, budget)?,
                None => self.search.step(&mut self.workshop, &mut self.known, budget)?,
            };
            match step {
                Step::Further => {}
                Step::Done if !advance(&mut quest.root, quest.wanted) => return Ok(Some(Verdict::Solved)),
                Step::Done => {
                    (quest.turns, quest.exploration) = (0, None);
                    self.search.start(&quest.root);
                }
                Step::TooWide if self.widen(budget)? => {}
                Step::Looped(through)
                    if matches!(self.known.form.measure, Measure::Grundy | Measure::Score) =>
                {
                    return Ok(Some(Verdict::Loops(through)));
                }
                Step::Looped(_) if !self.workshop.game.rules.has_again() => {
                    quest.exploration = Some(Exploration::new(&quest.root, budget)?);
                    self.note_loop();
                    if self.holds(quest.wanted) && self.analysis.is_some() {
                        break;
                    }
                }
                _ => return Ok(Some(Verdict::Declined)),
            }
            if count % 16 == 0 && budget.check().map(|()| Instant::now() > deadline)? {
                break;
            }
        }
        Ok(None)
    }

    /// A table of a box that has been solved: of `measure`, which is this one or the outcome from Grundy values.
    pub fn table(&self, measure: Measure, wanted: &[Interval], budget: &Budget) -> Result<Arc<Table>> {
        let own = self.known.form;
        if let Some(dense) = &self.known.dense
            && self.is_complete(wanted)
            && measure == own.measure
        {
            return Ok(dense.table.clone());
        }
        let mut table = if measure == own.measure { own } else { Form::narrowest(measure, false) }
            .blank_table(wanted, budget)?;
        let convert =
            |code: i64| if measure == own.measure { code } else { [LOSES, WINS][usize::from(code > 0)] };
        if self.holds(wanted) {
            self.known.copy_to(&mut table, convert, budget)?;
        } else {
            let (mut coordinates, mut meter) =
                (wanted.iter().map(|side| side.low).collect::<Vec<_>>(), budget.meter());
            for place in 0..volume(wanted) as usize {
                meter.spend(1)?;
                self.known
                    .get(&coordinates)
                    .inspect(|code| cells::fill(&mut table.cells, place, convert(*code)));
                advance(&mut coordinates, wanted);
            }
        }
        Ok(Arc::new(table))
    }
}
