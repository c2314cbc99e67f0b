//! Whether a lemma holds. Each kind of evidence has a file, with its check and the values that it then gives.

mod exhaustion;
mod induction;
mod periods;
mod takes;

use std::fmt;

use bouton_budget::Budget;
use bouton_logic::{Model, Obligation};
use bouton_rules::{Result, State};
use dashu_int::UBig;
pub use periods::heaps_measure;
pub use takes::{Dynamic, Maximum};

use crate::{Evidence, Lemma, Solution, Theory};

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

/// An error means that a lemma is malformed or could not be decided.
type Admission<T> = Result<Result<T, Flaw>>;

fn flawed<T>(reason: &str) -> Admission<T> {
    Ok(Err(Flaw { reason: reason.into(), place: None }))
}

impl Theory {
    /// Checks a lemma, and keeps it if it holds. An error means that it is malformed or could not be decided.
    pub fn admit(&mut self, lemma: Lemma, budget: &Budget) -> Admission<()> {
        let checked = match &lemma.evidence {
            Evidence::Automaton { termination, .. }
            | Evidence::Cycle { termination, .. }
            | Evidence::Formula { termination, .. } => self.by_induction(&lemma, termination, budget)?,
            Evidence::Period { of, period } => self.by_period(&lemma, *of, *period, budget)?,
            Evidence::Dynamic(dynamic) => self.by_schwenk(&lemma, dynamic, budget)?,
            Evidence::Maximum(maximum) => self.by_levine(&lemma, maximum, budget)?,
            Evidence::Exhaustion => Ok(self.by_exhaustion(&lemma, budget)?),
        };
        self.keep(checked, budget)
    }

    /// Keeps a solution that has passed, unless the guard objects.
    fn keep(&mut self, checked: Result<Solution, Flaw>, budget: &Budget) -> Admission<()> {
        Ok(match checked {
            Ok(solution) => self.guard_lemma(&solution, budget)?.map(|()| self.solutions.push(solution)),
            Err(flaw) => Err(flaw),
        })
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
}
