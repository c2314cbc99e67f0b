//! Compares what the formulas gave with the plain evaluator, on small values, in case they or the automata have a fault.
//!
//! No proof rests on this: it can only reject.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_logic::Family;
use bouton_rules::{Claim, Error, ErrorKind, Evaluator, Int, Result, State};
use dashu_int::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Lemma, Solution, Theory, Trial, by_the_rules, points, trial};

/// How many tuples are compared, and for how long.
const LEMMA_POINTS: usize = 100;
const LEMMA_TIME: Duration = Duration::from_millis(20);
const CLAIM_POINTS: usize = 16;
const CLAIM_TIME: Duration = Duration::from_millis(3);

type Place = (State, Vec<UBig>);

impl Theory {
    /// A small position whose value does not follow from those of its options.
    pub(crate) fn disagreement(&self, solution: &Solution, budget: &Budget) -> Result<Option<Place>> {
        match self.first_disagreement(solution, &budget.child().with_time(LEMMA_TIME)) {
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => Ok(None),
            found => found,
        }
    }

    fn first_disagreement(&self, solution: &Solution, budget: &Budget) -> Result<Option<Place>> {
        let (rules, Lemma { measure, family, .. }) = (&*self.rules, solution.lemma());
        let mut known: FxHashMap<State, Int> = FxHashMap::default();
        let mut value = |state: &State| match (known.get(state), Family::of(rules, state)) {
            (Some(value), _) => Ok(Some(value.clone())),
            (_, Some((own, tracks))) if own == *family => {
                Ok(Some(known.entry(state.clone()).or_insert(solution.value(&tracks, budget)?).clone()))
            }
            _ => Ok(None),
        };
        let arity = family.width(rules) * family.parts + usize::from(!rules.sides.is_empty());
        for tracks in points(arity).take(LEMMA_POINTS) {
            let state = family.state(rules, &tracks.into_iter().map(UBig::from).collect_vec());
            if Evaluator::new(rules, budget).position(state.position.clone())?.as_ref()
                == Some(&state.position)
                && let Some(claimed) = value(&state)?
                && by_the_rules(rules, *measure, &state, &mut value, budget)?
                    .is_ok_and(|found| found != claimed)
            {
                return Ok(Family::of(rules, &state).map(|(_, tracks)| (state, tracks)));
            }
        }
        Ok(None)
    }

    /// Fails if the claim is false of small values.
    pub(crate) fn compare_small(&mut self, claim: &Claim, budget: &Budget) -> Result<()> {
        let small = points(claim.free.len()).take(CLAIM_POINTS);
        self.compare(
            claim,
            small.map(|point| point.into_iter().map(UBig::from).collect()),
            |found| found != Trial::Fails,
            budget,
        )
    }

    /// Fails if the plain evaluator finds something else at one of the points. What takes the plain evaluator long is passed over.
    pub(crate) fn compare(
        &mut self,
        claim: &Claim,
        points: impl IntoIterator<Item = Vec<UBig>>,
        is_expected: impl Fn(Trial) -> bool,
        budget: &Budget,
    ) -> Result<()> {
        let (rules, moment) = (self.rules.clone(), budget.child().with_time(CLAIM_TIME));
        for values in points {
            match trial(&rules, claim, &values, self, &moment) {
                Ok(found) if !is_expected(found) => {
                    return Err(Error::unknown("the automata and the plain evaluator disagree"));
                }
                Err(error) if error.is_input() => return Err(error),
                Err(_) => break,
                Ok(_) => {}
            }
        }
        Ok(())
    }
}
