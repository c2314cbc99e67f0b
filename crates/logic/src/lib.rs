//! Rules and claims as first-order formulas over the natural numbers. The checker trusts this crate.
//!
//! A [`Model`] is a game's positions, endings and moves as formulas, and gives the [`Obligation`]s that a
//! solution must meet. A [`Statement`] is a claim as formulas. A [`Decider`] decides them with automata.
//!
//! The translation follows the plain evaluator step by step, on symbols in place of values. Wherever the
//! evaluator could raise an error, or the translation cannot follow it, that goes into a formula of *doubt*.
//! Outside the doubt, the formulas say exactly what the evaluator would.
//!
//! ```
//! use bouton_budget::Budget;
//! use bouton_logic::{Decider, Family, Measure, Model};
//! use bouton_rules::{Rules, Settings};
//!
//! let budget = Budget::new();
//! let rules = Rules::parse("", "position n\nmove for k in 1..4 -> n - k", &Settings::default(), &budget)?;
//! let model = Model::new(&rules, &Family::default(), &budget)?;
//! let guess = model.parse_valuation(&rules, Measure::Outcome, "n % 5 == 0", &budget)?;
//! for obligation in model.obligations(&guess)? {
//!     assert!(!Decider::default().is_satisfiable(&obligation.failure, &budget)?);
//! }
//! # Ok::<(), bouton_rules::Error>(())
//! ```

mod branch;
mod decider;
mod family;
mod folds;
mod model;
mod number;
mod obligations;
mod statement;
mod symbol;
mod translate;
mod valuation;

pub use branch::Branch;
pub use decider::{Decider, is_readable, needed_numeration, undecided};
pub use family::{Family, Measure, Topic, folded, unfolded};
pub use folds::{fold_items, fold_value};
pub use model::{Model, Part, Place, Step};
pub use obligations::{Obligation, Ranking};
pub use statement::{Known, Statement, Total, Translation, Want};
pub use symbol::Term;
pub use valuation::{Valuation, at};
