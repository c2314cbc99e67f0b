//! Every short claim about many small games: none that is false may hold, however long it looks true.

use bouton_budget::Budget;
use itertools::{Itertools, iproduct};

use super::verify::guy_smith_bound;
use crate::*;

/// Tries the claims that are true of their first heap. `values` reach far beyond any bound on them.
fn decides_as_the_table_does(game: &Game, measure: Measure, values: &[u32], most: usize) {
    let budget = Budget::new();
    for (preperiod, period) in iproduct!(0..most, 1..=most) {
        let Some(saltus) = values[preperiod + period].checked_sub(values[preperiod]) else { continue };
        let fails = |&heap: &usize| values[heap + period] != values[heap] + saltus;
        let exception = (preperiod..values.len() - period).find(fails);
        if exception.is_some_and(|heap| heap < preperiod + 1 + 2 * saltus as usize) {
            continue;
        }
        let claim = Period { preperiod: preperiod as u64, period: period as u64, saltus: saltus.into() };
        match verify(game, measure, claim, &budget).unwrap() {
            Verdict::Holds(verified) => {
                assert_eq!(exception, None, "{claim:?} {game:?}");
                let is_lost = |heap: u64| values[heap as usize] == 0;
                if let Some(Period { preperiod, period, .. }) = verified.least(Measure::Outcome) {
                    let repeats = |heap| is_lost(heap) == is_lost(heap + period);
                    assert!((preperiod..values.len() as u64 - period).all(repeats), "{claim:?} {game:?}");
                }
            }
            Verdict::Fails { heap } => assert_eq!(exception, Some(heap as usize), "{claim:?} {game:?}"),
            Verdict::NoTheorem => assert!(saltus > 0 || game.reach() == Takes::ENDLESS, "{claim:?} {game:?}"),
        }
    }
}

fn table(game: &Game, measure: Measure, count: usize) -> Vec<u32> {
    let mut sequence = Sequence::new(game.clone(), measure);
    sequence.extend_to(count, &Budget::new()).unwrap();
    (0..count).filter_map(|heap| sequence.get(heap)).collect()
}

/// The takes whose bits are set, from the take 1 up.
fn takes(bits: u64) -> Takes {
    (1..=64).filter(|take| bits >> (take - 1) & 1 == 1).collect()
}

#[test]
fn subtraction_games() {
    let plain = (0..64).map(|bits| vec![takes(bits)]);
    let by_residue = iproduct!(0..4, 0..4, 1..8).map(|(a, b, c)| [a, b, a, a, c].map(takes).to_vec());
    for (index, takes) in plain.chain(by_residue).enumerate() {
        let game = Subtraction::by_residue(takes, index % 3 == 0).into();
        for measure in [Measure::Outcome, Measure::Grundy] {
            decides_as_the_table_does(&game, measure, &table(&game, measure, 200), 6);
        }
    }
}

#[test]
fn take_and_break_games() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let add = |game: Breaking, leaves| {
            game.with(leaves, &rng.bool().then(|| rng.u64(..6)).into_iter().collect())
        };
        let mut game = Leaves::ALL.into_iter().fold(Breaking::default(), add);
        if rng.u8(..4) == 0 {
            game = game.with(Leaves::ALL[rng.usize(..2)], &(rng.u64(1..12)..=Takes::ENDLESS).into());
        }
        let (written, game) = (Game::Breaking(game.clone()), Game::from(game));
        let values = table(&game, Measure::Grundy, 150);
        assert_eq!(values[..12], plain::grundy_values(&written, 12), "{written:?}");
        decides_as_the_table_does(&game, Measure::Grundy, &values, 5);
    }
}

/// A move from n + p must leave a heap of at least e + p, however it shares out what the largest take leaves.
#[test]
fn the_bound_lets_some_part_give_up_a_period() {
    let kinds = [(Leaves::One, 0), (Leaves::Two, 0), (Leaves::TwoUnequal, 1), (Leaves::Three, 0)];
    for ((leaves, spare), preperiod, period, take) in iproduct!(kinds, 0..5u64, 1..5, 1..4) {
        let game = Breaking::default().with(leaves, &(take..=take).into());
        let bound = guy_smith_bound(&game, Period::new(preperiod, period)).unwrap() as u64;
        let shared = bound + period - take - spare * period;
        assert!(shared / leaves.parts() >= preperiod.max(1) + period, "{game:?} {preperiod} {period}");
    }
}

