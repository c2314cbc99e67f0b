//! Ways of writing natural numbers in digits, most significant first.
//!
//! A numeration is defined by a small automaton of canonical strings. Each state has a top digit, which
//! leads on to the next state, while smaller digits lead back to the first and larger ones are not
//! allowed. The weight of place `n` is the count of canonical strings of length `n`. A digit `d` at place
//! `n` is then preceded by exactly `d` times that many strings, so the value of a canonical string is its
//! rank: every number has one string of each sufficient length, and strings compare as their numbers do.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRemAssign};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The largest coefficient of a recurrence, so that a digit fits in a byte.
const MAX_COEFFICIENT: i32 = 255;
/// The most terms in a recurrence.
const MAX_ORDER: usize = 6;

/// A numeration in which addition is automatic. It is written and read as its name.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Numeration(Arc<System>);

#[derive(PartialEq, Eq, Hash)]
struct System {
    /// `weight(n) = Σ recurrence[i] · weight(n - 1 - i)`.
    recurrence: Vec<i32>,
    states: Vec<Canonical>,
}

/// A state of the automaton of canonical strings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Canonical {
    top: u32,
    after_top: u32,
    may_end: bool,
}

impl Numeration {
    /// The usual positional system, for a base from 2 to 255.
    pub fn base(base: u32) -> Result<Self> {
        Self::with_recurrence(&[i32::try_from(base).unwrap_or(i32::MAX)])
    }

    pub fn binary() -> Self {
        Self::of(&[2])
    }

    /// Weights 1, 2, 3, 5, 8, …
    pub fn zeckendorf() -> Self {
        Self::of(&[1, 1])
    }

    /// The system whose weights obey `w(n) = c[0]·w(n-1) + c[1]·w(n-2) + …`. These are known to be Pisot,
    /// and allowed: positive coefficients that never rise (`[a, 1]` is Ostrowski's system for the continued
    /// fraction `a, a, a, …`), `[t, -1]` for `t ≥ 3`, `[a, 0, 1]` and `[1, 0, 0, 1]`.
    pub fn with_recurrence(coefficients: &[i32]) -> Result<Self> {
        let pisot = match coefficients {
            [] | [1] => false,
            [(3..), -1] | [(1..), 0, 1] | [1, 0, 0, 1] => true,
            [.., last] => *last > 0 && coefficients.is_sorted_by(|earlier, later| earlier >= later),
        };
        if !pisot || coefficients.len() > MAX_ORDER || coefficients[0] > MAX_COEFFICIENT {
            let shown = coefficients.iter().take(2 * MAX_ORDER).join(", ");
            return Err(Error::Malformed(format!("no supported numeration has the recurrence {shown}")));
        }
        Ok(Self::of(coefficients))
    }

    fn of(recurrence: &[i32]) -> Self {
        let state = |top: i32, after_top, may_end| Canonical { top: top as u32, after_top, may_end };
        let states = match *recurrence {
            [trace, -1] => vec![state(trace - 1, 1, true), state(trace - 2, 1, true)],
            [quotient @ (2..), 1] => vec![state(quotient, 1, true), state(0, 0, false)],
            _ => {
                let order = recurrence.len() as u32;
                let top =
                    |(&coefficient, next)| state(coefficient - i32::from(next == order), next % order, true);
                recurrence.iter().zip(1..).map(top).collect()
            }
        };
        Self(Arc::new(System { recurrence: recurrence.to_vec(), states }))
    }

    /// The smallest system in which multiples of `√radicand` can be rounded. It is built on the least unit
    /// of that field, and defines the same sets as each of the field's Ostrowski systems.
    /// `None` for a square, or if the unit is too large.
    pub fn for_sqrt(radicand: u64) -> Option<Self> {
        let units = (1..=MAX_COEFFICIENT).flat_map(|trace| [[trace, 1], [trace, -1]]);
        let mut systems = units.filter_map(|unit| Self::with_recurrence(&unit).ok());
        systems.find(|system| system.root_of_product(radicand).is_some())
    }

    /// `t² ± 4`, where the weights grow by a quadratic unit `(t + √(t² ± 4)) / 2`.
    pub fn discriminant(&self) -> Option<u64> {
        let &[trace, sign @ (1 | -1)] = self.recurrence() else { return None };
        Some((trace * trace + 4 * sign) as u64)
    }

    /// `√(radicand · discriminant)`, if that is a positive whole number.
    pub(crate) fn root_of_product(&self, radicand: u64) -> Option<u128> {
        let product = u128::from(radicand) * u128::from(self.discriminant()?);
        Some(product.isqrt()).filter(|&root| root > 0 && root * root == product)
    }

    pub fn recurrence(&self) -> &[i32] {
        &self.0.recurrence
    }

    pub fn as_base(&self) -> Option<u32> {
        (self.recurrence().len() == 1).then(|| self.radix())
    }

    /// How many different digits there are.
    pub fn radix(&self) -> u32 {
        self.0.states[0].top + 1
    }

