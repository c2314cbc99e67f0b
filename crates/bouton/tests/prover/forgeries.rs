//! Lemmas and counterexamples that are wrong in one way each, and what the true ones say.

use bouton::State;
use bouton_automata::{Automaton, Sequence};
use bouton_check::{
    Certificate, Checked, Evidence, FORMAT, Lemma, Termination, Theory, Verdict, check, points,
};
use bouton_heaps::{Measure as Of, Period};
use bouton_logic::{Family, Measure, Topic};
use bouton_solve::Search;
use itertools::Itertools;

use crate::graphs::truth;
use crate::{ample, game};

const TAKE_ONE: &str = "position n; move -> n - 1";
const LASKERS: &str = "position n; move for k in 1..n -> n - k; move for k in 1..n - 1 -> k & n - k";

fn theory(rules: &str) -> Theory {
    Theory::new(game(rules).rules().clone())
}

/// The solutions of a condition, whose names are the tracks in alphabetical order.
fn set(condition: &str) -> Automaton {
    let (mut numbers, budget) = (theory(""), ample());
    let claim = numbers.rules().claim(&format!("not ({condition})")).unwrap();
    let statement = numbers.translate(&claim, &[], &budget).unwrap().result;
    numbers.decider().compile(&statement.fails, &statement.vars(), &budget).unwrap()
}

fn falls(ranking: &str) -> Termination {
    Termination::EveryMove(ranking.split("; ").map(String::from).collect())
}

fn by_automaton(measure: Measure, values: &str, termination: Termination) -> Lemma {
    Lemma::new(
        &measure.into(),
        Evidence::Automaton { values: set(values), draws: None, base: None, termination },
    )
}

fn by_cycle(measure: Measure, values: &[u32], preperiod: usize) -> Lemma {
    let values = Sequence { values: values.to_vec(), preperiod };
    Lemma::new(&measure.into(), Evidence::Cycle { values, termination: falls("n") })
}

fn by_formula(loses: &str) -> Lemma {
    Lemma::new(&Measure::Outcome.into(), Evidence::Formula { values: loses.into(), termination: falls("n") })
}

fn by_period(measure: Measure, of: Of, [preperiod, period, saltus]: [u64; 3]) -> Lemma {
    Lemma::new(&measure.into(), Evidence::Period { of, period: Period { preperiod, period, saltus } })
}

fn about(parts: usize, lengths: &[usize], lemma: Lemma) -> Lemma {
    Lemma { family: Family { parts, lengths: lengths.to_vec() }, ..lemma }
}

fn admits(theory: &mut Theory, lemma: Lemma) -> bool {
    matches!(theory.admit(lemma, &ample()), Ok(Ok(())))
}

#[track_caller]
fn with(rules: &str, lemma: Lemma) -> Theory {
    let mut theory = theory(rules);
    theory.admit(lemma, &ample()).unwrap().unwrap();
    theory
}

fn is_proved(theory: &mut Theory, claim: &str) -> bool {
    matches!(theory.judge(claim, &[], &ample()), Ok(Verdict::Proved(_)))
}

