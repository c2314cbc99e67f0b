//! What random formulas seldom meet: forged layouts, foreign numerations, many tracks and tight inequalities.

use bouton_automata::{Automaton, Compare, Formula, Layout, Linear, Numeration, Predicate, Sequence, Var};
use bouton_budget::Budget;
use fastrand::Rng;

use crate::{Validity, big, compiler, cube, plain};

#[test]
fn a_layout_with_a_stray_entry_is_refused() {
    for (tracks, accepting, next) in [(1, vec![1], vec![1, 1, 1]), (2, vec![1, 2], vec![2, 2, 1, 1])] {
        let layout = Layout { numeration: Numeration::binary(), tracks, accepting, next };
        assert!(Automaton::from_layout(&layout, &Budget::new()).is_err(), "{layout:?}");
    }
}

#[test]
fn the_same_digits_in_two_numerations_are_two_sets() {
    let [two, three] = [(Numeration::binary(), 4), (Numeration::zeckendorf(), 3)]
        .map(|(numeration, n)| Automaton::from_points(&numeration, 1, [big(&[n])], &Budget::new()).unwrap());
    assert_eq!((two.layout().next, two.states()), (three.layout().next, 4));
    assert_ne!(two, three);
    assert_ne!(two, compiler(&Numeration::binary()).compile(&Var(0).equals(5), &[Var(0)]).unwrap());
}

#[test]
fn a_predicate_is_refused_where_it_would_mean_something_else() {
    let (x, y, z) = (Var(0), Var(1), Var(2));
    let endless = Predicate::Sequence(Sequence { values: vec![1], preperiod: 1 }.into());
    let digit_sum = Predicate::DigitSum { base: 4, modulus: 0, residue: 0 };
    for formula in [
        Predicate::LowestPower(2).of([x, y]),
        Predicate::Digit(2).of([x, y, z]),
        endless.of([x, y]),
        digit_sum.of([x]),
    ] {
        assert!(compiler(&Numeration::base(4).unwrap()).is_valid(&formula).is_err(), "{formula:?}");
    }
}

#[test]
fn every_track_of_many_is_kept_canonical() {
    let vars = Var::first(9);
    let formula = Formula::all(vars[..8].iter().map(|var| var.equals(0))) & vars[8].at_most(11);
    let (numeration, budget) = (Numeration::zeckendorf(), Budget::new());
    let points = (0..12).map(|last| big(&[&[0; 8][..], &[last]].concat()));
    assert_eq!(
        compiler(&numeration).compile(&formula, &vars),
        Automaton::from_points(&numeration, 9, points, &budget)
    );
}

/// Systems that have a solution at a corner, and so no room for an inequality that is dropped or sharpened wrongly.
#[test]
fn tight_systems_of_inequalities_keep_their_solutions() {
    let (vars, points, mut rng) = (Var::first(4), cube(4, 4), Rng::with_seed(1));
    let mut compiler = compiler(&Numeration::binary());
    for round in 0..400 {
        let corner = rng.choice(&points).unwrap();
        let mut row = || {
            let term: Linear =
                vars.iter().map(|var| *var * [0, 0, 0, 1, -1, 2, -2, 3, -3][rng.usize(..9)]).sum();
            let value = plain::value(&term, corner) as i64;
            if rng.u8(..5) == 0 { term.equals(value) } else { term.at_most(value + rng.i64(0..2)) }
        };
        let formula = if round % 2 == 0 {
            Formula::all([row(), row(), row(), row()])
        } else {
            let orders = [0, 1].map(|at| (vars[at] + rng.u32(..2)).at_most(vars[at + 2]));
            let gaps = (vars[2] - vars[0]) * rng.i32(0..3) + (vars[3] - vars[1]) * rng.i32(-1..3);
            Formula::all(orders) & (gaps + vars[0] * rng.i32(0..2)).at_least(rng.i32(0..4))
        };
        let set = compiler.compile(&formula, &vars).unwrap();
        for point in &points {
            assert_eq!(set.accepts(&big(point)), plain::holds(&formula, point), "{formula:?} {point:?}");
        }
    }
}

#[test]
fn lowest_terms_and_quantifiers_keep_the_meaning() {
    let (x, y) = (Var(0), Var(1));
    let mut compiler = compiler(&Numeration::binary());
    let cases = [
        ((x * 2).equals(y * 4 + 6), x.equals(y * 2 + 3)),
        (Formula::forall([y], y.at_least(x) | y.below(3)), x.at_most(3)),
        (Formula::surd_non_positive(x - 9, y.into(), 4), (x + y * 2).at_most(9)),
        (Formula::surd_non_positive(x - 9, Linear::default(), 7), x.at_most(9)),
    ];
    for (formula, plainly) in cases {
        assert_eq!(
            compiler.compile(&formula, &[x, y]).unwrap(),
            compiler.compile(&plainly, &[x, y]).unwrap()
        );
    }
}

/// A state of the canonical automaton and the number of a track are each kept in a few bits.
#[test]
fn a_long_recurrence_and_too_many_tracks_are_refused() {
    assert!(Numeration::with_recurrence(&[1; 20]).is_err());
    let mut compiler = compiler(&Numeration::binary());
    assert!(compiler.compile(&Var(299).equals(1), &Var::first(300)).is_err());
    assert!(compiler.compile(&Formula::FALSE, &Var::first(3)).unwrap().is_empty());
}
