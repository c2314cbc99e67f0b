//! Random games on a few positions, in which every valuation can be tried.

use bouton::rules::{Int, Outcome, Rules};
use bouton::{Measure as Searched, State};
use bouton_automata::{Automaton, Numeration};
use bouton_check::{Evidence, Lemma, Termination, Theory};
use bouton_logic::{Measure, folded};
use bouton_solve::Search;
use fastrand::Rng;
use itertools::Itertools;

use crate::{ample, game};

/// The least position. It lies beyond the values at which the checker also asks the plain evaluator.
const FIRST: u64 = 1000;

const MEASURES: [(Measure, Searched); 4] = [
    (Measure::Outcome, Searched::Outcome),
    (Measure::Grundy, Searched::Grundy),
    (Measure::Score, Searched::Score),
    (Measure::Depth, Searched::Depth),
];

/// With `loops` a move may lead anywhere, and otherwise only down. `extras` are what may follow its target.
fn graph(rng: &mut Rng, size: u64, loops: bool, extras: &[&str]) -> String {
    let mut lines =
        vec![format!("position n where {FIRST} <= n < {}", FIRST + size), "move if false -> n".into()];
    for (from, to) in (FIRST..FIRST + size).cartesian_product(FIRST..FIRST + size) {
        if rng.u8(..6) < if to < from { 4 } else { u8::from(loops) } {
            lines.push(format!("move if n == {from} -> {to} {}", rng.choice(extras).unwrap_or(&"")));
        }
    }
    lines.join("; ")
}

fn ending(rng: &mut Rng, size: u64) -> String {
    let result = rng.choice(["win", "lose", "draw", "draw"]).unwrap();
    let reach = format!("; reach n == {} to {result}", FIRST + rng.u64(..size));
    rng.choice(["", "; misere", &reach, &reach]).unwrap().into()
}

/// The search has no outcomes in a game for points.
pub fn truth(search: &mut Search, rules: &Rules, measure: Searched, state: &State) -> Option<Int> {
    if measure == Searched::Outcome && rules.is_scoring() {
        return Some(Outcome::of_lead(&search.solve(Searched::Score, state, &ample()).ok()?).lead());
    }
    search.solve(measure, state, &ample()).ok()
}

fn searched(rules: &std::sync::Arc<Rules>, measure: Searched, size: u64) -> Vec<Int> {
    let mut search = Search::new(rules);
    (FIRST..FIRST + size).map(|n| search.solve(measure, &State::new(n.into()), &ample()).unwrap()).collect()
}

fn automaton<const N: usize>(points: impl Iterator<Item = [u64; N]>) -> Automaton {
    Automaton::from_points(&Numeration::binary(), N, points.map(|point| point.map(Into::into)), &ample())
        .unwrap()
}

fn admits(theory: &mut Theory, measure: Measure, evidence: Evidence) -> bool {
    matches!(theory.admit(Lemma::new(&measure.into(), evidence), &ample()), Ok(Ok(())))
}

fn falling() -> Termination {
    Termination::EveryMove(vec!["n".into()])
}

/// The outcomes that are admitted, of all that there are.
fn admitted_outcomes(theory: &mut Theory, size: u64, termination: &Termination) -> Vec<Vec<Int>> {
    let all = std::iter::repeat_n([-1, 0, 1].map(Int::from), size as usize).multi_cartesian_product();
    let is_admitted = |leads: &Vec<Int>| {
        let with = |lead: i64| {
            automaton((FIRST..).zip(leads).filter(|(_, own)| **own == lead.into()).map(|(n, _)| [n]))
        };
        let termination = termination.clone();
        let evidence =
            Evidence::Automaton { values: with(-1), draws: Some(with(0)), base: None, termination };
        admits(theory, Measure::Outcome, evidence)
    };
    all.filter(is_admitted).collect()
}

#[test]
fn only_the_true_outcomes_are_admitted() {
    for mut rng in (0..24).map(Rng::with_seed) {
        let text = graph(&mut rng, 3, false, &["", "", "again"]) + &ending(&mut rng, 3);
        let mut theory = Theory::new(game(&text).rules().clone());
        let truth = searched(theory.rules(), Searched::Outcome, 3);
        assert_eq!(admitted_outcomes(&mut theory, 3, &falling()), [truth], "{text}");
    }
}

