//! Copies pieces of a game's text into the rules of one of its parts.

use std::collections::HashSet;

use bouton_rules::{Builtin, Clause, Ending, Expr, FieldKind, MoveLine, Node, Pattern, Rules, Slot, Value};
use itertools::Itertools;

/// The part's fields are named by this and a number.
pub const STEM: &str = "part_field_";

pub struct Rewritten {
    pub text: String,
    /// Moves drop smaller numbers from a list. The rules stand for its items only if those have no moves.
    pub least_kept: i64,
    /// One for each `move` line of the text.
    pub sources: Vec<Source>,
}

/// The line of the whole game that a part's line stands for.
pub struct Source {
    pub line: usize,
    /// The name that runs through the indexes of the list, and its first value.
    pub index: Option<(Slot, i64)>,
    /// The names of the other loops. The part's label lists their values, each after the separator.
    pub loops: Vec<Slot>,
}

impl Source {
    pub const SEPARATOR: char = ';';

    pub fn of(line: usize) -> Self {
        Self { line, index: None, loops: Vec::new() }
    }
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
    /// The names of the params and of the values that `let` defines.
    defined: HashSet<String>,
    pub lines: Vec<String>,
    /// What the `position` line declares, and the conditions of its `where`.
    declared: String,
    conditions: Vec<String>,
    sources: Vec<Source>,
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
        let (lines, declared) = (sides.into_iter().chain(params).collect(), { declared }.join(", "));
        let values =
            rules.functions.iter().filter(|function| function.arity == 0).map(|function| &function.name);
        let defined = values.chain(rules.params.iter().map(|param| &param.name)).cloned().collect();
        let (functions, conditions, sources) = Default::default();
        let mut writer = Self { fields, functions, defined, lines, declared, conditions, sources };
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
        for (range, replacement) in replacements.into_iter().sorted_by_cached_key(|(range, _)| range.start) {
            text.extend([source.get(at..range.start)?, &replacement]);
            at = range.end;
        }
        text.extend([source.get(at..expr.span.range.end)?, ")"]);
        Some(text)
    }

    /// Gives a value to the name that stands for a field.
    pub fn fix(&mut self, field: usize, value: &Value) {
        self.lines.insert(0, format!("let {} = {value}", constant(field)));
    }

    /// Copies the `reach` lines.
    pub fn add_endings(&mut self, rules: &Rules) -> Option<()> {
        for reach in &rules.endings {
            let result = match reach.ending {
                Ending::Win => "win".into(),
                Ending::Lose => "lose".into(),
                Ending::Draw => "draw".into(),
                Ending::Side(side) => rules.sides[usize::from(side)].to_string(),
            };
            let condition = self.text(&reach.condition.expr, |_| Reading::AsWritten)?;
            self.lines.push(format!("reach {condition} to {result}"));
        }
        Some(())
    }

    pub fn require(&mut self, condition: &str) {
        self.conditions.push(format!("({condition})"));
    }

    /// `text` is the clauses and the target. Pieces of it have moved, so it is refused if one name hides another.
    pub fn add_move(&mut self, rules: &Rules, source: Source, text: &str) -> Option<()> {
        let line = &rules.moves[source.line];
        let names = line.clauses.iter().flat_map(Clause::slots).map(|slot| &line.locals[slot]).collect_vec();
        (names.iter().all_unique() && !names.iter().any(|name| self.defined.contains(*name))).then_some(())?;
        let label = source
            .loops
            .iter()
            .map(|&slot| format!("{}{{{}}}", Source::SEPARATOR, line.locals[slot]))
            .join("");
        self.lines.push(format!("move \"{label}\"{text}"));
        self.sources.push(source);
        Some(())
    }

    pub fn finish(mut self, least_kept: i64) -> Rewritten {
        let condition =
            (!self.conditions.is_empty()).then(|| format!(" where {}", self.conditions.join(" and ")));
        self.lines.push(format!("position {}{}", self.declared, condition.unwrap_or_default()));
        Rewritten { text: self.lines.join("\n"), least_kept, sources: self.sources }
    }
}

/// The name of a field that no move changes.
pub fn constant(field: usize) -> String {
    format!("{STEM}constant_{field}")
}

/// A clause of this line, given the text of its expression.
pub fn clause(line: &MoveLine, clause: &Clause, text: &str, source: &mut Source) -> Option<String> {
    if matches!(clause, Clause::For(..)) {
        source.loops.extend(clause.slots());
    }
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
