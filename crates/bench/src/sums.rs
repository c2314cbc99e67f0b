//! Sums: those that do not say so beside those that do, and those that have no xor.

use crate::measure::{Bench, eval, fastest};

const SQUARES: &str = "position n\nmove for k in 1..isqrt(n) -> n - k * k";
const LIST: &str = "position row: list
move for i in 0..len(row) - 1, k in 1..isqrt(row[i]) -> updated(row, i, row[i] - k * k)";

pub fn run(bench: &Bench) {
    unspoken(bench);
    without_xor(bench);
}

fn unspoken(bench: &Bench) {
    let heap = "position n\nmove for k in 1..(n - 1) // 2 -> k & n - k";
    let heaps = "position row: list
move for i in 0..len(row) - 1, k in 1..(row[i] - 1) // 2 -> row[:i] + [k, row[i] - k] + row[i + 1:]";
    let fields = "position a, b
move for k in 1..isqrt(a) -> (a - k * k, b)
move for k in 1..isqrt(b) -> (a, b - k * k)";
    let toggled = "position a, b, c, player
move for k in 1..isqrt(a) -> (a - k * k, b, c, 1 - player)
move for k in 1..isqrt(b) -> (a, b - k * k, c, 1 - player)
move for k in 1..isqrt(c) -> (a, b, c - k * k, 1 - player)";
    let function = "let put(row, i, new) = [if j == i then new else row[j] for j in 0..len(row) - 1]
position row: list
move for i in 0..len(row) - 1, k in 1..isqrt(row[i]) -> put(row, i, row[i] - k * k)";
    let (ended, named) = (format!("{LIST}\nreach sum(row) == 0 to win"), format!("{LIST}\nsides alice, bob"));
    let (listed, squares) = ("wins([10^6, 5, 77])", (SQUARES, "wins(10^6 & 5 & 77)"));
    let wordings = [
        (
            "two heaps of Grundy's game in a list",
            (heaps, "grundy([300_000, 5])"),
            (heap, "grundy(300_000 & 5)"),
        ),
        ("two heaps of subtract-a-square as fields", (fields, "wins(10^6, 5)"), (SQUARES, "wins(10^6 & 5)")),
        ("three as fields, with a player who toggles", (toggled, "wins(10^6, 5, 77, 0)"), squares),
        ("three in a list, changed by a function", (function, listed), squares),
        ("three in a list, with `reach`", (&ended, listed), squares),
        ("three in a list, with `sides` as names", (&named, listed), squares),
        (
            "lost lists of 20 such heaps up to 10^6",
            (LIST, "count(loses(row) for row in tuples(1..10^6, 20))"),
            (SQUARES, "count(loses(parts(row)) for row in tuples(1..10^6, 20))"),
        ),
    ];
    for (work, reworded, usual) in wordings.into_iter().filter(|(work, ..)| bench.wants(work)) {
        let [(value, ours), (expected, theirs)] =
            [reworded, usual].map(|(rules, question)| fastest(|| eval(rules, question, 1)));
        assert_eq!(value, expected, "{work}");
        bench.ratio(work, ours, "as a sum with `&`", theirs, Some(0.5));
    }
}

fn without_xor(bench: &Bench) {
    let cutcake = "sides left, right
position w, h
move if turn == left for k in 1..w - 1 -> (k, h) & (w - k, h)
move if turn == right for k in 1..h - 1 -> (w, k) & (w, h - k)";
    let questions = [
        (
            "who wins misère Nim on 1,000 heaps near 10^18",
            "position n\nmove for k in 1..n -> n - k\nmisere",
            "wins(parts(10^18 + k^3 for k in 1..1000))",
        ),
        (
            "who wins Nimble, with up to 10^9 coins on each of 100 squares",
            include_str!("../../bouton/tests/problems/hackerrank_nimble.game"),
            "wins([1000 * k^3 + k for k in 1..100])",
        ),
        (
            "who wins Staircase Nim on 2,000 steps",
            include_str!("../../bouton/tests/problems/cses_stair.game"),
            "wins([k^3 for k in 1..2000])",
        ),
        (
            "who wins the Silver Dollar game with 20 coins on 100 squares",
            include_str!("../../bouton/games/silver_dollar.game"),
            "wins({k * k // 5 + k - 1 for k in 1..20})",
        ),
        ("who wins Cutcake on 100×100", cutcake, "wins(100, 100)"),
        (
            "who wins Domineering on 4×4, 3×4 and 3×3 together",
            include_str!("../../bouton/games/domineering.game"),
            "wins((4, 4) & (3, 4) & (3, 3))",
        ),
    ];
    for (work, rules, question) in questions.into_iter().filter(|(work, ..)| bench.wants(work)) {
        bench.time(work, fastest(|| eval(rules, question, 1)).1, None);
    }
}
