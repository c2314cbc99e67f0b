//! Whether a claim follows from the lemmas.
//!
//! The claim becomes two formulas: where it fails, and where that is in doubt. It is proved if the first has
//! no solution outside the second, and the plain evaluator clears each of the finitely many values in doubt.
//! Where automata can only bound the formulas, all that lies between the bounds is in doubt.

use std::time::Duration;

use bouton_automata::{Automaton, Compare, Formula};
use bouton_budget::Budget;
use bouton_logic::{Known, Measure, Statement, Translation, Want, is_readable, undecided};
use bouton_rules::{Claim, Error, ErrorKind, Result};
use dashu_int::UBig;

use crate::{Proved, Refuted, Theory, Trial, points, trial};

/// The most values that the plain evaluator is asked to clear.
const MOST_DOUBTS: usize = 1 << 22;
/// How many values are tried for one that a claim applies to, if automata cannot tell.
const INSTANCE_POINTS: usize = 1_000;
/// How long the plain evaluator has for a counterexample, before the formulas are asked.
const TRIAL_TIME: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved(Proved),
    /// By the least counterexample.
    Refuted(Refuted),
    Open(Open),
}

/// A claim that the lemmas do not settle.
#[derive(Clone, Debug)]
pub struct Open {
    pub reason: Error,
    /// What might settle it.
    pub wants: Vec<Want>,
    /// A counterexample before which there are values in doubt.
    pub counterexample: Option<Vec<UBig>>,
}

fn vacuous() -> Error {
    Error::input(
        "this claim is about nothing: for every value, a premise is false or a question is not about a position",
    )
}

impl Theory {
    /// A claim as formulas, given the solutions and a guess at each of its running totals.
    pub fn translate(
        &self,
        claim: &Claim,
        totals: &[Automaton],
        budget: &Budget,
    ) -> Result<Translation<Statement>> {
        Statement::new(&self.rules, claim, Known { valuations: &self.valuations(budget)?, totals }, budget)
    }

    /// The same with the totals checked, and with `fails` and `doubt` in a form that automata can read.
    fn translate_soundly(
        &mut self,
        claim: &Claim,
        totals: &[Automaton],
        products: bool,
        budget: &Budget,
    ) -> Result<Translation<Statement>> {
        let known = Known { valuations: &self.valuations(budget)?, totals };
        let mut translation = Statement::with_products(&self.rules, claim, known, products, budget)?;
        let Translation { result: Statement { fails, applies, .. }, doubt, inductions, .. } =
            &mut translation;
        for induction in inductions {
            if self.decider.is_satisfiable(induction, budget)? {
                return Err(Error::unknown("the automaton for a running total is wrong"));
            }
        }
        *applies = applies.clone() & !doubt.clone();
        if !is_readable(&(fails.clone() | doubt.clone())) {
            let may_fail = self.decider.widened(&(fails.clone() | doubt.clone()), budget)?;
            *fails = match may_fail {
                Formula::Constant(false) => Formula::FALSE,
                _ => !self.decider.widened(&(!fails.clone() | doubt.clone()), budget)?,
            };
            *doubt = may_fail & !fails.clone();
            translation
                .obstacle
                .get_or_insert(Error::unknown("automata can only bound products, divisors and vast moduli"));
        }
        Ok(translation)
    }

    /// Proves or refutes a claim from the solutions at hand. One that is about nothing, or raises an error, is bad input.
    pub fn judge(&mut self, text: &str, totals: &[Automaton], budget: &Budget) -> Result<Verdict> {
        let claim = self.rules.claim(text)?;
        let mut periods = self.solutions.iter().flat_map(|solution| {
            [Measure::Outcome, Measure::Grundy].map(|measure| solution.period_statement(&self.rules, measure))
        });
        if periods.any(|statement| statement.as_deref() == Some(text)) {
            return Ok(Verdict::Proved(Proved(self.certificate(Some(text), &[]))));
        }
        let translation = self.translate_soundly(&claim, totals, false, budget)?;
        let open = match self.settle(text, &claim, &translation, totals, budget) {
            Err(reason) if reason.kind() == ErrorKind::Unknown => {
                Open { reason, wants: translation.wants, counterexample: None }
            }
            Ok(Verdict::Open(open)) => open,
            verdict => return verdict,
        };
        if !open.wants.is_empty() || self.translate(&claim, totals, budget)?.obstacle.is_none() {
            return Ok(Verdict::Open(open));
        }
        // Bounds on the products in the claim may leave less in doubt.
        let bounded = self.translate_soundly(&claim, totals, true, budget);
        match bounded.and_then(|bounded| self.settle(text, &claim, &bounded, totals, budget)) {
            Ok(Verdict::Open(Open { counterexample, .. })) => {
                Ok(Verdict::Open(Open { counterexample: open.counterexample.or(counterexample), ..open }))
            }
            Err(error) if !error.is_input() => Ok(Verdict::Open(open)),
            verdict => verdict,
        }
    }

