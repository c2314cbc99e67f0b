//! The formulas of a claim against the plain evaluator, form by form.
//!
//! The formulas are compared directly: through the checker, its own comparison on small values would hide a fault.

use bouton::rules::{Builtin, Claim, Evaluator, Fold, Rules};
use bouton::{Budget, Game, Value};
use bouton_automata::{Automaton, Formula, Numeration, Operation, Predicate};
use bouton_check::{Theory, Trial, trial};
use bouton_logic::{Decider, Known, Statement, fold_items};
use itertools::{Itertools, iproduct};

use crate::{ample, game};

/// How much of a claim must be free of doubt.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// All the values at which it raises no error.
    Exact,
    /// Some values.
    Partial,
    /// It need have no translation, but must not have a wrong one.
    Optional,
}

struct Comparison {
    proved: Theory,
    totals: Vec<Automaton>,
    products: bool,
    /// It has no lemmas, so it answers by trying every move.
    plain: Theory,
    decider: Decider,
    budget: Budget,
}

impl Comparison {
    /// With the lemmas and the running totals that prove a true claim.
    fn new(mut game: Game, truth: &str) -> Self {
        let budget = ample();
        let proof = game.prove_claim(truth, &budget).unwrap();
        let certificate = proof.certificate.clone().unwrap_or_else(|| panic!("{truth}: {proof}"));
        let [mut proved, plain] = [(); 2].map(|()| Theory::new(game.rules().clone()));
        for lemma in certificate.lemmas {
            proved.admit(lemma, &budget).unwrap().unwrap();
        }
        Self {
            proved,
            totals: certificate.totals,
            products: false,
            plain,
            decider: Decider::default(),
            budget,
        }
    }

    fn of_numbers() -> Self {
        let functions = "let twice(x) = 2 * x; let upto(x) = 1..x; \
            let fall(x) = if x <= 0 then 0 else fall(x - 1) + 1; \
            let rungs(x) = if x <= 0 then [] else rungs(x - 1) + [x]";
        Self::new(game(&format!("{functions}; position n; move -> n - 1")), "true")
    }

