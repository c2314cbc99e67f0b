use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::{any, seeds};
use bouton_rules::{Evaluator, Fold, Int, Node, Oracle, Question, Result, Rules, State, Value};
use bouton_solve::{Effort, Engine, Measure, Region, Reply, Search, Solver, Table};
use fastrand::Rng;

use crate::parse;

struct Plain {
    search: Search,
    tables: Option<Box<dyn Engine>>,
}

impl Plain {
    fn new(rules: &Arc<Rules>) -> Self {
        Self { search: Search::new(rules), tables: bouton_kernels::engine(rules) }
    }
}

impl Solver for Plain {
    fn value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        let mut parts = state.position.parts().iter().map(|part| State::new(part.clone()));
        parts.try_fold(Int::ZERO, |sum, part| Ok(&sum ^ &self.search.solve(measure, &part, budget)?))
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        self.tables
            .as_mut()
            .map_or(Ok(Reply::Declined), |engine| engine.table(measure, region, effort, budget))
    }
}

impl Oracle for Plain {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        let nimber = self.value(Measure::Grundy, state, budget)?;
        Ok(if question == Question::Grundy {
            nimber.into()
        } else {
            Value::Bool(nimber.is_zero() == (question == Question::Loses))
        })
    }
}

fn folded(rules: &Arc<Rules>, question: &str, modulus: Option<&Int>) -> Option<Int> {
    let body = rules.expression(question, &[]).unwrap_or_else(|error| panic!("{question}\n{error}"));
    let Node::Builtin(function, items) = &body.expr.node else { panic!("a fold") };
    let fold = Fold { function: *function, items: &items[0], locals: &[], modulus };
    let reply =
        bouton_kernels::folder(rules).fold(&fold, &mut Plain::new(rules), Effort::Full, &Budget::new());
    reply.unwrap().answer().map(|count| count.int().unwrap().clone())
}

const NIM: &str = "position n\nmove for k in 1..n -> n - k";
const TAKE_OR_SPLIT: &str =
    "position n\nmove for k in {1, 2, 4, 9} -> n - k\nmove for k in 1..n // 2 -> k & n - k";
const COPRIME: &str = "position n\nmove for k in 1..n if gcd(k, n) == 1 -> n - k";

fn question(rng: &mut Rng) -> String {
    let (l, size, v) = (rng.i32(0..4), rng.u8(0..5), rng.u8(0..9));
    let (h, g) = (l + rng.i32(-1..9), rng.u8(3..12));
    let pool = any!(rng; "{l}..{h}", "{l}..{h}", "[3, {l}, {h}, 3, 7]", "{{1, {g}, 6}}");
    let (sum, clauses) = if rng.bool() {
        let draw = any!(rng; "tuples({pool}, {size})", "multisets({pool}, {size})", "subsets({pool}, {size})", "subsets({pool})", "partitions({h})");
        (
            any!(rng; "parts(r)", "parts(r)", "parts(r) & {g}", "parts(r) & parts(r)"),
            any!(rng; "r in {draw}", "r in {draw}, z in 1..3"),
        )
    } else {
        let sum = any!(rng; "a & b & c", "c & a & b", "a, b, c", "a & b & c & {g}", "parts([a, b, c])", "a & b", "a & 2 * b & c", "a & b & c & a");
        (
            sum,
            any!(rng; "a in {l}..{h}, b in {pool}, c in 0..{g}", "a in {l}..{h}, b in a..{h}, c in b..{h}", "c in {l}..{h}, b in {l}..c, a in {l}..b",
            "a in {l}..{h}, b in a + 1..{h}, c in b + 1..{h}", "a in {l}..{h}, b in {l}..{h}, c in {l}..{h} if a < b < c", "a in {l}..{h}, b in a..{g}, c in b..{g}",
            "a in {l}..{h}, b in {l}..{g}, c in 0..{h} if c >= b and a <= b", "a in {l}..{h}, b in a + 1..{h}, c in b..{h}", "a in {l}..{h}, b in a..{h}, c in {pool}",
            "(a, b, c) in multisets({pool}, 3)", "a in {l}..{g} if is_prime(a) for b in {l}..{h}, c in {l}..b - 1", "a in {l}..{h}, b in a..a + 2, c in b..{h}",
            "a in {l}..{h}, b in a..{h}, c in a..{h}"),
        )
    };
    let test = any!(rng; "loses({sum})", "wins({sum})", "not loses({sum})", "grundy({sum}) == {v}", "{v} != grundy({sum})", "grundy({sum}) > 0");
    any!(rng; "count({test} for {clauses})", "sum(1 for {clauses} if {test})", "len([1 for {clauses} if {test}])")
}

#[test]
fn counts_equal_the_plain_ones() {
    let games =
        [NIM, TAKE_OR_SPLIT, COPRIME, "position n where n != 2\nmove for k in 1..3 -> n - k"].map(parse);
    let mut answered = 0;
    for mut rng in seeds(1000) {
        let (rules, question, budget) = (&games[rng.usize(..games.len())], question(&mut rng), Budget::new());
        let Some(count) = folded(rules, &question, None) else { continue };
        let body = rules.expression(&question, &[]).unwrap();
        let plain = Evaluator::new(rules, &budget).with_oracle(&mut Plain::new(rules)).evaluate(&body, &[]);
        assert_eq!(plain.ok(), Some(count.clone().into()), "{question} in {}", rules.span.text());
        let modulus = Int::from(rng.u8(1..=100));
        assert_eq!(
            folded(rules, &question, Some(&modulus)),
            Some(count.div_mod(&modulus).unwrap().1),
            "{question} % {modulus}"
        );
        answered += 1;
    }
    assert!(answered > 500, "only {answered} were answered");
}

