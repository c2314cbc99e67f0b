//! Real games, however they are worded.

use bouton_boards::Boards;
use bouton_budget::Budget;
use bouton_rules::Evaluator;
use bouton_solve::{Effort, Engine, Measure};

use crate::comparison::{compare, compiled_value, game};

macro_rules! rules {
    ($name:literal) => {
        include_str!(concat!("games/", $name, ".game"))
    };
}

#[test]
fn each_game_compiles_and_agrees_with_the_plain_search() {
    let games = [
        (rules!("boxes"), "1, 3"),
        (rules!("chomp_set"), "4, 4"),
        (rules!("chomp_short"), "4, 5"),
        (rules!("connect"), "1, 7"),
        (rules!("connect_columns"), "4, 2"),
        (rules!("cram_cells"), "3, 4"),
        (rules!("cram_grid"), "3, 4"),
        (rules!("cram_indexes"), "3, 4"),
        (rules!("cram_taken"), "3, 4"),
        (rules!("divisors"), "12"),
        (rules!("domineering_field"), "3, 4"),
        (rules!("hackenbush"), "8"),
        (rules!("node_kayles"), "13"),
        (rules!("northcott"), "[(1, 6), (2, 4)]"),
        (rules!("notakto"), "3, 3"),
        (rules!("silver_dollar"), "[2, 5, 9]"),
        (rules!("toads"), "3, 2"),
        (rules!("total"), "9, 30"),
        (rules!("turtles"), "8"),
    ];
    for (text, arguments) in games {
        assert_eq!(compare(text, arguments, 5_000, &mut fastrand::Rng::with_seed(1)), Some(true), "{text}");
    }
}

#[test]
fn removal_games_are_seen_as_conflicts_in_any_wording() {
    let cram = [
        rules!("cram"),
        rules!("cram_cells"),
        rules!("cram_grid"),
        rules!("cram_indexes"),
        rules!("cram_taken"),
    ];
    let others = [
        rules!("chomp"),
        rules!("chomp_set"),
        rules!("chomp_short"),
        rules!("domineering_field"),
        rules!("domineering_turned"),
    ];
    for text in cram.into_iter().chain(others) {
        let (rules, state) = game(text, "4, 5");
        let mut engine = Boards::new(&rules).unwrap();
        engine.value(Measure::Outcome, &state.unwrap(), Effort::Full, &Budget::new()).unwrap();
        assert!(engine.method().contains("only rule out other moves"), "{text}");
    }
}

#[test]
fn games_of_goals_are_seen_as_pick_games_in_any_wording() {
    let counted = rules!("lines_sets").replace("mine + theirs == board", "len(mine) + len(theirs) == 16");
    for text in [rules!("lines_sets"), rules!("lines_cells"), &counted] {
        let (rules, state) = game(text, "");
        let mut engine = Boards::new(&rules).unwrap();
        let lead = engine.value(Measure::Outcome, &state.unwrap(), Effort::Full, &Budget::new()).unwrap();
        assert_eq!(lead.answer(), Some(0.into()));
        assert!(engine.method().contains("players pick items"), "{text}");
    }
}

#[test]
fn vertices_with_the_same_neighbours_are_conflicts_too() {
    for modulus in 3..8 {
        let text = format!(
            "position s: set\nmove for v in s -> {{u for u in s if u != v and (u * v + u + v) % {modulus} != 0}}"
        );
        assert_eq!(compare(&text, "{1..12}", 5_000, &mut bouton_inventions::seeded(modulus)), Some(true));
        let (rules, state) = game(&text, "{1..16}");
        let mut engine = Boards::new(&rules).unwrap();
        engine.value(Measure::Grundy, &state.unwrap(), Effort::Full, &Budget::new()).unwrap();
        assert!(engine.method().contains("only rule out other moves"), "{text}");
    }
}

#[test]
fn boards_of_several_words_work() {
    // Dawson's Kayles has period 34 from 53 on. Here it is on the even cells, beside a single move on the odd ones.
    for length in [56, 90, 158] {
        let text = "position free: set\nmove for i in free if i + 2 in free -> free - {i, i + 2}";
        let cells = format!("{{1, 3}} + {{2 * i for i in 0..{length} - 1}}");
        assert_eq!(compiled_value(text, &cells, Measure::Grundy, 1), 0);
    }
    for gap in [35, 70] {
        let (text, start) = (rules!("toads"), format!("[1] + [0] * {gap} + [2]"));
        assert_eq!(compare(text, &start, 30_000, &mut fastrand::Rng::with_seed(1)), Some(true));
    }
}

