//! Translates a program to the processor's own code, through cranelift.
//!
//! Cranelift's optimiser is left off. It sinks arithmetic into loops as readily as it lifts it out, and doubles the
//! time to compile, while bounds have already folded what can be folded.
//!
//! Calls to the host on seldom-taken paths go through a trampoline that preserves every register, so that they
//! do not push the values of a hot loop onto the stack.

use std::mem::ManuallyDrop;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, FuncRef, InstBuilder, MemFlagsData, SigRef, Signature, StackSlot, StackSlotData,
    StackSlotKind, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::hoisting::hoisted;
use super::host::{Host, POLL, SERVED, STOPPED};
use super::{Array, Condition, EXCHANGE, Instruction, Op, Program, Reg, Test, Width, address};

/// The steps of work between checks of the budget.
const FUEL: i64 = 1 << 16;

type Entry = unsafe extern "C" fn(*mut Host, *mut i64) -> i64;

pub struct Native {
    module: ManuallyDrop<JITModule>,
    entry: Entry,
}

impl Native {
    /// `None` if the system gives no memory to run code in.
    pub fn compile(program: &Program) -> Option<Self> {
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        let flags = [("opt_level", "none"), ("enable_verifier", verify)];
        let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
        let convention = module.isa().default_call_conv();
        let trampoline =
            define(&mut module, signature(CallConv::PreserveAll, 3, 0), |_, code, arguments| {
                let reply = call(code, convention, address(Host::serve as *const ()), &arguments[..2]);
                code.ins().store(MemFlagsData::trusted(), reply, arguments[2], 0);
                code.ins().return_(&[]);
            })?;
        let main = define(&mut module, signature(convention, 2, 1), |module, code, arguments| {
            let trampoline = module.declare_func_in_func(trampoline, code.func);
            Translation::new(code, program, trampoline, arguments).translate(program);
        })?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function was declared with this signature, in the platform's C convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(main)) };
        Some(Self { module: ManuallyDrop::new(module), entry })
    }

