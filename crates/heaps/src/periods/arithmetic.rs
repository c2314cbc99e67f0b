//! Arithmetic periods: G(n + p) = G(n) + s, as in Lasker's Nim and many hexadecimal games.
//!
//! The test extends Austin's for hexadecimal games. It covers games in which a heap can move to the value of
//! nearly any smaller one, by a take without bound or by leaving two equal heaps beside it. Call those
//! options the ladder.
//!
//! Let H continue the values G by the claim, from a preperiod e of at least 1. Multiply period and saltus, to P
//! and S, until P is a multiple of 2 and of the modulus, and the unit K is large enough. Where heaps split, K is
//! the largest power of two in S, and otherwise S itself. Call a value divided by K its high part. Large enough is:
//!
//! 1. H is below K in the claim's preperiod and first period. So it is below K before e, and below K + S before e + P.
//! 2. Up to three heaps of at most n in all have values that add up to less than H(n) + K: see [`excess`].
//!
//! Let G be H below some n beyond the test. Then H(n) is the mex of n's options, and so is G(n):
//!
//! - *Each x below H(n) - K is on the ladder.* That is tested for one period from e + 3P. The ladder of n + P holds
//!   that of n, and by (1) also each of its values from K on raised by S. As H(n) is at least 3S, no gap is left.
//! - *An x from H(n) - K to H(n) is an option just if it is below H(n).* By (2) it is left only by heaps whose high
//!   parts share no bit, since a shared bit loses 2K from the sum. So they deal out the bits of x's high part T, and
//!   no two are equal unless both high parts are 0. By (1), moving a heap by multiples of P can turn a positive high
//!   part into any other of the same residue modulo S / K, and changes no other bit. The take stays the same. So
//!   whether x is an option depends only on n modulo P, on H(n) - x, and on the residues in which T's bits can be
//!   dealt. Some T of few bits can be dealt in just the same ways: see [`bits_for_every_deal`]. The test compares H
//!   with G until every such T has occurred at every residue of n, and there G's own mex rule gives the answer.

use std::collections::BTreeSet;

use bouton_budget::{Budget, Stop};
use itertools::Itertools;
use num_integer::Integer;

use crate::{Game, Leaves, Period, Sequence, Values, Verdict};

/// No case may need a high part of more bits than this.
const MOST_BITS: u32 = 16;

/// A claim in the form that the theorem needs.
struct Widened {
    /// e, P and S.
    claim: Period,
    /// K.
    unit: u64,
    /// The heap below which every case has occurred.
    end: u64,
}

/// Whether a game has a ladder. No other has an arithmetic period that this test shows.
pub fn has_ladder(game: &Game) -> bool {
    match game {
        Game::Subtraction(game) => game.residues().iter().all(|takes| takes.endless_from().is_some()),
        Game::Breaking(game) => game.takes(Leaves::One).endless_from().is_some() || game.most_parts() == 3,
    }
}

/// The least periods of the outcomes and of the Grundy values, or why the claim is not shown.
pub fn verify(
    sequence: &mut Sequence,
    claim: Period,
    budget: &Budget,
) -> Result<Result<(Period, Period), Verdict>, Stop> {
    let is_too_large = [claim.preperiod, claim.period, claim.saltus].iter().any(|&number| number >> 32 != 0);
    if is_too_large || !has_ladder(sequence.game()) {
        return Ok(Err(Verdict::NoTheorem));
    }
    if let Some(heap) = first_exception(sequence, claim, claim.preperiod + claim.period, budget)? {
        return Ok(Err(Verdict::Fails { heap }));
    }
    let least = least_form(sequence.values(), claim);
    let Some(wide) = widen(sequence, least) else { return Ok(Err(Verdict::NoTheorem)) };
    if let Some(heap) = first_exception(sequence, claim, wide.end, budget)? {
        return Ok(Err(Verdict::Fails { heap }));
    }
    let values = sequence.values();
    if !ladder_holds(sequence.game(), values, &wide) {
        return Ok(Err(Verdict::NoTheorem));
    }
    let last_loss = (0..wide.end).rfind(|&heap| values.get(heap as usize) == 0);
    Ok(Ok((Period::new(last_loss.map_or(0, |heap| heap + 1), 1), least)))
}

