//! Runs a loop a *stretch* at a time: as many turns as take the same path through a body that is linear on it.
//!
//! While the body is written, each register that depends on the counter gets a *slope*, how much it grows with each
//! turn. Each comparison of such registers, in a branch, a choice, a minimum or a maximum, shortens the stretch to
//! the turns on which it comes out as it does on the first. So at any point of the body, all the turns of the
//! stretch so far come there too, and a register's values on them are evenly spaced. A division shortens it likewise.
//! Any other use of such a register, and any loop in the body, *breaks* the drift, and the caller must then take the code back.

use rustc_hash::FxHashMap;

use super::{Builder, Condition, Instruction, Interval, Label, Op, Reg, Test, Var};

/// A stretch of fewer turns than this takes longer than they would one by one.
const LONG: i64 = 16;

pub(super) struct Drift {
    /// The turns of the stretch after its first.
    steps: Var,
    most: Interval,
    /// There is no loop, so the stretch must not be shortened.
    is_whole: bool,
    /// Registers before this one were made outside the body.
    first: Reg,
    slopes: FxHashMap<Reg, Reg>,
    /// For each variable that the body has set: one for its slope, and that slope if it is always the same.
    shadows: FxHashMap<Reg, (Var, Option<i64>)>,
    pub is_broken: bool,
}

/// An open loop over the stretches of a range.
pub struct Stretches {
    /// The counter on the first turn of the stretch.
    pub value: Reg,
    /// The variable of the counter and the top of the loop, unless the range is taken whole.
    repeat: Option<(Var, Label)>,
    high: Reg,
    end: Label,
}

impl Builder {
    /// Opens a loop over the stretches of `low..=high`, or code for all of it as one stretch.
    pub fn stretches(&mut self, low: Reg, high: Reg, is_whole: bool) -> Stretches {
        let end = self.label();
        self.branch(high, Test::Less, low, end);
        let bounds = Interval::new(self.bounds(low).low, self.bounds(high).high);
        let repeat = (!is_whole).then(|| (self.var_from(low), self.top()));
        let start = repeat.map_or(low, |(next, _)| {
            self.spend(1);
            self.get(next, bounds)
        });
        let (left, value) = (self.checked(high, Op::Subtract, start), self.counter(start, bounds, high));
        let (steps, most) = (self.var_from(left), Interval::new(0, self.bounds(left).high.max(0)));
        let slopes = FxHashMap::from_iter(self.known(value).is_none().then(|| (value, self.constant(1))));
        let (first, shadows) = (self.register(Interval::ALL), FxHashMap::default());
        self.drift = Some(Drift { steps, most, is_whole, first, slopes, shadows, is_broken: false });
        Stretches { value, repeat, high, end }
    }

    /// False if the drift is broken.
    pub fn close_stretches(&mut self, Stretches { repeat, high, end, .. }: Stretches) -> bool {
        let Some(drift) = self.drift.take().filter(|drift| !drift.is_broken) else { return false };
        if let Some((next, top)) = repeat {
            let steps = self.get(drift.steps, drift.most);
            self.update(next, Op::Add, steps);
            let last = self.get(next, Interval::ALL);
            self.update(next, Op::Add, 1);
            self.branch(last, Test::NotEqual, high, top);
        }
        self.mark(end);
        true
    }

    pub fn is_drifting(&self) -> bool {
        self.drift.is_some()
    }

    pub fn is_drift_whole(&self) -> bool {
        self.drift.as_ref().is_some_and(|drift| drift.is_whole)
    }

    pub fn is_drift_broken(&self) -> bool {
        self.drift.as_ref().is_some_and(|drift| drift.is_broken)
    }

    /// How much a register of the body grows with each turn.
    pub fn slope(&mut self, reg: Reg) -> Reg {
        let slope = self.drift.as_ref().and_then(|drift| drift.slopes.get(&reg).copied());
        slope.unwrap_or_else(|| self.constant(0))
    }

    /// Starts some code that deals with the stretch so far as a whole. It gives the turns after the first.
    pub fn pause(&mut self) -> (Paused, Reg) {
        let drift = self.drift.take().expect("a loop over stretches is open");
        let steps = self.get(drift.steps, drift.most);
        (Paused(drift), steps)
    }

    pub fn resume(&mut self, Paused(drift): Paused) {
        self.drift = Some(drift);
    }

    /// The value of a register so many turns on. The bounds that it had when the body paused hold on every turn.
    pub fn drifted(&mut self, (reg, bounds): (Reg, Interval), slope: Reg, turns: Reg) -> Reg {
        if self.known(slope) == Some(0) {
            return reg;
        }
        let gain = self.op(turns, Op::Multiply, slope);
        let later = self.op(reg, Op::Add, gain);
        self.bounded(later, bounds)
    }

