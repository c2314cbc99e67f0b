//! Formulas, strategies, readable proofs, `same` and the exports.

use std::io::{ErrorKind, Write};
use std::process::{Command, Output, Stdio};

use bouton::explanations::{Document, Format, Sameness};
use bouton::proofs::Status;
use bouton::{Budget, Game, Settings};
use bouton_check::Correspondence;
use bouton_explain::never_loses;

const STAIRCASE: &str =
    "position a, b, c\nmove for k in 1..a -> (a - k, b, c)\nmove for k in 1..b -> (a + k, b - k, c)
move for k in 1..c -> (a, b + k, c - k)";
const MARK: &str = "position n\nmove -> n - 1\nmove if n > 0 -> n // 2";

/// A built-in game by its name, or a game by its rules.
fn game(rules: &str) -> Game {
    let load = if rules.contains(' ') {
        |text: &str, s: &Settings, b: &Budget| Game::new("game", text, s, b)
    } else {
        Game::built_in
    };
    load(rules, &Settings::default(), &Budget::new()).unwrap()
}

fn subtraction(takes: &str) -> String {
    format!("position n\nmove \"take {{k}}\" for k in {{{takes}}} -> n - k")
}

fn explained(rules: &str, grundy: bool) -> Document {
    let (mut game, budget) = (game(rules), Budget::new());
    let proof = game.prove_solution(grundy, &budget).unwrap();
    game.explain(&proof, &budget).unwrap()
}

/// The output of a program that may not be installed.
fn run(command: &mut Command, input: &str) -> Option<Output> {
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            eprintln!("skipped: {:?} is not installed", command.get_program());
            return None;
        }
        started => started.unwrap(),
    };
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    Some(child.wait_with_output().unwrap())
}

#[test]
fn statements_are_the_familiar_ones_and_are_accepted_again() {
    let cases = [
        ("survivor", false, "loses(flags) iff flags % 5 == 0"),
        (&subtraction("2, 5, 7"), false, "loses(n) iff n % 22 in {0, 1, 4, 10, 13, 14}"),
        (&subtraction("1, 2, 3"), true, "grundy(n) == n % 4"),
        ("rooks", true, "grundy(across, up) == across xor up"),
        ("whipped_cream", false, "loses(a, b) iff min(a, b) == floor(abs(a - b) * phi)"),
        ("empty_and_divide", false, "loses(m, n) iff m % 2 == 1 and n % 2 == 1"),
        (STAIRCASE, false, "loses(a, b, c) iff a == c"),
        (MARK, false, "loses(n) iff n == 0 or valuation(n, 2) % 2 == 1"),
        ("position n\nmove for k in 1..n // 2 -> n - k", false, "loses(n) iff is_power(n + 1, 2)"),
    ];
    for (rules, grundy, statement) in cases {
        assert_eq!(
            game(rules).prove_solution(grundy, &Budget::new()).unwrap().statement.as_deref(),
            Some(statement)
        );
        assert_eq!(
            game(rules).prove_claim(statement, &Budget::new()).unwrap().status,
            Status::Proved,
            "{statement}"
        );
    }
}

#[test]
fn a_far_exception_is_not_smoothed_over() {
    let rules = "position n\nmove for k in 1..3 -> n - k\nmove if n == 40000 -> 0";
    let proof = game(rules).prove_solution(false, &Budget::new()).unwrap();
    assert_ne!(proof.statement.as_deref(), Some("loses(n) iff n % 4 == 0"));
    assert!(proof.reading.strategies.iter().all(|advice| advice.cases != ["move to n - n % 4"]));
}

#[test]
fn strategies_and_disguises_are_found() {
    let reading = |rules: &str| game(rules).prove_solution(false, &Budget::new()).unwrap().reading;
    assert_eq!(reading("survivor").strategies[0].cases, ["take flags % 5"]);
    let fibonacci = reading("fibonacci_nim");
    assert_eq!(fibonacci.strategies[0].cases, ["take min(zeckendorf(stones))"]);
    assert_eq!(fibonacci.start_statement.as_deref(), Some("loses(n) iff is_fibonacci(n)"));
    assert!(reading(STAIRCASE).disguise.unwrap().contains("the heaps a and c"));
    let only_looks_like_nim =
        "position a, b\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..b -> (a, b - k)
move if a > b + 1 and b > 0 -> (a - 1, b - 1)";
    assert_eq!(reading(only_looks_like_nim).disguise, None);
}

