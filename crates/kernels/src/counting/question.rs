//! Reads a fold as a count of sums whose parts are drawn independently.

use std::ops::RangeInclusive;

use bouton_budget::Budget;
use bouton_rules::{Builtin, Clause, Expr, Fold, Int, Node, Pattern, Question, Relation, Rules, Slot, Value};
use itertools::Itertools;

use super::chain::chain;
use super::draws::Draw;
use super::spectrum::MOST_PARTITIONED;
use crate::comprehension::Constants;

/// What parts are drawn from.
pub enum Pool {
    /// Natural numbers, at least one, in a game whose one field is a number.
    Heaps(RangeInclusive<Int>),
    /// Every position with each field in its range of natural numbers, and the expression that lists them.
    Box(Vec<RangeInclusive<i64>>, Expr),
    /// Every sum of heaps that add up to this number, in a game whose one field is a number.
    Partitions(usize),
    /// The items of this expression.
    Items(Expr),
}

pub struct Census {
    pub draws: Vec<(Pool, Draw)>,
    /// The parts that are in every sum.
    pub fixed: Vec<Value>,
    pub nimber: Int,
    /// Whether to count the sums with that Grundy value, or all the others.
    pub is_wanted: bool,
}

/// The clauses and parts that share names, directly or through each other.
#[derive(Default)]
pub struct Group {
    pub slots: Vec<Slot>,
    pub clauses: Vec<Clause>,
    pub parts: Vec<Expr>,
}

impl Census {
    pub fn of(fold: &Fold, rules: &Rules, budget: &Budget) -> Option<Self> {
        let Node::Comprehension(item, written) = &fold.items.node else { return None };
        let mut constants = Constants::new(fold, written, rules, budget);
        let mut clauses = written.iter().flat_map(Clause::conjuncts).collect_vec();
        let is_name = |expr: &Expr| matches!(expr.node, Node::Local(_));
        let counts_one = match (fold.function, &item.node) {
            (Builtin::Count | Builtin::Len, Node::Tuple(items) | Node::List(items)) => {
                items.iter().all(is_name)
            }
            (Builtin::Count | Builtin::Len | Builtin::Sum, Node::Const(one)) => *one == 1.into(),
            (Builtin::Len, Node::Local(_)) => true,
            (Builtin::Count, Node::Local(slot)) => clauses.iter().any(|clause| draws_lists(clause, *slot)),
            _ => false,
        };
        if !counts_one {
            (fold.function == Builtin::Count)
                .then(|| clauses.extend(Clause::If((**item).clone()).conjuncts()))?;
        }
        let Clause::If(test) = clauses.pop()? else { return None };
        let (arguments, nimber, is_wanted) = sought(&test, &mut constants)?;
        let is_one_number = rules.fields.len() == 1 && rules.fields[0].kind.is_number();
        let parts = match arguments {
            [Expr { node: Node::Parts(parts), .. }] => parts,
            [Expr { node: Node::Builtin(Builtin::Parts, items), .. }] => match &items.first()?.node {
                Node::List(parts) if parts.iter().all(is_name) => parts,
                _ => arguments,
            },
            [_, _, ..] if is_one_number && !rules.starts.contains_key(&arguments.len()) => arguments,
            _ => return None,
        };
        let mut exprs = clauses.iter().map(Clause::expr).chain(parts);
        if !rules.obeys_sprague_grundy()
            || nimber.is_negative()
            || !exprs.all(|expr| expr.reads(rules).is_pure())
        {
            return None;
        }
        let (fixed, varying): (Vec<_>, Vec<_>) = parts.iter().partition(|part| constants.is_constant(part));
        let fixed: Vec<_> = fixed.into_iter().map(|part| constants.value(part)).collect::<Option<_>>()?;
        let groups = groups(clauses, varying, &constants);
        let is_alone = groups.len() == 1;
        let draws =
            groups.into_iter().map(|group| draw(group, is_alone, is_one_number, fold.items, &mut constants));
        let draws: Vec<_> = draws.collect::<Option<_>>()?;
        // Several arguments are a sum only if each is a number.
        let are_numbers = draws.iter().all(|(pool, _)| matches!(pool, Pool::Heaps(_)))
            && fixed.iter().all(|part| part.int().is_ok());
        (arguments.len() == 1 || are_numbers && arguments.iter().all(|part| !part.reads(rules).parts))
            .then_some(Self { draws, fixed, nimber, is_wanted })
    }
}

