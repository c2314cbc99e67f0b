//! Recursion with a memory and a stack of its own, so that no game is too deep for it.

use std::hash::Hash;

use bouton_budget::Budget;
use bouton_rules::Result;
use rustc_hash::FxHashMap;

/// A value defined by the values of other keys.
pub trait Recurrence<K, V> {
    /// The work in progress on one key.
    type Frame;

    fn open(&mut self, key: &K, budget: &Budget) -> Result<Self::Frame>;

    /// Goes on as far as the known values allow. After an error it can be asked again.
    fn advance(&mut self, frame: &mut Self::Frame, known: &Known<K, V>) -> Result<Step<K, V>>;
}

pub enum Step<K, V> {
    Needs(K),
    Done(V),
}

/// How a descent ended.
pub enum Descended<K, V> {
    Value(V),
    /// This key's value depends on itself.
    Loop(K),
    /// The stack grew past the depth that was allowed. Asking again goes on from there.
    TooDeep,
}

/// The values so far. A key on the stack is present without one.
pub struct Known<K, V>(FxHashMap<K, Option<V>>);

impl<K: Eq + Hash, V> Known<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.get(key)?.as_ref()
    }
}

pub struct Descent<K, V, F> {
    known: Known<K, V>,
    stack: Vec<(K, F)>,
}

impl<K, V, F> Default for Descent<K, V, F> {
    fn default() -> Self {
        Self { known: Known(FxHashMap::default()), stack: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V: Clone, F> Descent<K, V, F> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.known.get(key)
    }

    pub fn solve(
        &mut self,
        recurrence: &mut impl Recurrence<K, V, Frame = F>,
        root: &K,
        max_depth: usize,
        budget: &Budget,
    ) -> Result<Descended<K, V>> {
        if let Some(value) = self.known.get(root) {
            return Ok(Descended::Value(value.clone()));
        }
        if self.stack.first().is_none_or(|(unfinished, _)| unfinished != root) {
            for (key, _) in std::mem::take(&mut self.stack) {
                self.known.0.remove(&key);
            }
            self.push(recurrence, root.clone(), budget)?;
        }
        while self.stack.len() <= max_depth {
            let top = self.stack.len() - 1;
            match recurrence.advance(&mut self.stack[top].1, &self.known)? {
                Step::Needs(key) if self.known.0.contains_key(&key) => return Ok(Descended::Loop(key)),
                Step::Needs(key) => self.push(recurrence, key, budget)?,
                Step::Done(value) => {
                    self.known.0.insert(self.stack.swap_remove(top).0, Some(value.clone()));
                    if top == 0 {
                        return Ok(Descended::Value(value));
                    }
                }
            }
        }
        Ok(Descended::TooDeep)
    }

    fn push(
        &mut self,
        recurrence: &mut impl Recurrence<K, V, Frame = F>,
        key: K,
        budget: &Budget,
    ) -> Result<()> {
        let known = &mut self.known.0;
        if known.len().is_multiple_of(256) {
            budget.report("positions", known.len() as u64, None);
        }
        budget.check()?;
        if known.len() == known.capacity() {
            budget.claim(known.len().saturating_mul(5 * size_of::<(K, Option<V>)>() / 2))?;
        }
        let frame = recurrence.open(&key, budget)?;
        known.insert(key.clone(), None);
        self.stack.push((key, frame));
        Ok(())
    }
}
