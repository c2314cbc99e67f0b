//! Games on a short list of large numbers whose length no move changes, such as a few heaps in a row. A set of
//! coins that slide is such a list too.
//!
//! The rules are rewritten to have a field for each item. A move that leaves a list of another length is an error
//! there, so the engine declines and the game is left to others.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Builtin, Clause, Evaluator, Expr, Field, FieldKind, Int, MoveLine, Node, Operator, Pattern, Result,
    Rules, State, Value,
};
use bouton_solve::{Effort, Engine, Measure, Region, Reply, Table};
use rustc_hash::FxHashMap;

use super::{expressions, only_list, substitute, value};
use crate::engine::Numeric;
use crate::lower::largest_number;
use crate::machine::Backend;
use bouton_rewording::{reword, with_a_list};

const LONGEST: usize = 6;
/// The most cells in a board.
const MOST_CELLS: u64 = 256;
/// On a longer strip, a board has no room for a move from each square to every earlier one.
const LONGEST_STRIP: u64 = 180;

/// Whether a list is better solved as a board, with a cell for each unit of its items, as in Chomp. A board soon gets
/// too wide, or its moves too many, while a table suffers from each further field.
fn is_board(sizes: &[u64], stays_sorted: impl FnOnce() -> bool) -> bool {
    let fits = sizes.iter().fold(0, |cells: u64, &size| cells.saturating_add(size)) <= MOST_CELLS;
    // Sorted lists of four fill only a 24th of their table.
    fits && (sizes.len() > 4 || sizes.iter().all(|&size| size < 32) || sizes.len() == 4 && stays_sorted())
}

/// Whether coins are better solved as a board. Compiling their moves takes about the cube of its length, and where they
/// only slide there is then no search.
fn is_strip(coins: &[u64]) -> bool {
    let length = coins.last().copied().filter(|&last| last <= LONGEST_STRIP);
    length.is_some_and(|length| coins.iter().map(|coin| coin + 1).product::<u64>() > length.pow(3))
}

/// How numbers stand for the fields: the list's first item takes its place among them, and the others come last.
#[derive(Clone, Copy)]
pub struct Spreading {
    pub list: usize,
}

impl Spreading {
    pub fn of(rules: &Rules) -> Option<Self> {
        only_list(rules).map(|list| Self { list })
    }

    /// The numbers, from the fields as written and the items of the list. `None` if those are too few or too many.
    pub fn arranged<T: Clone>(self, fields: &[T], items: &[T]) -> Option<Vec<T>> {
        let (first, others) = items.split_at_checked(1).filter(|_| items.len() <= LONGEST)?;
        Some([&fields[..self.list], first, &fields[self.list + 1..], others].concat())
    }

    /// The fields that stand for those of the rules with a list of this length.
    pub fn fields(self, rules: &Rules, length: usize) -> Option<Vec<Field>> {
        let is_natural = rules.fields[self.list].kind == FieldKind::List;
        let kind = if is_natural { FieldKind::Natural } else { FieldKind::Int };
        self.arranged(&rules.fields, &vec![Field { name: "item".into(), kind }; length])
    }

    /// The position that the numbers stand for, which may not be legal.
    pub fn position(self, rules: &Rules, numbers: &[i64]) -> Value {
        let (fields, others) = numbers.split_at(rules.fields.len());
        let list = Value::list(fields[self.list..].iter().take(1).chain(others).map(|&item| item.into()));
        let mut fields: Vec<Value> = fields.iter().map(|&field| field.into()).collect();
        fields[self.list] = list;
        Value::from_fields(fields)
    }
}

pub struct Spread {
    rules: Arc<Rules>,
    backend: Backend,
    spreading: Spreading,
    /// The list stands for a set.
    is_set: bool,
    /// Nothing in the rules suggests that the items will be too large for a board, or the choices too many.
    is_small: bool,
    /// By the length of the list. `None` once it has declined.
    games: FxHashMap<usize, Option<Numeric>>,
}

impl Spread {
    pub fn new(rules: &Arc<Rules>, backend: Backend) -> Option<Self> {
        let listed = with_a_list(rules).map(Arc::new);
        let rules = listed.as_ref().unwrap_or(rules);
        let (spreading, fields) = (Spreading::of(rules)?, rules.fields.len());
        let suits = |line: &MoveLine| {
            fields == 1 || matches!(&line.target.node, Node::Tuple(all) if all.len() == fields)
        };
        let has_tuples = |clause: &Clause| {
            matches!(clause.expr().node, Node::Builtin(Builtin::Tuples, _))
                && !clause.expr().is_constant(rules)
        };
        (!rules.splits() && rules.moves.iter().all(suits)).then(|| Self {
            rules: rules.clone(),
            backend,
            spreading,
            is_set: listed.is_some(),
            is_small: largest_number(rules) <= MOST_CELLS
                && !rules.moves.iter().flat_map(|line| &line.clauses).any(has_tuples),
            games: FxHashMap::default(),
        })
    }

