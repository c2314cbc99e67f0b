//! A small machine on 64-bit integers, with two back ends: an interpreter, and the processor's own code.

mod arithmetic;
mod builder;
mod code;
mod drift;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod hoisting;
mod host;
mod interpreter;
mod interval;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod native;
pub mod numbers;
mod shape;

/// Elsewhere every program is interpreted.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod native {
    pub enum Native {}

    impl Native {
        pub fn compile(_: &super::Program) -> Option<Self> {
            None
        }

        pub unsafe fn run(&self, _: &mut super::host::Host) -> i64 {
            match *self {}
        }
    }
}

use bouton_budget::Budget;
use bouton_rules::{Result, Rules, Value};
pub use builder::{Builder, Operand, Var};
pub use code::{Array, Condition, Function, Label, Op, Program, Reg, Test, Width};
use code::{EXCHANGE, Instruction, REFUSED};
pub use host::{Client, Service, denied};
use host::{Host, Stores};
use interpreter::Interpreter;
pub use interval::Interval;
use native::Native;
use shape::pointer;
pub use shape::{Kind, Layout, Shape, address};

/// Compiling an instruction costs about as much as interpreting this many.
const COMPILING_COST: i64 = 1_000;

/// How programs are run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Interprets a program until it has run for as long as compiling would take.
    #[default]
    Adaptive,
    Interpreted,
    /// Compiles at once, where the platform allows.
    Compiled,
}

impl Backend {
    /// The back end for a program whose body will run at least so many times.
    pub(crate) fn for_many_runs(self, times: f64) -> Self {
        if self == Self::Adaptive && times > 8.0 * COMPILING_COST as f64 { Self::Compiled } else { self }
    }
}

/// A program with the memory that it needs.
pub struct Routine {
    program: Program,
    interpreter: Interpreter,
    native: Option<Native>,
    /// The instructions to interpret before compiling.
    allowance: i64,
    exchange: Vec<i64>,
    stores: Stores,
    _scratch: Vec<Vec<i64>>,
}

impl Routine {
    pub fn new(mut program: Program, backend: Backend) -> Self {
        let mut scratch: Vec<Vec<i64>> = program.scratch.iter().map(|&(_, words)| vec![0; words]).collect();
        let addresses = program
            .scratch
            .iter()
            .zip(&mut scratch)
            .map(|(&(reg, _), words)| (reg, address(words.as_mut_ptr())));
        program.constants.extend(addresses);
        Self {
            interpreter: Interpreter::new(&program),
            native: None,
            allowance: match backend {
                Backend::Adaptive => COMPILING_COST * (program.instructions.len() as i64 + 50),
                Backend::Interpreted => i64::MAX,
                Backend::Compiled => -1,
            },
            exchange: vec![0; program.exchange_words],
            stores: Stores::new(program.stores),
            _scratch: scratch,
            program,
        }
    }

    /// The arguments of the next run, and then its results.
    pub fn exchange(&mut self) -> &mut [i64] {
        &mut self.exchange
    }

    pub fn boxed(&self, number: usize) -> &Value {
        &self.stores.boxes[number]
    }

    /// The program's status, or `None` if the run was given up half way in order to compile. The caller then
    /// starts it again, and that happens only once.
    ///
    /// # Safety
    /// The arguments must lie within the bounds that the program was built for, and the arrays whose addresses
    /// it holds must be alive, of the sizes that it was built for, and otherwise unused.
    pub unsafe fn run(&mut self, rules: &Rules, budget: &Budget, client: Client) -> Result<Option<i64>> {
        if self.allowance < 0 {
            (self.native, self.allowance) = (Native::compile(&self.program), i64::MAX);
        }
        let mut host = Host {
            services: &self.program.services,
            exchange: &mut self.exchange[..],
            stores: &mut self.stores,
            rules,
            budget,
            meter: budget.meter(),
            client,
            stop: None,
        };
        // SAFETY: the caller vouches for its arrays, and the builder's bounds for all else.
        let status = unsafe {
            match &self.native {
                Some(native) => Some(native.run(&mut host)),
                None => self.interpreter.run(&self.program, &mut host, &mut self.allowance),
            }
        };
        host.stop.map_or(Ok(status), Err)
    }
}