/// In each game the values fit the moves, so all rests on the ranking.
#[test]
fn a_ranking_must_rule_out_endless_play() {
    let swings = "position n; move if n < 1000 -> n - 1; move if n >= 1000 -> n xor 1";
    let climbs = "position n; move if n < 1000 -> n - 1; move if n >= 1000 -> n + 1";
    let wrong = [
        (swings, "n"),
        (swings, "0"),
        (swings, "n // 2"),
        (swings, "n // 2; n % 2"),
        (swings, "n // 2; n % 2; 1 - n % 2"),
        (swings, "n; 2 * n - (n xor 1) + 1; n xor 1"),
        (climbs, "min(n, 1000); -n"),
        (climbs, "min(n, 1000); 10^9 - n"),
        (climbs, "if n < 1000 then n else 1000 + 1 // (n % 2 * 0)"),
    ];
    for ((rules, ranking), is_by_rounds) in wrong.into_iter().cartesian_product([false, true]) {
        let ranks = falls(ranking).ranking().to_vec();
        let termination = if is_by_rounds { Termination::EveryRound(ranks) } else { falls(ranking) };
        let lemma = by_automaton(Measure::Outcome, "n % 2 == 0", termination);
        let mut theory = theory(rules);
        // A ranking that has failed is not remembered as one that has passed.
        assert!(!admits(&mut theory, lemma.clone()) && !admits(&mut theory, lemma), "{rules} by {ranking}");
    }
    for ranking in ["n", "n - 1", "n // 2; n % 2", "7; n"] {
        with(TAKE_ONE, by_automaton(Measure::Outcome, "n % 2 == 0", falls(ranking)));
    }
    let three = "position a, b, c; move -> (a, b, c - 1)";
    with(
        three,
        by_automaton(Measure::Outcome, "c % 2 == 0 * (a + b)", falls("a // 2; (b + c) // 4; (b + c) % 4")),
    );
    let by_sides = falls("if turn == left then c // 2 else 0; c");
    with(
        &format!("sides left, right; {three}"),
        by_automaton(Measure::Outcome, "c % 2 == 0 * (a + b + t)", by_sides),
    );
}

#[test]
fn each_part_that_a_move_leaves_must_rank_lower() {
    for parts in ["n + 1 & 0", "0 & n + 1", "0 & n + 1 & 0", "0 & 0 & n + 1", "n & n & 0"] {
        let rules = format!("position n; move -> n - 1; move if n == 1001 -> {parts}");
        assert!(
            !admits(&mut theory(&rules), by_automaton(Measure::Grundy, "v == n % 2", falls("n"))),
            "{rules}"
        );
    }
    let sum = || about(2, &[], by_automaton(Measure::Outcome, "(a + b) % 2 == 0", falls("n")));
    with(TAKE_ONE, sum());
    assert!(!admits(&mut theory("position n; move -> n - 1; move if n == 1001 -> n + 1"), sum()));
}

