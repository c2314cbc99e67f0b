//! Who wins from one state, and how.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_rules::{ErrorKind, Int, Move, Outcome, Result, Rules, State, Value};
use bouton_solve::{Basis, Census, Measure, Solver, within};
use itertools::Itertools;
use serde::Serialize;

use crate::Game;
use crate::planner::{Goal, Listing, Search};

/// The most moves in a list, and the most of those that the text shows.
pub const LISTED_MOVES: usize = 1000;
const SHOWN_MOVES: usize = 20;
/// About the most numbers in all the positions that the listed moves leave.
const LISTED_ITEMS: usize = 1 << 20;
/// Under no time limit, how long the moves are sought once a theorem has named the winner.
const LISTING_TIME: Duration = Duration::from_secs(15);
/// A line of drawing moves is followed this far in search of its loop.
const LONGEST_LINE: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Winner {
    First,
    Second,
    Draw,
}

impl From<Outcome> for Winner {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Wins => Self::First,
            Outcome::Loses => Self::Second,
            Outcome::Draws => Self::Draw,
        }
    }
}

/// A move, for people. Positions are in their typed form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Choice {
    /// The line's label, or "move" if it has none.
    pub label: String,
    pub to: String,
    /// The part of a sum that is moved in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// The number of the `move` line in the rules.
    pub line: usize,
}

/// How perfect play goes on for ever: `line` leads to `through`, and `cycle` leads from there back to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EndlessPlay {
    pub line: Vec<Choice>,
    pub through: String,
    pub cycle: Vec<Choice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Solution {
    pub position: String,
    pub winner: Winner,
    /// The side to move and the other, in a game with `sides`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sides: Option<[String; 2]>,
    /// One for each position that a winning move leaves.
    pub winning_moves: Vec<Choice>,
    /// Given for a draw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawing_moves: Option<Vec<Choice>>,
    /// There are more such moves than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Some moves were too hard to judge, and may be as good. None at all may be listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsettled: bool,
    /// Given where there is one and it is not much harder to find than the winner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grundy: Option<String>,
    /// The first player's final lead, in a game with `scoring`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<String>,
    /// The moves that keep that lead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_moves: Option<Vec<Choice>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endless_play: Option<EndlessPlay>,
    pub basis: Basis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub census: Option<Census>,
}

impl Choice {
    pub fn new(rules: &Rules, from: &State, choice: &Move) -> Self {
        let parts = from.position.parts();
        Self {
            label: choice.label.clone().unwrap_or_else(|| "move".into()),
            to: rules.show(&choice.to.position),
            part: (parts.len() > 1).then(|| rules.show(&parts[choice.part])),
            line: rules.moves[choice.line].span.line_and_column().0,
        }
    }
}

impl Solution {
    /// A solution with no moves listed yet.
    pub(crate) fn new(position: String, outcome: Outcome, basis: Basis) -> Self {
        Self {
            position,
            winner: outcome.into(),
            sides: None,
            winning_moves: Vec::new(),
            drawing_moves: (outcome == Outcome::Draws).then(Vec::new),
            truncated: false,
            unsettled: false,
            grundy: None,
            score: None,
            best_moves: None,
            endless_play: None,
            basis,
            census: None,
        }
    }

    /// Lists the moves that keep the result.
    pub(crate) fn list(&mut self, choices: impl IntoIterator<Item = Choice>) {
        let mut choices = choices.into_iter().unique_by(|choice| choice.to.clone());
        *self.drawing_moves.as_mut().unwrap_or(&mut self.winning_moves) =
            choices.by_ref().take(LISTED_MOVES).collect();
        self.truncated |= choices.next().is_some();
    }

    pub(crate) fn name_sides(&mut self, rules: &Rules, turn: u8) {
        if let [first, second] = rules.sides.as_slice() {
            self.sides =
                Some(if turn == 0 { [first, second] } else { [second, first] }.map(ToString::to_string));
        }
    }
}

/// Several choices may leave one position, so more are sought than are listed. Each holds a whole position, so fewer
/// are sought from a vast one.
pub(crate) fn sought(from: &State) -> Search {
    let limit = (LISTED_ITEMS / from.position.weight()).clamp(4, 8 * LISTED_MOVES);
    Search { labelled: true, limit, patience: None }
}

/// The time for an extra, which must leave some for giving the answer.
pub(crate) fn spare(time: Duration, budget: &Budget) -> Duration {
    time.min(budget.time_share(0.5))
}

/// How long the other moves are worth once one is found, if the winner took this long.
fn patience(took: Duration, budget: &Budget) -> Duration {
    spare(Duration::from_secs(5) + 10 * took, budget)
}

