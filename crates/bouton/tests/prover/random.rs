//! Seeded random claims, each verdict compared with plain evaluation.

use bouton::Value;
use bouton::rules::Rules;
use bouton_automata::{Formula, Precision, Var};
use bouton_check::points;
use bouton_inventions::seeded;
use bouton_logic::{Decider, Known, Statement};
use fastrand::Rng;

use crate::ample;

fn pick<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

/// Fills each `N` with a number, each `C` with a condition, and each `K` with a small constant.
fn expanded(rng: &mut Rng, text: &str, depth: u32) -> String {
    let leaves = ["a", "b", "K", "(a - K)", "(K - b)"];
    let numbers = [
        "(N + N)",
        "(N - N)",
        "(K * N)",
        "(N // K)",
        "(N // -K)",
        "(N % K)",
        "(N % -K)",
        "min(N, N)",
        "max(N, N, N)",
        "abs(N)",
        "(N xor N)",
        "bit_and(N, N)",
        "bit_or(N, N)",
        "(if C then N else N)",
        "gcd(N, 12)",
        "[N, N, N][N % 3]",
        "ceil(N / K)",
        "sum(N * i for i in 1..2 if C)",
        "count([C, C])",
        "len({N, N})",
        "max([N] + [N, N][:1])",
        "min(2 * i - a for i in N..99 if i % K == 0)",
        "first(i for i in N.. if i % K == 0)",
        "sorted([abs(N), a, b])[1]",
        "(valuation(abs(N) + 1, 2) % K)",
        "(sum(digits(abs(N), 2)) % 2)",
        "(len(digits(abs(N), 2)) % 3)",
        "(N * (N % 2))",
        "sum({N, N})",
    ];
    let conditions = [
        "N < N",
        "N <= N < N",
        "N == N",
        "N != N",
        "(C and C)",
        "(C or C)",
        "(not C)",
        "(C iff C)",
        "(C implies C)",
        "N in {K, N, 5..7}",
        "N not in N..N",
        "any(i + a == N for i in N..b)",
        "all(i != N for i in 0..a if C)",
        "is_power(N, 2)",
        "(N, N) < (N, N)",
        "{N, N} <= {N, K, a}",
        "count(i % K == 0 for i in N..b) <= 2",
    ];
    let fill = |symbol: char| match symbol {
        'K' => rng.u32(2..7).to_string(),
        'N' => {
            let form = pick(rng, if depth == 0 || rng.clone().bool() { &leaves } else { &numbers });
            expanded(rng, form, depth.saturating_sub(1))
        }
        'C' => {
            let form = pick(rng, &conditions[..if depth == 0 { 4 } else { conditions.len() }]);
            format!("({})", expanded(rng, form, depth.saturating_sub(1)))
        }
        other => other.to_string(),
    };
    text.chars().map(fill).collect()
}

/// Outside its doubt, the formula of a condition must say what the plain evaluator does.
#[test]
fn formulas_agree_with_the_evaluator() {
    let (mut rng, rules, mut compared) = (seeded(1), Rules::none(), 0);
    for _ in 0..300 {
        let text = format!("a + b >= 0 and {}", expanded(&mut rng, "C", 2));
        let (claim, budget) = (rules.claim(&text).unwrap(), ample());
        let translation = Statement::new(&rules, &claim, Known::default(), false, &budget).unwrap();
        let mut decider = Decider::default();
        decider.most_nodes = Some(20_000);
        let mut compile = |formula| decider.compile(formula, &translation.result.vars(), &budget);
        let (Ok(fails), Ok(doubt)) = (compile(&translation.result.fails), compile(&translation.doubt)) else {
            continue;
        };
        for point in points(2).take(400) {
            let (tracks, values) = ([point[0].into(), point[1].into()], [point[0].into(), point[1].into()]);
            if !doubt.accepts(&tracks) {
                let holds = bouton::rules::Evaluator::new(&rules, &budget).evaluate(&claim.body, &values);
                assert_eq!(holds.ok(), Some(Value::Bool(!fails.accepts(&tracks))), "{text} at {point:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 80_000, "only {compared} values were compared");
}

/// Products are only bounded, so the bounds must hold whatever the plain evaluator says between them.
#[test]
fn bounds_hold_what_the_evaluator_says() {
    let forms = [
        "a * N <= N",
        "N % (b + 1) == N",
        "N // (a + 1) >= N",
        "gcd(a, N) == N",
        "isqrt(abs(N)) < N",
        "is_prime(N)",
        "is_square(N)",
        "(N)^2 > N",
        "a ** (b % 4) == N",
        "is_power(N, b + 2)",
        "N in divisors(a)",
        "N in prime_factors(b)",
        "count(divisors(a)) <= 2",
        "any(d > N for d in divisors(N))",
        "len(set(prime_factors(N))) == 1",
    ];
    let (mut rng, rules, budget, mut settled) = (seeded(2), Rules::none(), ample(), 0);
    for form in forms.iter().cycle().take(4 * forms.len()) {
        let text = format!("a + b >= 0 and {}", expanded(&mut rng, form, 0));
        let claim = rules.claim(&text).unwrap();
        let translation = Statement::new(&rules, &claim, Known::default(), true, &budget).unwrap();
        let (fails, doubt) = (translation.result.fails, translation.doubt);
        let mut decider = Decider::default();
        decider.most_nodes = Some(20_000);
        let mut bound = |formula: Formula| {
            let wide = (formula | doubt.clone()).widened(Precision { modulus: 2, base: None }).ok()?;
            decider.compile(&wide, &Var::first(2), &budget).ok()
        };
        let (Some(may_fail), Some(may_hold)) = (bound(fails.clone()), bound(!fails)) else { continue };
        for point in points(2).take(400) {
            let (tracks, values) = ([point[0].into(), point[1].into()], [point[0].into(), point[1].into()]);
            let allowed = [may_fail.accepts(&tracks), may_hold.accepts(&tracks)];
            if allowed != [true; 2] {
                let holds = bouton::rules::Evaluator::new(&rules, &budget).evaluate(&claim.body, &values);
                assert!(
                    allowed != [false; 2] && holds.ok() == Some(Value::Bool(allowed[1])),
                    "{text} at {point:?}"
                );
                settled += 1;
            }
        }
    }
    assert!(settled > 6_000, "only {settled} values were settled");
}