    /// # Safety
    /// As for [`Routine::run`](super::Routine::run).
    pub unsafe fn run(&self, host: &mut Host) -> i64 {
        let exchange = host.exchange.cast();
        // SAFETY: the code does what the program does.
        unsafe { (self.entry)(host, exchange) }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: the code is not running, and its only pointer goes with it.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

fn signature(convention: CallConv, arguments: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(arguments), returns: words(results), call_conv: convention }
}

fn define(
    module: &mut JITModule,
    signature: Signature,
    body: impl FnOnce(&mut JITModule, &mut FunctionBuilder, &[Value]),
) -> Option<FuncId> {
    let id = module.declare_anonymous_function(&signature).ok()?;
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature = signature;
    let mut code = FunctionBuilder::new(&mut context.func, &mut scratch);
    let entry = code.create_block();
    code.append_block_params_for_function_params(entry);
    code.switch_to_block(entry);
    let arguments = code.block_params(entry).to_vec();
    body(module, &mut code, &arguments);
    code.seal_all_blocks();
    code.finalize(module.target_config());
    let defined = module.define_function(id, &mut context);
    debug_assert!(defined.is_ok(), "{defined:?}");
    defined.ok().map(|()| id)
}

/// Calls a C function of two words.
fn call(code: &mut FunctionBuilder, convention: CallConv, function: i64, arguments: &[Value]) -> Value {
    let signature: SigRef = code.import_signature(signature(convention, 2, 1));
    let function = code.ins().iconst(I64, function);
    let call = code.ins().call_indirect(signature, function, arguments);
    code.inst_results(call)[0]
}

fn element_type(width: Width) -> Type {
    match width.bytes() {
        1 => I8,
        2 => I16,
        4 => I32,
        _ => I64,
    }
}

struct Translation<'a, 'b> {
    code: &'a mut FunctionBuilder<'b>,
    variables: Vec<Variable>,
    constants: Vec<Option<i64>>,
    blocks: Vec<Block>,
    stopped: Block,
    cold: bool,
    fuel: Variable,
    host: Value,
    trampoline: FuncRef,
    reply: StackSlot,
}

impl<'a, 'b> Translation<'a, 'b> {
    fn new(
        code: &'a mut FunctionBuilder<'b>,
        program: &Program,
        trampoline: FuncRef,
        arguments: &[Value],
    ) -> Self {
        let mut constants = vec![None; program.registers];
        program.constants.iter().for_each(|&(reg, value)| constants[reg.0 as usize] = Some(value));
        let mut this = Self {
            variables: (0..program.registers).map(|_| code.declare_var(I64)).collect(),
            constants,
            blocks: program.cold.iter().map(|_| code.create_block()).collect(),
            stopped: code.create_block(),
            cold: false,
            fuel: code.declare_var(I64),
            host: arguments[0],
            trampoline,
            reply: code.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3)),
            code,
        };
        this.set(EXCHANGE, arguments[1]);
        this.refuel();
        this
    }

    fn translate(mut self, program: &Program) {
        let mut open = true;
        for instruction in &hoisted(program) {
            if let Instruction::Mark(label) = instruction {
                let block = self.blocks[label.0 as usize];
                if open {
                    self.code.ins().jump(block, &[]);
                }
                self.cold = program.cold[label.0 as usize];
                self.enter(block);
            } else {
                self.instruction(*instruction);
            }
            open = !matches!(instruction, Instruction::Jump(_) | Instruction::Return(_));
        }
        self.cold = true;
        self.enter(self.stopped);
        let status = self.code.ins().iconst(I64, STOPPED);
        self.code.ins().return_(&[status]);
    }

    fn enter(&mut self, block: Block) {
        self.code.switch_to_block(block);
        if self.cold {
            self.code.set_cold_block(block);
        }
    }

    fn get(&mut self, reg: Reg) -> Value {
        match self.constants[reg.0 as usize] {
            Some(value) => self.code.ins().iconst(I64, value),
            None => self.code.use_var(self.variables[reg.0 as usize]),
        }
    }

    fn set(&mut self, reg: Reg, value: Value) {
        self.code.def_var(self.variables[reg.0 as usize], value);
    }

    fn refuel(&mut self) {
        let full = self.code.ins().iconst(I64, FUEL);
        self.code.def_var(self.fuel, full);
    }

    fn branch(&mut self, condition: Value, block: Block) {
        let next = self.code.create_block();
        self.code.ins().brif(condition, block, &[], next, &[]);
        self.code.seal_block(next);
        self.enter(next);
    }

    fn compare(&mut self, Condition(a, test, b): Condition) -> Value {
        let code = match test {
            Test::Equal => IntCC::Equal,
            Test::NotEqual => IntCC::NotEqual,
            Test::Less => IntCC::SignedLessThan,
            Test::AtMost => IntCC::SignedLessThanOrEqual,
            Test::Within => IntCC::UnsignedLessThan,
            Test::NotWithin => IntCC::UnsignedGreaterThanOrEqual,
        };
        let (a, b) = (self.get(a), self.get(b));
        self.code.ins().icmp(code, a, b)
    }

    /// An element's address, as a value and an offset from it.
    fn element(&mut self, array: Array, index: Reg) -> (Value, i32) {
        let (start, bytes) = (self.get(array.address), array.width.bytes() as i64);
        let offset = self.constants[index.0 as usize].and_then(|index| index.checked_mul(bytes));
        if let Some(offset) = offset.and_then(|offset| offset.try_into().ok()) {
            return (start, offset);
        }
        let mut offset = self.get(index);
        if bytes > 1 {
            let shift = self.code.ins().iconst(I64, i64::from(bytes.ilog2()));
            offset = self.code.ins().ishl(offset, shift);
        }
        (self.code.ins().iadd(start, offset), 0)
    }

    /// The host's reply, which is not [`STOPPED`].
    fn serve(&mut self, service: u32) -> Value {
        let service = self.code.ins().iconst(I64, i64::from(service));
        let reply = if self.cold {
            let slot = self.code.ins().stack_addr(I64, self.reply, 0);
            self.code.ins().call(self.trampoline, &[self.host, service, slot]);
            self.code.ins().load(I64, MemFlagsData::trusted(), slot, 0)
        } else {
            let convention = self.code.func.signature.call_conv;
            call(self.code, convention, address(Host::serve as *const ()), &[self.host, service])
        };
        let stopped = self.code.ins().icmp_imm_s(IntCC::Equal, reply, STOPPED);
        self.branch(stopped, self.stopped);
        reply
    }

    fn spend(&mut self, steps: Reg) {
        let (fuel, steps) = (self.code.use_var(self.fuel), self.get(steps));
        let left = self.code.ins().isub(fuel, steps);
        self.code.def_var(self.fuel, left);
        let (poll, next) = (self.code.create_block(), self.code.create_block());
        let empty = self.code.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.code.ins().brif(empty, poll, &[], next, &[]);
        let cold = std::mem::replace(&mut self.cold, true);
        self.enter(poll);
        self.serve(POLL);
        self.refuel();
        self.code.ins().jump(next, &[]);
        self.cold = cold;
        self.enter(next);
    }

    /// Granlund and Montgomery's multiplication by a reciprocal, for a dividend of 63 bits.
    fn quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let bits = i64::from(divisor.next_power_of_two().ilog2());
        let (scaled, shift) = if divisor.is_power_of_two() {
            (dividend, bits)
        } else {
            let reciprocal =
                self.code.ins().iconst(I64, ((1 << (63 + bits)) / u128::from(divisor) + 1) as i64);
            (self.code.ins().umulhi(dividend, reciprocal), bits - 1)
        };
        let shift = self.code.ins().iconst(I64, shift);
        self.code.ins().ushr(scaled, shift)
    }

    fn binary(&mut self, op: Op, a: Reg, b: Reg) -> Value {
        let (constant, a, b) = (self.constants[b.0 as usize], self.get(a), self.get(b));
        match (op, constant) {
            (Op::Multiply, Some(factor @ 1..)) if factor.count_ones() == 1 => {
                let shift = self.code.ins().iconst(I64, i64::from(factor.ilog2()));
                return self.code.ins().ishl(a, shift);
            }
            (Op::Quotient, Some(divisor @ 1..)) => return self.quotient(a, divisor as u64),
            (Op::Remainder, Some(divisor @ 1..)) => {
                let quotient = self.quotient(a, divisor as u64);
                let multiple = self.code.ins().imul(quotient, b);
                return self.code.ins().isub(a, multiple);
            }
            _ => {}
        }
        let ins = self.code.ins();
        match op {
            Op::Add => ins.iadd(a, b),
            Op::Subtract => ins.isub(a, b),
            Op::Multiply => ins.imul(a, b),
            Op::Quotient => ins.udiv(a, b),
            Op::Remainder => ins.urem(a, b),
            Op::Min => ins.smin(a, b),
            Op::Max => ins.smax(a, b),
            Op::UnsignedMin => ins.umin(a, b),
            Op::And => ins.band(a, b),
            Op::Or => ins.bor(a, b),
            Op::Xor => ins.bxor(a, b),
            Op::ShiftLeft => ins.ishl(a, b),
            Op::ShiftRight => ins.ushr(a, b),
            Op::Halve => ins.sshr(a, b),
        }
    }

    fn instruction(&mut self, instruction: Instruction) {
        let (to, value) = match instruction {
            Instruction::Copy(to, from) => (to, self.get(from)),
            Instruction::Binary(to, op, a, b) => (to, self.binary(op, a, b)),
            Instruction::Checked(to, op, a, b, overflow) => {
                let (a, b) = (self.get(a), self.get(b));
                let (value, overflowed) = match op {
                    Op::Add => self.code.ins().sadd_overflow(a, b),
                    Op::Subtract => self.code.ins().ssub_overflow(a, b),
                    _ => self.code.ins().smul_overflow(a, b),
                };
                self.branch(overflowed, self.blocks[overflow.0 as usize]);
                (to, value)
            }
            Instruction::TrailingZeros(to, word) => {
                let word = self.get(word);
                (to, self.code.ins().ctz(word))
            }
            Instruction::SquareRoot(to, n) => {
                let n = self.get(n);
                let real = self.code.ins().fcvt_from_sint(F64, n);
                let root = self.code.ins().sqrt(real);
                (to, self.code.ins().fcvt_to_sint_sat(I64, root))
            }
            Instruction::Select(to, condition, yes, no)
                if [yes, no].map(|reg| self.constants[reg.0 as usize]) == [Some(1), Some(0)] =>
            {
                let holds = self.compare(condition);
                (to, self.code.ins().uextend(I64, holds))
            }
            Instruction::Select(to, condition, yes, no) => {
                let (holds, yes, no) = (self.compare(condition), self.get(yes), self.get(no));
                (to, self.code.ins().select(holds, yes, no))
            }
            Instruction::Call(to, function, a, b) => {
                let (arguments, convention) =
                    ([self.get(a), self.get(b)], self.code.func.signature.call_conv);
                (to, call(self.code, convention, address(function as *const ()), &arguments))
            }
            Instruction::Load(to, array, index) => {
                let ((at, offset), flags) = (self.element(array, index), MemFlagsData::trusted());
                let ins = self.code.ins();
                let value = match array.width {
                    Width::U8 => ins.uload8(I64, flags, at, offset),
                    Width::U16 => ins.uload16(I64, flags, at, offset),
                    Width::U32 => ins.uload32(flags, at, offset),
                    Width::I16 => ins.sload16(I64, flags, at, offset),
                    Width::I32 => ins.sload32(flags, at, offset),
                    Width::I64 => ins.load(I64, flags, at, offset),
                };
                (to, value)
            }
            effect => return self.effect(effect),
        };
        self.set(to, value);
    }

    fn effect(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Store { array, index, value } => {
                let ((at, offset), mut value) = (self.element(array, index), self.get(value));
                if array.width != Width::I64 {
                    value = self.code.ins().ireduce(element_type(array.width), value);
                }
                self.code.ins().store(MemFlagsData::trusted(), value, at, offset);
            }
            Instruction::Jump(label) => drop(self.code.ins().jump(self.blocks[label.0 as usize], &[])),
            Instruction::Branch(condition, label) => {
                let holds = self.compare(condition);
                self.branch(holds, self.blocks[label.0 as usize]);
            }
            Instruction::Serve(service, refused) => {
                let reply = self.serve(service);
                let denied = self.code.ins().icmp_imm_s(IntCC::NotEqual, reply, SERVED);
                self.branch(denied, self.blocks[refused.0 as usize]);
            }
            Instruction::Spend(steps) => self.spend(steps),
            Instruction::Return(status) => {
                let status = self.get(status);
                self.code.ins().return_(&[status]);
            }
            _ => unreachable!("{instruction:?} sets a register or marks a place"),
        }
    }
}
