//! A family in which few positions have moves. The checker solves each of those, and the rest are endings.

use std::ops::ControlFlow::Continue;

use bouton_automata::{Automaton, Var};
use bouton_budget::Budget;
use bouton_logic::{Family, Measure, Model, folded, undecided};
use bouton_rules::{Error, Evaluator, Outcome, Result};
use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;

use super::induction::Automata;
use crate::{Lemma, Solution, Theory};

/// The most positions with moves.
const MOST_POSITIONS: usize = 1 << 20;

fn too_many() -> Error {
    Error::unknown("the positions are too many to try them all")
}

impl Theory {
    /// Tracks among which are all the positions that are not endings, if they are few enough to try, and a model of
    /// the rest.
    pub fn unfinished(&mut self, family: &Family, budget: &Budget) -> Result<(Automaton, Model)> {
        let model = Model::without_moves(&self.rules, family, budget)?;
        let is_playing = model.position.clone() & !model.ends_with(|_| true);
        let is_playing = self.decider.widened(&is_playing, budget)?;
        let playing = self.decider.compile(&is_playing, &model.vars(), budget)?;
        let are_few = playing.has_at_most(MOST_POSITIONS, budget).map_err(undecided)?;
        if are_few && !self.decider.may_hold(&model.doubt, budget)? {
            Ok((playing, model))
        } else {
            Err(too_many())
        }
    }

    pub(super) fn by_exhaustion(&mut self, lemma: &Lemma, budget: &Budget) -> Result<Solution> {
        let (Lemma { measure, family, .. }, is_graph) = (lemma, lemma.measure != Measure::Outcome);
        let (playing, model) = self.unfinished(family, budget)?;
        if *measure == Measure::Depth || is_graph && !self.rules.endings.is_empty() {
            return Err(Error::unknown("this measure is not proved by trying every position"));
        }
        let (mut graph, mut drawn) = (Vec::new(), Vec::new());
        for tracks in playing.all_members(MOST_POSITIONS, budget).map_err(undecided)?.ok_or_else(too_many)? {
            let state = family.state(&self.rules, &tracks);
            let mut evaluator = Evaluator::new(&self.rules, budget);
            if evaluator.position(state.position.clone())?.as_ref() != Some(&state.position) {
                continue;
            }
            // Solving stops at a winning move, and a later one might raise an error.
            evaluator.for_each_move(&state, false, |_| Ok(Continue(())))?;
            let value = self.solve(*measure, &state, budget)?;
            match (measure, Outcome::of_lead(&value)) {
                (Measure::Outcome, Outcome::Wins) => {}
                (Measure::Outcome, Outcome::Loses) => graph.push(tracks),
                (Measure::Outcome, Outcome::Draws) => drawn.push(tracks),
                (Measure::Grundy, _) => graph.push([tracks, vec![value.to_big().unsigned_abs()]].concat()),
                (Measure::Score | Measure::Depth, _) => graph.push([tracks, vec![folded(&value)]].concat()),
            }
        }
        let mut with_endings = |points: Vec<Vec<UBig>>, outcome, arity| {
            let (numeration, vars) = (playing.numeration(), Var::first(arity));
            let solved = Automaton::from_points(numeration, arity, points, budget)?.of(&vars);
            let ended = model.position.clone() & model.ends_with(|ending| ending == outcome);
            self.decider.compiler(numeration, budget).compile(&(solved | ended), &vars)
        };
        let tracks = playing.arity();
        let values =
            with_endings(graph, Outcome::Loses, tracks + usize::from(is_graph)).map_err(undecided)?;
        let draws = with_endings(drawn, Outcome::Draws, tracks).map_err(undecided)?;
        Ok(Solution::new(lemma, Automata { values, draws: (!draws.is_empty()).then_some(draws), base: None }))
    }
}
