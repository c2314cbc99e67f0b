use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::any;
use bouton_inventions::numbers::Writer;
use bouton_inventions::wasteful::wasteful_rules;
use bouton_numeric::Backend;
use bouton_rules::{ErrorKind, Evaluator, Int, Result, Rules, State, Value};
use bouton_solve::{Effort, Engine, Measure, Region, Reply, Search};

use crate::{BACKENDS, rules};

fn measures(rules: &Rules) -> Vec<Measure> {
    match (rules.is_scoring(), rules.allow_grundy().is_ok()) {
        (true, _) => vec![Measure::Score],
        (_, true) if rules.splits() => vec![Measure::Grundy],
        (_, true) => vec![Measure::Outcome, Measure::Depth, Measure::Grundy],
        _ => vec![Measure::Outcome, Measure::Depth],
    }
}

/// The state in a cell of a region, if the cell means anything and has a position in it.
fn state_at(rules: &Rules, region: &Region, index: usize) -> Result<Option<State>> {
    let (fields, turn) = region.coordinates(index);
    let written = Value::from_fields(fields.into_iter().map(Value::from));
    let position = Evaluator::new(rules, &Budget::new()).position(written.clone())?;
    Ok(position.filter(|position| *position == written).map(|position| State { position, turn }))
}

/// The plain value, which for the depth of a draw is none.
fn plain(search: &mut Search, measure: Measure, state: &State) -> Result<Option<Int>> {
    let budget = Budget::new();
    let is_draw = measure == Measure::Depth && search.solve(Measure::Outcome, state, &budget)?.is_zero();
    if is_draw { Ok(None) } else { search.solve(measure, state, &budget).map(Some) }
}

/// Compares single values, and then a table. Returns how many answers there were, and how many the plain search had.
fn compare(
    rules: &Arc<Rules>,
    region: &Region,
    backend: Backend,
    search: &mut Search,
    text: &str,
) -> [usize; 2] {
    let (budget, mut counts) = (Budget::new(), [0; 2]);
    let size = region.size().unwrap();
    let mut engine = backend
        .engine(&bouton_rewording::reworded(rules).map_or(rules.clone(), |reworded| reworded.rules))
        .unwrap();
    for measure in measures(rules) {
        // One losing option settles an outcome, so only one of the two may come upon an error elsewhere.
        let may_miss_errors = measure == Measure::Outcome || measure == Measure::Depth;
        for index in [size / 7, size / 2, size - 1] {
            let Ok(Some(state)) = state_at(rules, region, index) else { continue };
            let (expected, context) =
                (plain(search, measure, &state), format!("{backend:?} {measure:?} {state:?}\n{text}"));
            counts[1] += usize::from(matches!(expected, Ok(Some(_))));
            match (engine.value(measure, &state, Effort::Full, &budget), expected) {
                (Ok(Reply::Answer(found)), Ok(expected)) => {
                    assert_eq!(Some(found), expected, "{context}");
                    counts[0] += 1;
                }
                (Ok(Reply::Answer(_)), Err(error)) => assert!(may_miss_errors, "{error}\n{context}"),
                (Err(error), expected) => {
                    assert!(error.kind() == ErrorKind::Loops && expected.is_err(), "{error}\n{context}")
                }
                _ => {}
            }
        }
        let Reply::Answer(table) = engine.table(measure, region, Effort::Full, &budget).unwrap() else {
            continue;
        };
        assert!(table.region.covers(region));
        for index in (0..table.region.size().unwrap()).take(4 * size) {
            let context =
                || format!("{backend:?} {measure:?} table at {:?}\n{text}", table.region.coordinates(index));
            let state = state_at(rules, &table.region, index);
            let expected = match state
                .and_then(|state| state.map_or(Ok(None), |state| plain(search, measure, &state)))
            {
                Err(_) if may_miss_errors || rules.unordered => continue,
                expected => expected.unwrap_or_else(|error| panic!("{error}\n{}", context())),
            };
            assert_eq!(table.cells.get(index).map(Int::from), expected, "{}", context());
        }
    }
    counts
}

