//! Solves a batch of a survey's members, and keeps the rows that are wanted.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_heaps::{Game as HeapGame, Period, Subtraction, Takes, find_period, small_outcome_periods};
use bouton_rules::{Body, Error, Evaluator, Override, Result, Rules, Settings, Value};
use itertools::Itertools;

use super::family::{numbers_in, small_set};
use super::{Member, Row, Survey, Tally};
use crate::Game;

/// The heaps that a member may take unless told otherwise: a few seconds' work at most.
const HEAPS_IF_SUBTRACTING: u64 = 1 << 30;
const HEAPS_IF_BREAKING: u64 = 1 << 16;
const HEAPS_IF_BREAKING_IN_THREE: u64 = 1 << 13;
/// The time for a member whose rules have no shape with a theorem of its own.
const TIME_IF_SHAPELESS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Batch {
    pub rows: Vec<Row>,
    /// The group of each row, where records are kept.
    pub groups: Vec<Value>,
    pub tally: Tally,
}

impl Survey {
    /// The members come with their places in the family.
    pub(super) fn solve(&self, members: &[(u64, Member)], budget: &Budget) -> Result<Batch> {
        budget.check()?;
        let in_lanes = self.solve_in_lanes(members, budget)?;
        let (mut batch, kept) = (Batch::default(), self.leaders_kept());
        // One for the whole batch, since every copy of a budget writes to memory that all threads read.
        let alone = budget.child().with_threads(1).unreported();
        // No row as short as this can be among the top ones.
        let mut outranked = 0;
        for (&(index, ref member), period) in members.iter().zip(in_lanes) {
            let (period, others) = match period {
                Some(_) => (period, Vec::new()),
                None => self.solve_alone(member, &alone).map_err(|error| self.blame(error, member))?,
            };
            (batch.tally.next, batch.tally.games) = (index + 1, batch.tally.games + 1);
            let Some(least) = period else {
                batch.tally.unknown += 1;
                batch.rows.extend(kept.is_none().then(|| Row { index, member: member.clone(), period }));
                continue;
            };
            if self.condition.is_some() || self.group.is_some() {
                let mut locals = member.values();
                locals.extend(
                    others.into_iter().chain([least.preperiod, least.period, least.saltus].map(Value::from)),
                );
                let blame = |error| self.blame(error, member);
                let value = |body: &Body| Evaluator::new(&self.numbers, budget).evaluate(body, &locals);
                let holds = |body: &Body| value(body)?.truth().map_err(|error| error.at(&body.expr.span));
                if !self.condition.as_ref().map_or(Ok(true), holds).map_err(blame)? {
                    continue;
                }
                batch.groups.extend(self.group.as_ref().map(value).transpose().map_err(blame)?);
            }
            batch.tally.matching += 1;
            if least.period > outranked {
                batch.rows.push(Row { index, member: member.clone(), period });
            }
            if let Some(top) = kept.filter(|&top| self.group.is_none() && batch.rows.len() / 2 > top) {
                outranked = batch
                    .rows
                    .select_nth_unstable_by_key(top, Row::rank)
                    .1
                    .period
                    .map_or(0, |least| least.period);
                batch.rows.truncate(top);
            }
        }
        Ok(batch)
    }

    fn blame(&self, error: Error, member: &Member) -> Error {
        let params = self
            .family
            .names()
            .zip(member.values())
            .map(|(name, value)| format!("{name} = {}", value.brief()));
        if error.is_input() {
            error.with_note(format!("in the game with {}", params.format(", ")))
        } else {
            error
        }
    }

