//! One search for a solution: its guesses, and how each is put to the checker.

use bouton_automata::{Automaton, Formula, Numeration, Sequence, Var};
use bouton_budget::{Budget, Instant};
use bouton_check::{Evidence, Lemma, Termination};
use bouton_logic::{Measure, Model, Topic, Valuation, needed_numeration, undecided};
use bouton_rules::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Prover;
use crate::prover::reached;
use crate::wide::MANY_NUMBERS;

/// The cap on an automaton while a formula is checked.
const FORMULA_NODES: usize = 1 << 21;
/// The cap on an automaton while a likely guess is checked.
pub(crate) const CONFIRMED_NODES: usize = 8_000_000;

/// A guess at the values, without the reason why play ends.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Candidate {
    pub values: Automaton,
    pub draws: Option<Automaton>,
    pub base: Option<u32>,
}

/// The state of one search.
pub(crate) struct Race<'a> {
    pub topic: &'a Topic,
    pub model: &'a Model,
    /// `None` where play may loop.
    pub ranking: Option<Vec<String>>,
    /// The positions, with a free track for the value where the topic has one.
    pub domains: FxHashMap<Numeration, Automaton>,
    pub refuted: FxHashSet<Candidate>,
    /// The guesses that a quick check has left open.
    pub undecided: FxHashSet<Candidate>,
    /// The last cycle that was tried.
    cycle: Option<Sequence>,
    /// Whether a guess that fails only far out has had its time to be mended.
    pub went_far: bool,
    pub began: Instant,
}

impl<'a> Race<'a> {
    pub fn new(topic: &'a Topic, model: &'a Model, ranking: Option<Vec<String>>) -> Self {
        let (domains, refuted, undecided, cycle) = Default::default();
        Self {
            topic,
            model,
            ranking,
            domains,
            refuted,
            undecided,
            cycle,
            went_far: false,
            began: Instant::now(),
        }
    }

    /// The tracks of a guess.
    pub fn vars(&self) -> Vec<Var> {
        Var::first(self.model.vars().len() + usize::from(self.topic.measure != Measure::Outcome))
    }
}

impl Prover {
    pub(crate) fn try_cycle(&mut self, race: &mut Race, values: Sequence, budget: &Budget) -> Result<bool> {
        if race.cycle.replace(values.clone()).as_ref() == Some(&values) {
            return Ok(false);
        }
        self.theory.decider().most_nodes = Some(CONFIRMED_NODES);
        let evidence = |termination| Evidence::Cycle { values: values.clone(), termination };
        Ok(self.submit(race, &evidence, budget)? == Some(true))
    }

    /// Whether the checker accepts an expression over the fields as the solution of a game that ends.
    pub(crate) fn try_formula(&mut self, topic: &Topic, text: &str, budget: &Budget) -> Result<bool> {
        let admitted = (|| {
            let Some(ranking) = self.ranking(&topic.family, budget)? else { return Ok(false) };
            let evidence =
                Evidence::Formula { values: text.into(), termination: Termination::EveryMove(ranking) };
            self.theory.decider().most_nodes = Some(FORMULA_NODES);
            Result::<_>::Ok(self.theory.admit(Lemma::new(topic, evidence), budget)?.is_ok())
        })();
        self.theory.decider().most_nodes = None;
        Ok(matches!(admitted, Ok(true)))
    }

    pub(crate) fn try_valuation(
        &mut self,
        race: &mut Race,
        valuation: &Valuation,
        numeration: Option<&Numeration>,
        budget: &Budget,
    ) -> Result<bool> {
        let formula = valuation.formula();
        let base = if let Valuation::Grundy { base, .. } = valuation { *base } else { None };
        let numeration =
            numeration.cloned().or(needed_numeration(formula)).unwrap_or_else(Numeration::binary);
        let compiler = self.theory.decider().compiler(&numeration, budget);
        // Keeping a long row in order would take far more states than the values do.
        let is_row = race.topic.family.lengths.iter().sum::<usize>() >= MANY_NUMBERS;
        let position = if is_row { Formula::TRUE } else { race.model.position.clone() };
        let mut compile = |formula: &Formula| {
            compiler.compile(&(position.clone() & formula.clone()), &race.vars()).map_err(undecided)
        };
        let values = compile(formula)?;
        let draws =
            if let Valuation::Outcome { draws, .. } = valuation { Some(compile(draws)?) } else { None };
        let candidate = Candidate { values, draws: draws.filter(|draws| !draws.is_empty()), base };
        self.try_candidate(race, candidate, CONFIRMED_NODES, budget)
    }

    pub(crate) fn try_candidate(
        &mut self,
        race: &mut Race,
        candidate: Candidate,
        nodes: usize,
        budget: &Budget,
    ) -> Result<bool> {
        if race.refuted.contains(&candidate) {
            return Ok(false);
        }
        self.theory.decider().most_nodes = Some(nodes);
        let Candidate { values, draws, base } = &candidate;
        let evidence = |termination| Evidence::Automaton {
            values: values.clone(),
            draws: draws.clone(),
            base: *base,
            termination,
        };
        let verdict = self.submit(race, &evidence, budget)?;
        if verdict == Some(false) {
            race.refuted.insert(candidate);
        }
        Ok(verdict == Some(true))
    }

    /// Whether the checker accepts a guess, or `None` if it could not tell within the cap.
    fn submit(
        &mut self,
        race: &Race,
        evidence: &dyn Fn(Termination) -> Evidence,
        budget: &Budget,
    ) -> Result<Option<bool>> {
        let lemma = |termination| Lemma::new(race.topic, evidence(termination));
        let accepted = (|| {
            // The checker would also look for the least flaw. What is decided here, it finds in its cache.
            let valuation = self.theory.proposed(&lemma(Termination::EveryRound(Vec::new())), budget)?;
            for obligation in race.model.obligations(&valuation)? {
                if self.theory.decider().may_hold(&obligation.failure, budget)? {
                    return Ok(false);
                }
            }
            let termination = match &race.ranking {
                Some(ranking) => Some(Termination::EveryMove(ranking.clone())),
                None => self.winners_ranking(race.model, &valuation, budget)?,
            };
            termination
                .map_or(Ok(false), |termination| Ok(self.theory.admit(lemma(termination), budget)?.is_ok()))
        })();
        self.theory.decider().most_nodes = None;
        Ok(reached(accepted, budget)?.ok())
    }
}
