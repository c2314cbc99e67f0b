//! Each premise of the theorem against its plain meaning. Small games do not need all of their margins.

use fastrand::Rng;
use itertools::iproduct;

use super::*;
use crate::{Breaking, Measure, Subtraction, Takes};

/// H as far as `count`, for a random beginning.
fn continued(rng: &mut Rng, claim: Period, count: u64) -> Vec<u64> {
    let most = rng.u64(1..12);
    let mut values = (0..claim.preperiod + claim.period).map(|_| rng.u64(..=most)).collect_vec();
    while (values.len() as u64) < count {
        values.push(values[values.len() - claim.period as usize] + claim.saltus);
    }
    values
}

fn cells(values: &[u64]) -> Values {
    Values::U32(values.iter().map(|&value| value as u32).collect())
}

/// Rounding the unit up to a power of two would hide a bound that is too small, so it is tested alone.
#[test]
fn three_heaps_reach_the_excess_and_never_pass_it() {
    let (mut rng, mut reached) = (Rng::with_seed(3), 0);
    for _ in 0..400 {
        let claim = Period { preperiod: rng.u64(..4), period: rng.u64(1..7), saltus: rng.u64(1..9) };
        let values = continued(&mut rng, claim, 50);
        let value = |heap: usize| i128::from(values[heap]);
        let heaps = iproduct!(0..13, 0..13, 0..13, 0..7).filter(|(a, b, c, _)| a <= b && b <= c);
        let most =
            heaps.map(|(a, b, c, take)| value(a) + value(b) + value(c) - value(a + b + c + take)).max();
        let bound = Some(excess(&cells(&values), claim));
        assert!(most <= bound, "{claim:?} {values:?}");
        reached += usize::from(most == bound);
    }
    assert!(reached > 20, "{reached}");
    // The even heaps lie on the line of slope 3, and the odd ones 2 below it.
    assert_eq!(excess(&cells(&[0, 1]), Period { preperiod: 0, period: 2, saltus: 6 }), 2);
}

#[test]
fn the_unit_is_large_enough() {
    let mut rng = Rng::with_seed(1);
    let by_thirds =
        Subtraction::by_residue((1..4).map(|take| (take..=Takes::ENDLESS).into()).collect(), false);
    let games = [(Breaking::from_digits(&[0, 15]).into(), 2), (Game::from(by_thirds), 6)];
    for (_, (game, modulus)) in iproduct!(0..1500, &games) {
        let claim = Period { preperiod: rng.u64(..7), period: rng.u64(1..13), saltus: rng.u64(1..5) };
        let values = continued(&mut rng, claim, 20);
        let sequence = Sequence::from_values(game.clone(), Measure::Grundy, cells(&values));
        let Widened { claim: wide, unit, end } = widen(&sequence, claim).unwrap();
        let value = |heap: u64| {
            let (early, gain) = claim.reduce(heap);
            values[early as usize] + gain as u64
        };
        assert!(
            wide.period.is_multiple_of(*modulus) && wide.period.is_multiple_of(claim.period),
            "{claim:?}"
        );
        assert_eq!(wide.saltus * claim.period, claim.saltus * wide.period);
        assert!((0..wide.preperiod).all(|heap| value(heap) < unit));
        assert!((0..wide.preperiod + wide.period).all(|heap| value(heap) < unit + wide.saltus));
        for (a, b, c) in iproduct!(0..18, 0..18, 0..18).filter(|(a, b, c)| a <= b && b <= c) {
            assert!(
                value(a) + value(b) + value(c) < value(a + b + c) + unit,
                "{claim:?} {:?}",
                &values[..13]
            );
        }
        let bits = bits_for_every_deal(wide.saltus / unit).unwrap();
        assert!(end >= wide.preperiod + 4 * wide.period, "{claim:?}");
        assert!((end..end + wide.period).all(|heap| value(heap) / unit > 1 << bits), "{claim:?}");
    }
}

#[test]
fn longer_numbers_can_be_dealt_in_no_new_way() {
    for odd in [1, 3, 5] {
        let bits = bits_for_every_deal(odd).unwrap();
        let mut cases = BTreeSet::from([BTreeSet::from([[None; 3]])]);
        for bit in 0..bits + 6 {
            let dealt = |(hands, hand): (&[Option<u64>; 3], usize)| {
                let mut hands = *hands;
                hands[hand] = Some((hands[hand].unwrap_or(0) + (1 << bit)) % odd);
                hands
            };
            let deals: Vec<BTreeSet<_>> =
                cases.iter().map(|deals| iproduct!(deals, 0..3).map(dealt).collect()).collect();
            let is_new = deals.iter().any(|deals| !cases.contains(deals));
            assert!(bit < bits || !is_new, "modulo {odd}, {bits} bits are too few");
            cases.extend(deals);
        }
    }
}

/// The values that `heap` can move to by a take without bound, or beside two equal heaps.
fn ladder(game: &Game, values: &[u64], heap: u64) -> BTreeSet<u64> {
    let endless = |takes: &Takes, left: u64| takes.endless_from().is_some_and(|take| left + take <= heap);
    let beside_twins = |takes: &Takes, left: u64| {
        takes.up_to(heap).any(|take| left + take < heap && (heap - left - take).is_multiple_of(2))
    };
    let is_reached = |&left: &u64| match game {
        Game::Subtraction(game) => endless(game.takes(heap as usize), left),
        Game::Breaking(game) if left == 0 => {
            endless(game.takes(Leaves::Nothing), 0) || beside_twins(game.takes(Leaves::Two), 0)
        }
        Game::Breaking(game) => {
            endless(game.takes(Leaves::One), left) || beside_twins(game.takes(Leaves::Three), left)
        }
    };
    (0..heap).filter(is_reached).map(|left| values[left as usize]).collect()
}

#[test]
fn a_ladder_with_a_missing_rung_does_not_hold() {
    let (mut rng, mut held) = (Rng::with_seed(2), 0);
    for _ in 0..3000 {
        let mut takes = |endless: bool| match (rng.u64(..9), rng.bool()) {
            (_, true) => Takes::default(),
            (take, _) => (take..=if endless { Takes::ENDLESS } else { take }).into(),
        };
        let kinds = [Leaves::Nothing, Leaves::One, Leaves::Two, Leaves::Three];
        let breaking = kinds
            .into_iter()
            .fold(Breaking::default(), |game, leaves| game.with(leaves, &takes(leaves.parts() < 2)));
        let games =
            [Game::Breaking(breaking), Subtraction::by_residue(vec![takes(true), takes(true)], false).into()];
        let claim = Period { preperiod: rng.u64(1..4), period: 2 * rng.u64(1..4), saltus: 0 };
        let (start, unit, slope) = (claim.preperiod + 3 * claim.period, rng.u64(1..7), rng.u64(1..4));
        let value = |heap: u64| heap / slope + u64::from(heap > 0 && rng.u8(..12) == 0);
        let values = (0..start + claim.period).map(value).collect_vec();
        for game in &games {
            let is_whole = |heap: u64| {
                let ladder = ladder(game, &values, heap);
                (0..values[heap as usize].saturating_sub(unit)).all(|rung| ladder.contains(&rung))
            };
            let holds = ladder_holds(game, &cells(&values), &Widened { claim, unit, end: 0 });
            assert_eq!(
                holds,
                (start..start + claim.period).all(is_whole),
                "{game:?} {claim:?} {unit} {values:?}"
            );
            held += usize::from(holds);
        }
    }
    assert!((500..5500).contains(&held), "{held}");
}
