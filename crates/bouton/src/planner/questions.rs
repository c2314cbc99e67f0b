//! The language's questions and long folds, answered by the planner.

use std::ops::ControlFlow;

use bouton_budget::Budget;
use bouton_rules::{ErrorKind, Evaluator, Fold, Oracle, Outcome, Question, Result, State, Value};
use bouton_solve::{Effort, Measure, Reply, Solver};

use super::{Goal, Planner, Request, Search};

impl Oracle for Planner {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        let mut is = |outcome| self.outcome(state, budget).map(|found| Value::Bool(found == outcome));
        match question {
            Question::IsPosition => Ok(Value::Bool(true)),
            Question::Wins => is(Outcome::Wins),
            Question::Loses => is(Outcome::Loses),
            Question::Draws => is(Outcome::Draws),
            Question::Grundy => self.value(Measure::Grundy, state, budget).map(Value::Int),
            Question::Depth => self.value(Measure::Depth, state, budget).map(Value::Int),
            Question::Score => self.value(Measure::Score, state, budget).map(Value::Int),
            Question::Moves => {
                let mut options = Vec::new();
                Evaluator::new(&self.rules, budget).for_each_move(state, false, |choice| {
                    options.push(choice.to.position);
                    bouton_rules::Items::within_limit(options.len()).map(ControlFlow::Continue)
                })?;
                Ok(Value::set(options))
            }
            Question::WinningMoves | Question::DrawingMoves | Question::WaysToWin => {
                let outcome = if question == Question::DrawingMoves { Outcome::Draws } else { Outcome::Wins };
                let search =
                    Search { labelled: false, limit: bouton_rules::limits::ITEMS + 1, patience: None };
                let moves = self.moves(state, &Goal::Outcome(outcome), &search, budget)?.moves;
                bouton_rules::Items::within_limit(moves.len())?;
                let options = moves.into_iter().map(|choice| choice.to.position);
                Ok(if question == Question::WaysToWin { options.len().into() } else { Value::set(options) })
            }
        }
    }

    fn fold(&mut self, fold: &Fold, budget: &Budget) -> Result<Option<Value>> {
        let request: Request<Value> = &|engine, effort, budget| engine.fold(fold, effort, budget);
        let compute =
            |this: &mut Self, effort, budget: &Budget| match this.first_reply(request, effort, budget)? {
                Reply::Declined => this.by_folder(fold, effort, budget),
                reply => Ok(reply),
            };
        Ok(self.plan(request, &compute, budget)?.map(|(value, _)| value))
    }
}

impl Planner {
    fn by_folder(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        // The folders are lent the planner, so they stand outside it meanwhile.
        let mut folders = std::mem::take(&mut self.folders);
        let mut replies =
            folders.iter_mut().map(|folder| folder.run(|folder| folder.fold(fold, self, effort, budget)));
        let reply = replies.find(|reply| match reply {
            Ok(reply) => *reply != Reply::Declined,
            Err(error) => error.kind() != ErrorKind::TooLarge,
        });
        self.folders = folders;
        reply.unwrap_or(Ok(Reply::Declined))
    }
}
