//! Writes random rules: games with a shape in many wordings, and slips that may cost them their shape.

use fastrand::Rng;
use itertools::Itertools;

/// Nothing, or now and then a clause on two names.
fn slip(rng: &mut Rng, x: &str, y: &str) -> String {
    if rng.u8(..6) > 0 {
        return String::new();
    }
    let (c, m, relation) = (rng.i32(0..12), rng.i32(2..5), any!(rng; "<", "<=", "==", "!=", ">", ">="));
    let side = |rng: &mut Rng| {
        any!(rng; "{x}", "{y}", "{c}", "{x} + {c}", "{m} * {y}", "{x} - {y}", "{x} % {m}", "{y} % {m}", "({x} - {c}) // {m}",
            "min({x}, {c})", "max({y}, {m})", "abs({x} - {c})", "{y} * {y}", "isqrt({x})", "ceil({x} / {m})", "{c} // ({y} - {m})",
            "[1, 5, 2][{x} % {m}]", "gcd({x}, {y})", "sum([{x}, {y}, -{c}])", "max(z for z in [{x}, {y}] if z < {c})", "len([z for z in ({x}, {y}) if z > {m}])", "({x} + {y}) % {m}", "-{y} // {m}")
    };
    let (a, b) = (side(rng), side(rng));
    any!(rng; "if {a} {relation} {b}", "if {a} {relation} {b} or {y} == {m}", "if not {a} {relation} {b}", "with unused = {a}",
        "if ({a}) * ({b}) != 0", "if any({a} {relation} z for z in [{b}, {c}])", "if all(z {relation} {b} for z in [{a}, {m}])",
        "if {a} in {{0, 1, {c}}}", "if {a} not in {m}..{c}", "if {x} > {c} implies {a} {relation} {b}", "if {x} > {m} iff {a} {relation} {b}")
}

fn ending(rng: &mut Rng, total: &str) -> String {
    let (c, result) = (rng.u8(0..4), any!(rng; "win", "lose", "win", "lose", "draw"));
    match rng.u8(..8) {
        0 => "misere".into(),
        1 => {
            any!(rng; "reach {total} == 0 to {result}", "reach {total} <= {c} to {result}", "reach {total} == {c} to {result}\nmisere",
            "reach {total} == 0 to {result}\nreach {total} < {c} to win")
        }
        _ => String::new(),
    }
}

fn subtraction(rng: &mut Rng) -> String {
    let (low, m) = (rng.u32(1..5), rng.u32(2..4));
    let (high, s) = (low + rng.u32(0..9), slip(rng, "n", "k"));
    let [set, other] = [(); 2].map(|()| (0..rng.u8(1..5)).map(|_| rng.u8(1..12)).join(", "));
    any!(rng; "for k in {low}..{high} {s} -> n - k", "for k in {{{set}}} {s} -> n - k", "for k in [{set}] if k <= n {s} -> n - k",
        "for k in {low}..min(n, {high}) {s} -> n - k", "for m in n - {high}..n - {low} with k = n - m {s} -> m",
        "for k in 1..n if k in {{{set}}} {s} -> n - k", "for k in {low}..n {s} -> n - k", "with k = {low} {s} -> n - k",
        "for k in (if n % {m} == 0 then [{set}] else [{other}]) {s} -> n - k", "for k in 1..{low} + n % {m} {s} -> n - k",
        "for k in {low}..{high} {s} -> n - {m} * k", "for k in 1..n // {m} {s} -> n - k", "for k in {low}..{high} if k < n {s} -> n - k",
        "for k in 1..n {s} -> n - {m} * k", "for k in {low}..{high}, j in 0..{m} {s} -> n - k - j", "for k in 1..{high} if n > 0 {s} -> max(n - k, 0)")
}

