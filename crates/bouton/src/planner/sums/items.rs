//! Writes the rules of one item of a list, if each move plays in one item and leaves the others as they are.

use bouton_rules::{
    Builtin, Clause, Expr, FieldKind, MoveLine, Node, Operator, Pattern, Place, Relation, Rules, Slot, Value,
};
use itertools::Itertools;

use super::writer::{Reading, Rewritten, STEM, Writer, clause};

/// A move may clear the list of numbers below a constant, which is at most this.
const MOST_DROPPED: i64 = 16;
/// Names can double a list again and again, so the items that a move spells out are limited.
const MOST_NEW: usize = 64;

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

pub fn rules_of_one(rules: &Rules, sample: &Value) -> Option<Rewritten> {
    use FieldKind::*;
    let allowed: &[_] = if rules.fields[0].kind == List { &[Natural, List, Set] } else { &[Int, IntList] };
    let kind = |field| allowed.iter().copied().find(|kind| kind.fits(field));
    let kinds: Vec<_> = sample.fields().iter().map(kind).collect::<Option<_>>()?;
    let (mut writer, mut least_kept) = (Writer::new(rules, vec![None], &kinds)?, 0);
    let item = &format!("({})", (0..kinds.len()).map(|index| format!("{STEM}{index}")).join(", "));
    for line in &rules.moves {
        let mut reader =
            Reader { rules, writer: &writer, line, item, index: None, edits: Vec::new(), least_kept };
        let text = reader.line()?;
        least_kept = reader.least_kept;
        writer.lines.push(text);
    }
    (least_kept == 0 || kinds == [Natural]).then(|| writer.finish(least_kept))
}

/// A list that a move builds, in any order.
#[derive(Clone, Default)]
struct Edit {
    /// How often it holds the items before the chosen one, and those after it.
    others: [u8; 2],
    /// Its new items: each the text of one, or with `true` of a list of them.
    new: Vec<(String, bool)>,
}

struct Reader<'a> {
    rules: &'a Rules,
    writer: &'a Writer,
    line: &'a MoveLine,
    /// The text that stands for the chosen item.
    item: &'a str,
    /// The name that runs through the indexes of the list.
    index: Option<Slot>,
    /// The names that `with` gives to lists that hold other items.
    edits: Vec<(Slot, Edit)>,
    least_kept: i64,
}

fn number(expr: &Expr) -> Option<i64> {
    if let Node::Const(value) = &expr.node { value.to_i64() } else { None }
}

