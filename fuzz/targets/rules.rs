//! Reads any text as rules, as an expression and as a claim, plays a few moves, and reports the errors.

#![no_main]

use std::ops::ControlFlow;
use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, FieldKind, Result, Rules, Settings, State, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let budget = Budget::new().with_time(Duration::from_millis(10)).with_memory(1 << 30);
    for error in [play(text, &budget), evaluate(text, &budget)].into_iter().filter_map(Result::err) {
        assert!(!error.to_string().is_empty());
        error.span().map(|span| span.line_and_column());
    }
});

fn play(text: &str, budget: &Budget) -> Result<()> {
    let rules = Rules::parse("fuzz", text, &Settings::default(), budget)?;
    let mut evaluator = Evaluator::new(&rules, budget);
    let field = |kind| match kind {
        FieldKind::Natural | FieldKind::Int => Value::from(3),
        FieldKind::List | FieldKind::IntList => Value::list([2, 0, 1].map(Value::from)),
        FieldKind::Set => Value::set([0, 1, 3].map(Value::from)),
    };
    let arguments: Vec<Value> = match rules.starts.keys().next() {
        Some(&count) => vec![2.into(); count],
        None => rules.fields.iter().map(|each| field(each.kind)).collect(),
    };
    let mut state: State = evaluator.state(&arguments)?;
    for _ in 0..3 {
        let mut moves = Vec::new();
        evaluator.for_each_move(&state, true, |choice| {
            moves.push(choice.to);
            Ok(if moves.len() < 4 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        let Some(next) = moves.pop() else { break };
        state = next;
        let shown = rules.show(&state.position);
        rules.notation.as_ref().map(|notation| notation.read(&shown));
    }
    Ok(())
}

/// A value that prints must read back as itself.
fn evaluate(text: &str, budget: &Budget) -> Result<()> {
    let rules = Rules::none();
    rules.claim(text)?;
    let value = Evaluator::new(&rules, budget).evaluate(&rules.expression(text, &[])?, &[])?;
    if value.weight() < 50 {
        let printed = rules.expression(&value.to_string(), &[]).expect("a value prints as an expression");
        assert_eq!(Evaluator::new(&rules, &Budget::new()).evaluate(&printed, &[])?, value);
    }
    Ok(())
}
