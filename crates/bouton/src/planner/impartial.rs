//! Games whose `sides` are only names: no rule reads `turn`, so the methods for impartial games apply.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Fold, Int, Move, Node, Oracle, Question, Result, Rules, State, Value};
use bouton_solve::{Effort, Engine, Measure, MovesTo, Reply};

use super::variant::{unless_faulty, without};
use crate::Game;

pub struct Impartial {
    rules: Arc<Rules>,
    /// Set once the rules have been read without their sides.
    game: Option<Option<Game>>,
}

impl Impartial {
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        let mut exprs = rules
            .moves
            .iter()
            .flat_map(|line| line.clauses.iter().map(|clause| clause.expr()).chain([&line.target]));
        (!rules.sides.is_empty()
            && rules.pick.is_none()
            && !rules.has_again()
            && !exprs.any(|expr| expr.reads(rules).turn))
        .then(|| Box::new(Self { rules: rules.clone(), game: None }) as _)
    }

    fn ask<T>(
        &mut self,
        effort: Effort,
        budget: &Budget,
        work: impl FnOnce(&mut Game, &Budget) -> Result<Option<T>>,
    ) -> Result<Reply<T>> {
        let game = match &mut self.game {
            Some(game) => game,
            unread => unread.insert(without(&self.rules, "sides", self.rules.misere, budget)?),
        };
        let Some(game) = game.as_mut().filter(|game| game.rules.sides.is_empty()) else {
            return Ok(Reply::Declined);
        };
        effort.attempt(budget, |budget| Ok(unless_faulty(work(game, budget))?.flatten())).map(Reply::flatten)
    }
}

impl Engine for Impartial {
    fn method(&self) -> String {
        let methods = self.game.iter().flatten().flat_map(Game::methods).collect::<Vec<_>>();
        format!("as an impartial game, since no rule reads `turn`: {}", methods.join("; "))
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let state = State::new(state.position.clone());
        self.ask(effort, budget, |game, budget| game.value(measure, &state, budget).map(Some))
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        let from = State::new(request.from.position.clone());
        let reply = self.ask(effort, budget, |game, budget| {
            game.planner.moves_to(&MovesTo { from: &from, ..*request }, budget)
        })?;
        let passed = |played: Move| Move { to: State { turn: 1 - request.from.turn, ..played.to }, ..played };
        Ok(reply.map(|moves| moves.into_iter().map(passed).collect()))
    }

    fn fold(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        // Names mean the same in both games, as long as no side is named and no Grundy value is asked for.
        let is_plain = |node: &Node| match node {
            Node::Const(Value::Side(_)) | Node::Ask(Question::Grundy, _) => false,
            Node::Call(function, _) => !self.rules.functions[*function].reads.questions,
            _ => true,
        };
        let is_number = |slot: usize| matches!(fold.locals[slot], Value::Int(_));
        if !(fold.items.reads(&self.rules).questions
            && fold.items.descendants().all(|expr| is_plain(&expr.node))
            && fold.items.free_slots().into_iter().all(is_number))
        {
            return Ok(Reply::Declined);
        }
        self.ask(effort, budget, |game, budget| game.planner.fold(fold, budget))
    }
}
