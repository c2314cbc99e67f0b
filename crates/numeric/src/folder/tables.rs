//! The tables that a fold reads, and its questions to the solver where they fall short.

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Result, Rules, State};
use bouton_solve::{Effort, Measure, Reply, Solver};

use super::MOST_ITEMS;
use crate::grid::{Grid, bounds_of, covers, grown, include, point, region_of, volume};
use crate::lists::Spreading;
use crate::lower::{Asked, Game, Questions};
use crate::machine::{Interval, denied};

/// A question to the solver costs about as much as this many cells of a table.
const CELLS_A_MISS: f64 = 256.0;
/// A table is fetched at the start if it has at most this many cells for each question.
const CELLS_A_QUESTION: f64 = 16.0;
/// A larger table is considered after each so many questions to the solver.
const MISSES_BETWEEN_PLANS: u64 = 32;

/// What is kept for one measure.
#[derive(Default)]
struct Shelf {
    /// Its table is the one that the present code reads, and is kept alive here.
    asked: Asked,
    /// The values that each coordinate of a question can have.
    domain: Vec<Interval>,
    /// How many questions the table has not held, and a box around them.
    misses: u64,
    missed: Option<Vec<Interval>>,
    /// The box of the next table.
    wanted: Option<Vec<Interval>>,
    /// The solver has no more tables.
    refused: bool,
}

pub struct Tables<'t> {
    rules: &'t Rules,
    solver: &'t mut dyn Solver,
    shelves: [Shelf; 4],
}

/// The part of a box that can hold states, with either side to move.
fn within(domain: &[Interval], bounds: &[Interval]) -> Vec<Interval> {
    let fields = bounds.iter().zip(domain).skip(1).map(|(side, domain)| side.meet(*domain));
    std::iter::once(domain[0]).chain(fields).collect()
}

impl<'t> Tables<'t> {
    pub fn new(rules: &'t Rules, solver: &'t mut dyn Solver) -> Self {
        Self { rules, solver, shelves: Default::default() }
    }

    /// The tables, for new code to read.
    pub fn questions(&self) -> Questions {
        let mut tables = self.shelves.each_ref().map(|shelf| shelf.asked.table.clone());
        let [outcomes, _, depths, _] = &mut tables;
        *outcomes = outcomes.take().or_else(|| depths.clone().filter(|table| Grid::of(table).holds_depths));
        Questions(tables.map(|table| Asked { table, ..Asked::default() }))
    }

    /// Takes in what the new code asks. If it is sure to ask all that, tables that it would fill well are wanted.
    pub fn note(&mut self, Questions(questions): Questions, asks_all: bool) {
        for (shelf, asked) in self.shelves.iter_mut().zip(questions) {
            let rules = self.rules;
            let spread = Spreading::of(rules).zip(asked.bounds.as_ref());
            let fields =
                spread.and_then(|(list, bounds)| list.fields(rules, bounds.len() - rules.fields.len()));
            shelf.domain = Game::domain_of(rules, fields.as_ref().unwrap_or(&rules.fields));
            let bounds = asked.bounds.as_ref().map(|bounds| within(&shelf.domain, bounds));
            shelf.wanted =
                bounds.filter(|bounds| asks_all && volume(bounds) <= asked.times * CELLS_A_QUESTION);
            shelf.asked = asked;
        }
        // Depths come with their outcomes, so one table serves for both.
        let [outcomes, _, depths, _] = &mut self.shelves;
        let deep = depths.asked.bounds.as_ref().map(|bounds| within(&depths.domain, bounds));
        if outcomes.wanted.is_some() && outcomes.wanted == deep {
            depths.wanted = outcomes.wanted.take();
        }
    }

    pub fn wants_more(&self) -> bool {
        self.shelves.iter().any(|shelf| shelf.wanted.is_some())
    }

    pub fn misses(&self) -> u64 {
        self.shelves.iter().map(|shelf| shelf.misses).sum()
    }

    /// Replaces tables, after which code that was written for the old ones must not run.
    pub fn fetch_wanted(&mut self, effort: Effort, budget: &Budget) -> Result<Reply<()>> {
        for (shelf, measure) in self.shelves.iter_mut().zip(Measure::ALL) {
            let Some(bounds) =
                shelf.wanted.take().filter(|bounds| (1.0..MOST_ITEMS).contains(&volume(bounds)))
            else {
                continue;
            };
            // A fault may lie in a state that the fold never asks about.
            let reply = self.solver.table(measure, &region_of(&bounds), effort, budget);
            match reply.or_else(|_| budget.check().map(|()| Reply::Declined))? {
                Reply::Answer(table) => {
                    (shelf.asked.table, shelf.misses, shelf.missed) = (Some(table), 0, None)
                }
                Reply::Declined => shelf.refused = true,
                Reply::Later(estimate) => return Ok(Reply::Later(estimate)),
            }
        }
        Ok(Reply::Answer(()))
    }

    /// Serves a question that no table held. It refuses if a larger table is now wanted, and on an error, which
    /// the plain evaluator will find again and report in its place.
    pub fn answer(&mut self, tag: usize, words: &mut [i64], budget: &Budget) -> Result<bool> {
        let (measure, shelf) = (Measure::ALL[tag], &mut self.shelves[tag]);
        let coordinates = &words[..shelf.domain.len()];
        if shelf.miss(coordinates) {
            return Ok(false);
        }
        let state = match Spreading::of(self.rules).map(|list| list.position(self.rules, &coordinates[1..])) {
            None => Game::state(self.rules, coordinates),
            Some(written) => match Evaluator::new(self.rules, budget).position(written) {
                Ok(Some(position)) => State { position, turn: coordinates[0] as u8 },
                _ => return denied(budget),
            },
        };
        match self.solver.value(measure, &state, budget) {
            Err(error) if error.is_input() => denied(budget),
            answer => Ok(answer?.to_i64().map(|answer| words[0] = answer).is_some()),
        }
    }
}

impl Shelf {
    /// Notes a question that the table did not hold, and tells whether a larger table is now worth fetching.
    fn miss(&mut self, coordinates: &[i64]) -> bool {
        let missed = self.missed.get_or_insert_with(|| point(coordinates));
        include(missed, coordinates);
        self.misses += 1;
        let is_due = !self.refused && self.misses.is_multiple_of(MISSES_BETWEEN_PLANS);
        if let Some(limits) = self.asked.bounds.as_ref().filter(|_| is_due) {
            let old = self.asked.table.as_ref().map(|table| bounds_of(&table.region));
            let larger = old.as_ref().map_or_else(|| missed.clone(), |old| grown(old, missed, 2.0, limits));
            self.wanted =
                [limits, &larger].map(|bounds| within(&self.domain, bounds)).into_iter().find(|bounds| {
                    volume(bounds) <= self.misses as f64 * CELLS_A_MISS
                        && !old.as_ref().is_some_and(|old| covers(old, bounds))
                });
        }
        self.wanted.is_some()
    }
}
