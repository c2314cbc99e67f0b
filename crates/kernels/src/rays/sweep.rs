//! One pass over a box, in which a position costs a few words however many moves it has.
//!
//! The options along a ray from p are those along it from p - direction, and p - first. So a line keeps the set
//! of its values and gains one at each point. The points of a line are a fixed number of cells apart, so the
//! remainder of a cell's number names its line. Where p - direction is outside, a new line takes over that name.

use std::time::Duration;

use bouton_budget::{Budget, Stop};
use bouton_rules::Outcome;
use bouton_shapes::Rays;
use bouton_solve::{Cells, Measure, Region};
use itertools::Itertools;

use super::jump::{Jump, next_row};
use super::lines::{Flags, Lines, Sets};
use crate::cells::{Filling, Outcomes};

/// A ray with no more moves than this within the box is cheaper as single steps.
const SHORT_RAY: usize = 4;
/// The cells between two looks at the budget.
const STRETCH: usize = 1 << 12;

pub struct Sweep<'a> {
    game: &'a Rays,
    measure: Measure,
    extents: Vec<usize>,
    size: usize,
    /// The direction and the first move of each.
    rays: Vec<(Jump, Jump)>,
    steps: Vec<Jump>,
    /// No position has more moves, so no value is larger unless it is 1.
    most_moves: usize,
}

/// A ray, as one row sees it.
#[derive(Clone, Default)]
struct Lane {
    /// The names of its lines.
    names: std::ops::Range<usize>,
    /// Before this column, each cell begins a line.
    continues_from: usize,
    /// From this column on, the first move leads to the cell that is `back` earlier.
    moves_from: usize,
    back: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Point {
    Blank,
    Open,
    /// With its value.
    Ending(u8),
}

impl<'a> Sweep<'a> {
    /// For a box with a corner at 0.
    pub fn new(game: &'a Rays, measure: Measure, region: &Region) -> Option<Self> {
        let (size, extents) = (region.size()?, region.extents().map(|extent| extent as usize).collect_vec());
        let jump = |vector| Jump::new(vector, &extents);
        let widened = |vector: &[u32]| vector.iter().map(|&step| step as usize).collect_vec();
        let mut steps = game.steps.iter().filter_map(|step| jump(widened(step))).collect_vec();
        let (mut rays, mut most_moves) = (Vec::new(), steps.len());
        for ray in &game.rays {
            let (Some(first), direction) = (jump(widened(&ray.first)), widened(&ray.direction)) else {
                continue;
            };
            let further =
                |field: usize| (extents[field] - 1 - first.vector[field]).checked_div(direction[field]);
            let length = 1 + (0..extents.len()).filter_map(further).min()?;
            most_moves = most_moves.saturating_add(length);
            if length > SHORT_RAY {
                rays.push((jump(direction)?, first));
            } else {
                let along = |times| {
                    first.vector.iter().zip(&direction).map(|(first, step)| first + times * step).collect()
                };
                steps.extend((0..length).filter_map(|times| jump(along(times))));
            }
        }
        Some(Self { game, measure, extents, size, rays, steps, most_moves })
    }

    fn lines(&self) -> usize {
        self.rays.iter().fold(0, |lines, ray| lines.saturating_add(ray.0.cells))
    }

    pub fn bytes(&self) -> usize {
        match self.measure {
            Measure::Outcome => Outcomes::bytes(self.size).saturating_add(self.lines()),
            _ => Vec::<u16>::bytes(self.size).saturating_add(Sets::bytes(self.lines(), self.most_moves / 2)),
        }
    }

    /// A rough figure.
    pub fn time(&self) -> Duration {
        let per_move = if self.measure == Measure::Outcome { 2 } else { 5 };
        Duration::from_nanos(
            (self.size as u64).saturating_mul(per_move * (1 + self.rays.len() + self.steps.len()) as u64),
        )
    }

    /// The narrowest cells that hold the values, if any do.
    pub fn run(&self, budget: &Budget) -> Result<Option<Cells>, Stop> {
        if self.measure == Measure::Outcome {
            self.fill::<Outcomes, Flags>(budget)
        } else if self.most_moves < Vec::<u8>::LIMIT as usize {
            self.fill::<Vec<u8>, Sets>(budget)
        } else {
            self.fill::<Vec<u16>, Sets>(budget)?
                .map_or_else(|| self.fill::<Vec<u32>, Sets>(budget), |cells| Ok(Some(cells)))
        }
    }

