//! What the prover says of a game, against the plain search on a box.

use std::collections::BTreeMap;
use std::time::Duration;

use bouton::periods::{PeriodOptions, Periodic};
use bouton::proofs::{Proof, Status, check};
use bouton::rules::Evaluator;
use bouton::{Budget, ErrorKind, Game, Measure, Value};
use bouton_check::points;
use bouton_inventions::{any, puzzles, seeds};
use itertools::Itertools;

use crate::large::follows_from_options;
use crate::questions;
use crate::trial::{Openings, Trial};

pub fn compare(trial: &mut Trial) {
    let Openings::Numbers(ends) = trial.openings.clone() else { unreachable!("these games are on numbers") };
    let grundy = trial.rules.allow_grundy().is_ok() && trial.rng.u8(..3) == 0;
    trial.note(format!("prove, grundy: {grundy}"));
    let proof = trial.game.prove_solution(grundy, &trial.budget(300));
    let Some(proof) = proof.ok().filter(|proof| proof.status == Status::Proved) else { return };
    recheck(trial, &proof);
    // From here on the theorem answers.
    trial.openings = Openings::Numbers(ends.iter().map(|end| 3 * end).collect());
    questions::compare(trial);
    questions::fold(trial, &ends.iter().map(|end| 2 * end).collect_vec());
    let measure = if grundy { Measure::Grundy } else { Measure::Outcome };
    trial.openings = Openings::Numbers(vec![10_i64.pow(trial.rng.u32(3..19)); ends.len()]);
    if let Some(state) = trial.opening().filter(|state| state.position.parts().len() == 1) {
        follows_from_options(trial, if trial.rules.is_scoring() { Measure::Score } else { measure }, &state);
    }
    if let Some(statement) = &proof.statement {
        confirm(trial, statement, &proof);
        let near_miss = with_a_digit_changed(trial, statement);
        decide(trial, &near_miss);
    }
    for _ in 0..2 {
        let claim = claim(trial, ends.len(), grundy);
        decide(trial, &claim);
    }
    needle(trial, &ends);
    if ends.len() == 1 && trial.rules.condition.is_none() {
        periods(trial);
    }
    trial.note("explain");
    let _ = trial.game.explain(&proof, &trial.budget(100)).map(|document| document.to_string());
}

fn recheck(trial: &mut Trial, proof: &Proof) {
    let checked = check(&proof.certificate.as_ref().unwrap().to_json(), &trial.budget(2_000)).unwrap();
    assert!(!checked.is_rejected && [proof.status, Status::Unknown].contains(&checked.status), "{checked}");
}

fn with_a_digit_changed(trial: &mut Trial, claim: &str) -> String {
    let mut claim = claim.to_string();
    if let Some(at) = trial.rng.choice(claim.bytes().positions(|byte| byte.is_ascii_digit()).collect_vec()) {
        claim.replace_range(at..=at, &trial.rng.digit(10).to_string());
    }
    claim
}

/// A guess of the kind that people make. Many are true, and some fail only far out.
fn claim(trial: &mut Trial, fields: usize, grundy: bool) -> String {
    let (rest, side) = (["", ", y", ", y, z"][fields - 1], trial.side());
    let is_scoring = trial.rules.is_scoring();
    let rng = &mut trial.rng;
    let (shift, from, far) = (rng.u8(1..25), rng.u8(0..40), 10_u64.pow(rng.u32(2..12)) + rng.u64(..9));
    let question = any!(rng; "loses", "wins");
    let value = if grundy {
        "grundy"
    } else if is_scoring {
        "score"
    } else {
        &question
    };
    let length = if is_scoring { "score" } else { "depth" };
    let (here, there) = (format!("(x{rest}{side})"), format!("(x + {shift}{rest}{side})"));
    any!(rng; "{value}{there} == {value}{here} or x < {from}", "loses{here} implies wins{there}",
        "x > {from} implies any({question}(x + d{rest}{side}) for d in 0..{shift} if is_position(x + d{rest}))",
        "ways_to_win{here} <= 2", "wins{here} implies {length}{here} > 0", "{question}{here} or x % {shift} != {from} % {shift}", "x != {far} or {question}{here}",
        "wins{here} iff winning_moves{here} != {{}}", "not draws{here} or x < {from}")
}

