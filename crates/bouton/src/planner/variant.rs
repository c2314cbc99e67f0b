//! A game's rules less one line, as a game of its own that every method serves.

use bouton_budget::Budget;
use bouton_rules::{Override, Result, Rules, Settings};

use crate::Game;
use crate::proofs::Status;

/// The longest that a fact about a variant is worth waiting for.
const FACT_TIME: std::time::Duration = std::time::Duration::from_secs(2);

/// The game without the lines that begin with `keyword`. `None` if the others cannot do without them.
pub fn without(rules: &Rules, keyword: &str, misere: bool, budget: &Budget) -> Result<Option<Game>> {
    let is_dropped =
        |line: &str| line.split(['#', ' ', '\t', '\r', '\n']).find(|word| !word.is_empty()) == Some(keyword);
    let lines = rules.span.text().split_inclusive(['\n', '\r']);
    let text: String = lines.map(|line| if is_dropped(line) { "\n" } else { line }).collect();
    let params = rules.params.iter().map(|param| (param.name.clone(), Override::Value(param.value.clone())));
    let settings = Settings { params: params.collect(), misere };
    Ok(unless_faulty(Rules::parse(&rules.span.source.name, &text, &settings, budget))?.map(Game::from))
}

/// An error in rewritten rules would name places that the user never wrote, and a loop spoils the xor. Other engines
/// are left to meet both.
pub fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_input() => Ok(None),
        result => result.map(Some),
    }
}

/// Whether a claim is soon proved of every position of a game of numbers. It is given the names of the fields.
pub fn holds(game: &mut Game, claim: impl Fn(&[String]) -> String, budget: &Budget) -> Result<bool> {
    let names: Vec<String> = (0..game.rules.fields.len()).map(|field| format!("any_field_{field}")).collect();
    let proof = unless_faulty(game.prove_claim(&claim(&names), &budget.child().with_time(FACT_TIME)))?;
    let is_proved = proof.is_some_and(|proof| proof.status == Status::Proved);
    if !is_proved {
        budget.check()?;
    }
    Ok(is_proved)
}
