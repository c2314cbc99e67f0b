//! The values of one block of an octal game.
//!
//! Each lane stands for one rest, what a take leaves before it is split, and holds a set of values that its
//! unequal splits are known to have. The sets are filled in bulk: by marking every split, or in a sparse
//! space by marking those with a rare heap and by [`super::witnesses`]. A heap's value is then the least one
//! that is in no set of its rests, and that an exact test does not find either:
//!
//! - a value that only marked splits can have is absent;
//! - any other is searched for among all the splits, a vector at a time.

use std::ops::Range;
use std::time::Duration;

use bouton_budget::{Instant, Meter, Stop};

use super::folded::Folded;
use super::ledger::{Ledger, Turn};
use super::plan::{Plan, Sparse};
use super::witnesses::Sieve;
use crate::job::Job;
use crate::values::Cell;
use crate::vector::{BLOCK, Partner, Sets};

/// A thread that has waited this long, and for most of its time, leaves the plan to the others.
const PATIENCE: Duration = Duration::from_millis(5);

/// One thread's part in a plan.
pub struct Worker<'a> {
    plan: &'a Plan<'a>,
    meter: Meter<'a>,
    sieve: Option<Sieve<'a>>,
    folded: Option<Folded>,
    /// One heap of each marked split, ascending: the rare heaps below `listed`, or else all the small heaps.
    partners: Vec<Partner>,
    listed: usize,
    /// The rest in lane 0.
    first: usize,
    sets: Sets,
    /// The partners that are marked in every lane.
    marked: Range<usize>,
}

impl<'a> Worker<'a> {
    pub fn new<C: Cell>(plan: &'a Plan, cells: &[C], efforts: Vec<f32>) -> Self {
        let (Job { vectors, budget, .. }, sparse) = (plan.job, plan.sparse.as_ref());
        let small = 1..plan.small_heaps().min((cells.len() - plan.moves.largest_split()) / 2);
        Self {
            plan,
            meter: budget.meter(),
            sieve: sparse.map(|sparse| Sieve::new(&sparse.witnesses, efforts, vectors)),
            partners: sparse.map_or_else(|| partners(cells, small).collect(), |sparse| sparse.rare.to_vec()),
            folded: sparse.and_then(|sparse| Folded::new(sparse.mask, plan.words, vectors)),
            listed: cells.len(),
            first: 0,
            sets: Sets::new(plan.limit.div_ceil(64), vectors),
            marked: 0..0,
        }
    }

    pub fn into_efforts(self) -> Vec<f32> {
        self.sieve.map_or_else(Vec::new, |sieve| sieve.efforts)
    }

