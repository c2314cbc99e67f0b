//! Sets of small numbers as bit boards.

use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Sub};

/// A set of the items `0..64 * W`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bits<const W: usize>(pub [u64; W]);

impl<const W: usize> Bits<W> {
    pub const NONE: Self = Self([0; W]);
    pub const ALL: Self = Self([u64::MAX; W]);

    #[inline(always)]
    pub fn insert(&mut self, item: usize) {
        self.0[item / 64 % W] |= 1 << (item % 64);
    }

    #[inline(always)]
    pub fn only(item: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(W == 1 || word == item / 64) << (item % 64)))
    }

    #[inline(always)]
    pub fn has(self, item: usize) -> bool {
        self.0[item / 64 % W] >> (item % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn is_within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    /// This set, or none: a choice without a branch.
    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        self & Self([u64::from(condition).wrapping_neg(); W])
    }

    /// The least item, found without a branch on the word that it is in.
    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        let zeros = self.0.iter().rev().fold(0, |later, &word| {
            word.trailing_zeros() + std::hint::select_unpredictable(word == 0, later, 0)
        });
        (!self.is_empty()).then_some(zeros as usize)
    }

    /// The items in ascending order.
    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                // Words are named by constants once this loop is unrolled, so they stay in registers.
                for word in 0..W {
                    let bits = self.0[word];
                    if bits != 0 {
                        self.0[word] &= bits - 1;
                        return Some(word * 64 + bits.trailing_zeros() as usize);
                    }
                }
                None
            },
        )
    }
}

impl<const W: usize> FromIterator<usize> for Bits<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(items: I) -> Self {
        let mut set = Self::NONE;
        items.into_iter().for_each(|item| set.insert(item));
        set
    }
}

impl<const W: usize> BitOr for Bits<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const W: usize> BitAnd for Bits<W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const W: usize> Sub for Bits<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl<const W: usize> BitOrAssign for Bits<W> {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const W: usize> BitAndAssign for Bits<W> {
    #[inline(always)]
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl<const W: usize> Hash for Bits<W> {
    /// Word by word, which is much quicker than as a slice of bytes.
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl<const W: usize> BitXor for Bits<W> {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

impl<const W: usize> Default for Bits<W> {
    fn default() -> Self {
        Self::NONE
    }
}
