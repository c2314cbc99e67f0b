//! Finding and proving solutions, and checking their certificates, from start to exit.

use std::time::Duration;

use crate::measure::{Bench, command, fastest};

const PROBLEMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bouton/tests/problems");

const WORKSHEETS: [&str; 13] = [
    "nim --grundy",
    "rooks --grundy",
    "wyt_queens",
    "whipped_cream",
    "fifteen",
    "tic_tac_toe",
    "survivor",
    "subtraction takes=2,5,7",
    "subtraction takes=1,3,4,7",
    "fibonacci_nim",
    "empty_and_divide --misere",
    "parity_subtraction",
    "raumschach_rook",
];

/// Each with its target in seconds.
const OTHERS: [(&str, u64); 12] = [
    ("misere_nim3", 2),
    ("moore_nim2", 2),
    ("welter3", 2),
    ("mark", 2),
    ("delete_nim", 2),
    ("wythoff_a2", 2),
    ("raleigh", 2),
    ("euclid", 2),
    ("dim_plus", 2),
    ("dynamic_3k", 2),
    ("northcott_two_rows", 10),
    ("tribonacci_game", 10),
];

pub fn run(bench: &Bench) {
    for words in WORKSHEETS {
        prove_and_check(bench, words, &words.split(' ').collect::<Vec<_>>(), Duration::from_millis(100));
    }
    for (name, seconds) in OTHERS {
        prove_and_check(bench, name, &[&format!("{PROBLEMS}/{name}.game")], Duration::from_secs(seconds));
    }
}

fn prove_and_check(bench: &Bench, name: &str, game: &[&str], target: Duration) {
    let work = format!("`prove {name}`");
    if !bench.wants(&work) {
        return;
    }
    let file = std::env::temp_dir().join(format!("bouton-bench-{}.json", std::process::id()));
    let path = file.to_string_lossy();
    let (proved, proving) = fastest(|| command(&[&["prove"], game, &["--certificate", &path]].concat()));
    if !proved.status.success() {
        return bench.note(&work, "**not proved**");
    }
    let (checked, checking) = fastest(|| command(&["check", &path]));
    assert!(checked.status.success(), "the certificate of {name} holds");
    std::fs::remove_file(&file).expect("the certificate was written");
    bench.time(&work, proving, Some(target));
    bench.ratio(&format!("`check` of {name}"), checking, "`prove`", proving, Some(1.0));
}
