//! Every method that the planner can compute with, best first. A new one is a line here.

use std::sync::Arc;

use bouton_rules::Rules;
use bouton_solve::{Engine, Folder, MisereSums, PartisanSums, Search};

use super::impartial::Impartial;
use super::pet::PetSums;
use super::sums::Sums;

/// The last one never declines. A shape may show in either wording of the rules.
pub fn engines(rules: &Arc<Rules>, reworded: Option<&Arc<Rules>>) -> Vec<Box<dyn Engine>> {
    let engines = [
        bouton_pick::engine(rules),
        Impartial::engine(rules),
        PetSums::engine(rules),
        bouton_kernels::engine(rules),
        reworded.and_then(bouton_kernels::engine),
        bouton_rewording::on_naturals(reworded.unwrap_or(rules), bouton_kernels::engine),
        MisereSums::engine(reworded.unwrap_or(rules)),
        PartisanSums::engine(reworded.unwrap_or(rules)),
        Sums::engine(rules),
        bouton_numeric::engine(reworded.unwrap_or(rules)),
        bouton_boards::engine(rules),
        Some(Box::new(Search::new(rules))),
    ];
    engines.into_iter().flatten().collect()
}

pub fn folders(rules: &Arc<Rules>) -> Vec<Box<dyn Folder>> {
    vec![bouton_kernels::folder(rules), bouton_numeric::folder(rules)]
}
