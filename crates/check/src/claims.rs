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
use itertools::{Itertools, izip};

use crate::{Certificate, Proved, Refuted, Theory, Trial, points, trial};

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

/// A claim, and the guesses at its running totals.
struct Case<'a> {
    text: &'a str,
    claim: Claim,
    totals: &'a [Automaton],
}

/// Counterexamples are compared by their largest value, and then name by name.
fn order(values: &[UBig]) -> impl Ord + use<> {
    (values.iter().max().cloned(), values.to_vec())
}

impl Theory {
    /// Proves or refutes a claim from the solutions at hand. One that is about nothing, or raises an error, is bad input.
    pub fn judge(&mut self, text: &str, totals: &[Automaton], budget: &Budget) -> Result<Verdict> {
        let case = Case { text, claim: self.rules.claim(text)?, totals };
        let mut periods = self.solutions.iter().cartesian_product([Measure::Outcome, Measure::Grundy]);
        if periods.any(|(solution, of)| solution.period_statement(&self.rules, of).as_deref() == Some(text)) {
            return Ok(Verdict::Proved(Proved(self.certificate(Some(text), &[]))));
        }
        let translation = self.formulas(&case, false, budget)?;
        let open = match self.settle(&case, &translation, budget) {
            Err(reason) if reason.kind() == ErrorKind::Unknown => {
                Open { reason, wants: translation.wants, counterexample: None }
            }
            Ok(Verdict::Open(open)) => open,
            verdict => return verdict,
        };
        if !open.wants.is_empty() || self.translate(&case.claim, totals, budget)?.obstacle.is_none() {
            return Ok(Verdict::Open(open));
        }
        // Bounds on the products in the claim may leave less in doubt.
        match self.formulas(&case, true, budget).and_then(|bounded| self.settle(&case, &bounded, budget)) {
            Ok(Verdict::Open(Open { counterexample, .. })) => {
                Ok(Verdict::Open(Open { counterexample: open.counterexample.or(counterexample), ..open }))
            }
            Err(reason) if matches!(reason.kind(), ErrorKind::Stopped(_)) => {
                Ok(Verdict::Open(Open { reason, ..open }))
            }
            Err(error) if !error.is_input() => Ok(Verdict::Open(open)),
            verdict => verdict,
        }
    }

    /// A claim as formulas, given the solutions and a guess at each of its running totals.
    pub fn translate(
        &self,
        claim: &Claim,
        totals: &[Automaton],
        budget: &Budget,
    ) -> Result<Translation<Statement>> {
        Statement::new(
            &self.rules,
            claim,
            Known { valuations: &self.valuations(budget)?, totals },
            false,
            budget,
        )
    }

    /// The same with the totals checked, and with `fails` and `doubt` in a form that automata can read.
    fn formulas(&mut self, case: &Case, products: bool, budget: &Budget) -> Result<Translation<Statement>> {
        let known = Known { valuations: &self.valuations(budget)?, totals: case.totals };
        let mut translation = Statement::new(&self.rules, &case.claim, known, products, budget)?;
        let Translation { result: Statement { fails, applies, .. }, doubt, inductions, obstacle, .. } =
            &mut translation;
        for induction in inductions {
            if self.decider.is_satisfiable(induction, budget)? {
                return Err(Error::unknown("the automaton for a running total is wrong"));
            }
        }
        *applies = applies.clone() & !doubt.clone();
        let (may_fail, may_hold) = (fails.clone() | doubt.clone(), !fails.clone() | doubt.clone());
        if !is_readable(&may_fail) {
            let may_fail = self.decider.widened(&may_fail, budget)?;
            *fails = if may_fail == Formula::FALSE {
                Formula::FALSE
            } else {
                !self.decider.widened(&may_hold, budget)?
            };
            *doubt = may_fail & !fails.clone();
            obstacle
                .get_or_insert(Error::unknown("automata can only bound products, divisors and vast moduli"));
        }
        Ok(translation)
    }

    fn settle(
        &mut self,
        case: &Case,
        translation: &Translation<Statement>,
        budget: &Budget,
    ) -> Result<Verdict> {
        let Translation { result: statement, doubt, obstacle, wants, .. } = translation;
        let (rules, claim) = (self.rules.clone(), &case.claim);
        let failure =
            self.decider.least(&(statement.fails.clone() & !doubt.clone()), &statement.vars(), budget)?;
        let failure = failure.map(|tracks| statement.values(&tracks));
        let Some(doubts) = self.doubts_before(failure.as_deref(), translation, budget)? else {
            let reason = obstacle.clone().unwrap_or(Error::unknown("the claim may raise an error"));
            return Ok(Verdict::Open(Open { reason, wants: wants.clone(), counterexample: failure }));
        };
        let mut applies = false;
        for values in doubts {
            match trial(&rules, claim, &values, self, budget)? {
                Trial::Fails => return Ok(Verdict::Refuted(self.refutation(case, &values))),
                found => applies |= found == Trial::Holds,
            }
        }
        if let Some(values) = failure {
            self.guard_refutation(claim, &values, budget)?;
            return Ok(Verdict::Refuted(self.refutation(case, &values)));
        }
        if !applies {
            self.find_instance(claim, statement, budget)?;
        }
        if !claim.free.is_empty() || !applies {
            self.guard_proof(claim, budget)?;
        }
        Ok(Verdict::Proved(Proved(self.certificate(Some(case.text), case.totals))))
    }

