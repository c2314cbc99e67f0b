//! Numeric rules of no special shape, each beside the loop that a contest programmer would write for it.

use std::collections::VecDeque;
use std::hint::black_box;

use itertools::iproduct;

use crate::measure::{Bench, eval, fastest};

struct Row {
    work: &'static str,
    rules: &'static str,
    /// With `N` for the size.
    question: &'static str,
    size: usize,
    plain: fn(usize) -> i64,
}

const ROWS: &[Row] = &[
    Row {
        work: "Fibonacci Nim, outcomes of 1500 × 1500",
        rules: "position n, limit\nmove for k in 1..min(n, limit) -> (n - k, 2 * k)",
        question: "count(loses(n, limit) for n in 0..N, limit in 0..N)",
        size: 1500,
        plain: fibonacci_nim,
    },
    Row {
        work: "Euclid's game, Grundy values of 2000 × 2000",
        rules: "position x, y where x > 0 and y > 0\nmove for k in 1..x // y -> (x - k * y, y)\nmove for k in 1..y // x -> (x, y - k * x)",
        question: "sum(grundy(x, y) for x in 1..N, y in 1..N)",
        size: 2000,
        plain: euclid,
    },
    Row {
        work: "take one or halve, 3·10^7 Grundy values",
        rules: "position n\nmove -> n - 1\nmove if n > 0 -> n // 2",
        question: "sum(grundy(n) for n in 0..N)",
        size: 30_000_000,
        plain: take_one_or_halve,
    },
    Row {
        work: "take a coprime number, 3000 Grundy values",
        rules: "position n\nmove for k in 1..n if gcd(k, n) == 1 -> n - k",
        question: "sum(grundy(n) for n in 0..N)",
        size: 3000,
        plain: take_coprime,
    },
    Row {
        work: "take a divisor, 200,000 Grundy values",
        rules: "position n\nmove for d in divisors(n) -> n - d",
        question: "sum(grundy(n) for n in 0..N)",
        size: 200_000,
        plain: take_divisor,
    },
    Row {
        work: "Empty and Divide, Grundy values of 600 × 600",
        rules: "position a, b where a > 0 and b > 0\nmove for h in {a, b}, k in 1..h - 1 -> (k, h - k)",
        question: "sum(grundy(a, b) for a in 1..N, b in 1..N)",
        size: 600,
        plain: empty_and_divide,
    },
    Row {
        work: "Welter's game, Grundy values of three coins on 200 squares",
        rules: "position a, b, c unordered where a < b < c\nmove for x in 0..a - 1 -> (x, b, c)\nmove for x in 0..b - 1 -> (a, x, c)\nmove for x in 0..c - 1 -> (a, b, x)",
        question: "sum(grundy(a, b, c) for a in 0..N, b in a + 1..N, c in b + 1..N)",
        size: 199,
        plain: welter,
    },
    Row {
        work: "take from up to two of three heaps, outcomes of 50 × 50 × 50",
        rules: "position a, b, c\nmove for i in 0..a, j in 0..b if i + j > 0 -> (a - i, b - j, c)\nmove for i in 0..a, j in 0..c if i + j > 0 -> (a - i, b, c - j)\nmove for i in 0..b, j in 0..c if i + j > 0 -> (a, b - i, c - j)",
        question: "count(loses(a, b, c) for a in 0..N, b in 0..N, c in 0..N)",
        size: 50,
        plain: two_of_three,
    },
    Row {
        work: "take from either end, the score of a row of 6000",
        rules: "let worth(i) = i * i % 1009\nposition i, j\nmove if i <= j -> (i + 1, j) scoring worth(i)\nmove if i <= j -> (i, j - 1) scoring worth(j)",
        question: "score(1, N)",
        size: 6000,
        plain: either_end,
    },
    Row {
        work: "add one or double to reach a total, depths of 3000 × 3000",
        rules: "position a, b\nmove for (x, y) in [(a + 1, b), (a, b + 1), (2 * a + 1, b), (a, 2 * b + 1)] -> (x, y)\nreach a + b >= 3000 to win",
        question: "sum(depth(a, b) for a in 0..N - 1, b in 0..N - 1)",
        size: 3000,
        plain: race_to_a_total,
    },
    Row {
        work: "a chase with loops, outcomes of 10^7 positions",
        rules: "sides mouse, cat\nposition x, y, u, v where max(x, y, u, v) < 48\nlet steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]\nmove if turn == mouse for (i, j) in steps -> (x + i, y + j, u, v)\nmove if turn == cat for (i, j) in steps -> (x, y, u + i, v + j)\nreach x == u and y == v to cat\nreach x + y == 0 to mouse",
        question: "count(wins(x, y, u, v, side) for side in [mouse, cat], x in 0..N - 1, y in 0..N - 1, u in 0..N - 1, v in 0..N - 1)",
        size: 48,
        plain: chase,
    },
    Row {
        work: "a chase with loops on a torus, depths of 5·10^6 positions",
        rules: "sides mouse, cat\nposition x, y, u, v where max(x, y, u, v) < 40\nmove if turn == mouse for (i, j) in [(0, 1), (1, 0)] -> ((x + i) % 40, (y + j) % 40, u, v)\nmove if turn == cat for (i, j) in [(0, 1), (1, 0), (0, 2), (2, 0), (1, 1), (2, 1), (1, 2)] -> (x, y, (u + i) % 40, (v + j) % 40)\nreach x == u and y == v to cat",
        question: "sum(depth(x, y, u, v, cat) for x in 0..N - 1, y in 0..N - 1, u in 0..N - 1, v in 0..N - 1)",
        size: 40,
        plain: |side| torus_chase(side, [(0, 1), (1, 0), (0, 2), (2, 0), (1, 1), (2, 1), (1, 2)]),
    },
    Row {
        work: "the same with a slow cat, where nearly all are drawn",
        rules: "sides mouse, cat\nposition x, y, u, v where max(x, y, u, v) < 40\nmove if turn == mouse for (i, j) in [(0, 1), (1, 0)] -> ((x + i) % 40, (y + j) % 40, u, v)\nmove if turn == cat for (i, j) in [(0, 1), (1, 0), (0, -1), (-1, 0), (2, 1)] -> (x, y, (u + i) % 40, (v + j) % 40)\nreach x == u and y == v to cat",
        question: "sum(depth(x, y, u, v, cat) for x in 0..N - 1, y in 0..N - 1, u in 0..N - 1, v in 0..N - 1 if wins(x, y, u, v, cat))",
        size: 40,
        plain: |side| torus_chase(side, [(0, 1), (1, 0), (0, side - 1), (side - 1, 0), (2, 1)]),
    },
    Row {
        work: "take one or divide by 2, 3 or 5, 2·10^7 depths",
        rules: "position n\nmove -> n - 1\nmove if n > 0 for d in [2, 3, 5] -> n // d",
        question: "sum(depth(n) for n in 0..N)",
        size: 20_000_000,
        plain: take_one_or_divide,
    },
    Row {
        work: "take up to twice the most so far, the score of a row of 1000",
        rules: "let before(i) = i * (i + 1) * (i + 2) % 10007 + 5003 * i\nposition left, most where most > 0\nmove for k in 1..min(left, 2 * most) -> (left - k, max(most, k)) scoring before(left) - before(left - k)",
        question: "sum(score(N, most) for most in 1..N)",
        size: 1000,
        plain: twice_the_most,
    },
    Row {
        work: "a fold with no game, 10^8 items",
        rules: "position n\nmove -> n - 1",
        question: "count((a * b xor a + b) % 7 == 0 for a in 1..N, b in 1..N)",
        size: 10_000,
        plain: |size| {
            iproduct!(1..=size, 1..=size).filter(|(a, b)| ((a * b) ^ (a + b)) % 7 == 0).count() as i64
        },
    },
];

