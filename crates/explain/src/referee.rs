//! Puts the steps of an argument to the checker, and keeps the record of those that it verified.

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::Budget;
use bouton_check::Proved;
use bouton_prove::{Decision, Prover};
use bouton_rules::{Connective, Result, Rules};
use rustc_hash::FxHashMap;

use crate::term::{Op, Term};

/// How long one step may take. An explanation does without a step that takes longer.
const STEP_TIME: Duration = Duration::from_secs(3);

/// A value for each free name of a claim. It is empty if the claim is not known to be false, or only past 64 bits.
pub type Counterexample = Vec<(Term, i64)>;

/// The values that a counterexample gives to these names, if it has them all.
pub fn point(counterexample: &Counterexample, names: &[Term]) -> Option<Vec<i64>> {
    names
        .iter()
        .map(|name| counterexample.iter().find(|(own, _)| own == name).map(|(_, value)| *value))
        .collect()
}

pub struct Referee<'a> {
    pub prover: &'a mut Prover,
    pub rules: Arc<Rules>,
    pub budget: &'a Budget,
    /// The claims that arguments have rested on so far.
    pub steps: Vec<String>,
    verdicts: FxHashMap<Term, std::result::Result<Proved, Counterexample>>,
}

/// The result of work that an explanation can do without. It fails only if the whole budget is spent.
pub fn attempt<T>(budget: &Budget, work: impl FnOnce(&Budget) -> Result<T>) -> Result<Option<T>> {
    let time = STEP_TIME.min(budget.time_share(0.5));
    match work(&budget.child().with_time(time)) {
        Ok(done) => Ok(Some(done)),
        Err(_) => Ok(budget.check().map(|()| None)?),
    }
}

impl<'a> Referee<'a> {
    pub fn new(prover: &'a mut Prover, budget: &'a Budget) -> Self {
        Self {
            rules: prover.theory().rules().clone(),
            prover,
            budget,
            steps: Vec::new(),
            verdicts: FxHashMap::default(),
        }
    }

    /// The checker's proof of a claim, from the solutions at hand.
    pub fn judge(&mut self, claim: &Term) -> Result<std::result::Result<Proved, Counterexample>> {
        if let Some(known) = self.verdicts.get(claim) {
            return Ok(known.clone());
        }
        let theory = self.prover.theory();
        let verdict = attempt(self.budget, |budget| {
            match (theory.judge(&claim.to_string(), &[], budget), claim.shape()) {
                // The checker refuses an implication whose premise never holds, which as a step is simply true.
                (Err(error), Some((Op::Logic(Connective::Implies), [premise, then]))) if error.is_input() => {
                    theory.judge(&(!premise.clone() | then).to_string(), &[], budget)
                }
                (verdict, _) => verdict,
            }
        })?;
        let verdict = match verdict {
            Some(bouton_check::Verdict::Proved(proved)) => Ok(proved),
            Some(bouton_check::Verdict::Refuted(refuted)) => {
                let values = refuted
                    .counterexample()
                    .iter()
                    .map(|(name, value)| Some((Term::name(name), value.parse().ok()?)));
                Err(values.collect::<Option<_>>().unwrap_or_default())
            }
            _ => Err(Vec::new()),
        };
        self.verdicts.insert(claim.clone(), verdict.clone());
        Ok(verdict)
    }

    /// `None` if the checker verifies all the claims, which then go on the record.
    pub fn failure(&mut self, claims: &[Term]) -> Result<Option<Counterexample>> {
        let mut texts = Vec::new();
        for claim in claims.iter().filter(|claim| **claim != Term::TRUE) {
            match self.judge(claim)? {
                Ok(proved) => texts.extend(proved.statement().map(String::from)),
                Err(counterexample) => return Ok(Some(counterexample)),
            }
        }
        self.steps.extend(texts);
        Ok(None)
    }

    pub fn verifies(&mut self, claims: &[Term]) -> Result<bool> {
        Ok(self.failure(claims)?.is_none())
    }

    /// The same, letting the prover first look for whatever solutions the claims need.
    pub fn decides(&mut self, claims: &[Term]) -> Result<bool> {
        for claim in claims.iter().map(Term::to_string) {
            let decision = attempt(self.budget, |budget| self.prover.decide(&claim, budget))?;
            if !matches!(decision, Some(Decision::Proved(_))) {
                return Ok(false);
            }
        }
        self.steps.extend(claims.iter().map(Term::to_string));
        Ok(true)
    }
}
