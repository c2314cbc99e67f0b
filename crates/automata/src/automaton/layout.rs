//! An automaton as plain data, which is how it is stored, and the checks on reading it back.

use bouton_budget::Budget;
use serde::{Deserialize, Serialize};

use super::Automaton;
use crate::diagram::{DEAD, Diagram, Ending, FIRST, FULL, MAX_TRACKS, Node};
use crate::{Error, Numeration, Result};

/// An automaton that reads one digit at a time: the leading digit of each track, then the next of each,
/// and so on. Nodes are numbered from 1, which is the start. Node 0 rejects whatever follows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub numeration: Numeration,
    pub tracks: usize,
    /// The nodes at which a string is accepted.
    pub accepting: Vec<u32>,
    /// For each node in turn, the node that each digit leads to. Empty for the empty set.
    pub next: Vec<u32>,
}

fn malformed<T>(fault: &str) -> Result<T> {
    Err(Error::Malformed(format!("the automaton {fault}")))
}

impl Automaton {
    pub fn layout(&self) -> Layout {
        let number = |node: Node| node.saturating_sub(FIRST - 1);
        let diagram = &self.diagram;
        // Without tracks there are no nodes, and the start stands for the empty tuple.
        let empty_tuple = (diagram.root == FULL).then_some(1);
        Layout {
            numeration: self.numeration.clone(),
            tracks: diagram.tracks,
            accepting: diagram
                .nodes()
                .filter(|&node| diagram.accepts_at(node))
                .map(number)
                .chain(empty_tuple)
                .collect(),
            next: diagram
                .nodes()
                .flat_map(|node| diagram.successors(node))
                .map(|&next| number(next))
                .collect(),
        }
    }

    /// Refuses a layout that accepts a string that is not canonical, or heeds leading zeros.
    /// The work is about proportional to its size.
    pub fn from_layout(layout: &Layout, budget: &Budget) -> Result<Self> {
        budget.claim(layout.next.len().saturating_mul(8))?;
        let diagram = layout.diagram()?.minimise(None, budget)?;
        if (0..diagram.tracks).fold(diagram.root, |node, _| diagram.follow(node, 0)) != diagram.root {
            return malformed("does not ignore leading zeros");
        }
        for track in 0..diagram.tracks {
            if !is_canonical(&diagram, track, &layout.numeration, budget)? {
                return malformed("accepts digits that are not canonical");
            }
        }
        Ok(Self::from_strict(layout.numeration.clone(), diagram))
    }
}

impl Layout {
    fn diagram(&self) -> Result<Diagram> {
        let radix = self.numeration.radix() as usize;
        let count = self.next.len() / radix;
        if let (0, [], [] | [1]) = (self.tracks, &self.next[..], &self.accepting[..]) {
            return Ok(Diagram::constant(0, radix, if self.accepting.is_empty() { DEAD } else { FULL }));
        }
        if !(1..=MAX_TRACKS).contains(&self.tracks) {
            return malformed(&format!("must have from 1 to {MAX_TRACKS} tracks"));
        }
        if !self.next.len().is_multiple_of(radix) || self.next.len() >= 1 << 29 {
            return malformed("does not have one successor for each node and digit");
        }
        if self.next.iter().chain(&self.accepting).any(|&node| node as usize > count)
            || self.accepting.contains(&0)
        {
            return malformed("names a node that it does not have");
        }
        if count == 0 {
            return Ok(Diagram::constant(self.tracks, radix, DEAD));
        }
        let successors = |node: usize| &self.next[(node - 1) * radix..][..radix];
        let mut levels: Vec<Option<u8>> = vec![None; count + 1];
        let mut open = vec![(1, 0)];
        while let Some((node, level)) = open.pop() {
            match levels[node].replace(level) {
                None => open.extend(
                    successors(node)
                        .iter()
                        .filter(|&&next| next > 0)
                        .map(|&next| (next as usize, (level + 1) % self.tracks as u8)),
                ),
                Some(other) if other != level => return malformed("reads two tracks at one node"),
                Some(_) => {}
            }
        }
        let mut accepting = vec![false; count + 1];
        self.accepting.iter().for_each(|&node| accepting[node as usize] = true);
        let mut diagram = Diagram::constant(self.tracks, radix, FIRST);
        for node in 1..=count {
            let renumbered =
                successors(node).iter().map(|&next| if next == 0 { DEAD } else { next + FIRST - 1 });
            match levels[node] {
                None => return malformed("has a node that cannot be reached"),
                Some(1..) if accepting[node] => return malformed("accepts in the middle of a letter"),
                Some(level) => diagram.push(level.into(), Ending::from(accepting[node]), renumbered),
            };
        }
        Ok(diagram)
    }
}

/// Whether all that a minimal diagram accepts is canonical on one track.
fn is_canonical(diagram: &Diagram, track: usize, numeration: &Numeration, budget: &Budget) -> Result<bool> {
    let mut meter = budget.meter();
    let mut seen_in_states = vec![0u32; diagram.len()];
    let mut open = vec![(diagram.root, 0)];
    while let Some((node, state)) = open.pop() {
        meter.spend(diagram.radix)?;
        if seen_in_states[node as usize] >> state & 1 == 1 {
            continue;
        }
        seen_in_states[node as usize] |= 1 << state;
        if diagram.accepts_at(node) && !numeration.may_end(state) {
            return Ok(false);
        }
        for (&next, digit) in diagram.successors(node).iter().zip(0..).filter(|(next, _)| **next != DEAD) {
            let after =
                if diagram.level(node) == track { numeration.follow(state, digit) } else { Some(state) };
            let Some(after) = after else { return Ok(false) };
            open.push((next, after));
        }
    }
    Ok(true)
}

impl From<Automaton> for Layout {
    fn from(automaton: Automaton) -> Self {
        automaton.layout()
    }
}

impl TryFrom<Layout> for Automaton {
    type Error = Error;

    fn try_from(layout: Layout) -> Result<Self> {
        Self::from_layout(&layout, &Budget::new())
    }
}
