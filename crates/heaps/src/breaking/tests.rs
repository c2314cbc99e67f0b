//! The parts of the kernels against their plain meanings, on values that no small game has.

use std::collections::BTreeSet;

use bouton_budget::Budget;
use bouton_inventions::seeded;
use itertools::{Itertools, iproduct};

use super::ledger::Ledger;
use super::threes::Threes;
use super::value_set::{PAGE, Page, ValueSet};
use super::*;
use crate::vector::Vectors;
use crate::{Leaves, Measure, Sequence, plain};

fn set_of(values: impl IntoIterator<Item = usize>) -> ValueSet {
    let mut flags = vec![0; 4 * PAGE];
    values.into_iter().for_each(|value| flags[value] = 1);
    ValueSet::flagged(&flags)
}

#[test]
fn a_set_of_values_holds_what_was_put_in() {
    let mut rng = seeded(12);
    for pages in 1..=4 {
        let [first, second] =
            [pages * PAGE, 700].map(|end| (0..end).filter(|_| rng.u8(..4) > 0).collect::<BTreeSet<_>>());
        let mut set = ValueSet::default();
        second.iter().for_each(|&value| set.insert(value));
        set.unite(&set_of(first.clone()));
        let both = &first | &second;
        for value in 0..5 * PAGE {
            assert_eq!(Some(set.next_absent(value)), (value..).find(|value| !both.contains(value)));
        }
    }
}

#[test]
fn the_general_kernel_goes_on_from_values_on_any_page() {
    let mut rng = seeded(13);
    for _ in 0..300 {
        let add = |game: Breaking, leaves| game.with(leaves, &(rng.u64(..4)..=rng.u64(..3)).into());
        let game = Leaves::ALL.into_iter().fold(Breaking::default(), add);
        let large = [64, 511, 512, 1024][rng.usize(..4)];
        let cells = (0..rng.usize(2..12)).map(|_| if rng.u8(..4) == 0 { large } else { rng.u16(..4) });
        let cells = cells.collect_vec();
        let (game, known) = (crate::Game::Breaking(game), cells.len());
        let mut sequence = Sequence::from_values(game.clone(), Measure::Grundy, Values::U16(cells));
        sequence.extend_to(known + 5, &Budget::new()).unwrap();
        let value = |heap| sequence.values().get(heap);
        assert!(
            (known..known + 5).all(|heap| value(heap) == plain::next_value(&game, heap, value)),
            "{game:?}"
        );
    }
}

#[test]
fn the_mex_passes_over_just_the_splits_in_three() {
    let (mut rng, budget) = (seeded(14), Budget::new());
    for (heap, vectors) in iproduct!([3, 5, 9, 10, 14, 131, 140], Vectors::available()) {
        // Most values are alike, so that the splits of even a large heap have few.
        let scarce = |_| if rng.usize(..heap) < 9 { rng.u16(..2048) } else { 5 };
        let cells = (0..heap).map(scarce).collect_vec();
        let value = |heap: usize| usize::from(cells[heap]);
        let in_two = |rest: usize| (1..rest.div_ceil(2)).map(move |small| value(small) ^ value(rest - small));
        let splits = (0..heap).map(|rest| set_of(in_two(rest))).collect_vec();
        let in_three = iproduct!([heap, heap - 1], 1..heap, 1..heap).filter(|(rest, a, b)| a + b < *rest);
        let in_three: BTreeSet<_> =
            in_three.map(|(rest, a, b)| value(a) ^ value(b) ^ value(rest - a - b)).collect();
        let threes = Threes { takes: &(0..=1).into(), cells: &cells, splits: &splits, vectors };
        for number in 0..4 {
            let (mut page, lefts) = (Page::default(), 1..heap.min(60));
            threes.fill(&mut page, number, heap, lefts.clone(), &mut budget.meter()).unwrap();
            let filled = set_of(lefts.flat_map(|left| in_two(left).map(move |two| two ^ value(heap - left))));
            assert_eq!(page, filled.page(number).copied().unwrap_or_default());
        }
        for least in (0..30).map(|_| rng.usize(..2048)) {
            let options = (0..2048).filter(|value| *value < least && !in_three.contains(value));
            let mex = threes.mex(set_of(options), &mut budget.meter()).unwrap();
            assert_eq!(Some(mex), (least..).find(|value| !in_three.contains(value)));
        }
        // With nothing else among the options, a bit that is wrongly filled in would be passed over.
        for absent in (0..2048).filter(|value| !in_three.contains(value)).step_by(37) {
            let options = set_of((0..2048).filter(|value| *value != absent));
            assert_eq!(threes.mex(options, &mut budget.meter()), Ok(absent));
        }
    }
}

#[test]
fn the_rare_heaps_are_all_listed_under_the_best_mask() {
    let mut rng = seeded(15);
    for parity in [None, Some(0), Some(1)].into_iter().cycle().take(60) {
        let (bits, with_parity) = (rng.u8(1..16), rng.bool() && parity.is_some());
        let is_rare = |bits: u8, with_parity: bool, heap: usize, value: u8| {
            let own = if with_parity { heap + parity.unwrap_or(0) } else { 0 };
            ((value & bits).count_ones() as usize + own).is_multiple_of(2)
        };
        let (mut cells, mut space) = (vec![0], SparseSpace::default());
        for more in [200, 1, 30, 300] {
            for heap in cells.len()..cells.len() + more {
                let wanted = rng.u8(..12) == 0;
                let mut values = std::iter::repeat_with(|| rng.u8(..16));
                cells.extend(values.find(|&value| is_rare(bits, with_parity, heap, value) == wanted));
            }
            space.refresh(&cells, parity);
            let rare =
                (1..cells.len()).filter(|&heap| is_rare(bits, with_parity, heap, cells[heap])).collect_vec();
            assert!(space.rare().unwrap().1.iter().map(|partner| partner.distance).eq(rare.clone()));
            let (count, last) = (rare.len() as u64, rare[rare.len() - 1] as u64);
            assert_eq!(space.rare_values(), Some(RareValues { mask: bits.into(), with_parity, count, last }));
        }
    }
}

#[test]
fn a_ledger_gives_turns_in_order_until_it_is_closed() {
    let mut table = vec![7_u8; 100];
    Ledger::open(&mut table, 5000, |ledger| {
        let [first, second] = [(); 2].map(|()| ledger.claim(3).unwrap());
        assert!(second.turn().is_none());
        first.turn().unwrap().push(8);
        ledger.close();
        assert!(ledger.claim(3).is_none());
    });
    assert!(table.capacity() >= 5000 && table[99..] == [7, 8]);
}
