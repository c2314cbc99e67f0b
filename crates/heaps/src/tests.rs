//! The kernels against the plain definitions, on random games, at every vector width of this processor.

use bouton_budget::Budget;
use bouton_inventions::seeded;
use fastrand::Rng;
use itertools::Itertools;

use crate::vector::Vectors;
use crate::*;

/// Computes `count` heaps in a few uneven calls.
fn compute(
    game: &Game,
    measure: Measure,
    count: usize,
    vectors: Vectors,
    threads: usize,
    rng: &mut Rng,
) -> Vec<u32> {
    let mut sequence = Sequence::new(game.clone(), measure).with_vectors(vectors);
    for stop in [rng.usize(..count), rng.usize(..count), count] {
        sequence.extend_to(stop, &Budget::new().with_threads(threads)).unwrap();
    }
    (0..count).map(|heap| sequence.get(heap).unwrap()).collect()
}

fn assert_same(found: &[u32], expected: &[u32], game: &Game) {
    let difference = found.iter().zip_eq(expected).position(|(found, expected)| found != expected);
    assert_eq!(difference, None, "{game:?}");
}

fn random_takes(rng: &mut Rng) -> Takes {
    let largest = [4, 12, 64, 70, 600, 2000][rng.usize(..6)];
    let scattered: Takes = (0..[0, 1, 3, 5, 12, 80][rng.usize(..6)]).map(|_| rng.u64(1..=largest)).collect();
    let first = rng.u64(1..=largest);
    match rng.u8(..12) {
        0 => scattered.union(&(first..=first + rng.u64(..400)).into()),
        1 => scattered.union(&(first + 2000..=Takes::ENDLESS).into()),
        _ => scattered,
    }
}

fn random_subtraction(rng: &mut Rng, takes: impl Fn(&mut Rng) -> Takes) -> Game {
    let modulus = [1, 1, 1, 2, 3, 7, 67][rng.usize(..7)];
    Subtraction::by_residue((0..modulus).map(|_| takes(rng)).collect(), rng.bool()).into()
}

fn small_takes(rng: &mut Rng) -> Takes {
    let largest = [5, 15, 30, 64][rng.usize(..4)];
    (0..rng.usize(..6)).map(|_| rng.u64(1..=largest)).collect()
}

fn code(digits: &[u8]) -> Game {
    Breaking::from_digits(digits).into()
}

#[test]
fn subtraction_kernels_agree_with_the_definition() {
    let mut rng = seeded(1);
    for _ in 0..250 {
        let game = random_subtraction(&mut rng, random_takes);
        let count = rng.usize(1..5000);
        let grundy = plain::grundy_values(&game, count);
        let outcomes = grundy.iter().map(|&value| value.min(1)).collect_vec();
        for vectors in Vectors::available() {
            assert_same(&compute(&game, Measure::Grundy, count, vectors, 1, &mut rng), &grundy, &game);
            assert_same(&compute(&game, Measure::Outcome, count, vectors, 1, &mut rng), &outcomes, &game);
        }
    }
}

/// Tests a sample of heaps against the definition, given the smaller ones.
fn assert_obeys_mex(game: &Game, values: &[u32], samples: usize, rng: &mut Rng) {
    for heap in (0..samples).map(|_| rng.usize(..values.len())) {
        assert_eq!(values[heap], plain::next_value(game, heap, |heap| values[heap]), "{game:?} at {heap}");
    }
}

#[test]
fn long_subtraction_tables_obey_the_mex_rule() {
    let mut rng = seeded(2);
    let is_prime = |&number: &u64| (2..=number.isqrt()).all(|divisor| number % divisor != 0);
    let cases: [(Takes, usize); 5] = [
        ((2..40_000).filter(is_prime).collect(), 40_000),
        ((1..550).map(|root: u64| root * root).collect(), 300_000),
        ([13, 24, 42, 53, 66, 700].into_iter().collect(), 600_000),
        ((1..=70_000).into(), 150_000),
        ((1..3000).map(|half: u64| 2 * half).collect(), 12_000),
    ];
    for ((takes, count), misere) in cases.into_iter().cartesian_product([false, true]) {
        let game = Subtraction::new(takes, misere).into();
        let grundy = compute(&game, Measure::Grundy, count, Vectors::default(), 1, &mut rng);
        assert_obeys_mex(&game, &grundy, 20, &mut rng);
        let outcomes = grundy.iter().map(|&value| value.min(1)).collect_vec();
        assert_same(
            &compute(&game, Measure::Outcome, count, Vectors::default(), 1, &mut rng),
            &outcomes,
            &game,
        );
    }
}

