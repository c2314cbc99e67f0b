//! Each feature at a usual size and at ten times it: the time from start to exit, and the peak of memory.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::measure::{AS_BOUTON, Bench, shown};

/// Names the file to which a process that runs as the command writes its peak of memory.
const PEAK_FILE: &str = "BOUTON_BENCH_PEAK";

/// What a command reads on standard input, for a size.
type Input = fn(u64) -> String;

/// A command with `N` for the size, the usual size, how many times the work grows with ten times that, and its input.
/// Words are split at single spaces, and `~` is a space within a word.
const COMMANDS: &[(&str, u64, u32, Input)] = &[
    ("solve subtract_a_square N", 100_000, 32, none),
    ("solve fibonacci_nim N,100", 1_000, 100, none),
    ("solve nim 10^N 10^N+1 7", 1_000, 10, none),
    ("solve survivor -", 2_000, 10, |lines| (0..lines).map(|heap| format!("{heap}\n")).collect()),
    ("solve wythoff -", 200, 10, |lines| (1..=lines).map(|k| format!("10^9+{k},{k}^3\n")).collect()),
    ("solve nim parts(1..N)", 20_000, 10, none),
    ("solve wythoff N,30 --census", 100, 100, none),
    ("eval subtract_a_square count(loses(n)~for~n~in~1..N)", 300_000, 32, none),
    ("eval wythoff count(loses(a,b)~for~a~in~0..10^N,b~in~0..10^N)", 100, 100, none),
    ("eval len(set(k*k*k%10000019~for~k~in~1..N))", 200_000, 12, none),
    ("eval 7^N", 100_000, 39, none),
    ("eval sum(digits(isqrt(7^N)))", 100_000, 39, none),
    ("table wythoff 1..N,1..500 --format text", 400, 10, none),
    ("table wythoff 1..N,1..500 --format csv", 400, 10, none),
    ("table wythoff 1..N,1..500 --format json", 400, 10, none),
    ("table wythoff 1..N,1..500 --format png", 400, 10, none),
    ("table wythoff 1..N,1..500 --format svg", 400, 10, none),
    ("table kayles 1..N --format bfile", 200_000, 10, none),
    ("table nim 1..N --format dot", 40, 100, none),
    ("period 0.16 --heaps N", 50_000, 10, none),
    ("period subtraction takes=2,5,N+1", 10_000, 10, none),
    ("survey subtraction takes=[[2,a%60+3,a//60+70]~for~a~in~1..N]", 600, 10, none),
    ("prove subtraction takes=1..N loses(n)~iff~n%(N+1)==0 --certificate N.json", 300, 10, none),
    ("check N.json", 300, 10, none),
    ("prove subtraction takes=1..N --explain", 30, 10, none),
    ("prove n<N~implies~n*n%16<10", 20_000, 10, none),
    ("play survivor 5*N", 500, 10, |turns| "take 1\n".repeat(turns as usize)),
];

/// What a file of rules has `N` of, and the file.
const FILES: &[(&str, Input)] = &[
    ("`move` lines", |n| lines("position n", n, |i| format!("move if n == {i} -> {}", i * 7 / 8), "")),
    ("takes, a line each", |n| lines("position n", n, |i| format!("move -> n - {}", i * i % 99_991), "")),
    ("`reach` lines", |n| {
        lines("position n\nmove for k in 1..3 -> n - k", n, |i| format!("reach n == {} to win", 7 * i), "")
    }),
    ("chained `let` lines", |n| {
        let last = format!("move for k in 1..a{n} % 7 + 1 -> n - k");
        lines("position n\nlet a0 = n", n, |i| format!("let a{i} = a{} + 1", i - 1), &last)
    }),
];

fn none(_: u64) -> String {
    String::new()
}

fn lines(first: &str, count: u64, line: fn(u64) -> String, last: &str) -> String {
    [first.into()]
        .into_iter()
        .chain((1..=count).map(line))
        .chain([last.into()])
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn run(bench: &Bench) {
    let folder = tempfile::tempdir().expect("a folder");
    let commands = COMMANDS.iter().map(|&row| (format!("`{}`", row.0.replace('~', " ")), row));
    let files = FILES
        .iter()
        .map(|&(what, file)| (format!("`solve` with rules of N {what}"), ("solve - 100", 2_000, 10, file)));
    for (work, (words, usual, growth, input)) in commands.chain(files) {
        // A certificate is made by the row before the one that checks it.
        if !bench.wants(&work) && !words.contains("--certificate") {
            continue;
        }
        let [(small, small_peak), (large, large_peak)] = [usual, 10 * usual]
            .map(|size| measure(&words.replace('N', &size.to_string()), &input(size), folder.path()));
        let ratio = large.as_secs_f64() / small.as_secs_f64();
        println!(
            "| {work}, N = {} | {}{large_peak} | N = {usual}: {}{small_peak} | {ratio:.1}× the time | under {}×{} |",
            10 * usual,
            shown(large),
            shown(small),
            2 * growth,
            if ratio > f64::from(2 * growth) { ", **missed**" } else { "" }
        );
    }
}

/// The time of a command on one thread, and its peak of memory in words where the system tells it.
fn measure(words: &str, input: &str, folder: &Path) -> (Duration, String) {
    let (input_file, peak_file) = (folder.join("input"), folder.join("peak"));
    fs::write(&input_file, input).expect("room for the input");
    let mut command = Command::new(std::env::current_exe().expect("a path to this program"));
    command
        .arg(AS_BOUTON)
        .args(words.split(' ').map(|word| word.replace('~', " ")))
        .args(["--threads=1", "--time-limit=10"]);
    command.current_dir(folder).env(PEAK_FILE, &peak_file);
    command.stdin(File::open(input_file).expect("the input")).stdout(Stdio::null());
    let began = Instant::now();
    let output = command.output().expect("a process");
    let took = began.elapsed();
    // Work that ends at `--heaps` has no answer, and work that ends at the time limit shows as a miss.
    let is_cut_short = output.status.code() == Some(3) && (words.contains("--heaps") || took.as_secs() >= 10);
    assert!(
        output.status.success() || is_cut_short,
        "`{words}`: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    (took, fs::read_to_string(peak_file).unwrap_or_default())
}

/// The system's own account of a child's memory starts from its parent's, so the child reports for itself.
pub fn report_peak() -> Option<()> {
    let file = std::env::var_os(PEAK_FILE)?;
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    fs::write(file, format!(", {} MB", peak.trim().parse::<u64>().ok()? * 1024 / 1_000_000)).ok()
}
