//! Lists and fields that are sums of independent games, and those that only look so.

use bouton::{Budget, Game, Settings};
use bouton_inventions::seeded;
use itertools::Itertools;

use crate::trial::{Openings, Trial};

const CHOICES: [&str; 8] = [
    "for i in 0..len(row) - 1, k in 1..row[i]",
    "for k in takes, i in 0..last",
    "for i in 0..len(row) - 1 with h = row[i] for k in 1..h if is_odd(k + (h) // 3)",
    "for i in 0..len(row) - 1, (k, j) in [(2, 0), (3, 1)] if row[i] != j",
    "for i in 0..len(row) - 1, k in 1..i + 1",
    "for i in 1..len(row) - 1, k in 1..2",
    "for i in 0..len(row) - 1, k in 1..2 if row[i] >= row[0]",
    "for i in 0..len(row) - 1, k in 1..2 if k <= last",
];

const TARGETS: [&str; 14] = [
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
];

#[test]
fn lists_agree_with_the_plain_search() {
    let (mut compared, mut summed) = (0, 0);
    for case in 0..200 {
        let mut rng = seeded(case);
        let head =
            "param takes = {1, 3}\nposition row: list\nlet last = len(row) - 1\nlet is_odd(n) = n % 2 == 1";
        let mut lines = vec![head.to_string()];
        for _ in 0..rng.usize(1..=2) {
            let (choice, target) = (rng.choice(CHOICES).unwrap(), rng.choice(TARGETS).unwrap());
            lines.push(format!("move {choice} {target}"));
        }
        lines.extend((rng.u8(..4) == 0).then(|| "misere".into()));
        let row = (0..rng.usize(1..=3)).map(|_| rng.u8(..7)).collect_vec();
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        trial.agree_on(&format!("wins({row:?})"));
        trial.agree_on(&format!("grundy({row:?})"));
        compared += trial.compared;
        summed += usize::from(trial.game.methods().iter().any(|method| method.contains("the list's items")));
    }
    assert!(compared > 200 && summed > 15, "{compared} {summed}");
}

#[test]
fn lists_with_sides_agree_with_the_plain_search() {
    let mut summed = 0;
    for case in 0..150 {
        let mut rng = seeded(case);
        let head = "param takes = {1, 3}\nsides left, right\nposition row: list\nlet last = len(row) - 1
let is_odd(n) = n % 2 == 1";
        let mut lines = vec![head.to_string()];
        for side in ["left", "right"] {
            let (choice, target) = (rng.choice(&CHOICES[..5]).unwrap(), rng.choice(&TARGETS[..10]).unwrap());
            lines.push(format!("move if turn == {side} {choice} {target}"));
        }
        let row = (0..rng.usize(1..=3)).map(|_| rng.u8(..6)).collect_vec();
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        trial.agree_on(&format!("wins({row:?}, left)"));
        trial.agree_on(&format!("wins({row:?}, right)"));
        summed += usize::from(trial.game.methods().iter().any(|method| method.contains("the list's items")));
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
        let order = rng.choice(["", "", " unordered"]).unwrap();
        let mut lines = vec![format!("position a, b, c{order}\nlet half = a // 2")];
        let mut form = rng.choice(moves).unwrap();
        for field in ["a", "b", "c", "a"].into_iter().take(rng.usize(2..=4)) {
            form = if rng.bool() { form } else { rng.choice(moves).unwrap() };
            let (clauses, target) = form.split_once("-> ").unwrap();
            let targets = ["a", "b", "c"].map(|own| if own == field { target } else { own });
            lines.push(format!("move {clauses}-> {}", targets.join(", ")).replace('X', field));
        }
        lines.extend((rng.u8(..4) == 0).then(|| "misere".into()));
        let positions = [(); 2].map(|()| (rng.u8(..9), rng.u8(..9), rng.u8(..9)));
        let mut trial = Trial::new(lines.join("\n"), Openings::Written(String::new()), rng);
        for position in positions {
            trial.agree_on(&format!("wins{position:?}"));
            trial.agree_on(&format!("grundy{position:?}"));
        }
        compared += trial.compared;
        summed +=
            usize::from(trial.game.methods().iter().any(|method| method.contains("games of their own")));
    }
    assert!(compared > 300 && summed > 20, "{compared} {summed}");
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
