//! A guess for positions of more numbers than a table can hold.

use bouton_automata::{Compare, Formula, Linear, Predicate, Var};
use bouton_budget::Budget;
use bouton_logic::{Measure, Topic, Valuation};
use bouton_rules::{Error, Outcome, Result};
use itertools::Itertools;

use crate::Prover;

/// The most numbers in a position for which a pattern is looked for in a table.
pub(crate) const MOST_NUMBERS: usize = 7;

/// With this many, Nim is tried first.
pub(crate) const MANY_NUMBERS: usize = 5;

pub(crate) fn too_wide() -> Error {
    Error::unknown(format!(
        "patterns other than Nim's are looked for in positions of up to {MOST_NUMBERS} numbers"
    ))
}

impl Prover {
    /// That the game is Nim on the numbers that win alone, if pairs of numbers bear that out. In a row that always
    /// ascends, the gaps stand for the numbers.
    pub(crate) fn as_nim(&mut self, topic: &Topic, budget: &Budget) -> Result<Valuation> {
        if !matches!(topic.measure, Measure::Outcome | Measure::Grundy) || self.rules.splits() {
            return Err(too_wide());
        }
        let model = self.theory.model(&topic.family, budget)?;
        let (vars, mut least_gap) = (model.vars(), None);
        let row = &vars[..model.names.len()];
        for gap in [0, 1].into_iter().filter(|_| !self.rules.unordered) {
            let ascends =
                Formula::all(row.iter().tuple_windows().map(|(low, high)| (*low + gap).at_most(high)));
            if !self.theory.decider().may_hold(&(model.position.clone() & !ascends), budget)? {
                least_gap = Some(gap);
            }
        }
        let below = |var: Var| {
            least_gap
                .filter(|_| (1..row.len()).contains(&(var.0 as usize)))
                .map(|gap: u64| (Var(var.0 - 1), gap))
        };
        let mut wins = |chosen: &[Var], size: u64| {
            let mut tracks = Vec::new();
            for var in &vars {
                let least = below(*var).map_or(0, |(low, gap)| tracks[low.0 as usize] + gap);
                tracks.push(least + if chosen.contains(var) { size } else { 0 });
            }
            let lead = self.value_at(&Topic { measure: Measure::Outcome, ..topic.clone() }, &tracks, budget);
            lead.ok().flatten().map(|lead| lead == Outcome::Wins.lead()).ok_or_else(too_wide)
        };
        let mut heaps = Vec::new();
        for var in &vars {
            heaps.extend(wins(&[*var], 1)?.then_some(*var));
        }
        let mut pairs = heaps.iter().tuple_windows();
        if heaps.len() < 2
            || !pairs.all(|(one, other)| {
                matches!([wins(&[*one], 2), wins(&[*one, *other], 2)], [Ok(true), Ok(false)])
            })
        {
            return Err(too_wide());
        }
        let value = Var(vars.len() as u32);
        let graph = heaps.iter().fold(value.equals(0), |so_far, heap| {
            let before = so_far.unused_var().max(Var(value.0 + 1));
            let earlier = so_far.substitute(&[(value, before.into())].into());
            let heap = below(*heap).map_or(Linear::from(heap), |(low, gap)| *heap - low - gap);
            Formula::exists([before], earlier & Predicate::Xor.of([before.into(), heap, value.into()]))
        });
        Ok(match Valuation::of_graph(topic.measure, graph, value) {
            Valuation::Outcome { loses, .. } => Valuation::Outcome { loses, draws: Formula::FALSE },
            valuation => valuation,
        })
    }
}
