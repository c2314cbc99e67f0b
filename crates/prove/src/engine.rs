//! The prover as one of the planner's engines.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bouton_budget::Budget;
use bouton_check::{Dynamic, Evidence, Lemma, Maximum};
use bouton_logic::{Family, Measure, Topic};
use bouton_rules::{Fold, Int, Move, Result, State, Value};
use bouton_solve::{Effort, Engine, MovesTo, Reply};
use itertools::Itertools;

use crate::Prover;
use crate::prover::{Hints, reached};

/// Lists and sets of smaller numbers are boards, which a search settles sooner than a theorem would.
const BOARD_SIDE: u32 = 100;

/// One prover for `prove` and the planner, so that each can use the theorems that the other found.
#[derive(Clone)]
pub struct SharedProver(Arc<Mutex<Prover>>);

impl SharedProver {
    pub fn new(prover: Prover) -> Self {
        Self(Arc::new(Mutex::new(prover)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Prover> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn provable(measure: bouton_solve::Measure) -> Measure {
    match measure {
        bouton_solve::Measure::Outcome => Measure::Outcome,
        bouton_solve::Measure::Grundy => Measure::Grundy,
        bouton_solve::Measure::Score => Measure::Score,
        bouton_solve::Measure::Depth => Measure::Depth,
    }
}

impl Prover {
    pub(crate) fn is_board(&self, position: &Value) -> bool {
        position.parts().iter().all(|part| {
            Family::of(&self.rules, &State::new(part.clone())).is_none_or(|(family, tracks)| {
                !family.lengths.is_empty() && tracks.iter().all(|track| *track < BOARD_SIDE.into())
            })
        })
    }

    /// Looks for theorems until they give this value. An error in the rules at some other position is no
    /// fault of this question, so it only ends the search.
    fn solve_for(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        if self.is_board(&state.position) {
            return self.theory.value(measure, state, budget);
        }
        let mut asked = Vec::new();
        loop {
            if let Some(value) = self.theory.value(measure, state, budget)? {
                return Ok(Some(value));
            }
            let topic = |measure, state: &State| {
                Family::of(&self.rules, state).map(|(family, _)| Topic { measure, family })
            };
            let parts = state.position.parts().iter().filter(|_| {
                measure != Measure::Depth
                    && state.position.parts().len() > 1
                    && self.rules.obeys_sprague_grundy()
            });
            let mut by_parts = parts.filter_map(|part| topic(Measure::Grundy, &State::new(part.clone())));
            let unsolved = by_parts.find(|topic| self.theory.solution(topic).is_none());
            let topics = unsolved.into_iter().chain(topic(measure, state)).collect_vec();
            if self.solve_one_of(&topics, &mut asked, |_, _| Hints::default(), budget).is_err() {
                return Ok(budget.check().map(|()| None)?);
            }
        }
    }
}

/// What a lemma gives and how, in a phrase.
pub fn method(lemma: &Lemma) -> String {
    let is_grundy_period =
        matches!(lemma.evidence, Evidence::Period { of: bouton_heaps::Measure::Grundy, .. });
    let subject = ["outcomes", "Grundy values", "scores", "depths"]
        [if is_grundy_period { 1 } else { lemma.measure as usize }];
    let of = if lemma.family.parts > 1 {
        format!(" of sums of {} parts", lemma.family.parts)
    } else {
        String::new()
    };
    let how = match &lemma.evidence {
        Evidence::Automaton { values, .. } => {
            let states = values.states();
            format!(
                "an automaton of {states} state{} in {}",
                if states == 1 { "" } else { "s" },
                values.numeration()
            )
        }
        Evidence::Cycle { values, .. } => {
            format!("a table of {} values whose end repeats", values.values.len())
        }
        Evidence::Formula { values, .. } => format!("the formula `{values}`"),
        Evidence::Dynamic(Dynamic { factor, offset, .. }) => {
            let added = if *offset == 0 {
                String::new()
            } else {
                format!(" {} {}", if *offset < 0 { '-' } else { '+' }, offset.unsigned_abs())
            };
            format!("Schwenk's theorem, since a take of k allows a reply of up to {factor} * k{added}")
        }
        Evidence::Maximum(Maximum { limit, .. }) => {
            format!("Levine's theorem, since a move takes up to `{limit}`")
        }
        Evidence::Period { period, .. } => {
            let gain = if period.saltus > 0 {
                format!(", in which they gain {}", period.saltus)
            } else {
                String::new()
            };
            format!("a period of {} from {} on{gain}", period.period, period.preperiod)
        }
        Evidence::Exhaustion => "solving every position".into(),
    };
    format!("the {subject}{of}, by {how}")
}

impl Engine for SharedProver {
    fn method(&self) -> String {
        match &self.lock().theory.solutions().iter().map(|solution| method(solution.lemma())).join("; ")[..] {
            "" => "automata, since the question is linear arithmetic".into(),
            theorems => format!("a theorem on {theorems}"),
        }
    }

    fn value(
        &mut self,
        measure: bouton_solve::Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let measure = provable(measure);
        Ok(Reply::from(match effort {
            Effort::Quick => self.lock().theory.value(measure, state, budget)?,
            Effort::Full => self.lock().solve_for(measure, state, budget)?,
        }))
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        let mut prover = self.lock();
        let is_by_parts =
            matches!(request.from.position, Value::Sum(_)) && prover.rules.obeys_sprague_grundy();
        let measure = provable(request.measure);
        if measure == Measure::Depth {
            return Ok(Reply::Declined);
        }
        let has_parts = |prover: &Prover| {
            is_by_parts && prover.theory.solutions().iter().all(|solution| solution.lemma().family.parts == 1)
        };
        let is_solved = match effort {
            Effort::Quick => {
                !prover.theory.solutions().is_empty()
                    && !has_parts(&prover)
                    && !prover.has_few_moves(request.from, budget)
            }
            Effort::Full => prover.solve_for(measure, request.from, budget)?.is_some(),
        };
        if !is_solved {
            return Ok(Reply::Declined);
        }
        let moves = effort.attempt(budget, |budget| prover.moves_to(request, measure, budget));
        Ok(reached(moves, budget)?.ok().and_then(Reply::answer).flatten().into())
    }

    fn fold(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        let mut prover = self.lock();
        if effort == Effort::Quick && prover.theory.solutions().is_empty() {
            return Ok(Reply::Declined);
        }
        let value = effort.attempt(budget, |budget| prover.fold(fold, effort == Effort::Full, budget));
        Ok(reached(value, budget)?.unwrap_or(Reply::Declined))
    }
}
