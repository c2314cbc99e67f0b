//! Compares what the formulas gave with the plain evaluator, on small values, in case they or the automata have a fault.
//!
//! No proof rests on this: it can only reject.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_logic::Family;
use bouton_rules::{Claim, Error, ErrorKind, Evaluator, Int, Result, State};
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use crate::{Flaw, Lemma, Solution, Theory, Trial, by_the_rules, points, trial};

/// How many tuples are compared, and for how long.
const LEMMA_POINTS: usize = 100;
const LEMMA_TIME: Duration = Duration::from_millis(20);
const CLAIM_POINTS: usize = 16;
const CLAIM_TIME: Duration = Duration::from_millis(3);
/// The values of a longer period are not kept, and computing them again would double the work.
const MOST_PERIOD: u64 = 1 << 20;

fn small_points(arity: usize, count: usize) -> impl Iterator<Item = Vec<UBig>> {
    points(arity).take(count).map(|point| point.into_iter().map(UBig::from).collect())
}

impl Theory {
    /// Objects to a small position whose value does not follow from those of its options.
    pub(crate) fn guard_lemma(&self, solution: &Solution, budget: &Budget) -> Result<Result<(), Flaw>> {
        let period = solution.period(solution.lemma().measure);
        if period.is_some_and(|least| least.preperiod + least.period > MOST_PERIOD) {
            return Ok(Ok(()));
        }
        let reason = "it disagrees with the plain evaluator".into();
        match self.disagreement(solution, &budget.child().with_time(LEMMA_TIME)) {
            Ok(place @ Some(_)) => Ok(Err(Flaw { reason, place })),
            Err(error) if !matches!(error.kind(), ErrorKind::Stopped(_)) => Err(error),
            _ => Ok(Ok(())),
        }
    }

    fn disagreement(&self, solution: &Solution, budget: &Budget) -> Result<Option<(State, Vec<UBig>)>> {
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
        for tracks in small_points(arity, LEMMA_POINTS) {
            let state = family.state(rules, &tracks);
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

    /// Fails if a claim that was proved is false of small values.
    pub(crate) fn guard_proof(&mut self, claim: &Claim, budget: &Budget) -> Result<()> {
        self.compare(
            claim,
            small_points(claim.free.len(), CLAIM_POINTS),
            |found| found != Trial::Fails,
            budget,
        )
    }

    /// Fails if a counterexample is not one.
    pub(crate) fn guard_refutation(&mut self, claim: &Claim, values: &[UBig], budget: &Budget) -> Result<()> {
        self.compare(claim, [values.to_vec()], |found| found == Trial::Fails, budget)
    }

    /// What takes the plain evaluator long is passed over.
    fn compare(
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

#[cfg(test)]
mod tests;
