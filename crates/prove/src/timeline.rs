//! Values along one counter, as a row of phases in each of which they repeat.

use std::sync::Arc;

use bouton_automata::{Linear, Sequence, Var};
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

/// The most values in a phase that is written as a formula.
const MOST_WRITTEN: usize = 64;

/// The values from a distance on, by distance and then by mode.
pub(crate) struct Phase {
    pub start: IBig,
    pub cycle: Arc<Sequence>,
}

/// One track is the counter. The others, the turn among them, take few values, and each choice of those is a *mode*.
pub(crate) struct Timeline {
    pub counter: usize,
    /// How many values each track can have, with 1 for the counter.
    pub extents: Vec<usize>,
    /// The counter's value at distance 0, which is where play ends.
    pub origin: IBig,
    /// 1 if moves lower the counter, so that distances grow with it, and -1 if they raise it.
    pub direction: i32,
    pub phases: Vec<Phase>,
}

impl Timeline {
    pub fn modes(&self) -> usize {
        self.extents.iter().product()
    }

    pub fn distance(&self) -> Linear {
        (Var(self.counter as u32) - self.origin.clone()) * self.direction
    }

    /// The index of a position in a cycle that starts at this distance.
    pub fn index(&self, start: &IBig) -> Linear {
        let digits =
            Var::first(self.extents.len()).into_iter().zip(&self.extents).filter(|(_, extent)| **extent > 1);
        digits.fold(self.distance() - start.clone(), |index, (var, extent)| index * *extent + var)
    }

    /// The same for given tracks, unless they come before that start.
    pub fn index_of(&self, start: &IBig, tracks: &[UBig]) -> Option<UBig> {
        let distance = (IBig::from(tracks[self.counter].clone()) - &self.origin) * self.direction - start;
        let digits = tracks.iter().zip(&self.extents).filter(|(_, extent)| **extent > 1);
        Some(digits.fold(UBig::try_from(distance).ok()?, |index, (track, extent)| index * extent + track))
    }

    /// The tracks that have this index, unless the counter would be negative.
    pub fn tracks(&self, start: &IBig, mut index: usize) -> Option<Vec<UBig>> {
        let mut tracks = vec![UBig::ZERO; self.extents.len()];
        for (track, extent) in tracks.iter_mut().zip(&self.extents).rev() {
            (*track, index) = ((index % extent).into(), index / extent);
        }
        let counter = &self.origin + (start + index) * self.direction;
        tracks[self.counter] = (counter >= IBig::ZERO).then(|| counter.unsigned_abs())?;
        Some(tracks)
    }

    /// The code of a position's value, if a phase has it.
    pub fn code(&self, tracks: &[UBig]) -> Option<u32> {
        let mut latest = self.phases.iter().rev();
        let (cycle, index) =
            latest.find_map(|phase| Some((&phase.cycle, self.index_of(&phase.start, tracks)?)))?;
        let index = match usize::try_from(&index) {
            Ok(small) if small < cycle.preperiod => small,
            _ => cycle.preperiod + (index - cycle.preperiod) % (cycle.values.len() - cycle.preperiod),
        };
        Some(cycle.values[index])
    }

    /// The lost positions of a game of one mode, if the last whole phase is an earlier one again and all from that one
    /// on repeats.
    pub fn as_formulas(&self, field: &str) -> Vec<String> {
        let is_short = self.phases.iter().all(|phase| phase.cycle.values.len() <= MOST_WRITTEN);
        let ([earlier @ .., last, next], true) =
            (&self.phases[..], self.extents == [1] && self.direction == 1 && is_short)
        else {
            return Vec::new();
        };
        let formula = |again: &Phase| {
            let (start, period) = (&again.start, &last.start - &again.start);
            let reduced = if start.is_zero() {
                format!("{field} % {period}")
            } else {
                format!("({field} - {start}) % {period}")
            };
            let (before, after) = earlier.split_at(earlier.partition_point(|phase| phase.start < *start));
            let repeating = written(after, &reduced, start);
            match &*written(before, field, &IBig::ZERO) {
                "" => repeating,
                "false" => format!("{field} >= {start} and ({repeating})"),
                early => format!("if {field} < {start} then ({early}) else {repeating}"),
            }
        };
        let shape = |phase: &Phase, next: &Phase| {
            (phase.cycle.clone(), &next.start - &phase.start, next.cycle.clone())
        };
        let alike = self
            .phases
            .iter()
            .tuple_windows()
            .take(earlier.len())
            .filter(|(one, other)| shape(one, other) == shape(last, next));
        alike.take(2).map(|(again, _)| formula(again)).collect()
    }
}

/// That `place`, which counts from `origin`, is lost by the last of the phases that it has reached.
fn written(phases: &[Phase], place: &str, origin: &IBig) -> String {
    let loses = |Phase { start, cycle }: &Phase| {
        let (start, period) = (start - origin, cycle.values.len() - cycle.preperiod);
        let settled = &start + cycle.preperiod;
        let lost = cycle.values.iter().positions(|code| *code == 0).map(|index| &start + index);
        let (early, late): (Vec<_>, Vec<_>) = lost.partition(|lost| *lost < settled);
        let residues = late.iter().map(|lost| lost % IBig::from(period)).sorted_unstable().collect_vec();
        let among = |term: &str, numbers: &[IBig]| match numbers {
            [only] => format!("{term} == {only}"),
            _ => format!("{term} in {{{}}}", numbers.iter().join(", ")),
        };
        let repeats = (cycle.preperiod > 0).then(|| format!("{place} >= {settled}")).into_iter();
        let mut repeats =
            repeats.chain((period > 1).then(|| among(&format!("{place} % {period}"), &residues)));
        let cases = [
            (!early.is_empty()).then(|| among(place, &early)),
            (!late.is_empty()).then(|| repeats.join(" and ")),
        ];
        match cases {
            [None, None] => "false".into(),
            [None, Some(always)] if always.is_empty() => "true".into(),
            cases => cases.into_iter().flatten().join(" or "),
        }
    };
    let before = |rest: String, (phase, next): (&Phase, &Phase)| {
        let end = &next.start - origin;
        match (&*loses(phase), &*rest) {
            ("true", "false") if end.is_one() => format!("{place} == 0"),
            ("true", "false") => format!("{place} < {end}"),
            ("false", "true") => format!("{place} >= {end}"),
            ("true", _) => format!("{place} < {end} or ({rest})"),
            ("false", _) => format!("{place} >= {end} and ({rest})"),
            (own, "false") => format!("{place} < {end} and ({own})"),
            (own, _) => format!("if {place} < {end} then {own} else {rest}"),
        }
    };
    phases.iter().zip(phases.iter().skip(1)).rev().fold(phases.last().map(loses).unwrap_or_default(), before)
}
