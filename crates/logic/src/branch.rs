//! One way in which an evaluation can go.

use std::collections::BTreeMap;

use bouton_automata::{Formula, Linear, Var};
use itertools::Itertools;

/// Stands for `item` once for each choice of the `bound` variables that satisfies `guard`.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch<T> {
    pub bound: Vec<Var>,
    pub guard: Formula,
    pub item: T,
}

impl<T> Branch<T> {
    pub(crate) fn always(item: T) -> Self {
        Self::when(Formula::TRUE, item)
    }

    pub(crate) fn when(guard: Formula, item: T) -> Self {
        Self { bound: Vec::new(), guard, item }
    }

    /// The first item where the condition holds, and the second elsewhere.
    pub(crate) fn either(condition: Formula, [yes, no]: [T; 2]) -> [Self; 2] {
        [Self::when(condition.clone(), yes), Self::when(!condition, no)]
    }

    pub(crate) fn is_certain(&self) -> bool {
        self.bound.is_empty() && self.guard == Formula::TRUE
    }

    pub(crate) fn is_possible(&self) -> bool {
        self.guard != Formula::FALSE
    }

    pub(crate) fn with<U>(&self, item: U) -> Branch<U> {
        Branch { bound: self.bound.clone(), guard: self.guard.clone(), item }
    }

    pub(crate) fn and(mut self, condition: &Formula) -> Self {
        self.guard = both(&self.guard, condition);
        self
    }

    /// `inner`, reached through this branch.
    pub(crate) fn then<U>(&self, inner: Branch<U>) -> Branch<U> {
        let bound = self.bound.iter().chain(&inner.bound).copied().unique().collect();
        Branch { bound, guard: both(&self.guard, &inner.guard), item: inner.item }
    }

    /// That some choice satisfies the condition.
    pub fn some(&self, condition: Formula) -> Formula {
        Formula::exists(self.bound.iter().copied(), self.guard.clone() & condition)
    }

    /// New names for the bound variables, and the substitution that brings them in.
    pub(crate) fn renaming(&self, fresh: &mut Fresh) -> (Vec<Var>, BTreeMap<Var, Linear>) {
        let copies = self.bound.iter().map(|_| fresh.var()).collect_vec();
        let renaming = self.bound.iter().zip(&copies).map(|(var, copy)| (*var, copy.into())).collect();
        (copies, renaming)
    }
}

/// That some choice of some branch has an item that satisfies the test.
pub(crate) fn some<T>(branches: &[Branch<T>], mut test: impl FnMut(&T) -> Formula) -> Formula {
    Formula::any(branches.iter().map(|branch| branch.some(test(&branch.item))))
}

/// A conjunction without repeats, and false if it plainly contradicts itself.
fn both(first: &Formula, second: &Formula) -> Formula {
    let all = first.clone() & second.clone();
    let Formula::All(parts) = &all else { return all };
    if parts.iter().any(|part| parts.contains(&!part.clone())) {
        return Formula::FALSE;
    }
    Formula::all(parts.iter().unique().cloned())
}

/// A supply of variables that have not been used.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fresh(u32);

impl Fresh {
    /// Leaves the first `count` variables alone.
    pub fn after(count: usize) -> Self {
        Self(count as u32)
    }

    pub fn var(&mut self) -> Var {
        self.0 += 1;
        Var(self.0 - 1)
    }
}
