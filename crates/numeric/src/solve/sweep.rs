//! Fills a dense table cell by cell, in one compiled loop.
//!
//! A cell is filled only from cells that are already filled, so any order is right. A state stays blank, a *hole*,
//! if it needs a blank option or one outside the box, or if the rules fail there. An error at a state that a
//! question cannot reach thus changes nothing.

use std::cell::Cell;
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_rules::Result;

use super::form::Form;
use super::traversal::{Axis, each_cell};
use super::valuation;
use super::workshop::{DONE, TOO_WIDE, Workshop};
use crate::grid::Grid;
use crate::lower::{Lowered, Lowering};
use crate::machine::{Interval, Op, Reg, Routine, Test};

/// About how long one run of the routine lasts.
const STRETCH: Duration = Duration::from_micros(500);

pub struct Sweep {
    /// Built for the present table, if at all.
    pub routine: Option<Routine>,
    pub axes: Vec<Axis>,
    pub done: usize,
    pub size: usize,
    pub holes: usize,
    /// The cells in one run, an even number.
    stretch: usize,
}

pub enum Swept {
    Further,
    TooWide,
    Unsupported,
}

impl Sweep {
    pub fn new(axes: Vec<Axis>, size: usize) -> Self {
        Self { routine: None, axes, done: 0, size, holes: 0, stretch: 16 }
    }

    pub fn is_over(&self) -> bool {
        self.done == self.size
    }

    /// Sweeps one more stretch of the table of `grid`, which is not shared.
    pub fn advance(
        &mut self,
        workshop: &mut Workshop,
        form: Form,
        grid: &Grid,
        budget: &Budget,
    ) -> Result<Swept> {
        if self.routine.is_none() {
            self.routine = workshop.routine(
                workshop.backend.for_many_runs((self.size - self.done) as f64),
                budget,
                |lowering| write(lowering, form, grid, &self.axes),
            )?;
        }
        let Some(routine) = &mut self.routine else { return Ok(Swept::Unsupported) };
        let (end, began) = (self.size.min(self.done + self.stretch), Instant::now());
        routine.exchange()[..2].copy_from_slice(&[self.done as i64, end as i64 - 1]);
        // SAFETY: the routine was built for this table, and both cells lie in it.
        match unsafe { routine.run(&workshop.game.rules, budget, &mut |_, _| Ok(false)) }? {
            Some(DONE) => (self.done, self.holes) = (end, self.holes + routine.exchange()[0] as usize),
            Some(TOO_WIDE) => return Ok(Swept::TooWide),
            _ => {}
        }
        self.stretch = if began.elapsed() < STRETCH { self.stretch * 2 } else { (self.stretch / 2).max(2) };
        budget.report("positions", self.done as u64, Some(self.size as u64));
        Ok(Swept::Further)
    }
}

/// The routine leaves the number of holes in the exchange.
fn write(lowering: &mut Lowering, form: Form, grid: &Grid, axes: &[Axis]) -> Lowered {
    let (holes, too_wide) = (lowering.code.var_from(0), lowering.code.cold_label());
    let ends = lowering.code.receive(&[Interval::new(0, grid.size() as i64 - 1); 2]);
    let (latest, behind) = (lowering.code.var(), Cell::new(None));
    let mut begin = |this: &mut Lowering, axis: Axis, first: &[Reg]| {
        let (code, back) =
            (&mut this.code, grid.strides[axis.coordinate] * if axis.downwards { 1 } else { -1 });
        // A cell past the table's ends is no option, so any other may stand for it.
        let index = grid.number(code, first);
        let index = code.op(index, Op::Add, back);
        let index = code.op(index, Op::UnsignedMin, grid.size() as i64 - 1);
        let cell = grid.cell(code, index);
        code.set(latest, cell);
        behind.set(Some((back, latest)));
    };
    each_cell(lowering, &grid.bounds, axes, [ends[0], ends[1]], &mut begin, &mut |this, coordinates| {
        let code = &mut this.code;
        let (filled, failure, blank, next) =
            (code.cold_label(), code.cold_label(), code.label(), code.label());
        let (mut view, here) = (grid.seen_from(code, coordinates), code.constant(0));
        view.at_hand = behind.get();
        let cell = view.cell(code, here);
        code.branch(cell, Test::NotEqual, grid.blank(), filled);
        let value = this.failing_to(failure, |this| {
            this.branch_if_not_a_state(coordinates, blank)?;
            valuation::value(this, form, coordinates, Some(&view), false, too_wide)
        })?;
        let code = &mut this.code;
        view.fill(code, value);
        code.set(latest, value);
        code.jump(next);
        code.mark(failure);
        code.update(holes, Op::Add, 1);
        code.mark(blank);
        code.set(latest, grid.blank());
        code.jump(next);
        code.mark(filled);
        code.set(latest, cell);
        code.mark(next);
        Ok(())
    })?;
    let code = &mut lowering.code;
    let holes = code.get(holes, Interval::NATURAL);
    code.send(&[holes]);
    code.exit(DONE);
    code.mark(too_wide);
    code.exit(TOO_WIDE);
    Ok(())
}