impl Game {
    /// Who wins, and one move that keeps a win or a draw. For many positions this is far quicker than [`Self::solve`].
    pub fn solve_briefly(&mut self, state: &State, budget: &Budget) -> Result<(Winner, Option<Choice>)> {
        let began = Instant::now();
        let outcome = self.outcome(state, budget)?;
        if outcome == Outcome::Loses {
            return Ok((Winner::Second, None));
        }
        let search = Search { labelled: true, limit: 1, patience: Some(patience(began.elapsed(), budget)) };
        let listing = self.listing(state, &Goal::Outcome(outcome), &search, self.planner.basis, budget)?;
        Ok((outcome.into(), listing.moves.first().map(|choice| Choice::new(&self.rules, state, choice))))
    }

    /// Who wins, and by which moves.
    pub fn solve(&mut self, state: &State, budget: &Budget) -> Result<Solution> {
        let (rules, began) = (self.rules.clone(), Instant::now());
        let outcome = self.outcome(state, budget)?;
        let took = began.elapsed();
        let mut solution = Solution::new(rules.show(&state.position), outcome, self.planner.basis);
        solution.name_sides(&rules, state.turn);
        let choices = |listing: &Listing| {
            listing.moves.iter().map(|choice| Choice::new(&rules, state, choice)).collect_vec()
        };
        let patience = patience(took, budget);
        let search = Search { patience: Some(patience), ..sought(state) };
        if outcome != Outcome::Loses {
            let mut listing =
                self.listing(state, &Goal::Outcome(outcome), &search, solution.basis, budget)?;
            (solution.unsettled, solution.truncated) =
                (listing.unsettled, listing.moves.len() == search.limit);
            listing.moves.truncate(search.limit - 1);
            solution.list(choices(&listing));
        }
        if rules.is_scoring() {
            let lead = self.value(Measure::Score, state, budget)?;
            solution.score = Some(lead.to_string());
            let best = self.listing(state, &Goal::Lead(lead), &search, solution.basis, budget)?;
            solution.unsettled |= best.unsettled;
            solution.best_moves = Some(
                choices(&best).into_iter().unique_by(|choice| choice.to.clone()).take(LISTED_MOVES).collect(),
            );
        } else if outcome == Outcome::Draws && rules.pick.is_none() {
            solution.endless_play =
                within(spare(patience, budget), budget, |budget| self.endless_play(state, budget))?.flatten();
        } else if rules.allow_grundy().is_ok() {
            let nimber = match solution.basis {
                Basis::Proved => self.grundy_beside_theorem(state, took, budget),
                Basis::Computed => self.grundy_within(state, patience / 2, budget),
            };
            solution.grundy = nimber?.map(|nimber| nimber.to_string());
        }
        Ok(solution)
    }

    /// The moves that reach a goal. The winner is worth telling even if none is found in the time.
    fn listing(
        &mut self,
        state: &State,
        goal: &Goal,
        search: &Search,
        basis: Basis,
        budget: &Budget,
    ) -> Result<Listing> {
        let unlimited = if basis == Basis::Proved { LISTING_TIME } else { Duration::MAX };
        let time = budget.time_left().map_or(unlimited, |left| left / 10 * 9);
        match self.planner.moves(state, goal, search, &budget.child().with_time(time)) {
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) && budget.check().is_ok() => {
                Ok(Listing { moves: Vec::new(), unsettled: true })
            }
            listing => listing,
        }
    }

    fn grundy_within(&mut self, state: &State, time: Duration, budget: &Budget) -> Result<Option<Int>> {
        match within(spare(time, budget), budget, |budget| self.planner.value(Measure::Grundy, state, budget))
        {
            Err(error) if error.kind() == ErrorKind::Loops => Ok(None),
            found => found,
        }
    }

    /// A theorem names the winner at once, so a long wait for a Grundy value is not repeated at a position as large.
    fn grundy_beside_theorem(
        &mut self,
        state: &State,
        took: Duration,
        budget: &Budget,
    ) -> Result<Option<Int>> {
        let numbers =
            state.position.parts().iter().flat_map(Value::fields).filter_map(|field| field.int().ok());
        let bits = numbers.map(Int::bits).max().unwrap_or(0);
        if bits >= self.bits_without_grundy {
            return self.planner.proved_value(Measure::Grundy, state, budget);
        }
        let nimber = self.grundy_within(state, Duration::from_millis(200) + took, budget)?;
        if nimber.is_none() && bits > 0 {
            self.bits_without_grundy = bits;
        }
        Ok(nimber)
    }

    fn endless_play(&mut self, state: &State, budget: &Budget) -> Result<Option<EndlessPlay>> {
        let rules = self.rules.clone();
        EndlessPlay::follow(
            state,
            |state| rules.show(&state.position),
            |from| {
                let moves =
                    self.planner.moves(from, &Goal::Outcome(Outcome::Draws), &sought(from), budget)?.moves;
                Ok(moves
                    .iter()
                    .map(|choice| (Choice::new(&rules, from, choice), choice.to.clone()))
                    .collect())
            },
        )
    }
}

