//! Subtraction games, octal games, periods and surveys.

#[path = "../../bouton/tests/heaps/known.rs"]
mod known;

use std::process::Command;
use std::time::{Duration, Instant};

use bouton::periods::{PeriodOptions, Periodic, Standing, Survey, SurveyOptions};
use bouton::{Budget, Game, Measure, Override, Settings, Tabulation};
use itertools::Itertools;
use known::built_in;

use crate::measure::{Bench, eval, fastest};

/// Sizes that take ogsolve 1 to 10 s. A short run takes only the first few.
const OCTAL_GAMES: [(&str, u64); 11] = [
    ("0.6", 1 << 19),
    ("0.36", 1 << 20),
    ("0.74", 1 << 18),
    ("0.454", 1 << 23),
    ("0.007", 1 << 17),
    ("0.164", 1 << 16),
    ("0.014", 1 << 19),
    ("0.161", 1 << 20),
    ("0.376", 1 << 21),
    ("0.06", 1 << 17),
    ("0.76", 1 << 16),
];
const OCTAL_GAMES_IF_SHORT: usize = 6;

pub fn run(bench: &Bench) {
    subtraction_tables(bench);
    octal_values(bench);
    octal_periods(bench);
    hexadecimal_values(bench);
    surveys(bench);
    two_cores(bench);
    if bench.full {
        known_results(bench);
    }
}

fn grundy_table(mut game: Game, last: u64, threads: usize) -> Tabulation {
    let budget = Budget::new().with_threads(threads);
    game.table(&format!("0..{last}"), Some(Measure::Grundy), None, &budget).expect("a table")
}

/// Fills in these heaps of a table, with a stamp array for the mex.
fn plain_loop(takes: &[usize], values: &mut [u16], heaps: impl Iterator<Item = usize>) {
    let mut seen_by = vec![usize::MAX; takes.len() + 1];
    for heap in heaps {
        for take in takes.iter().take_while(|&&take| take <= heap) {
            seen_by[usize::from(values[heap - take])] = heap;
        }
        values[heap] = seen_by.iter().take_while(|&&stamp| stamp == heap).count() as u16;
    }
}

/// Where the plain loop would take minutes, it computes again only one stretch of heaps in so many.
const SAMPLED: usize = 64;

fn subtraction_tables(bench: &Bench) {
    let listed = |take: fn(usize) -> usize| (1..2001).map(take).collect_vec();
    let primes =
        |below: usize| (2..below).filter(|k| (2..=k.isqrt()).all(|divisor| k % divisor != 0)).collect_vec();
    let triangular = listed(|k| k * (k + 1) / 2);
    let rows = [
        (
            "{13, 24, 42, 53, 66}",
            "{13, 24, 42, 53, 66} -> n - k",
            vec![13, 24, 42, 53, 66],
            8_000_000,
            Some(5.0),
        ),
        // The processor learns a short period's branches, which makes the plain loop several times as fast.
        (
            "{1, 8, 31, 38, 39}, far past its period",
            "{1, 8, 31, 38, 39} -> n - k",
            vec![1, 8, 31, 38, 39],
            8_000_000,
            None,
        ),
        ("the squares", "1..n if is_square(k) -> n - k", listed(|k| k * k), 2_000_000, Some(2.0)),
        (
            "the triangular numbers",
            "1..isqrt(2 * n) -> n - k * (k + 1) // 2",
            triangular.clone(),
            2_000_000,
            Some(2.0),
        ),
        (
            "the triangular numbers, written as a test",
            "1..n if is_square(8 * k + 1) -> n - k",
            triangular,
            2_000_000,
            Some(2.0),
        ),
        ("the primes", "1..n if is_prime(k) -> n - k", primes(2_000_000), 2_000_000, Some(2.0)),
    ];
    for (name, moves, takes, count, target) in rows {
        let work = format!("{count} Grundy values, subtracting {name}");
        if bench.wants(&work) {
            let rules = format!("position n\nmove for k in {moves}");
            let game = || Game::new("bench", &rules, &Settings::default(), &Budget::new()).expect("rules");
            let (table, ours) = fastest(|| grundy_table(game(), count as u64 - 1, 1));
            let values =
                table.values().map(|value| value.and_then(|value| value.to_u64()).expect("a value") as u16);
            let (values, takes) = (values.collect_vec(), std::hint::black_box(&takes));
            let (share, baseline) = if takes.len() > 10_000 {
                (SAMPLED, "plain loop, scaled from a sample")
            } else {
                (1, "plain loop")
            };
            let stretches = (0..count).step_by(256).skip(share / 2).step_by(share);
            let heaps = stretches.flat_map(|first| first..count.min(first + 256));
            let mut plain = values.clone();
            heaps.clone().for_each(|heap| plain[heap] = u16::MAX);
            let ((), theirs) = fastest(|| plain_loop(takes, &mut plain, heaps.clone()));
            assert!(plain == values);
            bench.ratio(&work, ours, baseline, theirs * share as u32, target);
        }
    }
    let work = "losing positions of subtract-a-square below 2^24";
    if bench.wants(work) {
        let rules = "position n\nmove for k in 1..isqrt(n) -> n - k^2";
        let (count, time) = fastest(|| eval(rules, "count(loses(n) for n in 0..2^24 - 1)", 1));
        assert_eq!(count, "100145");
        bench.time(work, time, Some(Duration::from_secs(2)));
    }
}

