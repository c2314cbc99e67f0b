//! The kinds of game and of claim that are in reach.

use bouton::proofs::Status;
use serde_json::Value;

use crate::{PROBLEMS, ample, brief, game, proves, refutes, solved};

#[track_caller]
fn answers(rules: &str, question: &str, expected: &str) {
    let mut game = game(rules);
    // The planner waits only so long for a theorem.
    game.prove_solution(false, &ample()).unwrap();
    assert_eq!(game.eval(question, &ample()).unwrap().to_string(), expected, "{rules}");
}

#[test]
fn the_problems_claims_are_decided() {
    for line in std::fs::read_to_string(format!("{PROBLEMS}/cases.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (Some(claim), Some(file)) = (case["prove"].as_str(), case["game"].as_str()) else { continue };
        let is_beyond = case["needs"] == "beyond";
        let proof = game(file).prove_claim(claim, &if is_beyond { brief() } else { ample() }).unwrap();
        let said = serde_json::to_value(proof.status).unwrap();
        assert!(
            said == case["expect"] || is_beyond && proof.status == Status::Unknown,
            "{}: {proof}",
            case["id"]
        );
    }
}

#[test]
fn named_games_are_solved_unaided() {
    for name in ["misere_nim3", "moore_nim2", "welter3", "mark", "delete_nim", "wythoff_a2", "raleigh"] {
        solved(&format!("{name}.game"), false);
    }
}

#[test]
fn games_without_a_pattern_are_unknown() {
    for (rules, grundy) in
        [("subtract_a_square", false), ("maharaja_nim.game", false), ("whipped_cream", true)]
    {
        let proof = game(rules).prove_solution(grundy, &brief()).unwrap();
        assert!(
            proof.status == Status::Unknown && proof.reason.is_some() && proof.certificate.is_none(),
            "{proof}"
        );
    }
}

#[test]
fn a_last_take_needs_no_bound() {
    answers("no_repeat.game", "count(loses(n) for n in 1..41 * 10^16)", "10000000000000000");
}

#[test]
fn other_kinds_of_rules() {
    let race = "position n; reach n >= 10^18 to win; move for k in 1..10 -> n + k";
    proves(race, "n <= 10^18 implies (wins(n) iff (10^18 - n) % 11 > 0)");
    proves(
        "position n where n > 0; reach n >= 10^6 to win; move for k in 2..9 -> n * k",
        "55556 <= n <= 111111 implies loses(n)",
    );
    proves(
        "position d: int; reach d == 0 to win; move for k in 1..min(3, abs(d)) -> if d > 0 then d - k else d + k",
        "loses(a - b) iff (a - b) % 4 == 0",
    );
    proves("position n; move for i in 0..n if 2^i <= n -> n - 2^i", "loses(n) iff n % 3 == 0");
    proves("position n; move for d in digits(n) if d > 0 -> n - d", "loses(n) iff n % 10 == 0");
    proves(
        "position n where n <= 30; move for k in 1..n if is_prime(k) -> n - k",
        "loses(n) iff n in {0, 1, 9, 10, 25}",
    );
    proves(
        "position row: list; move for i in 0..len(row) - 1, k in 1..row[i] -> updated(row, i, row[i] - k)",
        "loses([a, b, c]) iff a xor b xor c == 0",
    );
    proves("position n; move for k in 1..2 -> n - k scoring k", "score(n + 4) == score(n)");
    proves("position n; reach n == 0 to draw; move for k in 1..2 -> n - k", "draws(n)");
    proves("delete_nim.game", "grundy(a, b) == valuation(bit_or(a, b) + 1, 2)");
    proves("mark_with_pass.game", "draws(n) iff n >= 8 and not any(is_power(n + i, 2) for i in 1..4)");
    solved("position a, b; move for k in {1, 3, 4} -> (a - k, b); move for k in {2, 5} -> (a, b - k)", false);
    solved(
        "position a, b; reach a + b >= 77 to win; move for x in {a + 1, 2 * a} -> (x, b); move for x in {b + 1, 2 * b} -> (a, x)",
        false,
    );
}

#[test]
fn other_kinds_of_claims() {
    proves("whipped_cream", "count(loses(a, b) for b in 0..2 * a + 2) == 1");
    proves("whipped_cream", "ways_to_win(a, b) <= 3");
    refutes("whipped_cream", "len(winning_moves(a, b)) <= 2", "a=2 b=2");
    proves("survivor", "count(loses(k) for k in 1..n) == n // 5");
    proves("survivor", "first(k for k in n.. if loses(k)) == (n + 4) // 5 * 5");
    proves("", "2 < n < 1000 and is_prime(n) implies n % 2 == 1");
    proves("", "n > 0 implies bit_and(n, -n) == 2^valuation(n, 2)");
    proves("", "(4^n - 1) % 3 == 0");
}

#[test]
fn games_of_divisors_primes_and_products() {
    proves("position n; move for k in 1..n if k == 1 or is_prime(k) -> n - k", "grundy(n) == n % 4");
    proves(
        "position n; move for k in 1..n if len(set(prime_factors(k))) <= 1 -> n - k",
        "loses(n) iff n % 6 == 0",
    );
    proves(
        "position n; move for p in 2..n if is_prime(p) for e in 0..n -> n - p**e; move -> n - 1",
        "loses(n) iff n % 6 == 0",
    );
    proves("position n; move for k in 1..n if gcd(k, n) == 1 -> n - k", "loses(n) iff n % 2 == 0");
    proves("position n; move for k in 1..isqrt(n) if k % 2 == 1 -> n - k * k", "loses(n) iff n % 2 == 0");
    proves(
        "position n where n > 0; move for d in 1..n - 1 if n % d == 0 -> n - d",
        "grundy(n) == valuation(n, 2)",
    );
    proves("", "is_prime(n) and n > 3 implies n * n % 6 == 1");
    let euclid = solved("euclid.game", false).prove_solution(false, &ample()).unwrap();
    assert!(euclid.statement.is_some_and(|statement| statement.contains("phi")));
}

#[test]
fn a_board_that_only_a_product_bounds_is_exhausted() {
    // The corners of the square lie within the bounds on the products, and their moves would raise an error.
    let disc =
        "position x, y where x * x + y * y <= 5; move if 1 // (4 - x - y) < 2 -> x + 1, y; move -> x, y + 1";
    let mut game = solved(disc, false);
    let lost = "[(x, y) for x in 0..2, y in 0..2 if is_position(x, y) and loses(x, y)]";
    assert_eq!(game.eval(lost, &ample()).unwrap().to_string(), "[(0, 1), (1, 0), (1, 2), (2, 1)]");
    for rules in [
        "position x, y where x * y <= 5; move -> x + 1, y; move if x == 1000 -> 0, y",
        "position x, y where x * x + y * y + 0 // (x - 1) <= 5; move -> x, y + 1",
    ] {
        let proof = crate::game(rules).prove_solution(false, &brief());
        assert!(!proof.is_ok_and(|proof| proof.status == Status::Proved), "{rules}");
    }
}

#[test]
fn a_claim_on_a_game_with_sides_and_parts_is_not_bad_input() {
    let cutcake = "sides left, right; position m, n; move if turn == left for j in 1..n - 1 -> (m, j) & (m, n - j); \
        move if turn == right for i in 1..m - 1 -> (i, n) & (m - i, n)";
    assert_eq!(game(cutcake).prove_claim("loses(n, n)", &brief()).unwrap().status, Status::Unknown);
    refutes(cutcake, "loses(1, n)", "n=2");
}

#[test]
fn play_that_can_run_off_without_end() {
    let race = "position n; move for k in 1..3 -> n + k; reach n == 21 to";
    proves(&format!("{race} win"), "(draws(n) iff n > 21) and (loses(n) iff n <= 21 and n % 4 == 1)");
    answers(&format!("{race} lose"), "[draws(n) for n in [0, 20, 21, 10^18]]", "[true, true, false, true]");
}

#[test]
fn moves_that_go_again_are_found_among_vast_numbers() {
    let rules =
        "position a, b; move for k in 1..a -> a - k, b again if k == a; move for k in 1..b -> a, b - k";
    answers(rules, "winning_moves(10^18, 5)", "{(0, 5)}");
}

#[test]
fn a_fold_fills_in_the_field_that_is_the_period() {
    let rules = "position n, m; move for k in 1..m -> n - k, m";
    answers(rules, "count(loses(n, 3) for n in 0..10^18)", "250000000000000001");
    answers(rules, "sum(n for n in 5..10^12 if wins(n, 1))", "249999999999999999999996");
}

#[test]
fn a_share_of_the_heap_may_be_any_small_fraction() {
    let value = |moves| {
        game(&format!("position n; move for k in {moves} -> n - k")).eval("grundy(10^18)", &ample()).unwrap()
    };
    assert_eq!(value("1..n if 5 * k <= 2 * n"), value("1..2 * n // 5"));
}

#[test]
fn vast_periods_and_periods_that_are_fields() {
    for (least, most) in [("2^26", "2^27"), ("10^8", "10^9")] {
        let lost = game(&format!("position n; move for k in {least}..{most} -> n - k")).eval(
            &format!("[loses(({least} + {most}) * 2^64 + k) for k in [{least} - 1, {least}]]"),
            &ample(),
        );
        assert_eq!(lost.unwrap().to_string(), "[true, false]");
    }
    let bachet = "position n; move for k in 1..10^9 -> n - k";
    proves(bachet, "grundy(n) == n % (10^9 + 1)");
    answers(bachet, "[loses(10^18 + k) for k in -2..0]", "[false, true, false]");
    answers(&format!("misere; {bachet}"), "[loses(10^18 + k) for k in -2..0]", "[false, false, true]");
    answers(
        "position n; move for k in {1, 2, 999999999} -> n - k",
        "[loses(10^18 + k) for k in -1..3]",
        "[false, true, false, false, true]",
    );
    refutes("", "n < 10^6 or n % 131101 != 7", "n=1048815");
    proves("subtraction takes=1,2,139998", "loses(n) implies wins(n + 1)");
    answers("position n, m; move for k in 1..m -> (n - k, m)", "loses(10^18 - 1, 10^9)", "true");
}

#[test]
fn depths() {
    proves("survivor", "depth(5 * n) == 2 * n");
    refutes("survivor", "depth(n) < 10^9", "n=2500000000");
    answers(
        "position n; misere; move for k in 1..3 -> n - k",
        "[depth(4 * 10^18 + k) for k in 0..2]",
        "[2000000000000000000, 2000000000000000001, 2000000000000000002]",
    );
}

#[test]
fn play_that_loops_with_a_ranking_for_each_side() {
    let row = "position x, y, w where x < y < w; sides left, right; \
        move if turn == left for t in 0..y - 1 if t != x -> (t, y, w); move if turn == right for t in x + 1..w - 1 if t != y -> (x, t, w)";
    proves(row, "loses(x, y, w, right) iff y == x + 1");
}

#[test]
fn more_heaps_than_a_table_can_hold() {
    answers("cses_stair.game", "[wins([7, 10^18, 5, 3, 9, 10^18, 2, k]) for k in 2..3]", "[true, false]");
}

/// The theorem against a table, in three wordings, with the moves that it finds.
#[test]
fn takes_that_limit_the_next() {
    for moves in [
        "1..min(n, x) -> (n - k, 3 * k)",
        "1..x if k <= n -> (n - k, min(2 * k + 3, n - k))",
        "1..(if x == 0 then n - 1 else min(n, 4 * x - 1)) -> (n - k, k)",
    ] {
        let rules = format!("position n, x; move for k in {moves}");
        let question = "[(wins(n, x), winning_moves(n, x)) for n in 0..130, x in {0..12, 100}]";
        let [proved, computed] =
            [solved(&rules, false), game(&rules)].map(|mut game| game.eval(question, &ample()).unwrap());
        assert_eq!(proved, computed, "{rules}");
    }
}

/// The theorem against a table.
#[test]
fn takes_up_to_a_share_of_the_heap() {
    for (rules, question) in [
        ("position n; move for k in 1..n // 2 -> n - k", "[grundy(n) for n in 0..300]"),
        ("position n; move for k in 1..n if 3 * k < n -> n - k", "[grundy(n) for n in 0..300]"),
        (
            "position k, n where k > 0; move for t in 1..n // k -> (k, n - t)",
            "[grundy(k, n) for k in 1..9, n in 0..200]",
        ),
    ] {
        let [proved, computed] =
            [solved(rules, true), game(rules)].map(|mut game| game.eval(question, &ample()).unwrap());
        assert_eq!(proved, computed, "{rules}");
    }
}
