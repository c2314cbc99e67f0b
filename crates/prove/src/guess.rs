//! Guesses a solution from ever larger tables, until the checker accepts one.
//!
//! Each round solves a larger box, and looks in it for a period, and for an automaton in each numeration.

use std::time::Duration;

use bouton_automata::{Formula, Numeration, Var};
use bouton_budget::Budget;
use bouton_logic::{Measure, Model, Topic, Valuation};
use bouton_rules::{Error, ErrorKind, Result};
use itertools::Itertools;

use crate::prover::{Hints, reached, succeeded};
use crate::race::Race;
use crate::tables::Table;
use crate::wide::{MANY_NUMBERS, MOST_NUMBERS, too_wide};
use crate::{Prover, cycles, numerations, remainders};

/// The most cells in a box that is solved cell by cell.
const MOST_CELLS: u64 = 1 << 25;
/// With no more choices of the small numbers than this, the boxes grow as if those were not there.
const MOST_MODES: u64 = 1 << 10;
/// Up to this many cells, that is quick whatever the moves.
const LISTED_CELLS: u64 = 5_500;
/// Bounds on products and divisors bear out only simple patterns, and these show in the first tables.
const BOUNDED_ROUNDS: usize = 2;
const BOUNDED_TABLE_TIME: Duration = Duration::from_secs(1);
/// Where play may not end, a first table that takes longer is taken to have no end either.
const FIRST_TABLE_TIME: Duration = Duration::from_millis(200);

/// The sides of the boxes. They pass the weights of the common numerations by little.
fn sides(numbers: usize) -> impl Iterator<Item = u64> {
    let (first, factor) = match numbers {
        1 => (72, 4),
        2 => (9, 2),
        _ => (4, 2),
    };
    std::iter::successors(Some(first), move |side| Some(if *side == 4 { 9 } else { side * factor }))
}

impl Prover {
    pub(crate) fn guess(
        &mut self,
        topic: &Topic,
        model: &Model,
        hints: &Hints,
        budget: &Budget,
    ) -> Result<()> {
        // This fails at once if no valuation at all could be checked.
        model.obligations(&Valuation::of_graph(topic.measure, Formula::FALSE, Var(0)))?;
        let ranking = self.ranking(&topic.family, budget)?;
        if ranking.is_none()
            && (topic.measure != Measure::Outcome
                || !model.is_linear()
                || topic.family.parts > 1
                || self.rules.has_again())
        {
            return Err(Error::unknown("no ranking was found that falls on every move, so play may not end"));
        }
        let mut race = Race::new(topic, model, ranking);
        let needed = numerations::needed_by(model).or(self.rules.splits().then(Numeration::binary));
        let numbers = model.names.len() * topic.family.parts;
        // Tables of so many numbers are slow, and show little.
        let is_nim_tried = numbers >= MANY_NUMBERS && hints.guesses.is_empty();
        let nim = is_nim_tried.then(|| self.as_nim(topic, &budget.share(0.1)).ok()).flatten();
        for valuation in
            hints.guesses.iter().chain(&nim).filter(|valuation| valuation.measure() == topic.measure)
        {
            let numeration = needed.as_ref().or(hints.numeration.as_ref());
            let time = &budget.share(if numbers > MOST_NUMBERS { 1.0 } else { 0.5 });
            if succeeded(self.try_valuation(&mut race, valuation, numeration, time), budget)? {
                return Ok(());
            }
        }
        if numbers > MOST_NUMBERS {
            return Err(too_wide());
        } else if succeeded(self.try_landings(&mut race, &budget.share(0.5)), budget)? {
            return Ok(());
        }
        let (common, rare) = match needed {
            Some(numeration) => (vec![numeration], Vec::new()),
            None => (
                hints.numeration.iter().cloned().chain(numerations::common()).unique().collect(),
                numerations::rare(&self.rules),
            ),
        };
        let mut solved = 0;
        match self.try_tables(&mut race, [&common, &rare], &mut solved, budget) {
            Ok(true) => Ok(()),
            Ok(false) if model.is_linear() => Err(no_pattern(&race, solved, ErrorKind::Unknown)),
            Ok(false) => Err(no_pattern(&race, solved, ErrorKind::Unknown)
                .with_note("and automata can only bound the products, divisors or primes in the rules")),
            Err(error) if error.is_input() => Err(error),
            Err(error) => Err(no_pattern(&race, solved, error.kind())),
        }
    }

