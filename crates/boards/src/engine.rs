//! The engine: when to compile, and for which positions.

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Instant, Reason};
use bouton_rules::{Evaluator, Int, Result, Rules, State, Value};
use bouton_solve::{Census, Effort, Engine, Measure, Reply, Search, unless_late};

use crate::compile::{Layout, compile};
use crate::crew::{Abort, Searched};
use crate::program::Wide;
use crate::solver::{Method, Solver};

/// What the plain search is given before the rules are first compiled.
const HEAD_START: Duration = Duration::from_micros(500);
/// Compiling gets this many times as long as the plain search has had, within these limits.
const COMPILER_SHARE: u32 = 4;
const SHORTEST_COMPILATION: Duration = Duration::from_millis(30);
const LONGEST_COMPILATION: Duration = Duration::from_secs(20);
const MOST_KEPT: usize = 4;
const MOST_ROOTS: usize = 64;
/// How often one question may find its layout too small.
const MOST_RETRIES: usize = 12;

/// The engine for these rules, if their positions hold a set or a list.
pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
    let boards = Boards::new(rules)?;
    Some(Box::new(Boards { plain: Some(Search::new(rules)), ..boards }))
}

/// Compiles rules to bit boards and searches those.
pub struct Boards {
    rules: Arc<Rules>,
    /// The most recent is last.
    compiled: Vec<Compiled>,
    /// Answers what is quicker to answer than to compile.
    plain: Option<Search>,
    /// The time that the plain search may still use before the next compilation.
    credit: Duration,
}

/// The rules compiled for play from some positions.
struct Compiled {
    roots: Vec<State>,
    layout: Layout,
    solver: Solver,
    /// Whether it has room for play from several questions' positions, which may hide the symmetries of each.
    is_shared: bool,
    compiling: Duration,
    searching: Duration,
}

impl Compiled {
    /// Whether it has done so little that compiling it was the greater part of the work.
    fn is_idle(&self) -> bool {
        self.searching < self.compiling
    }
}

impl Boards {
    /// An engine that compiles the rules however small the question.
    pub fn new(rules: &Arc<Rules>) -> Option<Self> {
        let has_collections = rules.fields.iter().any(|field| !field.kind.is_number());
        (has_collections && rules.pick.is_none() && !rules.unordered && !rules.splits()).then(|| Self {
            rules: rules.clone(),
            compiled: Vec::new(),
            plain: None,
            credit: HEAD_START,
        })
    }

    /// Makes a compilation that has room for the state the most recent, if there is one.
    fn recall(&mut self, state: &State) -> bool {
        let found = self.compiled.iter().rposition(|compiled| compiled.layout.board(state).is_some());
        found.inspect(|&at| self.compiled[at..].rotate_left(1)).is_some()
    }

    /// Whether the rules could be compiled for these roots, the last of which is what is being asked about.
    fn compile(&mut self, roots: Vec<State>, is_shared: bool, budget: &Budget) -> Result<bool> {
        let began = Instant::now();
        let Some((layout, program)) = compile(&self.rules, &roots, budget) else {
            return Ok(budget.check().map(|()| false)?);
        };
        let (solver, compiling) = (Solver::new(program, budget), began.elapsed());
        // A solver that was cut short would lack its symmetries for good.
        budget.check()?;
        self.compiled.drain(..self.compiled.len().saturating_sub(MOST_KEPT - 1));
        self.compiled.push(Compiled {
            roots,
            layout,
            solver,
            is_shared,
            compiling,
            searching: Duration::ZERO,
        });
        self.credit = compiling.max(HEAD_START);
        Ok(true)
    }

    /// Compiles for a new state. Where questions are many and easy, one compilation is made to serve them all.
    fn admit(&mut self, state: &State, budget: &Budget) -> Result<bool> {
        if let Some(idle) = self.compiled.pop_if(|last| last.is_idle() && last.roots.len() < MOST_ROOTS) {
            let (roots, patience) =
                ([&idle.roots[..], std::slice::from_ref(state)].concat(), 8 * idle.compiling.max(HEAD_START));
            if unless_late(patience, budget, |budget| self.compile(roots, true, budget))? == Some(true) {
                return Ok(true);
            }
        }
        self.compile(vec![state.clone()], false, budget)
    }

