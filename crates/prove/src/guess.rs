//! Guesses a solution from ever larger tables, until the checker accepts one.
//!
//! Each round solves a larger box, and looks in it for a period, and for an automaton in each numeration.

use std::time::Duration;

use bouton_automata::{Automaton, Formula, Numeration, Var};
use bouton_budget::{Budget, Instant};
use bouton_check::{Evidence, Lemma, Termination};

use bouton_learn::Graph;
use bouton_logic::{Measure, Model, Topic, Valuation, needed_numeration, undecided};
use bouton_rules::{Error, ErrorKind, Result};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::{Hints, reached, share};
use crate::tables::Table;
use crate::wide::{MOST_NUMBERS, too_wide};
use crate::{Prover, cycles, numerations, remainders};

/// The most cells in a box that is solved cell by cell.
const MOST_CELLS: u64 = 1 << 25;
/// Up to this many cells, that is quick whatever the moves.
const LISTED_CELLS: u64 = 5_500;
/// Bounds on products and divisors bear out only simple patterns, and these show in the first tables.
const BOUNDED_ROUNDS: usize = 2;
const BOUNDED_TABLE_TIME: Duration = Duration::from_secs(1);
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
    /// Whether a guess that fails only far out has had its time to be mended.
    pub went_far: bool,
    pub began: Instant,
}

/// The sides of the boxes. They pass the weights of the common numerations by little.
fn sides(numbers: usize) -> impl Iterator<Item = u64> {
    let (first, factor) = match numbers {
        1 => (72, 4),
        2 => (9, 2),
        _ => (4, 2),
    };
    std::iter::successors(Some(first), move |side| Some(if *side == 4 { 9 } else { side * factor }))
}

