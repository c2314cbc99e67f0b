//! The plain search against the definitions, on random game graphs.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::seeded;
use bouton_rules::{ErrorKind, Rules, Settings, State, Value};
use bouton_solve::{Census, Effort, Engine, Measure, MisereSums, PartisanValues, Search};
use fastrand::Rng;
use itertools::Itertools;

fn parse(text: &str) -> Arc<Rules> {
    Arc::new(Rules::parse("test", text, &Settings::default(), &Budget::new()).unwrap())
}

fn solve(search: &mut Search, measure: Measure, position: impl Into<Value>) -> Result<i64, ErrorKind> {
    let value = search.solve(measure, &State::new(position.into()), &Budget::new());
    value.map(|value| value.to_i64().unwrap()).map_err(|error| error.kind())
}

/// The outcome and depth of each node, found by asking who can force the end in 0, 1, 2, … moves.
fn by_rounds(graph: &[Vec<(usize, u8)>], drawn: usize, stuck: i64) -> Vec<(i64, i64)> {
    let mut known = graph
        .iter()
        .enumerate()
        .map(|(n, moves)| (if moves.is_empty() && n != drawn { stuck } else { 0 }, 0))
        .collect_vec();
    for depth in 1..=graph.len() as i64 {
        let before = known.clone();
        for n in (0..graph.len()).filter(|&n| n != drawn && before[n].0 == 0) {
            let leads =
                graph[n].iter().map(|&(to, again)| if again == 1 { before[to].0 } else { -before[to].0 });
            known[n] = (leads.max().unwrap(), depth);
        }
    }
    known
}

#[test]
fn outcomes_and_depths_follow_the_definition_also_with_loops() {
    let mut random = seeded(1);
    for round in 0..300 {
        let (size, misere) = (if round % 30 == 0 { 900 } else { 12 }, random.bool());
        let mut moves = |n: usize| {
            let count = if random.u8(..8) == 0 { 0 } else { random.usize(1..4) };
            let mut to = || ((n + size + 1 - random.usize(..5)) % size, u8::from(random.u8(..6) == 0));
            (0..count).map(|_| to()).collect_vec()
        };
        let graph = (0..size).map(&mut moves).collect_vec();
        let text = format!(
            "let graph = {graph:?}\nposition n\nmove for (m, twice) in graph[n] -> m again if twice == 1\nreach n == 3 to draw"
        );
        let mut search = Search::new(&parse(&format!("{text}\n{}", if misere { "misere" } else { "" })));
        let expected = by_rounds(&graph, 3, if misere { 1 } else { -1 });
        for n in (0..12).map(|_| random.usize(..size)) {
            assert_eq!(solve(&mut search, Measure::Outcome, n), Ok(expected[n].0), "{n} in {text}");
            if expected[n].0 != 0 {
                assert_eq!(solve(&mut search, Measure::Depth, n), Ok(expected[n].1), "{n} in {text}");
            }
        }
    }
}

#[test]
fn a_finite_search_settles_an_endless_game() {
    let mut search = Search::new(&parse(
        "position n\nmove -> n + 100\nmove if n < 9 -> n + 1\nreach n == 1 or n == 109 to win",
    ));
    assert_eq!(solve(&mut search, Measure::Outcome, 0), Ok(1));
    assert_eq!(solve(&mut search, Measure::Depth, 9), Ok(1));
    let budget = Budget::new().with_time(std::time::Duration::from_millis(20));
    let unsettled = search.solve(Measure::Outcome, &State::new(2.into()), &budget);
    assert!(matches!(unsettled.unwrap_err().kind(), ErrorKind::Stopped(_)));
}

#[test]
fn a_deep_game_needs_no_deep_stack() {
    let mut search = Search::new(&parse("position n\nmove -> n - 1"));
    let values = [Measure::Outcome, Measure::Grundy, Measure::Depth]
        .map(|measure| solve(&mut search, measure, 200_001));
    assert_eq!(values, [Ok(1), Ok(1), Ok(200_001)]);
}

#[test]
fn loops_have_no_grundy_value_but_an_outcome() {
    let mut search =
        Search::new(&parse("position n\nmove if n == 2 -> n\nmove if n == 3 -> 1 & 1\nmove -> n - 1"));
    assert_eq!(solve(&mut search, Measure::Grundy, 1), Ok(1));
    assert_eq!(solve(&mut search, Measure::Grundy, 3), Err(ErrorKind::Loops));
    assert_eq!([2, 3].map(|n| solve(&mut search, Measure::Outcome, n)), [Ok(0), Ok(1)]);
}

