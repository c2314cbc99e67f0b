//! Any take-and-break game: three heaps, takes without end, values of any size.
//!
//! The values of the splits of each rest are listed once, as a set of bits that every take shares. Those of
//! the splits in three follow from them: see [`super::threes`].

use std::collections::VecDeque;

use bouton_budget::{Meter, Stop};

use super::threes::Threes;
use super::value_set::{PAGE, ValueSet};
use crate::job::Job;
use crate::values::{Cell, match_cells};
use crate::vector::Vectors;
use crate::{Breaking, Leaves, Takes, Values};

#[derive(Clone, Debug, Default)]
pub struct General {
    /// For each rest from `forgotten` on, the values of its splits into unequal heaps.
    splits: VecDeque<ValueSet>,
    forgotten: usize,
    /// The options that endless takes give to every heap from `settled` on.
    lasting: ValueSet,
    settled: usize,
    /// For even heaps and for odd ones, the values that they can leave beside two equal heaps.
    ladders: [ValueSet; 2],
    /// A flag for each value below a power of two that exceeds all those so far.
    marks: Vec<u8>,
}

impl General {
    pub fn extend(&mut self, game: &Breaking, values: &mut Values, job: Job) -> Result<(), Stop> {
        let Job { count, vectors, budget, .. } = job;
        if values.len() >= count {
            return Ok(());
        }
        let mut meter = budget.meter();
        let mut largest = values.largest(0..values.len()) as usize;
        let furthest = if game.most_parts() == 3 { Takes::ENDLESS } else { game.reach() };
        for heap in values.len()..count {
            job.report(heap);
            self.marks.resize((largest + 1).next_power_of_two().max(PAGE), 0);
            let needed = (heap as u64).saturating_sub(furthest) as usize;
            self.splits.drain(..needed.saturating_sub(self.forgotten).min(self.splits.len()));
            self.forgotten = self.forgotten.max(needed);
            let value = match_cells!(&*values,
                _ => unreachable!("a game that splits keeps Grundy values"),
                cells => self.next_value(game, cells, vectors, &mut meter)?);
            largest = largest.max(value);
            values.push(value, budget)?;
        }
        Ok(())
    }

    fn next_value<C: Cell>(
        &mut self,
        game: &Breaking,
        cells: &[C],
        vectors: Vectors,
        meter: &mut Meter,
    ) -> Result<usize, Stop> {
        let heap = cells.len();
        while game.most_parts() >= 2 && self.forgotten + self.splits.len() <= heap {
            let rest = self.forgotten + self.splits.len();
            meter.spend(1 + rest / 16)?;
            let splits = self.list_splits(&cells[..rest]);
            self.splits.push_back(splits);
        }
        let mut options = std::mem::take(&mut self.lasting);
        for leaves in [Leaves::One, Leaves::Two, Leaves::TwoUnequal] {
            if let Some(first) = game.takes(leaves).endless_from() {
                for rest in (self.settled..=heap).filter_map(|heap| (heap as u64).checked_sub(first)) {
                    self.offer(&mut options, leaves, rest as usize, cells);
                }
            }
        }
        self.lasting.clone_from(&options);
        let threes = game.takes(Leaves::Three).up_to(heap as u64);
        for take in (0..2).filter_map(|parity| threes.clone().find(|take| take % 2 == parity)) {
            for later in self.settled.max(take as usize + 3)..=heap {
                self.ladders[later % 2].insert(cells[later - take as usize - 2].value());
            }
        }
        options.unite(&self.ladders[heap % 2]);
        self.settled = heap + 1;
        if game.takes(Leaves::Nothing).contains(heap as u64) {
            options.insert(0);
        }
        for leaves in [Leaves::One, Leaves::Two, Leaves::TwoUnequal] {
            let takes = game.takes(leaves);
            let bound = takes.endless_from().map_or(heap as u64, |first| first.min(heap as u64));
            for take in takes.up_to(bound) {
                meter.spend(1)?;
                self.offer(&mut options, leaves, heap - take as usize, cells);
            }
        }
        let takes = game.takes(Leaves::Three);
        let value = if takes.is_empty() {
            options.next_absent(0)
        } else {
            Threes { takes, cells, splits: self.splits.make_contiguous(), vectors }.mex(options, meter)?
        };
        meter.spend(1 + value / 512)?;
        Ok(value)
    }

    /// The values of the unequal splits of a rest of `cells.len()`.
    fn list_splits<C: Cell>(&mut self, cells: &[C]) -> ValueSet {
        let small = cells.iter().take(cells.len().div_ceil(2)).skip(1);
        self.marks.fill(0);
        let last = self.marks.len() - 1;
        let marks = &mut self.marks[..=last];
        small.zip(cells.iter().rev()).for_each(|(&small, &large)| marks[(small ^ large).value() & last] = 1);
        ValueSet::flagged(marks)
    }

    /// Adds the values of what may be left of `rest`.
    fn offer<C: Cell>(&self, options: &mut ValueSet, leaves: Leaves, rest: usize, cells: &[C]) {
        match leaves {
            _ if rest == 0 => {}
            Leaves::One => options.insert(cells[rest].value()),
            _ => {
                options.unite(&self.splits[rest - self.forgotten]);
                if leaves == Leaves::Two && rest.is_multiple_of(2) {
                    options.insert(0);
                }
            }
        }
    }
}
