//! The one pass over a table that writes down every state's moves as bits.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::{Block, Steps};
use crate::grid::Grid;
use crate::lower::{Choice, Lowered, Lowering, Player, Target, Unsupported};
use crate::machine::{Array, Builder, Interval, Label, Op, Reg, Service, Test, Width, address};
use crate::solve::cells::{filled, zeros};
use crate::solve::traversal::whole_box;
use crate::solve::workshop::{DONE, Workshop};

/// Past this many different steps, a list of the moves takes less room.
const MOST_STEPS: usize = 256;
/// The room for steps that only the run will show, at first.
const UNFORESEEN: usize = 16;
/// The steps that the run has found are looked up in a hash table with so many bits to a place.
const HASH_BITS: i64 = 13;

/// `None` if the moves go too many different distances, or memory is short.
pub fn survey(workshop: &mut Workshop, grid: &Grid, budget: &Budget) -> Result<Option<Steps>> {
    let (mut foreseen, blocks) = (Foreseen::default(), grid.size().div_ceil(64));
    let backend = workshop.backend.for_many_runs(grid.size() as f64);
    let Some(mut routine) =
        workshop.routine(backend, budget, |lowering| write(lowering, grid, &mut foreseen))?
    else {
        return Ok(None);
    };
    let mut steps = foreseen.steps;
    let mut room = steps.len() + if foreseen.is_partial { UNFORESEEN } else { 0 };
    while (blocks as f64) * (8 * room + 2 * size_of::<Block>()) as f64 <= 0.8 * budget.memory_left() as f64 {
        let (mut states, mut moves) = (filled(Block::default(), blocks, budget)?, zeros(blocks * room));
        let arguments = [address(states.as_mut_ptr()), address(moves.as_mut_ptr()), 8 * room as i64];
        routine.exchange()[..3].copy_from_slice(&arguments);
        let mut number = |_, words: &mut [i64]| {
            let number = steps.iter().position(|&step| step == words[0]).unwrap_or(steps.len());
            steps.extend((number == steps.len()).then_some(words[0]));
            words[0] = number as i64;
            Ok(number < room)
        };
        // SAFETY: both arrays have a row for each block of the grid, and every step's number is below `room`.
        match unsafe { routine.run(&workshop.game.rules, budget, &mut number) }? {
            Some(DONE) => return Ok(Some(Steps { steps, room, moves, states })),
            Some(_) if room >= MOST_STEPS => break,
            Some(_) => room = MOST_STEPS.min(4 * room.max(1)),
            None => {}
        }
    }
    Ok(None)
}

/// The steps that the rules show to be constant, by number.
#[derive(Default)]
struct Foreseen {
    steps: Vec<i64>,
    /// Some move has another.
    is_partial: bool,
}

/// The routine takes the addresses of the states and of the moves, and the bytes in a row of the moves. It asks the
/// client for the number of each new step, and fails if that is refused.
fn write(lowering: &mut Lowering, grid: &Grid, foreseen: &mut Foreseen) -> Lowered {
    let code = &mut lowering.code;
    let (arguments, full) = (code.receive(&[Interval::NATURAL; 3]), code.failure);
    let numbers = code.scratch(Width::I64, 1 << HASH_BITS);
    whole_box(lowering, &grid.bounds, &mut |this, state| {
        let code = &mut this.code;
        let (failure, next) = (code.cold_label(), code.label());
        let index = grid.index(code, state, next);
        let (block, bit) = (code.op(index, Op::ShiftRight, 6), code.op(1, Op::ShiftLeft, index));
        let rows = [(arguments[0], code.constant(size_of::<Block>() as i64)), (arguments[1], arguments[2])];
        let [states, moves] = rows.map(|(start, bytes)| {
            let offset = code.op(block, Op::Multiply, bytes);
            Array { address: code.op(start, Op::Add, offset), width: Width::I64 }
        });
        let mut recorder = Recorder { grid, state, bit, states, moves, numbers, full, foreseen };
        this.failing_to(failure, |this| {
            this.branch_if_not_a_state(state, next)?;
            recorder.ending(this, state, Block::ENDED, next)?;
            this.code.set_bits(states, Block::OPEN, bit);
            this.moves(state, &mut recorder)
        })?;
        this.code.jump(next);
        this.code.mark(failure);
        [Block::OPEN, Block::DOUBTFUL].into_iter().for_each(|word| this.code.set_bits(states, word, bit));
        this.code.mark(next);
        Ok(())
    })
}

/// Records the moves of one state.
struct Recorder<'r> {
    grid: &'r Grid,
    state: &'r [Reg],
    /// The state's bit in the rows of its block.
    bit: Reg,
    states: Array,
    moves: Array,
    /// Each entry is a step, made positive, above 16 bits for its number.
    numbers: Array,
    full: Label,
    foreseen: &'r mut Foreseen,
}

impl Recorder<'_> {
    /// Where a `reach` line ends the game, sets the bit in the word for its lead, of three from `first`, and jumps.
    fn ending(&self, lowering: &mut Lowering, state: &[Reg], first: i64, label: Label) -> Lowered {
        lowering.endings(state, |this, leads| {
            let is_first = this.code.condition(state[0], Test::Equal, 0);
            let word = this.code.select(is_first, first + 1 + leads[0], first + 1 + leads[1]);
            this.code.set_bits(self.states, word, self.bit);
            this.code.jump(label);
        })
    }

    fn number(&mut self, code: &mut Builder, step: Reg) -> Lowered<Reg> {
        if let Some(step) = code.known(step) {
            let steps = &mut self.foreseen.steps;
            let number = steps.iter().position(|&other| other == step).unwrap_or(steps.len());
            steps.extend((number == steps.len()).then_some(step));
            return if number < MOST_STEPS { Ok(code.constant(number as i64)) } else { Err(Unsupported) };
        }
        self.foreseen.is_partial = true;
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
            let number = self.number(code, step)?;
            code.set_bits(self.moves, number, self.bit);
        }
        code.jump(next);
        code.mark(outside);
        lowering.branch_if_illegal(&option, next)?;
        self.ending(lowering, &option, Block::EXITS, next)?;
        lowering.code.set_bits(self.states, Block::DOUBTFUL, self.bit);
        Ok(())
    }
}
