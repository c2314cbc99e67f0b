use bouton_automata::{Compare, Error, Formula, Linear, Numeration, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_inventions::seeded;
use dashu_int::UBig;
use itertools::Itertools;

use crate::{Validity, big, compiler, cube, numerations, pell, plain};

const X: Var = Var(0);
const Y: Var = Var(1);
const Z: Var = Var(2);

fn agrees(numeration: &Numeration, formula: &Formula, points: &[Vec<i128>]) {
    let automaton = compiler(numeration).compile(formula, &Var::first(points[0].len())).unwrap();
    for point in points {
        assert_eq!(
            automaton.accepts(&big(point)),
            plain::holds(formula, point),
            "{numeration} {formula:?} {point:?}"
        );
    }
}

fn unusual() -> impl Iterator<Item = Numeration> {
    let recurrences: [&[i32]; 6] = [&[1, 0, 0, 1], &[2, 2], &[3, -1], &[2, 1, 1], &[2, 0, 1], &[1, 1, 1, 1]];
    recurrences.into_iter().map(|recurrence| Numeration::with_recurrence(recurrence).unwrap())
}

#[test]
fn weights_obey_the_recurrence_and_strings_count_up() {
    for numeration in numerations().into_iter().chain(unusual()) {
        let weights =
            numeration.weights().take(14).map(|weight| i128::try_from(weight).unwrap()).collect_vec();
        for window in weights.windows(numeration.recurrence().len() + 1) {
            let terms = window.iter().rev().skip(1).zip(numeration.recurrence());
            assert_eq!(window.last(), Some(&terms.map(|(weight, &times)| weight * i128::from(times)).sum()));
        }
        let everything = compiler(&numeration).compile(&Formula::TRUE, &[X]).unwrap();
        let counted = (0..300).map(|number| big(&[number])).collect_vec();
        assert_eq!(everything.members(300, &Budget::new()).unwrap(), counted, "{numeration}");
        assert!(
            counted
                .iter()
                .all(|n| numeration.value(&numeration.digits(&n[0])) == n[0] && everything.accepts(n))
        );
        assert_eq!(numeration.to_string().parse(), Ok(numeration));
    }
    assert_eq!(pell().digits(&28u8.into()), [2, 0, 2, 0]);
}

/// By induction on `y` these make the adder right at every size, given only that strings compare as numbers do.
#[test]
fn addition_is_the_repeated_successor() {
    let (w, next_y, next_z) = (Var(3), Var(4), Var(5));
    for numeration in numerations().into_iter().chain(unusual().skip(1).take(2)) {
        let mut compiler = compiler(&numeration);
        let sum = compiler.compile(&(X + Y).equals(Z), &[X, Y, Z]).unwrap();
        let less = compiler.compile(&X.below(Y), &[X, Y]).unwrap();
        let adjacent = less.of([X, Y]) & !Formula::exists([w], less.of([X, w]) & less.of([w, Y]));
        let successor = compiler.compile(&adjacent, &[X, Y]).unwrap();
        let stepped = successor.of([Y, next_y]) & successor.of([Z, next_z]);
        let step = stepped.implies(sum.of([X, Y, Z]).iff(sum.of([X, next_y, next_z])));
        let zero = |var| !Formula::exists([w], less.of([w, var]));
        let base = zero(Y).implies(sum.of([X, Y, Z]).iff(X.equals(Z)));
        let never_zero = (zero(Z) & sum.of([X, Y, Z])).implies(zero(Y));
        for law in [step, base, never_zero] {
            assert!(compiler.is_valid(&law).unwrap(), "{numeration}");
        }
    }
}

#[test]
fn linear_atoms_are_right_beside_their_boundary() {
    let mut rng = seeded(1);
    for (numeration, round) in numerations().into_iter().chain(unusual()).cartesian_product(0..8) {
        let reach = [3, 3, 2, 1][numeration.recurrence().len() - 1];
        let constant =
            [0, rng.i64(-9..9), rng.i64(-300..300), rng.i64(-3_000_000_000_000..3_000_000_000_000)]
                [round % 4];
        let rest = X * rng.i32(-reach..=reach) + Y * rng.i32(1..=reach) + constant;
        let near = |_| {
            let mut point = [0, 1].map(|_| i128::from(rng.u64(..) >> rng.u32(..64))).to_vec();
            point.push((plain::value(&rest, &point) + rng.i128(-2..=2)).max(0));
            point
        };
        let points = (0..300).map(near).chain(cube(3, 6)).collect_vec();
        if reach > 1 || round == 1 {
            agrees(&numeration, &if round < 4 { Z.at_most(&rest) } else { Z.equals(&rest) }, &points);
        }
        agrees(&numeration, &Formula::multiple(rest - Z, rng.u32(2..5)), &points);
    }
}

#[test]
fn a_modulus_may_be_a_high_power_of_the_base() {
    let mut rng = seeded(9);
    for (base, modulus) in [(2, 1u64 << 40), (2, 3 << 20), (10, 7_000_000_000), (3, 729), (10, 2000)] {
        let residue = rng.u64(..modulus.min(1 << 40));
        let near = |_| {
            let y = rng.i128(1 << 46..1 << 50);
            vec![
                y + i128::from(residue)
                    + rng.i128(-30..30) * i128::from(modulus) / rng.i128(1..4)
                    + rng.i128(0..2),
                y,
            ]
        };
        let points = (0..300).map(near).flat_map(|point| [vec![point[1], point[0]], point]).collect_vec();
        let numeration = Numeration::base(base).unwrap();
        agrees(&numeration, &Formula::multiple(X - Y - residue, modulus), &points);
        let remainder = Formula::exists([Z], X.equals(Z * modulus + residue));
        assert_eq!(
            compiler(&numeration).least(&(remainder & X.above(residue)), &[X]),
            Ok(Some(vec![(modulus + residue).into()]))
        );
    }
}

#[test]
fn multiples_of_roots_are_rounded_exactly() {
    let mut rng = seeded(2);
    for radicand in [2, 3, 5, 6, 8, 10, 13, 20, 21] {
        let numeration = Numeration::for_sqrt(radicand).unwrap();
        for (rational, irrational, divisor) in [(0, 1, 1u8), (1, 1, 2), (5, -1, 1)] {
            let formula = Formula::is_floor(Y.into(), X * rational, X * irrational, radicand, divisor.into());
            let slope =
                (f64::from(rational) + f64::from(irrational) * (radicand as f64).sqrt()) / f64::from(divisor);
            let near = |_| {
                let x = rng.u64(..) >> rng.u32(20..64);
                vec![x.into(), ((x as f64 * slope) as i128 + rng.i128(-1..=1)).max(0)]
            };
            agrees(&numeration, &formula, &(0..300).map(near).chain(cube(2, 25)).collect_vec());
        }
        agrees(&numeration, &Formula::surd_non_positive(Z - 7, X - Y, radicand), &cube(3, 14));
    }
    assert_eq!(Numeration::for_sqrt(5), Some(Numeration::zeckendorf()));
    assert_eq!(Numeration::for_sqrt(2), Some(pell()));
    assert_eq!((Numeration::for_sqrt(9), Numeration::for_sqrt(0)), (None, None));
}

#[test]
fn predicates_on_digits() {
    let base = |base| Numeration::base(base).unwrap();
    for (own, other) in [(2, 2), (2, 4), (4, 2), (8, 4), (4, 8), (3, 9), (9, 3), (10, 10), (36, 6)] {
        let mut predicates = vec![Predicate::Power(other)];
        for (modulus, residue) in [(1, 0), (2, 1), (3, 0), (3, 2), (2, 2)] {
            predicates.push(Predicate::Valuation { base: other, modulus, residue });
            let fits = own == other || own == other * other;
            predicates.extend(fits.then_some(Predicate::DigitSum { base: other, modulus, residue }));
        }
        let powers = (0..20)
            .cartesian_product(1..7)
            .map(|(exponent, times)| vec![i128::from(other).pow(exponent) * times]);
        let points = powers.chain(cube(1, 300)).collect_vec();
        predicates.into_iter().for_each(|predicate| agrees(&base(own), &predicate.of([X]), &points));
    }
    for (own, predicate) in
        [2, 4].into_iter().cartesian_product([Predicate::Xor, Predicate::BitAnd, Predicate::BitOr])
    {
        agrees(&base(own), &predicate.of([Z, X, Y]), &cube(3, 18));
    }
    for own in [2, 3, 5] {
        agrees(&base(own), &Predicate::LowestPower(own).of([X, Y]), &cube(2, 60));
        agrees(&base(own), &Predicate::Digit(own).of([X, Y, Z]), &cube(3, 28));
    }
    let zeckendorf = Numeration::zeckendorf();
    for predicate in [Predicate::Fibonacci, Predicate::ZeckendorfCount { modulus: 3, residue: 1 }] {
        agrees(&zeckendorf, &predicate.of([X]), &cube(1, 700));
    }
    for predicate in
        [Predicate::LeastZeckendorfTerm, Predicate::GreatestZeckendorfTerm, Predicate::ZeckendorfTerm]
    {
        agrees(&zeckendorf, &predicate.of([X, Y]), &cube(2, 60));
    }
}

#[test]
fn eventually_periodic_sequences() {
    let mut rng = seeded(8);
    for (numeration, preperiod) in numerations().iter().cartesian_product([0, 1, 5, 23]) {
        let values = (0..preperiod + rng.usize(1..8)).map(|_| rng.u32(..6)).collect();
        let graph = Predicate::Sequence(Sequence { values, preperiod }.into()).of([X, Y]);
        let indexes = (0..60).chain((0..40).map(|_| rng.i128(0..1 << 31)));
        agrees(numeration, &graph, &indexes.cartesian_product(0..9).map(|(x, y)| vec![x, y]).collect_vec());
    }
}

#[test]
fn what_does_not_fit_is_an_error() {
    let mut ternary = compiler(&Numeration::base(3).unwrap());
    let foreign = compiler(&Numeration::binary()).compile(&X.below(3), &[X]).unwrap();
    let root = Formula::surd_non_positive(X.into(), -Y, 2);
    let powers = [0, 1, 2].map(|base| Predicate::Power(base).of([X]));
    for formula in [Predicate::Xor.of([X, Y, Z]), Predicate::Fibonacci.of([X]), foreign.of([X]), root]
        .iter()
        .chain(&powers)
    {
        assert!(matches!(ternary.is_valid(formula), Err(Error::Inexpressible { .. })), "{formula:?}");
    }
    let message = ternary.is_valid(&Predicate::Xor.of([X, Y, Z])).unwrap_err().to_string();
    assert_eq!(message, "xor cannot be expressed in base 3");
    assert!(matches!(ternary.is_valid(&Predicate::Power(3).of([X, Y])), Err(Error::Malformed(_))));
    assert!(matches!(ternary.compile(&X.below(Y), &[X]), Err(Error::Malformed(_))));
    assert!(matches!(ternary.is_valid(&X.equals(Y * UBig::from(10u8).pow(30) + Z)), Err(Error::TooLarge(_))));
    ternary.set_max_nodes(100);
    assert!(matches!(
        ternary.is_valid(&Formula::multiple(Linear::from(X), 1009u32)),
        Err(Error::TooLarge(_))
    ));
}
