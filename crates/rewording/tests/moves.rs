//! Reworded rules against the plain evaluator's moves for the rules as written.

use std::collections::HashSet;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::any;
use bouton_inventions::wasteful::wasteful_rules;
use bouton_rules::{Evaluator, Int, Result, Rules, Settings, State, Value};
use bouton_solve::{Effort, Engine, Measure, Reply, Search};

fn rules(text: &str) -> Rules {
    Rules::parse("test", text, &Settings::default(), &Budget::new())
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// The line of a move, and its label.
type Source = (usize, Option<String>);

/// The labelled moves up to the first error, and its message.
fn moves(rules: &Rules, position: &Value) -> (Vec<(Source, State)>, Option<String>) {
    let (budget, mut moves) = (Budget::new(), Vec::new());
    let mut evaluator = Evaluator::new(rules, &budget);
    let Some(position) = evaluator.position(position.clone()).unwrap() else { return (moves, None) };
    let listed = evaluator.for_each_move(&State::new(position), true, |choice| {
        moves.push(((choice.line, choice.label), choice.to));
        Ok(std::ops::ControlFlow::Continue(()))
    });
    (moves, listed.err().map(|error| error.message().into()))
}

#[test]
fn reworded_rules_have_the_same_moves_and_errors() {
    let (mut changed, mut compared) = (0, 0);
    for seed in 0..2500 {
        let (text, mut random) = (wasteful_rules(seed), bouton_inventions::seeded(seed));
        let written = rules(&text);
        let Some(reworded) = bouton_rewording::reworded(&written).map(|reworded| reworded.rules) else {
            continue;
        };
        changed += usize::from(format!("{:?}", written.moves).len() != format!("{:?}", reworded.moves).len());
        for _ in 0..12 {
            let fields = [random.i64(-1..61), random.i64(-1..13)];
            let position = Value::tuple(fields.map(Value::from));
            let expected = moves(&written, &position);
            // A limit of the language may be met later than before, or not at all.
            if expected.1.as_ref().is_some_and(|error| error.contains("the limit of")) {
                continue;
            }
            compared += expected.0.len();
            assert_eq!(moves(&reworded, &position), expected, "{position}\n{text}");
        }
    }
    assert!(changed > 1250 && compared > 20_000, "{changed} were reworded, with {compared} moves");
}

#[test]
fn rules_without_repeats_have_the_same_options() {
    let options = |rules: &Rules, position: &Value| {
        let (moves, error) = moves(rules, position);
        error.is_none().then(|| moves.into_iter().map(|(_, to)| to).collect::<HashSet<_>>())
    };
    let mut thinned = 0;
    for seed in 0..2500 {
        let (text, mut random) = (wasteful_rules(seed), bouton_inventions::seeded(seed));
        let written = rules(&text);
        let Some(fewer) = bouton_rewording::without_repeats(&written) else { continue };
        thinned += 1;
        for _ in 0..30 {
            let position = Value::tuple([random.i64(0..150), random.i64(0..13)].map(Value::from));
            assert_eq!(options(&fewer, &position), options(&written, &position), "{position}\n{text}");
        }
    }
    assert!(thinned > 50, "only {thinned} were thinned");
}

#[test]
fn copies_of_a_list_become_the_same_slices() {
    for mut random in bouton_inventions::seeds(100) {
        let (low, gap) = (random.i64(-1..3), random.i64(0..4));
        let copy = any!(&mut random; "{low}..len(row) - {gap}", "0..len(row) - 1 if j != i - {gap}");
        let text =
            format!("position row: list\nmove for i in [0, len(row) - 1, 2] -> [row[j] for j in {copy}]");
        let (written, row) = (rules(&text), Value::list((0..random.i64(0..5)).map(Value::from)));
        let reworded = bouton_rewording::reworded(&written);
        assert_eq!(reworded.is_some(), low >= 0 && gap > 0 || copy.contains("if"), "{text}");
        if let Some(reworded) = reworded {
            assert_eq!(moves(&reworded.rules, &row), moves(&written, &row), "{row}\n{text}");
        }
    }
}

#[test]
fn reworded_loops_pass_over_vast_ranges() {
    for (clauses, count) in [
        ("for k in 1..n if n % k == 0", 169),
        ("for a in 1..n, k in 1..n if a * k == n", 169),
        ("for k in 0..n - 1 if k % (25 * 10^10) == 5", 4),
        ("for k in 1..n if 10^k <= n", 12),
        ("for k in (1..n)[-7:]", 7),
        ("for k in 0..n if k * k == n", 1),
        ("for k in 1..n if n % 10^k == 0", 12),
        ("for k in 7..9 if any(n % d == k * 0 and d == k for d in 1..n)", 1),
        ("for m in 1..2, t in tuples(n - 99999..n, m) if sum(t) == 2 * n with k = 1", 1),
        ("for t in subsets(n - 99999..n, 2) if sum(t) == 2 * n - 3 with k = min(t)", 2),
        ("for t in partitions(200) if len(t) == 2 with k = t[0]", 100),
    ] {
        let mut reworded = rules(&format!("position n\nmove {clauses} -> n - k"));
        bouton_rewording::reword(&mut reworded);
        assert_eq!(moves(&reworded, &10_i64.pow(12).into()).0.len(), count, "{clauses}");
    }
}

/// The plain search, made to decline where a rule fails.
struct Wary(Search);

impl Engine for Wary {
    fn method(&self) -> String {
        self.0.method()
    }

    fn value(&mut self, measure: Measure, state: &State, _: Effort, budget: &Budget) -> Result<Reply<Int>> {
        Ok(self.0.solve(measure, state, budget).ok().into())
    }
}

#[test]
fn signed_fields_count_as_natural_only_while_play_keeps_them_so() {
    let text = "position n: int\nmove if n > -5 for k in {1, 4} if k <= n or n == 9 or n < 0 -> n - 2 * k * (n // 9) - k";
    let written = Arc::new(rules(text));
    let mut engine =
        bouton_rewording::on_naturals(&written, |rules| Some(Box::new(Wary(Search::new(rules))))).unwrap();
    for n in -3..=9 {
        let (state, budget) = (State::new(n.into()), Budget::new());
        let expected = (0..9)
            .contains(&n)
            .then(|| Search::new(&written).solve(Measure::Grundy, &state, &budget).unwrap());
        assert_eq!(
            engine.value(Measure::Grundy, &state, Effort::Full, &budget).unwrap().answer(),
            expected,
            "{n}"
        );
    }
}

/// Rules on one or two masks, some of whose moves carry or borrow.
fn mask_rules(random: &mut fastrand::Rng) -> String {
    let test = any!(random; "bit_and(a, d) == d", "has(a, i) and b // 2^i % 2 == 0", "bit_and(a, b xor 63, d) > 0",
        "bit_or(a, d) == a and a % 2^i != b % 4", "count(has(a, k) for k in 0..i) % 2 == 1 and owns(i)", "a != 0");
    let less =
        any!(random; "a - 2^i", "a - bit_and(a, d)", "bit_and(a, 63 - d)", "a // 2", "a - d", "a % 2^i");
    let other =
        any!(random; "b xor d", "bit_or(b, d)", "b + 2^i", "b * 2 % 16", "if i > 2 then d - 4 else b xor 1");
    let ending = any!(random; "", "misere", "reach bit_and(b, 5) == 5 to lose");
    format!(
        "position a, b\nlet has(m, i) = m // 2^i % 2 == 1\nlet owns(i) = has(a, i)
        move for i in 0..4, j in i..i + 1 with d = bit_or(2^i, 2^j) if {test} with less = {less} if less != a -> (less, {other})\n{ending}"
    )
}

#[test]
fn masks_play_as_sets() {
    let (budget, mut answered) = (Budget::new(), 0);
    for mut random in bouton_inventions::seeds(200) {
        let text = mask_rules(&mut random);
        let written = Arc::new(rules(&text));
        let engine = bouton_rewording::on_masks(&written, |rules| Some(Box::new(Wary(Search::new(rules)))));
        let (Some(mut engine), mut search) = (engine, Search::new(&written)) else { continue };
        for _ in 0..4 {
            let state = State::new(Value::tuple([random.i64(0..64), random.i64(0..4)].map(Value::from)));
            let measure = if written.endings.is_empty() { Measure::Grundy } else { Measure::Depth };
            if let Reply::Answer(value) = engine.value(measure, &state, Effort::Full, &budget).unwrap() {
                assert_eq!(value, search.solve(measure, &state, &budget).unwrap(), "{state:?}\n{text}");
                answered += 1;
            }
        }
    }
    assert!(answered > 400, "only {answered} were answered");
    let heap = rules("position n\nmove for k in 1..n if bit_and(n, k) == 0 -> n - k");
    assert!(bouton_rewording::on_masks(&heap, |_| unreachable!("a heap is no mask")).is_none());
}