#[test]
fn every_step_of_a_proof_can_be_proved_by_itself() {
    for rules in ["survivor", "fibonacci_nim", "empty_and_divide", MARK, "whipped_cream"] {
        let (document, mut fresh) = (explained(rules, false), game(rules));
        assert!(!document.to_string().contains("machine"), "{document}");
        assert!(document.steps.len() > 4);
        for step in &document.steps {
            assert_eq!(fresh.prove_claim(step, &Budget::new()).unwrap().status, Status::Proved, "{step}");
        }
    }
}

#[test]
fn random_subtraction_games_get_a_statement_and_a_proof() {
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..12 {
        let takes: Vec<String> = (0..3).map(|_| random.u8(1..10).to_string()).collect();
        let rules = subtraction(&takes.join(", ")) + if round % 3 == 0 { "\nmisere" } else { "" };
        let (mut game, budget) = (game(&rules), Budget::new());
        let proof = game.prove_solution(false, &budget).unwrap();
        let statement = proof.statement.as_ref().unwrap();
        assert!(statement.starts_with("loses(n) iff"), "{rules}: {statement}");
        assert_eq!(
            game.eval(&format!("all(({statement}) for n in 0..2000)"), &budget).unwrap().to_string(),
            "true"
        );
        assert!(game.explain(&proof, &budget).unwrap().to_string().contains('∎'), "{rules}");
    }
}

#[test]
fn stealing_is_offered_only_where_it_applies() {
    let steals = |rules: &str, claim: &str| {
        let (mut game, budget) = (game(rules), Budget::new());
        let proof = game.prove_claim(claim, &budget).unwrap();
        game.explain(&proof, &budget).unwrap().to_string().contains("strategy stealing")
    };
    assert!(steals("chomp", "wins(3, 4)"));
    assert!(!steals(&subtraction("1, 3, 7"), "n % 2 == 1 implies wins(n)"));
}

#[test]
fn a_strategy_that_can_lose_is_rejected() {
    let (game, budget) = (game("tic_tac_toe"), Budget::new());
    assert!(!never_loses(game.rules(), false, |_, _| None, &budget).unwrap());
    assert!(!never_loses(game.rules(), true, |_, _| Some(0), &budget).unwrap());
}

#[test]
fn same_sees_through_disguises() {
    let map = |first: &str, second: &str| match game(first).same(&game(second), &Budget::new()).unwrap() {
        Sameness::Proved { map, .. } => {
            map.into_iter().map(|(from, to)| format!("{from} = {to}")).collect::<Vec<_>>().join(", ")
        }
        other => panic!("{first} and {second}: {other}"),
    };
    let counting_up = "position total where total <= 20\nmove for k in 1..3 -> total + k";
    assert_eq!(
        map(&subtraction("1, 2"), "position m where m % 3 == 2\nmove for k in {3, 6} -> m - k"),
        "n = (m - 2) // 3"
    );
    assert_eq!(map("position n where n <= 20\nmove for k in 1..3 -> n - k", counting_up), "n = 20 - total");
    assert_eq!(
        map(
            "position a, b\nmove -> (a - 1, b)\nmove -> (a, b - 2)",
            "position x, y where y > 0\nmove -> (x - 2, y)\nmove -> (x, y - 1)"
        ),
        "a = y - 1, b = x"
    );
    assert_eq!(map("subtract_a_square", "position m\nmove for j in 1..isqrt(m) -> m - j^2"), "n = m");
    assert_eq!(
        map("kayles", "position n\nmove for k in 1..2, i in 0..(n - k) // 2 -> i & n - k - i"),
        "pins = n"
    );
    assert_eq!(map("kayles", "0.77"), "pins = n");
    assert!(map("fifteen", "tic_tac_toe").contains("5 = (2, 2)"));
}