    /// Computes blocks until none is left. Returns the next value if it reaches the plan's limit.
    pub fn work<C: Cell>(&mut self, ledger: &Ledger<C>) -> Result<Option<usize>, Stop> {
        /// Keeps the others from waiting for a block that is given up, even by a panic.
        struct Closer<'a, C: Cell>(&'a Ledger<'a, C>);
        impl<C: Cell> Drop for Closer<'_, C> {
            fn drop(&mut self) {
                self.0.close();
            }
        }
        let closer = Closer(ledger);
        let result = self.plan.job.vectors.run(
            #[inline(always)]
            || self.compute_blocks(ledger),
        );
        if result == Ok(None) {
            std::mem::forget(closer);
        }
        result
    }

    #[inline(always)]
    fn compute_blocks<C: Cell>(&mut self, ledger: &Ledger<C>) -> Result<Option<usize>, Stop> {
        let (began, mut waited) = (Instant::now(), Duration::ZERO);
        while let Some(claim) = ledger.claim(self.plan.moves.heaps_a_block()) {
            let heaps = claim.heaps();
            self.plan.job.report(heaps.start);
            self.plan.job.budget.check()?;
            (self.first, self.marked) = (heaps.start - self.plan.moves.largest_split(), 0..0);
            match &mut self.sieve {
                Some(sieve) => sieve.find(ledger.read(), self.first, &mut self.sets),
                None => {
                    self.sets.clear();
                    self.mark_partners(ledger.read())?;
                    self.mark_all_but_small(ledger.read())?;
                }
            }
            for wait in 0_u64.. {
                let cells = ledger.read();
                self.mark_partners(cells)?;
                if cells.len() == heaps.start {
                    break;
                } else if ledger.is_closed() {
                    return Ok(None);
                }
                if wait < 1000 {
                    std::hint::spin_loop();
                } else {
                    let asleep = Instant::now();
                    std::thread::yield_now();
                    waited += asleep.elapsed();
                }
            }
            if let Some(folded) = &mut self.folded {
                folded.unfold(self.first, &mut self.sets);
            }
            let turn = claim.turn().expect("every earlier block is published");
            if let Some(record) = self.finish(turn, heaps)? {
                return Ok(Some(record));
            }
            // On a crowded machine each turn waits for the scheduler, and fewer threads are faster.
            if waited > PATIENCE && waited > began.elapsed() / 2 && self.plan.can_spare_a_thread() {
                break;
            }
        }
        Ok(None)
    }

    /// Marks the splits whose smaller heap is not among the partners.
    fn mark_all_but_small<C: Cell>(&mut self, cells: &[C]) -> Result<(), Stop> {
        let (words, end) = (self.plan.words, (self.first + BLOCK) / 2);
        for start in (self.partners.len() + 1..end).step_by(1 << 18) {
            let count = (end - start).min(1 << 18).next_multiple_of(64);
            self.meter.spend(count)?;
            self.sets.mark_splits(words, cells, self.first, start..start + count);
        }
        Ok(())
    }

    /// Marks, in every lane, the partners beside which every lane has a known heap.
    #[inline(always)]
    fn mark_partners<C: Cell>(&mut self, cells: &[C]) -> Result<(), Stop> {
        if let Some(sparse) = &self.plan.sparse {
            sparse.mask.list_rare(cells, self.listed, &mut self.partners);
            self.listed = cells.len();
        }
        let below = |heap| self.partners.partition_point(|partner| partner.distance < heap);
        let ready =
            below((self.first + BLOCK).saturating_sub(cells.len()).max(Sets::GROUP))..below(self.first);
        if self.marked.is_empty() {
            self.marked = ready.start..ready.start;
        }
        for fresh in [self.marked.end..ready.end, ready.start..self.marked.start] {
            let beside_common = |partners: &[Partner]| {
                let (smallest, largest) = (partners[0].distance, partners[partners.len() - 1].distance);
                below(self.first - largest) == below(self.first + BLOCK - smallest)
            };
            let mut partners = &self.partners[fresh];
            while !partners.is_empty() {
                let kind = |partners: &[Partner]| self.folded.is_some() && beside_common(partners);
                let folds = kind(&partners[..partners.len().min(256)]);
                let alike = partners.chunks(256).take(256).take_while(|partners| kind(partners) == folds);
                let now =
                    partners.split_off(..alike.map(<[_]>::len).sum()).expect("they are counted from it");
                self.meter.spend(now.len())?;
                match &mut self.folded {
                    Some(folded) if folds => folded.mark(cells, self.first, now),
                    _ => self.sets.mark(self.plan.words, cells, self.first, 0..BLOCK, now),
                }
            }
        }
        self.marked = ready;
        Ok(())
    }

    /// Computes the heaps in order, each from the sets and the heaps before it.
    #[inline(always)]
    fn finish<C: Cell>(&mut self, mut turn: Turn<C>, heaps: Range<usize>) -> Result<Option<usize>, Stop> {
        let (plan, first) = (self.plan, self.first);
        let mask = plan.sparse.as_ref().map(|sparse| sparse.mask);
        // A heap was marked beside itself too, which is no unequal split.
        for half in first.div_ceil(2)..(first + BLOCK).div_ceil(2) {
            if mask.is_none_or(|mask| mask.is_rare(half, turn.cells()[half].value())) {
                self.sets.remove(2 * half - first, 0);
            }
        }
        let tiny = self.partners.partition_point(|partner| partner.distance < Sets::GROUP);
        let mut lane = 0;
        for heap in heaps {
            let cells = turn.cells();
            while first + lane + plan.moves.splits[0] <= heap {
                self.complete_lane(cells, lane, tiny);
                lane += 1;
            }
            let mut value = self.next_unmarked(cells, 0);
            while value < plan.limit && self.has_unmarked_split(cells, value)? {
                value = self.next_unmarked(cells, value + 1);
            }
            if value == plan.limit {
                return Ok(Some(value));
            }
            if mask.is_some_and(|mask| mask.is_rare(heap, value)) {
                self.partners.push(Partner { distance: heap, value });
            }
            turn.push(C::of(value));
        }
        self.listed = turn.cells().len();
        Ok(None)
    }

    /// Marks in one lane the partners that lie, or beside which the heap lies, within the block.
    #[inline(always)]
    fn complete_lane<C: Cell>(&mut self, cells: &[C], lane: usize, tiny: usize) {
        let rest = self.first + lane;
        if lane.is_multiple_of(Sets::GROUP) {
            let small = &self.partners[tiny..self.marked.start];
            self.sets.mark(self.plan.words, cells, self.first, lane..lane + Sets::GROUP, small);
        }
        for partners in [&self.partners[..tiny], &self.partners[self.marked.end..]] {
            splits_with(partners, cells, rest).for_each(|value| self.sets.insert(lane, value));
        }
    }

    /// The least value from `least` on that is in no set of the next heap's rests, and that no other move leaves.
    #[inline(always)]
    fn next_unmarked<C: Cell>(&self, cells: &[C], least: usize) -> usize {
        let (moves, heap) = (self.plan.moves, cells.len());
        let mut options = !(u64::MAX << (least % 64)) | u64::from(least == 0 && moves.halves[heap % 2]);
        for word in least / 64..self.sets.words() {
            for take in &moves.splits {
                options |= self.sets.word(heap - take - self.first, word);
            }
            for take in &moves.shrinks {
                options |= 1_u64.unbounded_shl((cells[heap - take].value() ^ (64 * word)) as u32);
            }
            if options != u64::MAX {
                return 64 * word + options.trailing_ones() as usize;
            }
            options = 0;
        }
        self.plan.limit
    }

    /// Whether the next heap has an unequal split of a value that is in none of its sets.
    #[inline(always)]
    fn has_unmarked_split<C: Cell>(&mut self, cells: &[C], value: usize) -> Result<bool, Stop> {
        let (plan, heap) = (self.plan, cells.len());
        // A mask that counts parity is used only where all the rests have the same.
        let needs_partner = |sparse: &Sparse| sparse.mask.needs_rare_heap(heap - plan.moves.splits[0], value);
        if !plan.sparse.as_ref().map_or(value > 0 && value < 64 * plan.words, needs_partner) {
            return self.search(cells, value);
        }
        let has_split = |rest| splits_with(&self.partners, cells, rest).any(|split| split == value);
        Ok(value >= 64 * plan.words && plan.moves.splits.iter().any(|take| has_split(heap - take)))
    }

    /// Whether the next heap has an unequal split of this value.
    #[inline(always)]
    fn search<C: Cell>(&mut self, cells: &[C], value: usize) -> Result<bool, Stop> {
        let mut tried = 0;
        for rest in self.plan.moves.splits.iter().map(|take| cells.len() - take) {
            let (small, large) = (&cells[1..rest.div_ceil(2)], &cells[rest / 2 + 1..rest]);
            if let Some(pairs) = find_pair(small, large, C::of(value)) {
                self.sets.insert(rest - self.first, value);
                if let Some(sieve) = &mut self.sieve {
                    sieve.searched[value] += 80 + (tried + pairs) * size_of::<C>() / 24;
                }
                return Ok(true);
            }
            tried += small.len();
        }
        self.meter.spend(tried / 1024)?;
        Ok(false)
    }
}

