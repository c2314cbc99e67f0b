//! The engine for games of rays: what is known of a box with a corner at 0, computed afresh when a question lies outside.

mod jump;
mod lines;
mod losses;
mod over_losses;
mod sweep;

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{Fold, Int, Move, Outcome, Result, Rules, State, Value};
use bouton_shapes::Rays;
use bouton_solve::{Effort, Engine, Measure, MovesTo, Region, Reply, Table};

use crate::cells::{Filling, Outcomes, fields_of, from_corner};
use crate::heap::HeapEngine;
use crate::options;
use losses::{Losses, Rows};
pub use over_losses::OverLosses;
use sweep::Sweep;

/// A lone question beyond a box of this size counts as at least so much work, since a theorem also explains it.
const LARGE_BOX: usize = 1 << 24;
const WORTH_A_THEOREM: Duration = Duration::from_secs(1);

pub struct RaysEngine {
    rules: Arc<Rules>,
    game: Rays,
    /// Of outcomes and of Grundy values.
    tables: [Option<Arc<Table>>; 2],
    losses: Option<Losses>,
    /// The game on each field, where a position is their sum.
    axes: Option<Vec<HeapEngine>>,
    /// Of the latest work.
    method: &'static str,
}

impl RaysEngine {
    const BY_LINES: &str = "a table with a set of values for each line, since the moves are rays";
    const BY_ROWS: &str = "the one loss of each row, since the moves are rays";
    const BY_AXES: &str = "the xor of a value for each field, since each move takes from one";

    pub fn new(rules: &Arc<Rules>, game: Rays) -> Self {
        let axes =
            game.axes().map(|heaps| heaps.into_iter().map(|heap| HeapEngine::new(rules, heap)).collect());
        Self { rules: rules.clone(), game, tables: [None, None], losses: None, axes, method: Self::BY_LINES }
    }

    /// The losses of at least this box. It declines if they are not found row by row, or do not fit.
    fn losses(&mut self, needed: Region, effort: Effort, budget: &Budget) -> Result<Reply<&Losses>> {
        if !self.losses.as_ref().is_some_and(|losses| losses.region.covers(&needed)) {
            let roomy = self.losses.as_ref().and_then(|losses| grown(&losses.region, &needed));
            let fitting =
                |region| Rows::new(&self.game, &region).filter(|rows| budget.claim(rows.bytes()).is_ok());
            let rows = answer!(Reply::from(roomy.into_iter().chain([needed]).find_map(fitting)));
            let time = rows.time(budget)?;
            if effort.puts_off(time) {
                return Ok(Reply::Later(Some(time)));
            }
            (self.losses, self.method) = (None, Self::BY_ROWS);
            self.losses = Some(rows.run(budget)?);
        }
        Ok(self.losses.as_ref().into())
    }

    /// The outcomes of a box from its losses.
    fn outcomes(&mut self, region: &Region, effort: Effort, budget: &Budget) -> Result<Reply<Table>> {
        let size =
            answer!(Reply::from(region.size().filter(|&size| budget.claim(Outcomes::bytes(size)).is_ok())));
        self.losses.take_if(|losses| losses.region != *region);
        let cells = answer!(self.losses(region.clone(), effort, budget)?).cells(size);
        Ok(Reply::Answer(Table { region: region.clone(), cells }))
    }

