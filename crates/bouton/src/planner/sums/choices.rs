//! Turns a move in a part into the move of the whole position that it stands for.

use std::ops::ControlFlow;

use bouton_budget::Budget;
use bouton_rules::{Clause, Evaluator, Expr, Move, MoveLine, Node, Pattern, Result, Rules, State, Value};

use super::writer::Source;

/// Plays the rules' own lines, with each loop held at one value.
pub struct Chooser {
    /// A copy of the rules, whose lines are replaced.
    held: Rules,
    lines: Vec<MoveLine>,
}

impl Chooser {
    pub fn new(mut copy: Rules) -> Self {
        Self { lines: std::mem::take(&mut copy.moves), held: copy }
    }

    /// `label` is that of the part's move, and `item` the part's index in the list, if the position is one.
    pub fn play(
        &mut self,
        source: &Source,
        label: &str,
        item: usize,
        from: &State,
        labelled: bool,
        budget: &Budget,
    ) -> Result<Option<Move>> {
        let line = &self.lines[source.line];
        let mut values =
            Vec::from_iter(source.index.map(|(slot, first)| (slot, Value::from(first + item as i64))));
        for (&slot, text) in source.loops.iter().zip(label.split(Source::SEPARATOR).skip(1)) {
            values.push((
                slot,
                Evaluator::new(&self.held, budget).evaluate(&self.held.expression(text, &[])?, &[])?,
            ));
        }
        let held = |clause: &Clause| match clause {
            Clause::For(..) => {
                let named = values.iter().filter(|(slot, _)| clause.slots().contains(slot));
                let constant =
                    |value: &Value| Expr { node: Node::Const(value.clone()), span: line.span.clone() };
                named.map(|(slot, value)| Clause::With(Pattern::Name(*slot), constant(value))).collect()
            }
            other => vec![other.clone()],
        };
        self.held.moves =
            vec![MoveLine { clauses: line.clauses.iter().flat_map(held).collect(), ..line.clone() }];
        let mut found = None;
        Evaluator::new(&self.held, budget).for_each_move(from, labelled, |played| {
            found = Some(Move { line: source.line, ..played });
            Ok(ControlFlow::Break(()))
        })?;
        Ok(found)
    }
}
