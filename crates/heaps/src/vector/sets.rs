//! A set of values for each heap of a block.
//!
//! ```text
//!                 lane 0   lane 1   …   lane 511
//! values 0..64    [ u64 ]  [ u64 ]      [ u64 ]     word 0
//! values 64..128  [ u64 ]  [ u64 ]      [ u64 ]     word 1
//! ```
//!
//! Neighbouring heaps reach neighbouring heaps by the same move, so one load, one shift of 1 and one or
//! put an option into the sets of a whole vector of heaps.

use std::array;
use std::hint::black_box;
use std::ops::Range;

use itertools::Itertools;

use super::instructions::{Instructions, Work};
use super::{BLOCK, Lanes, Vectors};
use crate::values::Cell;

/// The values that have a flag.
const FLAGS: usize = 1 << 16;
/// Not a multiple of a page, so that the lanes use different lines of the cache.
const FLAGS_APART: usize = FLAGS + 1088;

/// A move that leaves a heap `distance` smaller, beside heaps whose values add up to `value`.
#[derive(Clone, Copy, Debug)]
pub struct Partner {
    pub distance: usize,
    pub value: usize,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Word([u64; BLOCK]);

#[derive(Clone, Debug)]
pub struct Sets {
    words: Vec<Word>,
    /// Room to mark a few lanes with a byte for each value. All zero between calls.
    flags: Vec<u8>,
    vectors: Vectors,
}

impl Sets {
    /// The fewest lanes that [`Self::mark`] takes at once.
    pub const GROUP: usize = 8;
    const CYCLES_SINGLY: f64 = 1.25;

    /// Empty sets with room for the values below 64 times `words`.
    pub fn new(words: usize, vectors: Vectors) -> Self {
        Self { words: vec![Word([0; BLOCK]); words], flags: Vec::new(), vectors }
    }

    /// Roughly the cycles that [`Self::mark`] spends on each partner in each lane.
    #[inline]
    pub fn cycles_to_mark(words: usize, vectors: Vectors) -> f64 {
        ((words as f64 * 0.9 + 0.3) / vectors.shifted_lanes() as f64).min(Self::CYCLES_SINGLY)
    }

    /// Whether so many words are marked faster by vectors than singly.
    #[inline]
    pub fn suits_vectors(words: usize, vectors: Vectors) -> bool {
        Self::cycles_to_mark(words, vectors) < Self::CYCLES_SINGLY
    }

    pub fn words(&self) -> usize {
        self.words.len()
    }

    pub(super) fn vectors(&self) -> Vectors {
        self.vectors
    }

    /// Makes room for 64 more values.
    pub fn grow(&mut self) {
        self.words.push(Word([0; BLOCK]));
    }

    pub fn clear(&mut self) {
        self.words.iter_mut().for_each(|word| word.0.fill(0));
    }

    /// The members of a lane's set from 64 times `word` on.
    #[inline(always)]
    pub fn word(&self, lane: usize, word: usize) -> u64 {
        self.words[word].0[lane % BLOCK]
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: usize, value: usize) {
        self.words[value / 64].0[lane % BLOCK] |= 1 << (value % 64);
    }

    #[inline(always)]
    pub(super) fn add_to_word(&mut self, lane: usize, word: usize, values: u64) {
        self.words[word].0[lane] |= values;
    }

    pub fn remove(&mut self, lane: usize, value: usize) {
        self.words[value / 64].0[lane] &= !(1 << (value % 64));
    }

    /// Replaces one word of every set, given for each of its 64 values the lanes that hold it.
    #[inline(always)]
    pub fn set_word(&mut self, word: usize, mut by_value: [Lanes; 64]) {
        // Transposes each 64 × 64 square of bits by swapping the corners of ever smaller squares.
        let mut mask = u64::MAX >> 32;
        for side in [32, 16, 8, 4, 2, 1] {
            for square in by_value.chunks_exact_mut(2 * side) {
                let (upper, lower) = square.split_at_mut(side);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let swap: Lanes = array::from_fn(|index| (upper[index] >> side ^ lower[index]) & mask);
                    *upper = array::from_fn(|index| upper[index] ^ swap[index] << side);
                    *lower = array::from_fn(|index| lower[index] ^ swap[index]);
                }
            }
            mask ^= mask << (side / 2);
        }
        for (index, lanes) in self.words[word].0.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            *lanes = array::from_fn(|lane| by_value[lane][index]);
        }
    }

    /// Puts into each of the lanes the option of each partner, where lane 0 is the heap `first`.
    ///
    /// Options beyond the first `words` words may be left out. The lanes are whole groups.
    #[inline(always)]
    pub fn mark<C: Cell>(
        &mut self,
        words: usize,
        cells: &[C],
        first: usize,
        lanes: Range<usize>,
        partners: &[Partner],
    ) {
        if Self::suits_vectors(words, self.vectors) {
            self.mark_without(0, words, cells, first, lanes, partners);
        } else {
            self.mark_singly(cells, first, lanes, partners);
        }
    }

    /// As [`Self::mark`] by vectors, but clears in each option the bit `cleared`, which is 0 or at least 64.
    #[inline(always)]
    pub fn mark_without<C: Cell>(
        &mut self,
        cleared: usize,
        words: usize,
        cells: &[C],
        first: usize,
        lanes: Range<usize>,
        partners: &[Partner],
    ) {
        if !partners.is_empty() {
            let words = &mut self.words[..words];
            self.vectors.run_work(Marking { words, cleared, cells, first, lanes, partners });
        }
    }

    /// Adds to one word of each set some values of a word of `other`: those given for an even or an odd lane.
    #[inline(always)]
    pub fn add_word(&mut self, word: usize, other: &Self, other_word: usize, values: [u64; 2]) {
        for (lane, (set, other)) in self.words[word].0.iter_mut().zip(&other.words[other_word].0).enumerate()
        {
            *set |= other & values[lane % 2];
        }
    }

    /// As [`Self::mark`], one option at a time, which costs the same however wide the sets are.
    #[inline(never)]
    fn mark_singly<C: Cell>(&mut self, cells: &[C], first: usize, lanes: Range<usize>, partners: &[Partner]) {
        const LANES: usize = Sets::GROUP;
        let left = |lane: usize, partner: &Partner| &cells[first + lane - partner.distance..][..LANES];
        if partners.len() < 16 * self.words.len() || self.words.len() > FLAGS / 64 {
            for (lane, partner) in lanes.step_by(LANES).cartesian_product(partners) {
                (lane..)
                    .zip(left(lane, partner))
                    .for_each(|(lane, cell)| self.insert(lane, cell.value() ^ partner.value));
            }
            return;
        }
        // Storing a byte is quicker than setting a bit, and with so many options the packing costs little.
        self.flags.resize(LANES * FLAGS_APART, 0);
        let flags: &mut [_; LANES] =
            self.flags.as_chunks_mut::<FLAGS_APART>().0.try_into().expect("just sized");
        for lane in lanes.step_by(LANES) {
            for partner in partners {
                for (flags, cell) in flags.iter_mut().zip(left(lane, partner)) {
                    flags[(cell.value() ^ partner.value) % FLAGS] = 1;
                }
            }
            for (lane, flags) in (lane..).zip(&mut *flags) {
                for (word, flags) in self.words.iter_mut().zip(flags.as_chunks_mut().0) {
                    word.0[lane] |= pack(flags);
                    *flags = [0; 64];
                }
            }
        }
    }
}

