//! Formulas for a number, such as a Grundy value.

use bouton_budget::Budget;
use bouton_rules::{Builtin, Result};
use itertools::Itertools;

use super::{Answer, Breadth, Cycle, Sample, Vocabulary, cases, simple_numbers};
use crate::term::{Op, Term};

/// Longer lists of values are better shown as a table.
const MOST_LISTED: usize = 40;

/// A formula, and where it holds.
#[derive(Clone, Debug)]
pub struct Fit {
    pub premise: Term,
    pub formula: Term,
}

impl From<Term> for Fit {
    fn from(formula: Term) -> Self {
        Self { premise: Term::TRUE, formula }
    }
}

/// The shortest formula found that has the sample's values.
pub fn number(sample: &Sample, vocabulary: &Vocabulary, budget: &Budget) -> Result<Option<Fit>> {
    let (points, names) = (&sample.points, &sample.points.names);
    let cycle = Cycle::of(&sample.row);
    let mut terms = simple_numbers(names, vocabulary, Breadth::Wide);
    if let ([n], Some(Cycle { period, .. })) = (&names[..], cycle) {
        let residues = [0, 1, -1].map(|shift| (n + shift).modulo(period as i64));
        let reduced = residues.iter().cartesian_product(1..=period.min(MOST_LISTED) as i64);
        terms.extend(reduced.flat_map(|(residue, by)| [residue.over(by), residue.modulo(by)]));
        terms.sort_by_cached_key(Term::cost);
    }
    if let (Some(base), [_] | [_, _]) = (vocabulary.base(), &names[..]) {
        let joined =
            if names.len() == 1 { names[0].clone() } else { Term::call(Builtin::BitOr, names.clone()) };
        for number in [&joined + 1, joined] {
            let zeros = Term::call(Builtin::Valuation, [number.clone(), base.into()]);
            let parity = Term::apply(Op::DigitSum, [number, base.into()]).modulo(2);
            terms.extend([&zeros + 1, zeros.modulo(2), zeros, &parity + 1, Term::from(2) - &parity, parity]);
        }
    }
    let mut answers = Vec::new();
    for term in &terms {
        budget.check()?;
        let pairs = points.values(term).into_iter().zip(&sample.values).collect_vec();
        let suits = points.marked(&pairs, |(guess, value)| guess == *value);
        if suits.is_full() {
            return Ok(Some(term.clone().into()));
        }
        answers.push(Answer { suits, cost: term.cost() });
    }
    if let [n] = &names[..]
        && let Some(fit) = [0, 1].into_iter().find_map(|slope| listed(n, &sample.row, slope))
    {
        return Ok(Some(fit));
    }
    let Some(mut table) = cases(points, &answers, |_| Vec::new(), vocabulary, budget)? else {
        return Ok(None);
    };
    // The case with the longest condition needs none if it comes last.
    table.sort_by_cached_key(|(when, _)| if *when == Term::TRUE { usize::MAX } else { when.cost() });
    let last = table.pop().map(|(_, index)| terms[index].clone());
    Ok(last.map(|last| {
        table.into_iter().rfold(last, |rest, (when, index)| when.choose(terms[index].clone(), rest)).into()
    }))
}

/// `slope * n` plus an item of a list that repeats.
fn listed(n: &Term, row: &[Option<i64>], slope: i64) -> Option<Fit> {
    let rest = row.iter().zip(0..).map(|(value, n)| value.map(|value| value - slope * n)).collect_vec();
    let cycle = Cycle::of(&rest).filter(|cycle| cycle.period <= MOST_LISTED)?;
    let items = (0..cycle.period).map(|residue| Term::from(rest[cycle.fellow(residue)].unwrap_or(0)));
    let item = Term::apply(
        Op::Index,
        [
            Term::raw(Op::List, items),
            if cycle.period == 1 { 0.into() } else { n.modulo(cycle.period as i64) },
        ],
    );
    let (formula, exceptions) = (n * slope + item, cycle.exceptions(&rest));
    Some(match exceptions.len() {
        0..=2 => {
            let patched = |rest, at: &usize| n.equals(*at as i64).choose(row[*at].unwrap_or(0).into(), rest);
            exceptions.iter().rfold(formula, patched).into()
        }
        3..=16 if exceptions.len() < cycle.start / 2 => {
            Fit { premise: !n.among(exceptions.iter().map(|at| *at as i64)), formula }
        }
        _ => Fit { premise: n.at_least(cycle.start as i64), formula },
    })
}
