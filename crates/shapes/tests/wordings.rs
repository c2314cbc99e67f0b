//! One game, however it is worded, has one shape, and a near miss does not have it.

mod near_misses;

use bouton_budget::Budget;
use bouton_heaps::{Breaking, Game, Leaves, Subtraction, Takes};
use bouton_rules::{Override, Rules, Settings};
use bouton_shapes::{Heap, Ray, Rays, TakesParam, heap_game, takes_param};

/// Lines are parted by `;`.
fn rules(lines: &str) -> Rules {
    let text = lines.replace("; ", "\n");
    let text = if text.contains("position") { text } else { format!("position n\n{text}") };
    Rules::parse("test", &text, &Settings::default(), &Budget::new())
        .unwrap_or_else(|error| panic!("{lines}: {error}"))
}

fn are(game: Option<Game>, wordings: &[&str]) {
    for text in wordings {
        assert_eq!(heap_game(&rules(text), &Budget::new()).unwrap(), game, "{text}");
    }
}

fn subtraction(takes: impl IntoIterator<Item = u64>, misere: bool) -> Option<Game> {
    Some(Subtraction::new(takes.into_iter().collect(), misere).into())
}

#[test]
fn finite_subtraction_sets() {
    are(
        subtraction(1..=3, false),
        &[
            "move for k in 1..3 -> n - k",
            "move -> n - 1; move if n >= 2 -> n - 2; move if n > 2 -> -3 + n",
            "move for k in 1..min(n, 3) -> n - k",
            "let most = min(3, n); move for k in 1..most -> n - k",
            "move for k in 1..n if k <= 3 -> n - k",
            "move for k in 1..n if k in {1, 2, 3} -> n - k",
            "move for m in max(0, n - 3)..n - 1 -> m",
            "move for m in 0..n if 0 < n - m < 4 -> m",
            "move for m in [n - 1, n - 2, n - 3] if m >= 0 -> m",
            "move for m in [n - k for k in 1..3] -> m",
            "param takes = [3, 1, 2]; move for i in 0..len(takes) - 1 with k = takes[i] if k <= n -> n - k",
            "let after(x, k) = x - k; move for k in reversed(1..3) -> after(n, k)",
            "move for k in 1..3 -> n - k; reach n == 0 to win",
            "move for k in 1..3 -> max(n - k, if n == 0 then -1 else 0)",
            "move for k in 1..3 -> n - k; reach n <= 0 to lose; misere",
            "move for k in 1..3 -> if k == n then parts() else n - k",
            "move for m in 0..n if any(m + k == n for k in {1, 2, 3}) -> m",
            "let ok(k) = not all(k != j for j in 1..3); move for k in 1..n if ok(k) -> n - k",
            "move for k in sorted(j for j in [3, 1, 2] if j <= n) -> n - k",
            "move for m in [n - 1] + [n - k for k in 2..3] -> m",
            "move for k in 1..n if (k - 1) * (k - 2) * (k - 3) == 0 -> n - k",
            "move for k in 1..min([n, 3]) -> sum([n, -k])",
            "move for k in {1..min(n, 6)} - {4, 6} - {5} -> n - k",
            "move for k in {1..5} - set(j for j in 4..5) - {9} -> n - k",
            "move with m = n for k in set(0..min(m, 3)) - {0} -> m - k",
            "move for row in tuples(1..min(n, 3), 1) -> n - row[0]",
            "move for a, b in multisets([2, 1], 2) -> n - (a + b - 1)",
        ],
    );
    are(
        subtraction(1..=3, true),
        &["move for k in 1..3 -> n - k; misere", "move for k in 1..3 -> n - k; reach n == 0 to lose"],
    );
    are(
        subtraction((1..=30).map(|k| k * k), false),
        &["move for k in 1..30 -> n - k^2", "move for k in 1..min(n, 900) if is_square(k) -> n - k"],
    );
    are(Some(Subtraction::new((5..=10u64.pow(9)).into(), false).into()), &["move for k in 5..10^9 -> n - k"]);
    are(
        Some(Subtraction::new((1..=Takes::ENDLESS).into(), false).into()),
        &[
            "move for k in 1..n -> n - k",
            "move for m in 0..n - 1 -> m",
            "move for m in 0..n if m != n -> m",
            "move for k in 0..2 * n -> n - k - 1",
        ],
    );
}

