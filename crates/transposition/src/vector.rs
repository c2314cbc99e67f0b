//! Chooses the processor's instructions when the program runs.

/// Runs `work` compiled for the widest vectors that the processor has, and its bit counts.
///
/// Only what is inlined gains, so `work` and all that it calls are `#[inline(always)]`. The bound
/// here matters: a closure that is also `FnMut` would be called through a shim that is not inlined.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "wasm32")]
    return work();
    #[cfg(not(target_arch = "wasm32"))]
    bouton_budget::vectors().dispatch(work)
}