/// A game's name, a question, the usual wording, and others by what they use.
type Wordings = (&'static str, &'static str, &'static str, &'static [(&'static str, &'static str)]);

const WORDINGS: &[Wordings] = &[
    (
        "Fibonacci Nim",
        "count(loses(n, limit) for n in 0..1500, limit in 0..1500)",
        "position n, limit\nmove for k in 1..min(n, limit) -> (n - k, 2 * k)",
        &[
            (
                "a guard",
                "position n, limit\nmove for left in 0..n - 1 if n - left <= limit -> (left, 2 * (n - left))",
            ),
            ("a slice", "position n, limit\nmove for k in (1..n)[:limit] -> (n - k, 2 * k)"),
            (
                "functions",
                "position n, limit\nlet twice(k) = 2 * k\nlet fits(k) = k <= n and k <= limit\nmove for k in reversed(1..n) if fits(k) with left = n - k -> (left, twice(k))",
            ),
        ],
    ),
    (
        "depths of Wythoff's game",
        "sum(depth(a, b) for a in 0..1000, b in 0..1000)",
        "position a, b\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..b -> (a, b - k)\nmove for k in 1..min(a, b) -> (a - k, b - k)",
        &[
            (
                "directions",
                "position a, b\nmove for k in 1..max(a, b), (i, j) in [(1, 0), (0, 1), (1, 1)] -> (a - i * k, b - j * k)",
            ),
            (
                "sorted heaps",
                "position a, b unordered\nmove for k in 1..a -> (a - k, b)\nmove for k in 1..b -> (a, b - k)\nmove for k in 1..a -> (a - k, b - k)",
            ),
        ],
    ),
    (
        "Empty and Divide",
        "sum(grundy(a, b) for a in 1..600, b in 1..600)",
        "position a, b where a > 0 and b > 0\nmove for k in 1..a - 1 -> (k, a - k)\nmove for k in 1..b - 1 -> (k, b - k)",
        &[
            (
                "a list of options",
                "position a, b where a > 0 and b > 0\nlet shares(h) = [(k, h - k) for k in 0..h]\nmove for option in shares(a) + shares(b) -> option",
            ),
            (
                "an equation",
                "position a, b where a > 0 and b > 0\nmove for h in [a, b], i in 1..h, j in 1..h if i + j == h -> (i, j)",
            ),
            (
                "tuples",
                "position a, b where a > 0 and b > 0\nmove for h in [a, b], p in tuples(1..h, 2) if sum(p) == h -> (p[0], p[1])",
            ),
            (
                "a list",
                "position row: list where min(row) > 0\nstart a, b -> [a, b]\nmove for h in row, k in 1..h - 1 -> [k, h - k]",
            ),
        ],
    ),
    (
        "take a divisor",
        "sum(grundy(n) for n in 0..200000)",
        "position n\nmove for k in divisors(n) -> n - k",
        &[
            ("a remainder", "position n\nmove for k in 1..n if n % k == 0 -> n - k"),
            ("a product", "position n\nmove for j in 1..n, k in 1..n if j * k == n -> n - k"),
        ],
    ),
    (
        "Euclid's game",
        "sum(grundy(a, b) for a in 1..1500, b in 1..1500)",
        "position a, b where a > 0 and b > 0\nmove for k in 1..a // b -> (a - k * b, b)\nmove for k in 1..b // a -> (a, b - k * a)",
        &[(
            "remainders",
            "position a, b where a > 0 and b > 0\nmove for k in 1..a if k % b == 0 -> (a - k, b)\nmove for k in 1..b if k % a == 0 -> (a, b - k)",
        )],
    ),
    (
        "take no multiple of 3 and swap",
        "sum(depth(a, b) for a in 0..1000, b in 0..1000)",
        "position a, b\nmove for r in 1..2, j in 0..(a - r) // 3 -> (b, a - 3 * j - r)",
        &[("a test", "position a, b\nmove for k in 1..a if k % 3 != 0 -> (b, a - k)")],
    ),
    (
        "take a power of 2 or halve",
        "sum(grundy(n) for n in 0..10^6)",
        "position n\nmove for e in 0..19 -> n - 2^e\nmove if n > 0 -> n // 2",
        &[
            ("a test", "position n\nmove for k in 1..n if is_power(k, 2) -> n - k\nmove if n > 0 -> n // 2"),
            ("a bound", "position n\nmove for e in 0..n if 2^e <= n -> n - 2^e\nmove if n > 0 -> n // 2"),
            (
                "a list up to 2^100",
                "position n\nmove for k in [2^e for e in 0..100] -> n - k\nmove if n > 0 -> n // 2",
            ),
        ],
    ),
    (
        "divide by any number, with each quotient taken once",
        "sum(grundy(n) for n in 0..50000)",
        "position n\nmove if n > 1 for k in 1..isqrt(n) -> k\nmove for k in 2..isqrt(n) -> n // k",
        &[("all the divisors", "position n\nmove for k in 2..n -> n // k")],
    ),
    (
        "take a prime or halve",
        "sum(grundy(n) for n in 0..20000)",
        "position n\nmove for p in 2..n if is_prime(p) -> n - p\nmove if n > 0 -> n // 2",
        &[(
            "a test of what is left",
            "position n\nlet prime(p) = p > 1 and all(p % d != 0 for d in 2..p - 1)\nmove for m in 0..n - 1 if prime(n - m) -> m\nmove if n > 0 -> n // 2",
        )],
    ),
    (
        "subtract a square",
        "count(loses(n) for n in 0..10^6)",
        "position n\nmove for k in 1..isqrt(n) -> n - k * k",
        &[
            ("`isqrt`", "position n\nmove for k in 1..n if isqrt(k)^2 == k -> n - k"),
            ("a loop over roots", "position n\nmove for k in 1..n, j in 1..k if j * j == k -> n - k"),
        ],
    ),
    (
        "take a digit",
        "sum(grundy(n) for n in 0..10^6)",
        "position n\nmove for d in digits(n) if d > 0 -> n - d",
        &[(
            "powers up to 10^20",
            "position n\nmove for i in 0..20 with d = n // 10^i % 10 if d > 0 -> n - d",
        )],
    ),
    (
        "Welter's game from one position",
        "grundy(60, 100, 150)",
        "position a, b, c unordered where a < b < c\nmove for x in 0..a - 1 -> (x, b, c)\nmove for x in 0..b - 1 -> (a, x, c)\nmove for x in 0..c - 1 -> (a, b, x)",
        &[(
            "a set of coins",
            "position coins: set\nstart a, b, c -> {a, b, c}\nmove for c in coins, x in 0..c - 1 if x not in coins -> coins - {c} + {x}",
        )],
    ),
    (
        "coins in a row",
        "score([i * i % 1009 for i in 1..3000])",
        "position row: list\nmove if row != [] -> row[1:] scoring row[0]\nmove if row != [] -> row[:-1] scoring row[-1]",
        &[
            (
                "a function",
                "let without(r, i) = r[:i] + r[i + 1:]\nposition row: list\nmove if row != [] for i in [0, len(row) - 1] -> without(row, i) scoring row[i]",
            ),
            (
                "copies",
                "position row: list\nmove if row != [] -> [row[i] for i in 1..len(row) - 1] scoring row[0]\nmove if row != [] -> [row[i] for i in 0..len(row) - 2] scoring row[-1]",
            ),
        ],
    ),
    (
        "split into equal heaps",
        "sum(grundy(n) for n in 1..200000)",
        "position n\nmove for d in divisors(n) if d > 1 -> if d % 2 == 1 then n // d else 0",
        &[("parts", "position n\nmove for d in divisors(n) if d > 1 -> parts([n // d] * d)")],
    ),
    (
        "Welter's game",
        "sum(grundy(a, b, c) for a in 0..100, b in a + 1..100, c in b + 1..100)",
        "position a, b, c unordered where a < b < c\nmove for x in 0..a - 1 -> (x, b, c)\nmove for x in 0..b - 1 -> (a, x, c)\nmove for x in 0..c - 1 -> (a, b, x)",
        &[(
            "differences of sets",
            "position a, b, c unordered\nmove for x in 0..a - 1 -> (x, b, c)\nmove for x in {0..b - 1} - {a} -> (a, x, c)\nmove for x in {0..c - 1} - {a, b} -> (a, b, x)",
        )],
    ),
    (
        "a token on a graph",
        "sum(v for v in 0..49999 if loses(v))",
        "param next = [[(k * k + j * j * 77) % 50000 for j in 1..k % 4] for k in 0..49999]\nposition v\nmove for u in next[v] -> u",
        &[(
            "a list of edges",
            "param edges = [(k, (k * k + j * j * 77) % 50000) for k in 0..49999, j in 1..k % 4]\nposition v\nmove for (a, b) in edges if a == v -> b",
        )],
    ),
    (
        "Grundy's game",
        "sum(grundy(n) for n in 0..30000)",
        "position n\nmove for k in 1..(n - 1) // 2 -> k & n - k",
        &[
            (
                "partitions",
                "position n\nmove for p in partitions(n) if len(p) == 2 and p[0] != p[1] -> parts(p)",
            ),
            ("subsets", "position n\nmove for s in subsets(1..n, 2) if sum(s) == n -> parts(s)"),
            ("an `int` field", "position n: int\nmove for k in 1..(n - 1) // 2 -> k & n - k"),
        ],
    ),
];

