//! Kernels for take-and-break games, and the choice between them.

mod block;
mod folded;
mod general;
mod ledger;
mod plan;
mod sparse_space;
#[cfg(test)]
mod tests;
mod threes;
mod value_set;
mod witnesses;

use bouton_budget::Stop;
use general::General;
use plan::{Moves, Plan};
pub use sparse_space::{RareValues, SparseSpace};

use crate::job::Job;
use crate::{Breaking, Values};

/// What the kernels keep of one game between calls. They rebuild it from the values where it is missing.
#[derive(Clone, Debug, Default)]
pub struct Kernels {
    general: General,
    space: SparseSpace,
    /// The cycles that the search for witnesses gives each value.
    efforts: Vec<f32>,
}

impl Kernels {
    /// Extends `values` to `count` heaps.
    pub fn extend(&mut self, game: &Breaking, values: &mut Values, job: Job) -> Result<(), Stop> {
        let Job { count, budget, .. } = job;
        if let Some(moves) = Moves::of(game) {
            self.general.extend(game, values, Job { count: count.min(moves.first_heap()), ..job })?;
            while values.len() < count {
                let Self { space, efforts, .. } = self;
                let record = match values {
                    Values::U8(cells) => Plan::new(&moves, cells, space, job)?.run(cells, efforts)?,
                    Values::U16(cells) => Plan::new(&moves, cells, space, job)?.run(cells, efforts)?,
                    _ => break,
                };
                record.map_or(Ok(()), |value| values.push(value, budget))?;
            }
        }
        self.general.extend(game, values, job)
    }

    /// The rare values among `values`, if the game leaves at most two heaps.
    pub fn rare_values(&mut self, game: &Breaking, values: &Values) -> Option<RareValues> {
        let parity = Moves::of(game)?.parity_of_splits();
        match values {
            Values::U8(cells) => self.space.refresh(cells, parity),
            Values::U16(cells) => self.space.refresh(cells, parity),
            _ => return None,
        }
        self.space.rare_values()
    }
}
