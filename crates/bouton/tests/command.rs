//! The command as users run it: words in, text and an exit status out.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::tempdir;

const CUTCAKE: &str = "sides left, right
position w, h
move if turn == left for k in 1..w - 1 -> (k, h) & (w - k, h)
move if turn == right for k in 1..h - 1 -> (w, k) & (w, h - k)";

struct Run {
    exit: i32,
    out: String,
    err: String,
}

fn bouton(words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bouton"));
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn fed(words: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = bouton(words).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { exit: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(line: &str) -> Run {
    fed(&line.split(' ').collect::<Vec<_>>(), "")
}

fn json_of(run: Run) -> Value {
    assert_eq!(run.exit, 0, "{}", run.err);
    serde_json::from_str(&run.out).unwrap()
}

fn solved(line: &str) -> Value {
    json_of(run(&format!("solve {line} --json")))
}

/// The winner, then where the winning moves lead.
fn verdict(line: &str) -> String {
    let solution = solved(line);
    let mut places: Vec<&str> = solution["winning_moves"]
        .as_array()
        .unwrap()
        .iter()
        .map(|choice| choice["to"].as_str().unwrap())
        .collect();
    places.sort_unstable();
    format!("{}: {}", solution["winner"].as_str().unwrap(), places.join("; "))
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn the_worksheets_positions_are_answered() {
    let answers = [
        ("nim 3 4 5", "first: 1 & 4 & 5"),
        ("nim 1 2 3", "second: "),
        ("rooks a8", "second: "),
        ("rooks a8 c2", "first: c2 & a4; e8 & c2; g2 & a8"),
        ("wyt_queens c4", "second: "),
        ("wyt_queens a7", "first: a5; f2"),
        ("whipped_cream 12,20", "second: "),
        ("fifteen", "draw: "),
        ("tic_tac_toe", "draw: "),
        ("survivor", "first: 20"),
        ("subtraction takes=1,3,7 100", "second: "),
        ("subtraction takes=2,5,7 35", "second: "),
        ("subtraction takes=1,3,4,7 17", "first: 10; 16"),
        ("fibonacci_nim 19", "first: (13, 12); (18, 2)"),
        ("fibonacci_nim 1", "second: "),
        ("empty_and_divide 5,8 --misere", "second: "),
        ("parity_subtraction 0", "second: "),
        ("raumschach_rook Bc5", "first: Bc4"),
    ];
    for (line, expected) in answers {
        assert_eq!(verdict(line), expected, "{line}");
    }
    let census =
        json!({"positions": 5478, "up_to_symmetry": 765, "wins": 2836, "loses": 1574, "draws": 1068});
    assert_eq!(
        [&solved("tic_tac_toe --census")["census"], &solved("fifteen --census")["census"]],
        [&census; 2]
    );
    assert_eq!(run("eval xor(1..2^20-1)").out, "0\n");
}

#[test]
fn games_and_positions_can_be_typed_in_several_ways() {
    for line in [
        "Whipped-Cream 3,5",
        "whipped_cream (3, 5)",
        "whipped_cream 3, 5",
        "whipped_cream 3 , 5",
        "wythoff (3,2+3)",
    ] {
        assert_eq!(verdict(line), "second: ", "{line}");
    }
    assert_eq!(verdict("raumschach_rook bc5"), "first: Bc4");
    assert_eq!(verdict("nim 3 & 4 5"), verdict("nim 3,4,5"));
    for line in ["0.77 27", ".77 27", "octal digits=7,7 27", "kayles 27"] {
        assert_eq!(solved(line)["grundy"], "8", "{line}");
    }
    assert_eq!(
        json_of(fed(&["solve", "-", "27", "--json"], run("games 0.137").out))["grundy"],
        solved("0.137 27")["grundy"]
    );
}

#[test]
fn a_list_can_be_typed_without_its_brackets() {
    let rules = "position h: list\nmove for i in 0..len(h) - 1, k in 1..h[i] -> updated(h, i, h[i] - k)";
    for words in [&["5", "4", "3"][..], &["5,4,3"], &["[5,", "4,", "3]"]] {
        let solution = json_of(fed(&[&["solve", "--json", "-"], words].concat(), rules));
        assert_eq!(solution["winning_moves"][0]["to"], "[5, 4, 1]");
    }
    let coins = "position s: set\nmove for x in s -> s - {x}";
    assert_eq!(json_of(fed(&["solve", "--json", "-", "2", "1"], coins))["position"], "{1, 2}");
    assert_eq!(fed(&["solve", "-", "2", "2"], coins).exit, 2);
    assert!(fed(&["solve", "-", "0011"], rules).err.contains("`0,0,1,1`"));
    let signed = "position row: int list\nmove if len(row) > 0 -> row[1:]";
    assert_eq!(json_of(fed(&["solve", "-", "-1,2", "--json"], signed))["position"], "[-1, 2]");
}

#[test]
fn a_wait_for_depths_leaves_time_to_move() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("cutcake.game");
    std::fs::write(&file, CUTCAKE).unwrap();
    let run = fed(&["play", text(&file), "9,9", "--second", "--time-limit=2"], "");
    assert!(run.exit == 0 && run.out.contains("bouton plays"), "{}", run.err);
}

#[test]
fn the_other_built_in_games_have_their_known_results() {
    let results = [
        ("sim", "second"),
        ("notakto", "first"),
        ("notakto 2", "second"),
        ("northcott", "second"),
        ("silver_dollar {1,3,6,8}", "second"),
        ("node_kayles edges=(1,2),(2,3),(3,4)", "second"),
        ("connect_four", "draw"),
        ("domineering 2,2 --first flat", "first"),
        ("toads_and_frogs 1,1,1", "first"),
        ("dots_and_boxes rows=1 columns=1", "second"),
    ];
    for (line, winner) in results {
        assert_eq!(solved(line)["winner"], winner, "{line}");
    }
    assert_eq!(solved("dots_and_boxes")["score"], "2");
}

#[test]
fn sums_of_different_games_are_searched_whole_where_xor_fails() {
    assert_eq!(verdict("nim 1 + kayles 1"), "second: ");
    assert_eq!(verdict("nim 1 + kayles 1 --misere"), "first: nim 0 + kayles 1; nim 1 + kayles 0 & 0");
    assert_eq!(solved("domineering 2,1 + nim 1 --first flat")["winner"], "second");
    assert_eq!(run("solve nim 3 + tic_tac_toe").exit, 2);
}

#[test]
fn sums_with_sides_follow_the_values_of_their_parts() {
    // Winning Ways, chapters 2 and 5: boards are worth ±1 (2×2, 3×3), 1 (2×1) and -3/2 (3×4). Transposed boards cancel.
    let winners = |sum: &str| {
        ["upright", "flat"].map(|first| solved(&format!("{sum} --first {first}"))["winner"].clone())
    };
    assert_eq!(winners("domineering 4,4 4,4 3,4 4,3 3,3 2,2"), ["second", "second"]);
    assert_eq!(winners("domineering 3,4 3,4 2,1 2,1 2,1"), ["second", "second"]);
    assert_eq!(winners("domineering 3,4 3,4 6,1 + nim 50"), ["first", "first"]);
    assert_eq!(winners("domineering 3,4 3,4 4,1 + nim 50"), ["second", "first"]);

    // Cutcake is worth 0 where both lengths have as many binary digits, and favours the cutter of the longer one otherwise.
    let claim = "all(wins(w, h, left) == (len(digits(w, 2)) > len(digits(h, 2))) for w in 1..40, h in 1..40)";
    assert_eq!(fed(&["eval", "-", claim], CUTCAKE).out.trim(), "true");
}

#[test]
fn a_draw_by_endless_play_shows_its_loop() {
    let rules = "position n\nmove if n > 3 -> n - 1\nmove if n == 3 -> 2\nmove if n == 2 -> 3";
    let endless = &json_of(fed(&["solve", "-", "5", "--json"], rules))["endless_play"];
    let steps = |part: &str| {
        endless[part]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| format!("{}@{}", step["to"], step["line"]))
            .collect::<String>()
    };
    assert_eq!(
        [steps("line"), endless["through"].to_string(), steps("cycle")],
        [r#""4"@2"3"@2"#, r#""3""#, r#""2"@3"3"@4"#]
    );
}

#[test]
fn each_line_of_input_gets_a_line() {
    let run = fed(&["solve", "nim", "-"], "1 2 3\r\n\r\nx\r\n2 3\r\n");
    assert_eq!((run.exit, run.out.as_str()), (2, "second\nerror\nfirst: in 3, take 1 -> 2 & 2\n"));
    assert!(run.err.contains("on line 3"));
    assert_eq!(fed(&["eval", "kayles", "-"], "grundy(27)\nwins(0)").out, "8\nfalse\n");
    let utf_16: Vec<u8> = "\u{feff}4\r\n5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [&utf_16[..], b"4\r5\r", "\u{feff}4\n5".as_bytes()] {
        assert_eq!(fed(&["solve", "subtraction", "takes=1", "-"], input).out, "second\nfirst: take 1 -> 4\n");
    }
    assert_eq!(fed(&["eval", "-"], b"\xe9\n1 + 1").out, "error\n2\n");
    assert!(fed(&["eval", "-"], " ".repeat(4_000_001)).err.contains("past the limit"));
}

#[test]
fn play_ends_where_bouton_would_move_again_for_ever() {
    let run = fed(&["play", "-", "3", "--second"], "position n\nmove -> n again");
    assert!(run.out.ends_with("It is a draw.\n"), "{}", run.out);
}

#[test]
fn a_word_that_stands_alone_may_be_a_file_without_its_ending() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("g1.game"), "position n\nmove -> n - 1").unwrap();
    let output = bouton(&["prove", "g1"]).current_dir(folder.path()).output().unwrap();
    assert!(output.stdout.starts_with(b"Proved"), "{output:?}");
}

