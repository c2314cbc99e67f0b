//! Games of one field whose values repeat in stretches that no table reaches, such as a race to 10^18.
//!
//! A guess is right up to its first failure in the order of play. So it gives the true values of a window
//! that starts there, and the cycle in that window carries the guess on to its next failure.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use bouton_automata::{Automaton, Compare, Formula, Linear, Numeration, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_check::{Evidence, Lemma, Termination, by_the_rules};
use bouton_logic::{Family, Measure, Model, Topic, at, undecided};
use bouton_rules::{Error, Evaluator, Int, Outcome, Result, State};
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::prover::share;
use crate::ranking::scale;
use crate::tables::{DRAWN, Table, WON, code, decoded};
use crate::{Prover, cycles, numerations};

const MOST_PHASES: usize = 400;
/// How often a repetition of whole phases is put to the checker.
const MOST_FORMULAS: usize = 12;
/// The most values in a phase that is written as a formula.
const MOST_WRITTEN: usize = 64;
/// The most moves from a position for which a window is solved.
const MOST_LISTED: usize = 20_000;
const WINDOWS: [u64; 4] = [96, 400, 2000, 20_000];

/// The values from `start` on, by distance from it and then by turn.
struct Phase {
    start: IBig,
    cycle: Arc<Sequence>,
}

struct Phases<'a> {
    topic: &'a Topic,
    turns: usize,
    /// 1 if moves lower the field, so that later phases start higher, and -1 if they raise it.
    direction: i32,
    all: Vec<Phase>,
}

impl Phases<'_> {
    fn index(&self, start: &IBig, state: &State) -> Option<UBig> {
        let distance = UBig::try_from((state.position.int().ok()?.to_big() - start) * self.direction).ok()?;
        Some(distance * self.turns + state.turn)
    }

    fn value(&self, state: &State) -> Option<Int> {
        let (cycle, index) =
            self.all.iter().rev().find_map(|phase| Some((&phase.cycle, self.index(&phase.start, state)?)))?;
        let index = match usize::try_from(&index) {
            Ok(small) if small < cycle.preperiod => small,
            _ => cycle.preperiod + (index - cycle.preperiod) % (cycle.values.len() - cycle.preperiod),
        };
        Some(decoded(self.topic.measure, cycle.values[index].into()))
    }

    /// The lost positions, if the last whole phase is an earlier one again and all from that one on repeats.
    fn as_formulas(&self, field: &str) -> Vec<String> {
        let is_plain = self.topic.measure == Measure::Outcome && self.turns == 1 && self.direction == 1;
        let is_short = self.all.iter().all(|phase| phase.cycle.values.len() <= MOST_WRITTEN);
        let ([earlier @ .., last, next], true) = (&self.all[..], is_plain && is_short) else {
            return Vec::new();
        };
        let formula = |again: &Phase| {
            let (start, period) = (&again.start, &last.start - &again.start);
            let reduced = if start.is_zero() {
                format!("{field} % {period}")
            } else {
                format!("({field} - {start}) % {period}")
            };
            let (before, after) = earlier.split_at(earlier.partition_point(|phase| phase.start < *start));
            let repeating = written(after, &reduced, start);
            match &*written(before, field, &IBig::ZERO) {
                "" => repeating,
                "false" => format!("{field} >= {start} and ({repeating})"),
                early => format!("if {field} < {start} then ({early}) else {repeating}"),
            }
        };
        let shape = |phase: &Phase, next: &Phase| {
            (phase.cycle.clone(), &next.start - &phase.start, next.cycle.clone())
        };
        let alike = self
            .all
            .iter()
            .tuple_windows()
            .take(earlier.len())
            .filter(|(one, other)| shape(one, other) == shape(last, next));
        alike.take(2).map(|(again, _)| formula(again)).collect()
    }
}

/// That `place`, which counts from `origin`, is lost by the last of the phases that it has reached.
fn written(phases: &[Phase], place: &str, origin: &IBig) -> String {
    let loses = |Phase { start, cycle }: &Phase| {
        let (start, period) = (start - origin, cycle.values.len() - cycle.preperiod);
        let settled = &start + cycle.preperiod;
        let lost = cycle.values.iter().positions(|code| *code == 0).map(|index| &start + index);
        let (early, late): (Vec<_>, Vec<_>) = lost.partition(|lost| *lost < settled);
        let residues = late.iter().map(|lost| lost % IBig::from(period)).sorted().collect_vec();
        let among = |term: &str, numbers: &[IBig]| match numbers {
            [only] => format!("{term} == {only}"),
            _ => format!("{term} in {{{}}}", numbers.iter().join(", ")),
        };
        let repeats = (cycle.preperiod > 0).then(|| format!("{place} >= {settled}")).into_iter();
        let mut repeats =
            repeats.chain((period > 1).then(|| among(&format!("{place} % {period}"), &residues)));
        let cases = [
            (!early.is_empty()).then(|| among(place, &early)),
            (!late.is_empty()).then(|| repeats.join(" and ")),
        ];
        match cases {
            [None, None] => "false".into(),
            [None, Some(always)] if always.is_empty() => "true".into(),
            cases => cases.into_iter().flatten().join(" or "),
        }
    };
    let before = |rest: String, (phase, next): (&Phase, &Phase)| {
        let end = &next.start - origin;
        match (&*loses(phase), &*rest) {
            ("true", "false") if end.is_one() => format!("{place} == 0"),
            ("true", "false") => format!("{place} < {end}"),
            ("false", "true") => format!("{place} >= {end}"),
            ("true", _) => format!("{place} < {end} or ({rest})"),
            ("false", _) => format!("{place} >= {end} and ({rest})"),
            (own, "false") => format!("{place} < {end} and ({own})"),
            (own, _) => format!("if {place} < {end} then {own} else {rest}"),
        }
    };
    phases.iter().zip(phases.iter().skip(1)).rev().fold(phases.last().map(loses).unwrap_or_default(), before)
}

