//! Turns a move in a part into the move of the whole position that it stands for.

use bouton_prove::Choices;
use bouton_rules::{Clause, Evaluator, Move, Result, Value};

use super::writer::Source;

/// Plays the rules' own line, with each loop held at one value. `label` is that of the part's move, and `item` the
/// part's index in the list, if the position is one.
pub fn played(
    choices: Choices,
    source: &Source,
    label: &str,
    item: usize,
    labelled: bool,
) -> Result<Option<Move>> {
    let (rules, line) = (choices.rules, &choices.rules.moves[choices.line]);
    let mut locals = vec![Value::from(0); line.locals.len()];
    if let Some((slot, first)) = source.index {
        locals[slot] = Value::from(first + item as i64);
    }
    for (&slot, text) in source.loops.iter().zip(label.split(Source::SEPARATOR).skip(1)) {
        locals[slot] = Evaluator::new(rules, choices.budget).evaluate(&rules.expression(text, &[])?, &[])?;
    }
    let others = line.clauses.iter().filter(|clause| !matches!(clause, Clause::For(..)));
    Ok(choices.moves(others.cloned().collect(), &locals, labelled)?.pop())
}
