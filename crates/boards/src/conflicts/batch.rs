//! Takes apart many options of a region at once, one in each lane, and fingerprints their largest regions.
//!
//! Everything is kept move by move: a move's *presence* has a bit for each option that it is in, and its colours
//! are a vector. So a step along the conflicts, for all the options, is a few loads from a move's list.
//! Where conflicts are dense, options are taken one at a time instead, and each gets a fingerprint of its own.

use std::hash::BuildHasher;

use bouton_transposition::Bits;
use rustc_hash::FxBuildHasher;

use super::Graph;
use super::lists::{Adjacency, Lists, SLOTS, listed};

pub const LANES: usize = 32;
/// Rounds of colour refinement. The first only counts conflicts.
const ROUNDS: usize = 3;

/// A number in each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Colours([u16; LANES]);

impl Colours {
    const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    fn with(mut self, other: &Self, combine: impl Fn(u16, u16) -> u16) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    /// All ones in these lanes.
    #[inline(always)]
    fn mask(lanes: u32) -> Self {
        let (halves, mut mask) = ([lanes as u16, (lanes >> 16) as u16], Self::ZERO);
        for lane in 0..LANES {
            mask.0[lane] = u16::from(halves[lane / 16] & 1 << (lane % 16) != 0).wrapping_neg();
        }
        mask
    }
}

/// One thread's workspace. Its colours and `reach` are all zero between uses.
pub struct Batch {
    colours: [Box<[Colours; SLOTS]>; 2],
    /// The presence of each member of the region, spread over the lanes.
    masks: Vec<Colours>,
    presence: [u32; SLOTS],
    /// The lanes twice over: where the flood from each option's first move has come, and that from its last.
    reach: [u64; SLOTS],
    /// The moves that, in some lane, neither flood has reached in its first sweep.
    unsettled: Vec<u16>,
    /// The last `reach` of each member of the region.
    settled: Vec<u64>,
}

/// The largest region of each option, unless it holds neither the first move nor the last.
pub struct Largest<const W: usize> {
    pub regions: [Bits<W>; LANES],
    pub prints: [u64; LANES],
}

/// A fingerprint that a region does not share with those like it.
#[inline(always)]
pub fn own_print<const W: usize>(region: Bits<W>) -> u64 {
    region.0.iter().fold(0, |print, word| FxBuildHasher.hash_one((print, word, word >> 32)))
}

#[inline(always)]
fn slots(moves: &[u16]) -> impl DoubleEndedIterator<Item = usize> {
    moves.iter().map(|&own| usize::from(own) % SLOTS)
}

#[inline(always)]
fn union(lists: &Lists, own: usize, reach: &[u64; SLOTS]) -> u64 {
    lists.fold(own, reach, reach[own], |all, one| all | one)
}

impl Batch {
    pub fn new() -> Self {
        Self {
            colours: [(); 2].map(|()| vec![Colours::ZERO; SLOTS].try_into().ok().expect("the right length")),
            masks: Vec::new(),
            presence: [0; SLOTS],
            reach: [0; SLOTS],
            unsettled: Vec::new(),
            settled: Vec::new(),
        }
    }

    /// A lane for each of `choices`, which are among the `members` of the region, in ascending order.
    #[inline(always)]
    pub fn options<const W: usize>(
        &mut self,
        graph: &Graph<W>,
        lists: &Adjacency,
        region: Bits<W>,
        members: &[u16],
        choices: &[u16],
    ) -> Largest<W> {
        if lists.is_dense {
            let mut largest = Largest { regions: [Bits::NONE; LANES], prints: [0; LANES] };
            for (lane, choice) in slots(choices).enumerate() {
                let region = graph.largest_region(region - graph.kills[choice]);
                (largest.regions[lane], largest.prints[lane]) = (region, own_print(region));
            }
            return largest;
        }
        self.flood(lists, members, choices);
        self.masks.clear();
        let (mut words, mut left) = ([[0; LANES]; W], members);
        for (word, words) in words.iter_mut().enumerate() {
            let mut lanes = [0_u64; LANES];
            while let [own, later @ ..] = left
                && usize::from(*own) / 64 == word
            {
                let own = usize::from(*own) % SLOTS;
                self.masks.push(Colours::mask(self.presence[own]));
                let presence = u64::from(self.presence[own]);
                for (lane, bits) in lanes.iter_mut().enumerate() {
                    *bits |= if presence & 1 << lane != 0 { 1 << (own % 64) } else { 0 };
                }
                left = later;
            }
            *words = lanes;
        }
        let mut regions = [Bits::NONE; LANES];
        for (lane, region) in regions.iter_mut().enumerate() {
            *region = Bits(std::array::from_fn(|word| words[word][lane]));
        }
        Largest { regions, prints: self.prints(&lists.killers, members) }
    }

