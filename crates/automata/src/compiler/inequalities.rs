//! A quick test that linear conditions have no solution in natural numbers, by Fourier-Motzkin elimination.
//!
//! Each derived row is a sum of positive multiples of others, rounded as integers allow, so it holds
//! wherever they do. Rows are dropped when they grow too many or too large, which only weakens the test.

use dashu_int::ops::Gcd;
use itertools::Itertools;

use crate::{Formula, Linear, Var};

const MAX_ROWS: usize = 256;
const MAX_VARS: usize = 32;

/// The constant and then the coefficients of a term that is at most 0.
type Row = Vec<i64>;

/// Whether the linear atoms among `conjuncts` are found to contradict each other.
pub fn contradictory<'a>(conjuncts: impl IntoIterator<Item = &'a Formula>) -> bool {
    let mut terms: Vec<(&Linear, i64)> = Vec::new();
    for conjunct in conjuncts {
        match conjunct {
            Formula::Constant(false) => return true,
            Formula::NonPositive(term) => terms.push((term, 1)),
            Formula::Zero(term) => terms.extend([(&**term, 1), (&**term, -1)]),
            _ => {}
        }
    }
    let vars: Vec<Var> =
        terms.iter().flat_map(|(term, _)| term.vars()).sorted_unstable().dedup().take(MAX_VARS).collect();
    let row = |&(term, sign): &(&Linear, i64)| {
        let mut row = vec![0; 1 + vars.len()];
        row[0] = i64::try_from(term.constant()).ok()?.checked_mul(sign)?;
        for (var, coefficient) in term.terms() {
            row[1 + vars.binary_search(&var).ok()?] = i64::try_from(coefficient).ok()?.checked_mul(sign)?;
        }
        Some(row)
    };
    let mut rows: Vec<Row> = terms.iter().filter_map(row).take(MAX_ROWS).collect();
    let mut columns = (1..=vars.len()).collect_vec();
    loop {
        if rows.iter().any(|row| row[0] > 0 && row[1..].iter().all(|&coefficient| coefficient >= 0)) {
            return true;
        }
        rows.retain(|row| row.iter().any(|&entry| entry > 0));
        let pairs = |&column: &usize| {
            let count = |sign: i64| rows.iter().filter(|row| row[column].signum() == sign).count();
            count(1) * count(-1)
        };
        let Some(cheapest) = columns.iter().map(pairs).position_min() else { return false };
        rows = eliminate(rows, columns.swap_remove(cheapest));
    }
}

fn eliminate(rows: Vec<Row>, column: usize) -> Vec<Row> {
    let (lower, mut rest): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row[column] < 0);
    let pairs = rest.iter().filter(|row| row[column] > 0).cartesian_product(&lower);
    let derived =
        pairs.filter_map(|(upper, lower)| combine(upper, lower, column)).take(MAX_ROWS).collect_vec();
    // An upper bound also meets the lower bound 0.
    rest.iter_mut().for_each(|row| row[column] = 0);
    rest.extend(derived);
    rest.sort_unstable_by(|a, b| a[1..].cmp(&b[1..]).then(b[0].cmp(&a[0])));
    rest.dedup_by(|weaker, stronger| weaker[1..] == stronger[1..]);
    rest.truncate(MAX_ROWS);
    rest
}

fn combine(upper: &Row, lower: &Row, column: usize) -> Option<Row> {
    let entry = |(&high, &low): (&i64, &i64)| {
        low.checked_mul(upper[column])?.checked_sub(high.checked_mul(lower[column])?)
    };
    let mut row: Row = upper.iter().zip(lower).map(entry).collect::<Option<_>>()?;
    let sizes = row[1..].iter().map(|coefficient| coefficient.unsigned_abs()).filter(|&size| size > 0);
    let divisor = i64::try_from(sizes.reduce(Gcd::gcd).unwrap_or(1)).ok()?;
    row[0] = -row[0].checked_neg()?.div_euclid(divisor);
    row[1..].iter_mut().for_each(|coefficient| *coefficient /= divisor);
    Some(row)
}
