//! Retrograde analysis of a whole table, 64 states at a time, where the moves go few different distances in it.
//!
//! On a board, a move of a piece adds the same *step* to the number of the cell wherever it is played. A bit for each
//! state and step then holds the graph, and the sources of a word of states are that word shifted back by each step.
//! Results spread level by level as in [`super::graph`]. A move that is found to fail loses its bit, and a state
//! with no bit left loses.

mod survey;

use std::mem::take;

use bouton_budget::{Budget, Meter};
use bouton_rules::Result;
use bouton_solve::Measure;
use itertools::{Itertools, izip};

use super::known::Known;
use super::workshop::Workshop;

/// A bit for each cell, in a word for each *block* of 64.
type Plane = Vec<u64>;

/// What is known of each cell. Planes by lead are for a loss, a draw and a win.
struct Planes {
    /// The states whose result is not settled.
    open: Plane,
    /// The rules fail there, or an option lies outside the box and does not end the game.
    doubtful: Plane,
    /// The endings by lead. Later, the states that the next level settles.
    ended: [Plane; 3],
    /// The states with a move to an ending outside the box, by the lead there.
    exits: [Plane; 3],
}

const LOST: usize = 0;
const DRAWN: usize = 1;
const WON: usize = 2;

/// Blocks, each with the bits of some of its states.
type States = Vec<(usize, u64)>;

struct Steps {
    steps: Vec<i64>,
    /// A row for each block, of `room` words: the states that have each step.
    moves: Vec<u64>,
    room: usize,
    planes: Planes,
}

/// Fills the table, and tells how many states stay blank. `None` if the moves are not steps. The cells may be widened.
pub fn solve(workshop: &mut Workshop, known: &mut Known, budget: &Budget) -> Result<Option<usize>> {
    let Some(grid) = known.grid().filter(|grid| (grid.size() as u64) < 1 << 31) else { return Ok(None) };
    let Some(mut graph) = survey::survey(workshop, grid, budget)? else { return Ok(None) };
    let mut meter = budget.meter();
    graph.drop_illegal_moves(&mut meter)?;
    // An option that is not known could be the quickest win, but it cannot undo a win.
    let mut blank = if known.form.measure == Measure::Depth { graph.spread_doubt(&mut meter)? } else { 0 };
    known.fill_blocks(graph.planes.ended[DRAWN].iter().copied().enumerate(), known.form.ended(0));
    let (mut level, mut next) = graph.first_levels(workshop.game.rules.misere);
    for depth in 0.. {
        if level.iter().all(Vec::is_empty) && next.iter().all(Vec::is_empty) {
            break;
        }
        known.widen_for(known.form.settled(1, depth), budget)?;
        for (states, lead) in level.iter().zip([-1, 1]) {
            meter.spend(states.len())?;
            known.fill_blocks(states.iter().copied(), known.form.settled(lead, depth));
        }
        graph.step_back(&level, &mut next, &mut meter)?;
        for ((states, blocks), lead) in level.iter_mut().zip(&mut next).zip([LOST, WON]) {
            let plane = &graph.planes.ended[lead];
            if blocks.len() > plane.len() / 32 {
                // In this order the next level reads memory from end to end.
                blocks.clear();
                blocks.extend(plane.iter().positions(|&bits| bits != 0));
            }
            states.clear();
            states.extend(blocks.drain(..).map(|block| (block, take(&mut graph.planes.ended[lead][block]))));
        }
    }
    blank += graph.spread_doubt(&mut meter)?;
    known.fill_blocks(graph.planes.open.iter().copied().enumerate(), known.form.ended(0));
    Ok(Some(blank))
}

/// The bits of a block's states, moved by so many cells: one word for each of two blocks, which may not exist.
#[inline(always)]
fn shifted(block: usize, bits: u64, cells: i64) -> [(usize, u64); 2] {
    let (first, wide) = (block.wrapping_add((cells >> 6) as usize), u128::from(bits) << (cells & 63));
    [(first, wide as u64), (first.wrapping_add(1), (wide >> 64) as u64)]
}

impl Planes {
    /// Adds states to those that the next level settles with this lead.
    #[inline(always)]
    fn settle(&mut self, block: usize, bits: u64, lead: usize, next: &mut Vec<usize>) {
        if bits != 0 {
            let ended = &mut self.ended[lead][block];
            if *ended == 0 {
                next.push(block);
            }
            *ended |= bits;
            self.open[block] &= !bits;
        }
    }

