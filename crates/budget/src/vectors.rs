//! The vector instructions that kernels may use.

use pulp::Arch;

/// The widest vectors that the processor has. `BOUTON_VECTORS=scalar` or `avx2` asks for narrower ones, so that one
/// machine can test the code of each width.
#[inline]
pub fn vectors() -> Arch {
    #[cfg(target_arch = "x86_64")]
    {
        static CHOSEN: std::sync::LazyLock<Arch> =
            std::sync::LazyLock::new(|| match std::env::var("BOUTON_VECTORS").as_deref() {
                Ok("scalar") => Arch::Scalar,
                Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
                _ => Arch::new(),
            });
        *CHOSEN
    }
    #[cfg(not(target_arch = "x86_64"))]
    Arch::new()
}
