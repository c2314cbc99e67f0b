//! Rows of values that end by repeating, as residues with their exceptions.

use bouton_rules::Relation;
use itertools::Itertools;

use crate::term::{Op, Points, Term};

/// From `start` on, each value equals the one `period` later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub start: usize,
    pub period: usize,
}

impl Cycle {
    /// The least period that the second half of the row shows at least twice, and where it begins.
    pub fn of<T: PartialEq>(row: &[T]) -> Option<Self> {
        (1..=row.len() / 4).find_map(|period| {
            let start =
                (0..row.len() - period).rev().find(|n| row[*n] != row[n + period]).map_or(0, |n| n + 1);
            (start <= row.len() / 2).then_some(Self { start, period })
        })
    }

    /// The least number in the repeating part that is congruent to `n`.
    pub fn fellow(self, n: usize) -> usize {
        self.start + (n + self.period - self.start % self.period) % self.period
    }

    /// Where the row differs from its repeating part continued backwards. Gaps in the row differ from nothing.
    pub fn exceptions<T: PartialEq>(self, row: &[Option<T>]) -> Vec<usize> {
        (0..self.start).filter(|n| row[*n].is_some() && row[*n] != row[self.fellow(*n)]).collect()
    }

    /// The shortest condition on `n` that is true where the row is.
    pub fn condition(self, n: &Term, row: &[Option<bool>]) -> Term {
        let residues = (0..self.period).map(|residue| row[self.fellow(residue)]).collect_vec();
        let pattern = match self.period {
            1 => Term::Truth(residues[0] == Some(true)),
            period => listed(&n.modulo(period as i64), n, &residues, Some(period)),
        };
        let unlike = row[..self.start]
            .iter()
            .zip(Points::new(std::slice::from_ref(n), (0..self.start as i64).map(|n| [n])).values(&pattern));
        let exceptions =
            unlike.positions(|(own, usual)| own.is_some_and(|own| i64::from(own) != usual)).collect_vec();
        let being = |truth: bool| {
            let marks = (0..self.start).map(|n| row[n].map(|own| own == truth && exceptions.contains(&n)));
            listed(n, n, &marks.collect_vec(), None)
        };
        let patched = being(true) | (pattern.clone() & !being(false));
        let from = exceptions.iter().rfind(|n| row[**n] == Some(false)).map_or(0, |last| last + 1);
        let early = (0..self.start).map(|n| row[n].filter(|own| !own || n < from || exceptions.contains(&n)));
        let is_late = if from == 0 { Term::TRUE } else { n.at_least(from as i64) };
        let split = listed(n, n, &early.collect_vec(), None) | (is_late & pattern);
        std::cmp::min_by_key(patched, split, Term::cost)
    }
}

/// A condition that `index` is one of those marked true, perhaps with the help of a small modulus of `n`.
/// `index` is below `period` if there is one, and otherwise all that follows the marks is false.
fn listed(index: &Term, n: &Term, marks: &[Option<bool>], period: Option<usize>) -> Term {
    let sieved = |modulus: usize| {
        let classes = marks
            .iter()
            .positions(|mark| *mark == Some(true))
            .map(|at| at % modulus)
            .sorted_unstable()
            .dedup()
            .collect_vec();
        let left =
            marks.iter().enumerate().map(|(at, mark)| mark.filter(|_| classes.contains(&(at % modulus))));
        let sieve = n.modulo(modulus as i64).among(classes.iter().map(|class| *class as i64));
        let sieve = if classes.len() == modulus { Term::TRUE } else { sieve };
        sieve & in_runs(index, &left.collect_vec(), period.is_some())
    };
    let moduli =
        (1..=12).filter(|modulus| period.is_none_or(|period| period % modulus == 0 && period > *modulus));
    // A plain list is the familiar form, so it is kept unless it is long.
    let options = moduli.map(sieved).enumerate();
    options
        .min_by_key(|(rank, term)| term.cost() + if *rank == 0 { 0 } else { 12 })
        .map_or(Term::FALSE, |(_, term)| term)
}

fn in_runs(index: &Term, marks: &[Option<bool>], is_bounded: bool) -> Term {
    let known = marks.iter().zip(0_i64..).filter_map(|(mark, at)| Some((at, (*mark)?))).collect_vec();
    let runs = |truth: bool| known.chunk_by(|one, next| one.1 == next.1).filter(move |run| run[0].1 == truth);
    let items = |truth: bool| {
        let of_run = |run: &[(i64, bool)]| match run {
            [first, _, _, .., last] => vec![Term::range(first.0.into(), last.0.into())],
            _ => run.iter().map(|(at, _)| Term::from(*at)).collect(),
        };
        Term::raw(Op::Set, runs(truth).flat_map(of_run))
    };
    match runs(true).collect_vec()[..] {
        [[first, .., last]] if *first == known[0] && (last.0 > 1 || !is_bounded) => index.at_most(last.0),
        [[first, _, .., last]] if is_bounded && Some(last) == known.last() => index.at_least(first.0),
        _ if is_bounded && items(false).cost() + 4 < items(true).cost() => {
            !index.is(Relation::In, items(false))
        }
        _ => index.is(Relation::In, items(true)),
    }
}
