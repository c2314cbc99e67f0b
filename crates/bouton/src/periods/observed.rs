//! Periods of any game on one number: guessed from a table, and proved as a claim.
//!
//! The table is exact and holds the guess twice over, so a guess that is proved is also the least.

use bouton_budget::Budget;
use bouton_heaps::{Findings, Period, Values, observed_period};
use bouton_prove::Decision;
use bouton_rules::{Error, ErrorKind, Int, Result};
use itertools::Itertools;

use super::{PeriodOptions, Periodic, Periods, Repetition};
use crate::proofs::limited;
use crate::{Axis, Game, Measure};

/// How far a table goes unless told otherwise.
const USUAL_HEAPS: u64 = 1 << 22;
/// How far a guess that was neither proved nor refuted is followed.
const CONJECTURE_HEAPS: u64 = 1 << 16;
/// What stands in a table for a number that names no position.
const NO_POSITION: u32 = u32::MAX;

impl Game {
    /// Fills in the periods that are not yet proved. Grundy values are dropped if play turns out to loop.
    pub(super) fn observe(
        &mut self,
        periods: &mut Periods,
        options: PeriodOptions,
        budget: &Budget,
    ) -> Result<()> {
        let budget = limited(budget);
        let mut left = periods.repetitions.iter().filter(|repetition| repetition.proved.is_none()).count();
        let mut loops = false;
        for repetition in periods.repetitions.iter_mut().filter(|repetition| repetition.proved.is_none()) {
            let own = budget.share(1.0 / left as f32);
            left -= 1;
            match self.observe_one(repetition, options.heaps.unwrap_or(USUAL_HEAPS), &own) {
                Err(error)
                    if error.kind() == ErrorKind::Loops
                        && repetition.of == Periodic::Grundy
                        && options.only.is_none() =>
                {
                    loops = true
                }
                Err(error) if error.is_input() => return Err(error),
                Err(error) => repetition.reason = error.message().into(),
                Ok(()) => {}
            }
        }
        periods.repetitions.retain(|repetition| !loops || repetition.of == Periodic::Outcome);
        Ok(())
    }

    fn observe_one(&mut self, repetition: &mut Repetition, heaps: u64, budget: &Budget) -> Result<()> {
        let (mut refuted, mut open) = (None, None::<(Period, Error)>);
        for count in (4..u64::BITS).map(|power| heaps.min(1 << power)).dedup() {
            let turns = 0..self.rules.sides.len().max(1) as u8;
            let tables: Vec<_> =
                turns.map(|turn| self.column(repetition.of, count, turn, budget)).try_collect()?;
            (repetition.findings, repetition.seen) = (findings(&tables[0]), repetition.of);
            let guesses = tables.into_iter().map(|table| observed_period(&Values::U32(table)));
            let guess = guesses.reduce(|first, second| {
                let (first, second) = first.zip(second)?;
                let period =
                    (1..).map(|rounds| rounds * first.period).find(|period| period % second.period == 0)?;
                Some(Period::new(first.preperiod.max(second.preperiod), period))
            });
            let earlier = std::mem::replace(&mut repetition.conjecture, guess.flatten());
            // A guess is worth a proof once it has outlasted a doubling of a table of some size.
            let is_ripe = count == heaps || count >= 128 && earlier == repetition.conjecture;
            open.take_if(|(guess, _)| repetition.conjecture != Some(*guess));
            if let Some(guess) =
                repetition.conjecture.filter(|&guess| is_ripe && refuted != Some(guess) && open.is_none())
            {
                let claim = self.period_claim(repetition.of, guess);
                match self.theorems.prover().decide(&claim, &budget.share(0.8))? {
                    Decision::Proved(proved) => {
                        repetition.proved = Some((guess, proved));
                        return Ok(());
                    }
                    Decision::Refuted { .. } => refuted = Some(guess),
                    Decision::Unknown { reason, .. } => {
                        open = Some((guess, Error::unknown(reason.message())))
                    }
                }
            }
            repetition.conjecture.take_if(|guess| refuted == Some(*guess));
            if let Some((_, reason)) = open.take_if(|_| count >= heaps.min(CONJECTURE_HEAPS)) {
                return Err(reason);
            }
        }
        Err(Error::unknown("the limit on heaps was reached"))
    }

    /// The values of the first `count` heaps, a loss as 0.
    fn column(&mut self, of: Periodic, count: u64, turn: u8, budget: &Budget) -> Result<Vec<u32>> {
        let len = usize::try_from(count).unwrap_or(usize::MAX);
        // The column, and the steps between its values.
        budget.claim(len.saturating_mul(12))?;
        let (measure, least) =
            if of == Periodic::Grundy { (Measure::Grundy, 0) } else { (Measure::Outcome, -1) };
        let table =
            self.tabulate(vec![Axis { name: "n".into(), first: Int::ZERO, len }], measure, turn, budget)?;
        let cell =
            |value: Int| u32::try_from(value.to_i64()? - least).ok().filter(|&cell| cell != NO_POSITION);
        let column: Option<_> = table.values().map(|value| value.map_or(Some(NO_POSITION), cell)).collect();
        column.ok_or_else(|| Error::unknown("the values are too large"))
    }

    fn period_claim(&self, of: Periodic, Period { preperiod, period, saltus }: Period) -> String {
        let is_free = |name: &String| {
            self.rules.params.iter().all(|param| param.name != *name)
                && self.rules.functions.iter().all(|function| function.name != *name)
                && self.rules.sides.iter().all(|side| side.to_string() != *name)
        };
        let n = (0..)
            .map(|marks| format!("n{}", "_".repeat(marks)))
            .find(is_free)
            .expect("there are endless names");
        let movers = self.rules.sides.iter().map(|side| format!(", {side}")).pad_using(1, |_| String::new());
        let mut clauses = Vec::new();
        // A claim skips what names no position, so that the positions repeat too must be said first.
        if self.rules.condition.is_some() {
            clauses.push(format!("is_position({n} + {period}) == is_position({n})"));
        }
        let questions: &[_] = if of == Periodic::Grundy { &["grundy"] } else { &["loses", "wins"] };
        let rise = if saltus > 0 { format!(" + {saltus}") } else { String::new() };
        for (mover, question) in movers.cartesian_product(questions) {
            clauses.push(format!("{question}({n} + {period}{mover}) == {question}({n}{mover}){rise}"));
        }
        let early = if preperiod > 0 { format!("{n} < {preperiod} or ") } else { String::new() };
        format!("{early}{}", clauses.join(" and "))
    }
}

fn findings(column: &[u32]) -> Findings {
    let values = (0..).zip(column.iter().copied()).filter(|&(_, value)| value != NO_POSITION);
    let (largest_at, largest_value) =
        values.min_by_key(|&(_, value)| std::cmp::Reverse(value)).unwrap_or_default();
    let last_loss = column.iter().rposition(|&value| value == 0).map(|heap| heap as u64);
    Findings { heaps: column.len() as u64, largest_value, largest_at, last_loss }
}