    /// Whether a guess from some box was proved. `solved` follows the side of the largest box so far.
    fn try_tables(
        &mut self,
        race: &mut Race,
        [common, rare]: [&[Numeration]; 2],
        solved: &mut u64,
        budget: &Budget,
    ) -> Result<bool> {
        let (topic, model, is_linear) = (race.topic, race.model, race.model.is_linear());
        let (numbers, extents) = (model.names.len() * topic.family.parts, self.extents(model, budget)?);
        let large = extents.iter().positions(Option::is_none).collect_vec();
        let modes = extents.iter().flatten().copied().fold(1, u64::saturating_mul);
        let sizes = if large.is_empty() || modes > MOST_MODES { numbers } else { large.len() };
        let (mut kernel, mut kernel_tried, mut rows, mut is_endless) = (None, false, 0, false);
        for (round, side) in sides(sizes).enumerate() {
            let limits =
                extents[..numbers].iter().map(|extent| side.min(extent.unwrap_or(side))).collect_vec();
            let cells = limits.iter().copied().fold(1, u64::saturating_mul);
            // Sieving symbolically beats listing the moves once they are many, and in a plane if few positions lose.
            let sieves = cells > LISTED_CELLS && (sizes > 2 || sizes == 2 && rows < 4 * side);
            if sieves && !std::mem::replace(&mut kernel_tried, true) {
                kernel = self.kernel_graph(topic, model, budget)?;
            }
            if kernel.is_none() && cells > MOST_CELLS
                || side > 1 << 24
                || !is_linear && round > BOUNDED_ROUNDS
            {
                break;
            }
            let time = &budget.child().with_time(if is_linear { Duration::MAX } else { BOUNDED_TABLE_TIME });
            let table = match &kernel {
                Some(graph) => Table::of_kernel(graph, side, time)?,
                None if is_endless => self.table_cut_short(model, side, &limits, time)?,
                None if round == 0 && race.ranking.is_none() && self.may_cut_short(topic) => {
                    let first =
                        self.table(topic, side, &limits, &time.share(0.3).with_time(FIRST_TABLE_TIME));
                    let first = reached(first, time)?;
                    is_endless = first.is_err();
                    first.or_else(|_| self.table_cut_short(model, side, &limits, time))?
                }
                None => self.table(topic, side, &limits, time)?,
            };
            (*solved, rows) = (side, table.rows.len() as u64);
            let rare = if side > 18 && round > 1 && is_linear { rare } else { &[] };
            if self.try_periods(race, &table, &large, round, common.first(), budget)?
                || self.try_automata(race, [common, rare], &table, round, budget)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the table repeats along its `large` tracks, in a way that was proved.
    fn try_periods(
        &mut self,
        race: &mut Race,
        table: &Table,
        large: &[usize],
        round: usize,
        numeration: Option<&Numeration>,
        budget: &Budget,
    ) -> Result<bool> {
        let (topic, measure, turns) = (race.topic, race.topic.measure, self.rules.sides.len().max(1));
        let numbers = race.model.names.len() * topic.family.parts;
        if numbers == 1
            && let Some(cycle) = cycles::cycle(table, measure, turns)
            && self.try_cycle(race, cycle, budget)?
        {
            return Ok(true);
        }
        for text in (round == 1).then(|| remainders::fitting(table, topic, race.model)).into_iter().flatten()
        {
            if self.try_formula(topic, &text, &budget.share(0.5))? {
                return Ok(true);
            }
        }
        let valuation = match large {
            _ if numbers == 1 => cycles::gaining(table, measure, turns),
            [counter] => cycles::by_modes(table, measure, *counter),
            _ => (table.side > 18).then(|| cycles::lattice(table, measure, numbers, turns)).flatten(),
        };
        let Some(valuation) = valuation else { return Ok(false) };
        succeeded(self.try_valuation(race, &valuation, numeration, &budget.share(0.5)), budget)
    }
}

fn no_pattern(race: &Race, solved: u64, kind: ErrorKind) -> Error {
    let error = match solved {
        0 => Error::new(kind, "not even the first table of positions could be finished"),
        _ => Error::new(
            kind,
            format!("no period or automaton that fits the positions below {solved} could be proved"),
        ),
    };
    if race.ranking.is_some() {
        error
    } else {
        error.with_note("no ranking was found that falls on every move, so play may not end")
    }
}