    /// With the count of rays known to the compiler, the loops over them unroll.
    fn fill<F: Filling, L: Lines>(&self, budget: &Budget) -> Result<Option<Cells>, Stop> {
        match self.rays.len() {
            1 => self.fill_with::<F, L, 1>(budget),
            2 => self.fill_with::<F, L, 2>(budget),
            3 => self.fill_with::<F, L, 3>(budget),
            4 => self.fill_with::<F, L, 4>(budget),
            5 => self.fill_with::<F, L, 5>(budget),
            _ => self.fill_with::<F, L, 0>(budget),
        }
    }

    /// `RAYS` is the count of rays, or 0 for any count.
    fn fill_with<F: Filling, L: Lines, const RAYS: usize>(
        &self,
        budget: &Budget,
    ) -> Result<Option<Cells>, Stop> {
        budget.claim(F::bytes(self.size))?;
        let (mut cells, mut lines) = (F::blank(self.size), L::new(self.lines()));
        let count = if RAYS == 0 { self.rays.len() } else { RAYS };
        let (mut lanes, mut names) = (vec![Lane::default(); count], 0);
        for (lane, (direction, first)) in lanes.iter_mut().zip(&self.rays) {
            (lane.names, lane.back) = (names..names + direction.cells, first.cells);
            names = lane.names.end;
        }
        let mut current = lanes.iter().map(|lane| lane.names.start).collect_vec();
        let (lanes, current) = (&mut lanes[..count], &mut current[..count]);
        let (&width, heights) = self.extents.split_last().expect("a field");
        let (mut row, mut points) = (vec![0; heights.len()], Vec::new());
        let (mut steps, mut stepped) = (Vec::new(), Vec::new());
        for start in (0..self.size).step_by(width) {
            for (lane, (direction, first)) in lanes.iter_mut().zip(&self.rays) {
                (lane.continues_from, lane.moves_from) =
                    (direction.first_column(&row), first.first_column(&row));
            }
            steps.clear();
            steps.extend(self.steps.iter().map(|step| (step.first_column(&row), step.cells)));
            self.classify(&row, width, &mut points);
            for column in 0..width {
                let cell = start + column;
                if cell % STRETCH == 0 {
                    budget.report("positions", cell as u64, Some(self.size as u64));
                    budget.check()?;
                }
                for (lane, line) in lanes.iter().zip(current.iter_mut()) {
                    *line = if *line + 1 == lane.names.end { lane.names.start } else { *line + 1 };
                    if column < lane.continues_from {
                        lines.clear(*line);
                    }
                    if column >= lane.moves_from
                        && let Some(value) = cells.get(cell - lane.back)
                    {
                        lines.insert(*line, value);
                    }
                }
                let value = match points.get(column).unwrap_or(&Point::Open) {
                    Point::Blank => continue,
                    Point::Ending(value) => u32::from(*value),
                    Point::Open => {
                        stepped.clear();
                        for &(_, back) in steps.iter().filter(|step| column >= step.0) {
                            stepped.extend(cells.get(cell - back));
                        }
                        let mut value = lines.first_absent(current, 0);
                        while value + 1 < F::LIMIT && stepped.contains(&value) {
                            value = lines.first_absent(current, value + 1);
                        }
                        if F::LIMIT > Outcomes::LIMIT && (value >= F::LIMIT || stepped.contains(&value)) {
                            return Ok(None);
                        }
                        let is_stuck =
                            || stepped.is_empty() && current.iter().all(|&line| lines.is_empty(line));
                        if self.game.misere && value == 0 && is_stuck() { 1 } else { value }
                    }
                };
                lines.admit(value, budget)?;
                cells.set(cell, value);
            }
            next_row(&mut row, heights);
        }
        Ok(Some(cells.finish()))
    }

    /// What each point of a row is. Those past the end of `points` are open.
    fn classify(&self, row: &[usize], width: usize, points: &mut Vec<Point>) {
        let columns = |area: &bouton_shapes::Area| {
            let (first, last) = area.row(row).into_inner();
            let end = last.saturating_add(1).min(width);
            first.min(end)..end
        };
        points.clear();
        if !self.game.positions.iter().any(|area| columns(area).len() == width) {
            points.resize(width, Point::Blank);
            self.game.positions.iter().for_each(|area| points[columns(area)].fill(Point::Open));
        }
        for (area, outcome) in &self.game.endings {
            let columns = columns(area);
            points.resize(points.len().max(columns.end), Point::Open);
            let positions = points[columns].iter_mut().filter(|point| **point == Point::Open);
            positions.for_each(|point| *point = Point::Ending(u8::from(*outcome == Outcome::Wins)));
        }
    }
}
