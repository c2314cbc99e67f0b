//! Boxes of coordinates, and the code that reads and writes a [`Table`] of one.

use bouton_solve::{Cells, Measure, Region, Table};
use itertools::Itertools;

use crate::machine::{Array, Builder, Interval, Label, Op, Reg, Test, Var, Width, address};

pub fn hull(a: &[Interval], b: &[Interval]) -> Vec<Interval> {
    a.iter().zip(b).map(|(a, b)| a.hull(*b)).collect()
}

pub fn covers(outer: &[Interval], inner: &[Interval]) -> bool {
    outer.iter().zip(inner).all(|(outer, inner)| outer.covers(*inner))
}

pub fn volume(bounds: &[Interval]) -> f64 {
    bounds.iter().map(|bounds| bounds.size()).product()
}

pub fn point(coordinates: &[i64]) -> Vec<Interval> {
    coordinates.iter().copied().map(Interval::point).collect()
}

/// Stretches a box to hold a point.
pub fn include(bounds: &mut [Interval], coordinates: &[i64]) {
    bounds
        .iter_mut()
        .zip(coordinates)
        .for_each(|(bounds, &value)| *bounds = bounds.hull(Interval::point(value)));
}

/// The box `new`, with each end that passes `old` moved on until the side is `factor` times as long as it was.
pub fn grown(old: &[Interval], new: &[Interval], factor: f64, limits: &[Interval]) -> Vec<Interval> {
    let side = |((old, new), limits): ((&Interval, &Interval), &Interval)| {
        let step = (old.size() * (factor - 1.0)) as i64;
        let low = if new.low < old.low { new.low.min(old.low.saturating_sub(step)) } else { old.low };
        let high = if new.high > old.high { new.high.max(old.high.saturating_add(step)) } else { old.high };
        Interval::new(low, high).meet(limits.hull(*new))
    };
    old.iter().zip(new).zip(limits).map(side).collect()
}

pub fn bounds_of(region: &Region) -> Vec<Interval> {
    let turn = Interval::new(0, i64::from(region.turns) - 1);
    std::iter::once(turn).chain(region.ranges.iter().map(Interval::from)).collect()
}

pub fn region_of(bounds: &[Interval]) -> Region {
    Region {
        ranges: bounds[1..].iter().map(|bounds| bounds.low..=bounds.high).collect(),
        turns: bounds[0].high as u8 + 1,
    }
}

/// Steps to the next point of a box, the last coordinate fastest. False after the last point.
#[inline]
pub fn advance(coordinates: &mut [i64], bounds: &[Interval]) -> bool {
    coordinates.iter_mut().zip(bounds).rev().any(|(value, bounds)| {
        let carries = *value == bounds.high;
        *value = if carries { bounds.low } else { *value + 1 };
        !carries
    })
}

/// Where a table's cells lie. Code that is built from it may run only while the table lives.
#[derive(Clone)]
pub struct Grid {
    pub bounds: Vec<Interval>,
    pub strides: Vec<i64>,
    address: i64,
    /// `None` for outcomes, whose cells hold the lead plus 2.
    width: Option<Width>,
    /// With their outcomes.
    pub holds_depths: bool,
}

/// A grid as code sees it from one point. Cells are numbered from that point's own, so that a move by a fixed
/// step reads at a fixed offset.
pub struct View<'g> {
    pub grid: &'g Grid,
    centre: Vec<Reg>,
    /// The address of the point's cell, or for outcomes its number in the grid.
    origin: Reg,
    /// A place whose cell is also in a variable, which is quicker to read if it has just been filled.
    pub at_hand: Option<(i64, Var)>,
}

