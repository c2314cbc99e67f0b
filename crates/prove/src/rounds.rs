//! Where play can loop: finds an expression that the winner can lower in every round.
//!
//! Rounds from small lost positions are played out first. They rule out nearly all candidates without automata.

use bouton_automata::{Compare, Formula, Var};
use bouton_budget::Budget;
use bouton_check::Termination;
use bouton_logic::{Family, Model, Valuation, undecided};
use bouton_rules::{Evaluator, Outcome, Result, State};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::Prover;
use crate::ranking::{Candidate, numbers_in, scale};

/// How many lost positions are played out, and how many moves from each position.
const PLAYED_POSITIONS: usize = 120;
const PLAYED_MOVES: usize = 40;
/// The most candidates that automata are asked about.
const MOST_CHECKED: usize = 100;

/// A lost position, and after one move from it, the lost positions that the winner can reply with.
struct Round {
    from: Vec<IBig>,
    replies: Vec<Vec<IBig>>,
}

impl Prover {
    /// `None` unless there is such an expression, with the outcomes as guessed.
    pub(crate) fn winners_ranking(
        &mut self,
        model: &Model,
        valuation: &Valuation,
        budget: &Budget,
    ) -> Result<Option<Termination>> {
        let by_side =
            self.rules.sides.first().map(|first| (Var(model.names.len() as u32), format!("turn == {first}")));
        let by_field = Var::first(model.names.len())
            .into_iter()
            .zip(&model.names)
            .map(|(var, name)| (var, format!("{name} == 0")));
        // A field of two values often says whose turn it is, and then each side has a ranking of its own.
        for (var, is_first) in by_side.into_iter().chain(by_field) {
            if !self.theory.decider().is_satisfiable(&(model.position.clone() & var.above(1)), budget)?
                && let Some(first) = self.rank_within(model, valuation, &var.equals(0), budget)?
                && let Some(second) = self.rank_within(model, valuation, &var.equals(1), budget)?
            {
                let text =
                    if first == second { first } else { format!("if {is_first} then {first} else {second}") };
                return Ok(Some(Termination::EveryRound(vec![text])));
            }
        }
        Ok(self
            .rank_within(model, valuation, &Formula::TRUE, budget)?
            .map(|text| Termination::EveryRound(vec![text])))
    }

    /// The simplest expression that serves at the lost positions `within`.
    fn rank_within(
        &mut self,
        model: &Model,
        valuation: &Valuation,
        within: &Formula,
        budget: &Budget,
    ) -> Result<Option<String>> {
        let rounds = self.rounds(model, valuation, within, budget)?;
        let lowers = |candidate: &Candidate| {
            let is_lowered = |round: &Round| {
                round.replies.iter().any(|to| candidate.value(to) < candidate.value(&round.from))
            };
            rounds.iter().all(is_lowered)
        };
        for candidate in Candidate::all(model.names.len()).into_iter().filter(lowers).take(MOST_CHECKED) {
            let goes_negative = rounds.iter().any(|round| candidate.value(&round.from) < IBig::ZERO);
            let text =
                candidate.text(&model.names, &if goes_negative { scale(model) * 8u8 } else { UBig::ZERO });
            let obligations = model
                .progress(valuation, &model.ranking(&self.rules, std::slice::from_ref(&text), budget)?)?;
            let fails = obligations.into_iter().map(|obligation| {
                self.theory.decider().is_satisfiable(&(within.clone() & obligation.failure), budget)
            });
            if !fails.process_results(|mut fails| fails.any(|fails| fails))? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    fn rounds(
        &mut self,
        model: &Model,
        valuation: &Valuation,
        within: &Formula,
        budget: &Budget,
    ) -> Result<Vec<Round>> {
        let (rules, vars) = (self.rules.clone(), model.vars());
        let loses =
            model.position.clone() & valuation.has_outcome(Outcome::Loses, &model.tracks(&model.place));
        let lost = self.theory.decider().compile(&loses, &vars, budget)?;
        let starts = self.theory.decider().compile(&(loses & within.clone()), &vars, budget)?;
        let options = |state: &State| {
            let moves = Evaluator::new(&rules, budget).first_moves(state, PLAYED_MOVES, false)?;
            Result::<_>::Ok(moves.into_iter().map(|choice| choice.to).collect_vec())
        };
        let is_lost =
            |state: &&State| Family::of(&rules, state).is_some_and(|(_, tracks)| lost.accepts(&tracks));
        let mut rounds = Vec::new();
        for tracks in starts.members(PLAYED_POSITIONS, budget).map_err(undecided)? {
            let from = model.family.state(&rules, &tracks);
            for option in options(&from)? {
                let replies = options(&option)?;
                if (1..PLAYED_MOVES).contains(&replies.len()) {
                    rounds.push(Round {
                        from: numbers_in(&from),
                        replies: replies.iter().filter(is_lost).map(numbers_in).collect(),
                    });
                }
            }
        }
        Ok(rounds)
    }
}
