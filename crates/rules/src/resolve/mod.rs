//! From syntax to [`Rules`]: what each name means, and what may stand where.

mod game;
mod params;
mod pick;
mod scope;

use bouton_budget::Budget;
use rustc_hash::FxHashMap;

use crate::syntax::{Form, Syntax, parse_lines, parse_values};
use crate::{Body, Claim, Error, Node, Result, Rules, Settings, Span};
use scope::{Context, Scope};

/// The names that lines define. Values and functions are named apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    values: FxHashMap<String, Node>,
    functions: FxHashMap<String, usize>,
}

impl Rules {
    /// Reads a game. `name` is what errors call the text, such as its file's name.
    pub fn parse(name: &str, text: &str, settings: &Settings, budget: &Budget) -> Result<Self> {
        let span = Span::whole(name, text);
        let lines = parse_lines(&span)?;
        game::build(Self { span, ..Self::none() }, &lines, settings, budget)
    }

    /// No game at all, for expressions and claims about numbers alone.
    pub fn none() -> Self {
        Self {
            span: Span::whole("", ""),
            params: Vec::new(),
            functions: Vec::new(),
            fields: Vec::new(),
            unordered: false,
            condition: None,
            starts: Default::default(),
            moves: Vec::new(),
            endings: Vec::new(),
            sides: Vec::new(),
            misere: false,
            pick: None,
            notation: None,
            traits: Default::default(),
            names: Names::default(),
        }
    }

    /// Reads an expression that may ask questions. The `arguments` are names for its first slots.
    pub fn expression(&self, text: &str, arguments: &[&str]) -> Result<Body> {
        let mut scope = Scope::new(self, Context::Question);
        for name in arguments {
            scope.bind(name);
        }
        scope.body(&one_value("<expression>", text)?)
    }

    /// Reads a claim.
    pub fn claim(&self, text: &str) -> Result<Claim> {
        let mut scope = Scope::new(self, Context::Claim);
        let expr = scope.expr(&one_value("<claim>", text)?)?;
        let free = scope.free.into_values().collect();
        Ok(Claim { body: Body { expr, locals: scope.locals }, free })
    }
}

/// Commas at the top make a tuple.
fn one_value(name: &str, text: &str) -> Result<Syntax> {
    if text.trim().is_empty() {
        return Err(Error::input(format!("the {} is empty", name.trim_matches(['<', '>']))));
    }
    let span = Span::whole(name, text);
    <[Syntax; 1]>::try_from(parse_values(&span)?)
        .map_or_else(|all| Syntax::new(Form::Tuple, all, span), |[only]| Ok(only))
}
