//! What the kernels do to a block of heaps at once.
//!
//! The loops here run over arrays of fixed length, and [`Vectors::run`] compiles each for every
//! instruction set, so one source serves AVX-512, AVX2, NEON and WebAssembly.

mod instructions;
mod row;
mod sets;
mod splits;

use pulp::{Arch, Simd, WithSimd};
pub use row::{Lanes, Row};
pub use sets::{Partner, Sets, pack};
pub use splits::scattered;

/// The heaps in a block: one bit each in the widest vector.
pub const BLOCK: usize = 512;

/// The instruction set that the kernels use.
#[derive(Clone, Copy, Debug)]
pub struct Vectors(Arch);

impl Default for Vectors {
    fn default() -> Self {
        Self(bouton_budget::vectors())
    }
}

impl Vectors {
    /// Runs `work` with these instructions. Only what is inlined into it gains by them.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.dispatch(work)
    }

    /// How many 64-bit words a vector holds.
    pub fn words(self) -> usize {
        struct Words;
        impl WithSimd for Words {
            type Output = usize;
            fn with_simd<S: Simd>(self, _: S) -> usize {
                S::U64_LANES
            }
        }
        self.0.dispatch(Words)
    }

    /// Every instruction set that this processor has.
    #[cfg(test)]
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let between = pulp::x86::V3::try_new().map(Arch::V3);
        #[cfg(not(target_arch = "x86_64"))]
        let between = None;
        [Some(Arch::Scalar), between, Some(Arch::new())].into_iter().flatten().map(Self).collect()
    }
}