    /// Whether the first few moves all leave the list in ascending or descending order.
    fn stays_sorted(&self, state: &State, budget: &Budget) -> bool {
        let (mut seen, mut is_sorted) = (0, true);
        let listed = Evaluator::new(&self.rules, budget).for_each_move(state, false, |choice| {
            let items = choice.to.position.fields()[self.spreading.list].items()?;
            (seen, is_sorted) = (seen + 1, items.is_sorted() || items.iter().rev().is_sorted());
            Ok(if is_sorted && seen < 256 { Continue(()) } else { Break(()) })
        });
        listed.is_ok() && is_sorted
    }

    fn rewritten(&self, length: usize) -> Option<Rules> {
        let (mut rules, count, list) =
            (Rules::clone(&self.rules), self.rules.fields.len(), self.spreading.list);
        let numbers = self.spreading.fields(&rules, length)?;
        let expr = |node| Expr { node, span: self.rules.span.clone() };
        let items = std::iter::once(list).chain(count..).take(length);
        let items = Node::List(items.map(|field| expr(Node::Field(field))).collect());
        expressions(&mut rules).for_each(|reading| substitute(reading, list, &items));
        for line in &mut rules.moves {
            let fields = match &line.target.node {
                Node::Tuple(fields) if count > 1 => fields.clone(),
                _ => vec![line.target.clone()],
            };
            let slots = line.locals.len()..line.locals.len() + length;
            line.locals.resize(slots.end, "item".into());
            // A pattern also takes a tuple or a set apart, and only a list can be joined to a list.
            let (left, empty) = (fields[list].clone(), expr(Node::List(Vec::new())));
            let joined = expr(Node::Arithmetic(Operator::Add, left.into(), empty.into()));
            line.clauses
                .push(Clause::With(Pattern::Tuple(slots.clone().map(Pattern::Name).collect()), joined));
            let items: Vec<Expr> = slots.map(|slot| expr(Node::Local(slot))).collect();
            let fields = <[Expr; 1]>::try_from(self.spreading.arranged(&fields, &items).unwrap_or_default());
            line.target = fields.map_or_else(|all| expr(Node::Tuple(all)), |[only]| only);
        }
        rules.fields = numbers;
        reword(&mut rules);
        Some(rules)
    }

    /// The game on lists of this length. It is made now unless the lists that are asked about are `boards`.
    fn game(&mut self, length: usize, boards: impl FnOnce(&Self) -> bool) -> Option<&mut Option<Numeric>> {
        if !self.games.contains_key(&length) && !boards(self) {
            let game = self.rewritten(length).map(|rules| Numeric::new(&Arc::new(rules), self.backend));
            self.games.insert(length, game);
        }
        self.games.get_mut(&length)
    }
}

impl Engine for Spread {
    fn method(&self) -> String {
        format!(
            "compiled rules on the items of a short {}, since no move changes its length",
            if self.is_set { "set" } else { "list" }
        )
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let fields = state.position.fields();
        let Some(Value::List(items) | Value::Set(items)) = fields.get(self.spreading.list) else {
            return Ok(Reply::Declined);
        };
        let Some(numbers) = self.spreading.arranged(fields, items) else { return Ok(Reply::Declined) };
        let sizes = items.iter().map(|item| Some(item.to_i64()?.unsigned_abs())).collect::<Option<Vec<_>>>();
        let Some(sizes) = sizes else { return Ok(Reply::Declined) };
        let boards = |this: &Self| {
            let is_board = || is_board(&sizes, || !this.is_set && this.stays_sorted(state, budget));
            this.is_small && (this.is_set && is_strip(&sizes) || is_board())
        };
        let Some(game) = self.game(items.len(), boards) else { return Ok(Reply::Declined) };
        let state = State { position: Value::from_fields(numbers), turn: state.turn };
        let reply =
            game.as_mut().map_or(Ok(Reply::Declined), |game| value(game, measure, &state, effort, budget))?;
        game.take_if(|_| reply == Reply::Declined);
        Ok(reply)
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        if self.is_set {
            return Ok(Reply::Declined);
        }
        let corner: Vec<i64> = region.ranges.iter().map(|range| *range.end()).collect();
        let length = corner.len() + 1 - self.rules.fields.len();
        let boards = |this: &Self| {
            let corner = State::new(this.spreading.position(&this.rules, &corner));
            length > 3 && this.stays_sorted(&corner, budget)
        };
        match self.game(length, boards) {
            Some(Some(game)) => game.table(measure, region, effort, budget),
            _ => Ok(Reply::Declined),
        }
    }
}
