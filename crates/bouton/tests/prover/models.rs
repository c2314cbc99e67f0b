//! The formulas of a game's positions, endings and moves, against the plain evaluator.

use bouton::rules::{Evaluator, Int, Outcome};
use bouton_automata::Var;
use bouton_logic::{Decider, Family, Model};
use itertools::Itertools;

use crate::{ample, game};

/// Says whether the rules have a model, and checks it at every small position that is not in doubt.
#[track_caller]
fn has_true_model(text: &str, parts: usize, lengths: &[usize]) -> bool {
    let (game, budget, mut decider) = (game(text), ample(), Decider::default());
    let (rules, family) = (game.rules(), Family { parts, lengths: lengths.to_vec() });
    let Ok(model) = Model::labelled(rules, &family, &budget) else { return false };
    let vars = model.vars();
    let mut compile = |formula, vars: &[Var]| decider.compile(formula, vars, &budget).unwrap();
    let [position, doubt] = [&model.position, &model.doubt].map(|formula| compile(formula, &vars));
    let results = [Outcome::Loses, Outcome::Draws, Outcome::Wins];
    let overs = results.map(|result| model.is_over(result));
    let overs = overs.each_ref().map(|formula| compile(formula, &vars));
    let tracks_of_steps = model.steps.iter().map(|step| [&vars[..], &step.bound].concat()).collect_vec();
    let choices = model.steps.iter().zip(&tracks_of_steps).map(|(step, vars)| compile(&step.guard, vars));
    let choices = choices.collect_vec();

    let (mut evaluator, mut compared) = (Evaluator::new(rules, &budget), 0);
    for point in
        std::iter::repeat_n(0..[1u32, 20, 7, 5, 3, 3][vars.len()], vars.len()).multi_cartesian_product()
    {
        let tracks = point.iter().map(|&track| track.into()).collect_vec();
        if doubt.accepts(&tracks) {
            continue;
        }
        let state = family.state(rules, &tracks);
        let legal = evaluator.position(state.position.clone()).unwrap();
        let is_position = legal.as_ref() == Some(&state.position);
        if Family::of(rules, &state) != Some((family.clone(), tracks.clone())) {
            // The parts of a sum may come in any order.
            assert!(parts > 1 || !position.accepts(&tracks), "{text} at {point:?}");
            continue;
        }
        assert_eq!(position.accepts(&tracks), is_position, "{text} at {point:?}");
        if !is_position {
            continue;
        }
        let moves = evaluator.moves(&state).unwrap_or_else(|error| panic!("{text} at {point:?}: {error}"));
        let result = evaluator.ending(&state).unwrap().or(moves.is_empty().then(|| rules.stuck()));
        for (own, over) in results.iter().zip(&overs) {
            assert_eq!(over.accepts(&tracks), result == Some(*own), "{text} at {point:?}");
        }
        let mut said = Vec::new();
        for ((step, choices), vars) in model.steps.iter().zip(&choices).zip(&tracks_of_steps) {
            for choice in choices.image(&tracks, 99, &budget).unwrap() {
                let values = [&tracks[..], &choice].concat();
                let value_of = |var| values[vars.iter().position(|own| *own == var).unwrap()].clone().into();
                let step = &step.item;
                let written = |part: &bouton_logic::Part| {
                    let tracks = part.tracks.iter().map(|track| track.value(value_of).try_into().unwrap());
                    part.family().state(rules, &tracks.collect_vec()).position
                };
                let to = bouton::Value::sum(step.to.parts.iter().map(written));
                let turn = u8::try_from(step.to.turn.value(value_of)).unwrap();
                said.push((step.line, to, turn, Int::from(step.points.value(value_of)), step.again));
            }
        }
        let plain = moves.into_iter().map(|to| (to.line, to.to.position, to.to.turn, to.points, to.again));
        assert_eq!(said.into_iter().counts(), plain.counts(), "{text} at {point:?}");
        compared += 1;
    }
    assert!(compared > 0, "{text}");
    true
}

