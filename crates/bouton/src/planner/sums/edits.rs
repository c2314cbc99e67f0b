//! Reads what a move makes of a list, in terms of the one item that it has chosen.

use bouton_rules::{Builtin, Clause, Expr, MoveLine, Node, Operator, Pattern, Place, Relation, Rules, Slot};

use super::ending::{meaning, number, threshold};
use super::writer::{Reading, STEM, Writer};

/// A move may clear the list of numbers below a constant, which is at most this.
const MOST_DROPPED: i64 = 16;
/// Names can double a list again and again, so the items that a move spells out are limited.
const MOST_NEW: usize = 64;
/// Functions are written out where they are called: up to this many calls deep, and of this many nodes each.
const MOST_CALLS: usize = 3;
const MOST_NODES: usize = 64;

/// A list that a move builds, in any order.
#[derive(Clone, Default)]
pub struct Edit {
    /// How often it holds the items before the chosen one, and those after it.
    pub others: [u8; 2],
    pub new: Vec<New>,
    /// Numbers below the first are dropped from all of it, and those below the second from some of it.
    pub drops_below: i64,
    pub may_drop_below: i64,
}

/// The text of a new item, or of a list of them.
#[derive(Clone)]
pub struct New {
    pub text: String,
    pub is_list: bool,
}

/// The index of the chosen item, that of any other, or the length of the list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Chosen,
    Other,
    Length,
}

/// What a name stands for, where the part cannot know it by that name.
#[derive(Clone)]
enum Meaning {
    List,
    /// An anchor plus a constant.
    Index(Anchor, i64),
    Edit(Edit),
    /// An argument that the part can work out.
    Text(String),
}

#[derive(Clone)]
pub struct Scope<'a> {
    rules: &'a Rules,
    writer: &'a Writer,
    /// The text that stands for the chosen item.
    item: &'a str,
    meanings: Vec<(Slot, Meaning)>,
    /// The local names of the line, and of each function that is being written out.
    frames: Vec<&'a [String]>,
}

impl<'a> Scope<'a> {
    pub fn new(rules: &'a Rules, writer: &'a Writer, item: &'a str, line: &'a MoveLine) -> Self {
        Self { rules, writer, item, meanings: Vec::new(), frames: vec![&line.locals] }
    }

    /// Takes in a loop over the list's indexes, and gives the number that it starts at.
    pub fn choose(&mut self, slot: Slot, range: &Expr) -> Option<i64> {
        let first = self.first_index(range)?;
        self.meanings.push((slot, Meaning::Index(Anchor::Chosen, first)));
        Some(first)
    }

    /// Takes in a `with`.
    pub fn name(&mut self, slot: Slot, value: &Expr) -> Option<()> {
        self.meanings.push((slot, self.foreign(value)?));
        Some(())
    }

    /// The text of an expression, in brackets, if all that it reads of the list and its index is the chosen item.
    pub fn local(&self, expr: &Expr) -> Option<String> {
        self.writer.text(expr, |inner| match &inner.node {
            _ if self.is_item(inner, Anchor::Chosen) => Reading::Replaced(self.item.into()),
            _ if let Some(holds) = self.decided(inner) => Reading::Replaced(holds.to_string()),
            Node::Local(slot) => match self.meaning_of(*slot) {
                Some(Meaning::Text(text)) => Reading::Replaced(text.clone()),
                Some(_) => Reading::Outside,
                None => Reading::AsWritten,
            },
            Node::Call(function, arguments)
                if arguments.iter().any(|given| self.is_list(given) || self.index(given).is_some()) =>
            {
                let text = self.called(*function, arguments).and_then(|(scope, body)| scope.local(body));
                text.map_or(Reading::Outside, Reading::Replaced)
            }
            _ => Reading::AsWritten,
        })
    }

