//! Games whose moves slide along lines of a grid, towards its corner.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use bouton_budget::{Budget, Stop};
use bouton_heaps::Takes;
use bouton_rules::{Int, Outcome, Rules};
use itertools::Itertools;

use crate::Heap;
use crate::linear::{Linear, Var, quotient};
use crate::outline::{Outline, Path, amounts, recognise};
use crate::polyhedron::Polyhedron;

/// The most moves that lie on no ray.
const MOST_STEPS: usize = 256;
/// The most orders of a move's fields that are tried: all those of four.
const MOST_ORDERS: usize = 24;

/// A move subtracts a vector from the fields, and is legal if it lands on a position, whatever it passes over.
///
/// Where the moves treat all fields alike, their order changes no value. So a game that is `unordered`, or whose
/// moves sort or exchange the fields, is the same as this ordered one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rays {
    /// How many fields a position has.
    pub dimensions: usize,
    /// Ascending.
    pub rays: Vec<Ray>,
    /// The other moves, ascending. None is all zeros.
    pub steps: Vec<Vec<u32>>,
    /// The positions are the points that lie in any of these.
    pub positions: Vec<Area>,
    /// Where a position has no moves, with the result for the player to move. No two overlap.
    pub endings: Vec<(Area, Outcome)>,
    pub misere: bool,
    /// Whether some move of the rules leaves the fields in another order, and so may leave a box.
    pub reorders: bool,
}

/// The vectors `first`, `first + direction`, `first + 2 * direction`, … Neither is all zeros.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ray {
    pub direction: Vec<u32>,
    pub first: Vec<u32>,
}

/// A convex set of points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area(Polyhedron);

impl Area {
    /// The values of the last field that lie inside, given the fields before it.
    pub fn row(&self, before: &[usize]) -> RangeInclusive<usize> {
        let (mut low, mut high) = (Int::ZERO, Int::from(usize::MAX));
        for form in self.0.rows() {
            let term = |(field, &value)| &form.coefficient(Var::Field(field)) * &Int::from(value);
            let rest =
                before.iter().enumerate().map(term).fold(form.constant.clone(), |sum, term| &sum + &term);
            match form.coefficient(Var::Field(before.len())) {
                factor if factor > Int::ZERO => low = low.max(-&quotient(&rest, &factor)),
                factor if factor.is_negative() => high = high.min(quotient(&rest, &factor.abs())),
                _ if rest.is_negative() => high = Int::from(-1),
                _ => {}
            }
        }
        low.to_usize().zip(high.to_usize()).map_or(RangeInclusive::new(1, 0), |(low, high)| low..=high)
    }
}

/// The vectors `base + amount * direction`, for every amount. A single vector has the direction 0.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    direction: Vec<Int>,
    base: Vec<Int>,
}

impl Line {
    fn at(&self, amount: &Linear) -> impl Iterator<Item = Linear> {
        self.base
            .iter()
            .zip(&self.direction)
            .map(move |(base, step)| &(amount * step) + &Linear::of(base.clone()))
    }

    /// The line that a path's moves to `target` lie on, and the path in terms of the fields and the amount.
    fn through(path: &Path, target: &[&Linear]) -> Option<(Self, Polyhedron)> {
        let mut vector =
            target.iter().enumerate().map(|(field, &to)| &Linear::from(Var::Field(field)) - to).collect_vec();
        let mut space = path.case.space.clone();
        while let Some((var, value)) = space.solve(|var| matches!(var, Var::Step(_))) {
            space = space.substitute(var, &value);
            vector.iter_mut().for_each(|form| *form = form.substitute(var, &value));
        }
        let leading = vector.iter().find(|form| form.as_constant().is_none());
        let amount = leading.map_or(Linear::of(0), |form| form.divided(&form.content()));
        let direction = vector.iter().map(Linear::content).collect_vec();
        let base = vector
            .iter()
            .zip(&direction)
            .map(|(form, step)| (form - &(&amount * step)).as_constant().cloned());
        let base = base.collect::<Option<_>>()?;
        Some((Self { direction, base }, space.and_equal(&Var::Amount.into(), &amount)))
    }
}

impl Rays {
    pub fn of(rules: &Rules, budget: &Budget) -> Result<Option<Self>, Stop> {
        Self::find(rules, None, budget)
    }

    /// The game on the lists of one length, where a position is a list and no move changes its length.
    pub fn of_lists(rules: &Rules, length: usize, budget: &Budget) -> Result<Option<Self>, Stop> {
        Self::find(rules, Some(length), budget)
    }

    /// Whether every point is a position, and play ends only for want of a move.
    pub fn is_open(&self) -> bool {
        self.is_whole() && self.endings.is_empty()
    }

    fn is_whole(&self) -> bool {
        let is_whole = |area: &Area| {
            let natural = |form: &Linear| {
                !form.constant.is_negative() && form.terms.iter().all(|term| !term.1.is_negative())
            };
            area.0.rows().iter().all(natural)
        };
        self.positions.iter().any(is_whole)
    }

