//! Random games of the kinds that contests and textbooks set. Most of those on numbers are within the prover's reach.

use fastrand::Rng;
use itertools::Itertools;

/// Puts the lines together, with some of sides, points, extra turns, endings and misère play.
/// `size` is a number that the position gives, and `gain` one that a move may score.
fn with_conventions(rng: &mut Rng, position: &str, moves: &[String], size: &str, gain: &str) -> String {
    let splits = moves.iter().any(|line| line.contains('&') || line.contains("parts"));
    let [sides, misere, scoring, again, reach] = [6, 5, 7, 9, 4].map(|odds| rng.u8(..odds) == 0);
    let [scoring, again, reach] = [scoring, again, reach && !scoring].map(|is_on| is_on && !splits);
    let mut lines = vec![format!("position {position}")];
    lines.extend(sides.then(|| "sides left, right".into()));
    lines.extend((misere && !scoring).then(|| "misere".into()));
    for _ in 0..if reach { rng.u8(1..3) } else { 0 } {
        let (c, side) = (rng.u8(0..9), if sides { "left" } else { "win" });
        let condition = any!(rng; "{size} == {c}", "{size} <= {c}", "{size} % 13 == {c}", "{size} == {c}3");
        lines.push(format!("reach {condition} to {}", any!(rng; "win", "lose", "draw", "{side}")));
    }
    for line in moves {
        let c = rng.u8(2..5);
        let owner = any!(rng; "", "if turn == left ", "if turn == right ");
        let points = any!(rng; " scoring {gain}", " scoring 1", " scoring {size} % {c} - 1");
        let repeat = any!(rng; "", " again if {size} % {c} == 0", " again if {gain} == 1");
        let [owner, points, repeat] = [(sides, owner), (scoring, points), (again, repeat)]
            .map(|(is_on, text)| text.repeat(is_on.into()));
        lines.push(format!("move {owner}{line}{points}{repeat}"));
    }
    lines.join("\n")
}

/// A game on the fields `a`, `b` and `c`, or the first of those. Finitely many positions can be reached from each.
pub fn heaps(rng: &mut Rng, count: usize) -> String {
    let line = |rng: &mut Rng| {
        let (k, m, far) = (rng.u8(1..7), rng.u8(2..5), rng.u8(5..90));
        let mut names = ["a", "b", "c"][..count].to_vec();
        rng.shuffle(&mut names);
        let (x, y) = (names[0], names[count.min(2) - 1]);
        let guard = any!(rng; "if {x} % {m} == 0 ", "if {x} > {far} ", "if {x} != {far} ", "if {x} <= {far} ",
            "if {x} % {m} != {y} % 2 ", "if {x} + {k} > {m} * {y} ");
        let guard = if rng.u8(..4) == 0 { guard } else { String::new() };
        let line = if count == 1 && rng.u8(..8) == 0 {
            return any!(rng; "for k in 0..a - {k} -> k & a - {k} - k", "for k in 1..a - {m} -> k & a - {m} + 1 - k",
                "with k = a // 2 if k > 0 -> k & a - k - 1", "with k = a - {k} -> k & k");
        } else if count == 1 || rng.bool() {
            let clauses = any!(rng; "with k = 1", "with k = {k}", "for k in 1..{k}", "for k in [{k}, {m}]", "for k in 1..{x}",
                "for k in 1..{x} // {m}", "for k in 1..{x} if k % {m} == 1", "for k in 1..{x} if is_power(k, {m})",
                "if {x} > 0 with k = {x} - {x} // {m}", "if {x} % {m} > 0 with k = {x} % {m}", "with k = {far}",
                "for k in {x} // 2 + 1..{x}", "if {x} % 8 == {k} with k = -1", "for k in digits({x}, {m}) if k > 0");
            (clauses, format!("{x} - k"), y.into())
        } else {
            let clauses = any!(rng; "with k = 1", "for k in 1..{m}", "for k in 1..{x}", "for k in 1..{x}");
            let second = any!(rng; "{y} - k", "{y} - k", "{y} - {m} * k", "{y} + k - 1", "{y} - 1", "min(k, {y})", "{y} + k");
            (clauses, format!("{x} - k"), second)
        };
        let (clauses, first, second): (String, String, String) = line;
        let field = |name: &'static str| {
            if name == x {
                &*first
            } else if name == y {
                &second
            } else {
                name
            }
        };
        format!(
            "{guard}{clauses} -> ({})",
            ["a", "b", "c"][..count].iter().map(|&name| field(name)).join(", ")
        )
    };
    let moves = (0..rng.usize(2..3 + count)).map(|_| line(rng)).collect_vec();
    let (fields, total, c) =
        (["a", "b", "c"][..count].join(", "), ["a", "b", "c"][..count].join(" + "), rng.u8(1..9));
    let order = if count > 1 { "unordered" } else { "" };
    let condition = any!(rng; "", "", "", "{order}", "where {total} != {c}", "{order} where a > 0");
    let size = any!(rng; "a", "({total})");
    with_conventions(rng, &format!("{fields} {condition}"), &moves, &size, "k")
}

