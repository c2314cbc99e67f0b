//! Every operation, in every kind of numeration, against plain evaluation.

mod atoms;
mod bounds;
mod edges;
mod formulas;
mod layouts;
mod plain;
mod queries;

use bouton_automata::{Compiler, Formula, Numeration, Result};
use bouton_budget::Budget;
use dashu_int::UBig;
use itertools::Itertools;

fn numerations() -> Vec<Numeration> {
    let names =
        ["base 2", "base 3", "base 4", "base 10", "Zeckendorf", "Pell", "Ostrowski 3", "recurrence 4,-1"];
    names.iter().chain(&["Tribonacci", "Narayana"]).map(|name| name.parse().unwrap()).collect()
}

fn pell() -> Numeration {
    "Pell".parse().unwrap()
}

trait Validity {
    /// Whether all values of the free variables make it true.
    fn is_valid(&mut self, formula: &Formula) -> Result<bool>;
}

impl Validity for Compiler {
    fn is_valid(&mut self, formula: &Formula) -> Result<bool> {
        Ok(!self.is_satisfiable(&!formula.clone())?)
    }
}

fn compiler(numeration: &Numeration) -> Compiler {
    Compiler::new(numeration.clone(), &Budget::new())
}

/// All points with values below `side`, in the order in which members are listed.
fn cube(arity: usize, side: i128) -> Vec<Vec<i128>> {
    let points = std::iter::repeat_n(0..side, arity).multi_cartesian_product();
    points.sorted_by_key(|point| point.iter().copied().max()).collect()
}

fn big(point: &[i128]) -> Vec<UBig> {
    point.iter().map(|&value| UBig::try_from(value).unwrap()).collect()
}
