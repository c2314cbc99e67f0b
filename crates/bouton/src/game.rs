//! The entry point: a game's rules, with all that has been learnt about it.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Error, Evaluator, FieldKind, Int, Oracle, Outcome, Question, Result, Rules, Settings, State, Value,
};
use bouton_solve::{Census, Measure, Solver};
use itertools::Itertools;

use crate::BuiltIn;
use crate::planner::Planner;
use crate::proofs::Theorems;

pub struct Game {
    pub(crate) rules: Arc<Rules>,
    pub(crate) planner: Planner,
    pub(crate) theorems: Theorems,
    /// The fewest binary digits of a position at which `solve` has waited in vain for a Grundy value.
    pub(crate) bits_without_grundy: usize,
}

impl Game {
    /// Reads rules. `name` is what errors call the text, such as its file's path.
    pub fn new(name: &str, text: &str, settings: &Settings, budget: &Budget) -> Result<Self> {
        Rules::parse(name, text, settings, budget).map(Self::from)
    }

    /// A built-in game, by its name or by an octal or hexadecimal code.
    pub fn built_in(name: &str, settings: &Settings, budget: &Budget) -> Result<Self> {
        let BuiltIn { name: own_name, rules, params, .. } = BuiltIn::find(name)?;
        let name = if params.is_empty() { own_name } else { name };
        let params = params.into_iter().chain(settings.params.iter().cloned()).collect();
        Self::new(name, rules, &Settings { params, misere: settings.misere }, budget)
    }

    /// No game, for expressions and claims about numbers alone.
    pub fn none() -> Self {
        Rules::none().into()
    }

    /// The name of its file, without the folder and the `.game`.
    pub fn name(&self) -> &str {
        let path = &self.rules.span.source.name;
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        file.strip_suffix(".game").unwrap_or(file)
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The value of an expression, which may ask questions about the game.
    pub fn eval(&mut self, expression: &str, budget: &Budget) -> Result<Value> {
        let body = self.rules.expression(expression, &[])?;
        Evaluator::new(&self.rules, budget).with_oracle(&mut self.planner).evaluate(&body, &[])
    }

    /// The state that typed words name: one position each, and several are a sum. With none, the game's `start`.
    /// `first` names the side to move.
    pub fn state(&mut self, words: &[&str], first: Option<&str>, budget: &Budget) -> Result<State> {
        // A shell splits `3, 5` and `(3, 5)` at the space, and `3 & 4` reads as one word too.
        let mut positions: Vec<String> = Vec::new();
        for word in words.iter().map(|word| word.trim()) {
            match positions.last_mut() {
                Some(last) if last.ends_with([',', '&']) || word.starts_with([',', '&']) || is_open(last) => {
                    last.extend([" ", word])
                }
                _ => positions.push(word.into()),
            }
        }
        let parts =
            positions.iter().map(|text| self.typed_value(text, budget)).collect::<Result<Vec<_>>>()?;
        let (count, starts) = (parts.len(), &self.rules.starts);
        let are_fields = count > 1 && (count == self.rules.fields.len() || starts.contains_key(&count));
        if are_fields
            && self.rules.fields.len() > 1
            && !starts.contains_key(&1)
            && parts.iter().all(|part| part.int().is_ok())
        {
            return Err(Error::input(format!(
                "several words are a sum, and a position is {}",
                self.rules.field_names()
            ))
            .with_help(format!("for one position, write `{}`", positions.join(","))));
        }
        let mut arguments = if parts.is_empty() {
            vec![]
        } else {
            vec![self.bare_collection(&parts).unwrap_or_else(|| Value::sum(parts))]
        };
        if let Some(side) = first {
            arguments.push(self.rules.sides[usize::from(self.rules.side(side)?)].clone());
        }
        self.state_of(&arguments, budget)
    }

    /// Bare numbers as one list or set, as a contest's input has them, where they could name no other position.
    fn bare_collection(&self, typed: &[Value]) -> Option<Value> {
        let ([field], true) = (&self.rules.fields[..], self.rules.starts.keys().all(|&names| names == 0))
        else {
            return None;
        };
        let numbers = if let [one] = typed { one.fields() } else { typed };
        numbers.iter().all(|number| number.int().is_ok()).then_some(())?;
        match field.kind {
            FieldKind::List | FieldKind::IntList => Some(Value::list(numbers.iter().cloned())),
            FieldKind::Set => numbers.iter().all_unique().then(|| Value::set(numbers.iter().cloned())),
            FieldKind::Natural | FieldKind::Int => None,
        }
    }

    fn typed_value(&mut self, text: &str, budget: &Budget) -> Result<Value> {
        let is_row = matches!(&self.rules.fields[..], [field] if !field.kind.is_number());
        if is_row && text.len() > 1 && text.starts_with('0') && text.chars().all(|c| c.is_ascii_digit()) {
            return Err(Error::input(format!("`{text}` could be one number or a row of digits"))
                .with_help(format!("write a row as `{}`", text.chars().join(","))));
        }
        let Some(notation) = &self.rules.notation else { return self.eval(text, budget) };
        let written: Option<Vec<Value>> = text.split('&').map(|part| notation.read(part.trim())).collect();
        let example = notation.show(&Value::from_fields(self.rules.fields.iter().map(|_| Value::from(0))));
        written.map(Value::sum).map_or_else(|| self.eval(text, budget), Ok).map_err(|error| match example {
            Some(example) if error.is_input() && text.chars().all(char::is_alphanumeric) => Error::input(
                format!("`{text}` is not a position in this game's notation"),
            )
            .with_help(format!("write one like `{example}`, or the numbers {}", self.rules.field_names())),
            _ => error,
        })
    }

    /// The state that the arguments of a question name, as in `wins(3, 5)`.
    pub fn state_of(&self, arguments: &[Value], budget: &Budget) -> Result<State> {
        Evaluator::new(&self.rules, budget).state(arguments)
    }

    /// The answer to one of the language's questions.
    pub fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        self.planner.ask(question, state, budget)
    }

    /// The result of perfect play for the player to move.
    pub fn outcome(&mut self, state: &State, budget: &Budget) -> Result<Outcome> {
        self.planner.outcome(state, budget)
    }

    /// The Grundy value, depth or score, or the outcome as -1, 0 or 1.
    pub fn value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        self.planner.value(measure, state, budget)
    }

    /// Solves every state that play can reach from `start`, and counts them.
    pub fn census(&mut self, start: &State, budget: &Budget) -> Result<Census> {
        self.planner.census(start, budget)
    }

    /// The methods that have given answers so far, each with why it was chosen.
    pub fn methods(&self) -> Vec<String> {
        self.planner.methods()
    }
}

fn is_open(text: &str) -> bool {
    text.matches(['(', '[', '{']).count() > text.matches([')', ']', '}']).count()
}

impl From<Rules> for Game {
    fn from(rules: Rules) -> Self {
        Arc::new(rules).into()
    }
}

/// A game that has learnt nothing yet.
impl From<Arc<Rules>> for Game {
    fn from(rules: Arc<Rules>) -> Self {
        let theorems = Theorems::new(&rules);
        Self {
            planner: Planner::new(&rules, theorems.engine()),
            theorems,
            rules,
            bits_without_grundy: usize::MAX,
        }
    }
}
