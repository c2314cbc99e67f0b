use std::ops::ControlFlow;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::{any, seeds, shapes};
use bouton_rules::{Evaluator, Int, Move, Rules, State, Value};
use bouton_solve::{Cells, Effort, Engine, Measure, MovesTo, Region, Reply, Search};
use fastrand::Rng;

use crate::parse;

/// Compares every value that the engine gives in a box, singly and as a table. Says whether it gave them all.
fn agrees(text: &str, ends: &[i64]) -> bool {
    agrees_by(|rules| Some(bouton_kernels::engine(rules).expect("natural fields")), text, ends)
}

fn agrees_by(make: fn(&Arc<Rules>) -> Option<Box<dyn Engine>>, text: &str, ends: &[i64]) -> bool {
    let (rules, budget) = (parse(text), Budget::new());
    let region = Region { ranges: ends.iter().map(|&end| 0..=end).collect(), turns: 1 };
    let (mut plain, mut is_whole) = (Search::new(&rules), true);
    for measure in [Measure::Outcome].into_iter().chain(rules.allow_grundy().map(|()| Measure::Grundy)) {
        let [Some(mut singly), Some(mut at_once)] = [(); 2].map(|()| make(&rules)) else { return false };
        let table = at_once.table(measure, &region, Effort::Full, &budget).unwrap().answer();
        is_whole &= table.is_some();
        for index in 0..region.size().unwrap() {
            let state =
                State::new(Value::from_fields(region.coordinates(index).0.into_iter().map(Value::from)));
            let cell = table.as_ref().map(|table| table.get(&state).map(Int::from));
            match Evaluator::new(&rules, &budget).position(state.position.clone()).unwrap() {
                None => assert_eq!(cell.flatten(), None, "{text}\n{}", state.position),
                Some(sorted) if sorted != state.position => {}
                Some(_) => {
                    let value = singly.value(measure, &state, Effort::Full, &budget).unwrap().answer();
                    for found in value.map(Some).into_iter().chain(cell) {
                        // The search may settle an outcome before it meets an error, so the moves are listed too.
                        assert!(
                            Evaluator::new(&rules, &budget).moves(&state).is_ok(),
                            "{text}\n{}",
                            state.position
                        );
                        assert_eq!(
                            found,
                            plain.solve(measure, &state, &budget).ok(),
                            "{text}\n{measure:?} of {}",
                            state.position
                        );
                    }
                }
            }
        }
    }
    is_whole
}

#[test]
fn games_on_one_heap() {
    let shaped =
        seeds(600).map(|mut rng| agrees(&shapes::heap(&mut rng), &[30])).filter(|&whole| whole).count();
    assert!(shaped > 250, "only {shaped} had a shape");
}

#[test]
fn games_of_rays() {
    let agrees = |mut rng: Rng| {
        let count = rng.usize(1..=3);
        let ends: Vec<_> = (0..count).map(|_| rng.i64(1..[60, 20, 9][count - 1])).collect();
        agrees(&shapes::rays(&mut rng, count), &ends)
    };
    let shaped = seeds(400).map(agrees).filter(|&whole| whole).count();
    assert!(shaped > 120, "only {shaped} had a shape");
}

/// Moves that mostly rise, towards bounds that are kept in several ways, or not kept.
fn rising(rng: &mut Rng) -> (String, Vec<i64>) {
    let (n, k) = (rng.i64(33..37), rng.i64(1..4));
    let misere = any!(rng; "", "", "misere");
    if rng.bool() {
        let condition = any!(rng; "", "where t <= {n}", "where t in {k}..{n}", "where {k} < t < {n} + 1", "where t <= {n} and t != 9");
        let moves = any!(rng; "for k in 1..{k} -> t + k", "for k in {{1, 4}} if t + k <= {n} -> t + k", "for to in t + {k}..{n} -> to",
            "for k in 1..{n} - t if is_square(k) -> t + k", "for k in {{-{k}, 2, 5}} if t < {n} - 4 -> t + k", "if t < {n} -> t + {k}");
        let ending = any!(rng; "", "", "reach t == {n} to lose", "reach t >= {n} to win");
        return (format!("position t {condition}\nmove {moves}\n{ending}\n{misere}"), vec![n]);
    }
    let condition = any!(rng; "", "where x <= 33 and y <= {n}", "where {k} <= x <= 33 and y in 1..{n}", "where x <= y <= {n}");
    let across = any!(rng; "for k in 1..33 - x -> (x + k, y)", "for to in x + {k}..33 -> (to, y)", "for k in 1..34 - {k} -> (x + k, y)",
        "for k in 1..{k} -> (x - k, y)");
    let other = any!(rng; "for k in 1..min(33 - x, {n} - y) -> (x + k, y + k)", "for k in 1..{k} if y + k <= {n} -> (x, y + k)",
        "if y < {n} - 1 -> (x, y + 2)", "if y < {n} -> (x - 1, y + 1)", "if x < y < 33 -> (y, x + 1)");
    (format!("position x, y {condition}\nmove {across}\nmove {other}\n{misere}"), vec![33, n - 2])
}