#[test]
fn a_lemma_must_fit_the_game() {
    let (even, parity) = ("n % 2 == 0", "v == n % 2");
    let outcomes = |values| by_automaton(Measure::Outcome, values, falls("n"));
    let grundy = |values| by_automaton(Measure::Grundy, values, falls("n"));
    let by_rounds =
        |measure, values| by_automaton(measure, values, Termination::EveryRound(vec!["n".into()]));
    let dressed = |measure: Measure, values, draws: Option<&str>, base| {
        let (values, draws) = (set(values), draws.map(set));
        Lemma::new(&measure.into(), Evidence::Automaton { values, draws, base, termination: falls("n") })
    };
    let far_error = "position n; move -> n - 1; move if n == 10^9 -> n - 1 + 1 // (n % 2)";
    let sides = "sides left, right; position n; move -> n - 1";
    let reach = "position n; reach n == 0 to win; move -> n - 1";
    let splits =
        "position n; move if n < 1000 or n % 2 == 0 -> n - 1; move if n > 1000 and n % 2 == 1 -> 0 & 1";
    let misere_splits = "position n; misere; move if n == 1001 -> 1000; move if n == 1002 -> 1000 & 1000";
    let shrinks =
        "position row: list; move if len(row) == 2 and row[0] > 999 -> [0]; move if len(row) == 1 -> []";
    let wrong = [
        (TAKE_ONE, outcomes("n % 2 == 0 and v >= 0")),
        (TAKE_ONE, grundy(even)),
        (TAKE_ONE, by_formula("n % 2 == 0 and [true][n // 1000]")),
        (TAKE_ONE, dressed(Measure::Outcome, even, Some("n + v < 0"), None)),
        (TAKE_ONE, dressed(Measure::Grundy, parity, Some("n < 0"), None)),
        (TAKE_ONE, dressed(Measure::Outcome, even, None, Some(2))),
        (TAKE_ONE, dressed(Measure::Grundy, "v == n % 2 + 1", None, Some(1))),
        (TAKE_ONE, dressed(Measure::Grundy, "v == n % 2 + 1", None, Some(0))),
        (TAKE_ONE, by_automaton(Measure::Score, "v == 0 * n", falls("n"))),
        (TAKE_ONE, by_rounds(Measure::Grundy, parity)),
        (TAKE_ONE, about(2, &[], by_rounds(Measure::Outcome, "(a + b) % 2 == 0"))),
        (TAKE_ONE, by_cycle(Measure::Outcome, &[0, 1], 2)),
        (TAKE_ONE, by_cycle(Measure::Outcome, &[], 0)),
        (TAKE_ONE, about(2, &[], by_cycle(Measure::Outcome, &[0, 1], 0))),
        (TAKE_ONE, about(2, &[], by_period(Measure::Outcome, Of::Outcome, [0, 2, 0]))),
        ("position n; move if false -> n", about(2, &[], by_formula("true"))),
        (TAKE_ONE, by_period(Measure::Score, Of::Outcome, [0, 2, 0])),
        (TAKE_ONE, by_period(Measure::Grundy, Of::Outcome, [0, 2, 0])),
        (TAKE_ONE, by_period(Measure::Grundy, Of::Grundy, [0, 2, 1])),
        (reach, by_period(Measure::Grundy, Of::Grundy, [0, 2, 0])),
        (reach, grundy(parity)),
        (sides, by_period(Measure::Outcome, Of::Outcome, [0, 2, 0])),
        (sides, outcomes(even)),
        (far_error, outcomes(even)),
        (far_error, by_rounds(Measure::Outcome, even)),
        ("position n; move -> n - 1 scoring 1", outcomes(even)),
        ("position n; move -> n - 1 again if n > 999", by_rounds(Measure::Outcome, "n % 2 == 0 and n < 999")),
        ("position n where n < 10^9 or 1 // (n % 2) == 0 and n < 0; move if false -> n", exhaustion()),
        ("position n; reach n > 3 and (n < 10^9 or 1 // (n % 2) > -1) to win; move -> n - 1", exhaustion()),
        ("position n where n != 5; move -> n - 1", exhaustion()),
        ("position n where n < 10^12; move -> n - 1", exhaustion()),
        ("position n; reach true to win; move -> n", Lemma { measure: Measure::Grundy, ..exhaustion() }),
        ("position n, m where n > 999; move -> (n - 1, m)", by_cycle(Measure::Outcome, &[0, 1], 0)),
        (splits, outcomes(even)),
        // These values would be true if misère sums added by xor.
        (misere_splits, grundy("v == (if n == 1001 then 0 else 1)")),
        (
            shrinks,
            about(
                1,
                &[2],
                by_automaton(Measure::Grundy, "v == (if a > 999 then 1 else 0 * b)", falls("row_0")),
            ),
        ),
    ];
    for (rules, lemma) in wrong {
        assert!(!admits(&mut theory(rules), lemma.clone()), "{rules}: {lemma:?}");
    }
    for lemma in [outcomes(even), grundy(parity), dressed(Measure::Grundy, "v == n % 2 + 1", None, Some(2))] {
        with(TAKE_ONE, lemma);
    }
}

fn exhaustion() -> Lemma {
    Lemma::new(&Measure::Outcome.into(), Evidence::Exhaustion)
}

#[test]
fn a_verified_period_serves_only_its_own_game() {
    let (budget, mut own) = (ample(), theory(TAKE_ONE));
    let heaps = own.heap_game(&budget).unwrap().unwrap().clone();
    let verified = bouton_heaps::find_period(&heaps, Of::Grundy, 1000, &budget).unwrap().unwrap();
    assert!(own.admit_period(&verified, &budget).unwrap().is_ok());
    assert!(own.solution(&Measure::Grundy.into()).is_some());
    for rules in ["position n; move for k in {1, 1000} -> n - k", "position n; move if n < 1000 -> n - 1"] {
        assert!(theory(rules).admit_period(&verified, &budget).unwrap().is_err(), "{rules}");
    }
}

