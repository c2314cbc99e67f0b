//! Proving, and checking certificates.

mod narrowed;
mod provers;
mod report;

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use bouton_budget::Budget;
pub use bouton_check::{Certificate, Proved};
use bouton_check::{Checked, Verdict};
use bouton_explain::Reading;
use bouton_logic::{Family, Topic};
pub use bouton_prove::Observation;
use bouton_prove::{Decision, Prover, SharedProver};
use bouton_rules::{Error, Result, Rules};
use bouton_solve::Engine;
pub use report::{Proof, Status};

use self::provers::Provers;
use crate::Game;
use crate::planner::Planner;

/// How long a proof is looked for under a budget without a time limit.
pub const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// How long a certificate is checked under a budget without a time limit.
pub const CHECK_TIME: Duration = Duration::from_secs(60);
/// The memory that it takes to read a certificate, for each byte of its text.
const MEMORY_PER_BYTE: usize = 8;
/// The share of the time that is kept for saying what was seen, where no solution is found.
const OBSERVATION_SHARE: f32 = 0.05;

/// What has been proved about one game, shared between `prove` and the planner.
pub(crate) struct Theorems {
    prover: SharedProver,
    rules: Arc<Rules>,
}

fn prover_for(rules: &Arc<Rules>) -> SharedProver {
    SharedProver::new(Prover::new(rules.clone(), |rules| Box::new(Planner::new(rules, None))))
}

impl Theorems {
    pub fn new(rules: &Arc<Rules>) -> Self {
        Self { prover: prover_for(rules), rules: rules.clone() }
    }

    /// `None` if no theorem could ever answer one of the planner's questions.
    pub fn engine(&self) -> Option<Box<dyn Engine>> {
        self.rules.pick.is_none().then(|| Box::new(Provers::new(&self.rules, self.prover.clone())) as _)
    }

    /// The planner cannot be asked anything while this is held.
    pub fn prover(&self) -> MutexGuard<'_, Prover> {
        self.prover.lock()
    }
}

/// The budget, with the default time limit if it has none.
pub(crate) fn limited(budget: &Budget) -> Budget {
    budget.child().with_time(budget.time_left().unwrap_or(DEFAULT_TIME))
}

impl Game {
    /// Proves or refutes a claim. It fails only if the claim or the rules are bad input.
    pub fn prove_claim(&mut self, claim: &str, budget: &Budget) -> Result<Proof> {
        let decision = self.theorems.prover().decide(claim, &limited(budget))?;
        Ok(match decision {
            Decision::Proved(proved) => Proof::proved(&proved, &self.rules),
            Decision::Refuted { refuted, is_least } => {
                Proof { is_least: Some(is_least), ..Proof::refuted(&refuted, &self.rules) }
            }
            Decision::Unknown { reason, tried_below } => Proof {
                claim: Some(claim.into()),
                tried_below: Some(tried_below),
                ..Proof::unknown(&reason, &self.rules)
            },
        })
    }

    /// Finds the lost positions, or the Grundy values, of every size, and proves them. A game for points gets its
    /// scores. A game whose positions are lists or sets is solved from its `start`.
    pub fn prove_solution(&mut self, grundy: bool, budget: &Budget) -> Result<Proof> {
        let (rules, budget) = (self.rules.clone(), limited(budget));
        let measure = self.measure_to_prove(grundy)?;
        let topic = Topic { measure, family: Family::default() };
        let search = budget.share(1.0 - OBSERVATION_SHARE);
        let solved = self.theorems.prover().solve(&topic, &search);
        let reason = match solved {
            Ok(()) => return Ok(self.solution_proof(&topic, &budget)),
            Err(error) if error.is_input() => return Err(error),
            Err(reason) => reason,
        };
        if let Some(proof) = self.prove_start(measure, &search)? {
            return Ok(proof);
        }
        let observation = self.theorems.prover().observe(measure, &budget)?;
        let reason = match rules.fields.iter().all(|field| field.kind.is_number()) {
            true => reason,
            false => reason.with_note("so state a claim about one size, such as `loses([a, b]) iff a == b`"),
        };
        Ok(Proof { observation, topic: Some(topic), ..Proof::unknown(&reason, &rules) })
    }

