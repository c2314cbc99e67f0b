//! `reach` lines that only spell out the usual ending: that nothing is left.

use bouton_rules::{
    Builtin, Clause, Connective, Ending, Expr, FieldKind, Node, Operator, Pattern, Relation, Rules, Value,
};

use super::fields::Fields;

/// When the game ends, and whether whoever ended it has lost.
#[derive(Clone, Copy)]
pub struct End {
    pub when: When,
    pub is_loss: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// Each of these fields is 0, or a list of 0s.
    Zero(Fields),
    /// The list is all 0s, and must not be empty.
    LargestIsZero,
    Empty,
}

impl End {
    pub fn of(rules: &Rules) -> Option<Self> {
        let [reach] = &rules.endings[..] else { return None };
        let is_loss = match reach.ending {
            Ending::Win => false,
            Ending::Lose => true,
            Ending::Draw | Ending::Side(_) => return None,
        };
        Some(Self { when: when(&reach.condition.expr, rules)?, is_loss })
    }
}

pub fn number(expr: &Expr) -> Option<i64> {
    if let Node::Const(value) = &expr.node { value.to_i64() } else { None }
}

/// What an expression comes to, seen through `let` lines without arguments.
pub fn meaning<'e>(expr: &'e Expr, rules: &'e Rules) -> &'e Node {
    let mut node = &expr.node;
    while let Node::Call(function, arguments) = node
        && arguments.is_empty()
        && !rules.functions[*function].recursive
    {
        node = &rules.functions[*function].body.expr.node;
    }
    node
}

/// The natural number that a comparison tests, and the least value that it tells from those below, if that is all it
/// does. The flag is whether it holds from that value on.
pub fn threshold(test: &Expr) -> Option<(&Expr, i64, bool)> {
    let Node::Compare(left, links) = &test.node else { return None };
    let [(relation, right)] = &links[..] else { return None };
    let (least, holds) = match (relation, number(right)?) {
        (Relation::Equal, 0) => (1, false),
        (Relation::NotEqual, 0) => (1, true),
        (Relation::Less, bound) => (bound, false),
        (Relation::AtMost, bound) => (bound.checked_add(1)?, false),
        (Relation::Greater, bound) => (bound.checked_add(1)?, true),
        (Relation::AtLeast, bound) => (bound, true),
        _ => return None,
    };
    Some((left, least, holds))
}

fn when(condition: &Expr, rules: &Rules) -> Option<When> {
    let is_list =
        |expr: &Expr| matches!(expr.node, Node::Field(field) if rules.fields[field].kind == FieldKind::List);
    // Whether it is `x > 0 for x in list`, or with `false` the opposite.
    let tests_items = |items: &[Expr], is_positive: bool| {
        let [Expr { node: Node::Comprehension(test, clauses), .. }] = items else { return false };
        let [Clause::For(Pattern::Name(name), list)] = &clauses[..] else { return false };
        is_list(list)
            && matches!(threshold(test), Some((Expr { node: Node::Local(slot), .. }, 1, holds)) if slot == name && holds == is_positive)
    };
    let lists = (rules.fields.len() == 1).then_some(When::Zero(1));
    if let Some((tested, 1, false)) = threshold(condition) {
        return match meaning(tested, rules) {
            Node::Builtin(Builtin::Len, list) if is_list(&list[0]) => Some(When::Empty),
            Node::Builtin(Builtin::Max, list) if is_list(&list[0]) => Some(When::LargestIsZero),
            Node::Builtin(Builtin::Sum, list) if is_list(&list[0]) => lists,
            Node::Builtin(Builtin::Count, items) if tests_items(items, true) => lists,
            _ => terms([tested], rules).map(When::Zero),
        };
    }
    match &condition.node {
        Node::Builtin(Builtin::All, items) if tests_items(items, false) => lists,
        Node::Not(inner) if matches!(&inner.node, Node::Builtin(Builtin::Any, items) if tests_items(items, true)) => {
            lists
        }
        Node::Logic(Connective::And, left, right) => match (when(left, rules)?, when(right, rules)?) {
            (When::Zero(left), When::Zero(right)) => Some(When::Zero(left | right)),
            _ => None,
        },
        Node::Compare(first, links) if links.iter().all(|link| link.0 == Relation::Equal) => {
            let ((_, last), others) = links.split_last()?;
            let others = others.iter().map(|link| &link.1);
            match (&first.node, &last.node) {
                (_, Node::List(none)) if none.is_empty() && links.len() == 1 && is_list(first) => {
                    Some(When::Empty)
                }
                (Node::Tuple(fields), Node::Tuple(zeros))
                    if links.len() == 1 && fields.len() == zeros.len() =>
                {
                    terms(fields, rules)
                        .filter(|_| zeros.iter().all(|zero| number(zero) == Some(0)))
                        .map(When::Zero)
                }
                (_, Node::Const(zero)) if *zero == Value::from(0) => {
                    terms(others.chain([&**first]), rules).map(When::Zero)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// The fields, if these are natural numbers that are all 0 exactly where those fields are.
fn terms<'e>(exprs: impl IntoIterator<Item = &'e Expr>, rules: &'e Rules) -> Option<Fields> {
    let (mut pending, mut fields): (Vec<_>, Fields) = (exprs.into_iter().collect(), 0);
    for _ in 0..4 * Fields::BITS {
        let Some(expr) = pending.pop() else { return Some(fields) };
        match meaning(expr, rules) {
            Node::Field(field) if rules.fields[*field].kind == FieldKind::Natural => {
                fields |= Fields::checked_shl(1, *field as u32)?;
            }
            Node::Arithmetic(Operator::Add, left, right) => pending.extend([&**left, right]),
            Node::Builtin(Builtin::Max, arguments) if arguments.len() > 1 => pending.extend(arguments),
            _ => return None,
        }
    }
    None
}