#[test]
fn more_takes_keep_the_values_that_they_cannot_change() {
    let squares =
        |roots: u64| Game::from(Subtraction::new((1..=roots).map(|root| root * root).collect(), false));
    let mut sequence = Sequence::new(squares(10), Measure::Grundy);
    sequence.extend_to(500, &Budget::new()).unwrap();
    sequence.switch_to(squares(40));
    assert_eq!(sequence.len(), 121);
    sequence.extend_to(1600, &Budget::new()).unwrap();
    assert_eq!(sequence.values().iter().collect_vec(), plain::grundy_values(&squares(40), 1600));
}

fn random_breaking(rng: &mut Rng, kinds: &[Leaves], endless: bool) -> Game {
    let add = |game: Breaking, &leaves: &Leaves| {
        let largest = [3, 3, 6, 40][rng.usize(..4)];
        let takes: Takes = (0..rng.usize(..3)).map(|_| rng.u64(..=largest)).collect();
        let tail = (endless && rng.u8(..5) == 0).then(|| rng.u64(..9)..=Takes::ENDLESS);
        game.with(leaves, &takes).with(leaves, &tail.into_iter().collect())
    };
    kinds.iter().fold(Breaking::default(), add).into()
}

#[test]
fn any_take_and_break_game_agrees_with_the_definition() {
    let mut rng = seeded(3);
    for _ in 0..300 {
        let game = random_breaking(&mut rng, &Leaves::ALL, true);
        let found = compute(&game, Measure::Grundy, 60, Vectors::default(), 1, &mut rng);
        assert_same(&found, &plain::grundy_values(&game, 60), &game);
    }
}

/// The same game for the heaps that tests reach, but one that only the general kernel takes.
fn in_general_form(game: &Game) -> Game {
    let Game::Breaking(game) = game else { return game.clone() };
    game.clone().with(Leaves::Nothing, &(1 << 40..=1 << 40).into()).into()
}

#[test]
fn octal_blocks_agree_with_the_general_kernel() {
    let mut rng = seeded(4);
    for _ in 0..100 {
        let kinds = rng.usize(3..5);
        let game = random_breaking(&mut rng, &Leaves::ALL[..kinds], false);
        let count = rng.usize(1200..7000);
        let expected =
            compute(&in_general_form(&game), Measure::Grundy, count, Vectors::default(), 1, &mut rng);
        assert_obeys_mex(&game, &expected, 3, &mut rng);
        for vectors in Vectors::available() {
            assert_same(&compute(&game, Measure::Grundy, count, vectors, 1, &mut rng), &expected, &game);
        }
    }
}

#[test]
fn takes_may_be_longer_than_a_block() {
    let mut rng = Rng::with_seed(9);
    for take in [500, 506, 513, 700, 3000] {
        let game = Breaking::from_digits(&[0, 3, 2]).with(Leaves::Two, &(take..=take + 1).into()).into();
        let found = compute(&game, Measure::Grundy, 20_000, Vectors::default(), 2, &mut rng);
        assert_obeys_mex(&game, &found, 30, &mut rng);
    }
}

#[test]
fn takes_may_be_too_many_or_too_far_apart_for_a_block() {
    let mut rng = Rng::with_seed(11);
    let ends = |first: u64, last: u64| [first, last].into_iter().collect();
    for (shrinks, splits) in [(256, ends(1, 1)), (257, ends(1, 1)), (2, ends(1, 257)), (2, ends(300, 900))] {
        let game =
            Breaking::default().with(Leaves::One, &(1..=shrinks).into()).with(Leaves::Two, &splits).into();
        let [found, expected] = [&game, &in_general_form(&game)]
            .map(|game| compute(game, Measure::Grundy, 2600, Vectors::default(), 1, &mut rng));
        assert_same(&found, &expected, &game);
    }
}

