//! Lists that count tokens, and those that only look so.

use bouton_inventions::seeded;
use itertools::Itertools;

use crate::sums::{agree_at, has_used};
use crate::trial::{Openings, Trial};

const HEAD: &str = "position c: list
let last = len(c) - 1
let add(row, at, more) = updated(row, at, row[at] + more)
let spare = c[0] + 0";

const PLACES: [&str; 9] = [
    "for i in 1..last with j = i - 1",
    "for j in 0..last - 1 with i = j + 1",
    "for i in 1..last, j in 0..i - 1",
    "for i in 2..len(c) - 1 with j = i - 2",
    "for i in 1..last with j = (i - 1) // 2",
    "for i in 1..last, j in {i - 1, i - 3} if j >= 0",
    "for (j, i) in [(0, 1), (1, 2), (0, 2)]",
    "for i in 1..last, j in 0..i",
    "for i in 1..last with j = (i - 1) * (c[0] % 2)",
];

const AMOUNTS: [&str; 14] = [
    "for k in 1..c[i]",
    "with held = c[i] for k in 1..held",
    "with k = 1",
    "if c[i] > 0 with k = 1",
    "with k = 1 if c[i] != 0 and k <= c[i]",
    "for k in 1..min(2, c[i])",
    "for k in {1, 3} if c[i] >= k",
    "for k in 1..c[i] + 1",
    "for k in 1..c[i] - 1",
    "for k in 1..c[j]",
    "with k = 1 if c[i] > 1",
    "with k = 1 if spare > 0",
    "for k in 1..i",
    "for k in 1..c[i] if k + k <= c[i] + 1",
];

const TARGETS: [&str; 16] = [
    "updated(updated(c, i, c[i] - k), j, c[j] + k)",
    "add(add(c, i, -k), j, k)",
    "add(add(c, j, k), i, 0 - k)",
    "[c[m] - (if m == i then k else 0) + (if m == j then k else 0) for m in 0..last]",
    "c[:j] + [k + c[j]] + c[j + 1:i] + [c[i] - k] + c[i + 1:]",
    "if j == 0 then add(c, i, -k) else [x for x in add(add(c, i, -k), j, k)]",
    "add(add(add(c, i, -k), j, k), j // 2, k)",
    "add(add(c, i, -k), j, 1)",
    "add(add(c, i, -1), j, k)",
    "add(add(c, i, -k), j, k - 1 + k)",
    "updated(updated(c, i, c[i] - k), j, c[0] + k)",
    "updated(updated(c, i, c[i] - k), j, k)",
    "add(add(c, i, -k), j, -k)",
    "updated(updated(updated(c, j, c[j] + k), i, c[i] - k), 0, c[0])",
    "updated(updated(c, i, c[i] - k), j - 1, c[j] + k)",
    "add(add(c, i, -k), j, k)[:last] + [c[last]]",
];

#[test]
fn tokens_agree_with_the_plain_search() {
    let (mut singly, mut in_heaps) = (0, 0);
    for case in 0..250 {
        let mut rng = seeded(case);
        // The wordings at the start are the sound ones, and get half of the turns.
        let mut choice = |all: &[&'static str]| {
            let end = if rng.bool() { all.len() } else { 7 };
            all[rng.usize(..end)]
        };
        let mut line = || {
            format!("move \"{{k}}: {{i}}\" {} {} -> {}", choice(&PLACES), choice(&AMOUNTS), choice(&TARGETS))
        };
        let lines = (0..1 + case % 4 / 3).map(|_| line()).join("\n");
        let counts = (0..rng.usize(3..=4)).map(|_| rng.u8(..4)).collect_vec();
        let mut trial = Trial::new(format!("{HEAD}\n{lines}"), Openings::Written(String::new()), rng);
        // Some of these games make tokens without end.
        if trial
            .plain
            .eval(&format!("grundy({counts:?})"), &trial.budget(10))
            .is_err_and(|error| !error.is_input())
        {
            continue;
        }
        agree_at(&mut trial, &format!("{counts:?}"));
        singly += has_used(&trial, "each token");
        in_heaps += has_used(&trial, "staircase");
    }
    assert!(singly > 20 && in_heaps > 20, "{singly} {in_heaps}");
}
