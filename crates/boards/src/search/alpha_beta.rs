//! Outcomes, depths and scores by null-window search, with a lower and an upper bound in the table.
//!
//! Every bound is derived from those of options, down to endings, so it is right even where play can loop.
//! A search that enters a loop stays in it, and is given up as too deep.

use std::sync::Mutex;

use bouton_budget::Budget;
use bouton_rules::Outcome;
use bouton_transposition::{Bits, Table, vectorized};

use super::player::Player;
use crate::crew::{self, Abort, Agenda, Member, Searched, Searcher};

/// A win in n moves is worth this less n. No value is further from 0.
const AT_ONCE: i32 = 30_000;
/// Further from the root, threads do not mark positions.
const MARKED_PLIES: usize = 14;
/// Threads pool their histories this often. Otherwise each learns refutations of its own, and the table holds fewer of them.
const POSITIONS_BETWEEN_POOLINGS: u64 = 256;

/// What is maximised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Outcome,
    Haste,
    Points,
}

impl Aim {
    #[inline(always)]
    fn of_ending(self, outcome: Outcome) -> i32 {
        (outcome as i32 - 1) * if self == Self::Haste { AT_ONCE } else { 1 }
    }

    /// What holds of any board that is not an ending.
    #[inline(always)]
    fn widest(self) -> Bounds {
        let most = if self == Self::Outcome { 1 } else { AT_ONCE };
        Bounds { lower: -most, upper: most }
    }
}

#[derive(Clone, Copy)]
struct Bounds {
    lower: i32,
    upper: i32,
}

impl Bounds {
    #[inline(always)]
    fn unpack(bits: u32) -> Self {
        Self { lower: (bits as i16).into(), upper: bits.cast_signed() >> 16 }
    }

    #[inline(always)]
    fn pack(self) -> u32 {
        u32::from(self.lower as u16) | self.upper.cast_unsigned() << 16
    }

    /// The bound that says on which side of `target` the value is, if one does.
    #[inline(always)]
    fn decide(self, target: i32) -> Option<i32> {
        if self.lower >= target { Some(self.lower) } else { (self.upper < target).then_some(self.upper) }
    }
}

#[derive(Clone, Copy)]
struct Choice<const W: usize> {
    board: Bits<W>,
    action: u32,
    points: i32,
    again: bool,
    promise: i64,
}

impl<const W: usize> Choice<W> {
    /// What the mover gets if the option has this value.
    #[inline(always)]
    fn worth(&self, value: i32, aim: Aim) -> i32 {
        let own = if self.again { value } else { -value };
        own + if aim == Aim::Haste { -own.signum() } else { self.points }
    }

    /// The target for the option that tells whether the choice is worth `target`.
    #[inline(always)]
    fn target(&self, target: i32, aim: Aim) -> i32 {
        let own = target + if aim == Aim::Haste { target.signum() } else { -self.points };
        if self.again { own } else { 1 - own }
    }
}

/// The value of a board: for [`Aim::Haste`], the number of moves.
pub fn value<const W: usize>(
    player: &Player<W>,
    aim: Aim,
    board: Bits<W>,
    table: &mut [Table; 1],
    budget: &Budget,
) -> Searched<i32> {
    let history = || vec![[0; 2]; player.program.actions.len()];
    let pool = &(budget.threads() > 1).then(|| Mutex::new(history()));
    let value = match player.ending(board)? {
        Some(outcome) => aim.of_ending(outcome),
        None => crew::run(table, budget, |[table], member| {
            Search { player, aim, table, member, history: history(), pool, choices: Vec::new() }
                .narrow(player.symmetries.least(board))
        })?,
    };
    Ok(if aim == Aim::Haste && value != 0 { AT_ONCE - value.abs() } else { value })
}

struct Search<'a, 'b, const W: usize> {
    player: &'b Player<W>,
    aim: Aim,
    table: &'b mut Table,
    member: Member<'a>,
    /// For each action, how often it has been tried and how often it reached the target.
    history: Vec<[u32; 2]>,
    pool: &'b Option<Mutex<Vec<[u32; 2]>>>,
    choices: Vec<Choice<W>>,
}

impl<'a, const W: usize> Searcher<'a> for Search<'a, '_, W> {
    fn member(&mut self) -> &mut Member<'a> {
        &mut self.member
    }
}

