//! The engine against the plain search, on rules as users write them.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Outcome, Rules, Settings};
use bouton_solve::{Effort, Engine, Measure, MovesTo, Search};

const GAMES: [&str; 3] = [
    "pick from 1..9\ngoal cards for cards in subsets(1..9, 3) if sum(cards) == 15",
    "pick from -3..4\ngoal {a, a + d, a + 2 * d} for a in -3..4, d in 1..3",
    "pick from subsets(1..4, 2)\ngoal {e for e in subsets(1..4, 2) if v in e} for v in 1..4",
];

#[test]
fn along_random_play() {
    let (budget, mut rng) = (&Budget::new(), bouton_inventions::seeded(1));
    for (text, misere) in itertools::iproduct!(GAMES, [false, true]) {
        let rules = Arc::new(
            Rules::parse("game", text, &Settings { misere, ..Settings::default() }, budget).unwrap(),
        );
        let (mut pick, mut plain) = (bouton_pick::engine(&rules).unwrap(), Search::new(&rules));
        let mut evaluator = Evaluator::new(&rules, budget);
        let mut next = Some(evaluator.state(&[]).unwrap());
        while let Some(state) = next {
            let mut value = |measure, state: &_| {
                let expected = plain.value(measure, state, Effort::Full, budget).unwrap();
                assert_eq!(
                    pick.value(measure, state, Effort::Full, budget).unwrap(),
                    expected,
                    "{text} {state:?}"
                );
                expected.answer().unwrap()
            };
            let outcome = Outcome::of_lead(&value(Measure::Outcome, &state));
            if outcome != Outcome::Draws {
                value(Measure::Depth, &state);
            }
            let (mut best, wanted) = (evaluator.moves(&state).unwrap(), outcome.opposite().lead());
            next = rng.choice(&best).map(|option| option.to.clone());
            best.retain(|option| value(Measure::Outcome, &option.to) == wanted);
            best.truncate(3);
            let request = MovesTo {
                from: &state,
                measure: Measure::Outcome,
                value: &wanted,
                labelled: false,
                limit: 3,
            };
            assert_eq!(pick.moves_to(&request, Effort::Full, budget).unwrap().answer(), Some(best));
        }
    }
}