#[test]
fn an_exception_is_found_far_out_in_cells_of_every_width() {
    let cases: [(Takes, _, _, _); 4] = [
        ([1, 3000].into_iter().collect(), Measure::Outcome, 2, 2998),
        ([1, 3000].into_iter().collect(), Measure::Grundy, 2, 2998),
        (Takes::from(1..=300).union(&(3010..=3010).into()), Measure::Grundy, 301, 2709),
        (Takes::from(1..=66_000).union(&(132_002..=132_002).into()), Measure::Grundy, 66_001, 66_001),
    ];
    for (takes, measure, period, heap) in cases {
        let verdict =
            verify(&Subtraction::new(takes, false).into(), measure, Period::new(0, period), &Budget::new());
        assert_eq!(verdict, Ok(Verdict::Fails { heap }));
    }
}

/// These claims are too long for the table to be kept, so the values are computed again as they are compared.
#[test]
fn long_claims_about_takes_by_residue() {
    let budget = Budget::new();
    for (takes, measure) in iproduct!(
        [[5, 3, 2], [1, 6, 9], [18, 7, 4]].map(|bits| bits.map(takes)),
        [Measure::Outcome, Measure::Grundy]
    ) {
        let game = Subtraction::by_residue(takes.to_vec(), false).into();
        let short = find_period(&game, measure, 1000, &budget).unwrap().unwrap();
        let period = short.least(measure).unwrap().period;
        let verdict = |period| verify(&game, measure, Period::new(20_000, period), &budget).unwrap();
        assert_eq!(verdict(period * 3001), Verdict::Holds(short), "{game:?}");
        assert!(matches!(verdict(period * 3001 + 1), Verdict::Fails { .. }), "{game:?}");
        assert_eq!(verdict(0), Verdict::NoTheorem);
    }
}

#[test]
fn a_long_period_has_all_its_values() {
    let budget = Budget::new();
    let game = Subtraction::new([8, 17, 27, 36, 44].into_iter().collect(), true).into();
    let least = find_period(&game, Measure::Grundy, u64::MAX, &budget)
        .unwrap()
        .unwrap()
        .least(Measure::Grundy)
        .unwrap();
    let Ok(Verdict::Holds(verified)) = verify(&game, Measure::Grundy, least, &budget) else {
        panic!("{least:?}")
    };
    let count = (least.preperiod + least.period) as usize;
    let values = verified.values(&budget).unwrap();
    assert_eq!(
        (0..count).filter_map(|heap| values.get(heap)).collect_vec(),
        table(&game, Measure::Grundy, count)
    );
}

#[test]
fn periodic_values_from_the_snapshot_of_another_game_are_not_believed() {
    let budget = Budget::new();
    let [short, long] = [0b11, 0b111].map(|bits| Game::from(Subtraction::new(takes(bits), false)));
    let mut other = Search::new(short, Measure::Grundy);
    while other.step(u64::MAX, &budget).unwrap().is_none() {}
    let mut search = Search::new(long, Measure::Grundy).resume(other.snapshot()).unwrap();
    for _ in 0..5 {
        let found = search.step(u64::MAX, &budget).unwrap();
        assert!(found.is_none_or(|found| found.least(Measure::Grundy) == Some(Period::new(0, 4))));
    }
}

#[test]
fn values_outlive_a_change_of_game_only_where_they_stay_true() {
    let subtraction =
        iproduct!(0..16, [false, true]).map(|(bits, misere)| Subtraction::new(takes(bits), misere).into());
    let breaking =
        iproduct!([3, 7], 4..8).map(|(first, second)| Breaking::from_digits(&[0, first, second]).into());
    let games: Vec<Game> = subtraction.chain(breaking).collect();
    for (before, after) in iproduct!(&games, &games) {
        let mut sequence = Sequence::new(before.clone(), Measure::Grundy);
        sequence.extend_to(12, &Budget::new()).unwrap();
        sequence.switch_to(after.clone());
        let kept = sequence.values().iter().collect_vec();
        assert_eq!(kept, plain::grundy_values(after, kept.len()), "{before:?} {after:?}");
    }
}

#[test]
fn a_table_may_be_taken_up_again_at_any_heap() {
    let game = Game::from(Subtraction::new((1..150).map(|half| 2 * half).collect(), false));
    let (mut sequence, mut findings) = (Sequence::new(game.clone(), Measure::Grundy), Findings::default());
    let values = plain::grundy_values(&game, 700);
    for count in 1..=values.len() {
        sequence.extend_to(count, &Budget::new()).unwrap();
        let seen = &values[..count];
        assert_eq!(sequence.get(count - 1), seen.last().copied());
        if !count.is_multiple_of(7) {
            continue;
        }
        findings.update(sequence.values(), 0);
        let largest_value = *seen.iter().max().unwrap();
        let largest_at = seen.iter().position(|&value| value == largest_value).unwrap() as u64;
        let last_loss = seen.iter().rposition(|&value| value == 0).map(|heap| heap as u64);
        assert_eq!(findings, Findings { heaps: count as u64, largest_value, largest_at, last_loss });
    }
}
