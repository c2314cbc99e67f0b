use bouton_automata::{Compare, Error, Formula, Linear, Numeration, Operation, Precision, Predicate, Var};
use bouton_inventions::seeded;
use dashu_int::ops::Gcd;
use fastrand::Rng;

use crate::plain::{self, QUANTIFIED_BELOW};
use crate::{big, compiler, cube};

const OPERATIONS: [Operation; 6] = [
    Operation::Product,
    Operation::Quotient,
    Operation::Remainder,
    Operation::Gcd,
    Operation::Power,
    Operation::Root,
];

pub fn result(operation: Operation, x: i128, y: i128) -> i128 {
    match operation {
        Operation::Product => x * y,
        Operation::Quotient => x.checked_div(y).unwrap_or(0),
        Operation::Remainder => x.checked_rem(y).unwrap_or(x),
        Operation::Gcd if x + y == 0 => 0,
        Operation::Gcd => (x as u128).gcd(y as u128) as i128,
        Operation::Power => x.saturating_pow(y as u32),
        Operation::Root => x.isqrt(),
    }
}

/// Asserts that the widened formula holds at each point where the formula does, and counts the other points that it
/// rules out. `None` if it is too large.
fn ruled_out(formula: &Formula, modulus: u32, points: &[Vec<i128>]) -> Option<usize> {
    let mut compiler = compiler(&Numeration::binary());
    compiler.set_max_nodes(30_000);
    let wide = formula.widened(Precision { modulus, base: Some(2) }).unwrap();
    let wide = compiler.compile(&wide, &Var::first(points[0].len())).ok()?;
    let outside = points.iter().filter(|point| !wide.accepts(&big(point)));
    Some(
        outside
            .inspect(|point| assert!(!plain::holds(formula, point), "{formula:?} at {point:?}, {modulus}"))
            .count(),
    )
}

#[test]
fn each_operation_lies_between_its_bounds() {
    let (vars, points) = (Var::first(3), cube(3, 20));
    for (operation, modulus) in itertools::iproduct!(OPERATIONS, 1..=3) {
        // Bound anew, the arguments have no anchors.
        let copies = [Var(3), Var(4)];
        let same = vars[0].equals(copies[0]) & vars[1].equals(copies[1]);
        let hidden =
            Formula::exists(copies, same & Predicate::Result(operation).of([copies[0], copies[1], vars[2]]));
        for negated in [false, true] {
            let wide =
                hidden.clone().negated_if(negated).widened(Precision { modulus, base: Some(2) }).unwrap();
            let wide = compiler(&Numeration::binary()).compile(&wide, &vars).unwrap();
            for point in &points {
                let holds = (result(operation, point[0], point[1]) == point[2]) != negated;
                let is_small = point[1] <= modulus.into()
                    && !matches!(operation, Operation::Gcd | Operation::Power | Operation::Root);
                let accepts = wide.accepts(&big(point));
                assert!(
                    accepts == holds || accepts && !is_small,
                    "{operation:?} {negated} {modulus} {point:?}"
                );
            }
        }
    }
}

/// Over two variables, which quantifiers bind again and again.
fn random(rng: &mut Rng, depth: u32) -> Formula {
    let term = |rng: &mut Rng| Var(rng.u32(..2)) + if rng.u8(..4) == 0 { rng.i32(-2..3) } else { 0 };
    let operation = |rng: &mut Rng, result: Linear| {
        Predicate::Result(OPERATIONS[rng.usize(..OPERATIONS.len())]).of([term(rng), term(rng), result])
    };
    match rng.u8(if depth == 0 { 0..3 } else { 3..8 }) {
        0 => term(rng).at_most(term(rng) + 3),
        1 | 2 => {
            let result = if rng.bool() { term(rng) } else { rng.i32(0..3).into() };
            operation(rng, result)
        }
        3 => random(rng, depth - 1) & random(rng, 0),
        4 => random(rng, depth - 1).iff(random(rng, 0)),
        5 => Formula::exists(
            [Var(2)],
            operation(rng, Var(2).into())
                & Var(2).below(QUANTIFIED_BELOW as i32)
                & Var(2).at_least(term(rng) - 6),
        ),
        _ => {
            let var = Var(rng.u32(..2));
            Formula::exists(
                [var],
                var.below(QUANTIFIED_BELOW as i32) & random(rng, 0) & random(rng, depth - 1),
            )
        }
    }
    .negated_if(rng.bool())
}

#[test]
fn widening_keeps_every_solution() {
    let (mut rng, points) = (seeded(9), cube(2, 24));
    let counts = (0..50).filter_map(|_| ruled_out(&random(&mut rng, 2), rng.u32(1..3), &points));
    assert!(counts.filter(|count| *count > 0).count() > 12);
}

#[test]
fn a_variable_among_the_operands_does_not_name_the_result() {
    let (x, z) = (Var(0), Var(1));
    let never = Predicate::Result(Operation::Power).of([z + 1, x + 1, z.into()]);
    assert_eq!(ruled_out(&!Formula::exists([z], never & z.below(9)), 1, &cube(1, 5)), Some(0));
}

#[test]
fn vast_moduli_are_exact_near_a_variable() {
    let (n, period) = (Var(0), 140_001);
    let near = |rounds: i128| (-2..3).map(move |offset| vec![rounds * period + offset]);
    let points: Vec<_> = [1, 2, 3, 9, 1000].into_iter().flat_map(near).collect();
    let multiple = |offset: i128| Formula::multiple(n + offset as i64, period as u64);
    let mut compiler = compiler(&Numeration::binary());
    let precision = Precision { modulus: 1, base: Some(2) };
    for (formula, has_solutions) in [
        (multiple(0) & multiple(1), false),
        (!multiple(2).iff(multiple(2 - 3 * period)), false),
        (multiple(0) & n.above(5 * period as i64), true),
        (multiple(1) & !multiple(2), true),
        (Formula::multiple(-n + 1, period as u64), true),
    ] {
        let wide = compiler.compile(&formula.widened(precision).unwrap(), &[n]).unwrap();
        assert_eq!(!wide.is_empty(), has_solutions);
        assert!(points.iter().all(|point| wide.accepts(&big(point)) || !plain::holds(&formula, point)));
    }
}

#[test]
fn operations_are_never_read_as_they_stand() {
    let product = Predicate::Result(Operation::Product).of(Var::first(3));
    assert!(matches!(
        compiler(&Numeration::binary()).is_satisfiable(&product),
        Err(Error::Inexpressible { .. })
    ));
    let nested = (0..40).fold(product, |inner, bound| inner.iff(Var(0).above(bound)));
    assert!(matches!(nested.widened(Precision { modulus: 1, base: None }), Err(Error::TooLarge(_))));
}
