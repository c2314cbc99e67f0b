//! Rewrites a formula as a disjunction of blocks `∃ bound. conjunct ∧ conjunct ∧ …` that compile well.
//!
//! Quantifiers and conjunctions are flattened, the arguments of predicates become variables, a bound
//! variable that an equation defines is replaced, wide disjunctions are split into cases, and inequalities
//! that the others imply are dropped. Each step keeps the meaning.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Not;

use bouton_budget::Budget;
use dashu_int::ops::UnsignedAbs;
use itertools::Itertools;

use super::inequalities::contradictory;
use crate::{Compare, Formula, Linear, Result, Var};

/// The most cases that one formula is split into.
const MAX_CASES: usize = 600;
/// An equation with larger coefficients would make the atoms that it is put into larger than itself.
const MAX_SUBSTITUTED: u8 = 4;
/// Beyond this many conjuncts, looking for implied ones costs more than it saves.
const MAX_PRUNED: usize = 48;

#[derive(Clone)]
pub struct Block {
    pub bound: BTreeSet<Var>,
    pub conjuncts: Vec<Formula>,
    unused: Var,
}

impl Block {
    /// Blocks whose disjunction is `formula`.
    pub fn cases(formula: &Formula, budget: &Budget) -> Result<Vec<Self>> {
        let empty = Self { bound: BTreeSet::new(), conjuncts: Vec::new(), unused: formula.unused_var() };
        let mut open = VecDeque::from_iter(empty.and(formula, budget)?);
        let mut done = Vec::new();
        while let Some(block) = open.pop_front() {
            match block.split(MAX_CASES.saturating_sub(open.len() + done.len()), budget)? {
                Some(cases) => open.extend(cases),
                None => done.push(block.without_quotients().pruned()),
            }
        }
        Ok(done)
    }

    /// This block with one more conjunct, simplified. `None` if that is found to be false.
    fn and(mut self, formula: &Formula, budget: &Budget) -> Result<Option<Self>> {
        self.add(formula);
        loop {
            budget.check()?;
            let Some((var, value)) = self.definition() else { break };
            self.bound.remove(&var);
            let natural = (&value).at_least(0);
            let values = BTreeMap::from([(var, value)]);
            for conjunct in std::mem::take(&mut self.conjuncts) {
                let mentioned = conjunct.free_vars().contains(&var);
                self.add(&if mentioned { conjunct.substitute(&values) } else { conjunct });
            }
            self.add(&natural);
        }
        Ok((!contradictory(&self.conjuncts)).then_some(self))
    }

    fn fresh(&mut self) -> Var {
        self.unused.0 += 1;
        Var(self.unused.0 - 1)
    }

    fn add(&mut self, formula: &Formula) {
        match formula {
            Formula::Constant(true) => {}
            Formula::All(parts) => parts.iter().for_each(|part| self.add(part)),
            Formula::Exists(vars, body) => {
                let fresh = vars.iter().map(|_| self.fresh()).collect_vec();
                self.bound.extend(&fresh);
                self.add(
                    &body.substitute(&vars.iter().copied().zip(fresh.iter().map(Linear::from)).collect()),
                );
            }
            Formula::Holds(..) if has_compound_argument(formula) => {
                let named = self.with_named_arguments(formula, false);
                self.add(&named);
            }
            Formula::Not(atom) if has_compound_argument(atom) => {
                let Formula::Holds(_, arguments) = &**atom else { return };
                let negative = arguments.iter().map(|argument| argument.below(0));
                let named = self.with_named_arguments(atom, true);
                self.add(&Formula::any(negative.chain([named])));
            }
            Formula::NonPositive(term) => {
                let opposite = (&**term).at_least(0);
                match self.conjuncts.iter().take(MAX_PRUNED).position(|conjunct| *conjunct == opposite) {
                    Some(at) => self.conjuncts[at] = (&**term).equals(0),
                    None => self.keep(formula),
                }
            }
            _ => self.keep(formula),
        }
    }

