//! Sums of games with `sides` in normal play: each part has a value, and the values add.

mod forms;

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{ErrorKind, Int, Outcome, Result, Rules, State, Value};
use forms::{Form, Forms, Options, ZERO};

use crate::descent::{Descended, Descent, Known, Recurrence, Step};
use crate::playable::Playable;
use crate::{Effort, Engine, Measure, Reply, Search};

/// A part of a sum: the index of its game, and its position.
type Part = (usize, Value);

struct Unvalued {
    game: usize,
    /// The positions that each side can move to.
    pending: [Vec<Value>; 2],
    options: Options,
}

/// Finds the value of a part from those of its options' parts.
struct Evaluation<'a> {
    games: &'a [Arc<Rules>],
    forms: &'a mut Forms,
    budget: &'a Budget,
}

impl Recurrence<Part, Form> for Evaluation<'_> {
    type Frame = Unvalued;

    fn open(&mut self, (game, position): &Part, budget: &Budget) -> Result<Unvalued> {
        let rules = &self.games[*game];
        let moves = |side: u8| {
            let (turn, mut edges) = (if rules.sides.is_empty() { 0 } else { side }, Vec::new());
            rules.options(&State { position: position.clone(), turn }, budget, &mut edges)?;
            Result::<_>::Ok(edges.into_iter().map(|edge| edge.to.position).collect())
        };
        Ok(Unvalued { game: *game, pending: [moves(0)?, moves(1)?], options: Options::default() })
    }

    fn advance(&mut self, part: &mut Unvalued, known: &Known<Part, Form>) -> Result<Step<Part, Form>> {
        for (pending, options) in part.pending.iter_mut().zip(&mut part.options) {
            while let Some(option) = pending.last() {
                let mut sum = ZERO;
                for key in option.parts().iter().map(|position| (part.game, position.clone())) {
                    let Some(&form) = known.get(&key) else { return Ok(Step::Needs(key)) };
                    sum = self.forms.sum(sum, form, self.budget)?;
                }
                options.push(sum);
                pending.pop();
            }
        }
        self.forms.of_options(part.options.clone(), self.budget).map(Step::Done)
    }
}

/// The values of the positions of some games, which allow sums and are in normal play.
pub struct PartisanValues {
    games: Vec<Arc<Rules>>,
    forms: Forms,
    parts: Descent<Part, Form, Unvalued>,
    has_failed: bool,
}

impl PartisanValues {
    pub fn of(games: Vec<Arc<Rules>>) -> Self {
        Self { games, forms: Forms::default(), parts: Descent::default(), has_failed: false }
    }

    /// The outcome of the sum of a position in each game, as a lead. `None` where a part has no value: play can loop,
    /// or the rules raise an error, perhaps only where one side moves twice in a row.
    pub fn outcome(&mut self, positions: &[Value], turn: u8, budget: &Budget) -> Result<Option<Int>> {
        if self.has_failed {
            return Ok(None);
        }
        let wins = match self.wins(positions, turn, budget) {
            Err(error) if error.is_input() || error.kind() == ErrorKind::TooLarge => None,
            wins => wins?,
        };
        self.has_failed = wins.is_none();
        Ok(wins.map(|wins| Outcome::Loses.opposite_if(wins).lead()))
    }

    fn wins(&mut self, positions: &[Value], turn: u8, budget: &Budget) -> Result<Option<bool>> {
        let mut sum = ZERO;
        for (game, position) in positions.iter().enumerate() {
            for part in position.parts() {
                let mut evaluation = Evaluation { games: &self.games, forms: &mut self.forms, budget };
                match self.parts.solve(&mut evaluation, &(game, part.clone()), usize::MAX, budget)? {
                    Descended::Value(form) => sum = self.forms.sum(sum, form, budget)?,
                    _ => return Ok(None),
                }
            }
        }
        self.forms.wins(turn.into(), sum, budget).map(Some)
    }
}

pub struct PartisanSums {
    splits: bool,
    values: PartisanValues,
    plain: Search,
}

impl PartisanSums {
    /// The engine, for a game with `sides` in normal play that allows sums.
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        (!rules.sides.is_empty() && !rules.misere && rules.allow_sums().is_ok()).then(
            || -> Box<dyn Engine> {
                let values = PartisanValues::of(vec![rules.clone()]);
                Box::new(Self { splits: rules.splits(), values, plain: Search::new(rules) })
            },
        )
    }
}

impl Engine for PartisanSums {
    fn method(&self) -> String {
        "the canonical forms of the parts, since the position is a sum in a game with sides".into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        if measure != Measure::Outcome || !(self.splits || matches!(state.position, Value::Sum(_))) {
            return Ok(Reply::Declined);
        }
        let positions = std::slice::from_ref(&state.position);
        let by_values = |budget: &Budget| self.values.outcome(positions, state.turn, budget);
        effort
            .attempt(budget, |budget| self.plain.outcome_beside(by_values, state, budget))
            .map(Reply::flatten)
    }
}
