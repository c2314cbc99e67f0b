//! Marks a long range of splits, of which nearly all have a value that is marked already.
//!
//! A mark is a store, one at a time, but a vector of sums is looked up at once in the set of the values that a
//! lane still lacks. So after a sample is marked, only the splits that are found there are. Neighbouring heaps
//! have like values, so runs of them are taken from all over the range, which fills the sets soonest.

use std::ops::Range;

use itertools::Itertools;
use num_integer::Integer;

use super::instructions::{Instructions, Pairs, Work};
use super::{BLOCK, Partner, Sets, Vectors};
use crate::values::Cell;

/// For each value that a set has room for, so many splits are marked before any is looked up.
const SAMPLE: usize = 3;
/// The most runs in a stretch, whose cells then stay in the first cache.
const MOST_RUNS: usize = 64;

/// The values of 64 consecutive heaps, descending, and of those that lie beside them in any lane.
#[repr(C, align(64))]
struct Run {
    small: [u16; 64],
    large: [u16; BLOCK + 64],
}

impl Run {
    #[inline(always)]
    fn new<C: Cell>(small: &[C], large: &[C]) -> Self {
        let mut run = Self { small: [0; _], large: [0; _] };
        run.small.iter_mut().zip(small.iter().rev()).for_each(|(to, cell)| *to = cell.value() as u16);
        run.large.iter_mut().zip(large).for_each(|(to, cell)| *to = cell.value() as u16);
        run
    }

    #[inline(always)]
    fn pairs(&self, lane: usize) -> Pairs<'_> {
        [&self.small, self.large[lane % BLOCK..].first_chunk().expect("there are 64 more than lanes")]
    }
}

/// The numbers below `count`, so that any first few lie evenly among them.
pub fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let near_golden = count / 34 * 21 + count % 34 * 21 / 34;
    let step = (near_golden..count).find(|step| step.gcd(&count) == 1).unwrap_or(0);
    (0..count).scan(0, move |number, _| {
        *number = if *number < step { *number + count - step } else { *number - step };
        Some(*number)
    })
}

impl Sets {
    /// Puts into each lane the values of its rest's splits with a heap from `heaps`, a multiple of 64 of them.
    ///
    /// Lane 0 is the rest `first`. Values beyond the first `words` words may be left out.
    pub fn mark_splits<C: Cell>(&mut self, words: usize, cells: &[C], first: usize, heaps: Range<usize>) {
        assert!(size_of::<C>() <= size_of::<u16>());
        self.vectors().run_work(Splitting { sets: self, words, cells, first, heaps });
    }

    /// Roughly the cycles that [`Self::mark_splits`] spends on each lane.
    pub fn cycles_to_mark_splits(count: usize, words: usize, vectors: Vectors) -> f64 {
        let (to_mark, to_look_up) = (Self::cycles_to_mark(words, vectors), cycles_to_look_up(words, vectors));
        (count as f64 * to_mark)
            .min(count as f64 * to_look_up + (SAMPLE * 64 * words) as f64 * (to_mark + 1.0))
    }
}

fn cycles_to_look_up(words: usize, vectors: Vectors) -> f64 {
    match vectors.shifted_lanes() {
        8 => 0.07 * words.div_ceil(16) as f64,
        4 => 0.12 + 0.05 * words.div_ceil(4) as f64,
        _ => 2.0,
    }
}

struct Splitting<'a, C> {
    sets: &'a mut Sets,
    words: usize,
    cells: &'a [C],
    first: usize,
    heaps: Range<usize>,
}

