//! Folds over ranges of any size, as weighted walks through an automaton.

use std::ops::RangeInclusive;

use bouton_automata::{Compare, Formula, Linear, Operation, Predicate, Tally, Var};
use bouton_budget::Budget;
use bouton_logic::{
    Branch, Known, Term, Translation, Want, fold_items, fold_value, needed_numeration, undecided,
};
use bouton_rules::{Builtin, Error, Fold, Result, Value};
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::Prover;
use crate::prover::Hints;

/// The most items in a list or a set that is built from an automaton.
const MOST_ITEMS: usize = 100_000;

fn is_by_items(function: Builtin) -> bool {
    use Builtin::*;
    matches!(function, Count | Len | Sum | Min | Max | Xor | List | Set | Sorted)
}

/// Takes out of a conjunction the bounds on single variables, if each of `vars` has an upper one. A box
/// costs a walk next to nothing, while its constants would multiply the states of an automaton.
fn boxed(guard: &Formula, vars: &[Var]) -> Option<(Formula, Vec<RangeInclusive<UBig>>)> {
    let parts = if let Formula::All(parts) = guard { &parts[..] } else { std::slice::from_ref(guard) };
    let comparisons = || {
        parts.iter().filter_map(|part| if let Formula::NonPositive(term) = part { Some(term) } else { None })
    };
    let (mut lows, mut highs) = (vec![IBig::ZERO; vars.len()], vec![None::<IBig>; vars.len()]);
    let track = |var: Var| vars.iter().position(|own| *own == var);
    for term in comparisons().cycle().take(comparisons().count() * vars.len()) {
        for (var, coefficient) in term.terms() {
            // The most that the other variables can take away bounds this one.
            let mut others = term.terms().filter(|(other, factor)| *other != var && **factor < IBig::ZERO);
            let slack = others.try_fold(-term.constant(), |slack, (other, factor)| {
                Some(slack - factor * highs[track(other)?].as_ref()?)
            });
            match slack {
                Some(slack) if *coefficient > IBig::ZERO => {
                    let high = if slack < IBig::ZERO { -IBig::ONE } else { slack / coefficient };
                    highs[track(var)?] = highs[track(var)?].take().into_iter().chain([high]).min();
                }
                _ if term.vars().len() == 1 => {
                    lows[track(var)?] = term.constant().max(&lows[track(var)?]).clone()
                }
                _ => {}
            }
        }
    }
    let range = |(low, high): (IBig, Option<IBig>)| Some(low.unsigned_abs()..=high?.try_into().ok()?);
    let rest =
        parts.iter().filter(|part| !matches!(part, Formula::NonPositive(term) if term.vars().len() == 1));
    Some((Formula::all(rest.cloned()), lows.into_iter().zip(highs).map(range).collect::<Option<_>>()?))
}

/// The same, where a remainder whose divisor has turned out to be constant is one that automata read.
fn with_moduli(formula: &Formula) -> Formula {
    let parts = || Formula::all(formula.parts().iter().map(with_moduli));
    match formula {
        Formula::Holds(Predicate::Result(Operation::Remainder), terms)
            if let [number, divisor, rest] = &terms[..]
                && let Some(modulus) = divisor.as_constant().filter(|divisor| **divisor > IBig::ZERO) =>
        {
            let is_in_range = number.at_least(0) & rest.at_least(0) & rest.below(divisor);
            is_in_range & Formula::multiple(number - rest, modulus.unsigned_abs())
        }
        Formula::Not(_) => !parts(),
        Formula::All(_) => parts(),
        Formula::Exists(vars, _) => Formula::exists(vars.iter().copied(), parts()),
        Formula::Iff(sides) => with_moduli(&sides[0]).iff(with_moduli(&sides[1])),
        _ => formula.clone(),
    }
}