/// The value of heap `last` by ogsolve, its best method and that method's time. `None` if it is not installed.
///
/// The naive method is left out of a short run, and where it would take many times as long as the others.
fn ogsolve(bench: &Bench, code: &str, last: u64) -> Option<(u64, String, Duration)> {
    let methods = ["rc", "rc2"].into_iter().chain((bench.full && last <= 1 << 17).then_some("naive"));
    let run = |method: &str| {
        let began = Instant::now();
        let output =
            Command::new("ogsolve").args([code, "-n", &last.to_string(), "-m", method]).output().ok()?;
        let (time, text) = (began.elapsed(), String::from_utf8(output.stdout).ok()?);
        let value =
            text.split_once(&format!("nimber of {last}:"))?.1.split_whitespace().next()?.parse().ok()?;
        Some((value, format!("ogsolve {method}"), time))
    };
    methods.map(run).collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|run| run.2)
}

const NO_OGSOLVE: &str = "skipped: ogsolve is not installed";

fn octal_values(bench: &Bench) {
    let mut times = Vec::new();
    let games = if bench.full { &OCTAL_GAMES } else { &OCTAL_GAMES[..OCTAL_GAMES_IF_SHORT] };
    for &(code, last) in games {
        let work = format!("Grundy values of the octal game {code} to 2^{}", last.ilog2());
        if !bench.wants(&work) {
            continue;
        }
        let Some((value, peer, theirs)) = ogsolve(bench, code, last) else {
            return bench.note(&work, NO_OGSOLVE);
        };
        let (table, ours) = fastest(|| grundy_table(built_in(code, &[]), last, 1));
        assert_eq!(table.get(last as usize), Some(value.into()));
        bench.ratio(&work, ours, &peer, theirs, Some(3.0));
        times.push([ours, theirs]);
    }
    if times.len() == games.len() {
        let mean = |side: usize| {
            let logs: f64 = times.iter().map(|times| times[side].as_secs_f64().ln()).sum();
            Duration::from_secs_f64((logs / times.len() as f64).exp())
        };
        bench.ratio("the geometric mean of those octal games", mean(0), "ogsolve", mean(1), Some(5.0));
    }
}

fn hexadecimal_values(bench: &Bench) {
    let work = "20,000 Grundy values of the hexadecimal game 0.2C";
    if bench.wants(work) {
        let (table, time) = fastest(|| grundy_table(built_in("0.2C", &[]), 20_000, 1));
        assert_eq!(table.get(20_000), Some(8621.into()));
        bench.time(work, time, None);
    }
}

fn octal_periods(bench: &Bench) {
    for code in ["0.16", "0.56", "0.127"].into_iter().chain(bench.full.then_some("0.354")) {
        let work = format!("proving the period of {code}");
        if !bench.wants(&work) {
            continue;
        }
        let prove = || built_in(code, &[]).period(PeriodOptions::default(), &Budget::new().with_threads(1));
        let (periods, ours) = fastest(prove);
        let least = periods.ok().and_then(|periods| periods.least(Periodic::Grundy)).expect("a period");
        match ogsolve(bench, code, 2 * (least.preperiod + least.period) + 3) {
            Some((_, peer, theirs)) => {
                bench.ratio(&work, ours, &format!("{peer}, the values alone"), theirs, Some(5.0))
            }
            None => bench.note(&work, NO_OGSOLVE),
        }
    }
}