/// Far enough for values on several pages.
#[test]
fn hexadecimal_games_agree_with_a_table_of_splits() {
    let mut rng = Rng::with_seed(10);
    for digits in [[0, 2, 12], [0, 9, 0], [0, 3, 14], [0, 11, 8], [8, 1, 9]] {
        let game = Breaking::from_digits(&digits);
        for vectors in Vectors::available() {
            let values = compute(&game.clone().into(), Measure::Grundy, 2400, vectors, 1, &mut rng);
            let mut in_two = vec![vec![false; 4096]; values.len()];
            for (rest, small) in
                (0..values.len()).flat_map(|rest| (1..=rest / 2).map(move |small| (rest, small)))
            {
                in_two[rest][(values[small] ^ values[rest - small]) as usize] = true;
            }
            for heap in (3..values.len()).skip(rng.usize(..9)).step_by(9) {
                let rests = |leaves| game.takes(leaves).up_to(heap as u64).map(|take| heap - take as usize);
                let is_option = |value: u32| {
                    let beside =
                        |rest: usize| (1..rest).any(|one| in_two[rest - one][(value ^ values[one]) as usize]);
                    rests(Leaves::One).any(|rest| values[rest] == value)
                        || rests(Leaves::Two).any(|rest| in_two[rest][value as usize])
                        || rests(Leaves::Three).any(beside)
                };
                assert_eq!((0..).find(|&value| !is_option(value)), Some(values[heap]), "{game:?} at {heap}");
            }
        }
    }
}

#[test]
fn threads_do_not_change_the_values() {
    let mut rng = seeded(5);
    let grundys_game = Breaking::default().with(Leaves::TwoUnequal, &(0..=0).into()).into();
    for game in [code(&[0, 6]), code(&[0, 1, 6, 4]), code(&[0, 1, 2, 7]), code(&[0, 0, 0, 7]), grundys_game] {
        let expected =
            compute(&in_general_form(&game), Measure::Grundy, 36_000, Vectors::default(), 1, &mut rng);
        for (vectors, threads) in Vectors::available().into_iter().zip([2, 3, 5]) {
            assert_same(
                &compute(&game, Measure::Grundy, 36_000, vectors, threads, &mut rng),
                &expected,
                &game,
            );
        }
    }
}

/// The claim is true of the values, no heap earlier, and of no divisor of the period.
fn assert_least(period: Period, values: &[u32], game: &Game) {
    let (start, length) = (period.preperiod as usize, period.period as usize);
    let gain = |heap: usize, shift: usize| i64::from(values[heap + shift]) - i64::from(values[heap]);
    let holds = |shift| (start..values.len() - shift).all(|heap| gain(heap, shift) == gain(start, shift));
    assert!(holds(length) && gain(start, length) == period.saltus as i64, "{period:?} {game:?}");
    assert!(start == 0 || gain(start - 1, length) != period.saltus as i64, "{period:?} {game:?}");
    assert!(!(1..length).any(|shift| length % shift == 0 && holds(shift)), "{period:?} {game:?}");
}

#[test]
fn subtraction_periods_are_least_and_false_claims_fail() {
    let (mut rng, budget) = (seeded(6), Budget::new());
    let mut long = 0;
    for round in 0..600 {
        let game = match round {
            0..4 => Subtraction::new([8, 17, 27, 36, 44].into_iter().collect(), round < 2).into(),
            _ => random_subtraction(&mut rng, small_takes),
        };
        let measure = [Measure::Outcome, Measure::Grundy][round % 2];
        let Some(verified) = find_period(&game, measure, 500_000, &budget).unwrap() else { continue };
        let least = verified.least(measure).unwrap();
        long += usize::from(least.preperiod + least.period > 10_000);
        let count = (least.preperiod + 3 * least.period) as usize + 5000;
        let values = compute(&game, measure, count, Vectors::default(), 1, &mut rng);
        assert_least(least, &values, &game);

        let claim = Period::new(
            least.preperiod.saturating_sub(rng.u64(..2)),
            least.period * rng.u64(1..3) + rng.u64(..2),
        );
        let is_true = claim.preperiod == least.preperiod && claim.period.is_multiple_of(least.period);
        match verify(&game, measure, claim, &budget).unwrap() {
            Verdict::Holds(again) => assert!(is_true && again == verified, "{claim:?} {game:?}"),
            verdict => assert!(!is_true && verdict != Verdict::NoTheorem, "{claim:?} {game:?}"),
        }
    }
    assert!(long >= 4, "only {long} games were searched in constant memory");
}