    /// Emits what must come before an instruction of the body.
    pub(super) fn follow(&mut self, instruction: Instruction) {
        if let Some(mut drift) = self.drift.take() {
            drift.is_broken = drift.is_broken || drift.follow(self, instruction).is_none();
            self.drift = Some(drift);
        }
    }
}

pub struct Paused(Drift);

impl Drift {
    fn slope(&self, code: &mut Builder, reg: Reg) -> Reg {
        match self.shadows.get(&reg) {
            Some(&(_, Some(slope))) => code.constant(slope),
            Some(&(shadow, None)) => code.get(shadow, Interval::ALL),
            None => self.slopes.get(&reg).copied().unwrap_or_else(|| code.constant(0)),
        }
    }

    /// `None` if the instruction breaks the drift.
    fn follow(&mut self, code: &mut Builder, instruction: Instruction) -> Option<()> {
        use Instruction::*;
        let zero = code.constant(0);
        let steady = |this: &Self, code: &mut Builder, regs: &[Reg]| {
            regs.iter().all(|&reg| this.slope(code, reg) == zero).then_some(zero)
        };
        let (to, slope) = match instruction {
            Copy(to, from) => (to, self.slope(code, from)),
            Binary(to, op @ (Op::Min | Op::Max), a, b) if !code.is_variable(to) => {
                let [yes, no] = if op == Op::Min { [a, b] } else { [b, a] };
                (to, self.choose(code, Condition(a, Test::AtMost, b), yes, no)?)
            }
            Select(to, condition, yes, no) => (to, self.choose(code, condition, yes, no)?),
            Binary(to, _, a, b) | Checked(to, _, a, b, _) if steady(self, code, &[a, b]).is_some() => {
                (to, zero)
            }
            Binary(to, op @ (Op::Quotient | Op::Remainder | Op::Halve | Op::And), a, b) => {
                (to, self.divide(code, a, op, b)?)
            }
            // A register without an origin may have wrapped.
            Binary(to, op, a, b) if code.definitions[to.0 as usize].origin.is_some() => {
                (to, self.combine(code, a, op, b)?)
            }
            Checked(to, op, a, b, _) => {
                // What is inferred from here on takes it that no turn overflows.
                let (slope, first) = (self.combine(code, a, op, b)?, code.op(a, op, b));
                let steps = code.get(self.steps, self.most);
                let gain = code.checked(steps, Op::Multiply, slope);
                code.checked(first, Op::Add, gain);
                (to, slope)
            }
            Binary(..) | Serve(..) | Spend(_) | Return(_) => return None,
            TrailingZeros(to, a) | SquareRoot(to, a) => (to, steady(self, code, &[a])?),
            Call(to, _, a, b) => (to, steady(self, code, &[a, b])?),
            Load(to, array, index) => (to, steady(self, code, &[array.address, index])?),
            Store { array, index, value } => {
                return steady(self, code, &[array.address, index, value]).map(drop);
            }
            Branch(condition, _) => return self.keep(code, condition),
            Mark(_) | Jump(_) => return Some(()),
        };
        let known = code.known(slope);
        if !code.is_variable(to) {
            self.slopes.insert(to, known.map_or(slope, |slope| code.constant(slope)));
        } else if to < self.first {
            return None;
        } else {
            let (shadow, always) = self.shadows.entry(to).or_insert_with(|| (code.var(), known));
            *always = always.filter(|_| *always == known);
            code.set(*shadow, slope);
        }
        Some(())
    }

    /// The slope of a sum, a difference or a product.
    fn combine(&self, code: &mut Builder, a: Reg, op: Op, b: Reg) -> Option<Reg> {
        let (of_a, of_b) = (self.slope(code, a), self.slope(code, b));
        match op {
            Op::Add | Op::Subtract => Some(code.checked(of_a, op, of_b)),
            Op::Multiply if code.known(of_a) == Some(0) => Some(code.checked(a, op, of_b)),
            Op::Multiply if code.known(of_b) == Some(0) => Some(code.checked(of_a, op, b)),
            _ => None,
        }
    }

