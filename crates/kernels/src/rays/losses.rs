//! The lost positions of a box, found row by row with no table.
//!
//! Where any amount may be taken from the last field, a row has at most one loss: the first point that has no move
//! to a loss of an earlier row. For each other direction, a bit for each line says whether the line's points from here on
//! have such a move. Along a row those bits are consecutive, so 64 points are tested at once, and a stretch of full
//! words is skipped whole. Lines are named as in [`super::sweep`], by the remainder of the row's number.

use std::time::Duration;

use bouton_budget::{Budget, Stop};
use bouton_shapes::Rays;
use bouton_solve::{Cells, Region};
use itertools::Itertools;

use super::jump::{Jump, next_row};
use crate::cells::{Filling, Outcomes, from_corner};

/// In a row with no loss.
const NONE: u32 = u32::MAX;
/// The rows of a trial on a smaller plane.
const TRIAL: usize = 1 << 13;
/// A trial that tests more words than this in a row has few to skip, so longer rows will take longer.
const FEW_TESTS: f64 = 12.0;

pub struct Losses {
    /// A box with a corner at 0.
    pub region: Region,
    /// For each row, the column of its loss.
    columns: Vec<u32>,
    /// How many words of points were tested to find them.
    tests: u64,
}

impl Losses {
    /// Whether these fields, if they lie in the box, are a loss.
    pub fn contains(&self, fields: &[i64]) -> Option<bool> {
        let (column, row) = fields.split_last()?;
        let index = self.region.index(row.iter().copied(), 0)?;
        self.region.ranges[row.len()].contains(column).then(|| i64::from(self.columns[index]) == *column)
    }

    /// Visits the fields of each loss, in ascending order.
    pub fn for_each<E>(&self, mut visit: impl FnMut(&[usize]) -> Result<(), E>) -> Result<(), E> {
        let extents = self.region.extents().map(|extent| extent as usize).collect_vec();
        let (mut fields, last) = (vec![0; extents.len()], extents.len() - 1);
        for &column in &self.columns {
            if column != NONE {
                fields[last] = column as usize;
                visit(&fields)?;
            }
            next_row(&mut fields[..last], &extents);
        }
        Ok(())
    }

    /// The outcomes of the whole box, which has this many cells.
    pub fn cells(&self, size: usize) -> Cells {
        let width = size / self.columns.len();
        let losses = self.columns.iter().enumerate().filter(|(_, column)| **column != NONE);
        Outcomes::wins_but(size, losses.map(|(row, &column)| row * width + column as usize)).finish()
    }
}

/// The search for the losses of one box.
pub struct Rows<'a> {
    region: Region,
    heights: Vec<usize>,
    count: usize,
    width: usize,
    /// The moves that leave the row, as jumps between rows and a number of columns.
    steps: Vec<(Jump, usize)>,
    rays: Vec<Parallels>,
    game: &'a Rays,
}

/// The rays of one direction, which block the same lines.
struct Parallels {
    direction: (Jump, usize),
    firsts: Vec<(Jump, usize)>,
    /// The most times that the direction fits among the rows.
    length: usize,
    /// The words for the lines that share a name, one beside the other.
    words: usize,
}

impl<'a> Rows<'a> {
    /// For a box with a corner at 0, if the game has the form that the search needs.
    pub fn new(game: &'a Rays, region: &Region) -> Option<Self> {
        let mut heights: Vec<usize> =
            region.extents().map(|extent| extent.try_into().ok()).collect::<Option<_>>()?;
        let width = heights.pop().filter(|&width| width < NONE as usize)?;
        let count = heights.iter().try_fold(1, |count: usize, &height| count.checked_mul(height))?;
        let stays = |vector: &[u32]| vector[..heights.len()].iter().all(|&step| step == 0);
        let is_unit = |vector: &[u32]| stays(vector) && vector[heights.len()] == 1;
        let jump = |vector: &[u32]| {
            let (&columns, rows) = vector.split_last()?;
            Some((Jump::new(rows.iter().map(|&step| step as usize).collect(), &heights)?, columns as usize))
        };
        if !game.is_open() || !game.rays.iter().any(|ray| is_unit(&ray.first) && is_unit(&ray.direction)) {
            return None;
        }
        let mut steps =
            game.steps.iter().filter(|step| !stays(step)).filter_map(|step| jump(step)).collect_vec();
        let mut rays = Vec::<Parallels>::new();
        for ray in game.rays.iter().filter(|ray| !stays(&ray.first) || !stays(&ray.direction)) {
            if stays(&ray.first) || stays(&ray.direction) {
                return None;
            }
            match (jump(&ray.first), jump(&ray.direction)) {
                (Some(first), Some(direction)) => {
                    if let Some(parallels) = rays.last_mut().filter(|last| last.direction == direction) {
                        parallels.firsts.push(first);
                        continue;
                    }
                    let length =
                        direction.0.times_within(&heights.iter().map(|height| height - 1).collect_vec());
                    let words = length.checked_mul(direction.1)?.checked_add(width)? / 64 + 2;
                    words.checked_mul(direction.0.cells).filter(|&words| words < NONE as usize / 64 * 63)?;
                    rays.push(Parallels { direction, firsts: vec![first], length, words });
                }
                (first, _) => steps.extend(first),
            }
        }
        Some(Self { region: region.clone(), heights, count, width, steps, rays, game })
    }

