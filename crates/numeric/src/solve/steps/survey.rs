//! The one pass over a table that writes down every state's moves as bits.
//!
//! Along a row of the table the rules mostly do the same from one state to the next, and then a whole stretch of a
//! block is written down at once.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::Planes;
use crate::grid::{Grid, volume};
use crate::lower::{Choice, Lowered, Lowering, Player, Target, Unsupported};
use crate::machine::{Array, Builder, Interval, Label, Op, Operand, Reg, Service, Test, Width, address};
use crate::solve::cells::zeros;
use crate::solve::traversal::{Axis, each_cell};
use crate::solve::workshop::{DONE, Workshop};

/// Past this many different steps, a list of the moves takes less room.
const MOST_STEPS: usize = 256;
/// The room at first for each move whose steps only the run will show. One that wraps round a torus has four.
const UNFORESEEN: usize = 4;
/// The steps that the run has found are looked up in a hash table with so many bits to a place.
const HASH_BITS: i64 = 13;

pub struct Survey {
    pub planes: Planes,
    pub steps: Vec<i64>,
    /// A row for each block and one more, of `room` words: the cells at which each step arrives, whether or not they are states.
    pub moves: Vec<u64>,
    pub room: usize,
}

/// `None` if the moves go too many different distances, or memory is short.
pub fn survey(workshop: &mut Workshop, grid: &Grid, budget: &Budget) -> Result<Option<Survey>> {
    let (mut foreseen, blocks) = (Foreseen::default(), grid.size().div_ceil(64));
    // The planes, the counts and a level take about 20 words a block, and each word of the moves gets a byte for its step.
    let fits = |room: usize| {
        blocks as f64 * 8.0 * (room + room / 8 + 20) as f64 <= 0.9 * budget.memory_left() as f64
    };
    if !fits(0) {
        return Ok(None);
    }
    let plane = |()| zeros(blocks);
    let mut planes =
        Planes { open: plane(()), doubtful: plane(()), ended: [(); 3].map(plane), exits: [(); 3].map(plane) };
    let backend = workshop.backend.for_many_runs(grid.size() as f64);
    let routine =
        workshop.routine(backend, budget, |lowering| write(lowering, grid, &mut planes, &mut foreseen))?;
    let (Some(mut routine), mut steps) = (routine, foreseen.steps) else { return Ok(None) };
    let mut room = MOST_STEPS.min(steps.len() + UNFORESEEN * foreseen.others).max(1);
    while fits(room) {
        let mut moves = zeros((blocks + 1) * room);
        routine.exchange()[..2].copy_from_slice(&[address(moves.as_mut_ptr()), 8 * room as i64]);
        let mut number = |_, words: &mut [i64]| {
            let number = steps.iter().position(|&step| step == words[0]).unwrap_or(steps.len());
            steps.extend((number == steps.len()).then_some(words[0]));
            words[0] = number as i64;
            Ok(number < room)
        };
        // SAFETY: the planes have a word for each block of the grid, the moves a row more, and every step's number is below `room`.
        match unsafe { routine.run(&workshop.game.rules, budget, &mut number) }? {
            Some(DONE) => return Ok(Some(Survey { steps, room, moves, planes })),
            Some(_) if room >= MOST_STEPS => break,
            Some(_) => room = MOST_STEPS.min(4 * room),
            None => {}
        }
    }
    Ok(None)
}

/// The steps that the rules show to be constant, by number.
#[derive(Default)]
struct Foreseen {
    steps: Vec<i64>,
    /// How many moves have other steps.
    others: usize,
}

