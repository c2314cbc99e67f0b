//! The theorems of Schwenk and Levine: the values that they give, and games that just miss their premises.

use bouton::{Measure as Searched, State, Value};
use bouton_check::{Dynamic, Evidence, Lemma, Maximum, Theory};
use bouton_logic::Measure;
use bouton_solve::Search;
use itertools::iproduct;

use crate::{ample, game};

/// The moves are `move for k in 1..LIMIT` and then the `rest`. A lemma that is admitted must give the true values.
fn admits(limit: &str, rest: &str, measure: Measure, evidence: Evidence) -> bool {
    let text = format!("position x, n; move for k in 1..({limit}) {rest}");
    let (mut theory, budget) = (Theory::new(game(&text).rules().clone()), ample());
    // Bounds that fail would otherwise be made finer for seconds.
    theory.decider().most_nodes = Some(30_000);
    if !matches!(theory.admit(Lemma::new(&measure.into(), evidence), &budget), Ok(Ok(()))) {
        return false;
    }
    let searched = if measure == Measure::Grundy { Searched::Grundy } else { Searched::Outcome };
    let mut search = Search::new(theory.rules());
    for (x, n) in iproduct!(0..12_u64, (0..50_u64).rev()) {
        let state = State::new(Value::tuple([x.into(), n.into()]));
        let truth = search.solve(searched, &state, &budget).ok();
        assert_eq!(theory.value(measure, &state, &budget).unwrap(), truth, "{text} at {x}, {n}");
    }
    true
}

/// The faults lie far out, where the checker's comparison with the plain evaluator does not look.
#[test]
fn schwenk_s_theorem_needs_each_premise() {
    let far = |reply: &str| format!("-> (if k > 10^6 then {reply} else 3 * k, n - k)");
    let usual = |more: &str| format!("-> (3 * k, n - k){more}");
    for (factor, offset, rest, holds) in [
        (3, 0, usual(""), true),
        (1, 0, "-> (k, n - k)".into(), true),
        (2, -1, "-> (2 * k - 1, n - k)".into(), true),
        (2, 3, "-> (min(2 * k + 3, n - k), n - k)".into(), true),
        (3, 0, usual("; reach n == 0 to win"), true),
        (1, -1, "-> (k - 1, n - k)".into(), false),
        (2, -2, "-> (2 * k - 2, n - k)".into(), false),
        (0, 1000, "-> (1000, n - k)".into(), false),
        (3, 0, far("3 * k + 1"), false),
        (3, 0, far("n - k"), false),
        (3, 0, far("min(3 * k, max(n - k - 1, 0))"), false),
        (3, 0, "if k != 10^6 -> (3 * k, n - k)".into(), false),
        (3, 0, "if k < 10^6 or k < x -> (3 * k, n - k)".into(), false),
        (3, 0, usual("; move if x > 10^6 -> (3 * x + 3, n - x - 1)"), false),
        (3, 0, usual("; move if x > 10^6 -> (0, n)"), false),
        (3, 0, usual("; move if x > 10^6 -> (3, n - 1) & (1, 1)"), false),
        (3, 0, usual("; move if x > 10^6 and 1 // (x % 2) < 0 -> (3, n - 1)"), false),
        (3, 0, usual("; reach n == 0 and x > 10^6 to lose"), false),
        (3, 0, usual("; reach n == 0 and x > 10^6 to draw"), false),
        (3, 0, usual(" again if k > 10^6"), false),
        (3, 0, usual(" scoring 0"), false),
    ] {
        let dynamic = Dynamic { heap: 1, limit: "x".into(), factor, offset };
        assert_eq!(admits("x", &rest, Measure::Outcome, Evidence::Dynamic(dynamic)), holds, "{rest}");
    }
}

/// Each limit is that of its rules, so only the theorem's other conditions can tell.
#[test]
fn levine_s_theorem_needs_a_regular_limit() {
    let usual = "-> (x, n - k)";
    for (limit, rest, holds) in [
        ("n // 3", usual, true),
        ("min(n, x)", usual, true),
        ("n // (x + 1)", usual, true),
        ("(if n < 20 then n else n - 20) // 2", usual, true),
        ("n // 3 + (if n >= 3 * 10^6 then 1 else 0)", usual, false),
        ("n // 3 - (if n > 3 * 10^6 then 1 else 0)", usual, false),
        ("if n < 10^6 then n else n + 1", usual, false),
        ("if x < 10^6 then n else max(n, 1)", usual, false),
        ("n // (x + 2) + (if n >= 40 then 1 else 0)", usual, false),
        ("n // (x + 1)", "-> (x, n - k); move if n > 40 -> (x, 0)", false),
        ("min(n, x)", "-> (if k > 10^6 then 0 else x, n - k)", false),
        ("n // 3", "-> (x, n - k); reach n == 0 to win", false),
    ] {
        let maximum = Evidence::Maximum(Maximum { heap: 1, limit: limit.into() });
        assert_eq!(admits(limit, rest, Measure::Grundy, maximum), holds, "{limit} {rest}");
    }
}
