//! Finds the moves to a value without playing every move.
//!
//! Where a line's last loop is a range and its target is affine in that loop's name, the targets are evenly spaced
//! in the box. So they are read there, and only the choices that find the value go to the evaluator. Skipping the
//! others hides no error, since rules with a shape raise none.

use std::ops::{ControlFlow, Range};

use bouton_budget::Budget;
use bouton_rules::{
    Clause, Evaluator, Expr, Int, Move, MoveLine, Node, Operator, Pattern, Result, Rules, Slot, State, Value,
};
use bouton_solve::{Effort, Engine, MovesTo, Reply};
use itertools::Itertools;

use crate::cells::{fields_of, from_corner};

/// Below these, the moves are few enough to play. Above them, a table is too much to make for the moves alone.
const LONG_FIELD: Range<i64> = 1 << 6..1 << 26;
/// How many cells of a table are filled in the time that one move is played.
const CELLS_A_MOVE: i64 = 64;

/// A `move` line whose targets are evenly spaced.
struct Slide<'a> {
    index: usize,
    line: &'a MoveLine,
    /// The clauses before the last loop, and after it.
    outer: &'a [Clause],
    inner: &'a [Clause],
    /// The last loop's name and its ends. A line with no such loop has only outer clauses.
    range: Option<(Slot, &'a Expr, &'a Expr)>,
}

/// Whether the state has many moves, in a game in which each move leaves one position.
pub fn are_many(rules: &Rules, state: &State, budget: &Budget) -> bool {
    let largest = fields_of(state).and_then(|fields| fields.into_iter().max());
    let Some(largest) = largest.filter(|field| LONG_FIELD.contains(field)) else { return false };
    let end = |end: &Expr| {
        end.free_slots()
            .is_empty()
            .then(|| Evaluator::new(rules, budget).value(end, &[], Some(state)).ok()?.to_i64())?
    };
    let is_long = |(_, low, high): (Slot, &Expr, &Expr)| match end(low).zip(end(high)) {
        Some((low, high)) => high.saturating_sub(low) >= largest / CELLS_A_MOVE,
        None => high.reads(rules).fields,
    };
    !rules.splits() && !rules.unordered && slides(rules).filter_map(|slide| slide.range).any(is_long)
}

fn slides(rules: &Rules) -> impl Iterator<Item = Slide<'_>> {
    rules.moves.iter().enumerate().map(|(index, line)| {
        let last = line.clauses.iter().rposition(|clause| !matches!(clause, Clause::If(_)));
        match last.map(|at| (at, &line.clauses[at])) {
            Some((at, Clause::For(Pattern::Name(slot), Expr { node: Node::Range(low, Some(high)), .. })))
                if is_affine(&line.target, *slot) =>
            {
                Slide {
                    index,
                    line,
                    outer: &line.clauses[..at],
                    inner: &line.clauses[at + 1..],
                    range: Some((*slot, low, high)),
                }
            }
            _ => Slide { index, line, outer: &line.clauses, inner: &[], range: None },
        }
    })
}

fn is_affine(expr: &Expr, slot: Slot) -> bool {
    let is_fixed = |expr: &Expr| !expr.free_slots().contains(&slot);
    match &expr.node {
        Node::Arithmetic(Operator::Multiply, a, b) if !is_fixed(a) && !is_fixed(b) => false,
        Node::Arithmetic(Operator::Add | Operator::Subtract | Operator::Multiply, ..)
        | Node::Tuple(_)
        | Node::Local(_) => expr.children().into_iter().all(|child| is_affine(child, slot)),
        _ => is_fixed(expr),
    }
}

/// The measure at some fields, if they are a position of the box that is known.
pub type Lookup<'a> = &'a dyn Fn(&[i64]) -> Option<i64>;

/// As [`moves_to`], from the engine's table of the box that ends at the state.
pub fn moves_in_table(
    engine: &mut dyn Engine,
    rules: &Rules,
    request: &MovesTo,
    effort: Effort,
    budget: &Budget,
) -> Result<Reply<Vec<Move>>> {
    let fields = answer!(Reply::from(fields_of(request.from)));
    let table = answer!(engine.table(request.measure, &from_corner(fields), effort, budget)?);
    moves_to(
        rules,
        &|fields| table.cells.get(table.region.index(fields.iter().copied(), 0)?),
        request,
        budget,
    )
}

