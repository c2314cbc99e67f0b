//! A pick game as a plain hypergraph.

use bouton_budget::{Budget, Stop};
use bouton_symmetry::Hypergraph;

use crate::items::{Held, Items};
use crate::solver::{Searcher, Solver};

/// The items held by the player to move and by the other. No item may be in both.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub mine: Vec<usize>,
    pub theirs: Vec<usize>,
}

impl Position {
    pub(crate) fn held<const W: usize>(&self) -> Held<W> {
        Held { mine: self.mine.iter().copied().collect(), theirs: self.theirs.iter().copied().collect() }
    }
}

/// Players claim the items `0..items` in turn, until one holds all of a goal.
#[derive(Clone, Debug)]
pub struct Game {
    pub items: usize,
    pub goals: Vec<Vec<usize>>,
    /// Whether that player loses.
    pub misere: bool,
}

impl Game {
    /// The widest bit board.
    pub const MOST_ITEMS: usize = 64 * 64;

    /// A solver that remembers what it finds from one question to the next.
    ///
    /// # Panics
    /// With more than [`Self::MOST_ITEMS`] items.
    pub fn solver(self, budget: &Budget) -> Result<Box<dyn Solver>, Stop> {
        assert!(self.items <= Self::MOST_ITEMS, "too many items for a bit board");
        Ok(match self.items.div_ceil(64) {
            ..=1 => Box::new(Searcher::<1>::new(self, budget)?),
            // Each width adds to what a browser must download.
            #[cfg(not(target_arch = "wasm32"))]
            2 => Box::new(Searcher::<2>::new(self, budget)?),
            words if words <= 4 => Box::new(Searcher::<4>::new(self, budget)?),
            #[cfg(not(target_arch = "wasm32"))]
            5..=16 => Box::new(Searcher::<16>::new(self, budget)?),
            _ => Box::new(Searcher::<64>::new(self, budget)?),
        })
    }

    pub(crate) fn hypergraph(&self, budget: &Budget) -> Result<Hypergraph, Stop> {
        let (mut graph, mut meter) = (Hypergraph::new(self.items), budget.meter());
        for goal in &self.goals {
            meter.spend(goal.len())?;
            graph.add_edge(0, goal.iter().copied());
        }
        Ok(graph)
    }

    pub(crate) fn goal_sets<const W: usize>(&self, budget: &Budget) -> Result<Vec<Items<W>>, Stop> {
        budget.claim(self.goals.len().saturating_mul(size_of::<Items<W>>()))?;
        Ok(self.goals.iter().map(|goal| goal.iter().copied().collect()).collect())
    }
}
