//! A list whose items are independent games, such as heaps, solved as their sum.
//!
//! If every move picks an item, looks at nothing else, and leaves other items in its place, then the list is the sum of
//! its items in the game of one item. That game is written out as rules of its own, so that every method serves it.

mod rewriting;

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, FieldKind, Int, Result, Rules, Settings, State, Value};
use bouton_solve::{Effort, Engine, Measure, Reply};

use crate::Game;

pub struct Items {
    rules: Arc<Rules>,
    /// The game of one item, for each kind of item that has been met, unless it has failed.
    games: Vec<(Vec<FieldKind>, Option<Game>)>,
}

impl Items {
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        let is_list = matches!(&rules.fields[..], [field] if matches!(field.kind, FieldKind::List | FieldKind::IntList));
        let is_plain = rules.allow_grundy().is_ok() && rules.condition.is_none() && !rules.splits();
        (is_list && is_plain).then(|| Box::new(Self { rules: rules.clone(), games: Vec::new() }) as _)
    }

    fn kinds(&self, item: &Value) -> Option<Vec<FieldKind>> {
        use FieldKind::*;
        let kinds: &[_] =
            if self.rules.fields[0].kind == List { &[Natural, List, Set] } else { &[Int, IntList] };
        let is_whole = !matches!(item, Value::Tuple(fields) if fields.len() < 2);
        let kind = |field| kinds.iter().copied().find(|kind| is_whole && kind.fits(field));
        item.fields().iter().map(kind).collect()
    }

    fn game_of_one(&self, kinds: &[FieldKind], budget: &Budget) -> Result<Option<Game>> {
        let Some(rewritten) = rewriting::rules_of_one_item(&self.rules, kinds) else { return Ok(None) };
        let settings = Settings { params: Vec::new(), misere: self.rules.misere };
        let rules = Rules::parse("one item", &rewritten.text, &settings, budget)?;
        for dropped in 0..rewritten.least_kept {
            if !Evaluator::new(&rules, budget).moves(&State::new(dropped.into()))?.is_empty() {
                return Ok(None);
            }
        }
        Ok(Some(rules.into()))
    }

    /// `None` where the list is not such a sum.
    fn of_sum(&mut self, measure: Measure, items: &[Value], budget: &Budget) -> Result<Option<Int>> {
        let Some(kinds) = items.first().and_then(|item| self.kinds(item)) else { return Ok(None) };
        let fits = |item: &Value| self.kinds(item).is_some_and(|own| own == kinds);
        if !items.iter().all(fits) {
            return Ok(None);
        }
        let at = match self.games.iter().position(|(known, _)| *known == kinds) {
            Some(at) => at,
            None => {
                let game = unless_faulty(self.game_of_one(&kinds, budget))?.flatten();
                self.games.push((kinds, game));
                self.games.len() - 1
            }
        };
        let (slot, sum) = (&mut self.games[at].1, State::new(Value::sum(items.iter().cloned())));
        let Some(game) = slot else { return Ok(None) };
        let value = match (measure, self.rules.misere) {
            // A sum in which play can loop is searched better as the list that it is.
            (Measure::Outcome, false) if items.len() > 1 => game
                .value(Measure::Grundy, &sum, budget)
                .map(|value| Int::from(if value.is_zero() { -1 } else { 1 })),
            _ => game.value(measure, &sum, budget),
        };
        let value = unless_faulty(value)?;
        slot.take_if(|_| value.is_none());
        Ok(value)
    }
}

/// An error in the rewritten rules would name places that the user never wrote, so the plain search is left to meet it.
fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_input() => Ok(None),
        result => result.map(Some),
    }
}

impl Engine for Items {
    fn method(&self) -> String {
        let games = self.games.iter().filter_map(|(_, game)| game.as_ref());
        let methods: Vec<String> = games.flat_map(Game::methods).collect();
        format!(
            "the sum of the list's items, since each move plays in one; for an item, {}",
            methods.join("; ")
        )
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let (Value::List(items), Measure::Outcome | Measure::Grundy) = (&state.position, measure) else {
            return Ok(Reply::Declined);
        };
        Ok(match effort.attempt(budget, |budget| self.of_sum(measure, items, budget))? {
            Reply::Answer(value) => value.into(),
            _ => Reply::Later(None),
        })
    }
}