    #[track_caller]
    fn at(&mut self, text: &str, reach: Reach, points: impl FnOnce(&mut Self, &Claim) -> Vec<Vec<u64>>) {
        let (rules, budget) = (self.plain.rules().clone(), self.budget.clone());
        let claim = rules.claim(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        let known = Known { valuations: &self.proved.valuations(&budget).unwrap(), totals: &self.totals };
        let translation = Statement::new(&rules, &claim, known, self.products, &budget).unwrap();
        let statement = &translation.result;
        let automata = [&statement.fails, &statement.applies, &translation.doubt]
            .map(|formula| self.decider.compile(&with_tables(formula), &statement.vars(), &budget));
        let [Ok(fails), Ok(applies), Ok(doubt)] = automata else {
            return assert!(reach == Reach::Optional, "{text}: {automata:?}");
        };
        let mut compared = 0;
        for point in points(self, &claim) {
            let track = |(&value, base): (&u64, &Option<u32>)| match base {
                Some(base) => u128::from(*base).pow(value as u32).into(),
                None => value.into(),
            };
            let tracks = point.iter().zip(&statement.bases).map(track).collect_vec();
            let is_in_doubt = doubt.accepts(&tracks);
            if is_in_doubt && reach != Reach::Exact {
                continue;
            }
            let said = (!is_in_doubt).then(|| match (applies.accepts(&tracks), fails.accepts(&tracks)) {
                (_, true) => Trial::Fails,
                (true, _) => Trial::Holds,
                _ => Trial::DoesNotApply,
            });
            assert_eq!(
                said,
                trial(&rules, &claim, &point, &mut self.plain, &budget).ok(),
                "{text} at {point:?}"
            );
            compared += usize::from(!is_in_doubt);
        }
        assert!(compared > 0 || reach == Reach::Optional, "{text}: {:?}", translation.obstacle);
    }

    /// One condition on each line.
    #[track_caller]
    fn conditions(&mut self, reach: Reach, lines: &str) {
        for text in lines.lines().map(str::trim) {
            self.at(text, reach, |_, claim| cube(claim));
        }
    }

    /// One number on each line. It is compared with a last name, at its own value and at others.
    #[track_caller]
    fn numbers(&mut self, reach: Reach, lines: &str) {
        for text in lines.lines().map(str::trim) {
            self.at(&format!("({text}) == z - 50"), reach, |this, _| {
                let rules = this.plain.rules().clone();
                let number = rules.claim(text).unwrap();
                let around = |point: Vec<u64>| {
                    let mut locals = vec![Value::Bool(false); number.body.locals.len()];
                    number.free.iter().zip(&point).for_each(|(&slot, &value)| locals[slot] = value.into());
                    let mut evaluator = Evaluator::new(&rules, &this.budget).with_oracle(&mut this.plain);
                    let value = evaluator.evaluate(&number.body, &locals).ok();
                    let own = value.and_then(|value| (value.int().ok()? + &50.into()).to_u64()).unwrap_or(51);
                    [own, own + 1, own.saturating_sub(1), 50].map(|last| [&point[..], &[last]].concat())
                };
                cube(&number).into_iter().flat_map(around).collect()
            });
        }
    }
}

/// The same for operands below 40, with a table in place of each operation that no automaton reads.
fn with_tables(formula: &Formula) -> Formula {
    let parts = formula.parts().iter().map(with_tables);
    match formula {
        Formula::Holds(Predicate::Result(operation), terms) => {
            let result = |x: u64, y: u64| match operation {
                Operation::Product => x * y,
                Operation::Quotient => x.checked_div(y).unwrap_or(0),
                Operation::Remainder => x.checked_rem(y).unwrap_or(x),
                Operation::Gcd => (1..=x.max(y)).rfind(|common| x % common + y % common == 0).unwrap_or(0),
                Operation::Power => x.saturating_pow(y as u32).min(1 << 30),
                Operation::Root => x.isqrt(),
            };
            let table = iproduct!(0..40, 0..40).map(|(x, y)| [x, y, result(x, y)].map(Into::into));
            Automaton::from_points(&Numeration::binary(), 3, table, &ample()).unwrap().of(&terms[..])
        }
        Formula::Not(_) => !Formula::all(parts),
        Formula::All(_) => Formula::all(parts),
        Formula::Iff(_) => parts.reduce(Formula::iff).unwrap(),
        Formula::Exists(vars, _) => Formula::exists(vars.iter().copied(), Formula::all(parts)),
        _ => formula.clone(),
    }
}

fn cube(claim: &Claim) -> Vec<Vec<u64>> {
    let side = [1, 36, 9, 5, 4][claim.free.len()];
    std::iter::repeat_n(0..side, claim.free.len()).multi_cartesian_product().collect()
}

#[test]
fn arithmetic() {
    Comparison::of_numbers().numbers(
        Reach::Exact,
        "-a + twice(b)
        (a - 9) // 4
        (a - 9) // -1
        (a - 9) % 3
        (a - 9) % -5
        (a - a - 7) // 2 + 10 * ((a - a - 7) % 5) + 100 * ((a - a + 13) % 5)
        (a - 4) // (b % 3 - 1)
        (a - 4) % (2 * (b % 3) - 2)
        (a - 3) * (b % 3 - 1)
        (b % 3 + 2) * (a - 3)
        abs(a - 2 * b)
        gcd(a - 9, 12)
        gcd(-18, a)
        gcd(a, 12, 18)
        min(a, 5 - b, 3) + max(a - 4, -b)
        a % 3 + b % 3 + (a + b) % 3 - (a - b) % 2 - 3
        [3, a, -b][a - b]
        [3, a, 7][-b]
        (4, a)[b]
        [a..a + 1, 3][b]
        updated([a, 1, 2], 1, b)[a % 3]
        sum([a, 1, b, 4][1:3]) + 2 * sum([a, 1, b][-2:]) + sum([a, b, 3][:-1]) + sum([a, b][2:1])
        sum([a, b, 2][-7:9])
        sum([a, 1] * 3 + 2 * [b] + [a] * -1)
        reversed([a, b, 3])[a % 3]
        (a - 4) xor (b - 4)
        (a - a + 6) xor (b - b + 3)
        (a - a + 6) xor b
        (a - a) xor (b - 4)
        bit_and(a - 4, b - 4)
        bit_or(a - 4, b - 4, 2)
        2^(a % 3)
        count(a in s for s in subsets(0..len([a, b]) + 1, 2))",
    );
}

#[test]
fn remainders_of_polynomials() {
    Comparison::of_numbers().numbers(
        Reach::Exact,
        "a * b % 2
        a * b % 1
        (a - 5) * (b - 3) % 7
        (a * a - 3 * b) % 4
        (2 - a * (b + 1) * 5) % 12
        (a + b * b + 1) % 5
        ((a - 2)^3 + b^2) % 6
        a^0 % 3 + 3 * ((a * b)^16 % 11)
        (a // (b % 2)) * min(a, b) % 3
        (2^(a % 3) * b) % 5
        (a * b % 4) * a % 3
        (a * (b % 2) xor 3) % 5
        (a * (b % 2) // 2) % 5",
    );
}

#[test]
fn products_divisors_and_primes() {
    let mut comparison = Comparison { products: true, ..Comparison::of_numbers() };
    comparison.numbers(
        Reach::Exact,
        "a * b
        a // b
        a % b
        gcd(a, b)
        a ** b
        isqrt(a - 3)
        3 * (a - 4)^2
        a * (2 * a)
        max(d for d in divisors(a - 2) if d < 7)
        first(d for d in divisors(a) if d > 1)
        max(prime_factors(a - 2))
        min(i * a for i in 2..5)",
    );
    comparison.conditions(
        Reach::Exact,
        "is_prime(a - 2)
        is_square(a - 2)
        is_power(a - 2, b)
        is_power(a, 2)
        b in divisors(a - 2)
        b in prime_factors(a)
        len(divisors(a)) == 3",
    );
    comparison.numbers(Reach::Partial, "(a - 3) * b\na // (b - 3)\n(a - 4) % b\ngcd(a - 4, b)\na ** (b - 2)");
    comparison.conditions(Reach::Partial, "b in prime_factors(a - 4)");
    comparison.conditions(Reach::Optional, "len(prime_factors(a)) == 2\nlen(prime_factors(a)) == 1");
}

#[test]
fn roots() {
    Comparison::of_numbers().numbers(
        Reach::Exact,
        "floor((a - 9) * phi)
        ceil(phi * a)
        floor(a / phi)
        floor(a * phi * phi)
        floor(-a * sqrt(2))
        floor(a * sqrt(2) - 9)
        floor(3 - a * sqrt(2))
        floor((a * sqrt(2) + 1) * sqrt(2))
        floor(a + sqrt(2))
        floor(a / 2 + b / 3)
        ceil(a / 2 - (b + 1) / 3)
        floor(-(a / 4))
        floor(a / 2 / -3)
        isqrt(2 * a^2)
        isqrt((a - 9)^2 * 2)
        isqrt(2 * (4 * a^2))
        isqrt(2 * a * a)
        isqrt(a * (2 * a))
        isqrt(4 * a * (2 * a))
        isqrt(0 * a^2)",
    );
}

#[test]
fn digits() {
    let mut comparison = Comparison::of_numbers();
    comparison.numbers(
        Reach::Exact,
        "digits(a - 2, 3)[0]
        digits(a - 2, 3)[-1]
        digits(a)[0]
        max(digits(a - 2, 3))
        min(digits(a, 3))
        sum(digits(a - 2, 3)) % 4
        len(digits(a - 2, 2)) % 3
        count(digits(a, 3)) % 2
        (valuation(a - 2, 2) + 1) % 3
        (valuation(a, 3) - 4) % 3
        (2 + valuation(a, 2) + 3) % 4
        2^valuation(a, 2)
        2^(valuation(a, 2) - 1)
        3^len(digits(a, 3))
        zeckendorf(a - 2)[0]
        zeckendorf(a - 2)[-1]
        sum(zeckendorf(a - 2))
        len(zeckendorf(a - 2)) % 3
        max(zeckendorf(a))
        first(t for t in zeckendorf(a) if t > 2)
        2^a - b
        2^(a + 2)
        3^(a - 2)
        a // 2^b % 2
        a // 3^b % 3
        (a - 9) // 2^2 % 3",
    );
    comparison.conditions(
        Reach::Exact,
        "is_power(a - 2, 3)
        is_power(a, 4)
        is_fibonacci(a - 2)
        b in digits(a, 3)
        0 in digits(a, 2)
        b in zeckendorf(a)
        len(digits(a, 2)) == 3
        count(d == 1 for d in digits(a, 2)) == 2
        valuation(a, 2) < valuation(b, 2) + 1
        valuation(a, 2) - 1 == b % 3 - 1
        len(digits(a, 2)) - 2 >= valuation(b, 2)
        max(valuation(a, 2), 2) == len(digits(b, 2))
        (if a < b then valuation(a, 2) else 1) == 1
        any(2^i == a for i in 2..4)
        any(2^i == a for i in 1..len(digits(b, 2)))
        any(i == 2 for i in 0..valuation(a, 2))
        2^a > b and a != 2",
    );
    comparison.conditions(
        Reach::Partial,
        "any(2^i == a for i in 0..b)
        any(2^i == a for i in 2..b)
        any(2^i == 4 * a for i in 1..b - 3)
        any(3^i == 9 * a for i in 1..b)
        any(2^i == a + 60 for i in 0..b)
        any(2^i == a for i in 2..5000)
        any(2^i > a for i in 2..)",
    );
}

#[test]
fn folds() {
    Comparison::of_numbers().numbers(
        Reach::Exact,
        "sum(i for i in a - 2..a + 2 if i != b)
        sum(i for i in a..a - 3)
        sum([a, a, 2..4])
        sum({a, b, 3})
        sum({a, b} + {2, 3})
        sum({a, b, 4} - {b + 1, 2})
        sum(x - y for x, y in [(a, 1), (2, b)])
        sum(x for x in [1, 2, 3, 5, 6, 6, 9, 8] if x > a)
        sum(x for x in (if a < b then [1] else [a, b]))
        sum(y for x in [a, b] with y = x + 1 if y != 3)
        product(i for i in 2..4 if i < a)
        xor([a, b, 5])
        len([a > 2, false])
        count([a > 2, b > 2, true])
        count([a, b])
        len({(a, b), (b, a), (1, 2)})
        len(a - 3..b)
        min(a - 4..b)
        max(i - 9 for i in a..b if i % 3 == 0)
        min(i for i in upto(a) if i > b)
        max({a..b, 3})
        max((a, b), (b, 3))[1]
        first(i for i in a - 4.. if i % 3 == 0)
        first(i for i in [a, b, 7] if i > 3)
        first(i for i in {a, b, 7} if i > 3)
        first(i for i in {a..a + 4, b} if i % 2 == 1)
        first(i - 2 * j for i in 0..a, j in 0..b if i + j == 4)
        first((i, i + b) for i in 0..a if i > 2)[1]
        first({(a, b), (b, a)})[1]
        first([a..b, 9])
        first(list(a..b))
        sorted([a, b, 4])[a % 3]
        sorted([max(a, 3), b, 4, 2])[2]",
    );
}

#[test]
fn collections() {
    let mut comparison = Comparison::of_numbers();
    comparison.conditions(
        Reach::Exact,
        "a < b <= 4 != a + 1
        a > 3 > 6 // (b % 2)
        a > 3 or 1 // (b % 2) == 1
        a > 3 and 1 // (b % 2) == 1
        not (a > 3 implies 1 // (b % 2) == 1)
        a > 3 iff 1 // (b % 2) == 1
        a > 3 implies b > 2 implies a > b
        (a > 3) == (b > 3)
        (a, b) <= (b, 3)
        (a, b) < (b, 3)
        [a, b] <= [b]
        [a, b] > [b]
        [a] < [b, a]
        [a, 1] >= [b, 1]
        [a, b] == [a]
        [a, b] == [3, 4]
        (if a < 4 then [a] else [a, b]) == [b]
        (if a < 4 then [a, 1] else [5, b]) == [b, 1]
        (if a < 4 then (a, 1) else (5, b)) == (b, 1)
        (if a < 4 then b < 2 else b > 5)
        (if a - a == 0 then a else b) > 3
        {a, b} == {3, 4}
        {a, 2} < {b, 2, 3}
        {a, b} >= {2}
        {1..a} == {1..b, 3}
        {i for i in 0..a if i % 2 == 0} <= {0..b}
        {i for i in [1, 2, a] if i != b} == {1, 2}
        a in {1, 2, 3, 5, 7, 8}
        a not in [b, 2..4]
        a in b..
        a - 5 in -3..b - 4
        (a, b) in {(1, 2), (3, 4)}
        any(a in row for row in [[b] + (1..b - 2)])
        any(a in row for row in [if b < 4 then [1] else [2, b]])
        all(i != a for i in list(2..b))
        first(i > 3 for i in a..b)
        count(i % 2 == 0 for i in a..b) == 3
        count(i % 2 == 0 for i in a..b) > 3
        count(i > 2 for i in 0..a, j in 0..b) < 2
        len({1..a, 2..b}) == 3
        len([1..a, 2..b]) == 3
        len({(i, 1) for i in 0..a} ) <= 2
        count(i for i in [1, 1, 2, 3, 4] if i < a) == 3
        max(a, 3) < min(b, 7)
        9 - min(a, 3) * 2 <= max(b, 2)
        max(a, 3) + 1 < b
        min(a, 3) + 1 < b
        max(a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, b) <= 4
        0 * max(a, 3) + 2 <= b",
    );
    comparison.numbers(Reach::Partial, "(a - 3) // 2^b % 2\nsorted([a - 3, b])[0]\nfirst({a - 3, b})");
}

#[test]
fn what_is_out_of_reach_is_not_mistaken_for_what_is_in_it() {
    let mut comparison = Comparison::of_numbers();
    comparison.numbers(
        Reach::Optional,
        "a * b
        a // b
        a % (b + 1)
        a * a
        isqrt(a)
        isqrt(a^3)
        isqrt(a * b)
        isqrt(a * (a + 1))
        isqrt((2 * a + b) * (a + b))
        isqrt(-2 * a^2)
        isqrt(2 * a^2 + 1)
        floor(a * sqrt(2) + b * sqrt(3))
        floor(a * sqrt(3) * sqrt(2))
        floor(a * sqrt(2) + sqrt(3))
        floor(3 / (a + 1))
        gcd(a, b)
        gcd(a, 0)
        2^valuation(a, 3)
        3^valuation(a, 9)
        2^(a % 3 - 1)
        1^a
        a // 2^b % 4
        a // 2^b // 2
        a * 2^b % 2
        valuation(a, 2) % 1
        valuation(a, 2) % -2
        valuation(a, 2) * 2 % 3
        (3 - valuation(a, 2)) % 3
        valuation(a, 1) % 2
        digits(a, 2)[1]
        digits(a, 2)[-2]
        zeckendorf(a)[1]
        first(digits(a, 3))
        product(digits(a, 3)) % 2
        xor(digits(a, 3)) % 2
        sum(digits(a, 2))
        sum(0..a)
        product(1..a % 5)
        sum(i for i in 0..a, j in 0..b)
        min([a, b], [3, 2])[1]
        first(j for i in 0..a, j in [5, i] if j < i + 3 or i == 1)
        first(j for i in 0..a, j in [i + 9, i] if j == 11 or j == 1)
        first(j for i in {a, b}, j in [i + 9, i] if j != 9)
        [i for i in [1, 2, 3] if i != a][1]
        (1..a)[2]
        list({a + 1, a})[0]
        {a, b}[0]
        updated([a, b], 2, 1)[0]
        updated([a, b], a % 2, 1)[0]
        sum([1, 2, 3][a:])
        sum([1, 2] * a)
        sum(x for x, y in [(a, b, 1)])
        sum([a] + {b})
        sum({a} + [b])
        sum((1..a) + {b})
        sum({1..a} + [b])
        len({1..a} + {1..b})
        count([if a < 3 then false else 1])
        first(if i == 1 then (i, 1) else (i, 2, 3) for i in [a, b] if i > 0)[2]
        len({(i, a), (i, a, b)} for i in 0..0)
        fall(a)
        sum(rungs(a))
        a + true
        [][a]",
    );
    comparison.conditions(
        Reach::Optional,
        "valuation(a, 2) == valuation(b, 3)
        valuation(a, 2) == valuation(b, 4)
        valuation(a, 2) == b
        2^a == a + b
        2^a == 4^a
        2^a > 0 and 4^b > 0 and a == b
        len({1..a} + {1..b}) == 3
        first(t for t in [(a, 1), (b, 2, 3)] if t[0] > 3) == (b, 2)
        any(2^i == i + a for i in 0..b)
        any(2^i == a for i in b..9)
        a > 3 or is_prime(a)
        [a, b] == (a, b)
        [a] == {a}
        {a} <= [a, b]
        (1..a) == {1..b}
        {1..a} == (1..b)
        (1..a) <= (2..b)
        updated((a, b), 0, 1) == [1, b]
        (if a < 4 then (a, b) else (a, b, 1)) == (a, b)
        (if a < 4 then 1 else true) == 1
        len({a} + {true}) == 2
        len({(i, 1) for i in 0..a} + {(0, 1, 2)}) == 2
        len({(a, 1), (0, 1, 2), 1..b}) == 2
        len(1..a) in 2
        a in {1, 2} == true
        any(true for row in [[1..1 // (a % 2)]])
        any([true, 1 // (a % 2) == 1])
        any(true for i in [0, 1..1 // (a % 2)])
        a in rungs(b)
        a",
    );
}

#[test]
fn running_totals() {
    for total in [
        "xor(a..b)",
        "count(i % 3 == 0 for i in a..b)",
        "len(i for i in 2..a if i % 2 == 1)",
        "sum(i % 3 for i in 1..a)",
        "sum(2 for i in 0..b if i > a)",
    ] {
        let mut comparison = Comparison::new(game(""), &format!("{total} != -1"));
        comparison.numbers(Reach::Exact, total);
        // The automaton knows nothing of terms below 0.
        comparison.numbers(Reach::Optional, &total.replace("1..", "-2..").replace("a..", "a - 3.."));
    }
}

#[test]
fn the_items_of_a_list_come_in_one_branch_or_not_at_all() {
    let (rules, budget) = (Rules::none(), ample());
    for (text, branches) in [
        ("[2 * k for k in 0..9]", 1),
        ("[k for k in [5..9, 0..3]]", 0),
        ("[j for k in 0..9, j in [9, k]]", 0),
        ("[d for k in 0..9, d in digits(k, 3)]", 0),
    ] {
        let claim = rules.claim(text).unwrap();
        let fold = Fold { function: Builtin::List, items: &claim.body.expr, locals: &[], modulus: None };
        let items = fold_items(&rules, &fold, Known::default(), &budget).unwrap();
        assert_eq!((items.result.len(), items.obstacle.is_none()), (branches, branches == 1), "{text}");
    }
}

const ROOKS: &str = "move for k in 1..a -> (a - k, b); move for k in 1..b -> (a, b - k)";

#[test]
fn questions_about_outcomes() {
    let rules = format!("position a, b where a != 2; start n -> (n, n - 1); {ROOKS}");
    Comparison::new(game(&rules), "wins(a, b) or loses(a, b)").conditions(
        Reach::Exact,
        "loses(a, b)
        wins((a - 1, b))
        draws(a, b)
        loses(a)
        loses(-1, a) or a > 3
        is_position(a, b - 3)
        a > 4 or wins(a, b)
        wins(a, b) implies 1 // (a % 2) == 1
        all(wins(i, b) for i in 0..a if i != 2 or b > 4)
        (if a > 4 then wins(a, b - 2) else loses(a, 1))
        (b, 1) in moves(a, 1)
        winning_moves(a, b) == {(1, 1)}
        len(drawing_moves(a, b)) == 0
        len(moves(a, b)) == 3
        ways_to_win(a, b) == 1",
    );
    let draws = "position n; reach n == 5 to draw; move for k in 1..2 -> n - k; move -> n - 2";
    Comparison::new(game(draws), "wins(a) or true").conditions(
        Reach::Exact,
        "loses(a)\nwins(a)\ndraws(a)\na - 1 in drawing_moves(a)\nways_to_win(a) == 2\nlen(winning_moves(a)) == 1",
    );
    let sides =
        "sides left, right; position n; move if turn == left -> n - 1; move -> n - 2 again if n % 4 == 0";
    Comparison::new(game(sides), "wins(a) or true").conditions(
        Reach::Exact,
        "wins(a)\nwins(a, right)\nloses(a, if b > 3 then left else right)\na - 2 in winning_moves(a, right)",
    );
}

#[test]
fn questions_about_values() {
    let mut takes = Comparison::new(game("subtraction takes=2,4,7"), "grundy(a) >= 0");
    takes.numbers(Reach::Exact, "grundy(a - 2)\ngrundy(a & b)\ngrundy(parts(a + i for i in 0..2))");
    takes.conditions(
        Reach::Exact,
        "loses(a)\nloses(a, b)\nwins(a & b & 2)\ndraws(a & b)\nloses(parts([a][1:]))\nways_to_win(a & b) == 1",
    );
    takes.conditions(
        Reach::Optional,
        "score(a) == 0\ndepth(a) == 1\nloses([a])\nloses(a, [b])\nloses({a})\nloses(a > 1)\na > 2 or loses()",
    );

    let mut depths = Comparison::new(game("position n; move for k in 1..3 -> n - k"), "depth(a) >= 0");
    depths.numbers(Reach::Exact, "depth(a - 2)");
    depths.conditions(Reach::Exact, "loses(a)\nwins(a + b)\ndraws(a)");

    let laskers = "position n; move for k in 1..n -> n - k; move for k in 1..n - 1 -> k & n - k";
    Comparison::new(game(laskers), "grundy(a) >= 0").numbers(Reach::Exact, "grundy(a)");

    let mut powers = Comparison::new(game("delete_nim.game"), "grundy(a, b) >= 0");
    powers.conditions(Reach::Exact, "grundy(a // 2, b) == 2\nloses(a, b)\nloses((a, 1) & (b, 0))");
    powers.conditions(Reach::Optional, "loses((a, 0) & (b, 0) & (3, 0))\ngrundy((a, 0) & (b, 0)) == 3");

    let points = "position n; move -> n - 1 scoring 1 - n % 3; move -> n - 2 scoring -1";
    let mut scores = Comparison::new(game(points), "score(a) == 0 or true");
    scores.numbers(Reach::Exact, "score(a)");
    scores.conditions(Reach::Exact, "a > 2 or wins(b + c)\nloses(a)\ndraws(a)");
    scores
        .conditions(Reach::Optional, "grundy(a) == 0\nways_to_win(a) == 1\nloses(a & b)\nis_position(a & b)");
}

#[test]
fn sums_add_by_xor_only_in_normal_play() {
    let mut misere =
        Comparison::new(game("position n; misere; move for k in 1..2 -> n - k"), "grundy(a) >= 0");
    misere.conditions(Reach::Exact, "loses(a)\ngrundy(a) == 1");
    misere.conditions(Reach::Optional, "loses(a & b)\ngrundy(a & b) == 0");
}

#[test]
fn questions_about_lists_and_sets() {
    let row =
        "position row: list; start n -> [n, 1]; move for i in 0..len(row) - 1 -> updated(row, i, row[i] - 1)";
    let mut rows = Comparison::new(game(row), "wins([a, b]) or true");
    rows.conditions(Reach::Exact, "loses([a - 1, b])\nloses(a)\n[a, 1] in moves([a, b])");
    rows.conditions(
        Reach::Optional,
        "loses([a, b, 1])\nloses([a])\nloses({a, b})\nloses(1..a % 4)\nloses(a, b)",
    );
    let fixed = row.replace("[n, 1]", "[0, 1]");
    Comparison::new(game(&fixed), "wins([a, b]) or true")
        .conditions(Reach::Optional, "loses(if a < 3 then [a] else [a, 0])");
    Comparison::new(game("position a: int, b: int unordered where a < 0; move if false -> (a, b)"), "true")
        .conditions(Reach::Optional, "is_position(a - 4, b - 4)");
    let coins = "position coins: set; move for c in coins if c - 1 not in coins -> coins - {c} + {c - 1}";
    let mut sets = Comparison::new(game(coins), "a < b implies (wins({a, b}) or true)");
    sets.conditions(Reach::Partial, "loses({a - 1, b})");
    sets.conditions(Reach::Optional, "loses([a, b])\nloses({a})");
}
