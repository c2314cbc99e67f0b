//! Games of one counter whose values repeat in stretches that no table reaches, such as a race to 10^18.
//!
//! A guess is right up to its first failure in the order of play. So it gives the true values of a window
//! that starts there, and the cycle in that window carries the guess on to its next failure.

use std::sync::Arc;

use bouton_automata::{Automaton, Compare, Formula, Linear, Numeration, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_check::{Evidence, Lemma, Termination, by_the_rules};
use bouton_logic::{Family, Measure, Model, Topic, at, undecided};
use bouton_rules::{Error, Evaluator, FieldKind, Int, Outcome, Result, State};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::ranking::scale;
use crate::tables::{DRAWN, WON, code, decoded};
use crate::timeline::{Phase, Timeline};
use crate::{Prover, cycles, numerations};

const MOST_PHASES: usize = 400;
const MOST_MODES: usize = 256;
/// How often a repetition of whole phases is put to the checker.
const MOST_FORMULAS: usize = 12;
/// The most moves from a position for which a window is solved.
const MOST_LISTED: usize = 20_000;
const WINDOWS: [usize; 4] = [96, 400, 2000, 20_000];

impl Prover {
    /// Whether a solution was admitted. Each move must take the counter the same way, or leave it.
    pub(crate) fn solve_in_phases(&mut self, topic: &Topic, model: &Model, budget: &Budget) -> Result<bool> {
        let Some(mut timeline) = self.timeline(topic, model, budget)? else { return Ok(false) };
        let Some(ranking) = self.ranking(&topic.family, budget)? else { return Ok(false) };
        let (counter, vars) = (Var(timeline.counter as u32), model.vars());
        let numeration = numerations::needed_by(model).unwrap_or_else(Numeration::binary);
        let (value, tracks) = (Var(vars.len() as u32), Var::first(vars.len() + 1));
        // Where there is no move, this is right from the start.
        let over = |outcome: Outcome| {
            let given = if topic.measure == Measure::Outcome {
                code(topic.measure, &outcome.lead()).unwrap_or(WON)
            } else {
                u64::from(self.rules.misere)
            };
            model.is_over(outcome) & value.equals(given)
        };
        let mut graph = Formula::any([Outcome::Loses, Outcome::Draws, Outcome::Wins].map(over));
        // Where the moves are too many to list, all that is known at a failure is that its outcome is the other one.
        let is_crowded = topic.measure == Measure::Outcome && self.is_crowded(&timeline, model, budget);
        let mut tries = 0..MOST_FORMULAS;
        for _ in 0..MOST_PHASES {
            let compiler = self.theory.decider().compiler(&numeration, budget);
            let whole = compiler.compile(&(model.position.clone() & graph), &tracks).map_err(undecided)?;
            let mut with_code = |code: u64| {
                let terms: Vec<Linear> = vars.iter().map(Linear::from).chain([code.into()]).collect();
                compiler.compile(&at(&whole.of(&tracks), &terms), &vars).map_err(undecided)
            };
            let (values, draws) = match topic.measure {
                Measure::Outcome => {
                    (with_code(0)?, Some(with_code(DRAWN)?).filter(|draws| !draws.is_empty()))
                }
                _ => (whole.clone(), None),
            };
            let termination = Termination::EveryMove(ranking.clone());
            let lemma = Lemma::new(topic, Evidence::Automaton { values, draws, base: None, termination });
            let obligations = model.obligations(&self.theory.proposed(&lemma, budget)?)?;
            let failure = Formula::any(obligations.into_iter().map(|obligation| obligation.failure));
            let compiler = self.theory.decider().compiler(&numeration, budget);
            let failures = compiler.compile(&failure, &vars).map_err(undecided)?;
            if failures.is_empty() {
                return Ok(self.theory.admit(lemma, budget)?.is_ok());
            }
            let start = if timeline.direction < 0 {
                let tally = failures.tally(&timeline.distance(), None, budget).map_err(undecided)?;
                let Some(start) = tally.and_then(|tally| tally.min) else { return Ok(false) };
                start
            } else {
                let fails =
                    Formula::exists(vars.iter().copied().filter(|var| *var != counter), failures.of(&vars));
                let least = compiler.least(&fails, &[counter]).map_err(undecided)?;
                least.and_then(|mut least| least.pop()).unwrap_or_default().into()
            };
            // The first phase starts at the origin, so that the phases alone give every value.
            let is_first = timeline.phases.is_empty() && (is_crowded || timeline.direction > 0);
            let start = if is_first { IBig::ZERO } else { start };
            let cycle = if is_crowded {
                timeline.phases.pop_if(|phase| phase.start == start);
                let code = |mode| {
                    let tracks = timeline.tracks(&start, mode).unwrap_or_default();
                    let is_lost =
                        whole.accepts(&[&tracks[..], &[UBig::ZERO]].concat()) != failures.accepts(&tracks);
                    if is_lost { 0 } else { WON as u32 }
                };
                Some(Sequence { values: (0..timeline.modes()).map(code).collect(), preperiod: 0 })
            } else {
                self.cycle_from(topic, &timeline, &whole, &start, budget)?
            };
            let Some(cycle) = cycle.map(Arc::new) else { return Ok(false) };
            let repeats = Predicate::Sequence(cycle.clone()).of([timeline.index(&start), value.into()]);
            graph = timeline.distance().at_least(start.clone()).choose(repeats, whole.of(&tracks));
            timeline.phases.push(Phase { start, cycle });
            let is_written = topic.measure == Measure::Outcome;
            for text in is_written.then(|| timeline.as_formulas(&model.names[0])).into_iter().flatten() {
                if tries.next().is_some() && self.try_formula(topic, &text, &budget.share(0.5))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A timeline without phases, if all the numbers but one take few values.
    fn timeline(&mut self, topic: &Topic, model: &Model, budget: &Budget) -> Result<Option<Timeline>> {
        let is_natural = self.rules.fields.iter().all(|field| field.kind == FieldKind::Natural);
        if !is_natural || topic.family != Family::default() || topic.measure == Measure::Depth {
            return Ok(None);
        }
        let extents = self.extents(model, budget)?;
        let Ok(counter) = extents.iter().positions(Option::is_none).exactly_one() else { return Ok(None) };
        let extents = extents.into_iter().map(|extent| extent.unwrap_or(1) as usize).collect_vec();
        if extents.iter().copied().fold(1, usize::saturating_mul) > MOST_MODES {
            return Ok(None);
        }
        let rises = model.steps.iter().flat_map(|step| {
            step.item.to.parts.iter().map(|part| step.some(Var(counter as u32).below(&part.tracks[counter])))
        });
        let goes_up =
            self.theory.decider().is_satisfiable(&(model.position.clone() & Formula::any(rises)), budget)?;
        let (origin, direction) = if goes_up { (scale(model).into(), -1) } else { (IBig::ZERO, 1) };
        Ok(Some(Timeline { counter, extents, origin, direction, phases: Vec::new() }))
    }

    /// Whether some position far from the origin has too many moves to list.
    fn is_crowded(&self, timeline: &Timeline, model: &Model, budget: &Budget) -> bool {
        let (far, budget) = (IBig::from(scale(model)) * 3u8 / 4u8, &budget.share(0.5));
        let tracks = (0..timeline.modes()).filter_map(|mode| timeline.tracks(&far, mode));
        tracks.filter_map(|tracks| self.state_at(&model.family, &tracks, budget).ok()?).any(|state| {
            Evaluator::new(&self.rules, budget)
                .first_moves(&state, MOST_LISTED, false)
                .is_ok_and(|moves| moves.len() == MOST_LISTED)
        })
    }

    /// The cycle in the true values from `start` on, given a graph that is right before it.
    fn cycle_from(
        &self,
        topic: &Topic,
        timeline: &Timeline,
        graph: &Automaton,
        start: &IBig,
        budget: &Budget,
    ) -> Result<Option<Sequence>> {
        let (rules, measure, modes) = (&*self.rules, topic.measure, timeline.modes());
        let mut window: Vec<Option<Int>> = Vec::new();
        let index_of = |tracks: &[UBig]| {
            timeline.index_of(start, tracks).map(|index| usize::try_from(index).unwrap_or(usize::MAX))
        };
        for length in WINDOWS {
            let mut pending = (window.len()..length * modes).rev().collect_vec();
            window.resize(length * modes, None);
            while let Some(index) = pending.pop() {
                let mut known = |option: &State| {
                    let Some((_, tracks)) = Family::of(rules, option) else { return Ok(None) };
                    let code = match (index_of(&tracks), timeline.code(&tracks)) {
                        (Some(index), _) => return Ok(window.get(index).cloned().flatten()),
                        (None, Some(code)) => Some(code.into()),
                        // Before the first phase, the graph leaves won positions out.
                        (None, None) => {
                            let found = graph
                                .image(&tracks, 1, budget)
                                .map_err(undecided)?
                                .into_iter()
                                .flatten()
                                .next();
                            found.map_or(Some(WON), |code| u64::try_from(code).ok())
                        }
                    };
                    Ok(code.map(|code| decoded(measure, code)))
                };
                let state =
                    timeline.tracks(start, index).map(|tracks| self.state_at(&topic.family, &tracks, budget));
                let value = match state.transpose()?.flatten() {
                    Some(state) => by_the_rules(rules, measure, &state, &mut known, budget)?,
                    None => Ok(decoded(measure, WON)),
                };
                match value {
                    Ok(value) => window[index] = Some(value),
                    // A move that leaves the counter alone may lead to a mode that is still to come.
                    Err(option) => {
                        let first = Family::of(rules, &option).and_then(|(_, tracks)| index_of(&tracks));
                        let first = first.filter(|first| first / modes == index / modes);
                        pending.extend([index, first.ok_or_else(|| Error::unknown("moves go both ways"))?]);
                    }
                }
            }
            let codes =
                window.iter().flatten().map(|value| code(measure, value).unwrap_or(WON).try_into().ok());
            if let Some(cycle) = codes.collect::<Option<_>>().and_then(cycles::cycle_in) {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }
}
