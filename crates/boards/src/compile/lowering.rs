//! From conditions on variables to tests on bits.
//!
//! A variable's value is the number of its bits that are set, lowest first. So a range of values is a cube
//! of at most two bits. A condition becomes the prime cubes of itself or of its negation where these are
//! few, since they are quick to test and as symmetric as the condition. Otherwise its diagram is kept.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::diagram::{ALWAYS, Condition, Diagrams, NEVER, Variable};
use crate::program::{Branch, Cube, Test, WIDEST};

/// Tests may share gates, but each holds a copy. This bounds all the copies together.
const MOST_SIZE: usize = 1 << 20;
const MOST_CUBES: usize = 400;

/// The least and greatest value of each variable that is not free.
type Ranges = BTreeMap<Variable, (usize, usize)>;

pub struct Lowering<'a, 'b> {
    pub diagrams: &'a mut Diagrams<'b>,
    /// The bits of each variable.
    bits: &'a [Range<usize>],
    hulls: FxHashMap<Condition, Rc<Ranges>>,
    tests: FxHashMap<Condition, Test<WIDEST>>,
    size: usize,
}

impl<'a, 'b> Lowering<'a, 'b> {
    pub fn new(diagrams: &'a mut Diagrams<'b>, bits: &'a [Range<usize>]) -> Self {
        Self { diagrams, bits, hulls: FxHashMap::default(), tests: FxHashMap::default(), size: 0 }
    }

    /// The least cube around a condition, and what else the condition asks.
    pub fn factor(&mut self, condition: Condition) -> (Cube<WIDEST>, Option<Test<WIDEST>>) {
        let hull = self.hull(condition);
        let within = self.condition(&hull);
        let rest = self.diagrams.restrict(condition, within);
        (self.cube(&hull), (rest != ALWAYS).then(|| self.test(rest)))
    }

    /// Every bit that the condition fixes, also those that follow from the others.
    pub fn fixed(&mut self, condition: Condition) -> Cube<WIDEST> {
        let mut cube = Cube::default();
        for (&variable, &(low, high)) in self.hull(condition).iter() {
            let bits = &self.bits[variable as usize];
            cube.need |= bits.clone().take(low).collect();
            cube.forbid |= bits.clone().skip(high).collect();
        }
        cube
    }

    pub fn test(&mut self, condition: Condition) -> Test<WIDEST> {
        self.diagrams.exhausted |= self.size > MOST_SIZE;
        if self.diagrams.exhausted {
            return Test::default();
        }
        let test = match self.tests.get(&condition) {
            Some(known) => known.clone(),
            None => {
                let test = bouton_rules::limits::with_stack(|| self.new_test(condition));
                self.tests.insert(condition, test.clone());
                test
            }
        };
        self.size += test.size();
        test
    }

    fn new_test(&mut self, condition: Condition) -> Test<WIDEST> {
        let gate = self.diagrams.variable(condition);
        if gate >= 0 {
            return self.cover(condition).unwrap_or_else(|| {
                let mut diagram = Vec::new();
                self.walk(condition, &mut diagram, &mut FxHashMap::default());
                Test { diagram, ..Test::default() }
            });
        }
        let open = self.diagrams.definition(gate);
        let [shut, opened] = [0, 1].map(|value| self.diagrams.given(condition, gate, value));
        let mut both = |a: Condition, b: Condition| self.test(!a).or(self.test(!b)).negation();
        match (shut, opened) {
            (NEVER, ALWAYS) => self.test(open),
            (ALWAYS, NEVER) => self.test(!open),
            (NEVER, _) => both(open, opened),
            (_, NEVER) => both(!open, shut),
            (ALWAYS, _) => self.test(!open).or(self.test(opened)),
            (_, ALWAYS) => self.test(open).or(self.test(shut)),
            _ => both(open, opened).or(both(!open, shut)),
        }
    }

