//! The Grundy value of every position of a conflict graph, in a table that needs no hashing.
//!
//! The moves are cut into two halves. Each half of a position takes far fewer forms than the whole, so its
//! forms can be numbered, and what each move does to each form can be listed. An option is then two look-ups,
//! which give a row and a column of the table. Columns that many rows need come first, so most rows are short.
//! Rows are filled from the fewest moves up, and those with equally many side by side.

use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use bouton_budget::{Budget, ask_for_huge_pages};
use bouton_transposition::{Bits, shared_out, vectorized};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::crew::Searched;

/// No half may have more forms, times moves, than this.
const MOST_STEPS: usize = 1 << 26;
const MOST_CELLS: usize = u32::MAX as usize;
/// Fewer cells than this are not worth a thread.
const FEWEST_SHARED: usize = 1 << 13;

/// The forms of one half.
struct Half<const W: usize> {
    forms: IndexSet<Bits<W>, FxBuildHasher>,
    /// Form by form, the form that each move leaves.
    steps: Vec<u32>,
}

impl<const W: usize> Half<W> {
    fn of(whole: Bits<W>, kills: &[Bits<W>], budget: &Budget) -> Searched<Option<Self>> {
        let (mut half, mut meter) =
            (Self { forms: IndexSet::from_iter([whole]), steps: Vec::new() }, budget.meter());
        let effects = kills.iter().map(|&kills| kills & whole).collect_vec();
        let first_alike = effects
            .iter()
            .map(|effect| effects.iter().take_while(|other| *other != effect).count())
            .collect_vec();
        for own in 0.. {
            let Some(&form) = half.forms.get_index(own) else { break };
            meter.spend(kills.len())?;
            if half.forms.len() * kills.len() > MOST_STEPS {
                return Ok(None);
            }
            let first = half.steps.len();
            for (&effect, &alike) in effects.iter().zip(&first_alike) {
                let next = match half.steps.get(first + alike) {
                    Some(&next) => next,
                    None if (form & effect).is_empty() => own as u32,
                    None => half.forms.insert_full(form - effect).0 as u32,
                };
                half.steps.push(next);
            }
        }
        Ok(Some(half))
    }

    #[inline(always)]
    fn steps(&self, form: usize, moves: usize) -> &[u32] {
        &self.steps[form * moves..][..moves]
    }
}

/// Where the cell of each pair of forms is.
struct Plan {
    /// For each form of the one half, where its row lies.
    rows: Vec<Range<u32>>,
    /// For each form of the other, its place in a row.
    columns: Vec<u32>,
    /// The form in each column. It comes after all that are within it.
    order: Vec<usize>,
    cells: usize,
}

impl Plan {
    /// With a row for each form of `own`. `covers` is left with all that the other half can hold beside each.
    fn new<const W: usize>(
        own: &Half<W>,
        other: &Half<W>,
        kills: &[Bits<W>],
        budget: &Budget,
    ) -> Searched<Option<(Self, Vec<Bits<W>>)>> {
        let (mut covers, mut meter) = (vec![Bits::NONE; own.forms.len()], budget.meter());
        covers[0] = other.forms[0];
        for form in (0..covers.len()).sorted_by_cached_key(|&form| std::cmp::Reverse(own.forms[form].len())) {
            meter.spend(kills.len())?;
            let cover = covers[form];
            for choice in (own.forms[form] | cover).iter() {
                covers[own.steps(form, kills.len())[choice] as usize] |= cover - kills[choice];
            }
        }
        let demands = covers.iter().copied().counts_with_hasher(FxBuildHasher);
        if demands.len() * other.forms.len() > MOST_STEPS {
            return Ok(None);
        }
        let mut popularity = Vec::new();
        for form in &other.forms {
            meter.spend(demands.len())?;
            popularity.push(
                demands
                    .iter()
                    .filter(|(cover, _)| form.is_within(**cover))
                    .map(|(_, rows)| rows)
                    .sum::<usize>(),
            );
        }
        let order = (0..popularity.len())
            .sorted_by_cached_key(|&form| (std::cmp::Reverse(popularity[form]), other.forms[form].len()))
            .collect_vec();
        let mut columns = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&form, column)| columns[form] = column);
        let mut lengths = demands;
        for (cover, length) in &mut lengths {
            meter.spend(order.len())?;
            *length = order
                .iter()
                .rposition(|&form| other.forms[form].is_within(*cover))
                .map_or(0, |last| last + 1);
        }
        let (mut rows, mut cells) = (Vec::new(), 0_u64);
        for cover in &covers {
            let start = cells;
            cells += lengths[cover] as u64;
            rows.push(start as u32..cells as u32);
        }
        Ok((cells <= MOST_CELLS as u64)
            .then_some((Self { rows, columns, order, cells: cells as usize }, covers)))
    }
}

pub struct Halves<const W: usize> {
    /// The half whose forms have the rows, and the other.
    halves: [Half<W>; 2],
    covers: Vec<Bits<W>>,
    plan: Plan,
    moves: usize,
    cells: Box<[AtomicU16]>,
}