fn draws_lists(clause: &Clause, slot: Slot) -> bool {
    use Builtin::{Multisets, Partitions, Subsets, Tuples};
    matches!(clause, Clause::For(Pattern::Name(name), Expr { node: Node::Builtin(Tuples | Multisets | Subsets | Partitions, _), .. }) if *name == slot)
}

/// The position that a test asks about, a Grundy value, and whether the test holds at that value or at all others.
fn sought<'e>(test: &'e Expr, constants: &mut Constants) -> Option<(&'e [Expr], Int, bool)> {
    match &test.node {
        Node::Ask(question @ (Question::Wins | Question::Loses), arguments) => {
            Some((arguments, Int::ZERO, *question == Question::Loses))
        }
        Node::Not(inner) => {
            sought(inner, constants).map(|(arguments, nimber, is_wanted)| (arguments, nimber, !is_wanted))
        }
        Node::Compare(left, links) => {
            let [(relation, right)] = &links[..] else { return None };
            let (arguments, nimber, is_first) = match (&left.node, &right.node) {
                (Node::Ask(Question::Grundy, arguments), _) => (arguments, constants.number(right)?, true),
                (_, Node::Ask(Question::Grundy, arguments)) => (arguments, constants.number(left)?, false),
                _ => return None,
            };
            let is_positive =
                nimber.is_zero() && *relation == if is_first { Relation::Greater } else { Relation::Less };
            (is_positive || matches!(relation, Relation::Equal | Relation::NotEqual)).then_some((
                arguments,
                nimber,
                *relation == Relation::Equal,
            ))
        }
        _ => None,
    }
}

fn groups(clauses: Vec<Clause>, parts: Vec<&Expr>, constants: &Constants) -> Vec<Group> {
    let of_clause = |clause: Clause| Group {
        slots: [clause.slots(), constants.slots(clause.expr())].concat(),
        clauses: vec![clause],
        parts: vec![],
    };
    let of_part =
        |part: &Expr| Group { slots: constants.slots(part), clauses: vec![], parts: vec![part.clone()] };
    clauses.into_iter().map(of_clause).chain(parts.into_iter().map(of_part)).fold(
        Vec::new(),
        |groups: Vec<Group>, next| {
            let (joined, mut apart): (Vec<_>, Vec<_>) = groups
                .into_iter()
                .partition(|group| group.slots.iter().any(|slot| next.slots.contains(slot)));
            apart.push(joined.into_iter().chain([next]).fold(Group::default(), |mut all, group| {
                all.slots.extend(group.slots);
                all.clauses.extend(group.clauses);
                all.parts.extend(group.parts);
                all
            }));
            apart
        },
    )
}

