//! Conditions `u = ⌊v·α⌋ + c` and `u ≤ ⌊v·α⌋` for a quadratic irrational α, whose slope is read off the sample.

use fixedbitset::FixedBitSet;
use itertools::{Itertools, iproduct};

use super::quantities::linear;
use super::{Breadth, Vocabulary};
use crate::term::{Points, Slope, Term};

pub fn conditions(
    points: &Points,
    yes: &FixedBitSet,
    vocabulary: &Vocabulary,
    breadth: Breadth,
) -> Vec<Term> {
    let Some(discriminant) = vocabulary.numeration.as_ref().and_then(|system| system.discriminant()) else {
        return Vec::new();
    };
    let square = (1..=discriminant.isqrt()).rev().find(|root| discriminant % (root * root) == 0).unwrap_or(1);
    let Ok(radicand) = u16::try_from(discriminant / (square * square)) else { return Vec::new() };
    let slopes = iproduct!(1..=8, 1..=3, [0, 1, -1, 2, -2, 3, -3, 4, 5, 6, 7])
        .map(|(divisor, roots, whole)| Slope { whole, roots, radicand, divisor })
        .filter(|slope| slope.value() > 0.1)
        .collect_vec();
    let members = points.select(yes.ones());
    let quantities =
        [Breadth::Single, Breadth::Familiar].into_iter().flat_map(|breadth| linear(&points.names, breadth));
    let quantities = quantities.flat_map(|term| [&term * -1, term]).map(|term| (members.values(&term), term));
    let quantities = quantities
        .filter(|(values, _)| 2 * values.iter().filter(|value| **value > 0).count() > values.len() * 2 / 3);
    let mut found = Vec::new();
    for [(near, left), (far, right)] in
        quantities.collect_vec().iter().array_combinations().flat_map(|[a, b]| [[a, b], [b, a]])
    {
        // Where the members fill a wedge, its side is such a line.
        if 8 * near.len() > yes.len() {
            let is_side = |slope: &&Slope| {
                let gaps = near.iter().zip(far).map(|(near, far)| *far as f64 * slope.value() - *near as f64);
                slope.value() > 1.0
                    && gaps.clone().all(|gap| gap >= 0.0)
                    && gaps.zip(far).any(|(gap, far)| gap < 0.2 && *far > 4)
            };
            found.extend(
                slopes.iter().filter(is_side).take(3).map(|slope| left.at_most(right.floor_times(*slope))),
            );
        }
        let Some(largest) = far.iter().position_max().filter(|point| far[*point] > 20) else { continue };
        let is_close =
            |slope: &&Slope| (near[largest] as f64 - far[largest] as f64 * slope.value()).abs() < 5.0;
        let shifts = if breadth == Breadth::Wide { &[1, -1, 2, -2][..] } else { &[0] };
        for (slope, shift) in slopes.iter().filter(is_close).cartesian_product(shifts) {
            let rounded = (right + *shift).floor_times(*slope);
            let gaps =
                near.iter().zip(members.values(&rounded)).map(|(near, rounded)| near.wrapping_sub(rounded));
            let commonest = gaps.sorted_unstable().dedup_with_count().max();
            found.extend(
                commonest
                    .filter(|(count, _)| 5 * count > 2 * near.len())
                    .map(|(_, gap)| left.equals(rounded + gap)),
            );
        }
    }
    found
}
