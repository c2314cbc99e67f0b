//! Chooses the box of the next table, and tells when play seems to have no end.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::Result;

use super::known::Known;
use super::reach::{is_far, reach, states_in};
use super::search::Search;
use super::workshop::Workshop;
use crate::grid::{covers, grown, hull, volume};
use crate::lower::{Game, largest_number};
use crate::machine::{Interval, Op};

/// A table may have this many cells for each second that the search has taken.
const CELLS_A_SECOND: f64 = 2e9;
/// Up to this many cells, whose memory is no concern, a table comes four times as soon.
const MODEST: f64 = 5e7;
/// A table is made at once if it has at most this many cells for each that is asked for.
const CELLS_A_QUESTION: f64 = 32.0;
/// A search fills its box if that has at most this many cells for each state that it has gone down from.
const CELLS_A_VISIT: f64 = 32.0;
/// A search shorter than this is not worth a plan.
const LEAST_SEARCH: Duration = Duration::from_micros(100);

pub struct Plan {
    domain: Vec<Interval>,
    /// The largest number in the rules.
    scale: u64,
    /// The box that was wanted of the present table.
    roots: Option<Vec<Interval>>,
    /// The present table was made for single states, and has room for more to come.
    pub is_speculative: bool,
    /// The size of the last box that was considered.
    pub cells: Option<f64>,
    /// The rules did not show that play keeps within bounds.
    unbounded: bool,
    /// How long the search had taken at the last plan.
    planned_at: Duration,
}

impl Plan {
    pub fn new(game: &Game) -> Self {
        let (domain, scale) = (game.domain(), largest_number(&game.rules));
        Self {
            domain,
            scale,
            roots: None,
            is_speculative: false,
            cells: None,
            unbounded: false,
            planned_at: Duration::ZERO,
        }
    }

    pub fn is_vast(&self) -> bool {
        self.cells.is_some_and(|cells| cells > 1e13)
    }

    /// How far a field could go by adding up the others and the numbers in the rules, with room to spare.
    fn horizon(&self, wanted: &[Interval]) -> Interval {
        let sizes = wanted.iter().map(|side| side.low.unsigned_abs().max(side.high.unsigned_abs()));
        let far =
            sizes.fold(self.scale, u64::saturating_add).saturating_mul(4).clamp(64, i64::MAX as u64) as i64;
        Interval::new(-far, far)
    }

    /// Whether the search has gone so far that it may be following play that has no end.
    pub fn has_strayed(&self, wanted: &[Interval], seen: &[Interval]) -> bool {
        let horizon = self.horizon(wanted);
        self.unbounded && !seen.iter().all(|side| horizon.covers(*side))
    }

    /// The box for a new table, if one is worth making now that `asked` cells are asked for or the search has taken
    /// so long. The search has `seen` a box, which stands in for the bounds that the rules do not give.
    pub fn next(
        &mut self,
        workshop: &mut Workshop,
        known: &Known,
        wanted: &[Interval],
        Search { seen, visited, .. }: &Search,
        (asked, searched): (f64, Duration),
        budget: &Budget,
    ) -> Result<Option<Vec<Interval>>> {
        if searched < self.planned_at {
            self.planned_at = Duration::ZERO;
        }
        if asked < 64.0 && searched < LEAST_SEARCH.max(self.planned_at * 3 / 2) {
            return Ok(None);
        }
        self.planned_at = searched;
        let earned = searched.as_secs_f64() * CELLS_A_SECOND;
        let allowed = (asked * CELLS_A_QUESTION).max(earned).max(MODEST.min(4.0 * earned));
        let (old, horizon) = (known.grid().map(|grid| &grid.bounds[..]), self.horizon(wanted));
        // A whole box is likely to be the last word, so room that was left for single states is given up.
        // Past the horizon play may have no end, but a table still beats a hash table if the search fills its box.
        let follows = self.has_strayed(wanted, seen) && volume(seen) <= CELLS_A_VISIT * *visited as f64;
        let afresh = follows || (asked > 1.0 && self.is_speculative);
        let mut wanted = wanted.to_vec();
        wanted[0] = self.domain[0];
        // A table that also holds the old one is tried first.
        let mut larger = self.roots.as_ref().filter(|_| !afresh).map(|roots| hull(roots, &wanted));
        if let (Some(roots), Some(least)) = (&self.roots, &mut larger)
            && volume(least) < 2.0 * volume(roots)
            && let Some(more) = states_in(
                workshop,
                &grown(roots, &wanted, if asked > 1.0 { 1.25 } else { 1.5 }, &self.domain),
                budget,
            )?
        {
            *least = hull(least, &more);
        }
        for (roots, is_growth) in larger.map(|roots| (roots, true)).into_iter().chain([(wanted, false)]) {
            let Some(mut bounds) = reach(workshop, &roots, true, budget)? else { return Ok(None) };
            if !workshop.game.rules.endings.is_empty() {
                // Endings in the table keep the loops over moves simple, and so are worth some room.
                let inner = reach(workshop, &roots, false, budget)?;
                bounds = inner.filter(|inner| 1.5 * volume(inner) < volume(&bounds)).unwrap_or(bounds);
            }
            let mut guess = hull(&roots, &seen.iter().map(|side| side.meet(horizon)).collect::<Vec<_>>());
            if follows {
                let twice = |(root, seen): (&Interval, &Interval)| {
                    seen.apply(Op::Add, seen.apply(Op::Subtract, *root).0).0.hull(*root)
                };
                let sides = roots.iter().zip(seen).map(twice).zip(&self.domain);
                guess = sides.map(|(side, domain)| side.meet(*domain)).collect();
            }
            if let Some(old) = old.filter(|_| is_growth) {
                guess = grown(old, &guess, 1.5, &self.domain);
            }
            self.unbounded = false;
            for (side, guess) in bounds.iter_mut().zip(guess) {
                for (end, guess) in [(&mut side.low, guess.low), (&mut side.high, guess.high)] {
                    if is_far(*end) && *end != guess {
                        (*end, self.unbounded) = (guess, true);
                    }
                }
            }
            self.cells = Some(volume(&bounds));
            if old.is_some_and(|old| covers(old, &bounds) && !(afresh && volume(old) > 1.2 * volume(&bounds)))
            {
                break;
            }
            let spare = old.map_or(0.0, |old| 3.0 * volume(old));
            let fits = || {
                known.form.bytes(&bounds) < (1 << 20) as f64
                    || known.form.bytes(&bounds) < 0.6 * budget.memory_left() as f64
            };
            if volume(&bounds) <= (allowed + spare).min(isize::MAX as f64 / 8.0) && fits() {
                (self.roots, self.is_speculative) = (Some(roots), asked <= 1.0 && is_growth);
                return Ok(Some(bounds));
            } else if volume(&bounds) <= 8.0 * (allowed + spare) && fits() {
                break;
            }
        }
        Ok(None)
    }
}
