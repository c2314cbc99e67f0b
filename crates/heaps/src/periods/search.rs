//! The search for a period, in steps between which it can be saved.
//!
//! While the whole table is held, its end is looked for earlier in it. A finite subtraction game that
//! outgrows that goes on by Brent's method: one window is saved, looked for in all that follows, and
//! replaced whenever the count of heaps has doubled. Whatever is found is only a claim until it is verified.

use std::borrow::Cow;
use std::time::Duration;

use bouton_budget::{Budget, Instant, Stop};
use serde::{Deserialize, Serialize};

use super::arithmetic;
use super::compare::{Compare, Tape};
use super::recurrence::{self, SLACK};
use super::stream::Stream;
use super::verify::{guy_smith_bound, verify_on};
use crate::{Game, Measure, Period, RareValues, Sequence, Values, Verdict, Verified};

/// The least period, or `None` if about `horizon` heaps do not show one or no theorem could.
pub fn find_period(
    game: &Game,
    measure: Measure,
    horizon: u64,
    budget: &Budget,
) -> Result<Option<Verified>, Stop> {
    let mut search = Search::new(game.clone(), measure);
    while search.findings.heaps < horizon && search.can_succeed() {
        if let Some(verified) = search.step(horizon, budget)? {
            return Ok(Some(verified));
        }
    }
    Ok(None)
}

/// What the values so far show, short of a period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// How many heaps have been computed.
    pub heaps: u64,
    pub largest_value: u32,
    /// The first heap that has the largest value.
    pub largest_at: u64,
    /// The last heap that the player to move loses.
    pub last_loss: Option<u64>,
}

impl Findings {
    /// Takes in the heaps of `values` that are new. Its first value is that of the heap `offset`.
    pub fn update(&mut self, values: &Values, offset: u64) {
        let new = (self.heaps - offset) as usize..values.len();
        if new.is_empty() {
            return;
        }
        let heap = |place: usize| offset + place as u64;
        let largest = values.largest(new.clone());
        if largest > self.largest_value {
            let place = new.clone().find(|&place| values.get(place) == largest);
            (self.largest_value, self.largest_at) = (largest, place.map_or(0, heap));
        }
        self.last_loss = values.last_zero(new).map(heap).or(self.last_loss);
        self.heaps = heap(values.len());
    }
}

/// A search for the period of one game.
#[derive(Debug)]
pub struct Search {
    stream: Stream,
    findings: Findings,
    /// The window that Brent's method waits for, and its first heap.
    saved: Option<(Values, u64)>,
    /// How many heaps have been looked through for a period.
    examined: u64,
    /// A period that the values show, not yet verified.
    claim: Option<Period>,
    /// How many of the values came from a snapshot, and so must be computed again before anything rests on them.
    unchecked: u64,
    /// The most heaps in one step, which is fitted to take about half a second.
    pace: u64,
}

/// All that a search needs to go on, but for its game.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot<'a> {
    findings: Findings,
    examined: u64,
    saved: Cow<'a, Option<(Values, u64)>>,
    claim: Option<Period>,
    offset: u64,
    values: Cow<'a, Values>,
}