#[test]
fn periodic_lemmas_give_the_true_values_and_periods() {
    let sides = "sides left, right; position n; move if turn == left -> n - 1; move -> n - 2";
    let late = "position n; move for k in {2, 4, 7} -> n - k";
    let by_turns = "sides left, right; position n; move if turn == left or n > 2 -> n - 1";
    let thirds = "sides left, right; position n; move if false -> n; \
        reach n % 3 == (if turn == left then 0 else 1) to win; reach true to lose";
    let cases = [
        (late, by_period(Measure::Grundy, Of::Grundy, [9, 6, 0])),
        (late, by_period(Measure::Outcome, Of::Outcome, [8, 3, 0])),
        (late, by_cycle(Measure::Grundy, &[0, 0, 1, 1, 2, 2, 0, 3, 1, 0, 2], 8)),
        (LASKERS, by_period(Measure::Grundy, Of::Grundy, [1, 4, 4])),
        (LASKERS, by_period(Measure::Outcome, Of::Grundy, [1, 4, 4])),
        ("position n; move for k in 3..n -> n - k", by_period(Measure::Grundy, Of::Grundy, [0, 3, 1])),
        ("position n; reach n == 3 to draw; move -> n - 1", by_cycle(Measure::Outcome, &[0, 1, 0, 2], 3)),
        ("position n; move -> n - 1 scoring 2", by_cycle(Measure::Score, &[0, 4], 0)),
        (sides, by_cycle(Measure::Outcome, &[0, 0, 1, 0, 1, 1, 1, 0], 6)),
        (thirds, by_cycle(Measure::Outcome, &[0, 1, 1], 0)),
        ("sides left, right; position n; move if false -> n", by_cycle(Measure::Outcome, &[0], 0)),
        (by_turns, by_cycle(Measure::Outcome, &[0, 0, 1, 0, 1, 0], 4)),
        (&format!("sides left, right; {TAKE_ONE}"), by_cycle(Measure::Outcome, &[0, 0, 1, 1, 0], 1)),
    ];
    for (rules, lemma) in cases {
        let (measure, budget) = (lemma.measure, ample());
        let mut theory = with(rules, lemma);
        let mut search = Search::new(theory.rules());
        let turns = theory.rules().sides.len().max(1) as u8;
        let own = [(Measure::Grundy, bouton::Measure::Grundy), (Measure::Score, bouton::Measure::Score)];
        let own = own.into_iter().filter(|own| own.0 == measure);
        for (measure, searched) in own.chain([(Measure::Outcome, bouton::Measure::Outcome)]) {
            let (solution, game) = (&theory.solutions()[0], theory.rules().clone());
            let repeats = solution.period(measure).or(solution.period(Measure::Grundy));
            let Period { preperiod, period, saltus } = repeats.filter(|found| found.period > 0).unwrap();
            let mut truth = |n: u64, turn| {
                truth(&mut search, &game, searched, &State { position: n.into(), turn }).unwrap()
            };
            for (n, turn) in (0..30).cartesian_product(0..turns) {
                let value = theory.value(measure, &State { position: n.into(), turn }, &budget).unwrap();
                assert_eq!(value, Some(truth(n, turn)), "{rules}: {measure:?} of {n}");
                assert!(
                    n < preperiod || truth(n + period, turn) == &truth(n, turn) + &saltus.into(),
                    "{rules}"
                );
            }
            // The formulas are asked about values far beyond the reach of the plain evaluator.
            let (far, gain) = (20 + 1_000_000_007 * period, 1_000_000_007 * saltus);
            for step in 0..period {
                let value = &truth(20 + step, 0) + &gain.into();
                let said = match measure {
                    Measure::Grundy => format!("grundy(n) == v iff v == {value}"),
                    Measure::Score => format!("score(n) == v - 9 iff v - 9 == {value}"),
                    _ => format!("wins(n) iff {value} > 0"),
                };
                assert!(
                    is_proved(&mut theory, &format!("n == {} implies ({said})", far + step)),
                    "{rules}: {said}"
                );
            }
        }
    }
}

