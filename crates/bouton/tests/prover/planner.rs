//! Questions that only a theorem can answer.

use bouton::{Basis, Winner};

use crate::{ample, game, solved};

#[track_caller]
fn gives(rules: &str, expression: &str, expected: &str) {
    assert_eq!(game(rules).eval(expression, &ample()).unwrap().to_string(), expected, "{expression}");
}

#[test]
fn positions_of_a_thousand_digits() {
    let mut wythoff = game("whipped_cream");
    let (small, large) = ("floor(10^1000 * phi)", "floor(10^1000 * phi^2)");
    let state = wythoff.state(&[&format!("{small} + 7,{large} + 7")], None, &ample()).unwrap();
    let solution = wythoff.solve(&state, &ample()).unwrap();
    assert_eq!((solution.winner, solution.basis), (Winner::First, Basis::Proved));
    assert!(solution.winning_moves.iter().any(|choice| choice.label == "take 7 from both"));
    gives("mark.game", "[loses(2^3321), loses(2^3322)]", "[true, false]");
}

#[test]
fn a_vast_heap_of_kayles_has_its_winning_moves() {
    let mut kayles = game("kayles");
    let state = kayles.state(&["10^30"], None, &ample()).unwrap();
    let moves = kayles.solve(&state, &ample()).unwrap().winning_moves;
    assert!(moves.len() >= 20);
    for choice in &moves[..20] {
        assert_eq!(kayles.eval(&format!("loses({})", choice.to), &ample()).unwrap().to_string(), "true");
    }
}

#[test]
fn winning_moves_are_found_among_billions() {
    let take = "position n; move \"take {k}\" for k in 1..10^9 -> n - k";
    for (rules, position, label, to) in [
        (take, "10^18 + 500000000", "take 500000001", "999999999999999999"),
        (
            "position a, b unordered; move \"{k} times\" if a > 0 for k in 1..b // a -> a, b - k * a",
            "7,10^18",
            "142857142857142856 times",
            "(7, 8)",
        ),
        (
            "position row: list; move \"{k} from {i}\" for i in 0..len(row) - 1, k in 1..row[i] -> updated(row, i, row[i] - k)",
            "[5] * 20 + [10^18, 2]",
            "999999999999999998 from 20",
            &format!("{:?}", [[5; 20].as_slice(), &[2, 2]].concat()),
        ),
    ] {
        let mut game = game(rules);
        let state = game.state(&[position], None, &ample()).unwrap();
        let solution = game.solve(&state, &ample()).unwrap();
        let moves = solution.winning_moves.iter().map(|choice| (&*choice.label, &*choice.to));
        assert_eq!((moves.collect::<Vec<_>>(), solution.unsettled), (vec![(label, to)], false));
    }
}

/// The checker does not see that the other positions, at which these rules raise an error, are out of reach.
#[test]
fn a_theorem_on_the_reachable_positions_counts_as_computed() {
    let mut game = game("position n, i; move for k in 1..[4, 4, 4][i] -> n - k, (i + 1) % 3");
    let state = game.state(&["10^18 + 2,0"], None, &ample()).unwrap();
    let solution = game.solve(&state, &ample()).unwrap();
    assert_eq!(
        (solution.basis, &*solution.winning_moves[0].to),
        (Basis::Computed, "(1000000000000000000, 1)")
    );
}

#[test]
fn folds_over_vast_ranges() {
    gives("survivor", "sum(n for n in 1..10^18 if loses(n))", "100000000000000000500000000000000000");
    gives("nim", "xor(grundy(n) for n in 7..10^16 + 2)", "10000000000000004");
    gives(
        "whipped_cream",
        "count(loses(a, b) for a in 0..10^18, b in 0..10^18) == 2 * floor((10^18 + 1) / phi^2) + 1",
        "true",
    );
    gives(
        "fibonacci_nim",
        "[n for n in 10^17..3 * 10^17 if loses(n)]",
        "[160500643816367088, 259695496911122585]",
    );
    gives("fibonacci_nim", "first(n for n in 10^17.. if loses(n))", "160500643816367088");
    gives("fibonacci_nim", "max(n for n in 1..10^18 if loses(n))", "679891637638612258");
    gives("kayles", "(max(grundy(n) for n in 0..10^18), all(wins(n) for n in 1..10^18))", "(8, true)");
}

/// With a theorem at hand the planner prefers it, so these differ in method and must not in value.
#[test]
fn theorems_and_tables_give_the_same_answers() {
    let cases = [
        ("whipped_cream", false, "sum(a - 2 * b for a in 3..300, b in a // 2..400 if loses(a, b))"),
        ("whipped_cream", false, "[winning_moves(a, 100) for a in 55..65]"),
        (
            "fibonacci_nim",
            false,
            "sum(min(n - left for (left, limit) in winning_moves(n, n)) for n in 1..300)",
        ),
        ("kayles", true, "[(ways_to_win(n), winning_moves(n)) for n in 200..215]"),
        ("kayles_row.game", true, "[(ways_to_win(n), winning_moves(n)) for n in 200..215]"),
        ("euclid.game", false, "[(ways_to_win(n, m), winning_moves(m, n)) for n in 995..1005, m in 1..9]"),
        (
            "position n, p, q where 0 < p <= q; move for k in p..q with left = n - k if left >= 0 -> left, p, q",
            false,
            "[(ways_to_win(n, 40, 130), winning_moves(n, 3, 99)) for n in 120..400]",
        ),
        ("delete_nim.game", false, "[ways_to_win(n, 101) for n in 99..103]"),
    ];
    for (rules, grundy, expression) in cases {
        let value = |mut game: bouton::Game| game.eval(expression, &ample()).unwrap();
        assert_eq!(value(solved(rules, grundy)), value(game(rules)), "{expression}");
    }
}