#[test]
fn long_rows_are_valued_run_by_run() {
    let kayles = "param n = 300\nposition pins: set\nmove for i in pins -> pins - {i}
        move for i in pins if (i + 1) % n in pins -> pins - {i, (i + 1) % n}";
    // A row of Kayles has period 12 from 71 on, and a ring is lost.
    assert_eq!(compiled_value(kayles, "{0..298}", Measure::Grundy, 1), 7);
    assert_eq!(compiled_value(kayles, "{0..299}", Measure::Grundy, 1), 0);
}

#[test]
fn treblecross_is_played_without_threats() {
    // A strip of n is Dawson's octal game 0.007 on n + 2, whose zeros include 34 and 46 but not 42.
    let lead = |n: u32| {
        let text = format!(
            "position marks: set\nmove for i in 1..{n} if i not in marks -> marks + {{i}}
            reach any(i + 1 in marks and i + 2 in marks for i in marks) to win"
        );
        compiled_value(&text, "{}", Measure::Outcome, 1)
    };
    assert_eq!([32, 40, 44].map(lead), [-1, 1, -1]);
}

#[test]
fn turned_coins_are_valued_head_by_head() {
    // Turning Turtles is Nim, and in the ruler game a head is worth the greatest power of 2 that divides its place.
    let turtles = "position heads: set\nmove for i in heads -> heads - {i}
        move for i in heads, j in 1..i - 1 -> if j in heads then heads - {i, j} else heads - {i} + {j}";
    assert_eq!(compiled_value(turtles, "{3, 25, 47}", Measure::Grundy, 1), 3 ^ 25 ^ 47);
    let ruler = "position row: list\nmove for i in 0..len(row) - 1 if row[i] == 1 for j in 0..i
        -> [if j <= k <= i then 1 - row[k] else row[k] for k in 0..len(row) - 1]";
    assert_eq!(compiled_value(ruler, "[0] * 31 + [1] + [0] * 7 + [1]", Measure::Grundy, 1), 32 ^ 8);
}

#[test]
fn sliding_coins_are_valued_without_a_search() {
    let slide = "position coins: set\nmove for c in coins, t in 0..c - 1 if TEST -> coins - {c} + {t}";
    let coins = "{3, 10, 25, 31, 47, 58, 66, 80, 81, 95}";
    let blocked = slide.replace("TEST", "all(x not in coins for x in t..c - 1)");
    assert_eq!(compiled_value(&blocked, coins, Measure::Grundy, 1), 6 ^ 5 ^ 10 ^ 13 ^ 13);
    // In Welter's game, coins on the squares 2k and 2k + 1 cancel.
    let jumping = slide.replace("TEST", "t not in coins");
    assert_eq!(compiled_value(&jumping, "{20, 21, 44, 45, 62, 63, 90, 91, 77}", Measure::Outcome, 1), 1);
    assert_eq!(compiled_value(&jumping, "{20, 21, 44, 45, 62, 63, 90, 91}", Measure::Outcome, 1), -1);
}

#[test]
fn a_tree_is_valued_branch_by_branch() {
    // Project Euler 400: the Fibonacci tree of order 10 has 17 winning moves.
    let (rules, start) = game(rules!("tree"), "10");
    let (mut engine, budget, start) = (Boards::new(&rules).unwrap(), Budget::new(), start.unwrap());
    let mut lead =
        |state: &_| engine.value(Measure::Outcome, state, Effort::Full, &budget).unwrap().answer().unwrap();
    assert!(!lead(&start).is_negative());
    let moves = Evaluator::new(&rules, &budget).moves(&start).unwrap();
    assert_eq!(moves.iter().filter(|choice| lead(&choice.to).is_negative()).count(), 17);
}

#[test]
fn the_census_counts_up_to_the_symmetries_of_the_rules() {
    let (rules, start) = game(rules!("cram"), "2, 2");
    let census = Boards::new(&rules).unwrap().census(&start.unwrap(), &Budget::new()).unwrap().unwrap();
    assert_eq!((census.positions, census.up_to_symmetry, census.wins, census.loses), (6, 3, 4, 2));
}
