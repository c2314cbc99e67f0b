//! Guesses from small tables, compared with sets that are known for every size.

use bouton_automata::{Automaton, Compare, Compiler, Formula, Numeration, Predicate, Var};
use bouton_budget::Budget;
use bouton_learn::{Graph, Sample};
use dashu_int::UBig;
use fastrand::Rng;
use itertools::Itertools;

const X: Var = Var(0);
const Y: Var = Var(1);
const Z: Var = Var(2);

fn compile(numeration: &Numeration, formula: &Formula, arity: usize) -> Automaton {
    Compiler::new(numeration.clone(), &Budget::new()).compile(formula, &Var::first(arity)).unwrap()
}

fn big(point: &[u64]) -> Vec<UBig> {
    point.iter().map(|&value| value.into()).collect()
}

fn cube(arity: usize, side: u64) -> impl Iterator<Item = Vec<u64>> {
    std::iter::repeat_n(0..side, arity).multi_cartesian_product()
}

fn sample(set: &Automaton, domain: &Automaton, side: u64) -> Sample {
    let members = cube(set.arity(), side).filter(|point| set.accepts(&big(point)));
    Sample::new(domain, set.arity(), side, members, &Budget::new()).unwrap()
}

fn guess(sample: &Sample) -> Automaton {
    sample.guess(1000, &Budget::new()).unwrap().unwrap().automaton
}

fn wythoff() -> Formula {
    let pair = |low: Var, high: Var| Formula::is_floor(low.into(), high - low, high - low, 5, 2u8.into());
    pair(X, Y) | pair(Y, X)
}

#[test]
fn automatic_sets_are_found_from_small_boxes() {
    let (binary, zeckendorf) = (Numeration::binary(), Numeration::zeckendorf());
    let cases = [
        (&zeckendorf, wythoff(), Formula::TRUE, 2, 34),
        (&binary, Predicate::Xor.of([X, Y, Z]), Formula::TRUE, 3, 4),
        (&binary, Predicate::Xor.of([X + 1, Y + 1, Z + 1]), X.below(Y) & Y.below(Z), 3, 32),
        (&binary, Formula::multiple(X, 5u8), Formula::TRUE, 1, 100),
        (&Numeration::base(3).unwrap(), Predicate::Power(3).of([X + 1]), X.above(0), 1, 81),
    ];
    for (numeration, member, domain, arity, side) in cases {
        let set = compile(numeration, &(member & domain.clone()), arity);
        assert_eq!(guess(&sample(&set, &compile(numeration, &domain, arity), side)), set);
    }
}

#[test]
fn a_function_may_outgrow_its_box() {
    let (binary, budget) = (Numeration::binary(), Budget::new());
    let graph = (0..64).map(|x| [x, 3 * x + 1]);
    let sample = Sample::new(&compile(&binary, &Formula::TRUE, 2), 1, 64, graph, &budget).unwrap();
    let found = sample.guess(50, &budget).unwrap().unwrap();
    assert_eq!(found.automaton, compile(&binary, &Y.equals(X * 3 + 1), 2));
    assert!(found.confirmed);
}

#[test]
fn a_guess_agrees_with_any_sample() {
    let (mut rng, budget) = (Rng::with_seed(1), Budget::new());
    for (numeration, side) in [Numeration::binary(), "Pell".parse().unwrap(), "Tribonacci".parse().unwrap()]
        .iter()
        .cartesian_product(0..12)
    {
        let members = cube(2, side).filter(|point| point[0] <= point[1] && rng.bool()).collect_vec();
        let mut sample =
            Sample::new(&compile(numeration, &X.at_most(Y), 2), 2, side, &members, &budget).unwrap();
        let far = [0; 3].map(|_| (big(&[rng.u64(..99), rng.u64(99..1 << 40)]), rng.bool()));
        far.iter().for_each(|(point, member)| sample.label(point, *member, &budget).unwrap());
        let found = guess(&sample);
        assert!(cube(2, side).all(|point| found.accepts(&big(&point)) == members.contains(&point)));
        assert!(far.iter().all(|(point, member)| found.accepts(point) == *member));
    }
}

#[test]
fn nothing_small_fits_the_wrong_numeration() {
    let (lost, binary, budget) =
        (compile(&Numeration::zeckendorf(), &wythoff(), 2), Numeration::binary(), Budget::new());
    let members = cube(2, 256).filter(|point| lost.accepts(&big(point)));
    let sample = Sample::new(&compile(&binary, &Formula::TRUE, 2), 2, 256, members, &budget).unwrap();
    assert!(sample.guess(12, &budget).unwrap().is_none());
    assert!(!sample.guess(1000, &budget).unwrap().unwrap().confirmed);
}

#[test]
fn a_far_exception_is_taken_in() {
    let (binary, budget, far) = (Numeration::binary(), Budget::new(), 3_000_000_000_000u64);
    let truth = compile(&binary, &(Formula::multiple(X, 5u8) & X.differs_from(far)), 1);
    let mut sample = sample(&truth, &compile(&binary, &Formula::TRUE, 1), 256);
    let mut compiler = Compiler::new(binary, &budget);
    for _ in 0..100 {
        let found = guess(&sample);
        let Some(wrong) = compiler.least(&!found.of([X]).iff(truth.of([X])), &[X]).unwrap() else { return };
        sample.trust(&found, &compiler.compile(&X.below(wrong[0].clone()), &[X]).unwrap(), &budget).unwrap();
        sample.label(&wrong, truth.accepts(&wrong), &budget).unwrap();
    }
    panic!("the guesses did not settle");
}

#[test]
fn the_kernel_of_a_queen_s_moves() {
    let (u, v) = (Var(2), Var(3));
    let edge = u.at_most(X)
        & v.at_most(Y)
        & (u + v).below(X + Y)
        & (u.equals(X) | v.equals(Y) | (X - u).equals(Y - v));
    let lost = compile(&Numeration::zeckendorf(), &wythoff(), 2);
    let expected = cube(2, 60).filter(|point| lost.accepts(&big(point))).collect_vec();
    let found =
        Graph::new(2, &Formula::TRUE, &edge, &Budget::new()).unwrap().kernel(60, &Budget::new()).unwrap();
    assert_eq!(found.into_iter().sorted().collect_vec(), expected);
    assert!(Graph::new(2, &Predicate::Fibonacci.of([X]), &edge, &Budget::new()).is_err());
}
