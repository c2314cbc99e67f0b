//! Maps between games that almost match, and strategies that almost never lose.

use bouton_check::Correspondence;
use bouton_explain::never_loses;
use fastrand::Rng;
use itertools::Itertools;

use crate::{ample, game};

fn holds(first: &str, second: &str, map: Correspondence) -> bool {
    map.check(game(first).rules(), game(second).rules(), &ample()).is_ok_and(|checked| checked.is_some())
}

fn fields(texts: &str) -> Correspondence {
    Correspondence::Fields(texts.split("; ").map(String::from).collect())
}

#[test]
fn games_that_differ_in_one_rule_are_not_one() {
    let games = [
        "move -> n - 1",
        "move -> n - 1; misere",
        "move -> n - 1; move if n == 10^9 -> 0",
        "move if n != 10^9 -> n - 1",
        "move -> n - 1 again",
        "move -> n - 1 scoring 0",
        "move -> n - 1 scoring 1",
        "move -> n - 1 scoring -1",
        "move -> n - 1 scoring -2",
        "move -> n - 1; reach n == 0 to draw",
        "move if n != 9 -> n - 1; reach n == 9 to draw",
        "move if n != 9 -> n - 1; reach n == 9 to lose",
        "move if n != 9 -> n - 1",
        "move if n > 1 -> n - 1 & 1; move if n == 1 -> 0",
        "move if n > 1 -> n - 1 & n - 1; move if n == 1 -> 0",
        "move if n > 1 -> n - 1 & 1 & 1; move if n == 1 -> 0",
        "move if n > 1 -> n - 1 & 0 & 0 & 1 & 1 & 1; move if n == 1 -> 0",
        "move -> n - 1 + 0 // (n % 2)",
        "move -> n - 1; sides left, right",
        "move if turn == left -> n - 1; sides left, right",
        "move if turn == right -> n - 1; sides left, right",
    ]
    .map(|lines| format!("position n; {lines}"));
    for (first, second) in games.iter().cartesian_product(&games) {
        let is_in_reach = !first.contains("//") && !first.contains("& 0");
        assert_eq!(holds(first, second, fields("n")), first == second && is_in_reach, "{first}\n{second}");
        assert_eq!(holds(first, second, Correspondence::Wording), first == second, "{first}\n{second}");
        assert!(first == second || !holds(first, second, Correspondence::Heaps), "{first}\n{second}");
    }
}

#[test]
fn an_ending_may_restate_that_no_move_is_left() {
    let plain = "position n; move -> n - 1";
    assert!(holds(plain, &format!("{plain}; reach n == 0 to win"), fields("n")));
}

#[test]
fn only_parts_that_neither_side_can_move_in_are_left_out() {
    let [plain, idle] = ["n - 1", "n - 1 & 0"].map(|to| format!("position n; move -> {to}"));
    assert!(holds(&plain, &idle, fields("n")) && holds(&idle, &plain, fields("n")));
    for side in ["left", "right"] {
        let with_sides = |to: &str| {
            format!(
                "sides left, right; position n; move if n > 1 -> {to}; move if n == 1 and turn == {side} -> 0"
            )
        };
        assert!(holds(&with_sides("n - 1"), &with_sides("n - 1 & 0"), fields("n")));
        assert!(!holds(&with_sides("n - 1"), &with_sides("n - 1 & 1"), fields("n")));
    }
}

#[test]
fn a_map_must_pair_all_the_positions() {
    let still = |fields: &str| format!("position {fields}; move if false -> 0");
    for (first, second, map, expected) in [
        ("n where n > 0", "n", "n + 1", true),
        ("n", "n", "n + 1", false),
        ("n", "n", "n - 1", false),
        ("n", "n", "n // 2", false),
        ("n where n > 0", "n", "n", false),
        ("n", "n", "n; n", false),
        ("n", "n", "valuation(n + 1, 2)", false),
    ] {
        assert_eq!(holds(&still(first), &still(second), fields(map)), expected, "{first}, {second}: {map}");
    }
    let pair = "position a, b; move -> (a - 1, b)";
    assert!(holds(pair, "position a, b; move -> (a, b - 1)", fields("b; a")));
    assert!(!holds(pair, pair, fields("b; a")) && !holds(pair, pair, fields("a")));
}

