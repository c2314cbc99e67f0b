//! Games of rays beside the plain loop, and counts over several heaps.

use bouton::{Budget, Game, Measure, Settings, Tabulation};
use itertools::Itertools;

use crate::measure::{Bench, eval, fastest};

const NIM: &str = "position n\nmove for k in 1..n -> n - k";
const SQUARES: &str = "position n\nmove for k in 1..n if is_square(k) -> n - k";
const TAKE_OR_SPLIT: &str =
    "position n\nmove for k in {1, 2, 4, 9} -> n - k\nmove for k in 1..n // 2 -> k & n - k";

pub fn run(bench: &Bench) {
    let (rook, queen) = ([[1, 0], [0, 1]], [[1, 0], [0, 1], [1, 1]]);
    let knight = [[1, 2], [2, 1]];
    rays(bench, "Wythoff's game", 2000, &queen, &[], Some(50.0));
    if bench.full {
        rays(bench, "a rook", 2000, &rook, &[], Some(50.0));
        rays(bench, "Maharaja Nim", 2000, &queen, &knight, Some(50.0));
        rays(
            bench,
            "a queen that is also a nightrider",
            2000,
            &[&queen[..], &knight].concat(),
            &[],
            Some(50.0),
        );
    }
    rays(
        bench,
        "Wythoff's game on three heaps",
        160,
        &[[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]],
        &[],
        None,
    );
    let work = "Grundy table of Nim, one heap of up to 10^7";
    if bench.wants(work) {
        let (table, ours) = fastest(|| table(NIM, "0..10^7"));
        assert_eq!(table.get(9_999_999), Some(9_999_999.into()));
        bench.time(work, ours, None);
    }
    rewordings(bench);
    // The expected counts are those of Project Euler's problems 310, 888, 649, 665 and 260.
    let counts = [
        (
            "lost triples of subtract-a-square up to 10^5",
            SQUARES,
            "count(loses(a & b & c) for c in 0..100_000, b in 0..c, a in 0..b)",
            "2586528661783",
        ),
        (
            "lost multisets of 1249 heaps up to 12491249",
            TAKE_OR_SPLIT,
            "count(loses(parts(r)) for r in multisets(1..12491249, 1249)) % 912491249",
            "227429102",
        ),
        (
            "won tuples of 100 coins on a board of side 10^7",
            "position x, y\nmove for k in {2, 3, 5, 7}, to in [(x - k, y), (x, y - k)] -> to",
            "count(wins(parts(c)) for c in tuples([(x, y) for x in 0..10_000_018, y in 0..10_000_018], 100)) % 10^9",
            "924668016",
        ),
        (
            "losses of a queen that is also a nightrider, to 10^7",
            "position a, b\nmove for k in 1..a + b, (i, j) in [(1, 0), (0, 1), (1, 1), (1, 2), (2, 1)] -> (a - i * k, b - j * k)",
            "sum(a + b for b in 0..10^7, a in 0..min(b, 10^7 - b) if loses(a, b))",
            "11541685709674",
        ),
        (
            "losses of three heaps with equal takes from any of them, to 1000",
            "position a, b, c\nmove for k in 1..a + b + c, (i, j, l) in tuples(0..1, 3) if i + j + l > 0 -> (a - i * k, b - j * k, c - l * k)",
            "sum(a + b + c for c in 0..1000, b in 0..c, a in 0..b if loses(a, b, c))",
            "167542057",
        ),
    ];
    for (work, rules, question, expected) in counts.into_iter().filter(|count| bench.wants(count.0)) {
        let (count, ours) = fastest(|| eval(rules, question, 1));
        assert_eq!(count, expected);
        bench.time(work, ours, None);
    }
}