#[test]
fn games_of_numbers() {
    for text in [
        "position n where n % 5 != 3; misere; move for k in {1, 3, 4, 5} -> n - k; move -> n // 2",
        "position n; reach n % 4 == 0 to win; reach n % 2 == 0 to draw; reach n % 3 == 0 to lose; move -> n + 1",
        "position d: int where d > -6; move -> -d; move for k in 1..2 -> d - k",
        "position a, b unordered where b != 4; move for k in 1..3 -> (a + k, b - k)",
        "position a, b, c unordered; move -> (c - 2, a, b + 1)",
        "position a, b; move -> if a > b then (b, a) else (a - 1, max(a, 2))",
        "sides left, right; position n; reach n == 3 to left; reach n == 7 and turn == right to win; \
            move if turn == left -> n - 1; move -> n - 2 again if n % 3 != 1",
        "position n; move for k in 1..2 -> n - k scoring abs(n - 5) - k again if k == 2",
        "position n; move for k in 1..n - 1 -> k & n - k; move -> if n < 3 then parts() else n - 3",
        "position n; move -> n - 1 scoring (n - 5) // 2",
        "position a, b, c, d, e; move for k in 1..e -> (a, b, c, d // 2, e - k)",
        // An error at one place or another.
        "position n where 1 // (n % 3) >= 0; move -> n - 1",
        "position n; reach n == 2 to win; reach 1 // (n % 3 - 2) == 5 to win; move -> n - 1",
        "position n; move -> n - 1 scoring 6 // (n % 3); move -> [0, 1, 2, 3, 4][n]",
        "position n; move -> n - 1 again if 6 // (n % 3) > 3",
    ] {
        assert!(has_true_model(text, 1, &[]), "{text}");
    }
    for text in [
        "position n where n != 2; misere; move for k in 1..2 -> n - k; move if n > 4 -> 1 & n - 4",
        "sides left, right; position n; move if turn == left -> n - 1; move -> n - 2",
    ] {
        assert!(has_true_model(text, 2, &[]), "{text}");
    }
}

#[test]
fn games_of_lists_and_sets() {
    let slide = "for c in coins, k in 1..2 -> ";
    for (text, lengths) in [
        ("position row: list; move for i in 0..1 -> updated(row, i, row[i] - 1); move -> row[1:]", &[2][..]),
        ("position n, row: int list; move -> (n - 1, [row[1] - 1, -row[0]])", &[2]),
        (&format!("position coins: set; move {slide} coins - {{c}} + {{c - k}}"), &[2]),
        (&format!("position n, coins: set; move {slide} (n - k, coins - {{c}} + {{c + k}})"), &[2]),
        ("position coins: set, row: list; move -> ({c + 1 for c in coins}, [row[0] - 1])", &[2, 1]),
        ("position row: list, coins: set; move -> ([row[0] - 1], {c + 1 for c in coins})", &[1, 2]),
    ] {
        assert!(has_true_model(text, 1, lengths), "{text}");
    }
}

#[test]
fn a_family_that_does_not_fit_the_rules_has_no_model() {
    for (text, parts, lengths) in [
        ("position n; move -> n - 1", 1, &[1][..]),
        ("position n; move -> n - 1", 0, &[]),
        ("position row: list; move -> row", 1, &[]),
        ("position n, row: list; move -> (n - 1, row)", 1, &[]),
        ("position n; reach n == 3 to win; move -> n - 1", 2, &[]),
        ("position n; move -> n - 1 scoring 1", 2, &[]),
        ("position a: int, b: int unordered; move if false -> (a, b)", 1, &[]),
        ("position a, b; move with to = (a - 1, b, 0) -> to", 1, &[]),
        ("position row: list; move -> {row[0]}", 1, &[1]),
        ("pick from 1..3; goal {1, 2}", 1, &[1, 1]),
    ] {
        let family = Family { parts, lengths: lengths.to_vec() };
        assert!(Model::new(game(text).rules(), &family, &ample()).is_err(), "{text}");
    }
}
