//! Lists the options of states.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::workshop::{DONE, ENDED, NOT_A_STATE, Workshop};
use crate::lower::{Choice, Game, Lowered, Lowering, Player, Target};
use crate::machine::{Reg, Routine, Service};

/// A player that hands each legal option, or each part of one, to a function.
pub struct EachOption<F>(pub F);

impl<F: FnMut(&mut Lowering, &[Reg]) -> Lowered> Player for EachOption<F> {
    fn choose(&mut self, lowering: &mut Lowering, choice: Choice) -> Lowered {
        let mut visit = |this: &mut Lowering, coordinates: &[Reg]| {
            this.branch_if_illegal(coordinates, choice.next)?;
            if this.code.is_reachable() { self.0(this, coordinates) } else { Ok(()) }
        };
        match choice.target {
            Target::Single(coordinates) => visit(lowering, &coordinates),
            Target::Parts(sum) => lowering.each_state(sum, &mut visit),
        }
    }
}

/// How a listing of options ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Listed {
    All,
    /// A `reach` line gives this lead.
    Ended(i64),
    /// It is no state, or the rules failed, or the visitor refused an option.
    Cut,
}

pub struct Options {
    game: Game,
    routine: Routine,
}

impl Options {
    pub fn new(workshop: &mut Workshop, budget: &Budget) -> Result<Option<Self>> {
        let game = workshop.game.clone();
        let routine = workshop.routine(workshop.backend, budget, |lowering| {
            lowering.repeats.runs = f64::MAX;
            let (coordinates, illegal) = (lowering.code.receive(&game.domain()), lowering.code.label());
            lowering.branch_if_not_a_state(&coordinates, illegal)?;
            lowering.endings(&coordinates, |this, leads| {
                let leads = leads.map(|lead| this.code.constant(lead));
                this.code.send(&leads);
                this.code.exit(ENDED);
                Ok(())
            })?;
            lowering.moves(
                &coordinates,
                &mut EachOption(|this: &mut Lowering, option: &[Reg]| {
                    this.code.serve(Service::Client(0), option, &[]);
                    Ok(())
                }),
            )?;
            lowering.code.exit(DONE);
            lowering.code.mark(illegal);
            lowering.code.exit(NOT_A_STATE);
            Ok(())
        })?;
        Ok(routine.map(|routine| Self { game, routine }))
    }

    /// Visits each option, perhaps more than once, for as long as the visitor returns true. The coordinates lie in the game's domain.
    pub fn list(
        &mut self,
        coordinates: &[i64],
        budget: &Budget,
        mut visit: impl FnMut(&[i64]) -> Result<bool>,
    ) -> Result<Listed> {
        let mut visited = 0;
        loop {
            let mut count = 0;
            self.routine.exchange()[..coordinates.len()].copy_from_slice(coordinates);
            let mut client = |_, words: &mut [i64]| {
                count += 1;
                if count <= visited { Ok(true) } else { visit(&words[..coordinates.len()]) }
            };
            // SAFETY: the routine holds no table, and the coordinates lie in the domain.
            return Ok(match unsafe { self.routine.run(&self.game.rules, budget, &mut client) }? {
                Some(DONE) => Listed::All,
                Some(ENDED) => Listed::Ended(self.routine.exchange()[coordinates[0] as usize]),
                Some(_) => Listed::Cut,
                None => {
                    visited = count;
                    continue;
                }
            });
        }
    }
}