#[test]
fn a_loop_is_never_admitted_as_a_win() {
    let mut solved = 0;
    for mut rng in (0..24).map(Rng::with_seed) {
        let extras: &[&str] = if rng.u8(..5) == 0 { &["", "again"] } else { &[] };
        let mut text = graph(&mut rng, 3, true, extras) + &ending(&mut rng, 3);
        text += &format!("; move if n == {} -> n + 1", FIRST + rng.u64(..2));
        let mut theory = Theory::new(game(&text).rules().clone());
        let truth = searched(theory.rules(), Searched::Outcome, 3);
        let ranking = rng.choice([&["n"][..], &["2000 - n"], &["n % 2", "n"]]).unwrap();
        let ranking = ranking.iter().map(|&rank| rank.into()).collect_vec();
        for termination in [Termination::EveryMove(ranking.clone()), Termination::EveryRound(ranking)] {
            for leads in admitted_outcomes(&mut theory, 3, &termination) {
                assert_eq!(leads, truth, "{text} by {termination:?}");
                solved += 1;
            }
        }
    }
    assert!(solved >= 8, "only {solved} were solved");
}

/// The true graph is admitted, and none that differs from it in the values of one position.
#[track_caller]
fn admits_only(text: &str, measure: Measure, base: Option<u32>, truth: &[u64]) {
    let mut theory = Theory::new(game(text).rules().clone());
    for (changed, &own) in (FIRST..).zip(truth) {
        let others = (0..own + 3).filter(|&other| other != own);
        let changes = others.flat_map(|other| [vec![other], vec![other, own]]).chain([vec![], vec![own]]);
        for values in changes {
            let kept = (FIRST..).zip(truth).filter(|&(n, _)| n != changed).map(|(n, &value)| [n, value]);
            let graph = automaton(kept.chain(values.iter().map(|&value| [changed, value])));
            let evidence = Evidence::Automaton { values: graph, draws: None, base, termination: falling() };
            assert_eq!(
                admits(&mut theory, measure, evidence),
                values == [own],
                "{text}: {values:?} at {changed}"
            );
        }
    }
    let (rules, mut search) = (theory.rules().clone(), Search::new(theory.rules()));
    let own = MEASURES.into_iter().filter(|(asked, _)| [measure, Measure::Outcome].contains(asked));
    for ((asked, same), n) in own.cartesian_product(FIRST..FIRST + truth.len() as u64) {
        let state = State::new(n.into());
        assert_eq!(
            theory.value(asked, &state, &ample()).unwrap(),
            self::truth(&mut search, &rules, same, &state)
        );
    }
}

#[test]
fn only_the_true_grundy_values_are_admitted() {
    for seed in 0..8 {
        let (extras, misere, base): (&[&str], _, _) = match seed % 4 {
            0 => (&[], "", None),
            1 => (&[], "; misere", None),
            2 => (&[], ["", "; misere"][seed as usize / 4 % 2], Some(2)),
            _ => (&["", "& n - 1", "& 1000 & n - 1"], "", None),
        };
        let text = graph(&mut Rng::with_seed(seed), 4, false, extras) + misere;
        let values = searched(game(&text).rules(), Searched::Grundy, 4);
        let held = |value: &Int| value.to_u64().map(|value| if base.is_some() { 1 << value } else { value });
        admits_only(&text, Measure::Grundy, base, &values.iter().filter_map(held).collect_vec());
    }
}

#[test]
fn only_the_true_scores_are_admitted() {
    for mut rng in (0..8).map(Rng::with_seed) {
        let text = graph(&mut rng, 3, false, &["", "scoring 2", "scoring -1", "scoring 1 again"]);
        let text = text + "; move if false -> n scoring 1";
        let scores = searched(game(&text).rules(), Searched::Score, 3);
        let tracks = scores.iter().map(|score| folded(score).try_into().unwrap()).collect_vec();
        admits_only(&text, Measure::Score, None, &tracks);
    }
}

