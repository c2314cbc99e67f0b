//! Games in which both players mark cells alike, and whoever completes a goal of up to three cells wins.
//!
//! A player who cannot win at once must not leave a goal one cell short, or the other completes it. So two cells of one
//! goal rule each other out, and the game is won just when normal play with those conflicts is. The same goes for goals
//! of up to two cells whose completion loses.

use bouton_budget::Budget;
use bouton_rules::Outcome;
use bouton_solve::Measure;
use itertools::Itertools;

use crate::crew::Searched;
use crate::program::{Action, Cube, Program, WIDEST, Wide};
use crate::solver::{Method, Solver, lead};

pub struct Threats {
    /// The cells that are unmarked when set, and those that are unmarked when clear.
    unmarked: Cube<WIDEST>,
    /// Whether completing a goal wins.
    wins: bool,
    goals: Vec<Wide>,
    /// The game of the moves that do not lose at once.
    safe: Box<Solver>,
}

impl Threats {
    pub fn of(program: &Program<WIDEST>, budget: &Budget) -> Option<Self> {
        let unmarked = program.read().filter(|read| (read.need & read.forbid).is_empty())?;
        let marks_one = |action: &Action<WIDEST>| {
            let Cube { need, forbid } = action.guard;
            let is_flipped = action.outcome() == Cube { need: forbid, forbid: need };
            is_flipped && !action.again && action.writes() == need | forbid && action.writes().len() == 1
        };
        let ([halt], Outcome::Loses) = (&program.halts[..], program.stuck) else { return None };
        let wins = halt.outcome.filter(|outcome| *outcome != Outcome::Draws)? == Outcome::Loses;
        let goal = |Cube { need, forbid }: Cube<WIDEST>| {
            let is_marked = need.is_within(unmarked.forbid) && forbid.is_within(unmarked.need);
            Some(need | forbid).filter(|cells| is_marked && cells.len() <= 2 + usize::from(wins))
        };
        let goals: Vec<_> = halt.cubes()?.into_iter().map(goal).collect::<Option<_>>()?;
        let safe = |action: &Action<WIDEST>| {
            let own = goals.iter().copied().filter(|cells| action.writes().is_within(*cells));
            let mut rivals = own.map(|cells| (cells.len() > 1 + usize::from(wins)).then_some(cells));
            let rivals = rivals.fold_options(action.writes(), |all, cells| all | cells)?;
            Some(Action {
                guard: Cube { need: rivals & unmarked.need, forbid: rivals & unmarked.forbid },
                ..action.clone()
            })
        };
        let actions = program.actions.iter().filter_map(safe).collect();
        let safe = Program { bits: program.bits, actions, halts: Vec::new(), stuck: Outcome::Loses };
        program.actions.iter().all(marks_one).then(|| Self {
            unmarked,
            wins,
            goals,
            safe: Solver::new(safe, budget).into(),
        })
    }
}

impl Method for Threats {
    fn value(&mut self, _: Measure, board: Wide, budget: &Budget) -> Searched<i32> {
        let unmarked = self.unmarked.met(board);
        match self.goals.iter().map(|cells| (*cells & unmarked).len()).min() {
            Some(0) => Ok(lead(!self.wins)),
            Some(1) if self.wins => Ok(lead(true)),
            _ => self.safe.value(Measure::Outcome, board, budget),
        }
    }

    fn describe(&self) -> &'static str {
        "normal play of the moves that leave no threat, since whoever leaves one loses"
    }
}
