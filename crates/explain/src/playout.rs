//! Strategies that never lose, checked against every line of play by the plain evaluator.
//!
//! A strategy names a reply for some positions. Everywhere else its player wins at once if a move does so, and
//! otherwise makes any move after which the opponent cannot win at once. All such moves are tried.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Outcome, Result, Rules, State};
use rustc_hash::{FxHashMap, FxHashSet};

/// The result for the player to move if the game is over, and otherwise the states one move away.
type Options = Rc<std::result::Result<Outcome, Vec<State>>>;

struct Game<'a> {
    evaluator: Evaluator<'a>,
    known: FxHashMap<State, Options>,
}

impl Game<'_> {
    fn options(&mut self, state: &State) -> Result<Options> {
        let slot = match self.known.entry(state.clone()) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(slot) => slot,
        };
        let mut states = Vec::new();
        let ending = self.evaluator.for_each_move(state, false, |choice| {
            states.push(choice.to);
            Ok(std::ops::ControlFlow::Continue(()))
        })?;
        let stuck = states.is_empty().then(|| self.evaluator.rules().stuck());
        Ok(slot.insert(Rc::new(ending.or(stuck).ok_or(states))).clone())
    }

    /// Those of the states at which the player who moved there has won.
    fn immediate_wins(&mut self, states: &[State]) -> Result<Vec<State>> {
        let mut wins = Vec::new();
        for state in states {
            wins.extend((*self.options(state)? == Ok(Outcome::Loses)).then(|| state.clone()));
        }
        Ok(wins)
    }

    /// The moves that the strategy leaves open where it names no reply.
    fn by_default(&mut self, states: &[State]) -> Result<Vec<State>> {
        let mut chosen = self.immediate_wins(states)?;
        for state in if chosen.is_empty() { states } else { &[] } {
            let is_safe = match &*self.options(state)? {
                Ok(outcome) => *outcome != Outcome::Wins,
                Err(answers) => self.immediate_wins(answers)?.is_empty(),
            };
            chosen.extend(is_safe.then(|| state.clone()));
        }
        Ok(chosen)
    }
}

/// Whether a player who follows `reply` from the game's `start` never loses. `reply` is given a state and those one
/// move away, and may name one of them by its index.
pub fn never_loses(
    rules: &Rules,
    moves_first: bool,
    mut reply: impl FnMut(&State, &[State]) -> Option<usize>,
    budget: &Budget,
) -> Result<bool> {
    if rules.is_scoring() || rules.has_again() {
        return Ok(false);
    }
    let mut game = Game { evaluator: Evaluator::new(rules, budget), known: FxHashMap::default() };
    let mut pending = vec![(game.evaluator.state(&[])?, moves_first)];
    let mut seen = FxHashSet::default();
    while let Some((state, is_own_turn)) = pending.pop() {
        if !seen.insert((state.clone(), is_own_turn)) {
            continue;
        }
        let next = match &*game.options(&state)? {
            Ok(outcome) if outcome.opposite_if(!is_own_turn) == Outcome::Loses => return Ok(false),
            Ok(_) => continue,
            Err(states) if !is_own_turn => states.clone(),
            Err(states) => match reply(&state, states) {
                Some(index) => states.get(index).into_iter().cloned().collect(),
                None => game.by_default(states)?,
            },
        };
        if next.is_empty() {
            return Ok(false);
        }
        pending.extend(next.into_iter().map(|state| (state, !is_own_turn)));
    }
    Ok(true)
}
