//! The meaning of a formula, by trying values. Nothing here uses the compiler or a numeration.

use bouton_automata::{Formula, Linear, Predicate, Var};
use itertools::Itertools;

use crate::big;

/// Quantified variables are tried below this, so a formula must bound them itself.
pub const QUANTIFIED_BELOW: i128 = 9;

pub fn value(term: &Linear, values: &[i128]) -> i128 {
    term.value(|var| values[var.0 as usize].into()).try_into().unwrap()
}

pub fn holds(formula: &Formula, values: &[i128]) -> bool {
    match formula {
        Formula::Constant(truth) => *truth,
        Formula::Zero(term) => value(term, values) == 0,
        Formula::NonPositive(term) => value(term, values) <= 0,
        Formula::Multiple(term, modulus) => value(term, values) % i128::try_from(modulus).unwrap() == 0,
        Formula::Surd(terms, radicand) => {
            let [a, b] = [0, 1].map(|at| value(&terms[at], values));
            a * a.abs() + b * b.abs() * i128::from(*radicand) <= 0
        }
        Formula::Holds(predicate, terms) => {
            let arguments = terms.iter().map(|term| value(term, values)).collect_vec();
            arguments.iter().all(|&argument| argument >= 0) && satisfies(predicate, &arguments)
        }
        Formula::Not(inner) => !holds(inner, values),
        Formula::All(parts) => parts.iter().all(|part| holds(part, values)),
        Formula::Iff(sides) => holds(&sides[0], values) == holds(&sides[1], values),
        Formula::Exists(vars, body) => exists(vars, body, &mut values.to_vec()),
    }
}

fn exists(vars: &[Var], body: &Formula, values: &mut Vec<i128>) -> bool {
    let Some((Var(index), rest)) = vars.split_first() else { return holds(body, values) };
    values.resize(values.len().max(*index as usize + 1), 0);
    (0..QUANTIFIED_BELOW).any(|value| {
        values[*index as usize] = value;
        exists(rest, body, values)
    })
}

/// Descending.
fn zeckendorf(mut rest: i128) -> Vec<i128> {
    let fibonacci = std::iter::successors(Some((1, 2)), |&(a, b)| Some((b, a + b))).map(|pair| pair.0);
    let mut terms = fibonacci.take_while(|&term| term <= rest).collect_vec();
    terms.reverse();
    terms.retain(|&term| term <= rest && (rest -= term, true).1);
    terms
}

fn satisfies(predicate: &Predicate, arguments: &[i128]) -> bool {
    let x = arguments[0];
    let digits = |base: u32| {
        let base = i128::from(base);
        std::iter::successors(Some(x), move |rest| Some(rest / base))
            .take_while(|&rest| rest > 0)
            .map(move |rest| rest % base)
    };
    match *predicate {
        Predicate::Accepts(ref automaton) => automaton.accepts(&big(arguments)),
        Predicate::Sequence(ref sequence) => {
            let (start, cycle) = sequence.values.split_at(sequence.preperiod);
            let value =
                start.get(x as usize).unwrap_or_else(|| &cycle[(x as usize - start.len()) % cycle.len()]);
            i128::from(*value) == arguments[1]
        }
        Predicate::LowestPower(base) => {
            x > 0
                && i128::from(base).pow(digits(base).take_while(|&digit| digit == 0).count() as u32)
                    == arguments[1]
        }
        Predicate::Digit(base) => {
            satisfies(&Predicate::Power(base), &arguments[1..])
                && x / arguments[1] % i128::from(base) == arguments[2]
        }
        Predicate::Result(operation) => crate::bounds::result(operation, x, arguments[1]) == arguments[2],
        Predicate::Xor => x ^ arguments[1] == arguments[2],
        Predicate::BitAnd => x & arguments[1] == arguments[2],
        Predicate::BitOr => x | arguments[1] == arguments[2],
        Predicate::Power(base) => digits(base).sum::<i128>() == 1,
        Predicate::Valuation { base, modulus, residue } => {
            x > 0 && digits(base).take_while(|&digit| digit == 0).count() as u32 % modulus == residue
        }
        Predicate::DigitSum { base, modulus, residue } => {
            digits(base).sum::<i128>() as u32 % modulus == residue
        }
        Predicate::Fibonacci => zeckendorf(x).len() <= 1,
        Predicate::LeastZeckendorfTerm => zeckendorf(x).last() == Some(&arguments[1]),
        Predicate::GreatestZeckendorfTerm => zeckendorf(x).first() == Some(&arguments[1]),
        Predicate::ZeckendorfTerm => zeckendorf(x).contains(&arguments[1]),
        Predicate::ZeckendorfCount { modulus, residue } => zeckendorf(x).len() as u32 % modulus == residue,
    }
}
