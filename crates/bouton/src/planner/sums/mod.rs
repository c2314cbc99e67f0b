//! Positions that are sums without saying so: a list of heaps, or fields that never affect each other.
//!
//! The game of each part is written out as rules of its own, so that every method serves it.

mod fields;
mod items;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, FieldKind, Int, Outcome, Result, Rules, Settings, State, Value};
use bouton_solve::{Effort, Engine, Measure, Reply, Search};
use fields::Groups;
use itertools::Itertools;
use writer::Rewritten;

use super::within;
use crate::Game;

/// The games of parts are forgotten when there are more than this.
const MOST_GAMES: usize = 256;
/// How often the parts and the plain search take turns at an outcome, each time for four times as long.
const TURNS: u32 = 8;

pub struct Sums {
    rules: Arc<Rules>,
    /// `None` where the position is one list.
    groups: Option<Groups>,
    games: Vec<(String, Game)>,
    /// The indexes of the parts' games, or `None` where that has failed.
    chosen: HashMap<Case, Option<Vec<usize>>>,
}

/// What the games of a position's parts depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Case {
    /// An item of the same kind as the list's.
    Items(Value),
    /// The values of the fields that no move changes.
    Constants(Vec<Value>),
}

impl Sums {
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        if rules.allow_grundy().is_err() || rules.condition.is_some() || rules.splits() {
            return None;
        }
        let groups = match &rules.fields[..] {
            [field] if matches!(field.kind, FieldKind::List | FieldKind::IntList) => None,
            _ => Some(Groups::of(rules)?),
        };
        Some(Box::new(Self { rules: rules.clone(), groups, games: Vec::new(), chosen: HashMap::new() }))
    }

    /// The index of the game of these rules, if they stand for the part.
    fn game(&mut self, part: Rewritten, budget: &Budget) -> Result<Option<usize>> {
        if let Some(known) = self.games.iter().position(|(text, _)| *text == part.text) {
            return Ok(Some(known));
        }
        let settings = Settings { params: Vec::new(), misere: self.rules.misere };
        let rules = Rules::parse("a part", &part.text, &settings, budget)?;
        for dropped in 0..part.least_kept {
            if !Evaluator::new(&rules, budget).moves(&State::new(dropped.into()))?.is_empty() {
                return Ok(None);
            }
        }
        self.games.push((part.text, rules.into()));
        Ok(Some(self.games.len() - 1))
    }

    fn choose(&mut self, case: &Case, budget: &Budget) -> Result<Option<Vec<usize>>> {
        if self.chosen.len() > MOST_GAMES {
            self.chosen.clear();
            self.games.clear();
        }
        let parts = match case {
            Case::Items(sample) => items::rules_of_one(&self.rules, sample).map(|part| vec![part]),
            Case::Constants(values) => {
                self.groups.as_ref().and_then(|groups| groups.rules(&self.rules, values))
            }
        };
        let Some(parts) = parts else { return Ok(None) };
        let games: Option<Vec<_>> = parts.into_iter().map(|part| self.game(part, budget)).try_collect()?;
        // Misère sums have no xor, and sorting the fields moves numbers from one part to another.
        let needs_one_game = self.rules.misere || self.rules.unordered;
        Ok(games.filter(|games| !needs_one_game || games.iter().all_equal()))
    }

    fn of_parts(
        &mut self,
        measure: Measure,
        games: &[usize],
        parts: Vec<Value>,
        budget: &Budget,
    ) -> Result<Int> {
        if self.rules.misere || parts.len() == 1 {
            return self.games[games[0]].1.value(measure, &State::new(Value::sum(parts)), budget);
        }
        let mut sum = Int::ZERO;
        // The largest part comes first, so that one table serves them all.
        for (part, &game) in parts.into_iter().zip(games.iter().cycle()).sorted().rev() {
            sum = &sum ^ &self.games[game].1.value(Measure::Grundy, &State::new(part), budget)?;
        }
        Ok(if measure == Measure::Grundy { sum } else { Outcome::Wins.opposite_if(sum.is_zero()).lead() })
    }

    /// A part with endlessly many positions has no Grundy value, yet a search of the whole may find who wins.
    fn outcome(&mut self, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let mut plain = None;
        for turn in (0..TURNS).map(|round| Effort::QUICK / 2 * 4_u32.pow(round)) {
            if let Some(value) =
                within(turn, budget, |budget| self.solve(Measure::Outcome, &state.position, budget))?
            {
                return Ok(value);
            }
            let plain = plain.get_or_insert_with(|| Search::new(&self.rules));
            if let Some(value) =
                within(turn / 8, budget, |budget| plain.solve(Measure::Outcome, state, budget))?
            {
                return Ok(Some(value));
            }
        }
        self.solve(Measure::Outcome, &state.position, budget)
    }

    /// `None` where the position is not such a sum.
    fn solve(&mut self, measure: Measure, position: &Value, budget: &Budget) -> Result<Option<Int>> {
        let split = match (&self.groups, position) {
            (None, Value::List(list)) => {
                items::sample(list).map(|sample| (Case::Items(sample), list.to_vec()))
            }
            (Some(groups), Value::Tuple(fields)) => {
                groups.split(fields).map(|(constants, parts)| (Case::Constants(constants), parts))
            }
            _ => None,
        };
        let Some((case, parts)) = split else { return Ok(None) };
        if !self.chosen.contains_key(&case) {
            let games = unless_faulty(self.choose(&case, budget))?.flatten();
            self.chosen.insert(case.clone(), games);
        }
        let Some(games) = self.chosen[&case].clone() else { return Ok(None) };
        let value = unless_faulty(self.of_parts(measure, &games, parts, budget))?;
        if value.is_none() {
            self.chosen.insert(case, None);
        }
        Ok(value)
    }
}

/// An error in rewritten rules would name places that the user never wrote, and a loop spoils the xor. Other engines
/// are left to meet both.
fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_input() => Ok(None),
        result => result.map(Some),
    }
}

impl Engine for Sums {
    fn method(&self) -> String {
        let methods = self.games.iter().flat_map(|(_, game)| game.methods()).unique().join("; ");
        let parts = if self.groups.is_some() { "the fields that moves change" } else { "the list's items" };
        format!("{parts}, as games of their own: {methods}")
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let reply = match measure {
            Measure::Outcome => effort.attempt(budget, |budget| self.outcome(state, budget))?,
            Measure::Grundy => {
                effort.attempt(budget, |budget| self.solve(measure, &state.position, budget))?
            }
            Measure::Depth | Measure::Score => return Ok(Reply::Declined),
        };
        Ok(match reply {
            Reply::Answer(value) => value.into(),
            _ => Reply::Later(None),
        })
    }
}
