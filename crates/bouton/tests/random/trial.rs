//! One invented game, with the library and the plain search side by side.

use std::sync::Arc;
use std::time::Duration;

use bouton::rules::Rules;
use bouton::{Budget, Game, Measure, Result, Settings, State};
use fastrand::Rng;
use itertools::Itertools;

use crate::plain::Plain;

/// The positions that are asked about.
#[derive(Clone)]
pub enum Openings {
    /// Those whose fields are at most these.
    Numbers(Vec<i64>),
    /// The one that these arguments name.
    Written(String),
}

pub struct Trial {
    pub rules: Arc<Rules>,
    pub openings: Openings,
    pub rng: Rng,
    pub game: Game,
    pub plain: Plain,
    /// How many answers were compared.
    pub compared: usize,
    threads: usize,
    /// What the game was asked, in order, since it keeps its tables and theorems.
    history: Vec<String>,
}

impl Trial {
    pub fn new(text: String, openings: Openings, mut rng: Rng) -> Self {
        let rules = Rules::parse("invented", &text, &Settings::default(), &Budget::new());
        let rules = Arc::new(rules.unwrap_or_else(|error| panic!("{text}\n{error}")));
        let (game, plain, threads) = (rules.clone().into(), Plain::new(&rules), rng.usize(1..=3));
        Self { rules, openings, rng, game, plain, compared: 0, threads, history: Vec::new() }
    }

    /// Work that outlasts its budget is left out of the comparison.
    pub fn budget(&self, milliseconds: u64) -> Budget {
        Budget::new().with_threads(self.threads).with_time(Duration::from_millis(milliseconds))
    }

    pub fn note(&mut self, request: impl Into<String>) {
        self.history.push(request.into());
    }

    /// Nothing, or now and then the second side as a question's last argument.
    pub fn side(&mut self) -> &'static str {
        if !self.rules.sides.is_empty() && self.rng.bool() { ", right" } else { "" }
    }

    /// One of the openings, or now and then a sum of small ones. `None` if it is not a position.
    pub fn opening(&mut self) -> Option<State> {
        let parts = if self.rules.allow_sums().is_ok() && self.rng.u8(..5) == 0 { 2 } else { 1 };
        let words = match self.openings.clone() {
            Openings::Written(arguments) => Vec::from_iter((!arguments.is_empty()).then_some(arguments)),
            Openings::Numbers(ends) => (0..parts)
                .map(|_| ends.iter().map(|end| self.rng.i64(0..=end / (parts * parts))).join(", "))
                .collect(),
        };
        let first = self.side().strip_prefix(", ");
        self.game.state(&words.iter().map(String::as_str).collect_vec(), first, &Budget::new()).ok()
    }

    /// A state as the arguments of a question.
    pub fn arguments(&self, state: &State) -> String {
        format!("{}{}", state.position, if state.turn == 1 { ", right" } else { "" })
    }

    /// One of the measures that the rules allow.
    pub fn measure(&mut self) -> Measure {
        let is_allowed = |measure: &Measure| match measure {
            Measure::Outcome => true,
            Measure::Grundy => self.rules.allow_grundy().is_ok(),
            Measure::Depth => !self.rules.is_scoring(),
            Measure::Score => self.rules.is_scoring(),
        };
        self.rng.choice(Measure::ALL.into_iter().filter(is_allowed).collect_vec()).unwrap()
    }

    /// Compares the value of an expression. False if the plain search has none.
    pub fn agree_on(&mut self, expression: &str) -> bool {
        let expected = self.plain.eval(expression, &self.budget(200));
        if !is_settled(&expected) {
            return false;
        }
        self.note(format!("eval {expression}"));
        let found = self.game.eval(expression, &self.budget(2_000));
        match (&found, &expected) {
            (Ok(found), Ok(expected)) => assert_eq!(found, expected),
            _ if !is_settled(&found) => return false,
            (Err(_), Err(_)) => {}
            // These two depend on every state, so no method may miss an error.
            (Ok(_), Err(_)) if expression.starts_with("grundy") || expression.starts_with("score") => {
                panic!("{found:?} is not {expected:?}")
            }
            _ => assert!(!self.plain.is_faultless(&self.budget(500)), "{found:?} is not {expected:?}"),
        }
        self.compared += 1;
        expected.is_ok()
    }

    /// Compares two answers, if there are two.
    #[track_caller]
    pub fn agree<T: PartialEq + std::fmt::Debug>(&mut self, found: Result<T>, expected: Result<T>) {
        if let (Ok(found), Ok(expected)) = (found, expected) {
            assert_eq!(found, expected);
            self.compared += 1;
        }
    }
}

/// Whether this is an answer or a fault in the input, and not a limit.
fn is_settled<T>(result: &Result<T>) -> bool {
    result.as_ref().err().is_none_or(bouton::Error::is_input)
}

impl Drop for Trial {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let (rules, history) = (self.rules.span.text(), self.history.join("\n"));
            eprintln!("The rules:\n{rules}\nAsked on {} threads:\n{history}", self.threads);
        }
    }
}