#[test]
fn takes_chosen_by_residue() {
    are(
        Some(Subtraction::by_residue(vec![(1..=2).into(), (1..=3).into()], false).into()),
        &[
            "move for k in (if n % 2 == 0 then {1, 2} else {1, 2, 3}) -> n - k",
            "move for k in 1..2 + n % 2 -> n - k",
            "move for k in 1..2 -> n - k; move if n % 4 in {1, 3} -> n - 3",
            "param takes = [[1, 2], [1, 2, 3]]; move for k in takes[n % 2] -> n - k",
            "move for k in 1..3 if k < 3 or (n - k) % 2 == 0 -> n - k",
        ],
    );
}

#[test]
fn take_and_break_games() {
    are(
        Some(Breaking::from_digits(&[0, 7, 7]).into()),
        &[
            "move for k in 1..2, i in 0..n - k -> i & n - k - i",
            "move for k in 1..2, i in 0..(n - k) // 2 -> parts([i, n - k - i])",
            "move for i in 0..n - 1 -> i & n - 1 - i; move for i in 1..n - 1 -> i - 1 & n - i - 1",
            "move for a in 0..n, b in 0..a if 1 <= n - a - b <= 2 -> a & b",
            "move for k in 1..2, (a, b) in tuples(0..n, 2) if a + b + k == n and a >= b -> a & b",
            "move for pair in multisets(0..n, 2) if 1 <= n - sum(pair) <= 2 -> parts(pair)",
            "move for k in 1..2, i in 0..n - k -> parts(h for h in [i, n - k - i] if h > 0)",
        ],
    );
    let splits = |leaves| Breaking::default().with(leaves, &(0..=0).into());
    are(
        Some(splits(Leaves::TwoUnequal).into()),
        &[
            "move for k in 1..(n - 1) // 2 -> k & n - k",
            "move for k in 1..n - 1 if 2 * k != n -> k & n - k",
            "move for k in 1..n - 1 with m = n - k if k > m -> k & m",
            "move for k in 1..ceil(n / 2) - 1 -> k & n - k",
            "move for a, b in multisets(1..n, 2) if a + b == n and a != b -> a & b",
        ],
    );
    let any = (1..=Takes::ENDLESS).into();
    are(
        Some(splits(Leaves::Two).with(Leaves::One, &any).with(Leaves::Nothing, &any).into()),
        &[
            "move for k in 1..n -> n - k; move for k in 1..n // 2 -> k & n - k",
            "move for k in 0..n - 1 -> k; move for k in 1..n - 1 -> k & n - k",
        ],
    );
}

#[test]
fn every_code_of_the_built_in_game() {
    let (text, budget) = (include_str!("../../bouton/games/octal.game"), Budget::new());
    let long = (0..60).map(|place: u8| place * 3 % 16).collect();
    for digits in (0..=255).map(|code| vec![code % 4 * 4, code / 16, code % 16, code % 7]).chain([long]) {
        let params = [("whole", digits[0].to_string()), ("digits", format!("{:?}", &digits[1..]))];
        let params = params.map(|(name, value)| (name.into(), Override::Text(value))).into();
        let rules = Rules::parse("octal", text, &Settings { params, misere: false }, &budget).unwrap();
        assert_eq!(
            heap_game(&rules, &budget).unwrap(),
            Some(Breaking::from_digits(&digits).into()),
            "{digits:?}"
        );
    }
}

#[test]
fn near_misses_have_no_shape() {
    are(
        None,
        &[
            "move for k in 0..3 -> n - k",
            "move for k in 1..3 if n != 10^12 -> n - k",
            "move for k in 1..3 if k < n -> n - k; misere",
            "move for k in 1..n // 2 -> n - k",
            "move for k in 1..3 with x = 1 // (n - 10^12) -> n - k",
            "move for k in 1..3 if [true, true][n % 3] -> n - k",
            "move for k in 1..3 if n < 10^12 or n == true -> n - k",
            "move for k in 1..3 -> n - k; reach n == 1 to win",
            "move for k in 2..3 -> n - k; reach n == 0 to lose",
            "move for k in 1..3 -> n - k; reach n == 0 to draw",
            "position n where n < 10^12; move -> n - 1",
            "position n: int; move -> n - 1",
            "position n: list; move -> [n[0] - 1]",
            "move for m in [n - 1] + {n - 2} -> m",
            "move for k in 1..3 if any([n]) -> n - k",
            "move for k in [1..min(n, 3)] - {3} -> n - k",
            "move for k in {1..min(n, 3)} - [3] -> n - k",
            "move for k in {1..min(n, 3)} - {true} -> n - k",
            "move -> n - 1; move for k in {n + 1..0} - {1 // 0} -> n - k",
            "move -> n - 1; move for row in tuples(0..1 // (n - 10^12), 0) -> n - 1",
            "move for k in 1..3 -> n - min(j for j in [k] if j <= n)",
            "move for k in 1..3 if 0 * (1 // (n - 10^12)) == 0 -> n - k",
            "move for k in 1..n // 3 -> k & n - k",
            "move for k in 0..n // 2 -> k & n - k",
            "move if n > 0 and n % 2 == 0 -> n // 2 & n // 2",
            "move for k in 1..n - 1 -> k & n - k; misere",
            "move for k in 1..n - 1 if k != 10^12 -> k & n - k; move -> parts()",
        ],
    );
}