    pub fn edit(&self, list: &Expr) -> Option<Edit> {
        let of = |others, new| Some(Edit { others, new, ..Edit::default() });
        let one = |item: &Expr| Some(New { text: self.local(item)?, is_list: false });
        let is_at = |place: &Place, anchor, offset| self.index(&place.offset) == Some((anchor, offset));
        match &list.node {
            Node::List(items) if !items.iter().any(|item| matches!(item.node, Node::Range(..))) => {
                of([0, 0], items.iter().map(one).collect::<Option<_>>()?)
            }
            _ if let Some(text) = self.local(list) => of([0, 0], vec![New { text, is_list: true }]),
            Node::Local(slot) if let Meaning::Edit(edit) = self.meaning_of(*slot)? => Some(edit.clone()),
            Node::Slice(list, from, Some(to)) if self.is_list(list) && is_at(to, Anchor::Chosen, 0) => {
                of([1, 0], Vec::new()).filter(|_| {
                    from.as_ref().is_none_or(|from| number(&from.offset) == Some(0) && !from.from_end)
                })
            }
            Node::Slice(list, Some(from), to) if self.is_list(list) && is_at(from, Anchor::Chosen, 1) => {
                of([0, 1], Vec::new()).filter(|_| to.as_ref().is_none_or(|to| is_at(to, Anchor::Length, 0)))
            }
            Node::Builtin(Builtin::Updated, given)
                if self.is_list(&given[0]) && self.index(&given[1]) == Some((Anchor::Chosen, 0)) =>
            {
                of([1, 1], vec![one(&given[2])?])
            }
            Node::Builtin(Builtin::Sorted | Builtin::Reversed | Builtin::List, given) => self.edit(&given[0]),
            Node::Arithmetic(Operator::Add, left, right) => {
                let (left, right) = (self.edit(left)?, self.edit(right)?);
                let edit = Edit {
                    others: [0, 1].map(|side| left.others[side].saturating_add(right.others[side])),
                    drops_below: left.drops_below.min(right.drops_below),
                    may_drop_below: left.may_drop_below.max(right.may_drop_below),
                    new: [left.new, right.new].concat(),
                };
                (edit.new.len() <= MOST_NEW).then_some(edit)
            }
            Node::Comprehension(item, clauses) => {
                self.by_indexes(item, clauses).or_else(|| self.filtered(item, clauses))
            }
            Node::Call(function, arguments) => {
                self.called(*function, arguments).and_then(|(scope, body)| scope.edit(body))
            }
            _ => None,
        }
    }

    fn meaning_of(&self, slot: Slot) -> Option<&Meaning> {
        self.meanings.iter().find(|(named, _)| *named == slot).map(|(_, meaning)| meaning)
    }

    /// The meaning of an expression that the part cannot work out.
    fn foreign(&self, expr: &Expr) -> Option<Meaning> {
        match self.index(expr) {
            Some((anchor, offset)) => Some(Meaning::Index(anchor, offset)),
            None if self.is_list(expr) => Some(Meaning::List),
            None => self.edit(expr).map(Meaning::Edit),
        }
    }

    fn is_list(&self, expr: &Expr) -> bool {
        match meaning(expr, self.rules) {
            Node::Local(slot) => matches!(self.meaning_of(*slot), Some(Meaning::List)),
            node => matches!(node, Node::Field(_)),
        }
    }

    fn index(&self, expr: &Expr) -> Option<(Anchor, i64)> {
        let (mut expr, mut added) = (expr, 0_i64);
        loop {
            let (anchor, offset) = match meaning(expr, self.rules) {
                Node::Local(slot) if let Meaning::Index(anchor, offset) = self.meaning_of(*slot)? => {
                    (*anchor, *offset)
                }
                Node::Builtin(Builtin::Len, list) if self.is_list(&list[0]) => (Anchor::Length, 0),
                Node::Arithmetic(operator, left, right) => {
                    (expr, added) = match (operator, number(left), number(right)) {
                        (Operator::Add, Some(step), _) => (right, added.checked_add(step)?),
                        (Operator::Add, _, Some(step)) => (left, added.checked_add(step)?),
                        (Operator::Subtract, _, Some(step)) => (left, added.checked_sub(step)?),
                        _ => return None,
                    };
                    continue;
                }
                _ => return None,
            };
            return Some((anchor, offset.checked_add(added)?));
        }
    }

    fn is_item(&self, expr: &Expr, anchor: Anchor) -> bool {
        matches!(&expr.node, Node::Index(list, at) if self.is_list(list) && !at.from_end && self.index(&at.offset) == Some((anchor, 0)))
    }

    /// The low end of a range with a number for each item.
    fn first_index(&self, range: &Expr) -> Option<i64> {
        let Node::Range(low, Some(high)) = meaning(range, self.rules) else { return None };
        number(low)
            .filter(|first| self.index(high) == first.checked_sub(1).map(|offset| (Anchor::Length, offset)))
    }

    /// The truth of `j == i` or `j != i`.
    fn decided(&self, test: &Expr) -> Option<bool> {
        let Node::Compare(left, links) = &test.node else { return None };
        let [(relation @ (Relation::Equal | Relation::NotEqual), right)] = &links[..] else { return None };
        let ((left, offset), (right, same)) = (self.index(left)?, self.index(right)?);
        (offset == same && ![left, right].contains(&Anchor::Length))
            .then_some((left == right) == (*relation == Relation::Equal))
    }