    fn value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let asked = Instant::now();
        // The plain search and the compiler take turns, so that neither can cost much more than the other needs.
        while !self.recall(state) {
            let (began, mut patience) = (Instant::now(), LONGEST_COMPILATION);
            if let Some(plain) = &mut self.plain {
                if let Some(value) =
                    unless_late(self.credit, budget, |budget| plain.solve(measure, state, budget))?
                {
                    self.credit = self.credit.saturating_sub(began.elapsed());
                    return Ok(Some(value));
                }
                patience = (self.credit * COMPILER_SHARE).clamp(SHORTEST_COMPILATION, patience);
            }
            match unless_late(patience, budget, |budget| self.admit(state, budget))? {
                Some(true) => break,
                None if patience < LONGEST_COMPILATION => self.credit = patience,
                _ => return self.give_up(measure, state, asked.elapsed(), budget),
            }
        }
        match self.search(state, budget, |solver, board, budget| solver.value(measure, board, budget))? {
            Some(value) => Ok(Some(value.into())),
            None => self.give_up(measure, state, asked.elapsed(), budget),
        }
    }

    /// Leaves a question to the plain search, and likewise the next ones until it has made up for the time wasted.
    fn give_up(
        &mut self,
        measure: Measure,
        state: &State,
        wasted: Duration,
        budget: &Budget,
    ) -> Result<Option<Int>> {
        self.compiled.pop_if(|last| last.layout.board(state).is_some());
        self.credit = wasted * COMPILER_SHARE;
        self.plain.as_mut().map(|plain| plain.solve(measure, state, budget)).transpose()
    }

    /// Searches with the most recent compilation, and compiles again if that proves unsuited.
    fn search<T>(
        &mut self,
        state: &State,
        budget: &Budget,
        search: impl Fn(&mut Solver, Wide, &Budget) -> Searched<T>,
    ) -> Result<Option<T>> {
        for _ in 0..MOST_RETRIES {
            let Some(compiled) = self.compiled.last_mut() else { break };
            let Some(board) = compiled.layout.board(state) else { break };
            let (began, patience) =
                (Instant::now(), if compiled.is_shared { 8 * compiled.compiling } else { Duration::MAX });
            let result = search(&mut compiled.solver, board, &budget.child().with_time(patience));
            compiled.searching += began.elapsed();
            let roots = match result {
                Ok(answer) => return Ok(Some(answer)),
                Err(Abort::Stopped(stop)) if stop.reason == Reason::Time && budget.check().is_ok() => {
                    vec![state.clone()]
                }
                Err(Abort::Stopped(stop)) => return Err(stop.into()),
                Err(Abort::Doubt(board)) => {
                    // The rules themselves say what lies beyond. Doubt that is not for lack of room stays.
                    let doubtful = compiled.layout.state(*board);
                    let moves = Evaluator::new(&self.rules, budget).moves(&doubtful).unwrap_or_default();
                    if moves.iter().all(|choice| compiled.layout.board(&choice.to).is_some()) {
                        break;
                    }
                    [&compiled.roots[..], &[state.clone(), doubtful]].concat()
                }
                Err(_) => break,
            };
            self.compiled.pop();
            if !self.compile(roots, false, budget)? {
                break;
            }
        }
        Ok(None)
    }
}

impl Engine for Boards {
    fn method(&self) -> String {
        match self.compiled.last() {
            Some(Compiled { layout, solver, .. }) => {
                format!("rules compiled to boards of {} bits, then {}", layout.bits, solver.describe())
            }
            None => self.plain.as_ref().map_or_else(|| "rules compiled to bit boards".into(), Search::method),
        }
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        if matches!(state.position, Value::Sum(_)) {
            return Ok(Reply::Declined);
        }
        Ok(match effort.attempt(budget, |budget| self.value(measure, state, budget))? {
            Reply::Answer(value) => value.into(),
            _ => Reply::Later(None),
        })
    }

    fn census(&mut self, start: &State, budget: &Budget) -> Result<Option<Census>> {
        if matches!(start.position, Value::Sum(_)) || !self.compile(vec![start.clone()], false, budget)? {
            return Ok(None);
        }
        let census = self.search(start, budget, |solver, board, budget| solver.census(board, budget))?;
        Ok(census
            .flatten()
            .filter(|_| self.compiled.last().is_some_and(|last| last.layout.shape.is_faithful())))
    }
}
