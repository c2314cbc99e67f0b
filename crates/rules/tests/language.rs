//! The meaning of the language, and what it says about mistakes.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{ErrorKind, Evaluator, Outcome, Override, Result, Rules, Settings, State, Value, limits};
use itertools::Itertools;

fn parse(text: &str) -> Result<Rules> {
    Rules::parse("test.game", text, &Settings::default(), &Budget::new())
}

fn eval(rules: &Rules, expression: &str) -> Result<Value> {
    Evaluator::new(rules, &Budget::new()).evaluate(&rules.expression(expression, &[])?, &[])
}

fn state(rules: &Rules, arguments: &str) -> Result<State> {
    Evaluator::new(rules, &Budget::new()).state(eval(rules, &format!("[{arguments}]"))?.items()?)
}

fn options(rules: &Rules, arguments: &str) -> Result<String> {
    let moves = Evaluator::new(rules, &Budget::new()).moves(&state(rules, arguments)?)?;
    Ok(moves.iter().map(|choice| &choice.to.position).join("; "))
}

#[test]
fn expressions_have_their_values() {
    for line in include_str!("values.txt").lines().skip(1) {
        let (expression, expected) = line.split_once(" => ").unwrap();
        assert_eq!(eval(&Rules::none(), expression).unwrap().to_string(), expected, "{expression}");
    }
}

#[test]
fn mistakes_are_named_and_placed() {
    let report = |text: &str| parse(text).and_then(|rules| options(&rules, "3")).expect_err(text).to_string();
    insta::assert_snapshot!(include_str!("mistakes.txt").split("---\n").map(report).join("\n\n"));
}

#[test]
fn files_as_people_save_them_read_as_the_clean_form() {
    let clean = "# Take some.\nposition n\nmove \"take {k}\" for k in {1,\n3} if k <= n\n    -> n - k\nmove if n != 0 -> n * 0\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.lines().map(|line| format!("    {line}  ")).join("\n"),
        clean.replace("->", "→").replace('-', "−").replace("<=", "≤").replace("!=", "≠").replace('*', "×"),
        clean.replace("\"take {k}\"", "“take {k}”"),
        clean.trim_end().into(),
    ];
    for text in variants {
        assert_eq!(options(&parse(&text).unwrap(), "5").unwrap(), "4; 2; 0", "{text:?}");
    }
}

#[test]
fn errors_are_placed_whatever_ends_the_lines() {
    for end in ["\n", "\r\n", "\r", "\u{2028}"] {
        let error = parse(&["position n", "move -> n - 1", "move -> m"].join(end)).unwrap_err();
        assert_eq!(error.span().unwrap().line_and_column(), (3, 9));
        assert!(error.to_string().contains("3 | move -> m"), "{error}");
    }
}

#[test]
fn illegal_targets_are_not_moves() {
    let rules = parse("position a, b unordered where a != 1\nmove for k in 1..5 -> a, b - k").unwrap();
    assert_eq!(options(&rules, "4, 3").unwrap(), "(3, 3); (2, 3); (0, 3)");
    assert_eq!(state(&rules, "1, 5").unwrap_err().kind(), ErrorKind::NotAPosition);
    let rules = parse("position d: int, row: list\nmove for k in 1..2 -> (d - k, [row[0] - k])").unwrap();
    assert_eq!(options(&rules, "0, [1]").unwrap(), "(-1, [0])");
}

#[test]
fn arguments_are_fields_then_a_start_then_a_sum() {
    let rules = parse("position n\nstart -> 21\nstart a, b -> a * b\nmove -> n - 1").unwrap();
    let named = |arguments| state(&rules, arguments).unwrap().position.to_string();
    assert_eq!(
        ["7", "", "2, 3", "(2, 3)", "3, 1, 2", "(2, 3) & 1"].map(named),
        ["7", "21", "6", "6", "1 & 2 & 3", "1 & 6"]
    );
    assert_eq!(options(&rules, "1 & 3").unwrap(), "0 & 3; 1 & 2");
}

