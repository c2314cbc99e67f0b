//! The `bouton` command: the only code that prints or touches files.

mod arguments;
mod check;
mod console;
mod eval;
mod files;
mod games;
mod manual;
mod period;
mod play;
mod presentation;
mod prove;
mod same;
mod solve;
mod survey;
mod table;
mod table_formats;
mod watchdog;

use std::ffi::OsString;
use std::time::Duration;

use bouton_budget::Budget;
use clap::{Args, Parser, Subcommand};

pub use arguments::RulesText;
use console::{Console, Failure};

/// Solves two-player games from their rules, finds the pattern for every size, and proves it.
#[derive(Parser)]
#[command(name = "bouton", version, after_help = AFTER_HELP)]
struct Line {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

const AFTER_HELP: &str = "\
GAME is a built-in name, a .game file, `-` for rules on standard input, or a code such as 0.77.

Examples:
  bouton solve nim 3 4 5
  bouton eval subtraction takes=1,4 'count(loses(n) for n in 1..10^18)'
  bouton prove whipped_cream --explain

Exit status: 0 answered or proved, 1 refuted, 2 bad input, 3 unknown.";

/// Deep calls that outgrow the stack map a new one each time, which costs more than they do. Only what is used is held.
const STACK_BYTES: usize = 64 << 20;

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Eval(eval::Eval),
    Prove(prove::Prove),
    Check(check::Check),
    Period(period::Period),
    Table(table::Table),
    Play(play::Play),
    Same(same::Same),
    Survey(survey::Survey),
    Games(games::Games),
    Completions(manual::Completions),
    Manual(manual::Manual),
}

/// The options of every command.
#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every command")]
struct Options {
    /// Swap winner and loser at every ending
    #[arg(long, global = true)]
    misere: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Say which methods were chosen, and why
    #[arg(long, short, global = true)]
    verbose: bool,
    /// Threads to work on [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Give up rather than use more memory, such as 500M or 8G [default: most of what is free]
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes)]
    memory_limit: Option<usize>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::parse_size(text).map_err(|_| "expected a size, such as 500M or 8GiB")?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

/// How a command ended, as its exit status says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Answered = 0,
    Refuted = 1,
    BadInput = 2,
    Unknown = 3,
}

/// What a command works with.
struct Context {
    options: Options,
    /// It is cancelled by Ctrl-C and shows its progress on a terminal.
    budget: Budget,
    console: Console,
    watchdog: watchdog::Watchdog,
}

/// Runs the command line, whose first word is the program's name, and returns the exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Line { command, options } =
        match Line::try_parse_from(words.into_iter().map(arguments::unlike_an_option)) {
            Ok(line) => line,
            Err(error) => {
                let _ = error.print();
                return error.exit_code() as u8;
            }
        };
    let console = Console::new(options.json);
    let watchdog = watchdog::Watchdog::new(&console, options.memory_limit);
    let context = Context { budget: console.budget(&options), options, console, watchdog };
    // `play` waits for a person, so it is watched turn by turn.
    let watch = (!matches!(command, Command::Play(_))).then(|| context.watchdog.watch(&context.budget));
    let exit = stacker::grow(STACK_BYTES, || match command {
        Command::Solve(solve) => solve.run(&context),
        Command::Eval(eval) => eval.run(&context),
        Command::Prove(prove) => prove.run(&context),
        Command::Check(check) => check.run(&context),
        Command::Period(period) => period.run(&context),
        Command::Table(table) => table.run(&context),
        Command::Play(play) => play.run(&context),
        Command::Same(same) => same.run(&context),
        Command::Survey(survey) => survey.run(&context),
        Command::Completions(completions) => completions.run(&context),
        Command::Manual(manual) => manual.run(&context),
        Command::Games(games) => games.run(&context),
    });
    drop(watch);
    context.console.finish(exit) as u8
}

type Finish = Result<Exit, Failure>;