impl<const W: usize> Search<'_, '_, W> {
    fn narrow(&mut self, board: Bits<W>) -> Searched<i32> {
        let (mut bounds, mut guess, mut reach) = (self.bounds(board), 1, 0);
        while bounds.lower < bounds.upper {
            // Short wins and losses are the cheap ones to rule out, so the horizon recedes a little at a time.
            if self.aim == Aim::Haste {
                let (win, loss) = (AT_ONCE - bounds.upper, bounds.lower + AT_ONCE);
                reach = win.min(loss).max(reach) + 1 + reach / 16;
                guess = if bounds.lower > 0 || bounds.upper > 0 && win <= loss {
                    bounds.upper - reach / 16
                } else {
                    bounds.lower + 1 + reach / 16
                };
            }
            let target = guess.clamp(bounds.lower + 1, bounds.upper);
            guess = self.bound(board, target)?;
            *if guess >= target { &mut bounds.lower } else { &mut bounds.upper } = guess;
        }
        Ok(bounds.lower)
    }

    #[cold]
    fn pool_history(&mut self) {
        let Some(Ok(mut pool)) = self.pool.as_ref().map(Mutex::try_lock) else { return };
        for (own, all) in self.history.as_flattened_mut().iter_mut().zip(pool.as_flattened_mut()) {
            *own = (*own + *all).div_ceil(2);
            *all = *own;
        }
    }

    #[inline(always)]
    fn bounds(&self, board: Bits<W>) -> Bounds {
        self.table.get(&board.0).map_or(self.aim.widest(), Bounds::unpack)
    }

    /// A lower bound on the value that is at least `target`, or an upper bound that is less.
    fn bound(&mut self, board: Bits<W>, target: i32) -> Searched<i32> {
        vectorized(
            #[inline(always)]
            || {
                let mut bounds = self.bounds(board);
                if let Some(bound) = bounds.decide(target) {
                    return Ok(bound);
                }
                self.member.expand()?;
                if self.member.positions.is_multiple_of(POSITIONS_BETWEEN_POOLINGS) {
                    self.pool_history();
                }
                let (first, began) = (self.choices.len(), self.member.positions);
                let bound = self.best_choice(board, target);
                self.choices.truncate(first);
                let bound = bound?;
                if self.aim == Aim::Points && bound.abs() > AT_ONCE / 2 {
                    return Err(Abort::TooLarge);
                }
                *if bound >= target { &mut bounds.lower } else { &mut bounds.upper } = bound;
                self.table.put(&board.0, bounds.pack(), self.member.positions - began, self.member.budget);
                Ok(bound)
            },
        )
    }

    #[inline(always)]
    fn best_choice(&mut self, board: Bits<W>, target: i32) -> Searched<i32> {
        let (player, aim, first) = (self.player, self.aim, self.choices.len());
        player.each_move(
            board,
            #[inline(always)]
            |index, action, board| {
                self.choices.push(Choice {
                    board,
                    action: index as u32,
                    points: action.points,
                    again: action.again,
                    promise: 0,
                });
            },
        );
        if self.choices.len() == first {
            return Ok(aim.of_ending(player.program.stuck));
        }
        // Endings are looked at first, then the table, and only then is any option searched.
        let (mut best, mut open) = (i32::MIN, first);
        for at in first..self.choices.len() {
            let mut choice = self.choices[at];
            if let Some(outcome) = player.ending(choice.board)? {
                best = best.max(choice.worth(aim.of_ending(outcome), aim));
            } else {
                choice.board = player.symmetries.least(choice.board);
                self.table.prefetch(&choice.board.0);
                self.choices[open] = choice;
                open += 1;
            }
            if best >= target {
                return Ok(best);
            }
        }
        let (listed, mut open) = (open, first);
        for at in first..listed {
            let mut choice = self.choices[at];
            if let Some(bound) = self.bounds(choice.board).decide(choice.target(target, aim)) {
                best = best.max(choice.worth(bound, aim));
            } else {
                let [tries, successes] = self.history[choice.action as usize].map(u64::from);
                choice.promise =
                    (i64::from(choice.points) << 20) + (((successes + 1) << 20) / (tries + 2)) as i64;
                self.choices[open] = choice;
                open += 1;
            }
            if best >= target {
                return Ok(best);
            }
        }
        self.choices[first..open].sort_unstable_by_key(|choice| -choice.promise);
        let (mut agenda, is_marked) = (Agenda::new(first..open), self.member.plies() < MARKED_PLIES);
        while let Some((at, mark)) = agenda.next(&self.member, |at| {
            self.member.mark(is_marked, (self.choices[at].board, self.choices[at].target(target, aim)))
        }) {
            let choice = self.choices[at];
            let bound = self.descend(mark, |this| this.bound(choice.board, choice.target(target, aim)))?;
            best = best.max(choice.worth(bound, aim));
            let [tries, successes] = &mut self.history[choice.action as usize];
            (*tries, *successes) = (*tries + 1, *successes + u32::from(best >= target));
            if *tries == 1 << 12 {
                (*tries, *successes) = (*tries / 2, *successes / 2);
            }
            if best >= target {
                break;
            }
        }
        Ok(best)
    }
}
