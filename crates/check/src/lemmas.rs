//! Whether a lemma holds.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bouton_budget::Budget;
use bouton_heaps::Verified;
use bouton_logic::{Family, Measure, Model, Obligation, Valuation};
use bouton_rules::{Error, Result, State};
use dashu_int::UBig;
use itertools::Itertools;

use crate::solution::{Expression, Values};
use crate::{Evidence, Lemma, Solution, Termination, Theory};

/// Why a lemma does not hold.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub reason: String,
    /// The least position that shows it, with its tracks.
    pub place: Option<(State, Vec<UBig>)>,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.reason)?;
        self.place.as_ref().map_or(Ok(()), |(state, _)| write!(f, ", at {}", state.position.brief()))
    }
}

pub(crate) type Admission<T = ()> = Result<Result<T, Flaw>>;

pub(crate) fn flawed<T>(reason: &str) -> Admission<T> {
    Ok(Err(Flaw { reason: reason.into(), place: None }))
}

impl Theory {
    /// Checks a lemma, and keeps it if it holds. An error means that it is malformed or could not be decided.
    pub fn admit(&mut self, lemma: Lemma, budget: &Budget) -> Admission {
        match lemma.evidence.clone() {
            Evidence::Automaton { termination, .. }
            | Evidence::Cycle { termination, .. }
            | Evidence::Formula { termination, .. } => self.admit_by_induction(lemma, &termination, budget),
            Evidence::Period { .. } if lemma.family != Family::default() => {
                flawed("a period is about one heap")
            }
            Evidence::Period { of, period } => {
                let Some(game) = self.heap_game(budget)? else {
                    return flawed("the rules are not a game on one heap");
                };
                match bouton_heaps::verify(game, of, period, budget)? {
                    bouton_heaps::Verdict::Holds(verified) => self.admit_verified(lemma, verified, budget),
                    bouton_heaps::Verdict::Fails { heap } => flawed(&format!("the period fails at {heap}")),
                    bouton_heaps::Verdict::NoTheorem => flawed("no theorem covers such a period"),
                }
            }
            Evidence::Dynamic(dynamic) => self.admit_dynamic(lemma, dynamic, budget),
            Evidence::Maximum(maximum) => self.admit_maximum(lemma, maximum, budget),
            Evidence::Exhaustion => {
                let values = self.exhausted(&lemma.topic(), budget)?;
                self.keep(Solution::new(lemma, values), budget)
            }
        }
    }

    /// What a lemma by an automaton, a cycle or a formula says, whether or not it is true.
    pub fn proposed(&mut self, lemma: &Lemma, budget: &Budget) -> Result<Valuation> {
        Ok(self.unchecked(lemma, budget)?.valuation(budget)?.expect("only a period can be too long"))
    }

    fn unchecked(&mut self, lemma: &Lemma, budget: &Budget) -> Result<Solution> {
        let (model, is_graph) = (self.model(&lemma.family, budget)?, lemma.measure != Measure::Outcome);
        let (tracks, turns) = (model.vars().len(), self.rules.sides.len().max(1));
        let values = match lemma.evidence.clone() {
            Evidence::Automaton { values, draws, base, .. }
                if values.arity() == tracks + usize::from(is_graph)
                    && draws.as_ref().is_none_or(|draws| !is_graph && draws.arity() == tracks)
                    && base.is_none_or(|base| lemma.measure == Measure::Grundy && base > 1) =>
            {
                Values::Automata { values, draws, base }
            }
            // There is one track, and one more for the turn if there are two.
            Evidence::Cycle { values, .. } if tracks == turns && values.preperiod < values.values.len() => {
                Values::Cycle { sequence: Arc::new(values), turns }
            }
            Evidence::Formula { values, .. } if lemma.family == Family::default() => {
                Values::Formula(self.formula(lemma.measure, &values, budget)?)
            }
            _ => return Err(Error::unknown("the lemma does not fit the positions")),
        };
        Ok(Solution::new(lemma.clone(), values))
    }

