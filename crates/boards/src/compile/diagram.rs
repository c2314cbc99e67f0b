//! Conditions on a position, as reduced decision diagrams over variables with a few values each.
//!
//! Two wordings of one condition give the same diagram, which is why speed does not depend on wording. A
//! diagram that grows large is stood in for by a *gate*: a new variable that is defined to equal it. What
//! holds for both values of a gate holds for its true one, so gates cost insight but never soundness.

use std::hash::BuildHasher;
use std::ops::Not;

use bouton_budget::Budget;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

const GATE_SIZE: usize = 600;
const MOST_MEMOS: usize = 1 << 20;

/// A node's number, doubled, plus one if it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition(u32);

pub const NEVER: Condition = Condition(0);
pub const ALWAYS: Condition = Condition(1);

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Condition {
    fn from(truth: bool) -> Self {
        Self(truth.into())
    }
}

/// Lower variables are nearer the root. Gates count down from -1.
pub type Variable = i32;
pub type Children = SmallVec<[Condition; 16]>;

#[derive(Clone, Copy)]
struct Node {
    variable: Variable,
    first_child: u32,
    arity: u16,
    /// How many nodes it would have if none were shared, up to a limit.
    spread: u16,
    /// The last walk that came by.
    stamp: u32,
}

pub struct Diagrams<'a> {
    nodes: Vec<Node>,
    /// A node's first child is never negated, which keeps diagrams unique.
    children: Vec<Condition>,
    unique: HashTable<u32>,
    conjunctions: FxHashMap<(Condition, Condition), Condition>,
    restrictions: FxHashMap<(Condition, Condition), Condition>,
    gates: Vec<Condition>,
    stamp: u32,
    pub steps: u64,
    pub most_steps: u64,
    budget: &'a Budget,
    /// Once set, every result is meaningless.
    pub exhausted: bool,
}

impl<'a> Diagrams<'a> {
    pub fn new(most_steps: u64, budget: &'a Budget) -> Self {
        Self {
            nodes: vec![Node { variable: Variable::MAX, first_child: 0, arity: 0, spread: 1, stamp: 0 }],
            children: Vec::new(),
            unique: HashTable::new(),
            conjunctions: FxHashMap::default(),
            restrictions: FxHashMap::default(),
            gates: Vec::new(),
            stamp: 0,
            steps: 0,
            most_steps,
            budget,
            exhausted: false,
        }
    }

    /// Accounts for a step of work, and says whether there may be more.
    pub fn step(&mut self) -> bool {
        self.steps += 1;
        self.exhausted |= self.steps > self.most_steps;
        if self.steps.is_multiple_of(1 << 10) {
            self.exhausted |= self.budget.check().is_err();
            for memo in [&mut self.conjunctions, &mut self.restrictions] {
                if memo.len() > MOST_MEMOS {
                    memo.clear();
                }
            }
        }
        !self.exhausted
    }

    /// The variable at the root: the greatest there is for a constant.
    pub fn variable(&self, condition: Condition) -> Variable {
        self.nodes[condition.0 as usize / 2].variable
    }

    pub fn arity(&self, condition: Condition) -> usize {
        self.nodes[condition.0 as usize / 2].arity as usize
    }

    /// What is left of a condition once `variable`, which is not below its root, has this value.
    pub fn given(&self, condition: Condition, variable: Variable, value: usize) -> Condition {
        let node = &self.nodes[condition.0 as usize / 2];
        if node.variable != variable {
            return condition;
        }
        Condition(self.children[node.first_child as usize + value].0 ^ (condition.0 & 1))
    }

    pub fn children(&self, condition: Condition) -> Children {
        (0..self.arity(condition))
            .map(|value| self.given(condition, self.variable(condition), value))
            .collect()
    }

    /// What a gate stands for.
    pub fn definition(&self, gate: Variable) -> Condition {
        self.gates[!gate as usize]
    }

    /// The condition that is `children[value]` when `variable`, which is above them all, has that value.
    pub fn branch(&mut self, variable: Variable, mut children: Children) -> Condition {
        if children.iter().all(|&child| child == children[0]) {
            return children[0];
        }
        let negation = children[0].0 & 1;
        children.iter_mut().for_each(|child| child.0 ^= negation);
        let key_of = |index: &u32| {
            let node = &self.nodes[*index as usize];
            (node.variable, &self.children[node.first_child as usize..][..node.arity as usize])
        };
        let (key, fresh) = ((variable, &children[..]), self.nodes.len() as u32);
        let hash = |index: &u32| FxBuildHasher.hash_one(key_of(index));
        let entry = self.unique.entry(FxBuildHasher.hash_one(key), |index| key_of(index) == key, hash);
        let index = *entry.or_insert(fresh).get();
        if index == fresh {
            let (first_child, arity) = (self.children.len() as u32, children.len() as u16);
            let inner = children.iter().filter(|&&child| child > ALWAYS);
            let below = inner.map(|child| self.nodes[child.0 as usize / 2].spread);
            let spread = below.reduce(u16::saturating_add).unwrap_or(1).saturating_add(1);
            self.nodes.push(Node { variable, first_child, arity, spread, stamp: 0 });
            self.children.extend(children);
        }
        Condition(index * 2 + negation)
    }

