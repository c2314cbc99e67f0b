//! Counts the sums of several heaps that have a given Grundy value, without listing them.
//!
//! A character gives each nimber a sign, and the sign of an xor is the product of the signs. Averaged over all
//! characters, the sign of x xor v is 1 if x = v and 0 otherwise. So the count is the average of the signed counts
//! of all choices, and those factor over independent draws. A draw's signed count depends only on the size of its
//! pool and the sum of the signs in it, which the Walsh-Hadamard transform gives for all characters at once.

mod chain;
mod draws;
mod question;
mod spectrum;
mod tallies;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use bouton_budget::Budget;
use bouton_heaps::{Game, Subtraction, Takes};
use bouton_rules::{Evaluator, Fold, Int, Result, Rules, Value};
use bouton_shapes::{Heap, Rays, heap_game};
use bouton_solve::{Effort, Folder, Measure, Region, Reply, Solver};

use question::{Census, Pool};
use spectrum::{Spectrum, Tally};
use tallies::{by_heaps, by_period, by_theorem};

/// A range of more heaps than this is tallied by its period or by another theorem, if there is one.
const LONG_RANGE: u64 = 1 << 24;

pub struct Counter {
    rules: Arc<Rules>,
}

impl Counter {
    pub fn new(rules: &Arc<Rules>) -> Self {
        Self { rules: rules.clone() }
    }

    fn count(
        &self,
        fold: &Fold,
        solver: &mut dyn Solver,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Value>> {
        let census = answer!(Reply::from(Census::of(fold, &self.rules, budget)));
        let (game, mut nimber) = (heap_game(&self.rules, budget)?, census.nimber.clone());
        for part in &census.fixed {
            nimber = &nimber ^ &self.nimber(part, solver, budget)?;
        }
        let is_nim = game == Some(Subtraction::new((1..=Takes::ENDLESS).into(), false).into());
        let ranges = census
            .draws
            .iter()
            .map(|(pool, _)| if let Pool::Heaps(range) = pool { Some(range) } else { None });
        let spectrum = match ranges.collect::<Option<Vec<_>>>().filter(|_| is_nim) {
            Some(ranges) => {
                answer!(effort.attempt(budget, |budget| Spectrum::of_nim(&ranges, &nimber, budget))?)
            }
            None => {
                let mut tallies = Vec::new();
                for (pool, _) in &census.draws {
                    tallies.push(
                        match answer!(effort.attempt(budget, |budget| self.by_axes(pool, budget))?) {
                            Some(tallies) => tallies,
                            None => vec![answer!(self.tally(
                                pool,
                                game.as_ref(),
                                fold,
                                solver,
                                effort,
                                budget
                            )?)],
                        },
                    );
                }
                answer!(effort.attempt(budget, |budget| Spectrum::of(tallies, &nimber, budget))?)
            }
        };
        let kinds: Vec<_> = census.draws.iter().map(|(_, draw)| draw).collect();
        effort.attempt(budget, |budget| {
            draws::count(&kinds, &spectrum, census.is_wanted, fold.modulus, budget).map(Value::Int)
        })
    }

    fn nimber(&self, part: &Value, solver: &mut dyn Solver, budget: &Budget) -> Result<Int> {
        let state = Evaluator::new(&self.rules, budget).state(std::slice::from_ref(part))?;
        solver.value(Measure::Grundy, &state, budget)
    }

    /// A tally for each field, if the pool is a box and a position is the sum of its fields.
    fn by_axes(&self, pool: &Pool, budget: &Budget) -> Result<Option<Vec<Tally>>> {
        let Pool::Box(ranges, _) = pool else { return Ok(None) };
        let axes = Rays::of(&self.rules, budget)?.and_then(|game| game.axes());
        let Some(axes) = axes.filter(|axes| axes.len() == ranges.len()) else { return Ok(None) };
        let mut tallies = Vec::new();
        for (game, range) in axes.iter().filter_map(Heap::exact).zip(ranges) {
            let (first, last) = (*range.start() as u64, *range.end() as u64);
            tallies.push(
                by_period(game, first, last, budget)?
                    .map_or_else(|| by_heaps(game, first, last, budget), Ok)?,
            );
        }
        Ok(Some(tallies))
    }

    fn tally(
        &self,
        pool: &Pool,
        game: Option<&Game>,
        fold: &Fold,
        solver: &mut dyn Solver,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Tally>> {
        let mut tally = Tally::default();
        if let Pool::Heaps(range) = pool {
            let (first, last) = answer!(Reply::from(range.start().to_i64().zip(range.end().to_i64())));
            if let Some(game) = game.filter(|_| last as u64 > LONG_RANGE)
                && let Some(tally) = answer!(effort.attempt(budget, |budget| by_period(
                    game,
                    first as u64,
                    last as u64,
                    budget
                ))?)
            {
                return Ok(Reply::Answer(tally));
            }
            // A table takes several nanoseconds a heap at the very least.
            let most = if effort == Effort::Quick { Effort::QUICK / 2 } else { Duration::MAX };
            let (heaps, worth) = ((first as u64, last as u64), Duration::from_nanos(last as u64).min(most));
            if heaps.1 > LONG_RANGE
                && let Some(tally) = by_theorem(solver, heaps, worth, &fold.items.span, budget)?
            {
                return Ok(Reply::Answer(tally));
            }
            let table = solver.table(
                Measure::Grundy,
                &Region { ranges: vec![first..=last], turns: 1 },
                effort,
                budget,
            )?;
            if !matches!(table, Reply::Declined) {
                let (table, mut meter) = (answer!(table), budget.meter());
                let start = answer!(Reply::from(table.region.index([first], 0)));
                for cell in start..=start + (last - first) as usize {
                    meter.spend(1)?;
                    tally.add(answer!(Reply::from(table.cells.get(cell))) as u64, 1, budget)?;
                }
                return Ok(Reply::Answer(tally));
            }
        }
        effort.attempt(budget, |budget| {
            let mut add = |part: Value| {
                tally.add(self.nimber(&part, solver, budget)?.to_u64().unwrap_or(u64::MAX), 1, budget)?;
                Ok(ControlFlow::Continue(()))
            };
            match pool {
                Pool::Items(items) | Pool::Box(_, items) => {
                    Evaluator::new(&self.rules, budget).for_each_item(items, fold.locals, None, add)?
                }
                Pool::Partitions(total) => {
                    let nimber = |heap: usize| {
                        Ok(self.nimber(&heap.into(), solver, budget)?.to_usize().unwrap_or(usize::MAX))
                    };
                    return Ok(Tally::of_partitions(
                        &(1..=*total).map(nimber).collect::<Result<Vec<_>>>()?,
                        budget,
                    )?);
                }
                Pool::Heaps(range) => {
                    let heaps =
                        std::iter::successors(Some(range.start().clone()), |heap| Some(heap + &Int::ONE));
                    heaps
                        .take_while(|heap| range.contains(heap))
                        .try_for_each(|heap| add(heap.into()).map(drop))?;
                }
            }
            Ok(tally)
        })
    }
}

impl Folder for Counter {
    fn method(&self) -> String {
        "a count from how many heaps have each Grundy value, since the question is about their sums".into()
    }

    /// The evaluator says whether the question really meets an error, and where.
    fn fold(
        &mut self,
        fold: &Fold,
        solver: &mut dyn Solver,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Value>> {
        match self.count(fold, solver, effort, budget) {
            Err(error) if error.is_input() || error.kind() == bouton_rules::ErrorKind::Loops => {
                Ok(Reply::Declined)
            }
            reply => reply,
        }
    }
}
