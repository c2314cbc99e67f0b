//! What an [`Engine`] is, and the plain search that solves any game and that every other engine must agree with.

mod census;
mod descent;
mod engine;
mod misere;
mod partisan;
mod playable;
mod retrograde;
mod search;
mod table;
mod valuation;

pub use census::field_symmetries;
pub use engine::{
    Basis, Census, Effort, Engine, Folder, Measure, MovesTo, Reply, Solver, loops, unless_late, within,
};
pub use misere::MisereSums;
pub use partisan::{PartisanSums, PartisanValues};
pub use playable::Mixture;
pub use search::Search;
pub use table::{Cells, Region, Table};
