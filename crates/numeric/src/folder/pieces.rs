//! A fold's code, and the pieces of its outermost range, which can be worked out apart if the fold is a total.

use bouton_budget::Budget;
use bouton_rules::{Builtin, Clause, Evaluator, Expr, Fold, Int, Node, Pattern, Result, Rules, Slot, Value};
use bouton_solve::Measure;

use crate::lower::{Lowered, Lowering, Term};
use crate::machine::{Client, Interval, Op, Routine, Service};
use bouton_rewording::reword_fold;

const DONE: i64 = 0;
pub const FAILED: i64 = 1;
/// The client's tag for a number that is combined into the total. Those below it are questions.
const CARRY: usize = Measure::ALL.len();
const MOST_PIECES: i128 = 256;

pub struct Pieces<'f> {
    pub fold: &'f Fold<'f>,
    /// As they are reworded, with the names in `split`.
    items: Expr,
    /// The first of two new names for the ends of a piece, and the whole range.
    split: Option<(Slot, Interval)>,
    pub all: Vec<Piece>,
}

pub struct Piece {
    ends: [i64; 2],
    value: Option<Value>,
}

fn is_total(function: Builtin) -> bool {
    matches!(function, Builtin::Sum | Builtin::Product | Builtin::Xor | Builtin::Count | Builtin::Len)
}

/// The total of no items, which [`combine`] starts from.
fn empty(fold: &Fold) -> Int {
    i64::from(fold.function == Builtin::Product).into()
}

/// `None` if the number is too large.
fn combine(total: &Int, number: &Int, fold: &Fold) -> Option<Int> {
    let total = match fold.function {
        Builtin::Product => total.times(number).ok()?,
        Builtin::Xor => return Some(total ^ number),
        _ => total + number,
    };
    fold.modulus.map_or(Some(total.clone()), |modulus| total.div_mod(modulus).ok().map(|(_, rest)| rest))
}

/// The first slot that is not in use.
fn fresh_slot(items: &Expr) -> Slot {
    let slots = items.descendants().flat_map(|expr| match &expr.node {
        Node::Local(slot) => vec![*slot],
        Node::Comprehension(_, clauses) => clauses.iter().flat_map(Clause::slots).collect(),
        _ => vec![],
    });
    slots.max().map_or(0, |last| last + 1)
}

/// The items with the names from `fresh` on for the ends of the outermost range, and that range.
fn split(fold: &Fold, fresh: Slot, rules: &Rules, budget: &Budget) -> Option<(Expr, Interval)> {
    let mut items = Some(fold.items).filter(|_| is_total(fold.function))?.clone();
    let Node::Comprehension(_, clauses) = &mut items.node else { return None };
    let Clause::For(_, Expr { node: Node::Range(low, Some(high)), .. }) = clauses.first_mut()? else {
        return None;
    };
    let end = |end: &mut Expr, slot| {
        let value = Evaluator::new(rules, budget).value(end, fold.locals, None).ok()?;
        end.node = Node::Local(slot);
        value.to_i64()
    };
    let range = Interval::new(end(low, fresh)?, end(high, fresh + 1)?);
    (range.size() > 1.0).then_some((items, range))
}

impl<'f> Pieces<'f> {
    pub fn new(fold: &'f Fold, rules: &Rules, budget: &Budget) -> Self {
        let fresh = fresh_slot(fold.items);
        let (mut items, split) = match split(fold, fresh, rules, budget) {
            Some((items, range)) => (items, Some((fresh, range))),
            None => (fold.items.clone(), None),
        };
        reword_fold(&mut items, fold, fresh + 2, rules);
        let Interval { low, high } = split.map_or(Interval::point(0), |split| split.1);
        let length = i128::from(high) - i128::from(low) + 1;
        let count = length.min(MOST_PIECES);
        let start = |piece: i128| i128::from(low) + length * piece / count;
        let all = (0..count)
            .map(|piece| Piece { ends: [start(piece) as i64, (start(piece + 1) - 1) as i64], value: None });
        Self { fold, items, split, all: all.collect() }
    }