    pub fn and(&mut self, a: Condition, b: Condition) -> Condition {
        let (a, b) = (a.min(b), a.max(b));
        if a == NEVER || a == !b {
            return NEVER;
        }
        if a == ALWAYS || a == b {
            return b;
        }
        if let Some(&known) = self.conjunctions.get(&(a, b)) {
            return known;
        }
        if !self.step() {
            return NEVER;
        }
        let top = if self.variable(a) < self.variable(b) { a } else { b };
        let variable = self.variable(top);
        let children = (0..self.arity(top))
            .map(|value| self.and(self.given(a, variable, value), self.given(b, variable, value)))
            .collect();
        let conjunction = self.branch(variable, children);
        self.conjunctions.insert((a, b), conjunction);
        conjunction
    }

    pub fn or(&mut self, a: Condition, b: Condition) -> Condition {
        !self.and(!a, !b)
    }

    pub fn iff(&mut self, a: Condition, b: Condition) -> Condition {
        let (both, neither) = (self.and(a, b), self.and(!a, !b));
        self.or(both, neither)
    }

    pub fn implies(&mut self, a: Condition, b: Condition) -> bool {
        self.and(a, !b) == NEVER
    }

    /// A conjunction that keeps itself small with gates.
    pub fn both(&mut self, a: Condition, b: Condition) -> Condition {
        let conjunction = self.and(a, b);
        let is_small = usize::from(self.nodes[conjunction.0 as usize / 2].spread) < GATE_SIZE;
        if is_small || conjunction == a || conjunction == b || self.size(conjunction, GATE_SIZE) < GATE_SIZE {
            return conjunction;
        }
        let (smaller, larger) =
            if self.size(a, GATE_SIZE) < self.size(b, GATE_SIZE) { (a, b) } else { (b, a) };
        let known = self.gates.iter().rposition(|&definition| definition == larger);
        let gate = known.unwrap_or_else(|| {
            self.gates.push(larger);
            self.gates.len() - 1
        });
        let gate = self.branch(!(gate as Variable), [NEVER, ALWAYS][..].into());
        self.and(gate, smaller)
    }

    pub fn either(&mut self, a: Condition, b: Condition) -> Condition {
        !self.both(!a, !b)
    }

    /// A simple condition that equals this one wherever `care` holds: a constant if it can be.
    pub fn restrict(&mut self, condition: Condition, care: Condition) -> Condition {
        if care <= ALWAYS || condition <= ALWAYS {
            return condition;
        }
        if let Some(&known) = self.restrictions.get(&(condition, care)) {
            return known;
        }
        if !self.step() {
            return NEVER;
        }
        let variable = self.variable(condition);
        let restricted = if self.variable(care) < variable {
            let anyhow = self.children(care).into_iter().fold(NEVER, |any, child| self.or(any, child));
            self.restrict(condition, anyhow)
        } else {
            let arity = self.arity(condition);
            let first = (0..arity).find(|&value| self.given(care, variable, value) != NEVER).unwrap_or(0);
            let mut children = Children::new();
            for value in first..arity {
                // A value that cannot occur takes after its neighbour, so that ranges stay ranges.
                children.push(match self.given(care, variable, value) {
                    NEVER => children[children.len() - 1],
                    care => self.restrict(self.given(condition, variable, value), care),
                });
            }
            children.insert_many(0, std::iter::repeat_n(children[0], first));
            self.branch(variable, children)
        };
        self.restrictions.insert((condition, care), restricted);
        restricted
    }

    /// Whether a condition without gates holds wherever each variable is in its range.
    pub fn holds_within(&mut self, condition: Condition, ranges: &[(usize, usize)]) -> bool {
        self.stamp += 2;
        self.holds_below(condition, ranges)
    }

    /// A node that holds is stamped with its sign. The first that fails ends the walk.
    fn holds_below(&mut self, condition: Condition, ranges: &[(usize, usize)]) -> bool {
        let (stamp, node) = (self.stamp - (condition.0 & 1), &mut self.nodes[condition.0 as usize / 2]);
        if condition <= ALWAYS || std::mem::replace(&mut node.stamp, stamp) == stamp {
            return condition != NEVER;
        }
        let variable = node.variable;
        let (low, high) = ranges[variable as usize];
        self.step()
            && (low..=high).all(|value| self.holds_below(self.given(condition, variable, value), ranges))
    }

    /// The number of nodes, counted up to `limit`.
    pub fn size(&mut self, condition: Condition, limit: usize) -> usize {
        self.stamp += 1;
        let (mut pending, mut count) = (Children::from_elem(condition, 1), 0);
        while let Some(next) = pending.pop().filter(|_| count < limit) {
            let node = &mut self.nodes[next.0 as usize / 2];
            if std::mem::replace(&mut node.stamp, self.stamp) != self.stamp {
                count += 1;
                pending.extend_from_slice(&self.children[node.first_child as usize..][..node.arity as usize]);
            }
        }
        count
    }
}