/// The routine takes the address of the moves and the bytes in a row of them. It asks the client for the number of
/// each new step, and fails if that is refused.
fn write(lowering: &mut Lowering, grid: &Grid, planes: &mut Planes, foreseen: &mut Foreseen) -> Lowered {
    let code = &mut lowering.code;
    let (arguments, full) = (code.receive(&[Interval::NATURAL; 2]), code.failure);
    let numbers = code.scratch(Width::I64, 1 << HASH_BITS);
    let start = |plane: &mut Vec<u64>| address(plane.as_mut_ptr());
    let (open, doubtful) = (start(&mut planes.open), start(&mut planes.doubtful));
    let (ended, exits) = (planes.ended.each_mut().map(start), planes.exits.each_mut().map(start));
    let visit = |this: &mut Lowering, state: &[Reg], block: Reg, bit: Reg, foreseen: &mut Foreseen| {
        let code = &mut this.code;
        let (failure, next) = (code.cold_label(), code.label());
        let moves = [arguments[0], arguments[1]];
        let mut recorder =
            Recorder { grid, state, block, bit, doubtful, exits, moves, numbers, full, foreseen };
        this.failing_to(failure, |this| {
            this.branch_if_not_a_state(state, next)?;
            recorder.ending(this, state, ended, next)?;
            recorder.mark(this, open)?;
            this.moves(state, &mut recorder)
        })?;
        this.code.jump(next);
        this.code.mark(failure);
        [open, doubtful].into_iter().try_for_each(|plane| recorder.mark(this, plane))?;
        this.code.mark(next);
        Ok(())
    };
    each_piece(lowering, grid, &mut |this, state, block, bit| {
        let others = foreseen.others;
        visit(this, state, block, bit, foreseen).inspect_err(|_| foreseen.others = others)
    })
}

type Visit<'v> = &'v mut dyn FnMut(&mut Lowering, &[Reg], Reg, Reg) -> Lowered;

/// Visits each state with its block and its place there: only the first of each stretch, if stretches can be told.
fn each_piece(lowering: &mut Lowering, grid: &Grid, visit: Visit) -> Lowered {
    let inner = (1..grid.bounds.len()).rfind(|&side| grid.bounds[side].size() > 1.0).unwrap_or(1);
    let (side, mut rows) = (grid.bounds[inner], grid.bounds.clone());
    rows[inner].high = side.low;
    // The side to move comes last, and so is written out.
    let axes: Vec<Axis> =
        (1..rows.len()).chain([0]).map(|coordinate| Axis { coordinate, downwards: false }).collect();
    let ends = [0, volume(&rows) as i64 - 1].map(|end| lowering.code.constant(end));
    each_cell(lowering, &rows, &axes, ends, &mut |_, _, _| {}, &mut |this, row| {
        let code = &mut this.code;
        let start = grid.index(code, row, code.failure);
        let end = code.op(start, Op::Add, side.size() as i64 - 1);
        let [first, last] = [start, end].map(|index| code.op(index, Op::ShiftRight, 6));
        this.counting(first, last, false, &mut |this, block| {
            let code = &mut this.code;
            let corner = code.op(block, Op::Multiply, 64);
            let skipped = code.op(corner, Op::Subtract, start);
            // The coordinate that the block's first cell would have in this row.
            let origin = code.op(skipped, Op::Add, side.low);
            let beyond = code.op(origin, Op::Add, 63);
            let ends = [code.op(origin, Op::Max, side.low), code.op(beyond, Op::Min, side.high)];
            let ends = ends.map(|end| code.bounded(end, side));
            let mut at = |this: &mut Lowering, value: Reg| {
                let (mut state, bit) = (row.to_vec(), this.code.checked(value, Op::Subtract, origin));
                state[inner] = value;
                visit(this, &state, block, bit)
            };
            this.by_stretches(ends, &mut at).or_else(|_| this.counting(ends[0], ends[1], false, &mut at))
        })
    })
}

/// Records the moves of one state.
struct Recorder<'r> {
    grid: &'r Grid,
    state: &'r [Reg],
    block: Reg,
    /// The place of the state in its block.
    bit: Reg,
    /// The addresses of these planes.
    doubtful: i64,
    exits: [i64; 3],
    /// The address of the moves, and the bytes in a row of them.
    moves: [Reg; 2],
    /// Each entry is a step, made positive, above 16 bits for its number.
    numbers: Array,
    full: Label,
    foreseen: &'r mut Foreseen,
}

