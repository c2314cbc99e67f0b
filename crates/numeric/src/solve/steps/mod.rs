//! Retrograde analysis of a whole table, 64 states at a time, where the moves go few different distances in it.
//!
//! On a board, a move of a piece adds the same *step* to the number of the cell wherever it is played. A bit for each
//! target and step then holds the graph, and the sources of a word of states are that word shifted back by each step.
//! Results spread level by level as in [`super::graph`]. The counts of open moves are kept a binary digit to a
//! word, so that a word of states is counted down at once.

mod survey;

use std::mem::take;

use bouton_budget::{Budget, Meter};
use bouton_rules::Result;
use bouton_solve::Measure;
use itertools::Itertools;

use survey::Survey;

use super::cells::zeros;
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

/// The moves, backwards. An *arrow* is the states of a block at which moves with one step arrive.
struct Arrows {
    steps: Vec<i64>,
    /// Where each block's begin, and last where they all end.
    starts: Vec<usize>,
    /// Each arrow, and the number of its step.
    targets: Vec<u64>,
    numbers: Vec<u8>,
}

/// How many moves in the box each state has that have not been found to fail.
struct Counts {
    /// For each block a word for each binary digit, the lowest first.
    words: Vec<u64>,
    digits: usize,
}

struct Graph {
    planes: Planes,
    arrows: Arrows,
    counts: Counts,
}

/// Fills the table, and tells how many states stay blank. `None` if the moves are not steps. The cells may be widened.
pub fn solve(workshop: &mut Workshop, known: &mut Known, budget: &Budget) -> Result<Option<usize>> {
    let Some(grid) = known.grid().filter(|grid| (grid.size() as u64) < 1 << 31) else { return Ok(None) };
    let Some(survey) = survey::survey(workshop, grid, budget)? else { return Ok(None) };
    let mut meter = budget.meter();
    let mut graph = Graph::new(survey, &mut meter)?;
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

    /// Those of some states that lose once all their moves in the box have failed.
    #[inline(always)]
    fn hopeless(&self, block: usize, bits: u64) -> u64 {
        if bits == 0 {
            0
        } else {
            bits & !(self.doubtful[block] | self.exits[LOST][block] | self.exits[DRAWN][block])
        }
    }
}

impl Counts {
    #[inline(always)]
    fn row(&mut self, block: usize) -> &mut [u64] {
        &mut self.words[block * self.digits..][..self.digits]
    }

    fn raise(&mut self, block: usize, mut carry: u64) {
        self.row(block).iter_mut().for_each(|digit| (*digit, carry) = (*digit ^ carry, *digit & carry));
    }

    /// Gives the states that still have a move.
    #[inline(always)]
    fn lower(&mut self, block: usize, mut borrow: u64) -> u64 {
        self.row(block).iter_mut().fold(0, |any, digit| {
            (*digit, borrow) = (*digit ^ borrow, !*digit & borrow);
            any | *digit
        })
    }
}

impl Arrows {
    /// Visits the open states that have a move to some states of a block, once for each move.
    #[inline(always)]
    fn each_source(
        &self,
        (block, bits): (usize, u64),
        planes: &mut Planes,
        meter: &mut Meter,
        mut visit: impl FnMut(&mut Planes, usize, u64),
    ) -> Result<()> {
        let (first, end) = (self.starts[block], self.starts[block + 1]);
        let arrows = self.targets[first..end].iter().zip(&self.numbers[first..end]);
        for (targets, &number) in arrows.filter(|(targets, _)| *targets & bits != 0) {
            for (block, sources) in shifted(block, targets & bits, -self.steps[usize::from(number)]) {
                let sources = planes.open.get(block).map_or(0, |open| open & sources);
                if sources != 0 {
                    visit(planes, block, sources);
                }
            }
        }
        Ok(meter.spend(1 + end - first)?)
    }
}

impl Graph {
    /// Counts the moves, and drops those that lead to no state.
    fn new(Survey { planes, steps, moves, room }: Survey, meter: &mut Meter) -> Result<Self> {
        let (blocks, digits) = (planes.open.len(), steps.len().max(1).ilog2() as usize + 1);
        let mut counts = Counts { words: zeros(blocks * digits), digits };
        // The arrows take the place of the rows that have been read.
        let (mut targets, mut numbers, mut starts, mut end) = (moves, zeros(blocks * room), vec![0], 0);
        for block in 0..blocks {
            meter.spend(1 + steps.len())?;
            let legal = planes.ended.iter().fold(planes.open[block], |all, ended| all | ended[block]);
            for number in 0..room.min(steps.len()) {
                let states = targets[block * room + number] & legal;
                (targets[end], numbers[end]) = (states, number as u8);
                end += usize::from(states != 0);
            }
            for arrow in starts[block]..end {
                let sources = shifted(block, targets[arrow], -steps[usize::from(numbers[arrow])]);
                sources
                    .into_iter()
                    .filter(|&(_, bits)| bits != 0)
                    .for_each(|(from, bits)| counts.raise(from, bits));
            }
            starts.push(end);
        }
        let arrows = Arrows { steps, starts, targets, numbers };
        Ok(Self { planes, arrows, counts })
    }

    /// Closes the open states that are doubtful or can reach one that is, and counts them.
    fn spread_doubt(&mut self, meter: &mut Meter) -> Result<usize> {
        let (mut doubtful, mut count) = (States::new(), 0);
        for (block, (open, bits)) in self.planes.open.iter_mut().zip(&self.planes.doubtful).enumerate() {
            doubtful.extend(Some((block, *open & bits)).filter(|(_, bits)| *bits != 0));
            *open &= !bits;
        }
        while let Some(found) = doubtful.pop() {
            count += found.1.count_ones() as usize;
            self.arrows.each_source(found, &mut self.planes, meter, |planes, block, bits| {
                planes.open[block] &= !bits;
                doubtful.push((block, bits));
            })?;
        }
        Ok(count)
    }

    /// The states that lose and that win in no moves, and the blocks of those that an ending outside the box settles.
    fn first_levels(&mut self, misere: bool) -> ([States; 2], [Vec<usize>; 2]) {
        let (mut level, mut next): ([States; 2], [Vec<usize>; 2]) = Default::default();
        let planes = &mut self.planes;
        for block in 0..planes.open.len() {
            let cornered = planes.hopeless(block, planes.open[block] & !self.counts.lower(block, 0));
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
        let Self { planes, arrows, counts } = self;
        for &found in lost {
            arrows.each_source(found, planes, meter, |planes, block, bits| {
                planes.settle(block, bits, WON, &mut next[1])
            })?;
        }
        for &found in won {
            arrows.each_source(found, planes, meter, |planes, block, bits| {
                let cornered = planes.hopeless(block, bits & !counts.lower(block, bits));
                planes.settle(block, cornered, LOST, &mut next[0]);
            })?;
        }
        Ok(())
    }
}
