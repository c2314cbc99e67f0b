//! Lists and fields that are sums of independent games, and those that only look so.

use bouton::{Budget, Choice, Game, Settings};
use bouton_inventions::seeded;
use itertools::Itertools;

use crate::trial::{Openings, Trial};

const HEAD: &str = "param takes = {1, 3}
let last = len(row) - 1
let is_odd(n) = n % 2 == 1
let put(list, at, new) = [if m == at then new else list[m] for m in 0..len(list) - 1]
let lift(at) = row[:at] + row[at + 1:len(row)]
let holds(list, at, count) = list[at] >= count
let shifted(list, at, new) = updated(list, at - 1, new)
let captures(list, at, new) = updated(list, at, sum(new for k in 1..1))";

/// Most choose any one item, and the last four do not.
const CHOICES: [&str; 12] = [
    "for p in 1..len(row) with i = p - 1 for k in 1..row[p - 1]",
    "with n = len(row) for i in 0..n - 1, k in 1..3 if holds(row, i, k)",
    "for i in 0..last, (k, j) in [(1, 1), (2, 1), (1, 2)]",
    "for i in 0..len(row) - 1, k in 1..row[i]",
    "for k in takes, i in 0..last",
    "for i in 0..len(row) - 1 with h = row[i] for k in 1..h if is_odd(k + (h) // 3)",
    "for i in 0..len(row) - 1, (k, j) in [(2, 0), (3, 1)] if row[i] != j",
    "for p in 1..last with i = p - 1 for k in 1..2",
    "for i in 0..len(row) - 1, k in 1..i + 1",
    "for i in 1..len(row) - 1, k in 1..2",
    "for i in 0..len(row) - 1, k in 1..2 if row[i] >= row[0]",
    "for i in 0..len(row) - 1, k in 1..2 if k <= last",
];

/// Those at the start keep the other items.
const TARGETS: [&str; 28] = [
    "-> put(row, i, row[i] - k)",
    "-> lift(i) + [row[i] - k]",
    "-> shifted(row, i + 1, row[i] - k)",
    "-> captures(row, i, row[i] - k)",
    "-> [row[m] - (if i != m then 0 else k) for m in 0..last]",
    "-> [row[m - 1] for m in 1..len(row) if m - 1 != i] + [row[i] - k]",
    "-> updated(row, i, row[i] - k)",
    "-> sorted(updated(row, i, (row[i] - k) // 2))",
    "-> row[:i] + [k - 1, row[i] - k] + row[i + 1:]",
    "with rest = row[0:i] + row[1 + i:] -> if k == row[i] then rest else rest + [row[i] - k]",
    "-> reversed(row[i + 1:] + [row[i] - k for j in 1..k % 3] + row[:i])",
    "if row[i] > 0 -> sorted(x for x in updated(row, i, row[i] - k) if x > 0)",
    "if row[i] > 1 -> [x for x in row[:i] + [row[i] - k for j in 1..2] + row[i + 1:] if x >= 2]",
    "-> [x for x in updated(row, i, row[i] - k) if x != 0]",
    "-> [x for x in updated(row, i, row[i] - k) if x > 2]",
    "-> [x // 2 for x in updated(row, i, row[i] - k) if x > 0]",
    "-> row[:i] + [row[i] - k]",
    "-> row[:i] + [row[i] - k] + row[i + 2:]",
    "-> row[1:i] + [row[i] - k] + row[i + 1:]",
    "-> updated(row, 0, row[i] - k)",
    "with next = updated(row, i, row[i] - k) for k in [3] -> next",
    "with next = updated(row, i, row[i] - max(takes)) for takes in [{1}] -> next",
    "if i > 0 -> shifted(row, i, row[i] - k)",
    "-> [row[m] - (if i == m then k else 1) for m in 0..last]",
    "-> [row[m - 1] for m in 1..len(row) if m != i] + [row[i] - k]",
    "-> [if m == i then row[m] - k else row[i] for m in 0..last]",
    "-> [row[m] - k for m in 0..last if m == i]",
    "-> put(row, i, row[i] - k + 0 * (1 // (row[i] - 2)))",
];

const CONDITIONS: [&str; 4] = [
    "all(x > 0 for x in row)",
    "all(x != 2 for x in row) and all(x < 9 for x in row)",
    "len(row) > 1",
    "any(x > 1 for x in row)",
];

