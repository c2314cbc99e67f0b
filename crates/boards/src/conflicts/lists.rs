//! The conflicts as short lists, for loops that would otherwise guess wrong where each set of bits ends.

use bouton_transposition::Bits;

use super::Graph;
use crate::program::MOST_BITS;

/// An array this long has room for every move and for the padding. A power of two, so an index needs no check.
pub const SLOTS: usize = 2 * MOST_BITS;
const STRIDE: usize = 6;
/// With this the processor finds a slot of 8 to 64 bytes without a shift.
const SCALE: usize = 8;
const DENSE: usize = 4 * STRIDE;

/// For each move, some other moves, padded with a move that no region has. Each stands multiplied by [`SCALE`].
pub struct Lists {
    heads: Box<[[u16; STRIDE]; SLOTS]>,
    /// What does not fit the heads. Empty if all fits.
    tails: Vec<Vec<[u16; STRIDE]>>,
}

impl Lists {
    fn new<const W: usize>(sets: &[Bits<W>]) -> Self {
        assert!(sets.len() < SLOTS && sets.iter().flat_map(|set| set.iter()).all(|own| own < sets.len()));
        let padding = [(SCALE * sets.len()) as u16; STRIDE];
        let (mut heads, mut tails) = (Box::new([padding; SLOTS]), Vec::new());
        for (own, &set) in sets.iter().enumerate() {
            let mut others = (set - Bits::only(own)).iter().peekable();
            let mut strides = std::iter::from_fn(|| {
                others.peek()?;
                Some(padding.map(|padding| others.next().map_or(padding, |other| (SCALE * other) as u16)))
            });
            heads[own] = strides.next().unwrap_or(padding);
            tails.push(Vec::from_iter(strides));
        }
        if tails.iter().all(Vec::is_empty) {
            tails.clear();
        }
        Self { heads, tails }
    }

    /// Folds the entries of `slots` for the moves in one list. The entry of the padding must change nothing.
    #[inline(always)]
    pub fn fold<T: Copy>(&self, own: usize, slots: &[T; SLOTS], mut total: T, add: impl Fn(T, &T) -> T) -> T {
        const { assert!(size_of::<T>().is_multiple_of(SCALE)) };
        // SAFETY: `new` has seen to it that each entry is `SCALE` times an index below `SLOTS`.
        let slot =
            |entry: u16| unsafe { &*slots.as_ptr().byte_add(usize::from(entry) * (size_of::<T>() / SCALE)) };
        for &other in &self.heads[own % SLOTS] {
            total = add(total, slot(other));
        }
        if let Some(tail) = self.tails.get(own) {
            for others in tail {
                for &other in others {
                    total = add(total, slot(other));
                }
            }
        }
        total
    }
}

pub struct Adjacency {
    pub kills: Lists,
    pub killers: Lists,
    pub neighbours: Lists,
    /// Whether the lists are so long that loops over them cost more than they can save.
    pub is_dense: bool,
}

impl Adjacency {
    pub fn new<const W: usize>(graph: &Graph<W>) -> Self {
        let [kills, killers, neighbours] =
            [&graph.kills, &graph.killers, &graph.neighbours].map(|sets| Lists::new(sets));
        let conflicts: usize = graph.neighbours.iter().map(|neighbours| neighbours.len()).sum();
        Self { kills, killers, neighbours, is_dense: conflicts > DENSE * graph.neighbours.len() }
    }
}

/// The members of a set, written into `room`.
#[inline(always)]
pub fn listed<const W: usize>(set: Bits<W>, room: &mut [[u16; 64]; W]) -> &[u16] {
    let (room, mut count) = (room.as_flattened_mut(), 0);
    for (word, bits) in set.0.into_iter().enumerate() {
        for bit in Bits([bits]).iter() {
            room[count % (64 * W)] = (64 * word + bit) as u16;
            count += 1;
        }
    }
    &room[..count]
}
