//! Sums of different games: `nim 3 + kayles 10`.

use std::ops::ControlFlow;

use bouton_budget::Budget;
use bouton_rules::{Error, ErrorKind, Evaluator, Int, Move, Outcome, Result, State, Value};
use bouton_solve::{Basis, Measure, Mixture, PartisanValues, Search};
use itertools::Itertools;

use crate::planner::Goal;
use crate::solution::sought;
use crate::{Choice, EndlessPlay, Game, Solution};

/// Solves the sum of these games at these states. In games with `sides`, the first sides are one player.
pub fn solve_sum(summands: &mut [(Game, State)], budget: &Budget) -> Result<Solution> {
    if let [(game, state)] = summands {
        return game.solve(state, budget);
    }
    for (game, _) in summands.iter() {
        game.rules.allow_sums().map_err(|error| error.with_note(format!("the game is {}", game.name())))?;
    }
    if summands.iter().map(|(game, _)| game.rules.misere).unique().count() != 1 {
        return Err(Error::input("the games of a sum must be all misère or all normal")
            .with_help("`--misere` makes them all misère"));
    }
    if summands.iter().all(|(game, _)| game.rules.obeys_sprague_grundy()) {
        match by_xor(summands, budget) {
            Err(error) if error.kind() == ErrorKind::Loops => {}
            solved => return solved,
        }
    }
    without_xor(summands, budget)
}

fn show(summands: &[(Game, State)], positions: &[Value]) -> String {
    summands
        .iter()
        .zip(positions)
        .map(|((game, _), position)| format!("{} {}", game.name(), game.rules.show(position)))
        .join(" + ")
}

fn positions(summands: &[(Game, State)]) -> Vec<Value> {
    summands.iter().map(|(_, state)| state.position.clone()).collect()
}

/// A move in the game at `index`, whose state is `from`, when the games stand at `positions`.
fn choice(
    summands: &[(Game, State)],
    positions: &[Value],
    index: usize,
    from: &State,
    played: &Move,
) -> Choice {
    let game = &summands[index].0;
    let mut after = positions.to_vec();
    after[index] = played.to.position.clone();
    let part = format!("{} {}", game.name(), game.rules.show(&from.position.parts()[played.part]));
    Choice { to: show(summands, &after), part: Some(part), ..Choice::new(&game.rules, from, played) }
}

fn by_xor(summands: &mut [(Game, State)], budget: &Budget) -> Result<Solution> {
    let nimbers: Vec<Int> =
        summands.iter_mut().map(|(game, state)| game.value(Measure::Grundy, state, budget)).try_collect()?;
    let total = nimbers.iter().fold(Int::ZERO, |sum, nimber| &sum ^ nimber);
    let is_proved = summands.iter().all(|(game, _)| game.planner.basis == Basis::Proved);
    let (positions, outcome) = (positions(summands), Outcome::Wins.opposite_if(total.is_zero()));
    let mut solution = Solution::new(
        show(summands, &positions),
        outcome,
        if is_proved { Basis::Proved } else { Basis::Computed },
    );
    solution.grundy = Some(total.to_string());
    let mut choices = Vec::new();
    for (index, nimber) in nimbers.iter().enumerate().filter(|_| !total.is_zero()) {
        let (game, state) = &mut summands[index];
        let search = sought(state);
        let moves = game.planner.moves(state, &Goal::Grundy(nimber ^ &total), &search, budget)?.moves;
        solution.truncated |= moves.len() == search.limit;
        choices.extend(
            moves.iter().map(|played| choice(summands, &positions, index, &summands[index].1, played)),
        );
    }
    solution.list(choices);
    Ok(solution)
}

fn without_xor(summands: &[(Game, State)], budget: &Budget) -> Result<Solution> {
    let mixture = || Mixture(summands.iter().map(|(game, _)| game.rules.clone()).collect());
    let partisan = summands.iter().find(|(game, _)| !game.rules.sides.is_empty());
    let start = State {
        position: Value::list(positions(summands)),
        turn: partisan.map_or(0, |(_, state)| state.turn),
    };
    let (games, mut search) = (mixture(), Search::of_mixture(mixture()));
    let mut values = (partisan.is_some() && !games.0[0].misere).then(|| PartisanValues::of(games.0.clone()));
    let mut outcome_of = |search: &mut Search<Mixture>, state: &State| {
        let by_values = |budget: &Budget| match &mut values {
            Some(values) => values.outcome(state.position.items()?, state.turn, budget),
            None => Ok(None),
        };
        let lead = search.outcome_beside(by_values, state, budget)?;
        lead.map_or_else(|| search.solve(Measure::Outcome, state, budget), Ok)
            .map(|lead| Outcome::of_lead(&lead))
    };
    let outcome = outcome_of(&mut search, &start)?;
    let shown =
        |state: &State| state.position.items().map(|positions| show(summands, positions)).unwrap_or_default();
    let mut solution = Solution::new(shown(&start), outcome, Basis::Computed);
    match partisan {
        Some((game, _)) => solution.name_sides(&game.rules, start.turn),
        None if games.0[0].misere => match search.solve(Measure::Grundy, &start, budget) {
            Err(error) if error.kind() == ErrorKind::Loops => {}
            nimber => solution.grundy = Some(nimber?.to_string()),
        },
        None => {}
    }
    let mut good_moves = |state: &State| {
        let mut found = Vec::new();
        for (index, rules) in games.0.iter().enumerate() {
            let from = games.component(state, index)?;
            Evaluator::new(rules, budget).for_each_move(&from, true, |played| {
                let to = games.after(state, index, played.to.position.clone())?;
                if outcome_of(&mut search, &to)? == outcome.opposite() {
                    found.push((choice(summands, state.position.items()?, index, &from, &played), to));
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(found)
    };
    if outcome != Outcome::Loses {
        solution.list(good_moves(&start)?.into_iter().map(|(choice, _)| choice));
    }
    if outcome == Outcome::Draws {
        solution.endless_play = EndlessPlay::follow(&start, shown, good_moves)?;
    }
    Ok(solution)
}
