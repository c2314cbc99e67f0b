//! Merges the nodes that no string tells apart.
//!
//! Nodes that can never accept become [`DEAD`], and nodes that accept every canonical continuation become
//! [`FULL`]. Hopcroft's refinement separates the rest. Numbering them breadth first makes the result
//! unique, so that equal sets have equal diagrams.

use bouton_budget::{Budget, Meter};

use super::{DEAD, Diagram, Ending, FIRST, FULL, Node, VOID};
use crate::Result;

/// For each node, the edges that enter it, each as its source and then the bits of its digit. [`DEAD`] and [`VOID`] have none.
struct Predecessors {
    starts: Vec<u32>,
    edges: Vec<u32>,
    digit_bits: u32,
}

impl Predecessors {
    fn of(diagram: &Diagram, meter: &mut Meter) -> Result<Self> {
        let digit_bits = diagram.radix.next_power_of_two().ilog2();
        let listed = |&target: &Node| target != DEAD && target != VOID;
        let mut starts = vec![0u32; diagram.len() + 1];
        let targets = diagram.next[FIRST as usize * diagram.radix..].iter().copied();
        targets.filter(listed).for_each(|target| starts[target as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut sorted = vec![0; total as usize];
        for source in diagram.nodes() {
            meter.spend(1)?;
            for (&target, digit) in
                diagram.successors(source).iter().zip(0..).filter(|(target, _)| listed(target))
            {
                starts[target as usize] -= 1;
                sorted[starts[target as usize] as usize] = source << digit_bits | digit;
            }
        }
        Ok(Self { starts, edges: sorted, digit_bits })
    }

    #[inline]
    fn get(&self, node: Node) -> impl Iterator<Item = (Node, usize)> {
        let edges = &self.edges[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize];
        edges.iter().map(|edge| (edge >> self.digit_bits, (edge & ((1 << self.digit_bits) - 1)) as usize))
    }

    /// Counts down each node's entry in `needs` once for each of its edges into a node whose entry is 0.
    fn propagate(&self, needs: &mut [u16], meter: &mut Meter) -> Result<()> {
        let mut reached: Vec<Node> =
            (0..needs.len() as Node).filter(|&node| needs[node as usize] == 0).collect();
        while let Some(node) = reached.pop() {
            meter.spend(1)?;
            for (source, _) in self.get(node) {
                let need = &mut needs[source as usize];
                if *need == 1 {
                    reached.push(source);
                }
                *need = need.saturating_sub(1);
            }
        }
        Ok(())
    }
}

/// Blocks of nodes. Each is a stretch of `members`, with its marked nodes in front.
struct Partition {
    members: Vec<Node>,
    /// Each node's block, and its index in `members`.
    places: Vec<(u32, u32)>,
    blocks: Vec<Block>,
    touched: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Block {
    start: u32,
    unmarked: u32,
    end: u32,
}

impl Partition {
    /// Blocks [`DEAD`] and [`FULL`] hold the nodes that become those sinks, and never split.
    fn new(classes: &[u32], count: usize) -> Self {
        let mut sizes = vec![0; count];
        classes.iter().for_each(|&class| sizes[class as usize] += 1);
        let starts = sizes.iter().scan(0, |total, size| Some(std::mem::replace(total, *total + size)));
        let mut blocks: Vec<Block> =
            starts.map(|start| Block { start, unmarked: start, end: start }).collect();
        let mut members = vec![0; classes.len()];
        let place = |(&class, node)| {
            let block: &mut Block = &mut blocks[class as usize];
            members[block.end as usize] = node;
            block.end += 1;
            (class, block.end - 1)
        };
        let places = classes.iter().zip(0..).map(place).collect();
        Self { members, places, blocks, touched: Vec::new() }
    }

    /// No node is marked twice between splits.
    #[inline]
    fn mark(&mut self, node: Node) {
        let (class, index) = self.places[node as usize];
        let block = &mut self.blocks[class as usize];
        if class < FIRST || block.end - block.start == 1 {
            return;
        }
        if block.unmarked == block.start {
            self.touched.push(class);
        }
        let other = self.members[block.unmarked as usize];
        self.members.swap(index as usize, block.unmarked as usize);
        self.places[other as usize].1 = index;
        self.places[node as usize].1 = block.unmarked;
        block.unmarked += 1;
    }

    /// Parts the marked nodes from the others. The smaller side of each block becomes a new block.
    fn split(&mut self, waiting: &mut Vec<u32>) {
        while let Some(class) = self.touched.pop() {
            let Block { start, unmarked, end } = self.blocks[class as usize];
            let (marked, rest) = ((start, unmarked), (unmarked, end));
            let (small, large) =
                if unmarked - start <= end - unmarked { (marked, rest) } else { (rest, marked) };
            let block = |(start, end)| Block { start, unmarked: start, end };
            self.blocks[class as usize] = block(large);
            if small.0 < small.1 {
                let new = self.blocks.len() as u32;
                self.blocks.push(block(small));
                waiting.push(new);
                for &node in &self.members[small.0 as usize..small.1 as usize] {
                    self.places[node as usize].0 = new;
                }
            }
        }
    }

    fn refine(&mut self, predecessors: &Predecessors, radix: usize, meter: &mut Meter) -> Result<()> {
        // One block may be left out, and `DEAD` has the most edges.
        let mut waiting: Vec<u32> = (FULL..self.blocks.len() as u32).collect();
        let mut sources = vec![Vec::new(); radix];
        while let Some(class) = waiting.pop() {
            let Block { start, end, .. } = self.blocks[class as usize];
            for &node in &self.members[start as usize..end as usize] {
                meter.spend(1)?;
                predecessors.get(node).for_each(|(source, digit)| sources[digit].push(source));
            }
            for sources in &mut sources {
                sources.drain(..).for_each(|source| self.mark(source));
                self.split(&mut waiting);
            }
        }
        Ok(())
    }
}

impl Diagram {
    /// With `visible` tracks, the digits of the others are chosen and not read: a node becomes [`FULL`] if
    /// some way of choosing them, as the visible ones come, always accepts. With `None`, no node does.
    pub fn minimise(&self, visible: Option<usize>, budget: &Budget) -> Result<Self> {
        budget.claim(self.next.len().saturating_mul(8).saturating_add(self.len().saturating_mul(48)))?;
        let meter = &mut budget.meter();

        let predecessors = Predecessors::of(self, meter)?;
        let all = || 0..self.len() as Node;

        let mut until_alive: Vec<u16> = all().map(|node| u16::from(!self.accepts_at(node))).collect();
        predecessors.propagate(&mut until_alive, meter)?;
        let mut until_fallible = vec![0; self.len()];
        if let Some(visible) = visible {
            until_fallible = all().map(|node| self.safe_edges(node, visible)).collect();
            predecessors.propagate(&mut until_fallible, meter)?;
        }

        let class = |node: Node| match (until_alive[node as usize], until_fallible[node as usize]) {
            (1.., _) => DEAD,
            _ if node == FULL => FULL,
            (_, 1..) => FULL,
            _ if self.accepts_at(node) => FIRST + self.tracks as u32,
            _ => FIRST + self.level(node) as u32,
        };
        let mut partition =
            Partition::new(&all().map(class).collect::<Vec<_>>(), FIRST as usize + self.tracks + 1);
        partition.refine(&predecessors, self.radix, meter)?;
        self.quotient(&partition, meter)
    }

    /// How many of the node's successors must be able to reject, beyond the sinks, before it is.
    fn safe_edges(&self, node: Node, visible: usize) -> u16 {
        let successors = self.successors(node);
        if self.endings[node as usize] == Ending::Reject {
            0
        } else if node < FIRST || self.level(node) < visible {
            u16::from(!successors.contains(&DEAD))
        } else {
            successors.iter().filter(|&&next| next != DEAD && next != VOID).count() as u16
        }
    }

    fn quotient(&self, partition: &Partition, meter: &mut Meter) -> Result<Self> {
        let mut names = vec![VOID; partition.blocks.len()];
        names[..2].copy_from_slice(&[DEAD, FULL]);
        let mut name = |node: Node, found: &mut Vec<Node>| {
            let name = &mut names[partition.places[node as usize].0 as usize];
            if *name == VOID {
                *name = FIRST + found.len() as Node;
                found.push(node);
            }
            *name
        };
        let mut found = Vec::new();
        let mut result = Self::constant(self.tracks, self.radix, name(self.root, &mut found));
        while let Some(&node) = found.get(result.len() - FIRST as usize) {
            meter.spend(1)?;
            let level = self.level(node);
            let ending = if level == 0 { self.accepts_at(node).into() } else { Ending::Void };
            result.push(level, ending, self.successors(node).iter().map(|&next| name(next, &mut found)));
        }
        Ok(result)
    }
}
