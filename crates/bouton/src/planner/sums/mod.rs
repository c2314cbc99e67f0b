//! Positions that are sums without saying so: a list of heaps, or fields that never affect each other.
//!
//! The game of each part is written out as rules of its own, so that every method serves it.

mod choices;
mod edits;
mod ending;
mod fields;
mod items;
mod part;
mod records;
pub mod writer;

use std::collections::HashMap;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{FieldKind, Fold, Int, Move, Result, Rules, State, Value};
use bouton_solve::{Effort, Engine, Measure, MovesTo, Reply, Search, within};
use ending::{End, When};
use fields::Groups;
use itertools::Itertools;
use part::Part;

use super::Goal;
use super::options::{moves_in_parts, sought_nimber};
use super::variant::unless_faulty;

/// The games of parts are forgotten when there are more than this.
const MOST_GAMES: usize = 256;

pub struct Sums {
    rules: Arc<Rules>,
    /// `None` where the position is one list.
    groups: Option<Groups>,
    /// What the `reach` line says, if there is one.
    end: Option<End>,
    /// Whether the sum of the parts is in misère play.
    is_misere: bool,
    parts: Vec<Part>,
    /// The indexes of the parts' games, or `None` where that has failed.
    chosen: HashMap<Case, Option<Vec<Choice>>>,
}

/// The index of a part's game, and the lines that its moves stand for.
type Choice = (usize, Arc<[writer::Source]>);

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
        if rules.pick.is_some() || rules.is_scoring() || rules.has_again() || rules.splits() {
            return None;
        }
        let groups = match &rules.fields[..] {
            [field] if matches!(field.kind, FieldKind::List | FieldKind::IntList) => None,
            // A table of a few fields is faster than canonical forms.
            _ => Some(Groups::of(rules).filter(|_| !is_partisan)?),
        };
        let ends_all =
            |end: &End| groups.as_ref().is_none_or(|groups| end.when == When::Zero(groups.changed()));
        let has_no_end = rules.endings.is_empty() || groups.as_ref().is_some_and(Groups::is_one);
        let end = if has_no_end { None } else { Some(End::of(rules).filter(ends_all)?) };
        let is_misere = rules.misere ^ end.is_some_and(|end| end.is_loss);
        if is_partisan && is_misere {
            return None;
        }
        let (parts, chosen) = Default::default();
        Some(Box::new(Self { rules: rules.clone(), groups, end, is_misere, parts, chosen }))
    }

    fn choose(&mut self, case: &Case, budget: &Budget) -> Result<Option<Vec<Choice>>> {
        if self.chosen.len() > MOST_GAMES {
            self.chosen.clear();
            self.parts.clear();
        }
        let written = match case {
            Case::Items(sample) => items::rules_of_one(&self.rules, self.end, sample).map(|part| vec![part]),
            Case::Constants(values) => {
                self.groups.as_ref().and_then(|groups| groups.rules(&self.rules, values))
            }
        };
        let mut choices = Vec::new();
        for written in written.into_iter().flatten() {
            let known = self.parts.iter().position(|part| part.text == written.text);
            if known.is_none() {
                let Some(part) = Part::of(&written, self.end, self.is_misere, budget)? else {
                    return Ok(None);
                };
                self.parts.push(part);
            }
            choices.push((known.unwrap_or(self.parts.len() - 1), written.sources.into()));
        }
        // Misère sums have no xor, and sorting the fields moves numbers from one part to another.
        let needs_one_game = self.is_misere || self.rules.unordered;
        let games = choices.iter().map(|(game, _)| game).unique().count();
        Ok((games == 1 || games > 1 && !needs_one_game).then_some(choices))
    }

    /// Does some work with the games of a case. `None` where there are none, or they turn out to be faulty.
    fn in_case<T>(
        &mut self,
        case: Case,
        budget: &Budget,
        work: impl FnOnce(&mut Self, &[Choice]) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        if !self.chosen.contains_key(&case) {
            let choices = unless_faulty(self.choose(&case, budget))?.flatten();
            self.chosen.insert(case.clone(), choices);
        }
        let Some(choices) = self.chosen[&case].clone() else { return Ok(None) };
        let done = unless_faulty(work(self, &choices))?;
        if done.is_none() {
            self.chosen.insert(case, None);
        }
        Ok(done.flatten())
    }

    fn split(&self, position: &Value, budget: &Budget) -> Option<(Case, Vec<Value>)> {
        match (&self.groups, position) {
            // Where play must end at an empty list, a list of 0s is an exception.
            (None, Value::List(list)) if list.iter().any(|item| *item != Value::from(0)) => {
                items::sample(list).map(|sample| (Case::Items(sample), list.to_vec()))
            }
            (Some(groups), Value::Tuple(fields)) => groups
                .split(fields, &self.rules, budget)
                .map(|(constants, parts)| (Case::Constants(constants), parts)),
            _ => None,
        }
    }

    fn nimbers(&mut self, choices: &[Choice], parts: &[Value], budget: &Budget) -> Result<Vec<Int>> {
        let mut nimbers = vec![Int::ZERO; parts.len()];
        // The largest part comes first, so that one table serves them all.
        for (part, index) in parts.iter().zip(0..).sorted_unstable().rev() {
            let game = &mut self.parts[choices[index % choices.len()].0].game;
            nimbers[index] = game.value(Measure::Grundy, &State::new(part.clone()), budget)?;
        }
        Ok(nimbers)
    }

    /// `None` where the position is not such a sum.
    fn solve(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let Some((case, parts)) = self.split(&state.position, budget) else { return Ok(None) };
        self.in_case(case, budget, |this, choices| {
            if this.is_misere || !this.rules.sides.is_empty() || parts.len() == 1 {
                let sum = State { position: Value::sum(parts), turn: state.turn };
                return this.parts[choices[0].0].value(measure, &sum, budget);
            }
            let sum =
                this.nimbers(choices, &parts, budget)?.iter().fold(Int::ZERO, |sum, nimber| &sum ^ nimber);
            Ok(Some(measure.of_nimber(sum)))
        })
    }

    /// The moves of the parts that are asked for, each with the index of its part.
    fn moves_of_parts(
        &mut self,
        choices: &[Choice],
        parts: &[Value],
        request: &MovesTo,
        budget: &Budget,
    ) -> Result<Option<Vec<(usize, Move)>>> {
        if self.is_misere || parts.len() == 1 {
            let (order, sum) = (
                (0..parts.len()).sorted_by_cached_key(|&index| &parts[index]).collect_vec(),
                Value::sum(parts.to_vec()),
            );
            let request = MovesTo { from: &State::new(sum), labelled: true, ..*request };
            let moves = self.parts[choices[0].0].game.planner.moves_to(&request, budget)?;
            return Ok(
                moves.map(|moves| moves.into_iter().map(|played| (order[played.part], played)).collect())
            );
        }
        let Some(sought) = sought_nimber(request) else { return Ok(None) };
        let nimbers = self.nimbers(choices, parts, budget)?;
        let change = nimbers.iter().fold(sought, |sum, nimber| &sum ^ nimber);
        let wanted = nimbers.iter().map(|nimber| nimber ^ &change).collect_vec();
        let moves = |index: usize, goal: &Goal, limit| {
            let planner = &mut self.parts[choices[index % choices.len()].0].game.planner;
            let search = super::Search { labelled: true, limit, patience: None };
            planner.moves(&State::new(parts[index].clone()), goal, &search, budget)
        };
        moves_in_parts(&nimbers, &wanted, request.limit, moves).map(Some)
    }

    fn moves(&mut self, request: &MovesTo, budget: &Budget) -> Result<Option<Vec<Move>>> {
        let Some((case, parts)) = self.split(&request.from.position, budget) else { return Ok(None) };
        self.in_case(case, budget, |this, choices| {
            let Some(found) = this.moves_of_parts(choices, &parts, request, budget)? else { return Ok(None) };
            let mut moves = Vec::new();
            for (index, Move { line, label, .. }) in found {
                let source = &choices[index % choices.len()].1[line];
                let played =
                    choices::play(&this.rules, source, &label.unwrap_or_default(), index, request, budget)?;
                let Some(played) = played else { return Ok(None) };
                moves.push(played);
            }
            Ok(Some(moves))
        })
    }
}