impl Prover {
    pub(crate) fn guess(
        &mut self,
        topic: &Topic,
        model: &Model,
        hints: &Hints,
        budget: &Budget,
    ) -> Result<()> {
        // This fails at once if no valuation at all could be checked.
        model.obligations(&Valuation::of_graph(topic.measure, Formula::FALSE, Var(0)))?;
        let ranking = self.ranking(&topic.family, budget)?;
        if ranking.is_none()
            && (topic.measure != Measure::Outcome
                || !model.is_linear()
                || topic.family.parts > 1
                || self.rules.has_again())
        {
            return Err(Error::unknown("no ranking was found that falls on every move, so play may not end"));
        }
        let mut race = Race {
            topic,
            model,
            ranking,
            domains: FxHashMap::default(),
            refuted: FxHashSet::default(),
            undecided: FxHashSet::default(),
            went_far: false,
            began: Instant::now(),
        };
        let needed = numerations::needed_by(model).or(self.rules.splits().then(Numeration::binary));
        for valuation in hints.guesses.iter().filter(|valuation| valuation.measure() == topic.measure) {
            let numeration = needed.as_ref().or(hints.numeration.as_ref());
            if matches!(
                reached(self.try_valuation(&mut race, valuation, numeration, &share(budget, 0.5)), budget)?,
                Ok(true)
            ) {
                return Ok(());
            }
        }
        let (common, rare) = match needed {
            Some(numeration) => (vec![numeration], Vec::new()),
            None => (
                hints.numeration.iter().cloned().chain(numerations::common()).unique().collect(),
                numerations::rare(&self.rules),
            ),
        };
        let numbers = model.names.len() * topic.family.parts;
        if numbers > MOST_NUMBERS {
            return Err(too_wide());
        }
        let (mut kernel, mut kernel_tried, mut rows) = (None, false, 0);
        let (mut cycle_tried, mut solved) = (None, 0);
        let is_linear = model.is_linear();
        for (round, side) in sides(numbers).enumerate() {
            // Sieving symbolically beats listing the moves once they are many, and in a plane if few positions lose.
            let sieves = side.saturating_pow(numbers as u32) > LISTED_CELLS
                && (numbers > 2 || numbers == 2 && rows < 4 * side);
            if sieves && !std::mem::replace(&mut kernel_tried, true) {
                kernel = self.kernel_graph(topic, model, budget)?;
            }
            if kernel.is_none() && side.saturating_pow(numbers as u32) > MOST_CELLS
                || side > 1 << 24
                || !is_linear && round > BOUNDED_ROUNDS
            {
                break;
            }
            let found = (|| {
                let time = if is_linear { Duration::MAX } else { BOUNDED_TABLE_TIME };
                let table = self.box_of(topic, kernel.as_ref(), side, &budget.child().with_time(time))?;
                (solved, rows) = (side, table.rows.len() as u64);
                let cycle = (numbers == 1)
                    .then(|| cycles::cycle(&table, topic.measure, self.rules.sides.len().max(1)))
                    .flatten();
                if cycle.is_some() && cycle != cycle_tried && self.try_cycle(&race, cycle.clone(), budget)? {
                    return Ok(true);
                }
                cycle_tried = cycle;
                for text in
                    (round == 1).then(|| remainders::fitting(&table, topic, model)).into_iter().flatten()
                {
                    if self.try_formula(topic, &text, &share(budget, 0.5))? {
                        return Ok(true);
                    }
                }
                let turns = self.rules.sides.len().max(1);
                let lattice = match numbers {
                    1 => cycles::gaining(&table, topic.measure, turns),
                    _ => {
                        (side > 18).then(|| cycles::lattice(&table, topic.measure, numbers, turns)).flatten()
                    }
                };
                if let Some(valuation) = lattice
                    && matches!(
                        reached(
                            self.try_valuation(&mut race, &valuation, common.first(), &share(budget, 0.5)),
                            budget
                        )?,
                        Ok(true)
                    )
                {
                    return Ok(true);
                }
                let rare = if side > 18 && round > 1 && is_linear { &rare[..] } else { &[] };
                self.try_automata(&mut race, [&common, rare], &table, round, budget)
            })();
            match found {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) if error.is_input() => return Err(error),
                Err(error) => return Err(no_pattern(&race, solved, error.kind())),
            }
        }
        let error = no_pattern(&race, solved, ErrorKind::Unknown);
        Err(if is_linear {
            error
        } else {
            error.with_note("and automata can only bound the products, divisors or primes in the rules")
        })
    }

    fn box_of(&mut self, topic: &Topic, kernel: Option<&Graph>, side: u64, budget: &Budget) -> Result<Table> {
        match kernel.map(|graph| graph.kernel(side, budget)).transpose().map_err(undecided)? {
            Some(lost) => {
                Ok(Table { side, rows: lost.into_iter().map(|tracks| [tracks, vec![0]].concat()).collect() })
            }
            None => self.table(topic, side, budget),
        }
    }

    fn try_cycle(
        &mut self,
        race: &Race,
        cycle: Option<bouton_automata::Sequence>,
        budget: &Budget,
    ) -> Result<bool> {
        let Some(values) = cycle else { return Ok(false) };
        self.theory.decider().most_nodes = Some(CONFIRMED_NODES);
        self.submit(race, &|termination| Evidence::Cycle { values: values.clone(), termination }, budget)
            .map(|verdict| verdict == Some(true))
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

    fn try_valuation(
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
        let mut compile = |formula: &Formula| {
            compiler
                .compile(&(race.model.position.clone() & formula.clone()), &race.vars())
                .map_err(undecided)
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

impl Race<'_> {
    /// The tracks of a guess.
    pub fn vars(&self) -> Vec<Var> {
        Var::first(self.model.vars().len() + usize::from(self.topic.measure != Measure::Outcome))
    }
}

fn no_pattern(race: &Race, solved: u64, kind: ErrorKind) -> Error {
    let error = match solved {
        0 => Error::new(kind, "not even the smallest positions could be solved"),
        _ => Error::new(
            kind,
            format!("no period or automaton that fits the positions below {solved} could be proved"),
        ),
    };
    if race.ranking.is_some() {
        error
    } else {
        error.with_note("no ranking was found that falls on every move, so play may not end")
    }
}
