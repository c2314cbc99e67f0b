//! Random games against the plain search.

use bouton_inventions::boards::{any_game, dominance_game, graph_game, placement_game};
use bouton_inventions::seeded;
use fastrand::Rng;

use crate::comparison::compare;

/// The share of the games that the compiled search answered.
fn answered(invent: fn(&mut Rng) -> (String, String), games: u64, most_states: usize) -> f64 {
    let play = |seed| {
        let random = &mut seeded(seed);
        let (text, arguments) = invent(random);
        compare(&text, &arguments, most_states, random)
    };
    let answers: Vec<bool> = (0..games).filter_map(play).collect();
    assert!(answers.len() as u64 > games / 5, "only {} games were fit to compare", answers.len());
    answers.iter().filter(|&&answered| answered).count() as f64 / answers.len() as f64
}

#[test]
fn any_rules_agree_with_the_plain_search() {
    let share = answered(any_game, 600, 400);
    assert!(share > 0.95, "only {share} of the games compiled");
}

#[test]
fn placement_games_agree_with_the_plain_search() {
    assert_eq!(answered(|random| placement_game(random, 9..=14), 60, 3_000), 1.0);
}

#[test]
fn games_on_graphs_agree_with_the_plain_search() {
    assert_eq!(answered(|random| graph_game(random, 10..=15), 60, 5_000), 1.0);
}

#[test]
fn games_with_high_values_agree_with_the_plain_search() {
    assert_eq!(answered(dominance_game, 12, 2_500), 1.0);
}