    /// The periods of the small subtraction games among the members, and `None` for the others.
    fn solve_in_lanes(&self, members: &[(u64, Member)], budget: &Budget) -> Result<Vec<Option<Period>>> {
        // Lanes know nothing of a limit on heaps, but never go this far.
        let is_unlimited = self.options.heaps.is_none_or(|heaps| heaps >= 1 << 22);
        let Some(takes) = self.takes.filter(|_| !self.options.grundy && is_unlimited) else {
            return Ok(vec![None; members.len()]);
        };
        let word = |(_, member): &(u64, Member)| match member {
            Member::SmallSet(set) => Some(*set),
            Member::Values(values) => small_set(values[0].items().ok()?),
        };
        let words = members.iter().filter_map(word).collect_vec();
        let periods = small_outcome_periods(&words, takes.misere, budget)?;
        if periods.len() == members.len() {
            return Ok(periods);
        }
        let mut periods = periods.into_iter();
        Ok(members.iter().map(|member| word(member).and_then(|_| periods.next()?)).collect())
    }

    /// A member's period if its own budget shows one, and its values of the params that were not given.
    fn solve_alone(&self, member: &Member, batch: &Budget) -> Result<(Option<Period>, Vec<Value>)> {
        let timed = self.options.time_each.map(|time| batch.child().with_time(time));
        let own = timed.as_ref().unwrap_or(batch);
        let solve = || {
            if let Some(game) = self.subtraction_game(member) {
                return Ok((self.heap_period(&game, own)?, Vec::new()));
            }
            let rules = self.rules_of(member, own)?;
            let others = self.others.iter().map(|&param| rules.params[param].value.clone()).collect();
            let period = match bouton_shapes::heap_game(&rules, own)? {
                Some(game) if game.reach() != Takes::ENDLESS => self.heap_period(&game, own)?,
                _ => {
                    let own = own.child().with_time(self.options.time_each.unwrap_or(TIME_IF_SHAPELESS));
                    let options =
                        super::super::PeriodOptions { only: Some(self.measure()), heaps: self.options.heaps };
                    Game::from(rules).period(options, &own)?.least(self.measure())
                }
            };
            Ok::<_, Error>((period, others))
        };
        match solve() {
            Err(error) if error.is_input() => Err(error),
            Ok(solved @ (Some(_), _)) => Ok(solved),
            // A stop of the whole survey says nothing about the member.
            _ => Ok(batch.check().map(|()| (None, Vec::new()))?),
        }
    }

    fn subtraction_game(&self, member: &Member) -> Option<HeapGame> {
        let misere = self.takes?.misere;
        let takes = match member {
            Member::SmallSet(set) => numbers_in(*set).collect(),
            Member::Values(values) => {
                let take = |item: &Value| item.to_u64().filter(|take| (1..Takes::ENDLESS).contains(take));
                values[0].items().ok()?.iter().map(take).collect::<Option<_>>()?
            }
        };
        Some(Subtraction::new(takes, misere).into())
    }

    fn rules_of(&self, member: &Member, budget: &Budget) -> Result<Rules> {
        let fixed = self.rules.params.iter().filter(|param| param.overridden);
        let fixed = fixed.filter(|param| !self.family.names().contains(&param.name.as_str()));
        let params = fixed
            .map(|param| (param.name.as_str(), param.value.clone()))
            .chain(self.family.names().zip(member.values()));
        let params = params.map(|(name, value)| (name.into(), Override::Value(value))).collect();
        let source = &self.rules.span.source;
        Rules::parse(&source.name, &source.text, &Settings { params, misere: self.rules.misere }, budget)
    }

    fn heap_period(&self, game: &HeapGame, budget: &Budget) -> Result<Option<Period>> {
        let usual = match game {
            HeapGame::Subtraction(_) => HEAPS_IF_SUBTRACTING,
            HeapGame::Breaking(game) if game.most_parts() < 3 => HEAPS_IF_BREAKING,
            HeapGame::Breaking(_) => HEAPS_IF_BREAKING_IN_THREE,
        };
        let heaps =
            self.options.heaps.unwrap_or(if self.options.time_each.is_some() { u64::MAX } else { usual });
        Ok(find_period(game, self.measure(), heaps, budget)?
            .and_then(|verified| verified.least(self.measure())))
    }
}
