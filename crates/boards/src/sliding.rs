//! Coins that slide one way along a strip, each to an empty square.
//!
//! If none may pass another, pair them off from the last. A move then lowers or raises just one gap within a pair, so the
//! game is the sum of those gaps (de Bruijn's Silver Dollar game). If they may jump to any square it is Welter's game,
//! whose function is in Conway's "On Numbers and Games", chapter 13.

use bouton_budget::Budget;
use bouton_solve::Measure;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::crew::Searched;
use crate::program::{Program, WIDEST, Wide};
use crate::solver::{Method, by_nimber};

pub struct Sliding {
    /// Their bits, from the end that the coins move towards.
    squares: Vec<usize>,
    /// The longest slide, unless coins may jump.
    reach: Option<usize>,
}

impl Sliding {
    /// The program must be one of normal play.
    pub fn of(program: &Program<WIDEST>) -> Option<Self> {
        let strip = program.actions.iter().fold(Wide::NONE, |strip, action| strip | action.support());
        let (mut slides, mut are_blocked, mut are_free) = (FxHashSet::default(), true, true);
        let mut squares = strip.iter().collect_vec();
        for action in &program.actions {
            let changed = action.turned()?;
            let from = action.guard.need.iter().exactly_one().ok().filter(|&from| changed.has(from))?;
            let to = (changed - action.guard.need).iter().exactly_one().ok()?;
            let [from, to] = [from, to].map(|bit| squares.partition_point(|&square| square < bit));
            let passed: Wide = squares[from.min(to)..=from.max(to)].iter().copied().collect();
            are_blocked &= action.guard.reads() == passed;
            are_free &= action.guard.reads() == changed;
            slides.insert((from, to));
        }
        let reach = slides.iter().map(|(from, to)| from.abs_diff(*to)).max()?;
        if slides.iter().map(|(from, to)| from < to).all_equal_value().ok()? {
            squares.reverse();
        }
        let are_all = slides.len() == (1..=reach).map(|length| squares.len() - length).sum();
        let is_welters = are_free && reach + 1 == squares.len();
        (are_all && (are_blocked || is_welters))
            .then(|| Self { squares, reach: are_blocked.then_some(reach) })
    }
}

impl Method for Sliding {
    fn value(&mut self, measure: Measure, board: Wide, _: &Budget) -> Searched<i32> {
        let coins = self.squares.iter().positions(|&square| board.has(square)).collect_vec();
        let nimber = match self.reach {
            Some(reach) => coins.rchunks(2).fold(0, |sum, pair| {
                let gap = if let [low, high] = pair { high - low - 1 } else { pair[0] };
                sum ^ (gap % (reach + 1))
            }),
            None => {
                let mates = coins.iter().array_combinations().map(|[a, b]| (a ^ b) ^ ((a ^ b) - 1));
                mates.chain(coins.iter().copied()).fold(0, |sum, term| sum ^ term)
            }
        };
        Ok(by_nimber(measure, nimber as i32))
    }

    fn describe(&self) -> &'static str {
        match self.reach {
            Some(_) => "the gaps within pairs of coins, since they slide one way and never pass",
            None => "Welter's function, since coins move one way to any empty square",
        }
    }
}
