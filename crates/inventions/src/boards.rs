//! Random rules that use the whole language on a set, a list and a number.

use std::ops::RangeInclusive;

use fastrand::Rng;

/// Each line is a kind of expression and its forms. A capital letter stands for an expression of that kind:
/// number, truth, set or list. The forms before `;` have no parts. `v` is the innermost loop's name.
const GRAMMAR: [(char, &str); 4] = [
    (
        'N',
        "0|1|2|3|v|v|v|n|len(s)|len(row);(N + N)|(N - N)|(N * N % 4)|(N // 2)|(N % 3)|(N xor N)|min(N, N)|max(N, N)|abs(N - N)\
         |len(S)|len(L)|sum(S)|sum(L)|xor(L)|product(L)|max(S + {0})|min(L + [3])|max(L)|(L + [0])[0]|([1] + L)[-1]|L[N]|row[v]\
         |count(T for v in S)|sum(N for v in L)|first(v for v in 0.. if v not in s)|(if T then N else N)|floor(N * phi)|gcd(N, N)\
         |(6 // N)|steps(N % 3, S)",
    ),
    (
        'T',
        "v in s|v not in s|v + 1 in s|n > 0|v in row|s == {}|row != [];N < N|N == N|N != N|N <= N < N|N in S|N not in L|N in N..N\
         |S <= S|S < S|S == S|S >= S|L == L|L != L|L < L|(T and T)|(T or T)|(not T)|(T implies T)|(T iff T)|(T) == (T)\
         |any(T for v in S)|all(T for v in L)|is_prime(N)|(N, N) < (N, N)|(N, N) in {(1, 2), (0, 0), (N, 1)}",
    ),
    (
        'S',
        "s|s|(s - {v})|{v}|{v, v + 1}|{0..v};(S - S)|(s - S)|(S + S)|{N % 5}|{v for v in S if T}|{N % 5 for v in S}|set(L)\
         |(if T then S else S)|{N % 3..N % 5}",
    ),
    (
        'L',
        "row|row|row[1:]|row[:v]|(row[:v] + row[v + 1:]);(L + L)[:4]|[N % 3]|L[N:]|L[:N]|L[:-1]|L[N:N]|reversed(L)|sorted(L)\
         |sorted(S)[:3]|[v for v in L if T]|[N % 3 for v in L]|updated(L, N, N % 3)|updated(row, v, N % 3)|(if T then L else L)\
         |([N % 2] * (N % 3))",
    ),
];

/// Fills in each capital letter. Outside any loop, `v` is 1.
fn expand(form: &str, depth: usize, has_loop: bool, random: &mut Rng) -> String {
    let binds = form.contains("for v in");
    let mut text = String::new();
    for (at, letter) in form.char_indices() {
        // The items of a loop are outside it.
        let is_in_loop = has_loop || binds && !form[..at].ends_with("for v in ");
        match GRAMMAR.iter().find(|(kind, _)| *kind == letter) {
            Some((_, forms)) => {
                let (simple, compound) = forms.split_once(';').unwrap();
                let forms: Vec<_> =
                    if depth == 0 || random.u8(..4) == 0 { simple } else { compound }.split('|').collect();
                text += &expand(random.choice(forms).unwrap(), depth.saturating_sub(1), is_in_loop, random);
            }
            None if letter == 'v' && !is_in_loop && !form[..at].ends_with("re") => text.push('1'),
            None => text.push(letter),
        }
    }
    text
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    random.choice(choices).unwrap()
}

