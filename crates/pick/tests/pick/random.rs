//! Random hypergraphs against the definition.

use std::collections::BTreeSet;

use bouton_budget::Budget;
use bouton_inventions::seeded;
use bouton_pick::{Game, Position};
use bouton_rules::Outcome;
use bouton_solve::Census;
use fastrand::Rng;
use itertools::Itertools;

use crate::plain::{Plain, mask};

/// Half of these games have a symmetry.
fn random_game(rng: &mut Rng, items: usize) -> Game {
    let smallest = rng.usize(2..=4);
    let mut goals: Vec<Vec<usize>> = Vec::new();
    for _ in 0..rng.usize(..=items * smallest / 2) {
        let size = if rng.u8(..100) == 0 { rng.usize(..10) } else { smallest + rng.usize(..3) / 2 };
        goals.push(rng.choose_multiple(0..items, size));
    }
    if rng.bool() {
        let mut to = (0..items).collect_vec();
        rng.shuffle(&mut to);
        goals.truncate(rng.usize(1..5));
        let mut closed = BTreeSet::new();
        while let Some(goal) = goals.pop() {
            if closed.insert(goal.iter().copied().sorted().collect_vec()) {
                goals.push(goal.iter().map(|&item| to[item]).collect());
            }
        }
        goals.extend(closed);
    }
    Game { items, goals, misere: rng.bool() }
}

/// Any two disjoint sets, whether or not play can reach them.
fn random_position(rng: &mut Rng, items: usize, most: usize) -> Position {
    let mut mine = (0..items).collect_vec();
    rng.shuffle(&mut mine);
    mine.truncate(rng.usize(..=most));
    let theirs = mine.split_off(rng.usize(..=mine.len()));
    Position { mine, theirs }
}

/// The same game among `items` items, where the extra ones are in no goal and are held.
fn widened(game: &Game, position: &Position, to: &[usize]) -> (Game, Position) {
    let moved = |items: &Vec<usize>| items.iter().map(|&item| to[item]).collect_vec();
    let mine = [moved(&position.mine), to[game.items..].to_vec()].concat();
    let game = Game { items: to.len(), goals: game.goals.iter().map(moved).collect(), ..*game };
    (game, Position { mine, theirs: moved(&position.theirs) })
}

fn compare(seed: u64, games: usize, items: std::ops::Range<usize>, width: Option<usize>, budget: &Budget) {
    let mut rng = seeded(seed);
    for _ in 0..games {
        let items = rng.usize(items.clone());
        let game = random_game(&mut rng, items);
        let mut to = (0..width.unwrap_or(items)).collect_vec();
        rng.shuffle(&mut to);
        let mut solver = widened(&game, &Position::default(), &to).0.solver(budget).unwrap();
        let mut plain = Plain::new(&game);
        for most in [0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 20] {
            let position = random_position(&mut rng, items, most);
            let (outcome, depth) = plain.solve(mask(&position.mine), mask(&position.theirs));
            let asked = widened(&game, &position, &to).1;
            assert_eq!(solver.outcome(&asked, budget), Ok(outcome), "{game:?} {position:?}");
            let (mine, theirs) = (mask(&position.mine), mask(&position.theirs));
            let best = (0..items).filter(|item| {
                let is_legal = depth > 0 && (mine | theirs) >> item & 1 == 0;
                is_legal && plain.solve(theirs, mine | 1 << item).0 == outcome.opposite()
            });
            let best = best.map(|item| to[item]).sorted().collect();
            assert_eq!(solver.best_moves(&asked, usize::MAX, budget), Ok(best), "{game:?} {position:?}");
            let depth = (outcome != Outcome::Draws).then_some(depth);
            assert_eq!(solver.depth(&asked, budget), Ok(depth), "{game:?} {position:?}");
        }
    }
}

#[test]
fn outcomes_and_depths_of_small_games() {
    compare(1, 600, 0..10, None, &Budget::new().with_threads(1));
    compare(2, 30, 10..13, None, &Budget::new().with_threads(1));
}

#[test]
fn every_width_of_bit_board() {
    for width in [32, 33, 64, 65, 128, 129, 257] {
        compare(width as u64, 12, 6..10, Some(width), &Budget::new());
    }
    compare(3, 2, 8..9, Some(1025), &Budget::new());
}

/// These are too large for the definition, and large enough for threads to start.
#[test]
fn several_threads_agree_with_one_and_with_the_options() {
    let mut rng = seeded(4);
    for misere in [false, true].repeat(4) {
        let (items, goals, size) = if misere { (15, 40, 4) } else { (22, 75, 5) };
        let goals = (0..goals).map(|_| rng.choose_multiple(0..items, size)).collect();
        let (game, one, three) =
            (Game { items, goals, misere }, Budget::new().with_threads(1), Budget::new().with_threads(3));
        let mut solver = game.clone().solver(&one).unwrap();
        let option = |item| Position { mine: Vec::new(), theirs: vec![item] };
        let worst = (0..items).map(|item| solver.outcome(&option(item), &one).unwrap()).min().unwrap();
        let mut shared = game.solver(&three).unwrap();
        assert_eq!(shared.outcome(&Position::default(), &three), Ok(worst.opposite()));
        assert_eq!(shared.depth(&option(0), &three), solver.depth(&option(0), &one));
    }
}

#[test]
fn censuses_from_any_position() {
    let (mut rng, budget) = (seeded(5), Budget::new());
    for round in 0..150 {
        let items = rng.usize(..7);
        let (game, start) = (random_game(&mut rng, items), random_position(&mut rng, items, round % 4));
        let mut plain = Plain::new(&game);
        plain.solve(mask(&start.mine), mask(&start.theirs));
        let image =
            |set: u32, to: &[usize]| (0..items).map(|item| (set >> item & 1) << to[item]).sum::<u32>();
        let keeps_goals =
            |to: &Vec<usize>| plain.goals.iter().all(|&goal| plain.goals.contains(&image(goal, to)));
        let group = (0..items).permutations(items).filter(keeps_goals).collect_vec();
        let least =
            |&(mine, theirs): &(u32, u32)| group.iter().map(|to| (image(mine, to), image(theirs, to))).min();
        let count = |wanted| plain.solved.values().filter(|(outcome, _)| *outcome == wanted).count() as u64;
        let expected = Census {
            positions: plain.solved.len() as u64,
            up_to_symmetry: plain.solved.keys().map(least).unique().count() as u64,
            wins: count(Outcome::Wins),
            loses: count(Outcome::Loses),
            draws: count(Outcome::Draws),
        };
        let found = game.clone().solver(&budget).unwrap().census(&start, &budget);
        assert_eq!(found, Ok(expected), "{game:?} {start:?}");
    }
}
