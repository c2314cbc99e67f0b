//! One bit for each heap.

use std::collections::TryReserveError;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One bit for each heap, the smallest heap in the lowest bit of the first word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Bits {
    /// Just enough words, with the bits past `len` clear.
    words: Vec<u64>,
    len: usize,
}

#[derive(Deserialize)]
struct Unchecked {
    words: Vec<u64>,
    len: usize,
}

impl TryFrom<Unchecked> for Bits {
    type Error = &'static str;

    fn try_from(Unchecked { words, len }: Unchecked) -> Result<Self, Self::Error> {
        let mut bits = Self { len: words.len() * 64, words };
        bits.truncate(len);
        if bits.len == len { Ok(bits) } else { Err("too few words for the bits") }
    }
}

impl Bits {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// The bits, 64 to a word. Those past the end are clear.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The bits of this range, 64 to a word. Those past its end are clear.
    pub(crate) fn words_of(&self, range: Range<usize>) -> impl Iterator<Item = u64> {
        range.clone().step_by(64).map(move |index| {
            let above = self.words.get(index / 64 + 1).copied().unwrap_or(0);
            let word = (u128::from(above) << 64 | u128::from(self.words[index / 64])) >> (index % 64);
            word as u64 & u64::MAX >> 64_usize.saturating_sub(range.end - index)
        })
    }

    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        Self { len: range.len(), words: self.words_of(range).collect() }
    }

    #[inline]
    pub(crate) fn push(&mut self, bit: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.words[self.len / 64] |= u64::from(bit) << (self.len % 64);
        self.len += 1;
    }

    /// Appends 64 bits to a whole number of words.
    #[inline]
    pub(crate) fn push_word(&mut self, word: u64) {
        debug_assert!(self.len.is_multiple_of(64));
        self.words.push(word);
        self.len += 64;
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.words.truncate(self.len.div_ceil(64));
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> (self.len.wrapping_neg() % 64);
        }
    }

    pub(crate) fn try_reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        self.words.try_reserve_exact(more.div_ceil(64))
    }
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(items: I) -> Self {
        let mut bits = Self::default();
        items.into_iter().for_each(|bit| bits.push(bit));
        bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_bits_need_enough_words() {
        let read = |len| Bits::try_from(Unchecked { words: vec![u64::MAX; 2], len });
        assert!([0, 70, 128].into_iter().all(|len| read(len) == Ok(vec![true; len].into_iter().collect())));
        assert!(read(129).is_err());
        assert_eq!(read(128).map(|bits| bits.part(3..73)), read(70));
    }
}
