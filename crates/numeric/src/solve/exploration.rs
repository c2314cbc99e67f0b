//! The graph of all the states that play can reach from one, for retrograde analysis.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::graph::{Graph, MOST_MOVES};
use super::known::Known;
use super::options::{Listed, Options};
use super::states::StateSet;
use crate::grid::include;
use crate::machine::Interval;

/// The states that play can reach from one, found breadth first. It stops at those whose codes are known.
pub struct Exploration {
    pub states: StateSet,
    /// The code of each node that has been looked at, if it needs no moves.
    given: Vec<Option<i64>>,
    /// How many moves each of those has, and their targets.
    counts: Vec<u32>,
    moves: Vec<u32>,
}

impl Exploration {
    pub fn new(root: &[i64], budget: &Budget) -> Result<Self> {
        let mut states = StateSet::new(root.len());
        states.number(root, budget)?;
        Ok(Self { states, given: Vec::new(), counts: Vec::new(), moves: Vec::new() })
    }

    pub fn is_complete(&self) -> bool {
        self.given.len() == self.states.len()
    }

    /// Looks at one more node, and stretches `seen` to hold it. False if the rules fail there.
    pub fn step(
        &mut self,
        options: &mut Options,
        known: &Known,
        stuck: i64,
        seen: &mut [Interval],
        budget: &Budget,
    ) -> Result<bool> {
        let (source, before) = (self.given.len(), self.moves.len());
        let Some(state) = self.states.get(source).map(<[i64]>::to_vec) else { return Ok(true) };
        include(seen, &state);
        let mut code = known.get(&state);
        if code.is_none() {
            let listed = options.list(&state, budget, |option| {
                let target = self.states.number(option, budget)?;
                if self.moves.len() == self.moves.capacity() {
                    let moves = self.moves.len();
                    budget.claim(if 2 * moves < MOST_MOVES { 8 * moves } else { usize::MAX })?;
                }
                self.moves.push(target);
                Ok(true)
            })?;
            let lead = match listed {
                Listed::Cut => return Ok(false),
                Listed::Ended(lead) => Some(lead),
                Listed::All => (self.moves.len() == before).then_some(stuck),
            };
            code = lead.map(|lead| known.form.ended(lead));
        }
        self.given.push(code);
        self.counts.push((self.moves.len() - before) as u32);
        Ok(true)
    }

    /// Makes every state known. The cells may be widened.
    pub fn solve(&self, known: &mut Known, budget: &Budget) -> Result<()> {
        budget.claim(4 * self.counts.len())?;
        let (mut graph, mut meter) = (Graph::new(self.counts.clone(), &self.moves, budget)?, budget.meter());
        graph.solve(known.form, |node| self.given[node], budget)?;
        known.widen_for(known.form.settled(1, graph.deepest), budget)?;
        let given = self.given.iter().enumerate().filter_map(|(node, code)| Some((node, (*code)?)));
        for (node, code) in given.chain(graph.codes(known.form)) {
            meter.spend(1)?;
            if let Some(state) = self.states.get(node).filter(|state| known.get(state).is_none()) {
                known.insert(state, code, budget)?;
            }
        }
        Ok(())
    }
}