#[test]
fn games_whose_fields_rise() {
    let agrees = |mut rng: Rng| {
        let (text, ends) = rising(&mut rng);
        agrees_by(|rules| bouton_rewording::on_mirrors(rules, bouton_kernels::engine), &text, &ends)
    };
    let shaped = seeds(160).map(agrees).filter(|&whole| whole).count();
    assert!(shaped > 40, "only {shaped} had a shape");
}

#[test]
fn moves_that_rise_keep_their_lines_and_labels() {
    let text =
        "position x, y where x <= 90 and y <= 80\nmove \"from {x} by {k}\" for k in 1..90 -> (x + k, y)
        move \"to {to}\" for to in y + 1..80 -> (x, to)\nmove for k in 1..90 -> (x + k, y + k)";
    let (rules, budget, mut answered) = (parse(text), Budget::new(), 0);
    let (mut engine, mut plain) =
        (bouton_rewording::on_mirrors(&rules, bouton_kernels::engine).unwrap(), Search::new(&rules));
    for mut rng in seeds(20) {
        let (from, lost) = (State::new(Value::tuple([0; 2].map(|_| rng.i64(0..15).into()))), Int::from(-1));
        let request =
            MovesTo { from: &from, measure: Measure::Outcome, value: &lost, labelled: true, limit: 9 };
        let Some(found) = engine.moves_to(&request, Effort::Full, &budget).unwrap().answer() else {
            continue;
        };
        let mut expected = Vec::new();
        let keep = |choice: Move| {
            expected.extend((plain.solve(Measure::Outcome, &choice.to, &budget)? == lost).then_some(choice));
            Ok(ControlFlow::Continue(()))
        };
        Evaluator::new(&rules, &budget).for_each_move(&from, true, keep).unwrap();
        assert_eq!(found, expected, "{from:?}");
        answered += found.len();
    }
    assert!(answered > 10, "only {answered} moves were found");
}

#[test]
fn long_lists_of_takes() {
    let agrees = |mut rng: Rng| {
        let (rng, step) = (&mut rng.clone(), rng.i64(2..9));
        let takes = any!(rng; "{{k * k % 7 + {step} * k for k in 1..2500}}", "[{step} * (2500 - k) + 1 for k in 1..2500]");
        let moves = any!(rng; "k in takes", "k in takes if k <= n and k != 7", "k in 1..n if k in takes", "k in 1..n if k not in takes");
        agrees(&format!("param takes = {takes}\nposition n\nmove for {moves} -> n - k"), &[30])
    };
    assert!(seeds(12).all(agrees));
}

/// Rules in which a row has one loss at most, with others among them.
fn with_a_slide(rng: &mut Rng, count: usize) -> String {
    let slide = ["b -> (a, b - k)", "c -> (a, b, c - k)"][count - 2];
    format!("{}\nmove for k in 1..{slide}", shapes::rays(rng, count))
}

#[test]
fn losses_row_by_row() {
    let agrees = |mut rng: Rng| {
        let count = rng.usize(2..=3);
        let ends: Vec<_> = (0..count).map(|_| rng.i64(0..[16, 8][count - 2])).collect();
        agrees(&with_a_slide(&mut rng, count), &ends)
    };
    let shaped = seeds(300).map(agrees).filter(|&whole| whole).count();
    assert!(shaped > 90, "only {shaped} had a shape");
}

