//! Mends a guess at the lost positions by the places where it fails, which may be far beyond any table.
//!
//! Where moves lower the sum of the numbers, the guess is right below its failure of least sum, and wrong
//! there. That is new knowledge, got without a table, and the next guess is fitted to it.

use std::time::Duration;

use bouton_automata::{Automaton, Compare, Formula, Linear, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_logic::{Measure, Valuation, undecided};
use bouton_rules::Result;
use dashu_int::{IBig, UBig};

use crate::Prover;
use crate::fitting::Fit;
use crate::prover::reached;
use crate::race::{CONFIRMED_NODES, Candidate, Race};

/// A failure within this many times the table's side is one that the next tables would show.
const NEAR: u64 = 24;
const MOST_ROUNDS: usize = 300;
/// How often a guess without a new period is tried beside one with it.
const PLAIN_ROUNDS: usize = 2;
/// The most values in which a new period is sought.
const MOST_VALUES: usize = 4_096;
const MOST_STATES: usize = 1_000;
const MOST_NODES: usize = 200_000;

/// A guess, and the position of least sum at which it fails.
struct Failure {
    guess: Automaton,
    point: Vec<UBig>,
    sum: IBig,
}

impl Prover {
    /// Takes about `patience`, unless the guess holds far beyond the `side` of its table.
    pub(crate) fn try_refining(
        &mut self,
        race: &mut Race,
        fit: &Fit,
        side: u64,
        patience: Duration,
        budget: &Budget,
    ) -> Result<bool> {
        let is_two_valued = race.topic.measure == Measure::Outcome && fit.candidate.draws.is_none();
        if !is_two_valued || race.ranking.is_none() || !race.model.is_linear() {
            return Ok(false);
        }
        self.theory.decider().most_nodes = Some(MOST_NODES);
        let refined = self.refined(race, fit, side, patience, budget);
        self.theory.decider().most_nodes = None;
        let Ok(Some(values)) = reached(refined, budget)? else { return Ok(false) };
        self.try_candidate(race, Candidate { values, draws: None, base: None }, CONFIRMED_NODES, budget)
    }

    /// A guess that fails nowhere.
    fn refined(
        &mut self,
        race: &mut Race,
        fit: &Fit,
        side: u64,
        patience: Duration,
        budget: &Budget,
    ) -> Result<Option<Automaton>> {
        let (first, mut sample) = (&fit.candidate.values, fit.sample.clone());
        let brief = budget.child().with_time(patience);
        let Some(mut furthest) = self.failure(race, first, &side.into(), &brief)? else { return Ok(None) };
        let is_far = furthest.sum > IBig::from(side) * NEAR;
        if is_far && std::mem::replace(&mut race.went_far, true) {
            return Ok(None);
        }
        let budget = &if is_far { budget.share(0.3) } else { brief };
        let turn = furthest.point[0].clone();
        for round in 0..MOST_ROUNDS {
            let Failure { guess, point, sum } = &furthest;
            let compiler = self.theory.decider().compiler(first.numeration(), budget);
            let right =
                compiler.compile(&sum_of(race).below(sum.clone()), &race.vars()).map_err(undecided)?;
            sample.trust(guess, &right, budget).map_err(undecided)?;
            sample.label(point, !guess.accepts(point), budget).map_err(undecided)?;
            let turned = with_new_period(first, &turn, &furthest).filter(|_| is_far);
            let turned = turned
                .map(|lost| compiler.compile(&(lost & race.model.position.clone()), &race.vars()))
                .transpose()
                .map_err(undecided)?;
            let plain = (turned.is_none() || round < PLAIN_ROUNDS).then(|| sample.guess(MOST_STATES, budget));
            let plain = plain.transpose().map_err(undecided)?.flatten().map(|guess| guess.automaton);
            let mut failures = Vec::new();
            for rival in turned.into_iter().chain(plain) {
                match reached(self.failure(race, &rival, sum, budget), budget)? {
                    Ok(None) => return Ok(Some(rival)),
                    failure => failures.extend(failure.ok().flatten()),
                }
            }
            let Some(next) = failures.into_iter().max_by(|one, other| one.sum.cmp(&other.sum)) else { break };
            furthest = next;
        }
        Ok(None)
    }

    /// Looks first a little beyond the sum that is `known`, where a poor guess fails and its automata stay small.
    fn failure(
        &mut self,
        race: &Race,
        guess: &Automaton,
        known: &IBig,
        budget: &Budget,
    ) -> Result<Option<Failure>> {
        let (vars, sum) = (race.vars(), sum_of(race));
        let valuation = Valuation::Outcome { loses: guess.of(&vars), draws: Formula::FALSE };
        let obligations = race.model.obligations(&valuation)?;
        let compiler = self.theory.decider().compiler(guess.numeration(), budget);
        let mut least = None;
        for region in [(&sum).at_most(known * 4 * vars.len()), Formula::TRUE] {
            let fails = Formula::any(
                obligations.iter().map(|obligation| region.clone() & obligation.failure.clone()),
            );
            let (fails, size) =
                (compiler.compile(&fails, &vars).map_err(undecided)?.of(&vars), Var(vars.len() as u32));
            let reached = Formula::exists(vars.clone(), fails.clone() & (&sum).at_most(size));
            if let Some(size) = compiler.least(&reached, &[size]).map_err(undecided)? {
                least =
                    compiler.least(&(fails & (&sum).at_most(size[0].clone())), &vars).map_err(undecided)?;
                break;
            }
        }
        Ok(least.map(|point| Failure {
            guess: guess.clone(),
            sum: sum.value(|var| point[var.0 as usize].clone().into()),
            point,
        }))
    }
}

/// On one heap: the guess `before`, and from `turn` on the simplest eventually periodic pattern that is right
/// as far as the `failure`. Digits say little of a few hundred values near 10^12, but a period shows in them.
fn with_new_period(before: &Automaton, turn: &UBig, failure: &Failure) -> Option<Formula> {
    let [last] = &failure.point[..] else { return None };
    let length =
        1 + usize::try_from(IBig::from(last.clone()) - turn).ok().filter(|&span| span < MOST_VALUES)?;
    let loses = |offset| failure.guess.accepts(&[turn + offset]) != (offset + 1 == length);
    let mut values: Vec<u32> = (0..length).map(|offset| loses(offset).into()).collect();
    let preperiod =
        |period| (0..length - period).rfind(|&at| values[at] != values[at + period]).map_or(0, |at| at + 1);
    let (end, preperiod) =
        (1..=length).map(|period| (preperiod(period) + period, preperiod(period))).min()?;
    values.truncate(end);
    let (heap, after) = (Var(0), Predicate::Sequence(Sequence { values, preperiod }.into()));
    Some((heap.below(turn.clone()) & before.of([heap])) | after.of([heap - turn.clone(), 1.into()]))
}

/// The sum of the numbers in a position, without the turn.
fn sum_of(race: &Race) -> Linear {
    race.model.place.parts.iter().flat_map(|part| &part.tracks).sum()
}
