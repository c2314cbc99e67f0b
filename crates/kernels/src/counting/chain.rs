//! Recognises loops that run over `low <= a <= b <= c <= high`, or the same with `<`, however they say so.

use std::ops::RangeInclusive;

use bouton_rules::{Clause, Expr, Int, Node, Operator, Pattern, Relation, Slot};
use itertools::Itertools;

use super::draws::Draw;
use super::question::Group;
use crate::comprehension::Constants;

/// The most names in a chain, since closing their bounds takes cubic time.
const MOST_NAMES: usize = 64;

/// The range and the draw, if the group's parts are its names and they form such a chain.
pub fn chain(group: &Group, constants: &mut Constants) -> Option<(RangeInclusive<Int>, Draw)> {
    let slots =
        group.parts.iter().map(|part| if let Node::Local(slot) = part.node { Some(slot) } else { None });
    let slots: Vec<Slot> = slots.collect::<Option<_>>()?;
    let count = slots.len();
    if !slots.iter().all_unique() || !(1..=MOST_NAMES).contains(&count) {
        return None;
    }
    // `least[i][j]` bounds name i minus name j from below. The name after the last is the number 0.
    let mut least: Vec<Vec<Option<Int>>> = vec![vec![None; count + 1]; count + 1];
    let mut require = |(large, above): &(usize, Int), (small, below): &(usize, Int), gap: i64| {
        least[*large][*small] = least[*large][*small].take().max(Some(&(below - above) + &gap.into()));
    };
    for clause in &group.clauses {
        match (clause, &clause.expr().node) {
            (Clause::For(Pattern::Name(slot), _), Node::Range(low, Some(high))) => {
                let name = (slots.iter().position(|other| other == slot)?, Int::ZERO);
                require(&name, &offset(low, &slots, constants)?, 0);
                require(&offset(high, &slots, constants)?, &name, 0);
            }
            (Clause::If(_), Node::Compare(first, links)) => {
                let mut left = offset(first, &slots, constants)?;
                for (relation, right) in links {
                    let right = offset(right, &slots, constants)?;
                    match relation {
                        Relation::Less | Relation::AtMost => {
                            require(&right, &left, (*relation == Relation::Less).into())
                        }
                        Relation::Greater | Relation::AtLeast => {
                            require(&left, &right, (*relation == Relation::Greater).into())
                        }
                        _ => return None,
                    }
                    left = right;
                }
            }
            _ => return None,
        }
    }
    (0..=count).for_each(|name| require(&(name, Int::ZERO), &(name, Int::ZERO), 0));
    for (via, i, j) in itertools::iproduct!(0..=count, 0..=count, 0..=count) {
        let through = least[i][via].as_ref().zip(least[via][j].as_ref()).map(|(a, b)| a + b);
        least[i][j] = least[i][j].take().max(through);
    }
    let least: Vec<Vec<Int>> =
        least.into_iter().map(|row| row.into_iter().collect()).collect::<Option<_>>()?;
    let order = (0..count)
        .sorted_by_cached_key(|&name| least[name][..count].iter().filter(|gap| !gap.is_negative()).count())
        .collect_vec();
    let (low, high) = (least[order[0]][count].clone(), -&least[count][order[count - 1]]);
    let gap =
        order.get(1).map_or(Some(0), |&second| least[second][order[0]].to_u64().filter(|&gap| gap < 2))?;
    // The loops are that chain if every difference has the least value that it has in the chain.
    let gaps = |places: usize| Int::from(places as u64 * gap);
    let (bottom, top) = (|place| &low + &gaps(place), |place: usize| &high - &gaps(count - 1 - place));
    let agrees = order.iter().enumerate().all(|(i, &name)| {
        let pair = |(j, &other): (usize, &usize)| {
            least[name][other] == if i >= j { gaps(i - j) } else { &bottom(i) - &top(j) }
        };
        least[name][count] == bottom(i)
            && least[count][name] == -&top(i)
            && order.iter().enumerate().all(pair)
    });
    let draw = if gap == 0 { Draw::Multiset(count as u64) } else { Draw::Subset(count as u64) };
    (agrees && least[count][count].is_zero()).then_some((low..=high, draw))
}

/// An expression as one of the names, or the name for 0, plus a number.
fn offset(expr: &Expr, slots: &[Slot], constants: &mut Constants) -> Option<(usize, Int)> {
    if let Some(number) = constants.number(expr) {
        return Some((slots.len(), number));
    }
    match &expr.node {
        Node::Local(slot) => Some((slots.iter().position(|other| other == slot)?, Int::ZERO)),
        Node::Arithmetic(operator @ (Operator::Add | Operator::Subtract), left, right) => {
            let ((a, x), (b, y)) = (offset(left, slots, constants)?, offset(right, slots, constants)?);
            match operator {
                Operator::Add => (a.max(b) == slots.len()).then(|| (a.min(b), &x + &y)),
                _ => (b == slots.len()).then(|| (a, &x - &y)),
            }
        }
        _ => None,
    }
}
