//! Remembers, in an array, the values of a costly expression that depends on one small number.

use bouton_rules::{Builtin, Expr, Node, Operator, Rules};
use itertools::Itertools;

use super::guess::Guess;
use super::{Lowered, Lowering, Term};
use crate::machine::{Array, Builder, Interval, Label, Op, Reg, Shape, Test, Width};

/// The most values remembered for one expression. Pages of the array that are not used take no memory.
pub const CAPACITY: i64 = if cfg!(target_arch = "wasm32") { 1 << 16 } else { 1 << 22 };

/// Code that runs fewer times than this remembers nothing.
pub const LEAST_RUNS: f64 = 64.0;

/// An array of numbers or of truth values.
#[derive(Clone, Copy)]
pub struct Memory {
    pub keys: Interval,
    array: Array,
    /// Zero marks an empty place, so values are stored with these bits flipped.
    flip: i64,
}

impl Memory {
    pub fn new(code: &mut Builder, shape: &Shape, most: i64) -> Self {
        Self::in_array(shape, most, |width, length| code.scratch(width, length))
    }

    /// In an array of this width and length, which holds zeros or what an earlier memory like it left.
    pub fn in_array(shape: &Shape, most: i64, array: impl FnOnce(Width, usize) -> Array) -> Self {
        let (width, flip) = if *shape == Shape::Bool { (Width::U8, 2) } else { (Width::I64, i64::MIN) };
        Self { keys: Interval::new(0, most), array: array(width, most as usize + 1), flip }
    }

    /// The value for one of the keys. Jumps if there is none yet.
    pub fn recall(self, code: &mut Builder, key: Reg, unknown: Label) -> Reg {
        let stored = code.load(self.array, key, Interval::ALL);
        code.branch(stored, Test::Equal, 0, unknown);
        code.op(stored, Op::Xor, self.flip)
    }

    /// It fails for the one number that could not be told from an empty place.
    pub fn record(self, code: &mut Builder, key: Reg, value: Reg) {
        let stored = code.op(value, Op::Xor, self.flip);
        code.require(stored, Test::NotEqual, 0);
        code.store(self.array, key, stored);
    }
}

/// Work that takes longer than a look in a small array, and far longer than one in any array.
const DEARER: u32 = 5;
const COSTLY: u32 = 1 << 10;
/// The most values in an array that stays in the processor's cache.
const SMALL: f64 = (1 << 15) as f64;

/// About how many multiplications it takes.
fn cost(expr: &Expr, rules: &Rules) -> u32 {
    use Builtin::*;
    let own = |inner: &Expr| match &inner.node {
        Node::Builtin(Abs | BitAnd | BitOr | Isqrt | IsSquare | Min | Max | Len, _) => 0,
        Node::Builtin(..) | Node::Comprehension(..) if !inner.is_constant(rules) => COSTLY,
        Node::Arithmetic(Operator::Multiply, ..) => 1,
        Node::Arithmetic(Operator::Quotient | Operator::Remainder, ..) => 3,
        _ => 0,
    };
    let totals = expr.descendants().scan(0, |total, inner| {
        *total += own(inner);
        Some(*total)
    });
    totals.take_while_inclusive(|&total| total < COSTLY).last().unwrap_or(0)
}

impl Lowering<'_> {
    pub(super) fn is_memory_full(&self) -> bool {
        self.code.scratch_words() > 8 * CAPACITY as usize
    }

    /// The one number that a costly expression depends on, and the shape of its value, if it is worth remembering.
    pub(super) fn sole_input(&self, expr: &Expr) -> Option<(Reg, Shape)> {
        if self.is_memory_full() || self.repeats.remembered || self.repeats.runs < LEAST_RUNS {
            return None;
        }
        let cost = Some(cost(expr, self.rules)).filter(|&cost| cost >= DEARER)?;
        let mut inputs = Vec::new();
        for inner in expr.descendants() {
            match &inner.node {
                Node::Field(field) => inputs.push(self.here.as_ref()?[*field]),
                Node::Turn | Node::Ask(..) => return None,
                Node::Call(function, _) if !self.rules.functions[*function].reads.is_pure() => return None,
                _ => {}
            }
        }
        for slot in expr.free_slots() {
            match self.locals.get(slot)?.as_ref()? {
                Term::Int(reg) => inputs.push(*reg),
                Term::Known(_) => {}
                _ => return None,
            }
        }
        let key =
            self.key_among(inputs).filter(|&key| cost >= COSTLY || self.code.bounds(key).size() <= SMALL)?;
        Some((key, Guess::of(expr, self.rules)?.shape()?))
    }

    /// The one register that varies, if the code comes here with each of its values many times.
    fn key_among(&self, inputs: Vec<Reg>) -> Option<Reg> {
        let key =
            inputs.into_iter().filter(|&reg| self.code.known(reg).is_none()).unique().exactly_one().ok()?;
        let bounds = self.code.bounds(key);
        let recurs = self.repeats.runs >= 4.0 * bounds.size();
        (recurs && !bounds.meet(Interval::new(0, CAPACITY)).is_empty()).then_some(key)
    }

    /// The value of `work`, a number or a truth value that only `key` decides.
    pub(super) fn remembered(
        &mut self,
        key: Reg,
        shape: Shape,
        work: impl FnOnce(&mut Self) -> Lowered<Term>,
    ) -> Lowered<Term> {
        // A small array may be cleared in full, which a key without bounds would seldom repay.
        let most = self.code.bounds(key).high;
        let most =
            if most > CAPACITY && shape == Shape::Bool { CAPACITY / 16 } else { most.clamp(0, CAPACITY) };
        let memory = Memory::new(&mut self.code, &shape, most);
        let (result, unknown, done) = (self.code.var(), self.code.label(), self.code.label());
        self.code.branch_outside(key, memory.keys, unknown);
        let value = memory.recall(&mut self.code, key, unknown);
        self.code.set(result, value);
        self.code.jump(done);

        self.code.mark(unknown);
        let outer = std::mem::replace(&mut self.repeats.remembered, true);
        let term = work(self);
        self.repeats.remembered = outer;
        let term = self.coerced(term?, &shape)?;
        let (value, shape) = (term.words()[0], self.shape(&term));
        self.code.set(result, value);
        self.code.branch_outside(key, memory.keys, done);
        memory.record(&mut self.code, key, value);
        self.code.mark(done);
        Ok(Term::from_words(&shape, &mut std::iter::once(self.code.get(result, shape.words()[0]))))
    }
}