    /// The branch that is taken, as far as the indexes decide it.
    fn branch<'e>(&self, mut expr: &'e Expr) -> &'e Expr {
        while let Node::If(condition, yes, no) = &expr.node
            && let Some(holds) = self.decided(condition)
        {
            expr = if holds { yes } else { no };
        }
        expr
    }

    /// `[if j == i then … else row[j] for j in INDEXES]` and the like.
    fn by_indexes(&self, item: &Expr, clauses: &[Clause]) -> Option<Edit> {
        let (Clause::For(Pattern::Name(slot), range), conditions) = clauses.split_first()? else {
            return None;
        };
        let first = self.first_index(range)?;
        let [chosen, other] = [Anchor::Chosen, Anchor::Other].map(|anchor| {
            let mut scope = self.clone();
            scope.meanings.push((*slot, Meaning::Index(anchor, first)));
            scope
        });
        let is_kept = |scope: &Self| match conditions {
            [] => Some(true),
            [Clause::If(condition)] => scope.decided(condition),
            _ => None,
        };
        let unchanged = match &other.branch(item).node {
            Node::Arithmetic(Operator::Add | Operator::Subtract, left, right)
                if number(other.branch(right)) == Some(0) =>
            {
                left
            }
            _ => other.branch(item),
        };
        (is_kept(&other)? && other.is_item(unchanged, Anchor::Other)).then_some(())?;
        let new = match is_kept(&chosen)? {
            true => vec![New { text: chosen.local(chosen.branch(item))?, is_list: false }],
            false => Vec::new(),
        };
        Some(Edit { others: [1, 1], new, ..Edit::default() })
    }

    /// `[h for h in EDIT if h > 0]` and the like.
    fn filtered(&self, item: &Expr, clauses: &[Clause]) -> Option<Edit> {
        let [Clause::For(Pattern::Name(name), list), Clause::If(condition)] = clauses else { return None };
        let (tested, least_kept @ 1..=MOST_DROPPED, true) = threshold(condition)? else { return None };
        [item, tested]
            .iter()
            .all(|expr| matches!(expr.node, Node::Local(slot) if slot == *name))
            .then_some(())?;
        let mut edit = self.edit(list)?;
        (edit.drops_below, edit.may_drop_below) =
            (edit.drops_below.max(least_kept), edit.may_drop_below.max(least_kept));
        // A negative number that is dropped does not make the move illegal, and 0 is as good as nothing.
        let keeps_negatives =
            matches!(&condition.node, Node::Compare(_, links) if links[0].0 == Relation::NotEqual);
        for New { text, is_list } in edit.new.iter_mut().filter(|_| !keeps_negatives) {
            *text = match is_list {
                true => format!("[max({STEM}, 0) for {STEM} in {text}]"),
                false => format!("max({text}, 0)"),
            };
        }
        Some(edit)
    }

    /// The body of a function, and what its arguments mean there.
    fn called(&self, function: usize, arguments: &[Expr]) -> Option<(Self, &'a Expr)> {
        let (rules, function) = (self.rules, &self.rules.functions[function]);
        let is_named_outside = |name: &String| self.frames.iter().any(|names| names.contains(name));
        // Written out, the body must not take a name of the caller's for its own or for a definition.
        let own = &function.body.locals[function.arity..];
        let is_captured = |expr: &Expr| match expr.node {
            Node::Param(param) => is_named_outside(&rules.params[param].name),
            Node::Call(callee, _) => is_named_outside(&rules.functions[callee].name),
            _ => false,
        };
        if function.recursive
            || self.frames.len() > MOST_CALLS
            || function.body.expr.descendants().nth(MOST_NODES).is_some()
            || own.iter().any(is_named_outside)
            || function.body.expr.descendants().any(is_captured)
        {
            return None;
        }
        let given = |argument: &Expr| match self.local(argument) {
            // The body may not use it, so an error in it could go unseen.
            Some(text) => {
                argument.descendants().all(|expr| self.cannot_fail(expr)).then_some(Meaning::Text(text))
            }
            None => self.foreign(argument),
        };
        let meanings = arguments
            .iter()
            .enumerate()
            .map(|(slot, argument)| Some((slot, given(argument)?)))
            .collect::<Option<_>>()?;
        let frames = self.frames.iter().copied().chain([own]).collect();
        Some((Self { meanings, frames, ..*self }, &function.body.expr))
    }

    fn cannot_fail(&self, expr: &Expr) -> bool {
        match &expr.node {
            Node::Arithmetic(Operator::Quotient | Operator::Remainder | Operator::Power, _, right) => {
                number(right) > Some(0)
            }
            Node::Const(_)
            | Node::Param(_)
            | Node::Field(_)
            | Node::Local(_)
            | Node::Tuple(_)
            | Node::List(_) => true,
            Node::Arithmetic(Operator::Add | Operator::Subtract | Operator::Multiply, ..) => true,
            _ => self.is_item(expr, Anchor::Chosen),
        }
    }
}
