//! The codes found so far: in a dense table inside its box, and in a hash table outside.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::Result;
use bouton_solve::{Cells, Table};

use super::cells::{self, BLANK};
use super::form::Form;
use super::states::StateMap;
use crate::grid::{Grid, advance, volume};
use crate::machine::Interval;

pub struct Dense {
    /// It is shared only once every state in it has its value, and so is never written again.
    pub table: Arc<Table>,
    pub grid: Grid,
}

pub struct Known {
    /// Every code fits it.
    pub form: Form,
    pub dense: Option<Dense>,
    sparse: StateMap<i64>,
}

impl Known {
    pub fn new(form: Form) -> Self {
        Self { form, dense: None, sparse: StateMap::default() }
    }

    pub fn grid(&self) -> Option<&Grid> {
        self.dense.as_ref().map(|dense| &dense.grid)
    }

    #[inline]
    pub fn get(&self, coordinates: &[i64]) -> Option<i64> {
        match self.grid().and_then(|grid| grid.place(coordinates)) {
            Some(place) => self.at(place),
            None => self.sparse.get(coordinates),
        }
    }

    /// The code in a cell of the dense table.
    #[inline]
    pub fn at(&self, place: usize) -> Option<i64> {
        Some(cells::get(&self.dense.as_ref()?.table.cells, place)).filter(|&code| code != BLANK)
    }

    /// Records the code of a state that had none.
    pub fn insert(&mut self, coordinates: &[i64], code: i64, budget: &Budget) -> Result<()> {
        match self.grid().and_then(|grid| grid.place(coordinates)) {
            Some(place) => self.fill([(place, code)]),
            None => self.sparse.insert(coordinates, code, budget)?,
        }
        Ok(())
    }

    /// Records codes in cells of the dense table.
    pub fn fill(&mut self, codes: impl IntoIterator<Item = (usize, i64)>) {
        let (form, cells) = (self.form, self.cells());
        codes.into_iter().for_each(|(place, code)| cells::fill(cells, place, form.fitting(code)));
    }

    /// Records one code in blocks of 64 cells, for the cells whose bits are set.
    pub fn fill_blocks(&mut self, blocks: impl IntoIterator<Item = (usize, u64)>, code: i64) {
        let (code, cells) = (self.form.fitting(code), self.cells());
        blocks.into_iter().for_each(|(block, bits)| cells::fill_block(cells, block, bits, code));
    }

    fn cells(&mut self) -> &mut Cells {
        let table = self.dense.as_mut().and_then(|dense| Arc::get_mut(&mut dense.table));
        &mut table.expect("a table with a state to fill is not shared").cells
    }

    /// Moves to wider cells. False if there are none. Code built for the old ones must not run again.
    pub fn widen(&mut self, budget: &Budget) -> Result<bool> {
        let Some(form) = self.form.wider() else { return Ok(false) };
        match self.grid().map(|grid| grid.bounds.clone()) {
            Some(bounds) => self.reshape(form, &bounds, budget)?,
            None => self.form = form,
        }
        Ok(true)
    }

    /// Widens the cells until they hold this code.
    pub fn widen_for(&mut self, code: i64, budget: &Budget) -> Result<()> {
        while !self.form.codes.contains(code) && self.widen(budget)? {}
        Ok(())
    }

    /// Fills a blank table with a function of the dense table's codes, where their boxes meet.
    pub fn copy_to(&self, table: &mut Table, convert: impl Fn(i64) -> i64, budget: &Budget) -> Result<()> {
        let (Some(dense), grid) = (&self.dense, Grid::of(table)) else { return Ok(()) };
        let mut shared: Vec<Interval> =
            grid.bounds.iter().zip(&dense.grid.bounds).map(|(a, b)| a.meet(*b)).collect();
        let (mut row, mut meter) = (shared.iter().map(|side| side.low).collect::<Vec<_>>(), budget.meter());
        let (mut more, mut buffer, mut length) = (volume(&shared) > 0.0, [0; 1024], 1);
        // The last sides make one stretch of memory for as long as both tables have the same strides.
        while let Some(last) = shared
            .len()
            .checked_sub(1)
            .filter(|&last| [&grid, &dense.grid].iter().all(|grid| grid.strides[last] == length))
        {
            length *= shared.remove(last).size() as i64;
        }
        while let (true, Some(from), Some(to)) = (more, dense.grid.place(&row), grid.place(&row)) {
            for done in (0..length as usize).step_by(buffer.len()) {
                let codes = &mut buffer[..1024.min(length as usize - done)];
                meter.spend(codes.len())?;
                cells::read(&dense.table.cells, from + done, codes);
                codes.iter_mut().for_each(|code| *code = if *code == BLANK { BLANK } else { convert(*code) });
                cells::write(&mut table.cells, to + done, codes);
            }
            more = advance(&mut row[..shared.len()], &shared);
        }
        Ok(())
    }

    /// Moves to a new table, with what the old one held of its box. Code built for the old one must not run again.
    pub fn reshape(&mut self, form: Form, bounds: &[Interval], budget: &Budget) -> Result<()> {
        let mut table = form.blank_table(bounds, budget)?;
        let grid = Grid::of(&table);
        self.copy_to(&mut table, |code| code, budget)?;
        (self.form, self.dense) = (form, Some(Dense { table: Arc::new(table), grid }));
        Ok(())
    }
}