    /// The slope of a quotient or a remainder.
    fn divide(&self, code: &mut Builder, a: Reg, op: Op, b: Reg) -> Option<Reg> {
        let (of_a, of_b) = (self.slope(code, a), self.slope(code, b));
        let (of_a, of_b, is_quotient) =
            (code.known(of_a)?, code.known(of_b)?, matches!(op, Op::Quotient | Op::Halve));
        if of_a == 0 {
            return self.divide_by_counter(code, a, op, (b, of_b));
        }
        let divisor = match (op, code.known(b)?) {
            (Op::Halve, bits) => 2_i64.checked_pow(bits.try_into().ok()?)?,
            (Op::And, mask) => mask.checked_add(1).filter(|divisor| divisor.count_ones() == 1)?,
            (_, divisor) => divisor,
        };
        if divisor > 0 && of_a % divisor == 0 {
            return Some(code.constant(if is_quotient { of_a / divisor } else { 0 }));
        }
        // Otherwise the stretch ends before the remainder wraps round, if that is seldom.
        let pace = of_a.checked_abs().filter(|pace| divisor / pace >= LONG && !self.is_whole)?;
        let rest = if matches!(op, Op::Halve | Op::And) {
            code.op(a, Op::And, divisor - 1)
        } else {
            code.op(a, Op::Remainder, b)
        };
        let room = if of_a > 0 { code.op(divisor - 1, Op::Subtract, rest) } else { rest };
        let turns = code.op(room, Op::Quotient, pace);
        code.update(self.steps, Op::Min, turns);
        Some(code.constant(if is_quotient { 0 } else { of_a }))
    }

    /// A divisor that grows past the square root of `a` keeps each quotient for many turns.
    fn divide_by_counter(&self, code: &mut Builder, a: Reg, op: Op, (b, of_b): (Reg, i64)) -> Option<Reg> {
        let goes_far = code.bounds(b).high / LONG > code.bounds(a).high.max(0).isqrt();
        (of_b > 0 && goes_far && matches!(op, Op::Quotient | Op::Remainder) && !self.is_whole)
            .then_some(())?;
        let (quotient, done) = (code.op(a, Op::Quotient, b), code.label());
        let far = code.label();
        code.branch(quotient, Test::Less, b, far);
        code.set(self.steps, 0);
        code.jump(done);
        code.mark(far);
        code.branch(quotient, Test::Equal, 0, done);
        let last = code.op(a, Op::Quotient, quotient);
        let room = code.op(last, Op::Subtract, b);
        let turns = code.op(room, Op::Quotient, of_b);
        code.update(self.steps, Op::Min, turns);
        code.mark(done);
        Some(if op == Op::Quotient { code.constant(0) } else { code.checked(quotient, Op::Multiply, -of_b) })
    }

    fn choose(&self, code: &mut Builder, condition: Condition, yes: Reg, no: Reg) -> Option<Reg> {
        if code.settled(condition).is_none() {
            self.keep(code, condition)?;
        }
        let (yes, no) = (self.slope(code, yes), self.slope(code, no));
        Some(code.select(condition, yes, no))
    }

    /// Shortens the stretch to the turns on which the condition comes out as it does now.
    fn keep(&self, code: &mut Builder, Condition(a, test, b): Condition) -> Option<()> {
        let zero = code.constant(0);
        let orders: &[[Reg; 2]] = match test {
            Test::AtMost => &[[a, b]],
            Test::Less => &[[b, a]],
            Test::Equal | Test::NotEqual => &[[a, b], [b, a]],
            Test::Within | Test::NotWithin => &[[zero, a], [b, a]],
        };
        // Either `low <= high` must stay true, or `high + 1 <= low`.
        orders.iter().try_for_each(|&[low, high]| {
            self.keep_gap(code, [low, high], 0).and_then(|()| self.keep_gap(code, [high, low], 1))
        })
    }

    /// If `high` is now at least `gap` above `low`, shortens the stretch to the turns on which it is.
    fn keep_gap(&self, code: &mut Builder, [low, high]: [Reg; 2], gap: i64) -> Option<()> {
        let (of_low, of_high, done) = (self.slope(code, low), self.slope(code, high), code.label());
        let fall = code.checked(of_low, Op::Subtract, of_high);
        code.branch(fall, Test::AtMost, 0, done);
        let room = code.checked(high, Op::Subtract, low);
        let room = code.checked(room, Op::Subtract, gap);
        code.branch(room, Test::Less, 0, done);
        let may_shorten = code.is_reachable();
        if code.known(fall).is_none() && self.most.apply(Op::Multiply, code.bounds(fall)).1 {
            // A division is slow, and mostly not needed.
            let steps = code.get(self.steps, self.most);
            let needed = code.op(steps, Op::Multiply, fall);
            code.branch(needed, Test::AtMost, room, done);
        }
        let turns = code.divide(room, Op::Quotient, fall);
        code.update(self.steps, Op::Min, turns);
        code.mark(done);
        (!(may_shorten && self.is_whole)).then_some(())
    }
}
