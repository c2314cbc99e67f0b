//! The codes in a table's cells.

use bouton_budget::{Budget, ask_for_huge_pages};
use bouton_rules::Result;
use bouton_solve::Cells;

/// Stands for a blank cell of any width.
pub const BLANK: i64 = i64::MAX;

/// A large array. Page faults would take longer than many a sweep, so it asks for huge pages.
pub fn filled<T: Clone>(item: T, length: usize, budget: &Budget) -> Result<Vec<T>> {
    let mut items = Vec::with_capacity(length);
    ask_for_huge_pages(items.spare_capacity_mut());
    while items.len() < length {
        budget.check()?;
        items.resize(length.min(items.len() + (1 << 20)), item.clone());
    }
    Ok(items)
}

/// [`filled`] with zeros, whose pages cost nothing until they are used.
pub fn zeros<T: Clone + From<u8>>(length: usize) -> Vec<T> {
    let items = vec![T::from(0); length];
    ask_for_huge_pages(&items);
    items
}

/// Runs `$outcomes` on the words of outcomes, or `$others` on cells of any other type with the blank of that type.
macro_rules! by_width {
    ($cells:expr, $words:ident => $outcomes:expr, ($items:ident, $blank:pat) => $others:expr) => {
        match $cells {
            Cells::Outcomes($words) => $outcomes,
            Cells::U8($items) => {
                let $blank = u8::MAX;
                $others
            }
            Cells::U16($items) => {
                let $blank = u16::MAX;
                $others
            }
            Cells::U32($items) => {
                let $blank = u32::MAX;
                $others
            }
            Cells::I16($items) | Cells::Depths16($items) => {
                let $blank = i16::MAX;
                $others
            }
            Cells::I32($items) | Cells::Depths32($items) => {
                let $blank = i32::MAX;
                $others
            }
            Cells::I64($items) => {
                let $blank = i64::MAX;
                $others
            }
        }
    };
}

#[inline]
fn widened<T: PartialEq + Into<i64>>(cell: T, blank: T) -> i64 {
    if cell == blank { BLANK } else { cell.into() }
}

#[inline]
fn narrowed<T: TryFrom<i64>>(code: i64, blank: T) -> T {
    code.try_into().unwrap_or(blank)
}

#[inline]
pub fn get(cells: &Cells, index: usize) -> i64 {
    by_width!(cells,
        words => widened((words[index / 32] >> (index % 32 * 2) & 3) as u8, 0),
        (items, blank) => widened(items[index], blank))
}

/// Fills a cell that is blank, or has this code already.
#[inline]
pub fn fill(cells: &mut Cells, index: usize, code: i64) {
    by_width!(cells,
        words => words[index / 32] |= u64::from(narrowed(code, 0_u8)) << (index % 32 * 2),
        (items, blank) => items[index] = narrowed(code, blank))
}

/// [`fill`] for the cells of a block of 64 whose bits are set.
#[inline]
pub fn fill_block(cells: &mut Cells, block: usize, mut bits: u64, code: i64) {
    let spread = |half: u32| {
        let masks =
            [0x0000_ffff_0000_ffff, 0x00ff_00ff_00ff_00ff, 0x0f0f_0f0f_0f0f_0f0f, u64::MAX / 5, u64::MAX / 3];
        masks
            .into_iter()
            .zip([16, 8, 4, 2, 1])
            .fold(u64::from(half), |word, (mask, by)| (word | word << by) & mask)
    };
    by_width!(cells,
    words => for (word, half) in words[2 * block..].iter_mut().zip([bits, bits >> 32]) {
        *word |= spread(half as u32) * code as u64;
    },
    (items, blank) => if bits == u64::MAX {
        items[64 * block..][..64].fill(narrowed(code, blank));
    } else {
        while bits != 0 {
            items[64 * block + bits.trailing_zeros() as usize] = narrowed(code, blank);
            bits &= bits - 1;
        }
    })
}

/// [`get`] for the cells from `start` on.
pub fn read(cells: &Cells, start: usize, codes: &mut [i64]) {
    by_width!(cells,
        _words => (start..).zip(codes).for_each(|(index, code)| *code = get(cells, index)),
        (items, blank) => codes.iter_mut().zip(&items[start..]).for_each(|(code, &cell)| *code = widened(cell, blank)))
}

/// [`fill`] for the cells from `start` on.
pub fn write(cells: &mut Cells, start: usize, codes: &[i64]) {
    by_width!(cells,
        _words => (start..).zip(codes).for_each(|(index, &code)| fill(cells, index, code)),
        (items, blank) => items[start..].iter_mut().zip(codes).for_each(|(cell, &code)| *cell = narrowed(code, blank)))
}