#[test]
fn the_first_matching_ending_counts() {
    let text =
        "sides a, b\nposition n\nmove -> n + 1\nreach n == 3 to a\nreach n == 4 to draw\nreach n >= 3 to win";
    for (text, swap) in [(text.to_string(), false), (format!("{text}\nmisere\nmisere"), true)] {
        let (rules, budget) = (parse(&text).unwrap(), Budget::new());
        let ending =
            |arguments| Evaluator::new(&rules, &budget).ending(&state(&rules, arguments).unwrap()).unwrap();
        let expected =
            [None, Some(Outcome::Wins), Some(Outcome::Loses), Some(Outcome::Draws), Some(Outcome::Loses)];
        assert_eq!(
            ["2", "3", "3, b", "4", "5"].map(ending),
            expected.map(|ending| ending.map(|outcome| outcome.opposite_if(swap)))
        );
        assert_eq!(options(&rules, "3").unwrap(), "");
    }
}

#[test]
fn a_move_again_keeps_the_turn_unless_it_ends_the_game() {
    let rules =
        parse("sides a, b\nposition n\nmove for k in 1..3 -> n - k again if k > 1\nreach n == 0 to win")
            .unwrap();
    let moves = Evaluator::new(&rules, &Budget::new()).moves(&State::new(3.into())).unwrap();
    assert_eq!(
        moves.iter().map(|choice| (choice.again, choice.to.turn)).collect_vec(),
        [(false, 1), (true, 0), (false, 1)]
    );
    assert_eq!(options(&parse("position again\nmove -> again - 1").unwrap(), "2").unwrap(), "1");
}

#[test]
fn params_take_the_kind_of_their_default() {
    let text = "param s = {1}\nparam l = [1]\nparam t = (1, 2)\nparam k = 1\nposition n\nmove -> n - k";
    let given = |name: &str, value: &str| {
        let settings = Settings { params: vec![(name.into(), Override::Text(value.into()))], misere: false };
        Rules::parse("", text, &settings, &Budget::new())
            .and_then(|rules| eval(&rules, name))
            .map(|value| value.to_string())
            .ok()
    };
    let cases = [
        ("s", "3,1", "{1, 3}"),
        ("s", "5", "{5}"),
        ("s", "1..3,7", "{1, 2, 3, 7}"),
        ("s", "[2, 2]", "{2}"),
        ("l", "3,1", "[3, 1]"),
        ("l", "[[1], [2]]", "[[1], [2]]"),
        ("l", "[k for k in s]", "[1]"),
        ("t", "3,4", "(3, 4)"),
        ("k", "10^3", "1000"),
    ];
    for (name, value, expected) in cases {
        assert_eq!(given(name, value).as_deref(), Some(expected));
    }
    assert_eq!([given("k", "1,2"), given("n", "1")], [None, None]);
}

#[test]
fn a_let_is_worked_out_only_where_used_and_remembers() {
    let text = "let bad = 1 // 0\nlet digits(n) = 7\nlet fib(i) = if i < 2 then i else fib(i - 1) + fib(i - 2)\n\
                let up(i) = if i == 0 then 0 else up(i - 1) + 1\nlet many = 1..10^18\nposition n\nlet half = n // 2\nmove -> half";
    let rules = parse(text).unwrap();
    let value = eval(&rules, "[digits(5), fib(90), up(150_000), first(many)]").unwrap();
    assert_eq!(value.to_string(), "[7, 2880067194370816120, 150000, 1]");
    assert_eq!(options(&rules, "9 & 20").unwrap(), "4 & 20; 9 & 10");
    assert!(eval(&rules, "half").unwrap_err().message().contains("for rules only"));
}

#[test]
fn a_claim_s_free_names_are_in_alphabetical_order() {
    let claim = parse("param p = 1\nposition n\nmove -> n - p")
        .unwrap()
        .claim("loses(n) or all(b < p + k for k in 1..a)")
        .unwrap();
    assert_eq!(claim.free.iter().map(|&slot| &claim.body.locals[slot]).collect_vec(), ["a", "b", "n"]);
}

