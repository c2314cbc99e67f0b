//! Writes a [`Program`], and keeps bounds on every register as it goes.
//!
//! A [`Reg`] is set in one place, so what a branch shows about it holds until control joins a path on which it
//! was not shown. A label therefore keeps what holds on all jumps to it. A backward jump adds nothing: a loop
//! is entered only at its top, and what held there of earlier registers still does. Values that change live in
//! a [`Var`], about which nothing is inferred.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::drift::Drift;
use super::{
    Array, Condition, EXCHANGE, Instruction, Interval, Label, Layout, Op, Program, Reg, Service, Test, Width,
};

/// Older facts are forgotten, which is safe and keeps the work on long rules linear.
const MOST_FACTS: usize = 64;

/// A register that may be set many times.
#[derive(Clone, Copy, Debug)]
pub struct Var(pub(super) Reg);

/// The bounds that branches have narrowed on the way to some point.
#[derive(Clone, Default)]
struct Facts {
    bounds: Vec<(Reg, Interval)>,
    /// The point is seldom reached.
    cold: bool,
}

impl Facts {
    fn get(&self, reg: Reg) -> Option<Interval> {
        self.bounds.iter().find(|fact| fact.0 == reg).map(|fact| fact.1)
    }

    fn join(&mut self, other: &Self) {
        self.bounds
            .retain_mut(|(reg, bounds)| other.get(*reg).map(|also| *bounds = bounds.hull(also)).is_some());
        self.cold &= other.cold;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub bounds: Interval,
    /// The operation that gave it, without overflow.
    pub origin: Option<(Op, Reg, Reg)>,
    /// A register that it does not exceed.
    pub ceiling: Option<Reg>,
}

/// A point to which the builder can go back.
pub struct Checkpoint {
    length: usize,
    facts: Option<Facts>,
    failure: Label,
    /// Whether the drift was broken, if there was one.
    drift: Option<bool>,
}

pub struct Builder {
    program: Program,
    pub(super) definitions: Vec<Definition>,
    constants: FxHashMap<i64, Reg>,
    /// `None` where control cannot arrive.
    here: Option<Facts>,
    arrivals: Vec<Option<Facts>>,
    /// Where control goes on an error or an overflow.
    pub failure: Label,
    /// Present in the body of a loop over stretches.
    pub(super) drift: Option<Drift>,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self {
            program: Program::default(),
            definitions: Vec::new(),
            constants: FxHashMap::default(),
            here: Some(Facts::default()),
            arrivals: Vec::new(),
            failure: Label(0),
            drift: None,
        };
        builder.register(Interval::ALL);
        builder.failure = builder.cold_label();
        builder
    }

    /// The program, which returns `failed` if control reaches the failure label.
    pub fn finish(mut self, failed: i64) -> Program {
        self.mark(self.failure);
        self.exit(failed);
        Program { registers: self.definitions.len(), ..self.program }
    }

    pub fn length(&self) -> usize {
        self.program.instructions.len()
    }

    pub fn is_reachable(&self) -> bool {
        self.here.is_some()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let drift = self.drift.as_ref().map(|drift| drift.is_broken);
        Checkpoint { length: self.length(), facts: self.here.clone(), failure: self.failure, drift }
    }

    /// Drops the code since the checkpoint. Its jumps still weaken what is known at their labels, which is safe.
    pub fn roll_back(&mut self, Checkpoint { length, facts, failure, drift }: Checkpoint) {
        self.program.instructions.truncate(length);
        (self.here, self.failure) = (facts, failure);
        self.drift = self.drift.take().filter(|_| drift.is_some());
        self.drift.iter_mut().for_each(|open| open.is_broken = drift == Some(true));
    }

    pub(super) fn emit(&mut self, instruction: Instruction) {
        if self.is_reachable() {
            self.follow(instruction);
            self.program.instructions.push(instruction);
        }
    }