/// The longest period among the subtraction games of a family.
fn longest_period(family: &str, grundy: bool, threads: usize) -> u64 {
    let (budget, mut standing) = (Budget::new().with_threads(threads), Standing::default());
    let options = SurveyOptions { grundy, top: Some(1), ..SurveyOptions::default() };
    let survey = Survey::new(
        &built_in("subtraction", &[]),
        &[("takes".into(), Override::Text(family.into()))],
        options,
        &budget,
    );
    survey.and_then(|survey| survey.run(&mut standing, &budget, |_, _| Ok(()))).expect("a survey");
    assert_eq!(standing.tally.unknown, 0);
    standing.leaders().find_map(|row| row.period).expect("a row").period
}

/// Brent's method on a window of one word. Bit k - 1 of `takes` is a take of k.
fn brent_period(takes: u64) -> u64 {
    let in_reach = u64::MAX >> takes.leading_zeros();
    let (mut window, mut saved, mut length, mut power) = (0, 0, 0, 1);
    loop {
        window = (window << 1 | u64::from(window & takes == 0)) & in_reach;
        length += 1;
        if window == saved {
            return length;
        } else if length == power {
            (saved, length, power) = (window, 0, 2 * power);
        }
    }
}

fn surveys(bench: &Bench) {
    let work = "outcome periods of all 5-subsets of 1..56";
    if bench.wants(work) {
        let (longest, ours) = fastest(|| longest_period("subsets(1..56, 5)", false, 1));
        let words = (0..56)
            .array_combinations()
            .map(|bits: [u32; 5]| bits.iter().map(|bit| 1 << bit).sum())
            .collect_vec();
        let (plain, theirs) =
            fastest(|| std::hint::black_box(&words).iter().map(|&takes| brent_period(takes)).max());
        assert_eq!(Some(longest), plain);
        bench.ratio(work, ours, "scalar Brent loop", theirs, Some(4.0));
    }
}

fn two_cores(bench: &Bench) {
    let last_value =
        |code, last, threads| grundy_table(built_in(code, &[]), last, threads).get(last as usize)?.to_u64();
    let rows: [(_, _, &dyn Fn(usize) -> Option<u64>); 4] = [
        ("outcome periods of the 5-subsets of 1..64", 1.7, &|threads| {
            Some(longest_period("subsets(1..64, 5)", false, threads))
        }),
        ("Grundy periods of the 4-subsets of 1..56", 1.7, &|threads| {
            Some(longest_period("subsets(1..56, 4)", true, threads))
        }),
        ("0.6 to 2^21", 1.5, &|threads| last_value("0.6", 1 << 21, threads)),
        ("0.164 to 2^17", 1.5, &|threads| last_value("0.164", 1 << 17, threads)),
    ];
    for (name, target, solve) in rows {
        let work = format!("two cores: {name}");
        if !bench.wants(&work) {
        } else if Budget::new().threads() < 2 {
            bench.note(&work, "skipped: this machine has one core");
        } else {
            let [(shared, ours), (alone, theirs)] = [2, 1].map(|threads| fastest(|| solve(threads)));
            assert_eq!(shared, alone);
            bench.ratio(&work, ours, "one core", theirs, Some(target));
        }
    }
}

fn known_results(bench: &Bench) {
    let tables: [(_, fn() -> usize); 5] = [
        ("octal periods", || known::octal_periods(u64::MAX)),
        ("octal values", || known::octal_values(u64::MAX)),
        ("subtraction periods", known::subtraction_periods),
        ("subtraction records", || known::subtraction_records(22)),
        ("sequences", known::sequences),
    ];
    for (name, check) in tables.into_iter().filter(|(name, _)| bench.wants(&format!("known {name}"))) {
        let began = Instant::now();
        let rows = check();
        bench.time(&format!("known {name}: all {rows} rows reproduced"), began.elapsed(), None);
    }
}