/// How many values the test of a claim needs, if there is a test. The values show one period of the claim.
pub fn heaps_needed(sequence: &Sequence, claim: Period) -> Option<u64> {
    Some(widen(sequence, least_form(sequence.values(), claim))?.end)
}

/// The least period and preperiod that describe the same H.
pub fn least_form(values: &Values, claim: Period) -> Period {
    let steps = steps(values, (claim.preperiod + claim.period) as usize + 1);
    let least = claim.least(&mut &steps).expect("comparing a table cannot stop");
    Period { saltus: claim.saltus / (claim.period / least.period), ..least }
}

/// The first heap below `end` of which the claim is false.
fn first_exception(
    sequence: &mut Sequence,
    claim: Period,
    end: u64,
    budget: &Budget,
) -> Result<Option<u64>, Stop> {
    sequence.extend_to(usize::try_from(claim.preperiod + claim.period).unwrap_or(usize::MAX), budget)?;
    for heap in claim.preperiod..end {
        let mut value =
            |heap| sequence.value(usize::try_from(heap).unwrap_or(usize::MAX), budget).map(u64::from);
        if value(heap + claim.period)? != value(heap)? + claim.saltus {
            return Ok(Some(heap));
        }
    }
    Ok(None)
}

/// `None` if the numbers outgrow the values.
fn widen(sequence: &Sequence, claim: Period) -> Option<Widened> {
    let (modulus, last_change) = match sequence.game() {
        Game::Subtraction(game) => {
            (game.modulus() as u64, game.residues().iter().map(|takes| takes.last_change()).max()?)
        }
        Game::Breaking(game) => {
            (1, Leaves::ALL.iter().map(|&leaves| game.takes(leaves).last_change()).max()?)
        }
    };
    let preperiod = claim.preperiod.max(1);
    let (period, saltus) = (i128::from(claim.period), i128::from(claim.saltus));
    let early = sequence.values().largest(0..(preperiod + claim.period) as usize);
    // Truth does not need this, but the ladder stops short of a heap's own value by the takes that it lacks.
    let shortfall = (i128::from(last_change) + 4) * saltus / period + 1;
    let needed = i128::from(early).max(excess(sequence.values(), claim) + shortfall);
    let mut factor = i128::from(claim.period.lcm(&2).lcm(&modulus) / claim.period);
    let splits = matches!(sequence.game(), Game::Breaking(game) if game.most_parts() > 1);
    let unit = |saltus: i128| if splits { 1 << saltus.trailing_zeros() } else { saltus };
    while unit(factor * saltus) <= needed {
        factor *= 2;
    }
    let small = |number: i128| u32::try_from(number).ok().map(u64::from);
    let claim = Period { preperiod, period: small(factor * period)?, saltus: small(factor * saltus)? };
    let unit = small(unit(factor * saltus))?;
    let odd = claim.saltus / unit;
    // Each period adds `odd` to the high part, and H(n) may have one more than T. The ladder's test needs four.
    let rounds = ((1 << bits_for_every_deal(odd)?) + 1_u64).div_ceil(odd).max(4);
    Some(Widened { claim, unit, end: preperiod + rounds * claim.period })
}

/// The most by which the values of up to three heaps can exceed that of a heap as large as all of them, or larger.
///
/// H strays from the line through 0 of its slope by no more than it does before its second period. The line's
/// values add up, so at worst each of the three lies furthest above it, and the one furthest below.
fn excess(values: &Values, Period { preperiod, period, saltus }: Period) -> i128 {
    let stray = |heap: u64| {
        i128::from(values.get(heap as usize)) * i128::from(period) - i128::from(heap) * i128::from(saltus)
    };
    let strays = (0..preperiod + period).map(stray);
    let (below, above) = strays.fold((0, 0), |(below, above), stray| (stray.min(below), stray.max(above)));
    (3 * above - below) / i128::from(period)
}

