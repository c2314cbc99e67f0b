//! Tables of games in which the numbers can grow without end, so that no search finishes.
//!
//! The game is cut short: it is drawn once a number passes a far bound. That may give wrong values, but they are only
//! guessed from.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_logic::{Family, Measure, Model, Topic};
use bouton_rules::{Body, Ending, Expr, FieldKind, Node, Reach, Relation, Result};

use crate::Prover;
use crate::ranking::scale;
use crate::tables::Table;

/// How many times as far as the table, and the rules' constants, the bound lies.
const FAR: u8 = 3;

impl Prover {
    pub(crate) fn may_cut_short(&self, topic: &Topic) -> bool {
        let are_natural = self.rules.fields.iter().all(|field| field.kind == FieldKind::Natural);
        *topic == Topic { measure: Measure::Outcome, family: Family::default() }
            && are_natural
            && !self.rules.splits()
    }

    /// As [`Self::table`].
    pub(crate) fn table_cut_short(
        &self,
        model: &Model,
        side: u64,
        limits: &[u64],
        budget: &Budget,
    ) -> Result<Table> {
        let (mut rules, bound) = ((*self.rules).clone(), (scale(model) + side) * FAR);
        let at = |node| Expr { node, span: self.rules.span.clone() };
        rules.endings.extend((0..limits.len()).map(|field| {
            let passes = Node::Compare(
                at(Node::Field(field)).into(),
                vec![(Relation::Greater, at(Node::Const(bound.clone().into())))],
            );
            Reach { condition: Body { expr: at(passes), locals: Vec::new() }, ending: Ending::Draw }
        }));
        Self::new(Arc::new(rules), self.computer_for).table(&Measure::Outcome.into(), side, limits, budget)
    }
}
