//! Games on a row or a ring in which a move needs some neighbouring cells, and uses up some neighbouring cells.
//!
//! If what a move uses up reaches at most one cell past what it needs, it never touches another run of free cells. So a
//! position is the sum of its runs, and a move leaves the two ends of one. There are only as many runs as pairs of cells.

use bouton_budget::Budget;
use bouton_solve::Measure;
use itertools::Itertools;

use crate::crew::Searched;
use crate::program::{Cube, Program, WIDEST, Wide};
use crate::solver::{Method, by_nimber};

/// A move, by distances from the first cell that it needs.
#[derive(Clone, Copy)]
struct Cut {
    needed: usize,
    /// The first cell that is used up, which may be -1.
    first: isize,
    /// The cell after the last one.
    end: usize,
}

pub struct Runs {
    /// The cells that are free when set, and those that are free when clear.
    free: Cube<WIDEST>,
    /// The moves by their first cell. A row is a ring with one more cell, which is never free.
    cuts: Vec<Vec<Cut>>,
    /// The Grundy values of runs, by length and then by first cell.
    values: Vec<Vec<u16>>,
}

/// The first cell and the length, if the cells are an arc of the ring and not all of it.
fn arc(cells: Wide, ring: usize) -> Option<(usize, usize)> {
    let follows_none = |cell: &usize| !has(cells, (cell + ring - 1) % ring);
    Some((cells.iter().filter(follows_none).exactly_one().ok()?, cells.len()))
}

fn has(cells: Wide, cell: usize) -> bool {
    cell < 64 * WIDEST && cells.has(cell)
}

pub fn least_excluded(values: impl Iterator<Item = u16>, seen: &mut Vec<bool>) -> u16 {
    seen.clear();
    for value in values.map(usize::from) {
        if value >= seen.len() {
            seen.resize(value + 1, false);
        }
        seen[value] = true;
    }
    seen.iter().take_while(|seen| **seen).count() as u16
}

impl Runs {
    /// The program must be one of normal play.
    pub fn of(program: &Program<WIDEST>) -> Option<Self> {
        [program.bits + 1, program.bits].into_iter().find_map(|ring| Self::on_ring(program, ring))
    }

    fn on_ring(program: &Program<WIDEST>, ring: usize) -> Option<Self> {
        let free = program.read().filter(|free| (free.need & free.forbid).is_empty())?;
        let mut cuts = vec![Vec::new(); ring];
        for action in &program.actions {
            let after = action.outcome();
            let used = (after.forbid & free.need) | (after.need & free.forbid);
            if used != action.writes() & free.reads() {
                return None;
            }
            let ((start, needed), (from, length)) = (arc(action.guard.reads(), ring)?, arc(used, ring)?);
            let first = ((from + 1 + ring - start) % ring) as isize - 1;
            let end = length.checked_add_signed(first).filter(|end| (1..=needed + 1).contains(end))?;
            if first >= needed as isize {
                return None;
            }
            cuts[start].push(Cut { needed, first, end });
        }
        (ring > 2).then(|| Self { free, cuts, values: vec![vec![0; ring]] })
    }

    fn of_run(&mut self, start: usize, length: usize, budget: &Budget) -> Searched<u16> {
        let (ring, mut meter, mut seen) = (self.cuts.len(), budget.meter(), Vec::new());
        let wrapped = |cell: usize| if cell < ring { cell } else { cell - ring };
        while self.values.len() <= length {
            let length = self.values.len();
            let mut row = vec![0; ring];
            for (start, value) in row.iter_mut().enumerate() {
                if (start..start + length).all(|cell| has(self.free.reads(), wrapped(cell))) {
                    meter.spend(length)?;
                    let cuts = (0..length)
                        .flat_map(|at| self.cuts[wrapped(start + at)].iter().map(move |cut| (at, cut)));
                    let options = cuts.filter(|(at, cut)| at + cut.needed <= length).map(|(at, cut)| {
                        let end = length.min(at + cut.end);
                        self.values[at.saturating_add_signed(cut.first)][start]
                            ^ self.values[length - end][wrapped(start + end)]
                    });
                    *value = least_excluded(options, &mut seen);
                }
            }
            self.values.push(row);
        }
        Ok(self.values[length][start])
    }

    fn of_board(&mut self, board: Wide, budget: &Budget) -> Searched<u16> {
        let (ring, free) = (self.cuts.len(), self.free.met(board));
        if free.len() == ring {
            let cuts =
                self.cuts.iter().enumerate().flat_map(|(at, cuts)| cuts.iter().map(move |cut| (at, *cut)));
            let mut options = Vec::new();
            for (at, Cut { first, end, .. }) in cuts.collect_vec() {
                options.push(self.of_run(
                    (at + end) % ring,
                    (ring - end).saturating_add_signed(first),
                    budget,
                )?);
            }
            return Ok(least_excluded(options.into_iter(), &mut Vec::new()));
        }
        let mut sum = 0;
        for start in free.iter().filter(|cell| !has(free, (cell + ring - 1) % ring)) {
            sum ^= self.of_run(start, (start..).take_while(|cell| has(free, cell % ring)).count(), budget)?;
        }
        Ok(sum)
    }
}

impl Method for Runs {
    fn value(&mut self, measure: Measure, board: Wide, budget: &Budget) -> Searched<i32> {
        Ok(by_nimber(measure, self.of_board(board, budget)?.into()))
    }

    fn describe(&self) -> &'static str {
        "a table of the runs of free cells, since moves only use up neighbouring cells"
    }
}
