//! The contract between the planner and the methods that it chooses from.
//!
//! The planner asks its engines in order, most specialised first. It derives all else from a few [`Measure`]s:
//! the xor of a sum, winning moves, a scoring game's outcome.

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Reason};
use bouton_rules::{Error, ErrorKind, Fold, Int, Move, Outcome, Result, State, Value};
use serde::Serialize;

use crate::{Region, Table};

/// A number that perfect play gives to a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// As [`Outcome::lead`](bouton_rules::Outcome::lead). Never asked in a scoring game.
    Outcome,
    /// The misère value under misère. Asked only if the rules allow one; where play can loop, it is [`loops`].
    Grundy,
    /// Asked only of a state that is not a draw, and never in a scoring game.
    Depth,
    /// Asked only in a scoring game. Where play can loop, it is [`loops`].
    Score,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Outcome, Self::Grundy, Self::Depth, Self::Score];

    /// The outcome or the Grundy value of a state that has this Grundy value.
    pub fn of_nimber(self, nimber: Int) -> Int {
        if self == Self::Grundy { nimber } else { Outcome::Wins.opposite_if(nimber.is_zero()).lead() }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Outcome => "outcome",
            Self::Grundy => "grundy",
            Self::Depth => "depth",
            Self::Score => "score",
        }
    }
}

/// The error for a Grundy value or a score where play can return to `through`.
pub fn loops(measure: Measure, through: &Value) -> Error {
    let lacks = if measure == Measure::Score { "final score" } else { "Grundy value" };
    Error::new(
        ErrorKind::Loops,
        format!("there is no {lacks} here, since play can loop through {}", through.brief()),
    )
}

/// How long an engine should work before the planner would rather look for a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Up to about [`Effort::QUICK`]. Longer work is put off with [`Reply::Later`].
    Quick,
    /// As long as the budget allows.
    Full,
}

impl Effort {
    pub const QUICK: Duration = Duration::from_millis(100);

    /// Whether work that is expected to take this long should be put off.
    pub fn puts_off(self, estimate: Duration) -> bool {
        self == Self::Quick && estimate > Self::QUICK
    }

    /// Runs work whose length cannot be estimated, and puts it off if it outlasts a quick effort.
    pub fn attempt<T>(self, budget: &Budget, work: impl FnOnce(&Budget) -> Result<T>) -> Result<Reply<T>> {
        if self == Self::Full {
            return work(budget).map(Reply::Answer);
        }
        Ok(unless_late(Self::QUICK, budget, work)?.map_or(Reply::Later(None), Reply::Answer))
    }
}

/// Runs work for a time of its own. `None` if that ran out, and the budget has more. Any other failure stands.
pub fn unless_late<T>(
    time: Duration,
    budget: &Budget,
    work: impl FnOnce(&Budget) -> Result<T>,
) -> Result<Option<T>> {
    match work(&budget.child().with_time(time)) {
        Err(error) if matches!(error.kind(), ErrorKind::Stopped(stop) if stop.reason == Reason::Time) => {
            Ok(budget.check().map(|()| None)?)
        }
        done => done.map(Some),
    }
}

/// As [`unless_late`], for work that can be done without: it is also `None` where it is out of reach.
pub fn within<T>(
    time: Duration,
    budget: &Budget,
    work: impl FnOnce(&Budget) -> Result<T>,
) -> Result<Option<T>> {
    match work(&budget.child().with_time(time)) {
        Err(error) if !error.is_input() => Ok(budget.check().map(|()| None)?),
        done => done.map(Some),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply<T> {
    Answer(T),
    /// The method does not apply, or cannot fit in memory: the next engine is asked.
    ///
    /// An engine that meets an error in the rules may also decline, and leave the plain search to report it.
    Declined,
    /// Only under [`Effort::Quick`]: the method applies but would take about this long, if that can be told.
    Later(Option<Duration>),
}

impl<T> Reply<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reply<U> {
        match self {
            Self::Answer(answer) => Reply::Answer(convert(answer)),
            Self::Declined => Reply::Declined,
            Self::Later(estimate) => Reply::Later(estimate),
        }
    }

    pub fn answer(self) -> Option<T> {
        if let Self::Answer(answer) = self { Some(answer) } else { None }
    }
}

impl<T> Reply<Option<T>> {
    /// An answer of `None` declines.
    pub fn flatten(self) -> Reply<T> {
        match self {
            Self::Answer(answer) => answer.into(),
            Self::Declined => Reply::Declined,
            Self::Later(estimate) => Reply::Later(estimate),
        }
    }
}

impl<T> From<Option<T>> for Reply<T> {
    fn from(answer: Option<T>) -> Self {
        answer.map_or(Self::Declined, Self::Answer)
    }
}

/// What an answer rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Exhaustive search, or a rule for a shape that the checker does not see.
    Computed,
    /// A theorem that the checker accepted.
    Proved,
}

