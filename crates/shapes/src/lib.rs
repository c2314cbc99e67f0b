//! Recognises the shape of a game from what its rules mean, however they are worded.
//!
//! Certificates of periods rest on this crate. A shape is reported only if, in every position, no rule can raise
//! an error and the options are exactly the shape's. How many choices lead to one option, the labels of moves and
//! the language's limits on size are no part of a shape.
//!
//! The rules are run on unknown fields (`symbolic`), which gives cases bounded by linear inequalities
//! (`polyhedron`). A shape is the least one that holds every case, and it stands if the cases fill it.
//!
//! ```
//! use bouton_budget::Budget;
//! use bouton_heaps::Breaking;
//! use bouton_rules::{Rules, Settings};
//!
//! let budget = Budget::new();
//! let text = "position n\nmove for k in 1..2, left in 0..(n - k) // 2 -> left & n - k - left";
//! let rules = Rules::parse("kayles", text, &Settings::default(), &budget)?;
//! assert_eq!(bouton_shapes::heap_game(&rules, &budget)?, Some(Breaking::from_digits(&[0, 7, 7]).into()));
//! # Ok::<(), bouton_rules::Error>(())
//! ```

mod heap;
mod linear;
mod outline;
mod polyhedron;
mod rays;
mod sparse;
mod symbolic;

pub use heap::{Heap, TakesParam, heap_game, takes_param};
pub use outline::{is_one_list, may_have_shape};
pub use rays::{Area, Ray, Rays};