    /// The state of the automaton of canonical strings after one more digit. It starts in state 0.
    #[inline]
    pub(crate) fn follow(&self, state: u32, digit: u32) -> Option<u32> {
        let Canonical { top, after_top, .. } = self.0.states[state as usize];
        (digit <= top).then_some(if digit == top { after_top } else { 0 })
    }

    pub(crate) fn may_end(&self, state: u32) -> bool {
        self.0.states[state as usize].may_end
    }

    /// Of the strings that come before a prefix, `counts` are in each state. Gives the same for one more digit.
    pub(crate) fn lengthen(&self, counts: &[u32], digit: u32, longer: &mut Vec<u64>) {
        longer.clear();
        longer.resize(counts.len(), 0);
        longer[0] = digit.into();
        for (state, &count) in self.0.states.iter().zip(counts) {
            longer[0] += u64::from(count) * u64::from(state.top);
            longer[state.after_top as usize] += u64::from(count);
        }
    }

    /// The value of a string with these counts: see [`Self::lengthen`].
    pub(crate) fn ended(&self, counts: &[u32]) -> u64 {
        self.0
            .states
            .iter()
            .zip(counts)
            .map(|(state, &count)| u64::from(count) * u64::from(state.may_end))
            .sum()
    }

    /// The weights of the places, from the units up, without end.
    pub fn weights(&self) -> impl Iterator<Item = UBig> + '_ {
        let states = &self.0.states;
        // How many strings of the length in hand can follow each state, and of the length before.
        let mut counts = states.iter().map(|state| UBig::from(state.may_end)).collect_vec();
        let mut shorter = counts.clone();
        std::iter::repeat_with(move || {
            std::mem::swap(&mut counts, &mut shorter);
            for (count, state) in counts.iter_mut().zip(states) {
                *count = &shorter[0] * state.top + &shorter[state.after_top as usize];
            }
            shorter[0].clone()
        })
    }

    /// The canonical digits, most significant first: none for 0.
    pub fn digits(&self, number: &UBig) -> Vec<u8> {
        self.word(std::slice::from_ref(number))
    }

    /// What an automaton reads: the leading digit of each number, then the next of each, and so on.
    /// The shorter numbers have zeros in front.
    pub fn word(&self, numbers: &[UBig]) -> Vec<u8> {
        let largest = numbers.iter().max();
        if self.as_base() == Some(2) {
            let places = (0..largest.map_or(0, BitTest::bit_len)).rev();
            return places
                .cartesian_product(numbers)
                .map(|(place, number)| number.bit(place).into())
                .collect();
        }
        let weights = self.weights().take_while(|weight| Some(weight) <= largest).collect_vec();
        let mut rests = numbers.to_vec();
        let digit = |(weight, track): (&UBig, usize)| {
            let rest = rests[track].div_rem_assign(weight);
            u8::try_from(std::mem::replace(&mut rests[track], rest))
                .expect("each weight is at most the radix times the last")
        };
        weights.iter().rev().cartesian_product(0..numbers.len()).map(digit).collect()
    }

    /// The number that these digits stand for, most significant first.
    pub fn value(&self, digits: &[u8]) -> UBig {
        digits.iter().rev().zip(self.weights()).map(|(&digit, weight)| weight * digit).sum()
    }

    pub(crate) fn cannot_express(&self, what: impl Into<String>) -> Error {
        Error::Inexpressible { what: what.into(), numeration: self.clone() }
    }
}

const NAMES: [(&str, &[i32]); 4] =
    [("Zeckendorf", &[1, 1]), ("Pell", &[2, 1]), ("Tribonacci", &[1, 1, 1]), ("Narayana", &[1, 0, 1])];

impl fmt::Display for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (NAMES.iter().find(|(_, recurrence)| *recurrence == self.recurrence()), self.recurrence()) {
            (Some((name, _)), _) => f.write_str(name),
            (_, [base]) => write!(f, "base {base}"),
            (_, [quotient, 1]) => write!(f, "Ostrowski {quotient}"),
            (_, recurrence) => write!(f, "recurrence {}", recurrence.iter().join(",")),
        }
    }
}

impl fmt::Debug for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Numeration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let recurrence = match text.split_once(' ') {
            None => NAMES.iter().find(|(name, _)| *name == text).map(|(_, recurrence)| recurrence.to_vec()),
            Some(("base", base)) => base.parse().ok().map(|base| vec![base]),
            Some(("Ostrowski", quotient)) => quotient.parse().ok().map(|quotient| vec![quotient, 1]),
            Some(("recurrence", list)) => list.split(',').map(|item| item.parse().ok()).collect(),
            Some(_) => None,
        };
        Self::with_recurrence(
            &recurrence.ok_or_else(|| Error::Malformed(format!("unknown numeration {text:?}")))?,
        )
    }
}

impl From<Numeration> for String {
    fn from(numeration: Numeration) -> Self {
        numeration.to_string()
    }
}

impl TryFrom<String> for Numeration {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
