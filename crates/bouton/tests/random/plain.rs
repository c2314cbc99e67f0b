//! The language's questions, answered by their definitions from the plain search.

use std::sync::Arc;

use bouton::rules::{Evaluator, Oracle, Rules};
use bouton::{Budget, Error, Int, Measure, Move, Outcome, Question, Result, State, Value};
use bouton_solve::Search;
use indexmap::IndexSet;

pub struct Plain {
    rules: Arc<Rules>,
    pub search: Search,
    /// The states that the last expression asked about.
    asked: IndexSet<State>,
}

impl Plain {
    pub fn new(rules: &Arc<Rules>) -> Self {
        Self { rules: rules.clone(), search: Search::new(rules), asked: IndexSet::new() }
    }

    pub fn eval(&mut self, expression: &str, budget: &Budget) -> Result<Value> {
        let rules = self.rules.clone();
        self.asked.clear();
        Evaluator::new(&rules, budget).with_oracle(self).evaluate(&rules.expression(expression, &[])?, &[])
    }

    /// The outcome, or the score in a game for points.
    pub fn lead(&mut self, state: &State, budget: &Budget) -> Result<Int> {
        let measure = if self.rules.is_scoring() { Measure::Score } else { Measure::Outcome };
        self.search.solve(measure, state, budget)
    }

    /// The mover's lead after a move.
    pub fn lead_by(&mut self, choice: &Move, budget: &Budget) -> Result<Int> {
        self.lead(&choice.to, budget).map(|lead| lead_by(choice, &lead))
    }

    /// Whether the rules raise no error anywhere in play from the states last asked about. Only then must all
    /// methods agree on whether there is an answer, since each may settle an outcome without seeing every state.
    pub fn is_faultless(&self, budget: &Budget) -> bool {
        let (mut states, mut next) = (self.asked.clone(), 0);
        while let Some(state) = states.get_index(next) {
            let Ok(moves) = Evaluator::new(&self.rules, budget).moves(state) else { return false };
            for State { position, turn } in moves.into_iter().map(|choice| choice.to) {
                states.extend(position.parts().iter().map(|part| State { position: part.clone(), turn }));
            }
            next += 1;
        }
        true
    }

    fn moves_for(&mut self, wanted: Option<Outcome>, state: &State, budget: &Budget) -> Result<Vec<Value>> {
        let mut options = Vec::new();
        for choice in Evaluator::new(&self.rules, budget).moves(state)? {
            if wanted.is_none() || wanted == Some(Outcome::of_lead(&self.lead_by(&choice, budget)?)) {
                options.push(choice.to.position);
            }
        }
        Ok(options)
    }
}

/// The mover's lead after a move, if the player to move there leads by `lead`.
pub fn lead_by(choice: &Move, lead: &Int) -> Int {
    if choice.again { &choice.points + lead } else { &choice.points - lead }
}

impl Oracle for Plain {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        self.asked.insert(state.clone());
        let mut is = |outcome| self.lead(state, budget).map(|lead| Outcome::of_lead(&lead) == outcome);
        Ok(match question {
            Question::IsPosition => Value::Bool(true),
            Question::Wins => Value::Bool(is(Outcome::Wins)?),
            Question::Loses => Value::Bool(is(Outcome::Loses)?),
            Question::Draws => Value::Bool(is(Outcome::Draws)?),
            Question::Depth if is(Outcome::Draws)? => return Err(Error::input("a draw has no depth")),
            Question::Depth => self.search.solve(Measure::Depth, state, budget)?.into(),
            Question::Grundy => self.search.solve(Measure::Grundy, state, budget)?.into(),
            Question::Score => self.search.solve(Measure::Score, state, budget)?.into(),
            Question::Moves => Value::set(self.moves_for(None, state, budget)?),
            Question::WinningMoves => Value::set(self.moves_for(Some(Outcome::Wins), state, budget)?),
            Question::DrawingMoves => Value::set(self.moves_for(Some(Outcome::Draws), state, budget)?),
            Question::WaysToWin => self.moves_for(Some(Outcome::Wins), state, budget)?.len().into(),
        })
    }
}