const ENDS: [&str; 10] = [
    "sum(row) == 0",
    "all(x == 0 for x in row)",
    "not any(x > 0 for x in row)",
    "max(row) < 1",
    "len(row) == 0",
    "row == []",
    "count(x >= 1 for x in row) == 0",
    "sum(row) <= 1",
    "any(x == 0 for x in row)",
    "all(x > 0 for x in row)",
];

/// Compares all that can be asked of a position, and the moves as `solve` tells them.
pub fn agree_at(trial: &mut Trial, position: &str) {
    let grundy = trial.rules.allow_grundy().is_ok().then_some("grundy");
    for question in grundy.into_iter().chain(["winning_moves", "ways_to_win"]) {
        trial.agree_on(&format!("{question}({position})"));
    }
    if !trial.agree_on(&format!("wins({position})")) {
        return;
    }
    let budget = trial.budget(2_000);
    let Ok(state) = trial.game.state(&[position], None, &budget) else { return };
    let (Ok(solution), Ok(legal)) =
        (trial.game.solve(&state, &budget), trial.game.moves(&state, usize::MAX, &budget))
    else {
        return;
    };
    let legal = legal.iter().map(|played| Choice::new(&trial.rules, &state, played)).collect_vec();
    assert!(solution.winning_moves.iter().all(|choice| legal.contains(choice)), "{solution}");
}

pub fn has_used(trial: &Trial, method: &str) -> usize {
    trial.game.methods().iter().any(|used| used.contains(method)).into()
}

#[test]
fn lists_agree_with_the_plain_search() {
    let (mut compared, mut summed) = (0, 0);
    for case in 0..300 {
        let mut rng = seeded(case);
        let condition = (rng.u8(..4) == 0).then(|| format!(" where {}", rng.choice(CONDITIONS).unwrap()));
        let mut lines = vec![format!("position row: list{}\n{HEAD}", condition.unwrap_or_default())];
        for _ in 0..rng.usize(1..=2) {
            let (choice, target) = (rng.choice(CHOICES).unwrap(), rng.choice(TARGETS).unwrap());
            lines.push(format!("move \"{{k}} from {{i}}\" {choice} {target}"));
        }
        let ending = rng.choice(["win", "lose"]).unwrap();
        lines.extend((rng.u8(..3) == 0).then(|| format!("reach {} to {ending}", rng.choice(ENDS).unwrap())));
        lines.extend(rng.choice(["misere", "sides left, right", "", "", ""]).map(String::from));
        let row = (0..rng.usize(1..=3)).map(|_| rng.u8(..7)).collect_vec();
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        agree_at(&mut trial, &format!("{row:?}"));
        compared += trial.compared;
        summed += has_used(&trial, "the list's items");
    }
    assert!(compared > 500 && summed > 12, "{compared} {summed}");
}

#[test]
fn lists_with_sides_agree_with_the_plain_search() {
    let mut summed = 0;
    for case in 0..150 {
        let mut rng = seeded(case);
        let mut lines = vec![format!("sides left, right\nposition row: list\n{HEAD}")];
        for side in ["left", "right"] {
            let (choice, target) = (rng.choice(&CHOICES[..8]).unwrap(), rng.choice(&TARGETS[..16]).unwrap());
            lines.push(format!("move if turn == {side} {choice} {target}"));
        }
        let row = (0..rng.usize(1..=3)).map(|_| rng.u8(..6)).collect_vec();
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        trial.agree_on(&format!("wins({row:?}, left)"));
        trial.agree_on(&format!("wins({row:?}, right)"));
        summed += has_used(&trial, "the list's items");
    }
    assert!(summed > 15, "{summed}");
}

