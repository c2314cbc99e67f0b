//! Games too large for the plain search: each engine that applies must give what the planner does, and a value must
//! follow from those of its options.

use bouton::rules::Evaluator;
use bouton::{Budget, Game, Int, Measure, Outcome, Result, State, Value};
use bouton_solve::{Effort, Region};
use itertools::Itertools;

use crate::plain::lead_by;
use crate::trial::{Openings, Trial};

pub fn compare(trial: &mut Trial) {
    let Some(state) = trial.opening() else { return };
    let measure = Some(trial.measure()).filter(|_| !trial.rules.is_scoring()).unwrap_or(Measure::Score);
    trial.note(format!("{measure:?} of {}", trial.arguments(&state)));
    let Ok(value) = trial.game.value(measure, &state, &trial.budget(400)) else { return };
    follows_from_options(trial, measure, &state);
    if matches!(state.position, Value::Sum(_)) {
        return;
    }
    let engines =
        [bouton_pick::engine, bouton_kernels::engine, bouton_numeric::engine, bouton_boards::engine];
    let mut tables = Vec::new();
    for mut engine in engines.map(|engine| engine(&trial.rules)).into_iter().flatten() {
        let budget = trial.budget(300).with_threads(trial.rng.usize(1..=3));
        trial.note(format!("{} on {} threads", engine.method(), budget.threads()));
        let Ok(Some(found)) =
            engine.value(measure, &state, Effort::Full, &budget).map(|reply| reply.answer())
        else {
            continue;
        };
        trial.agree(Ok(&found), Ok(&value));
        if let Openings::Numbers(_) = trial.openings {
            let ranges = state.position.fields().iter().map(|field| 0..=field.to_i64().unwrap()).collect();
            let region = Region { ranges, turns: trial.rules.sides.len().max(1) as u8 };
            let Ok(reply) = engine.table(measure, &region, Effort::Full, &budget) else { continue };
            tables.extend(reply.answer().map(|table| {
                let cells = (0..region.size().unwrap()).map(|index| region.coordinates(index));
                let cells = cells.filter(|(fields, _)| !trial.rules.unordered || fields.is_sorted());
                let cells = cells.map(|(fields, turn)| table.region.index(fields, turn).unwrap());
                cells.map(|cell| table.cells.get(cell)).collect_vec()
            }));
        }
    }
    if let [first, second] = &tables[..] {
        trial.agree(Ok(first.iter().zip(second).position(|(a, b)| a != b)), Ok(None));
    }
}

pub fn follows_from_options(trial: &mut Trial, measure: Measure, state: &State) {
    trial.note(format!("{measure:?} of {} and of its options", trial.arguments(state)));
    let budget = trial.budget(300);
    let found = trial.game.value(measure, state, &budget);
    if let Some(expected) = from_options(&mut trial.game, measure, state, &budget).transpose() {
        trial.agree(found, expected);
    }
}

/// The definition of a measure. `None` for a state with no moves, or with very many.
fn from_options(game: &mut Game, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
    const MANY: usize = 70_000;
    if !(1..MANY).contains(&game.moves(state, MANY, budget)?.len()) {
        return Ok(None);
    }
    let moves = Evaluator::new(game.rules(), budget).moves(state)?;
    let of_options = if measure == Measure::Depth { Measure::Outcome } else { measure };
    let values: Vec<Int> =
        moves.iter().map(|choice| game.value(of_options, &choice.to, budget)).try_collect()?;
    let leads = moves.iter().zip(&values).map(|(choice, value)| lead_by(choice, value)).collect_vec();
    let best = leads.iter().max().unwrap();
    Ok(match measure {
        Measure::Outcome | Measure::Score => Some(best.clone()),
        Measure::Grundy => {
            let nimbers: std::collections::HashSet<Int> = values.into_iter().collect();
            (0_usize..).map(Int::from).find(|nimber| !nimbers.contains(nimber))
        }
        Measure::Depth => {
            let good = moves.iter().zip(&leads).filter(|(_, lead)| *lead == best);
            let depths: Vec<Int> =
                good.map(|(choice, _)| game.value(measure, &choice.to, budget)).try_collect()?;
            let depth = if *best == Outcome::Wins.lead() { depths.iter().min() } else { depths.iter().max() };
            depth.map(|depth| depth + &Int::ONE)
        }
    })
}
