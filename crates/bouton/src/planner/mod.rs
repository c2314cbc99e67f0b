//! Chooses between tables, searches and proofs.
//!
//! Each piece of work goes through the same three steps. A theorem at hand, or an engine that needs only a quick
//! effort, answers at once. Failing that the prover gets a share of the time, the smaller the sooner a table would
//! be done; where that cannot be told, the two take turns. Last, the first engine that applies works for as long as
//! the budget allows. At a position with a vast number the prover also gets a brief turn before all that.

mod impartial;
mod methods;
mod options;
mod pet;
mod questions;
mod sums;
mod tokens;
mod variant;

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Instant, Reason};
use bouton_rules::{Error, ErrorKind, Evaluator, Fold, Int, Outcome, Result, Rules, State, Value};
use bouton_solve::{Basis, Census, Effort, Engine, Folder, Measure, Region, Reply, Solver, Table, within};

pub use options::{Goal, Listing, Search};
pub(crate) use sums::writer;
pub(crate) use variant::unless_faulty;

/// The longest that a question waits for a proof, while it might still be computed.
const PROOF_TIME: Duration = Duration::from_secs(10);
/// About how long a theorem takes to give one value.
const PROVED_VALUE_TIME: Duration = Duration::from_micros(2);

pub struct Planner {
    /// As they are reworded, if they are.
    rules: Arc<Rules>,
    prover: Option<Method<dyn Engine>>,
    engines: Vec<Method<dyn Engine>>,
    folders: Vec<Method<dyn Folder>>,
    sprague_grundy: bool,
    scoring: bool,
    /// What the last value rested on.
    pub basis: Basis,
}

struct Method<M: ?Sized> {
    inner: Box<M>,
    used: bool,
}

impl<M: ?Sized> Method<M> {
    fn new(inner: Box<M>) -> Self {
        Self { inner, used: false }
    }

    fn run<T>(&mut self, work: impl FnOnce(&mut M) -> Result<Reply<T>>) -> Result<Reply<T>> {
        let reply = work(&mut self.inner);
        self.used |= !matches!(reply, Ok(Reply::Declined | Reply::Later(_)));
        reply
    }
}

/// One piece of work, as any engine is asked it.
type Request<'a, T> = &'a dyn Fn(&mut dyn Engine, Effort, &Budget) -> Result<Reply<T>>;

/// One piece of work, done without theorems.
type Computation<'a, T> = &'a dyn Fn(&mut Planner, Effort, &Budget) -> Result<Reply<T>>;

impl Planner {
    /// `prover` answers from theorems, and looks for one when given a full effort. Without it all is computed.
    pub fn new(rules: &Arc<Rules>, prover: Option<Box<dyn Engine>>) -> Self {
        let is_game = !rules.fields.is_empty();
        let reworded = bouton_rewording::reworded(rules);
        Self {
            rules: reworded.as_ref().map_or(rules, |reworded| &reworded.rules).clone(),
            prover: prover.map(Method::new),
            engines: is_game
                .then(|| methods::engines(rules, reworded.as_ref()))
                .into_iter()
                .flatten()
                .map(Method::new)
                .collect(),
            folders: methods::folders(rules).into_iter().map(Method::new).collect(),
            sprague_grundy: rules.obeys_sprague_grundy(),
            scoring: rules.is_scoring(),
            basis: Basis::Computed,
        }
    }

    pub fn methods(&self) -> Vec<String> {
        let engines = self
            .prover
            .iter()
            .chain(&self.engines)
            .filter(|engine| engine.used)
            .map(|engine| engine.inner.method());
        engines
            .chain(self.folders.iter().filter(|folder| folder.used).map(|folder| folder.inner.method()))
            .collect()
    }

    pub fn outcome(&mut self, state: &State, budget: &Budget) -> Result<Outcome> {
        self.value(Measure::Outcome, state, budget).map(|lead| Outcome::of_lead(&lead))
    }