impl<const W: usize> Halves<W> {
    /// The values of all that can follow a position, if it fits.
    pub fn new(open: Bits<W>, kills: &[Bits<W>], budget: &Budget) -> Searched<Option<Self>> {
        let lower: Bits<W> = open.iter().take(open.len() / 2).collect();
        let kills = &(0..kills.len()).map(|choice| kills[choice].when(open.has(choice))).collect_vec();
        let halves = shared_out(&[lower, open - lower], budget, |&half| Half::of(half, kills, budget));
        let halves: Option<Vec<_>> = halves.into_iter().try_collect()?;
        let Some(mut halves) = halves.and_then(|halves| <[_; 2]>::try_from(halves).ok()) else {
            return Ok(None);
        };
        let plans =
            shared_out(&[0, 1], budget, |&own| Plan::new(&halves[own], &halves[1 - own], kills, budget));
        let plans: Vec<_> = plans.into_iter().try_collect()?;
        let plans = plans.into_iter().enumerate().filter_map(|(own, plan)| Some((plan?, own)));
        let Some(((plan, covers), own)) = plans.min_by_key(|((plan, _), _)| plan.cells) else {
            return Ok(None);
        };
        halves.rotate_left(own);
        let cells = budget
            .claim(plan.cells.saturating_mul(2))
            .ok()
            .and_then(|()| bytemuck::try_zeroed_slice_box(plan.cells).ok())
            .inspect(|cells| ask_for_huge_pages(cells));
        let Some(cells) = cells else { return Ok(None) };
        let table = Self { halves, covers, plan, moves: kills.len(), cells };
        table.fill(budget)?;
        Ok(Some(table))
    }

    /// The value of a position, if it has a cell.
    pub fn value(&self, open: Bits<W>) -> Option<u32> {
        let [own, other] =
            self.halves.each_ref().map(|half| half.forms.get_index_of(&(open & half.forms[0])));
        let (own, other) = own.zip(other)?;
        let cell = || self.plan.rows[own].start as usize + self.plan.columns[other] as usize;
        open.is_within(self.halves[0].forms[own] | self.covers[own])
            .then(|| self.cells[cell()].load(Relaxed).into())
    }

    fn fill(&self, budget: &Budget) -> Searched<()> {
        let [own, other] = &self.halves;
        // The steps of the other half from column to column, in the order in which a row reads them.
        budget.claim(size_of_val(&*other.steps))?;
        let column = |&form: &u32| self.plan.columns[form as usize];
        let steps = shared_out(&self.plan.order, budget, |&form| {
            other.steps(form, self.moves).iter().map(column).collect()
        });
        let forms = self.plan.order.iter().map(|&form| other.forms[form]).collect_vec();
        let (size, mut done) = (|&row: &usize| own.forms[row].len(), 0);
        for rows in
            (0..own.forms.len()).sorted_by_cached_key(size).collect_vec().chunk_by(|a, b| size(a) == size(b))
        {
            let cells: usize = rows.iter().map(|&row| self.plan.rows[row].len()).sum();
            let crew = budget.child().with_threads(budget.threads().min(1 + cells / FEWEST_SHARED));
            let rows = shared_out(rows, &crew, |&row| {
                vectorized(
                    #[inline(always)]
                    || self.fill_row(row, &forms, &steps, budget),
                )
            });
            rows.into_iter().collect::<Searched<()>>()?;
            done += cells as u64;
            budget.report("positions", done, Some(self.plan.cells as u64));
        }
        Ok(())
    }

    /// Every option is in a row with fewer moves, or in an earlier column of this one.
    #[inline(always)]
    fn fill_row(&self, row: usize, forms: &[Bits<W>], steps: &[Box<[u32]>], budget: &Budget) -> Searched<()> {
        let mut meter = budget.meter();
        budget.check()?;
        let (cells, own, cover) = (&*self.cells, self.halves[0].forms[row], self.covers[row]);
        let start = |&form: &u32| self.plan.rows[form as usize].start as usize;
        let starts = self.halves[0].steps(row, self.moves).iter().map(start).collect_vec();
        let own = own.iter().map(|choice| (choice, starts[choice])).collect_vec();
        let columns = self.plan.rows[row].clone().zip(forms).zip(steps);
        for ((cell, form), steps) in columns.filter(|((_, form), _)| form.is_within(cover)) {
            meter.spend(self.moves)?;
            // A value is at most the number of moves.
            let mut seen = [[false; 128]; W];
            let seen = seen.as_flattened_mut();
            let mut see = |start: usize, choice: usize| {
                seen[usize::from(cells[start + steps[choice] as usize].load(Relaxed)) % (128 * W)] = true;
            };
            own.iter().for_each(|&(choice, start)| see(start, choice));
            for (word, bits) in form.0.into_iter().enumerate() {
                Bits([bits]).iter().for_each(|bit| see(starts[64 * word + bit], 64 * word + bit));
            }
            cells[cell as usize].store(seen.iter().take_while(|&&seen| seen).count() as u16, Relaxed);
        }
        Ok(())
    }
}