#[test]
fn sparse_sets() {
    let listed = |text| {
        let (rules, budget) = (rules(text), Budget::new());
        let [mut at_once, mut by_steps] = [(); 2].map(|()| Heap::of(&rules, &budget).unwrap());
        let game = at_once.as_mut()?.game_up_to(&rules, 10_000, &budget).unwrap();
        let by_steps = by_steps.as_mut()?;
        let [.., last] =
            [0, 3, 50, 7, 2500, 10_000].map(|bound| by_steps.game_up_to(&rules, bound, &budget).unwrap());
        assert_eq!(last, game, "{text}");
        game
    };
    for text in [
        "move for k in 1..isqrt(n) -> n - k^2",
        "move for k in 1..floor(sqrt(n)) -> n - k * k",
        "move for k in 1..n if is_square(k) -> n - k",
        "move for k in 1..n if k * k <= n -> n - k * k",
        "move for k in 0..n with s = (k + 1)^2 if s <= n -> n - s",
        "move for m in 0..n - 1 if is_square(n - m) -> m",
        "move for k in 1..n if isqrt(k)^2 == k -> n - k; reach n == 0 to win",
        "move for k in [j * j for j in 1..isqrt(n) + 1] -> n - k",
        "let square(k) = if k == 0 then 0 else square(k - 1) + 2 * k - 1; move for k in 1..isqrt(2 * n) -> n - square(k)",
        "move -> n - 1; move for k in 2..n // 2 -> n - k^2",
        "let test(k) = is_square(4 * k); move for k in 1..n if test(k) -> n - k",
        "move for k in 0..n if is_square(9 * k + 18) -> n - k - 2; move -> n - 1",
        "move for k in 1..20_000 if is_square(k) and k <= n -> n - k",
        "param s = {k * k for k in 1..20_000}; move for k in s -> n - k",
        "let square(k) = k * k; move for k in 0..n if square(k + 1) <= n -> n - square(k + 1)",
        "move for k in 1..3000 -> n - (3001 - k)^2",
    ] {
        assert_eq!(listed(text), subtraction((1..=100).map(|k| k * k), false), "{text}");
    }
    for text in [
        "move for k in 1..isqrt(n) - 1 -> n - k^2",
        "move for k in 0..isqrt(n) -> n - k^2",
        "move for k in 1..n if is_square(n - k) -> n - k",
        "move for k in 1..n if 7 // (k - 5000) < 9 and is_square(k) -> n - k",
        "move for k in 1..2 * n with x = 1 // (k - 15000) if is_square(k) -> n - k",
    ] {
        assert_eq!(listed(text), None, "{text}");
    }
}

