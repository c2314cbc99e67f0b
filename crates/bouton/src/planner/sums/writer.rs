//! Copies pieces of a game's text into the rules of one of its parts.

use bouton_rules::{Builtin, Clause, Expr, FieldKind, MoveLine, Node, Pattern, Rules};
use itertools::Itertools;

/// The part's fields are named by this and a number.
pub const STEM: &str = "part_field_";

pub struct Rewritten {
    pub text: String,
    /// Moves drop smaller numbers from a list. The rules stand for its items only if those have no moves.
    pub least_kept: i64,
}

/// What to write for an expression.
pub enum Reading {
    AsWritten,
    Replaced(String),
    /// The part cannot know it.
    Outside,
}

pub struct Writer {
    /// What stands for each field, if the part knows it.
    fields: Vec<Option<String>>,
    /// Whether the part knows all that each function reads.
    functions: Vec<bool>,
    pub lines: Vec<String>,
}

impl Writer {
    /// Writes all but the moves, for a part whose fields are of these kinds.
    pub fn new(rules: &Rules, fields: Vec<Option<String>>, kinds: &[FieldKind]) -> Option<Self> {
        // The lines change their order and gain calls, so no name may mean two things.
        let hides = |name: &str| name == "phi" || name.parse::<Builtin>().is_ok();
        let mut names = rules
            .functions
            .iter()
            .map(|function| &function.name)
            .chain(rules.params.iter().map(|param| &param.name));
        if names.any(|name| hides(name)) || rules.span.text().contains(STEM) {
            return None;
        }
        let params = rules.params.iter().map(|param| format!("let {} = {}", param.name, param.value));
        let declared = kinds.iter().enumerate().map(|(index, kind)| match kind {
            FieldKind::Natural => format!("{STEM}{index}"),
            FieldKind::Int => format!("{STEM}{index}: int"),
            FieldKind::List => format!("{STEM}{index}: list"),
            FieldKind::IntList => format!("{STEM}{index}: int list"),
            FieldKind::Set => format!("{STEM}{index}: set"),
        });
        let sides = (!rules.sides.is_empty()).then(|| format!("sides {}", rules.sides.iter().join(", ")));
        let lines = sides
            .into_iter()
            .chain(params)
            .chain([format!("position {}", { declared }.join(", "))])
            .collect();
        let mut writer = Self { fields, functions: Vec::new(), lines };
        for function in &rules.functions {
            let body = writer
                .text(&function.body.expr, |_| Reading::AsWritten)
                .filter(|_| !function.reads.questions);
            let arguments = function.body.locals[..function.arity].join(", ");
            let head = if function.arity == 0 { String::new() } else { format!("({arguments})") };
            writer.functions.push(body.is_some());
            writer.lines.extend(body.map(|body| format!("let {}{head} = {body}", function.name)));
        }
        Some(writer)
    }

    /// The text of an expression in brackets, if the part knows all that it reads.
    pub fn text(&self, expr: &Expr, reading: impl Fn(&Expr) -> Reading) -> Option<String> {
        let (mut pending, mut replacements) = (vec![expr], Vec::new());
        while let Some(inner) = pending.pop() {
            match (reading(inner), &inner.node) {
                (Reading::Replaced(text), _) => replacements.push((&inner.span.range, text)),
                (Reading::Outside, _) => return None,
                (_, Node::Field(field)) => {
                    replacements.push((&inner.span.range, self.fields[*field].clone()?))
                }
                (_, Node::Call(function, _)) if self.functions.get(*function) == Some(&false) => return None,
                _ => pending.extend(inner.children()),
            }
        }
        let (source, mut text, mut at) = (&expr.span.source.text, String::from("("), expr.span.range.start);
        for (range, replacement) in replacements.into_iter().sorted_by_key(|(range, _)| range.start) {
            text.extend([source.get(at..range.start)?, &replacement]);
            at = range.end;
        }
        text.extend([source.get(at..expr.span.range.end)?, ")"]);
        Some(text)
    }

    pub fn finish(self, least_kept: i64) -> Rewritten {
        Rewritten { text: self.lines.join("\n"), least_kept }
    }
}

/// A clause of this line, given the text of its expression.
pub fn clause(line: &MoveLine, clause: &Clause, text: &str) -> Option<String> {
    Some(match clause {
        Clause::If(_) => format!(" if {text}"),
        Clause::For(names, _) => format!(" for {} in {text}", pattern(line, names)?),
        Clause::With(names, _) => format!(" with {} = {text}", pattern(line, names)?),
    })
}

fn pattern(line: &MoveLine, names: &Pattern) -> Option<String> {
    match names {
        Pattern::Name(slot) => Some(line.locals[*slot].clone()),
        Pattern::Tuple(names) if names.len() > 1 => {
            let names: Vec<_> = names.iter().map(|name| pattern(line, name)).collect::<Option<_>>()?;
            Some(format!("({})", names.join(", ")))
        }
        Pattern::Tuple(_) => None,
    }
}
