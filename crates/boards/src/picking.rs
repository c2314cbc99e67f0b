//! Games that are `pick` games in other words: players mark free cells in turn, until one has all of a goal.
//!
//! Each cell has bits of its own, and three patterns of them: free, and marked by either player. Play never leaves the
//! boards that are made of those patterns, so the halts need only mean goals and a full board there. A goal of just one
//! player is given a further item, which that player holds from the start.

use bouton_budget::Budget;
use bouton_pick::{Game, Position, Solver};
use bouton_rules::Outcome;
use bouton_solve::Measure;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::crew::Searched;
use crate::program::{Action, Cube, Halt, Program, Test, WIDEST, Wide};

/// What a cell holds is the number of the player who marked it, or this.
const FREE: usize = 2;
/// Some of the things that a cell can hold, a bit for each.
type Contents = u8;
const MARKED: Contents = 0b011;
const ANYTHING: Contents = 0b111;

type Goals = IndexSet<Vec<usize>, FxBuildHasher>;

pub struct Picking {
    coding: Coding,
    halts: Vec<Halt<WIDEST>>,
    game: Game,
    solver: Option<Box<dyn Solver>>,
}

struct Coding {
    /// The bit that is the number of the player to move.
    turn: Wide,
    cells: Vec<Wide>,
    /// The boards on which all cells hold the same.
    uniform: [Wide; 3],
}

impl Coding {
    fn of(program: &Program<WIDEST>) -> Option<Self> {
        let turn =
            program.actions.iter().map(Action::flips).reduce(|a, b| a & b).filter(|bits| bits.len() == 1)?;
        let (mut pairs, mut free) = (IndexMap::<_, [Option<_>; 2], FxBuildHasher>::default(), Wide::NONE);
        for action in &program.actions {
            let Cube { need, forbid } = action.guard;
            let is_fixed =
                action.proviso.is_none() && action.carries.is_empty() && action.computed.is_empty();
            let pair = pairs.entry(Cube { need: need - turn, forbid: forbid - turn }).or_default();
            let is_new = pair[usize::from(turn.is_within(need))].replace(action).is_none();
            (is_fixed && is_new && !action.again && turn.is_within(need | forbid)).then_some(())?;
            free |= (need | (action.outcome().forbid - forbid)) - turn;
        }
        let (mut cells, mut taken, mut uniform) = (Vec::new(), Wide::NONE, [free; 3]);
        for (guard, pair) in pairs {
            let pair = [pair[0]?, pair[1]?];
            let cell = (pair[0].support() | pair[1].support()) - turn;
            for (board, action) in uniform.iter_mut().zip(pair) {
                *board = action.play(*board) - turn;
            }
            let needs_free = uniform.map(|board| guard.holds(board)) == [false, false, true];
            (needs_free && (cell & taken).is_empty()).then_some(())?;
            taken |= cell;
            cells.push(cell);
        }
        let reads =
            program.halts.iter().fold(Wide::NONE, |all, halt| all | halt.guard.reads() | halt.test.reads());
        reads.is_within(taken | turn).then_some(Self { turn, cells, uniform })
    }

    /// What each cell may hold where a cube holds. `None` if that is nowhere on this player's turn.
    fn contents(&self, cube: &Cube<WIDEST>, mover: usize) -> Option<Vec<Contents>> {
        let unmet = self.uniform.map(|board| cube.reads() - cube.met(board | self.turn.when(mover == 1)));
        let own =
            |cell: Wide| (0..3).map(|held| Contents::from((unmet[held] & cell).is_empty()) << held).sum();
        let all = self.cells.iter().map(|&cell| own(cell)).collect_vec();
        (own(self.turn) != 0 && !all.contains(&0)).then_some(all)
    }

    /// Whether a test surely has this truth on all the boards whose cells hold what is `allowed`.
    fn always(&self, test: &Test<WIDEST>, truth: bool, allowed: &[Contents], mover: usize) -> bool {
        let any = truth != test.negated;
        let cube = |cube| match self.contents(cube, mover) {
            Some(own) if any => own.iter().zip(allowed).all(|(own, allowed)| allowed & !own == 0),
            Some(own) => own.iter().zip(allowed).any(|(own, allowed)| allowed & own == 0),
            None => !any,
        };
        let nested = test.nested.iter().map(|test| self.always(test, any, allowed, mover));
        let mut parts =
            test.cubes.iter().map(cube).chain(nested).chain([self.ends(test, any, allowed, mover)]);
        if any { parts.any(|is_sure| is_sure) } else { parts.all(|is_sure| is_sure) }
    }

