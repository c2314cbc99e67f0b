//! Arithmetic and comparison of terms.

use std::cmp::Ordering;

use bouton_rules::{Expr, Node, Operator, Relation, Value};
use itertools::{EitherOrBoth, Itertools};

use super::term::{Item, Kind, Term};
use super::{Fault, Machine, Outcome};
use crate::compile::diagram::{ALWAYS, Condition, NEVER};

/// The order of two values, unless there is a place where they differ in kind.
pub fn order(a: &Value, b: &Value) -> Outcome<Ordering> {
    fn alike(a: &Value, b: &Value) -> bool {
        a.same_kind(b)
            && (Kind::of(a).is_none()
                || a.items()
                    .into_iter()
                    .zip(b.items())
                    .all(|(a, b)| a.iter().zip(b.iter()).all(|(a, b)| alike(a, b))))
    }
    if alike(a, b) { Ok(a.cmp(b)) } else { Err(Fault::Error) }
}

fn satisfies(order: Ordering, relation: Relation) -> bool {
    match relation {
        Relation::Equal | Relation::In => order.is_eq(),
        Relation::NotEqual | Relation::NotIn => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::AtMost => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::AtLeast => order.is_ge(),
    }
}

/// Each member of either set, with where it is in the one and in the other.
fn side_by_side<'a>(a: &'a [Item], b: &'a [Item]) -> Outcome<Vec<(&'a Term, Condition, Condition)>> {
    if !a.iter().chain(b).map(|(_, member)| member.known().map(std::mem::discriminant)).all_equal() {
        return Err(Fault::Error);
    }
    let pairs = a.iter().merge_join_by(b, |a, b| a.1.known().cmp(&b.1.known())).map(|pair| match pair {
        EitherOrBoth::Both(a, b) => (&a.1, a.0, b.0),
        EitherOrBoth::Left(a) => (&a.1, a.0, NEVER),
        EitherOrBoth::Right(b) => (&b.1, NEVER, b.0),
    });
    Ok(pairs.collect())
}