impl Recorder<'_> {
    /// Lowers `set` for the state or the stretch so far, with a word that has a low bit for each of its states.
    fn record(lowering: &mut Lowering, set: impl FnOnce(&mut Builder, Reg) -> Lowered) -> Lowered {
        let (is_drifting, zero) = (lowering.code.is_drifting(), lowering.code.constant(0));
        let set = |this: &mut Lowering, steps: Reg| {
            let past = this.code.op(2, Op::ShiftLeft, steps);
            let ones = this.code.op(past, Op::Subtract, 1);
            set(&mut this.code, ones)
        };
        if is_drifting { lowering.for_the_stretch(set) } else { set(lowering, zero) }
    }

    /// Records in the plane at this address.
    fn mark(&mut self, lowering: &mut Lowering, plane: impl Operand) -> Lowered {
        Self::record(lowering, |code, ones| {
            let (plane, bits) = (
                Array { address: plane.into_reg(code), width: Width::I64 },
                code.op(ones, Op::ShiftLeft, self.bit),
            );
            code.set_bits(plane, self.block, bits);
            Ok(())
        })
    }

    /// Records the cells at which a step arrives. Those of a stretch may run on into the next block.
    fn arrive(&mut self, code: &mut Builder, step: Reg, ones: Reg) -> Lowered {
        let ([start, row], number) = (self.moves, self.number(code, step)?);
        let place = code.op(self.bit, Op::Add, step);
        let further = code.op(place, Op::Halve, 6);
        let block = code.op(self.block, Op::Add, further);
        let offset = code.op(block, Op::Multiply, row);
        let (address, bits) = (code.op(start, Op::Add, offset), code.op(ones, Op::ShiftLeft, place));
        code.set_bits(Array { address, width: Width::I64 }, number, bits);
        if code.known(ones) != Some(1) {
            let (rest, room) = (code.op(ones, Op::ShiftRight, 1), code.op(place, Op::Xor, 63));
            let (address, bits) = (code.op(address, Op::Add, row), code.op(rest, Op::ShiftRight, room));
            code.set_bits(Array { address, width: Width::I64 }, number, bits);
        }
        Ok(())
    }

    /// Where a `reach` line ends the game, marks the plane for its lead, and jumps.
    fn ending(&mut self, lowering: &mut Lowering, state: &[Reg], planes: [i64; 3], label: Label) -> Lowered {
        lowering.endings(state, |this, leads| {
            let is_first = this.code.condition(state[0], Test::Equal, 0);
            let [first, second] = leads.map(|lead| planes[(lead + 1) as usize]);
            let plane = this.code.select(is_first, first, second);
            self.mark(this, plane)?;
            this.code.jump(label);
            Ok(())
        })
    }

    fn number(&mut self, code: &mut Builder, step: Reg) -> Lowered<Reg> {
        if let Some(step) = code.known(step) {
            let steps = &mut self.foreseen.steps;
            let number = steps.iter().position(|&other| other == step).unwrap_or(steps.len());
            steps.extend((number == steps.len()).then_some(step));
            return if number < MOST_STEPS { Ok(code.constant(number as i64)) } else { Err(Unsupported) };
        }
        self.foreseen.others += 1;
        let key = code.op(step, Op::Add, self.grid.size() as i64);
        let hash = code.op(key, Op::Multiply, 0x61c8_8646_80b5_83eb);
        let place = code.op(hash, Op::ShiftRight, 64 - HASH_BITS);
        let (entry, above) = (code.load(self.numbers, place, Interval::ALL), code.op(key, Op::ShiftLeft, 16));
        let kept = code.op(entry, Op::Xor, above);
        let (number, new, found) = (code.var_from(kept), code.cold_label(), code.label());
        code.branch(kept, Test::NotWithin, 1 << 16, new);
        code.jump(found);
        code.mark(new);
        let told = code.serve_or(Service::Client(0), &[step], &[Interval::NATURAL], self.full)[0];
        let entry = code.op(above, Op::Or, told);
        code.store(self.numbers, place, entry);
        code.set(number, told);
        code.mark(found);
        Ok(code.get(number, Interval::NATURAL))
    }
}

impl Player for Recorder<'_> {
    /// A move inside the box is recorded unchecked: its target's own visit shows whether that is a state.
    fn choose(&mut self, lowering: &mut Lowering, Choice { target, next, .. }: Choice) -> Lowered {
        let (Target::Single(option), code) = (target, &mut lowering.code) else { return Err(Unsupported) };
        let outside = code.cold_label();
        self.grid.branch_if_outside(code, &option, outside);
        if code.is_reachable() {
            let step = self.grid.distance(code, self.state, &option);
            let slope = code.slope(step);
            code.known(slope).filter(|&slope| slope == 0).ok_or(Unsupported)?;
            Self::record(lowering, |code, ones| self.arrive(code, step, ones))?;
        }
        lowering.code.jump(next);
        lowering.code.mark(outside);
        lowering.branch_if_illegal(&option, next)?;
        self.ending(lowering, &option, self.exits, next)?;
        self.mark(lowering, self.doubtful)
    }
}
