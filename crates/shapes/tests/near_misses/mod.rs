//! Rules that differ from a shape in one word. If one is found for them, it must have just their moves.

use std::collections::BTreeSet;

use bouton_budget::Budget;
use bouton_heaps::{Game, Subtraction, Takes};
use bouton_rules::{Evaluator, State};
use bouton_shapes::{Heap, Rays, takes_param};

use crate::rules;

#[test]
fn a_subtraction_game_has_the_evaluator_s_moves() {
    const BOUND: u64 = 60;
    let mut shaped = 0;
    for text in [
        "move for k in -2..1 -> n - k - 3",
        "move for k in 1..min(n) -> n - k",
        "move -> min(n) - 1",
        "move for k in [[1..3, 5, n][1]] -> n - k",
        "move -> n - [1, 2, n][-0]",
        "move if (0, n) < (1, 0) -> n - 1",
        "move if (n, 1) == (n, 1, 2) -> n - 1",
        "move if n % -2 == 0 -> n - 1",
        "move if n // -1 <= 0 -> n - 1",
        "move with unused = n // 0 -> n - 1",
        "move for m in 0..n - 1 with pair = (m, 1) if is_prime(sum(pair)) -> m",
        "move for k in 1..n if n + k >= 100 and is_square(k) -> n - k",
        "move for k in 1..n if (n + 4 * k) // 2 - k >= 50 and is_square(k) -> n - k",
        "move for k in 1..n if isqrt(n) + 9 >= 0 and is_square(k) -> n - k",
        "move for k in 1..n if isqrt(n - 5) >= 0 and is_square(k + 94) -> n - k",
        "move for k in 1..n if k // 2 >= 3 and is_prime(k) -> n - k",
        "move for k in 1..n if k * k + n >= 100 -> n - k",
        "move for k in -3..n if is_fibonacci(k) -> n - k - 1",
        "move for k in 1..n if not is_square(k) -> n - k",
        "move for k in 1..n if is_square(k) iff n < 0 -> n - k",
        "move for k in 1..n if is_power(k, 3) -> n - k",
        "move for k in 1..n if is_power(2 * k + 1, 3) -> n - k",
        "move for k in 1..n if is_square(k - k + 4) -> n - k",
        "move if all([n, 1]) -> n - 1",
        "move for a, b in multisets(1..2 + 0 * n, 2) -> n - (2 * a - b + 1)",
        "move for a, b in tuples(1..2 + 0 * n, 2) -> n - (2 * a - b + 1)",
        "move for a, b in multisets([2, 1..1 + 0 * n], 2) -> n - (2 * a - b + 1)",
        "move for k in {1..n} - {2, 4} -> n - k",
        "move for k in {1..3} - {n % 2 + 1} -> n - k",
        "move -> sorted([n - 1, n - 3, n - 2])[0]",
        "move -> sorted([n - 3, n - 1, n - 2])[1]",
        // Takes that start above the bound, and then fall below it.
        "move for k in 1..n with j = 9 - k if j > 2 -> n - j * j",
        "move for k in 1..n -> n - (100 * 0^(k - 1) + k)",
        "move for k in 1..n if k < 9 -> n - (0^(k - 1) + 60)",
        "move for k in 1..n -> n - (k * (k - 20) + 110)",
        "param d = -1; position n; move for k in 1..n if k < 8 -> n - (k * k // d + 70)",
        "move for k in 1..n if is_square(k) -> n - k; move for k in 1..n with x = 1 // (k - 30) if false -> 0",
    ] {
        let (rules, budget) = (rules(text), Budget::new());
        let heap = Heap::of(&rules, &budget).unwrap();
        let Some(game) = heap.and_then(|mut heap| heap.game_up_to(&rules, BOUND, &budget).unwrap()) else {
            continue;
        };
        let Game::Subtraction(game) = game else { panic!("{text}: {game:?}") };
        for heap in 0..=BOUND {
            let moves = Evaluator::new(&rules, &budget).moves(&State::new(heap.into()));
            let takes = moves.ok().map(|moves| {
                moves
                    .iter()
                    .map(|choice| heap - choice.to.position.to_u64().unwrap())
                    .collect::<BTreeSet<_>>()
            });
            assert_eq!(takes, Some(game.takes(heap as usize).up_to(heap).collect()), "{text} at {heap}");
        }
        shaped += 1;
    }
    assert!(shaped >= 6, "only {shaped} had a shape");
}

#[test]
fn what_no_shape_can_say_has_none() {
    let budget = Budget::new();
    for text in [
        "move for k in 1..n - 1 -> k & n - k; move if n > 3 -> 1 & 1 & 1 & n - 3",
        "position n where n > 0; move for k in 1..n - 1 -> k & n - k; move -> n",
    ] {
        assert!(Heap::of(&rules(text), &budget).unwrap().is_none(), "{text}");
    }
    for text in [
        "position a, b; move with to = (a - 1, b, 0) -> to",
        "position a, b, c; move with to = (a - 1, b) -> to",
        "position a, b; move -> (a, b)",
        "position a, b; move with to = [a - 1, b] -> to",
        "position a, b unordered where a != 1; move -> (a - 1, b); move -> (a, b - 1)",
        "position a, b unordered; reach a == 1 to win; move -> (a - 1, b); move -> (a, b - 1)",
    ] {
        assert_eq!(Rays::of(&rules(text), &budget).unwrap(), None, "{text}");
    }
    let ends_early = rules("param s = {1, 2}; position n; move for k in s -> n - k; reach n == 3 to win");
    assert_eq!(takes_param(&ends_early, &budget).unwrap(), None);
}

#[test]
fn fields_are_heaps_of_their_own_only_if_nothing_ties_them() {
    let of = |text: &str| Rays::of(&rules(text), &Budget::new()).unwrap().unwrap();
    let moves = "move for k in 2..a -> (a - k, b); move -> (a, b - 3)";
    let axes = of(&format!("position a, b; {moves}")).axes().unwrap();
    let takes = [(2..=Takes::ENDLESS).into(), (3..=3).into()];
    let games = axes.iter().map(|axis| axis.exact().cloned()).collect::<Vec<_>>();
    assert_eq!(games, takes.map(|takes| Some(Subtraction::new(takes, false).into())));
    for tie in [
        "where a > 0",
        "where a <= b",
        "; misere",
        "; reach a == 1 to win",
        "; move -> (a - 1, b - 1)",
        "; move for k in 1..b -> (a, b - 2 * k)",
    ] {
        assert!(of(&format!("position a, b {tie}; {moves}")).axes().is_none(), "{tie}");
    }
    // The corner is not the only point without a move, so its ending is not misère play.
    let flat = "position a, b, c; reach a + b + c == 0 to lose; \
        move -> (a - 1, b - 1, c); move -> (a - 1, b, c - 1); move -> (a, b - 1, c - 1)";
    assert!(!of(flat).misere);
}
