//! Reads a move as people type it: its label, the numbers in it, a square such as `b2`, or where it leads.

use std::ops::ControlFlow;

use bouton_budget::Budget;
use bouton_rules::{Error, Evaluator, Move, Result, State};
use itertools::Itertools;

use crate::{Choice, Game};

/// How a typed text can name a move, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Label,
    Gist,
    Destination,
    /// The same squares in another order, as for a domino named from its other end.
    Squares,
    /// The first of the label's numbers, as for a piece that has one move.
    Beginning,
}

/// The words and the numbers of a text, in lower case.
#[derive(PartialEq)]
struct Gist {
    words: Vec<String>,
    numbers: Vec<String>,
}

impl Gist {
    fn new(text: &str) -> Self {
        let (mut words, mut numbers) = (Vec::new(), Vec::new());
        for token in text
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|token| !token.is_empty())
        {
            // A dash is a sign only in front.
            let (sign, token) = token.strip_prefix('-').map_or(("", token), |rest| ("-", rest));
            for (index, piece) in token.split('-').filter(|piece| !piece.is_empty()).enumerate() {
                let is_number =
                    |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
                match piece.as_bytes() {
                    _ if is_number(piece) => {
                        numbers.push(format!("{}{piece}", if index == 0 { sign } else { "" }))
                    }
                    [column @ b'a'..=b'z', ..] if is_number(&piece[1..]) => {
                        numbers.extend([piece[1..].into(), (column - b'a' + 1).to_string()])
                    }
                    _ => words.push(piece.into()),
                }
            }
        }
        Self { words, numbers }
    }

    fn abbreviates(&self, full: &Self) -> bool {
        let has_words =
            self.words.iter().all(|word| full.words.iter().any(|whole| whole.starts_with(word.as_str())));
        has_words
            && (self.numbers == full.numbers || self.numbers.is_empty())
            && !(self.words.is_empty() && self.numbers.is_empty())
    }

    fn squares(&self) -> Vec<&[String]> {
        self.numbers.chunks(2).sorted_unstable().collect()
    }
}

impl Game {
    /// The one move from `state` that `text` names.
    pub fn read_move(&mut self, state: &State, text: &str, budget: &Budget) -> Result<Move> {
        let place = ["to ", "->", "→"].iter().find_map(|prefix| text.trim().strip_prefix(prefix));
        let words = place.unwrap_or(text).split_whitespace().collect_vec();
        let destination =
            self.state(&words, None, budget).ok().filter(|_| !words.is_empty()).map(|state| state.position);
        let (typed, rules) = (Gist::new(text), &self.rules);
        let likeness = |choice: &Move| {
            let arrives = destination.as_ref() == Some(&choice.to.position);
            let label = choice.label.as_deref().unwrap_or_default();
            let in_part = format!("in {} {label}", rules.show(&state.position.parts()[choice.part]));
            let gists = [Gist::new(label), Gist::new(&in_part)];
            let gists = &gists[..if state.position.parts().len() > 1 { 2 } else { 1 }];
            match () {
                () if arrives && place.is_some() || !label.is_empty() && gists.contains(&typed) => {
                    Some(Likeness::Label)
                }
                () if !label.is_empty() && gists.iter().any(|gist| typed.abbreviates(gist)) => {
                    Some(Likeness::Gist)
                }
                () if arrives => Some(Likeness::Destination),
                () if typed.numbers.is_empty() => None,
                () if typed.numbers.len() > 2 && typed.squares() == gists[0].squares() => {
                    Some(Likeness::Squares)
                }
                () => gists[0].numbers.starts_with(&typed.numbers).then_some(Likeness::Beginning),
            }
        };
        let mut alike: Vec<(Likeness, Move)> = Vec::new();
        Evaluator::new(rules, budget).for_each_move(state, true, |choice| {
            let Some(likeness) = likeness(&choice) else { return Ok(ControlFlow::Continue(())) };
            alike.retain(|(other, _)| *other <= likeness);
            if alike.len() < 5
                && alike.iter().all(|(other, rival)| *other == likeness && rival.to != choice.to)
            {
                alike.push((likeness, choice));
            }
            // A vast heap's moves cannot all be seen, and nothing beats the label or the place written out.
            let is_vast = state
                .position
                .fields()
                .iter()
                .any(|field| field.int().is_ok_and(|number| number.bits() > 20));
            Ok(if is_vast && likeness == Likeness::Label {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        match alike.into_iter().map(|(_, choice)| choice).at_most_one() {
            Ok(Some(choice)) => Ok(choice),
            Ok(None) => Err(Error::input(format!("`{text}` is not a legal move here"))),
            Err(several) => {
                let choices =
                    several.map(|choice| format!("\n  {}", Choice::new(rules, state, &choice))).join("");
                Err(Error::input(format!("`{text}` could mean several moves:{choices}")))
            }
        }
    }
}
