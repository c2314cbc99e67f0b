//! Misère sums, searched over simplified parts.
//!
//! Each part is replaced by its *form*, the tree of its options, so that parts which play alike are one. Three
//! equalities hold in every misère sum (Conway, *On Numbers and Games*, chapter 12): a part without moves is
//! nothing; two heaps of one cancel; and Nim heaps as the options make the heap of their mex, if one is 0 or 1.
//!
//! A form is *tame* if it and all that follow it have normal and misère values (0, 1), (1, 0) or (k, k). A sum
//! of tame forms plays as misère Nim does: its misère value is its normal one, with the last bit flipped if
//! every part's two values differ (Gurvich and Ho, "On tame, pet, domestic, and miserable impartial games").

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Int, Outcome, Result, Rules, State, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::descent::{Descended, Descent, Known, Recurrence, Step};
use crate::playable::{Edge, Playable};
use crate::valuation::{Options, Valuation, mex};
use crate::{Effort, Engine, Measure, Reply};

type FormId = u32;
/// Ascending forms, with no heap of none and at most one heap of one.
type FormSum = SmallVec<[FormId; 4]>;

const NO_MOVES: FormId = 0;
const HEAP_OF_ONE: FormId = 1;

#[derive(Clone, Copy)]
struct Genus {
    normal: usize,
    /// The misère value, if the form is tame.
    tame: Option<usize>,
    is_nim_heap: bool,
}

/// Every form so far, by its ascending options.
struct Forms(IndexMap<Vec<FormSum>, Genus, FxBuildHasher>);

impl Forms {
    fn new() -> Self {
        let mut forms = Self(IndexMap::default());
        forms.intern(vec![]);
        forms.intern(vec![FormSum::new()]);
        forms
    }

    fn sum(parts: impl IntoIterator<Item = FormId>) -> FormSum {
        let mut sum: FormSum = parts.into_iter().filter(|&form| form != NO_MOVES).collect();
        sum.sort_unstable();
        let ones = sum.iter().take_while(|&&form| form == HEAP_OF_ONE).count();
        sum.drain(..ones / 2 * 2);
        sum
    }

    fn genus(&self, sum: &FormSum) -> Genus {
        let parts = || sum.iter().map(|&form| self.0[form as usize]);
        let normal = parts().fold(0, |sum, part| sum ^ part.normal);
        let swaps = parts().try_fold(true, |swaps, part| Some((part.tame? != part.normal) && swaps));
        Genus {
            normal,
            tame: swaps.map(|swaps| normal ^ usize::from(swaps)),
            is_nim_heap: sum.len() <= 1 && parts().all(|part| part.is_nim_heap),
        }
    }

    fn intern(&mut self, mut options: Vec<FormSum>) -> FormId {
        let genera = options.iter().map(|option| self.genus(option)).collect_vec();
        let normal = mex(&genera.iter().map(|genus| genus.normal).collect_vec());
        let misere = genera.iter().map(|genus| genus.tame).collect::<Option<Vec<_>>>();
        let misere = misere.map(|values| if values.is_empty() { 1 } else { mex(&values) });
        let is_nim_heap = genera.iter().all(|genus| genus.is_nim_heap)
            && genera.iter().map(|genus| genus.normal).min() <= Some(1);
        if is_nim_heap {
            options.retain(|option| self.genus(option).normal < normal);
        }
        options.sort_unstable();
        options.dedup();
        let tame = misere.filter(|&misere| misere == normal || misere + normal == 1);
        self.0.insert_full(options, Genus { normal, tame, is_nim_heap }).0 as FormId
    }
}

impl Playable for Forms {
    type State = FormSum;

