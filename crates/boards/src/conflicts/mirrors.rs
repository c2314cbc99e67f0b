//! Positions that the second player wins by answering each move with its image.

use bouton_budget::Budget;
use bouton_transposition::Bits;

use super::Conflicts;
use crate::byte_map::ByteMap;

/// The symmetries that undo themselves, each with the moves that rule out their own images.
pub struct Mirrors<const W: usize> {
    mirrors: Vec<(ByteMap<W>, Bits<W>)>,
    /// Later in a game, positions are seldom symmetric.
    fewest_moves: usize,
}

impl<const W: usize> Mirrors<W> {
    pub fn new(conflicts: &Conflicts, budget: &Budget) -> Self {
        let moves = 0..conflicts.len();
        let mirror = |symmetry: ByteMap<W>| {
            let image = |own: usize| symmetry.apply(Bits::<W>::only(own));
            let clashes = moves
                .clone()
                .filter(|&own| image(own).iter().any(|image| conflicts.kills[own].has(image)))
                .collect();
            moves
                .clone()
                .all(|own| symmetry.apply(image(own)) == Bits::only(own))
                .then_some((symmetry, clashes))
        };
        Self {
            mirrors: conflicts.symmetries(budget).0.into_iter().filter_map(mirror).collect(),
            fewest_moves: conflicts.len() / 2,
        }
    }

    #[inline(always)]
    pub fn answer_every_move(&self, open: Bits<W>) -> bool {
        open.len() >= self.fewest_moves
            && self
                .mirrors
                .iter()
                .any(|(mirror, clashes)| (open & *clashes).is_empty() && mirror.apply(open) == open)
    }
}