fn partners<C: Cell>(cells: &[C], heaps: Range<usize>) -> impl Iterator<Item = Partner> {
    heaps.clone().zip(&cells[heaps]).map(|(distance, cell)| Partner { distance, value: cell.value() })
}

/// The values of the splits of `rest` that have one of these ascending partners.
#[inline(always)]
fn splits_with<C: Cell>(partners: &[Partner], cells: &[C], rest: usize) -> impl Iterator<Item = usize> {
    let smaller = partners.iter().take_while(move |partner| partner.distance < rest);
    smaller.map(move |partner| cells[rest - partner.distance].value() ^ partner.value)
}

/// About how many pairs it takes to find a cell of `small`, and the one as far from the end of `large`, that
/// add up to `value`.
#[inline(always)]
fn find_pair<C: Cell>(small: &[C], large: &[C], value: C) -> Option<usize> {
    const STRIDE: usize = 256;
    let strides = small.as_chunks::<STRIDE>().0.iter().zip(large.as_rchunks::<STRIDE>().1.iter().rev());
    for (stride, (small, large)) in strides.enumerate() {
        if has_pair(small, large, value) {
            return Some(stride * STRIDE);
        }
    }
    let is_in_last = match (small.last_chunk::<STRIDE>(), large.first_chunk::<STRIDE>()) {
        (Some(small), Some(large)) => has_pair(small, large, value),
        _ => has_pair(small, large, value),
    };
    is_in_last.then_some(small.len())
}

#[inline(always)]
fn has_pair<C: Cell>(small: &[C], large: &[C], value: C) -> bool {
    let mut found = false;
    for (&small, &large) in small.iter().zip(large.iter().rev()) {
        found |= small ^ large == value;
    }
    found
}

#[cfg(test)]
mod tests;
