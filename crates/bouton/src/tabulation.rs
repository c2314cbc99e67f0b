//! The values of every position in a box.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Error, ErrorKind, Evaluator, Expr, Int, Node, Outcome, Result, State, Value};
use bouton_solve::{Effort, Measure, Region, Reply, Solver, Table};
use itertools::Itertools;

use crate::Game;

/// The most cells in a table. The memory limit usually comes first.
const MOST_CELLS: usize = u32::MAX as usize;

/// The values that one argument takes.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub first: Int,
    pub len: usize,
}

/// One measure over a box. Cells are numbered with the last axis fastest.
#[derive(Clone, Debug)]
pub struct Tabulation {
    pub measure: Measure,
    pub axes: Vec<Axis>,
    store: Store,
}

#[derive(Clone, Debug)]
enum Store {
    /// An engine's own table, which covers `asked`.
    Shared {
        table: Arc<Table>,
        asked: Region,
        turn: u8,
        unordered: bool,
    },
    Exact(Vec<Option<Int>>),
}

impl Tabulation {
    pub fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The arguments of the cell with this number.
    pub fn arguments(&self, cell: usize) -> Vec<Int> {
        arguments(&self.axes, cell)
    }

    /// The value in a cell, an outcome as -1, 0 or 1. `None` where there is no position, and for the depth of a draw.
    pub fn get(&self, cell: usize) -> Option<Int> {
        match &self.store {
            Store::Exact(values) => values[cell].clone(),
            Store::Shared { table, .. } => table.cells.get(self.shared_index(cell)?).map(Int::from),
        }
    }

    /// Where a cell is in an engine's table.
    fn shared_index(&self, mut cell: usize) -> Option<usize> {
        let Store::Shared { table, asked, turn, unordered } = &self.store else { return None };
        let mut fields = smallvec::SmallVec::<[i64; 8]>::new();
        for (axis, range) in self.axes.iter().zip(&asked.ranges).rev() {
            fields.push(range.start() + (cell % axis.len) as i64);
            cell /= axis.len;
        }
        if *unordered {
            fields.sort_unstable()
        } else {
            fields.reverse()
        }
        table.region.index(fields, *turn)
    }

    /// Every cell, in order.
    pub fn values(&self) -> impl Iterator<Item = Option<Int>> {
        // A row is in one piece in an engine's table, so its place is worked out once.
        let row = self.axes.last().map_or(1, |axis| axis.len);
        (0..self.len()).step_by(row).flat_map(move |first| {
            let start = match &self.store {
                Store::Shared { table, unordered: false, .. } => {
                    self.shared_index(first).map(|start| (&table.cells, start))
                }
                _ => None,
            };
            (0..row).map(move |step| {
                start.map_or_else(
                    || self.get(first + step),
                    |(cells, start)| cells.get(start + step).map(Int::from),
                )
            })
        })
    }

    /// Every cell as a machine word, with `i64::MIN` for a blank.
    pub fn words(&self) -> Result<Vec<i64>> {
        let (mut words, mut fits) = (Vec::with_capacity(self.len()), true);
        self.values().for_each(|value| {
            let word = value.map_or(Some(i64::MIN), |value| value.to_i64().filter(|&word| word != i64::MIN));
            fits &= word.is_some();
            words.extend(word);
        });
        if fits {
            Ok(words)
        } else {
            Err(Error::input("these values are too large for an array of machine words"))
        }
    }
}

fn arguments(axes: &[Axis], mut cell: usize) -> Vec<Int> {
    let mut arguments = vec![Int::ZERO; axes.len()];
    for (argument, axis) in arguments.iter_mut().zip(axes).rev() {
        *argument = &axis.first + &(cell % axis.len).into();
        cell /= axis.len;
    }
    arguments
}

impl Game {
    /// What a table shows unless told: the score, else the Grundy value, else the outcome.
    pub fn usual_measure(&self) -> Measure {
        match self.rules.allow_grundy() {
            _ if self.rules.is_scoring() => Measure::Score,
            Ok(()) => Measure::Grundy,
            Err(_) => Measure::Outcome,
        }
    }

    /// The values over a range such as `0..100` or `0..40,0..40`, whose parts name a position as a question's
    /// arguments do. With no measure it takes the usual one, or the outcome if play turns out to loop.
    pub fn table(
        &mut self,
        range: &str,
        measure: Option<Measure>,
        first: Option<&str>,
        budget: &Budget,
    ) -> Result<Tabulation> {
        let axes = self.axes(range, budget)?;
        let turn = first.map_or(Ok(0), |side| self.rules.side(side))?;
        let usual = self.usual_measure();
        match self.tabulate(axes.clone(), measure.unwrap_or(usual), turn, budget) {
            Err(error)
                if error.kind() == ErrorKind::Loops && measure.is_none() && usual == Measure::Grundy =>
            {
                self.tabulate(axes, Measure::Outcome, turn, budget)
            }
            tabulation => tabulation,
        }
    }