impl Grid {
    pub fn of(table: &Table) -> Self {
        let (address, width) = match &table.cells {
            Cells::Outcomes(words) => (address(words.as_ptr()), None),
            Cells::U8(cells) => (address(cells.as_ptr()), Some(Width::U8)),
            Cells::U16(cells) => (address(cells.as_ptr()), Some(Width::U16)),
            Cells::U32(cells) => (address(cells.as_ptr()), Some(Width::U32)),
            Cells::I16(cells) | Cells::Depths16(cells) => (address(cells.as_ptr()), Some(Width::I16)),
            Cells::I32(cells) | Cells::Depths32(cells) => (address(cells.as_ptr()), Some(Width::I32)),
            Cells::I64(cells) => (address(cells.as_ptr()), Some(Width::I64)),
        };
        let bounds = bounds_of(&table.region);
        let strides = (1..=bounds.len()).map(|later| volume(&bounds[later..]) as i64).collect();
        let holds_depths = matches!(table.cells, Cells::Depths16(_) | Cells::Depths32(_));
        Self { bounds, strides, address, width, holds_depths }
    }

    pub fn size(&self) -> usize {
        volume(&self.bounds) as usize
    }

    /// The number of the cell with these coordinates, if there is one.
    #[inline]
    pub fn place(&self, coordinates: &[i64]) -> Option<usize> {
        let mut sides = coordinates.iter().zip(&self.bounds).zip(&self.strides);
        sides.try_fold(0, |index, ((&value, bounds), stride)| {
            bounds.contains(value).then(|| index + ((value - bounds.low) * stride) as usize)
        })
    }

    pub fn branch_if_outside(&self, code: &mut Builder, coordinates: &[Reg], outside: Label) {
        coordinates
            .iter()
            .zip(&self.bounds)
            .for_each(|(&value, bounds)| code.branch_outside(value, *bounds, outside));
    }

    /// The number of the cell with these coordinates. Jumps if there is none.
    pub fn index(&self, code: &mut Builder, coordinates: &[Reg], outside: Label) -> Reg {
        self.branch_if_outside(code, coordinates, outside);
        let index = self.number(code, coordinates);
        code.bounded(index, Interval::new(0, self.size() as i64 - 1))
    }

    /// The number that the cell would have, if the table went on in all directions.
    pub fn number(&self, code: &mut Builder, coordinates: &[Reg]) -> Reg {
        let corner =
            self.bounds.iter().zip(&self.strides).map(|(bounds, stride)| bounds.low.wrapping_mul(*stride));
        self.offset(code, coordinates, corner.fold(0, i64::wrapping_sub))
    }

    /// `start` plus how many cells apart two points lie that differ by `steps`.
    pub fn offset(&self, code: &mut Builder, steps: &[Reg], start: i64) -> Reg {
        // Older registers come first, so that what a loop does not change is added up outside it.
        let mut terms: Vec<(Reg, i64)> = steps.iter().copied().zip(self.strides.iter().copied()).collect();
        terms.sort_by_cached_key(|&(step, _)| (code.known(step).is_none(), step));
        let start = code.constant(start);
        terms.into_iter().fold(start, |sum, (step, stride)| {
            let term = code.op(step, Op::Multiply, stride);
            code.op(sum, Op::Add, term)
        })
    }

    /// How many cells on from one point another lies.
    pub fn distance(&self, code: &mut Builder, from: &[Reg], to: &[Reg]) -> Reg {
        let mut steps = to.to_vec();
        for side in (0..to.len()).sorted_by_cached_key(|&side| to[side].max(from[side])) {
            steps[side] = code.op(to[side], Op::Subtract, from[side]);
        }
        self.offset(code, &steps, 0)
    }