    pub fn bytes(&self) -> usize {
        let lines = self.rays.iter().map(|ray| (ray.words * ray.direction.0.cells).saturating_mul(12));
        lines.fold(self.count.saturating_mul(size_of::<u32>()), usize::saturating_add)
    }

    /// A rough figure. On a plane, a trial shows whether the lines that are blocked lie together.
    pub fn time(&self, budget: &Budget) -> Result<Duration, Stop> {
        let (mut tests, scale) = (1.0 + self.width.min(self.count) as f64 / 128.0, self.count / TRIAL);
        if self.heights.len() == 1
            && scale > 1
            && let Some(trial) =
                Self::new(self.game, &from_corner([TRIAL as i64, (self.width / scale) as i64]))
        {
            tests = trial.run(budget)?.tests as f64 / TRIAL as f64;
            tests *= if tests > FEW_TESTS { scale as f64 } else { 1.0 };
        }
        let nanos = self.count as f64 * (8.0 + 2.0 * tests) * (1 + self.rays.len() + self.steps.len()) as f64;
        Ok(Duration::from_nanos(nanos as u64))
    }

    pub fn run(self, budget: &Budget) -> Result<Losses, Stop> {
        let mut lines =
            self.rays.iter().map(|ray| Blocked::new(ray.words * ray.direction.0.cells)).collect_vec();
        let (mut columns, mut row) = (Vec::with_capacity(self.count), vec![0; self.heights.len()]);
        let (mut meter, mut stepped, mut tests) = (budget.meter(), Vec::new(), 0);
        for number in 0..self.count {
            if number % 4096 == 0 {
                budget.report("rows", number as u64, Some(self.count as u64));
            }
            // The column from which this move reaches a loss.
            let source = |(jump, shift): &(Jump, usize)| {
                let loss =
                    jump.fits(&row).then(|| columns[number - jump.cells]).filter(|&loss| loss != NONE)?;
                (loss as usize).checked_add(*shift).filter(|&column| column < self.width)
            };
            for (ray, lines) in self.rays.iter().zip(&mut lines) {
                let (direction, shift) = &ray.direction;
                let (name, along) = (number % direction.cells, direction.times_within(&row));
                if along == 0 {
                    lines.clear(name * ray.words..(name + 1) * ray.words);
                }
                lines.origin = (name * ray.words) as u64 * 64 + ((ray.length - along) * shift) as u64;
                ray.firsts.iter().filter_map(source).for_each(|column| lines.insert(column));
            }
            stepped.clear();
            stepped.extend(self.steps.iter().filter_map(source));
            let mut moves = self.steps.iter().chain(self.rays.iter().flat_map(|ray| &ray.firsts));
            let is_stuck = self.game.misere && !moves.any(|(jump, shift)| *shift == 0 && jump.fits(&row));
            let mut column = usize::from(is_stuck);
            while column < self.width {
                meter.spend(1)?;
                tests += 1;
                let blocked = lines.iter().fold(0, |blocked, lines| blocked | lines.word(column));
                if blocked == u64::MAX {
                    column = lines.iter_mut().fold(column + 64, |least, lines| least.max(lines.skip(column)));
                } else if stepped.contains(&(column + blocked.trailing_ones() as usize)) {
                    column += blocked.trailing_ones() as usize + 1;
                } else {
                    column += blocked.trailing_ones() as usize;
                    break;
                }
            }
            columns.push(if column < self.width { column as u32 } else { NONE });
            next_row(&mut row, &self.heights);
        }
        Ok(Losses { region: self.region, columns, tests })
    }
}

/// A bit for each line of one direction. The last word of each name stays empty.
struct Blocked {
    words: Vec<u64>,
    /// For each word, how many from it on are known to be full.
    full: Vec<u32>,
    /// The bit of the present row's column 0.
    origin: u64,
}

impl Blocked {
    fn new(words: usize) -> Self {
        Self { words: vec![0; words], full: vec![0; words], origin: 0 }
    }

    fn clear(&mut self, words: std::ops::Range<usize>) {
        self.words[words.clone()].fill(0);
        self.full[words].fill(0);
    }

    /// The word and the bit of a column.
    fn place(&self, column: usize) -> (usize, u32) {
        let bit = self.origin + column as u64;
        ((bit / 64) as usize, (bit % 64) as u32)
    }

    fn insert(&mut self, column: usize) {
        let (word, bit) = self.place(column);
        self.words[word] |= 1 << bit;
        if self.words[word] == u64::MAX {
            self.full[word] = self.full[word].max(1);
        }
    }

    /// The bits of 64 columns from this one on.
    fn word(&self, column: usize) -> u64 {
        let (word, bit) = self.place(column);
        self.words[word] >> bit | self.words[word + 1] << 1 << (63 - bit)
    }

    /// A column up to which all from this one on are blocked. Each skip makes the later ones longer.
    fn skip(&mut self, column: usize) -> usize {
        let (first, bit) = self.place(column);
        let mut word = first;
        while self.full[word] > 0 {
            self.full[word] += self.full[word + self.full[word] as usize];
            word += self.full[word] as usize;
        }
        column + ((word - first) * 64).saturating_sub(bit as usize)
    }
}
