//! The search for proofs. Nothing here is trusted: each guess goes to the checker's [`Theory`](bouton_check::Theory).
//!
//! A [`Prover`] solves a small box of positions, guesses a period or an automaton from it, and looks for a
//! ranking that shows that play ends. It decides claims with what it finds, and as a [`SharedProver`] it
//! answers the planner's questions about positions and ranges of any size.

mod bisection;
mod choices;
mod claims;
mod cycles;
mod endless;
mod engine;
mod fitting;
mod folds;
mod guess;
mod intervals;
mod invariants;
mod landings;
mod moves;
mod numerations;
mod observation;
mod phases;
mod prover;
mod race;
mod ranking;
mod refining;
mod remainders;
mod rounds;
mod tables;
mod takes;
mod timeline;
mod totals;
mod wide;

pub use claims::Decision;
pub use engine::{SharedProver, method};
pub use invariants::LARGE_BITS;
pub use observation::Observation;
pub use prover::{Computer, ComputerFor, Prover};