/// A claim that fails at one position, beyond those that the checker tries, must never be proved.
fn needle(trial: &mut Trial, ends: &[i64]) {
    let point = ends.iter().map(|&end| trial.rng.i64(end..3 * end)).collect_vec();
    let (names, side) = (&["x", "y", "z"][..ends.len()], trial.side());
    let question = match trial.measure() {
        Measure::Outcome => any!(&mut trial.rng; "wins", "draws", "winning_moves"),
        measure => measure.name().into(),
    };
    let asked = format!("{question}({}{side})", point.iter().join(", "));
    let Ok(value) = trial.plain.eval(&asked, &trial.budget(200)) else { return };
    let elsewhere = names.iter().zip(&point).map(|(name, value)| format!("{name} != {value}")).join(" or ");
    let claim = format!("{elsewhere} or {question}({}{side}) != {value}", names.join(", "));
    trial.note(format!("prove {claim}"));
    let status = trial.game.prove_claim(&claim, &trial.budget(150)).map(|proof| proof.status);
    trial.agree(status.map(|status| status == Status::Proved), Ok(false));
}

#[test]
fn claims_about_numbers_that_fail_once_are_not_proved() {
    let mut refuted = 0;
    for mut rng in seeds(100) {
        let (number, budget) = (puzzles::number(&mut rng, 2), Budget::new());
        let [x, y] = [(); 2].map(|()| rng.u32(1..32)).map(|bits| rng.u64(..1 << bits));
        let value = Game::none().eval(&format!("first({number} with x = {x}, y = {y})"), &budget).unwrap();
        let elsewhere =
            any!(&mut rng; "x != {x} or y != {y}", "x != {x} or y < {y}", "x < {x} or y - x != {y} - {x}");
        let claim = format!("{elsewhere} or {number} != {value}");
        let proof = Game::none().prove_claim(&claim, &budget.with_time(Duration::from_millis(50))).unwrap();
        assert_ne!(proof.status, Status::Proved, "{claim}");
        refuted += usize::from(proof.status == Status::Refuted);
    }
    assert!(refuted > 0);
}

fn decide(trial: &mut Trial, claim: &str) {
    trial.note(format!("prove {claim}"));
    let proof = trial.game.prove_claim(claim, &trial.budget(150));
    if let Some(proof) = proof.ok().filter(|proof| proof.status != Status::Unknown) {
        recheck(trial, &proof);
        confirm(trial, claim, &proof);
    }
}

/// Looks for the least counterexample, as far as the time allows, and compares it with the prover's.
fn confirm(trial: &mut Trial, text: &str, proof: &Proof) {
    let (rules, budget) = (trial.rules.clone(), trial.budget(150));
    let claim = rules.claim(text).unwrap();
    for point in points(claim.free.len()).take(3_000) {
        let mut locals = vec![Value::Bool(false); claim.body.locals.len()];
        let mut named = BTreeMap::new();
        for (&slot, value) in claim.free.iter().zip(point) {
            locals[slot] = value.into();
            named.insert(claim.body.locals[slot].clone(), value.to_string());
        }
        let is_named = proof.counterexample.as_ref() == Some(&named);
        match Evaluator::new(&rules, &budget).with_oracle(&mut trial.plain).evaluate(&claim.body, &locals) {
            Ok(Value::Bool(false)) => {
                assert!(
                    is_named || proof.is_least == Some(false),
                    "{text} fails at {named:?}, but:\n{proof}"
                );
                break;
            }
            Err(error) if !error.is_input() => break,
            Err(error) if error.kind() != ErrorKind::NotAPosition => {
                assert!(proof.status == Status::Refuted && !is_named, "{error}\nat {named:?}, but:\n{proof}");
            }
            _ => assert!(!is_named, "{text} holds at {named:?}"),
        }
    }
    trial.compared += 1;
}

/// A period must hold from its preperiod on, and not before.
fn periods(trial: &mut Trial) {
    trial.note("period");
    let Ok(periods) = trial.game.period(PeriodOptions::default(), &trial.budget(200)) else { return };
    for of in [Periodic::Outcome, Periodic::Grundy] {
        let Some(found) = periods.least(of) else { continue };
        let (period, saltus) = (found.period, found.saltus);
        let repeats = |side| match of {
            Periodic::Grundy => format!("grundy(x + {period}) == grundy(x) + {saltus}"),
            Periodic::Outcome => {
                let [here, there] = [0, period].map(|step| format!("(x + {step}{side})"));
                format!("(wins{here}, loses{here}) == (wins{there}, loses{there})")
            }
        };
        let repeats =
            ["", ", right"].into_iter().take(trial.rules.sides.len().max(1)).map(repeats).join(" and ");
        let end = 2 * (found.preperiod + period) + 100;
        let preperiod = format!("max([0] + [x + 1 for x in 0..{end} if not ({repeats})])");
        let expected = trial.plain.eval(&preperiod, &trial.budget(200));
        trial.agree(Ok(found.preperiod.into()), expected);
    }
}
