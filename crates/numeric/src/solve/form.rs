//! How the values of a measure are written as *codes*, and in how wide a cell.
//!
//! | measure | code |
//! | --- | --- |
//! | outcome | 1 loses, 2 draws, 3 wins |
//! | depth | `d + 1` loses in `d` moves, 0 draws, `-d - 2` wins in `d` moves |
//! | Grundy value, score | the value |

use bouton_budget::Budget;
use bouton_rules::Result;
use bouton_solve::{Cells, Measure, Table};

use super::cells::{filled, zeros};
use crate::grid::{region_of, volume};
use crate::machine::{Interval, Width};

pub const LOSES: i64 = 1;
pub const DRAWS: i64 = 2;
pub const WINS: i64 = 3;

/// The largest Grundy value that a word has a bit for.
pub const ONE_WORD: i64 = 63;
const MOST_NIMBER: i64 = (1 << 24) - 2;

#[derive(Clone, Copy)]
pub struct Form {
    pub measure: Measure,
    /// The codes that fit.
    pub codes: Interval,
    /// Some state may be drawn.
    pub has_draws: bool,
    /// `None` for two bits.
    width: Option<Width>,
}

impl Form {
    pub fn narrowest(measure: Measure, has_draws: bool) -> Self {
        let outcomes = Self { measure, codes: Interval::new(LOSES, WINS), has_draws, width: None };
        match measure {
            Measure::Outcome => outcomes,
            Measure::Grundy => Self { codes: Interval::new(0, ONE_WORD), width: Some(Width::U8), ..outcomes },
            Measure::Depth | Measure::Score => outcomes.filling(Width::I16),
        }
    }

    fn filling(self, width: Width) -> Self {
        let Interval { low, high } = Interval::of_width(width);
        let codes = match self.measure {
            Measure::Grundy => Interval::new(0, MOST_NIMBER.min(high - 1)),
            _ => Interval::new(low + 1, high - 1),
        };
        Self { codes, width: Some(width), ..self }
    }

    pub fn wider(self) -> Option<Self> {
        let width = match self.width? {
            Width::U8 if self.codes.high == ONE_WORD => Width::U8,
            Width::U8 => Width::U16,
            Width::U16 => Width::U32,
            Width::I16 => Width::I32,
            Width::I32 if self.measure == Measure::Score => Width::I64,
            _ => return None,
        };
        Some(self.filling(width))
    }

    #[inline]
    pub fn fitting(self, code: i64) -> i64 {
        assert!(self.codes.contains(code), "compiled code relies on every code fitting the form");
        code
    }

    /// The value that a code stands for. A draw has no depth.
    pub fn value(self, code: i64) -> Option<i64> {
        match self.measure {
            Measure::Outcome => Some(code - DRAWS),
            Measure::Depth => Cells::depth(code),
            _ => Some(code),
        }
    }

    /// The code of an outcome or a depth where play ends after so many moves with this lead.
    pub fn settled(self, lead: i64, depth: u32) -> i64 {
        match (self.measure, lead) {
            (Measure::Outcome, _) => DRAWS + lead,
            (_, 0) => 0,
            (_, ..0) => i64::from(depth) + 1,
            _ => -i64::from(depth) - 2,
        }
    }

    /// The lead and the depth of a code of [`Self::settled`]. An outcome counts as having depth 0.
    pub fn verdict(self, code: i64) -> (i64, u32) {
        match self.measure {
            Measure::Outcome => (code - DRAWS, 0),
            _ => (-code.signum(), Cells::depth(code).unwrap_or_default() as u32),
        }
    }

    /// The code of an outcome or a depth where play is over with this lead.
    pub fn ended(self, lead: i64) -> i64 {
        self.settled(lead, 0)
    }

    pub fn bytes(self, bounds: &[Interval]) -> f64 {
        volume(bounds) * self.width.map_or(0.25, |width| width.bytes() as f64)
    }

    pub fn blank_table(self, bounds: &[Interval], budget: &Budget) -> Result<Table> {
        budget.claim(self.bytes(bounds) as usize)?;
        let (size, is_depth) = (volume(bounds) as usize, self.measure == Measure::Depth);
        let cells = match self.width {
            None => Cells::Outcomes(zeros(size.div_ceil(32))),
            Some(Width::I16) if is_depth => Cells::Depths16(filled(i16::MAX, size, budget)?),
            Some(Width::I32) if is_depth => Cells::Depths32(filled(i32::MAX, size, budget)?),
            Some(Width::U8) => Cells::U8(filled(u8::MAX, size, budget)?),
            Some(Width::U16) => Cells::U16(filled(u16::MAX, size, budget)?),
            Some(Width::U32) => Cells::U32(filled(u32::MAX, size, budget)?),
            Some(Width::I16) => Cells::I16(filled(i16::MAX, size, budget)?),
            Some(Width::I32) => Cells::I32(filled(i32::MAX, size, budget)?),
            Some(Width::I64) => Cells::I64(filled(i64::MAX, size, budget)?),
        };
        Ok(Table { region: region_of(bounds), cells })
    }
}