#[test]
fn rules_in_utf_16_read_as_in_utf_8() {
    let rules = "\u{feff}position n\r\nmove for k in 1..3 → n − k\r\n";
    let (little, big) =
        (rules.encode_utf16().flat_map(u16::to_le_bytes), rules.encode_utf16().flat_map(u16::to_be_bytes));
    for bytes in [little.collect(), big.collect(), rules.as_bytes().to_vec()] {
        assert_eq!(fed(&["eval", "-", "grundy(7)"], bytes).out, "3\n");
    }
}

#[test]
fn bad_input_exits_2_with_its_cause() {
    let causes = [
        ("solve nimm 3", "did you mean `nim`?"),
        ("solve missing.game 3", "cannot read missing.game"),
        ("solve nim", "no position was given"),
        ("solve nim -3", "cannot be negative"),
        ("solve empty_and_divide 0,1", "fails `where m > 0 and n > 0`"),
        ("solve rooks 3 4", "(across, up)"),
        ("solve wythoff 3 7", "write `3,7`"),
        ("solve nim 3 + 4", "`nim 3 4`"),
        ("check any.json --misere", "leave out `--misere`"),
        ("table nim 0..5 --output nim.jpg", "`.png`"),
        ("solve nim 1,000,000", "`1_000_000`"),
        ("eval survivor wins(10,050)", "one number or several"),
        ("table subtraction takes=1..1,000 0..9", "`1_000`"),
        ("solve rooks z9", "notation"),
        ("solve subtraction take=1 3", "did you mean `takes`?"),
        ("solve nim 3 --first left", "no `sides`"),
        ("solve 1.77 3", "takes nothing"),
        ("eval tic_tac_toe grundy()", "has no Grundy values"),
        ("eval tic_tac_toe depth()", "is a draw"),
        ("eval nim score(3)", "`scoring`"),
        ("eval wins(3)", "none was named"),
        ("eval nim", "no expression"),
        ("eval nim 1 + 2", "in quotes"),
        ("table nim 5..1", "empty"),
        ("table wythoff 0..3,0..3 --format bfile", "one range"),
    ];
    for (line, cause) in causes {
        let run = run(line);
        assert_eq!((run.exit, run.out.as_str()), (2, ""), "{line}");
        assert!(run.err.contains(cause), "{line}: {}", run.err);
    }
}