#[test]
fn random_rules_agree_with_the_plain_search() {
    let (mut answered, mut answerable) = (0, 0);
    for seed in 0..300 {
        let mut writer = Writer::new(seed);
        let fields = writer.random.usize(1..=3);
        let most = [90, 11, 4][fields - 1];
        let text = writer.rules(fields, most);
        let rules = rules(&text);
        let low = writer.random.i64(-1..=1);
        let region = Region { ranges: vec![low..=most; fields], turns: rules.sides.len().max(1) as u8 };
        let mut search = Search::new(&rules);
        for backend in BACKENDS {
            let counts = compare(&rules, &region, backend, &mut search, &text);
            (answered, answerable) = (answered + counts[0], answerable + counts[1]);
        }
    }
    assert!(answered * 10 > answerable * 9, "only {answered} of {answerable} were answered");
}

#[test]
fn reworded_rules_agree_with_the_plain_search() {
    let (mut answered, mut answerable) = (0, 0);
    for seed in 0..60 {
        let (text, region) = (wasteful_rules(seed), Region { ranges: vec![0..=40, 1..=3], turns: 1 });
        let (rules, backend) = (rules(&text), BACKENDS[seed as usize % 2]);
        let counts = compare(&rules, &region, backend, &mut Search::new(&rules), &text);
        (answered, answerable) = (answered + counts[0], answerable + counts[1]);
    }
    assert!(answered * 10 > answerable * 9, "only {answered} of {answerable} were answered");
}

/// Residue classes, and tests of the counter alone, whose results are kept.
#[test]
fn sifted_loops_agree_with_the_plain_search() {
    for (line, backend) in itertools::iproduct!(
        [
            "for k in 1..p if k % 3 != q -> (p - k, q)",
            "for k in q..p - 1 if k % 4 in {0, q} or (p - k) % 6 == 1 -> (k, 2 - q)",
            "for k in reversed(2..p) with h = (3 * k + q) // 6 if k % 2 == 0 or k < 9 -> (p - h, q)",
            "for k in 2..p + 400 if p % k != q -> (p // k - 1, q)",
            "for k in 1..3 * p if (p - k) % 32 < 3 or (k + q) // 50 == 1 -> (p - 1 - 2 * (k % 64), q)",
            "for u in p - 3..p + 1, v in reversed(q - 1..q + 1) if (u - p) * (v - q) == 2 or u == p - 1 -> (u, v % 3)",
            "for k in 2..p if p % k == 0 -> parts([(p // k, q)] * (k - q - 2))",
            "for k in 1..p // 9 -> parts((k, q) for _ in 3..p % k)",
            "for k in 2..p - q if is_prime(k) -> (p - k, k % 3)",
            "for j in [2, 3], k in 1..p if is_power(k, j) and k != q -> (p - k, j - 1)",
            "for k in 2..p + q -> (p // k, q)",
            "for e in 0..70 with d = p // (q + 2)**e % 3 if 3^e > q and p % 2^e != 1 -> (p - d - 1, q)",
            "for e in 0..45 if (q * 5)**e <= p or p == 5^e -> (p - e - 1, q)",
            "for k in [2^e for e in 0..90] -> (p - k, q)",
            "for k in 1..p if 7 // (k - 150) < 1 and bit_and(k, 5) == 1 -> (p - k, q)",
        ],
        BACKENDS
    ) {
        let text = format!("position p, q\nmove {line}");
        let (rules, region) = (rules(&text), Region { ranges: vec![0..=170, 0..=2], turns: 1 });
        let [answered, answerable] = compare(&rules, &region, backend, &mut Search::new(&rules), &text);
        assert!(answered >= answerable && answered > 0, "{text}");
    }
}

