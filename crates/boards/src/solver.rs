//! Chooses the search for a program and a question.

use bouton_budget::Budget;
use bouton_solve::{Census, Measure};

use crate::conflicts::{Conflicts, Impartial, Partisan};
use crate::crew::Searched;
use crate::picking::Picking;
use crate::program::{Program, WIDEST, Wide};
use crate::runs::Runs;
use crate::search::Searches;
use crate::sliding::Sliding;
use crate::threats::Threats;
use crate::turning::Turning;
use crate::unfolding::unfolded;

/// Whether the rarer wordings are recognised. Each would add to what a browser must download.
const IS_THOROUGH: bool = !cfg!(target_arch = "wasm32");

/// A search, with what it has learnt. Values are as [`Measure`] has them.
pub trait Method: Send {
    fn value(&mut self, measure: Measure, board: Wide, budget: &Budget) -> Searched<i32>;

    fn describe(&self) -> &'static str;

    fn census(&mut self, _start: Wide, _budget: &Budget) -> Searched<Option<Census>> {
        Ok(None)
    }
}

/// Makes a method whose boards have the fewest words that hold so many bits.
macro_rules! narrowest {
    ($bits:expr, $method:ident::new $arguments:tt) => {
        match $bits {
            0..=64 => Box::new($method::<1>::new $arguments) as Box<dyn Method>,
            // Each width adds to what a browser must download.
            #[cfg(not(target_arch = "wasm32"))]
            65..=128 => Box::new($method::<2>::new $arguments),
            #[cfg(not(target_arch = "wasm32"))]
            129..=256 => Box::new($method::<4>::new $arguments),
            _ => Box::new($method::<WIDEST>::new $arguments),
        }
    };
}

pub struct Solver {
    program: Program<WIDEST>,
    /// A method that is better than the general one, and whether it has Grundy values.
    special: Option<(Box<dyn Method>, bool)>,
    picking: Option<Box<Picking>>,
    general: Option<Box<dyn Method>>,
}

impl Solver {
    pub fn new(program: Program<WIDEST>, budget: &Budget) -> Self {
        let unfolded = if IS_THOROUGH { unfolded(&program) } else { None };
        let plainest = unfolded.as_ref().unwrap_or(&program);
        let picking = if IS_THOROUGH { Picking::of(plainest).map(Box::new) } else { None };
        Self {
            special: special(&program, budget).or_else(|| special(unfolded.as_ref()?, budget)),
            picking,
            general: None,
            program,
        }
    }

    fn general(&mut self, budget: &Budget) -> Searched<&mut dyn Method> {
        let general = match self.general.take() {
            Some(general) => general,
            None => {
                let general = narrowest!(self.program.bits, Searches::new(self.program.resized(), budget));
                // One that was cut short would lack its symmetries for good.
                budget.check().map(|()| general)?
            }
        };
        Ok(&mut **self.general.insert(general))
    }
}

fn special(program: &Program<WIDEST>, budget: &Budget) -> Option<(Box<dyn Method>, bool)> {
    if !program.is_normal() {
        return Some((Box::new(Threats::of(program, budget)?), false));
    } else if let Some(runs) = Runs::of(program) {
        return Some((Box::new(runs), true));
    } else if let Some(turning) = Turning::of(program) {
        return Some((Box::new(turning), true));
    } else if let Some(sliding) = Sliding::of(program) {
        return Some((Box::new(sliding), true));
    }
    if let Some(conflicts) = Conflicts::of(program) {
        return Some(match conflicts.turn {
            None => (narrowest!(conflicts.len(), Impartial::new(conflicts)), true),
            Some(_) => (narrowest!(conflicts.len(), Partisan::new(conflicts, budget)), false),
        });
    }
    let parts = Some(program.parts()).filter(|parts| parts.len() > 1 && program.always_ends())?;
    Some((
        Box::new(Sum(parts.into_iter().map(|(bits, part)| (bits, Solver::new(part, budget))).collect())),
        true,
    ))
}

impl Method for Solver {
    fn value(&mut self, measure: Measure, board: Wide, budget: &Budget) -> Searched<i32> {
        if IS_THOROUGH
            && let Some(picking) = &mut self.picking
            && let Some(value) = picking.value(measure, board, budget)?
        {
            return Ok(value);
        }
        match (&mut self.special, measure) {
            (Some((special, _)), Measure::Outcome) | (Some((special, true)), Measure::Grundy) => {
                special.value(measure, board, budget)
            }
            _ => self.general(budget)?.value(measure, board, budget),
        }
    }

    fn describe(&self) -> &'static str {
        if self.picking.is_some() {
            return "search with the goals' symmetries, since players pick items";
        }
        self.general
            .as_ref()
            .or(self.special.as_ref().map(|(special, _)| special))
            .map_or("search", |method| method.describe())
    }

    fn census(&mut self, start: Wide, budget: &Budget) -> Searched<Option<Census>> {
        self.general(budget)?.census(start, budget)
    }
}

/// Games on separate bits, in each of which play ends.
struct Sum(Vec<(Wide, Solver)>);

impl Method for Sum {
    fn value(&mut self, measure: Measure, board: Wide, budget: &Budget) -> Searched<i32> {
        let mut sum = 0;
        for (bits, part) in &mut self.0 {
            sum ^= part.value(Measure::Grundy, board & *bits, budget)?;
        }
        Ok(by_nimber(measure, sum))
    }

    fn describe(&self) -> &'static str {
        "the Grundy values of independent parts"
    }
}

/// The Grundy value itself, or the outcome that it means.
pub fn by_nimber(measure: Measure, nimber: i32) -> i32 {
    if measure == Measure::Grundy { nimber } else { lead(nimber != 0) }
}

/// [`Measure::Outcome`] in a game without draws.
pub fn lead(wins: bool) -> i32 {
    if wins { 1 } else { -1 }
}