    fn keep(&mut self, conjunct: &Formula) {
        if !self.conjuncts.iter().take(MAX_PRUNED).contains(conjunct) {
            self.conjuncts.push(conjunct.clone());
        }
    }

    /// `∃ z. z = argument ∧ predicate(z)`, with the predicate perhaps `negated`.
    fn with_named_arguments(&mut self, atom: &Formula, negated: bool) -> Formula {
        let Formula::Holds(predicate, arguments) = atom else { return atom.clone().negated_if(negated) };
        let (mut fresh, mut conjuncts) = (Vec::new(), Vec::new());
        let name = |argument: &Linear| {
            argument.as_var().unwrap_or_else(|| {
                let var = self.fresh();
                fresh.push(var);
                conjuncts.push(var.equals(argument));
                var
            })
        };
        let named = predicate.clone().of(arguments.iter().map(name)).negated_if(negated);
        Formula::exists(fresh, Formula::all(conjuncts) & named)
    }

    /// A bound variable, and the term that an equation says it is.
    fn definition(&self) -> Option<(Var, Linear)> {
        let mut arguments = BTreeSet::new();
        self.conjuncts.iter().for_each(|conjunct| collect_arguments(conjunct, &mut arguments));
        let small =
            |term: &Linear| term.terms().all(|(_, factor)| factor.unsigned_abs() <= MAX_SUBSTITUTED.into());
        let equations = self.conjuncts.iter().filter_map(|conjunct| match conjunct {
            Formula::Zero(term) if small(term) => Some(&**term),
            _ => None,
        });
        let solved = equations.flat_map(|term| {
            let units = term
                .terms()
                .filter(|(var, factor)| self.bound.contains(var) && factor.unsigned_abs().is_one());
            units.map(move |(var, factor)| (var, var - term * factor.clone()))
        });
        solved
            .filter(|(var, value)| value.as_var().is_some() || !arguments.contains(var))
            .min_by_key(|(var, value)| (value.terms().len(), std::cmp::Reverse(*var)))
    }

    /// The cases of a wide disjunction, if there is `room` for them: one with predicates, which are dearest
    /// to leave whole, or else the one with the fewest.
    fn split(&self, room: usize, budget: &Budget) -> Result<Option<Vec<Self>>> {
        let mut best: Option<((bool, usize), Vec<Self>)> = None;
        for (at, conjunct) in self.conjuncts.iter().enumerate().take(MAX_PRUNED) {
            let Formula::Not(negated) = conjunct else { continue };
            let Formula::All(denials) = &**negated else { continue };
            let vars = conjunct.free_vars();
            let narrow = vars.len() <= if has_predicate(conjunct) { 1 } else { 2 };
            if narrow
                || denials.iter().all(is_order)
                || vars.is_disjoint(&self.bound)
                || denials.len() > MAX_CASES
            {
                continue;
            }
            let mut rest = self.clone();
            rest.conjuncts.remove(at);
            let cases = denials.iter().map(|denial| rest.clone().and(&!denial.clone(), budget));
            let cases: Vec<Self> = cases.flatten_ok().try_collect()?;
            if cases.len() <= 1 {
                return Ok(Some(cases));
            }
            let rank = (!has_predicate(conjunct), cases.len());
            if cases.len() <= room && best.as_ref().is_none_or(|(best, _)| rank < *best) {
                best = Some((rank, cases));
            }
        }
        Ok(best.map(|(_, cases)| cases))
    }

    /// A bound variable that occurs in just one equation says only that the rest is a multiple, of one sign.
    fn without_quotients(mut self) -> Self {
        let occurrences = self.conjuncts.iter().flat_map(Formula::free_vars).counts();
        for at in 0..self.conjuncts.len() {
            let Formula::Zero(term) = self.conjuncts[at].clone() else { continue };
            let alone = term.terms().filter(|(var, _)| self.bound.contains(var) && occurrences[var] == 1);
            if let Some((quotient, factor)) = alone.max_by_key(|(_, factor)| factor.unsigned_abs()) {
                let rest = (quotient * factor.clone() - &*term) * factor.signum();
                self.conjuncts[at] = Formula::multiple(&rest, factor.unsigned_abs());
                self.conjuncts.push(rest.at_least(0));
            }
        }
        self
    }