#[test]
fn a_limit_exits_3_and_says_how_far_the_work_got() {
    let endless = "position row: list\nmove -> [row[0] + 1]";
    for (limit, reason) in [
        ("--time-limit=0.3", "time limit was reached after"),
        ("--memory-limit=60M", "memory limit was reached after"),
    ] {
        let run = fed(&["solve", "-", "[0]", "--json", limit], endless);
        assert_eq!(run.exit, 3);
        assert!(run.err.contains(reason) && run.out.contains(r#""status":"unknown""#), "{}", run.err);
    }
}

#[test]
fn the_winner_is_told_even_if_no_winning_move_is_found() {
    let rules = "position n\nmove \"{first(k for k in 0.. if k < 0)}\" -> n - 1";
    let solution = json_of(fed(&["solve", "-", "1", "--json", "--time-limit=2"], rules));
    assert_eq!(
        [&solution["winner"], &solution["winning_moves"], &solution["unsettled"]],
        [&json!("first"), &json!([]), &json!(true)]
    );
}

#[test]
fn a_vast_position_has_only_a_few_moves_listed() {
    let solution = solved("nim parts(1..200000)");
    assert_eq!(solution["truncated"], true);
    assert_eq!(solution["winning_moves"].as_array().unwrap().len(), 4);
}

#[test]
fn a_table_has_the_same_values_in_each_format() {
    assert_eq!(run("table kayles 4..6 --format bfile").out, "4 1\n5 4\n6 3\n");
    assert_eq!(
        run("table empty_and_divide 0..1,1..2 --of outcome --format csv").out,
        "m,n,outcome\n1,1,loses\n1,2,wins\n"
    );
    assert_eq!(
        json_of(run("table empty_and_divide 0..1,1..2 --json"))["values"],
        json!([null, null, "0", "1"])
    );
    assert_eq!(
        run("table survivor 8..11 --of depth --fold 2").out,
        "flags | +0 +1\n    8 |  3  3\n   10 |  4  5\n"
    );
    assert_eq!(json_of(run("table cram 2,1..4 --json"))["values"], json!(["1", "0", "1", "0"]));
    let unordered = fed(
        &["table", "-", "3..4,0..1", "--json"],
        "position a, b unordered\nmove for k in 1..b - a -> (a, b - k)",
    );
    assert_eq!(json_of(unordered)["values"], json!(["3", "2", "4", "3"]));
    assert!(run("table survivor 2 --format dot").out.contains("0 -> 2 [color=black"));
}

#[test]
fn a_picture_keeps_names_as_text() {
    let folder = tempdir().unwrap();
    let (rules, svg, png) =
        (folder.path().join("a&b.game"), folder.path().join("out.svg"), folder.path().join("out.PNG"));
    fs::write(&rules, run("games kayles").out).unwrap();
    for output in [&svg, &png] {
        assert_eq!(fed(&["table", text(&rules), "0..300", "--output", text(output)], "").exit, 0);
    }
    assert!(fs::read_to_string(svg).unwrap().contains("<title>a&amp;b: Grundy values, folded at 12</title>"));
    assert!(fs::read(png).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_failed_run_leaves_the_output_file_alone() {
    let folder = tempdir().unwrap();
    let output = folder.path().join("kept.csv");
    fs::write(&output, "kept").unwrap();
    assert_eq!(
        fed(&["table", "-", "0..9", "--output", text(&output)], "position n\nmove -> n // (n - 5) - 9").exit,
        2
    );
    assert_eq!(fs::read_to_string(&output).unwrap(), "kept");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_is_silent_and_a_full_disk_is_an_error() {
    let mut child = bouton(&["table", "survivor", "0..100000"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    let output = bouton(&["eval", "1"]).stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(run("table survivor 0..9 --output /dev/full").err.contains("cannot write /dev/full"));
}

#[test]
fn perfect_play_wins_what_can_be_won() {
    let game = fed(&["play", "survivor", "7"], "9\nhint\n1\nundo\ntake 2\nto 0\n").out;
    for said in
        ["`9` is not a legal move", "You can win: take 2 -> 5", "bouton plays: take 1 -> 5", "You win."]
    {
        assert!(game.contains(said), "{said} in {game}");
    }
    assert!(fed(&["play", "nim", "1", "2"], "2 1\n1\n").out.ends_with("You win.\n"));
    assert!(fed(&["play", "nim", "1", "2", "--second"], "1\n").out.ends_with("bouton wins.\n"));
    let game = fed(&["play", "tic_tac_toe"], "a2\n").out;
    assert!(game.contains("  2 X · ·") && game.contains('O'), "{game}");
}

#[test]
fn completions_and_the_manual_cover_the_commands() {
    assert!(run("completions bash").out.contains("--census"));
    assert!(run("manual").out.contains("survey") && run("manual solve").out.contains("census"));
}

#[test]
fn the_time_limit_holds_through_a_step_that_cannot_stop() {
    // Reading from a pipe that stays open never polls the budget.
    for command in ["eval", "period", "survey", "play"] {
        let mut child = bouton(&[command, "-", "--time-limit", "0.1"]).spawn().unwrap();
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(3), "{command}");
    }
}

#[test]
fn a_function_that_never_returns_is_refused_unless_play_avoids_it() {
    let rules = "position n\nlet f(x, y) = f(x + 1, y)\nmove if n == 7 -> f(n, n)\nmove for k in 1..n // 2 -> n - 2 * k";
    let refused = fed(&["eval", "-", "grundy(2001)"], rules);
    assert!(refused.exit == 3 && refused.err.contains("calls are nested past the limit"), "{}", refused.err);
    assert_eq!(fed(&["eval", "-", "sum(grundy(2 * n) for n in 0..1000)"], rules).out, "500500\n");
}

#[test]
fn a_sum_of_different_games_is_proved_only_if_each_is() {
    assert_eq!(solved("nim 10^30 + kayles 10^30")["basis"], "proved");
    assert_eq!(solved("nim 10^30 + cram 3,3")["basis"], "computed");
}
