//! Arithmetic and counted loops in a [`Builder`], with a check only where the bounds leave room for a fault.

use super::builder::Definition;
use super::numbers;
use super::{
    Builder, Condition, Function, Instruction, Interval, Label, Layout, Op, Operand, REFUSED, Reg, Test, Var,
};

/// A loop of at most this many turns is paid for as it starts, and a longer one turn by turn.
const PREPAID_TURNS: f64 = (1 << 20) as f64;

/// An open loop over a range.
pub struct Counter {
    /// The number of this turn.
    pub value: Reg,
    /// The place after the loop.
    pub end: Label,
    /// At most how many turns there are.
    pub turns: f64,
    var: Var,
    /// The value after the last, which may have wrapped round.
    past: Reg,
    step: i64,
    top: Label,
}

impl Builder {
    /// Arithmetic that wraps.
    pub fn op(&mut self, a: impl Operand, op: Op, b: impl Operand) -> Reg {
        let (a, b) = (a.into_reg(self), b.into_reg(self));
        self.binary(a, op, b, false)
    }

    /// Arithmetic that fails on overflow.
    pub fn checked(&mut self, a: impl Operand, op: Op, b: impl Operand) -> Reg {
        let (a, b) = (a.into_reg(self), b.into_reg(self));
        self.binary(a, op, b, true)
    }

    fn binary(&mut self, a: Reg, op: Op, b: Reg, checked: bool) -> Reg {
        let (mut bounds, mut exact) = self.bounds(a).apply(op, self.bounds(b));
        if op == Op::Subtract && self.bounds(b).low >= 0 && self.is_at_most(b, a, 5) {
            (bounds.low, exact) = (bounds.low.max(0), true);
        }
        if op == Op::Subtract
            && let Some(gap) = self.difference(a, b)
        {
            return self.constant(gap);
        }
        match (self.known(a), op, self.known(b)) {
            (Some(_), Op::Add | Op::Multiply, None) => return self.binary(b, op, a, checked),
            (Some(a), _, Some(b)) if exact || !checked => return self.constant(op.apply(a, b)),
            (_, Op::Add | Op::Subtract | Op::Or | Op::Xor, Some(0))
            | (_, Op::Multiply | Op::Quotient, Some(1)) => {
                return a;
            }
            (Some(0), Op::Or | Op::Xor, _) => return b,
            _ => {}
        }
        // What a branch has shown to be a constant need not stay in a register.
        let [a, b] = [a, b].map(|reg| self.known(reg).map_or(reg, |value| self.constant(value)));
        let origin = Some((op, a, b));
        if exact || checked {
            let reg = self.register(bounds);
            self.definitions[reg.0 as usize] = Definition { bounds, origin, ceiling: None };
            if exact {
                self.emit(Instruction::Binary(reg, op, a, b));
            } else {
                self.emit(Instruction::Checked(reg, op, a, b, self.failure));
                self.arrive(self.failure);
            }
            self.known(reg).map_or(reg, |value| self.constant(value))
        } else {
            self.define(Interval::ALL, |reg| Instruction::Binary(reg, op, a, b))
        }
    }

    /// Whether `a` is at most `b` by the way that it was made, looking `depth` operations back.
    fn is_at_most(&self, a: Reg, b: Reg, depth: u8) -> bool {
        let Definition { origin, ceiling, .. } = self.definitions[a.0 as usize];
        let below = |reg| depth > 0 && self.is_at_most(reg, b, depth - 1);
        a == b
            || match origin {
                Some((Op::Min, x, y)) => below(x) || below(y),
                Some((Op::Subtract, x, y)) => self.bounds(y).low >= 0 && below(x),
                Some((Op::Quotient | Op::Remainder | Op::Halve, x, _)) => self.bounds(x).low >= 0 && below(x),
                _ => ceiling.is_some_and(below),
            }
    }

    /// `a - b`, if that is a constant by the way that they were made.
    pub fn difference(&self, a: Reg, b: Reg) -> Option<i64> {
        match self.known(a).zip(self.known(b)) {
            Some((a, b)) => a.checked_sub(b),
            None => self.anchors(a).find_map(|(anchor, above)| {
                above.checked_sub(self.anchors(b).find(|other| other.0 == anchor)?.1)
            }),
        }
    }

