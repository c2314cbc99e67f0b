//! The instructions that rules and questions are lowered to: a register machine on 64-bit integers.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Layout, Service};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// Arithmetic that wraps. Shifts take their count modulo 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    /// Of a natural number by a positive one.
    Quotient,
    /// Of a natural number by a positive one.
    Remainder,
    Min,
    Max,
    /// With the negative numbers, in their order, after all the others.
    UnsignedMin,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Fills with zeros.
    ShiftRight,
    /// Fills with the sign.
    Halve,
}

impl Op {
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Quotient => a.checked_div(b).unwrap_or(0),
            Self::Remainder => a.checked_rem(b).unwrap_or(0),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::UnsignedMin => (a as u64).min(b as u64) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Self::Halve => a.wrapping_shr(b as u32),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Equal,
    NotEqual,
    Less,
    AtMost,
    /// `0 <= a < b`, for a natural `b`.
    Within,
    NotWithin,
}

/// A comparison of two registers.
#[derive(Clone, Copy, Debug)]
pub struct Condition(pub Reg, pub Test, pub Reg);

impl Test {
    #[inline]
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Within => (a as u64) < b as u64,
            Self::NotWithin => a as u64 >= b as u64,
        }
    }
}

impl Condition {
    /// This condition if `sense`, else its opposite.
    pub fn is(self, sense: bool) -> Self {
        let Self(a, test, b) = self;
        match test {
            _ if sense => self,
            Test::Equal => Self(a, Test::NotEqual, b),
            Test::NotEqual => Self(a, Test::Equal, b),
            Test::Less => Self(b, Test::AtMost, a),
            Test::AtMost => Self(b, Test::Less, a),
            Test::Within => Self(a, Test::NotWithin, b),
            Test::NotWithin => Self(a, Test::Within, b),
        }
    }
}

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    U8,
    U16,
    U32,
    I16,
    I32,
    I64,
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 => 4,
            Self::I64 => 8,
        }
    }
}

/// An array in memory. Whoever emits a load or a store has shown that the index lies within it.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub address: Reg,
    pub width: Width,
}

/// A function of numbers. It returns [`REFUSED`] for an error or an overflow.
pub type Function = extern "C" fn(i64, i64) -> i64;
pub const REFUSED: i64 = i64::MIN;

/// The first register of an instruction is the one that it sets.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy(Reg, Reg),
    Binary(Reg, Op, Reg, Reg),
    /// A sum, difference or product that jumps if it overflows.
    Checked(Reg, Op, Reg, Reg, Label),
    TrailingZeros(Reg, Reg),
    /// Of a natural number below 2^52, for which the floating-point root rounds down exactly.
    SquareRoot(Reg, Reg),
    Select(Reg, Condition, Reg, Reg),
    Call(Reg, Function, Reg, Reg),
    Load(Reg, Array, Reg),
    Store {
        array: Array,
        index: Reg,
        value: Reg,
    },
    Mark(Label),
    Jump(Label),
    Branch(Condition, Label),
    /// Asks the host for a service, and jumps if it is refused. The run ends if the host stops it.
    Serve(u32, Label),
    /// Accounts for steps of work, so that the budget is checked in time.
    Spend(Reg),
    Return(Reg),
}

/// The register that holds the address of the words through which a program and its host talk.
pub const EXCHANGE: Reg = Reg(0);

#[derive(Clone, Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
    /// Whether each label is seldom reached.
    pub cold: Vec<bool>,
    pub constants: Vec<(Reg, i64)>,
    /// The registers that may be set in several places.
    pub variables: FxHashSet<Reg>,
    /// Registers that hold the address of this many words, which start as zeros and last between runs.
    pub scratch: Vec<(Reg, usize)>,
    pub exchange_words: usize,
    pub services: Vec<Service>,
    /// How many buffers and boxes the services use.
    pub stores: usize,
    /// The constant data whose addresses the instructions hold.
    pub layouts: Vec<Arc<Layout>>,
}
