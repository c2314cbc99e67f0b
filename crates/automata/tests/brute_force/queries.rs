use bouton_automata::{Automaton, Compare, Formula, Linear, Numeration, Predicate, Tally, Var};
use bouton_budget::Budget;
use bouton_inventions::seeded;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::formulas::Formulas;
use crate::{Validity, big, compiler, cube, numerations, pell, plain};

fn tally<'a>(term: &Linear, points: impl Iterator<Item = &'a Vec<i128>>) -> Option<Tally> {
    let values = points.map(|point| IBig::from(plain::value(term, point))).collect_vec();
    let (min, max) = (values.iter().min().cloned(), values.iter().max().cloned());
    Some(Tally { count: values.len().into(), sum: values.iter().sum(), min, max })
}

#[test]
fn finite_sets_are_listed_counted_and_searched() {
    let (budget, vars) = (Budget::new(), Var::first(3));
    let mut rng = seeded(4);
    for (numeration, round) in numerations().iter().cartesian_product(0..6) {
        let points = cube(3, 13).into_iter().filter(|_| rng.u32(..1500) < 3u32.pow(round) - 1).collect_vec();
        let listed = points.iter().map(|point| big(point)).collect_vec();
        let set = Automaton::from_points(numeration, 3, listed.iter().rev(), &budget).unwrap();
        assert!(set.is_finite());
        assert_eq!(set.members(usize::MAX, &budget).unwrap(), listed, "{numeration}");

        let given = rng.i128(0..13);
        let image = points.iter().filter(|point| point[0] == given).map(|point| big(&point[1..]));
        let image =
            image.sorted_by_key(|rest| (rest.iter().max().cloned(), rest.clone())).take(5).collect_vec();
        assert_eq!(set.image(&big(&[given]), 5, &budget).unwrap(), image);

        let term = vars[0] * rng.i32(-2..3) - vars[1] + vars[2] + rng.i32(-5..15);
        let whole = tally(&term, points.iter());
        assert_eq!(set.tally(&term, None, &budget).unwrap(), whole);
        let ranges = [0; 3].map(|_| rng.i128(0..5)..=rng.i128(3..20));
        let inside = points
            .iter()
            .filter(|point| ranges.iter().zip(*point).all(|(range, value)| range.contains(value)));
        let within =
            ranges.iter().map(|range| UBig::from(*range.start() as u8)..=UBig::from(*range.end() as u8));
        assert_eq!(set.tally(&term, Some(&within.collect_vec()), &budget).unwrap(), tally(&term, inside));
    }
}

#[test]
fn infinite_sets_are_listed_in_order() {
    let (budget, vars) = (Budget::new(), Var::first(3));
    for numeration in numerations() {
        let (mut formulas, mut compiler) = (Formulas::new(&numeration, 5), compiler(&numeration));
        for _ in 0..8 {
            let formula = formulas.formula(0) & formulas.formula(0);
            let set = compiler.compile(&formula, &vars).unwrap();
            let first = cube(3, 7)
                .iter()
                .filter(|point| plain::holds(&formula, point))
                .map(|point| big(point))
                .collect_vec();
            assert_eq!(set.members(first.len(), &budget).unwrap(), first, "{numeration} {formula:?}");
            let beyond = Formula::all(vars.iter().map(|var| var.at_most(Var(3))));
            let has_bound = Formula::forall(vars.clone(), set.of(&vars).implies(beyond));
            let bounded = compiler.is_satisfiable(&has_bound).unwrap();
            assert_eq!(set.is_finite(), bounded);
            assert_eq!(set.tally(&Linear::default(), None, &budget).unwrap().is_some(), bounded);
        }
    }
}

#[test]
fn numbers_of_a_thousand_digits() {
    let (budget, vars) = (Budget::new(), Var::first(3));
    let (a, b) = (UBig::from(10u8).pow(999) + 7u8, UBig::from(3u8).pow(2000));
    for numeration in [Numeration::binary(), Numeration::zeckendorf()] {
        let sum = compiler(&numeration).compile(&(vars[0] + vars[1]).equals(vars[2]), &vars).unwrap();
        assert!(sum.accepts(&[a.clone(), b.clone(), &a + &b]));
        assert!(!sum.accepts(&[a.clone(), b.clone(), &a + &b + 1u8]));
        assert_eq!(sum.image(&[a.clone(), b.clone()], 9, &budget).unwrap(), [[&a + &b]]);
    }
    let lost = compiler(&Numeration::binary()).compile(&Predicate::Xor.of(&vars), &vars).unwrap();
    let side = UBig::ONE << 600;
    let within = vec![UBig::ZERO..=&side - 1u8; 3];
    assert_eq!(lost.tally(&Linear::default(), Some(&within), &budget).unwrap().unwrap().count, side.pow(2));
}

#[test]
fn a_sentence_is_an_automaton_without_tracks() {
    let budget = Budget::new();
    for truth in [false, true] {
        let sentence = Formula::exists([Var(0)], Var(0).above(4)).negated_if(!truth);
        let set = compiler(&pell()).compile(&sentence, &[]).unwrap();
        assert_eq!(set.least(&budget).unwrap().is_some(), truth);
        assert_eq!(set.tally(&Linear::default(), None, &budget).unwrap().unwrap().count, truth.into());
        assert_eq!(compiler(&pell()).is_valid(&set.of([0; 0])).unwrap(), truth);
        assert_eq!(Automaton::from_layout(&set.layout(), &budget).unwrap(), set);
    }
}

#[test]
fn all_members_are_listed_or_none() {
    let five = compiler(&pell()).compile(&Var(0).below(5), &[Var(0)]).unwrap();
    let count = |most| five.all_members(most, &Budget::new()).unwrap().map(|members| members.len());
    assert_eq!([4, 5, 6].map(count), [None, Some(5), Some(5)]);
}
