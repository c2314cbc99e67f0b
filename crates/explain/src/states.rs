//! An automaton's states, with their transitions spelt out letter by letter.

use bouton_automata::{Automaton, Layout};
use bouton_budget::Budget;
use bouton_rules::Result;

pub struct State {
    pub accepting: bool,
    /// Each letter that can still lead to acceptance, in lexicographic order, with the state that it enters.
    pub transitions: Vec<(Vec<u8>, usize)>,
}

/// The first is the start, and the empty set has none. There may be as many transitions from each as there are letters.
pub fn states(automaton: &Automaton, budget: &Budget) -> Result<Vec<State>> {
    let Layout { numeration, tracks, accepting, next } = automaton.layout();
    let (radix, mut meter) = (numeration.radix() as usize, budget.meter());
    let (mut nodes, mut states) = (indexmap::IndexSet::<u32>::from_iter(next.first().map(|_| 1)), Vec::new());
    while let Some(&state) = nodes.get_index(states.len()) {
        let mut paths = vec![(Vec::new(), state)];
        for _ in 0..tracks {
            for (letter, node) in std::mem::take(&mut paths) {
                meter.spend(radix)?;
                let edges = next[(node as usize - 1) * radix..][..radix].iter().zip(0..=u8::MAX);
                let alive = edges.filter(|(to, _)| **to != 0);
                paths.extend(alive.map(|(&to, digit)| ([&letter[..], &[digit]].concat(), to)));
            }
        }
        let transitions = paths.into_iter().map(|(letter, to)| (letter, nodes.insert_full(to).0)).collect();
        states.push(State { accepting: accepting.binary_search(&state).is_ok(), transitions });
    }
    Ok(states)
}