impl Search {
    /// Only a finite subtraction game is searched for outcomes alone. For the others, Grundy values give both.
    pub fn new(game: Game, measure: Measure) -> Self {
        let measure = if game.as_finite_subtraction().is_some() { measure } else { Measure::Grundy };
        let stream = Stream::new(Sequence::new(game, measure), 0);
        Self {
            stream,
            findings: Findings::default(),
            saved: None,
            examined: 0,
            claim: None,
            unchecked: 0,
            pace: 1 << 12,
        }
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            findings: self.findings,
            examined: self.examined,
            saved: Cow::Borrowed(&self.saved),
            claim: self.claim,
            offset: self.stream.held().start,
            values: Cow::Borrowed(self.stream.sequence().values()),
        }
    }

    /// Goes on from a snapshot of the same search, unless it cannot be one.
    pub fn resume(self, snapshot: Snapshot) -> Option<Self> {
        let Snapshot { findings, examined, saved, claim, offset, values } = snapshot;
        let fresh = self.stream.sequence();
        let (game, held) = (fresh.game(), values.len() as u64);
        let is_whole = offset == 0
            || game.as_finite_subtraction().is_some_and(|game| offset.is_multiple_of(game.modulus() as u64))
                && Stream::window(fresh)
                    .is_some_and(|window| held >= window && examined >= offset.saturating_add(window));
        let is_sound = is_whole
            && (values.cell_bits() == 1) == (fresh.values().cell_bits() == 1)
            && offset < 1 << 62
            && findings.heaps == offset + held
            && examined <= findings.heaps
            && u64::from(values.largest(0..values.len())) <= findings.heaps
            && saved
                .iter()
                .all(|(window, heap)| *heap < examined && Some(window.len() as u64) == Stream::window(fresh));
        let sequence = Sequence::from_values(game.clone(), fresh.measure(), values.into_owned());
        let (stream, saved) = (Stream::new(sequence, offset), saved.into_owned());
        is_sound.then_some(Self {
            stream,
            findings,
            saved,
            examined,
            claim,
            unchecked: findings.heaps,
            ..self
        })
    }

    pub fn findings(&self) -> Findings {
        self.findings
    }

    pub fn rare_values(&mut self) -> Option<RareValues> {
        self.stream.sequence_mut().rare_values()
    }

    /// Whether the next step verifies a period, which may take as long as all the steps before it.
    pub fn is_verifying(&self) -> bool {
        self.claim.is_some()
    }

    /// A period that the values so far show, but that is not verified.
    pub fn conjecture(&self) -> Option<Period> {
        let sequence = self.stream.sequence();
        self.claim.or_else(|| {
            arithmetic::has_ladder(sequence.game()).then(|| observed_period(sequence.values()))?
        })
    }

    /// Whether any theorem covers the game.
    pub fn can_succeed(&self) -> bool {
        let game = self.stream.sequence().game();
        arithmetic::has_ladder(game)
            || latest_start(game, u64::MAX).is_some()
            || game.as_finite_subtraction().is_some()
    }

    /// Computes some more heaps, none beyond `horizon`, or verifies the period that the last step found.
    ///
    /// After a stop the search can be saved, or go on.
    pub fn step(&mut self, horizon: u64, budget: &Budget) -> Result<Option<Verified>, Stop> {
        if let Some(claim) = self.claim {
            return self.verify(claim, budget);
        }
        let sequence = self.stream.sequence();
        let window = Stream::window(sequence);
        let next_look = horizon.min(match window {
            Some(window) if self.examined < Stream::kept_whole(sequence) => {
                // A look has a fixed cost that is worth about a thousand heaps.
                window.saturating_mul(2).max(1024).saturating_add(self.examined / 2 * 3)
            }
            Some(_) => self.examined + self.stream.stride(),
            None => self.examined + self.examined / 8 + 64,
        });
        let (began, end) = (Instant::now(), self.findings.heaps);
        let target = next_look.min(end.saturating_add(self.pace));
        let result = self.stream.reach(self.examined.saturating_sub(window.unwrap_or(0))..target, budget);
        self.findings.update(self.stream.sequence().values(), self.stream.held().start);
        result?;
        if began.elapsed() > Duration::from_secs(1) && window.is_none() {
            self.pace = (self.pace / 2).max(1 << 10);
        } else if began.elapsed() < Duration::from_millis(250) || window.is_some() {
            self.pace = self.pace.max((target.saturating_sub(end)).saturating_mul(4));
        }
        if self.findings.heaps >= next_look {
            self.claim = match window {
                Some(window) if self.stream.held().start > 0 => self.look_for_saved(window as usize),
                _ => claim_so_far(self.stream.sequence()),
            };
            self.examined = self.findings.heaps;
        }
        // With nothing to compute again, verifying is quick, and there is no need to pause before it.
        match self.claim {
            Some(claim) if self.is_whole() || self.findings.heaps >= horizon => self.verify(claim, budget),
            _ => Ok(None),
        }
    }

    /// Whether all the values are at hand and were computed here.
    fn is_whole(&self) -> bool {
        self.unchecked == 0 && self.stream.held().start == 0
    }

    /// Brent's method on the new values.
    fn look_for_saved(&mut self, window: usize) -> Option<Period> {
        let (sequence, held) = (self.stream.sequence(), self.stream.held());
        let (values, modulus) =
            (sequence.values(), sequence.game().as_finite_subtraction()?.modulus() as u64);
        if let Some((saved, first)) =
            self.saved.as_ref().filter(|(saved, _)| saved.cell_bits() == values.cell_bits())
        {
            let shift = |place: usize| (held.start + place as u64).saturating_sub(*first);
            let is_period = |place| shift(place) > 0 && shift(place).is_multiple_of(modulus);
            if let Some(place) = recurrence::find(saved, values, 0..values.len(), is_period) {
                return Some(Period::new(first + SLACK as u64, shift(place)));
            } else if held.end < 2 * first {
                return None;
            }
        }
        self.saved = Some((values.part(values.len() - window..values.len()), held.end - window as u64));
        None
    }

    fn verify(&mut self, claim: Period, budget: &Budget) -> Result<Option<Verified>, Stop> {
        let sequence = self.stream.sequence();
        let mut fresh =
            (!self.is_whole()).then(|| Sequence::new(sequence.game().clone(), sequence.measure()));
        let verified =
            tighten_and_verify(fresh.as_mut().unwrap_or(self.stream.sequence_mut()), claim, budget);
        // The test of an arithmetic period may have computed further.
        self.findings.update(self.stream.sequence().values(), self.stream.held().start);
        let verified = verified?;
        // A true claim stays, so that a snapshot of a finished search needs only to be verified.
        self.claim = self.claim.filter(|_| verified.is_some());
        Ok(verified)
    }
}