    pub(super) fn register(&mut self, bounds: Interval) -> Reg {
        self.definitions.push(Definition { bounds, origin: None, ceiling: None });
        Reg(self.definitions.len() as u32 - 1)
    }

    /// Emits the instruction that sets a new register, which the caller knows to lie within `bounds`.
    pub(super) fn define(&mut self, bounds: Interval, instruction: impl FnOnce(Reg) -> Instruction) -> Reg {
        if bounds.low >= bounds.high {
            return self.constant(bounds.low);
        }
        let reg = self.register(bounds);
        self.emit(instruction(reg));
        reg
    }

    pub fn constant(&mut self, value: i64) -> Reg {
        if let Some(&reg) = self.constants.get(&value) {
            return reg;
        }
        let reg = self.register(Interval::point(value));
        self.constants.insert(value, reg);
        self.program.constants.push((reg, value));
        reg
    }

    pub fn bounds(&self, reg: Reg) -> Interval {
        self.here.as_ref().and_then(|facts| facts.get(reg)).unwrap_or(self.definitions[reg.0 as usize].bounds)
    }

    /// The bounds, with what branches have since shown of the operands up to `depth` operations back.
    pub fn tightest(&self, reg: Reg, depth: u8) -> Interval {
        let origin = self.definitions[reg.0 as usize].origin.filter(|_| depth > 0);
        let again =
            origin.map(|(op, a, b)| self.tightest(a, depth - 1).apply(op, self.tightest(b, depth - 1)).0);
        again
            .map(|again| again.meet(self.bounds(reg)))
            .filter(|both| !both.is_empty())
            .unwrap_or(self.bounds(reg))
    }

    /// The register's value here, if it can have only one.
    pub fn known(&self, reg: Reg) -> Option<i64> {
        let bounds = self.bounds(reg);
        (bounds.low == bounds.high).then_some(bounds.low)
    }

    /// A copy that the caller knows to lie within `bounds`.
    pub fn bounded(&mut self, reg: Reg, bounds: Interval) -> Reg {
        self.define(bounds.meet(self.bounds(reg)), |copy| Instruction::Copy(copy, reg))
    }

    pub fn var(&mut self) -> Var {
        let reg = self.register(Interval::ALL);
        self.program.variables.insert(reg);
        Var(reg)
    }

    pub(super) fn is_variable(&self, reg: Reg) -> bool {
        self.program.variables.contains(&reg)
    }

    pub fn var_from(&mut self, value: impl Operand) -> Var {
        let var = self.var();
        self.set(var, value);
        var
    }

    pub fn set(&mut self, var: Var, value: impl Operand) {
        let value = value.into_reg(self);
        self.emit(Instruction::Copy(var.0, value));
    }

    /// The variable's present value, which the caller knows to lie within `bounds`.
    pub fn get(&mut self, var: Var, bounds: Interval) -> Reg {
        self.bounded(var.0, bounds)
    }

    /// Combines a value into a variable, wrapping.
    pub fn update(&mut self, var: Var, op: Op, value: impl Operand) {
        let value = value.into_reg(self);
        self.emit(Instruction::Binary(var.0, op, var.0, value));
    }

    pub fn label(&mut self) -> Label {
        self.arrivals.push(None);
        self.program.cold.push(false);
        Label(self.arrivals.len() as u32 - 1)
    }

    pub fn cold_label(&mut self) -> Label {
        let label = self.label();
        self.program.cold[label.0 as usize] = true;
        label
    }

    pub(super) fn arrive(&mut self, label: Label) {
        match (&mut self.arrivals[label.0 as usize], &self.here) {
            (Some(arrival), Some(here)) => arrival.join(here),
            (arrival @ None, here) => arrival.clone_from(here),
            (Some(_), None) => {}
        }
    }

