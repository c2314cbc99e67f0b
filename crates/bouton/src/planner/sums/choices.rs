//! Turns a move in a part into the move of the whole position that it stands for.

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Move, Result, Rules, Value};
use bouton_solve::MovesTo;

use super::writer::Source;
use crate::planner::options::replay;

/// Plays the line of the whole game with each loop held at one value. `label` is that of the part's move, and `item` is
/// the part's index in the list, if the position is one.
pub fn play(
    rules: &Rules,
    source: &Source,
    label: &str,
    item: usize,
    request: &MovesTo,
    budget: &Budget,
) -> Result<Option<Move>> {
    let (line, mut evaluator) = (&rules.moves[source.line], Evaluator::new(rules, budget));
    let mut locals = vec![Value::Bool(false); line.locals.len()];
    if let Some((slot, first)) = source.index {
        locals[slot] = (first + item as i64).into();
    }
    for (&slot, text) in source.loops.iter().zip(label.split(Source::SEPARATOR).skip(1)) {
        locals[slot] = evaluator.evaluate(&rules.expression(text, &[])?, &[])?;
    }
    replay(rules, source.line, &locals, request, budget)
}
