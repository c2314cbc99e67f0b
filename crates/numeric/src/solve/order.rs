//! Guesses, from sample moves, an order of a box's cells in which every option comes before its state.
//!
//! Nothing rests on the guess but speed: a sweep leaves blank what it meets too early, and the search fills that in.

use std::cmp::Ordering;

use bouton_budget::Budget;
use bouton_rules::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::options::Options;
use super::traversal::Axis;
use crate::grid::volume;
use crate::machine::Interval;

/// The loops of a sweep, outermost first.
pub fn order(options: &mut Options, bounds: &[Interval], budget: &Budget) -> Result<Vec<Axis>> {
    let mut moves = sample(options, bounds, budget)?;
    // The turn comes last, as it always changes, and otherwise the order of memory is the best.
    let mut left = (1..bounds.len()).chain([0]).collect_vec();
    let mut axes = Vec::new();
    while let Some(axis) = left
        .iter()
        .cartesian_product([false, true])
        .map(|(&coordinate, downwards)| Axis { coordinate, downwards })
        .min_by_key(|axis| {
            let too_early = if axis.downwards { Ordering::Less } else { Ordering::Greater };
            moves
                .iter()
                .filter(|(signs, _)| signs[axis.coordinate] == too_early)
                .map(|(_, count)| count)
                .sum::<usize>()
        })
    {
        left.retain(|&coordinate| coordinate != axis.coordinate);
        moves.retain(|signs, _| signs[axis.coordinate].is_eq());
        axes.push(axis);
    }
    Ok(axes)
}

/// How many of the sampled moves change the coordinates in each pattern of directions.
fn sample(
    options: &mut Options,
    bounds: &[Interval],
    budget: &Budget,
) -> Result<FxHashMap<Vec<Ordering>, usize>> {
    let (mut random, mut moves, mut signs) = (fastrand::Rng::with_seed(1), FxHashMap::default(), Vec::new());
    let most = (volume(bounds) as usize / 8).clamp(400, 8_000);
    let mut spent = 0;
    while spent < most {
        // Small states have few moves, so that all their lines are seen.
        let shrink = if random.u8(..4) == 0 { 0.0 } else { random.f64() };
        let coordinate = |side: &Interval| {
            side.low + random.i64(0..side.size().powf(1.0 - shrink).max(4.0).min(side.size()) as i64)
        };
        let (state, enough) = (bounds.iter().map(coordinate).collect_vec(), spent + most / 16);
        spent += 2;
        options.list(&state, budget, |option| {
            signs.clear();
            signs.extend(option.iter().zip(&state).map(|(to, from)| to.cmp(from)));
            match moves.get_mut(&signs) {
                Some(count) => *count += 1,
                None => drop(moves.insert(signs.clone(), 1)),
            }
            spent += 1;
            Ok(spent < enough)
        })?;
    }
    Ok(moves)
}