    /// The fingerprint of one region. Regions with the same graph have the same one, and others seldom do.
    #[inline(always)]
    pub fn print<const W: usize>(&mut self, lists: &Adjacency, region: Bits<W>) -> u64 {
        if lists.is_dense {
            return own_print(region);
        }
        let room = &mut [[0; 64]; W];
        let members = listed(region, room);
        self.masks.clear();
        self.masks.resize(members.len(), Colours([u16::MAX; LANES]));
        self.prints(&lists.killers, members)[0]
    }

    /// Fills in `presence` for the region that each lane keeps.
    // Compiled for wide vectors, its loads would become gathers, which are slower.
    #[inline(never)]
    fn flood(&mut self, lists: &Adjacency, members: &[u16], choices: &[u16]) {
        let (presence, reach) = (&mut self.presence, &mut self.reach);
        let twice = |lanes: u32| u64::from(lanes) << LANES | u64::from(lanes);
        let all = u32::MAX >> (LANES - choices.len());
        slots(choices).enumerate().for_each(|(lane, choice)| reach[choice] = 1 << lane);
        slots(members).for_each(|own| presence[own] = all & !union(&lists.killers, own, reach) as u32);
        slots(choices).for_each(|choice| reach[choice] = 0);

        let mut unseeded = all;
        for own in slots(members) {
            reach[own] =
                (union(&lists.neighbours, own, reach) | u64::from(unseeded)) & u64::from(presence[own]);
            unseeded &= !presence[own];
        }
        self.unsettled.resize(self.unsettled.len().max(members.len()), 0);
        let (unsettled, mut count) = (&mut self.unsettled[..], 0);
        unseeded = all;
        for own in slots(members).rev() {
            let seeded = union(&lists.neighbours, own, reach) | u64::from(unseeded) << LANES;
            reach[own] = seeded & twice(presence[own]);
            unseeded &= !presence[own];
            unsettled[count] = own as u16;
            count += usize::from((reach[own] | reach[own] >> LANES) as u32 != presence[own]);
        }
        loop {
            let mut gain = 0;
            for own in slots(&unsettled[..count]).rev() {
                let wider = union(&lists.neighbours, own, reach) & twice(presence[own]);
                gain |= wider ^ std::mem::replace(&mut reach[own], wider);
            }
            if gain == 0 {
                break;
            }
            unsettled[..count].reverse();
        }

        // Floods in one region have met, since of two neighbours the later to be reached saw the other's flood.
        // Otherwise they are two regions, and the larger is kept.
        let settled = &mut self.settled;
        settled.clear();
        settled.extend(slots(members).map(|own| std::mem::take(&mut reach[own])));
        let met = settled.iter().fold(0, |met, reach| met | reach & reach >> LANES) as u32;
        let mut kept = twice(met);
        for lane in Bits([u64::from(all & !met)]).iter() {
            let sizes: u64 = settled.iter().map(|reach| reach >> lane & twice(1)).sum();
            kept |= 1 << (lane + LANES * usize::from(sizes >> LANES > sizes & u64::from(u32::MAX)));
        }
        for (own, reach) in slots(members).zip(settled.iter().map(|reach| reach & kept)) {
            presence[own] = (reach | reach >> LANES) as u32;
        }
    }

    /// Colour refinement of what is present in each lane, and sums of the colours.
    #[inline(always)]
    fn prints(&mut self, killers: &Lists, members: &[u16]) -> [u64; LANES] {
        let [mut old, mut new] = self.colours.each_mut().map(|colours| &mut **colours);
        for (own, mask) in slots(members).zip(&self.masks) {
            old[own] = *mask;
        }
        let mut sums = [Colours::ZERO; 3];
        for round in 1..=ROUNDS {
            sums = [sums[1], Colours::ZERO, Colours::ZERO];
            for (own, mask) in slots(members).zip(&self.masks) {
                let start = old[own].with(&old[own], |colour, _| colour << 3);
                let sum = killers.fold(
                    own,
                    old,
                    start,
                    #[inline(always)]
                    |sum, other| sum.with(other, u16::wrapping_add),
                );
                let colour = sum.with(mask, |sum, mask| {
                    let mixed = sum.wrapping_mul(0x6b35);
                    (mixed ^ mixed >> 7) & mask
                });
                sums[1] = sums[1].with(&colour, u16::wrapping_add);
                if round == ROUNDS {
                    sums[2] = sums[2]
                        .with(&colour, |sum, colour| sum.wrapping_add(colour.wrapping_mul(colour >> 5)));
                } else {
                    new[own] = colour;
                }
            }
            std::mem::swap(&mut old, &mut new);
        }
        for own in slots(members) {
            (old[own], new[own]) = (Colours::ZERO, Colours::ZERO);
        }
        let mut prints = [0; LANES];
        for (lane, print) in prints.iter_mut().enumerate() {
            *print = u64::from(sums[0].0[lane]) << 32
                | u64::from(sums[1].0[lane]) << 16
                | u64::from(sums[2].0[lane]);
        }
        prints
    }
}
