//! A game in progress against perfect play, with hints and undo.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Int, Move, Outcome, Result, State};
use bouton_solve::{Measure, within};
use itertools::Itertools;

use crate::Game;
use crate::planner::{Goal, Search};
use crate::solution::spare;

/// The most moves that are compared to choose the best of the good ones.
const COMPARED_MOVES: usize = 2_000;
/// How long a player is kept waiting for the quickest win or the slowest loss, where any would do.
const FINESSE_TIME: Duration = Duration::from_secs(2);

/// The moves so far. The players are numbered 0, who began, and 1.
#[derive(Clone, Debug)]
pub struct Contest {
    start: State,
    /// Each move with the player who made it.
    history: Vec<(usize, Move)>,
}

impl Contest {
    pub fn new(start: State) -> Self {
        Self { start, history: Vec::new() }
    }

    pub fn state(&self) -> &State {
        self.history.last().map_or(&self.start, |(_, last)| &last.to)
    }

    /// The start and every state since.
    pub fn states(&self) -> impl Iterator<Item = &State> {
        [&self.start].into_iter().chain(self.history.iter().map(|(_, choice)| &choice.to))
    }

    pub fn history(&self) -> &[(usize, Move)] {
        &self.history
    }

    /// The player to move.
    pub fn mover(&self) -> usize {
        self.history.last().map_or(0, |(player, last)| if last.again { *player } else { 1 - player })
    }

    pub fn points(&self, player: usize) -> Int {
        self.history
            .iter()
            .filter(|(mover, _)| *mover == player)
            .fold(Int::ZERO, |sum, (_, choice)| &sum + &choice.points)
    }

    /// Plays one of the current state's moves.
    pub fn play(&mut self, choice: Move) {
        self.history.push((self.mover(), choice));
    }

    /// Takes back `player`'s last move and all since. False if they have made none.
    pub fn undo(&mut self, player: usize) -> bool {
        self.history
            .iter()
            .rposition(|(mover, _)| *mover == player)
            .map(|last| self.history.truncate(last))
            .is_some()
    }

    /// The result for `player`, if the game is over.
    pub fn result(&self, player: usize, game: &Game, budget: &Budget) -> Result<Option<Outcome>> {
        let rules = game.rules();
        let for_mover = match Evaluator::new(rules, budget).ending(self.state())? {
            Some(outcome) => outcome,
            None if !game.moves(self.state(), 1, budget)?.is_empty() => return Ok(None),
            None if rules.is_scoring() => Outcome::of_lead(&self.lead()),
            None => rules.stuck(),
        };
        Ok(Some(for_mover.opposite_if(player != self.mover())))
    }

    /// The result for `player` if both play perfectly from here, counting the points so far.
    pub fn prospect(&self, player: usize, game: &mut Game, budget: &Budget) -> Result<Outcome> {
        let for_mover = match game.rules().is_scoring() {
            true => Outcome::of_lead(&(&self.lead() + &game.value(Measure::Score, self.state(), budget)?)),
            false => game.outcome(self.state(), budget)?,
        };
        Ok(for_mover.opposite_if(player != self.mover()))
    }

    fn lead(&self) -> Int {
        &self.points(self.mover()) - &self.points(1 - self.mover())
    }
}

impl Game {
    /// The first `limit` moves, with their labels.
    pub fn moves(&self, state: &State, limit: usize, budget: &Budget) -> Result<Vec<Move>> {
        Evaluator::new(&self.rules, budget).first_moves(state, limit, true)
    }

    /// A perfect move: the winner hurries and the loser delays, where depths are in reach. `None` if there is no move.
    pub fn best_move(&mut self, state: &State, budget: &Budget) -> Result<Option<Move>> {
        let search =
            Search { labelled: true, limit: COMPARED_MOVES, patience: Some(spare(FINESSE_TIME, budget)) };
        if self.rules.is_scoring() {
            let lead = Goal::Lead(self.value(Measure::Score, state, budget)?);
            return Ok(self.planner.moves(state, &lead, &Search { limit: 1, ..search }, budget)?.moves.pop());
        }
        let outcome = self.outcome(state, budget)?;
        let mut moves = match outcome {
            Outcome::Loses => self.moves(state, COMPARED_MOVES, budget)?,
            _ => self.planner.moves(state, &Goal::Outcome(outcome), &search, budget)?.moves,
        };
        if moves.len() < 2 || outcome == Outcome::Draws {
            return Ok(moves.into_iter().next());
        }
        let signed = |depth: Int| if outcome == Outcome::Wins { depth } else { -&depth };
        let depths = within(spare(FINESSE_TIME, budget), budget, |budget| {
            moves
                .iter()
                .map(|choice| self.value(Measure::Depth, &choice.to, budget).map(signed))
                .collect::<Result<Vec<_>>>()
        })?;
        Ok(Some(moves.swap_remove(depths.iter().flatten().position_min().unwrap_or(0))))
    }
}