#[test]
fn a_census_agrees_with_the_plain_one() {
    let symmetric = "position p, q, r\nmove for k in 1..2 -> (p - k, q, r)\nmove for k in 1..2 -> (p, q - k, r)\nmove -> (p, q, r - 1)";
    let (budget, mut counted) = (Budget::new(), 0);
    for text in (0..60).map(|seed| Writer::new(seed).rules(3, 4)).chain([symmetric.into()]) {
        let rules = rules(&text);
        let Ok(start) = Evaluator::new(&rules, &budget).state(&[3, 4, 2].map(Value::from)) else { continue };
        if let Some(census) = bouton_numeric::engine(&rules).unwrap().census(&start, &budget).unwrap() {
            assert_eq!(Some(census), Search::new(&rules).census(&start, &budget).unwrap(), "{text}");
            assert!(text != symmetric || census.up_to_symmetry < census.positions);
            counted += 1;
        }
    }
    assert!(counted > 20);
}

/// Tables so large that the holes of a sweep are analysed all together, with moves that are steps and that are not.
#[test]
fn whole_tables_of_loops_agree_with_the_plain_search() {
    let chase = "sides mouse, cat\nposition p, q where max(p, q) < 40\nreach p == q to cat\nreach p == 0 to mouse\n\
        move if turn == mouse for k in [-1, 1] -> (p + k, q)\nmove if turn == cat for k in [-2, 1] -> (p, q + k)";
    let doubling = "position p, q where q < 40\nreach p >= 40 to lose\nreach p + q == 9 to win\nreach p == 33 to draw\n\
        move -> (5 * p, q)\nmove if q % 3 > 0 -> (p - 1, q * q % 40)\nmove if p % 2 == 1 -> (p - 2, q + 1)";
    let torus = "sides mouse, cat\nposition p, q where max(p, q) < 40 and p + q != 17\nreach p == q to cat\nreach q > 2 * p + 30 to draw\n\
        move if turn == mouse for k in [0, 1] -> ((p + k) % 40, q)\nmove if turn == cat for k in [-3, 1, 2] -> (p, (q + k) % 40)\n\
        move if 5 < q < 12 and p == 9 -> (p - 1, q + 29)";
    for (text, backend) in itertools::iproduct!([chase, doubling, torus], BACKENDS) {
        let rules = rules(text);
        let region = Region { ranges: vec![0..=39; 2], turns: rules.sides.len().max(1) as u8 };
        let [answered, answerable] = compare(&rules, &region, backend, &mut Search::new(&rules), text);
        assert!(answered == answerable && answered > 0);
    }
}

/// Rules with some of these lines on a square, each compared on both back ends.
fn compare_mixtures(lines: &[&str], side: i64, cases: u64) {
    let (mut answered, mut answerable) = (0, 0);
    for seed in 0..cases {
        let mut random = bouton_inventions::seeded(seed);
        let chosen =
            lines.iter().filter(|_| random.u8(..3) == 0).fold(String::new(), |text, line| text + "\n" + line);
        let text = format!(
            "position p, q where max(p, q) <= {side} and p * q != 6\nmove if q % 7 == 3 -> (p, q - 1){chosen}"
        );
        let (rules, region) = (rules(&text), Region { ranges: vec![0..=side; 2], turns: 1 });
        let (region, mut search) =
            (Region { turns: rules.sides.len().max(1) as u8, ..region }, Search::new(&rules));
        for backend in BACKENDS {
            let counts = compare(&rules, &region, backend, &mut search, &text);
            (answered, answerable) = (answered + counts[0], answerable + counts[1]);
        }
    }
    assert!(answered * 10 > answerable * 9, "only {answered} of {answerable} were answered");
}

#[test]
fn boards_with_loops_agree_with_the_plain_search() {
    let lines = [
        "move if (p + q) % 3 == 0 -> (p + 1, q)",
        "move if p % 4 > 0 for k in [-1, 2] -> (p, q + k)",
        "move if p * q % 5 == 1 -> (p - 1, (q + 9) % 20)",
        "move if q % 2 == 0 for k in 1..p % 4 -> (p - k, q + k)",
        "move if p % 5 == 2 -> (q, 2 * p)",
        "move if p < 9 or q > p for (i, j) in [(1, -3), (-1, 1)] -> (p + i, (q + j) % 22)",
        "move if p + q == 37 -> (p, 1 // (p - 19))",
        "reach p == 17 and q % 2 == 0 to draw",
        "reach p + q == 5 to lose",
        "reach p == q to win",
        "reach p + q >= 38 to win",
        "misere",
        "sides left, right\nmove if turn == left and q > 9 -> (p - 2, q)",
    ];
    compare_mixtures(&lines, 21, 24);
}

