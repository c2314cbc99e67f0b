//! Two theorems on one heap, from which a move takes any number from 1 up to a limit.

use std::sync::{Mutex, PoisonError};

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_budget::Budget;
use bouton_logic::{Measure, Place, Valuation, at, is_readable};
use bouton_rules::{Int, Outcome, Result};
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use serde::{Deserialize, Serialize};

use super::induction::Expression;
use super::{Admission, flawed};
use crate::solution::Values;
use crate::{Lemma, Solution, Theory};

/// Schwenk's theorem: a take of `k` allows a reply of up to `f(k) = factor · k + offset`, which is at least `k`.
///
/// The first term is 1, and each next one is the last plus the least term `t` with `f(t)` at least the last. Taking
/// the largest term that fits, again and again, writes a heap as the one sum of terms in which each is above `f` of
/// the one below. The player to move wins just if the least of them may be taken: that leaves the next one out of
/// reach, and after any smaller take the reply can take the new least term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dynamic {
    /// The track that holds the heap.
    pub heap: usize,
    /// An expression over the fields: the most that may be taken.
    pub limit: String,
    pub factor: u32,
    pub offset: i32,
}

/// Levine's theorem on Maximum Nim: no other field changes, and one more on the heap raises the limit by 0 or 1.
///
/// A heap and its options have the Grundy values from 0 to its limit, once each. So where the limit has just risen it
/// is the value, and elsewhere the value is that of the heap that has just gone out of reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Maximum {
    /// As in [`Dynamic`], but the limit is never above the heap.
    pub heap: usize,
    pub limit: String,
}

/// One move, as terms.
struct Take {
    heap: Linear,
    take: Var,
    /// The limit before the move and after it.
    limits: [Var; 2],
    keeps_other_fields: Formula,
}

impl Theory {
    pub(super) fn by_schwenk(
        &mut self,
        lemma: &Lemma,
        dynamic: &Dynamic,
        budget: &Budget,
    ) -> Admission<Solution> {
        let Dynamic { factor, offset, .. } = *dynamic;
        let never_shrinks = factor > 0 && i64::from(factor) + i64::from(offset) > 0;
        if lemma.topic() != Measure::Outcome.into() || !never_shrinks {
            return flawed("Schwenk's theorem does not apply");
        }
        let follows = |Take { heap, take, limits: [_, next], .. }| {
            let (reply, left) = (&(take * factor + offset), &(heap - take));
            next.equals(reply) | (next.at_least(left) & reply.at_least(left))
        };
        let limit = self.limit_of_takes(dynamic.heap, &dynamic.limit, follows, budget)?;
        let values = |limit| Schwenk { dynamic: dynamic.clone(), limit, terms: Mutex::default() };
        Ok(limit.map(|limit| Solution::new(lemma, values(limit))))
    }

    pub(super) fn by_levine(
        &mut self,
        lemma: &Lemma,
        maximum: &Maximum,
        budget: &Budget,
    ) -> Admission<Solution> {
        if lemma.topic() != Measure::Grundy.into() || self.rules.allow_grundy().is_err() {
            return flawed("Levine's theorem does not apply");
        }
        let follows = |Take { heap, take, limits: [own, next], keeps_other_fields }| {
            let is_regular = next.at_most(own) & own.at_most(next + 1);
            keeps_other_fields
                & own.at_most(&heap)
                & next.at_most(heap - take)
                & take.equals(1).implies(is_regular)
        };
        let limit = self.limit_of_takes(maximum.heap, &maximum.limit, follows, budget)?;
        Ok(limit.map(|limit| Solution::new(lemma, Levine { heap: maximum.heap, limit })))
    }