#[test]
fn rays() {
    let of = |lines| Rays::of(&rules(&format!("position a, b; {lines}")), &Budget::new()).unwrap();
    let queen = [[0, 1], [1, 0], [1, 1]].map(|step| Ray { direction: step.into(), first: step.into() });
    for text in [
        "move for k in 1..a -> (a - k, b); move for k in 1..b -> (a, b - k); move for k in 1..min(a, b) -> (a - k, b - k)",
        "move for x in 0..a - 1 -> (x, b); move for y in 0..b - 1 -> (a, y); move for x in 0..a - 1 -> (x, b - a + x)",
        "move for k in 1..max(a, b), (i, j) in [(1, 0), (0, 1), (1, 1)] -> (a - i * k, b - j * k)",
        "move for i in 0..1, j in 0..1 if i + j > 0 for k in 1..a + b -> (a - i * k, b - j * k)",
        "move for x in 0..a, y in 0..b if (x, y) != (a, b) and (x == a or y == b or a - x == b - y) -> (x, y)",
        "move for i in 0..a, j in 0..b if i + j > 0 and (min(i, j) == 0 or i == j) -> (a - i, b - j)",
        "move for k in 1..a + b, (x, y) in [(a - k, b), (a, b - k), (a - k, b - k)] -> (min(x, y), max(x, y))",
        "move for k in 1..a + b, p in [(a - k, b), (a, b - k), (a - k, b - k)] with (x, y) = sorted(p) -> (y, x)",
        "move for i in 0..1, k in 1..(a, b)[i] -> updated((a, b), i, (a, b)[i] - k); move for k in 1..a -> (b - k, a - k)",
        "move for i in 0..a, j in 0..b if i + j > 0 and (i * j == 0 or i == j) -> (a - i, b - j)",
        "move for k in 1..a + b, p in [(a - k, b), (a, b - k), (a - k, b - k)] if min(p) >= 0 -> p",
        "move for p in [(x, b) for x in 0..a - 1] + [(a, y) for y in 0..b - 1] + [(a - k, b - k) for k in 1..a] -> p",
    ] {
        assert_eq!(of(text).map(|rays| (rays.rays, rays.steps)), Some((queen.to_vec(), vec![])), "{text}");
    }
    for text in [
        "move for k in 1..min(a, b) -> (a - k, b)",
        "move for k in 1..a -> (a - k, b + k)",
        "move for k in 1..a -> (b, a - k)",
        "move for k in 1..a -> (b, a - k); move for k in 1..b -> (a, b - k); reach a == 0 to lose",
    ] {
        assert_eq!(of(text), None, "{text}");
    }
}

#[test]
fn an_ending_at_the_corner_restates_the_play() {
    let misere = |first, ending| {
        let text = format!(
            "position a, b; move for k in {first}..a -> (a - k, b); move -> (a, b - 1); reach {ending}"
        );
        Rays::of(&rules(&text), &Budget::new()).unwrap().filter(Rays::is_open).map(|game| game.misere)
    };
    assert_eq!(misere(1, "a + b == 0 to win"), Some(false));
    assert_eq!(misere(1, "a == 0 and b == 0 to lose"), Some(true));
    assert_eq!(misere(1, "(a, b) == (0, 0) to lose; misere"), Some(false));
    assert_eq!(misere(2, "a + b == 0 to lose"), None);
    for ending in ["a + b <= 1 to win", "a == 0 to win", "a + b == 0 to draw", "a == 1 and b == 0 to lose"] {
        assert_eq!(misere(1, ending), None, "{ending}");
    }
}

#[test]
fn the_items_of_a_list_are_fields() {
    let of =
        |lines, length| Rays::of_lists(&rules(&format!("position h: list; {lines}")), length, &Budget::new());
    let nim = "move for i in 0..len(h) - 1, k in 1..h[i] -> updated(h, i, h[i] - k)";
    let rays = |text, length| of(text, length).unwrap().map(|game| game.rays.len());
    assert_eq!(rays(nim, 6), Some(6));
    assert_eq!(rays("move for i in 0..2, k in 1..h[i] -> sorted(updated(h, i, h[i] - k))", 3), Some(3));
    let wythoff = format!("{nim}; move for k in 1..min(h) -> [x - k for x in h]");
    assert_eq!(rays(&wythoff, 2), Some(3));
    for text in [
        "move -> [h[0] - 1]",
        "let f(x) = (x[0] - 1, x[1]); move -> f(h)",
        "move -> updated(h, 2, 0)",
        "move -> h[0] - 1",
    ] {
        assert_eq!(rays(text, 2), None, "{text}");
    }
}

#[test]
fn a_param_that_lists_the_takes() {
    let of = |lines| takes_param(&rules(&format!("param s = {{1, 2}}; {lines}")), &Budget::new()).unwrap();
    assert_eq!(of("move for k in s if k <= n -> n - k; misere"), Some(TakesParam { param: 0, misere: true }));
    for text in [
        "move for k in s if k < 9 -> n - k",
        "move for k in s -> n - 2 * k",
        "param t = len(s); move for k in s if t < 3 -> n - k",
    ] {
        assert_eq!(of(text), None, "{text}");
    }
}
