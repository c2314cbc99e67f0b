//! Writes random expressions and rules. Some of them overflow a word, and some have errors.

use fastrand::Rng;
use itertools::Itertools;

pub const LETS: &str = "\
param few = {1, 3, 4}
param many = [k * k % 23 - 5 for k in 0..29]
param graph = [[1, 2], [0], [0, 3, 1], [], [4]]
let twice(x) = x + x
let upto(x) = 1..x
let pair(x, y) = (x % 3, y)
let fib(i) = if i < 2 then 1 else fib(i - 1) + fib(i - 2)
let ways(i) = 1 + sum(ways(i - j) % 7 + fib(j) for j in 1..min(i + 1, 3))
let steps(i) = if i == 1 then 0 else 1 + steps(if i % 2 == 0 then i // 2 else 3 * i + 1)
let odd(i) = if i < 1 then false else not odd(i - 1)
let halves(i) = if i < 1 then [] else [i] + halves(i // 2)
";

pub struct Writer {
    pub random: Rng,
    /// The numbers in scope.
    pub names: Vec<String>,
    /// Patterns for questions, if they may be asked.
    pub questions: Vec<String>,
    fresh: usize,
}

/// In a pattern, `N` is a number, `S` a small natural number, `B` a truth value, `L` a list of numbers, `C` any
/// collection of numbers and `X` a name. `F` opens a comprehension's clauses, and `n` and `b` see its names.
const NUMBERS: &[&str] = &[
    "(N + N)",
    "(N - N)",
    "(N * N)",
    "(N // N)",
    "(N % N)",
    "(N // 4)",
    "(N % 3)",
    "(N % (S + 1))",
    "(N xor N)",
    "(-N)",
    "(N ** S)",
    "(2 ** S)",
    "(N * 3037000500 * N)",
    "min(N, N)",
    "max(N, N, N)",
    "abs(N)",
    "gcd(N, N)",
    "isqrt(abs(N))",
    "bit_and(N, N)",
    "bit_or(N, N)",
    "(if B then N else N)",
    "twice(N)",
    "fib(S)",
    "ways(N % 40)",
    "steps(abs(N) % 99 + 1)",
    "pair(N, N)[S % 2]",
    "many[S]",
    "many[-1 - S]",
    "many[N]",
    "len(C)",
    "sum(C)",
    "xor(C)",
    "count(C)",
    "sum(many[N:-S])",
    "sum(many[S:][1:N])",
    "product(L)",
    "max(L + [N])",
    "min(C)",
    "first(C)",
    "(L + [N])[S % 2]",
    "sum(n F)",
    "count(b F)",
    "max([0] + [n F])",
    "first(X + 1 for _ in 0.. if _ > S)",
    "valuation(abs(N) + 1, 2)",
    "floor(N * phi)",
    "ceil(N / 3)",
    "floor(N / (S - 9) + sqrt(2) * N)",
    "ceil(N / phi^2)",
    "min((N, N), (N, N))[1]",
    "max((n, n) F)[0]",
    "updated([N, N, N], S % 3, N)[S % 3]",
    "len(set(n F))",
    "(N ** (S + 70) % 1000003)",
    "(N * 4000000007 * 4000000009 % (S + 2))",
    "sum(sum(p) * len(p) for p in partitions(S))",
    "sum(sum(p) for p in subsets(L[:4]))",
    "count(p[0] < p[1] for p in tuples(C, 2))",
    "sum(p * q for (p, q) in subsets(C, 2))",
    "sum(p[2] for p in multisets(L[:3], 3))",
    "sum(p - 2 * q for (p, q) in [(1, N), (2, 0), (N, N)])",
];
const TRUTHS: &[&str] = &[
    "N < N",
    "N <= N",
    "N == N",
    "N != N",
    "N >= N",
    "N > N",
    "N < N <= N",
    "(B and B)",
    "(B or B)",
    "(not B)",
    "(B implies B)",
    "((B) iff (B))",
    "N in C",
    "N not in C",
    "N in {N, N}",
    "(N, N) < (N, N)",
    "L == L",
    "L < L",
    "set(C) == set(C)",
    "set(C) <= set(C)",
    "(N, N) in [(0, 1), (1, 1), (N, 2)]",
    "is_prime(N)",
    "is_square(N)",
    "is_fibonacci(N)",
    "is_power(N, S + 2)",
    "odd(S)",
    "any(b F)",
    "all(b F)",
    "(if B then B else B)",
];
const LISTS: &[&str] = &[
    "[N, N]",
    "[N, S..5]",
    "[n F]",
    "divisors(S * S)",
    "digits(abs(N))",
    "digits(S, 2)",
    "prime_factors(N % 1000)",
    "zeckendorf(S * 7)",
    "graph[S % 5]",
    "many[S:N]",
    "L[1:]",
    "L[:-1]",
    "reversed(L)",
    "sorted(C)",
    "(L + L)",
    "halves(S)",
    "(if B then L else L)",
    "([N] * S)",
    "list(C)",
];
const COLLECTIONS: &[&str] = &[
    "L",
    "L",
    "(S..S + S)",
    "(0 - S..S)",
    "few",
    "{N, N}",
    "{N, 2, N}",
    "upto(S)",
    "reversed(1..S)",
    "(few + {N})",
    "(set(C) - set(C))",
    "(if B then few else {2})",
];

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self { random: crate::seeded(seed), names: Vec::new(), questions: Vec::new(), fresh: 0 }
    }

    pub fn any<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    pub fn name(&mut self) -> String {
        self.names[self.random.usize(..self.names.len())].clone()
    }

    /// Fills in a pattern with expressions at most `depth` deep.
    pub fn fill(&mut self, pattern: &str, depth: usize) -> String {
        self.fresh += 1;
        let (outer, bound) = (self.names.len(), format!("v{}", self.fresh));
        let stands_alone = |at: usize| {
            let is_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
            !is_word(pattern[..at].chars().next_back()) && !is_word(pattern[at + 1..].chars().next())
        };
        let mut pieces = pattern.char_indices().map(|(at, letter)| match letter {
            _ if !stands_alone(at) => letter.to_string(),
            'X' => self.name(),
            '_' => bound.clone(),
            'n' | 'b' | 'F' => {
                let items = if letter == 'F' { self.expression('C', depth) } else { String::new() };
                self.names.push(bound.clone());
                let piece = match letter {
                    'F' if self.random.bool() => format!("for {bound} in {items}"),
                    'F' => format!("for {bound} in {items} if {}", self.expression('B', depth)),
                    _ => self.expression(letter.to_ascii_uppercase(), depth),
                };
                self.names.truncate(outer);
                piece
            }
            'N' | 'S' | 'B' | 'L' | 'C' => self.expression(letter, depth),
            _ => letter.to_string(),
        });
        pieces.join("")
    }

    fn expression(&mut self, kind: char, depth: usize) -> String {
        let depth = if self.random.u8(..4) == 0 { 0 } else { depth };
        if kind == 'B' && !self.questions.is_empty() && self.random.bool() {
            let pattern = self.questions[self.random.usize(..self.questions.len())].clone();
            return self.fill(&pattern, 0);
        }
        let patterns: &[&str] = match (kind, depth) {
            ('N', 0) => &["X", "X", "X", "X", "0", "1", "2", "5"],
            ('S', 0) => &["(X % 8)", "(X % 3)", "2"],
            ('B', 0) => &TRUTHS[..7],
            ('L', 0) => &["[X, 3]", "digits(S, 2)", "[]"],
            ('C', 0) => &["few", "(1..S)", "L"],
            ('N', _) => NUMBERS,
            ('S', _) => &["(N % 7)"],
            ('B', _) => TRUTHS,
            ('L', _) => LISTS,
            _ => COLLECTIONS,
        };
        let pattern = self.any(patterns);
        let text = self.fill(pattern, depth.saturating_sub(1));
        if kind == 'B' { format!("({text})") } else { text }
    }

    /// Rules from which finitely many states can be reached, with the fields `p`, `q` and `r` or the first of those.
    pub fn rules(&mut self, fields: usize, most: i64) -> String {
        let names = ["p", "q", "r"][..fields].iter().map(|name| name.to_string()).collect_vec();
        let mut one_in = |odds: u8| self.random.u8(..odds) == 0;
        let [signed, sides, misere, reach, scoring, again, splits, free, unordered, picky] =
            [7, 5, 4, 3, 6, 7, 5, 3, 5, 4].map(&mut one_in);
        let (splits, scoring) =
            (splits && !(reach || again || sides || misere), scoring && !(reach || misere || splits));
        self.names.clone_from(&names);
        let mut conditions = names
            .iter()
            .filter(|_| free || signed)
            .map(|name| format!("abs({name}) <= {most}"))
            .collect_vec();
        conditions.extend(picky.then(|| self.fill("(N + X) % 5 != 3", 1)));
        let mut text = format!(
            "{LETS}position {}",
            names.iter().map(|name| if signed { format!("{name}: int") } else { name.clone() }).join(", ")
        );
        text += if unordered && fields > 1 { " unordered" } else { "" };
        text += &if conditions.is_empty() {
            "\n".into()
        } else {
            format!(" where {}\n", conditions.join(" and "))
        };
        text += if sides { "sides left, right\n" } else { "" };
        text += if misere { "misere\n" } else { "" };
        for _ in 0..if reach { self.random.u8(1..3) } else { 0 } {
            let ending = self.any(&["win", "lose", "draw", if sides { "left" } else { "win" }]);
            text += &format!("reach {} to {ending}\n", self.fill("(X + N) % 11 == 2", 1));
        }
        for _ in 0..self.random.u8(1..4) {
            self.names.clone_from(&names);
            let items = self.any(&[
                "1..X",
                "1..X",
                "1..X // 2",
                "S + 1..X + 1",
                "1..min(X, X)",
                "few",
                "divisors(abs(X))",
                "[S + 1, 2]",
                "[1, 2]",
            ]);
            let side = if sides { self.any(&["", "if turn == left ", "if turn != left "]) } else { "" };
            text += &format!("move {side}for k in {}", self.fill(items, 1));
            self.names.push("k".into());
            let clause =
                self.any(&["", "", "", " if B", " with w = N if w != k", " if k + X > 2 and 2 * k <= X + 9"]);
            let falling = self.random.usize(..fields);
            let target = |this: &mut Self| {
                let field = |(index, name): (usize, &String)| {
                    let pattern = match index.cmp(&falling) {
                        _ if free => this.any(&["$", "$ - k", "$ + k", "$ - 2 * k", "N", "k"]),
                        std::cmp::Ordering::Less => "$",
                        std::cmp::Ordering::Equal => this.any(&["$ - k", "$ - k", "$ - k * k", "-2 * k + $"]),
                        _ if unordered => "$",
                        _ => this.any(&["$", "$ - k", "2 * k", "S", "k - 1"]),
                    };
                    this.fill(pattern, 1).replace('$', name)
                };
                format!("({})", names.iter().enumerate().map(field).join(", "))
            };
            let mut leads_to = target(self);
            if splits {
                let pattern = self.any(&[
                    "T & U",
                    "(if B then T & U else T)",
                    "parts([T, U][:S])",
                    "parts(T for _ in 1..S)",
                ]);
                leads_to = self.fill(pattern, 1).replace('T', &leads_to).replace('U', &target(self));
            }
            let extras = format!(
                "{}{}",
                if scoring { " scoring N * 300" } else { "" },
                if again { " again if B" } else { "" }
            );
            text += &format!("{} -> {leads_to}{}\n", self.fill(clause, 2), self.fill(&extras, 1));
        }
        text
    }
}