    fn hull(&mut self, condition: Condition) -> Rc<Ranges> {
        if condition <= ALWAYS {
            return Rc::default();
        }
        if let Some(known) = self.hulls.get(&condition) {
            return known.clone();
        }
        let children = self.diagrams.children(condition);
        let possible: Vec<_> = (0..children.len()).filter(|&value| children[value] != NEVER).collect();
        let mut hull = Ranges::clone(&self.hull(children[possible[0]]));
        for &value in &possible[1..] {
            let other = self.hull(children[value]);
            hull.retain(|variable, (low, high)| {
                other
                    .get(variable)
                    .map(|other| (*low, *high) = (other.0.min(*low), other.1.max(*high)))
                    .is_some()
            });
        }
        hull.insert(self.diagrams.variable(condition), (possible[0], possible[possible.len() - 1]));
        hull.retain(|&variable, range| variable >= 0 && *range != (0, self.bits[variable as usize].len()));
        self.hulls.entry(condition).or_insert(hull.into()).clone()
    }

    fn condition(&mut self, ranges: &Ranges) -> Condition {
        ranges.iter().rev().fold(ALWAYS, |below, (&variable, &(low, high))| {
            let values = 0..=self.bits[variable as usize].len();
            let children = values.map(|value| if (low..=high).contains(&value) { below } else { NEVER });
            self.diagrams.branch(variable, children.collect())
        })
    }

    fn cube(&self, ranges: &Ranges) -> Cube<WIDEST> {
        let ends = || ranges.iter().map(|(&variable, &range)| (self.bits[variable as usize].clone(), range));
        Cube {
            need: ends().filter_map(|(bits, (low, _))| bits.take(low).next_back()).collect(),
            forbid: ends().filter_map(|(mut bits, (_, high))| bits.nth(high)).collect(),
        }
    }

    /// Covers the condition and its negation side by side, and keeps the one that is done first.
    fn cover(&mut self, condition: Condition) -> Option<Test<WIDEST>> {
        let mut covers = [condition, !condition].map(|whole| (whole, whole, Vec::new()));
        for _ in 0..(2 * self.diagrams.size(condition, MOST_CUBES / 2)).max(4) {
            if let Some((whole, _, cubes)) = covers.iter_mut().find(|(_, left, _)| *left == NEVER) {
                return Some(Test {
                    cubes: std::mem::take(cubes),
                    negated: *whole != condition,
                    ..Test::default()
                });
            }
            for (whole, left, cubes) in &mut covers {
                let prime = self.prime(*left, *whole);
                let covered = self.condition(&prime);
                *left = self.diagrams.and(*left, !covered);
                cubes.push(self.cube(&prime));
            }
        }
        None
    }

    /// Ranges that meet `seed`, lie within `whole`, and cannot be widened.
    fn prime(&mut self, mut seed: Condition, whole: Condition) -> Ranges {
        let mut ranges = Ranges::new();
        while seed > ALWAYS {
            let children = self.diagrams.children(seed);
            let value = children.iter().position(|&child| child != NEVER).unwrap_or(0);
            ranges.insert(self.diagrams.variable(seed), (value, value));
            seed = children[value];
        }
        let mut all: Vec<_> = self.bits.iter().map(|bits| (0, bits.len())).collect();
        ranges.iter().for_each(|(&variable, &range)| all[variable as usize] = range);
        for (&variable, range) in &mut ranges {
            let (variable, value) = (variable as usize, range.0);
            let mut fits = |other: &usize| {
                all[variable] = (*other, *other);
                self.diagrams.holds_within(whole, &all)
            };
            let low = (0..value).rev().take_while(&mut fits).last().unwrap_or(value);
            let high = (value + 1..=self.bits[variable].len()).take_while(fits).last().unwrap_or(value);
            (*range, all[variable]) = ((low, high), (low, high));
        }
        ranges
    }

    fn walk(
        &self,
        condition: Condition,
        nodes: &mut Vec<Branch>,
        made: &mut FxHashMap<Condition, u32>,
    ) -> u32 {
        if condition <= ALWAYS {
            return u32::from(condition == ALWAYS);
        }
        if let Some(&known) = made.get(&condition) {
            return known;
        }
        let targets: Vec<_> = self
            .diagrams
            .children(condition)
            .into_iter()
            .map(|child| self.walk(child, nodes, made))
            .collect();
        let first_bit = self.bits[self.diagrams.variable(condition) as usize].start;
        let mut above = targets[targets.len() - 1];
        for value in (0..targets.len() - 1).rev().filter(|&value| targets[value] != targets[value + 1]) {
            nodes.push(Branch { bit: (first_bit + value) as u32, targets: [targets[value], above] });
            above = nodes.len() as u32 + 1;
        }
        made.insert(condition, above);
        above
    }
}
