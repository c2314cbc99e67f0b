//! Bounds the box that play can reach, from the bounds that lowering finds for the targets of moves.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::options::EachOption;
use super::workshop::Workshop;
use crate::grid::{covers, hull};
use crate::lower::Lowering;
use crate::machine::{Interval, Reg};

/// An end that is still moving goes out to here, from where the rules may bring it back.
const FAR: i64 = 1 << 60;

/// A box that holds all that play can reach from `roots`. An end for which [`is_far`] holds may have no bound.
/// A `reach` ending needs no cell, and is left out unless `with_endings`.
pub fn reach(
    workshop: &mut Workshop,
    roots: &[Interval],
    with_endings: bool,
    budget: &Budget,
) -> Result<Option<Vec<Interval>>> {
    let Some(bounds) = closure(workshop, roots, with_endings, 0, budget)? else { return Ok(None) };
    // A field that keeps its own value, as in `max(most, k)`, never comes back from afar. So it also goes out slowly.
    let largest = bounds.iter().map(|side| side.high).filter(|&high| !is_far(high)).max().unwrap_or(0);
    if largest < 8 || !bounds.iter().any(|side| is_far(side.high)) {
        return Ok(Some(bounds));
    }
    let slowly = closure(workshop, roots, with_endings, largest, budget)?;
    Ok(slowly.map(|slowly| slowly.iter().zip(bounds).map(|(a, b)| a.meet(b)).collect()))
}

/// As [`reach`], by steps until nothing new is reached. An upper end that keeps moving doubles up to about `patience`.
fn closure(
    workshop: &mut Workshop,
    roots: &[Interval],
    with_endings: bool,
    patience: i64,
    budget: &Budget,
) -> Result<Option<Vec<Interval>>> {
    let domain = workshop.game.domain();
    let mut step = |from: &[Interval]| {
        workshop.lower(budget, |mut lowering| {
            let (coordinates, over, mut reached) =
                (lowering.code.receive(from), lowering.code.label(), roots.to_vec());
            lowering.branch_if_not_a_state(&coordinates, over)?;
            lowering.branch_if_ended(&coordinates, over)?;
            lowering.moves(
                &coordinates,
                &mut EachOption(|this: &mut Lowering, option: &[Reg]| {
                    let ended = this.code.label();
                    if !with_endings {
                        this.branch_if_ended(option, ended)?;
                    }
                    if this.code.is_reachable() {
                        reached = hull(
                            &reached,
                            &option.iter().map(|&reg| this.code.tightest(reg, 3)).collect::<Vec<_>>(),
                        );
                    }
                    this.code.mark(ended);
                    Ok(())
                }),
            )?;
            Ok(reached.iter().zip(&domain).map(|(reached, domain)| reached.meet(*domain)).collect::<Vec<_>>())
        })
    };
    let mut bounds = roots.to_vec();
    // Lower ends go out first. They mostly stop at 0, and upper ends that depend on them then settle unaided.
    for round in 0.. {
        let Some(next) = step(&bounds)? else { return Ok(None) };
        if covers(&bounds, &next) {
            break;
        }
        for ((side, next), domain) in bounds.iter_mut().zip(next).zip(&domain) {
            let beyond = |end: i64, limit: i64| if is_far(end) { limit } else { limit.clamp(-FAR, FAR) };
            if next.low < side.low {
                side.low = beyond(next.low, domain.low);
            }
            if next.high > side.high {
                side.high = match next.high {
                    high if round < 3 => high,
                    high @ 1.. if high <= patience => side.high.saturating_mul(2).clamp(high, patience),
                    high => beyond(high, domain.high),
                };
            }
        }
    }
    // One step from a box that holds all is again such a box, and may be smaller.
    for _ in 0..2 {
        bounds = step(&bounds)?.unwrap_or(bounds);
    }
    Ok(Some(bounds))
}

/// A box around the states in this one, which `where` may make smaller.
pub fn states_in(
    workshop: &mut Workshop,
    bounds: &[Interval],
    budget: &Budget,
) -> Result<Option<Vec<Interval>>> {
    workshop.lower(budget, |mut lowering| {
        let coordinates = lowering.code.receive(bounds);
        lowering.branch_if_not_a_state(&coordinates, lowering.code.failure)?;
        Ok(coordinates.into_iter().map(|reg| lowering.code.bounds(reg)).collect())
    })
}

pub fn is_far(end: i64) -> bool {
    end.unsigned_abs() >= FAR as u64 / 2
}
