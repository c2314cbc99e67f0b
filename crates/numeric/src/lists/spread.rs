//! Games on a short list of large numbers whose length no move changes, such as a few heaps in a row.
//!
//! The rules are rewritten to have a field for each item. A move that leaves a list of another length is an error
//! there, so the engine declines and the game is left to others.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Clause, Evaluator, Expr, Field, FieldKind, Int, MoveLine, Node, Operator, Pattern, Result, Rules, State,
    Value,
};
use bouton_solve::{Effort, Engine, Measure, Reply};
use rustc_hash::FxHashMap;

use super::{copy, expressions, only_list, substitute, value};
use crate::engine::Numeric;
use crate::machine::Backend;

const LONGEST: usize = 6;

/// Whether a list is better solved as a board, with a cell for each unit of its items, as in Chomp. A board soon gets
/// too wide, or its moves too many, while a table suffers from each further field.
fn is_board(sizes: &[u64], stays_sorted: impl FnOnce() -> bool) -> bool {
    let fits = sizes.iter().fold(0, |cells: u64, &size| cells.saturating_add(size)) <= 256;
    // Sorted lists of four fill only a 24th of their table.
    fits && (sizes.len() > 4 || sizes.iter().all(|&size| size < 32) || sizes.len() == 4 && stays_sorted())
}

pub struct Spread {
    rules: Arc<Rules>,
    backend: Backend,
    /// The list's first item takes its place among the fields, and the others come last.
    list: usize,
    /// By the length of the list. `None` once it has declined.
    games: FxHashMap<usize, Option<Numeric>>,
}

impl Spread {
    pub fn new(rules: &Arc<Rules>, backend: Backend) -> Option<Self> {
        let (list, fields) = (only_list(rules)?, rules.fields.len());
        let suits = |line: &MoveLine| {
            fields == 1 || matches!(&line.target.node, Node::Tuple(all) if all.len() == fields)
        };
        (!rules.splits() && rules.moves.iter().all(suits)).then(|| Self {
            rules: rules.clone(),
            backend,
            list,
            games: FxHashMap::default(),
        })
    }

    /// The fields of the rewritten rules, from those as written and the items of the list.
    fn arranged<T: Clone>(&self, fields: &[T], items: &[T]) -> Vec<T> {
        [&fields[..self.list], &items[..1], &fields[self.list + 1..], &items[1..]].concat()
    }

    /// Whether the first few moves all leave the list in ascending or descending order.
    fn stays_sorted(&self, state: &State, budget: &Budget) -> bool {
        let (mut seen, mut is_sorted) = (0, true);
        let listed = Evaluator::new(&self.rules, budget).for_each_move(state, false, |choice| {
            let items = choice.to.position.fields()[self.list].items()?;
            (seen, is_sorted) = (seen + 1, items.is_sorted() || items.iter().rev().is_sorted());
            Ok(if is_sorted && seen < 256 { Continue(()) } else { Break(()) })
        });
        listed.is_ok() && is_sorted
    }

    fn rewritten(&self, length: usize, budget: &Budget) -> Result<Rules> {
        let (mut rules, count) = (copy(&self.rules, budget)?, self.rules.fields.len());
        let expr = |node| Expr { node, span: self.rules.span.clone() };
        let items = std::iter::once(self.list).chain(count..).take(length);
        let list = Node::List(items.map(|field| expr(Node::Field(field))).collect());
        expressions(&mut rules).for_each(|reading| substitute(reading, self.list, &list));
        for line in &mut rules.moves {
            let fields = match &line.target.node {
                Node::Tuple(fields) if count > 1 => fields.clone(),
                _ => vec![line.target.clone()],
            };
            let slots = line.locals.len()..line.locals.len() + length;
            line.locals.resize(slots.end, "item".into());
            // A pattern also takes a tuple or a set apart, and only a list can be joined to a list.
            let (left, empty) = (fields[self.list].clone(), expr(Node::List(Vec::new())));
            let joined = expr(Node::Arithmetic(Operator::Add, left.into(), empty.into()));
            line.clauses
                .push(Clause::With(Pattern::Tuple(slots.clone().map(Pattern::Name).collect()), joined));
            let items: Vec<Expr> = slots.map(|slot| expr(Node::Local(slot))).collect();
            let fields = <[Expr; 1]>::try_from(self.arranged(&fields, &items));
            line.target = fields.map_or_else(|all| expr(Node::Tuple(all)), |[only]| only);
        }
        let kind =
            if rules.fields[self.list].kind == FieldKind::List { FieldKind::Natural } else { FieldKind::Int };
        rules.fields = self.arranged(&rules.fields, &vec![Field { name: "item".into(), kind }; length]);
        Ok(rules)
    }
}

impl Engine for Spread {
    fn method(&self) -> String {
        "compiled rules on the items of a short list, since no move changes its length".into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let fields = state.position.fields();
        let items = match fields.get(self.list) {
            Some(Value::List(items)) if (1..=LONGEST).contains(&items.len()) => items,
            _ => return Ok(Reply::Declined),
        };
        let sizes = items.iter().map(|item| Some(item.to_i64()?.unsigned_abs())).collect::<Option<Vec<_>>>();
        let Some(sizes) = sizes else { return Ok(Reply::Declined) };
        if !self.games.contains_key(&items.len()) && !is_board(&sizes, || self.stays_sorted(state, budget)) {
            let rules = Arc::new(self.rewritten(items.len(), budget)?);
            self.games.insert(items.len(), Some(Numeric::new(&rules, self.backend)));
        }
        let state = State { position: Value::from_fields(self.arranged(fields, items)), turn: state.turn };
        let Some(game) = self.games.get_mut(&items.len()) else { return Ok(Reply::Declined) };
        let reply =
            game.as_mut().map_or(Ok(Reply::Declined), |game| value(game, measure, &state, effort, budget))?;
        game.take_if(|_| reply == Reply::Declined);
        Ok(reply)
    }
}