impl Prover {
    /// The value of a fold. With `search`, it looks for the solutions that it needs.
    pub(crate) fn fold(&mut self, fold: &Fold, search: bool, budget: &Budget) -> Result<Value> {
        let (rules, mut asked) = (self.rules.clone(), Vec::new());
        let translate = if is_by_items(fold.function) { fold_items } else { fold_value };
        let cells = loop {
            let known = Known { valuations: &self.theory.valuations(budget)?, totals: &[] };
            let Translation { result, doubt, obstacle, wants, .. } = translate(&rules, fold, known, budget)?;
            let doubt = with_moduli(&doubt);
            match wants.first() {
                // With no items, the translation failed for a reason that no solution would remove.
                Some(Want::Solution(topics)) if search && !result.is_empty() => {
                    let numeration = result.iter().find_map(|cell| needed_numeration(&cell.guard));
                    // An error in the rules at a position that the fold may never ask about is no fault of the fold's.
                    let hints =
                        |_: &mut Self, _: &_| Hints { numeration: numeration.clone(), ..Hints::default() };
                    self.solve_one_of(topics, &mut asked, hints, budget)
                        .map_err(|error| Error::unknown(error.message()))?;
                }
                _ if obstacle.is_some() || self.theory.decider().is_satisfiable(&doubt, budget)? => {
                    return Err(obstacle.unwrap_or_else(|| Error::unknown("an item may raise an error")));
                }
                _ => {
                    break result
                        .into_iter()
                        .map(|cell| Branch { guard: with_moduli(&cell.guard), ..cell })
                        .collect_vec();
                }
            }
        };
        let unfit = || Error::unknown("the items are not of the kind that this function takes");
        Ok(match fold.function {
            Builtin::Count | Builtin::Len => {
                let counted = cells.iter().filter(|cell| {
                    fold.function == Builtin::Len || cell.item != Term::Fixed(Value::Bool(false))
                });
                counted
                    .map(|cell| Ok(self.tally(cell, &0.into(), budget)?.count))
                    .sum::<Result<UBig>>()?
                    .into()
            }
            Builtin::Sum | Builtin::Min | Builtin::Max => {
                let tally = |cell: &Branch<Term>| {
                    if let Term::Number(term) = &cell.item {
                        self.tally(cell, term, budget)
                    } else {
                        Err(unfit())
                    }
                };
                let tallies = cells.iter().map(tally).collect::<Result<Vec<_>>>()?.into_iter();
                let value = match fold.function {
                    Builtin::Sum => Some(tallies.map(|tally| tally.sum).sum()),
                    Builtin::Min => tallies.filter_map(|tally| tally.min).min(),
                    _ => tallies.filter_map(|tally| tally.max).max(),
                };
                let name: &str = fold.function.into();
                value.ok_or_else(|| Error::input(format!("`{name}` has no items to choose from")))?.into()
            }
            Builtin::Xor => {
                let mut total = UBig::ZERO;
                for cell in &cells {
                    let Term::Number(term) = &cell.item else { return Err(unfit()) };
                    total ^= self.xor(cell, term, budget)?;
                }
                total.into()
            }
            function => {
                let mut rows = Vec::new();
                for cell in &cells {
                    rows.extend(self.rows(cell, budget)?);
                }
                let mut items = rows.into_iter().sorted_unstable().map(|(_, item)| item);
                match function {
                    Builtin::List => Value::list(items),
                    Builtin::Set => Value::set(items),
                    Builtin::Sorted => Value::list(items.sorted_unstable()),
                    _ => items.next().ok_or_else(unfit)?,
                }
            }
        })
    }

    fn tally(&mut self, cell: &Branch<Term>, term: &Linear, budget: &Budget) -> Result<Tally> {
        let (guard, ranges) = boxed(&cell.guard, &cell.bound)
            .map_or((cell.guard.clone(), None), |(guard, ranges)| (guard, Some(ranges)));
        let by_track = term.substitute(
            &cell.bound.iter().copied().zip(Var::first(cell.bound.len()).iter().map(Linear::from)).collect(),
        );
        let tally = self
            .theory
            .decider()
            .compile(&guard, &cell.bound, budget)?
            .tally(&by_track, ranges.as_deref(), budget)
            .map_err(undecided)?;
        tally.ok_or_else(|| Error::unknown("the items have no end"))
    }

    /// A bit of the xor is set if an odd count of the items have it.
    fn xor(&mut self, cell: &Branch<Term>, term: &Linear, budget: &Budget) -> Result<UBig> {
        let Tally { min, max, .. } = self.tally(cell, term, budget)?;
        UBig::try_from(min.unwrap_or_default()).map_err(|_| Error::unknown("an item is negative"))?;
        // An automaton for one bit would have to remember all the digits after it, so the bit is a track in the box.
        let (bit, mut total) = (
            cell.bound.iter().fold(cell.guard.unused_var(), |unused, var| unused.max(Var(var.0 + 1))),
            UBig::ZERO,
        );
        let has_bit = cell.guard.clone() & Predicate::BitAnd.of([term.clone(), bit.into(), bit.into()]);
        for place in (0..max.unwrap_or_default().bit_len()).map(|bit| UBig::ONE << bit) {
            let guard = has_bit.clone() & bit.at_least(place.clone()) & bit.at_most(place.clone());
            let cell = Branch { bound: [&cell.bound[..], &[bit]].concat(), guard, item: cell.item.clone() };
            total += self.tally(&cell, &0.into(), budget)?.count % 2u8 * place;
        }
        Ok(total)
    }

    /// Each choice with its item.
    fn rows(&mut self, cell: &Branch<Term>, budget: &Budget) -> Result<Vec<(Vec<UBig>, Value)>> {
        let choices = self.theory.decider().compile(&cell.guard, &cell.bound, budget)?;
        let Some(choices) = choices.all_members(MOST_ITEMS, budget).map_err(undecided)? else {
            return Err(Error::unknown("the items are too many to list"));
        };
        let row = |choice: Vec<UBig>| {
            let value_of = |var| {
                cell.bound
                    .iter()
                    .position(|own| *own == var)
                    .map_or(IBig::ZERO, |track| choice[track].clone().into())
            };
            let item = cell.item.value(&value_of);
            (choice, item)
        };
        Ok(choices.into_iter().map(row).collect())
    }
}
