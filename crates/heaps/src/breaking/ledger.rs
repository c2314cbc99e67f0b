//! A table that several threads read while one at a time appends to it.
//!
//! Threads claim consecutive blocks of heaps. Each does what it can for its block with the values
//! published so far, and finishes it when every earlier block is published.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

pub struct Ledger<'a, C> {
    /// The start of an allocation for `end` cells, of which the first `published` are set and never change.
    cells: AtomicPtr<C>,
    published: AtomicUsize,
    claimed: AtomicUsize,
    end: usize,
    closed: AtomicBool,
    table: PhantomData<&'a mut Vec<C>>,
}

/// The right to write one block. Claims never overlap.
pub struct Claim<'a, C> {
    ledger: &'a Ledger<'a, C>,
    heaps: Range<usize>,
}

/// A claim whose turn has come. What it wrote is published when it is dropped.
pub struct Turn<'a, C> {
    ledger: &'a Ledger<'a, C>,
    cells: *mut C,
    /// The heaps still to write.
    heaps: Range<usize>,
}

impl<C: Copy + Send + Sync> Ledger<'_, C> {
    /// Lets `work` extend `table` towards `end` cells.
    pub fn open<T>(table: &mut Vec<C>, end: usize, work: impl FnOnce(&Ledger<C>) -> T) -> T {
        table.reserve(end - table.len());
        let ledger = Ledger {
            cells: AtomicPtr::new(table.as_mut_ptr()),
            published: AtomicUsize::new(table.len()),
            claimed: AtomicUsize::new(table.len()),
            end,
            closed: AtomicBool::new(false),
            table: PhantomData,
        };
        let result = work(&ledger);
        // SAFETY: turns set every cell below `published`, which is at most `end`.
        unsafe { table.set_len(ledger.published.load(Acquire)) };
        result
    }

    /// The cells published so far.
    pub fn read(&self) -> &[C] {
        // SAFETY: they are set, and a turn writes only above them.
        unsafe { slice::from_raw_parts(self.cells.load(Relaxed), self.published.load(Acquire)) }
    }

    /// The next block of at most `size` heaps, unless the work is over.
    pub fn claim(&self, size: usize) -> Option<Claim<'_, C>> {
        let first = self.claimed.fetch_add(size, AcqRel);
        (first < self.end && !self.is_closed())
            .then(|| Claim { ledger: self, heaps: first..self.end.min(first + size) })
    }

    /// Ends the work early: a block will stay unfinished, so no later one will get its turn.
    pub fn close(&self) {
        self.closed.store(true, Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Relaxed)
    }
}

impl<'a, C> Claim<'a, C> {
    pub fn heaps(&self) -> Range<usize> {
        self.heaps.clone()
    }

    /// The turn, if every earlier block is published.
    pub fn turn(self) -> Option<Turn<'a, C>> {
        let Self { ledger, heaps } = self;
        let is_next = ledger.published.load(Acquire) == heaps.start;
        is_next.then(|| Turn { ledger, cells: ledger.cells.load(Relaxed), heaps })
    }
}

impl<C> Turn<'_, C> {
    /// The cells so far, with those of this turn.
    #[inline(always)]
    pub fn cells(&self) -> &[C] {
        // SAFETY: all are set, and only this turn may write, which it cannot while they are borrowed.
        unsafe { slice::from_raw_parts(self.cells, self.heaps.start) }
    }

    #[inline(always)]
    pub fn push(&mut self, cell: C) {
        let heap = self.heaps.next().expect("a turn writes only its own block");
        // SAFETY: the cell lies in the allocation and in this claim alone, and nobody reads it yet.
        unsafe { self.cells.add(heap).write(cell) };
    }
}

impl<C> Drop for Turn<'_, C> {
    fn drop(&mut self) {
        self.ledger.published.store(self.heaps.start, Release);
    }
}