/// A game on the same fields whose moves need products, divisors or primes, or are bounded by another field.
pub fn arithmetic(rng: &mut Rng, count: usize) -> String {
    let (m, c, far) = (rng.u8(1..5), rng.u8(0..3), rng.u8(5..140));
    let line = |rng: &mut Rng| {
        // An exception far out must not escape the prover.
        let slip =
            any!(rng; "", "", "", "", "", " if a != {far}", " if k != {far}", " if k < a", " if k % 2 == 1");
        let take = match count {
            1 => {
                any!(rng; "in 1..a if k == 1 or is_prime(k)", "in divisors(a) if k < a", "in divisors(a) if 1 < k < a",
                "in 1..a if len(set(prime_factors(k))) <= 1", "in 1..a if gcd(a, k) == 1", "in prime_factors(a)",
                "in 1..a if a % k == 0", "in 1..isqrt(a)", "in 1..a if k <= {m} or is_square(k)", "in 1..{m}",
                "in 1..a if k < 4 or is_prime(k + {c})", "in 1..a if a % k != 0", "in [{m} ** i for i in 0..a if i < 9]")
            }
            _ => {
                any!(rng; "in 1..b", "in 1..b + {c}", "in {m}..b", "in 1..{m} * b", "in 1..min(a, b)", "in b..2 * b if k > 0")
            }
        };
        match count {
            1 => format!("for k {take}{slip} -> a - k"),
            2 => {
                any!(rng; "for k {take}{slip} -> (a - k, b)", "for k {take}{slip} -> (a - k, {m} * k + {c})",
                "for k {take}{slip} -> (a - k, {m} * k - {c})", "if b > 0 for k in 1..a // b{slip} -> (a - k * b, b)",
                "if a > 0 for k in 1..b // a{slip} -> (a, b - k * a)", "if 0 < b <= a with k = a // b{slip} -> (a % b, b)")
            }
            _ => {
                any!(rng; "for k {take}{slip} -> (a - k, b, c)", "for k in b..c if k > 0{slip} -> (a - k, b, c)")
            }
        }
    };
    let moves = (0..rng.usize(2..=5) / 2).map(|_| line(rng)).collect_vec();
    let fields = ["a", "b", "c"][..count].join(", ");
    let position = if count == 2 && rng.u8(..4) == 0 && !moves.concat().contains("* k") {
        "a, b unordered"
    } else {
        &fields
    };
    with_conventions(rng, position, &moves, "a", "k")
}

/// A number from the natural numbers `x` and `y`, at most `depth` operations deep, that is never an error.
pub fn number(rng: &mut Rng, depth: u8) -> String {
    let (c, vast) = (rng.u8(2..13), rng.u64(2..1 << 34));
    if depth == 0 {
        return any!(rng; "x", "y", "x", "y", "{c}", "(x - {c})", "(y - x)", "(x + 1)");
    }
    let [a, b] = [(); 2].map(|()| rng.u8(..depth)).map(|depth| number(rng, depth));
    any!(rng; "({a} + {b})", "({a} - {b})", "({a} * {b})", "({a} * {a})", "({a} % {c})", "({a} // {c})", "({a} % {vast})",
        "({a} // {vast})", "({a} % (abs({b}) + 1))", "({a} // (abs({b}) + 1))", "({a} // (-1 - abs({b})))", "({a} % (-1 - y))",
        "gcd({a}, {b})", "isqrt(abs({a}))", "({a} ** {c})", "({a} ** (y % 4))", "min({a}, {b})", "({a} xor {b})",
        "(if is_prime(x + {c}) then {a} else {b})", "(if is_square({a}) then {b} else 0)", "len(divisors(x))",
        "max(divisors(y + 1)[:-1] + [0])", "min(prime_factors(x + 2))", "len(set(prime_factors(y)))",
        "count(d % {c} == 1 for d in divisors(x))", "floor({a} * phi)", "valuation(abs({a}) + 1, {c})")
}