#[test]
fn fields_agree_with_the_plain_search() {
    let moves = [
        "for k in 1..isqrt(X) -> X - k * k",
        "for k in [1, 3, c + 1] -> X - k",
        "for k in 1..half -> X - k",
        "if X > 0 -> X // 2",
        "if b % 2 == 0 -> X - 1",
        "if X < 3 -> 2 - X",
        "for k in 1..X -> X - k",
    ];
    let (mut compared, mut summed) = (0, 0);
    for case in 0..200 {
        let mut rng = seeded(case);
        let order = rng
            .choice(["", "", " unordered", " where a != 2 and c != 4", " where a != b and c < 9"])
            .unwrap();
        let mut lines = vec![format!("position a, b, c{order}\nlet half = a // 2")];
        let mut form = rng.choice(moves).unwrap();
        for field in ["a", "b", "c", "a"].into_iter().take(rng.usize(2..=4)) {
            form = if rng.bool() { form } else { rng.choice(moves).unwrap() };
            let (clauses, target) = form.split_once("-> ").unwrap();
            let targets = ["a", "b", "c"].map(|own| if own == field { target } else { own });
            lines.push(format!("move {clauses}-> {}", targets.join(", ")).replace('X', field));
        }
        let ends = [
            "a + b + c == 0",
            "a == 0 and max(b, c) < 1",
            "(a, b) == (0, 0)",
            "a == b == c == 0",
            "a == b == c",
        ];
        let (end, ending) = (rng.choice(ends).unwrap(), rng.choice(["win", "lose"]).unwrap());
        lines.extend((rng.u8(..3) == 0).then(|| format!("reach {end} to {ending}")));
        lines.extend((rng.u8(..4) == 0).then(|| "misere".into()));
        let positions = [(); 2].map(|()| (rng.u8(..9), rng.u8(..9), rng.u8(..9)));
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        for position in positions {
            agree_at(&mut trial, &format!("{position:?}"));
        }
        compared += trial.compared;
        summed += has_used(&trial, "games of their own");
    }
    assert!(compared > 300 && summed > 20, "{compared} {summed}");
}

#[test]
fn records_agree_with_the_plain_search() {
    let updates = [
        "1 - r",
        "r + 1",
        "r",
        "(r + 1) % 3",
        "2 - r",
        "r xor 1",
        "r - 1",
        "r + k",
        "2 // r",
        "r * 2",
        "a % 2",
        "0",
    ];
    let mut dropped = 0;
    for case in 0..400 {
        let mut rng = seeded(case);
        let condition =
            rng.choice(["", "", " where r < 2", " where r < 5 and a != 3", " where r != a"]).unwrap();
        let mut lines = vec![format!("position a, r, b{condition}")];
        for (clauses, a, b) in [("1..a", "a - k", "b"), ("{1, 2}", "a", "b - k"), ("1..2", "a - k", "b - k")]
        {
            let test = rng.choice(["", "", "", "", "", "", "if k != r"]).unwrap();
            let update = updates[if rng.bool() { rng.usize(..2) } else { rng.usize(..updates.len()) }];
            lines.push(format!("move \"{{r}}\" for k in {clauses} {test} -> {a}, {update}, {b}"));
        }
        lines.truncate(rng.usize(3..=4));
        lines.extend(
            rng.choice(["misere", "reach a == 1 to win", "reach r == 3 to lose", "", "", ""])
                .map(String::from),
        );
        let position = (rng.u8(..7), rng.u8(..3), rng.u8(..7));
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        agree_at(&mut trial, &format!("{position:?}"));
        dropped += has_used(&trial, "games of their own");
    }
    assert!(dropped > 4, "{dropped}");
}

#[test]
fn misere_sums_of_large_heaps_agree_with_the_plain_search() {
    let mut as_nim = 0;
    for case in 0..30 {
        let mut rng = seeded(case);
        let takes = (0..rng.usize(1..4)).map(|_| rng.u8(2..12)).collect_vec();
        let test = rng.choice(["", "", "if n % 2 == 0 or k % 2 == 0"]).unwrap();
        let position = format!("{} & {} & {}", rng.u8(32..40), rng.u8(..14), rng.u8(..6));
        let rules = format!("position n\nmove \"take {{k}}\" for k in {takes:?} {test} -> n - k\nmisere");
        let mut trial = Trial::new(rules, Openings::Written(String::new()), rng);
        agree_at(&mut trial, &position);
        as_nim += has_used(&trial, "as misère Nim");
    }
    assert!(as_nim > 10, "{as_nim}");
}

#[test]
fn wordings_of_nim_are_played_at_any_size() {
    let take =
        "move \"{k} from {i}\" for i in 1..len(h), k in 1..h[i - 1] -> updated(h, i - 1, h[i - 1] - k)";
    let budget = Budget::new();
    let game = |rest: &str| {
        Game::new("nim", &format!("position h: list\n{take}\n{rest}"), &Settings::default(), &budget).unwrap()
    };
    let heaps = "[10^18] + [1] * 20";
    for (rest, left) in
        [("reach sum(h) == 0 to win", 0), ("sides alice, bob", 0), ("reach max(h) == 0 to lose", 1)]
    {
        let mut game = game(rest);
        let state = game.state(&[heaps], None, &budget).unwrap();
        let labels = game
            .solve(&state, &budget)
            .unwrap()
            .winning_moves
            .into_iter()
            .map(|choice| choice.label)
            .collect_vec();
        assert_eq!(labels, [format!("{} from 1", 10_u64.pow(18) - left)], "{rest}");
    }
    // Any 19 heaps below 2^30 have one more that makes a loss.
    let count = "count(loses(h) for h in tuples(0..2^30 - 1, 20)) == 2^(30 * 19)";
    assert_eq!(game("").eval(count, &budget).unwrap().to_string(), "true");
}

