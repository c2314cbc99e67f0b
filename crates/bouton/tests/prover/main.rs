//! Proofs, through the library: the worksheets' theorems, what must never be proved, and certificates.

mod certificates;
mod forgeries;
mod graphs;
mod models;
mod planner;
mod random;
mod reach;
mod sameness;
mod soundness;
mod takes;
mod translation;
mod worksheets;

use std::time::Duration;

use bouton::proofs::{Proof, Status};
use bouton::{Budget, Game, Override, Settings};

const PROBLEMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/problems");

/// Enough for what should succeed, on any machine.
fn ample() -> Budget {
    Budget::new().with_time(Duration::from_secs(600))
}

/// For a search that should fail, and would go on for as long as it may.
fn brief() -> Budget {
    Budget::new().with_time(Duration::from_millis(400))
}

/// Rules with `;` between the lines, a file of the problems, or a built-in name with params and `misere`.
fn game(rules: &str) -> Game {
    let (plain, budget) = (Settings::default(), ample());
    let game = if rules.is_empty() {
        Ok(Game::none())
    } else if rules.contains(';') {
        Game::new("test", &rules.replace("; ", "\n"), &plain, &budget)
    } else if rules.ends_with(".game") {
        Game::new(rules, &std::fs::read_to_string(format!("{PROBLEMS}/{rules}")).unwrap(), &plain, &budget)
    } else {
        let words: Vec<&str> = rules.split(' ').collect();
        let params = words.iter().filter_map(|word| word.split_once('='));
        let params = params.map(|(name, value)| (name.into(), Override::Text(value.into()))).collect();
        Game::built_in(words[0], &Settings { params, misere: words.contains(&"misere") }, &budget)
    };
    game.unwrap()
}

/// Checks that a result's certificate, once saved, gives the same status.
#[track_caller]
fn rechecked(proof: Proof) -> Proof {
    let saved = proof.certificate.as_ref().unwrap_or_else(|| panic!("{proof}")).to_json();
    let checked = bouton::proofs::check(&saved, &ample()).unwrap();
    assert!(checked.status == proof.status && !checked.is_rejected, "{proof}\nbut: {checked}");
    proof
}

#[track_caller]
fn proves(rules: &str, claim: &str) {
    let proof = rechecked(game(rules).prove_claim(claim, &ample()).unwrap());
    assert_eq!(proof.status, Status::Proved, "{rules}: {proof}");
}

/// `least` is written as in `a=1 b=2`.
#[track_caller]
fn refutes(rules: &str, claim: &str, least: &str) {
    let proof = rechecked(game(rules).prove_claim(claim, &ample()).unwrap());
    let found = proof.counterexample.iter().flatten().map(|(name, value)| format!("{name}={value}"));
    assert_eq!(
        (proof.status, &*found.collect::<Vec<_>>().join(" ")),
        (Status::Refuted, least),
        "{rules}: {claim}"
    );
    assert_eq!(proof.is_least, Some(true));
}

/// Finds the solution unaided, and returns the game with that theorem.
#[track_caller]
fn solved(rules: &str, grundy: bool) -> Game {
    let mut game = game(rules);
    let proof = rechecked(game.prove_solution(grundy, &ample()).unwrap());
    assert_eq!(proof.status, Status::Proved, "{rules}: {proof}");
    game
}
