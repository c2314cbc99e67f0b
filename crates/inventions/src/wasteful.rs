//! Writes rules whose loops try far more than they keep.

use itertools::Itertools;

use crate::numbers::{LETS, Writer};

/// Each binds `k`. An `E` is a number that depends on the fields `p` and `q`.
const LOOPS: &[&str] = &[
    "for k in 1..p",
    "for k in 0..p",
    "for k in E..E + 40",
    "for k in 2..E",
    "for k in 1..(if q == 7 then [p] else p)",
    "for k in 1..p // q",
    "with w = E for k in set(w..p + 9)",
    "for j in 0..q, k in 1..p if j + 2 * k == E",
    "for j in E..30, k in 0..p if j * k == E",
    "for j in 0..q, k in 0..p if abs(p * j - q * k) == 1",
    "for k in 1..p, j in [1, E] with w = j + k",
    "for (j, k) in subsets(E..q, 2)",
    "for (j, k) in multisets(1..q, 2) if j + k in {p, E}",
    "for t in tuples(0..p // q, 3) if sum(t) == q with k = t[2]",
    "for t in partitions(E % 17 - 2) if len(t) == 3 with k = t[1]",
    "for t in partitions(q) if len(t) > 1 and len(t) in few with k = t[0] * len(t)",
    "for t in partitions(q) if 0 <= len(t) < 3 with k = sum(t[1:])",
    "for k in {1..p} - {E, 3..q}",
    "for k in set(digits(p)) - few - set(E..2)",
    "for k in 2..p, j in 0..q if q != 4 and p % (k - 1) == 0 and j % 3 == 1",
    "for j in 2..3, t in partitions(q) if len(t) == j with k = t[-1]",
    "for k in factors(E)",
    "for (j, k) in arcs if k != 5 and j == E",
    "for (j, k) in links if E == k or j == q",
    "for t in arcs if q in t or t[1] == q with k = t[0] - t[1]",
    "for k in 2..p if (E, k) in arcs",
    "for k in E..p if (q, k) in links or (k, E) in arcs",
    "for k in [v for v in 1..p if C]",
    "for k in (E..p)[q:-E]",
    "for k in (2..p + 9)[-q:E]",
    "for j in 2..3, t in tuples(0..q, j) if sum(t) == E with k = t[-1]",
    "for t in subsets(E..q, 3) if sum(t) == E and 2 not in t with k = max(t - {q})",
    "for j in 0..p - 1 with k = p - j",
    "for j in 0..p if isqrt(p - j)^2 == p - j with k = j",
    "for j in 1..p if len(divisors(E - j)) == 2 with k = j",
    "for j in 0..p with k = j + E if digits(k)[1] > 0",
    "for j in 1..p, k in 0..j if k * k == j - E",
    "for b in set(prime_factors(p + 2)), k in 0..70 if E % b**k == 0",
    "for k in [3^e - 2 for e in 0..60]",
    "for k in {v * v + 1 for v in 0..70}",
    "for k in 1..p if any(C for v in k..p)",
    "for k in 1..q if all(v not in [p, E, 3] for v in k..p)",
    "for k in 1..q if all(E % v != 0 for v in k - 2..p)",
    "for j in 1..q with k = count(C and C for v in j..p)",
    "for j in 2..E with k = E // j",
    "for j in 1..p + 20 if p // j != q with k = floor(p / j)",
    "for k in {(p + q) // j for j in q + 1..E}",
];
const NUMBERS: &[&str] =
    &["p", "p", "q", "q", "0", "3", "(p - q)", "(2 * q - 9)", "(p // q)", "many[q]", "twice(q)"];
const CONDITIONS: &[&str] = &[
    "k + E == E",
    "E - 3 * k == E or k == E",
    "k * E == E",
    "k * E == E or q * k == E",
    "k - E in few",
    "E % k == 0",
    "0 == E % (E - k)",
    "E % (k + E) == 0",
    "E // k * k == p",
    "p // k * k == p",
    "divides(k, E)",
    "k in divisors(E)",
    "gcd(k, E) == k",
    "k % E == E",
    "k % q == p % q",
    "E == (E - k) % E",
    "k % 3 == E",
    "k * k <= E",
    "0 < 2^k + k < E",
    "E - k * (k + 1) // 2 >= k",
    "(k - E) * k <= E",
    "k != E",
    "k <= E + 9",
    "E < k + 1 < 40",
    "is_prime(k)",
    "is_square(E - k)",
    "is_power(k + E, 2)",
    "p - k in many",
    "1 // (k - E) < 5",
    "floor(sqrt(k))^2 == k",
    "E // 7^(k + 9) % 7 == E % 3^k",
    "floor(E / k) * k == p",
    "k % floor(p / q) == E",
    "5^k > E",
    "B",
];

fn filled(writer: &mut Writer, pattern: &str) -> String {
    let piece = |letter| match letter {
        'E' => writer.any(NUMBERS).to_string(),
        'C' => {
            let condition = writer.any(&CONDITIONS[..CONDITIONS.len() - 1]).replace('k', "v");
            filled(writer, &condition)
        }
        'B' => writer.fill("B", 1),
        letter => letter.to_string(),
    };
    pattern.chars().map(piece).join("")
}

/// Rules whose clauses can mostly be reworded, and some of which fail in some positions. Play always ends.
pub fn wasteful_rules(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    writer.names = vec!["p".into(), "q".into(), "k".into()];
    let position = writer.any(&["p, q", "p, q", "p, q where q > 0", "p: int, q: int where 0 <= min(p, q)"]);
    let conditions = (0..writer.random.u8(..4)).map(|_| writer.any(CONDITIONS)).collect_vec();
    let conditions = conditions.iter().map(|condition| format!(" if {condition}")).join("");
    let target = writer.any(&["p - 1 - abs(k), q", "p - 1 - k * k, q // 2", "p - 1 - k * k, q // (k - 9)^2"]);
    let line = format!("move \"{{k}}\" {}{conditions} -> ({target})", writer.any(LOOPS));
    let lets = "param arcs = [(v * v % 11 + 1, v % 13) for v in 0..39] + [(1, 0)]\nlet links = {(v % 9 - 1, v // 3) for v in 0..29}\n\
        let divides(a, b) = b % a == 0\nlet factors(n) = [d for d in 1..n if n % d == 0]";
    format!("{LETS}{lets}\nposition {position}\n{}", filled(&mut writer, &line))
}
