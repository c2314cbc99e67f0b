use bouton_automata::{Automaton, Compare, Error, Formula, Linear, Numeration, Var};
use bouton_budget::{Budget, Reason};
use bouton_inventions::seeded;
use dashu_int::IBig;
use fastrand::Rng;
use itertools::Itertools;

use crate::plain::{self, QUANTIFIED_BELOW};
use crate::{Validity, big, compiler, cube, numerations};

/// Random formulas over three variables, which quantifiers bind again and again.
pub struct Formulas {
    rng: Rng,
    sets: Vec<Automaton>,
}

impl Formulas {
    pub fn new(numeration: &Numeration, seed: u64) -> Self {
        let mut rng = seeded(seed);
        let (x, y, z) = (Var(0), Var(1), Var(2));
        let points = cube(2, 12).into_iter().filter(|_| rng.bool()).map(|point| big(&point));
        let sets = vec![
            Automaton::from_points(numeration, 2, points, &Budget::new()).unwrap(),
            compiler(numeration).compile(&(x.below(y) | y.equals(z + 1)), &[x, y, z]).unwrap(),
        ];
        Self { rng, sets }
    }

    fn var(&mut self) -> Var {
        Var(self.rng.u32(..3))
    }

    pub fn term(&mut self) -> Linear {
        match self.rng.u8(..8) {
            0 => self.rng.i32(-1..9).into(),
            1 => self.var() + self.rng.i32(-3..4),
            2 => self.var() - self.var(),
            4 if self.rng.u8(..3) == 0 => self.var() * 2,
            3 => self.var() + self.var(),
            _ => self.var().into(),
        }
    }

    pub fn formula(&mut self, depth: u32) -> Formula {
        match self.rng.u8(if depth == 0 { 0..5 } else { 4..13 }) {
            0 => self.term().equals(self.term()),
            1 | 2 => self.term().at_most(self.term()),
            3 => Formula::multiple(self.term(), self.rng.u8(2..4)),
            4 => {
                let set = self.rng.choice(self.sets.clone()).unwrap();
                set.of((0..set.arity()).map(|_| self.term())).negated_if(self.rng.bool())
            }
            5 | 6 => self.formula(depth - 1) & self.formula(depth - 1),
            7 | 8 => self.formula(depth - 1) | self.formula(depth - 1),
            9 => self.formula(depth - 1).iff(self.formula(0)),
            _ => {
                let vars = (0..self.rng.u8(1..3)).map(|_| self.var()).collect_vec();
                let bounded = Formula::all(vars.iter().map(|var| var.below(QUANTIFIED_BELOW as i32)));
                Formula::exists(vars, bounded & self.formula(0) & self.formula(depth - 1))
                    .negated_if(self.rng.bool())
            }
        }
    }
}

#[test]
fn random_formulas_mean_what_they_say() {
    let vars = Var::first(3);
    let mut rng = seeded(3);
    let mut undecided = 0;
    for (numeration, seed) in numerations().iter().zip(0..) {
        let (mut formulas, mut compiler) = (Formulas::new(numeration, seed), compiler(numeration));
        compiler.set_max_nodes(60_000);
        for _ in 0..120 {
            let formula = formulas.formula(3);
            let Ok(automaton) = compiler.compile(&formula, &[vars[2], vars[0], vars[1]]) else {
                undecided += 1;
                continue;
            };
            for round in 0..60 {
                let point = [0; 3].map(|_| rng.i128(0..[5, 14, 1000][round % 3]));
                let accepted = automaton.accepts(&big(&[point[2], point[0], point[1]]));
                assert_eq!(accepted, plain::holds(&formula, &point), "{numeration} {formula:?} {point:?}");
            }
            if let Ok(satisfiable) = compiler.is_satisfiable(&formula) {
                assert_eq!(satisfiable, !automaton.is_empty(), "{numeration} {formula:?}");
            }
        }
    }
    assert!(undecided < 60, "{undecided}");
}