/// A group that follows no pattern is listed, which gains only if there are others.
fn draw(
    group: Group,
    is_alone: bool,
    is_one_number: bool,
    whole: &Expr,
    constants: &mut Constants,
) -> Option<(Pool, Draw)> {
    let at = |node| Expr { node, span: whole.span.clone() };
    let heaps = |range: RangeInclusive<Int>| {
        (is_one_number && !range.is_empty() && !range.start().is_negative()).then_some(Pool::Heaps(range))
    };
    if let Some((range, draw)) = chain(&group, constants)
        && let Some(pool) = heaps(range)
    {
        return Some((pool, draw));
    }
    if let [clause @ Clause::For(pattern, Expr { node: Node::Builtin(kind, arguments), .. })] =
        &group.clauses[..]
        && let Some(names) = drawn_whole(pattern, &group.parts)
        && matches!(kind, Builtin::Tuples | Builtin::Multisets | Builtin::Subsets)
        && constants.is_constant(clause.expr())
    {
        let size = arguments.get(1).map_or(Some(None), |size| constants.number(size)?.to_u64().map(Some))?;
        let (items, draw) = match (kind, size) {
            _ if names.is_some_and(|names| Some(names as u64) != size) => return None,
            (Builtin::Tuples, Some(size)) => (arguments[0].clone(), Draw::Tuple(size)),
            (Builtin::Multisets, Some(size)) => (arguments[0].clone(), Draw::Multiset(size)),
            _ => (
                at(Node::Builtin(Builtin::Set, vec![arguments[0].clone()])),
                size.map_or(Draw::AnySubset, Draw::Subset),
            ),
        };
        let range = match &arguments[0].node {
            Node::Range(low, high) => Some(constants.number(low)?..=constants.number(high.as_ref()?)?),
            _ => None,
        };
        return Some((range.and_then(heaps).unwrap_or_else(|| listed(items, constants)), draw));
    }
    if let [Clause::For(pattern, Expr { node: Node::Builtin(Builtin::Partitions, total), .. })] =
        &group.clauses[..]
        && is_one_number
        && drawn_whole(pattern, &group.parts) == Some(None)
    {
        let total = constants.number(&total[0])?.to_usize().filter(|&total| total <= MOST_PARTITIONED)?;
        return Some((Pool::Partitions(total), Draw::Tuple(1)));
    }
    let sum =
        if group.parts.is_empty() { Node::Builtin(Builtin::Parts, vec![]) } else { Node::Parts(group.parts) };
    let items = at(Node::Comprehension(Box::new(at(sum)), group.clauses));
    (!is_alone).then(|| (listed(items, constants), Draw::Tuple(1)))
}

/// The pool of these items.
fn listed(items: Expr, constants: &mut Constants) -> Pool {
    match ranges(&items, constants) {
        Some(ranges) => Pool::Box(ranges, items),
        None => Pool::Items(items),
    }
}

/// The ranges, if the items are as in `[(x, y) for x in 0..9, y in 0..9]`.
fn ranges(items: &Expr, constants: &mut Constants) -> Option<Vec<RangeInclusive<i64>>> {
    let (item, clauses) = match &items.node {
        Node::Builtin(Builtin::Set, inner) => return ranges(inner.first()?, constants),
        Node::Comprehension(item, clauses) => (&**item, clauses),
        _ => return None,
    };
    let item = if let Node::Parts(parts) = &item.node { parts.iter().exactly_one().ok()? } else { item };
    let Node::Tuple(names) = &item.node else { return None };
    let slot = |name: &Expr| if let Node::Local(slot) = name.node { Some(slot) } else { None };
    let slots: Vec<_> = names.iter().map(slot).collect::<Option<_>>()?;
    let range = |name: &Slot| {
        let clause = clauses
            .iter()
            .find(|clause| matches!(clause, Clause::For(Pattern::Name(slot), _) if slot == name))?;
        let Node::Range(low, Some(high)) = &clause.expr().node else { return None };
        let is_fixed = clause.expr().free_slots().iter().all(|slot| !slots.contains(slot));
        let range =
            constants.number(low).filter(|_| is_fixed)?.to_i64()?..=constants.number(high)?.to_i64()?;
        (*range.start() >= 0 && !range.is_empty()).then_some(range)
    };
    (slots.iter().all_unique() && slots.len() == clauses.len()).then(|| slots.iter().map(range).collect())?
}

/// Whether the parts are just the items that the pattern matches, and then how many it names, if it names them.
fn drawn_whole(pattern: &Pattern, parts: &[Expr]) -> Option<Option<usize>> {
    let is = |expr: &Expr, slot: Slot| matches!(expr.node, Node::Local(name) if name == slot);
    match (pattern, parts) {
        (Pattern::Name(slot), [Expr { node: Node::Builtin(Builtin::Parts, items), .. }]) => {
            is(items.first()?, *slot).then_some(None)
        }
        (Pattern::Tuple(names), _) => {
            let is_part = |name: &Pattern| matches!(name, Pattern::Name(slot) if parts.iter().any(|part| is(part, *slot)));
            (names.len() == parts.len() && names.iter().all(is_part)).then_some(Some(names.len()))
        }
        _ => None,
    }
}
