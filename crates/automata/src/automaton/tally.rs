//! Counts the members in a box, and sums a linear term over them, by one walk over the digits.
//!
//! Answers to questions rest on this, but no certificate does.

use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use bouton_budget::Budget;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Automaton;
use crate::diagram::{DEAD, Node};
use crate::{Error, Linear, Result, Var};

/// The values of a term over a finite set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: UBig,
    pub sum: IBig,
    /// `None` for the empty set, as is `max`.
    pub min: Option<IBig>,
    pub max: Option<IBig>,
}

impl Tally {
    fn shifted(&self, by: &IBig) -> Self {
        let shift = |value: &Option<IBig>| value.as_ref().map(|value| value + by);
        Self {
            count: self.count.clone(),
            sum: &self.sum + by * &self.count,
            min: shift(&self.min),
            max: shift(&self.max),
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.min = self.min.take().into_iter().chain(other.min).min();
        self.max = self.max.take().max(other.max);
    }
}

/// A node, and the tracks whose digits so far are those of their lower bound, and of their upper bound.
type Place = (Node, u128, u128);

impl Automaton {
    pub fn is_finite(&self) -> bool {
        self.longest().is_some()
    }

    pub fn has_at_most(&self, members: usize, budget: &Budget) -> Result<bool> {
        Ok(self.tally(&0.into(), None, budget)?.is_some_and(|tally| tally.count <= members.into()))
    }

    /// The most digits that a value of a member has, if there is a most.
    fn longest(&self) -> Option<usize> {
        let diagram = self.diagram.without_leading_zeros();
        let successors = |node| diagram.successors(node).iter().copied().filter(|&next| next != DEAD);
        let mut entries = vec![0u32; diagram.len()];
        let mut open = vec![diagram.root];
        while let Some(node) = open.pop() {
            for next in successors(node) {
                entries[next as usize] += 1;
                open.extend((entries[next as usize] == 1).then_some(next));
            }
        }
        // Nodes are taken once all that enter them are; those on a cycle never are.
        let (mut layer, mut steps) = (vec![diagram.root], 0);
        while !layer.is_empty() {
            let ready = |next: &Node| {
                entries[*next as usize] -= 1;
                entries[*next as usize] == 0
            };
            layer = layer.into_iter().flat_map(successors).filter(ready).collect();
            steps += 1;
        }
        entries.iter().all(|&left| left == 0).then_some((steps - 1) / diagram.tracks.max(1))
    }

    /// Tallies `term`, in which `Var(i)` is track `i`, over the members within one range for each track, or
    /// else over all. `None` if those are infinitely many.
    pub fn tally(
        &self,
        term: &Linear,
        within: Option<&[RangeInclusive<UBig>]>,
        budget: &Budget,
    ) -> Result<Option<Tally>> {
        let tracks = self.arity();
        if within.is_some_and(|ranges| ranges.len() != tracks)
            || term.vars().any(|var| var.0 as usize >= tracks)
        {
            return Err(Error::Malformed(format!("the term or the box does not fit {tracks} tracks")));
        }
        if within.is_some_and(|ranges| ranges.iter().any(RangeInclusive::is_empty)) {
            return Ok(Some(Tally::default()));
        }
        let ends =
            within.into_iter().flatten().flat_map(|range| [range.start().clone(), range.end().clone()]);
        let bounds = self.numeration.word(&ends.collect_vec());
        let Some(length) = within.map(|_| bounds.len() / (2 * tracks.max(1))).or_else(|| self.longest())
        else {
            return Ok(None);
        };
        let tight = if within.is_some() { u128::MAX } else { 0 };
        let value = Some(term.constant().clone());
        let start = Tally { count: UBig::ONE, sum: term.constant().clone(), min: value.clone(), max: value };
        let mut places: FxHashMap<Place, Tally> =
            [((self.diagram.root, tight, tight), start)].into_iter().collect();
        let weights = self.numeration.weights().take(length).collect_vec();
        let mut meter = budget.meter();
        for ((place, weight), track) in weights.iter().rev().enumerate().cartesian_product(0..tracks) {
            let worth = term.coefficient(Var(track as u32)) * weight;
            let bit = 1 << track;
            for ((node, low, high), tally) in std::mem::take(&mut places) {
                meter.spend(self.diagram.radix * (1 + length / 256))?;
                let least = if low & bit != 0 { bounds[2 * (place * tracks + track)] } else { 0 };
                let most = if high & bit != 0 {
                    bounds[2 * (place * tracks + track) + 1]
                } else {
                    (self.diagram.radix - 1) as u8
                };
                for digit in least..=most {
                    let next = self.diagram.follow(node, digit.into());
                    if next == DEAD {
                        continue;
                    }
                    let still = |tracks: u128, bound| if digit == bound { tracks } else { tracks & !bit };
                    let tally = tally.shifted(&(&worth * digit));
                    match places.entry((next, still(low, least), still(high, most))) {
                        Entry::Occupied(entry) => entry.into_mut().merge(tally),
                        Entry::Vacant(entry) => drop(entry.insert(tally)),
                    }
                }
            }
        }
        let mut total = Tally::default();
        places
            .into_iter()
            .filter(|((node, ..), _)| self.diagram.accepts_at(*node))
            .for_each(|(_, tally)| total.merge(tally));
        Ok(Some(total))
    }
}
