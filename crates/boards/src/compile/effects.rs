//! What a move does to each bit, in the simplest terms that hold wherever the move is legal.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::diagram::{ALWAYS, Condition, NEVER};
use super::layout::Layout;
use super::lowering::Lowering;
use super::symbolic::{Machine, Outcome};
use crate::program::{Action, Carry, WIDEST, Wide};

/// After so many moves that could not be split into simple ones, it is no longer tried.
const MOST_FAILED_SPLITS: usize = 8;
const FEW_COPIES: usize = 4;

/// An [`Action`] without its guard. Choices with one effect become one action.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Effect {
    wipe: Wide,
    pub toggle: Wide,
    /// Source and destination.
    copies: Vec<(usize, usize)>,
    computed: Vec<(usize, Condition)>,
    pub points: i32,
    pub again: bool,
}

impl Effect {
    pub fn lower(&self, guard: Condition, lowering: &mut Lowering) -> Action<WIDEST> {
        let fixed = lowering.fixed(guard);
        let filled: Wide =
            self.copies.iter().map(|copy| copy.1).chain(self.computed.iter().map(|bit| bit.0)).collect();
        let idle = (self.wipe - filled) & ((fixed.need & self.toggle) | (fixed.forbid - self.toggle));
        let routes =
            self.copies.iter().map(|&(from, to)| ((from / 64, to / 64, (to + 64 - from % 64) % 64), to % 64));
        let carry = |((from, to, rotation), bits): ((_, _, usize), Vec<usize>)| Carry {
            from,
            to,
            rotation: rotation as u32,
            mask: bits.iter().map(|bit| 1 << bit).sum(),
        };
        let (guard, proviso) = lowering.factor(guard);
        Action {
            guard,
            proviso,
            wipe: self.wipe - idle,
            toggle: self.toggle - idle,
            carries: routes.into_group_map().into_iter().map(carry).collect(),
            computed: self.computed.iter().map(|&(bit, holds)| (bit, lowering.test(holds))).collect(),
            points: self.points,
            again: self.again,
        }
    }
}

pub struct Simplifier {
    /// Where each bit is set before a move.
    pub before: Vec<Condition>,
    bit_of: FxHashMap<Condition, usize>,
    variables: Vec<std::ops::Range<usize>>,
    failed_splits: usize,
}

impl Simplifier {
    pub fn new(layout: &Layout, before: Vec<Condition>) -> Self {
        let bit_of = before.iter().copied().zip(0..).collect();
        Self { before, bit_of, variables: layout.variables.clone(), failed_splits: 0 }
    }

    /// The effects of a move after which each bit is set where `after` says, each with where it applies.
    ///
    /// A move whose effect depends on the position is split into cases with fixed effects, if they are few.
    pub fn effects(
        &mut self,
        machine: &mut Machine,
        after: &[Condition],
    ) -> Outcome<Vec<(Condition, Effect)>> {
        let whole = self.effect(machine, after);
        if self.failed_splits < MOST_FAILED_SPLITS && self.varying_bit(&whole).is_some() {
            let mut cases = Vec::new();
            if self.split(machine, after, ALWAYS, &mut cases)? {
                return Ok(cases);
            }
            self.failed_splits += 1;
        }
        Ok(vec![(ALWAYS, whole)])
    }

    /// Whether the cases stayed few.
    fn split(
        &self,
        machine: &mut Machine,
        after: &[Condition],
        so_far: Condition,
        cases: &mut Vec<(Condition, Effect)>,
    ) -> Outcome<bool> {
        let effect = self.effect(machine, after);
        let Some(bit) = self.varying_bit(&effect) else {
            cases.push((so_far, effect));
            return Ok(cases.len() <= after.len() + 16);
        };
        let is_set = machine.diagrams.restrict(after[bit], machine.path);
        for (case, known) in [(is_set, ALWAYS), (!is_set, NEVER)] {
            let (so_far, mut after) = (machine.diagrams.and(so_far, case), after.to_vec());
            after[bit] = known;
            if machine.under(case, |machine| self.split(machine, &after, so_far, cases))? == Some(false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A bit to split on. Copies are split only within one variable, and if they are many, only where nothing
    /// else changes: then the cases of different choices can merge.
    fn varying_bit(&self, effect: &Effect) -> Option<usize> {
        let is_worth_splitting = |&first: &usize| {
            let own: Wide =
                self.variables.iter().filter(|bits| bits.contains(&first)).cloned().flatten().collect();
            (effect.wipe | effect.toggle).is_within(own)
                || effect.copies.len() <= FEW_COPIES && effect.copies.iter().all(|copy| own.has(copy.1))
        };
        let copied = || effect.copies.first().map(|copy| copy.1).filter(is_worth_splitting);
        effect.computed.first().map(|bit| bit.0).or_else(copied)
    }

    fn effect(&self, machine: &mut Machine, after: &[Condition]) -> Effect {
        let mut effect = Effect::default();
        for bits in self.variables.iter().filter(|&bits| after[bits.clone()] != self.before[bits.clone()]) {
            let mut stays = |bit: usize| {
                after[bit] == self.before[bit] || {
                    let same = machine.diagrams.iff(after[bit], self.before[bit]);
                    machine.must(same)
                }
            };
            let staying = bits.clone().map(&mut stays).collect_vec();
            if staying.iter().all(|&stays| stays) {
                continue;
            }
            for (bit, stays) in bits.clone().zip(staying) {
                let simple = machine.diagrams.restrict(after[bit], machine.path);
                let source = |holds: Condition| self.bit_of.get(&holds).copied();
                let copy = [after[bit], simple].into_iter().find_map(|holds| {
                    source(holds)
                        .map(|from| (from, false))
                        .or_else(|| source(!holds).map(|from| (from, true)))
                });
                // A variable that is given a value is written whole, so that all the ways to that value merge.
                let (wipes, toggles) = match copy {
                    _ if simple <= ALWAYS => (true, simple == ALWAYS),
                    _ if stays => (false, false),
                    Some((from, negated)) => {
                        effect.copies.extend((from != bit).then_some((from, bit)));
                        (from != bit, negated)
                    }
                    None => {
                        effect.computed.push((bit, simple));
                        (true, false)
                    }
                };
                effect.wipe |= Wide::only(bit).when(wipes);
                effect.toggle |= Wide::only(bit).when(toggles);
            }
        }
        effect
    }
}