/// The states that play can reach, the first and the endings included. Results are for the player to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Census {
    pub positions: u64,
    pub up_to_symmetry: u64,
    pub wins: u64,
    pub loses: u64,
    pub draws: u64,
}

/// A request for the moves from `from` that lead to a state whose `measure` is `value`. An outcome is that of the
/// mover's opponent, also after a move with `again`.
#[derive(Clone, Copy, Debug)]
pub struct MovesTo<'a> {
    pub from: &'a State,
    pub measure: Measure,
    pub value: &'a Int,
    pub labelled: bool,
    /// Any this many will do, if there are more. Each choice of each line counts, as in the evaluator.
    pub limit: usize,
}

/// One method of solving one game. It keeps what it has learnt between calls, also those that ran out of budget.
///
/// Making one must cost next to nothing, and so must a repeated question. States are legal. A sum is asked
/// whole only where Sprague-Grundy does not apply to it. Questions may come in ascending order, so tables grow
/// by a factor and not by a step.
pub trait Engine: Send {
    /// The method and why it applies, in a phrase for `--verbose`.
    fn method(&self) -> String;

    fn basis(&self) -> Basis {
        Basis::Computed
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>>;

    /// The depth of a state whose outcome is not known yet, if it turns out to have one. Worth answering only
    /// if the depth comes about as soon as the outcome would.
    fn depth_unless_drawn(&mut self, _state: &State, _budget: &Budget) -> Result<Option<Int>> {
        Ok(None)
    }

    /// A table that covers at least `region`, in a game whose fields are numbers.
    fn table(
        &mut self,
        _measure: Measure,
        _region: &Region,
        _effort: Effort,
        _budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        Ok(Reply::Declined)
    }

    /// Worth answering only if it beats asking for the value of each option.
    fn moves_to(
        &mut self,
        _request: &MovesTo,
        _effort: Effort,
        _budget: &Budget,
    ) -> Result<Reply<Vec<Move>>> {
        Ok(Reply::Declined)
    }

    fn census(&mut self, _start: &State, _budget: &Budget) -> Result<Option<Census>> {
        Ok(None)
    }

    /// The value of a long fold, from what only this engine knows. One that needs only tables is a [`Folder`].
    fn fold(&mut self, _fold: &Fold, _effort: Effort, _budget: &Budget) -> Result<Reply<Value>> {
        Ok(Reply::Declined)
    }
}

/// Values and tables by whatever method is best: the planner, as its own parts see it.
pub trait Solver {
    /// Any measure that the rules allow, of any legal state.
    fn value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int>;

    /// The value of a fold, if a theorem gives it. One is looked for only as long as it is `worth`.
    fn fold_by_theorem(&mut self, _fold: &Fold, _worth: Duration, _budget: &Budget) -> Result<Option<Value>> {
        Ok(None)
    }

    /// A table that covers at least `region`. It declines if no engine has tables for it.
    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>>;
}

/// One method of working out long folds, such as `count(… for …)`, from a solver's values and tables.
pub trait Folder: Send {
    /// The method, in a phrase for `--verbose`.
    fn method(&self) -> String;

    fn fold(
        &mut self,
        fold: &Fold,
        solver: &mut dyn Solver,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Value>>;
}
