//! Games whose fields are numbers, and questions over millions of positions, at the speed of compiled code.
//!
//! Rules and questions are lowered to a small machine on 64-bit integers, which is interpreted or compiled to the
//! processor's own code. The [`engine`] races a depth-first search against a dense table, with retrograde analysis
//! where play can loop. The [`folder`] runs long folds over any engine's tables. Both decline on an overflow or an
//! error in the rules, and leave the exact answer, or the error, to the plain evaluator.
//!
//! ```
//! use std::sync::Arc;
//!
//! use bouton_budget::Budget;
//! use bouton_rules::{Rules, Settings, State};
//! use bouton_solve::{Effort, Measure, Reply};
//!
//! let (text, budget) = ("position n\nmove if n > 0 for d in 2..6 -> n // d", Budget::new());
//! let rules = Arc::new(Rules::parse("divide", text, &Settings::default(), &budget)?);
//! let mut engine = bouton_numeric::engine(&rules).expect("the fields are numbers");
//! let nimber = engine.value(Measure::Grundy, &State::new(6.into()), Effort::Full, &budget)?;
//! assert_eq!(nimber, Reply::Answer(0.into()));
//! # Ok::<(), bouton_rules::Error>(())
//! ```

mod engine;
mod folder;
mod grid;
mod lists;
mod lower;
mod machine;
mod solve;

use std::sync::Arc;

use bouton_rules::Rules;
use bouton_solve::{Engine, Folder};
pub use machine::Backend;

/// The engine for a game whose fields are all numbers, or numbers and one list that numbers can stand for.
pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
    Backend::default().engine(rules)
}

/// The folder for questions about any game, or about none.
pub fn folder(rules: &Arc<Rules>) -> Box<dyn Folder> {
    Backend::default().folder(rules)
}

impl Backend {
    /// [`engine`] on this back end.
    pub fn engine(self, rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        if lower::Game::suits(rules) {
            Some(Box::new(engine::Numeric::new(rules, self)))
        } else {
            let slices = lists::Slices::new(rules, self).map(|engine| Box::new(engine) as _);
            slices.or_else(|| lists::Spread::new(rules, self).map(|engine| Box::new(engine) as _))
        }
    }

    /// [`folder`] on this back end.
    pub fn folder(self, rules: &Arc<Rules>) -> Box<dyn Folder> {
        Box::new(folder::Compiled { rules: rules.clone(), backend: self })
    }
}
