//! Reads the clauses of a fold.

use bouton_budget::Budget;
use bouton_rules::{Clause, Evaluator, Expr, Fold, Int, Rules, Slot, Value};

/// Evaluates what does not depend on the fold's own names.
pub struct Constants<'a> {
    evaluator: Evaluator<'a>,
    locals: &'a [Value],
    bound: Vec<Slot>,
}

impl<'a> Constants<'a> {
    pub fn new(fold: &Fold<'a>, clauses: &[Clause], rules: &'a Rules, budget: &'a Budget) -> Self {
        let bound = clauses.iter().flat_map(Clause::slots).collect();
        Self { evaluator: Evaluator::new(rules, budget), locals: fold.locals, bound }
    }

    pub fn slots(&self, expr: &Expr) -> Vec<Slot> {
        expr.free_slots().into_iter().filter(|slot| self.bound.contains(slot)).collect()
    }

    pub fn is_constant(&self, expr: &Expr) -> bool {
        self.slots(expr).is_empty() && expr.reads(self.evaluator.rules()).is_pure()
    }

    pub fn value(&mut self, expr: &Expr) -> Option<Value> {
        self.is_constant(expr).then(|| self.evaluator.value(expr, self.locals, None).ok())?
    }

    pub fn number(&mut self, expr: &Expr) -> Option<Int> {
        self.value(expr)?.int().ok().cloned()
    }
}
