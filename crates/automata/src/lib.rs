//! Decides first-order statements about natural numbers with finite automata.
//!
//! An [`Automaton`] reads the digits of several numbers side by side, in some [`Numeration`]. A
//! [`Compiler`] turns a [`Formula`] into the automaton of its solutions, which can then be tested for
//! emptiness, listed in order or counted.
//!
//! ```
//! use bouton_automata::{Compare, Compiler, Formula, Numeration, Predicate, Var};
//!
//! let (x, y, z) = (Var(0), Var(1), Var(2));
//! let mut compiler = Compiler::new(Numeration::zeckendorf(), &bouton_budget::Budget::new());
//! let fibonacci = |n| Predicate::Fibonacci.of([n]);
//! let sum_of_two = Formula::exists([y, z], fibonacci(y) & fibonacci(z) & x.equals(y + z));
//! assert_eq!(compiler.least(&!sum_of_two, &[x])?, Some(vec![12u8.into()]));
//! # Ok::<(), bouton_automata::Error>(())
//! ```

mod automaton;
mod bounds;
mod compiler;
mod diagram;
mod error;
mod formula;
mod linear;
mod numeration;
mod sequence;

pub use automaton::{Automaton, Layout, Tally};
pub use bounds::{Operation, Precision};
pub use compiler::Compiler;
pub use error::{Error, Result};
pub use formula::{Formula, Predicate};
pub use linear::{Compare, Linear, Var};
pub use numeration::Numeration;
pub use sequence::Sequence;