/// Runs that grow at either end, that slide, and that share an end but not a direction.
#[test]
fn long_runs_agree_with_the_plain_search() {
    let lines = [
        "move if q % 3 > 0 for k in 1..p -> (p - k, q)",
        "move if p % 2 == 0 for k in 0..q - 2 -> (p, k)",
        "move for k in 1..min(p, q) // 2 -> (p - k, q - 2 * k)",
        "move for k in 1..p - 1 -> (k, p - k - 1)",
        "move if p > 0 for k in q // 3..q -> (p - 1, k)",
        "move for k in 1..p // (q % 3 + 1) -> (p - k * (q % 3 + 1), q % 2)",
        "move for k in 1..40, (i, j) in [(1, 2), (3, 0)] if k < 9 or 2 * k == p -> (p - i * k, q - j * k)",
        "move for k in 1..p with r = if k < q then q - k else abs(20 - k) -> (p - k, max(r, 3))",
        "let cut(h) = {(k, min(q, h - k)) for k in 0..h - 1}\nmove for to in cut(p) + cut(p // 2) if to != (4, 4) -> to",
        "move for k in reversed(1..p) if k * q <= 3 * p and (k, q) > (2, 9) and k % 3 > 0 -> (p - k, q)",
        "move for k in [1, 4..q] if not k in p..p + 9 and 1 // (k + p - 77) < 2 -> (p, q - k)",
        "reach p == 4 and q % 5 == 0 to draw",
        "misere",
    ];
    compare_mixtures(&lines, 40, 10);
    let sliding =
        "position n\nmove for k in 1..n // 3 -> n - k\nmove if n % 97 == 0 for k in n // 2..n - 9 -> k";
    for (text, backend) in
        itertools::iproduct!([sliding.into(), format!("{sliding}\nreach n == 500 to draw")], BACKENDS)
    {
        let (rules, region) = (rules(&text), Region { ranges: vec![0..=1300], turns: 1 });
        let [answered, answerable] = compare(&rules, &region, backend, &mut Search::new(&rules), &text);
        assert!(answered == answerable && answered > 0);
    }
}

#[test]
fn slices_of_a_list_agree_with_the_plain_search() {
    let games = [
        "position row: int list\nmove if row != [] -> row[1:] scoring row[0]\nmove if row != [] -> row[:-1] scoring sum(row[:-1])",
        "position row: int list\nmove if row != [] for (x, rest) in [(row[0], row[1:]), (row[-1], row[:-2])] if x != 7 -> rest scoring x",
        "position row: int list\nmove if row != [] for i in {0, len(row) - 1} -> row[:i] + row[i + 1:] scoring row[i]",
        "let without(r, i) = r[:i] + r[i + 1:]\nposition row: int list\nmove if row != [] for i in [0, len(row) - 1] -> without(row, i) scoring row[i]",
        "position row: int list\nmove for i in 0..len(row) - 1 if row[i] % 3 == 0 -> row[:i] & row[i + 1:]",
        "position n, row: int list where len(row) != 3\nlet rest = sum(row)\nreach rest % 7 == 0 to lose\n\
         move for k in 1..n + 1 -> (k % 3, row[k:-n - 1])\nmove if n > 0 -> if len(row) > 9 then (n - 1, row) else (0, row[-4:99])",
    ];
    let (budget, mut random) = (Budget::new(), bouton_inventions::seeded(1));
    for (text, backend) in itertools::iproduct!(games, BACKENDS) {
        let rules = rules(text);
        let (mut engine, mut search) = (backend.engine(&rules).unwrap(), Search::new(&rules));
        for _ in 0..4 {
            let items: Vec<Value> = (0..40).map(|_| random.i64(-50..50).into()).collect();
            for (measure, stretch) in itertools::iproduct!(measures(&rules), [0..40, 1..40, 3..35]) {
                let fields = [2.into(), Value::list(items[stretch].to_vec())];
                let state = State::new(Value::from_fields(fields[2 - rules.fields.len()..].to_vec()));
                let found = engine.value(measure, &state, Effort::Full, &budget).unwrap();
                assert_eq!(found.answer(), plain(&mut search, measure, &state).unwrap(), "{state:?}\n{text}");
            }
        }
    }
}

