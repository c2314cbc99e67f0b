//! What holds of every position that play can reach from one, and is missing from the rules.
//!
//! Rules seldom say that a counter stays below 6, that a number is never 0 or that a row stays in order. Yet the
//! positions that they let in by that may loop, raise errors or follow no pattern. Each fact that holds at the outset is
//! assumed, and those that some move breaks are weakened or dropped, until the rest keep each other true.

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_budget::Budget;
use bouton_logic::{Family, Model, at};
use bouton_rules::{FieldKind, Result, State};
use dashu_int::UBig;
use itertools::Itertools;

use crate::Prover;
use crate::ranking::scale;
use crate::tables::SMALL_EXTENT;

/// From a number of this many bits, in the position or in the rules, a table may well be out of reach.
pub const LARGE_BITS: usize = 20;
/// With more choices of the small numbers, beside one large number and beside several, bounds make no table narrow.
const MOST_MODES: [u16; 2] = [1 << 10, 1 << 6];
/// A bound that has been raised so often is taken to rise for ever.
const MOST_RAISES: usize = 40;

impl Prover {
    /// Conditions over the fields that hold at `state` and after any moves, where those may help to find a theorem.
    /// They call the fields by these `fields`.
    pub fn invariants(&mut self, state: &State, fields: &[String], budget: &Budget) -> Result<Vec<String>> {
        let rules = self.rules.clone();
        let is_natural =
            rules.fields.iter().all(|field| matches!(field.kind, FieldKind::Natural | FieldKind::List));
        let shape = Family::of(&rules, state).filter(|(family, _)| is_natural && family.parts == 1);
        let Some((family, tracks)) = shape.filter(|_| !self.is_board(&state.position)) else {
            return Ok(Vec::new());
        };
        let model = self.theory.model(&family, budget)?;
        let mut parts = model.steps.iter().flat_map(|step| &step.item.to.parts);
        if !model.is_linear() || parts.any(|part| part.lengths != family.lengths) {
            return Ok(Vec::new());
        }
        let (mut names, mut sizes, mut lengths) = (Vec::new(), Vec::new(), family.lengths.iter());
        let mut facts = Vec::new();
        for (field, name) in rules.fields.iter().zip(fields) {
            let Some(&length) = (field.kind == FieldKind::List).then(|| lengths.next()).flatten() else {
                names.push(name.clone());
                continue;
            };
            sizes.push(format!("len({name}) == {length}"));
            let first = names.len();
            names.extend((0..length).map(|index| format!("{name}[{index}]")));
            for (one, next) in (first..names.len()).tuple_windows() {
                for ((low, high), gap) in [(one, next), (next, one)].into_iter().cartesian_product([0u8, 1]) {
                    let is_in_order = (Var(low as u32) + u32::from(gap)).at_most(Var(high as u32));
                    let text = format!("{} + {gap} <= {}", names[low], names[high]);
                    facts.extend((&tracks[low] + gap <= tracks[high]).then_some((is_in_order, text)));
                }
            }
        }
        let decider = self.theory.decider();
        facts.retain(|(fact, _)| {
            !matches!(decider.is_satisfiable(&(model.position.clone() & !fact.clone()), budget), Ok(false))
        });
        let mut bounds = Vec::new();
        if tracks.iter().chain([&scale(&model)]).any(|number| *number >= UBig::ONE << LARGE_BITS) {
            let may_loop = self.ranking(&family, budget)?.is_none();
            for (var, value) in Var::first(names.len()).into_iter().zip(&tracks) {
                let text = format!("{} > 0", names[var.0 as usize]);
                facts.extend((may_loop && !value.is_zero()).then(|| (var.above(0), text)));
                bounds.extend((*value < SMALL_EXTENT.into()).then(|| (var, value + 1u8)));
            }
            let most = MOST_MODES[usize::from(names.len() > bounds.len() + 1)];
            if bounds.iter().map(|(_, end)| end).product::<UBig>() > most.into() {
                bounds.clear();
            }
        }
        let region = self.weaken(&model, &mut facts, &mut bounds, budget)?;
        let decider = self.theory.decider();
        // Where the rules may raise an error, the formulas need not say what the moves are.
        if decider.is_satisfiable(&(region & model.doubt.clone()), budget)? {
            return Ok(Vec::new());
        }
        let bounds = bounds
            .into_iter()
            .map(|(var, end)| (var.below(end.clone()), format!("{} < {end}", names[var.0 as usize])));
        let mut news = Vec::new();
        for (fact, text) in facts.into_iter().chain(bounds) {
            news.extend(decider.is_satisfiable(&(model.position.clone() & !fact), budget)?.then_some(text));
        }
        Ok(if news.is_empty() { news } else { [sizes, news].concat() })
    }

    /// Drops facts, and raises or drops the ends that tracks stay below, until no move leaves the region that they make.
    fn weaken(
        &mut self,
        model: &Model,
        facts: &mut Vec<(Formula, String)>,
        bounds: &mut Vec<(Var, UBig)>,
        budget: &Budget,
    ) -> Result<Formula> {
        let (decider, end, mut round) = (self.theory.decider(), model.unused_var(), 0);
        loop {
            let below = bounds.iter().map(|(var, end)| var.below(end.clone()));
            let region = Formula::all(facts.iter().map(|(fact, _)| fact.clone()).chain(below));
            let leaves = |is_outside: &dyn Fn(&[Linear]) -> Formula| {
                let steps = model.steps.iter().flat_map(|step| {
                    step.item.to.parts.iter().map(|part| step.some(is_outside(&part.tracks)))
                });
                model.position.clone() & region.clone() & Formula::any(steps)
            };
            let mut is_closed = true;
            for (fact, text) in std::mem::take(facts) {
                let breaks = decider.is_satisfiable(&leaves(&|tracks| !at(&fact, tracks)), budget)?;
                is_closed &= !breaks;
                facts.extend((!breaks).then_some((fact, text)));
            }
            for (var, old) in std::mem::take(bounds) {
                let passes =
                    Formula::exists(model.vars(), leaves(&|tracks| (&tracks[var.0 as usize]).at_least(end)));
                let new = decider.least(&(end.at_least(old.clone()) & !passes), &[end], budget)?;
                let new = new.and_then(|mut ends| ends.pop());
                is_closed &= new.as_ref() == Some(&old);
                let new = new.filter(|new| *new == old || *new <= SMALL_EXTENT.into() && round < MOST_RAISES);
                bounds.extend(new.map(|new| (var, new)));
            }
            if is_closed {
                return Ok(region);
            }
            round += 1;
        }
    }
}