#[test]
fn simplified_misere_sums_agree_with_the_whole_search() {
    let (mut random, budget) = (seeded(2), Budget::new());
    for round in 0..400 {
        let most_parts = 1 + round % 2;
        let option = |n: usize, random: &mut Rng| {
            let first = random.usize(..n);
            if random.usize(..most_parts * 2) > 2 {
                vec![first, random.usize(..n - first)]
            } else {
                vec![first]
            }
        };
        let graph = (0..9)
            .map(|n| (0..random.usize(..=n.min(5))).map(|_| option(n, &mut random)).collect_vec())
            .collect_vec();
        let rules = parse(&format!(
            "let graph = {graph:?}\nposition n\nmove for option in graph[n] -> parts(option)\nmisere"
        ));
        let (mut simplified, mut whole) = (MisereSums::engine(&rules).unwrap(), Search::new(&rules));
        for measure in [Measure::Outcome, Measure::Grundy].repeat(6) {
            let state = State::new(Value::sum((0..random.usize(2..5)).map(|_| random.usize(..9).into())));
            let value = simplified.value(measure, &state, Effort::Full, &budget).unwrap().answer();
            assert_eq!(value, Some(whole.solve(measure, &state, &budget).unwrap()), "{state:?} in {graph:?}");
        }
    }
}

#[test]
fn partisan_values_agree_with_the_search_of_the_whole_sum() {
    let (mut random, budget) = (seeded(3), Budget::new());
    for round in 0..300 {
        let most_options = 1 + round % 3;
        let mut options = |n: usize| {
            let count = random.usize(..=n.min(most_options));
            let mut option = || match (random.usize(..n), random.u8(..5)) {
                (first, 0) => vec![first, random.usize(..n - first)],
                (first, _) => vec![first],
            };
            (0..count).map(|_| option()).collect_vec()
        };
        let left = (0..10).map(&mut options).collect_vec();
        // Shared moves make Nim heaps and infinitesimals.
        let right =
            (0..10).map(|n| if (n + round) % 3 == 0 { left[n].clone() } else { options(n) }).collect_vec();
        let text = format!(
            "sides l, r\nposition n\nmove for option in (if turn == l then {left:?} else {right:?})[n] -> parts(option)"
        );
        let rules = parse(&text);
        let (mut values, mut whole) = (PartisanValues::of(vec![rules.clone()]), Search::new(&rules));
        for turn in [0, 1].repeat(10) {
            let position = Value::sum((0..random.usize(1..5)).map(|_| random.usize(..10).into()));
            let lead = values.outcome(std::slice::from_ref(&position), turn, &budget).unwrap();
            let state = State { position, turn };
            assert_eq!(
                lead,
                Some(whole.solve(Measure::Outcome, &state, &budget).unwrap()),
                "{state:?} in {text}"
            );
        }
    }
}

#[test]
fn stalks_of_hackenbush_are_numbers_as_far_as_they_can_be_held() {
    let rules = parse(
        "sides blue, red
position stalk: list
move for i in 0..len(stalk) - 1 if (stalk[i] == 0) == (turn == blue) -> stalk[:i]",
    );
    // An edge of one colour under `places` of the other is worth 2^-places.
    let stalk = |colour: u8, places: usize| {
        Value::list(
            std::iter::once(colour).chain(vec![1 - colour; places]).map(|edge| u64::from(edge).into()),
        )
    };
    let leads = |places: usize, halves: usize| {
        let sum = Value::sum(vec![stalk(0, places); halves].into_iter().chain([stalk(1, places - 1)]));
        let mut values = PartisanValues::of(vec![rules.clone()]);
        [0, 1].map(|turn| values.outcome(std::slice::from_ref(&sum), turn, &Budget::new()).unwrap()?.to_i64())
    };
    assert_eq!(
        [1, 2, 3].map(|halves| leads(84, halves)),
        [[-1, 1], [-1, -1], [1, -1]].map(|leads| leads.map(Some))
    );
    assert_eq!(leads(85, 2), [None, None]);
}

#[test]
fn a_census_merges_only_true_symmetries() {
    let census = |second: &str| {
        let rules = parse(&format!(
            "position a, b\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..{second} -> (a, b - k)"
        ));
        Search::new(&rules)
            .census(&State::new(Value::tuple([2.into(), 3.into()])), &Budget::new())
            .unwrap()
            .unwrap()
    };
    assert_eq!(census("b"), Census { positions: 12, up_to_symmetry: 9, wins: 9, loses: 3, draws: 0 });
    assert_eq!(census("1").up_to_symmetry, 12);
}
