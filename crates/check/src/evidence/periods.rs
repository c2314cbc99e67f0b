//! Periods of subtraction and take-and-break games. `shapes` recognises the game, and `heaps` has the theorems.

use std::sync::{Arc, OnceLock};

use bouton_automata::{Compare, Formula, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_heaps::{Measure as Of, Period, Verdict, Verified};
use bouton_logic::{Family, Measure, Valuation};
use bouton_rules::{Int, Result, Rules};
use dashu_int::UBig;
use dashu_int::ops::DivRem;

use super::induction::Cycle;
use super::{Admission, flawed};
use crate::solution::{Values, decoded};
use crate::{Evidence, Lemma, Solution, Theory};

/// The most heaps in a period that is turned into a formula.
const MOST_PERIODIC_VALUES: u64 = 1 << 22;

/// The measure of a heap from which this one follows.
pub fn heaps_measure(measure: Measure) -> Of {
    if measure == Measure::Grundy { Of::Grundy } else { Of::Outcome }
}

/// The index below `preperiod + period` that stands for `index`, and the count of periods between the two.
pub(super) fn reduced(index: &UBig, Period { preperiod, period, .. }: Period) -> (usize, UBig) {
    let early = u64::try_from(index).map_or(preperiod, |index| index.min(preperiod));
    let (rounds, rest) = (index - early).div_rem(period);
    ((early + rest) as usize, rounds)
}

impl Theory {
    pub(super) fn by_period(
        &mut self,
        lemma: &Lemma,
        of: Of,
        period: Period,
        budget: &Budget,
    ) -> Admission<Solution> {
        if lemma.family != Family::default() {
            return flawed("a period is about one heap");
        }
        let Some(game) = self.heap_game(budget)? else {
            return flawed("the rules are not a game on one heap");
        };
        match bouton_heaps::verify(game, of, period, budget)? {
            Verdict::Holds(verified) => self.by_verified(lemma, verified, budget),
            Verdict::Fails { heap } => flawed(&format!("the period fails at {heap}")),
            Verdict::NoTheorem => flawed("no theorem covers such a period"),
        }
    }

    /// Keeps a period that has been verified already, for Grundy values if it has them and the rules do.
    pub fn admit_period(&mut self, verified: &Verified, budget: &Budget) -> Admission<()> {
        let (of, period) = finest(verified);
        let has_values = of == Of::Grundy && self.rules.allow_grundy().is_ok();
        let measure = if has_values { Measure::Grundy } else { Measure::Outcome };
        let lemma = Lemma::new(&measure.into(), Evidence::Period { of, period });
        let checked = self.by_verified(&lemma, verified.clone(), budget)?;
        self.keep(checked, budget)
    }

    fn by_verified(&mut self, lemma: &Lemma, verified: Verified, budget: &Budget) -> Admission<Solution> {
        let is_allowed = lemma.measure == Measure::Outcome
            || lemma.measure == Measure::Grundy && self.rules.allow_grundy().is_ok();
        let repeats = verified.least(heaps_measure(lemma.measure)).is_some();
        if is_allowed && repeats && self.heap_game(budget)? == Some(verified.game()) {
            Ok(Ok(Solution::new(lemma, Heaps { verified, beginning: OnceLock::new() })))
        } else {
            flawed("the period is about another game or another measure")
        }
    }
}

/// The period of the Grundy values, or else that of the outcomes.
fn finest(verified: &Verified) -> (Of, Period) {
    let least = |of| Some((of, verified.least(of)?));
    least(Of::Grundy).or(least(Of::Outcome)).expect("one was verified")
}

#[derive(Debug)]
struct Heaps {
    verified: Verified,
    /// The values below preperiod + period.
    beginning: OnceLock<Arc<bouton_heaps::Sequence>>,
}

impl Heaps {
    /// The Grundy value, or else 0 for a loss and 1 for a win.
    fn code(&self, measure: Measure, heap: &UBig, budget: &Budget) -> Result<UBig> {
        if self.beginning.get().is_none() {
            let _ = self.beginning.set(self.verified.values(budget)?);
        }
        let (_, period) = finest(&self.verified);
        let (heap, rounds) = reduced(heap, period);
        let early = self.beginning.get().and_then(|values| values.get(heap)).expect("it covers a period");
        let value = rounds * period.saltus + early;
        Ok(if measure == Measure::Outcome { value.min(UBig::ONE) } else { value })
    }
}

impl Values for Heaps {
    fn value(&self, measure: Measure, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        Ok(decoded(measure, self.code(measure, &tracks[0], budget)?))
    }

    fn valuation(&self, measure: Measure, budget: &Budget) -> Result<Option<Valuation>> {
        let Period { preperiod, period, saltus } = self.period(measure).expect("the lemma's measure repeats");
        if preperiod + period > MOST_PERIODIC_VALUES {
            return Ok(None);
        }
        let code =
            |heap: u64| Ok(self.code(measure, &heap.into(), budget)?.try_into().expect("it was in a cell"));
        let values = (0..preperiod + period).map(code).collect::<Result<_>>()?;
        let table = Arc::new(Sequence { values, preperiod: preperiod as usize });
        if saltus == 0 {
            return Cycle { table, turns: 1 }.valuation(measure, budget);
        }
        let [heap, value, rounds, early] = [0, 1, 2, 3].map(Var);
        let skipped = rounds * period + preperiod;
        let is_in_round = heap.at_least(&skipped) & heap.below(&skipped + period);
        let gains = heap.below(preperiod).choose(rounds.equals(0), is_in_round)
            & Predicate::Sequence(table).of([heap, early])
            & value.equals(rounds * saltus + early);
        Ok(Some(Valuation::Grundy { graph: Formula::exists([rounds, early], gains), base: None }))
    }

    fn period(&self, measure: Measure) -> Option<Period> {
        self.verified.least(heaps_measure(measure))
    }
}

impl Solution {
    /// The claim that says just what the period of a subtraction or take-and-break game does.
    pub(crate) fn period_statement(&self, rules: &Rules, measure: Measure) -> Option<String> {
        let hides_a_name =
            rules.functions.iter().any(|function| ["grundy", "loses", "n"].contains(&&*function.name))
                || rules.params.iter().any(|param| param.name == "n");
        let is_claimed = measure == self.lemma().measure || measure == Measure::Outcome;
        let Period { preperiod, period, saltus } =
            self.values::<Heaps>()?.period(measure).filter(|_| is_claimed && !hides_a_name)?;
        let premise = if preperiod == 0 { String::new() } else { format!("n >= {preperiod} implies ") };
        Some(match (measure, saltus) {
            (Measure::Grundy, 0) => format!("{premise}grundy(n + {period}) == grundy(n)"),
            (Measure::Grundy, _) => format!("{premise}grundy(n + {period}) == grundy(n) + {saltus}"),
            _ => format!("{premise}loses(n + {period}) == loses(n)"),
        })
    }
}
