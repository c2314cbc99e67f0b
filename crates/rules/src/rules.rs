//! A game's rules, as read from its text with the params filled in.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use crate::{Clause, Error, Expr, Notation, Outcome, Reads, Result, Slot, Span, Value};

/// What a user may change without editing the rules.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub params: Vec<(String, Override)>,
    pub misere: bool,
}

/// A new value for a param.
#[derive(Clone, Debug)]
pub enum Override {
    /// As typed after `name=`.
    Text(String),
    Value(Value),
}

impl std::fmt::Display for Override {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Value(value) => value.fmt(f),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rules {
    /// The whole text. Its source has the file's name.
    pub span: Span,
    pub params: Vec<Param>,
    /// Each calls only itself and those before it.
    pub functions: Vec<Function>,
    /// Empty only in [`Rules::none`].
    pub fields: Vec<Field>,
    pub unordered: bool,
    /// The `where` condition.
    pub condition: Option<Body>,
    /// The `start` lines by their count of names, which take the first slots.
    pub starts: BTreeMap<usize, Body>,
    pub moves: Vec<MoveLine>,
    /// In order: the first that matches counts.
    pub endings: Vec<Reach>,
    /// Both [`Value::Side`]s, or none.
    pub sides: Vec<Value>,
    /// By a `misere` line or by the settings.
    pub misere: bool,
    /// A `pick` game also has the fields, start, moves and endings that it stands for.
    pub pick: Option<Pick>,
    pub notation: Option<Notation>,
    pub(crate) traits: Traits,
    pub(crate) names: crate::resolve::Names,
}

/// What some `move` line does. It is asked at every move, so it is noted as the lines are read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    scores: bool,
    repeats: bool,
    splits: bool,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub value: Value,
    /// The value came from the settings.
    pub overridden: bool,
}

/// An expression with the names of its local slots.
#[derive(Clone, Debug)]
pub struct Body {
    pub expr: Expr,
    pub locals: Vec<String>,
}

/// A `let` line. Its copies share what it has worked out, so one that is pure may be changed only in its wording.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The arguments take the first slots of the body.
    pub arity: usize,
    pub body: Body,
    pub reads: Reads,
    pub recursive: bool,
    /// The value, if it is pure and has no arguments.
    pub(crate) constant: Arc<OnceLock<Value>>,
    /// The values so far, if it is pure and recursive.
    pub(crate) memo: Arc<Mutex<FxHashMap<Vec<Value>, Value>>>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Natural,
    Int,
    List,
    IntList,
    Set,
}

impl FieldKind {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Natural | Self::Int)
    }

    /// Whether the value is of this kind, whatever its sign.
    pub fn fits(self, value: &Value) -> bool {
        match self {
            Self::Natural | Self::Int => matches!(value, Value::Int(_)),
            Self::List | Self::IntList => matches!(value, Value::List(_)) && value.has_only_numbers(),
            Self::Set => matches!(value, Value::Set(_)) && value.has_only_numbers(),
        }
    }
}

/// A `move` line. All its expressions share one set of local slots.
#[derive(Clone, Debug)]
pub struct MoveLine {
    pub label: Option<Vec<LabelPiece>>,
    pub clauses: Vec<Clause>,
    /// Where the move leads. It is illegal if that, sorted if `unordered`, is not a position.
    pub target: Expr,
    /// The `scoring` expression, evaluated for legal moves only.
    pub points: Option<Expr>,
    /// When the mover moves again, evaluated for legal moves only. A move to a `reach` ending never does.
    pub again: Option<Expr>,
    pub locals: Vec<String>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum LabelPiece {
    Text(String),
    Value(Expr),
}

/// A `reach` line.
#[derive(Clone, Debug)]
pub struct Reach {
    pub condition: Body,
    pub ending: Ending,
}

/// What `reach … to` says of the player who moved there, or which side has won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Win,
    Lose,
    Draw,
    Side(u8),
}

/// The `pick` and `goal` lines.
#[derive(Clone, Debug)]
pub struct Pick {
    /// Ascending.
    pub items: Vec<Value>,
    /// Each goal once, as ascending indexes into `items`. One may be empty.
    pub goals: Vec<Vec<usize>>,
}

/// An expression whose free names stand for all natural numbers.
#[derive(Clone, Debug)]
pub struct Claim {
    pub body: Body,
    /// The slots of the free names, in the alphabetical order of the names.
    pub free: Vec<Slot>,
}

