//! Takes the times and prints the rows.

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use bouton::{Budget, Game, Settings};

/// With this first word the benchmark is the `bouton` command, so that start to exit can be timed from one build.
pub const AS_BOUTON: &str = "as-bouton";

pub struct Bench {
    pub only: Option<String>,
    /// Whether to run the rows that take up to a minute each.
    pub full: bool,
}

impl Bench {
    /// Whether to measure the row with this description.
    pub fn wants(&self, work: &str) -> bool {
        self.only.as_ref().is_none_or(|only| work.contains(only))
    }

    /// A row on which bouton should be at least `target` times as fast. "Within 2×" is 0.5.
    pub fn ratio(&self, work: &str, ours: Duration, baseline: &str, theirs: Duration, target: Option<f64>) {
        let ratio = theirs.as_secs_f64() / ours.as_secs_f64();
        let target = target.map(|target| format!("{target}×{}", missed(ratio < target))).unwrap_or_default();
        let digits = if ratio < 2.0 { 2 } else { usize::from(ratio < 100.0) };
        println!(
            "| {work} | {} | {baseline}: {} | {ratio:.digits$}× | {target} |",
            shown(ours),
            shown(theirs)
        );
    }

    /// A row with a time to stay under.
    pub fn time(&self, work: &str, ours: Duration, target: Option<Duration>) {
        let target = target
            .map(|target| format!("under {}{}", shown(target), missed(ours > target)))
            .unwrap_or_default();
        println!("| {work} | {} | | | {target} |", shown(ours));
    }

    /// A row with a remark in place of a time, such as why it was skipped.
    pub fn note(&self, work: &str, remark: &str) {
        println!("| {work} | {remark} | | | |");
    }
}

fn missed(is_missed: bool) -> &'static str {
    if is_missed { ", **missed**" } else { "" }
}

pub fn shown(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds >= 1.0 => format!("{seconds:.2} s"),
        seconds if seconds >= 0.01 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{:.2} ms", seconds * 1e3),
    }
}

/// The result and the best time of up to five runs, fewer once they have taken a second.
pub fn fastest<T>(mut work: impl FnMut() -> T) -> (T, Duration) {
    let (first, mut best) = (Instant::now(), Duration::MAX);
    for run in 1.. {
        let began = Instant::now();
        let result = std::hint::black_box(work());
        best = best.min(began.elapsed());
        if run == 5 || first.elapsed() > Duration::from_secs(1) {
            return (result, best);
        }
    }
    unreachable!("the fifth run returns")
}

/// The value of an expression, through the library, with rules that are read afresh.
pub fn eval(rules: &str, expression: &str, threads: usize) -> String {
    let budget = Budget::new().with_threads(threads);
    let game = Game::new("bench", rules, &Settings::default(), &budget);
    game.and_then(|mut game| game.eval(expression, &budget)).expect("an answer").to_string()
}

/// Runs the `bouton` command in a process of its own.
pub fn command(words: &[&str]) -> Output {
    Command::new(std::env::current_exe().expect("a path to this program"))
        .arg(AS_BOUTON)
        .args(words)
        .output()
        .expect("a process")
}
