//! Periods: [`verify`] and [`arithmetic`] hold the theorems, and [`search`] only proposes claims to them.

mod arithmetic;
mod compare;
#[cfg(test)]
mod false_claims;
pub mod period;
mod recurrence;
pub mod search;
mod stream;
pub mod verify;
