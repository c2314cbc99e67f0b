//! Chooses how to look for the solution of a topic, and remembers what has failed.

use std::sync::Arc;
use std::time::Duration;

use bouton_automata::Numeration;
use bouton_budget::{Budget, Instant};
use bouton_check::{Evidence, Lemma, Theory, heaps_measure};
use bouton_heaps::Takes;
use bouton_logic::{Family, Measure, Model, Topic, Valuation};
use bouton_rules::{Error, ErrorKind, Evaluator, Oracle, Result, Rules};
use bouton_solve::Solver;
use rustc_hash::FxHashMap;

use crate::ranking::scale;
use crate::remainders;
use crate::wide::MOST_NUMBERS;

/// A search that has run out of time is started again only with this many times as much.
const RETRY_FACTOR: u32 = 4;
/// How many heaps may show the period of a game whose takes have no bound, before automata are tried.
const ENDLESS_HORIZON: u64 = 1 << 11;

/// The most `move` and `reach` lines, beyond which the formulas take long just to write.
const MOST_LINES: usize = 1000;
/// Beyond a constant this large in the rules, a table may see nothing of what follows.
const TABLE_REACH: u32 = 1000;
/// With a take this large, a period is slow to find.
const VAST: u64 = 1 << 22;
/// With this many values, a period makes too large an automaton.
const LONG_PERIOD: u64 = 1 << 17;
/// How long a pattern is looked for in a game that can be solved position by position.
const BEFORE_EXHAUSTION: Duration = Duration::from_millis(250);
/// How long a formula is tried before the period of a vast game, for each stone of its largest take: a fraction of
/// what the period costs, however long the time limit is.
const NANOS_BEFORE_PERIOD: u64 = 10;

/// Computes values without theorems.
pub trait Computer: Solver + Oracle + Send {}

impl<T: Solver + Oracle + Send> Computer for T {}

/// Makes the computer of some rules.
pub type ComputerFor = fn(&Arc<Rules>) -> Box<dyn Computer>;

pub struct Prover {
    pub(crate) rules: Arc<Rules>,
    pub(crate) theory: Theory,
    pub(crate) computer: Box<dyn Computer>,
    pub(crate) computer_for: ComputerFor,
    /// For each search that failed: why, and how long it had if more time might help.
    failures: FxHashMap<(Topic, Option<Numeration>), (Error, Option<Duration>)>,
    /// For each shape of part, a ranking that falls on every move, if one was found.
    pub(crate) rankings: FxHashMap<Vec<usize>, Option<Vec<String>>>,
    /// Models whose steps have labels.
    pub(crate) labelled: FxHashMap<Family, Arc<Model>>,
    /// For each step of such a model, the choices that reach a value.
    pub(crate) reaching: FxHashMap<(crate::moves::Aim, usize), bouton_automata::Automaton>,
}

/// What a claim suggests about a solution that it needs.
#[derive(Default)]
pub(crate) struct Hints {
    /// The claim cannot be expressed in any other.
    pub numeration: Option<Numeration>,
    /// What the claim itself says that the values are.
    pub guesses: Vec<Valuation>,
    /// The same as expressions over the fields, where no automaton can hold them.
    pub formulas: Vec<String>,
}

/// The result of work that may fail to reach one, unless the input is bad or the whole budget is spent.
pub(crate) fn reached<T>(result: Result<T>, budget: &Budget) -> Result<Result<T>> {
    match result {
        Err(error) if error.is_input() => Err(error),
        Err(error) => Ok(budget.check().map(|()| Err(error))?),
        done => Ok(done),
    }
}

/// Whether an attempt came off. It fails as [`reached`] does.
pub(crate) fn succeeded(attempt: Result<bool>, budget: &Budget) -> Result<bool> {
    Ok(reached(attempt, budget)?.unwrap_or(false))
}