#[test]
fn fields_that_no_move_changes_are_as_good_as_params() {
    let (settings, budget) = (Settings::default(), Budget::new());
    let heap = "position n, most\nmove for k in 1..most -> (n - k, most)";
    let heaps = "position row: list, most
move for i in 0..len(row) - 1, k in 1..most -> (updated(row, i, row[i] - k), most)";
    let claims = [
        (heap, "all(grundy(10^18, m) == 10^18 % (m + 1) for m in [2, 7, 40])"),
        (heaps, "all(grundy([10^18, 999], m) == 10^18 % (m + 1) xor 999 % (m + 1) for m in [2, 7, 40])"),
    ];
    for (rules, claim) in claims {
        let mut game = Game::new("heaps", rules, &settings, &budget).unwrap();
        assert_eq!(game.eval(claim, &budget).unwrap().to_string(), "true");
    }
}

#[test]
fn ascending_questions_about_a_list_find_the_period_of_its_heaps() {
    let rules = "position row: list
start n -> [n]
move for i in 0..len(row) - 1, k in 0..row[i] - 2 -> row[:i] + [k, row[i] - 2 - k] + row[i + 1:]";
    let (settings, budget) = (Settings::default(), Budget::new());
    let mut game = Game::new("strips", rules, &settings, &budget).unwrap();
    // Project Euler 306 gives 40 wins up to 50, and from heap 53 on they are 29 in every 34.
    let counts =
        game.eval("(count(wins(n) for n in 1..50), count(wins(n) for n in 101..100 + 34 * 300))", &budget);
    assert_eq!(counts.unwrap().to_string(), format!("(40, {})", 29 * 300));
    assert!(game.methods().iter().any(|method| method.contains("until they must repeat")));
}

#[test]
fn a_quick_win_is_found_beside_endless_play() {
    let fields = "position a, b
move if a > 0 -> (0, b)
move if a > 0 -> (a * a + 1, b)
move for k in 1..b -> (a, b - k)";
    let list = "position row: list
move for i in 0..len(row) - 1 if row[i] > 0 for new in [0, row[i] + 1] -> updated(row, i, new)";
    for (rules, question) in [(fields, "wins(1, 0)"), (list, "wins([0, 1])")] {
        let budget = Budget::new().with_time(std::time::Duration::from_secs(60));
        let mut game = Game::new("endless", rules, &Settings::default(), &budget).unwrap();
        assert_eq!(game.eval(question, &budget).unwrap().to_string(), "true");
    }
}

#[test]
fn a_list_of_large_items_is_as_easy_as_their_sum() {
    let split =
        "move for i in 0..len(row) - 1, k in 1..(row[i] - 1) // 2 -> row[:i] + [k, row[i] - k] + row[i + 1:]";
    let take = "move for i in 0..len(row) - 1, k in 1..4 if k <= row[i]
        -> sorted(h for h in updated(row, i, row[i] - k) if h > 0)";
    let queens = "move for i in 0..len(row) - 1 with (a, b) = row[i] for k in 1..max(a, b)
        for new in [(a - k, b), (a, b - k), (a - k, b - k)] -> updated(row, i, new)";
    let games = [
        (split, "grundys_game", ["5000", "1234", "777"]),
        (take, "survivor", ["10^18 + 1", "10^18 + 2", "99"]),
        (queens, "wythoff", ["(100, 200)", "(37, 150)", "(0, 9)"]),
    ];
    for (moves, name, items) in games {
        let (settings, budget) = (Settings::default(), Budget::new());
        let mut list =
            Game::new("list", &format!("position row: list\n{moves}"), &settings, &budget).unwrap();
        let mut sum = Game::built_in(name, &settings, &budget).unwrap();
        assert_eq!(
            list.eval(&format!("grundy([{}])", items.join(", ")), &budget).unwrap(),
            sum.eval(&format!("grundy({})", items.join(" & ")), &budget).unwrap()
        );
    }
}
