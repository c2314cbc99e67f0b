//! The compiled engine and folder against the plain search and evaluator, on both back ends.

mod folds;
mod games;

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_numeric::Backend;
use bouton_rules::{Rules, Settings};

const BACKENDS: [Backend; 2] = [Backend::Interpreted, Backend::Compiled];

fn rules(text: &str) -> Arc<Rules> {
    let parsed = Rules::parse("test", text, &Settings::default(), &Budget::new());
    Arc::new(parsed.unwrap_or_else(|error| panic!("{text}\n{error}")))
}