/// Rows of many words, against the Grundy values of the sweep.
#[test]
fn long_rows_have_their_losses_at_the_zeros() {
    let mut compared = 0;
    for mut rng in seeds(150) {
        let count = rng.usize(2..=3);
        let axes = ["a -> (a - k, b)", "a -> (a - k, b, c)\nmove for k in 1..b -> (a, b - k, c)"][count - 2];
        let text = format!("{}\nmove for k in 1..{axes}", with_a_slide(&mut rng, count));
        let ends = if count == 2 { vec![rng.i64(200..400), 500] } else { vec![4, 140, 200] };
        let (rules, region) =
            (parse(&text), Region { ranges: ends.iter().map(|&end| 0..=end).collect(), turns: 1 });
        let table = |measure| {
            let mut engine = bouton_kernels::engine(&rules).filter(|_| rules.allow_grundy().is_ok())?;
            engine.table(measure, &region, Effort::Full, &Budget::new()).unwrap().answer()
        };
        let Some((outcomes, nimbers)) = table(Measure::Outcome).zip(table(Measure::Grundy)) else { continue };
        let outcome = |cell| nimbers.cells.get(cell).map(|nimber| if nimber == 0 { -1 } else { 1 });
        assert!((0..region.size().unwrap()).all(|cell| outcomes.cells.get(cell) == outcome(cell)), "{text}");
        compared += 1;
    }
    assert!(compared > 30, "only {compared} had a shape");
}

#[test]
fn a_list_is_as_its_fields() {
    let (mut answered, budget) = (0, Budget::new());
    for mut rng in seeds(100) {
        let fields = shapes::rays(&mut rng, 2).replace("unordered", "");
        let (position, lines) = fields.split_once('\n').unwrap();
        let lines = lines.lines().map(|line| match line.rsplit_once("-> (") {
            Some((clauses, target)) => format!("{clauses}-> [{}]", &target[..target.len() - 1]),
            None => line.into(),
        });
        let Some(_) = position.trim().strip_suffix("a, b") else { continue };
        let text =
            format!("position h: list\nlet a = h[0]\nlet b = h[1]\n{}", lines.collect::<Vec<_>>().join("\n"));
        let rules = parse(&text);
        let (mut engine, mut plain) = (bouton_kernels::engine(&rules).unwrap(), Search::new(&rules));
        let measure = if rules.allow_grundy().is_ok() { Measure::Grundy } else { Measure::Outcome };
        let state = |a: i64, b: i64| State::new(Value::list([a.into(), b.into()]));
        if engine.value(measure, &state(70, 70), Effort::Full, &budget).unwrap().answer().is_some() {
            for state in (0..144).map(|index| state(index / 12, index % 12)) {
                let found = engine.value(measure, &state, Effort::Full, &budget).unwrap().answer();
                assert_eq!(found, plain.solve(measure, &state, &budget).ok(), "{text}\n{}", state.position);
            }
            answered += 1;
        }
    }
    assert!(answered > 15, "only {answered} had a shape");
}

const QUEEN: &str = "for k in 1..max(a, b), (i, j) in [(1, 0), (0, 1), (1, 1)] -> (a - i * k, b - j * k)";

#[test]
fn parallel_rays_block_lines_together() {
    let text = "position a, b\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..b -> (a, b - k)\n\
                move for k in 1..a, l in k - 1..k + 1 if l > 0 -> (a - k, b - l)";
    assert!(agrees(text, &[25, 70]));
    // The n-th loss is (a, a + 2n), where a is n √2 rounded down.
    let (mut engine, n) = (bouton_kernels::engine(&parse(text)).unwrap(), 100_000_i64);
    let a = (2 * n * n).isqrt();
    let state = State::new(Value::tuple([a.into(), (a + 2 * n).into()]));
    let mut ask = |effort| engine.value(Measure::Outcome, &state, effort, &Budget::new()).unwrap();
    assert_eq!(ask(Effort::Quick), Reply::Later(Some(std::time::Duration::from_secs(1))));
    assert_eq!(ask(Effort::Full), Reply::Answer((-1).into()));
}