impl Machine<'_> {
    pub fn arithmetic(&mut self, operator: Operator, left: Term, right: Term) -> Outcome<Term> {
        if let (Some((a, i)), Some((b, j))) = (left.as_count(), right.as_count()) {
            match operator {
                Operator::Add => return Ok(self.count(&[&*a, &*b].concat(), i + j)),
                Operator::Subtract if a.starts_with(&b) => return Ok(self.count(&a[b.len()..], i - j)),
                _ => {}
            }
        }
        if matches!(operator, Operator::Add | Operator::Subtract) && (left.is_items() || right.is_items()) {
            return self.combine_collections(operator, &left, &right);
        }
        let template = self.template(Node::Arithmetic(operator, self.local(0).into(), self.local(1).into()));
        self.by_cases(&[left, right], |this, values| this.plainly(&template, values))
    }

    fn combine_collections(&mut self, operator: Operator, left: &Term, right: &Term) -> Outcome<Term> {
        let ((kind, a), (other_kind, b)) = (self.items(left)?, self.items(right)?);
        match (kind, other_kind, operator) {
            (Kind::List, Kind::List, Operator::Add) => self.collect(Kind::List, [&*a, &*b].concat()),
            (Kind::Set, Kind::Set, _) => {
                let member = |(member, a, b): (&Term, Condition, Condition)| {
                    let there = if operator == Operator::Add {
                        self.diagrams.or(a, b)
                    } else {
                        self.diagrams.and(a, !b)
                    };
                    (there, member.clone())
                };
                Ok(Term::collection(Kind::Set, side_by_side(&a, &b)?.into_iter().map(member).collect()))
            }
            _ => Err(Fault::Error),
        }
    }

    /// `left < a <= b`, which goes on only where it has held so far.
    pub fn chain(&mut self, left: Term, links: &[(Relation, Expr)]) -> Outcome<Condition> {
        let Some(((relation, right), rest)) = links.split_first() else { return Ok(ALWAYS) };
        if let (Relation::In | Relation::NotIn, Node::Range(low, high), []) = (relation, &right.node, rest) {
            let low = self.eval(low)?;
            let high = high.as_ref().map(|high| self.eval(high)).transpose()?;
            let inside = self.is_between(&left, &low, high.as_ref())?;
            return Ok(if *relation == Relation::In { inside } else { !inside });
        }
        let right = self.eval(right)?;
        let holds = self.compare(*relation, &left, &right)?;
        if rest.is_empty() {
            return Ok(holds);
        }
        let further = self.under(holds, |this| this.chain(right, rest))?.unwrap_or(NEVER);
        Ok(self.diagrams.both(holds, further))
    }

    /// Where a number is in a range.
    fn is_between(&mut self, number: &Term, low: &Term, high: Option<&Term>) -> Outcome<Condition> {
        self.numbers(number)?;
        let above = self.compare(Relation::AtLeast, number, low)?;
        let below = high.map_or(Ok(ALWAYS), |high| self.compare(Relation::AtMost, number, high))?;
        Ok(self.diagrams.and(above, below))
    }

    /// The cases of a term that must be a number, which can occur on the path, ascending.
    pub fn numbers(&mut self, term: &Term) -> Outcome<Vec<(Condition, i64)>> {
        let mut numbers = Vec::new();
        for (condition, value) in self.cases(term)? {
            match value {
                _ if !self.can(condition) => {}
                Value::Int(number) => numbers.push((condition, number.to_i64().ok_or(Fault::Unbounded)?)),
                _ => return Err(Fault::Error),
            }
        }
        if numbers.is_empty() { Err(Fault::Error) } else { Ok(numbers) }
    }

    pub fn compare(&mut self, relation: Relation, left: &Term, right: &Term) -> Outcome<Condition> {
        match (relation, left, right) {
            (Relation::NotIn, ..) => return Ok(!self.compare(Relation::In, left, right)?),
            (Relation::NotEqual, ..) => return Ok(!self.compare(Relation::Equal, left, right)?),
            (Relation::Greater, ..) => return self.compare(Relation::Less, right, left),
            (Relation::AtLeast, ..) => return self.compare(Relation::AtMost, right, left),
            (Relation::In, _, Term::Items(..)) | (Relation::In, Term::Items(..), _) => {
                return self.contains(right, left);
            }
            (Relation::In, ..) => {}
            (_, Term::Known(a @ Value::Int(_)), Term::Known(b))
            | (Relation::Equal, Term::Known(a), Term::Known(b)) => {
                return Ok(satisfies(order(a, b)?, relation).into());
            }
            (Relation::Equal, Term::Truth(a), Term::Truth(b)) => return Ok(self.diagrams.iff(*a, *b)),
            (_, Term::Items(kind, _), _) | (_, _, Term::Items(kind, _))
                if relation == Relation::Equal || *kind == Kind::Set =>
            {
                return self.compare_collections(relation, left, right);
            }
            _ => {}
        }
        if let Some(holds) = self.compare_counts(relation, left, right) {
            return Ok(holds);
        }
        let template = self.template(Node::Compare(self.local(0).into(), vec![(relation, self.local(1))]));
        let truth = self.by_cases(&[left.clone(), right.clone()], |this, values| match values {
            [Value::Int(a), Value::Int(b)] if relation != Relation::In => {
                Ok(Value::Bool(satisfies(a.cmp(b), relation)))
            }
            _ => this.plainly(&template, values),
        })?;
        self.truth(&truth)
    }

    /// Compares two counts without counting, if one only goes on from the other.
    fn compare_counts(&mut self, relation: Relation, left: &Term, right: &Term) -> Option<Condition> {
        let ((a, i), (b, j)) = (left.as_count()?, right.as_count()?);
        let (extra, order) = if a.starts_with(&b) {
            (&a[b.len()..], Ordering::Greater)
        } else {
            (b.strip_prefix(&*a)?, Ordering::Less)
        };
        if i != j || relation == Relation::In {
            return None;
        }
        let differ = extra.iter().rev().fold(NEVER, |any, &one| self.diagrams.either(any, one));
        Some(match (satisfies(order, relation), satisfies(Ordering::Equal, relation)) {
            (true, false) => differ,
            (false, true) => !differ,
            (always, _) => always.into(),
        })
    }

    /// Equality of any collections, or inclusion of sets.
    fn compare_collections(&mut self, relation: Relation, left: &Term, right: &Term) -> Outcome<Condition> {
        let ((kind, a), (other_kind, b)) = (self.items(left)?, self.items(right)?);
        if kind != other_kind {
            return Err(Fault::Error);
        }
        if kind == Kind::Set {
            let (members, mut within, mut around) = (side_by_side(&a, &b)?, ALWAYS, ALWAYS);
            if relation == Relation::Equal {
                let values = members.iter().filter_map(|(member, ..)| member.known());
                values.tuple_windows().try_for_each(|(a, b)| order(a, b).map(drop))?;
            }
            for (_, a, b) in members.into_iter().rev() {
                let inside = self.diagrams.or(!a, b);
                within = self.diagrams.both(within, inside);
                if relation != Relation::AtMost {
                    let outside = self.diagrams.or(a, !b);
                    around = self.diagrams.both(around, outside);
                }
            }
            return Ok(self.diagrams.both(within, if relation == Relation::Less { !around } else { around }));
        }
        let mut equal = ALWAYS;
        for pair in self.places(&a)?.iter().zip_longest(self.places(&b)?.iter()).rev() {
            let same = match pair {
                EitherOrBoth::Both((in_a, a), (in_b, b)) => {
                    let (both, neither) =
                        (self.diagrams.and(*in_a, *in_b), self.diagrams.and(!*in_a, !*in_b));
                    let same = self.where_equal(both, a, b)?;
                    self.diagrams.or(same, neither)
                }
                EitherOrBoth::Left((there, _)) | EitherOrBoth::Right((there, _)) => !*there,
            };
            equal = self.diagrams.both(equal, same);
        }
        Ok(equal)
    }

    /// Where a condition holds and two terms are equal.
    fn where_equal(&mut self, condition: Condition, a: &Term, b: &Term) -> Outcome<Condition> {
        let equal = match (a, b) {
            (Term::Known(a), Term::Known(b)) => order(a, b)?.is_eq().into(),
            _ => self.under(condition, |this| this.compare(Relation::Equal, a, b))?.unwrap_or(NEVER),
        };
        Ok(self.diagrams.both(condition, equal))
    }

    fn contains(&mut self, collection: &Term, wanted: &Term) -> Outcome<Condition> {
        let (kind, items) = self.items(collection)?;
        // The members of a set ascend, so between two numbers there are only numbers, and no comparison can fail.
        let is_number = |term: &Term| matches!(term, Term::Known(Value::Int(_)));
        if let (Kind::Set, Some(first), Some(last)) = (kind, items.first(), items.last())
            && [&first.1, &last.1, wanted].into_iter().all(is_number)
        {
            let place = items.binary_search_by(|(_, member)| member.known().cmp(&wanted.known()));
            return Ok(place.map_or(NEVER, |place| items[place].0));
        }
        items.iter().rev().try_fold(NEVER, |found, (there, item)| {
            let here = self.where_equal(*there, wanted, item)?;
            Ok(self.diagrams.either(found, here))
        })
    }
}