pub fn run(bench: &Bench) {
    for row in ROWS.iter().filter(|row| bench.wants(row.work)) {
        let (ours, time) = fastest(|| eval(row.rules, &row.question.replace('N', &row.size.to_string()), 1));
        let (theirs, plain_time) = fastest(|| (row.plain)(black_box(row.size)));
        assert_eq!(ours, theirs.to_string(), "{}", row.work);
        bench.ratio(row.work, time, "plain loop", plain_time, Some(0.5));
    }
    for (game, question, usual, others) in WORDINGS {
        for (wording, rules) in *others {
            let work = format!("{game}, reworded with {wording}");
            if bench.wants(&work) {
                let [(ours, time), (theirs, usual_time)] =
                    [rules, usual].map(|rules| fastest(|| eval(rules, question, 1)));
                assert_eq!(ours, theirs, "{work}");
                bench.ratio(&work, time, "usual wording", usual_time, Some(0.5));
            }
        }
    }
}

/// A value has been seen if its stamp is the present one.
struct Stamps {
    seen: Vec<u32>,
    now: u32,
}

impl Stamps {
    fn new() -> Self {
        Self { seen: vec![0; 1 << 16], now: 1 }
    }

    fn mark(&mut self, value: u16) {
        self.seen[usize::from(value)] = self.now;
    }

