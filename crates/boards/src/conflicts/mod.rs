//! Games in which a move only ever rules out other moves: placing pieces, or taking things away.
//!
//! In such a game a position is no more than the set of moves that are still open, whatever the rules call
//! a position. Squares that no move can use vanish, and independent regions are the components of a graph.

mod batch;
mod halves;
mod impartial;
mod isomorphs;
mod knowledge;
mod lists;
mod mirrors;
mod nimbers;
mod partisan;
mod regions;
#[cfg(test)]
mod tests;

use bouton_budget::Budget;
use bouton_symmetry::Hypergraph;
use bouton_transposition::Bits;
pub use impartial::Impartial;
use itertools::Itertools;
pub use partisan::Partisan;

use crate::program::{Action, Cube, MOST_BITS, Program, WIDEST, Wide, resized};
use crate::symmetry::Symmetries;

pub struct Conflicts {
    /// Where each move is open, whoever's turn it is.
    guards: Vec<Cube<WIDEST>>,
    /// The moves that each rules out, itself among them.
    kills: Vec<Wide>,
    /// The bit that says whose turn it is, if the players' moves differ.
    pub turn: Option<usize>,
    /// The moves of the player for whom that bit is clear, and of the other.
    owned: [Wide; 2],
}

impl Conflicts {
    /// The conflicts of a program of normal play, if every action can only close moves, and closes itself.
    pub fn of(program: &Program<WIDEST>) -> Option<Self> {
        // Moves with one effect, such as taking either of two vertices with the same neighbours, have become one action.
        let actions = program.spelt_out().take(MOST_BITS + 1).collect();
        let program = &Program { actions, halts: Vec::new(), ..*program };
        let actions = &program.actions;
        let always_flips = actions.iter().map(Action::flips).reduce(|a, b| a & b)?;
        // A bit that every action closes itself on is not a turn.
        let one_way = |mask: fn(&Cube<WIDEST>) -> Wide| {
            actions.iter().fold(always_flips, |all, action| all & mask(&action.guard))
        };
        let turn = (always_flips - one_way(|guard| guard.need) - one_way(|guard| guard.forbid)).iter().next();
        let turn_bit = turn.map_or(Wide::NONE, Wide::only);
        let without_turn =
            |cube: Cube<WIDEST>| Cube { need: cube.need - turn_bit, forbid: cube.forbid - turn_bit };
        let guards = actions.iter().map(|action| without_turn(action.guard)).collect_vec();
        let read = without_turn(program.read()?);
        let only_closes = |action: &Action<WIDEST>| {
            let after = action.outcome();
            let (may_set, may_clear) = (action.writes() - after.forbid, action.writes() - after.need);
            ((may_set & read.need) | (may_clear & read.forbid)).is_empty()
        };
        if actions.len() > MOST_BITS || !actions.iter().all(only_closes) {
            return None;
        }
        let kills = |action: &Action<WIDEST>| -> Wide {
            let after = action.outcome();
            guards
                .iter()
                .positions(|guard| !((guard.need & after.forbid) | (guard.forbid & after.need)).is_empty())
                .collect()
        };
        let kills = actions.iter().map(kills).collect_vec();
        let open_to = |barred: fn(&Cube<WIDEST>) -> Wide| {
            actions.iter().positions(|action| (barred(&action.guard) & turn_bit).is_empty()).collect()
        };
        let owned: [Wide; 2] = [open_to(|guard| guard.need), open_to(|guard| guard.forbid)];
        let turn = turn.filter(|_| owned[0] != owned[1]);
        (0..kills.len()).all(|own| kills[own].has(own)).then_some(Self { guards, kills, turn, owned })
    }

    pub fn len(&self) -> usize {
        self.kills.len()
    }

    fn symmetries<const W: usize>(&self, budget: &Budget) -> Symmetries<W> {
        let mut hypergraph = Hypergraph::new(self.len());
        for (own, kills) in self.kills.iter().enumerate() {
            let [first, second] = self.owned.map(|owned| u64::from(owned.has(own)));
            hypergraph.colour_point(own, 2 * first + second);
            hypergraph.add_edge_of_parts(0, [Wide::only(own).iter(), kills.iter()]);
        }
        Symmetries::of(&hypergraph, self.len(), budget)
    }

    fn open<const W: usize>(&self, board: Wide) -> Bits<W> {
        self.guards.iter().positions(|guard| guard.holds(board)).collect()
    }
}

/// The conflicts in as few words as hold them.
struct Graph<const W: usize> {
    kills: Vec<Bits<W>>,
    killers: Vec<Bits<W>>,
    /// The moves that conflict with each, either way.
    neighbours: Vec<Bits<W>>,
    /// The moves that rule out one that does not rule them out.
    trunks: Bits<W>,
}

impl<const W: usize> Graph<W> {
    fn new(conflicts: &Conflicts) -> Self {
        let (kills, moves) =
            (conflicts.kills.iter().map(|&kills| resized(kills)).collect_vec(), 0..conflicts.len());
        let killers: Vec<Bits<W>> =
            moves.clone().map(|victim| kills.iter().positions(|kills| kills.has(victim)).collect()).collect();
        let neighbours = moves.clone().map(|own| kills[own] | killers[own]).collect();
        let trunks = moves.filter(|&own| !kills[own].is_within(killers[own])).collect();
        Self { kills, killers, neighbours, trunks }
    }
}
