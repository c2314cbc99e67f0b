//! How the next stretch of an octal game is computed, chosen from the values so far.
//!
//! Nothing chosen here can change a value: it only decides which options are found in bulk, and which
//! are left to the exact search of [`super::block`].

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use bouton_budget::Stop;
use itertools::Itertools;

use super::block::Worker;
use super::ledger::Ledger;
use super::sparse_space::{Mask, SparseSpace};
use super::witnesses::{WITNESSED_LANES, Witnesses};
use crate::job::Job;
use crate::values::Cell;
use crate::vector::{BLOCK, Partner, Sets};
use crate::{Breaking, Leaves, Takes};

/// The moves of a game with a few takes that leave at most two heaps, from heaps above every take.
pub struct Moves {
    /// The takes that may leave one heap.
    pub shrinks: Vec<usize>,
    /// The takes that may leave two unequal heaps, ascending. There is at least one.
    pub splits: Vec<usize>,
    /// Whether an even heap, and whether an odd one, can leave two equal heaps.
    pub halves: [bool; 2],
    reach: usize,
}

impl Moves {
    const MOST_TAKES: usize = 256;

    pub fn of(game: &Breaking) -> Option<Self> {
        let reach = usize::try_from(game.reach()).ok().filter(|&reach| reach < 1 << 30)?;
        let list = |takes: &Takes| {
            let list =
                takes.up_to(reach as u64).take(Self::MOST_TAKES + 1).map(|take| take as usize).collect_vec();
            (list.len() <= Self::MOST_TAKES).then_some(list)
        };
        let shrinks = list(game.takes(Leaves::One))?;
        let splits = list(&game.takes(Leaves::Two).union(game.takes(Leaves::TwoUnequal)))?;
        let halving = list(game.takes(Leaves::Two))?;
        let halves = [0, 1].map(|parity| halving.iter().any(|take| take % 2 == parity));
        let fits = game.most_parts() == 2 && splits.last()? - splits.first()? <= Self::MOST_TAKES;
        fits.then_some(Self { shrinks, splits, halves, reach })
    }

    /// From here on, the smaller heap of an even split lies beyond a block.
    pub fn first_heap(&self) -> usize {
        self.reach + 2 * BLOCK + 64
    }

    pub fn largest_split(&self) -> usize {
        self.splits[self.splits.len() - 1]
    }

    /// How many heaps have all the rests that they split within one block.
    pub fn heaps_a_block(&self) -> usize {
        WITNESSED_LANES - (self.largest_split() - self.splits[0])
    }

    /// The parity of the takes that split, if they all share it.
    pub fn parity_of_splits(&self) -> Option<usize> {
        self.splits.iter().map(|take| take % 2).all_equal_value().ok()
    }
}

/// The use of a sparse space.
pub struct Sparse<'a> {
    pub mask: Mask,
    pub rare: &'a [Partner],
    pub witnesses: Witnesses,
}

pub struct Plan<'a> {
    pub moves: &'a Moves,
    /// A power of two above every value, and so above every option.
    pub limit: usize,
    /// The words of each set in which nothing that is marked is left out.
    pub words: usize,
    /// Without a sparse space, or where that is quicker, every split is marked.
    pub sparse: Option<Sparse<'a>>,
    pub job: Job<'a>,
    threads: usize,
    /// The threads that have started, less those that were spared.
    working: AtomicUsize,
    /// The heap at which this plan ends.
    end: usize,
}

impl<'a> Plan<'a> {
    /// With more threads than this, most would wait for their turn.
    pub const MOST_THREADS: usize = 8;

    pub fn new<C: Cell>(
        moves: &'a Moves,
        cells: &[C],
        space: &'a mut SparseSpace,
        job: Job<'a>,
    ) -> Result<Self, Stop> {
        let Job { count, vectors, budget, .. } = job;
        let known = cells.len();
        let end = count.min(known + (known / 4).clamp(4 * BLOCK, 1 << 20));
        space.refresh(cells, moves.parity_of_splits());
        let limit = space.limit();
        // The largest values are left out of the marking if hardly any heap gets as far as them.
        let recent = cells[known - known.min(4096)..].iter().map(|cell| cell.value() / 64);
        let words = recent.k_largest(4).last().unwrap_or(0) + 1;

        let to_mark = Sets::cycles_to_mark(words, vectors);
        let all_splits = Sets::cycles_to_mark_splits(known / 2, words, vectors);
        let rare_splits = |rare: &[Partner]| rare.len() as f64 * to_mark + limit as f64;
        let sparse = space
            .rare()
            .filter(|(_, rare)| rare_splits(rare) < all_splits)
            .map(|(mask, rare)| Sparse { mask, rare, witnesses: Witnesses::new(cells, end, moves, limit) });
        let cycles = sparse.as_ref().map_or(all_splits, |sparse| rare_splits(sparse.rare));
        let is_worth_sharing =
            known > 4 * Self::MOST_THREADS * BLOCK && cycles > 100.0 && cycles * (end - known) as f64 > 2e6;
        let threads = if is_worth_sharing { budget.threads().min(Self::MOST_THREADS) } else { 1 };
        budget.claim(sparse.as_ref().map_or(0, |sparse| sparse.witnesses.bytes() * threads))?;
        Ok(Self { moves, limit, words, sparse, job, threads, working: AtomicUsize::new(0), end })
    }

    /// Without a sparse space, the heaps below this are marked as partners.
    ///
    /// Beside a larger one lies a heap that was published before the block was claimed.
    pub fn small_heaps(&self) -> usize {
        self.threads * BLOCK
    }

    /// Whether the calling thread may stop, since another will go on to the end.
    pub fn can_spare_a_thread(&self) -> bool {
        self.working.fetch_update(Relaxed, Relaxed, |working| (working > 1).then(|| working - 1)).is_ok()
    }

    /// Extends `cells` to the end of the stretch, or returns the next value if that reaches the limit.
    pub fn run<C: Cell>(&self, cells: &mut Vec<C>, efforts: &mut Vec<f32>) -> Result<Option<usize>, Stop> {
        Ledger::open(cells, self.end, |ledger| {
            let (known, begun) = (ledger.read(), efforts.clone());
            let worker = || {
                self.working.fetch_add(1, Relaxed);
                Worker::new(self, known, begun.clone())
            };
            thread::scope(|scope| {
                // A thread that the system refuses leaves its blocks to the others.
                let spawn = |_| thread::Builder::new().spawn_scoped(scope, || worker().work(ledger)).ok();
                let others = (1..self.threads).filter_map(spawn).collect_vec();
                let mut own = worker();
                let result = own.work(ledger);
                *efforts = own.into_efforts();
                others.into_iter().fold(result, |result, other| {
                    let other = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                    Ok(result?.or(other?))
                })
            })
        })
    }
}
