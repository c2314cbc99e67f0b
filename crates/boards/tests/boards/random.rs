//! Random games against the plain search.

use bouton_boards::Boards;
use bouton_budget::Budget;
use bouton_inventions::boards::{any_game, dominance_game, graph_game, placement_game};
use bouton_inventions::{any, seeded};
use bouton_solve::{Effort, Engine, Measure};
use fastrand::Rng;
use itertools::Itertools;

use crate::comparison::{compare, game};

/// The share of the games that the compiled search answered.
fn answered(invent: fn(&mut Rng) -> (String, String), games: u64, most_states: usize) -> f64 {
    let play = |seed| {
        let random = &mut seeded(seed);
        let (text, arguments) = invent(random);
        compare(&text, &arguments, most_states, random)
    };
    let answers: Vec<bool> = (0..games).filter_map(play).collect();
    assert!(answers.len() as u64 > games / 5, "only {} games were fit to compare", answers.len());
    answers.iter().filter(|&&answered| answered).count() as f64 / answers.len() as f64
}

#[test]
fn any_rules_agree_with_the_plain_search() {
    let share = answered(any_game, 600, 400);
    assert!(share > 0.95, "only {share} of the games compiled");
}

#[test]
fn placement_games_agree_with_the_plain_search() {
    assert_eq!(answered(|random| placement_game(random, 9..=14), 60, 3_000), 1.0);
}

#[test]
fn games_on_graphs_agree_with_the_plain_search() {
    assert_eq!(answered(|random| graph_game(random, 10..=15), 60, 5_000), 1.0);
}

#[test]
fn games_with_high_values_agree_with_the_plain_search() {
    assert_eq!(answered(dominance_game, 12, 2_500), 1.0);
}

/// Moves that need some cells near one and use some up, on a row or a ring. Many just fail to keep runs apart.
fn row_game(random: &mut Rng) -> (String, String) {
    let cells = random.usize(3..=11);
    let wrap = if random.bool() { format!(" % {cells}") } else { String::new() };
    let near = |random: &mut Rng, slack: i32| {
        let offsets = -random.i32(0..=slack)..=random.i32(0..=1 + slack);
        offsets.filter(|_| random.u8(..12) > 0).map(|offset| format!("(i + {offset}){wrap}")).join(", ")
    };
    let line = |_| {
        let (needed, used) = (near(random, 0), near(random, 1));
        format!(
            "move for i in free if {{{needed}}} <= free and i % 7 != {} -> free - {{{used}}}",
            random.u8(..14)
        )
    };
    (
        format!("position free: set\n{}", (0..1 + cells % 2).map(line).join("\n")),
        format!("{{0..{}}}", cells - 1),
    )
}

/// Both players mark cells, until a small goal is complete.
fn marking_game(random: &mut Rng) -> (String, String) {
    let (cells, size) = (random.usize(5..=10), random.usize(2..=3));
    let goal = |_| format!("{{{}}}", (0..size).map(|_| random.usize(..cells)).join(", "));
    let goals = (0..cells / 2).map(goal).join(", ");
    let (result, misere) =
        (["win", "win", "lose"][random.usize(..3)], ["", "", "", "misere"][random.usize(..4)]);
    let text = format!(
        "position marks: set\nmove for i in 0..{cells} - 1 if i not in marks -> marks + {{i}}
        reach any(goal <= marks for goal in [{goals}]) to {result}\n{misere}"
    );
    (text, "{}".into())
}

/// A head is turned with some of the coins below it, unless the move goes the other way or heeds one of them.
fn turning_game(random: &mut Rng) -> (String, String) {
    let line = |_| {
        let others = ["{}", "{i - 1}", "{i // 2, i - 2}", "{j}", "{j..i}", "{i + 1}"][random.usize(..6)];
        let heeded = ["", "", "", "if j in heads", "if j not in heads", "if i % 3 > 0"][random.usize(..6)];
        format!(
            "move for i in heads, j in 0..i {heeded} with turned = {{i}} + {others} if turned <= {{0..7}}
                -> (heads - turned) + (turned - heads)\n"
        )
    };
    let moves = (0..2).map(line).join("");
    (format!("position heads: set\n{moves}"), format!("{{7, {}, {}}}", random.u8(..7), random.u8(..7)))
}

/// A coin moves to an empty square, mostly one way and perhaps not past another.
fn sliding_game(random: &mut Rng) -> (String, String) {
    let targets = [
        "0..c - 1",
        "2..c - 1",
        "max(c - 2, 1)..c - 1",
        "c + 1..9",
        "c + 1..min(c + 3, 9)",
        "0..c - 2",
        "c // 2..c - 1",
    ];
    let between = "min(c, t) + 1..max(c, t) - 1";
    let tests = [
        "true",
        &format!("all(x not in coins for x in {between})"),
        &format!("count(x in coins for x in {between}) < 2"),
    ];
    let (targets, test) = (random.choice(targets).unwrap(), tests[random.usize(..7) / 3]);
    let flaw = ["", "", "", "if (c, t) != (5, 4)", "if c + 1 not in coins"][random.usize(..5)];
    let moves = format!(
        "move for c in coins, t in {targets} if t not in coins and {test} {flaw} -> coins - {{c}} + {{t}}"
    );
    (format!("position coins: set\n{moves}"), format!("{{{}}}", (0..4).map(|_| random.u8(..10)).join(", ")))
}