#[test]
fn only_the_true_depths_are_admitted() {
    for mut rng in (0..6).map(Rng::with_seed) {
        let text = graph(&mut rng, 4, false, &[]) + &ending(&mut rng, 4).replace("draw", "lose");
        let rules = game(&text).rules().clone();
        let [depths, leads] =
            [Searched::Depth, Searched::Outcome].map(|measure| searched(&rules, measure, 4));
        let code = |(depth, lead): (&Int, Int)| 2 * depth.to_u64().unwrap() + u64::from(!lead.is_negative());
        admits_only(&text, Measure::Depth, None, &depths.iter().zip(leads).map(code).collect_vec());
    }
    // These are the depths if a draw counts as a loss, points as nothing, or a move with `again` as any other.
    for rest in ["; reach n == 1000 to draw", " scoring 1", " again"] {
        let rules = game(&format!("position n where 1000 <= n < 1003; move -> n - 1{rest}")).rules().clone();
        let values = automaton([[1000, 0], [1001, 3], [1002, 4]].into_iter());
        let evidence = Evidence::Automaton { values, draws: None, base: None, termination: falling() };
        assert!(!admits(&mut Theory::new(rules), Measure::Depth, evidence), "{rest}");
    }
}

/// A random game of any kind on six positions.
fn any_graph(rng: &mut Rng) -> String {
    match rng.u8(..6) {
        0 => graph(rng, 6, false, &["", "scoring 2", "scoring -1", "scoring 1 again"]),
        1 => graph(rng, 6, false, &[]) + "; move if n > 1002 -> n - 1 & n - 2",
        2 => graph(rng, 6, false, &[]) + &ending(rng, 6),
        5 => graph(rng, 6, false, &["", "& 1000"]) + "; misere",
        3 => graph(rng, 6, true, &["", "", "again"]) + &ending(rng, 6),
        _ => graph(rng, 6, true, &[]) + &ending(rng, 6),
    }
}

#[test]
fn trying_every_move_answers_as_the_search_does() {
    let questions = ["wins", "loses", "draws", "grundy", "score", "depth", "is_position"];
    let questions = [&questions[..], &["moves", "winning_moves", "drawing_moves", "ways_to_win"]].concat();
    for mut rng in (0..60).map(Rng::with_seed) {
        let (text, budget) = (any_graph(&mut rng), ample());
        let mut game = game(&text);
        let rules = game.rules().clone();
        let mut theory = Theory::new(rules.clone());
        let sum = format!("{} & {}", FIRST + rng.u64(..6), FIRST + rng.u64(..6));
        let positions = (FIRST..FIRST + 6).map(|n| n.to_string()).chain([sum]);
        for (position, question) in positions.cartesian_product(&questions) {
            let asked = format!("{question}({position})");
            let Ok(claim) = rules.claim(&asked) else { continue };
            let mut evaluator = bouton::rules::Evaluator::new(&rules, &budget).with_oracle(&mut theory);
            let answer = evaluator.evaluate(&claim.body, &[]).ok();
            assert_eq!(answer, game.eval(&asked, &budget).ok(), "{text}: {asked}");
        }
    }
}

#[test]
fn a_lemma_by_exhaustion_has_the_true_values() {
    let ends = game("position n; reach n > 4 to win; move for k in 1..2 -> n + k");
    assert!(admits(&mut Theory::new(ends.rules().clone()), Measure::Outcome, Evidence::Exhaustion));
    let mut admitted = 0;
    for (seed, (measure, _)) in (0..40).cartesian_product(MEASURES) {
        let (text, budget) = (any_graph(&mut Rng::with_seed(seed)), ample());
        let rules = game(&text).rules().clone();
        let (mut theory, mut search) = (Theory::new(rules.clone()), Search::new(&rules));
        if !admits(&mut theory, measure, Evidence::Exhaustion) {
            continue;
        }
        admitted += 1;
        let singles = (FIRST..FIRST + 6).map(bouton::Value::from);
        let sums = singles.clone().map(|part| bouton::Value::sum([part, (FIRST + 3).into()]));
        for state in singles.chain(sums.filter(|_| rules.allow_sums().is_ok())).map(State::new) {
            for (asked, same) in MEASURES {
                let value = theory.value(asked, &state, &budget).unwrap();
                let is_settled = match state.position.parts() {
                    [_] => true,
                    _ => measure == Measure::Grundy && rules.obeys_sprague_grundy(),
                };
                let follows = asked == measure || asked == Measure::Outcome;
                assert_eq!(value.is_some(), is_settled && follows, "{text}: {asked:?} of {state:?}");
                assert!(
                    value.is_none() || value == truth(&mut search, &rules, same, &state),
                    "{text}: {state:?}"
                );
            }
        }
    }
    assert!(admitted > 45, "only {admitted} were admitted");
}
