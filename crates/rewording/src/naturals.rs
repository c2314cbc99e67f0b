//! Lends the methods for natural numbers to games whose fields are declared `int` and never go below 0.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Expr, Field, FieldKind, Int, Move, Node, Result, Rules, State, Value};
use bouton_solve::{Effort, Engine, Measure, MovesTo, Region, Reply, Table};

use crate::{Rewording, are_small};

/// An engine for the positions without a negative field. `make` is given rules in which every field is natural, and
/// a move to a negative number is an error, so it must decline where a rule can fail.
pub fn on_naturals(
    rules: &Rules,
    make: fn(&Arc<Rules>) -> Option<Box<dyn Engine>>,
) -> Option<Box<dyn Engine>> {
    let kinds = || rules.fields.iter().map(|field| field.kind);
    (kinds().all(FieldKind::is_number) && kinds().any(|kind| kind == FieldKind::Int)).then_some(())?;
    are_small(rules.moves.iter().map(|line| &line.target)).then_some(())?;
    let mut rules = rules.clone();
    for line in &mut rules.moves {
        let mut rewording = Rewording::new(line.locals.len(), &line.span);
        for field in fields(&line.target, &rules.fields) {
            line.clauses.extend(rewording.write_clauses("if field >= 0 or 1 // 0 == 0", &[("field", field)]));
        }
    }
    rules.fields.iter_mut().for_each(|field| field.kind = FieldKind::Natural);
    Some(Box::new(Naturals(make(&Arc::new(rules))?)))
}

/// The `int` fields of each part of a target. Whatever else stands there makes the comparison with 0 an error too.
fn fields<'t>(target: &'t Expr, fields: &[Field]) -> Vec<&'t Expr> {
    let parts = if let Node::Parts(parts) = &target.node { parts } else { std::slice::from_ref(target) };
    let signed = |part: &'t Expr| match &part.node {
        Node::Tuple(all) => all
            .iter()
            .zip(fields)
            .filter(|(_, field)| field.kind == FieldKind::Int)
            .map(|(value, _)| value)
            .collect(),
        _ => vec![part],
    };
    parts.iter().flat_map(signed).collect()
}

struct Naturals(Box<dyn Engine>);

fn is_natural(state: &State) -> bool {
    let mut fields = state.position.parts().iter().flat_map(Value::fields);
    fields.all(|field| field.int().is_ok_and(|field| !field.is_negative()))
}

impl Engine for Naturals {
    fn method(&self) -> String {
        self.0.method()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        if is_natural(state) { self.0.value(measure, state, effort, budget) } else { Ok(Reply::Declined) }
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        let is_natural = region.ranges.iter().all(|range| *range.start() >= 0);
        if is_natural { self.0.table(measure, region, effort, budget) } else { Ok(Reply::Declined) }
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        if is_natural(request.from) { self.0.moves_to(request, effort, budget) } else { Ok(Reply::Declined) }
    }
}