    pub fn mark(&mut self, label: Label) {
        self.arrive(label);
        self.here = self.arrivals[label.0 as usize].take();
        if let Some(here) = &mut self.here {
            let cold = &mut self.program.cold[label.0 as usize];
            here.cold |= *cold;
            *cold = here.cold;
        }
        self.emit(Instruction::Mark(label));
    }

    /// Marks the top of a loop.
    pub fn top(&mut self) -> Label {
        self.drift.iter_mut().for_each(|drift| drift.is_broken = true);
        let label = self.label();
        self.mark(label);
        label
    }

    pub fn jump(&mut self, label: Label) {
        self.arrive(label);
        self.emit(Instruction::Jump(label));
        self.here = None;
    }

    pub fn fail(&mut self) {
        self.jump(self.failure);
    }

    pub fn exit(&mut self, status: impl Operand) {
        let status = status.into_reg(self);
        self.emit(Instruction::Return(status));
        self.here = None;
    }

    pub fn condition(&mut self, a: impl Operand, test: Test, b: impl Operand) -> Condition {
        Condition(a.into_reg(self), test, b.into_reg(self))
    }

    /// Whether the condition holds, if the bounds settle that.
    pub fn settled(&self, condition: Condition) -> Option<bool> {
        [true, false].into_iter().find(|&sense| {
            let Condition(a, test, b) = condition.is(!sense);
            let (left, right) = self.bounds(a).assuming(test, self.bounds(b));
            left.is_empty() || right.is_empty() || (a == b && matches!(test, Test::Less | Test::NotEqual))
        })
    }

    pub fn branch_on(&mut self, condition: Condition, label: Label) {
        match self.settled(condition) {
            Some(true) => self.jump(label),
            Some(false) => {}
            None => {
                self.emit(Instruction::Branch(condition, label));
                let before = self.here.clone();
                self.assume(condition);
                self.arrive(label);
                self.here = before;
                self.assume(condition.is(false));
            }
        }
    }

    pub fn branch(&mut self, a: impl Operand, test: Test, b: impl Operand, label: Label) {
        let condition = self.condition(a, test, b);
        self.branch_on(condition, label);
    }

    /// Fails unless the test holds.
    pub fn require(&mut self, a: impl Operand, test: Test, b: impl Operand) {
        let condition = self.condition(a, test, b);
        self.branch_on(condition.is(false), self.failure);
    }

    /// Jumps unless the register lies within the interval.
    pub fn branch_outside(&mut self, reg: Reg, interval: Interval, label: Label) {
        if interval.low == 0 && self.bounds(reg).high > interval.high {
            self.branch(reg, Test::NotWithin, interval.high + 1, label);
        } else {
            self.branch(reg, Test::Less, interval.low, label);
            self.branch(interval.high, Test::Less, reg, label);
        }
    }

    fn assume(&mut self, Condition(a, test, b): Condition) {
        let (left, right) = self.bounds(a).assuming(test, self.bounds(b));
        self.narrow(a, left, 3);
        self.narrow(b, right, 3);
    }

    /// Records narrower bounds, and what they show of the operands up to `depth` operations back.
    fn narrow(&mut self, reg: Reg, bounds: Interval, depth: u8) {
        let before = self.bounds(reg);
        let bounds = bounds.meet(before);
        let Some(here) = self.here.as_mut().filter(|_| bounds != before && !bounds.is_empty()) else {
            return;
        };
        here.bounds.retain(|fact| fact.0 != reg);
        here.bounds.drain(..here.bounds.len().saturating_sub(MOST_FACTS));
        here.bounds.push((reg, bounds));
        let Some((op, a, b)) = self.definitions[reg.0 as usize].origin.filter(|_| depth > 0) else { return };
        let (left, right) = (self.bounds(a), self.bounds(b));
        let (left, right) = match op {
            Op::Add => (bounds.apply(Op::Subtract, right).0, bounds.apply(Op::Subtract, left).0),
            Op::Subtract => (bounds.apply(Op::Add, right).0, left.apply(Op::Subtract, bounds).0),
            Op::Max => (Interval::new(i64::MIN, bounds.high), Interval::new(i64::MIN, bounds.high)),
            Op::Min => (Interval::new(bounds.low, i64::MAX), Interval::new(bounds.low, i64::MAX)),
            _ => return,
        };
        self.narrow(a, left, depth - 1);
        self.narrow(b, right, depth - 1);
    }

