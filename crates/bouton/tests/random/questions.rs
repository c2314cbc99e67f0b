//! Every kind of request, in a random order, to one game that keeps its tables.

use bouton::rules::Evaluator;
use bouton::{Census, Int, Measure, Outcome, Result, State, Value};
use bouton_inventions::any;
use bouton_solve::Engine;
use itertools::Itertools;

use crate::trial::{Openings, Trial};

pub fn compare(trial: &mut Trial) {
    let mut next = None;
    for _ in 0..10 {
        let Some(state) = next.take().or_else(|| trial.opening()) else { continue };
        let (at, measure) = (trial.arguments(&state), trial.measure());
        let question = match measure {
            Measure::Outcome => {
                any!(&mut trial.rng; "wins", "draws", "winning_moves", "drawing_moves", "ways_to_win")
            }
            measure => measure.name().into(),
        };
        let before = trial.compared;
        if trial.agree_on(&format!("{question}({at})")) {
            match (trial.rng.u8(..12), trial.openings.clone()) {
                (0, _) => solve(trial, &state),
                (1, _) => census(trial, &state),
                (2, _) => best_move(trial, &state),
                (3 | 4, Openings::Numbers(ends)) => table(trial, &ends, measure),
                (5..=7, Openings::Numbers(ends)) => fold(trial, &ends),
                _ => {}
            }
        } else if trial.compared == before {
            return;
        }
        let moves = Evaluator::new(&trial.rules, &trial.budget(200)).moves(&state).unwrap_or_default();
        next = trial.rng.choice(moves).map(|choice| choice.to).filter(|_| trial.rng.u8(..3) > 0);
    }
}

fn solve(trial: &mut Trial, state: &State) {
    trial.note("solve");
    let (budget, at) = (trial.budget(500), trial.arguments(state));
    let Ok(solution) = trial.game.solve(state, &budget) else { return };
    let question = if solution.drawing_moves.is_some() { "drawing_moves" } else { "winning_moves" };
    let listed = solution.drawing_moves.unwrap_or(solution.winning_moves);
    if !solution.truncated && !solution.unsettled {
        let listed = format!("{{{}}}", listed.iter().map(|choice| &choice.to).join(", "));
        let [found, expected] =
            [listed, format!("{question}({at})")].map(|set| trial.plain.eval(&set, &budget));
        trial.agree(found, expected);
    }
}

fn census(trial: &mut Trial, state: &State) {
    let counts = |census| Census { up_to_symmetry: 0, ..census };
    let Ok(Some(expected)) = trial.plain.search.census(state, &trial.budget(200)) else { return };
    trial.note("census");
    let found = trial.game.census(state, &trial.budget(2_000));
    trial.agree(found.map(counts), Ok(counts(expected)));
}

fn best_move(trial: &mut Trial, state: &State) {
    trial.note("best move");
    let budget = trial.budget(500);
    let Ok(Some(choice)) = trial.game.best_move(state, &budget) else { return };
    let (found, expected) = (trial.plain.lead_by(&choice, &budget), trial.plain.lead(state, &budget));
    trial.agree(found, expected);
}

/// A range within `0..end`.
fn range(trial: &mut Trial, end: i64) -> String {
    let first = if trial.rng.bool() { 0 } else { trial.rng.i64(0..=end) };
    format!("{first}..{}", trial.rng.i64(first.max(end / 2)..=end))
}

fn table(trial: &mut Trial, ends: &[i64], measure: Measure) {
    let (ranges, side) = (ends.iter().map(|&end| range(trial, end)).join(","), trial.side());
    trial.note(format!("table {ranges} of {measure:?}{side}"));
    let found = trial.game.table(&ranges, Some(measure), side.strip_prefix(", "), &trial.budget(500));
    let (Ok(table), budget) = (found, trial.budget(200)) else { return };
    let mut cell = |cell| {
        let at = format!("({}{side})", table.arguments(cell).iter().join(", "));
        let value = match measure {
            Measure::Outcome => format!("if wins{at} then 1 else if loses{at} then -1 else 0"),
            Measure::Depth => format!("if draws{at} then false else depth{at}"),
            _ => format!("{}{at}", measure.name()),
        };
        let value = trial.plain.eval(&format!("if is_position{at} then {value} else false"), &budget);
        value.map(|value: Value| value.int().ok().cloned())
    };
    let expected: Result<Vec<Option<Int>>> = (0..table.len()).map(&mut cell).collect();
    trial.agree(Ok(table.values().collect()), expected);
}

/// A question about a box, or about the sums of two or three heaps.
pub fn fold(trial: &mut Trial, ends: &[i64]) {
    let is_sum = ends.len() == 1 && trial.rules.obeys_sprague_grundy() && trial.rng.u8(..3) == 0;
    let ends = if is_sum { trial.rng.choice([&[40, 40][..], &[11; 3]]).unwrap() } else { ends };
    // Only a fold of some hundred questions is offered to the faster methods.
    let scale = if ends.len() == 1 { 6 } else { 3 };
    let names = &["x", "y", "z"][..ends.len()];
    let clause = |(index, end): (usize, &i64)| {
        let (range, before) = (range(trial, end * scale / 2), names[index.saturating_sub(1)]);
        let within = any!(&mut trial.rng; "{range}", "{range}", "0..{before}", "{before}..{end}", "{before} + 1..{end}");
        format!("{} in {}", names[index], if index == 0 { range } else { within })
    };
    let clauses = ends.iter().enumerate().map(clause).join(", ");
    let (fields, side, measure) = (names.join(", "), trial.side(), trial.measure());
    let (at, last, m) = (format!("({fields}{side})"), names[names.len() - 1], trial.rng.u8(2..9));
    let rng = &mut trial.rng;
    let outcome = rng.choice([Outcome::Wins, Outcome::Loses, Outcome::Loses, Outcome::Draws]).unwrap();
    let (test, number) = match measure {
        Measure::Grundy | Measure::Score => {
            let number = format!("{}{at}", measure.name());
            (any!(rng; "{number} == 1", "{number} % {m} == {last} % 2", "{number} > {m}"), number)
        }
        _ => (format!("{outcome:?}{at}").to_lowercase(), any!(rng; "x", "x + {last}", "ways_to_win{at}")),
    };
    let filter = any!(rng; "", "", "if x <= {last}", "if (x + 2 * {last}) % {m} != 1");
    let guard = if trial.rules.condition.is_some() { format!("if is_position{at}") } else { String::new() };
    let all = format!("for {clauses} {filter} {guard}");
    let expression = any!(rng; "count({test} {all})", "count({test} {all}) % {m}", "sum({number} {all} if {test})",
        "xor({number} {all})", "max({number} {all})", "[({fields}) {all} if {test}]", "first(({fields}) {all} if {test})",
        "max(({fields}) {all} if {test})", "any({test} {all})", "all({test} or x < {m} {all})");
    trial.agree_on(&expression);
}
