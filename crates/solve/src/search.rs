//! The plain search: slow, and right for every game.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{ErrorKind, Int, Result, Rules, State};

use crate::descent::{Descended, Descent};
use crate::playable::{Mixture, Playable};
use crate::retrograde::Retrograde;
use crate::valuation::{Options, Valuation};
use crate::{Census, Effort, Engine, Measure, Reply, census, loops, within};

/// How deep, and how wide, the first search for an outcome goes.
const FIRST_REACH: usize = 256;

/// How often another method and this one take turns at an outcome, each time for four times as long.
const TURNS: u32 = 8;

type Values<S> = Descent<S, Int, Options<S>>;

/// Solves a game from its evaluator's moves, remembering every state.
pub struct Search<G: Playable<State = State> = Arc<Rules>> {
    game: G,
    outcomes: Values<State>,
    /// Grundy values or scores: no game has both.
    numbers: Values<State>,
    retrograde: Retrograde<State>,
    /// Whether outcomes are best found from Grundy values, since moves leave sums.
    splits: bool,
}

impl Search {
    pub fn new(rules: &Arc<Rules>) -> Self {
        Self { splits: rules.obeys_sprague_grundy() && rules.splits(), ..Self::of(rules.clone()) }
    }
}

impl Search<Mixture> {
    pub fn of_mixture(games: Mixture) -> Self {
        Self::of(games)
    }
}

impl<G: Playable<State = State>> Search<G> {
    fn of(game: G) -> Self {
        Self {
            game,
            outcomes: Descent::default(),
            numbers: Descent::default(),
            retrograde: Retrograde::default(),
            splits: false,
        }
    }

    /// Any measure that the rules allow, of any legal state. The depth of a draw is given as 0.
    pub fn solve(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        match measure {
            Measure::Outcome if self.splits => match self.solve(Measure::Grundy, state, budget) {
                Err(error) if error.kind() == ErrorKind::Loops => self.widening(measure, state, budget),
                nimber => nimber.map(|nimber| if nimber.is_zero() { -&Int::ONE } else { Int::ONE }),
            },
            Measure::Outcome | Measure::Depth => self.widening(measure, state, budget),
            Measure::Grundy | Measure::Score => {
                let parts = self.game.parts(state).unwrap_or_else(|| vec![state.clone()]);
                let mut valuation = Valuation { game: &self.game, measure };
                parts.iter().try_fold(Int::ZERO, |sum, part| {
                    match self.numbers.solve(&mut valuation, part, usize::MAX, budget)? {
                        Descended::Value(value) => Ok(&sum ^ &value),
                        Descended::Loop(through) => Err(loops(measure, &through.position)),
                        Descended::TooDeep => unreachable!("no depth was set"),
                    }
                })
            }
        }
    }

    /// The outcome by a method that values whole parts, and gives `None` where it does not apply. A part may be endless
    /// or vast while a short search finds who wins, so this one gets a small share of the time.
    pub fn outcome_beside(
        &mut self,
        mut by_parts: impl FnMut(&Budget) -> Result<Option<Int>>,
        state: &State,
        budget: &Budget,
    ) -> Result<Option<Int>> {
        for turn in (0..TURNS).map(|round| Effort::QUICK / 2 * 4_u32.pow(round)) {
            if let Some(lead) = within(turn, budget, &mut by_parts)? {
                return Ok(lead);
            }
            if let Some(lead) =
                within(turn / 8, budget, |budget| self.solve(Measure::Outcome, state, budget))?
            {
                return Ok(Some(lead));
            }
        }
        by_parts(budget)
    }

    /// Depth first needs the fewest states, but may enter a loop or a line without end. So it takes turns with
    /// breadth first, which finds whatever a finite search can settle.
    fn widening(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        let is_depth = measure == Measure::Depth;
        let (mut verdict, mut descends, mut reach) = (self.retrograde.get(state), !is_depth, FIRST_REACH);
        loop {
            if let Some(verdict) = verdict {
                return Ok(if is_depth { verdict.depth.into() } else { verdict.outcome.lead() });
            }
            if descends {
                match self.outcomes.solve(
                    &mut Valuation { game: &self.game, measure },
                    state,
                    reach,
                    budget,
                )? {
                    Descended::Value(lead) => return Ok(lead),
                    Descended::Loop(_) => descends = false,
                    Descended::TooDeep => {}
                }
            }
            verdict = self.retrograde.solve(&self.game, state, reach, is_depth, budget)?;
            reach = reach.saturating_mul(2);
        }
    }
}

impl Engine for Search {
    fn method(&self) -> String {
        "plain search, which suits any rules".into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        match if measure == Measure::Outcome { &self.outcomes } else { &self.numbers }.get(state) {
            Some(value) if measure != Measure::Depth => Ok(Reply::Answer(value.clone())),
            _ => effort.attempt(budget, |budget| self.solve(measure, state, budget)),
        }
    }

    fn census(&mut self, start: &State, budget: &Budget) -> Result<Option<Census>> {
        let (rules, measure) =
            (self.game.clone(), if self.game.is_scoring() { Measure::Score } else { Measure::Outcome });
        census::census(&rules, start, budget, |state| self.solve(measure, state, budget)).map(Some)
    }
}