    /// A table of exactly this box.
    fn fill(
        &mut self,
        measure: Measure,
        region: Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Table>> {
        if measure == Measure::Outcome {
            let reply = self.outcomes(&region, effort, budget)?;
            if !matches!(reply, Reply::Declined) {
                return Ok(reply);
            }
        }
        let sweep =
            Sweep::new(&self.game, measure, &region).filter(|sweep| budget.claim(sweep.bytes()).is_ok());
        let sweep = answer!(Reply::from(sweep));
        if effort.puts_off(sweep.time()) {
            return Ok(Reply::Later(Some(sweep.time())));
        }
        (self.tables[usize::from(measure == Measure::Grundy)], self.method) = (None, Self::BY_LINES);
        Ok(sweep.run(budget)?.map(|cells| Table { region, cells }).into())
    }

    /// The Grundy value, if it is in a table or the fields are played apart.
    fn nimber(&mut self, state: &State, effort: Effort, budget: &Budget) -> Result<Reply<Int>> {
        if let Some(nimber) = self.tables[1].as_ref().and_then(|table| table.get(state)) {
            return Ok(Reply::Answer(nimber.into()));
        }
        let mut sum = Int::ZERO;
        for (axis, heap) in answer!(Reply::from(self.axes.as_mut())).iter_mut().zip(state.position.fields()) {
            sum = &sum ^ &answer!(axis.value(Measure::Grundy, &State::new(heap.clone()), effort, budget)?);
        }
        self.method = Self::BY_AXES;
        Ok(Reply::Answer(sum))
    }
}

/// An outcome as a measure.
fn lead(is_lost: bool) -> i64 {
    if is_lost { -1 } else { 1 }
}

/// A box that holds both with room to spare, so that ascending questions cost a few tables in all.
fn grown(old: &Region, needed: &Region) -> Option<Region> {
    let ends = old.ranges.iter().zip(&needed.ranges).map(|(old, needed)| (*old.end(), *needed.end()));
    let grown =
        from_corner(ends.map(
            |(old, needed)| if needed > old { needed.max(old.saturating_add(old / 2 + 1)) } else { old },
        ));
    let size = |region: &Region| region.extents().map(|extent| extent as f64).product::<f64>();
    (size(&grown) / 8.0 <= size(old).max(size(needed)).max(65_536.0)).then_some(grown)
}

impl Engine for RaysEngine {
    fn method(&self) -> String {
        self.method.into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let outcome = |is_lost| Int::from(lead(is_lost));
        let kept = self.tables[usize::from(measure == Measure::Grundy)].as_ref();
        if let Some(value) = kept.and_then(|table| table.get(state)) {
            return Ok(Reply::Answer(value.into()));
        }
        let nimber = self.nimber(state, effort, budget)?;
        if nimber != Reply::Declined {
            return Ok(nimber
                .map(|nimber| if measure == Measure::Grundy { nimber } else { outcome(nimber.is_zero()) }));
        }
        let fields = answer!(Reply::from(fields_of(state)));
        let region = from_corner(fields.iter().copied());
        if measure == Measure::Outcome {
            let is_far = region.size().is_none_or(|size| size > LARGE_BOX);
            if is_far && effort == Effort::Quick && self.losses.is_none() {
                let time = Rows::new(&self.game, &region).map(|rows| rows.time(budget)).transpose()?;
                if time.is_some_and(|time| time < WORTH_A_THEOREM) {
                    return Ok(Reply::Later(Some(WORTH_A_THEOREM)));
                }
            }
            match self.losses(region.clone(), effort, budget)? {
                Reply::Declined => {}
                reply => return Ok(answer!(reply).contains(&fields).map(outcome).into()),
            }
        }
        Ok(answer!(self.table(measure, &region, effort, budget)?).get(state).map(Int::from).into())
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        let (rules, measure) = (self.rules.clone(), request.measure);
        let fields = answer!(Reply::from(fields_of(request.from).filter(|_| !self.game.reorders)));
        if let Some(axes) = &mut self.axes {
            let mut tables = Vec::new();
            for (axis, &field) in axes.iter_mut().zip(&fields) {
                tables.push(answer!(axis.table(Measure::Grundy, &from_corner([field]), effort, budget)?));
            }
            let lookup = |fields: &[i64]| {
                let add = |sum, (table, &field): (&Arc<Table>, _)| {
                    Some(sum ^ table.cells.get(table.region.index([field], 0)?)?)
                };
                let nimber = tables.iter().zip(fields).try_fold(0, add)?;
                Some(if measure == Measure::Grundy { nimber } else { lead(nimber == 0) })
            };
            return options::moves_to(&rules, &lookup, request, budget);
        }
        if measure == Measure::Outcome {
            let reply = self.losses(from_corner(fields), effort, budget)?;
            if !matches!(reply, Reply::Declined) {
                let losses = answer!(reply);
                return options::moves_to(
                    &rules,
                    &|fields| losses.contains(fields).map(lead),
                    request,
                    budget,
                );
            }
        }
        options::moves_in_table(self, &rules, request, effort, budget)
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        let slot = usize::from(measure == Measure::Grundy);
        if let Some(table) = self.tables[slot].as_ref().filter(|table| table.region.covers(region)) {
            return Ok(Reply::Answer(table.clone()));
        }
        let has_draws = self.game.endings.iter().any(|ending| ending.1 == Outcome::Draws);
        if has_draws || region.ranges.iter().any(|range| *range.start() < 0 || range.is_empty()) {
            return Ok(Reply::Declined);
        }
        let needed = from_corner(region.ranges.iter().map(|range| *range.end()));
        let roomy = self.tables[slot].as_ref().and_then(|table| grown(&table.region, &needed));
        for region in roomy.into_iter().chain([needed]) {
            let reply = self.fill(measure, region, effort, budget)?;
            if !matches!(reply, Reply::Declined) {
                return Ok(reply.map(|table| self.tables[slot].insert(Arc::new(table)).clone()));
            }
        }
        Ok(Reply::Declined)
    }

    /// The evaluator says whether the question really meets an error, and where.
    fn fold(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        let rules = self.rules.clone();
        let question = answer!(Reply::from(OverLosses::of(fold, &rules, budget)));
        let losses = answer!(self.losses(question.region.clone(), effort, budget)?);
        match question.value(fold, losses, &rules, budget) {
            Err(error) if error.is_input() => Ok(Reply::Declined),
            value => value.map(Reply::Answer),
        }
    }
}