    fn mex(&mut self) -> u16 {
        self.now += 1;
        self.seen.iter().take_while(|&&stamp| stamp == self.now - 1).count() as u16
    }
}

fn total(values: &[u16]) -> i64 {
    values.iter().copied().map(i64::from).sum()
}

fn fibonacci_nim(size: usize) -> i64 {
    let width = 2 * size + 1;
    let mut wins = vec![false; (size + 1) * width];
    for (n, limit) in iproduct!(0..=size, 0..width) {
        wins[n * width + limit] = (1..n.min(limit) + 1).any(|k| !wins[(n - k) * width + 2 * k]);
    }
    wins.chunks(width).flat_map(|row| &row[..=size]).filter(|wins| !**wins).count() as i64
}

fn euclid(size: usize) -> i64 {
    let (width, mut stamps) = (size + 1, Stamps::new());
    let mut values = vec![0; width * width];
    for x in 1..width {
        for y in 1..width {
            (1..(x - 1) / y + 1).for_each(|k| stamps.mark(values[(x - k * y) * width + y]));
            (1..(y - 1) / x + 1).for_each(|k| stamps.mark(values[x * width + y - k * x]));
            values[x * width + y] = stamps.mex();
        }
    }
    total(&values)
}

/// The sum of the Grundy values of single heaps.
fn heaps(size: usize, mark: impl Fn(usize, &[u16], &mut Stamps)) -> i64 {
    let (mut values, mut stamps) = (vec![0; size + 1], Stamps::new());
    for n in 1..size + 1 {
        mark(n, &values, &mut stamps);
        values[n] = stamps.mex();
    }
    total(&values)
}