/// So many bits that any number's can be dealt to three hands in just the ways that some such number's can.
///
/// A hand is known by whether it is empty, and by its sum modulo `odd`.
fn bits_for_every_deal(odd: u64) -> Option<u32> {
    type Deals = BTreeSet<[Option<u8>; 3]>;
    let odd = u8::try_from(odd).ok().filter(|&odd| odd < 10)?;
    let with_bit = |deals: &Deals, weight: u8| -> Deals {
        let dealt = |(hands, hand): (&[Option<u8>; 3], usize)| {
            let mut hands = *hands;
            hands[hand] = Some((hands[hand].unwrap_or(0) + weight) % odd);
            hands.sort_unstable();
            hands
        };
        deals.iter().cartesian_product(0..3).map(dealt).collect()
    };
    let mut cases = BTreeSet::from([Deals::from([[None; 3]])]);
    let (mut needed, mut weight) = (0, 1 % odd);
    // The weights repeat within `odd` bits, so once that many add no case, none ever will.
    for bits in 1.. {
        let before = cases.len();
        cases.extend(cases.iter().map(|deals| with_bit(deals, weight)).collect_vec());
        needed = if cases.len() > before { bits } else { needed };
        if needed > MOST_BITS {
            return None;
        } else if bits - needed == u32::from(odd) {
            break;
        }
        weight = 2 * weight % odd;
    }
    Some(needed)
}

/// Whether, for one period from e + 3P, each heap's ladder holds every value more than K below its own.
fn ladder_holds(game: &Game, values: &Values, &Widened { claim: wide, unit, .. }: &Widened) -> bool {
    let start = wide.preperiod + 3 * wide.period;
    let heaps = start..start + wide.period;
    // The first even and the first odd heap that has each value. Only a subtraction game can leave the empty one.
    let lowest = u64::from(matches!(game, Game::Breaking(_)));
    let highest = heaps.clone().map(|heap| values.get(heap as usize)).max().unwrap_or(0);
    let mut first_with = vec![[u64::MAX; 2]; highest as usize + 1];
    for heap in (lowest..heaps.end).rev() {
        if let Some(first) = first_with.get_mut(values.get(heap as usize) as usize) {
            first[heap as usize % 2] = heap;
        }
    }
    let reaches = |heap: u64, left: u64| match game {
        _ if left == u64::MAX => false,
        Game::Subtraction(game) => {
            game.takes(heap as usize).endless_from().is_some_and(|take| left + take <= heap)
        }
        Game::Breaking(game) => {
            game.takes(Leaves::One).endless_from().is_some_and(|take| left + take <= heap)
                || game
                    .takes(Leaves::Three)
                    .up_to(heap.saturating_sub(left + 2))
                    .any(|take| left + take + 2 <= heap && (heap - left - take).is_multiple_of(2))
        }
    };
    // Taking the whole heap, or leaving two equal ones, is a 0 on every later ladder too.
    let empties = |heap: u64| {
        matches!(game, Game::Breaking(game)
        if game.takes(Leaves::Nothing).endless_from().is_some_and(|take| take <= heap)
            || game.takes(Leaves::Two).up_to(heap - 2).any(|take| (heap - take).is_multiple_of(2)))
    };
    // A ladder holds that of every smaller heap of its parity and residue, so each of those climbs on.
    let classes = if let Game::Subtraction(game) = game { game.modulus().lcm(&2) } else { 2 };
    let mut climbed = vec![0; classes];
    heaps.into_iter().all(|heap| {
        let rung = &mut climbed[heap as usize % classes];
        while (*rung as u64) + unit < values.get(heap as usize).into() {
            if !(first_with[*rung].iter().any(|&left| reaches(heap, left)) || *rung == 0 && empties(heap)) {
                return false;
            }
            *rung += 1;
        }
        true
    })
}

/// The steps from each value to the next. They repeat exactly where the values have an arithmetic period.
pub fn steps(values: &Values, count: usize) -> Values {
    Values::U32((1..count).map(|heap| values.get(heap).wrapping_sub(values.get(heap - 1))).collect())
}

#[cfg(test)]
mod tests;