    /// A value, if the theorems at hand give it.
    pub fn proved_value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        self.by_theorem(&|engine, effort, budget| engine.value(measure, state, effort, budget), budget)
    }

    pub fn census(&mut self, start: &State, budget: &Budget) -> Result<Census> {
        let reply = self.first_reply(
            &|engine, _, budget| engine.census(start, budget).map(Reply::from),
            Effort::Full,
            budget,
        )?;
        reply.answer().ok_or_else(no_method)
    }

    /// The reply of the first engine that does not decline.
    fn first_reply<T>(&mut self, request: Request<T>, effort: Effort, budget: &Budget) -> Result<Reply<T>> {
        let count = self.engines.len();
        for (rank, engine) in (1..).zip(&mut self.engines) {
            match engine.run(|engine| request(engine, effort, budget)) {
                Ok(Reply::Declined) => {}
                // A table may hold positions that the question never reaches, so only the plain search knows.
                Err(error) if error.kind() == ErrorKind::TooLarge && rank < count => {}
                reply => return reply,
            }
        }
        Ok(Reply::Declined)
    }

    /// What the prover's last answer rested on.
    fn theorem_basis(&self) -> Basis {
        self.prover.as_ref().map_or(Basis::Computed, |prover| prover.inner.basis())
    }

    /// The answer from the theorems at hand.
    fn by_theorem<T>(&mut self, request: Request<T>, budget: &Budget) -> Result<Option<T>> {
        let Some(prover) = &mut self.prover else { return Ok(None) };
        Ok(prover.run(|prover| request(prover, Effort::Quick, budget))?.answer())
    }

    /// The answer from a new theorem, which is looked for only as long as it is `worth`, if that can be told.
    fn by_new_theorem<T>(
        &mut self,
        request: Request<T>,
        worth: Option<Duration>,
        budget: &Budget,
    ) -> Result<Option<T>> {
        let is_only_hope = budget.time_left().is_some_and(|left| worth > Some(left));
        let time = worth.filter(|worth| is_only_hope || *worth < PROOF_TIME).unwrap_or(PROOF_TIME);
        self.prove_for(time.min(budget.time_share(0.8)), request, budget)
    }

    fn prove_for<T>(&mut self, time: Duration, request: Request<T>, budget: &Budget) -> Result<Option<T>> {
        let Some(prover) = &mut self.prover else { return Ok(None) };
        let reply =
            within(time, budget, |budget| prover.run(|prover| request(prover, Effort::Full, budget)))?;
        Ok(reply.and_then(Reply::answer))
    }

    /// Gives the prover a turn, and then the engines. They may have to start again after one, so they are not held up
    /// for a prover that gave up.
    fn take_turns<T>(
        &mut self,
        [proving, computing]: [Duration; 2],
        request: Request<T>,
        compute: Computation<T>,
        budget: &Budget,
    ) -> Result<Option<(T, Basis)>> {
        let began = Instant::now();
        if let Some(answer) = self.by_new_theorem(request, Some(proving), budget)? {
            return Ok(Some((answer, self.theorem_basis())));
        } else if began.elapsed() <= proving / 2 {
            return Ok(None);
        }
        let reply = within(computing, budget, |budget| compute(self, Effort::Full, budget))?;
        Ok(reply.and_then(Reply::answer).map(|answer| (answer, Basis::Computed)))
    }

    /// The three steps. `compute` is the work without theorems; the result is `None` if nothing applies.
    fn plan<T>(
        &mut self,
        request: Request<T>,
        compute: Computation<T>,
        budget: &Budget,
    ) -> Result<Option<(T, Basis)>> {
        let mut was_hurried = false;
        if self.prover.is_some() {
            if let Some(answer) = self.by_theorem(request, budget)? {
                return Ok(Some((answer, self.theorem_basis())));
            }
            let worth = match compute(self, Effort::Quick, budget) {
                Ok(Reply::Answer(answer)) => return Ok(Some((answer, Basis::Computed))),
                // With ever longer turns, neither wastes much more than the other needs.
                Ok(Reply::Later(None)) => {
                    for turn in [1, 4, 16].map(|times| times * Effort::QUICK) {
                        let turns = [turn, budget.time_share(0.2).min(4 * turn)];
                        if let answer @ Some(_) = self.take_turns(turns, request, compute, budget)? {
                            return Ok(answer);
                        }
                    }
                    None
                }
                // An engine that far outlasts its estimate has misjudged what a proof is worth.
                Ok(Reply::Later(Some(estimate))) if estimate < PROOF_TIME.min(budget.time_share(0.15)) => {
                    let (began, overrun) = (Instant::now(), 3 * estimate + 10 * Effort::QUICK);
                    if let answer @ Some(_) =
                        self.take_turns([estimate / 8, overrun], request, compute, budget)?
                    {
                        return Ok(answer);
                    }
                    Some(began.elapsed())
                }
                Ok(Reply::Later(Some(estimate))) => Some(estimate / 8),
                Err(error) if error.is_input() => return Err(error),
                Ok(Reply::Declined) | Err(_) => budget.check().map(|()| None)?,
            };
            let began = Instant::now();
            if let Some(answer) = self.by_new_theorem(request, worth, budget)? {
                return Ok(Some((answer, self.theorem_basis())));
            }
            was_hurried = began.elapsed() > PROOF_TIME / 2;
        }
        let reply = compute(self, Effort::Full, budget);
        // What cannot be computed at all leaves the rest of a time limit to the prover.
        if was_hurried
            && reply.as_ref().is_err_and(|error| !error.is_input())
            && let Some(time) = budget.time_left().filter(|&time| time > PROOF_TIME)
            && let Ok(Some(answer)) = self.prove_for(time, request, budget)
        {
            return Ok(Some((answer, self.theorem_basis())));
        }
        let reply = reply.map_err(|error| match error.kind() {
            ErrorKind::Stopped(stop)
                if self.prover.is_some() && stop.reason != Reason::Cancelled && error.notes().is_empty() =>
            {
                error.with_note(
                    "no theorem was found that settles this, so it was being computed position by position",
                )
            }
            _ => error,
        })?;
        Ok(reply.answer().map(|answer| (answer, Basis::Computed)))
    }

    /// A value without theorems. A sum is the xor of its parts, unless play in one of them can loop.
    fn compute(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        if self.sprague_grundy && measure != Measure::Depth && matches!(state.position, Value::Sum(_)) {
            match self.nim_sum(state, effort, budget) {
                Err(error) if measure == Measure::Outcome && error.kind() == ErrorKind::Loops => {}
                reply => return Ok(reply?.map(|sum| measure.of_nimber(sum))),
            }
        }
        self.first_reply(
            &|engine, effort, budget| engine.value(measure, state, effort, budget),
            effort,
            budget,
        )
    }

    fn nim_sum(&mut self, state: &State, effort: Effort, budget: &Budget) -> Result<Reply<Int>> {
        let mut sum = Int::ZERO;
        // The largest part comes first, so that one table serves them all.
        for part in state.position.parts().iter().rev() {
            match self.compute(Measure::Grundy, &State::new(part.clone()), effort, budget)? {
                Reply::Answer(nimber) => sum = &sum ^ &nimber,
                other => return Ok(other),
            }
        }
        Ok(Reply::Answer(sum))
    }

    /// Refuses a measure that the rules do not have.
    fn allow(&self, measure: Measure) -> Result<()> {
        match measure {
            Measure::Grundy if !self.sprague_grundy => self.rules.allow_grundy(),
            Measure::Depth if self.scoring => {
                Err(Error::input("a game with `scoring` has no depth: ask for its `score`"))
            }
            Measure::Score if !self.scoring => Err(Error::input("only a game with `scoring` has a score")),
            _ => Ok(()),
        }
    }
}

