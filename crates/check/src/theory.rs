//! A game's rules, with all that has been checked about them.

use std::sync::Arc;

use bouton_automata::Automaton;
use bouton_budget::Budget;
use bouton_logic::{Decider, Family, Measure, Model, Topic, Valuation};
use bouton_rules::{Int, Outcome, Result, Rules, State};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::oracle::Tried;
use crate::{Certificate, Proved, Solution};

pub struct Theory {
    pub(crate) rules: Arc<Rules>,
    pub(crate) solutions: Vec<Solution>,
    pub(crate) decider: Decider,
    pub(crate) tried: Tried,
    models: FxHashMap<Family, Arc<Model>>,
    /// The families in which no rule raises an error, each with a ranking that falls on every move.
    pub(crate) terminating: FxHashSet<(Family, Vec<String>)>,
    heap_game: Option<Option<bouton_heaps::Game>>,
}

impl Theory {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self {
            rules,
            solutions: Vec::new(),
            decider: Decider::default(),
            tried: Tried::default(),
            models: FxHashMap::default(),
            terminating: FxHashSet::default(),
            heap_game: None,
        }
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The checker's own decider, so that others may share what it has compiled.
    pub fn decider(&mut self) -> &mut Decider {
        &mut self.decider
    }

    pub fn model(&mut self, family: &Family, budget: &Budget) -> Result<Arc<Model>> {
        if !self.models.contains_key(family) {
            self.models.insert(family.clone(), Model::new(&self.rules, family, budget)?.into());
        }
        Ok(self.models[family].clone())
    }

    /// The subtraction or take-and-break game that the rules are, if they are one.
    pub fn heap_game(&mut self, budget: &Budget) -> Result<Option<&bouton_heaps::Game>> {
        if self.heap_game.is_none() {
            self.heap_game = Some(bouton_shapes::heap_game(&self.rules, budget)?);
        }
        Ok(self.heap_game.as_ref().and_then(Option::as_ref))
    }

    /// In the order in which they were admitted.
    pub fn solutions(&self) -> &[Solution] {
        &self.solutions
    }

    /// The latest solution that settles a topic. Outcomes also follow from each other measure.
    pub fn solution(&self, topic: &Topic) -> Option<&Solution> {
        let of_family =
            || self.solutions.iter().rev().filter(|solution| solution.lemma().family == topic.family);
        let own = of_family().find(|solution| solution.lemma().measure == topic.measure);
        own.or_else(|| of_family().next().filter(|_| topic.measure == Measure::Outcome))
    }

    /// The solutions as formulas, except those that are none.
    pub fn valuations(&self, budget: &Budget) -> Result<Vec<(Family, Valuation)>> {
        let valued = |solution: &Solution| {
            Ok(solution.valuation(budget)?.map(|valuation| (solution.lemma().family.clone(), valuation)))
        };
        self.solutions.iter().map(valued).filter_map(Result::transpose).collect()
    }

    /// A measure of a legal state, if the solutions settle it. An outcome is -1, 0 or 1.
    pub fn value(&self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        if self.solutions.is_empty() {
            return Ok(None);
        }
        if let Some((family, tracks)) = Family::of(&self.rules, state)
            && let Some(solution) = self.solution(&Topic { measure, family })
        {
            return Ok(Some(as_measure(solution.value(&tracks, budget)?, solution.lemma().measure, measure)));
        }
        if state.position.parts().len() == 1
            || !self.rules.obeys_sprague_grundy()
            || matches!(measure, Measure::Score | Measure::Depth)
        {
            return Ok(None);
        }
        let mut sum = Int::ZERO;
        for part in state.position.parts() {
            let Some(value) = self.value(Measure::Grundy, &State::new(part.clone()), budget)? else {
                return Ok(None);
            };
            sum = &sum ^ &value;
        }
        Ok(Some(as_measure(sum, Measure::Grundy, measure)))
    }

    /// The proof that a topic is solved, with a statement if the solution is a period.
    pub fn certify(&self, topic: &Topic) -> Option<Proved> {
        let solution = self.solution(topic)?;
        let statement = solution.period_statement(&self.rules, topic.measure);
        Some(Proved(Certificate {
            lemmas: vec![solution.lemma().clone()],
            ..Certificate::about(&self.rules, statement.as_deref())
        }))
    }

    pub(crate) fn certificate(&self, statement: Option<&str>, totals: &[Automaton]) -> Certificate {
        Certificate {
            lemmas: self.solutions.iter().map(|solution| solution.lemma().clone()).collect(),
            totals: totals.to_vec(),
            ..Certificate::about(&self.rules, statement)
        }
    }
}

/// A value as a lemma holds it, as that measure itself, or as the outcome that it means.
pub(crate) fn as_measure(value: Int, from: Measure, to: Measure) -> Int {
    match (from, to) {
        (Measure::Grundy, Measure::Outcome) => Outcome::Wins.opposite_if(value.is_zero()).lead(),
        (Measure::Score, Measure::Outcome) => Outcome::of_lead(&value).lead(),
        (Measure::Depth, Measure::Outcome) => {
            Outcome::Wins.opposite_if((&value & &Int::ONE).is_zero()).lead()
        }
        (Measure::Depth, _) => (value.to_big() >> 1).into(),
        _ => value,
    }
}
