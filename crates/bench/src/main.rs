//! Prints each speed target beside its baseline or peer, measured in one run, as Markdown.
//!
//! Both sides of every comparison must give the same answer, or the run stops.

mod boards;
mod explain;
mod heaps;
mod measure;
mod numeric;
mod pick;
mod pictures;
mod prover;
mod shapes;
mod sizes;
mod small;
mod sums;

use clap::Parser;

use measure::{AS_BOUTON, Bench};

type Section = (&'static str, &'static str, fn(&Bench));

const SECTIONS: [Section; 11] = [
    ("small", "Small questions", small::run),
    ("heaps", "Heap games, periods and surveys", heaps::run),
    ("rays", "Games of rays", shapes::run),
    ("numeric", "Numeric rules of no special shape", numeric::run),
    ("pick", "Pick games", pick::run),
    ("boards", "Set and list games", boards::run),
    ("sums", "Sums", sums::run),
    ("proofs", "Proofs", prover::run),
    ("explain", "Explanations", explain::run),
    ("pictures", "Tables and pictures", pictures::run),
    ("sizes", "Ten times the usual size", sizes::run),
];

/// Times bouton beside its baselines and peers.
#[derive(Parser)]
struct Line {
    /// The sections to run [default: all]
    #[arg(value_parser = SECTIONS.map(|(name, ..)| name))]
    sections: Vec<String>,
    /// Run only the rows whose description contains this
    #[arg(long)]
    only: Option<String>,
    /// Also reproduce the known results that take up to a minute each
    #[arg(long)]
    full: bool,
}

fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == AS_BOUTON) {
        let status = bouton::command::run(std::env::args_os().skip(1));
        sizes::report_peak();
        return status.into();
    }
    let Line { sections, only, full } = Line::parse();
    let bench = Bench { only, full };
    for (_, title, run) in SECTIONS
        .iter()
        .filter(|(name, ..)| sections.is_empty() || sections.iter().any(|wanted| wanted == name))
    {
        println!(
            "## {title}\n\n| work | bouton | beside | ratio | target |\n| --- | --- | --- | --- | --- |"
        );
        run(&bench);
        println!();
    }
    std::process::ExitCode::SUCCESS
}
