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
use bouton_solve::{Effort, Engine, Measure, PartisanValues, Reply, Search};
use fields::Groups;
use itertools::Itertools;
use writer::Rewritten;

use crate::Game;

/// The games of parts are forgotten when there are more than this.
const MOST_GAMES: usize = 256;

pub struct Sums {
    rules: Arc<Rules>,
    /// `None` where the position is one list.
    groups: Option<Groups>,
    games: Vec<(String, Game)>,
    /// With `sides`, the values of the positions of each of those games.
    values: HashMap<usize, PartisanValues>,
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
        let is_partisan = !rules.sides.is_empty();
        if rules.allow_sums().is_err()
            || is_partisan && rules.misere
            || rules.condition.is_some()
            || rules.splits()
        {
            return None;
        }
        let groups = match &rules.fields[..] {
            [field] if matches!(field.kind, FieldKind::List | FieldKind::IntList) => None,
            // A table of a few fields is faster than canonical forms.
            _ => Some(Groups::of(rules).filter(|_| !is_partisan)?),
        };
        let (games, values, chosen) = Default::default();
        Some(Box::new(Self { rules: rules.clone(), groups, games, values, chosen }))
    }

    /// The index of the game of these rules, if they stand for the part.
    fn game(&mut self, part: Rewritten, budget: &Budget) -> Result<Option<usize>> {
        if let Some(known) = self.games.iter().position(|(text, _)| *text == part.text) {
            return Ok(Some(known));
        }
        let settings = Settings { params: Vec::new(), misere: self.rules.misere };
        let rules = Rules::parse("a part", &part.text, &settings, budget)?;
        for (dropped, turn) in (0..part.least_kept).cartesian_product(0..rules.sides.len().max(1) as u8) {
            if !Evaluator::new(&rules, budget).moves(&State { position: dropped.into(), turn })?.is_empty() {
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
            self.values.clear();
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
        turn: u8,
        budget: &Budget,
    ) -> Result<Option<Int>> {
        let first = &mut self.games[games[0]].1;
        if !self.rules.sides.is_empty() {
            let values =
                self.values.entry(games[0]).or_insert_with(|| PartisanValues::of(vec![first.rules.clone()]));
            return values.outcome(&[Value::sum(parts)], turn, budget);
        } else if self.rules.misere || parts.len() == 1 {
            return first.value(measure, &State::new(Value::sum(parts)), budget).map(Some);
        }
        let mut sum = Int::ZERO;
        // The largest part comes first, so that one table serves them all.
        for (part, &game) in parts.into_iter().zip(games.iter().cycle()).sorted().rev() {
            sum = &sum ^ &self.games[game].1.value(Measure::Grundy, &State::new(part), budget)?;
        }
        Ok(Some(if measure == Measure::Grundy {
            sum
        } else {
            Outcome::Wins.opposite_if(sum.is_zero()).lead()
        }))
    }

    /// `None` where the position is not such a sum.
    fn solve(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let split = match (&self.groups, &state.position) {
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
        let value = unless_faulty(self.of_parts(measure, &games, parts, state.turn, budget))?.flatten();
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
            Measure::Outcome => effort.attempt(budget, |budget| {
                Search::new(&self.rules).outcome_beside(
                    |budget| self.solve(measure, state, budget),
                    state,
                    budget,
                )
            }),
            Measure::Grundy => effort.attempt(budget, |budget| self.solve(measure, state, budget)),
            Measure::Depth | Measure::Score => return Ok(Reply::Declined),
        };
        reply.map(Reply::flatten)
    }
}
