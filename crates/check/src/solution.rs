//! What a lemma says: the value of any one position, and the same as formulas.

use std::any::Any;
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use bouton_budget::Budget;
use bouton_heaps::Period;
use bouton_logic::{Measure, Valuation, unfolded};
use bouton_rules::{Int, Outcome, Result};
use dashu_int::UBig;

use crate::Lemma;

/// A lemma with the values that it gives. Only a [`Theory`](crate::Theory) has any, and they have passed.
#[derive(Clone, Debug)]
pub struct Solution {
    lemma: Lemma,
    values: Arc<dyn Values>,
    valuation: OnceLock<Valuation>,
}

/// The values that one kind of evidence gives. They have the tracks that the lemma's family and measure call for.
pub(crate) trait Values: Any + Debug + Send + Sync {
    fn value(&self, measure: Measure, tracks: &[UBig], budget: &Budget) -> Result<Int>;

    fn valuation(&self, _: Measure, _: &Budget) -> Result<Option<Valuation>> {
        Ok(None)
    }

    fn period(&self, _: Measure) -> Option<Period> {
        None
    }
}

/// The value that a table or a graph holds as this code. Outcomes are 0 lost, 2 drawn, and else won.
pub(crate) fn decoded(measure: Measure, code: UBig) -> Int {
    match measure {
        Measure::Outcome if code == 2u8.into() => Outcome::Draws.lead(),
        Measure::Outcome => Outcome::Wins.opposite_if(code.is_zero()).lead(),
        Measure::Grundy | Measure::Depth => code.into(),
        Measure::Score => unfolded(&code),
    }
}

impl Solution {
    pub(crate) fn new(lemma: &Lemma, values: impl Values) -> Self {
        Self { lemma: lemma.clone(), values: Arc::new(values), valuation: OnceLock::new() }
    }

    /// The values, if they are of this kind.
    pub(crate) fn values<T: Values>(&self) -> Option<&T> {
        (&*self.values as &dyn Any).downcast_ref()
    }

    pub fn lemma(&self) -> &Lemma {
        &self.lemma
    }

    /// The lemma's measure of the position with these tracks. An outcome is -1, 0 or 1, and a depth is
    /// as the lemma holds it.
    pub fn value(&self, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        self.values.value(self.lemma.measure, tracks, budget)
    }

    /// The values as formulas, unless they come from a theorem on takes, or from a period too long for that.
    pub fn valuation(&self, budget: &Budget) -> Result<Option<Valuation>> {
        if self.valuation.get().is_none()
            && let Some(valuation) = self.values.valuation(self.lemma.measure, budget)?
        {
            self.valuation.get_or_init(|| valuation);
        }
        Ok(self.valuation.get().cloned())
    }

    /// How a measure repeats, if the solution is periodic. It is the least for a subtraction or take-and-break game.
    pub fn period(&self, measure: Measure) -> Option<Period> {
        self.values.period(measure)
    }
}
