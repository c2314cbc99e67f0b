//! The cells of a table while it is being filled.

use bouton_budget::{Budget, Stop};
use bouton_rules::{State, Value};
use bouton_solve::{Cells, Region};

/// The fields, if each is a number that fits a word.
pub fn fields_of(state: &State) -> Option<Vec<i64>> {
    state.position.fields().iter().map(Value::to_i64).collect()
}

/// The box from 0 to these fields, which holds all that decides their value in a game with a shape.
pub fn from_corner(fields: impl IntoIterator<Item = i64>) -> Region {
    Region { ranges: fields.into_iter().map(|end| 0..=end).collect(), turns: 1 }
}

/// Cells that are each written once. An outcome is 0 for a loss and 1 for a win, and `None` is a blank.
pub trait Filling: Sized {
    /// The least value that does not fit.
    const LIMIT: u32;
    const BITS: usize;

    /// Only blanks.
    fn blank(count: usize) -> Self;
    fn get(&self, index: usize) -> Option<u32>;
    /// Fills a blank.
    fn set(&mut self, index: usize, value: u32);
    fn finish(self) -> Cells;

    fn bytes(count: usize) -> usize {
        count.div_ceil(8).saturating_mul(Self::BITS)
    }

    /// The cells with these values, which fit.
    fn of(count: usize, value: impl Fn(usize) -> Option<u32>, budget: &Budget) -> Result<Cells, Stop> {
        budget.claim(Self::bytes(count))?;
        let mut cells = Self::blank(count);
        for first in (0..count).step_by(1 << 16) {
            budget.check()?;
            for index in first..count.min(first + (1 << 16)) {
                value(index).into_iter().for_each(|value| cells.set(index, value));
            }
        }
        Ok(cells.finish())
    }
}

/// Two bits a state, as [`Cells::Outcomes`] lays them out.
pub struct Outcomes(Vec<u64>);

impl Outcomes {
    /// Wins, but for these cells.
    pub fn wins_but(count: usize, losses: impl Iterator<Item = usize>) -> Self {
        let mut words = vec![u64::MAX; count.div_ceil(32)];
        losses.for_each(|index| words[index / 32] ^= 2 << (index % 32 * 2));
        Self(words)
    }
}

impl Filling for Outcomes {
    const LIMIT: u32 = 2;
    const BITS: usize = 2;

    fn blank(count: usize) -> Self {
        Self(vec![0; count.div_ceil(32)])
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<u32> {
        let cell = (self.0[index / 32] >> (index % 32 * 2)) as u32;
        (cell & 1 == 1).then_some(cell >> 1 & 1)
    }

    #[inline(always)]
    fn set(&mut self, index: usize, value: u32) {
        self.0[index / 32] |= u64::from(2 * value + 1) << (index % 32 * 2);
    }

    fn finish(self) -> Cells {
        Cells::Outcomes(self.0)
    }
}

macro_rules! numbers {
    ($($cell:ty => $variant:ident),*) => {$(
        impl Filling for Vec<$cell> {
            const LIMIT: u32 = <$cell>::MAX as u32;
            const BITS: usize = <$cell>::BITS as usize;

            fn blank(count: usize) -> Self {
                vec![<$cell>::MAX; count]
            }

            #[inline(always)]
            fn get(&self, index: usize) -> Option<u32> {
                Some(self[index].into()).filter(|&value| value != Self::LIMIT)
            }

            #[inline(always)]
            fn set(&mut self, index: usize, value: u32) {
                self[index] = value as $cell;
            }

            fn finish(self) -> Cells {
                Cells::$variant(self)
            }
        }
    )*};
}
numbers!(u8 => U8, u16 => U16, u32 => U32);
