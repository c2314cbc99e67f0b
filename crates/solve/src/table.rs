//! The values of all the positions in a box of numeric fields, packed.

use std::ops::RangeInclusive;

use bouton_rules::{State, Value};

/// A box of states. They are numbered by side to move, then field by field, the last field fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// One for each field.
    pub ranges: Vec<RangeInclusive<i64>>,
    /// 2 in a game with `sides`, else 1.
    pub turns: u8,
}

impl Region {
    /// How many values each field takes.
    pub fn extents(&self) -> impl DoubleEndedIterator<Item = u128> + ExactSizeIterator {
        self.ranges
            .iter()
            .map(|range| (i128::from(*range.end()) - i128::from(*range.start()) + 1).max(0) as u128)
    }

    /// How many states it holds, if that fits a machine word.
    pub fn size(&self) -> Option<usize> {
        self.extents().try_fold(u128::from(self.turns), u128::checked_mul)?.try_into().ok()
    }

    pub fn covers(&self, other: &Self) -> bool {
        let covers = |(own, other): (&RangeInclusive<i64>, &RangeInclusive<i64>)| {
            own.contains(other.start()) && own.contains(other.end())
        };
        self.ranges.iter().zip(&other.ranges).all(covers)
    }

    /// The number of the state with these fields, if it is inside.
    #[inline]
    pub fn index(&self, fields: impl IntoIterator<Item = i64>, turn: u8) -> Option<usize> {
        self.ranges.iter().zip(fields).try_fold(usize::from(turn), |index, (range, field)| {
            range.contains(&field).then(|| {
                index * (range.end() - range.start() + 1) as usize + (field - range.start()) as usize
            })
        })
    }

    /// The number of a state, if it is inside. A sum never is.
    #[inline]
    pub fn index_of(&self, state: &State) -> Option<usize> {
        let fields = state.position.fields();
        fields
            .iter()
            .all(|field| field.to_i64().is_some())
            .then(|| self.index(fields.iter().filter_map(Value::to_i64), state.turn))?
    }

    /// The fields and the side to move of the state with this number.
    pub fn coordinates(&self, mut index: usize) -> (Vec<i64>, u8) {
        let mut fields = vec![0; self.ranges.len()];
        for ((field, range), extent) in fields.iter_mut().zip(&self.ranges).zip(self.extents()).rev() {
            *field = range.start() + (index % extent as usize) as i64;
            index /= extent as usize;
        }
        (fields, index as u8)
    }
}

/// One [`Measure`](crate::Measure) for every state of a region.
///
/// A cell is blank where the fields are not a position, and for the depth of a draw. In an `unordered` game only
/// the cells with ascending fields mean anything.
#[derive(Clone, Debug)]
pub struct Table {
    pub region: Region,
    pub cells: Cells,
}

/// The narrowest form that holds the values. In all but `Outcomes`, a blank is the type's `MAX`.
#[derive(Clone, Debug)]
pub enum Cells {
    /// Two bits a state, lowest first: 0 blank, 1 loses, 2 draws, 3 wins.
    Outcomes(Vec<u64>),
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    I16(Vec<i16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    /// Depths with their outcomes: `d + 1` loses in `d` moves, `-d - 2` wins in `d` moves, and 0 draws.
    Depths16(Vec<i16>),
    Depths32(Vec<i32>),
}

impl Cells {
    /// The value in a cell, an outcome as its lead.
    #[inline]
    pub fn get(&self, index: usize) -> Option<i64> {
        fn unless<T: PartialEq + Into<i64>>(cell: T, blank: T) -> Option<i64> {
            (cell != blank).then(|| cell.into())
        }
        match self {
            Self::Outcomes(words) => unless((words[index / 32] >> (index % 32 * 2) & 3) as i64 - 2, -2),
            Self::U8(cells) => unless(cells[index], u8::MAX),
            Self::U16(cells) => unless(cells[index], u16::MAX),
            Self::U32(cells) => unless(cells[index], u32::MAX),
            Self::I16(cells) => unless(cells[index], i16::MAX),
            Self::I32(cells) => unless(cells[index], i32::MAX),
            Self::I64(cells) => unless(cells[index], i64::MAX),
            Self::Depths16(cells) => unless(cells[index], i16::MAX).and_then(Self::depth),
            Self::Depths32(cells) => unless(cells[index], i32::MAX).and_then(Self::depth),
        }
    }

    /// The depth that a cell of depths stands for. A draw has none.
    #[inline]
    pub fn depth(cell: i64) -> Option<i64> {
        (cell != 0).then(|| cell.max(!cell) - 1)
    }
}

impl Table {
    /// The value of a state, if it is inside and its cell is not blank.
    #[inline]
    pub fn get(&self, state: &State) -> Option<i64> {
        self.cells.get(self.region.index_of(state)?)
    }
}
