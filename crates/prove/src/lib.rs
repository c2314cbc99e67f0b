//! The search for proofs. Nothing here is trusted: each guess goes to the checker's [`Theory`](bouton_check::Theory).
//!
//! A [`Prover`] solves a small box of positions, guesses a period or an automaton from it, and looks for a
//! ranking that shows that play ends. It decides claims with what it finds, and as a [`SharedProver`] it
//! answers the planner's questions about positions and ranges of any size.

mod claims;
mod cycles;
mod engine;
mod fitting;
mod folds;
mod guess;
mod moves;
mod numerations;
mod observation;
mod phases;
mod prover;
mod ranking;
mod refining;
mod remainders;
mod rounds;
mod tables;
mod takes;
mod totals;
mod wide;

pub use claims::Decision;
pub use engine::{SharedProver, method};
pub use observation::Observation;
pub use prover::{Computer, Prover};