/// Players mark cells until one has a goal, in several wordings. Many just fail to be `pick` games.
fn picking_game(random: &mut Rng) -> (String, String) {
    let cells = random.usize(4..=7);
    let mut goal = |_| format!("{{{}}}", (0..3).map(|_| random.usize(..cells)).join(", "));
    let (goals, extra) = ((0..cells).map(&mut goal).join(", "), goal(0));
    let (owners, last) = ((0..cells).map(|_| random.usize(..12)).collect_vec(), cells - 1);
    let [first, second] = [1, 2].map(|own| owners.iter().positions(|&owner| owner == own).join(", "));
    let (others, misere) = (any!(random; "", "", "", "+ [{extra}]"), any!(random; "", "", "misere"));
    let (flaw, end) =
        (any!(random; "", "", "", "", "if i != 2"), any!(random; "draw", "draw", "draw", "draw", "lose"));
    let (text, start) = if random.bool() {
        let full = any!(random; "mine + theirs == {{0..{last}}}", "len(mine) + len(theirs) >= {cells}", "len(mine + theirs) >= {last}",
            "all(i in mine or i in theirs for i in 0..{last})");
        let (early, kept) = (
            any!(random; "", "", "reach any(g <= mine for g in goals {others}) to lose"),
            any!(random; "", "", "", "", "- {{1}}"),
        );
        let text = format!(
            "position mine: set, theirs: set\nmove for i in {{0..{last}}} - mine - theirs {flaw} -> (theirs {kept}, mine + {{i}})
            reach any(g <= theirs for g in goals) to win\n{early}\nreach {full} to {end}"
        );
        (text, format!("{{{first}}}, {{{second}}}"))
    } else {
        let [free, x, o] = [[0, 1, 2], [1, 0, 2], [2, 1, 0]][random.usize(..3)];
        let winner = any!(random; "o", "o", "o", "o", "x");
        let text = format!(
            "sides x, o\nposition row: list\nlet has(goals, p) = any(all(row[i] == p for i in g) for g in goals)
            move for i in 0..{last} if row[i] == {free} {flaw} -> updated(row, i, if turn == x then {x} else {o})
            reach has(goals, {x}) to x\nreach has(goals {others}, {o}) to {winner}\nreach {free} not in row to {end}"
        );
        (
            text,
            format!(
                "[{}]",
                owners.iter().map(|&owner| [free, x, o].get(owner).copied().unwrap_or(free)).join(", ")
            ),
        )
    };
    (format!("let goals = [{goals}]\n{text}\n{misere}"), start)
}

/// Pieces are laid, and the board is then turned in a way that may not undo itself.
fn turned_game(random: &mut Rng) -> (String, String) {
    let turned = any!(random; "(b, a)", "(b, a)", "(3 - b, 3 - a)", "(a, 3 - b)", "(b, 3 - a)", "(if a > 1 and b > 1 then (b, a) else (a, b))");
    let piece = any!(random; "(r + 1, c)", "(r + 1, c + 1)", "(r + 1, c), (r, c + 2)", "(r, c + 1)");
    let test =
        any!(random; "", "", "if (r, c + 1) in free or (c, r) in free", "if (0, 1) not in free or r > 0");
    let ending = any!(random; "", "", "", "misere", "reach (0, 1) not in free and (2, 2) not in free to win");
    let cells =
        (0..16).filter(|_| random.u8(..4) > 0).map(|cell| format!("({}, {})", cell / 4, cell % 4)).join(", ");
    let text = format!(
        "position free: set\nmove for (r, c) in free with piece = {{(r, c), {piece}}} if piece <= free {test}
            -> {{{turned} for (a, b) in free - piece}}\n{ending}"
    );
    (text, format!("{{{cells}}}"))
}

/// How many of the games are given to a method that describes itself with these words.
fn solved_by(words: &str, invent: fn(&mut Rng) -> (String, String), games: u64) -> usize {
    let is_so = |&seed: &u64| {
        let (text, arguments) = invent(&mut seeded(seed));
        let (rules, start) = game(&text, &arguments);
        let mut engine = Boards::new(&rules).unwrap();
        engine.value(Measure::Outcome, &start.unwrap(), Effort::Full, &Budget::new()).unwrap();
        engine.method().contains(words)
    };
    (0..games).filter(is_so).count()
}

#[test]
fn games_of_goals_agree_with_the_plain_search() {
    assert!(answered(picking_game, 250, 3_000) > 0.95);
    assert!(solved_by("players pick items", picking_game, 250) > 30);
}

#[test]
fn games_on_turned_boards_agree_with_the_plain_search() {
    assert!(answered(turned_game, 80, 2_000) > 0.95);
    assert!(solved_by("only rule out other moves", turned_game, 80) > 8);
}

#[test]
fn sliding_games_agree_with_the_plain_search() {
    assert!(answered(sliding_game, 150, 3_000) > 0.9);
}

#[test]
fn coin_turning_games_agree_with_the_plain_search() {
    assert!(answered(turning_game, 100, 3_000) > 0.9);
}

#[test]
fn games_on_rows_and_rings_agree_with_the_plain_search() {
    assert!(answered(row_game, 200, 3_000) > 0.95);
}

#[test]
fn games_with_small_goals_agree_with_the_plain_search() {
    assert_eq!(answered(marking_game, 100, 3_000), 1.0);
}