    /// The registers that this one is a constant more than, itself included, with those constants.
    fn anchors(&self, reg: Reg) -> impl Iterator<Item = (Reg, i64)> {
        let earlier = |&(reg, above): &(Reg, i64)| match self.definitions[reg.0 as usize].origin? {
            (Op::Add, x, y) if self.known(x).is_some() => Some((y, above.checked_add(self.known(x)?)?)),
            (Op::Add, x, y) => Some((x, above.checked_add(self.known(y)?)?)),
            (Op::Subtract, x, y) => Some((x, above.checked_sub(self.known(y)?)?)),
            _ => None,
        };
        std::iter::successors(Some((reg, 0)), earlier).take(4)
    }

    pub fn select(&mut self, condition: Condition, yes: impl Operand, no: impl Operand) -> Reg {
        let (yes, no) = (yes.into_reg(self), no.into_reg(self));
        match self.settled(condition) {
            Some(holds) => [no, yes][usize::from(holds)],
            None if yes == no => yes,
            None => self.define(self.bounds(yes).hull(self.bounds(no)), |reg| {
                Instruction::Select(reg, condition, yes, no)
            }),
        }
    }

    /// The condition that two numbers are equal.
    pub fn equality(&mut self, a: Reg, b: Reg) -> Condition {
        // Multiplying by the inverse of an odd number takes its multiples to their quotients, and so the other
        // numbers elsewhere.
        if let (Some((Op::Remainder, n, divisor)), Some(0)) =
            (self.definitions[a.0 as usize].origin, self.known(b))
            && let Some(divisor @ 3..) = self.known(divisor).filter(|divisor| divisor % 2 == 1)
            && !self.is_drifting()
        {
            let newton = |x: i64, _| x.wrapping_mul(2_i64.wrapping_sub(divisor.wrapping_mul(x)));
            let quotient = self.op(n, Op::Multiply, (0..5).fold(divisor, newton));
            return self.condition(quotient, Test::Within, i64::MAX / divisor + 1);
        }
        Condition(a, Test::Equal, b)
    }

    /// 1 if the test holds, else 0.
    pub fn flag(&mut self, a: impl Operand, test: Test, b: impl Operand) -> Reg {
        let condition = self.condition(a, test, b);
        self.select(condition, 1, 0)
    }

    pub fn trailing_zeros(&mut self, word: Reg) -> Reg {
        self.define(Interval::new(0, 64), |reg| Instruction::TrailingZeros(reg, word))
    }

    /// Calls a function whose results lie within `bounds`, and fails if it refuses.
    pub fn call(&mut self, function: Function, a: Reg, b: impl Operand, bounds: Interval) -> Reg {
        let b = b.into_reg(self);
        let result = match self.known(a).zip(self.known(b)) {
            Some((a, b)) => self.constant(function(a, b)),
            None => self.define(Interval::ALL, |reg| Instruction::Call(reg, function, a, b)),
        };
        self.require(result, Test::NotEqual, REFUSED);
        self.bounded(result, bounds)
    }

    /// [`Op::Quotient`] or [`Op::Remainder`] of any numbers, rounding down.
    pub fn divide(&mut self, a: Reg, op: Op, b: Reg) -> Reg {
        if let Some(divisor @ 1..) = self.known(b)
            && divisor.count_ones() == 1
        {
            return match op {
                Op::Quotient => self.op(a, Op::Halve, i64::from(divisor.ilog2())),
                _ => self.op(a, Op::And, divisor - 1),
            };
        }
        self.require(b, Test::NotEqual, 0);
        let (dividend, divisor) = (self.bounds(a), self.bounds(b));
        if dividend.low >= 0 && divisor.low > 0 {
            return self.op(a, op, b);
        }
        if let (Op::Remainder, Some(modulus @ 1..)) = (op, self.known(b))
            && let Some(lift) = dividend.low.div_euclid(modulus).checked_mul(-modulus)
            && dividend.high.checked_add(lift).is_some()
        {
            let natural = self.op(a, Op::Add, lift);
            return self.op(natural, op, b);
        }
        let (function, bounds): (Function, _) = match (op, divisor.low > 0) {
            (Op::Quotient, true) => (numbers::quotient, dividend.hull(Interval::point(0))),
            (Op::Quotient, false) => (numbers::quotient, Interval::ALL),
            (_, true) => (numbers::remainder, Interval::new(0, divisor.high - 1)),
            (_, false) => (numbers::remainder, divisor.hull(Interval::point(0))),
        };
        let (result, signed, done) = (self.var(), self.label(), self.label());
        self.branch(a, Test::Less, 0, signed);
        self.branch(b, Test::Less, 0, signed);
        let plain = self.op(a, op, b);
        self.set(result, plain);
        self.jump(done);
        self.mark(signed);
        let general = self.call(function, a, b, bounds);
        self.set(result, general);
        self.mark(done);
        self.get(result, bounds)
    }