#[test]
fn lanes_agree_with_the_search() {
    let (mut rng, budget) = (seeded(7), Budget::new());
    let games = (0..600).map(|_| small_takes(&mut rng)).collect_vec();
    let words = games.iter().map(|takes| takes.up_to(64).map(|take| 1 << (take - 1)).sum()).collect_vec();
    for (misere, vectors) in [false, true].into_iter().cartesian_product(Vectors::available()) {
        let periods = subtraction::small::periods(&words, misere, vectors, &budget).unwrap();
        assert!(periods.iter().flatten().count() > 590);
        assert_eq!(small_outcome_periods(&words[..1], misere, &budget).unwrap(), periods[..1]);
        for (takes, period) in games.iter().zip(periods).filter(|(_, period)| period.is_some()) {
            let game = Subtraction::new(takes.clone(), misere).into();
            let verified = find_period(&game, Measure::Outcome, u64::MAX, &budget).unwrap().unwrap();
            assert_eq!(period, verified.least(Measure::Outcome), "{game:?}");
        }
    }
}

#[test]
fn periods_of_take_and_break_games_hold_far_beyond_their_bounds() {
    let (mut rng, budget) = (seeded(8), Budget::new());
    let (mut ordinary, mut arithmetic) = (0, 0);
    for round in 0..500 {
        let game = match round % 4 {
            0 => code(&[0, rng.u8(..16), rng.u8(..16), rng.u8(..16)]),
            1 => random_subtraction(&mut rng, |rng| {
                [rng.u64(1..9)..=Takes::ENDLESS, rng.u64(1..5)..=rng.u64(1..5)].into_iter().collect()
            }),
            _ => {
                let kinds = rng.usize(2..6);
                random_breaking(&mut rng, &Leaves::ALL[..kinds], kinds < 4)
            }
        };
        let Some(verified) = find_period(&game, Measure::Grundy, 600, &budget).unwrap() else { continue };
        let least = verified.least(Measure::Grundy).unwrap();
        *if least.saltus > 0 { &mut arithmetic } else { &mut ordinary } += 1;
        let values = compute(&game, Measure::Grundy, 2500, Vectors::default(), 1, &mut rng);
        assert_least(least, &values, &game);
        if let Some(outcome) = verified.least(Measure::Outcome) {
            assert_least(outcome, &values.iter().map(|&value| value.min(1)).collect_vec(), &game);
        }
    }
    assert!(ordinary > 50 && arithmetic > 50, "{ordinary} {arithmetic}");
}

#[test]
fn a_period_that_holds_only_from_the_empty_heap_is_refuted() {
    // 0.4 begins 0, 0, 0, 1, which would meet the Guy-Smith bound for a preperiod of 0.
    let verdict = verify(&code(&[0, 4]), Measure::Grundy, Period::new(0, 1), &Budget::new());
    assert_eq!(verdict, Ok(Verdict::Fails { heap: 2 }));
}

#[test]
fn laskers_nim_gains_four_in_every_four_heaps() {
    let any = Takes::from(1..=Takes::ENDLESS);
    let game = Breaking::from_digits(&[4]).with(Leaves::Nothing, &any).with(Leaves::One, &any).into();
    let verified = find_period(&game, Measure::Grundy, 1000, &Budget::new()).unwrap().unwrap();
    assert_eq!(verified.least(Measure::Grundy), Some(Period { preperiod: 1, period: 4, saltus: 4 }));
    assert_eq!(verified.least(Measure::Outcome), Some(Period::new(1, 1)));
    let claim = |preperiod, period, saltus| {
        verify(&game, Measure::Grundy, Period { preperiod, period, saltus }, &Budget::new())
    };
    assert_ne!(
        find_period(&code(&[0, 5]), Measure::Grundy, 1000, &Budget::new()),
        Ok(Some(verified.clone()))
    );
    assert_eq!(claim(5, 12, 12), Ok(Verdict::Holds(verified)));
    assert_eq!(claim(0, 4, 4), Ok(Verdict::Fails { heap: 0 }));
    assert_eq!(claim(u64::MAX, 4, 4), Ok(Verdict::NoTheorem));
}