    fn options(&self, sum: &FormSum, _: &Budget, edges: &mut Vec<Edge<FormSum>>) -> Result<Option<Outcome>> {
        for (at, &form) in sum.iter().enumerate().dedup_by(|a, b| a.1 == b.1) {
            let (options, _) = self.0.get_index(form as usize).expect("a sum holds interned forms");
            let after =
                |option: &FormSum| Self::sum(sum[..at].iter().chain(&sum[at + 1..]).chain(option).copied());
            edges.extend(options.iter().map(|option| Edge {
                to: after(option),
                points: Int::ZERO,
                again: false,
            }));
        }
        // Most misère losses are normal losses too, so those are tried first.
        edges.sort_by_cached_key(|edge| self.genus(&edge.to).normal);
        Ok(None)
    }

    fn stuck(&self) -> Outcome {
        Outcome::Wins
    }

    fn settled(&self, measure: Measure, sum: &FormSum) -> Option<Int> {
        let misere = self.genus(sum).tame?;
        Some(if measure == Measure::Grundy {
            misere.into()
        } else {
            Outcome::Wins.opposite_if(misere == 0).lead()
        })
    }
}

/// Finds the form of a part from those of its options' parts.
struct Simplification<'a> {
    rules: &'a Arc<Rules>,
    forms: &'a mut Forms,
}

type Unsimplified = (Vec<Edge<State>>, Vec<FormSum>);

impl Recurrence<Value, FormId> for Simplification<'_> {
    type Frame = Unsimplified;

    fn open(&mut self, part: &Value, budget: &Budget) -> Result<Unsimplified> {
        let mut edges = Vec::new();
        self.rules.options(&State::new(part.clone()), budget, &mut edges)?;
        Ok((edges, Vec::new()))
    }

    fn advance(
        &mut self,
        (pending, options): &mut Unsimplified,
        known: &Known<Value, FormId>,
    ) -> Result<Step<Value, FormId>> {
        while let Some(edge) = pending.last() {
            let forms = edge.to.position.parts().iter().map(|part| known.get(part).copied().ok_or(part));
            match forms.process_results(|forms| Forms::sum(forms)) {
                Ok(option) => options.push(option),
                Err(part) => return Ok(Step::Needs(part.clone())),
            }
            pending.pop();
        }
        Ok(Step::Done(self.forms.intern(std::mem::take(options))))
    }
}

pub struct MisereSums {
    rules: Arc<Rules>,
    splits: bool,
    forms: Forms,
    parts: Descent<Value, FormId, Unsimplified>,
    outcomes: Descent<FormSum, Int, Options<FormSum>>,
    nimbers: Descent<FormSum, Int, Options<FormSum>>,
}

impl MisereSums {
    /// The engine, for an impartial misère game that allows sums.
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        (rules.misere && rules.allow_grundy().is_ok()).then(|| -> Box<dyn Engine> {
            let (parts, outcomes, nimbers) = Default::default();
            Box::new(Self {
                rules: rules.clone(),
                splits: rules.splits(),
                forms: Forms::new(),
                parts,
                outcomes,
                nimbers,
            })
        })
    }

    /// `None` where play can loop.
    fn solve(&mut self, measure: Measure, position: &Value, budget: &Budget) -> Result<Option<Int>> {
        let mut forms = Vec::new();
        for part in position.parts() {
            let mut simplification = Simplification { rules: &self.rules, forms: &mut self.forms };
            let Descended::Value(form) = self.parts.solve(&mut simplification, part, usize::MAX, budget)?
            else {
                return Ok(None);
            };
            forms.push(form);
        }
        let values = if measure == Measure::Grundy { &mut self.nimbers } else { &mut self.outcomes };
        let descended = values.solve(
            &mut Valuation { game: &self.forms, measure },
            &Forms::sum(forms),
            usize::MAX,
            budget,
        )?;
        Ok(if let Descended::Value(value) = descended { Some(value) } else { None })
    }
}

impl Engine for MisereSums {
    fn method(&self) -> String {
        "search over simplified parts, since the position is a misère sum".into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        if measure == Measure::Depth || !(self.splits || matches!(state.position, Value::Sum(_))) {
            return Ok(Reply::Declined);
        }
        effort.attempt(budget, |budget| self.solve(measure, &state.position, budget)).map(Reply::flatten)
    }
}