fn sparse(rng: &mut Rng) -> String {
    let (s, low) = (slip(rng, "n", "k"), rng.u8(1..3));
    let test = any!(rng; "is_square(k)", "is_prime(k)", "is_fibonacci(k)", "is_power(k, 3)", "not is_square(k)", "k % 3 == 1",
        "digits(k, 2) == reversed(digits(k, 2))", "is_square(k) or k == 2", "is_square(k + 1)", "is_square(8 * k + 1)", "is_power(2 * k - 3, 3)", "is_fibonacci(3 * k - 5)", "is_prime(k) and k < 20");
    let take = any!(rng; "k^2", "k * (k + 1) // 2", "2^k - 1", "k * k * k", "1 + (k - 4)^2", "floor(k * phi)", "40 // k + 1", "k * (9 - k) + 60 * (k // 9)^2 + k^2");
    let end = any!(rng; "n", "n", "isqrt(n)", "isqrt(2 * n)", "n // 2 + 1", "n - 1", "9");
    any!(rng; "for k in {low}..{end} if {test} {s} -> n - k", "for k in {low}..n if {test} {s} -> n - k", "for k in {low}..{end} {s} -> n - ({take})",
        "for m in 0..n - 1 with k = n - m if {test} {s} -> m", "for k in {low}..n with t = {take} if t <= n {s} -> n - t",
        "for t in [{take} for k in 1..{end}] -> n - t")
}

fn breaking(rng: &mut Rng) -> String {
    let (k, s) = (rng.u8(1..4), slip(rng, "n", "i"));
    let (least, t) = (rng.u8(0..2), rng.u8(0..3));
    any!(rng; "if n == {k} -> parts()", "if n > {k} -> n - {k}", "for i in {least}..n - {k} - {least} {s} -> i & n - {k} - i",
        "for i in {least}..(n - {k}) // 2 {s} -> i & n - {k} - i", "for k in 1..{k}, i in 0..n - k {s} -> parts([n - k - i, i])",
        "for i in 1..(n - {t} - 1) // 2 {s} -> i & n - {t} - i", "for i in 1..n - {t} - 1 if 2 * i != n - {t} {s} -> i & n - {t} - i",
        "for i in 1..n // 2 {s} -> i & n - i", "for k in 1..n, i in 0..n - k {s} -> i & n - k - i", "for i in 1..n // 3 {s} -> i & n - i",
        "for i in {least}..n, j in i..n if n - {k} - i - j >= j {s} -> i & j & n - {k} - i - j",
        "for i in 1..n, j in 1..n - {t} - i - 1 {s} -> i & j & n - {t} - i - j")
}

pub fn heap(rng: &mut Rng) -> String {
    let kind = rng.usize(..3);
    let lines = (0..rng.u8(1..4)).map(
        |line| if line > 0 && rng.bool() { subtraction } else { [subtraction, sparse, breaking][kind] }(rng),
    );
    let lines = lines.map(|line| format!("move {line}")).join("\n");
    let condition = if rng.u8(..8) == 0 {
        any!(rng; "where n > 0", "where n != 0", "where n != 3", "where n < 20")
    } else {
        String::new()
    };
    let ending = if kind < 2 { ending(rng, "n") } else { String::new() };
    format!("position n {condition}\n{lines}\n{ending}")
}

pub fn rays(rng: &mut Rng, count: usize) -> String {
    let fields = &["a", "b", "c"][..count];
    let line = |rng: &mut Rng| {
        let mut direction =
            fields.iter().map(|_| rng.choice([0, 0, 1, 1, 1, 2, 3]).unwrap_or(0)).collect_vec();
        let lead = rng.usize(..count);
        direction[lead] = direction[lead].max(1);
        let (field, step, offset) = (fields[lead], direction[lead], rng.u8(..4) == 0);
        let to = fields
            .iter()
            .zip(&direction)
            .map(|(field, step)| format!("{field} - {step} * k - {}", if offset { rng.u8(..3) } else { 0 }))
            .join(", ");
        let (s, total) = (slip(rng, field, "k"), fields.join(" + "));
        let clauses = any!(rng; "for k in 1..{field}", "for k in 1..{field} // {step}", "for k in 1..{total}", "with k = 1", "for k in 2..7",
            "for m in 0..{field} - 1 with k = {field} - m", "for k in 2..max({field}, a)", "for k in 0..{field} if k != 0", "for k in 1..min({field}, a)");
        format!("move {clauses} {s} -> ({to})")
    };
    let lines = (0..rng.u8(1..7)).map(|_| line(rng)).join("\n");
    let last = fields[count - 1];
    let condition = match rng.u8(..4) {
        0 => {
            any!(rng; "where a <= {last} + 1", "where max(a, {last}) < 7", "where a != 2 or {last} > 4", "where 2 * a + 3 * {last} > 4", "unordered")
        }
        _ => String::new(),
    };
    let condition = if count == 1 { condition.replace("unordered", "") } else { condition };
    format!("position {} {condition}\n{lines}\n{}", fields.join(", "), ending(rng, &fields.join(" + ")))
}