#[test]
fn counts_over_boxes_equal_the_plain_ones() {
    let games = [
        "move for k in {2, 3} -> (x - k, y)\nmove for k in 2..y -> (x, y - k)",
        "move for k in 1..3 -> (x - k, y)\nmove -> (x - 1, y - 1)",
    ];
    let games = games.map(|moves| parse(&format!("position x, y\n{moves}")));
    for mut rng in seeds(60) {
        let (rules, l, h, v) = (&games[rng.usize(..2)], rng.u8(0..3), rng.u8(2..5), rng.u8(0..4));
        let pool = any!(&mut rng; "[(x, y) for x in {l}..{h}, y in 0..3]", "[(y, x) for x in {l}..{h}, y in 1..6]",
            "[(x, y) for x in {l}..{h}, y in 0..x]", "[(x, x) for x in {l}..{h}, y in 0..2]");
        let sums = any!(&mut rng; "parts(r)) == {v} for r in tuples({pool}, 2)", "parts(r)) == {v} for r in subsets({pool}, 2)",
            "parts(r)) == {v} for r in multisets({pool}, 2)", "(a, b) & (c, d)) == {v} for a in {l}..{h}, b in 0..4, c in 1..5, d in 2..{h}");
        let question = format!("count(grundy({sums})");
        let (body, budget) = (rules.expression(&question, &[]).unwrap(), Budget::new());
        let plain = Evaluator::new(rules, &budget).with_oracle(&mut Plain::new(rules)).evaluate(&body, &[]);
        assert_eq!(plain.ok(), folded(rules, &question, None).map(Value::from), "{question}");
    }
}

#[test]
fn folds_over_losses_equal_the_plain_ones() {
    let rules = parse(
        "position a, b\nmove for k in 1..a + b, (i, j) in [(1, 0), (0, 1), (2, 1)] -> (a - i * k, b - j * k)",
    );
    let (mut engine, mut plain, budget) =
        (bouton_kernels::engine(&rules).unwrap(), Plain::new(&rules), Budget::new());
    let mut answered = 0;
    for mut rng in seeds(150) {
        let (rng, n) = (&mut rng, 300);
        let (l, h) = (rng.i32(-1..4), rng.u8(8..14));
        let loops = any!(rng; "x in {l}..{h}, y in 0..{n}", "y in {l}..{n}, x in 0..min(y, {h})", "x in 0..{h}, y in x // 2..{n} - 20 * x",
            "x in 0..{h}, y in 1..{n} if {l} < x <= y + 1", "x in 0..{h} if 2 * x >= 5 for y in max(x, 3)..{n}", "x in 0..{h}, y in 0..{n} if x != 3");
        let test = any!(rng; "loses(x, y)", "loses((x, y))", "not wins(x, y)", "loses(x, y) and x % 2 == 0", "loses(x, y) and 9 // (x - 3) > 0");
        let question = any!(rng; "count({test} for {loops})", "sum(x * y for {loops} if {test})", "list((x, y) for {loops} if {test})",
            "max(y - z for {loops} if {test} for z in 1..x)");
        let body = rules.expression(&question, &[]).unwrap();
        let Node::Builtin(function, items) = &body.expr.node else { panic!("a fold") };
        let fold = Fold { function: *function, items: &items[0], locals: &[], modulus: None };
        let Some(value) = engine.fold(&fold, Effort::Full, &budget).unwrap().answer() else { continue };
        let expected = Evaluator::new(&rules, &budget).with_oracle(&mut plain).evaluate(&body, &[]);
        assert_eq!(Some(value), expected.ok(), "{question}");
        answered += 1;
    }
    assert!(answered > 60, "only {answered} were answered");
}

/// The expected counts are those of Project Euler's problems 409, 560 and 888.
#[test]
fn counts_too_large_to_list() {
    let count = |game, question, modulus: i64| {
        folded(&parse(game), question, Some(&modulus.into())).and_then(|count| count.to_i64()).unwrap()
    };
    let prime = 1_000_000_007;
    let sets = count(NIM, "count(wins(parts(s)) for s in subsets(1..2^100 - 1, 100))", prime);
    assert_eq!((1..=100).fold(sets, |count, place| count * place % prime), 384_777_056);
    assert_eq!(count(COPRIME, "count(loses(parts(r)) for r in tuples(1..999, 1000))", prime), 954_021_836);
    assert_eq!(
        count(TAKE_OR_SPLIT, "count(loses(parts(r)) for r in multisets(1..12491249, 1249))", 912_491_249),
        227_429_102
    );
}

#[test]
fn the_most_partitions_are_counted_exactly() {
    // Each heap is worth 0, so every partition is lost.
    let (rules, budget) = (parse("position n\nmove if false -> n"), Budget::new());
    let all = rules.expression("len(partitions(1300))", &[]).unwrap();
    let all = Evaluator::new(&rules, &budget).evaluate(&all, &[]).ok();
    assert_eq!(folded(&rules, "count(loses(parts(p)) for p in partitions(1300))", None).map(Value::Int), all);
}

#[test]
fn a_periodic_game_is_tallied_by_its_period() {
    // Each of the five values is that of a fifth of the heaps, and two heaps lose when theirs are equal.
    let survivor = parse("position n\nmove for k in 1..4 -> n - k");
    let count = folded(&survivor, "count(loses(a & b) for a in 3..10^18 + 2, b in 1..10^18)", None);
    assert_eq!(count, Some((10u128.pow(36) / 5).into()));
}
