//! Writes the rules of one item of a list, if each move plays in one item and leaves the others as they are.

use bouton_rules::{Builtin, Clause, Connective, Expr, FieldKind, MoveLine, Node, Pattern, Rules, Value};
use itertools::Itertools;

use super::edits::{Edit, Scope};
use super::ending::{End, When};
use super::writer::{Reading, Rewritten, STEM, Source, Writer, clause};

/// The emptiest value of the items' kind, if they are all of one.
pub fn sample(items: &[Value]) -> Option<Value> {
    let emptied = |field: &Value| match field {
        Value::Int(_) => Some(Value::from(0)),
        Value::List(_) => Some(Value::list([])),
        Value::Set(_) => Some(Value::set([])),
        _ => None,
    };
    let sample = |item: &Value| match item {
        Value::Tuple(fields) if fields.len() > 1 => {
            fields.iter().map(emptied).collect::<Option<Vec<_>>>().map(Value::tuple)
        }
        _ => emptied(item),
    };
    items.iter().map(sample).all_equal_value().ok()?
}

pub fn rules_of_one(rules: &Rules, end: Option<End>, sample: &Value) -> Option<Rewritten> {
    use FieldKind::*;
    let allowed: &[_] = if rules.fields[0].kind == List { &[Natural, List, Set] } else { &[Int, IntList] };
    let kind = |field| allowed.iter().copied().find(|kind| kind.fits(field));
    let kinds: Vec<_> = sample.fields().iter().map(kind).collect::<Option<_>>()?;
    let mut writer = Writer::new(rules, vec![None], &kinds)?;
    let item = &format!("({})", (0..kinds.len()).map(|index| format!("{STEM}{index}")).join(", "));
    let mut edits = Vec::new();
    for (index, line) in rules.moves.iter().enumerate() {
        let (text, source) = line_of_one(index, line, Scope::new(rules, &writer, item, line), &mut edits)?;
        writer.add_move(rules, source, &text)?;
    }
    let least_kept = edits.iter().map(|edit| edit.may_drop_below).max()?;
    let all_drop = edits.iter().all(|edit| edit.drops_below == least_kept);
    if let Some(condition) = &rules.condition {
        let text = condition_of_one(&condition.expr, &writer, item).filter(|_| all_drop)?;
        writer.require(&if least_kept > 0 { format!("{item} < {least_kept} or {text}") } else { text });
    }
    let ends_as_its_parts = end.is_none_or(|End { when, is_loss }| match when {
        When::Zero(_) => kinds == [Natural],
        When::LargestIsZero => {
            kinds == [Natural]
                && least_kept == 0
                && edits.iter().all(|edit| edit.new.iter().any(|new| !new.is_list))
        }
        When::Empty => !is_loss || all_drop && least_kept > 0,
    });
    (ends_as_its_parts && (least_kept == 0 || kinds == [Natural])).then(|| writer.finish(least_kept))
}

/// A `where` that is about each item alone.
fn condition_of_one(condition: &Expr, writer: &Writer, item: &str) -> Option<String> {
    match &condition.node {
        Node::Logic(Connective::And, left, right) => Some(format!(
            "{} and {}",
            condition_of_one(left, writer, item)?,
            condition_of_one(right, writer, item)?
        )),
        Node::Builtin(Builtin::All, items) => {
            let [Expr { node: Node::Comprehension(test, clauses), .. }] = &items[..] else { return None };
            let [Clause::For(names, Expr { node: Node::Field(_), .. })] = &clauses[..] else { return None };
            let field = |slot| match names {
                Pattern::Name(name) => (*name == slot).then(|| item.into()),
                Pattern::Tuple(names) => {
                    let index =
                        names.iter().position(|name| matches!(name, Pattern::Name(name) if *name == slot));
                    index
                        .filter(|_| item.split(',').count() == names.len())
                        .map(|index| format!("{STEM}{index}"))
                }
            };
            writer.text(test, |inner| match inner.node {
                Node::Local(slot) if names.slots().contains(&slot) => {
                    field(slot).map_or(Reading::Outside, Reading::Replaced)
                }
                _ => Reading::AsWritten,
            })
        }
        _ => None,
    }
}

/// The clauses and the target of a line, and the edits that it may make.
fn line_of_one(
    index: usize,
    line: &MoveLine,
    mut scope: Scope,
    edits: &mut Vec<Edit>,
) -> Option<(String, Source)> {
    let (mut text, mut source) = (String::new(), Source::of(index));
    for own in &line.clauses {
        match (own, scope.local(own.expr())) {
            (_, Some(local)) => text += &clause(line, own, &local, &mut source)?,
            (Clause::With(Pattern::Name(slot), value), None) => scope.name(*slot, value)?,
            (Clause::For(Pattern::Name(slot), range), None) if source.index.is_none() => {
                source.index = Some((*slot, scope.choose(*slot, range)?));
            }
            _ => return None,
        }
    }
    Some((format!("{text} -> {}", target(&line.target, &scope, edits)?), source))
}

fn target(list: &Expr, scope: &Scope, edits: &mut Vec<Edit>) -> Option<String> {
    if let Node::If(condition, yes, no) = &list.node {
        let (condition, yes, no) =
            (scope.local(condition)?, target(yes, scope, edits)?, target(no, scope, edits)?);
        return Some(format!("(if {condition} then {yes} else {no})"));
    }
    let edit = scope.edit(list).filter(|edit| edit.others == [1, 1])?;
    let text = match edit.new.iter().any(|new| new.is_list) || edit.new.is_empty() {
        true => {
            let mut lists = edit
                .new
                .iter()
                .map(|new| if new.is_list { new.text.clone() } else { format!("[{}]", new.text) });
            format!("parts({})", lists.join(" + "))
        }
        false => format!("({})", edit.new.iter().map(|new| &new.text).join(" & ")),
    };
    edits.push(edit);
    Some(text)
}