pub fn period_so_far(sequence: &mut Sequence, budget: &Budget) -> Result<Option<Verified>, Stop> {
    claim_so_far(sequence).map_or(Ok(None), |claim| tighten_and_verify(sequence, claim, budget))
}

fn tighten_and_verify(
    sequence: &mut Sequence,
    mut claim: Period,
    budget: &Budget,
) -> Result<Option<Verified>, Stop> {
    let window = Stream::window(sequence);
    let mut tape = Tape::new(sequence, budget);
    if let Some(window) = window.filter(|_| claim.preperiod.max(claim.period) < 1 << 61) {
        // Brent's method saves its window late, and a late preperiod would be slow to verify.
        claim.preperiod =
            tape.last_difference(claim.preperiod, claim.period, window)?.map_or(0, |heap| heap + 1);
    }
    Ok(if let Verdict::Holds(verified) = verify_on(&mut tape, claim, budget)? {
        Some(verified)
    } else {
        None
    })
}

/// A period that the whole table shows for long enough.
fn claim_so_far(sequence: &Sequence) -> Option<Period> {
    let (game, values) = (sequence.game(), sequence.values());
    if let Some(game) = game.as_finite_subtraction() {
        let start = values.len().checked_sub(usize::try_from(Stream::window(sequence)?).ok()?)?;
        let is_period = |place: usize| place < start && (start - place).is_multiple_of(game.modulus());
        let place = recurrence::find(&values.part(start..values.len()), values, 0..values.len(), is_period)?;
        return Some(Period::new((place + SLACK) as u64, (start - place) as u64));
    }
    let ordinary =
        latest_start(game, values.len() as u64).and_then(|start| repeat_from(values, start as usize));
    // An arithmetic period is claimed only once its test needs no more values.
    let is_testable = |&claim: &Period| {
        claim.saltus > 0
            && arithmetic::heaps_needed(sequence, claim).is_some_and(|needed| needed <= values.len() as u64)
    };
    ordinary.or_else(|| {
        arithmetic::has_ladder(game).then(|| climb_from(values, values.len() / 2))?.filter(is_testable)
    })
}

/// The least period, ordinary or arithmetic, that fills the last two thirds of any table. It is only a guess.
pub fn observed_period(values: &Values) -> Option<Period> {
    climb_from(values, values.len() / 3).map(|claim| arithmetic::least_form(values, claim))
}

/// As [`repeat_from`], for a period with any saltus.
fn climb_from(values: &Values, start: usize) -> Option<Period> {
    let claim = repeat_from(&arithmetic::steps(values, values.len()), start)?;
    let value = |heap: u64| u64::from(values.get(heap as usize));
    Some(Period {
        saltus: value(claim.preperiod + claim.period).checked_sub(value(claim.preperiod))?,
        ..claim
    })
}

/// The largest preperiod + period whose Guy-Smith bound `count` heaps are sure to meet.
fn latest_start(game: &Game, count: u64) -> Option<u64> {
    let Game::Breaking(game) = game else { return None };
    let needed = |period| Some(guy_smith_bound(game, Period::new(1, period))? + u128::from(period));
    let (fixed, slope) = (needed(0)?, needed(1)? - needed(0)?);
    Some((u128::from(count).checked_sub(fixed)? / slope) as u64)
}

/// A period that holds from an earlier heap to the end of the table, and whose second round begins at `start`.
fn repeat_from(values: &Values, start: usize) -> Option<Period> {
    let (mut place, mut matched) = (1, 0);
    // Most tables fail on a short stretch, which is cheaper to look for.
    while start + matched < values.len() {
        matched = (matched * 16).max(64).min(values.len() - start);
        let places = place.min(start)..start + matched - 1;
        place = recurrence::find(&values.part(start..start + matched), values, places, |_| true)?;
    }
    (place < start).then(|| Period::new(place as u64, (start - place) as u64))
}

#[cfg(test)]
mod tests;
