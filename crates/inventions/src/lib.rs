//! Seeds and invented games for property tests.
//!
//! A test draws the same cases every time, unless `BOUTON_SEED` names another series. `fuzz/random-games` runs
//! series after series.

use fastrand::Rng;

/// `any!(rng; "a {x}", "b")` is one of the formatted texts.
#[macro_export]
macro_rules! any {
    ($rng:expr; $($text:literal),+ $(,)?) => { $crate::any_of($rng, [$(format!($text)),+]) };
}

pub mod boards;
pub mod numbers;
pub mod puzzles;
pub mod shapes;
pub mod wasteful;

pub fn any_of<const N: usize>(rng: &mut Rng, choices: [String; N]) -> String {
    rng.choice(choices).expect("a choice")
}

/// The random numbers of one case.
pub fn seeded(case: u64) -> Rng {
    let series = std::env::var("BOUTON_SEED").map_or(0, |seed| seed.parse::<u32>().expect("a number"));
    Rng::with_seed(u64::from(series) << 32 | case)
}

/// Those of so many cases.
pub fn seeds(cases: u64) -> impl Iterator<Item = Rng> {
    (0..cases).map(seeded)
}
