//! The engine: one [`Solution`] for each measure and number of parts that is asked about.

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{ErrorKind, Int, Result, Rules, State};
use bouton_solve::{Census, Effort, Engine, Measure, Region, Reply, Search, Table, loops};
use rustc_hash::FxHashMap;

use crate::grid::{bounds_of, covers, point, volume};
use crate::lower::Game;
use crate::machine::{Backend, Interval};
use crate::solve::{Rival, Solution, Verdict};

/// The most fields in all the parts of a sum that is solved whole.
const MOST_FIELDS_IN_A_SUM: usize = 8;

/// A table is declined if the search for one of its states strays for more turns than this.
const STRAY_TURNS: u32 = 10;

/// How long a quick effort may last if it has begun work that is lost when cut short.
const GRACE: Duration = Duration::from_millis(500);

pub struct Numeric {
    rules: Arc<Rules>,
    splits: bool,
    solutions: Solutions,
    /// The last table that was handed out for each measure.
    tables: FxHashMap<Measure, Arc<Table>>,
    /// It searches by breadth too, and so settles what it can where play has no end.
    plain: Option<Search>,
}

struct Solutions {
    rules: Arc<Rules>,
    backend: Backend,
    made: FxHashMap<(Measure, usize), Solution>,
}

impl Solutions {
    fn of(&mut self, measure: Measure, parts: usize) -> &mut Solution {
        let new = || Solution::new(Game { rules: self.rules.clone(), parts }, measure, self.backend);
        self.made.entry((measure, parts)).or_insert_with(new)
    }
}

impl Numeric {
    pub fn new(rules: &Arc<Rules>, backend: Backend) -> Self {
        let thinned = bouton_rewording::without_repeats(rules).map_or_else(|| rules.clone(), Arc::new);
        let solutions = Solutions { rules: thinned, backend, made: FxHashMap::default() };
        Self {
            rules: rules.clone(),
            splits: rules.splits(),
            solutions,
            tables: FxHashMap::default(),
            plain: None,
        }
    }

    /// The measure that is worked out in order to give this one, if any can be.
    fn source(&self, measure: Measure) -> Option<Measure> {
        match measure {
            _ if !self.splits => Some(measure),
            Measure::Outcome | Measure::Grundy if self.rules.obeys_sprague_grundy() => Some(Measure::Grundy),
            _ => None,
        }
    }

    /// The coordinates of a state that can be solved whole.
    fn coordinates(&self, state: &State) -> Option<Vec<i64>> {
        let (parts, fields) = (state.position.parts().len(), self.rules.fields.len());
        let is_whole = parts == 1 || (parts > 1 && !self.splits && parts * fields <= MOST_FIELDS_IN_A_SUM);
        Game::coordinates(state).filter(|_| is_whole)
    }
}

/// The verdict, unless the work is put off.
fn solve(
    solution: &mut Solution,
    wanted: &[Interval],
    effort: Effort,
    rival: Rival,
    budget: &Budget,
) -> Result<Reply<Verdict>> {
    let grace = budget.child().with_time(if effort == Effort::Quick { GRACE } else { Duration::MAX });
    Ok(match effort.attempt(budget, |budget| solution.solve(wanted, effort, rival, [budget, &grace]))? {
        Reply::Later(_) | Reply::Answer(Verdict::PutOff) => Reply::Later(solution.estimate()),
        reply => reply,
    })
}