    /// Reads an expression over the fields, which must raise no error at any position.
    pub(crate) fn formula(&mut self, measure: Measure, text: &str, budget: &Budget) -> Result<Expression> {
        let (rules, model) = (self.rules.clone(), self.model(&Family::default(), budget)?);
        let body = rules.expression(text, &model.names.iter().map(String::as_str).collect_vec())?;
        let (valuation, doubt) =
            model.valuation(&rules, measure, &body.expr, &(0..model.names.len()).collect_vec(), budget)?;
        if self.decider.may_hold(&doubt, budget)? {
            return Err(Error::unknown("the formula may raise an error"));
        }
        Ok(Expression { rules, body, valuation })
    }

    fn admit_by_induction(&mut self, lemma: Lemma, termination: &Termination, budget: &Budget) -> Admission {
        let (model, valuation) = (self.model(&lemma.family, budget)?, self.proposed(&lemma, budget)?);
        let mut obligations = model.obligations(&valuation)?;
        let ranking = model.ranking(&self.rules, termination.ranking(), budget)?;
        let key = (lemma.family.clone(), termination.ranking().to_vec());
        match termination {
            Termination::EveryMove(_) if self.terminating.contains(&key) => {}
            Termination::EveryMove(_) => {
                if let Some(flaw) =
                    self.flaw(&model, [vec![model.safety()], model.termination(&ranking)?].concat(), budget)?
                {
                    return Ok(Err(flaw));
                }
                self.terminating.insert(key);
            }
            Termination::EveryRound(_) => {
                obligations.insert(0, model.safety());
                obligations.extend(model.progress(&valuation, &ranking)?);
            }
        }
        match self.flaw(&model, obligations, budget)? {
            Some(flaw) => Ok(Err(flaw)),
            None => self.unchecked(&lemma, budget).and_then(|solution| self.keep(solution, budget)),
        }
    }

    /// The first obligation that is not met.
    pub fn flaw(
        &mut self,
        model: &Model,
        obligations: Vec<Obligation>,
        budget: &Budget,
    ) -> Result<Option<Flaw>> {
        for Obligation { name, failure } in obligations {
            let failure = self.decider.widened(&failure, budget)?;
            if self.decider.is_satisfiable(&failure, budget)? {
                let tracks = self.decider.least(&failure, &model.vars(), budget)?;
                let place = tracks.map(|tracks| (model.family.state(&self.rules, &tracks), tracks));
                return Ok(Some(Flaw { reason: name, place }));
            }
        }
        Ok(None)
    }

    /// Keeps a period that has been verified already, for Grundy values if it has them and the rules do.
    pub fn admit_period(&mut self, verified: &Verified, budget: &Budget) -> Admission {
        use bouton_heaps::Measure::{Grundy, Outcome};
        let of = if verified.least(Grundy).is_some() { Grundy } else { Outcome };
        let measure = if of == Grundy && self.rules.allow_grundy().is_ok() {
            Measure::Grundy
        } else {
            Measure::Outcome
        };
        let Some(period) = verified.least(of) else { return flawed("no period was verified") };
        self.admit_verified(
            Lemma::new(&measure.into(), Evidence::Period { of, period }),
            verified.clone(),
            budget,
        )
    }

    fn admit_verified(&mut self, lemma: Lemma, verified: Verified, budget: &Budget) -> Admission {
        let is_this_game = self.heap_game(budget)? == Some(verified.game());
        let is_allowed = lemma.measure == Measure::Outcome
            || lemma.measure == Measure::Grundy && self.rules.allow_grundy().is_ok();
        let solution = Solution::new(lemma, Values::Heaps { verified, beginning: OnceLock::new() });
        let Lemma { measure, family, .. } = solution.lemma();
        match solution.period(*measure) {
            Some(period) if is_this_game && is_allowed && *family == Family::default() => {
                // The values of a long period are not kept, and computing them again would double the work.
                if period.preperiod + period.period > 1 << 20 {
                    self.solutions.push(solution);
                    return Ok(Ok(()));
                }
                self.keep(solution, budget)
            }
            _ => flawed("the period is about another game or another measure"),
        }
    }

    /// Keeps a solution that has passed, unless the guard objects.
    pub(crate) fn keep(&mut self, solution: Solution, budget: &Budget) -> Admission {
        let Some(place) = self.disagreement(&solution, budget)? else {
            self.solutions.push(solution);
            return Ok(Ok(()));
        };
        Ok(Err(Flaw { reason: "it disagrees with the plain evaluator".into(), place: Some(place) }))
    }
}