impl Solver for Planner {
    fn value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        self.allow(measure)?;
        if measure == Measure::Outcome && self.scoring {
            return self.value(Measure::Score, state, budget).map(|lead| Outcome::of_lead(&lead).lead());
        }
        if measure == Measure::Depth {
            let request: Request<Int> =
                &|engine, _, budget| engine.depth_unless_drawn(state, budget).map(Reply::from);
            if let Reply::Answer(depth) = self.first_reply(request, Effort::Quick, budget)? {
                self.basis = Basis::Computed;
                return Ok(depth);
            } else if self.outcome(state, budget)? == Outcome::Draws {
                return Err(Error::input(format!(
                    "{} is a draw, so it has no depth",
                    state.position.brief()
                )));
            }
        }
        let request: Request<Int> = &|engine, effort, budget| engine.value(measure, state, effort, budget);
        // No table reaches so far, and where there is a theorem it is mostly found sooner than a search gives up.
        let is_vast = state.position.parts().iter().flat_map(Value::fields).any(is_vast);
        if is_vast && let Some(value) = self.by_new_theorem(request, Some(Effort::QUICK / 2), budget)? {
            self.basis = self.theorem_basis();
            return Ok(value);
        }
        let compute =
            |this: &mut Self, effort, budget: &Budget| match this.compute(measure, state, effort, budget)? {
                // A search that does not settle such a position soon will hardly settle it at all.
                Reply::Later(None) if is_vast => Ok(Reply::Later(Some(Duration::MAX))),
                reply => Ok(reply),
            };
        let (value, basis) = self.plan(request, &compute, budget)?.ok_or_else(no_method)?;
        self.basis = basis;
        Ok(value)
    }

    fn fold_by_theorem(&mut self, fold: &Fold, worth: Duration, budget: &Budget) -> Result<Option<Value>> {
        self.by_new_theorem(&|engine, effort, budget| engine.fold(fold, effort, budget), Some(worth), budget)
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        self.allow(measure)?;
        if measure == Measure::Outcome && self.scoring {
            return Ok(Reply::Declined);
        }
        let request: Request<Arc<Table>> =
            &|engine, effort, budget| engine.table(measure, region, effort, budget);
        // A few cells far from the origin come sooner from a theorem than from a table that reaches them.
        let corner = Value::from_fields(region.ranges.iter().map(|range| Value::from(*range.end())));
        if let Ok(Some(corner)) = Evaluator::new(&self.rules, budget).position(corner)
            && self.proved_value(measure, &State::new(corner), budget)?.is_some()
        {
            let cells = region.size().and_then(|cells| u32::try_from(cells).ok()).unwrap_or(u32::MAX);
            match self.first_reply(request, Effort::Quick, budget)? {
                Reply::Later(Some(estimate)) if estimate > cells * PROVED_VALUE_TIME => {
                    return Ok(Reply::Declined);
                }
                Reply::Later(_) if effort == Effort::Full => {}
                reply => return Ok(reply),
            }
        }
        self.first_reply(request, effort, budget)
    }
}

fn is_vast(field: &Value) -> bool {
    match field {
        Value::Int(number) => number.bits() > 40,
        Value::List(items) | Value::Set(items) => {
            items.iter().any(|item| matches!(item, Value::Int(_)) && is_vast(item))
        }
        _ => false,
    }
}

fn no_method() -> Error {
    Error::unknown("no method applies to this question")
}