fn take_one_or_halve(size: usize) -> i64 {
    heaps(size, |n, values, stamps| [n - 1, n / 2].into_iter().for_each(|left| stamps.mark(values[left])))
}

fn take_coprime(size: usize) -> i64 {
    fn gcd(a: usize, b: usize) -> usize {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    heaps(size, |n, values, stamps| {
        (1..n + 1).filter(|&k| gcd(k, n) == 1).for_each(|k| stamps.mark(values[n - k]))
    })
}

fn take_divisor(size: usize) -> i64 {
    heaps(size, |n, values, stamps| {
        for divisor in (1..n.isqrt() + 1).filter(|divisor| n.is_multiple_of(*divisor)) {
            stamps.mark(values[n - divisor]);
            stamps.mark(values[n - n / divisor]);
        }
    })
}

fn empty_and_divide(size: usize) -> i64 {
    let (width, mut stamps) = (size + 1, Stamps::new());
    let mut values = vec![0; width * width];
    for larger in 1..width {
        for (a, b) in (1..larger + 1)
            .flat_map(|other| [(other, larger), (larger, other)])
            .skip(usize::from(larger == 1))
        {
            for heap in [a, b] {
                (1..heap).for_each(|k| stamps.mark(values[k * width + heap - k]));
            }
            values[a * width + b] = stamps.mex();
        }
    }
    total(&values)
}

fn welter(size: usize) -> i64 {
    let (width, mut stamps) = (size + 1, Stamps::new());
    let mut values = vec![0; width * width * width];
    let place = |a: usize, b: usize, c: usize| {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        (low * width + (a + b + c - low - high)) * width + high
    };
    for (a, b, c) in iproduct!(0..width, 0..width, 0..width).filter(|(a, b, c)| a < b && b < c) {
        for (moved, p, q) in [(a, b, c), (b, a, c), (c, a, b)] {
            (0..moved).filter(|&x| x != p && x != q).for_each(|x| stamps.mark(values[place(x, p, q)]));
        }
        values[place(a, b, c)] = stamps.mex();
    }
    total(&values)
}

fn two_of_three(size: usize) -> i64 {
    let width = size + 1;
    let mut wins = vec![false; width * width * width];
    for (here, (a, b, c)) in iproduct!(0..width, 0..width, 0..width).enumerate() {
        let heaps = [(a, width * width), (b, width), (c, 1)];
        wins[here] = [(0, 1), (0, 2), (1, 2)].into_iter().any(|(first, second)| {
            let ((p, across), (q, down)) = (heaps[first], heaps[second]);
            (0..p + 1).any(|i| (0..q + 1).any(|j| i + j > 0 && !wins[here - i * across - j * down]))
        });
    }
    wins.iter().filter(|wins| !**wins).count() as i64
}

fn either_end(size: usize) -> i64 {
    let (width, worth) = (size + 2, |i: usize| (i * i % 1009) as i32);
    let mut leads = vec![0; width * width];
    for i in (1..size + 1).rev() {
        for j in i..size + 1 {
            leads[i * width + j] =
                (worth(i) - leads[(i + 1) * width + j]).max(worth(j) - leads[i * width + j - 1]);
        }
    }
    leads[width + size].into()
}

/// An even depth is a loss.
fn race_to_a_total(goal: usize) -> i64 {
    let mut depths = vec![0_u16; goal * goal];
    for a in (0..goal).rev() {
        for b in (0..goal - a).rev() {
            let options = [(a + 1, b), (a, b + 1), (2 * a + 1, b), (a, 2 * b + 1)];
            let options = options.map(|(x, y)| if x + y >= goal { 0 } else { depths[x * goal + y] });
            let quickest = options.into_iter().filter(|depth| depth % 2 == 0).min();
            depths[a * goal + b] = 1 + quickest.unwrap_or_else(|| options.into_iter().fold(0, u16::max));
        }
    }
    total(&depths)
}

/// Retrograde analysis with a queue, a count of open moves, and the moves backwards written by hand.
fn chase(side: usize) -> i64 {
    let squares = side * side;
    let neighbours = |square: usize| {
        let (x, y) = (square / side, square % side);
        let steps = [
            (x > 0, square.wrapping_sub(side)),
            (x + 1 < side, square + side),
            (y > 0, square.wrapping_sub(1)),
            (y + 1 < side, square + 1),
        ];
        steps.into_iter().filter_map(|(is_inside, square)| is_inside.then_some(square))
    };
    let (mut leads, mut open, mut queue) =
        (vec![0_i8; 2 * squares * squares], vec![0_u8; 2 * squares * squares], VecDeque::new());
    for (here, (turn, mouse, cat)) in iproduct!(0..2, 0..squares, 0..squares).enumerate() {
        if mouse == cat || mouse == 0 {
            leads[here] = if (mouse == cat) == (turn == 1) { 1 } else { -1 };
            queue.push_back(here as u32);
        } else {
            open[here] = neighbours([mouse, cat][turn]).count() as u8;
        }
    }
    while let Some(here) = queue.pop_front().map(|here| here as usize) {
        let (turn, mouse, cat) = (here / squares / squares, here / squares % squares, here % squares);
        for from in neighbours([cat, mouse][turn]) {
            let before = if turn == 0 { (squares + mouse) * squares + from } else { from * squares + cat };
            if leads[before] == 0 {
                open[before] -= 1;
                if leads[here] < 0 || open[before] == 0 {
                    leads[before] = -leads[here];
                    queue.push_back(before as u32);
                }
            }
        }
    }
    leads.iter().filter(|&&lead| lead > 0).count() as i64
}

/// An even depth is a loss.
fn take_one_or_divide(size: usize) -> i64 {
    let mut depths = vec![0_u16; size + 1];
    for n in 1..size + 1 {
        let options = [n - 1, n / 2, n / 3, n / 5].map(|left| depths[left]);
        let quickest = options.into_iter().filter(|depth| depth % 2 == 0).min();
        depths[n] = 1 + quickest.unwrap_or_else(|| options.into_iter().fold(0, u16::max));
    }
    total(&depths)
}

fn twice_the_most(size: usize) -> i64 {
    let width = size + 1;
    let before: Vec<i32> = (0..width).map(|i| (i * (i + 1) * (i + 2) % 10007 + 5003 * i) as i32).collect();
    let mut leads = vec![0; width * width];
    for (left, most) in iproduct!(1..width, 1..width) {
        let lead = |k: usize| before[left] - before[left - k] - leads[(left - k) * width + most.max(k)];
        leads[left * width + most] = (1..left.min(2 * most) + 1).map(lead).max().unwrap_or(0);
    }
    leads[size * width..].iter().copied().map(i64::from).sum()
}

/// As [`chase`], with depths. Only the cat can win, and a depth is stored plus one.
fn torus_chase<const N: usize>(side: usize, cat_steps: [(usize, usize); N]) -> i64 {
    let squares = side * side;
    let steps = [&[(0, 1), (1, 0)][..], &cat_steps];
    let back = |square: usize, (i, j)| (square / side + side - i) % side * side + (square + side - j) % side;
    let (mut depths, mut open) = (vec![0_u16; 2 * squares * squares], vec![2_u8; squares * squares]);
    let mut queue: VecDeque<u32> = iproduct!(0..2, 0..squares)
        .map(|(turn, square)| ((turn * squares + square) * squares + square) as u32)
        .collect();
    queue.iter().for_each(|&here| depths[here as usize] = 1);
    while let Some(here) = queue.pop_front().map(|here| here as usize) {
        let (turn, mouse, cat) = (here / squares / squares, here / squares % squares, here % squares);
        for &step in steps[1 - turn] {
            let before = if turn == 0 {
                (squares + mouse) * squares + back(cat, step)
            } else {
                back(mouse, step) * squares + cat
            };
            if depths[before] == 0 {
                if turn == 1 {
                    open[before] -= 1;
                }
                if turn == 0 || open[before] == 0 {
                    depths[before] = depths[here] + 1;
                    queue.push_back(before as u32);
                }
            }
        }
    }
    depths[squares * squares..].iter().map(|&depth| i64::from(depth.saturating_sub(1))).sum()
}
