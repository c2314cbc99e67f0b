//! Misère sums of large parts that play as Nim heaps do.
//!
//! A game is *pet* if every position of Grundy value 0 that has a move has one to the value 1. Every subtraction game is
//! (Ferguson, "On sums of graph games with last player losing"). The misère value of a sum is then the normal one,
//! with the last bit flipped if no part's value is above 1.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{FieldKind, Int, Move, Result, Rules, State, Value};
use bouton_shapes::Heap;
use bouton_solve::{Effort, Engine, Measure, MovesTo, Reply};
use itertools::Itertools;

use super::options::sought_nimber;
use super::variant::{holds, unless_faulty, without};
use crate::Game;

/// Smaller parts are searched sooner than the rules are read again.
const LARGE_BITS: usize = 6;
/// Below this, parts are searched sooner than a proof is found.
const PROOF_BITS: usize = 12;
/// Takes without end are listed up to this heap. Past it, only a proof will do.
const MOST_LISTED: u64 = 1 << 28;

pub struct PetSums {
    rules: Arc<Rules>,
    /// Set once the rules have been read for normal play.
    normal: Option<Option<Normal>>,
}

struct Normal {
    game: Game,
    heap: Option<Heap>,
    /// The game is known to be pet up to this number.
    pet_to: Int,
    is_proved: Option<bool>,
}

impl Normal {
    fn of(rules: &Rules, budget: &Budget) -> Result<Option<Self>> {
        let Some(game) = without(rules, "misere", false, budget)?.filter(|game| !game.rules.misere) else {
            return Ok(None);
        };
        let heap = Heap::of(&game.rules, budget)?;
        Ok(Some(Self { game, heap, pet_to: Int::ZERO, is_proved: None }))
    }

    fn is_pet_to(&mut self, largest: &Int, budget: &Budget) -> Result<bool> {
        if *largest <= self.pet_to {
            return Ok(true);
        }
        let bound = largest.to_u64().unwrap_or(u64::MAX);
        if let Some(heap) = self.heap.as_mut().filter(|heap| heap.exact().is_some() || bound <= MOST_LISTED)
            && let Some(bouton_heaps::Game::Subtraction(takes)) =
                heap.game_up_to(&self.game.rules, bound, budget)?
            && takes.modulus() == 1
        {
            self.pet_to = largest.clone();
            return Ok(true);
        }
        if largest.bits() < PROOF_BITS {
            return Ok(false);
        }
        let claim = |names: &[String]| {
            let at = names.join(", ");
            format!(
                "loses({at}) and len(moves({at})) > 0 implies any(grundy(any_option) == 1 for any_option in moves({at}))"
            )
        };
        let is_proved = self.is_proved.map_or_else(|| holds(&mut self.game, claim, budget), Ok)?;
        Ok(*self.is_proved.insert(is_proved))
    }
}

/// The misère value of parts with these normal values.
fn misere_sum<'a>(nimbers: impl Iterator<Item = &'a Int>) -> Int {
    let (sum, are_small) = nimbers
        .fold((Int::ZERO, true), |(sum, are_small), nimber| (&sum ^ nimber, are_small && nimber.bits() <= 1));
    &sum ^ &u8::from(are_small).into()
}

impl PetSums {
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        let are_numbers = rules.fields.iter().all(|field| field.kind == FieldKind::Natural);
        (rules.misere && rules.allow_grundy().is_ok() && !rules.splits() && are_numbers)
            .then(|| Box::new(Self { rules: rules.clone(), normal: None }) as _)
    }

    /// Does some work with the game in normal play and the values of the parts there.
    fn ask<T>(
        &mut self,
        state: &State,
        effort: Effort,
        budget: &Budget,
        work: impl FnOnce(&mut Game, &[Int], &Budget) -> Result<T>,
    ) -> Result<Reply<T>> {
        let Value::Sum(parts) = &state.position else { return Ok(Reply::Declined) };
        let largest = parts.iter().flat_map(Value::fields).filter_map(|field| field.int().ok()).max();
        let Some(largest) = largest.filter(|largest| largest.bits() >= LARGE_BITS) else {
            return Ok(Reply::Declined);
        };
        let normal = match &mut self.normal {
            Some(normal) => normal,
            unread => unread.insert(Normal::of(&self.rules, budget)?),
        };
        let Some(normal) = normal else { return Ok(Reply::Declined) };
        let answer = |budget: &Budget| {
            if !normal.is_pet_to(largest, budget)? {
                return Ok(None);
            }
            // The largest part comes first, so that one table serves them all.
            let value = |part: &Value| normal.game.value(Measure::Grundy, &State::new(part.clone()), budget);
            let mut nimbers: Vec<Int> = parts.iter().rev().map(value).try_collect()?;
            nimbers.reverse();
            work(&mut normal.game, &nimbers, budget).map(Some)
        };
        effort.attempt(budget, |budget| Ok(unless_faulty(answer(budget))?.flatten())).map(Reply::flatten)
    }
}

impl Engine for PetSums {
    fn method(&self) -> String {
        let methods = self.normal.iter().flatten().flat_map(|normal| normal.game.methods()).join("; ");
        format!("as misère Nim, since every lost position with a move has one to the value 1: {methods}")
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        if measure == Measure::Depth {
            return Ok(Reply::Declined);
        }
        self.ask(state, effort, budget, |_, nimbers, _| Ok(measure.of_nimber(misere_sum(nimbers.iter()))))
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        let Some(sought) = sought_nimber(request) else { return Ok(Reply::Declined) };
        self.ask(request.from, effort, budget, |game, nimbers, budget| {
            // As in Nim, a part must take the value of the sum of the others and a heap of the value sought.
            let (sum, large) = (
                misere_sum(nimbers.iter().chain([&sought])),
                nimbers.iter().filter(|nimber| nimber.bits() > 1),
            );
            let only_large = large.exactly_one().ok().filter(|_| sought.bits() <= 1);
            let wanted = nimbers.iter().map(|own| &(&sum ^ own) ^ &u8::from(only_large == Some(own)).into());
            game.planner.moves_to_nimbers(request, nimbers, &wanted.collect_vec(), budget)
        })
    }
}
