use std::collections::HashMap;

use bouton_budget::Budget;
use bouton_transposition::Bits;
use fastrand::Rng;
use itertools::Itertools;

use super::isomorphs::Isomorphs;
use super::lists::Adjacency;
use super::nimbers::Nimbers;
use super::{Conflicts, Graph};
use crate::program::Wide;

fn conflicts(moves: usize, kills: impl Fn(usize, usize) -> bool) -> Conflicts {
    let kills = (0..moves).map(|own| (0..moves).filter(|&other| own == other || kills(own, other)).collect());
    Conflicts { guards: Vec::new(), kills: kills.collect(), turn: None, owned: [Wide::ALL; 2] }
}

/// Moves round a ring, each ruling out those at some distances, so that many regions are alike or nearly so.
fn ring(moves: usize, distances: usize, random: &mut Rng) -> Conflicts {
    let (ahead, is_mutual) = (random.choose_multiple(1..4 + distances, distances), random.bool());
    let kills = |own: usize, other: usize| ahead.contains(&((other + moves - own) % moves));
    conflicts(moves, |own, other| kills(own, other) || is_mutual && kills(other, own))
}

#[test]
fn regions_are_alike_just_when_some_map_keeps_their_conflicts() {
    let (mut random, mut verdicts) = (Rng::with_seed(1), [0; 2]);
    for _ in 0..200 {
        let graph = Graph::<2>::new(&ring(70, random.usize(2..4), &mut random));
        let (lists, mut isomorphs) = (Adjacency::new(&graph), Isomorphs::new(&graph));
        let regions = (0..16).map(|_| {
            let start = random.usize(..70);
            graph.largest_region(random.choose_multiple(0..8, 5).iter().map(|at| (start + at) % 70).collect())
        });
        for [from, onto] in regions.collect_vec().into_iter().array_combinations() {
            let moves = from.iter().collect_vec();
            let keeps_conflicts = |images: Vec<usize>| {
                let pairs = || moves.iter().zip(&images);
                pairs()
                    .cartesian_product(pairs())
                    .all(|((&a, &x), (&b, &y))| graph.kills[a].has(b) == graph.kills[x].has(y))
            };
            let expected =
                from.len() == onto.len() && onto.iter().permutations(onto.len()).any(keeps_conflicts);
            assert_eq!(isomorphs.are_alike(&graph, &lists, from, onto), expected, "{from:?} {onto:?}");
            verdicts[usize::from(expected)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

fn plain_value(kills: &[Bits<2>], open: Bits<2>, values: &mut HashMap<Bits<2>, u32>) -> u32 {
    if let Some(&value) = values.get(&open) {
        return value;
    }
    let options = open.iter().map(|choice| plain_value(kills, open - kills[choice], values)).collect_vec();
    let value = (0..).find(|value| !options.contains(value)).unwrap();
    values.insert(open, value);
    value
}

#[test]
fn the_search_agrees_with_the_mex_of_all_options() {
    let mut random = Rng::with_seed(2);
    for (round, (size, distances)) in [(19, 2), (21, 3), (26, 7), (40, 26)].repeat(5).into_iter().enumerate()
    {
        let conflicts = ring(90, distances, &mut random);
        let (mut nimbers, mut values) = (Nimbers::<2>::new(&conflicts), HashMap::new());
        let (start, budget) = (random.usize(..90), Budget::new().with_threads(1 + round % 3));
        let whole: Bits<2> = (0..size).map(|at| (start + at) % 90).collect();
        for open in whole.iter().step_by(3).map(|gone| whole - Bits::only(gone)) {
            let expected = plain_value(&nimbers.graph().kills, open, &mut values);
            assert_eq!(nimbers.is_lost(open, &budget).unwrap(), expected == 0, "round {round}");
            assert_eq!(nimbers.value(open, &budget).unwrap(), expected, "round {round}");
        }
    }
}