#[test]
fn short_lists_agree_with_the_plain_search() {
    let games = [
        "position n, row: list\nmove for i in 1..len(row) - 1, k in 1..min(row[i], n) -> (n, updated(updated(row, i, row[i] - k), i - 1, row[i - 1] + k))",
        "position row: list where row[0] != 5\nmove for i in 0..len(row) - 1, k in 1..row[i] -> sorted(row[:i] + [row[i] - k] + row[i + 1:])\nmisere",
        "position row: int list where min(row) > -3\nlet top = max(row)\nmove for k in 1..top -> reversed([x - k for x in row]) scoring row[-1] % 3",
    ];
    let budget = Budget::new();
    let state = |rules: &Rules, items: &[i64]| {
        let fields = [3.into(), Value::list(items.iter().map(|&item| item.into()))];
        State::new(Value::from_fields(fields[2 - rules.fields.len()..].to_vec()))
    };
    for (text, backend) in itertools::iproduct!(games, BACKENDS) {
        let rules = rules(text);
        let (mut engine, mut search) = (backend.engine(&rules).unwrap(), Search::new(&rules));
        for (measure, items) in
            itertools::iproduct!(measures(&rules), [&[40][..], &[3, 33], &[2, 32, 4], &[1, 2, 3]])
        {
            let state = state(&rules, items);
            let found = engine.value(measure, &state, Effort::Full, &budget).unwrap();
            assert_eq!(found.answer(), plain(&mut search, measure, &state).unwrap(), "{state:?}\n{text}");
        }
    }
    let middle = rules("position row: list\nmove if len(row) > 27 for i in [0, 1] -> row[:i] + row[i + 1:]");
    let found = bouton_numeric::engine(&middle).unwrap().value(
        Measure::Grundy,
        &state(&middle, &[1; 30]),
        Effort::Full,
        &budget,
    );
    assert_eq!(found.unwrap(), Reply::Declined);
    for target in ["[row[0] - 1]", "{row[0] - 1, row[1]}"] {
        let rules = rules(&format!("position row: list\nmove if len(row) > 1 -> {target}"));
        let mut engine = bouton_numeric::engine(&rules).unwrap();
        let found = engine.value(Measure::Outcome, &state(&rules, &[40, 40]), Effort::Full, &budget);
        assert_eq!(found.unwrap(), Reply::Declined);
    }
}

#[test]
fn sets_of_coins_agree_with_the_plain_search() {
    let (budget, mut answered) = (Budget::new(), 0);
    for (seed, mut random) in bouton_inventions::seeds(24).enumerate() {
        let test = any!(&mut random; "x not in coins", "all(y not in coins for y in x..c - 1)", "x + 9 > c",
            "not {{x, x + 1}} <= coins + {{4}} and x not in coins and max(coins) != x + 5");
        let target = any!(&mut random; "coins - {{c}} + {{x}}", "coins + {{x}} - {{c}}");
        let more = any!(&mut random; "", "where sum(coins) != 30", "\nmisere", "\nreach coins - {{0}} <= {{1..5}} to lose");
        let text = format!(
            "position coins: set {more}\nmove for c in coins, x in c - 12..c - 1 if {test} -> {target}"
        );
        let coins = [random.i64(0..6), random.i64(0..9), 33].map(Value::from);
        let (rules, state) = (rules(&text), State::new(Value::set(coins)));
        let (mut engine, mut search) = (BACKENDS[seed % 2].engine(&rules).unwrap(), Search::new(&rules));
        for measure in measures(&rules) {
            if let Reply::Answer(found) = engine.value(measure, &state, Effort::Full, &budget).unwrap() {
                assert_eq!(Some(found), plain(&mut search, measure, &state).unwrap(), "{state:?}\n{text}");
                answered += 1;
            }
        }
    }
    assert!(answered > 20, "only {answered} were answered");
}