/// Sentences shaped like moves, whose many inequalities the compiler substitutes into, splits and prunes.
#[test]
fn random_moves_mean_what_they_say() {
    let [x, y, i, j, most] = [0, 1, 2, 3, 4].map(Var);
    let mut rng = seeded(10);
    for (numeration, seed) in numerations()[..6].iter().zip(0..) {
        let (target, mut compiler) =
            (Formulas::new(numeration, seed).sets.swap_remove(0), compiler(numeration));
        for _ in 0..60 {
            let atom = |rng: &mut Rng| {
                let term = [x, y, i, j, most].map(|var| var * [0, 0, 0, 0, 1, 1, -1, -1, 2][rng.usize(..9)]);
                let term = term.into_iter().sum::<Linear>() + rng.i32(-2..3);
                if rng.u8(..4) == 0 { term.equals(0) } else { term.at_most(0) }
            };
            let line = |_| {
                let largest = (most.equals(i) | most.equals(j)) & most.at_least(i) & most.at_least(j);
                let takes = i.at_most(x) & j.at_most(y) & (i + j).at_least(rng.i32(0..3));
                let clauses =
                    (0..rng.u8(..4)).map(|_| Formula::any((0..rng.u8(1..3)).map(|_| atom(&mut rng))));
                let condition = Formula::all(clauses);
                let image = if rng.bool() { [x - i, y - j] } else { [y - j + i, x - i * 2] };
                Formula::exists(
                    [i, j, most],
                    takes & largest & condition & target.of(image).negated_if(rng.bool()),
                )
            };
            let formula = !Formula::any((0..2).map(line)) & x.at_most(y + [0, 9][seed as usize % 2]);
            let automaton = compiler.compile(&formula, &[x, y]).unwrap();
            for point in cube(2, QUANTIFIED_BELOW).iter().filter(|_| rng.u8(..4) == 0) {
                assert_eq!(
                    automaton.accepts(&big(point)),
                    plain::holds(&formula, point),
                    "{formula:?} {point:?}"
                );
            }
        }
    }
}

/// The other tests evaluate formulas as the constructors leave them.
#[test]
fn constructors_keep_the_meaning() {
    let (x, y) = (Var(0), Var(1));
    for numbers in cube(3, 9) {
        let [a, b, c] = [0, 1, 2].map(|at| numbers[at] - 4);
        let term = x * a + y * b + IBig::from(c);
        let swapped =
            Formula::exists([y], y.below(3) & (&term).equals(0)).substitute(&[(x, y.into())].into());
        for point in cube(2, 5) {
            let value = a * point[0] + b * point[1] + c;
            let (zero, low) = ((&term).equals(0), (&term).at_most(0));
            let cases = [
                (!low.clone(), value > 0),
                ((&term).below(0), value < 0),
                (Formula::multiple(&term, 4u8), value % 4 == 0),
                (Formula::surd_non_positive(term.clone(), -y, 4), value <= 2 * point[1]),
                (zero.clone().iff(low.clone()), value >= 0),
                (low.clone().implies(zero.clone()), value >= 0),
                (low.choose(zero, x.equals(1)), if value <= 0 { value == 0 } else { point[0] == 1 }),
                (swapped.clone(), (0..3).any(|inner| a * point[1] + b * inner + c == 0)),
            ];
            for (formula, truth) in cases {
                assert_eq!(plain::holds(&formula, &point), truth, "{formula:?} {point:?}");
            }
        }
    }
}

#[test]
fn a_quantified_number_may_be_much_longer_than_the_free_ones() {
    let (x, y, z) = (Var(0), Var(1), Var(2));
    for numeration in numerations() {
        let mut compiler = compiler(&numeration);
        let far = Formula::exists([y], y.above(x + 3_000_000_000_000u64) & Formula::multiple(y - x, 2u8));
        assert!(compiler.is_valid(&far).unwrap());
        assert!(!compiler.is_satisfiable(&Formula::forall([y], y.at_most(x))).unwrap());
        let coins = Formula::exists([y, z], x.equals(y * 2 + z * 3) & z.below(2));
        assert_eq!(compiler.compile(&!coins, &[x]), compiler.compile(&x.equals(1), &[x]), "{numeration}");
    }
}

#[test]
fn long_and_deep_formulas_are_compiled_or_refused() {
    let (x, y) = (Var(0), Var(1));
    let mut compiler = compiler(&Numeration::binary());
    let squares = compiler.compile(&Formula::any((0..2000).map(|root| x.equals(root * root))), &[x]).unwrap();
    assert!((0..3000).all(|n: i128| squares.accepts(&big(&[n])) == (n.isqrt().pow(2) == n)));
    let nested = |depth| (0..depth).fold(x.below(y), |inner, _| !Formula::exists([y], y.above(x) & !inner));
    assert_eq!(compiler.is_valid(&nested(95)), Ok(true));
    assert!(matches!(compiler.is_valid(&nested(900)), Err(Error::TooLarge(_))));
    let doubled = (0..60).fold(x.below(y), |inner, _| inner.clone().iff(inner));
    assert!(matches!(compiler.is_valid(&doubled), Err(Error::TooLarge(_))));
}

#[test]
fn a_spent_budget_stops_the_work() {
    let budget = Budget::new();
    budget.cancel();
    let mut compiler = compiler(&Numeration::binary());
    compiler.set_budget(&budget);
    let stopped = compiler.is_valid(&Formula::multiple(Var(0), 1_000_000_007u32));
    assert!(matches!(stopped, Err(Error::Stopped(stop)) if stop.reason == Reason::Cancelled));
}