impl Prover {
    /// Whether a solution was admitted. The field must be natural, and each move must take it the same way.
    pub(crate) fn solve_in_phases(
        &mut self,
        topic: &Topic,
        model: &Model,
        ranking: &[String],
        budget: &Budget,
    ) -> Result<bool> {
        let (field, vars) = (Var(0), model.vars());
        let rises = model
            .steps
            .iter()
            .flat_map(|step| step.item.to.parts.iter().map(|part| step.some(field.below(&part.tracks[0]))));
        let goes_up =
            self.theory.decider().is_satisfiable(&(model.position.clone() & Formula::any(rises)), budget)?;
        let mut phases =
            Phases { topic, turns: vars.len(), direction: if goes_up { -1 } else { 1 }, all: Vec::new() };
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
        let is_crowded = topic.measure == Measure::Outcome
            && (phases.turns, phases.direction) == (1, 1)
            && self.is_crowded(&State::new(scale(model).into()), budget);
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
            let lemma = Lemma::new(
                topic,
                Evidence::Automaton {
                    values,
                    draws,
                    base: None,
                    termination: Termination::EveryMove(ranking.to_vec()),
                },
            );
            let obligations = model.obligations(&self.theory.proposed(&lemma, budget)?)?;
            let failure = Formula::any(obligations.into_iter().map(|obligation| obligation.failure));
            let compiler = self.theory.decider().compiler(&numeration, budget);
            let failures = compiler.compile(&failure, &vars).map_err(undecided)?;
            let start = match failures.least(budget).map_err(undecided)? {
                None => return Ok(self.theory.admit(lemma, budget)?.is_ok()),
                Some(_) if goes_up => failures
                    .tally(&field.into(), None, budget)
                    .map_err(undecided)?
                    .and_then(|tally| tally.max),
                // The first phase starts at 0, so that the phases alone give every value.
                Some(_) if phases.all.is_empty() => Some(IBig::ZERO),
                Some(least) => Some(least[0].clone().into()),
            };
            let Some(start) = start else { return Ok(false) };
            let cycle = if is_crowded {
                let is_lost =
                    phases.all.is_empty() || !whole.accepts(&[start.clone().unsigned_abs(), UBig::ZERO]);
                phases.all.pop_if(|phase| phase.start == start);
                Some(Sequence { values: vec![if is_lost { 0 } else { WON as u32 }], preperiod: 0 })
            } else {
                self.cycle_from(&phases, &whole, &start, budget)?
            };
            let Some(cycle) = cycle.map(Arc::new) else { return Ok(false) };
            let distance = (field - start.clone()) * phases.direction;
            let index = &distance * phases.turns + &model.place.turn;
            graph = distance
                .at_least(0)
                .choose(Predicate::Sequence(cycle.clone()).of([index, value.into()]), whole.of(&tracks));
            phases.all.push(Phase { start, cycle });
            for text in phases.as_formulas(&model.names[0]) {
                if tries.next().is_some() && self.try_formula(topic, &text, &share(budget, 0.5))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_crowded(&self, state: &State, budget: &Budget) -> bool {
        let (mut moves, budget) = (0..MOST_LISTED, &share(budget, 0.5));
        let listed = Evaluator::new(&self.rules, budget)
            .for_each_move(state, false, |_| Ok(moves.next().map_or(Break(()), |_| Continue(()))));
        listed.is_ok() && moves.is_empty()
    }

    /// The cycle in the true values from `start` on, given a graph that is right before it.
    fn cycle_from(
        &self,
        phases: &Phases,
        graph: &Automaton,
        start: &IBig,
        budget: &Budget,
    ) -> Result<Option<Sequence>> {
        let (rules, measure) = (&*self.rules, phases.topic.measure);
        let mut window: Vec<Int> = Vec::new();
        for side in WINDOWS {
            while window.len() < side as usize * phases.turns {
                let field = start + IBig::from(window.len() / phases.turns) * phases.direction;
                let state = State { position: field.into(), turn: (window.len() % phases.turns) as u8 };
                let mut known = |option: &State| match (phases.index(start, option), phases.value(option)) {
                    (Some(index), _) => {
                        Ok(usize::try_from(index).ok().and_then(|index| window.get(index).cloned()))
                    }
                    (None, Some(value)) => Ok(Some(value)),
                    (None, None) => {
                        let Some((_, tracks)) = Family::of(rules, option) else { return Ok(None) };
                        let found =
                            graph.image(&tracks, 1, budget).map_err(undecided)?.into_iter().flatten().next();
                        // Before the first phase, the graph leaves won positions out.
                        let code = found.map_or(Some(WON), |code| u64::try_from(code).ok());
                        Ok(code.map(|code| decoded(measure, code)))
                    }
                };
                let value = match Evaluator::new(rules, budget).position(state.position.clone())? {
                    Some(_) => by_the_rules(rules, measure, &state, &mut known, budget)?
                        .map_err(|_| Error::unknown("moves go both ways"))?,
                    None => decoded(measure, WON),
                };
                window.push(value);
            }
            let row = |(index, value): (usize, &Int)| {
                let tracks = [index / phases.turns, index % phases.turns].map(|track| track as u64);
                Some([&tracks[..phases.turns], &[code(measure, value)?]].concat())
            };
            let table = Table { side, rows: window.iter().enumerate().filter_map(row).collect() };

            if let Some(cycle) = cycles::cycle(&table, measure, phases.turns) {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }
}
