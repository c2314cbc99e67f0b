//! Games on sets and lists: Cram and Chomp beside igsolve, Domineering, rewordings, and two cores.

use std::process::Command;
use std::time::Duration;

use bouton::{Budget, Game, Settings};
use itertools::Itertools;

use crate::measure::{Bench, eval, fastest};

macro_rules! rules {
    ($name:literal) => {
        include_str!(concat!("../../boards/tests/boards/games/", $name, ".game"))
    };
}

const KNOWN: &str = include_str!("../../boards/tests/boards/known.tsv");
const MINUTE: Duration = Duration::from_secs(60);

pub fn run(bench: &Bench) {
    beside_igsolve(bench);
    for (size, seconds) in [(6, 1), (7, 60)] {
        let work = format!("who wins Domineering {size}×{size}");
        if bench.wants(&work) {
            let (wins, time) = fastest(|| eval(rules!("domineering"), &format!("wins({size}, {size})"), 1));
            assert_eq!(wins, "true");
            bench.time(&work, time, Some(Duration::from_secs(seconds)));
        }
    }
    rewordings(bench);
    other_games(bench);
    two_cores(bench);
    if bench.full {
        known_rows(bench);
    }
}

/// The value that igsolve finds by a method, and its time, if it is installed.
fn igsolve(game: &str, method: &str, (rows, columns): (u32, u32)) -> Option<(String, Duration)> {
    let words = format!("--tt hash-map --method {method} {game} -r {rows} -c {columns}");
    let (output, time) = fastest(|| Command::new("igsolve").args(words.split(' ')).output());
    let text = String::from_utf8(output.ok()?.stdout).ok()?;
    Some((text.lines().find_map(|line| line.strip_prefix("Nimber of initial position: "))?.into(), time))
}

fn beside_igsolve(bench: &Bench) {
    let cram = [(5, 7), (5, 8), (4, 9), (3, 12)].map(|size| ("Cram", rules!("cram"), "br-asp-set", size));
    let chomp = [(10, 10), (12, 12), (7, 16), (4, 40)].map(|size| ("Chomp", rules!("chomp"), "def", size));
    for (index, (name, rules, method, size @ (rows, columns))) in cram.into_iter().chain(chomp).enumerate() {
        let work = format!("Grundy value of {name} {rows}×{columns}");
        if !bench.wants(&work) {
            continue;
        }
        let (value, ours) = fastest(|| eval(rules, &format!("grundy({rows}, {columns})"), 1));
        let Some((expected, theirs)) = igsolve(&name.to_lowercase(), method, size) else {
            bench.time(&format!("{work} (igsolve is not installed, or cannot hold it)"), ours, None);
            continue;
        };
        assert_eq!(value, expected, "{work}");
        bench.ratio(&work, ours, &format!("igsolve {method}"), theirs, (index % 4 < 2).then_some(2.0));
    }
}

fn rewordings(bench: &Bench) {
    let (cram, chomp) = ((rules!("cram"), "grundy(5, 6)"), (rules!("chomp"), "grundy(10, 10)"));
    let wider = |rules: &str| rules.replace("rows = 4", "rows = 5").replace("columns = 4", "columns = 5");
    let picked = include_str!("../../bouton/games/tic_tac_toe.game")
        .replace("line = 3", "line = 4")
        .replace(" = 3", " = 5");
    let connect = include_str!("../../bouton/games/connect_four.game")
        .replace("columns = 4", "columns = 5")
        .replace("start ->", "start height, width ->");
    let lines = (&*picked, "draws()");
    let wordings = [
        ("Cram 5×6 as a set of taken numbers", rules!("cram_taken"), cram),
        ("Cram 5×6 as a list of cells", rules!("cram_cells"), cram),
        ("Cram 5×6 by indexes into a list", rules!("cram_indexes"), cram),
        ("Cram 5×6 as a list of rows", rules!("cram_grid"), cram),
        (
            "Cram 5×6 as the binary digits of a number",
            "position taken\nstart rows, columns -> 0\nmove for i in 0..29, j in [i + 1, i + 6] if j < 30 and (j == i + 6 or j % 6 > 0)
                with domino = 2^i + 2^j if bit_and(taken, domino) == 0 -> taken + domino",
            cram,
        ),
        ("Chomp 10×10 as a set", rules!("chomp_set"), chomp),
        ("Chomp 10×10 without empty rows", rules!("chomp_short"), chomp),
        (
            "Domineering 7×7 as a list, the turn a field",
            rules!("domineering_field"),
            (rules!("domineering"), "wins(7, 7)"),
        ),
        ("Domineering 7×7, transposed after each move", rules!("domineering_turned"), (rules!("domineering"), "wins(7, 7)")),
        ("four in a row on 5×5 as two sets", &wider(rules!("lines_sets")), lines),
        ("four in a row on 5×5 as a list, with sides", &wider(rules!("lines_cells")), lines),
        ("Connect Four 4×5 as columns, with sides", rules!("connect_columns"), (&connect, "draws(4, 5)")),
    ];
    for (work, reworded, (usual, question)) in wordings.into_iter().filter(|(work, ..)| bench.wants(work)) {
        let [(value, ours), (expected, theirs)] =
            [reworded, usual].map(|rules| fastest(|| eval(rules, question, 1)));
        assert_eq!(value, expected, "{work}");
        bench.ratio(work, ours, "the usual wording", theirs, Some(0.5));
    }
}

