//! What looks true and is not.

use bouton::proofs::Status;

use crate::{ample, brief, game, proves, refutes};

#[track_caller]
fn is_not_proved(rules: &str, claim: &str) {
    let proof = game(rules).prove_claim(claim, &brief());
    assert!(proof.as_ref().is_ok_and(|proof| proof.status != Status::Proved), "{rules}: {proof:?}");
}

#[test]
fn one_exception_far_out() {
    let rules = "position n; move for k in 1..3 -> n - k; move if n == 3 * 10^12 -> 0";
    refutes(rules, "loses(n) iff n % 4 == 0", "n=3000000000000");
    proves(rules, "loses(n) iff n % 4 == (if n < 3 * 10^12 then 0 else 1)");
    let rooks = "position a, b; move for k in 1..a -> (a - k, b); move for k in 1..b -> (a, b - k)";
    is_not_proved(&format!("{rooks}; move if a == b == 3 * 10^12 -> (0, 0)"), "loses(a, b) iff a == b");
    is_not_proved(&format!("{rooks}; reach a == 3 * 10^12 to win"), "loses(a, b) iff a == b");
}

#[test]
fn a_pattern_that_breaks_late() {
    refutes(
        "position n; move for k in 1..3 -> n - k; move if n == 30000 -> 0",
        "loses(n) iff n % 4 == 0",
        "n=30000",
    );
    refutes("subtraction takes=1,30000", "loses(n) iff n % 2 == 0", "n=30000");
}

#[test]
fn games_that_fit_a_pattern_but_never_end() {
    is_not_proved("position n; move -> n + 1", "loses(n) iff n % 2 == 0");
    is_not_proved("position n; move -> n xor 1", "loses(n) iff n % 2 == 0");
    is_not_proved(
        "position n; move if n < 10^9 -> n - 1; move if n >= 10^9 -> n + 1",
        "loses(n) iff n % 2 == 0",
    );
    is_not_proved("position d: int; move -> d - 1", "loses(n) iff n % 2 == 0");
    // The loser can climb for ever, since the winner's only reply undoes the climb.
    is_not_proved(
        "position n; move if n % 2 == 1 -> n - 1; move if n > 10^6 and n % 2 == 0 -> n + 1; move if n % 2 == 0 and n <= 10^6 -> n - 1",
        "loses(n) iff n % 2 == 0",
    );
}

#[test]
fn games_that_end_in_a_draw() {
    let rules = "position n; reach n == 10^9 to draw; move -> n - 1";
    refutes(rules, "loses(n) iff n % 2 == 0", "n=1000000000");
    refutes(rules, "wins(n) or loses(n)", "n=1000000000");
}

#[test]
fn claims_that_are_almost_true() {
    refutes("survivor", "loses(n) iff n % 5 == 0 and n != 10^12 + 5", "n=1000000000005");
    refutes(
        "whipped_cream",
        "k < 10^6 or loses(floor(k * phi), floor(k * phi) + k) and k != 10^12",
        "k=1000000000000",
    );
    refutes("", "floor(k * phi) == 1597 * k // 987", "k=987");
    refutes("", "a + b != 10^12 or a > b", "a=500000000000 b=500000000000");
    refutes("", "n > 45 or is_prime(n * n + n + 41)", "n=40");
    refutes("", "2^n != 2^40", "n=40");
    refutes("kayles", "n >= 70 implies grundy(n + 12) == grundy(n)", "n=70");
}

#[test]
fn errors_and_empty_claims_are_bad_input() {
    let far_error = "position n; move -> n - 1; move if n == 10^12 -> [0][n]";
    let cases = [
        ("", "n < 0 implies n == 1"),
        ("", "n < 10^12 or valuation(n - 10^12, 2) >= 0"),
        ("", "[1, 2][max(n - 10^9, 0)] > 0"),
        ("survivor", "loses(-1 - n)"),
        ("survivor", "loses(n) and wins(n) implies n == 7"),
        ("empty_and_divide", "all(wins(k, n) or loses(k, n) for k in 0..3)"),
        ("survivor", "score(n) == 0"),
        (far_error, "loses(n) iff n % 2 == 0"),
    ];
    for (rules, claim) in cases {
        let proof = game(rules).prove_claim(claim, &ample());
        assert!(proof.as_ref().is_err_and(|error| error.is_input()), "{claim}: {proof:?}");
    }
}

#[test]
fn a_users_function_hides_a_question() {
    is_not_proved(
        "let loses(n) = n == 9; position n; move for k in 1..4 -> n - k",
        "loses(n + 5) == loses(n)",
    );
}

/// Each holds as far as any table goes, and the bounds on products must not close the gap.
#[test]
fn patterns_that_a_far_divisor_or_prime_breaks() {
    let parity = "loses(n) iff n % 2 == 0";
    for extra in [
        "move for d in divisors(n) if d > 10^9 and d % 2 == 0 -> n - d",
        "move for k in 10^9..n if is_square(k) -> n - k",
        "move if n > 10^9 and is_prime(n + 1) -> 0",
        "move if n > 10^9 and not is_prime(n + 1) -> 0",
        "move for k in 10^5..n if gcd(k, n) == 10^5 -> n - k",
        "move for k in 10^5..n if n // k == k -> 0",
    ] {
        is_not_proved(&format!("position n; move -> n - 1; {extra}"), parity);
    }
    is_not_proved("position n; move if n < 10^9 or is_prime(n) or n % 2 == 0 -> n - 1", parity);
    is_not_proved("position n; move if n < 10^9 or isqrt(n) != 10^6 -> n - 1", parity);
    is_not_proved("euclid.game", "loses(x, y) iff max(x, y) <= floor(min(x, y) * phi) and x != 10^12");
    is_not_proved(
        "position n, m; move for k in 1..min(m, 10^9) -> (n - k, m)",
        "loses(n, m) iff n % (m + 1) == 0",
    );
    is_not_proved(
        "position n; move for k in 1..10^9 if k != 10^8 -> n - k",
        "loses(n) iff n % (10^9 + 1) == 0",
    );
    for claim in [
        "a * b != 10^12 + 39 + 2 or a == 1 or b == 1",
        "n < 10^9 or not is_square(n)",
        "n < 10^9 or n % 1000003 != 7",
    ] {
        is_not_proved("", claim);
    }
}

#[test]
fn a_take_that_limits_the_next_differently_far_out() {
    let rules = "position n, x; move for k in 1..min(n, x) -> (n - k, if k < 10^9 then 3 * k else k)";
    assert_eq!(game(rules).prove_solution(false, &brief()).unwrap().status, Status::Unknown);
}

#[test]
fn an_error_after_a_winning_move() {
    let rules = "position n where n <= 9; move -> n - 1; move if sum(digits(n)) // (n - 3) > 50 -> 0";
    assert!(game(rules).prove_solution(false, &ample()).is_err_and(|error| error.is_input()));
}