/// A game on a row of numbers, and a row with about `length` of them.
pub fn row(rng: &mut Rng, length: usize) -> (String, String) {
    let kind = rng.u8(..3);
    let line = |rng: &mut Rng| {
        let (m, places) = (rng.u8(2..4), "for i in 0..len(row) - 1");
        match kind {
            0 => {
                any!(rng; "for k in 1..{m} if k <= len(row) -> row[k:]", "if row != [] with k = row[0] -> row[1:]",
                "if row != [] with k = row[-1] -> row[:-1]", "if len(row) > 1 with k = row[0] - row[-1] -> row[1:-1]",
                "{places} with k = row[i] if k % {m} == 0 -> row[:i] & row[i + 1:]")
            }
            1 => any!(rng; "{places}, k in 1..row[i] -> updated(row, i, row[i] - k)",
                "{places}, k in 1..{m} -> sorted(updated(row, i, row[i] - k))",
                "{places}, k in 1..row[i] if i > 0 -> updated(updated(row, i, row[i] - k), i - 1, min(row[i - 1] + k, 3))",
                "{places} with k = row[i] if k > 0 -> [min(h, k - 1) for h in row]",
                "{places}, k in 0..row[i] - 1 -> row[:i] + [min(h, k) for h in row[i:]]"),
            _ => any!(rng; "{places} with k = row[i] if k > 0 -> updated(row, i, 0)",
                "{places} with k = i % 3 if row[i:i + 2] == [1, 1] -> row[:i] + [0, 0] + row[i + 2:]",
                "{places} with k = 1 if row[i:i + 3] == [1, 1, 0] -> row[:i] + [0, 0, 1] + row[i + 3:]",
                "{places} with k = 2 if row[i:i + 2] == [1, 0] -> row[:i] + [0, 1] + row[i + 2:]",
                "{places} with k = 2 if row[i:i + 2] == [0, 1] -> row[:i] + [1, 0] + row[i + 2:]",
                "{places} with k = 1 if row[i] == 1 -> row[:i] + [0] + [1 - h for h in row[i + 1:i + {m}]] + row[i + {m}:]"),
        }
    };
    let moves = (0..rng.u8(1..4)).map(|_| line(rng)).collect_vec();
    let (length, most) = [(2 * length, 20), (length / 2, 4), (length, 1)][usize::from(kind)];
    let items = (0..length).map(|_| rng.u8(..=most).max(rng.u8(..=most))).collect_vec();
    let size = any!(rng; "sum(row)", "len(row)", "sum(row[:2])");
    (with_conventions(rng, "row: list", &moves, &size, "k"), format!("{items:?}"))
}

/// A game in which players pick from so many items.
pub fn pick(rng: &mut Rng, items: usize) -> String {
    let size = rng.usize(3..=4).min(items);
    let goal = |rng: &mut Rng| {
        let (step, total) = (rng.usize(1..4), size * items / 2);
        let listed = (0..rng.usize(1..2 * items)).map(|_| rng.choose_multiple(0..items, size)).collect_vec();
        any!(rng; "goal set(g) for g in {listed:?}", "goal set(g) for g in {listed:?}",
            "goal g for g in subsets(0..{items}, {size}) if sum(g) == {total}",
            "goal {{(i + d * {step}) % {items} for d in 1..{size}}} for i in 1..{items}")
    };
    let goals = (0..rng.u8(1..3)).map(|_| goal(rng)).join("\n");
    format!("pick from 0..{}\n{goals}\n{}", items - 1, any!(rng; "", "", "misere"))
}
