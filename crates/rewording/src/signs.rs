//! The fields that cannot be negative.

use bouton_rules::{Builtin, Clause, Connective, Expr, FieldKind, Node, Relation, Rules};

use super::Rewording;
use super::algebra::{ascending, constant, links};
use super::scope::Scope;

/// The `int` fields that the `where` keeps from being negative.
pub fn naturals(rules: &Rules) -> Vec<usize> {
    let is_signed = |field: &usize| rules.fields[*field].kind == FieldKind::Int;
    let Some((condition, _)) = rules.condition.as_ref().and_then(|body| Scope::new(rules).safe(&body.expr))
    else {
        return Vec::new();
    };
    let mut naturals = Vec::new();
    for (low, high) in condition.operands(Connective::And).into_iter().flat_map(links).filter_map(ascending) {
        let bounded =
            if let Node::Builtin(Builtin::Min, all) = &high.node { all } else { std::slice::from_ref(high) };
        naturals.extend(bounded.iter().filter_map(|expr| match expr.node {
            Node::Field(field) if constant(low).is_some_and(|low| low >= 0) => Some(field).filter(is_signed),
            _ => None,
        }));
    }
    // Signs are checked before the fields are sorted.
    if rules.unordered && !(0..rules.fields.len()).all(|field| naturals.contains(&field)) {
        naturals.clear();
    }
    naturals
}

impl Rewording {
    /// Clauses that a choice fails if its target is illegal for a negative field.
    pub fn signs_of(&mut self, target: &Expr, rules: &Rules) -> Vec<Clause> {
        let fields = match &target.node {
            Node::Tuple(fields) if fields.len() > 1 => &fields[..],
            _ => std::slice::from_ref(target),
        };
        if fields.len() != rules.fields.len()
            || rules.fields.iter().any(|field| field.kind != FieldKind::Natural)
        {
            return Vec::new();
        }
        let is_natural = |field: &Expr| {
            Clause::If(
                self.node(Node::Compare(field.clone().into(), vec![(Relation::AtLeast, self.number(0))])),
            )
        };
        // An error in any field comes before the sign of another, so a first clause reads them all.
        let least = self.node(Node::Builtin(Builtin::Min, [fields, &fields[..1]].concat()));
        std::iter::once(&least).chain(fields).map(is_natural).collect()
    }
}