impl Prover {
    pub fn new(rules: Arc<Rules>, computer_for: ComputerFor) -> Self {
        Self {
            theory: Theory::new(rules.clone()),
            computer: computer_for(&rules),
            computer_for,
            rules,
            failures: FxHashMap::default(),
            rankings: FxHashMap::default(),
            labelled: FxHashMap::default(),
            reaching: FxHashMap::default(),
        }
    }

    pub fn theory(&mut self) -> &mut Theory {
        &mut self.theory
    }

    /// Looks for a solution until the theory has one. Otherwise the error says why there is none.
    pub fn solve(&mut self, topic: &Topic, budget: &Budget) -> Result<()> {
        if self.theory.solution(topic).is_some() {
            Ok(())
        } else {
            self.solve_with(topic, &Hints::default(), budget)
        }
    }

    pub(crate) fn solve_with(&mut self, topic: &Topic, hints: &Hints, budget: &Budget) -> Result<()> {
        let measure = match topic.measure {
            Measure::Outcome if self.rules.is_scoring() => Measure::Score,
            Measure::Outcome if self.rules.splits() && self.rules.obeys_sprague_grundy() => Measure::Grundy,
            Measure::Grundy => self.rules.allow_grundy().map(|()| Measure::Grundy)?,
            measure => measure,
        };
        let key = (Topic { measure, family: topic.family.clone() }, hints.numeration.clone());
        if let Some((error, spent)) = self.failures.get(&key)
            && hints.guesses.is_empty()
            && hints.formulas.is_empty()
            && spent.is_none_or(|spent| budget.time_left().is_some_and(|time| time < spent * RETRY_FACTOR))
        {
            return Err(Error::unknown(error.message()));
        }
        let (began, allowed) = (Instant::now(), budget.time_left());
        let found = self.search(&key.0, hints, budget);
        self.theory.decider().most_nodes = None;
        if let Err(error) = &found
            && !error.is_input()
        {
            // A step that ran out of its share of the time gives way to the next, whose failure is the one reported.
            let was_hurried = allowed.is_some_and(|allowed| began.elapsed() > allowed / RETRY_FACTOR);
            let spent =
                (was_hurried || matches!(error.kind(), ErrorKind::Stopped(_))).then(|| began.elapsed());
            self.failures.insert(key, (error.clone(), spent));
        }
        found
    }

    fn search(&mut self, topic: &Topic, hints: &Hints, budget: &Budget) -> Result<()> {
        let is_wide = topic.family.width(&self.rules).saturating_mul(topic.family.parts) > MOST_NUMBERS;
        if is_wide && hints.guesses.is_empty() {
            let guesses = vec![self.as_nim(topic, budget)?];
            return self.search(topic, &Hints { guesses, ..Hints::default() }, budget);
        }
        for text in &hints.formulas {
            if self.try_formula(topic, text, &budget.share(0.5))? {
                return Ok(());
            }
        }
        let is_single = topic.family == Family::default() && topic.measure != Measure::Depth;
        let reach = if is_single { self.theory.heap_game(budget)?.map(|game| game.reach()) } else { None };
        let before_period = reach.filter(|reach| (VAST..Takes::ENDLESS).contains(reach)).map(|reach| {
            Duration::from_nanos(reach.saturating_mul(NANOS_BEFORE_PERIOD)).max(BEFORE_EXHAUSTION)
        });
        let is_vast = before_period.is_some();
        if is_single && !is_vast && self.find_period(topic.measure, budget)? {
            return Ok(());
        }
        let model = match self.rules.moves.len() + self.rules.endings.len() {
            ..=MOST_LINES => self.theory.model(&topic.family, budget),
            _ => Err(Error::unknown(format!("patterns are looked for in rules of up to {MOST_LINES} lines"))),
        };
        let model =
            reached(model.and_then(|model| self.rule_out_errors(&model, budget).map(|()| model)), budget)?;
        if let Ok(model) = &model {
            if self.solve_as_takes(topic, model, budget)? {
                return Ok(());
            }
            if model.is_linear() && scale(model) > TABLE_REACH.into() {
                let attempt = || budget.share(0.5).with_time(before_period.unwrap_or(Duration::MAX));
                for text in remainders::by_constants(topic, model) {
                    if self.try_formula(topic, &text, &attempt())? {
                        return Ok(());
                    }
                }
                if succeeded(self.solve_in_phases(topic, model, &attempt()), budget)? {
                    return Ok(());
                }
            }
        }
        if is_vast && self.find_period(topic.measure, budget)? {
            return Ok(());
        }
        // An automaton with a ranking explains more than a table does, so it has the first try.
        let is_finite = topic.measure != Measure::Depth && self.is_finite(&topic.family, budget)?;
        let attempt = if is_finite { budget.share(0.3).with_time(BEFORE_EXHAUSTION) } else { budget.child() };
        match model.and_then(|model| self.guess(topic, &model, hints, &attempt)) {
            Err(error) if is_finite && !error.is_input() => {
                self.theory.decider().most_nodes = None;
                let admitted = self.theory.admit(Lemma::new(topic, Evidence::Exhaustion), budget)?;
                admitted.map_err(|flaw| Error::unknown(flaw.to_string()))
            }
            found => found,
        }
    }

