//! What a lemma says: the value of any one position, and the same as formulas.

use std::sync::{Arc, OnceLock};

use bouton_automata::{Automaton, Compare, Formula, Linear, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_heaps::{Period, Verified};
use bouton_logic::{Family, Measure, Valuation, undecided, unfolded};
use bouton_rules::{Body, Error, Evaluator, Int, Outcome, Result, Rules, Value};
use dashu_int::UBig;
use dashu_int::ops::DivRem;

use crate::Lemma;
use crate::takes::{Dynamic, Maximum, Terms};

/// The most heaps in a period that is turned into a formula.
const MOST_PERIODIC_VALUES: u64 = 1 << 22;

/// A lemma with the values that it gives. Only a [`Theory`](crate::Theory) has any, and they have passed.
#[derive(Clone, Debug)]
pub struct Solution {
    lemma: Lemma,
    values: Values,
    valuation: OnceLock<Valuation>,
}

#[derive(Clone, Debug)]
pub(crate) enum Values {
    Automata {
        values: Automaton,
        draws: Option<Automaton>,
        base: Option<u32>,
    },
    /// `turns` is 2 in a game with sides, and otherwise 1.
    Cycle {
        sequence: Arc<Sequence>,
        turns: usize,
    },
    Formula(Expression),
    Dynamic {
        dynamic: Dynamic,
        limit: Expression,
        terms: Terms,
    },
    Maximum {
        maximum: Maximum,
        limit: Expression,
    },
    Heaps {
        verified: Verified,
        beginning: OnceLock<Arc<bouton_heaps::Sequence>>,
    },
}

/// An expression with the fields as its first locals, and the valuation that it spells.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub rules: Arc<Rules>,
    pub body: Body,
    pub valuation: Valuation,
}

impl Expression {
    pub fn value(&self, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        let position = Family::default().state(&self.rules, tracks).position;
        match Evaluator::new(&self.rules, budget).value(&self.body.expr, position.fields(), None)? {
            Value::Bool(loses) => Ok(Outcome::Wins.opposite_if(loses).lead()),
            value => value.int().cloned(),
        }
    }
}

/// The measure of a heap from which this one follows.
pub fn heaps_measure(measure: Measure) -> bouton_heaps::Measure {
    if measure == Measure::Grundy { bouton_heaps::Measure::Grundy } else { bouton_heaps::Measure::Outcome }
}

/// The index below `preperiod + period` that stands for `index`, and the count of periods between the two.
fn reduced(index: &UBig, preperiod: u64, period: u64) -> (u64, UBig) {
    match u64::try_from(index) {
        Ok(small) if small < preperiod => (small, UBig::ZERO),
        _ => {
            let (rounds, rest) = (index - preperiod).div_rem(period);
            (preperiod + rest, rounds)
        }
    }
}

impl Solution {
    /// The values must have the tracks that the lemma's family and measure call for.
    pub(crate) fn new(lemma: Lemma, values: Values) -> Self {
        Self { lemma, values, valuation: OnceLock::new() }
    }

    pub fn lemma(&self) -> &Lemma {
        &self.lemma
    }

    /// The automaton of the lost positions, or of the graph of the values.
    pub fn automaton(&self) -> Option<&Automaton> {
        if let Values::Automata { values, .. } = &self.values { Some(values) } else { None }
    }

    /// How a measure repeats, if the solution is periodic. It is the least for a subtraction or take-and-break game.
    pub fn period(&self, measure: Measure) -> Option<Period> {
        match &self.values {
            Values::Automata { .. }
            | Values::Formula(_)
            | Values::Dynamic { .. }
            | Values::Maximum { .. } => None,
            Values::Cycle { sequence, turns } => {
                let period = sequence.values.len() - sequence.preperiod;
                let period = if period % turns == 0 { period / turns } else { period };
                Some(Period::new(sequence.preperiod.div_ceil(*turns) as u64, period as u64))
            }
            Values::Heaps { verified, .. } => verified.least(heaps_measure(measure)),
        }
    }

    /// The claim that says just what the period of a subtraction or take-and-break game does.
    pub(crate) fn period_statement(&self, rules: &Rules, measure: Measure) -> Option<String> {
        let hides_a_name =
            rules.functions.iter().any(|function| ["grundy", "loses", "n"].contains(&&*function.name))
                || rules.params.iter().any(|param| param.name == "n");
        let is_claimed = measure == self.lemma.measure || measure == Measure::Outcome;
        let Period { preperiod, period, saltus } = self
            .period(measure)
            .filter(|_| is_claimed && !hides_a_name && matches!(self.values, Values::Heaps { .. }))?;
        let premise = if preperiod == 0 { String::new() } else { format!("n >= {preperiod} implies ") };
        Some(match (measure, saltus) {
            (Measure::Grundy, 0) => format!("{premise}grundy(n + {period}) == grundy(n)"),
            (Measure::Grundy, _) => format!("{premise}grundy(n + {period}) == grundy(n) + {saltus}"),
            _ => format!("{premise}loses(n + {period}) == loses(n)"),
        })
    }

