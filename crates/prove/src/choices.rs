//! Some of the moves from a state, where all may be far too many: the first few, or those with given choices.

use std::ops::ControlFlow::{self, Break, Continue};

use bouton_budget::Budget;
use bouton_rules::{Clause, Evaluator, Expr, Int, LabelPiece, Move, Node, Result, Rules, State, Value};
use itertools::Itertools;

/// The first moves, up to `most` of them.
pub fn first_moves(
    rules: &Rules,
    state: &State,
    most: usize,
    labelled: bool,
    budget: &Budget,
) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    Evaluator::new(rules, budget).for_each_move(state, labelled, |choice| {
        moves.push(choice);
        Ok(if moves.len() < most { Continue(()) } else { Break(()) })
    })?;
    Ok(moves)
}

/// One line at a state that is not a sum or an ending, in a game without `scoring` or `again`.
#[derive(Clone, Copy)]
pub struct Choices<'a> {
    pub rules: &'a Rules,
    pub from: &'a State,
    pub line: usize,
    pub budget: &'a Budget,
}

impl Choices<'_> {
    /// The value of one of the line's expressions.
    pub(crate) fn value(self, expr: &Expr, locals: &[Value]) -> Result<Value> {
        Evaluator::new(self.rules, self.budget).value(expr, locals, Some(self.from))
    }

    /// An expression that stands in the line.
    pub(crate) fn expr(self, node: Node) -> Expr {
        Expr { node, span: self.rules.moves[self.line].span.clone() }
    }

    /// Visits the values of the line's names for each choice of these clauses. `locals` has those of the others.
    pub(crate) fn for_each(
        self,
        clauses: Vec<Clause>,
        locals: &[Value],
        mut visit: impl FnMut(&[Value]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let slots = clauses.iter().flat_map(Clause::slots).collect_vec();
        let named = self.expr(Node::List(slots.iter().map(|slot| self.expr(Node::Local(*slot))).collect()));
        let (items, mut chosen) = (self.expr(Node::Comprehension(named.into(), clauses)), locals.to_vec());
        Evaluator::new(self.rules, self.budget).for_each_item(&items, locals, Some(self.from), |values| {
            slots.iter().zip(values.items()?.iter()).for_each(|(slot, value)| chosen[*slot] = value.clone());
            visit(&chosen)
        })
    }

    /// The legal moves among those choices.
    pub fn moves(self, clauses: Vec<Clause>, locals: &[Value], labelled: bool) -> Result<Vec<Move>> {
        let (line, mut moves) = (&self.rules.moves[self.line], Vec::new());
        self.for_each(clauses, locals, |locals| {
            let target = self.value(&line.target, locals)?;
            if let Some(position) = Evaluator::new(self.rules, self.budget).position(target)? {
                let written = |piece: &LabelPiece| match piece {
                    LabelPiece::Text(text) => Ok(text.clone()),
                    LabelPiece::Value(expr) => self.value(expr, locals).map(|value| value.to_string()),
                };
                let label = line.label.as_ref().filter(|_| labelled);
                let label = label.map(|pieces| pieces.iter().map(written).collect()).transpose()?;
                let to = State { position, turn: self.next_turn() };
                moves.push(Move { to, points: Int::ZERO, again: false, line: self.line, part: 0, label });
            }
            Ok(Continue(()))
        })?;
        Ok(moves)
    }

    pub(crate) fn next_turn(self) -> u8 {
        self.from.turn ^ u8::from(!self.rules.sides.is_empty())
    }
}
