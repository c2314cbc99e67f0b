//! Solutions for people: short formulas, strategies, proofs to read, maps between games, and exports to other tools.
//!
//! Nothing here is trusted. It searches and it words, and whatever it states has first been put to the checker as
//! a claim in the rule language. A tree of replies is instead played out against every line.

mod diagram;
mod disguise;
mod document;
mod export;
mod goal;
mod pairs;
mod playbook;
mod playout;
mod proof;
mod reading;
mod referee;
mod replies;
mod same;
mod search;
mod statement;
mod states;
mod strategy;
mod term;

pub use document::{Block, Document, Inline, Prose};
pub use export::{File, Format, export};
pub use playout::never_loses;
pub use proof::explain;
pub use reading::{Advice, Reading};
pub use same::{Named, Sameness, same};

/// What has been proved of a game.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// One measure of every position.
    Solution(bouton_logic::Measure),
    Claim(&'a str),
}