#[test]
fn a_notation_reads_what_it_shows() {
    let rules = parse("position a, b\nnotation \"{b:xyz}-{a:12}\"\nmove -> (a - 1, b)").unwrap();
    let (notation, position) = (rules.notation.as_ref().unwrap(), eval(&rules, "(1, 2)").unwrap());
    assert_eq!([rules.show(&position), rules.show(&eval(&rules, "(2, 2)").unwrap())], ["z-2", "(2, 2)"]);
    assert_eq!(
        ["z-2", "Z-2", "z-3", "z2"].map(|text| notation.read(text)),
        [Some(position.clone()), Some(position), None, None]
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |open: &str, close: &str, count| format!("{}1{}", open.repeat(count), close.repeat(count));
    let rules =
        parse("let deep(i) = if i == 0 then [] else [deep(i - 1)]\nposition n\nmove -> n - 1").unwrap();
    let refused = [
        nested("(", ")", 200_000),
        nested("-", "", 200_000),
        nested("1 + ", "", 200_000),
        nested("2 ** ", "", 200_000),
        nested("true implies ", " == 1", 200_000),
        nested("if true then 1 else ", "", 100_000),
        format!("[1{}]", " for k in 1..1".repeat(100_000)),
        " ".repeat(limits::SOURCE_BYTES) + "1",
        "9".repeat(2_000_000),
        "1e99999999999".into(),
        "[[0] * 10^6] * 10^6".into(),
        "list(1..10^12)".into(),
        "subsets(1..100)".into(),
        "first(tuples(1..10^12, 2))".into(),
        "floor(phi ** 10^12)".into(),
        "deep(1000)".into(),
    ];
    for expression in refused {
        let error = eval(&rules, &expression).unwrap_err();
        assert!(error.message().contains("past the limit"), "{}: {}", &expression[..10], error.message());
        assert!(error.to_string().len() < 2000);
    }
    for accepted in [nested("(", ")", limits::NESTING), nested("0 + ", "", limits::EXPRESSION_DEPTH - 1)] {
        assert_eq!(eval(&rules, &accepted).unwrap(), 1.into());
    }
}

#[test]
fn large_values_count_against_the_budget() {
    let stop = |expression: &str, budget: Budget| {
        let rules = Rules::none();
        let value =
            Evaluator::new(&rules, &budget).evaluate(&rules.expression(expression, &[]).unwrap(), &[]);
        assert!(matches!(value.unwrap_err().kind(), ErrorKind::Stopped(_)), "{expression}");
    };
    for expression in ["len([0] * (2 * 10^7))", "first(tuples(1..10^7, 1))", "first(tuples([0], 10^7))"] {
        stop(expression, Budget::new().with_memory(500 << 20));
    }
    stop("3^(10^50) % (10^100000 + 1)", Budget::new().with_time(Duration::from_millis(30)));
    // Each of these is a few steps of the evaluator, so it is the size of the values that brings a check.
    for expression in ["3^100000 > 0", "floor(phi ** 100000) > 0", "len([0] * 10000)"] {
        stop(expression, Budget::new().with_time(Duration::ZERO));
    }
}

/// Rules with pieces moved, dropped or repeated are read or refused, and never panic.
#[test]
fn mangled_rules_do_not_panic() {
    let texts =
        include_str!("mistakes.txt").split("---\n").chain(include_str!("values.txt").lines()).collect_vec();
    let pieces = |text: &'static str| text.split_inclusive([' ', '\n', '(', '[', '{', '"']).collect_vec();
    let (mut random, mut read) = (bouton_inventions::seeded(1), 0);
    for _ in 0..20_000 {
        let text = random.choice(&texts).unwrap();
        let mut mangled = pieces(text.split(" => ").next().unwrap());
        let (donor, at) = (pieces(random.choice(&texts).unwrap()), random.usize(..mangled.len()));
        mangled.splice(at..at + random.usize(..2), random.choice(donor).filter(|_| random.u8(..4) > 0));
        let text = if text.contains(" => ") {
            format!("position n\nmove with x = {} -> 0", mangled.concat())
        } else {
            mangled.concat()
        };
        let budget = Budget::new().with_time(Duration::from_millis(1));
        let rules = Rules::parse("", &text, &Settings::default(), &budget);
        let moves = rules.and_then(|rules| {
            let mut evaluator = Evaluator::new(&rules, &budget);
            evaluator.state(&[3.into()]).and_then(|state| evaluator.moves(&state))
        });
        match moves {
            Ok(_) => read += 1,
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(read > 1000, "only {read} were read");
}
