//! Every method that the planner can compute with, best first. A new one is a line here.

use std::sync::Arc;

use bouton_rewording::Reworded;
use bouton_rules::Rules;
use bouton_solve::{Engine, Folder, MisereSums, PartisanSums, Search};

use super::impartial::Impartial;
use super::pet::PetSums;
use super::sums::Sums;
use super::tokens::Tokens;

/// The last one never declines. A shape may show in either wording of the rules.
pub fn engines(rules: &Arc<Rules>, reworded: Option<&Reworded>) -> Vec<Box<dyn Engine>> {
    let quickest = reworded.map_or(rules, |reworded| &reworded.rules);
    let engines = [
        bouton_pick::engine(rules),
        Impartial::engine(rules),
        PetSums::engine(rules),
        reworded.filter(|reworded| reworded.is_plainer).and_then(|_| bouton_kernels::engine(quickest)),
        bouton_kernels::engine(rules),
        bouton_rewording::on_naturals(quickest, bouton_kernels::engine),
        bouton_rewording::on_mirrors(quickest, bouton_kernels::engine),
        MisereSums::engine(quickest),
        PartisanSums::engine(quickest),
        Sums::engine(rules),
        Tokens::engine(rules),
        bouton_rewording::on_masks(rules, |rules| Some(Box::new(bouton_boards::Boards::new(rules)?))),
        bouton_numeric::engine(quickest),
        bouton_boards::engine(rules),
        Some(Box::new(Search::new(rules))),
    ];
    engines.into_iter().flatten().collect()
}

pub fn folders(rules: &Arc<Rules>) -> Vec<Box<dyn Folder>> {
    vec![bouton_kernels::folder(rules), bouton_numeric::folder(rules)]
}
