//! Diagrams for the predicates that are read off digits.

use crate::diagram::{DEAD, Diagram, Effort, Ending, Machine, Node};
use crate::{Error, Numeration, Predicate, Result};

/// An automaton given letter by letter, from state 0. A key is the state, then the digits of the letter so far.
struct Letters<S, A> {
    tracks: usize,
    step: S,
    accepts: A,
}

impl<S: Fn(u32, &[u32]) -> Option<u32>, A: Fn(u32) -> bool> Machine for Letters<S, A> {
    fn step(&mut self, level: usize, key: &mut Vec<u32>, digit: u32) -> Result<Option<Node>> {
        key.push(digit);
        if level + 1 == self.tracks {
            let Some(state) = (self.step)(key[0], &key[1..]) else { return Ok(Some(DEAD)) };
            key.truncate(1);
            key[0] = state;
        }
        Ok(None)
    }

    fn ending(&self, key: &[u32]) -> Ending {
        (self.accepts)(key[0]).into()
    }
}

pub struct Digits<'a> {
    pub numeration: &'a Numeration,
    pub effort: Effort<'a>,
}

impl Digits<'_> {
    fn letters(
        &self,
        tracks: usize,
        step: impl Fn(u32, &[u32]) -> Option<u32>,
        accepts: impl Fn(u32) -> bool,
    ) -> Result<Diagram> {
        let radix = self.numeration.radix() as usize;
        Diagram::build(tracks, radix, &[0], Letters { tracks, step, accepts }, self.effort)
    }

    /// `(x, y)`: the digits of `y` are those of `x` and then a zero.
    pub fn shift(&self) -> Result<Diagram> {
        self.letters(2, |due, letter| (letter[0] == due).then_some(letter[1]), |due| due == 0)
    }

    /// `(x)`: its last `count` digits are zeros.
    pub fn trailing_zeros(&self, count: u32) -> Result<Diagram> {
        self.letters(
            1,
            |due, letter| Some(if letter[0] == 0 { due.saturating_sub(1) } else { count }),
            |due| due == 0,
        )
    }

    pub fn diagram(&self, predicate: &Predicate) -> Result<Diagram> {
        match *predicate {
            // One in this numeration needs no building.
            Predicate::Accepts(ref automaton) => {
                Err(self.numeration.cannot_express(format!("an automaton in {}", automaton.numeration())))
            }
            Predicate::Result(_) => Err(self.numeration.cannot_express("a product of unknown numbers")),
            Predicate::Sequence(ref sequence) => sequence.diagram(self.numeration, self.effort),
            Predicate::LowestPower(base) | Predicate::Digit(base)
                if self.numeration.as_base() != Some(base) =>
            {
                Err(self.numeration.cannot_express(format!("a digit in base {base}")))
            }
            Predicate::LowestPower(_) => self.term(|passed| passed == 0),
            Predicate::Digit(_) => self.digit(),
            Predicate::Xor => self.bitwise("xor", |x, y| x ^ y),
            Predicate::BitAnd => self.bitwise("bit_and", |x, y| x & y),
            Predicate::BitOr => self.bitwise("bit_or", |x, y| x | y),
            Predicate::Power(base) => self.valuation(base, 1, 0, true),
            Predicate::Valuation { base, modulus, residue } => self.valuation(base, modulus, residue, false),
            Predicate::DigitSum { base, modulus, residue } => {
                if self.numeration.as_base().and_then(|own| exponent(own, base)).is_none() {
                    return Err(self.numeration.cannot_express(format!("a sum of digits in base {base}")));
                }
                let sum = |digit| std::iter::successors(Some(digit), |rest| Some(rest / base)).take(8);
                self.running_sum(|digit| sum(digit).map(|rest| rest % base).sum(), modulus, residue)
            }
            _ if *self.numeration != Numeration::zeckendorf() => {
                Err(self.numeration.cannot_express("a condition on Fibonacci numbers"))
            }
            Predicate::Fibonacci => {
                self.letters(1, |ones, letter| Some(ones + letter[0]).filter(|&ones| ones < 2), |_| true)
            }
            Predicate::ZeckendorfCount { modulus, residue } => {
                self.running_sum(|digit| digit, modulus, residue)
            }
            Predicate::LeastZeckendorfTerm => self.term(|passed| passed == 0),
            Predicate::GreatestZeckendorfTerm => self.term(|passed| passed == 1),
            Predicate::ZeckendorfTerm => self.term(|_| true),
        }
    }

    fn bitwise(&self, name: &str, operation: fn(u32, u32) -> u32) -> Result<Diagram> {
        if !self.numeration.as_base().is_some_and(u32::is_power_of_two) {
            return Err(self.numeration.cannot_express(name));
        }
        self.letters(3, |_, letter| (operation(letter[0], letter[1]) == letter[2]).then_some(0), |_| true)
    }

    /// `(x, y)`: `y` has a single 1, where the digit of `x` is not 0. `other` says, of how many ones `y` has
    /// passed, whether `x` may have another such digit there.
    fn term(&self, other: fn(u32) -> bool) -> Result<Diagram> {
        let step = |passed, letter: &[u32]| match letter {
            [0, 0] => Some(passed),
            [_, 0] => other(passed).then_some(passed),
            [(1..), 1] => (passed == 0).then_some(1),
            _ => None,
        };
        self.letters(2, step, |passed| passed == 1)
    }

    /// The state is 0 until the power is passed, then 1 more than the digit found there, and `right` once
    /// the third number has that digit, which must be its last.
    fn digit(&self) -> Result<Diagram> {
        let right = u32::MAX;
        let step = |state: u32, letter: &[u32]| {
            let found = match (state, letter[1]) {
                _ if state == right => return None,
                (0, 0) => return (letter[2] == 0).then_some(0),
                (0, 1) => letter[0],
                (_, 0) => state - 1,
                _ => return None,
            };
            if letter[2] == 0 { Some(found + 1) } else { (letter[2] == found).then_some(right) }
        };
        self.letters(3, step, |state| state == right || state == 1)
    }

    fn running_sum(&self, worth: impl Fn(u32) -> u32, modulus: u32, residue: u32) -> Result<Diagram> {
        let modulus = period(modulus, 1)?;
        self.letters(1, |sum, letter| Some((sum + worth(letter[0])) % modulus), |sum| sum == residue)
    }

    /// Both bases are powers of one root. The state is 0 while the number is, and then 1 more than its
    /// valuation by that root, as far as it matters. With `alone`, the number is a power of `base`.
    fn valuation(&self, base: u32, modulus: u32, residue: u32, alone: bool) -> Result<Diagram> {
        let common =
            |own: u32| (2..=own).find_map(|root| Some((root, exponent(own, root)?, exponent(base, root)?)));
        let Some((root, per_digit, per_base)) = self.numeration.as_base().and_then(common) else {
            return Err(self.numeration.cannot_express(format!("a condition on powers of {base}")));
        };
        let period = period(modulus, per_base)?;
        let step = |state: u32, letter: &[u32]| match letter[0] {
            0 if state == 0 => Some(0),
            0 => Some(1 + (state - 1 + per_digit) % period),
            digit => {
                let valuation =
                    (1..per_digit).take_while(|&times| digit % root.pow(times) == 0).count() as u32;
                (!alone || state == 0 && digit == root.pow(valuation)).then_some(1 + valuation % period)
            }
        };
        self.letters(
            1,
            step,
            |state| if alone { state == 1 } else { state > 0 && (state - 1) / per_base == residue },
        )
    }
}

/// The `e ≥ 1` with `root^e = number`.
fn exponent(number: u32, root: u32) -> Option<u32> {
    number.checked_ilog(root).filter(|&exponent| exponent > 0 && root.pow(exponent) == number)
}

fn period(modulus: u32, factor: u32) -> Result<u32> {
    match modulus {
        0 => Err(Error::Malformed("a modulus must be above 0".into())),
        1..0x100_0000 => Ok(modulus * factor),
        _ => Err(Error::TooLarge("the modulus")),
    }
}