#[test]
fn the_statement_of_a_period_is_true() {
    let late = "position n; move for k in {2, 4, 7} -> n - k";
    let statement = |rules: &str, lemma: Lemma, measure: Measure| {
        with(rules, lemma).certify(&Topic::from(measure)).unwrap().statement().map(String::from)
    };
    let grundy = |period| by_period(Measure::Grundy, Of::Grundy, period);
    let outcomes = || by_period(Measure::Outcome, Of::Outcome, [0, 2, 0]);
    let stated = [
        (late, grundy([9, 6, 0]), Measure::Grundy, "n >= 8 implies grundy(n + 3) == grundy(n)"),
        (LASKERS, grundy([1, 4, 4]), Measure::Grundy, "n >= 1 implies grundy(n + 4) == grundy(n) + 4"),
        (LASKERS, grundy([1, 4, 4]), Measure::Outcome, "n >= 1 implies loses(n + 1) == loses(n)"),
        (TAKE_ONE, outcomes(), Measure::Outcome, "loses(n + 2) == loses(n)"),
    ];
    for (rules, lemma, measure, expected) in stated {
        assert_eq!(statement(rules, lemma, measure).as_deref(), Some(expected));
    }
    // Here the same words mean something else, which is false.
    for (rules, claim) in [
        ("let loses(x) = x == 9; position m; move -> m - 1", "loses(n + 2) == loses(n)"),
        ("position n; reach n == 0 to win; move -> n - 1", "grundy(n + 2) == grundy(n)"),
    ] {
        assert!(!is_proved(&mut with(rules, outcomes()), claim), "{rules}");
    }
    assert_eq!(statement("param n = 3; position m; move -> m - 1", outcomes(), Measure::Outcome), None);
    let mut draws =
        with("position n; reach n == 3 to draw; move -> n - 1", by_cycle(Measure::Outcome, &[0, 1, 0, 2], 3));
    assert!(!is_proved(&mut draws, "loses(n + 1) == loses(n)"));
}

#[test]
fn a_running_total_must_start_at_nothing_and_add_each_term() {
    let proves = |claim: &str, total: &str| {
        matches!(theory("").judge(claim, &[set(total)], &ample()), Ok(Verdict::Proved(_)))
    };
    assert!(proves("count(k % 2 == 1 for k in 0..n) == (n + 1) // 2", "v == n // 2"));
    let far = "(n + 1) // 2 + (if n + 1 > 10^9 then 1 else 0)";
    for (count, total) in [
        (far, "v == n // 2 + (if n > 10^9 then 1 else 0)"),
        (far, "v == n // 2 and n <= 10^9"),
        ("(n + 1) // 2", "v == n // 2 + 1"),
        (far, "v == n // 2 or v == n // 2 + 1 and n > 10^9"),
        (far, "n + v < 0"),
    ] {
        assert!(!proves(&format!("count(k % 2 == 1 for k in 0..n) == {count}"), total), "{total}");
    }
}

/// The term is unknown only below the range, so nothing is in doubt.
#[test]
fn an_unknown_term_outside_its_range_leaves_a_total_one_value() {
    let proves = |value: u8, total: &str| {
        let claim = format!("n < 1000 or sum(if i < 5 then grundy(i) else 0 for i in 5..n) == {value}");
        matches!(theory(TAKE_ONE).judge(&claim, &[set(total)], &ample()), Ok(Verdict::Proved(_)))
    };
    assert!(proves(0, "v == 0 * n"));
    assert!(!proves(7, "n > 0 or v == 0"));
}

