//! A short table of cases: a few answers that between them suit every point, and when to use each.

use bouton_budget::Budget;
use bouton_rules::Result;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{Breadth, Cycle, Vocabulary, condition};
use crate::term::{Points, Term};

const MOST_CASES: usize = 8;
const MOST_COST: usize = 50;

/// A possible answer, and the points at which it is right.
pub struct Answer {
    pub suits: FixedBitSet,
    pub cost: usize,
}

/// The indexes of the chosen answers, each with a condition under which it is right. The last is `true` if that
/// answer is right wherever no other condition holds and there is no short way to say more. `clues` gives
/// conditions that may well say when the answer with an index is right, the likeliest first.
pub fn cases(
    points: &Points,
    answers: &[Answer],
    clues: impl Fn(usize) -> Vec<Term>,
    vocabulary: &Vocabulary,
    budget: &Budget,
) -> Result<Option<Vec<(Term, usize)>>> {
    let everywhere = points.where_true(&Term::TRUE);
    let Some(chosen) = covering(answers, &everywhere) else { return Ok(None) };
    let (mut table, mut open) = (Vec::new(), everywhere.clone());
    for (rank, &index) in chosen.iter().enumerate() {
        let answer = &answers[index];
        let wrong = &everywhere ^ &answer.suits;
        let only = chosen[rank + 1..]
            .iter()
            .fold(open.clone(), |only, later| &only ^ &(&only & &answers[*later].suits));
        if only.is_clear() {
            continue;
        }
        let clues = clues(index);
        let is_exact = |clue: &Term| clue.cost() <= MOST_COST && points.where_true(clue) == answer.suits;
        let exact = [Term::TRUE].into_iter().chain(clues.first().cloned()).find(is_exact);
        // Where the game is periodic, anything but residues would be a coincidence.
        let breadth = if vocabulary.cycle.is_some() { Breadth::Single } else { Breadth::Familiar };
        let vocabulary = Vocabulary { conditions: clues, ..vocabulary.clone() };
        let search = |yes, most| condition(points, [yes, &wrong], &vocabulary, (breadth, most), budget);
        let when = match exact {
            Some(exact) => Some(exact),
            None => {
                // A condition that says just when the answer is right is the natural one, unless it is much longer.
                let enough = search(&only, MOST_COST)?;
                let found =
                    search(&answer.suits, enough.as_ref().map_or(0, |enough| enough.cost() + 4))?.or(enough);
                let listed = vocabulary.cycle.and_then(|cycle| by_residues(points, [&only, &wrong], cycle));
                found.into_iter().chain(listed).min_by_key(Term::cost)
            }
        };
        let Some(when) = when.or((rank + 1 == chosen.len()).then_some(Term::TRUE)) else { return Ok(None) };
        open.difference_with(&points.where_true(&when));
        table.push((when, index));
    }
    Ok(Some(table))
}

/// The condition as a list of residues, where the points are values of one name.
fn by_residues(points: &Points, [yes, no]: [&FixedBitSet; 2], cycle: Cycle) -> Option<Term> {
    let [name] = &points.names[..] else { return None };
    let mut row = vec![None; cycle.start + cycle.period];
    for (point, value) in points.values(name).into_iter().enumerate() {
        if let Some(mark) = usize::try_from(value).ok().and_then(|value| row.get_mut(value)) {
            *mark = (yes[point] || no[point]).then(|| yes[point]);
        }
    }
    Some(cycle.condition(name, &row)).filter(|listed| listed.cost() <= 3 * MOST_COST)
}

/// A few answers that suit every point, in the order in which they were given.
fn covering(answers: &[Answer], everywhere: &FixedBitSet) -> Option<Vec<usize>> {
    let (mut chosen, mut open) = (Vec::new(), everywhere.clone());
    while !open.is_clear() {
        let left = open.count_ones(..);
        let worth = |answer: &Answer| {
            let covered = answer.suits.intersection_count(&open);
            (covered << 12) * if covered == left { 2 } else { 1 } / (answer.cost + 20)
        };
        let best = answers.iter().position_min_by_key(|answer| std::cmp::Reverse(worth(answer)))?;
        if answers[best].suits.is_disjoint(&open) || chosen.len() == MOST_CASES {
            return None;
        }
        open.difference_with(&answers[best].suits);
        chosen.push(best);
    }
    Some(chosen.into_iter().sorted_unstable().collect())
}