    /// The point may lie outside the grid.
    pub fn seen_from(&self, code: &mut Builder, centre: &[Reg]) -> View<'_> {
        let mut origin = self.number(code, centre);
        if let Some(width) = self.width {
            let bytes = code.op(origin, Op::Multiply, width.bytes() as i64);
            origin = code.op(bytes, Op::Add, self.address);
        }
        View { grid: self, centre: centre.to_vec(), origin, at_hand: None }
    }

    /// What a blank cell holds.
    pub fn blank(&self) -> i64 {
        self.width.map_or(0, |width| Interval::of_width(width).high)
    }

    /// The words of a table of outcomes.
    pub fn words(&self, code: &mut Builder) -> Array {
        Array { address: code.constant(self.address), width: Width::I64 }
    }

    /// What the cell with this number holds.
    pub fn cell(&self, code: &mut Builder, index: Reg) -> Reg {
        if let Some(width) = self.width {
            let address = code.constant(self.address);
            return code.load(Array { address, width }, index, Interval::ALL);
        }
        let (words, word, bit) =
            (self.words(code), code.op(index, Op::ShiftRight, 5), code.op(index, Op::Add, index));
        let word = code.load(words, word, Interval::ALL);
        let shifted = code.op(word, Op::ShiftRight, bit);
        code.op(shifted, Op::And, 3)
    }

    /// The value at these coordinates, an outcome as its lead. Jumps if the table has none.
    pub fn read(&self, code: &mut Builder, measure: Measure, coordinates: &[Reg], absent: Label) -> Reg {
        let index = self.index(code, coordinates, absent);
        let cell = self.cell(code, index);
        if self.holds_depths && measure == Measure::Outcome {
            code.branch(cell, Test::Equal, self.blank(), absent);
            let (wins, loses) = (code.flag(cell, Test::Less, 0), code.flag(0, Test::Less, cell));
            return code.op(wins, Op::Subtract, loses);
        } else if self.holds_depths {
            // One test finds both a draw, which gives -1, and a blank.
            let sign = code.op(cell, Op::Halve, 63);
            let size = code.op(cell, Op::Xor, sign);
            let depth = code.op(size, Op::Subtract, 1);
            code.branch(depth, Test::NotWithin, self.blank() - 1, absent);
            return depth;
        }
        code.branch(cell, Test::Equal, self.blank(), absent);
        code.op(cell, Op::Subtract, if self.width.is_some() { 0 } else { 2 })
    }
}

impl View<'_> {
    /// The place of the cell with these coordinates. Jumps if there is none.
    pub fn place(&self, code: &mut Builder, coordinates: &[Reg], outside: Label) -> Reg {
        self.grid.branch_if_outside(code, coordinates, outside);
        self.grid.distance(code, &self.centre, coordinates)
    }

    /// The number in a grid of outcomes of the cell at a place.
    pub fn index(&self, code: &mut Builder, place: Reg) -> Reg {
        code.op(self.origin, Op::Add, place)
    }

    /// A number that only the cell at this place has, from wherever it is seen. It is positive.
    pub fn identity(&self, code: &mut Builder, place: Reg) -> Reg {
        let bytes = self.grid.width.map_or(1, |width| width.bytes() as i64);
        let origin = code.op(self.origin, Op::Halve, i64::from(bytes.ilog2()));
        let number = code.op(origin, Op::Add, place);
        code.op(number, Op::Add, 1)
    }

    pub fn cell(&self, code: &mut Builder, place: Reg) -> Reg {
        if let Some((_, cell)) = self.at_hand.filter(|&(held, _)| code.known(place) == Some(held)) {
            return code.get(cell, self.grid.width.map_or(Interval::new(0, 3), Interval::of_width));
        }
        match self.grid.width {
            Some(width) => code.load(Array { address: self.origin, width }, place, Interval::ALL),
            None => {
                let index = self.index(code, place);
                self.grid.cell(code, index)
            }
        }
    }

    /// Fills the point's own cell, which is in the grid and blank.
    pub fn fill(&self, code: &mut Builder, cell: Reg) {
        if let Some(width) = self.grid.width {
            return code.store(Array { address: self.origin, width }, 0, cell);
        }
        let (words, index) = (self.grid.words(code), self.origin);
        let (word, bit) = (code.op(index, Op::ShiftRight, 5), code.op(index, Op::Add, index));
        let shifted = code.op(cell, Op::ShiftLeft, bit);
        code.set_bits(words, word, shifted);
    }
}