#[test]
fn kenyons_game_has_a_saltus_that_is_no_power_of_two() {
    let verified =
        find_period(&code(&[0, 3, 15]), Measure::Grundy, 1 << 15, &Budget::new()).unwrap().unwrap();
    assert_eq!(verified.least(Measure::Grundy), Some(Period { preperiod: 0, period: 6, saltus: 3 }));
}

#[test]
fn a_search_resumed_at_every_step_finds_the_same_period() {
    let budget = Budget::new();
    let long = Game::from(Subtraction::new([1, 8, 31, 38, 39].into_iter().collect(), false));
    for (game, measure) in
        [(code(&[0, 1, 5, 6]), Measure::Grundy), (long.clone(), Measure::Grundy), (long, Measure::Outcome)]
    {
        let mut search = Search::new(game.clone(), measure);
        let verified = loop {
            if let Some(verified) = search.step(u64::MAX, &budget).unwrap() {
                break verified;
            }
            search = Search::new(game.clone(), measure).resume(search.snapshot()).unwrap();
        };
        assert_eq!(Some(verified), find_period(&game, measure, u64::MAX, &budget).unwrap());
    }
}

#[test]
fn values_from_the_wrong_snapshot_prove_nothing() {
    let budget = Budget::new();
    let mut other = Search::new(code(&[0, 5]), Measure::Grundy);
    other.step(u64::MAX, &budget).unwrap();
    let mut search =
        Search::new(code(&[0, 5, 0, 0, 0, 0, 4]), Measure::Grundy).resume(other.snapshot()).unwrap();
    let truth = find_period(&code(&[0, 5, 0, 0, 0, 0, 4]), Measure::Grundy, 3000, &budget).unwrap();
    for _ in 0..20 {
        let found = search.step(3000, &budget).unwrap();
        assert!(found.is_none() || found == truth);
    }
}

#[test]
fn a_row_shifts_its_members() {
    let (members, mut row) = ([1000, 1063, 1064, 1290, 1999], vector::Row::new(1000..2000));
    members.into_iter().for_each(|heap| row.insert(heap));
    for (first, distance) in [(1024, 0), (1024, 24), (1536, 473), (2048, 49)] {
        let mut lanes = vector::Lanes::default();
        row.add_shifted(&mut lanes, first, distance);
        for lane in 0..vector::BLOCK {
            assert_eq!(
                lanes[lane / 64] >> (lane % 64) & 1 == 1,
                members.contains(&(first + lane - distance))
            );
        }
    }
}

#[test]
fn sets_of_any_width_take_each_partner_s_option() {
    let mut rng = seeded(16);
    for (words, count) in [(1, 5), (3, 300), (9, 20), (40, 700), (1024, 17_000), (1025, 17_000)] {
        let limit = 64 * words;
        let cells = (0..count + 16).map(|_| rng.usize(..limit) as u32).collect_vec();
        let partners =
            (1..count).map(|distance| vector::Partner { distance, value: distance % 3 }).collect_vec();
        for vectors in Vectors::available() {
            let mut sets = vector::Sets::new(words, vectors);
            sets.mark(words, &cells, count, 8..16, &partners);
            for lane in 8..16 {
                let mut expected = vec![0_u64; words];
                let options = partners.iter().map(|it| cells[count + lane - it.distance] as usize ^ it.value);
                options.for_each(|option| expected[option / 64] |= 1 << (option % 64));
                assert!((0..words).map(|word| sets.word(lane, word)).eq(expected), "{words} words");
            }
        }
    }
}
