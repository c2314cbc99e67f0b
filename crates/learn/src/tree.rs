//! A sample as a tree of digit strings, each marked a member, not a member or unknown. Equal subtrees are one.

use bouton_automata::{Layout, Result};
use bouton_budget::{Budget, Meter};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// The work recurses once for each digit of a string, on all tracks.
const MAX_DEPTH: usize = 1_500;

pub type Tree = u32;

/// Says nothing of any string.
pub const SILENT: Tree = 0;

/// Whether the empty string is a member, and the subtree after each digit.
type Branching = (Option<bool>, Box<[Tree]>);

/// An automaton in the form that is quick to walk. Node 0 is dead, and node 1 the start.
pub struct Walk<'a> {
    next: &'a [u32],
    radix: usize,
    accepting: FxHashSet<u32>,
}

impl<'a> Walk<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let accepting = layout.accepting.iter().copied().collect();
        Self { next: &layout.next, radix: layout.numeration.radix() as usize, accepting }
    }

    pub fn start(&self) -> u32 {
        u32::from(!self.next.is_empty())
    }

    pub fn follow(&self, node: u32, digit: usize) -> u32 {
        if node == 0 { 0 } else { self.next[(node as usize - 1) * self.radix + digit] }
    }
}

pub struct Trees<'a> {
    known: Walk<'a>,
    members: Walk<'a>,
    tracks: usize,
    trees: IndexSet<Branching, FxBuildHasher>,
    has_member: Vec<bool>,
    unrolled: FxHashMap<(u32, u32, usize), Tree>,
    unions: FxHashMap<(Tree, Tree), Option<Tree>>,
    budget: &'a Budget,
    pub meter: Meter<'a>,
}

impl<'a> Trees<'a> {
    pub fn new(known: &'a Layout, members: &'a Layout, budget: &'a Budget) -> Self {
        let mut trees = Self {
            known: Walk::new(known),
            members: Walk::new(members),
            tracks: known.tracks,
            trees: IndexSet::default(),
            has_member: Vec::new(),
            unrolled: FxHashMap::default(),
            unions: FxHashMap::default(),
            budget,
            meter: budget.meter(),
        };
        trees.intern((None, vec![SILENT; trees.radix()].into()));
        trees
    }

    pub fn radix(&self) -> usize {
        self.known.radix
    }

    pub fn label(&self, tree: Tree) -> Option<bool> {
        self.trees[tree as usize].0
    }

    pub fn subtree(&self, tree: Tree, digit: usize) -> Tree {
        self.trees[tree as usize].1[digit]
    }

    pub fn has_member(&self, tree: Tree) -> bool {
        self.has_member[tree as usize]
    }

    /// Accounts for a step that adds to a table with this many `entries`, and perhaps a tree.
    fn spend(&mut self, entries: usize) -> Result<()> {
        if entries.is_multiple_of(1 << 12) {
            // Either table may double before the next look.
            self.budget.claim(entries * 32 + self.trees.len() * 48)?;
        }
        Ok(self.meter.spend(self.radix())?)
    }

    fn intern(&mut self, branching: Branching) -> Tree {
        let has_member = branching.0 == Some(true)
            || branching.1.iter().any(|&tree| tree != SILENT && self.has_member(tree));
        let (tree, new) = self.trees.insert_full(branching);
        self.has_member.extend(new.then_some(has_member));
        tree as Tree
    }

    /// All that is known of values with up to this many digits. `None` if that is too many.
    pub fn of_length(&mut self, digits: usize) -> Result<Option<Tree>> {
        let depth = digits * self.tracks;
        (depth <= MAX_DEPTH).then(|| self.unroll(self.known.start(), self.members.start(), depth)).transpose()
    }

    fn unroll(&mut self, known: u32, member: u32, depth: usize) -> Result<Tree> {
        if known == 0 {
            return Ok(SILENT);
        }
        if let Some(&tree) = self.unrolled.get(&(known, member, depth)) {
            return Ok(tree);
        }
        self.spend(self.unrolled.len())?;
        let label = self.known.accepting.contains(&known).then(|| self.members.accepting.contains(&member));
        let subtrees = (0..self.radix()).map(|digit| match depth {
            0 => Ok(SILENT),
            _ => self.unroll(self.known.follow(known, digit), self.members.follow(member, digit), depth - 1),
        });
        let subtrees = subtrees.collect::<Result<_>>()?;
        let tree = self.intern((label, subtrees));
        self.unrolled.insert((known, member, depth), tree);
        Ok(tree)
    }

    /// All that either says, unless they disagree.
    pub fn union(&mut self, one: Tree, other: Tree) -> Result<Option<Tree>> {
        let (low, high) = (one.min(other), one.max(other));
        if low == SILENT || low == high {
            return Ok(Some(high));
        }
        if self.label(low).zip(self.label(high)).is_some_and(|(one, other)| one != other) {
            return Ok(None);
        }
        if let Some(&union) = self.unions.get(&(low, high)) {
            return Ok(union);
        }
        self.spend(self.unions.len())?;
        let subtrees =
            (0..self.radix()).map(|digit| self.union(self.subtree(low, digit), self.subtree(high, digit)));
        let subtrees: Option<Box<[Tree]>> = subtrees.collect::<Result<_>>()?;
        let union = subtrees.map(|subtrees| self.intern((self.label(low).or(self.label(high)), subtrees)));
        self.unions.insert((low, high), union);
        Ok(union)
    }
}