impl Engine for Sums {
    fn method(&self) -> String {
        let methods = self.parts.iter().flat_map(Part::methods).unique().join("; ");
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

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        // Parts that have no values, or that took too long for the outcome, would be no use now.
        let are_valued = |this: &mut Self| {
            within(Effort::QUICK, budget, |budget| this.solve(request.measure, request.from, budget))
        };
        if !self.rules.sides.is_empty() || are_valued(self)?.flatten().is_none() {
            return Ok(Reply::Declined);
        }
        effort.attempt(budget, |budget| self.moves(request, budget)).map(Reply::flatten)
    }

    fn fold(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        let is_plain_list =
            self.groups.is_none() && self.rules.sides.is_empty() && self.rules.condition.is_none();
        let items =
            (is_plain_list && !self.is_misere).then(|| part::fold_over_sums(fold, &self.rules, budget));
        let Some(items) = items.flatten() else { return Ok(Reply::Declined) };
        let count = |this: &mut Self, budget: &Budget| {
            this.in_case(Case::Items(0.into()), budget, |this, choices| {
                let (game, fold) = (&mut this.parts[choices[0].0].game, Fold { items: &items, ..*fold });
                Ok(bouton_kernels::folder(&game.rules)
                    .fold(&fold, &mut game.planner, Effort::Full, budget)?
                    .answer())
            })
        };
        effort.attempt(budget, |budget| count(self, budget)).map(Reply::flatten)
    }
}
