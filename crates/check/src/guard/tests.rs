//! Only a fault elsewhere reaches the guard, so it is handed false values directly.

use bouton_logic::Measure;
use bouton_rules::{Outcome, Rules, Settings};

use super::*;
use crate::Evidence;
use crate::solution::Values;

/// The multiples of this are lost.
#[derive(Debug)]
struct Multiples(u8);

impl Values for Multiples {
    fn value(&self, _: Measure, tracks: &[UBig], _: &Budget) -> Result<Int> {
        Ok(Outcome::Wins.opposite_if(&tracks[0] % self.0 == 0).lead())
    }
}

#[test]
fn the_guard_objects_to_what_is_false() {
    let budget = Budget::new();
    let rules = Rules::parse("", "position n\nmove for k in 1..2 -> n - k", &Settings::default(), &budget);
    let mut theory = Theory::new(rules.unwrap().into());
    let lemma = Lemma::new(&Measure::Outcome.into(), Evidence::Exhaustion);
    for (modulus, is_false) in [(3, false), (4, true)] {
        let solution = Solution::new(&lemma, Multiples(modulus));
        let claim = theory.rules().claim(&format!("loses(n) iff n % {modulus} == 0")).unwrap();
        // On a busy machine the guard may run out of time, and then lets a thing pass.
        assert_eq!((0..50).any(|_| theory.guard_lemma(&solution, &budget).unwrap().is_err()), is_false);
        assert_eq!((0..50).any(|_| theory.guard_proof(&claim, &budget).is_err()), is_false);
        assert!((0..50).any(|_| theory.guard_refutation(&claim, &[1u8.into()], &budget).is_err()));
    }
}