impl<C: Cell> Work for Splitting<'_, C> {
    #[inline(always)]
    fn run<S: Instructions>(self, simd: S) {
        let Self { sets, words, cells, first, heaps } = self;
        let mut starts = scattered(heaps.len() / 64).map(|run| heaps.start + 64 * run);
        let gains = cycles_to_look_up(words, sets.vectors()) < Sets::cycles_to_mark(words, sets.vectors());
        let mut done = if gains { SAMPLE * words } else { heaps.len() / 64 };
        let partner = |distance| Partner { distance, value: cells[distance].value() };
        let sample = starts.by_ref().take(done).flat_map(|start| start..start + 64).map(partner);
        sets.mark(words, cells, first, 0..BLOCK, &sample.collect_vec());

        let width = words.next_multiple_of(S::PAGE);
        let mut lacking = vec![0; BLOCK * width];
        for (lane, lacking) in lacking.chunks_mut(width).enumerate() {
            (0..words).for_each(|word| lacking[word] = !sets.word(lane, word));
        }
        let (mut runs, mut values) = (Vec::new(), [0; 64 * MOST_RUNS]);
        loop {
            // A value is found as often as the runs of one stretch have it, so the first stretches are short.
            let stretch = starts.by_ref().take((done / 2).clamp(8, MOST_RUNS));
            runs.clear();
            for start in stretch {
                runs.push(Run::new(&cells[start..][..64], &cells[first - start - 63..][..BLOCK + 63]));
            }
            if runs.is_empty() {
                break;
            }
            done += runs.len();
            for (lane, lacking) in (0..BLOCK).zip(lacking.chunks_exact_mut(width)) {
                for &value in sums_in(simd, lacking, &runs, lane, &mut values) {
                    lacking[usize::from(value / 64)] &= !(1 << (value % 64));
                }
            }
        }
        for (lane, lacking) in lacking.chunks(width).enumerate() {
            (0..words).for_each(|word| sets.add_to_word(lane, word, !lacking[word]));
        }
    }
}

/// The values of a lane's splits that are in `set`. They are listed with hardly a branch that is hard to foresee.
#[inline(always)]
fn sums_in<'v>(
    simd: impl Instructions,
    set: &[u64],
    runs: &[Run],
    lane: usize,
    values: &'v mut [u16; 64 * MOST_RUNS],
) -> &'v [u16] {
    let (mut found, mut count) = ([0; MOST_RUNS], 0);
    simd.find_sums(set, runs.iter().map(|run| run.pairs(lane)), &mut found);
    // A bit for each word of `found` that is not empty.
    let mut left = (0..MOST_RUNS).fold(0, |left, run| left | u64::from(found[run] != 0) << run);
    while left != 0 {
        let mut round = std::mem::take(&mut left);
        while round != 0 {
            let run = round.trailing_zeros() as usize;
            let ([small, large], place) = (runs[run].pairs(lane), found[run].trailing_zeros() as usize % 64);
            values[count % values.len()] = small[place] ^ large[place];
            found[run] &= found[run] - 1;
            left |= u64::from(found[run] != 0) << run;
            (round, count) = (round & (round - 1), count + 1);
        }
    }
    &values[..count]
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;

    #[test]
    fn sums_are_found_on_every_page() {
        struct LookUp<'a>(&'a [u64], Pairs<'a>, &'a mut [u64; 1]);
        impl Work for LookUp<'_> {
            fn run<S: Instructions>(self, simd: S) {
                simd.find_sums(self.0, [self.1].into_iter(), self.2);
            }
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for (pages, vectors) in (0..=64).cartesian_product(Vectors::available()) {
            let set = (0..16 * pages).map(|_| rng.u64(..)).collect_vec();
            let [left, right] =
                [1024 * pages + 1023, 1023].map(|most| array::from_fn(|_| rng.usize(..=most) as u16));
            let mut found = [0];
            vectors.run_work(LookUp(&set, [&left, &right], &mut found));
            for (place, sum) in (0..64).map(|place| (place, usize::from(left[place] ^ right[place]))) {
                assert_eq!(found[0] >> place & 1, set.get(sum / 64).map_or(0, |word| word >> (sum % 64) & 1));
            }
        }
    }

    #[test]
    fn every_split_is_marked_and_no_other() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (words, vectors) in [1, 3, 16, 21, 40].into_iter().cartesian_product(Vectors::available()) {
            // Large values are scarce, so that some are first met in the last stretch.
            let cells = (0..30_000).map(|_| (rng.f64().powi(400) * 4096.0) as u16).collect_vec();
            let (first, heaps) = (29_000 + rng.usize(..400), 600..600 + 64 * rng.usize(150..220));
            let mut sets = Sets::new(64, vectors);
            sets.mark_splits(words, &cells, first, heaps.clone());
            for lane in (0..BLOCK).step_by(7) {
                let mut expected = [0_u64; 64];
                let sums = heaps.clone().map(|heap| usize::from(cells[heap] ^ cells[first + lane - heap]));
                sums.for_each(|sum| expected[sum / 64] |= 1 << (sum % 64));
                for (word, expected) in expected.into_iter().enumerate() {
                    let found = sets.word(lane, word);
                    assert!(found == expected || word >= words && found & !expected == 0);
                }
            }
        }
    }
}
