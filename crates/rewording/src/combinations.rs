//! Turns loops over tuples, partitions, slices and differences of sets into loops over ranges, with conditions.

use bouton_rules::{Builtin, Clause, Expr, MoveLine, Node, Operator, Pattern, Place, Relation, Rules, Slot};

use super::algebra::{constant, links};
use super::scope::{Scope, Sort, holds_numbers};
use super::templates::slot_of;
use super::{IS_THOROUGH, Rewording};

/// The most items that each get a loop of their own.
pub const MOST_ITEMS: i64 = 6;

/// A line for each turn of its first loop, if that runs through a few sizes of tuples, multisets or subsets.
pub fn by_size(line: &MoveLine, rules: &Rules) -> Option<Vec<MoveLine>> {
    let (Clause::For(Pattern::Name(size), sizes), rest) =
        line.clauses.split_first().filter(|_| IS_THOROUGH)?
    else {
        return None;
    };
    rest.iter().find(|clause| {
        matches!(&clause.expr().node, Node::Builtin(Builtin::Tuples | Builtin::Multisets | Builtin::Subsets, both)
            if both.get(1).and_then(slot_of) == Some(*size))
    })?;
    let (this, (sizes, _)) = (Rewording::new(0, &line.span), Scope::new(rules).safe(sizes)?);
    let sizes = match &sizes.node {
        Node::Range(low, Some(high)) => (constant(low)?..=constant(high)?)
            .take(MOST_ITEMS as usize + 1)
            .map(|size| this.number(size))
            .collect(),
        // A set that is written out may be in any order.
        Node::Set(_) => return None,
        _ => this.members(&sizes)?,
    };
    let line = |value| {
        let mut line = line.clone();
        line.clauses[0] = Clause::With(Pattern::Name(*size), value);
        line
    };
    (1..=MOST_ITEMS as usize).contains(&sizes.len()).then(|| sizes.into_iter().map(line).collect())
}

impl Rewording {
    /// Simpler clauses for a loop, which the others follow.
    pub fn unfolded(&mut self, head: &Clause, rest: &[Clause], scope: &Scope) -> Option<Vec<Clause>> {
        use Builtin::{List, Multisets, Partitions, Set, Sorted, Subsets, Tuples};
        let Clause::For(pattern, items) = head else { return None };
        match (&items.node, pattern) {
            (Node::Builtin(List | Set | Sorted, only) | Node::List(only) | Node::Set(only), _)
                if matches!(only[..], [Expr { node: Node::Range(_, Some(_)), .. }]) =>
            {
                Some(vec![Clause::For(pattern.clone(), only[0].clone())])
            }
            (Node::Slice(row, from, to), _) if IS_THOROUGH => self.sliced(pattern, row, [from, to], scope),
            // A subset that keeps its name would have to be built as a set.
            (Node::Builtin(Subsets, _), Pattern::Name(_)) => None,
            (Node::Builtin(builtin @ (Tuples | Multisets | Subsets), arguments), _) => {
                self.chosen(pattern, *builtin, arguments, scope)
            }
            (Node::Builtin(Partitions, total), &Pattern::Name(name)) => {
                self.partitions(name, &total[0], rest, scope)
            }
            (Node::Arithmetic(Operator::Subtract, all, some), &Pattern::Name(name)) => {
                self.difference(name, all, some, scope)
            }
            _ => None,
        }
    }

    fn sliced(
        &mut self,
        pattern: &Pattern,
        row: &Expr,
        places: [&Option<Place>; 2],
        scope: &Scope,
    ) -> Option<Vec<Clause>> {
        let Node::Range(low, Some(high)) = &row.node else { return None };
        scope.is_safe(row, Sort::List).then_some(())?;
        let mut ends = [low.clone(), high.clone()];
        for (end, place, template) in
            itertools::izip!(&mut ends, places, ["max(low, O + x)", "min(high, O + x - 1)"])
        {
            let Some(Place { offset, from_end }) = place else { continue };
            scope.is_safe(offset, Sort::Number).then_some(())?;
            let template = template.replace('O', if *from_end { "high + 1" } else { "low" });
            **end = self.write(&template, &[("low", low), ("high", high), ("x", offset)]);
        }
        let [low, high] = ends;
        Some(vec![Clause::For(pattern.clone(), self.node(Node::Range(low, Some(high))))])
    }

