//! Every kernel against the plain search, on seeded random rules and questions.

mod counts;
mod games;

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Rules, Settings};

fn parse(text: &str) -> Arc<Rules> {
    let rules = Rules::parse("test", text, &Settings::default(), &Budget::new());
    Arc::new(rules.unwrap_or_else(|error| panic!("{text}\n{error}")))
}
