//! The moves that reach a value, found without listing the others.

use std::sync::Arc;

use bouton_automata::{Automaton, Compare, Numeration};
use bouton_budget::Budget;
use bouton_heaps::{Leaves, Period};
use bouton_logic::{Branch, Family, Measure, Model, Step, Topic, Valuation, is_readable, undecided};
use bouton_rules::{Error, Evaluator, Int, LabelPiece, Move, Outcome, Result, State};
use bouton_solve::MovesTo;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::{Prover, bisection, takes};

/// With no more moves than this, it is quicker to look each option up.
const FEW_MOVES: usize = 64;
/// How long the evaluator may look for more than a few.
const LISTING_TIME: std::time::Duration = std::time::Duration::from_millis(2);

/// The most takes whose splits are listed one by one.
const MOST_TAKES: u64 = 256;
/// Beyond this many splits, looking each option up is quicker.
const MOST_SPLITS: usize = 100_000;

/// What the automaton of a step's choices depends on, where it does not depend on the position.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Aim {
    topic: Topic,
    /// `None` where a Grundy value is sought, which the automaton reads.
    outcome: Option<Int>,
    base: Option<u32>,
}

impl Prover {
    pub(crate) fn has_few_moves(&self, state: &State, budget: &Budget) -> bool {
        Evaluator::new(&self.rules, &budget.child().with_time(LISTING_TIME))
            .first_moves(state, FEW_MOVES + 1, false)
            .is_ok_and(|moves| moves.len() <= FEW_MOVES)
    }

    /// `None` unless a solution at hand covers the options.
    pub(crate) fn moves_to(
        &mut self,
        request: &MovesTo,
        measure: Measure,
        budget: &Budget,
    ) -> Result<Option<Vec<Move>>> {
        let Some((family, mut given)) = Family::of(&self.rules, request.from) else { return Ok(None) };
        let topic = Topic { measure: if self.rules.splits() { Measure::Grundy } else { measure }, family };
        let Some(solution) = self.theory.solution(&topic) else { return Ok(None) };
        let of_options = takes::options_of(solution, &given, budget)?;
        let is_general = of_options.is_none();
        let valuation = of_options.or(solution.valuation(budget)?);
        let Some(valuation) = valuation else { return Ok(None) };
        if !is_readable(valuation.formula()) || !self.theory.model(&topic.family, budget)?.is_linear() {
            return bisection::moves_to(&self.theory, &topic, request, budget);
        }
        let model = self.labelled_model(&topic.family, budget)?;
        // The value is one more given track, so that one automaton serves every request.
        let value = model.unused_var();
        given.push(match (&valuation, measure, request.value.to_usize()) {
            (Valuation::Grundy { base: Some(base), .. }, Measure::Grundy, Some(exponent @ ..=0xFFFFF)) => {
                UBig::from(*base).pow(exponent)
            }
            (Valuation::Grundy { base: None, .. }, Measure::Grundy, _) => {
                request.value.to_big().try_into().unwrap_or_default()
            }
            (_, Measure::Outcome, _) => UBig::ZERO,
            _ => return Ok(None),
        });
        let splits = self.splits_to(request, measure, budget)?;
        let mut moves = Vec::new();
        let aim = (is_general && splits.is_none()).then(|| Aim {
            topic,
            outcome: (measure == Measure::Outcome).then(|| request.value.clone()),
            base: if let Valuation::Grundy { base, .. } = &valuation { *base } else { None },
        });
        for (index, step) in model.steps.iter().enumerate() {
            if moves.len() == request.limit {
                break;
            }
            let (to, outcome) = (&step.item.to, Outcome::of_lead(request.value).opposite_if(step.item.again));
            let reaches = match (&valuation, measure) {
                _ if let (Some(splits), [left, right]) = (&splits, &to.parts[..]) => {
                    value.equals(given[1].clone())
                        & splits.of([&model.place.parts[0], left, right].map(|part| &part.tracks[0]))
                }
                (Valuation::Grundy { graph, .. }, Measure::Grundy) => {
                    model.has_grundy_value(graph, to, value)
                }
                (Valuation::Grundy { .. }, _) if outcome == Outcome::Draws => continue,
                (Valuation::Grundy { graph, base: None }, _) => {
                    value.equals(0)
                        & model.has_grundy_value(graph, to, value).negated_if(outcome == Outcome::Wins)
                }
                _ => value.equals(0) & valuation.has_outcome(outcome, &model.tracks(to)),
            };
            let vars = [model.vars(), vec![value], step.bound.clone()].concat();
            let key = aim.clone().map(|aim| (aim, index));
            let choices = match key.as_ref().and_then(|key| self.reaching.get(key)) {
                Some(known) => known.clone(),
                None => self.theory.decider().compile(
                    &(model.position.clone() & step.guard.clone() & reaches),
                    &vars,
                    budget,
                )?,
            };
            self.reaching.extend(key.map(|key| (key, choices.clone())));
            for choice in choices.image(&given, request.limit - moves.len(), budget).map_err(undecided)? {
                budget.check()?;
                let numbers = given.iter().chain(&choice).collect_vec();
                let value_of = |var| {
                    vars.iter()
                        .position(|own| *own == var)
                        .map_or(IBig::ZERO, |track| numbers[track].clone().into())
                };
                moves.push(self.played(&model, step, &value_of, request.labelled));
            }
        }
        Ok(Some(moves))
    }