    pub fn share_done(&self) -> f64 {
        self.all.iter().filter(|piece| piece.is_done()).count() as f64 / self.all.len() as f64
    }

    /// The value of the fold, once every piece is done.
    pub fn total(self) -> Option<Value> {
        let mut values = self.all.into_iter().map(|piece| piece.value);
        if !is_total(self.fold.function) {
            return values.next()?;
        }
        values
            .try_fold(empty(self.fold), |total, value| combine(&total, value?.int().ok()?, self.fold))
            .map(Value::Int)
    }

    /// The code takes a piece's ends. It hands a total to the client a word at a time, and any other value in a box.
    pub fn write(&self, lowering: &mut Lowering) -> Lowered {
        let (function, items) = (self.fold.function, &self.items);
        let ends = lowering.code.receive(&[self.split.map_or(Interval::point(0), |split| split.1); 2]);
        for slot in self.fold.items.free_slots() {
            let term = lowering.known(&self.fold.locals[slot]);
            lowering.bind(&Pattern::Name(slot), term)?;
        }
        if let Some((fresh, _)) = self.split {
            (fresh..)
                .zip(ends)
                .try_for_each(|(slot, end)| lowering.bind(&Pattern::Name(slot), Term::Int(end)))?;
        }
        let value = match function {
            Builtin::Sum => carried(lowering, Op::Add, items)?,
            Builtin::Product => carried(lowering, Op::Multiply, items)?,
            _ => lowering.fold(function, items)?,
        };
        if is_total(function) {
            lowering.code.serve(Service::Client(CARRY), &value.words(), &[]);
        } else {
            let number = lowering.boxed(&value);
            lowering.code.send(&[number]);
        }
        lowering.code.exit(DONE);
        Ok(())
    }
}

/// What is left of a sum or a product, after each word that was about to overflow has gone to the client.
fn carried(lowering: &mut Lowering, op: Op, items: &Expr) -> Lowered<Term> {
    let word = lowering.code.var_from(i64::from(op == Op::Multiply));
    lowering.each(items, &mut |this, item| {
        let (item, before) = (this.as_int(item)?, this.code.get(word, Interval::ALL));
        let (full, next) = (this.code.cold_label(), this.code.label());
        let after = this.failing_to(full, |this| this.code.checked(before, op, item));
        this.code.set(word, after);
        this.code.jump(next);
        this.code.mark(full);
        this.code.serve(Service::Client(CARRY), &[before], &[]);
        this.code.set(word, item);
        this.code.mark(next);
        Ok(())
    })?;
    Ok(Term::Int(lowering.code.get(word, Interval::ALL)))
}

impl Piece {
    pub fn is_done(&self) -> bool {
        self.value.is_some()
    }

    /// Runs the fold's code, whose tables are alive, on this piece. False if it fails, or `ask` refuses.
    pub fn run(
        &mut self,
        routine: &mut Routine,
        fold: &Fold,
        rules: &Rules,
        budget: &Budget,
        ask: Client,
    ) -> Result<bool> {
        while !self.is_done() {
            let mut total = empty(fold);
            let mut client = |tag, words: &mut [i64]| match tag {
                CARRY => Ok(combine(&total, &words[0].into(), fold).map(|more| total = more).is_some()),
                _ => ask(tag, words),
            };
            routine.exchange()[..2].copy_from_slice(&self.ends);
            // SAFETY: the ends lie in the range that the code was written for, and it only reads its tables.
            self.value = match unsafe { routine.run(rules, budget, &mut client) }? {
                None => None,
                Some(DONE) if is_total(fold.function) => Some(total.into()),
                Some(DONE) => {
                    let number = routine.exchange()[0] as usize;
                    Some(routine.boxed(number).clone())
                }
                Some(_) => return Ok(false),
            };
        }
        Ok(true)
    }
}
