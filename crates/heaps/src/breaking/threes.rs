//! The values of the splits in three, as far as the mex asks about them.
//!
//! Such a split is a heap beside a split in two, so one heap adds a whole set of values: that of what is left,
//! with its bits moved by the xor. A page of values is filled like that from heaps of all sizes, for as long as
//! they add any. Every bit set is a true split, and a value that is still missing is searched for among all.

use std::array;

use bouton_budget::{Meter, Stop};

use super::value_set::{PAGE, Page, ValueSet};
use crate::Takes;
use crate::values::Cell;
use crate::vector::{Vectors, scattered};

/// A page is filled until so many heaps in a row add nothing.
const ROUND: usize = 64;

/// The next heap's splits in three.
pub struct Threes<'a, C> {
    pub takes: &'a Takes,
    /// The values of all smaller heaps.
    pub cells: &'a [C],
    /// For each of them, the values of its splits into two unequal heaps.
    pub splits: &'a [ValueSet],
    pub vectors: Vectors,
}

impl<C: Cell> Threes<'_, C> {
    /// The least value that is neither in `options` nor that of such a split.
    pub fn mex(&self, mut options: ValueSet, meter: &mut Meter) -> Result<usize, Stop> {
        let (mut value, mut filled, mut smallest) = (options.next_absent(0), 0, 1);
        loop {
            let number = value / PAGE;
            if number >= filled {
                for rest in self.rests() {
                    // The same sets serve the next heaps too, and so stay in the cache.
                    let half = rest / 128 * 64;
                    let lefts = scattered(half).map(|left| half + left);
                    self.fill(options.page_mut(number), number, rest, lefts, meter)?;
                }
                filled = number + 1;
            } else if let Some((rest, small)) = self.search(value, smallest, meter)? {
                // A value that is hard to find has neighbours that are found in the same place.
                options.insert(value);
                self.fill(options.page_mut(number), number, rest, (1..=rest - small).rev(), meter)?;
                smallest = small;
            } else {
                return Ok(value);
            }
            value = options.next_absent(value);
        }
    }

    /// What the takes leave, where that is enough for three heaps.
    fn rests(&self) -> impl Iterator<Item = usize> {
        let heap = self.cells.len();
        self.takes.up_to(heap as u64).map(move |take| heap - take as usize).filter(|&rest| rest >= 3)
    }

    /// Adds to the page with this number values of the splits of `rest` in which two heaps make one of `lefts`.
    pub(super) fn fill(
        &self,
        page: &mut Page,
        number: usize,
        rest: usize,
        mut lefts: impl Iterator<Item = usize>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let mut before = None;
        while before.replace(*page) != Some(*page) && *page != [u64::MAX; 8] {
            meter.spend(ROUND)?;
            self.vectors.run(
                #[inline(always)]
                || {
                    let mut by_word = [Page::default(); 8];
                    for left in lefts.by_ref().take(ROUND) {
                        let value = self.cells[rest - left].value();
                        if let Some(words) = self.splits[left].page(number ^ (value / PAGE)) {
                            let (words, all) = (bits_moved(*words, value % 64), &mut by_word[value / 64 % 8]);
                            *all = array::from_fn(|word| all[word] | words[word]);
                        }
                    }
                    for (moved, words) in by_word.iter().enumerate() {
                        *page = array::from_fn(|word| page[word] | words[word ^ moved]);
                    }
                },
            );
        }
        Ok(())
    }

    /// The rest and the smallest heap of a split with this value. Heaps from `likely` on are tried first.
    fn search(&self, value: usize, likely: usize, meter: &mut Meter) -> Result<Option<(usize, usize)>, Stop> {
        for rest in self.rests() {
            let (likely, end) = (likely.min(rest / 3), rest / 3 + 1);
            for mut smalls in [likely..end, 1..likely] {
                let count = smalls.len();
                let witness = smalls.find(|&small| {
                    let (left, others) = (rest - small, value ^ self.cells[small].value());
                    self.splits[left].contains(others) || others == 0 && left.is_multiple_of(2)
                });
                meter.spend(1 + (count - smalls.len()) / 8)?;
                if let Some(small) = witness {
                    return Ok(Some((rest, small)));
                }
            }
        }
        Ok(None)
    }
}

/// Moves each bit of each word to its place xor `by`.
#[inline(always)]
fn bits_moved(mut words: Page, by: usize) -> Page {
    for side in [1, 2, 4, 8, 16, 32] {
        let (lower, shift) = (u64::MAX / ((1 << side) + 1), by & side);
        words = array::from_fn(|word| (words[word] & lower) << shift | (words[word] & !lower) >> shift);
    }
    words
}
