//! How many heaps of a range have each Grundy value.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_heaps::{Game, Sequence, find_period};
use bouton_rules::{Builtin, Clause, Expr, Fold, Node, Pattern, Question, Relation, Result, Span};
use bouton_solve::Solver;

use super::spectrum::Tally;

/// A theorem is asked about each value in turn, so they must be small.
const LARGEST_BY_THEOREM: u64 = 255;

pub fn by_theorem(
    solver: &mut dyn Solver,
    (first, last): (u64, u64),
    worth: Duration,
    span: &Span,
    budget: &Budget,
) -> Result<Option<Tally>> {
    let at = |node| Expr { node, span: span.clone() };
    let number = |number: u64| at(Node::Const(number.into()));
    // `count(grundy(n) RELATION nimber for n in first..last)`
    let mut count = |relation, nimber| {
        let value = at(Node::Ask(Question::Grundy, vec![at(Node::Parts(vec![at(Node::Local(0))]))]));
        let test = at(Node::Compare(value.into(), vec![(relation, number(nimber))]));
        let heaps = at(Node::Range(number(first).into(), Some(number(last).into())));
        let items = at(Node::Comprehension(test.into(), vec![Clause::For(Pattern::Name(0), heaps)]));
        let fold = Fold { function: Builtin::Count, items: &items, locals: &[], modulus: None };
        solver.fold_by_theorem(&fold, worth, budget).map(|count| count.and_then(|count| count.to_u64()))
    };
    if count(Relation::Greater, LARGEST_BY_THEOREM)? != Some(0) {
        return Ok(None);
    }
    let (mut tally, mut left) = (Tally::default(), last - first + 1);
    for nimber in 0..=LARGEST_BY_THEOREM {
        let Some(heaps) = count(Relation::Equal, nimber)? else { break };
        tally.add(nimber, heaps, budget)?;
        left -= heaps;
        if left == 0 {
            return Ok(Some(tally));
        }
    }
    Ok(None)
}

pub fn by_heaps(game: &Game, first: u64, last: u64, budget: &Budget) -> Result<Tally> {
    let (mut sequence, mut tally) =
        (Sequence::new(game.clone(), bouton_heaps::Measure::Grundy), Tally::default());
    sequence.extend_to(usize::try_from(last + 1).unwrap_or(usize::MAX), budget)?;
    sequence.values().iter().skip(first as usize).try_for_each(|value| tally.add(value.into(), 1, budget))?;
    Ok(tally)
}

/// The tally of the heaps from `first` to `last`, if the game's values are seen to repeat well before.
pub fn by_period(game: &Game, first: u64, last: u64, budget: &Budget) -> Result<Option<Tally>> {
    let measure = bouton_heaps::Measure::Grundy;
    let Some(verified) = find_period(game, measure, last / 8, budget)? else { return Ok(None) };
    let Some(period) = verified.least(measure).filter(|period| period.saltus == 0) else { return Ok(None) };
    let (sequence, mut tally, mut meter) = (verified.values(budget)?, Tally::default(), budget.meter());
    for heap in 0..period.preperiod + period.period {
        meter.spend(1)?;
        // How many heaps below `end` have their value from this one.
        let below = |end: u64| {
            if heap < period.preperiod {
                u64::from(heap < end)
            } else {
                end.saturating_sub(heap).div_ceil(period.period)
            }
        };
        tally.add(sequence.values().get(heap as usize).into(), below(last + 1) - below(first), budget)?;
    }
    Ok(Some(tally))
}