    /// As [`Self::always`], of a test's diagram. A walk recalls only what it has learnt of the last cell that it read.
    fn ends(&self, test: &Test<WIDEST>, truth: bool, allowed: &[Contents], mover: usize) -> bool {
        let root = if test.diagram.is_empty() { 0 } else { test.diagram.len() + 1 };
        let (mut pending, mut seen) = (vec![(root, None, FREE)], FxHashSet::default());
        while let Some((at, last, held)) = pending.pop() {
            let Some(branch) = at.checked_sub(2).map(|node| test.diagram[node]) else {
                if (at == 1) != truth {
                    return false;
                }
                continue;
            };
            let cell = self.cells.iter().position(|cell| cell.has(branch.bit as usize));
            let contents = cell.filter(|_| cell != last).map_or(1 << held, |cell| allowed[cell]);
            for held in (0..3).filter(|held| contents >> held & 1 == 1) {
                let is_set = (self.uniform[held] | self.turn.when(mover == 1)).has(branch.bit as usize);
                let next = (branch.targets[usize::from(is_set)] as usize, cell, held);
                pending.extend(seen.insert(next).then_some(next));
            }
        }
        true
    }

    /// Whether a halt holds just where no cell is free, on this player's turn.
    fn is_full(&self, halt: &Halt<WIDEST>, mover: usize) -> bool {
        let guard = Test { cubes: vec![halt.guard], ..Test::default() };
        let (tests, count) = ([&guard, &halt.test], self.cells.len());
        let fails_for = |free| {
            let allowed =
                (0..count).map(|cell| if cell == free { 1 << FREE } else { ANYTHING }).collect_vec();
            tests.iter().any(|test| self.always(test, false, &allowed, mover))
        };
        tests.iter().all(|test| self.always(test, true, &vec![MARKED; count], mover))
            && (0..count).all(fails_for)
    }

    /// Each player's goals that end play on this one's turn, if a full board is a draw otherwise.
    /// It adds to `results` what the other's goals mean for the mover.
    fn goals(&self, halts: &[Halt<WIDEST>], mover: usize, results: &mut Vec<Outcome>) -> Option<[Goals; 2]> {
        let mut goals = [Goals::default(), Goals::default()];
        let mut halts = halts.iter().filter(|halt| self.contents(&halt.guard, mover).is_some()).collect_vec();
        halts.pop().filter(|last| last.outcome == Some(Outcome::Draws) && self.is_full(last, mover))?;
        for halt in halts {
            let outcome = halt.outcome.filter(|outcome| *outcome != Outcome::Draws)?;
            for contents in halt.cubes()?.iter().filter_map(|cube| self.contents(cube, mover)) {
                let goal = contents.iter().positions(|&own| own != ANYTHING).collect_vec();
                let own = goal.iter().map(|&cell| contents[cell]).all_equal_value().ok()?;
                let player = (0..2).find(|player| own == 1 << player)?;
                results.extend((player != mover).then_some(outcome));
                goals[player].insert(goal);
            }
        }
        Some(goals)
    }
}

impl Picking {
    pub fn of(program: &Program<WIDEST>) -> Option<Self> {
        let (coding, mut results) = (Coding::of(program).filter(|_| !program.is_scoring())?, Vec::new());
        let [early_first, second] = coding.goals(&program.halts, 0, &mut results)?;
        let [first, early_second] = coding.goals(&program.halts, 1, &mut results)?;
        // What would end play on a player's own turn has then ended it a move before.
        (early_first.is_subset(&first) && early_second.is_subset(&second)).then_some(())?;
        let (misere, cells) =
            (results.into_iter().all_equal_value().ok()? == Outcome::Wins, coding.cells.len());
        let mut goals = first.intersection(&second).cloned().collect_vec();
        for (own, other, item) in [(&first, &second, cells), (&second, &first, cells + 1)] {
            goals.extend(own.difference(other).map(|goal| [&goal[..], &[item]].concat()));
        }
        let game = Game { items: if first == second { cells } else { cells + 2 }, goals, misere };
        Some(Self { coding, halts: program.halts.clone(), game, solver: None })
    }

    fn position(&self, board: Wide) -> Option<Position> {
        let Coding { turn, cells, uniform } = &self.coding;
        let mut held = [0, 1].map(|player| Vec::from_iter((cells.len() + player..self.game.items).take(1)));
        for (item, &cell) in cells.iter().enumerate() {
            let contents = uniform.iter().position(|&all| ((all ^ board) & cell).is_empty())?;
            held.get_mut(contents).into_iter().for_each(|items| items.push(item));
        }
        held.rotate_left(usize::from(turn.is_within(board)));
        let [mine, theirs] = held;
        let has_ended = self.halts.iter().any(|halt| halt.guard.holds(board) && halt.test.holds(board));
        (!has_ended).then_some(Position { mine, theirs })
    }

    /// An outcome or a depth, unless play has ended or some cell holds what no move puts there.
    pub fn value(&mut self, measure: Measure, board: Wide, budget: &Budget) -> Searched<Option<i32>> {
        let Some(position) = self.position(board) else { return Ok(None) };
        let solver = match &mut self.solver {
            Some(solver) => solver,
            none => none.insert(self.game.clone().solver(budget)?),
        };
        Ok(match measure {
            Measure::Outcome => solver.outcome(&position, budget)?.lead().to_i64().map(|lead| lead as i32),
            Measure::Depth => solver.depth(&position, budget)?.map(i32::from),
            Measure::Grundy | Measure::Score => None,
        })
    }
}
