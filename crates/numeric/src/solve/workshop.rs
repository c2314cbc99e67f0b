//! Makes the routines of one game.

use bouton_budget::Budget;
use bouton_rules::Result;

use crate::lower::{Constants, Game, Lowered, Lowering};
use crate::machine::{Backend, Routine};

/// What a routine returns.
pub const DONE: i64 = 0;
/// An error in the rules, an overflow, or an option that is not known.
pub const FAILED: i64 = 1;
/// A code does not fit the form.
pub const TOO_WIDE: i64 = 2;
pub const NOT_A_STATE: i64 = 3;
/// A `reach` line ends the game.
pub const ENDED: i64 = 4;

pub struct Workshop {
    pub game: Game,
    pub backend: Backend,
    constants: Constants,
}

impl Workshop {
    pub fn new(game: Game, backend: Backend) -> Self {
        Self { game, backend, constants: Constants::with_memories() }
    }

    /// `None` if the rules have no lowering.
    pub fn lower<T>(
        &mut self,
        budget: &Budget,
        write: impl FnOnce(Lowering) -> Lowered<T>,
    ) -> Result<Option<T>> {
        let written = write(Lowering::new(&self.game.rules, &mut self.constants, budget));
        // A spent budget makes constants fail, and so the code needlessly slow.
        budget.check()?;
        Ok(written.ok())
    }

    /// The routine that does what `write` says, and then returns [`DONE`].
    pub fn routine(
        &mut self,
        backend: Backend,
        budget: &Budget,
        write: impl FnOnce(&mut Lowering) -> Lowered,
    ) -> Result<Option<Routine>> {
        self.lower(budget, |mut lowering| {
            write(&mut lowering)?;
            lowering.code.exit(DONE);
            Ok(Routine::new(lowering.code.finish(FAILED), backend))
        })
    }
}