impl EndlessPlay {
    /// Follows drawing moves, closing a loop as soon as one allows it. `None` if play comes to a drawn ending.
    pub(crate) fn follow(
        start: &State,
        show: impl Fn(&State) -> String,
        mut drawing_moves: impl FnMut(&State) -> Result<Vec<(Choice, State)>>,
    ) -> Result<Option<Self>> {
        let (mut line, mut visited, mut state) = (Vec::new(), HashMap::new(), start.clone());
        while line.len() < LONGEST_LINE {
            visited.insert(state.clone(), line.len());
            // The latest state that can be returned to makes the shortest loop; else the least state keeps play small.
            let moves = drawing_moves(&state)?.into_iter();
            let Some((choice, to)) =
                moves.min_by_key(|(_, to)| (std::cmp::Reverse(visited.get(to)), to.clone()))
            else {
                break;
            };
            line.push(choice);
            if let Some(&at) = visited.get(&to) {
                return Ok(Some(Self { cycle: line.split_off(at), line, through: show(&to) }));
            }
            state = to;
        }
        Ok(None)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(part) = &self.part {
            write!(f, "in {part}, ")?;
        }
        write!(f, "{} -> {}", self.label, self.to)
    }
}

fn write_moves(f: &mut fmt::Formatter, title: &str, choices: &[Choice], has_more: bool) -> fmt::Result {
    if choices.is_empty() {
        return Ok(());
    }
    write!(f, "\n{title}{}:", if choices.len() > 1 { "s" } else { "" })?;
    choices.iter().take(SHOWN_MOVES).try_for_each(|choice| write!(f, "\n  {choice}"))?;
    match choices.len().saturating_sub(SHOWN_MOVES) {
        _ if has_more => write!(f, "\n  and more"),
        0 => Ok(()),
        more => write!(f, "\n  and {more} more (--json lists them)"),
    }
}

impl fmt::Display for EndlessPlay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut write = |title: String, choices: &[Choice]| {
            write!(f, "\n{title}")?;
            choices
                .iter()
                .take(SHOWN_MOVES)
                .try_for_each(|choice| write!(f, "\n  {choice}  (line {})", choice.line))?;
            if choices.len() > SHOWN_MOVES {
                write!(f, "\n  and {} more moves", choices.len() - SHOWN_MOVES)
            } else {
                Ok(())
            }
        };
        if !self.line.is_empty() {
            write("Perfect play never ends. It goes:".into(), &self.line)?;
        }
        write(format!("From {} play goes round this loop for ever:", self.through), &self.cycle)?;
        write!(f, "\nIf the game should always end, look at the lines of the rules in that loop.")
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let basis = if self.basis == Basis::Proved { "proved" } else { "computed" };
        write!(f, "{}", self.position)?;
        if let Some([mover, _]) = &self.sides {
            write!(f, ", {mover} to move")?;
        }
        match (self.winner, &self.sides) {
            (Winner::Draw, _) => write!(f, ": a draw ({basis})."),
            (Winner::First, None) => write!(f, ": the first player wins ({basis})."),
            (Winner::Second, None) => write!(f, ": the second player wins ({basis})."),
            (Winner::First, Some([side, _])) | (Winner::Second, Some([_, side])) => {
                write!(f, ": {side} wins ({basis}).")
            }
        }?;
        if let Some(grundy) = &self.grundy {
            write!(f, "\nGrundy value: {grundy}")?;
        }
        if let Some(score) = &self.score {
            write!(f, "\nThe first player's final lead: {score}")?;
        }
        match (&self.best_moves, &self.drawing_moves) {
            (Some(best), _) => write_moves(f, "Best move", best, false),
            (_, Some(drawing)) => write_moves(f, "Drawing move", drawing, self.truncated),
            _ => write_moves(f, "Winning move", &self.winning_moves, self.truncated),
        }?;
        let listed = self.best_moves.as_ref().or(self.drawing_moves.as_ref()).unwrap_or(&self.winning_moves);
        if self.unsettled && listed.is_empty() {
            write!(f, "\nNo move that keeps this result was found within the limits.")?;
        } else if self.unsettled {
            write!(f, "\nSome other moves were too hard to judge in the time, and may be as good.")?;
        }
        if let Some(endless) = &self.endless_play {
            write!(f, "{endless}")?;
        }
        if let Some(Census { positions, up_to_symmetry, wins, loses, draws }) = self.census {
            write!(f, "\nPlay can reach {positions} positions, {up_to_symmetry} up to symmetry.")?;
            write!(f, "\nThe player to move wins {wins} of them, loses {loses} and draws {draws}.")?;
        }
        Ok(())
    }
}
