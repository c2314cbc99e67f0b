//! The loops that visit the points of a box.

use crate::lower::{Lowered, Lowering};
use crate::machine::{Interval, Op, Reg};

/// A loop over one coordinate.
#[derive(Clone, Copy)]
pub struct Axis {
    pub coordinate: usize,
    pub downwards: bool,
}

pub type Visit<'v> = &'v mut dyn FnMut(&mut Lowering, &[Reg]) -> Lowered;

/// Runs before each row whose points are visited one after another, with its axis and its first point.
pub type Begin<'b> = &'b mut dyn FnMut(&mut Lowering, Axis, &[Reg]);

/// Visits the points from one to another, counted in the order of the axes, outermost first. An even number of
/// points come before the first, and up to the last unless that is the last of all.
pub fn each_cell(
    lowering: &mut Lowering,
    bounds: &[Interval],
    axes: &[Axis],
    ends: [Reg; 2],
    begin: Begin,
    visit: Visit,
) -> Lowered {
    let extent = |axis: &Axis| bounds[axis.coordinate].size() as i64;
    let placed = |this: &mut Lowering, axis: &Axis, step: Reg| match bounds[axis.coordinate] {
        side if axis.downwards => this.code.op(side.high, Op::Subtract, step),
        side => this.code.op(side.low, Op::Add, step),
    };
    let mut coordinates: Vec<Reg> = bounds.iter().map(|side| lowering.code.constant(side.low)).collect();
    let mut axes: Vec<Axis> = axes.iter().copied().filter(|axis| extent(axis) > 1).collect();
    // A last axis of two, such as the side to move, is written out: its tests are then settled, and rows are long.
    let pair = axes.pop_if(|axis| extent(axis) == 2);
    let ends = ends.map(|end| lowering.code.op(end, Op::Halve, i64::from(pair.is_some())));
    let mut point = |this: &mut Lowering, coordinates: &mut [Reg]| {
        let Some(axis) = pair else { return visit(this, coordinates) };
        (0..2).try_for_each(|step| {
            let step = this.code.constant(step);
            coordinates[axis.coordinate] = placed(this, &axis, step);
            visit(this, coordinates)
        })
    };
    let Some((inner, outer)) = axes.split_last() else { return point(lowering, &mut coordinates) };
    let rows = ends.map(|end| lowering.code.op(end, Op::Quotient, extent(inner)));
    lowering.counting(rows[0], rows[1], false, &mut |this, row| {
        let mut rest = row;
        for axis in outer.iter().rev() {
            let step = this.code.op(rest, Op::Remainder, extent(axis));
            coordinates[axis.coordinate] = placed(this, axis, step);
            rest = this.code.op(rest, Op::Quotient, extent(axis));
        }
        let start = this.code.op(row, Op::Multiply, extent(inner));
        let [first, last] = ends.map(|end| this.code.op(end, Op::Subtract, start));
        let (first, last) = (this.code.op(first, Op::Max, 0), this.code.op(last, Op::Min, extent(inner) - 1));
        let [low, high] = if inner.downwards { [last, first] } else { [first, last] };
        let [low, high] = [low, high].map(|step| {
            let end = placed(this, inner, step);
            this.code.bounded(end, bounds[inner.coordinate])
        });
        if pair.is_none() {
            coordinates[inner.coordinate] = if inner.downwards { high } else { low };
            begin(this, *inner, &coordinates);
        }
        this.counting(low, high, inner.downwards, &mut |this, value| {
            coordinates[inner.coordinate] = value;
            point(this, &mut coordinates)
        })
    })
}