#[test]
fn every_word_of_the_rules_counts() {
    let lines = [
        "for k in [1, 2] -> k",
        "with k = [1, 2] -> k",
        "for k in (1, 2) -> k",
        "for k in [1, 3] -> k",
        "for k in 1..2 -> k",
        "for k in [1, 2] -> n",
        "for j, k in [(1, 2)] -> k",
        "for j, k in [(1, 2)] -> j",
        "if n > 0 -> 0",
        "if n < 0 -> 0",
        "if n > 0 and n > 1 -> 0",
        "if n > 0 or n > 1 -> 0",
        "if not n > 0 -> 0",
        "-> -n",
        "-> min(n, 1)",
        "-> max(n, 1)",
        "-> [0, 1][n]",
        "-> [0, 1][-n]",
        "-> sum([0, 1, 2][n:])",
        "-> sum([0, 1, 2][:n])",
        "-> len([0 for k in [1, 2]])",
    ];
    let games = lines.iter().map(|line| format!("position n; move {line}")).collect_vec();
    for (first, second) in games.iter().cartesian_product(&games) {
        assert_eq!(holds(first, second, Correspondence::Wording), first == second, "{first}\n{second}");
    }
}

#[test]
fn items_must_carry_the_least_goals_onto_each_other() {
    let pick = |goals: &str| format!("pick from 0..3; goal g for g in [{goals}]");
    let same = || Correspondence::Items(vec![0, 1, 2, 3]);
    for (first, second, expected) in [
        ("{0, 1}", "{0, 1}, {0, 1, 2}", true),
        ("{0, 1}", "{0, 1}, {0, 2, 3}", false),
        ("{0, 1}", "{0, 1}, {2, 3}", false),
        ("{0}, {1, 2}", "{0}, {1, 3}", false),
        ("{0}, {1, 2}", "{0}, {1, 2}, {1, 2, 3}", true),
    ] {
        assert_eq!(holds(&pick(first), &pick(second), same()), expected, "{first} and {second}");
    }
    let pair = pick("{0, 1}");
    assert!(!holds(&pair, &format!("{pair}; misere"), same()));
    for map in [vec![0, 1, 2, 2], vec![0, 1, 2], vec![0, 2, 1, 3], vec![0, 1, 2, 3, 4]] {
        assert!(!holds(&pair, &pair, Correspondence::Items(map)));
    }
    assert!(!holds(&pair, &pair.replace("0..3", "0..4"), Correspondence::Items(vec![0, 1, 2, 3, 4])));
    assert!(!holds(&pair, &pair.replace("0..3", "0..4"), same()));
}

/// Who follows a strategy that never loses has a position that is not lost.
#[test]
fn no_strategy_saves_a_lost_game() {
    let mut saved = 0;
    for mut rng in (0..150).map(Rng::with_seed) {
        let takes = (0..2).map(|_| rng.u8(1..5)).join(", ");
        let extra = rng.choice([
            "",
            "",
            "; misere",
            "; reach n == 2 to draw",
            "; reach n == 1 to lose",
            " again if k == 2",
        ]);
        let text = format!(
            "position n; start -> {}; move for k in {{{takes}}} -> n - k{}",
            rng.u8(..9),
            extra.unwrap()
        );
        let mut game = game(&text);
        for (moves_first, lost) in [(true, "loses()"), (false, "wins()")] {
            let is_lost = game.eval(lost, &ample()).unwrap() == bouton::Value::Bool(true);
            let reply = |_: &_, _: &_| rng.choice([None, None, Some(0), Some(1)]).flatten();
            let is_saved = never_loses(game.rules(), moves_first, reply, &ample()).unwrap();
            assert!(!(is_saved && is_lost), "{text}");
            saved += usize::from(is_saved);
        }
    }
    assert!(saved > 60, "only {saved} were saved");
}

#[test]
fn a_strategy_is_held_to_its_replies_and_to_every_move_that_looks_safe() {
    let saves = |start: &str, reply| {
        let game = game(&format!("position n; move for k in 1..2 -> n - k; start -> {start}"));
        never_loses(game.rules(), true, |_, _| reply, &ample()).unwrap()
    };
    assert!(saves("2", None) && saves("4", None) && saves("2; misere", None) && saves("2", Some(1)));
    // From 5, taking 1 looks safe, and loses two moves later.
    assert!(!saves("5", None) && !saves("2", Some(0)) && !saves("2", Some(2)));
    let points = game("position n; start -> 1; move -> n - 1 scoring -1");
    assert!(!never_loses(points.rules(), true, |_, _| None, &ample()).unwrap());
}
