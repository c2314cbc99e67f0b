//! Invented games through the whole library, against the plain search.

mod certificates;
mod claims;
mod large;
mod plain;
mod questions;
mod sums;
mod tokens;
mod trial;

use bouton_inventions::numbers::Writer;
use bouton_inventions::{boards, puzzles, seeded, shapes, wasteful};
use fastrand::Rng;
use itertools::Itertools;

use crate::trial::{Openings, Trial};

/// The kinds of game on numbers come first.
const NUMERIC_KINDS: u64 = 7;
const KINDS: u64 = 13;

/// The rules of one game of this kind. The openings of a large one are beyond the plain search.
fn invent(kind: u64, is_large: bool, rng: &mut Rng) -> (String, Openings) {
    let count = rng.usize(1..=3);
    let numbers = |count: usize| {
        Openings::Numbers(vec![if is_large { [60_000, 500, 60] } else { [150, 18, 7] }[count - 1]; count])
    };
    let written = |(rules, arguments)| (rules, Openings::Written(arguments));
    let size = if is_large { 20 } else { 8 };
    match kind {
        0 => (shapes::heap(rng), numbers(1)),
        1 => (shapes::rays(rng, count), numbers(count)),
        2 | 3 => (puzzles::heaps(rng, count), numbers(count)),
        4 | 5 => (puzzles::arithmetic(rng, count), numbers(count)),
        6 => {
            let most = if is_large { [9_000, 200, 30] } else { [60, 12, 5] }[count - 1];
            (Writer::new(rng.u32(..).into()).rules(count, most), Openings::Numbers(vec![most; count]))
        }
        7 | 8 => written(puzzles::row(rng, size)),
        9 => (puzzles::pick(rng, size.min(15) - count + 1), Openings::Written(String::new())),
        10 if is_large => written(boards::dominance_game(rng)),
        10 => written(boards::any_game(rng)),
        11 => written(boards::placement_game(rng, if is_large { 24..=34 } else { 7..=11 })),
        _ => written(boards::graph_game(rng, if is_large { 24..=34 } else { 7..=11 })),
    }
}

/// Puts so many games to a test, and returns how many answers were compared.
fn run(name: &str, games: u64, kinds: u64, is_large: bool, test: fn(&mut Trial)) -> usize {
    let compared = (0..games).map(|case| {
        let mut rng = seeded(case + (games << 16));
        let (rules, openings) = invent(rng.u64(..kinds), is_large, &mut rng);
        let mut trial = Trial::new(rules, openings, rng);
        test(&mut trial);
        trial.compared
    });
    let compared = compared.filter(|&answers| answers > 0).collect_vec();
    println!("compared {name}: {} games, {} answers", compared.len(), compared.iter().sum::<usize>());
    compared.iter().sum()
}

#[test]
fn answers_agree_with_the_plain_search() {
    assert!(run("questions", 120, KINDS, false, questions::compare) > 500);
}

#[test]
fn reworded_rules_are_solved_as_they_are_written() {
    let mut compared = 0;
    for case in 0..120 {
        let rules = format!("{}\nmove \"last\" -> p - 7, q", wasteful::wasteful_rules(case));
        let mut trial = Trial::new(rules, Openings::Numbers(vec![40, 10]), seeded(case));
        let position = (trial.rng.u8(..40), trial.rng.u8(1..10));
        sums::agree_at(&mut trial, &format!("{position:?}"));
        questions::compare(&mut trial);
        compared += trial.compared;
    }
    assert!(compared > 500, "{compared}");
}

#[test]
fn engines_and_threads_agree_on_large_games() {
    assert!(run("large games", 12, KINDS, true, large::compare) > 0);
}

#[test]
fn theorems_hold_and_false_claims_are_not_proved() {
    assert!(run("theorems", 16, NUMERIC_KINDS - 1, false, claims::compare) > 0);
}