impl Reader<'_> {
    fn line(&mut self) -> Option<String> {
        let mut text = String::from("move");
        for own in &self.line.clauses {
            match (own, self.local(own.expr())) {
                (_, Some(local)) => text += &clause(self.line, own, &local)?,
                (Clause::With(Pattern::Name(slot), list), None) => {
                    let edit = self.edit(list)?;
                    self.edits.push((*slot, edit));
                }
                (Clause::For(Pattern::Name(slot), range), None)
                    if self.index.is_none() && self.is_indexes(range) =>
                {
                    self.index = Some(*slot);
                }
                _ => return None,
            }
        }
        Some(format!("{text} -> {}", self.target(&self.line.target)?))
    }

    /// What an expression comes to, seen through `let` lines without arguments.
    fn meaning<'e>(&'e self, expr: &'e Expr) -> &'e Node {
        match &expr.node {
            Node::Call(function, arguments)
                if arguments.is_empty() && !self.rules.functions[*function].recursive =>
            {
                self.meaning(&self.rules.functions[*function].body.expr)
            }
            node => node,
        }
    }

    /// Whether it is `0..len(list) - 1`.
    fn is_indexes(&self, range: &Expr) -> bool {
        let Node::Range(low, Some(high)) = self.meaning(range) else { return false };
        let Node::Arithmetic(Operator::Subtract, length, one) = self.meaning(high) else { return false };
        let Node::Builtin(Builtin::Len, list) = self.meaning(length) else { return false };
        (number(low), number(one)) == (Some(0), Some(1)) && matches!(list[0].node, Node::Field(_))
    }

    fn is_index(&self, expr: &Expr) -> bool {
        matches!(expr.node, Node::Local(slot) if Some(slot) == self.index)
    }

    fn is_after_index(&self, place: &Place) -> bool {
        let Node::Arithmetic(Operator::Add, left, right) = &place.offset.node else { return false };
        self.is_index(left) && number(right) == Some(1) || number(left) == Some(1) && self.is_index(right)
    }

    /// The text of an expression, in brackets, if all that it reads of the list and its index is the chosen item.
    fn local(&self, expr: &Expr) -> Option<String> {
        self.writer.text(expr, |inner| match &inner.node {
            Node::Index(list, at) if matches!(list.node, Node::Field(_)) && self.is_index(&at.offset) => {
                Reading::Replaced(self.item.into())
            }
            Node::Local(slot) if self.is_index(inner) || self.edits.iter().any(|edit| edit.0 == *slot) => {
                Reading::Outside
            }
            _ => Reading::AsWritten,
        })
    }

    fn target(&mut self, target: &Expr) -> Option<String> {
        if let Node::If(condition, yes, no) = &target.node {
            return Some(format!(
                "(if {} then {} else {})",
                self.local(condition)?,
                self.target(yes)?,
                self.target(no)?
            ));
        }
        let new = self.edit(target).filter(|edit| edit.others == [1, 1])?.new;
        let as_list =
            |(text, is_list): &(String, bool)| if *is_list { text.clone() } else { format!("[{text}]") };
        Some(match new.iter().any(|(_, is_list)| *is_list) || new.is_empty() {
            true => format!("parts({})", new.iter().map(as_list).join(" + ")),
            false => format!("({})", new.iter().map(|(text, _)| text).join(" & ")),
        })
    }

    fn edit(&mut self, list: &Expr) -> Option<Edit> {
        let is_list = |expr: &Expr| matches!(expr.node, Node::Field(_));
        let of = |others, new| Some(Edit { others, new });
        match &list.node {
            Node::List(items) if !items.iter().any(|item| matches!(item.node, Node::Range(..))) => {
                of([0, 0], items.iter().map(|item| Some((self.local(item)?, false))).collect::<Option<_>>()?)
            }
            _ if let Some(text) = self.local(list) => of([0, 0], vec![(text, true)]),
            Node::Local(slot) => self.edits.iter().find(|edit| edit.0 == *slot).map(|edit| edit.1.clone()),
            Node::Slice(list, from, Some(to)) if is_list(list) && self.is_index(&to.offset) => {
                of([1, 0], Vec::new())
                    .filter(|_| from.as_ref().is_none_or(|from| number(&from.offset) == Some(0)))
            }
            Node::Slice(list, Some(from), None) if is_list(list) && self.is_after_index(from) => {
                of([0, 1], Vec::new())
            }
            Node::Builtin(Builtin::Updated, given) if is_list(&given[0]) && self.is_index(&given[1]) => {
                of([1, 1], vec![(self.local(&given[2])?, false)])
            }
            Node::Builtin(Builtin::Sorted | Builtin::Reversed | Builtin::List, given) => self.edit(&given[0]),
            Node::Arithmetic(Operator::Add, left, right) => {
                let (left, right) = (self.edit(left)?, self.edit(right)?);
                let others = [0, 1].map(|side| left.others[side].saturating_add(right.others[side]));
                of(others, [left.new, right.new].concat()).filter(|edit| edit.new.len() <= MOST_NEW)
            }
            Node::Comprehension(item, clauses) => self.filtered(item, clauses),
            _ => None,
        }
    }

    /// `[h for h in EDIT if h > 0]` and the like.
    fn filtered(&mut self, item: &Expr, clauses: &[Clause]) -> Option<Edit> {
        let [Clause::For(Pattern::Name(name), list), Clause::If(condition)] = clauses else { return None };
        let Node::Compare(left, links) = &condition.node else { return None };
        let is_name = |expr: &Expr| matches!(expr.node, Node::Local(slot) if slot == *name);
        let (least_kept, drops_negatives) = match &links[..] {
            [(Relation::Greater, bound)] => (number(bound)?.checked_add(1)?, true),
            [(Relation::AtLeast, bound)] => (number(bound)?, true),
            [(Relation::NotEqual, zero)] if number(zero) == Some(0) => (1, false),
            _ => return None,
        };
        if !(is_name(item) && is_name(left) && (1..=MOST_DROPPED).contains(&least_kept)) {
            return None;
        }
        self.least_kept = self.least_kept.max(least_kept);
        let mut edit = self.edit(list)?;
        // A negative number that is dropped does not make the move illegal, and 0 is as good as nothing.
        for (text, is_list) in edit.new.iter_mut().filter(|_| drops_negatives) {
            *text = match is_list {
                true => format!("[max({STEM}, 0) for {STEM} in {text}]"),
                false => format!("max({text}, 0)"),
            };
        }
        Some(edit)
    }
}