    fn settle(
        &mut self,
        text: &str,
        claim: &Claim,
        translation: &Translation<Statement>,
        totals: &[Automaton],
        budget: &Budget,
    ) -> Result<Verdict> {
        let (rules, Translation { result: statement, doubt, .. }) = (self.rules.clone(), translation);
        let vars = statement.vars();
        let failure = self.decider.least(&(statement.fails.clone() & !doubt.clone()), &vars, budget)?;
        let failure = failure.map(|tracks| statement.values(&tracks));

        let order = |values: &[UBig]| (values.iter().max().cloned(), values.to_vec());
        let mut applies = false;
        if self.decider.is_satisfiable(doubt, budget)? {
            let largest =
                failure.iter().flatten().max().filter(|_| statement.bases.iter().all(Option::is_none));
            let before = Formula::all(
                largest.iter().flat_map(|largest| vars.iter().map(|var| var.at_most((*largest).clone()))),
            );
            let Some(mut doubts) = self.few_solutions(&(doubt.clone() & before), statement, budget)? else {
                let reason =
                    translation.obstacle.clone().unwrap_or(Error::unknown("the claim may raise an error"));
                return Ok(Verdict::Open(Open {
                    reason,
                    wants: translation.wants.clone(),
                    counterexample: failure,
                }));
            };
            doubts.sort_by_cached_key(|values| order(values));
            for values in doubts
                .iter()
                .take_while(|values| failure.as_ref().is_none_or(|failure| order(values) < order(failure)))
            {
                match trial(&rules, claim, values, self, budget)? {
                    Trial::Fails => {
                        return Ok(Verdict::Refuted(self.refutation(text, claim, values, totals)));
                    }
                    found => applies |= found == Trial::Holds,
                }
            }
        }
        if let Some(values) = failure {
            self.compare(claim, [values.clone()], |found| found == Trial::Fails, budget)?;
            return Ok(Verdict::Refuted(self.refutation(text, claim, &values, totals)));
        }
        if !applies {
            self.find_instance(claim, statement, budget)?;
        }
        if !vars.is_empty() || !applies {
            self.compare_small(claim, budget)?;
        }
        Ok(Verdict::Proved(Proved(self.certificate(Some(text), totals))))
    }

    /// Fails unless the claim applies to some values outside the doubt.
    fn find_instance(&mut self, claim: &Claim, statement: &Statement, budget: &Budget) -> Result<()> {
        for values in
            points(claim.free.len()).take(if is_readable(&statement.applies) { 0 } else { INSTANCE_POINTS })
        {
            if trial(&self.rules.clone(), claim, &values, self, budget)? == Trial::Holds {
                return Ok(());
            }
        }
        let applies = self.decider.widened(&statement.applies, budget)?;
        if !self.decider.is_satisfiable(&applies, budget)? {
            return Err(vacuous());
        }
        let unsure = || Error::unknown("no values were found that the claim applies to");
        (applies == statement.applies).then_some(()).ok_or_else(unsure)
    }

    /// The values of the names at each solution, unless there are too many.
    fn few_solutions(
        &mut self,
        formula: &Formula,
        statement: &Statement,
        budget: &Budget,
    ) -> Result<Option<Vec<Vec<UBig>>>> {
        if statement.bases.is_empty() || *formula == Formula::TRUE {
            return Ok(statement.bases.is_empty().then(|| vec![vec![]]));
        }
        let solutions = self.decider.compile(formula, &statement.vars(), budget)?;
        if solutions
            .tally(&0.into(), None, budget)
            .map_err(undecided)?
            .is_none_or(|tally| tally.count > MOST_DOUBTS.into())
        {
            return Ok(None);
        }
        Ok(Some(
            solutions
                .members(MOST_DOUBTS, budget)
                .map_err(undecided)?
                .iter()
                .map(|tracks| statement.values(tracks))
                .collect(),
        ))
    }

    /// Checks a counterexample, which has a value for each free name in alphabetical order.
    pub fn refute(
        &mut self,
        text: &str,
        values: &[UBig],
        totals: &[Automaton],
        budget: &Budget,
    ) -> Result<Option<Refuted>> {
        let (rules, claim) = (self.rules.clone(), self.rules.claim(text)?);
        if values.len() != claim.free.len() {
            return Ok(None);
        }
        match trial(&rules, &claim, values, self, &budget.child().with_time(TRIAL_TIME)) {
            Ok(found) => {
                return Ok((found == Trial::Fails).then(|| self.refutation(text, &claim, values, totals)));
            }
            Err(error) if error.is_input() => return Err(error),
            Err(_) => budget.check()?,
        }
        // The formulas settle a claim at values too large for the plain evaluator.
        let Translation { result: statement, doubt, .. } =
            self.translate_soundly(&claim, totals, false, budget)?;
        let here =
            statement.vars().into_iter().zip(values).zip(&statement.bases).map(|((var, value), base)| {
                match base {
                    None => var.equals(value.clone()),
                    Some(base) => u16::try_from(value)
                        .map_or(Formula::FALSE, |value| var.equals(UBig::from(*base).pow(value.into()))),
                }
            });
        let shown = self.decider.is_satisfiable(&(Formula::all(here) & statement.fails & !doubt), budget);
        let fails = matches!(shown, Ok(true)) || trial(&rules, &claim, values, self, budget)? == Trial::Fails;
        Ok(fails.then(|| self.refutation(text, &claim, values, totals)))
    }

    fn refutation(&self, text: &str, claim: &Claim, values: &[UBig], totals: &[Automaton]) -> Refuted {
        let named = claim
            .free
            .iter()
            .zip(values)
            .map(|(slot, value)| (claim.body.locals[*slot].clone(), value.to_string()));
        Refuted(crate::Certificate {
            counterexample: Some(named.collect()),
            ..self.certificate(Some(text), totals)
        })
    }
}
