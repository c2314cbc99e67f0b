//! Coin-turning games: a move turns one head to a tail, and with it some coins on one side, whichever way up they are.
//!
//! Turning a head is as good as adding a second one in its place, since the two cancel. So a position is the sum of its
//! heads, and a move from one head leaves the sum of the other coins that it turns.

use bouton_budget::Budget;
use bouton_solve::Measure;
use itertools::Itertools;

use crate::crew::Searched;
use crate::program::{Cube, Program, WIDEST, Wide};
use crate::runs::least_excluded;
use crate::solver::{Method, by_nimber};

pub struct Turning {
    /// The coins that are heads when set, and those that are heads when clear.
    heads: Cube<WIDEST>,
    /// The Grundy value of each coin as a lone head.
    values: Vec<u16>,
}

/// Whether the guards are cases that together ask only that one coin be a given way up.
fn are_cases_of(guards: &[Cube<WIDEST>], head: Cube<WIDEST>) -> bool {
    let are_apart = |[one, other]: [&Cube<WIDEST>; 2]| {
        !((one.need & other.forbid) | (one.forbid & other.need)).is_empty()
    };
    let share = |guard: &Cube<WIDEST>| (1u128 << 64).checked_shr(guard.reads().len() as u32).unwrap_or(0);
    guards.iter().all(|guard| head.need.is_within(guard.need) && head.forbid.is_within(guard.forbid))
        && guards.iter().map(share).sum::<u128>() == 1 << 63
        && guards.iter().array_combinations().all(are_apart)
}

impl Turning {
    /// The program must be one of normal play.
    pub fn of(program: &Program<WIDEST>) -> Option<Self> {
        let moves = program.actions.iter().map(|action| {
            action
                .turned()
                .filter(|turned| action.guard.reads().is_within(*turned))
                .map(|turned| (turned, action.guard))
        });
        let moves = moves.collect::<Option<Vec<_>>>()?.into_iter().into_group_map();
        [true, false].into_iter().find_map(|is_head_last| {
            let mut by_head = vec![Vec::new(); program.bits];
            let mut heads = Cube::<WIDEST>::default();
            for (turned, guards) in &moves {
                let coin = if is_head_last { turned.iter().last() } else { turned.first() }?;
                let head = Cube {
                    need: guards[0].need & Wide::only(coin),
                    forbid: guards[0].forbid & Wide::only(coin),
                };
                heads = Cube { need: heads.need | head.need, forbid: heads.forbid | head.forbid };
                by_head[coin].push(*turned - Wide::only(coin));
                (head.reads().has(coin) && are_cases_of(guards, head)).then_some(())?;
            }
            let (mut values, mut seen) = (vec![0; program.bits], Vec::new());
            for step in 0..program.bits {
                let coin = if is_head_last { step } else { program.bits - 1 - step };
                values[coin] =
                    least_excluded(by_head[coin].iter().map(|others| nim_sum(&values, *others)), &mut seen);
            }
            (heads.need & heads.forbid).is_empty().then_some(Self { heads, values })
        })
    }
}

fn nim_sum(values: &[u16], coins: Wide) -> u16 {
    coins.iter().fold(0, |sum, coin| sum ^ values[coin])
}

impl Method for Turning {
    fn value(&mut self, measure: Measure, board: Wide, _: &Budget) -> Searched<i32> {
        Ok(by_nimber(measure, nim_sum(&self.values, self.heads.met(board)).into()))
    }

    fn describe(&self) -> &'static str {
        "the values of single heads, since moves turn coins"
    }
}