impl Engine for Numeric {
    fn method(&self) -> String {
        let has_table = self.solutions.made.values().any(Solution::has_table);
        format!(
            "{} by compiled rules, since the fields are numbers",
            if has_table { "a dense table" } else { "search" }
        )
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let Some((source, coordinates)) = self.source(measure).zip(self.coordinates(state)) else {
            return Ok(Reply::Declined);
        };
        let solution = self.solutions.of(source, state.position.parts().len());
        if solution.get(&coordinates).is_none() {
            let mut settled = None;
            let mut rival = |_, turn: Duration, budget: &Budget| {
                let plain = self.plain.get_or_insert_with(|| Search::new(&self.rules));
                // What it can settle it mostly settles soon, and the longer a search lasts the likelier it is to be finite.
                let value = plain.solve(
                    measure,
                    state,
                    &budget.child().with_time(turn.min(Effort::QUICK / 10).max(turn / 4)),
                );
                settled = Some(value).filter(|value| {
                    !value.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::Stopped(_)))
                });
                settled.is_some()
            };
            let verdict = solve(solution, &point(&coordinates), effort, &mut rival, budget)?;
            if let Some(value) = settled {
                return value.map(Reply::Answer);
            }
            match verdict {
                Reply::Later(estimate) => return Ok(Reply::Later(estimate)),
                Reply::Answer(Verdict::Loops(through)) if source == measure => {
                    return Err(loops(measure, &Game::state(&self.rules, &through).position));
                }
                _ => {}
            }
        }
        let value = solution.get(&coordinates).flatten();
        Ok(value.map(|value| if source == measure { value } else { 2 * value.signum() - 1 }.into()).into())
    }

    fn depth_unless_drawn(&mut self, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let Some(coordinates) = self.source(Measure::Depth).and(self.coordinates(state)) else {
            return Ok(None);
        };
        let solution = self.solutions.of(Measure::Depth, state.position.parts().len());
        if solution.get(&coordinates).is_none() {
            let (wanted, give_up) = (point(&coordinates), &mut |_, _, _: &Budget| true);
            let reply = solve(solution, &wanted, Effort::Quick, give_up, budget)?;
            // A table of depths takes little longer than the table of outcomes that would be made next.
            if matches!(reply, Reply::Later(_)) && solution.has_table() {
                solve(solution, &wanted, Effort::Full, give_up, budget)?;
            }
        }
        Ok(solution.get(&coordinates).flatten().map(Int::from))
    }

    fn census(&mut self, start: &State, budget: &Budget) -> Result<Option<Census>> {
        let is_plain = !(self.splits || self.rules.is_scoring() || self.rules.has_again())
            && start.position.parts().len() == 1;
        let Some(start) = Game::coordinates(start).filter(|_| is_plain) else { return Ok(None) };
        let solution = self.solutions.of(Measure::Outcome, 1);
        let Some((states, classes)) = solution.census(&start, budget)? else { return Ok(None) };
        let (mut counts, mut meter) = ([0; 3], budget.meter());
        for state in states.iter().rev() {
            meter.spend(1)?;
            if solution.get(state).is_none() {
                // The states are finitely many, so the search cannot stray for ever.
                solution.solve(&point(state), Effort::Full, &mut |_, _, _| false, [budget; 2])?;
            }
            let Some(Some(lead)) = solution.get(state) else { return Ok(None) };
            counts[(lead + 1) as usize] += 1;
        }
        let [loses, draws, wins] = counts;
        Ok(Some(Census {
            positions: states.len() as u64,
            up_to_symmetry: classes as u64,
            wins,
            loses,
            draws,
        }))
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        let (domain, mut wanted) = (Game { rules: self.rules.clone(), parts: 1 }.domain(), bounds_of(region));
        wanted[0] = domain[0];
        if let Some(table) = self.tables.get(&measure).filter(|table| table.region.covers(region)) {
            return Ok(Reply::Answer(table.clone()));
        }
        let bytes = volume(&wanted) / if measure == Measure::Outcome { 4.0 } else { 1.0 };
        let fits = volume(&wanted) < isize::MAX as f64 / 8.0 && budget.claim(bytes as usize).is_ok();
        let Some(source) = self.source(measure).filter(|_| fits && wanted.len() == domain.len()) else {
            return Ok(Reply::Declined);
        };
        // The cells of negative fields are blank.
        let states: Vec<Interval> =
            wanted.iter().zip(&domain).map(|(side, domain)| side.meet(*domain)).collect();
        let solution = self.solutions.of(source, 1);
        if volume(&states) > 0.0 {
            match solve(solution, &states, effort, &mut |turns, _, _| turns > STRAY_TURNS, budget)? {
                Reply::Answer(Verdict::Solved) => {}
                Reply::Later(estimate) => return Ok(Reply::Later(estimate)),
                _ => return Ok(Reply::Declined),
            }
        }
        let table = solution.table(measure, &wanted, budget)?;
        debug_assert!(covers(&bounds_of(&table.region), &wanted));
        self.tables.insert(measure, table.clone());
        Ok(Reply::Answer(table))
    }
}