    fn chosen(
        &mut self,
        pattern: &Pattern,
        builtin: Builtin,
        arguments: &[Expr],
        scope: &Scope,
    ) -> Option<Vec<Clause>> {
        let [Expr { node: Node::Range(low, Some(high)), .. }, size] = arguments else { return None };
        let size = scope.constant(size).filter(|size| (1..=MOST_ITEMS).contains(size))?;
        let (mut clauses, mut items) = (Vec::new(), Vec::<Expr>::new());
        let [low, high] = [low, high].map(|end| self.evaluated(end, scope, &mut clauses));
        for _ in 0..size {
            let (template, before) = match (builtin, items.last()) {
                (Builtin::Subsets, Some(before)) => ("for item in before + 1..high", before),
                (Builtin::Multisets, Some(before)) => ("for item in before..high", before),
                _ => ("for item in before..high", &low),
            };
            let item = self.new_name();
            clauses.extend(
                self.write_clauses(template, &[("item", &item), ("before", before), ("high", &high)]),
            );
            items.push(item);
        }
        // A pattern that does not fit is reported with the value as it is written.
        let fits = !matches!(pattern, Pattern::Tuple(names) if names.len() != items.len());
        clauses.push(Clause::With(pattern.clone(), self.node(Node::List(items))));
        fits.then_some(clauses)
    }

    /// The partitions into as few parts as a later condition allows.
    fn partitions(
        &mut self,
        name: Slot,
        total: &Expr,
        rest: &[Clause],
        scope: &Scope,
    ) -> Option<Vec<Clause>> {
        let (most, is_exact) =
            self.most_parts(name, rest, scope).filter(|(most, _)| (2..=MOST_ITEMS).contains(most))?;
        let (mut clauses, mut parts) = (Vec::new(), Vec::new());
        let (mut left, mut before) = (self.evaluated(total, scope, &mut clauses), self.number(1));
        clauses.extend(self.write_clauses("if total >= 0", &[("total", &left)]));
        for count in (2..=most).rev() {
            // Once a part has taken all that is left, the later ones are 0.
            let template = match is_exact {
                true => format!("for part in before..left // {count}"),
                false => "for part in [max(before, 1)..left // 2, left]".into(),
            };
            let part = self.new_name();
            clauses.extend(
                self.write_clauses(&template, &[("part", &part), ("before", &before), ("left", &left)]),
            );
            left = self.arithmetic(&left, Operator::Subtract, &part);
            before = part.clone();
            parts.push(part);
        }
        parts.push(left);
        let mut parts = self.node(Node::List(parts));
        if !is_exact {
            parts = self.write("[part for part in parts if part > 0]", &[("parts", &parts)]);
        }
        clauses.push(Clause::With(Pattern::Name(name), parts));
        Some(clauses)
    }

    /// The greatest length of a list that the conditions at the start of `rest` allow, and whether it is the only one.
    fn most_parts(&mut self, list: Slot, rest: &[Clause], scope: &Scope) -> Option<(i64, bool)> {
        let (length, mut scope) = (self.new_name(), scope.clone());
        scope.note_number(&length);
        for clause in rest {
            let Clause::If(condition) = clause else { break };
            let mut condition = condition.clone();
            condition.replace(&|node| {
                matches!(node, Node::Builtin(Builtin::Len, of) if slot_of(&of[0]) == Some(list))
                    .then(|| length.node.clone())
            });
            let (condition, Sort::Truth) = scope.safe(&condition)? else { break };
            let mut bounds = links(&condition).filter(|(left, ..)| slot_of(left) == slot_of(&length));
            let bound = bounds.find_map(|(_, relation, right)| match (relation, &right.node) {
                (Relation::Equal, _) if constant(right).is_some() => Some((constant(right)?, true)),
                (Relation::Equal | Relation::AtMost | Relation::Less, _) => Some((scope.most(right)?, false)),
                (Relation::In, Node::Range(_, Some(high))) => Some((constant(high)?, false)),
                (Relation::In, _) => Some((
                    self.members(right)?
                        .iter()
                        .try_fold(0, |most, member| Some(constant(member)?.max(most)))?,
                    false,
                )),
                _ => None,
            });
            if bound.is_some() {
                return bound;
            }
        }
        None
    }

    /// The members of one set of numbers that are not in another.
    fn difference(&mut self, name: Slot, all: &Expr, some: &Expr, scope: &Scope) -> Option<Vec<Clause>> {
        let (some, Sort::Set) = scope.safe(some).filter(|_| is_set_of_numbers(all, scope))? else {
            return None;
        };
        let (mut clauses, item) =
            (vec![Clause::For(Pattern::Name(name), all.clone())], self.node(Node::Local(name)));
        for piece in if matches!(some.node, Node::Const(_)) { vec![&some] } else { some.children() } {
            let template =
                if scope.is_safe(piece, Sort::Number) { "if item != piece" } else { "if item not in piece" };
            clauses.extend(self.write_clauses(template, &[("item", &item), ("piece", piece)]));
        }
        Some(clauses)
    }
}

/// Whether it gives a set of numbers, unless it fails.
fn is_set_of_numbers(mut items: &Expr, scope: &Scope) -> bool {
    while let Node::Arithmetic(Operator::Subtract, all, _) = &items.node {
        items = all;
    }
    match &items.node {
        Node::Builtin(Builtin::Set, _) if holds_numbers(items) => true,
        Node::Set(items) if matches!(items[..], [Expr { node: Node::Range(..), .. }]) => true,
        _ => scope.is_safe(items, Sort::Set),
    }
}
