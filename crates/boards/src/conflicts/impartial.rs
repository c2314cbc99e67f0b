//! Grundy values of conflict graphs: by a search where they are low, and from a table of them all where they are high.

use bouton_budget::Budget;
use bouton_solve::Measure;
use bouton_transposition::Bits;

use super::Conflicts;
use super::halves::Halves;
use super::nimbers::Nimbers;
use crate::crew::Searched;
use crate::program::Wide;
use crate::solver::{Method, lead};

/// How many positions, and of how many moves, are valued to see whether values are high.
const PROBES: usize = 32;
const PROBED: usize = 12;
/// With no more moves than this, any method is quick.
const EASY: usize = 2 * PROBED;

pub struct Impartial<const W: usize> {
    conflicts: Conflicts,
    nimbers: Nimbers<W>,
    /// Whether values are so high that ruling them out one by one would not pay. Found out when first needed.
    has_high_values: Option<bool>,
    halves: Option<Halves<W>>,
    /// Positions with more moves than this are too large for [`Halves`].
    most_halved: usize,
}

impl<const W: usize> Impartial<W> {
    pub fn new(conflicts: Conflicts) -> Self {
        let nimbers = Nimbers::new(&conflicts);
        Self { conflicts, nimbers, has_high_values: None, halves: None, most_halved: usize::MAX }
    }

    /// Compares the values of some small regions, reached by random play, with their sizes.
    fn probe(&mut self, open: Bits<W>, budget: &Budget) -> Searched<bool> {
        let (mut random, mut values, mut sizes) = (fastrand::Rng::with_seed(1), 0, 0);
        for _ in 0..PROBES {
            let mut sample = open;
            while sample.len() > PROBED {
                let choice = sample.iter().nth(random.usize(..sample.len())).unwrap_or(0);
                sample = sample - self.nimbers.graph().kills[choice];
            }
            values += self.nimbers.value(sample, budget)? as usize;
            sizes += sample.len();
        }
        Ok(2 * values > sizes)
    }

    fn halved_value(&self, open: Bits<W>) -> Option<u32> {
        self.halves.as_ref()?.value(open)
    }

    fn search(&mut self, open: Bits<W>, budget: &Budget) -> Searched<&mut Nimbers<W>> {
        if open.len() > EASY {
            self.nimbers.find_mirrors(&self.conflicts, budget)?;
        }
        Ok(&mut self.nimbers)
    }

    fn grundy(&mut self, open: Bits<W>, budget: &Budget) -> Searched<u32> {
        if self.has_high_values.is_none() && open.len() > EASY {
            self.has_high_values = Some(self.probe(open, budget)?);
            self.nimbers.prunes = self.has_high_values == Some(false);
        }
        let graph = self.nimbers.graph();
        let is_one_piece = graph.first_region(open) == open && graph.trunk(open).is_none();
        if self.has_high_values == Some(true)
            && is_one_piece
            && (EASY..=self.most_halved).contains(&open.len())
        {
            match Halves::new(open, &graph.kills, budget)? {
                None => self.most_halved = open.len() / 2,
                halves => self.halves = halves,
            }
        }
        self.halved_value(open).map_or_else(|| self.search(open, budget)?.value(open, budget), Ok)
    }
}

impl<const W: usize> Method for Impartial<W> {
    fn value(&mut self, measure: Measure, board: Wide, budget: &Budget) -> Searched<i32> {
        let open = self.conflicts.open(board);
        Ok(match (measure, self.halved_value(open)) {
            (Measure::Grundy, Some(value)) => value.cast_signed(),
            (Measure::Grundy, None) => self.grundy(open, budget)?.cast_signed(),
            (_, Some(value)) => lead(value != 0),
            (_, None) => lead(!self.search(open, budget)?.is_lost(open, budget)?),
        })
    }

    fn describe(&self) -> &'static str {
        match self.halves {
            Some(_) => "a table of all Grundy values, since moves only rule out other moves",
            None => "nimber search of independent regions, since moves only rule out other moves",
        }
    }
}