#[test]
fn moves_that_reorder_the_fields() {
    for order in ["(min(x, y), max(x, y))", "(y, x)", "if x > 3 then (y, x) else (x, y)"] {
        let game = |steps: &str| {
            format!(
                "position a, b\nmove for k in 1..a + b, (i, j) in [{steps}] with (x, y) = (a - i * k, b - j * k) -> {order}"
            )
        };
        assert!(agrees(&game("(1, 0), (0, 1), (1, 1)"), &[14, 9]), "{order}");
        assert!(agrees(&(game("(1, 0), (0, 1), (1, 2), (2, 1)") + "\nmisere"), &[7, 13]), "{order}");
        assert!(!agrees(&game("(1, 0), (0, 1), (1, 2)"), &[9, 9]), "{order}");
        let (from, value) = (State::new(Value::tuple([90.into(), 5.into()])), 0.into());
        let request =
            MovesTo { from: &from, measure: Measure::Grundy, value: &value, labelled: false, limit: 9 };
        let mut engine = bouton_kernels::engine(&parse(&game("(1, 0), (0, 1)"))).unwrap();
        assert_eq!(engine.moves_to(&request, Effort::Full, &Budget::new()).unwrap(), Reply::Declined);
    }
}

#[test]
fn values_that_span_blocks_and_outgrow_cells() {
    assert!(agrees(&format!("position a, b\nmove {QUEEN}\nmove -> (a - 1, b - 2)\nmisere"), &[5, 290]));
    assert!(agrees("position n\nmove for k in 1..n -> n - k", &[300]));
    assert!(agrees(
        "position a, b unordered\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..b -> (a, b - k)",
        &[9, 12]
    ));
}

fn table(text: &str, ranges: Vec<std::ops::RangeInclusive<i64>>) -> std::sync::Arc<bouton_solve::Table> {
    let mut engine = bouton_kernels::engine(&parse(text)).unwrap();
    engine
        .table(Measure::Grundy, &Region { ranges, turns: 1 }, Effort::Full, &Budget::new())
        .unwrap()
        .answer()
        .unwrap()
}

#[test]
fn large_tables() {
    let wythoff = table(&format!("position a, b\nmove {QUEEN}"), vec![0..=1999, 0..=1999]);
    assert!(
        matches!(&wythoff.cells, Cells::U16(cells) if cells.iter().map(|&cell| u64::from(cell)).sum::<u64>() == 4_997_683_660)
    );
    let evens = table("position n\nmove for k in 1..n -> n - 2 * k", vec![0..=200_000]);
    assert!((0..=200_000).all(|heap| evens.cells.get(heap) == Some(heap as i64 / 2)));
    let far = 10i64.pow(18);
    let survivor = table("position n\nmove for k in 1..4 -> n - k", vec![far..=far + 9]);
    assert!((far..=far + 9).all(|heap| survivor.get(&State::new(heap.into())) == Some(heap % 5)));
}

#[test]
fn moves_to_a_value_are_the_evaluator_s() {
    let mut answered = 0;
    for mut rng in seeds(400) {
        let count = rng.usize(1..=2);
        let text = match count {
            1 => shapes::heap(&mut rng),
            _ if rng.bool() => shapes::rays(&mut rng, count),
            _ => with_a_slide(&mut rng, count),
        };
        let (rules, budget) = (parse(&text.replace("move ", "move \"a move {1 + 1}\" ")), Budget::new());
        let fields = (0..count).map(|_| Value::from(rng.i64(64..80)));
        let (mut evaluator, mut engine) =
            (Evaluator::new(&rules, &budget), bouton_kernels::engine(&rules).unwrap());
        let Some(from) = evaluator.position(Value::from_fields(fields)).unwrap().map(State::new) else {
            continue;
        };
        let (measure, value) = if rules.allow_grundy().is_ok() && rng.bool() {
            (Measure::Grundy, rng.i64(0..3))
        } else {
            (Measure::Outcome, -1)
        };
        let request =
            MovesTo { from: &from, measure, value: &value.into(), labelled: true, limit: rng.usize(1..9) };
        let Some(found) = engine.moves_to(&request, Effort::Full, &budget).unwrap().answer() else {
            continue;
        };
        let mut plain = Vec::new();
        let keep = |choice: Move| {
            let is_wanted =
                engine.value(measure, &choice.to, Effort::Full, &budget)?.answer() == Some(value.into());
            plain.extend(is_wanted.then_some(choice));
            Ok(ControlFlow::Continue(()))
        };
        evaluator.for_each_move(&from, true, keep).unwrap();
        plain.truncate(request.limit);
        assert_eq!(found, plain, "{text}");
        answered += 1;
    }
    assert!(answered > 80, "only {answered} were answered");
}