    /// Adds a formula for a period of a heap game that has too many residues for a claim, if one is found.
    pub(crate) fn restate_period(
        &mut self,
        stated: impl Fn(&mut Self, &Topic) -> Hints,
        budget: &Budget,
    ) -> Result<()> {
        for topic in [Measure::Outcome, Measure::Grundy].map(Topic::from) {
            let period = self.theory.solution(&topic).and_then(|solution| solution.period(topic.measure));
            if period.is_none_or(|period| period.preperiod + period.period < LONG_PERIOD) {
                continue;
            }
            for text in stated(self, &topic).formulas {
                if self.try_formula(&topic, &text, &budget.share(0.5))? {
                    return Ok(());
                }
            }
            let model = self.theory.model(&topic.family, budget)?;
            self.solve_in_phases(&topic, &model, &budget.share(0.5))?;
        }
        Ok(())
    }

    /// Whether few enough positions have moves for the checker to solve them all.
    fn is_finite(&mut self, family: &Family, budget: &Budget) -> Result<bool> {
        if self.rules.condition.is_none() && self.rules.endings.is_empty()
            || self.rules.endings.len() > MOST_LINES
        {
            return Ok(false);
        }
        Ok(reached(self.theory.unfinished(family, budget), budget)?.is_ok())
    }

    /// Whether the rules are a subtraction or take-and-break game whose period is now in the theory.
    fn find_period(&mut self, measure: Measure, budget: &Budget) -> Result<bool> {
        let Some(game) = self.theory.heap_game(budget)?.cloned() else { return Ok(false) };
        let horizon = if game.reach() == Takes::ENDLESS { ENDLESS_HORIZON } else { u64::MAX };
        let Some(verified) = bouton_heaps::find_period(&game, heaps_measure(measure), horizon, budget)?
        else {
            return Ok(false);
        };
        Ok(self.theory.admit_period(&verified, budget)?.is_ok())
    }

    /// Fails with the error that the rules raise at some position, however large.
    fn rule_out_errors(&mut self, model: &Model, budget: &Budget) -> Result<()> {
        let Some(flaw) = self.theory.flaw(model, vec![model.safety()], budget)? else { return Ok(()) };
        if let Some((state, _)) = &flaw.place {
            let mut evaluator = Evaluator::new(&self.rules, budget);
            evaluator.position(state.position.clone())?;
            evaluator.for_each_move(state, false, |_| Ok(std::ops::ControlFlow::Continue(())))?;
        }
        Err(Error::unknown(format!("it cannot be ruled out that {flaw}")))
    }
}