#[test]
fn same_never_proves_games_that_differ() {
    let verdict = |first: &str, second: &str| game(first).same(&game(second), &Budget::new()).unwrap();
    let misere = subtraction("1, 2") + "\nmisere";
    let differing = [
        (&*subtraction("1, 2"), &*subtraction("1, 2, 3")),
        (&subtraction("1, 2"), &misere),
        ("rooks", "whipped_cream"),
        ("survivor", "subtract_a_square"),
        ("nim", "kayles"),
        ("fifteen", "pick from 1..9\ngoal cards for cards in subsets(1..9, 3) if sum(cards) == 14"),
    ];
    for (first, second) in differing {
        assert!(matches!(verdict(first, second), Sameness::Refuted { .. }), "{first} and {second}");
    }
    let far_exception = subtraction("1, 2") + "\nmove if n == 3 * 10^12 -> 0";
    assert!(matches!(verdict(&subtraction("1, 2"), &far_exception), Sameness::Unknown { .. }));
}

#[test]
fn the_checker_rejects_maps_that_are_not_one_to_one_or_not_onto() {
    let holds = |first: &str, second: &str, map: Correspondence| {
        map.check(game(first).rules(), game(second).rules(), &Budget::new()).unwrap().is_some()
    };
    let fields = |text: &str| Correspondence::Fields(vec![text.into()]);
    let still = "position n\nmove if false -> n";
    assert!(holds(still, still, fields("n")));
    assert!(!holds(&subtraction("1"), &subtraction("2"), fields("n // 2")));
    assert!(!holds(&subtraction("2"), &subtraction("1"), fields("2 * n")));
    assert!(!holds("fifteen", "tic_tac_toe", Correspondence::Items((0..9).collect())));
    assert!(!holds(&subtraction("1"), &subtraction("2"), Correspondence::Wording));
}

#[test]
fn z3_confirms_solutions_and_rejects_a_wrong_one() {
    let answers = |rules: &str, claim: Option<&str>, grundy: bool| {
        let files = game(rules).export(claim, grundy, Format::Smt2, &Budget::new()).unwrap();
        let output = run(Command::new("z3").args(["-in", "-T:60"]), &files[0].text)?;
        let answers: Vec<String> =
            String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect();
        assert_eq!(answers.len(), files[0].text.matches("(check-sat)").count(), "{answers:?}");
        Some(answers)
    };
    let misere =
        "position m, n where m > 0 and n > 0\nmisere\nmove for h in {m, n}, k in 1..h - 1 -> (k, h - k)";
    for (rules, grundy) in [
        ("survivor", false),
        ("survivor", true),
        (&subtraction("2, 5, 7"), false),
        ("empty_and_divide", false),
        (misere, false),
        (STAIRCASE, false),
    ] {
        let Some(answers) = answers(rules, None, grundy) else { return };
        assert!(answers.len() > 1 && answers.iter().all(|answer| answer == "unsat"), "{rules}: {answers:?}");
    }
    for (rules, wrong) in
        [("survivor", "loses(n) iff n % 4 == 0"), ("empty_and_divide", "loses(m, n) iff m % 2 == 1")]
    {
        assert!(answers(rules, Some(wrong), false).unwrap().contains(&"sat".into()), "{wrong}");
    }
}

#[test]
fn digit_solutions_go_to_walnut_and_not_to_smt() {
    let export = |format| game("whipped_cream").export(None, false, format, &Budget::new());
    assert!(export(Format::Smt2).is_err_and(|error| !error.is_input()));
    let files = export(Format::Walnut).unwrap();
    assert!(files[0].text.contains("eval never_a_won_position_has_no_winning_move \"?msd_fib "));
    assert_eq!(files[1].path, "Automata Library/bouton_lost.txt");
    assert!(files[1].text.starts_with("msd_fib msd_fib\n\n0 1\n0 0 -> 0\n"));
}

#[test]
fn names_and_labels_stay_text_and_the_latex_compiles() {
    let rules = "position größe_1, 石\nmove \"\\input $ <b> *% # & ~ ^ _ | ] {k}\" for k in 1..größe_1 -> (größe_1 - k, 石)
move \"[é] {k}\" for k in 1..石 -> (größe_1, 石 - k)";
    let hostile = explained(rules, true);
    assert!(!hostile.latex().contains(r"\input") && !hostile.markdown().contains("<b>"));
    for document in [
        hostile,
        explained("whipped_cream", false),
        explained("fifteen", false),
        explained(&subtraction("2, 5, 7"), false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("proof.tex"), document.latex()).unwrap();
        let Some(output) = run(
            Command::new("pdflatex")
                .args(["-halt-on-error", "-no-shell-escape", "proof.tex"])
                .current_dir(&folder),
            "",
        ) else {
            return;
        };
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
