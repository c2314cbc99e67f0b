//! Sets of tuples of natural numbers, as minimal automata.

mod layout;
mod members;
mod points;
mod tally;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub use self::layout::Layout;
pub use self::tally::Tally;
use crate::diagram::{DEAD, Diagram};
use crate::{Formula, Linear, Numeration, Predicate};

/// The minimal automaton of a set of tuples. It reads their digits side by side, most significant first,
/// accepts only canonical strings, and ignores leading zeros. Equal sets give equal automata. Clones are cheap.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Layout", try_from = "Layout")]
pub struct Automaton {
    numeration: Numeration,
    /// Strict: see [`crate::diagram::Goal::Strict`].
    diagram: Arc<Diagram>,
    hash: u64,
    /// The same set as a factor of products, which stops reading once it is sure to accept. Found when first needed.
    factor: Arc<OnceLock<Arc<Diagram>>>,
}

impl Automaton {
    pub(crate) fn from_strict(numeration: Numeration, diagram: impl Into<Arc<Diagram>>) -> Self {
        let diagram = diagram.into();
        Self { numeration, hash: FxBuildHasher.hash_one(&diagram), diagram, factor: Arc::default() }
    }

    pub(crate) fn factor(&self) -> &OnceLock<Arc<Diagram>> {
        &self.factor
    }

    pub(crate) fn diagram(&self) -> &Arc<Diagram> {
        &self.diagram
    }

    pub fn numeration(&self) -> &Numeration {
        &self.numeration
    }

    /// The count of tracks.
    pub fn arity(&self) -> usize {
        self.diagram.tracks
    }

    /// The count of states, without the one that rejects everything.
    pub fn states(&self) -> usize {
        self.diagram.nodes().filter(|&node| self.diagram.level(node) == 0).count()
    }

    /// The formula that says that the terms are natural numbers and are accepted.
    pub fn of(&self, arguments: impl IntoIterator<Item = impl Into<Linear>>) -> Formula {
        Predicate::Accepts(self.clone()).of(arguments)
    }

    pub fn is_empty(&self) -> bool {
        self.diagram.root == DEAD
    }

    /// Whether `point` is in the set. One of another length is not.
    pub fn accepts(&self, point: &[UBig]) -> bool {
        let follow = |node, digit: u8| self.diagram.follow(node, digit.into());
        point.len() == self.arity()
            && self
                .diagram
                .accepts_at(self.numeration.word(point).into_iter().fold(self.diagram.root, follow))
    }
}

impl PartialEq for Automaton {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.numeration == other.numeration && self.diagram == other.diagram
    }
}

impl Eq for Automaton {}

impl Hash for Automaton {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl fmt::Debug for Automaton {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{} states on {} tracks in {}>", self.states(), self.arity(), self.numeration)
    }
}
