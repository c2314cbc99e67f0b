//! The graph of the moves from the holes that a sweep has left, for retrograde analysis.
//!
//! Its nodes are the table's cells, and three more that stand for the endings outside the box.

use bouton_budget::Budget;
use bouton_rules::Result;

use super::cells::zeros;
use super::graph::{DOUBTFUL, Graph, MOST_MOVES};
use super::known::Known;
use super::options::EachOption;
use super::traversal::{Axis, each_cell};
use super::workshop::{DONE, Workshop};
use crate::grid::Grid;
use crate::lower::{Lowered, Lowering};
use crate::machine::{Array, Interval, Op, Reg, Test, Width, address};

/// The cells in one run of the routine, and the moves that its buffer holds at first.
const STRETCH: usize = 1 << 12;
const ROOM: usize = 1 << 16;

/// Fills the holes, and tells how many stay blank. `None` if their graph is too large. The cells may be widened.
pub fn solve(workshop: &mut Workshop, known: &mut Known, budget: &Budget) -> Result<Option<usize>> {
    let Some(grid) = known.grid() else { return Ok(None) };
    let size = grid.size();
    let Some(mut graph) = graph(workshop, grid, budget)? else { return Ok(None) };
    let given = |node: usize| {
        node.checked_sub(size).map_or_else(|| known.at(node), |past| Some(known.form.ended(past as i64 - 1)))
    };
    graph.solve(known.form, given, budget)?;
    known.widen_for(known.form.settled(1, graph.deepest), budget)?;
    known.fill(graph.codes(known.form));
    Ok(Some(graph.doubtful))
}

/// `None` if it is too large.
fn graph(workshop: &mut Workshop, grid: &Grid, budget: &Budget) -> Result<Option<Graph>> {
    let (size, fits) = (grid.size(), |bytes: usize| bytes < budget.memory_left());
    if size >= 1 << 28 || !fits(12 * size) {
        return Ok(None);
    }
    let mut counts = zeros(size + 3);
    let (backend, counted) = (workshop.backend.for_many_runs(size as f64), address(counts.as_mut_ptr()));
    let Some(mut routine) = workshop.routine(backend, budget, |lowering| write(lowering, grid, counted))?
    else {
        return Ok(None);
    };
    let (mut targets, mut buffer, mut done) = (Vec::new(), vec![0_u32; ROOM], 0);
    while done < size {
        budget.check()?;
        let end = size.min(done + STRETCH);
        let arguments = [done as i64, end as i64 - 1, address(buffer.as_mut_ptr()), buffer.len() as i64];
        routine.exchange()[..4].copy_from_slice(&arguments);
        // SAFETY: the routine was built for this table and these counts, and keeps within the buffer's length.
        let Some(status) = unsafe { routine.run(&workshop.game.rules, budget, &mut |_, _| Ok(false)) }?
        else {
            continue;
        };
        let listed = if status == DONE { routine.exchange()[0] as usize } else { 2 * buffer.len() };
        let moves = targets.len() + listed;
        if moves >= MOST_MOVES || (moves > targets.capacity() && !fits((moves + size).saturating_mul(8))) {
            return Ok(None);
        } else if status == DONE {
            targets.extend_from_slice(&buffer[..listed]);
            done = end;
        } else {
            buffer.resize(listed, 0);
        }
    }
    fits((targets.len() + 2 * size).saturating_mul(4))
        .then(|| Graph::new(counts, &targets, budget))
        .transpose()
}

/// The routine takes the first and the last cell, and the address and the length of a buffer. It lists the targets
/// there and leaves their number in the exchange, or fails if the buffer is too short.
fn write(lowering: &mut Lowering, grid: &Grid, counts: i64) -> Lowered {
    let (cells, code) = (Interval::new(0, grid.size() as i64 - 1), &mut lowering.code);
    let arguments = code.receive(&[cells, cells, Interval::ALL, Interval::NATURAL]);
    let [counts, targets] =
        [code.constant(counts), arguments[2]].map(|address| Array { address, width: Width::U32 });
    let (listed, full) = (code.var_from(0), code.failure);
    let axes: Vec<Axis> =
        (0..grid.bounds.len()).map(|coordinate| Axis { coordinate, downwards: false }).collect();
    each_cell(
        lowering,
        &grid.bounds,
        &axes,
        [arguments[0], arguments[1]],
        &mut |_, _, _| {},
        &mut |this, state| {
            let code = &mut this.code;
            let (before, failure, next) =
                (code.get(listed, Interval::NATURAL), code.cold_label(), code.label());
            let source = grid.index(code, state, next);
            let cell = grid.cell(code, source);
            code.branch(cell, Test::NotEqual, grid.blank(), next);
            this.failing_to(failure, |this| {
                this.branch_if_not_a_state(state, next)?;
                this.branch_if_ended(state, failure)?;
                let list = |this: &mut Lowering, option: &[Reg]| {
                    let (target, code) = (node(this, grid, option)?, &mut this.code);
                    let place = code.get(listed, Interval::NATURAL);
                    code.branch(arguments[3], Test::AtMost, place, full);
                    code.store(targets, place, target);
                    code.update(listed, Op::Add, 1);
                    Ok(())
                };
                this.moves(state, &mut EachOption(list))
            })?;
            let code = &mut this.code;
            let after = code.get(listed, Interval::NATURAL);
            let count = code.op(after, Op::Subtract, before);
            code.branch(count, Test::Equal, 0, failure);
            code.store(counts, source, count);
            code.jump(next);
            code.mark(failure);
            code.set(listed, before);
            code.store(counts, source, i64::from(DOUBTFUL));
            code.mark(next);
            Ok(())
        },
    )?;
    let listed = lowering.code.get(listed, Interval::NATURAL);
    lowering.code.send(&[listed]);
    Ok(())
}

/// The node of a legal state. It fails for one that has none.
fn node(lowering: &mut Lowering, grid: &Grid, state: &[Reg]) -> Lowered<Reg> {
    let (size, code) = (grid.size() as i64, &mut lowering.code);
    let (outside, found) = (code.cold_label(), code.label());
    let index = grid.index(code, state, outside);
    let node = code.var_from(index);
    code.jump(found);
    code.mark(outside);
    lowering.ended(state, node, found, |lead| size + 1 + lead)?;
    lowering.code.fail();
    lowering.code.mark(found);
    Ok(lowering.code.get(node, Interval::new(0, size + 2)))
}