    /// The limit, if the moves are just the takes up to it, each of them `follows` a rule, and who cannot take loses.
    fn limit_of_takes(
        &mut self,
        track: usize,
        limit: &str,
        follows: impl Fn(Take) -> Formula,
        budget: &Budget,
    ) -> Admission<Expression> {
        let (model, limit) =
            (self.model(&Default::default(), budget)?, self.expression(Measure::Grundy, limit, budget)?);
        let rules = &self.rules;
        let is_plain = model.steps.iter().all(|step| step.item.to.parts.len() == 1)
            && rules.sides.is_empty()
            && !(rules.has_again() || rules.is_scoring() || rules.misere);
        let (Valuation::Grundy { graph, base: None }, Some(heap), true) =
            (&limit.valuation, model.place.parts[0].tracks.get(track), is_plain)
        else {
            return flawed("the rules are not those of one heap with a limit");
        };
        let [own, next, take] = [0, 1, 2].map(|after| Var(model.unused_var().0 + after));
        let allows = |place: &Place, most: Var| at(graph, model.tracks(place).iter().chain([&most.into()]));
        let is_allowed = take.at_least(1) & take.at_most(own) & take.at_most(heap);
        let takes = |to: &Place| take.equals(heap - &to.parts[0].tracks[track]);
        let strays = model.steps.iter().map(|step| {
            let to = &step.item.to;
            let others =
                model.vars().into_iter().zip(model.tracks(to)).filter(|(var, _)| var.0 as usize != track);
            let keeps_other_fields = Formula::all(others.map(|(before, after)| before.equals(after)));
            let is_right = is_allowed.clone()
                & follows(Take { heap: heap.clone(), take, limits: [own, next], keeps_other_fields });
            // A position has one limit, so both say the same. Bounds need the first, and vast factors the second.
            step.some(match is_readable(graph) {
                false => {
                    Formula::exists([next], allows(to, next) & !Formula::exists([take], takes(to) & is_right))
                }
                true => !Formula::exists([take, next], takes(to) & allows(to, next) & is_right),
            })
        });
        let is_offered = Formula::any(model.steps.iter().map(|step| step.some(takes(&step.item.to))));
        let limited = |failure: Formula| Formula::exists([own], allows(&model.place, own) & failure);
        let obligations = vec![
            model.safety(),
            model.obligation(
                "the game ends in another way",
                model.ends_with(|ending| ending != Outcome::Loses),
            ),
            model.obligation("a position has no limit", !limited(Formula::TRUE)),
            model.obligation("a move is not a take within the limit", limited(Formula::any(strays))),
            model.obligation("a take is missing", limited(Formula::exists([take], is_allowed & !is_offered))),
        ];
        Ok(self.flaw(&model, obligations, budget)?.map_or(Ok(limit), Err))
    }
}

#[derive(Debug)]
struct Levine {
    heap: usize,
    limit: Expression,
}

impl Values for Levine {
    fn value(&self, _: Measure, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        let mut tracks = tracks.to_vec();
        loop {
            budget.check()?;
            let most = self.limit.at(&tracks, budget)?;
            if most.is_zero() || tracks[self.heap].is_zero() {
                return Ok(Int::ZERO);
            }
            tracks[self.heap] -= 1u8;
            if self.limit.at(&tracks, budget)? < most {
                return Ok(most);
            }
            tracks[self.heap] -= most.to_big().unsigned_abs();
        }
    }
}

#[derive(Debug)]
struct Schwenk {
    dynamic: Dynamic,
    limit: Expression,
    /// The terms so far, in ascending order.
    terms: Mutex<Vec<UBig>>,
}

impl Schwenk {
    fn written(&self, heap: &UBig, budget: &Budget) -> Result<Vec<UBig>> {
        let (mut terms, mut meter) =
            (self.terms.lock().unwrap_or_else(PoisonError::into_inner), budget.meter());
        let reply = |take: &UBig| IBig::from(take * self.dynamic.factor) + self.dynamic.offset;
        while terms.last().is_none_or(|last| last < heap) {
            meter.spend(64)?;
            let next =
                |last: &UBig| last + &terms[terms.partition_point(|term| reply(term) < *last.as_ibig())];
            let next = terms.last().map_or(UBig::ONE, next);
            terms.push(next);
        }
        let (mut rest, mut sum) = (heap.clone(), Vec::new());
        while let Some(term) = terms[..terms.partition_point(|term| *term <= rest)].last() {
            rest -= term;
            sum.push(term.clone());
        }
        Ok(sum)
    }
}

impl Values for Schwenk {
    fn value(&self, _: Measure, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        let (terms, limit) =
            (self.written(&tracks[self.dynamic.heap], budget)?, self.limit.at(tracks, budget)?);
        let wins = terms.last().is_some_and(|least| *least.as_ibig() <= limit.to_big());
        Ok(Outcome::Loses.opposite_if(wins).lead())
    }
}

impl Solution {
    /// Under Schwenk's theorem: the terms that add up to a heap, in descending order.
    pub fn terms(&self, heap: &UBig, budget: &Budget) -> Result<Vec<UBig>> {
        self.values::<Schwenk>().map_or(Ok(Vec::new()), |schwenk| schwenk.written(heap, budget))
    }
}