    /// The lemma's measure of the position with these tracks. An outcome is -1, 0 or 1, and a depth is
    /// as the lemma holds it.
    pub fn value(&self, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        let measure = self.lemma.measure;
        let raw = match &self.values {
            Values::Automata { values, draws, .. } if measure == Measure::Outcome => {
                let is_drawn = || draws.as_ref().is_some_and(|draws| draws.accepts(tracks));
                UBig::from(if values.accepts(tracks) { 0u8 } else { 1 + u8::from(is_drawn()) })
            }
            Values::Automata { values, base, .. } => {
                let image = values.image(tracks, 1, budget).map_err(undecided)?.into_iter().flatten().next();
                let value = image.ok_or_else(|| Error::unknown("the automaton gives a position no value"))?;
                base.filter(|_| !value.is_zero())
                    .map_or(value.clone(), |base| value.ilog(&base.into()).into())
            }
            Values::Cycle { sequence, turns } => {
                let index = &tracks[0] * *turns + tracks.get(1).cloned().unwrap_or_default();
                let (preperiod, period) = (sequence.preperiod, sequence.values.len() - sequence.preperiod);
                sequence.values[reduced(&index, preperiod as u64, period as u64).0 as usize].into()
            }
            Values::Formula(expression) => return expression.value(tracks, budget),
            Values::Maximum { maximum, limit } => return maximum.grundy(limit, tracks, budget),
            Values::Dynamic { dynamic, limit, .. } => {
                let (terms, limit) =
                    (self.terms(&tracks[dynamic.heap], budget)?, limit.value(tracks, budget)?.to_big());
                u8::from(terms.last().is_some_and(|least| *least.as_ibig() <= limit)).into()
            }
            Values::Heaps { verified, beginning } => {
                if beginning.get().is_none() {
                    let _ = beginning.set(verified.values(budget)?);
                }
                let period =
                    self.period(Measure::Grundy).or(self.period(Measure::Outcome)).expect("one was verified");
                let (heap, rounds) = reduced(&tracks[0], period.preperiod, period.period);
                let value =
                    beginning.get().and_then(|values| values.get(heap as usize)).expect("it covers a period");
                let value = rounds * period.saltus + value;
                if measure == Measure::Outcome { value.min(UBig::ONE) } else { value }
            }
        };
        Ok(match measure {
            Measure::Outcome if raw.is_zero() => Outcome::Loses.lead(),
            Measure::Outcome => if raw == 2u8.into() { Outcome::Draws } else { Outcome::Wins }.lead(),
            Measure::Grundy | Measure::Depth => raw.into(),
            Measure::Score => unfolded(&raw),
        })
    }

    /// Under Schwenk's theorem: the terms that add up to a heap, in descending order.
    pub fn terms(&self, heap: &UBig, budget: &Budget) -> Result<Vec<UBig>> {
        let Values::Dynamic { dynamic, terms, .. } = &self.values else { return Ok(Vec::new()) };
        dynamic.written(heap, terms, budget)
    }

    /// The values as formulas, unless they come from a theorem on takes, or from a period too long for that.
    pub fn valuation(&self, budget: &Budget) -> Result<Option<Valuation>> {
        if let Some(valuation) = self.valuation.get() {
            return Ok(Some(valuation.clone()));
        }
        let measure = self.lemma.measure;
        let valuation = match &self.values {
            Values::Automata { values, draws, base } => {
                let accepts = |automaton: &Automaton| automaton.of(Var::first(automaton.arity()));
                match measure {
                    Measure::Outcome => Valuation::Outcome {
                        loses: accepts(values),
                        draws: draws.as_ref().map_or(Formula::FALSE, accepts),
                    },
                    Measure::Grundy => Valuation::Grundy { graph: accepts(values), base: *base },
                    Measure::Score => Valuation::Score { graph: accepts(values) },
                    Measure::Depth => Valuation::Depth { graph: accepts(values) },
                }
            }
            Values::Formula(expression) => expression.valuation.clone(),
            Values::Dynamic { .. } | Values::Maximum { .. } => return Ok(None),
            Values::Cycle { sequence, turns: 1 } => periodic(measure, sequence, Var(0).into(), Var(1)),
            Values::Cycle { sequence, .. } => periodic(measure, sequence, Var(0) * 2 + Var(1), Var(2)),
            Values::Heaps { .. } => {
                let Period { preperiod, period, saltus } =
                    self.period(measure).expect("the lemma's measure repeats");
                if preperiod + period > MOST_PERIODIC_VALUES {
                    return Ok(None);
                }
                // A lost position's -1 becomes 0.
                let value = |heap: u64| Ok(self.value(&[heap.into()], budget)?.to_u64().unwrap_or(0) as u32);
                let values = (0..preperiod + period).map(value).collect::<Result<_>>()?;
                let sequence = Arc::new(Sequence { values, preperiod: preperiod as usize });
                let (heap, value, rounds, rest) = (Var(0), Var(1), Var(2), Var(3));
                let skipped = rounds * period + preperiod;
                let counted = heap
                    .below(preperiod)
                    .choose(rounds.equals(0), heap.at_least(&skipped) & heap.below(&skipped + period));
                let gains = counted
                    & Predicate::Sequence(sequence.clone()).of([heap, rest])
                    & value.equals(rounds * saltus + rest);
                match saltus {
                    0 => periodic(measure, &sequence, heap.into(), value),
                    _ => Valuation::Grundy { graph: Formula::exists([rounds, rest], gains), base: None },
                }
            }
        };
        Ok(Some(self.valuation.get_or_init(|| valuation).clone()))
    }
}

fn periodic(measure: Measure, sequence: &Arc<Sequence>, index: Linear, value: Var) -> Valuation {
    match Valuation::of_graph(measure, Predicate::Sequence(sequence.clone()).of([index, value.into()]), value)
    {
        Valuation::Outcome { loses, .. } if !sequence.values.contains(&2) => {
            Valuation::Outcome { loses, draws: Formula::FALSE }
        }
        valuation => valuation,
    }
}
