//! The sums of the signs that each character gives to the heaps of each pool.

use std::ops::RangeInclusive;

use bouton_budget::{Budget, Stop};
use bouton_rules::{Int, Result};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// This number has fewer than 2^126 partitions, so they fit a tally.
pub const MOST_PARTITIONED: usize = 1300;

/// How many heaps have each Grundy value.
#[derive(Default)]
pub struct Tally(Vec<i128>);

impl Tally {
    #[inline]
    pub fn add(&mut self, nimber: u64, heaps: u64, budget: &Budget) -> Result<(), Stop> {
        let nimber = usize::try_from(nimber).unwrap_or(usize::MAX);
        if nimber >= self.0.len() {
            self.widen(nimber.saturating_add(1).checked_next_power_of_two().unwrap_or(usize::MAX), budget)?;
        }
        self.0[nimber] += i128::from(heaps);
        Ok(())
    }

    /// The tally of the partitions of a number, given the Grundy values of the heaps from 1 to it.
    pub fn of_partitions(nimbers: &[usize], budget: &Budget) -> Result<Self, Stop> {
        let largest = nimbers.iter().copied().max().unwrap_or(0);
        let width = largest.saturating_add(1).checked_next_power_of_two().unwrap_or(usize::MAX);
        budget.claim(width.saturating_mul((nimbers.len() + 1) * size_of::<i128>()))?;
        // For each total, the tally of its partitions into the heaps so far.
        let mut totals = vec![vec![0; width]; nimbers.len() + 1];
        totals[0][0] = 1;
        for (heap, &nimber) in (1..).zip(nimbers) {
            budget.check()?;
            for total in heap..totals.len() {
                let [rests, sums] =
                    totals.get_disjoint_mut([total - heap, total]).expect("a heap is not empty");
                sums.iter_mut().enumerate().for_each(|(value, count)| *count += rests[value ^ nimber]);
            }
        }
        Ok(Self(totals.swap_remove(nimbers.len())))
    }

    fn widen(&mut self, size: usize, budget: &Budget) -> Result<(), Stop> {
        budget.claim(size.saturating_mul(size_of::<i128>())).map(|()| self.0.resize(size, 0))
    }

    /// Walsh-Hadamard.
    fn transform(&mut self, budget: &Budget) -> Result<(), Stop> {
        for level in 0..self.0.len().ilog2() {
            budget.check()?;
            for block in self.0.chunks_mut(2 << level) {
                let (low, high) = block.split_at_mut(1 << level);
                low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        Ok(())
    }
}

pub struct Spectrum {
    /// There are 2^bits characters.
    pub bits: usize,
    /// The size of each pool.
    pub sizes: Vec<Int>,
    /// For each list of the pools' sums: the signs of the nimber sought, summed over the characters with that list.
    pub weights: FxHashMap<Vec<Int>, Int>,
}

impl Spectrum {
    /// A pool with several tallies holds every sum of one heap from each.
    pub fn of(mut pools: Vec<Vec<Tally>>, nimber: &Int, budget: &Budget) -> Result<Self> {
        let size = pools.iter().flatten().map(|tally| tally.0.len()).fold(1, usize::max);
        for tally in pools.iter_mut().flatten() {
            tally.widen(size, budget)?;
            tally.transform(budget)?;
        }
        let sums = |character: usize| {
            let times = |product: Int, tally: &Tally| &product * &tally.0[character].into();
            pools.iter().map(|tallies| tallies.iter().fold(Int::ONE, times)).collect_vec()
        };
        let mut spectrum =
            Self { bits: size.ilog2() as usize, sizes: sums(0), weights: FxHashMap::default() };
        // No sum has a larger value.
        if let Some(nimber) = nimber.to_usize().filter(|&nimber| nimber < size) {
            let mut meter = budget.meter();
            for character in 0..size {
                meter.spend(pools.len())?;
                spectrum.add(sums(character), &signed(&Int::ONE, (character & nimber).count_ones() % 2 == 1));
            }
        }
        Ok(spectrum)
    }

    /// Where each heap is its own value, as in Nim, from the binary digits of the ends of the ranges.
    ///
    /// A character whose lowest bit is b cancels over whole blocks of 2^(b + 1) heaps. What is left of the heaps
    /// below an end depends on the end's lower bits, and has the sign that the character's higher bits give the end.
    pub fn of_nim(ranges: &[&RangeInclusive<Int>], nimber: &Int, budget: &Budget) -> Result<Self> {
        let ends =
            ranges.iter().flat_map(|range| [range.start().clone(), range.end() + &Int::ONE]).collect_vec();
        let numbers = ends.iter().chain([nimber]).collect_vec();
        let bits = numbers.iter().map(|number| number.bits()).fold(0, usize::max);
        let sizes = ends.iter().tuples().map(|(low, high)| high - low).collect_vec();
        let mut spectrum =
            Self { bits, sizes: sizes.clone(), weights: FxHashMap::from_iter([(sizes, Int::ONE)]) };
        // How many choices of the higher bits make each of the numbers negative or not.
        let mut higher = FxHashMap::from_iter([(vec![false; numbers.len()], Int::ONE)]);
        for bit in (0..bits).rev() {
            let half = Int::from(2).pow(&bit.into())?;
            let (block, digits) =
                (&half + &half, numbers.iter().map(|&number| !(number & &half).is_zero()).collect_vec());
            let rests = ends
                .iter()
                .map(|end| end & &(&block - &Int::ONE))
                .map(|rest| (&block - &rest).min(rest))
                .collect_vec();
            for (negative, characters) in higher.clone() {
                budget.check()?;
                let below = rests.iter().zip(&negative).map(|(rest, &negative)| signed(rest, negative));
                let flipped =
                    negative.iter().zip(&digits).map(|(negative, digit)| negative ^ digit).collect_vec();
                spectrum.add(
                    below.tuples().map(|(low, high)| &high - &low).collect(),
                    &signed(&characters, flipped[ends.len()]),
                );
                let count = higher.entry(flipped).or_insert(Int::ZERO);
                *count = &*count + &characters;
            }
        }
        Ok(spectrum)
    }

    fn add(&mut self, sums: Vec<Int>, weight: &Int) {
        let total = self.weights.entry(sums).or_insert(Int::ZERO);
        *total = &*total + weight;
    }
}

fn signed(number: &Int, negative: bool) -> Int {
    if negative { -number } else { number.clone() }
}
