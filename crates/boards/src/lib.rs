//! Solves games whose positions hold sets and lists, by compiling their rules to bit boards.
//!
//! `compile` turns the rules into a `program` of guarded updates of bits. If its moves only ever rule each other
//! out, `conflicts` searches the graph of those moves, or `runs` tabulates them if they lie along a row. `threats` brings
//! games with small goals into that form, `turning` adds up the heads of a coin-turning game, `sliding` values coins on a
//! strip, `picking` finds `pick` games in other words, and `search` takes any program. A board that is turned round after
//! every move shows its kind only after `unfolding`.

mod byte_map;
mod compile;
mod conflicts;
mod crew;
mod engine;
mod picking;
mod program;
mod runs;
mod search;
mod sliding;
mod solver;
mod symmetry;
mod threats;
mod turning;
mod unfolding;

pub use engine::{Boards, engine};
