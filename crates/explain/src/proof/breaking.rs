//! Periods of games that take from a heap and may split it: the table, and the theorem of Guy and Smith.

use bouton_heaps::{Game, Leaves, Takes};
use bouton_rules::{Relation, Result};
use itertools::Itertools;

use crate::document::{Document, Prose, prose};
use crate::referee::Referee;
use crate::search::Cycle;
use crate::statement::Formulas;
use crate::term::{Op, Term};

const MOST_SHOWN: usize = 400;
const MOST_COLUMNS: usize = 36;

/// Adds the proof if the game is octal and its Grundy values repeat.
pub fn write(document: &mut Document, formulas: &Formulas, referee: &mut Referee) -> Result<bool> {
    let (Some(Game::Breaking(game)), Some(Cycle { start, period })) =
        (referee.prover.theory().heap_game(referee.budget)?.cloned(), formulas.cycle)
    else {
        return Ok(false);
    };
    let is_octal = game.most_parts() <= 2 && game.takes(Leaves::TwoUnequal) == &Takes::default();
    let n = crate::playbook::fresh_name(&referee.rules, &["n"], &[]);
    let value = |heap: &Term| Term::raw(Op::Ask(bouton_rules::Question::Grundy), [heap.clone()]);
    let repeats = value(&(&n + period as i64)).stated(Relation::Equal, value(&n));
    let start = start.max(1);
    if !is_octal
        || game.reach() == Takes::ENDLESS
        || !referee.verifies(&[n.at_least(start as i64).implies(repeats.clone())])?
    {
        return Ok(false);
    }
    let (take, row) = (game.reach() as usize, &formulas.samples[0].row);
    let bound = 2 * start + period + take;
    let is_shown = bound + period <= MOST_SHOWN.min(row.len()) && period <= MOST_COLUMNS;
    document.headed("Proof", prose![
        "Write ", value(&n), " for the Grundy value of one heap: the least number that no move leads to. By the Sprague–Grundy theorem, two heaps have the \
         nim-sum of their values. Working upwards to ", bound + period - 1, if is_shown { " gives:" } else { " is a machine check, too large to print." }
    ]);
    if is_shown {
        let columns = period * (12 / period).max(1);
        let cell =
            row[..bound + period].iter().flatten().map(|value| value.to_string().len()).max().unwrap_or(1)
                + 1;
        let line = |(index, values): (usize, &[Option<i64>])| {
            format!(
                "from {:>3}:{}",
                index * columns,
                values.iter().flatten().map(|value| format!("{value:>cell$}")).join("")
            )
        };
        document.verbatim(row[..bound + period].chunks(columns).enumerate().map(line).join("\n"));
    }
    let heap = |shift: usize| -> Prose { (&n + shift as i64).into() };
    document.paragraph(prose! {
        "This shows that ", &repeats, " for ", n.at_least(start as i64) & n.below(bound as i64),
        ", and by an argument of Guy and Smith that is enough. Let ", n.at_least(bound as i64),
        ". A move takes at most ", take, ", so a move from ", heap(period), " leaves at least ",
        2 * (start + period), " in at most two heaps, and the larger has at least ", start + period,
        ". Making that heap ", period, " smaller gives a move from ", &n,
        ", and by induction keeps its value. In the same way each move from ", &n,
        " leaves a heap of at least ", start, ", and making that ", period, " larger gives a move from ",
        heap(period), ". So ", &n, " and ", heap(period),
        " lead to the same values, and have the same Grundy value. ∎"
    });
    Ok(true)
}