/// The bits for 64 flags that are each 0 or 1.
#[inline(always)]
pub fn pack(flags: &[u8; 64]) -> u64 {
    // The product gathers the low bit of each of 8 bytes in its top byte.
    let byte = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |word, flags| word << 8 | byte(flags))
}

struct Marking<'a, C> {
    words: &'a mut [Word],
    cleared: usize,
    cells: &'a [C],
    first: usize,
    lanes: Range<usize>,
    partners: &'a [Partner],
}

impl<C: Cell> Work for Marking<'_, C> {
    #[inline(always)]
    fn run<S: Instructions>(mut self, simd: S) {
        let (cleared, is_block) = (self.cleared, self.lanes.len() == BLOCK);
        let mut words = (0..self.words.len()).filter(|word| (64 * word) & cleared == 0);
        loop {
            // With few words, several vectors of lanes share the work of reading a partner.
            macro_rules! unrolled {
                ($($count:literal $(if $is_block:ident)? => $vectors:literal),*) => {
                    match words.clone().take(8).count() {
                        $($count $(if $is_block)? => {
                            self.mark::<_, $count, $vectors>(simd, array::from_fn(|_| words.next().unwrap_or(0)))
                        })*
                        _ => return,
                    }
                };
            }
            unrolled!(1 if is_block => 8, 2 if is_block => 4, 3 if is_block => 2, 4 if is_block => 2,
                1 => 1, 2 => 1, 3 => 1, 4 => 1, 5 => 1, 6 => 1, 7 => 1, 8 => 1);
        }
    }
}

impl<C: Cell> Marking<'_, C> {
    /// Marks these words, which stay in registers.
    #[inline(always)]
    fn mark<S: Instructions, const WORDS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        words: [usize; WORDS],
    ) {
        // Seeing that these are constants, the compiler would broadcast each again for every partner.
        let firsts = black_box(words.map(
            #[inline(always)]
            |word| simd.splat_u64s(64 * word as u64),
        ));
        // Nor does it keep a plain shift if an or follows, but adds a slower comparison. The and is free.
        let all = black_box(simd.splat_u64s(u64::MAX));
        let kept = simd.splat_u64s(!(self.cleared as u64));
        // So few partners at a time that the cells they read stay in the first cache.
        for partners in self.partners.chunks(256) {
            for lane in self.lanes.clone().step_by(VECTORS * S::U64_LANES) {
                let mut sets = [[simd.splat_u64s(0); WORDS]; VECTORS];
                for partner in partners {
                    let left = &self.cells[self.first + lane - partner.distance..][..VECTORS * S::U64_LANES];
                    let value = simd.splat_u64s(partner.value as u64);
                    for (sets, left) in sets.iter_mut().zip(left.chunks_exact(S::U64_LANES)) {
                        let options = simd.and_u64s(simd.xor_u64s(simd.widen(left), value), kept);
                        for (set, first) in sets.iter_mut().zip(firsts) {
                            let bits = simd.xor_u64s(options, first);
                            *set = simd.or_u64s(*set, simd.and_u64s(simd.one_hot(bits), all));
                        }
                    }
                }
                for (vector, sets) in sets.into_iter().enumerate() {
                    for (word, set) in words.into_iter().zip(sets) {
                        let held = &mut self.words[word].0[lane + vector * S::U64_LANES..];
                        let (held, _) = S::as_mut_simd_u64s(held);
                        held[0] = simd.or_u64s(held[0], set);
                    }
                }
            }
        }
    }
}
