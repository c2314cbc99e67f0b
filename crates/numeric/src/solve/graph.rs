//! Retrograde analysis, for outcomes and depths where play can loop.
//!
//! Results spread backwards along the moves, level by level: a state wins as soon as one option loses, and loses
//! when its last option wins. What is never settled is drawn.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::cells::zeros;
use super::form::Form;

/// Marks a settled node, beside twice its depth, and 1 if it wins.
const SETTLED: u32 = 1 << 31;
/// A node with an option that is not in the graph, or that can reach such a node.
pub const DOUBTFUL: u32 = u32::MAX;
/// A graph has fewer moves than this.
pub const MOST_MOVES: usize = 1 << 30;

pub struct Graph {
    /// Where each node's sources begin, and last where they all end.
    starts: Vec<u32>,
    sources: Vec<u32>,
    /// How many of each node's moves have not been found to fail. 0 if its moves are not in the graph.
    open: Vec<u32>,
    /// The greatest depth that a node has been given.
    pub deepest: u32,
    /// How many nodes are [`DOUBTFUL`].
    pub doubtful: usize,
}

impl Graph {
    /// `open` has each node's number of moves, or is [`DOUBTFUL`]. `targets` lists the moves, node by node.
    pub fn new(open: Vec<u32>, targets: &[u32], budget: &Budget) -> Result<Self> {
        budget.claim(4 * (open.len() + targets.len()))?;
        let (mut starts, mut sources) = (zeros::<u32>(open.len() + 1), zeros(targets.len()));
        for some in targets.chunks(1 << 16) {
            budget.check()?;
            some.iter().for_each(|&target| starts[target as usize] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let (mut rest, mut meter) = (targets, budget.meter());
        for (source, &moves) in (0..).zip(&open).filter(|(_, moves)| **moves != DOUBTFUL) {
            meter.spend(moves as usize)?;
            for &target in rest.split_off(..moves as usize).expect("every move has a target") {
                starts[target as usize] -= 1;
                sources[starts[target as usize] as usize] = source;
            }
        }
        Ok(Self { starts, sources, open, deepest: 0, doubtful: 0 })
    }

    /// Visits each unsettled source of a node, with its count of open moves.
    #[inline(always)]
    fn each_source(&mut self, node: u32, mut visit: impl FnMut(u32, &mut u32)) {
        for &source in
            &self.sources[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
        {
            let open = &mut self.open[source as usize];
            if *open < SETTLED {
                visit(source, open);
            }
        }
    }

    /// `given` has the code of each node whose moves are not in the graph, if it is a state.
    pub fn solve(&mut self, form: Form, given: impl Fn(usize) -> Option<i64>, budget: &Budget) -> Result<()> {
        let (mut doubtful, mut seeds, mut meter) = (Vec::new(), Vec::new(), budget.meter());
        for node in 0..self.open.len() {
            meter.spend(1)?;
            match self.open[node] {
                DOUBTFUL => doubtful.push(node as u32),
                0 if self.starts[node] < self.starts[node + 1] => {
                    let verdict = given(node).map(|code| form.verdict(code)).filter(|&(lead, _)| lead != 0);
                    seeds.extend(verdict.map(|(lead, depth)| (depth, lead > 0, node as u32)));
                }
                _ => {}
            }
        }
        while let Some(node) = doubtful.pop() {
            self.doubtful += 1;
            meter.spend(1)?;
            self.each_source(node, |source, open| {
                *open = DOUBTFUL;
                doubtful.push(source);
            });
        }
        seeds.sort_by_key(|&(depth, ..)| std::cmp::Reverse(depth));
        // The nodes that lose, and those that win, in `depth` moves.
        let (mut level, mut next, mut depth): ([Vec<u32>; 2], [Vec<u32>; 2], u32) = Default::default();
        loop {
            if level.iter().all(Vec::is_empty) {
                let Some(seed) = seeds.last() else { return Ok(()) };
                depth = seed.0;
            }
            while let Some((_, wins, node)) = seeds.pop_if(|seed| seed.0 == depth) {
                level[usize::from(wins)].push(node);
            }
            depth += 1;
            self.deepest = depth;
            for node in level[0].drain(..) {
                meter.spend(1)?;
                self.each_source(node, |source, open| {
                    *open = SETTLED | (2 * depth + 1);
                    next[1].push(source);
                });
            }
            for node in level[1].drain(..) {
                meter.spend(1)?;
                self.each_source(node, |source, open| {
                    *open -= 1;
                    if *open == 0 {
                        *open = SETTLED | (2 * depth);
                        next[0].push(source);
                    }
                });
            }
            std::mem::swap(&mut level, &mut next);
        }
    }

    /// The nodes that were solved, with their codes.
    pub fn codes(&self, form: Form) -> impl Iterator<Item = (usize, i64)> {
        let solved = self.open.iter().enumerate().filter(|(_, open)| !matches!(**open, 0 | DOUBTFUL));
        solved.map(move |(node, open)| match open.checked_sub(SETTLED) {
            Some(verdict) => (node, form.settled(2 * i64::from(verdict % 2) - 1, verdict / 2)),
            None => (node, form.ended(0)),
        })
    }
}