#[test]
fn values_in_doubt_are_all_tried_and_in_order() {
    let least = |claim: &str| match theory("").judge(claim, &[], &ample()) {
        Ok(Verdict::Refuted(refuted)) => refuted.counterexample().values().join(" "),
        Ok(Verdict::Proved(_)) => "proved".into(),
        Ok(Verdict::Open(_)) => "open".into(),
        Err(error) => if error.is_input() { "bad input" } else { "failed" }.into(),
    };
    for (claim, expected) in [
        ("if 90 <= n <= 100 then not is_prime(n) else n != 200", "97"),
        ("if 90 <= n <= 100 then not is_prime(n) else n != 80", "80"),
        ("if 90 <= n <= 96 then not is_prime(n) else n != 200", "200"),
        ("if n >= 90 then not is_prime(n) else n != 80", "80"),
        ("if a == 50 and b < 51 then not is_prime(b + 41) else a != 50 or b != 7", "50 0"),
        ("if a == 50 and b == 6 then not is_prime(b + 41) else a != 7 or b != 50", "7 50"),
        ("if a == 7 and b == 50 then not is_prime(b + 3) else a != 50 or b != 6", "7 50"),
        ("90 <= n <= 96 implies not is_prime(n)", "proved"),
        ("n >= 90 implies not is_prime(n)", "open"),
        ("is_prime(n) or n >= 0", "proved"),
        ("is_prime(n) or n <= 10^6 or not is_prime(n + 2)", "open"),
        ("n < 10^12 implies is_prime(n) or n != 10^11", "100000000000"),
        ("90 <= n <= 96 and is_prime(n) implies n == 0", "bad input"),
        ("is_prime(n) and n > 2 and n % 2 == 0 implies n == 1", "bad input"),
        ("n == 90 implies is_prime(1 // (n - 90))", "bad input"),
    ] {
        assert_eq!(least(claim), expected, "{claim}");
    }
}

/// The plain evaluator is slow on these ranges, so the formulas are asked too.
#[test]
fn a_counterexample_must_be_one() {
    let refutes = |claim: &str, n: &str| {
        let certificate = Certificate {
            format: FORMAT,
            rules: String::new(),
            params: [].into(),
            misere: false,
            statement: Some(claim.into()),
            counterexample: Some([("n".into(), n.into())].into()),
            lemmas: Vec::new(),
            totals: Vec::new(),
            digest: None,
        };
        matches!(check(&certificate, &ample()).unwrap(), Checked::Refuted(_))
    };
    assert!(refutes("all(k + 1 > k for k in 0..10^15 + n % 2) and n != 41", "41"));
    assert!(!refutes("1 // (n % 2) == 1", "42"));
    let slow = "all(k + 1 > k for k in 0..3 * 10^6 + n % 2)";
    assert!(!refutes(&format!("{slow} and n != 41"), "42"));
    assert!(!refutes(&format!("{slow} and not (n == 42 and is_prime(n))"), "42"));
}

#[test]
fn a_written_certificate_is_sealed() {
    let written =
        with(TAKE_ONE, by_cycle(Measure::Outcome, &[0, 1], 0)).certify(&Measure::Outcome.into()).unwrap();
    let edited = written.certificate().to_json().replace("n - 1", "n -  1");
    assert!(matches!(check(&Certificate::from_json(&edited).unwrap(), &ample()), Ok(Checked::Rejected(_))));
    let spent = ample();
    spent.cancel();
    assert!(check(written.certificate(), &spent).is_err(), "a stop is no verdict");
}

#[test]
fn points_come_by_their_largest_value_and_none_is_left_out() {
    for arity in 0..4 {
        let cube = std::iter::repeat_n(0..4u64, arity).multi_cartesian_product();
        let expected = cube.sorted_by_key(|point| point.iter().copied().max()).collect_vec();
        assert_eq!(points(arity).take(expected.len()).collect_vec(), expected);
    }
}