/// The lookup knows every option of the state. It declines if a number does not fit a word.
pub fn moves_to(
    rules: &Rules,
    lookup: Lookup,
    request: &MovesTo,
    budget: &Budget,
) -> Result<Reply<Vec<Move>>> {
    let mut finder =
        Finder { evaluator: Evaluator::new(rules, budget), lookup, request, budget, found: Vec::new() };
    if finder.evaluator.ending(request.from)?.is_some() {
        return Ok(Reply::Answer(Vec::new()));
    }
    let mut fits = true;
    for slide in slides(rules) {
        let at = |node| Expr { node, span: slide.line.span.clone() };
        let slots = slide.outer.iter().flat_map(Clause::slots).collect_vec();
        let names = at(Node::List(slots.iter().map(|&slot| at(Node::Local(slot))).collect()));
        let choices = at(Node::Comprehension(Box::new(names), slide.outer.to_vec()));
        let mut locals = vec![Value::Bool(false); slide.line.locals.len()];
        Evaluator::new(rules, budget).for_each_item(&choices, &[], Some(request.from), |values| {
            slots.iter().zip(values.items()?.iter()).for_each(|(&slot, value)| locals[slot] = value.clone());
            fits &= finder.slide(&slide, &mut locals)?.is_some();
            Ok(if fits && !finder.is_done() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
    }
    Ok(fits.then_some(finder.found).into())
}

struct Finder<'a> {
    evaluator: Evaluator<'a>,
    lookup: Lookup<'a>,
    request: &'a MovesTo<'a>,
    budget: &'a Budget,
    found: Vec<Move>,
}

impl Finder<'_> {
    fn is_done(&self) -> bool {
        self.found.len() >= self.request.limit
    }

    fn value(&mut self, expr: &Expr, locals: &[Value]) -> Result<Value> {
        self.evaluator.value(expr, locals, Some(self.request.from))
    }

    /// Runs the last loop. None if a number does not fit a word.
    fn slide(&mut self, slide: &Slide, locals: &mut [Value]) -> Result<Option<()>> {
        let Some((slot, low, high)) = slide.range else { return self.play(slide, locals).map(Some) };
        let small = |value: Value| {
            value
                .fields()
                .iter()
                .map(|field| i32::try_from(field.to_i64()?).ok().map(i64::from))
                .collect::<Option<Vec<_>>>()
        };
        let ends = small(Value::tuple([self.value(low, locals)?, self.value(high, locals)?]));
        let mut target = |choice: i64| {
            locals[slot] = choice.into();
            self.value(&slide.line.target, locals).ok().and_then(small)
        };
        let Some(((ends, origin), next)) = ends.zip(target(0)).zip(target(1)) else { return Ok(None) };
        let (wanted, mut meter, mut fields) = (self.request.value.to_i64(), self.budget.meter(), Vec::new());
        for choice in ends[0]..=ends[1] {
            meter.spend(1)?;
            fields.clear();
            fields.extend(origin.iter().zip(&next).map(|(origin, next)| origin + (next - origin) * choice));
            if (self.lookup)(&fields).is_some_and(|value| Some(value) == wanted) {
                locals[slot] = choice.into();
                self.play(slide, locals)?;
                if self.is_done() {
                    break;
                }
            }
        }
        Ok(Some(()))
    }

    /// Keeps the move of this choice, if it is legal and reaches the value.
    fn play(&mut self, slide: &Slide, locals: &[Value]) -> Result<()> {
        let MovesTo { from, value, labelled, .. } = *self.request;
        for played in self.evaluator.moves_of_line(from, slide.index, slide.inner, locals, labelled)? {
            let reached = fields_of(&played.to).and_then(|fields| (self.lookup)(&fields));
            if !self.is_done() && reached.map(Int::from).as_ref() == Some(value) {
                self.found.push(played);
            }
        }
        Ok(())
    }
}
