//! Recursive functions of one natural number, without calls.
//!
//! The body is written once, in a loop, and its values go to an array. Where the body calls itself on a number that
//! has no value yet, the present argument goes on a stack and the loop starts again with that number. Afterwards
//! the waiting argument is tried again from the start, which is harmless as the function is pure.

use bouton_rules::Expr;

use super::memo::{CAPACITY, Memory};
use super::{Lowered, Lowering, Term};
use crate::machine::{Array, Interval, Label, Op, Reg, Shape, Test, Var, Width};

/// The function whose body is being written.
#[derive(Clone, Copy)]
pub struct Recursion {
    function: usize,
    argument: Var,
    depth: Var,
    top: Label,
}

impl Lowering<'_> {
    /// A call of a pure recursive function, whose values have this shape.
    pub(super) fn recursive_call(
        &mut self,
        call: &Expr,
        function: usize,
        key: Reg,
        shape: &Shape,
    ) -> Lowered<Term> {
        let running = self.recursion.filter(|recursion| recursion.function == function);
        let most =
            Some(self.code.bounds(key).high).filter(|&most| most <= 16 * CAPACITY).unwrap_or(0).max(CAPACITY);
        let (memory, waiting) = *self.memories.entry(function).or_insert_with(|| {
            let array = |width, length| match (most == CAPACITY)
                .then(|| self.constants.memory(function, length))
                .flatten()
            {
                Some(address) => Array { address: self.code.constant(address), width },
                None => self.code.scratch(width, length),
            };
            (Memory::in_array(shape, most, array), self.code.scratch(Width::I64, most as usize + 1))
        });
        let (outside, unknown, done) = (self.code.cold_label(), self.code.label(), self.code.label());
        self.code.branch_outside(key, memory.keys, outside);
        let known = memory.recall(&mut self.code, key, unknown);
        let result = self.code.var_from(known);
        self.code.jump(done);

        self.code.mark(unknown);
        if let Some(Recursion { argument, depth, top, .. }) = running {
            let (present, place) =
                (self.code.get(argument, memory.keys), self.code.get(depth, Interval::NATURAL));
            // More arguments than there are keys can only be a call that needs itself.
            self.code.require(place, Test::AtMost, memory.keys.high);
            self.code.store(waiting, place, present);
            self.code.update(depth, Op::Add, 1);
            self.code.set(argument, key);
            self.code.jump(top);
        } else if self.code.is_reachable() {
            let value = self.run_body(function, key, (memory, waiting), shape)?;
            self.code.set(result, value);
            self.code.jump(done);
        }

        self.code.mark(outside);
        let plain = self
            .called_plainly(call, function, vec![Term::Int(key)])
            .and_then(|term| self.coerced(term, shape))?;
        self.code.set(result, plain.words()[0]);
        self.code.mark(done);
        Ok(Term::from_words(shape, &mut std::iter::once(self.code.get(result, shape.words()[0]))))
    }

    fn run_body(
        &mut self,
        function: usize,
        key: Reg,
        (memory, waiting): (Memory, Array),
        shape: &Shape,
    ) -> Lowered<Reg> {
        let code = &mut self.code;
        let finished = code.label();
        let (argument, depth, top) = (code.var_from(key), code.var_from(0), code.top());
        code.spend(1);
        let present = code.get(argument, memory.keys);
        let outer = (self.recursion.replace(Recursion { function, argument, depth, top }), self.repeats);
        // The body runs once for each key, however often it is called.
        self.repeats.runs = memory.keys.size();
        let body = &self.rules.functions[function].body.expr;
        let term = self.in_frame(vec![Term::Int(present)], |this| this.value(body));
        (self.recursion, self.repeats) = outer;
        let (value, code) = (self.coerced(term?, shape)?.words()[0], &mut self.code);
        memory.record(code, present, value);
        let left = code.get(depth, Interval::NATURAL);
        code.branch(left, Test::Equal, 0, finished);
        let place = code.op(left, Op::Subtract, 1);
        let resumed = code.load(waiting, place, memory.keys);
        code.set(depth, place);
        code.set(argument, resumed);
        code.jump(top);
        code.mark(finished);
        Ok(value)
    }
}