    /// The values in doubt, in order and as far as the failure if there is one, unless they are too many.
    fn doubts_before(
        &mut self,
        failure: Option<&[UBig]>,
        Translation { result: statement, doubt, .. }: &Translation<Statement>,
        budget: &Budget,
    ) -> Result<Option<Vec<Vec<UBig>>>> {
        if !self.decider.is_satisfiable(doubt, budget)? {
            return Ok(Some(Vec::new()));
        }
        // The variable of an exponent holds a power, which the failure does not bound.
        let largest =
            failure.into_iter().flatten().max().filter(|_| statement.bases.iter().all(Option::is_none));
        let vars = statement.vars();
        let before =
            largest.into_iter().cartesian_product(&vars).map(|(most, var)| var.at_most(most.clone()));
        let doubts = self.decider.compile(&(doubt.clone() & Formula::all(before)), &vars, budget)?;
        Ok(doubts.all_members(MOST_DOUBTS, budget).map_err(undecided)?.map(|doubts| {
            let values = doubts.into_iter().map(|tracks| statement.values(&tracks));
            let earlier =
                values.filter(|values| failure.is_none_or(|failure| order(values) < order(failure)));
            earlier.sorted_by_cached_key(|values| order(values)).collect()
        }))
    }

    /// Fails unless the claim applies to some values outside the doubt.
    fn find_instance(&mut self, claim: &Claim, statement: &Statement, budget: &Budget) -> Result<()> {
        let tries = if is_readable(&statement.applies) { 0 } else { INSTANCE_POINTS };
        for values in points(claim.free.len()).take(tries) {
            if trial(&self.rules.clone(), claim, &values, self, budget)? == Trial::Holds {
                return Ok(());
            }
        }
        let applies = self.decider.widened(&statement.applies, budget)?;
        if !self.decider.is_satisfiable(&applies, budget)? {
            return Err(Error::input(
                "this claim is about nothing: for every value, a premise is false or a question is not about a position",
            ));
        }
        let unsure = || Error::unknown("no values were found that the claim applies to");
        (applies == statement.applies).then_some(()).ok_or_else(unsure)
    }

    /// Checks a counterexample, which has a value for each free name in alphabetical order.
    pub fn refute(
        &mut self,
        text: &str,
        values: &[UBig],
        totals: &[Automaton],
        budget: &Budget,
    ) -> Result<Option<Refuted>> {
        let (rules, case) = (self.rules.clone(), Case { text, claim: self.rules.claim(text)?, totals });
        let fails = values.len() == case.claim.free.len()
            && match trial(&rules, &case.claim, values, self, &budget.child().with_time(TRIAL_TIME)) {
                Ok(found) => found == Trial::Fails,
                Err(error) if error.is_input() => return Err(error),
                Err(_) => {
                    self.fails_by_formulas(&case, values, budget)?
                        || trial(&rules, &case.claim, values, self, budget)? == Trial::Fails
                }
            };
        Ok(fails.then(|| self.refutation(&case, values)))
    }

    /// The formulas settle a claim at values too large for the plain evaluator.
    fn fails_by_formulas(&mut self, case: &Case, values: &[UBig], budget: &Budget) -> Result<bool> {
        budget.check()?;
        let Translation { result: statement, doubt, .. } = self.formulas(case, false, budget)?;
        let here = izip!(statement.vars(), values, &statement.bases).map(|(var, value, base)| {
            match (base, u16::try_from(value)) {
                (None, _) => var.equals(value.clone()),
                (Some(base), Ok(exponent)) => var.equals(UBig::from(*base).pow(exponent.into())),
                (Some(_), Err(_)) => Formula::FALSE,
            }
        });
        Ok(self
            .decider
            .is_satisfiable(&(Formula::all(here) & statement.fails & !doubt), budget)
            .unwrap_or(false))
    }

    fn refutation(&self, Case { text, claim, totals }: &Case, values: &[UBig]) -> Refuted {
        let names = claim.free.iter().map(|slot| claim.body.locals[*slot].clone());
        let counterexample = Some(names.zip(values.iter().map(UBig::to_string)).collect());
        Refuted(Certificate { counterexample, ..self.certificate(Some(text), totals) })
    }
}