    /// Without the inequalities that the other conjuncts imply, and with simpler conditions for those that
    /// only rule out a corner. The widest go first.
    fn pruned(mut self) -> Self {
        if self.conjuncts.len() > MAX_PRUNED {
            return self;
        }
        let inequalities = self.conjuncts.iter().filter_map(|conjunct| match conjunct {
            Formula::NonPositive(term) => Some((term.terms().len(), conjunct.clone())),
            _ => None,
        });
        for (_, inequality) in inequalities.sorted_by_cached_key(|(width, _)| *width).rev() {
            let others = self.conjuncts.iter().filter(|conjunct| **conjunct != inequality);
            if contradictory(others.chain([&!inequality.clone()])) {
                self.conjuncts.retain(|conjunct| *conjunct != inequality);
            } else if let Some(simpler) = self.corner(&inequality) {
                self.conjuncts.retain(|conjunct| *conjunct != inequality);
                self.conjuncts.push(simpler);
            }
        }
        self
    }

    /// Where a wide inequality fails just when some comparisons are all equalities, as `x + y < a + b` does
    /// given `x ≤ a` and `y ≤ b`: the condition that one of those is strict.
    fn corner(&self, inequality: &Formula) -> Option<Formula> {
        let Formula::NonPositive(term) = inequality else { return None };
        let others = self.conjuncts.iter().filter(|conjunct| *conjunct != inequality).collect_vec();
        let excluded = |more: &[&Formula]| contradictory(others.iter().chain(more).copied());
        if term.terms().len() <= 2 || !excluded(&[&(&**term).above(1)]) {
            return None;
        }
        let fails = !inequality.clone();
        let strict = others.iter().filter(|conjunct| is_order(conjunct)).filter_map(|order| match order {
            Formula::NonPositive(term) => Some((&**term).below(0)),
            _ => None,
        });
        let strict = strict.filter(|strict| excluded(&[&fails, strict])).collect_vec();
        let tight = strict.iter().cloned().map(Not::not).collect_vec();
        excluded(&tight.iter().chain([inequality]).collect_vec()).then(|| Formula::any(strict))
    }
}

/// Whether this applies a predicate to anything but variables.
pub fn has_compound_argument(formula: &Formula) -> bool {
    matches!(formula, Formula::Holds(_, arguments) if arguments.iter().any(|term| term.as_var().is_none()))
}

/// Whether this is `x ≤ y` or `x < y`, which take three states in any numeration.
pub fn is_order(formula: &Formula) -> bool {
    let Formula::NonPositive(term) = formula else { return false };
    let factors = term.terms().map(|(_, factor)| i8::try_from(factor).ok()).collect_tuple();
    matches!(
        (factors, u8::try_from(term.constant())),
        (Some((Some(1), Some(-1)) | (Some(-1), Some(1))), Ok(0 | 1))
    )
}

fn has_predicate(formula: &Formula) -> bool {
    matches!(formula, Formula::Holds(..)) || formula.parts().iter().any(has_predicate)
}

/// Finds the variables that are cheaper kept than replaced by a term.
fn collect_arguments(formula: &Formula, found: &mut BTreeSet<Var>) {
    match formula {
        Formula::Holds(..) | Formula::Surd(..) | Formula::Exists(..) => found.extend(formula.free_vars()),
        _ => formula.parts().iter().for_each(|part| collect_arguments(part, found)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Blocks that hide a contradiction are scarce, so the wrong step is caught by what it fails to simplify.
    #[test]
    fn implied_inequalities_go_and_corners_become_comparisons() {
        let [x, y, a, b] = [0, 1, 2, 3].map(Var);
        let formula = x.at_most(a) & y.at_most(b) & x.at_most(a + b) & (x + y).below(a + b);
        let [block] = &Block::cases(&formula, &Budget::new()).unwrap()[..] else { panic!("one case") };
        assert_eq!(block.conjuncts, [x.at_most(a), y.at_most(b), x.below(a) | y.below(b)]);
    }
}