#[test]
fn the_winning_move_of_a_billion_is_found_at_the_end_of_its_run() {
    let text = "position a, b\nmove for k in 1..a if k * b <= a -> (b, a - k * b)\nreach b == 0 to win";
    assert_eq!(value(text, Measure::Outcome, &[1_836_311_903, 1_134_903_170]), Reply::Answer((-1).into()));
    assert_eq!(value(text, Measure::Outcome, &[2_147_483_647, 2]), Reply::Answer(1.into()));
}

#[test]
fn a_table_keeps_what_was_solved_before_it_was_made() {
    let rules =
        rules("position n\nmove if n < 100 -> n\nmove if n == 100 -> 3 * 10^6\nmove if n > 101 -> n - 1");
    let (mut engine, region) =
        (bouton_numeric::engine(&rules).unwrap(), Region { ranges: vec![0..=100], turns: 1 });
    let table =
        engine.table(Measure::Outcome, &region, Effort::Full, &Budget::new()).unwrap().answer().unwrap();
    let leads: Vec<_> = (0..=100).map(|n| table.get(&State::new(n.into()))).collect();
    assert_eq!(leads, [vec![Some(0); 100], vec![Some(-1)]].concat());
}

fn value(text: &str, measure: Measure, fields: &[i64]) -> Reply<Int> {
    let state = State::new(Value::from_fields(fields.iter().map(|&field| field.into())));
    bouton_numeric::engine(&rules(text))
        .unwrap()
        .value(measure, &state, Effort::Full, &Budget::new())
        .unwrap()
}

#[test]
fn cells_widen_as_values_grow() {
    let text = "position n\nmove for k in 1..n -> n - k";
    assert_eq!(value(text, Measure::Grundy, &[3000]), Reply::Answer(3000.into()));
    assert_eq!(
        value("position n\nmove -> n - 1", Measure::Depth, &[3_000_000]),
        Reply::Answer(3_000_000.into())
    );
    let text = "position n\nmove -> n - 1 scoring if n % 2 == 0 then 10^6 else 0";
    assert_eq!(value(text, Measure::Score, &[100_000]), Reply::Answer(50_000_000_000_i64.into()));
}

#[test]
fn an_error_that_play_cannot_reach_changes_nothing() {
    let text = "position n\nmove if 1 // (n - 1001) < 5 -> n - 2";
    assert_eq!(value(text, Measure::Depth, &[2_000_000]), Reply::Answer(1_000_000.into()));
    assert_eq!(value(text, Measure::Depth, &[2_000_001]), Reply::Declined);
}

#[test]
fn overflow_is_declined() {
    assert_eq!(value("position n\nmove -> n * n", Measure::Grundy, &[2]), Reply::Declined);
}

#[test]
fn a_finite_win_is_found_beside_endless_play() {
    let text = "position n\nmove if n % 2 == 0 -> n + 2\nmove if n == 2 -> 9\nmove if n % 2 == 1 -> n - 2";
    assert_eq!(value(text, Measure::Outcome, &[2]), Reply::Answer(1.into()));
}

#[test]
fn misere_sums_are_solved_whole() {
    let rules = rules("position n\nmove for k in 1..n -> n - k\nmisere");
    let (mut engine, budget) = (bouton_numeric::engine(&rules).unwrap(), Budget::new());
    for (heaps, lead) in [([1, 1, 1], -1), ([0, 1, 1], 1), ([17, 40, 57], -1), ([17, 40, 58], 1)] {
        let state = State::new(Value::sum(heaps.map(Value::from)));
        assert_eq!(
            engine.value(Measure::Outcome, &state, Effort::Full, &budget).unwrap(),
            Reply::Answer(lead.into())
        );
    }
}