/// Rules, and the arguments that name a position.
pub fn any_game(random: &mut Rng) -> (String, String) {
    let (has_sides, scores, repeats) = (random.u8(..4) == 0, random.u8(..5) == 0, random.u8(..6) == 0);
    let mut lines = vec![format!("position s: set, row: list, n{}", pick(random, &["", "", "", " where T"]))];
    for _ in 0..random.usize(1..=2) {
        let items = pick(random, &["s", "s", "0..3", "0..len(row) - 1", "0..len(row) - 1", "S", "L", "1..n"]);
        let guard = pick(random, &["", " if T", if has_sides { " if turn == left iff T" } else { "" }]);
        let fields = [
            ["s", "s - {v}", "S"],
            ["row", "row", "L"],
            ["n", "n", pick(random, &["n - 1", "N % 3", "2 - n"])],
        ];
        let target = fields.map(|forms| pick(random, &forms)).join(", ");
        let ending =
            [if scores { " scoring N" } else { "" }, if repeats { " again if T" } else { "" }].concat();
        lines.push(format!("move for v in {items}{guard} -> ({target}){ending}"));
    }
    if !scores {
        for _ in 0..random.usize(..5).saturating_sub(2) {
            lines.push(format!(
                "reach T and T to {}",
                pick(random, &["win", "lose", "draw", if has_sides { "left" } else { "win" }])
            ));
        }
    }
    let mut text = String::from(if has_sides { "sides left, right\n" } else { "" });
    text += "let steps(k, some) = if k <= 0 or some == {} then 0 else 1 + steps(k - 1, some - {min(some)})\n";
    for line in lines {
        text += &expand(&line.replace("move", "@"), random.usize(1..=3), false, random).replace('@', "move");
        text.push('\n');
    }
    text += if !scores && random.u8(..4) == 0 { "misere" } else { "" };
    let set: Vec<_> = (0..5).filter(|_| random.u8(..4) != 0).collect();
    let row: Vec<_> = (0..random.usize(1..=4)).map(|_| random.u8(..3)).collect();
    (text, format!("set({set:?}), {row:?}, {}", random.u8(..3)))
}

/// A game in which each move needs some cells and clears some, the same all over a strip but for a few holes.
pub fn placement_game(random: &mut Rng, cells: RangeInclusive<u8>) -> (String, String) {
    let (has_sides, is_taken) = (random.bool(), random.bool());
    let mut text =
        String::from(if has_sides { "sides left, right\nposition s: set\n" } else { "position s: set\n" });
    let (cells, stride) = (random.u8(cells), random.u8(3..=5));
    let mut offsets = |most| {
        (0..random.usize(..=most))
            .map(|_| [1, 1, 2, stride, stride + 1][random.usize(..5)])
            .collect::<Vec<_>>()
    };
    let shapes = [(); 3].map(|()| (offsets(2), offsets(1)));
    for (line, (needs, clears)) in shapes.into_iter().enumerate().take(random.usize(2..=3)) {
        let owner = if has_sides { [" if turn == left", " if turn == right", ""][line] } else { "" };
        let (guard, sign) = if is_taken { ("need - s == need", '+') } else { ("need <= s", '-') };
        text += &format!(
            "move{owner} for v in 0..{cells} with need = {{v + d for d in [0] + {needs:?}}} if max(need) <= {cells} and {guard}\n  \
             -> s {sign} need {sign} {{v + d for d in {clears:?}}}\n"
        );
    }
    let holes: Vec<_> = (0..random.u8(..3)).map(|_| random.u8(..=cells)).collect();
    (text, if is_taken { format!("set({holes:?})") } else { format!("{{0..{cells}}} - set({holes:?})") })
}

/// A game on a random directed graph: choosing a vertex removes it and those that it points to.
pub fn graph_game(random: &mut Rng, vertices: RangeInclusive<usize>) -> (String, String) {
    let (count, density) = (random.usize(vertices), random.f32() / 3.0);
    let mut victims = vec![Vec::new(); count];
    for (a, b) in itertools::iproduct!(0..count, 0..count).filter(|(a, b)| a < b) {
        if random.f32() < density {
            victims[a].push(b);
            victims[b].extend((random.f32() < 0.7).then_some(a));
        }
    }
    let (sides, owner) = if random.bool() {
        ("sides left, right", "if v % 5 == 0 or (turn == left iff v % 2 == 0)")
    } else {
        ("", "")
    };
    let text = format!(
        "{sides}\nlet victims = {victims:?}\nposition s: set\nmove for v in s {owner} -> s - {{v}} - set(victims[v])"
    );
    (text, format!("{{0..{}}}", count - 1))
}

/// A game on more points than are valued outright: choosing one removes those above it and to its right.
pub fn dominance_game(random: &mut Rng) -> (String, String) {
    let points: Vec<_> = (0..random.usize(28..=40)).map(|_| (random.u8(..5), random.u8(..12))).collect();
    let reach = pick(random, &["x < a or y < b", "x < a or y < b", "x < a or y < b or y > b + 7"]);
    let text = format!("position s: set\nmove for (a, b) in s -> {{(x, y) for (x, y) in s if {reach}}}");
    (text, format!("set({points:?})"))
}