    fn axes(&self, range: &str, budget: &Budget) -> Result<Vec<Axis>> {
        let whole = self.rules.expression(range, &[])?.expr;
        let ranges = if let Node::Tuple(ranges) = &whole.node {
            ranges.as_slice()
        } else {
            std::slice::from_ref(&whole)
        };
        let names = match self.rules.starts.get(&ranges.len()) {
            Some(start) => start.locals[..ranges.len()].to_vec(),
            None if ranges.len() == self.rules.fields.len() => {
                self.rules.fields.iter().map(|field| field.name.clone()).collect()
            }
            None => (1..=ranges.len()).map(|heap| format!("heap{heap}")).collect(),
        };
        let number = |end: &Expr| {
            let value = Evaluator::new(&self.rules, budget).value(end, &[], None)?;
            value.int().cloned().map_err(|error| {
                error.at(&end.span).with_help("a range is written `0..100` or `0..40,0..40`")
            })
        };
        let mut cells = 1_usize;
        let axis = |(range, name): (&Expr, String)| {
            let (first, last) = match &range.node {
                Node::Range(first, Some(last)) => (number(first)?, number(last)?),
                _ => (number(range)?, number(range)?),
            };
            if last < first {
                return Err(Error::input("this range is empty").at(&range.span));
            }
            let len = (&(&last - &first) + &Int::ONE).to_usize();
            let Some((len, all)) =
                len.and_then(|len| Some((len, cells.checked_mul(len).filter(|&all| all <= MOST_CELLS)?)))
            else {
                let error = Error::too_large(format!("this table is past the limit of {MOST_CELLS} cells"))
                    .at(&whole.span);
                return Err(error
                    .with_help("`eval` counts and sums over larger ranges, and `prove` finds the pattern"));
            };
            cells = all;
            Ok(Axis { name, first, len })
        };
        ranges.iter().zip(names).map(axis).collect()
    }

    /// As [`Self::table`], with the axes given and the index of the side to move.
    pub fn tabulate(
        &mut self,
        axes: Vec<Axis>,
        measure: Measure,
        turn: u8,
        budget: &Budget,
    ) -> Result<Tabulation> {
        let store = match self.shared(&axes, measure, turn, budget)? {
            Some(store) => store,
            None => self.cell_by_cell(&axes, measure, turn, budget)?,
        };
        Ok(Tabulation { measure, axes, store })
    }

    fn shared(
        &mut self,
        axes: &[Axis],
        measure: Measure,
        turn: u8,
        budget: &Budget,
    ) -> Result<Option<Store>> {
        let (fields, unordered) = (&self.rules.fields, self.rules.unordered);
        let ends =
            |axis: &Axis| Some(axis.first.to_i64()?..=(&axis.first + &(axis.len - 1).into()).to_i64()?);
        let ranges = axes.iter().map(ends).collect::<Option<Vec<_>>>();
        let are_fields = axes.len() == fields.len() && fields.iter().all(|field| field.kind.is_number());
        let Some(ranges) = ranges.filter(|_| are_fields) else { return Ok(None) };
        let asked = Region { ranges, turns: self.rules.sides.len().max(1) as u8 };
        let mut needed = asked.clone();
        if unordered {
            // The k-th least field lies between the k-th least start and the k-th least end.
            let (starts, ends): (Vec<i64>, Vec<i64>) =
                asked.ranges.iter().map(|range| (*range.start(), *range.end())).unzip();
            needed.ranges = starts
                .into_iter()
                .sorted_unstable()
                .zip(ends.into_iter().sorted_unstable())
                .map(|(start, end)| start..=end)
                .collect();
        }
        // A few cells far from the origin may come sooner from a theorem than from a table that reaches them.
        let effort = if asked.size() > Some(1 << 16) { Effort::Full } else { Effort::Quick };
        Ok(match self.planner.table(measure, &needed, effort, budget)? {
            Reply::Answer(table) => Some(Store::Shared { table, asked, turn, unordered }),
            _ => None,
        })
    }

    fn cell_by_cell(&mut self, axes: &[Axis], measure: Measure, turn: u8, budget: &Budget) -> Result<Store> {
        let (rules, count) = (self.rules.clone(), axes.iter().map(|axis| axis.len).product::<usize>());
        budget.claim(count.saturating_mul(size_of::<Option<Int>>()))?;
        let (mut evaluator, mut values) = (Evaluator::new(&rules, budget), vec![None; count]);
        let mut meter = budget.meter();
        // The last cell is usually the largest, and what solves it solves the rest.
        for (cell, value) in values.iter_mut().enumerate().rev() {
            meter.spend(4)?;
            let state =
                match evaluator.state(&arguments(axes, cell).into_iter().map(Value::Int).collect_vec()) {
                    Err(error) if error.kind() == ErrorKind::NotAPosition => continue,
                    state => State { turn, ..state? },
                };
            if measure != Measure::Depth || self.outcome(&state, budget)? != Outcome::Draws {
                *value = Some(self.value(measure, &state, budget)?);
            }
        }
        Ok(Store::Exact(values))
    }
}
