//! Guesses the periods of a table.

use std::hash::BuildHasher;
use std::sync::Arc;

use bouton_automata::{Compare, Formula, Linear, Predicate, Sequence, Var};
use bouton_logic::{Measure, Valuation};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::tables::{Table, WON};

/// The most cells in the block that a table of several axes repeats.
const MOST_CELLS: usize = 20_000;
/// How many times over a period must be seen.
const REPEATS: usize = 3;

/// The shortest cycle that fills the later half of a table of one field.
pub(crate) fn cycle(table: &Table, measure: Measure, turns: usize) -> Option<Sequence> {
    cycle_in(values(table, measure, turns)?)
}

/// The shortest cycle that fills the later half of these values.
pub(crate) fn cycle_in(mut values: Vec<u32>) -> Option<Sequence> {
    let (preperiod, period) = repetition(&values)?;
    values.truncate(preperiod + period);
    Some(Sequence { values, preperiod })
}

/// The values in a table of one field, by position and then by turn.
fn values(table: &Table, measure: Measure, turns: usize) -> Option<Vec<u32>> {
    let mut values = vec![blank(measure); table.side as usize * turns];
    for row in &table.rows {
        let (value, tracks) = row.split_last()?;
        values[tracks[0] as usize * turns + tracks.get(1).map_or(0, |turn| *turn as usize)] =
            (*value).try_into().ok()?;
    }
    Some(values)
}

/// The least preperiod and period, if the later half repeats.
fn repetition<T: PartialEq>(values: &[T]) -> Option<(usize, usize)> {
    // The longest border of the later half gives its least period, as in Knuth, Morris and Pratt's search.
    let tail = &values[values.len() / 2..];
    let mut borders = vec![0; tail.len()];
    for end in 1..tail.len() {
        let mut border = borders[end - 1];
        while border > 0 && tail[end] != tail[border] {
            border = borders[border - 1];
        }
        borders[end] = border + usize::from(tail[end] == tail[border]);
    }
    let period = Some(tail.len() - borders.last()?).filter(|period| period * REPEATS <= tail.len())?;
    let preperiod = (0..values.len() - period)
        .rfind(|&index| values[index] != values[index + period])
        .map_or(0, |index| index + 1);
    Some((preperiod, period))
}

/// The values of a table in which only the track `counter` is large, if they repeat along it for each choice of the others.
pub(crate) fn by_modes(table: &Table, measure: Measure, counter: usize) -> Option<Valuation> {
    let value = table.rows.first()?.len() - 1;
    let mode = |row: &&Vec<u64>| [&row[..counter], &row[counter + 1..value]].concat();
    let others = Var::first(value).into_iter().filter(|var| var.0 as usize != counter);
    let mut cases = Vec::new();
    for (mode, rows) in table.rows.iter().into_group_map_by(mode) {
        let mut values = vec![blank(measure); table.side as usize];
        for row in rows {
            values[row[counter] as usize] = row[value].try_into().ok()?;
        }
        let repeats =
            Predicate::Sequence(cycle_in(values)?.into()).of([counter, value].map(|track| Var(track as u32)));
        cases.push(Formula::all(others.clone().zip(mode).map(|(var, own)| var.equals(own))) & repeats);
    }
    Some(Valuation::of_graph(measure, Formula::any(cases), Var(value as u32)))
}

/// The value of a position that a table leaves out.
fn blank(measure: Measure) -> u32 {
    if measure == Measure::Outcome { WON as u32 } else { 0 }
}

/// The values of a table that repeats along each of its `numbers` axes. A last track may be the turn.
pub(crate) fn lattice(table: &Table, measure: Measure, numbers: usize, turns: usize) -> Option<Valuation> {
    let tracks = numbers + turns - 1;
    let mut axes = Vec::new();
    for axis in 0..numbers {
        // Two slices are taken to be equal if the sums of their rows' hashes are.
        let mut slices = vec![0u64; table.side as usize];
        for row in &table.rows {
            let slice = &mut slices[row[axis] as usize];
            *slice =
                slice.wrapping_add(FxBuildHasher.hash_one((&row[..axis], &row[axis + 1..])).wrapping_pow(2));
        }
        axes.push(repetition(&slices)?);
    }
    axes.extend((turns > 1).then_some((0, turns)));
    let extents = axes.iter().map(|(preperiod, period)| preperiod + period).collect_vec();
    let cells = Some(extents.iter().product()).filter(|cells| *cells <= MOST_CELLS)?;
    let mut values = vec![blank(measure); cells];
    for row in table
        .rows
        .iter()
        .filter(|row| row.iter().zip(&extents).all(|(track, extent)| *track < *extent as u64))
    {
        let index =
            row.iter().zip(&extents).fold(0, |index, (track, extent)| index * extent + *track as usize);
        values[index] = row[tracks].try_into().ok()?;
    }
    let (cells, reduced) =
        (Arc::new(Sequence { values, preperiod: 0 }), &Var::first(2 * tracks + 1)[tracks + 1..]);
    let reductions =
        axes.iter().zip(Var::first(tracks)).zip(reduced).map(|((&(preperiod, period), track), &small)| {
            let repeats =
                small.at_least(preperiod) & small.at_most(track) & Formula::multiple(track - small, period);
            small.below(preperiod + period) & (small.equals(track) | repeats)
        });
    let reductions = Formula::all(reductions);
    let index = reduced
        .iter()
        .zip(&extents)
        .fold(Linear::default(), |index, (small, extent)| index * *extent + small);
    let has = |value: Linear| {
        Formula::exists(
            reduced.iter().copied(),
            reductions.clone() & Predicate::Sequence(cells.clone()).of([index.clone(), value]),
        )
    };
    let value = Var(tracks as u32);
    Some(Valuation::of_graph(measure, has(value.into()), value))
}

/// The values of a table of one field that repeat but for a gain in each period, as depths and scores often do.
pub(crate) fn gaining(table: &Table, measure: Measure, turns: usize) -> Option<Valuation> {
    let values = values(table, measure, turns).filter(|_| measure != Measure::Outcome)?;
    let steps = values.iter().tuple_windows().map(|(one, next)| next.wrapping_sub(*one)).collect_vec();
    let (preperiod, period) = repetition(&steps)?;
    let gain = values[preperiod + period].checked_sub(values[preperiod]).filter(|gain| *gain > 0)?;
    let first =
        Predicate::Sequence(Sequence { values: values[..preperiod + period].to_vec(), preperiod }.into());
    let index = if turns == 1 { Var(0).into() } else { Var(0) * 2 + Var(1) };
    let [value, rounds, place, start] = [0, 1, 2, 3].map(|after| Var((turns + after) as u32));
    let stands_for = index.equals(rounds * period + place)
        & place.below(preperiod + period)
        & (rounds.equals(0) | place.at_least(preperiod));
    let graph = stands_for & first.of([place, start]) & value.equals(rounds * gain + start);
    Some(Valuation::of_graph(measure, Formula::exists([rounds, place, start], graph), value))
}