    /// An element that the caller knows to lie within `bounds`.
    pub fn load(&mut self, array: Array, index: impl Operand, bounds: Interval) -> Reg {
        let index = index.into_reg(self);
        self.define(bounds.meet(Interval::of_width(array.width)), |reg| Instruction::Load(reg, array, index))
    }

    pub fn store(&mut self, array: Array, index: impl Operand, value: impl Operand) {
        let (index, value) = (index.into_reg(self), value.into_reg(self));
        self.emit(Instruction::Store { array, index, value });
    }

    pub fn set_bits(&mut self, array: Array, index: impl Operand, bits: Reg) {
        let before = self.load(array, index, Interval::ALL);
        let after = self.op(before, Op::Or, bits);
        self.store(array, index, after);
    }

    /// An array of zeros that lasts between runs.
    pub fn scratch(&mut self, width: Width, length: usize) -> Array {
        let address = self.register(Interval::ALL);
        self.program.scratch.push((address, (length * width.bytes()).div_ceil(8)));
        Array { address, width }
    }

    pub fn scratch_words(&self) -> usize {
        self.program.scratch.iter().map(|(_, words)| words).sum()
    }

    /// The words of constant data.
    pub fn data(&mut self, layout: &Arc<Layout>) -> Array {
        self.program.layouts.push(layout.clone());
        Array { address: self.constant(layout.address()), width: Width::I64 }
    }

    /// A new buffer and box for services to use.
    pub fn new_store(&mut self) -> usize {
        self.program.stores += 1;
        self.program.stores - 1
    }

    fn exchange(&mut self, words: usize) -> Array {
        self.program.exchange_words = self.program.exchange_words.max(words);
        Array { address: EXCHANGE, width: Width::I64 }
    }

    /// Reads the arguments, or a service's results, which lie within these bounds.
    pub fn receive(&mut self, bounds: &[Interval]) -> Vec<Reg> {
        let exchange = self.exchange(bounds.len());
        (0..).zip(bounds).map(|(index, bounds): (i64, _)| self.load(exchange, index, *bounds)).collect()
    }

    /// Writes the results, or a service's arguments.
    pub fn send(&mut self, words: &[Reg]) {
        let exchange = self.exchange(words.len());
        (0..).zip(words).for_each(|(index, word): (i64, _)| self.store(exchange, index, *word));
    }

    /// Calls the host, and goes to `refused` if it refuses.
    pub fn serve_or(
        &mut self,
        service: Service,
        arguments: &[Reg],
        results: &[Interval],
        refused: Label,
    ) -> Vec<Reg> {
        self.send(arguments);
        self.program.services.push(service);
        self.emit(Instruction::Serve(self.program.services.len() as u32 - 1, refused));
        self.arrive(refused);
        self.receive(results)
    }

    pub fn serve(&mut self, service: Service, arguments: &[Reg], results: &[Interval]) -> Vec<Reg> {
        self.serve_or(service, arguments, results, self.failure)
    }

    pub fn spend(&mut self, steps: impl Operand) {
        let steps = steps.into_reg(self);
        self.emit(Instruction::Spend(steps));
    }
}

/// A register or a constant.
pub trait Operand: Copy {
    fn into_reg(self, builder: &mut Builder) -> Reg;
}

impl Operand for Reg {
    fn into_reg(self, _: &mut Builder) -> Reg {
        self
    }
}

impl Operand for i64 {
    fn into_reg(self, builder: &mut Builder) -> Reg {
        builder.constant(self)
    }
}