    /// Those of some states that have no move left in their row, and no other hope of a draw or a win.
    #[inline(always)]
    fn cornered(&self, block: usize, bits: u64, row: &[u64]) -> u64 {
        match row.iter().fold(bits, |bits, moves| bits & !moves) {
            0 => 0,
            bits => bits & !(self.doubtful[block] | self.exits[LOST][block] | self.exits[DRAWN][block]),
        }
    }
}

impl Steps {
    fn drop_illegal_moves(&mut self, meter: &mut Meter) -> Result<()> {
        let Planes { open, ended: [lost, drawn, won], .. } = &self.planes;
        let legal: Plane = izip!(open, lost, drawn, won).map(|(a, b, c, d)| a | b | c | d).collect();
        let word = |block: usize| u128::from(legal.get(block).copied().unwrap_or(0));
        for (block, row) in self.moves.chunks_mut(self.room.max(1)).enumerate() {
            meter.spend(1)?;
            for (bits, step) in row.iter_mut().zip(&self.steps).filter(|(bits, _)| **bits != 0) {
                let first = block.wrapping_add((step >> 6) as usize);
                *bits &= ((word(first.wrapping_add(1)) << 64 | word(first)) >> (step & 63)) as u64;
            }
        }
        Ok(())
    }

    /// Visits the open states that have a move to some states of a block: their block and bits, its row of moves,
    /// and the number of the step.
    #[inline(always)]
    fn each_source(
        &mut self,
        (block, bits): (usize, u64),
        mut visit: impl FnMut(&mut Planes, (usize, u64), &mut [u64], usize),
    ) {
        for (number, step) in self.steps.iter().enumerate() {
            for (block, bits) in shifted(block, bits, -step) {
                let open = self.planes.open.get(block).map_or(0, |open| open & bits);
                if open != 0 {
                    let row = &mut self.moves[block * self.room..][..self.steps.len()];
                    if open & row[number] != 0 {
                        visit(&mut self.planes, (block, open & row[number]), row, number);
                    }
                }
            }
        }
    }

    /// Closes the open states that are doubtful or can reach one that is, and counts them.
    fn spread_doubt(&mut self, meter: &mut Meter) -> Result<usize> {
        let (mut doubtful, mut count) = (States::new(), 0);
        for (block, (open, bits)) in self.planes.open.iter_mut().zip(&self.planes.doubtful).enumerate() {
            doubtful.extend(Some((block, *open & bits)).filter(|(_, bits)| *bits != 0));
            *open &= !bits;
        }
        while let Some(found) = doubtful.pop() {
            meter.spend(self.steps.len())?;
            count += found.1.count_ones() as usize;
            self.each_source(found, |planes, (block, bits), _, _| {
                planes.open[block] &= !bits;
                doubtful.push((block, bits));
            });
        }
        Ok(count)
    }

    /// The states that lose and that win in no moves, and the blocks of those that an ending outside the box settles.
    fn first_levels(&mut self, misere: bool) -> ([States; 2], [Vec<usize>; 2]) {
        let (mut level, mut next): ([States; 2], [Vec<usize>; 2]) = Default::default();
        let planes = &mut self.planes;
        for block in 0..planes.open.len() {
            let cornered =
                planes.cornered(block, planes.open[block], &self.moves[block * self.room..][..self.room]);
            let stuck = cornered & !planes.exits[WON][block];
            planes.ended[if misere { WON } else { LOST }][block] |= stuck;
            planes.open[block] &= !stuck;
            for (found, lead) in level.iter_mut().zip([LOST, WON]) {
                found.extend(
                    Some((block, take(&mut planes.ended[lead][block]))).filter(|(_, bits)| *bits != 0),
                );
            }
            planes.settle(block, cornered & !stuck, LOST, &mut next[0]);
            planes.settle(block, planes.open[block] & planes.exits[LOST][block], WON, &mut next[1]);
        }
        (level, next)
    }

    /// Settles the states that are one move deeper than those of a level.
    fn step_back(
        &mut self,
        [lost, won]: &[States; 2],
        next: &mut [Vec<usize>; 2],
        meter: &mut Meter,
    ) -> Result<()> {
        for &found in lost {
            meter.spend(self.steps.len())?;
            self.each_source(found, |planes, (block, bits), _, _| {
                planes.settle(block, bits, WON, &mut next[1])
            });
        }
        for &found in won {
            meter.spend(self.steps.len())?;
            self.each_source(found, |planes, (block, bits), row, number| {
                row[number] &= !bits;
                planes.settle(block, planes.cornered(block, bits, row), LOST, &mut next[0]);
            });
        }
        Ok(())
    }
}
