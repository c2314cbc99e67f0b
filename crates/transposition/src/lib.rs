//! What searches on boards share: bit boards, a transposition table, and a team of threads.

mod bits;
mod slots;
mod table;
mod team;
mod vector;

pub use bits::Bits;
pub use table::Table;
pub use team::{Marks, first_to_finish, shared_out};
pub use vector::vectorized;
