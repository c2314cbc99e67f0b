//! Reworded rules against the plain evaluator's moves for the rules as written.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::wasteful::wasteful_rules;
use bouton_rules::{Evaluator, Int, Result, Rules, Settings, State, Value};
use bouton_solve::{Effort, Engine, Measure, Reply, Search};

fn rules(text: &str) -> Rules {
    Rules::parse("test", text, &Settings::default(), &Budget::new())
        .unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// The labelled moves up to the first error, and its message.
fn moves(rules: &Rules, position: &Value) -> (Vec<(Option<String>, State)>, Option<String>) {
    let (budget, mut moves) = (Budget::new(), Vec::new());
    let mut evaluator = Evaluator::new(rules, &budget);
    let Some(position) = evaluator.position(position.clone()).unwrap() else { return (moves, None) };
    let listed = evaluator.for_each_move(&State::new(position), true, |choice| {
        moves.push((choice.label, choice.to));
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
            compared += expected.0.len();
            assert_eq!(moves(&reworded, &position), expected, "{position}\n{text}");
        }
    }
    assert!(changed > 1250 && compared > 20_000, "{changed} were reworded, with {compared} moves");
}

#[test]
fn reworded_loops_pass_over_vast_ranges() {
    for (clauses, count) in [
        ("for k in 1..n if n % k == 0", 169),
        ("for a in 1..n, k in 1..n if a * k == n", 169),
        ("for k in 0..n - 1 if k % (25 * 10^10) == 5", 4),
        ("for k in 1..n if 10^k <= n", 12),
        ("for t in partitions(200) if len(t) == 2 with k = t[0]", 100),
    ] {
        let reworded =
            bouton_rewording::reworded(&rules(&format!("position n\nmove {clauses} -> n - k"))).unwrap();
        assert_eq!(moves(&reworded.rules, &10_i64.pow(12).into()).0.len(), count, "{clauses}");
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
