//! Games with one list among their fields, rewritten so that numbers stand for it.

mod slices;
mod spread;

use bouton_budget::Budget;
use bouton_rules::{FieldKind, Int, Result, Rules, State};
use bouton_solve::{Effort, Engine, Measure, Reply};
use itertools::Itertools;
pub use slices::Slices;
pub use spread::{Spread, Spreading};

use crate::engine::Numeric;

/// The field that is a list, if all the others are numbers.
fn only_list(rules: &Rules) -> Option<usize> {
    let (list, field) =
        rules.fields.iter().enumerate().filter(|(_, field)| !field.kind.is_number()).exactly_one().ok()?;
    (!rules.unordered && field.kind != FieldKind::Set).then_some(list)
}

/// A value from the engine of rewritten rules.
fn value(
    numeric: &mut Numeric,
    measure: Measure,
    state: &State,
    effort: Effort,
    budget: &Budget,
) -> Result<Reply<Int>> {
    match numeric.value(measure, state, effort, budget) {
        // It would name a position of the rewritten rules.
        Err(error) if error.is_input() => Ok(Reply::Declined),
        reply => reply,
    }
}
