//! Fits automata to a table in rival numerations, and spends the checker's time on the likeliest.
//!
//! A right guess is nearly always quick to check, while a wrong one can be slow to refute, and the next
//! table refutes it for nothing. So the smallest guesses get a quick check, and few get a long one.

use std::time::Duration;

use bouton_automata::{Automaton, Numeration};
use bouton_budget::Budget;
use bouton_learn::{Guess, Sample};
use bouton_logic::{Measure, undecided};
use bouton_rules::Result;

use crate::Prover;
use crate::prover::{reached, succeeded};
use crate::race::{CONFIRMED_NODES, Candidate, Race};
use crate::tables::{DRAWN, Table};

/// The cap on an automaton in a quick check, and how many of a group's smallest guesses get one.
const QUICK_NODES: usize = 1 << 14;
const QUICK_CHECKS: usize = 3;
/// The most rows to learn from in the first round, for a common numeration and a rare one.
const FIRST_ROWS: [usize; 2] = [40_000, 1_500];
/// A guess that needed this many digits fewer than its table has is seldom wrong.
const SAFE_MARGIN: usize = 3;

/// A guess, and the signs of whether it is right.
pub(crate) struct Fit {
    pub candidate: Candidate,
    pub sample: Sample,
    /// The count of transitions, by which guesses in different numerations can be compared.
    size: usize,
    margin: usize,
    confirmed: bool,
}

impl Prover {
    /// Whether an automaton in one of the numerations, the common and then the rare, fits and is proved.
    pub(crate) fn try_automata(
        &mut self,
        race: &mut Race,
        numerations: [&[Numeration]; 2],
        table: &Table,
        round: usize,
        budget: &Budget,
    ) -> Result<bool> {
        let (mut open, mut wrong, mut smallest) = (Vec::new(), None, usize::MAX);
        for (group, rows) in numerations.into_iter().zip(FIRST_ROWS) {
            let (inputs, mut side) = (race.model.vars().len(), table.side);
            while side > 2 && rows_below(table, inputs, side).count() > rows << round.min(8) {
                side -= side.div_ceil(4);
            }
            let mut fits = Vec::new();
            for numeration in group {
                fits.extend(
                    reached(self.fits(race, numeration, table, side, round, budget), budget)?
                        .into_iter()
                        .flatten(),
                );
            }

            fits.sort_by_cached_key(|fit| fit.size);
            for (rank, fit) in fits.into_iter().enumerate() {
                smallest = smallest.min(fit.size);
                if !fit.confirmed && (rank >= QUICK_CHECKS || fit.size / 3 > smallest) {
                    continue;
                }

                if self.try_candidate(race, fit.candidate.clone(), QUICK_NODES, budget)? {
                    return Ok(true);
                } else if !race.refuted.contains(&fit.candidate) {
                    open.push(fit);
                } else if fit.size == smallest {
                    wrong = Some(fit);
                }
            }
        }
        open.sort_by_cached_key(|fit| fit.size);
        let spent = race.began.elapsed();
        for (rank, fit) in open.into_iter().enumerate() {
            let has_lasted = !race.undecided.insert(fit.candidate.clone());
            let is_best = rank == 0 && fit.size / 2 <= smallest;
            let time = match (has_lasted, is_best) {
                (true, _) => Duration::MAX,
                (_, true) if fit.confirmed || fit.margin >= SAFE_MARGIN => spent * 6,
                (_, true) => spent / 2,
                _ => continue,
            };
            let attempt = budget.share(0.8).with_time(time);
            if succeeded(self.try_candidate(race, fit.candidate, CONFIRMED_NODES, &attempt), budget)? {
                return Ok(true);
            }
        }
        match wrong.filter(|fit| fit.size == smallest && round > 0) {
            Some(fit) => self.try_refining(race, &fit, table.side, spent / 3, budget),
            None => Ok(false),
        }
    }

    /// The guesses from the part of the table that is below `side`.
    fn fits(
        &mut self,
        race: &mut Race,
        numeration: &Numeration,
        table: &Table,
        side: u64,
        round: usize,
        budget: &Budget,
    ) -> Result<Vec<Fit>> {
        let (domain, inputs) = (self.domain(race, numeration, budget)?, race.model.vars().len());
        let rows = || rows_below(table, inputs, side);
        let learn = |members: &mut dyn Iterator<Item = Vec<u64>>| -> Result<Option<(Sample, Guess)>> {
            let sample = Sample::new(&domain, inputs, side, members, budget).map_err(undecided)?;
            let guess = sample.guess(48 << round.min(5), budget).map_err(undecided)?;
            Ok(guess.map(|guess| (sample, guess)))
        };
        let fit = |(sample, guess): (Sample, Guess), draws, base| Fit {
            size: guess.automaton.layout().next.iter().filter(|&&next| next > 0).count(),
            candidate: Candidate { values: guess.automaton, draws, base },
            sample,
            margin: guess.margin,
            confirmed: guess.confirmed,
        };
        let largest = rows().map(|row| row[inputs]).max().unwrap_or(0);
        if race.topic.measure == Measure::Outcome {
            let with_code =
                |code| learn(&mut rows().filter(|row| row[inputs] == code).map(|row| row[..inputs].to_vec()));
            let Some(lost) = with_code(0)? else { return Ok(Vec::new()) };
            return Ok(match largest {
                DRAWN => {
                    Vec::from_iter(with_code(DRAWN)?.map(|(_, drawn)| fit(lost, Some(drawn.automaton), None)))
                }
                _ => vec![fit(lost, None, None)],
            });
        }
        let mut fits = Vec::from_iter(learn(&mut rows().cloned())?.map(|found| fit(found, None, None)));
        // Grundy values that grow as the count of digits does are not automatic, but their powers may be.
        if let Some(base) = numeration.as_base().filter(|_| race.topic.measure == Measure::Grundy)
            && (3..=u64::from(side.ilog(u64::from(base))) + 2).contains(&largest)
        {
            let raised =
                |row: &Vec<u64>| [&row[..inputs], &[u64::from(base).pow(row[inputs] as u32)]].concat();
            fits.extend(learn(&mut rows().map(raised))?.map(|found| fit(found, None, Some(base))));
        }
        Ok(fits)
    }

    fn domain(&mut self, race: &mut Race, numeration: &Numeration, budget: &Budget) -> Result<Automaton> {
        if !race.domains.contains_key(numeration) {
            let compiler = self.theory.decider().compiler(numeration, budget);
            let domain = compiler.compile(&race.model.position, &race.vars()).map_err(undecided)?;
            race.domains.insert(numeration.clone(), domain);
        }
        Ok(race.domains[numeration].clone())
    }
}

fn rows_below(table: &Table, inputs: usize, side: u64) -> impl Iterator<Item = &Vec<u64>> {
    table.rows.iter().filter(move |row| row[..inputs].iter().all(|track| *track < side))
}