    /// In a take-and-break game with a period: the heap with enough of the pairs that reach the value, in both
    /// orders. Reading them off the period is far cheaper than an automaton for the xor of two periodic values.
    fn splits_to(
        &mut self,
        request: &MovesTo,
        measure: Measure,
        budget: &Budget,
    ) -> Result<Option<Automaton>> {
        let Some(bouton_heaps::Game::Breaking(game)) = self.theory.heap_game(budget)?.cloned() else {
            return Ok(None);
        };
        let heap = request.from.position.int().ok().and_then(|heap| UBig::try_from(heap.to_big()).ok());
        let solution = self.theory.solution(&Measure::Grundy.into());
        let period = solution.and_then(|solution| solution.period(Measure::Grundy));
        let (Some(heap), Some(solution), Some(period @ Period { saltus: 0, .. })) = (heap, solution, period)
        else {
            return Ok(None);
        };
        if game.reach() > MOST_TAKES {
            return Ok(None);
        }
        let wanted = |sum: Int| match measure {
            Measure::Grundy => sum == *request.value,
            _ => Outcome::Wins.opposite_if(sum.is_zero()).lead() == *request.value,
        };
        let (mut points, mut meter) = (Vec::new(), budget.meter());
        for take in (0..=game.reach()).filter(|take| heap >= (*take).into()) {
            let (rest, first) = (&heap - take, points.len());
            let may_split =
                [Leaves::Two, Leaves::TwoUnequal].iter().any(|leaves| game.takes(*leaves).contains(take));
            // A whole period without a good split means that there is no more.
            let mut end = if may_split { period.preperiod + period.period } else { 0 };
            for small in (0u64..).take_while(|small| UBig::from(2 * small) <= rest) {
                meter.spend(16)?;
                if small > end || points.len() - first > 2 * request.limit + 2 {
                    break;
                }
                if points.len() > MOST_SPLITS {
                    return Err(Error::unknown("the moves are too many to list from an automaton"));
                }
                let parts = [small.into(), &rest - small];
                if wanted(&solution.value(&parts[..1], budget)? ^ &solution.value(&parts[1..], budget)?) {
                    points.extend(
                        [[0, 1], [1, 0]]
                            .map(|order| [heap.clone(), parts[order[0]].clone(), parts[order[1]].clone()]),
                    );
                    end = if may_split { end.max(small + period.period) } else { end };
                }
            }
        }
        Automaton::from_points(&Numeration::binary(), 3, points, budget).map(Some).map_err(undecided)
    }

    fn labelled_model(&mut self, family: &Family, budget: &Budget) -> Result<Arc<Model>> {
        if !self.labelled.contains_key(family) {
            let model = Model::labelled(&self.rules, family, budget)?;
            if self.theory.decider().is_satisfiable(&model.doubt, budget)? {
                return Err(Error::unknown("the moves or their labels may raise an error"));
            }
            self.labelled.insert(family.clone(), model.into());
        }
        Ok(self.labelled[family].clone())
    }

    fn played(
        &self,
        model: &Model,
        step: &Branch<Step>,
        value_of: &impl Fn(bouton_automata::Var) -> IBig,
        labelled: bool,
    ) -> Move {
        let Step { line, part, to, points, again, label } = &step.item;
        let tracks = model
            .tracks(to)
            .iter()
            .map(|track| track.value(value_of).try_into().unwrap_or_default())
            .collect_vec();
        let mut shown = label.iter().map(|term| term.value(value_of).to_string());
        let piece = |piece: &LabelPiece| match piece {
            LabelPiece::Text(text) => text.clone(),
            LabelPiece::Value(_) => shown.next().unwrap_or_default(),
        };
        Move {
            to: Family { parts: to.parts.len(), ..model.family.clone() }.state(&self.rules, &tracks),
            points: Int::from(points.value(value_of)),
            again: *again,
            line: *line,
            part: *part,
            label: self.rules.moves[*line]
                .label
                .as_ref()
                .filter(|_| labelled)
                .map(|pieces| pieces.iter().map(piece).collect()),
        }
    }
}
