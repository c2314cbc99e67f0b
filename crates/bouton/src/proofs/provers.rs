//! The prover of the whole game and those of its narrowed parts, as one of the planner's engines.

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_prove::SharedProver;
use bouton_rules::{Fold, Int, Move, Result, Rules, State, Value};
use bouton_solve::{Basis, Effort, Engine, Measure, MovesTo, Reply, within};

use super::narrowed::Narrowed;
use crate::planner::unless_faulty;

/// How many parts are kept.
const MOST_PARTS: usize = 16;
/// The whole game's first share of the time, and a part's share of the rest if the whole has not given up by then.
const SHARES: [f32; 2] = [0.1, 0.45];
const MOST_FIRST_TIME: Duration = Duration::from_secs(1);

pub struct Provers {
    rules: Arc<Rules>,
    whole: SharedProver,
    /// The latest is last.
    parts: Vec<Narrowed>,
    /// The checker does not see that play stays within a part, so an answer from one counts as computed.
    basis: Basis,
}

/// The answer of work in this time, if it finds one.
fn attempt<T>(
    time: Duration,
    budget: &Budget,
    work: impl FnOnce(&Budget) -> Result<Option<T>>,
) -> Result<Option<T>> {
    Ok(unless_faulty(within(time, budget, work))?.flatten().flatten())
}

impl Provers {
    pub fn new(rules: &Arc<Rules>, whole: SharedProver) -> Self {
        Self { rules: rules.clone(), whole, parts: Vec::new(), basis: Basis::Proved }
    }

    /// Puts a question about `state` to the provers. `ask` gets one, with the part that it is for and the state there.
    fn reply<T>(
        &mut self,
        state: &State,
        effort: Effort,
        budget: &Budget,
        ask: impl Fn(&mut SharedProver, Option<&Narrowed>, &State, &Budget) -> Result<Reply<T>>,
    ) -> Result<Reply<T>> {
        let ask_whole = |this: &mut Self, budget: &Budget| {
            this.basis = Basis::Proved;
            ask(&mut this.whole, None, state, budget)
        };
        let holds = |part: &Narrowed| part.inside(state, budget).is_some();
        let is_searching =
            effort == Effort::Full && budget.time_left().is_none_or(|time| time > Effort::QUICK);
        if is_searching && !self.parts.iter().any(holds) {
            let part = attempt(budget.time_share(0.2), budget, |budget| {
                Narrowed::around(state, &self.rules, &self.whole, budget)
            })?;
            self.parts.extend(part);
            self.parts.drain(..self.parts.len().saturating_sub(MOST_PARTS));
        }
        let Some(index) = self.parts.iter().rposition(holds) else { return ask_whole(self, budget) };
        let (began, first) = (Instant::now(), budget.time_share(SHARES[0]).min(MOST_FIRST_TIME));
        if let Some(answer) = attempt(first, budget, |budget| ask_whole(self, budget).map(Reply::answer))? {
            return Ok(Reply::Answer(answer));
        }
        let was_cut_short = effort == Effort::Full && began.elapsed() > first / 4;
        let part = &self.parts[index];
        let time = budget.time_share(if was_cut_short { SHARES[1] } else { 1.0 });
        let answer = attempt(time, budget, |budget| {
            let Some(state) = part.inside(state, budget) else { return Ok(None) };
            ask(&mut part.prover.clone(), Some(part), &state, budget).map(Reply::answer)
        })?;
        self.basis = Basis::Computed;
        if answer.is_none() && was_cut_short { ask_whole(self, budget) } else { Ok(answer.into()) }
    }
}

impl Engine for Provers {
    fn method(&self) -> String {
        match (self.basis, self.parts.last()) {
            (Basis::Computed, Some(part)) => {
                format!("for the positions that play can reach, {}", part.prover.method())
            }
            _ => self.whole.method(),
        }
    }

    fn basis(&self) -> Basis {
        self.basis
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        self.reply(state, effort, budget, |prover, _, state, budget| {
            prover.value(measure, state, effort, budget)
        })
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        self.reply(request.from, effort, budget, |prover, part, from, budget| {
            Ok(prover.moves_to(&MovesTo { from, ..*request }, effort, budget)?.map(|mut moves| {
                for (choice, part) in moves.iter_mut().filter_map(|choice| Some((choice, part?))) {
                    choice.to.position = part.outside(&choice.to.position);
                }
                moves
            }))
        })
    }

    fn fold(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        self.basis = Basis::Proved;
        self.whole.fold(fold, effort, budget)
    }
}