impl Rules {
    pub(crate) fn add_move(&mut self, line: MoveLine) {
        let splits = |expr: &Expr| expr.reads(self).parts;
        self.traits.splits |= splits(&line.target) || line.clauses.iter().map(Clause::expr).any(splits);
        self.traits.scores |= line.points.is_some();
        self.traits.repeats |= line.again.is_some();
        self.moves.push(line);
    }

    /// Whether play is for points.
    pub fn is_scoring(&self) -> bool {
        self.traits.scores
    }

    /// Whether some move lets the mover move again. A method that assumes alternate turns must decline such a game.
    pub fn has_again(&self) -> bool {
        self.traits.repeats
    }

    /// Whether a move may leave a sum.
    pub fn splits(&self) -> bool {
        self.traits.splits
    }

    /// The result for a player who has no legal move, in a game that is not for points.
    pub fn stuck(&self) -> Outcome {
        Outcome::Loses.opposite_if(self.misere)
    }

    /// The result for the player to move at an ending, with `misere` applied.
    pub fn outcome_at(&self, ending: Ending, turn: u8) -> Outcome {
        let outcome = match ending {
            Ending::Win => Outcome::Loses,
            Ending::Lose => Outcome::Wins,
            Ending::Draw => Outcome::Draws,
            Ending::Side(winner) => Outcome::Loses.opposite_if(winner == turn),
        };
        outcome.opposite_if(self.misere)
    }

    /// The keyword that rules out sums, if one does.
    fn unsummable(&self) -> Option<&'static str> {
        [
            (self.pick.is_some(), "pick"),
            (!self.endings.is_empty(), "reach"),
            (self.is_scoring(), "scoring"),
            (self.has_again(), "again"),
        ]
        .into_iter()
        .find_map(|(present, word)| present.then_some(word))
    }

    /// Refuses a game that cannot be split or summed.
    pub fn allow_sums(&self) -> Result<()> {
        self.unsummable().map_or(Ok(()), |word| {
            let error = Error::input(format!("a game with `{word}` cannot be split or summed"));
            Err(match word {
                "reach" => error.with_help(
                    "if making a certain part wins, forbid the moves that let the other player make it, and drop `reach`",
                ),
                _ => error,
            })
        })
    }

    /// Refuses a game that has no Grundy values. One that passes still has none where play can loop.
    pub fn allow_grundy(&self) -> Result<()> {
        let word = self.unsummable().or((!self.sides.is_empty()).then_some("sides"));
        word.map_or(Ok(()), |word| Err(Error::input(format!("a game with `{word}` has no Grundy values"))))
    }

    /// Whether a sum's value is the xor of its parts' Grundy values, wherever play cannot loop.
    pub fn obeys_sprague_grundy(&self) -> bool {
        !self.misere && self.sides.is_empty() && self.unsummable().is_none()
    }

    /// The index of the side with this name.
    pub fn side(&self, name: &str) -> Result<u8> {
        let names: Vec<String> = self.sides.iter().map(Value::to_string).collect();
        match names.iter().position(|side| side == name) {
            Some(index) => Ok(index as u8),
            None if names.is_empty() => {
                Err(Error::input(format!("`{name}` is not a side: this game has no `sides` line")))
            }
            None => Err(Error::input(format!("`{name}` is not a side"))
                .with_help(format!("the sides are {}", names.join(" and ")))),
        }
    }

    /// A position as users type it, in the game's notation where it fits.
    pub fn show(&self, position: &Value) -> String {
        match &self.notation {
            Some(notation) if !position.parts().is_empty() => {
                let show = |part: &Value| notation.show(part).unwrap_or_else(|| part.to_string());
                position.parts().iter().map(show).collect::<Vec<_>>().join(" & ")
            }
            _ => position.to_string(),
        }
    }

    /// The fields as a position is written: `n`, `(a, b)`, `row: list`.
    pub fn field_names(&self) -> String {
        let written = |field: &Field| {
            let kind = match field.kind {
                FieldKind::Natural | FieldKind::Int => "",
                FieldKind::List | FieldKind::IntList => ": list",
                FieldKind::Set => ": set",
            };
            format!("{}{kind}", field.name)
        };
        let names = self.fields.iter().map(written).collect::<Vec<_>>().join(", ");
        if self.fields.len() == 1 { names } else { format!("({names})") }
    }
}
