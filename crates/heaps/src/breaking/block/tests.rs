//! The sets of a block against its splits. A wrong bit seldom changes a value, so the bits themselves are compared.

use bouton_budget::Budget;
use bouton_inventions::seeded;
use fastrand::Rng;

use super::*;
use crate::breaking::general::General;
use crate::breaking::plan::Moves;
use crate::breaking::sparse_space::SparseSpace;
use crate::vector::Vectors;
use crate::{Breaking, Leaves, Values};

/// Values of no game, from which the mex rule goes on all the same. Most have a sparse space.
fn beginning(rng: &mut Rng, moves: &Moves) -> Vec<u16> {
    let count = moves.first_heap() + rng.usize(..1500);
    let (limit, rare) = (128 << rng.u8(..4), [5, 30, 30, count][rng.usize(..4)]);
    let (mask, with_parity) = (rng.u16(1..limit), rng.bool());
    let mut is_rare = vec![false; count];
    let early = [600, 600, count][rng.usize(..3)];
    (0..rare).for_each(|_| is_rare[rng.usize(1..early)] = true);
    let first = count - moves.largest_split();
    is_rare[[1, first, first + rng.usize(..100), first + 5][rng.usize(..4)].min(count - 1)] = true;
    let value = |(heap, is_rare): (usize, bool)| {
        let parity = if with_parity { heap + moves.splits[0] } else { 0 };
        let suits =
            |value: &u16| ((value & mask).count_ones() as usize + parity).is_multiple_of(2) == is_rare;
        std::iter::repeat_with(|| rng.u16(..limit)).find(suits).unwrap()
    };
    let mut cells: Vec<_> = is_rare.into_iter().enumerate().map(value).collect();
    cells[rng.usize(1..600)] |= limit * rng.u16(..2);
    cells
}

/// Every bit is a true split, and no split is left out that the exact test would not look for.
fn assert_marked(worker: &Worker, cells: &[u16]) {
    let plan = worker.plan;
    for (lane, rest) in (worker.first..cells.len() - plan.moves.splits[0]).enumerate() {
        let mut is_split = vec![false; plan.limit];
        (1..rest.div_ceil(2))
            .for_each(|small| is_split[usize::from(cells[small] ^ cells[rest - small])] = true);
        for (value, is_split) in is_split.into_iter().enumerate() {
            let is_marked = worker.sets.word(lane, value / 64) >> (value % 64) & 1 == 1;
            let is_due = || {
                value < 64 * plan.words
                    && plan
                        .sparse
                        .as_ref()
                        .map_or(value > 0, |sparse| sparse.mask.needs_rare_heap(rest, value))
            };
            assert!(is_marked == is_split || is_split && !is_due(), "{value} in lane {lane}");
        }
    }
}

#[test]
fn sets_hold_true_splits_and_all_that_are_due() {
    let (mut rng, budget) = (seeded(11), Budget::new());
    let (mut sparse, mut folded) = (0, 0);
    for vectors in Vectors::available().into_iter().cycle().take(120) {
        let least = [0, 1, 2, 7, 200, 600, 601][rng.usize(..7)];
        let splits = [least, least + [0, 0, 2, 3, 150][rng.usize(..5)]].into_iter().collect();
        let leaves = [Leaves::Two, Leaves::TwoUnequal][rng.usize(..2)];
        let game = Breaking::default().with(leaves, &splits).with(Leaves::One, &(1..=rng.u64(..3)).into());
        let moves = Moves::of(&game).unwrap();
        let mut cells = beginning(&mut rng, &moves);
        let count = cells.len() + moves.heaps_a_block() * [1, 1, 2][rng.usize(..3)];
        let job = Job { count, forgotten: None, vectors, budget: &budget };
        let mut expected = Values::U16(cells.clone());
        General::default().extend(&game, &mut expected, job).unwrap();

        let mut space = SparseSpace::default();
        let plan = Plan::new(&moves, &cells, &mut space, job).unwrap();
        let efforts = vec![[0.0, 100.0, 3000.0][rng.usize(..3)]; plan.limit];
        let record = Ledger::open(&mut cells, count, |ledger| {
            let mut worker = Worker::new(&plan, ledger.read(), efforts);
            let record = worker.work(ledger).unwrap();
            assert_marked(&worker, ledger.read());
            sparse += usize::from(worker.sieve.is_some());
            folded += usize::from(worker.folded.is_some());
            record
        });
        assert!(record.is_some() || cells.len() == count);
        let found = cells.into_iter().map(usize::from).chain(record);
        assert!(found.zip(expected.iter()).all(|(found, expected)| found == expected as usize), "{game:?}");
    }
    // Only vectors gain by folding.
    assert!(sparse > 10 && (folded > 0 || !Sets::suits_vectors(2, Vectors::default())), "{sparse} {folded}");
}