    pub fn abs(&mut self, a: Reg) -> Reg {
        let negated = self.checked(0, Op::Subtract, a);
        let larger = self.op(a, Op::Max, negated);
        self.bounded(larger, Interval::NATURAL)
    }

    pub fn square_root(&mut self, a: Reg) -> Reg {
        self.require(0, Test::AtMost, a);
        let Interval { low, high } = self.bounds(a);
        let bounds = Interval::new(low.max(0).isqrt(), high.max(0).isqrt());
        if high < 1 << 52 {
            self.define(bounds, |reg| Instruction::SquareRoot(reg, a))
        } else {
            self.call(numbers::square_root, a, 0, bounds)
        }
    }

    pub fn power(&mut self, base: Reg, exponent: Reg) -> Reg {
        self.require(0, Test::AtMost, exponent);
        if let Some(times @ 0..=8) = self.known(exponent) {
            let one = self.constant(1);
            return (0..times).fold(one, |power, _| self.checked(power, Op::Multiply, base));
        }
        if self.known(base) == Some(2) {
            self.require(exponent, Test::Less, 63);
            return self.op(1, Op::ShiftLeft, exponent);
        }
        if self.bounds(base).low < 0 {
            return self.call(numbers::power, base, exponent, Interval::ALL);
        }
        let power = self.capped_power(base, exponent);
        self.require(power, Test::Less, i64::MAX);
        power
    }

    /// The power of a natural number, or the largest word if that is less.
    pub fn capped_power(&mut self, base: Reg, exponent: Reg) -> Reg {
        self.require(0, Test::AtMost, exponent);
        let (of, to, cap) = (self.bounds(base), self.bounds(exponent), numbers::capped_power);
        let bounds = Interval::new(of.low.min(1), cap(of.high.max(1), to.high));
        let Some(base) = self.known(base).filter(|_| self.known(exponent).is_none()) else {
            return self.call(cap, base, exponent, bounds);
        };
        if base == 2 && to.high < 63 {
            return self.op(1, Op::ShiftLeft, exponent);
        }
        let powers: Vec<_> = (0..64).map(|exponent| cap(base, exponent).into()).collect();
        let powers = self.data(&Layout::of_items(&powers).expect("they are words").into());
        let place = self.op(exponent, Op::Min, 63);
        self.load(powers, place, bounds)
    }

    /// Opens a loop over `low..=high`, from `high` if `downwards`.
    pub fn count(&mut self, low: impl Operand, high: impl Operand, downwards: bool) -> Counter {
        let (low, high, end) = (low.into_reg(self), high.into_reg(self), self.label());
        self.branch(high, Test::Less, low, end);
        let bounds = Interval::new(self.bounds(low).low, self.bounds(high).high);
        let (first, last, step) = if downwards { (high, low, -1) } else { (low, high, 1) };
        let turns = bounds.size();
        if turns <= PREPAID_TURNS {
            let steps = self.op(high, Op::Subtract, low);
            self.spend(steps);
        }
        let (var, past) = (self.var_from(first), self.op(last, Op::Add, step));
        let top = self.top();
        if turns > PREPAID_TURNS {
            self.spend(1);
        }
        Counter { value: self.counter(var.0, bounds, high), end, turns, var, past, step, top }
    }

    /// A copy of a counter, of which no more is known than that it lies within `bounds` and is at most `high`.
    pub(super) fn counter(&mut self, reg: Reg, bounds: Interval, high: Reg) -> Reg {
        let value = self.define(bounds, |copy| Instruction::Copy(copy, reg));
        if self.known(value).is_none() {
            self.definitions[value.0 as usize].ceiling = Some(high);
        }
        value
    }

    /// Opens a loop over the indexes of so many items.
    pub fn count_below(&mut self, length: impl Operand) -> Counter {
        let last = self.op(length, Op::Subtract, 1);
        self.count(0, last, false)
    }

    pub fn close(&mut self, counter: Counter) {
        self.update(counter.var, Op::Add, counter.step);
        let next = self.get(counter.var, Interval::ALL);
        self.branch(next, Test::NotEqual, counter.past, counter.top);
        self.mark(counter.end);
    }
}