    pub(crate) fn measure_to_prove(&self, grundy: bool) -> Result<bouton_logic::Measure> {
        match grundy {
            _ if self.rules.fields.is_empty() => {
                Err(Error::input("there is no game to solve, and no claim to prove"))
            }
            true => self.rules.allow_grundy().map(|()| bouton_logic::Measure::Grundy),
            false if self.rules.is_scoring() => Ok(bouton_logic::Measure::Score),
            false => Ok(bouton_logic::Measure::Outcome),
        }
    }

    /// The report of a topic that has been solved.
    fn solution_proof(&mut self, topic: &Topic, budget: &Budget) -> Proof {
        let mut prover = self.theorems.prover();
        let reading = Reading::of_solution(&mut prover, topic.measure, budget);
        let theory = prover.theory();
        let proved =
            reading.statement.clone().or_else(|| theory.certify(topic)).expect("the topic was just solved");
        let automaton = theory.solution(topic).and_then(|solution| solution.automaton().cloned());
        Proof { automaton, reading, topic: Some(topic.clone()), ..Proof::proved(&proved, &self.rules) }
    }

    /// The value of the opening position by exhaustion, in a game that has no other positions to speak of.
    fn prove_start(&mut self, measure: bouton_logic::Measure, budget: &Budget) -> Result<Option<Proof>> {
        if !self.rules.starts.contains_key(&0) || self.rules.fields.iter().all(|field| field.kind.is_number())
        {
            return Ok(None);
        }
        let expression = match measure {
            bouton_logic::Measure::Outcome => "(wins(), loses())",
            bouton_logic::Measure::Grundy => "grundy()",
            bouton_logic::Measure::Score => "score()",
            bouton_logic::Measure::Depth => "depth()",
        };
        let judged = self.eval(expression, budget).and_then(|value| {
            let claim = match &*value.to_string() {
                "(true, false)" => "wins()".into(),
                "(false, true)" => "loses()".into(),
                "(false, false)" => "draws()".into(),
                number => format!("{expression} == {number}"),
            };
            self.theorems.prover().theory().judge(&claim, &[], budget)
        });
        match judged {
            Ok(Verdict::Proved(proved)) => {
                let reading =
                    (proved.statement() == Some("draws()")).then(|| Reading::of_start(&self.rules, budget));
                Ok(Some(Proof {
                    reading: reading.unwrap_or_default(),
                    ..Proof::proved(&proved, &self.rules)
                }))
            }
            Err(error) if error.is_input() => Err(error),
            Err(error) => Ok(Some(Proof::unknown(&error, &self.rules))),
            Ok(_) => Ok(None),
        }
    }
}

/// Checks the text of a certificate without searching. It fails only if the text is not a certificate at all.
pub fn check(text: &str, budget: &Budget) -> Result<Proof> {
    let budget = &budget.child().with_time(budget.time_left().unwrap_or(CHECK_TIME));
    if let Err(stop) = budget.claim(text.len().saturating_mul(MEMORY_PER_BYTE)) {
        return Ok(Proof::unknown(&stop.into(), &Rules::none()));
    }
    let certificate = Certificate::from_json(text)?;
    let (checked, none) = (bouton_check::check(&certificate, budget), Rules::none());
    let rules = certificate.game(budget);
    let rules = rules.as_ref().unwrap_or(&none);
    Ok(match checked {
        Ok(Checked::Proved(proved)) => Proof::proved(&proved, rules),
        Ok(Checked::Refuted(refuted)) => Proof::refuted(&refuted, rules),
        Ok(Checked::Rejected(reason)) => Proof {
            status: Status::Refuted,
            is_rejected: true,
            misere: certificate.misere,
            ..Proof::unknown(&Error::unknown(reason), &none)
        },
        Err(error) => Proof::unknown(&error, rules),
    })
}