    /// The game on each field, if each move changes one field and so a position is the sum of its fields.
    pub fn axes(&self) -> Option<Vec<Heap>> {
        let mut takes = vec![Vec::new(); self.dimensions];
        let along = |vector: &[u32]| {
            vector
                .iter()
                .map(|&step| u64::from(step))
                .enumerate()
                .filter(|&(_, step)| step > 0)
                .exactly_one()
                .ok()
        };
        for step in &self.steps {
            let (field, take) = along(step)?;
            takes[field].push(take..=take);
        }
        for ray in &self.rays {
            let (field, first) =
                along(&ray.first).filter(|&(field, _)| along(&ray.direction) == Some((field, 1)))?;
            takes[field].push(first..=Takes::ENDLESS);
        }
        let heaps = takes.into_iter().map(|takes| Heap::subtracting(takes.into_iter().collect()));
        (self.is_open() && !self.misere).then(|| heaps.collect())
    }

    fn find(rules: &Rules, length: Option<usize>, budget: &Budget) -> Result<Option<Self>, Stop> {
        recognise(rules, length, budget, |interpreter| {
            let outline = Outline::of(rules, interpreter).filter(|_| interpreter.doubts.is_empty())?;
            let mut game = Self::from_outline(outline, interpreter.fields.len(), rules.misere, budget)?;
            if let Some(misere) = game.ends_as_misere() {
                (game.misere, game.endings) = (misere, Vec::new());
            }
            let is_plain = rules.condition.is_none() && game.endings.is_empty();
            (!rules.unordered && !game.reorders || is_plain && game.is_symmetric()).then_some(game)
        })
    }

    fn from_outline(outline: Outline, dimensions: usize, misere: bool, budget: &Budget) -> Option<Self> {
        let mut lines = BTreeMap::<Line, Vec<Polyhedron>>::new();
        let mut reorders = false;
        for path in &outline.paths {
            budget.check().ok()?;
            let [target] = &path.parts[..] else { return None };
            let mut orders = target.iter().permutations(dimensions).take(MOST_ORDERS).enumerate();
            let (order, (line, piece)) =
                orders.find_map(|(order, target)| Some((order, Line::through(path, &target)?)))?;
            reorders |= order > 0;
            lines.entry(line).or_default().push(piece);
        }
        let small = |number: &Int| u32::try_from(number.to_u64()?).ok();
        let (mut rays, mut steps) = (Vec::new(), Vec::new());
        for (line, pieces) in &lines {
            let left = line
                .at(&Var::Amount.into())
                .enumerate()
                .map(|(field, taken)| &Linear::from(Var::Field(field)) - &taken)
                .collect_vec();
            let vector = |amount: u64| {
                let vector: Vec<u32> =
                    line.at(&Linear::of(amount)).map(|form| small(&form.constant)).collect::<Option<_>>()?;
                vector.iter().any(|&step| step > 0).then_some(vector)
            };
            for &(first, last) in amounts(pieces, &outline.orthant.clone().and_all(&left), budget)?.runs() {
                if last == Takes::ENDLESS {
                    rays.push(Ray {
                        direction: line.direction.iter().map(small).collect::<Option<_>>()?,
                        first: vector(first)?,
                    });
                } else {
                    for amount in first..=last {
                        steps.push(vector(amount).filter(|_| steps.len() < MOST_STEPS)?);
                    }
                }
            }
        }
        Some(Self {
            dimensions,
            rays: rays.into_iter().sorted_unstable().collect(),
            steps: steps.into_iter().sorted_unstable().dedup().collect(),
            positions: outline.positions.into_iter().map(Area).collect(),
            endings: outline.endings.into_iter().map(|(area, outcome)| (Area(area), outcome)).collect(),
            misere,
            reorders,
        })
    }

    /// If the one ending is the corner, and every other point has a move: whether it restates misère play or normal.
    fn ends_as_misere(&self) -> Option<bool> {
        let [(area, outcome)] = &self.endings[..] else { return None };
        let is_corner = area.row(&vec![0; self.dimensions - 1]).contains(&0)
            && (0..self.dimensions).all(|field| area.0.implies(&-&Linear::from(Var::Field(field))));
        let has_unit_move = |field| {
            let unit = (0..self.dimensions).map(|other| u32::from(other == field)).collect_vec();
            self.steps.contains(&unit) || self.rays.iter().any(|ray| ray.first == unit)
        };
        let restates = is_corner && self.is_whole() && (0..self.dimensions).all(has_unit_move);
        (restates && *outcome != Outcome::Draws).then_some(*outcome == Outcome::Wins)
    }

    /// Whether exchanging any two neighbouring fields leaves the moves as they are.
    fn is_symmetric(&self) -> bool {
        let swapped = |vector: &[u32], field: usize| {
            let mut vector = vector.to_vec();
            vector.swap(field - 1, field);
            vector
        };
        let image = |ray: &Ray, field| Ray {
            direction: swapped(&ray.direction, field),
            first: swapped(&ray.first, field),
        };
        self.rays.iter().all(|ray| (1..ray.first.len()).all(|field| self.rays.contains(&image(ray, field))))
            && self
                .steps
                .iter()
                .all(|step| (1..step.len()).all(|field| self.steps.contains(&swapped(step, field))))
    }
}