fn other_games(bench: &Bench) {
    let questions = [
        ("who wins Connect Four on 4×5", rules!("connect"), "draws(4, 5)"),
        ("score of Dots and Boxes on 2×3", rules!("boxes"), "score(2, 3)"),
        ("who wins Notakto on 5×5", rules!("notakto"), "wins(5, 5)"),
        ("who wins Toads and Frogs, 6 each and 5 gaps", rules!("toads"), "wins(6, 5)"),
        ("Grundy value of Node Kayles on 60 vertices", rules!("node_kayles"), "grundy(60)"),
        (
            "Grundy value of Kayles as a row of 500 pins",
            include_str!("../../bouton/tests/problems/kayles_pins.game"),
            "grundy([1] * 500)",
        ),
        (
            "who wins Treblecross on 100 cells",
            include_str!("../../bouton/tests/problems/treblecross.game"),
            "wins(100)",
        ),
        (
            "Grundy value of Silver Dollar, 8 coins on 100 squares",
            include_str!("../../bouton/games/silver_dollar.game"),
            "grundy({3, 10, 25, 31, 47, 58, 66, 100})",
        ),
        ("Grundy value of the divisor game on 1..40", rules!("divisors"), "grundy(40)"),
        (
            "depth of Northcott's game on 4 rows",
            rules!("northcott"),
            "depth([(1, 6), (2, 4), (1, 5), (3, 6)])",
        ),
    ];
    for (work, rules, question) in questions.into_iter().filter(|(work, ..)| bench.wants(work)) {
        bench.time(work, fastest(|| eval(rules, question, 1)).1, None);
    }
}

fn two_cores(bench: &Bench) {
    let questions = [
        ("Cram 5×8 on two cores", rules!("cram"), "grundy(5, 8)"),
        ("Chomp 13×13 on two cores", rules!("chomp"), "grundy(13, 13)"),
        ("Domineering 7×8, flat first, on two cores", rules!("domineering"), "wins(7, 8, flat)"),
        ("Connect Four 4×6 on two cores", rules!("connect"), "draws(4, 6)"),
    ];
    for (work, rules, question) in questions.into_iter().filter(|(work, ..)| bench.wants(work)) {
        let [(value, two), (expected, one)] =
            [2, 1].map(|threads| fastest(|| eval(rules, question, threads)));
        assert_eq!(value, expected, "{work}");
        bench.ratio(work, two, "one core", one, Some(1.6));
    }
}

/// Gives each known row a minute on all cores, or a second if its board holds one that took longer.
fn known_rows(bench: &Bench) {
    let outcome =
        |size: &str| format!("[[0, 1], [2, 3]][count([wins({size}, upright)])][count([wins({size}, flat)])]");
    for (name, rules) in
        [("cram", rules!("cram")), ("chomp", rules!("chomp")), ("domineering", rules!("domineering"))]
    {
        let work = format!("known values of {name}");
        if !bench.wants(&work) {
            continue;
        }
        let rows = KNOWN
            .lines()
            .filter_map(|line| line.split('\t').collect_tuple())
            .filter(|(game, _, _, _, _)| *game == name);
        let (mut reproduced, mut missed) = (0, Vec::<(u32, u32)>::new());
        for (_, size, _, value, _) in rows {
            let (height, width) =
                size.split('x').filter_map(|side| side.parse().ok()).collect_tuple().expect("a size");
            let (size, is_hopeless) =
                (size.replace('x', ", "), missed.iter().any(|&(h, w)| h <= height && w <= width));
            let (question, expected) = match "PHVN".find(value) {
                Some(index) => (outcome(&size), index.to_string()),
                None => (format!("grundy({size})"), value.into()),
            };
            let budget = Budget::new().with_time(if is_hopeless { MINUTE / 60 } else { MINUTE });
            match Game::new(name, rules, &Settings::default(), &budget)
                .and_then(|mut game| game.eval(&question, &budget))
            {
                Ok(found) => {
                    assert_eq!(found.to_string(), expected, "{name} {size}");
                    reproduced += 1;
                }
                Err(_) => missed.push((height, width)),
            }
        }
        let sizes = missed.iter().map(|(height, width)| format!("{height}×{width}")).join(", ");
        bench.note(
            &work,
            &format!(
                "{reproduced} reproduced; out of reach: {}",
                if missed.is_empty() { "none" } else { &sizes }
            ),
        );
    }
}