/// Games in other words, beside the usual ones.
fn rewordings(bench: &Bench) {
    let slides = "position a, b\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..b -> (a, b - k)";
    let wythoff = (&*format!("{slides}\nmove for k in 1..min(a, b) -> (a - k, b - k)"), "grundy(1500, 1500)");
    let squares = (SQUARES, "grundy(10^6)");
    let rows = [
        (
            "Wythoff's game on a list",
            wythoff,
            "position h: list\nstart a, b -> [a, b]\nmove for i in 0..1, k in 1..h[i] -> updated(h, i, h[i] - k)\n\
             move for k in 1..min(h) -> [x - k for x in h]",
        ),
        (
            "Wythoff's game by a test of all takes",
            wythoff,
            "position a, b\nmove for i in 0..a, j in 0..b if i + j > 0 and i * j * (i - j) == 0 -> (a - i, b - j)",
        ),
        (
            "Wythoff's game towards the far corner",
            (wythoff.0, "sum(grundy(a, 1500 - a) for a in 0..1500) + grundy(0, 0) + grundy(1500, 1500)"),
            "position x, y where x <= 1500 and y <= 1500\nmove for to in x + 1..1500 -> (to, y)\n\
             move for to in y + 1..1500 -> (x, to)\nmove for k in 1..1500 - max(x, y) -> (x + k, y + k)",
        ),
        (
            "subtract a prime, from a list of 9,592",
            ("position n\nmove for k in 2..n if is_prime(k) -> n - k", "grundy(10^5)"),
            "param primes = [p for p in 2..10^5 if is_prime(p)]\nposition n\nmove for k in primes if k <= n -> n - k",
        ),
        (
            "subtract-a-square with a guard",
            squares,
            "position n\nmove for k in 1..n if k * k <= n -> n - k * k",
        ),
        (
            "subtract-a-square by what is left, with a function",
            squares,
            "position n\nlet allowed(k) = is_square(k)\nmove for m in 0..n - 1 if allowed(n - m) -> m",
        ),
    ];
    for (work, (usual, question), reworded) in rows.into_iter().filter(|row| bench.wants(row.0)) {
        let [(found, ours), (expected, theirs)] =
            [reworded, usual].map(|rules| fastest(|| eval(rules, question, 1)));
        assert_eq!(found, expected);
        bench.ratio(work, ours, "the usual wording", theirs, Some(0.5));
    }
}

fn table(rules: &str, range: &str) -> Tabulation {
    let budget = Budget::new().with_threads(1);
    let game = Game::new("bench", rules, &Settings::default(), &budget);
    game.and_then(|mut game| game.table(range, Some(Measure::Grundy), None, &budget)).expect("a table")
}

fn rays<const N: usize>(
    bench: &Bench,
    name: &str,
    side: usize,
    rays: &[[usize; N]],
    steps: &[[usize; N]],
    target: Option<f64>,
) {
    let work = format!("Grundy table of {name}, {}", [side; N].iter().join(" × "));
    if !bench.wants(&work) {
        return;
    }
    let fields = &["a", "b", "c"][..N];
    let line = |last: &str, vector: &[usize; N]| {
        let to = fields.iter().zip(vector).map(|(field, step)| format!("{field} - {step} * k")).join(", ");
        format!("move for k in 1..{last} -> ({to})")
    };
    let mut lines =
        rays.iter().map(|ray| line(&fields.join(" + "), ray)).chain(steps.iter().map(|step| line("1", step)));
    let rules = format!("position {}\n{}", fields.join(", "), lines.join("\n"));
    let (table, ours) =
        fastest(|| table(&rules, &[side - 1; N].iter().map(|last| format!("0..{last}")).join(",")));
    let (plain, theirs) = fastest(|| plain_loop(side, rays, steps));
    assert!(table.values().eq(plain.into_iter().map(|value| Some(value.into()))));
    bench.ratio(&work, ours, "plain loop", theirs, target);
}

/// A table, and a stamp array for the mex.
fn plain_loop<const N: usize>(side: usize, rays: &[[usize; N]], steps: &[[usize; N]]) -> Vec<u16> {
    let (mut values, mut stamps) = (vec![0u16; side.pow(N as u32)], vec![u32::MAX; 1 << 16]);
    let moves = rays.iter().map(|ray| (ray, side)).chain(steps.iter().map(|step| (step, 1))).collect_vec();
    for cell in 0..values.len() {
        let fields: [usize; N] = std::array::from_fn(|field| cell / side.pow((N - 1 - field) as u32) % side);
        for &(vector, most) in &moves {
            let back = vector.iter().fold(0, |back, step| back * side + step);
            let count = fields
                .iter()
                .zip(vector)
                .filter_map(|(field, &step)| field.checked_div(step))
                .fold(most, usize::min);
            for k in 1..count + 1 {
                stamps[usize::from(values[cell - k * back])] = cell as u32;
            }
        }
        values[cell] = stamps.iter().take_while(|&&stamp| stamp == cell as u32).count() as u16;
    }
    values
}
