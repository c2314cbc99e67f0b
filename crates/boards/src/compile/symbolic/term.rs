//! Values that depend on the position, and the ways to take them apart and put them together.

use std::rc::Rc;

use bouton_rules::Value;
use itertools::Itertools;

use super::rows::presence;
use super::{Fault, Machine, Outcome};
use crate::compile::diagram::{ALWAYS, Condition, NEVER};

/// No term is taken apart into more cases or items than this.
pub const MOST_CASES: usize = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tuple,
    List,
    Set,
}

impl Kind {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Tuple(_) => Some(Self::Tuple),
            Value::List(_) => Some(Self::List),
            Value::Set(_) => Some(Self::Set),
            _ => None,
        }
    }

    pub fn holding(self, items: Vec<Value>) -> Value {
        match self {
            Self::Tuple => Value::tuple(items),
            Self::List => Value::list(items),
            Self::Set => Value::set(items),
        }
    }
}

/// An item of a collection, which is there only where its condition holds.
pub type Item = (Condition, Term);
pub type Case = (Condition, Value);

/// The value of an expression. It is right on the path where it was worked out, and means nothing elsewhere.
#[derive(Clone, Debug)]
pub enum Term {
    Known(Value),
    /// Exactly one holds.
    Cases(Rc<[Case]>),
    Truth(Condition),
    /// How many of these hold, plus a number. As an index it can name an item without knowing its rank.
    Count(Rc<[Condition]>, i64),
    /// Those of a set are known, ascending and distinct. Those of a tuple are always there.
    Items(Kind, Rc<[Item]>),
}

impl Term {
    pub fn truth(condition: Condition) -> Self {
        if condition <= ALWAYS {
            Self::Known(Value::Bool(condition == ALWAYS))
        } else {
            Self::Truth(condition)
        }
    }

    pub fn number(number: i64) -> Self {
        Self::Known(number.into())
    }

    pub fn known(&self) -> Option<&Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn is_items(&self) -> bool {
        matches!(self, Self::Items(..))
    }

    pub fn collection(kind: Kind, mut items: Vec<Item>) -> Self {
        items.retain(|(there, _)| *there != NEVER);
        if items.iter().all(|(there, item)| *there == ALWAYS && item.known().is_some()) {
            return Self::Known(
                kind.holding(items.iter().filter_map(|(_, item)| item.known().cloned()).collect()),
            );
        }
        Self::Items(kind, items.into())
    }

    /// As [`Term::Count`], if it is a count or a small number.
    pub fn as_count(&self) -> Option<(Rc<[Condition]>, i64)> {
        match self {
            Self::Count(conditions, extra) => Some((conditions.clone(), *extra)),
            Self::Known(value) => Some((Rc::default(), i32::try_from(value.to_i64()?).ok()?.into())),
            _ => None,
        }
    }
}

pub fn within_limit(count: usize) -> Outcome<()> {
    if count <= MOST_CASES { Ok(()) } else { Err(Fault::Unbounded) }
}

impl Machine<'_> {
    /// The term for the value of whichever of these holds.
    pub fn join(&mut self, cases: Vec<Case>) -> Outcome<Term> {
        let cases = self.gather(cases);
        within_limit(cases.len())?;
        Ok(match &cases[..] {
            [] => return Err(Fault::Error),
            [(_, only)] => Term::Known(only.clone()),
            [(_, Value::Bool(false)), (holds, Value::Bool(true))] => Term::truth(*holds),
            _ => Term::Cases(cases.into()),
        })
    }

    /// Each value once, ascending, with the union of its conditions.
    fn gather(&mut self, mut cases: Vec<Case>) -> Vec<Case> {
        cases.retain(|(condition, _)| *condition != NEVER);
        cases.sort_by(|a, b| a.1.cmp(&b.1));
        cases.dedup_by(|next, kept| {
            next.1 == kept.1 && {
                kept.0 = self.diagrams.or(kept.0, next.0);
                true
            }
        });
        cases
    }

    pub fn cases(&mut self, term: &Term) -> Outcome<Vec<Case>> {
        Ok(match term {
            Term::Known(value) => vec![(ALWAYS, value.clone())],
            Term::Cases(cases) => cases.to_vec(),
            Term::Truth(holds) => vec![(!*holds, Value::Bool(false)), (*holds, Value::Bool(true))],
            Term::Count(conditions, extra) => {
                let mut exactly = vec![ALWAYS];
                if self.has_no_gaps(conditions) {
                    // Each count then reads only two of them, which keeps the tests that are made from it simple.
                    let ends = [&[ALWAYS], &conditions[..], &[NEVER]].concat();
                    exactly = ends.windows(2).map(|pair| self.diagrams.and(pair[0], !pair[1])).collect();
                } else {
                    conditions.iter().rev().for_each(|&one| self.count_one_more(&mut exactly, one));
                }
                let counts = exactly.into_iter().zip(*extra..).filter(|(condition, _)| *condition != NEVER);
                counts.map(|(condition, count)| (condition, count.into())).collect()
            }
            Term::Items(kind, items) => {
                let lists = self.combinations(items)?.into_iter();
                let cases = lists.map(|(condition, values)| (condition, kind.holding(values))).collect();
                self.gather(cases)
            }
        })
    }

    /// Given where each count is exact, counts another condition.
    pub fn count_one_more(&mut self, exactly: &mut Vec<Condition>, condition: Condition) {
        let mut from_below = NEVER;
        for count in exactly.iter_mut() {
            let (same, more) = (self.diagrams.and(*count, !condition), self.diagrams.and(*count, condition));
            *count = self.diagrams.or(same, std::mem::replace(&mut from_below, more));
        }
        exactly.extend((from_below != NEVER).then_some(from_below));
    }

    /// Every list of values that these items can make on this path.
    pub fn combinations(&mut self, items: &[Item]) -> Outcome<Vec<(Condition, Vec<Value>)>> {
        let mut lists = vec![(ALWAYS, Vec::new())];
        for (there, item) in items {
            let mut choices = vec![(!*there, None)];
            for (condition, value) in self.cases(item)? {
                choices.push((self.diagrams.and(*there, condition), Some(value)));
            }
            let mut longer = Vec::new();
            for ((so_far, list), (condition, value)) in lists.iter().cartesian_product(&choices) {
                let condition = self.diagrams.and(*so_far, *condition);
                if self.can(condition) {
                    longer.push((condition, list.iter().chain(value).cloned().collect()));
                    within_limit(longer.len())?;
                }
            }
            lists = longer;
        }
        Ok(lists)
    }

    /// Each value that an item can have, with where it is there and has it.
    pub fn spread(&mut self, items: &[Item]) -> Outcome<Vec<Case>> {
        let mut spread = Vec::with_capacity(items.len());
        for (there, item) in items {
            match item {
                Term::Known(value) => spread.push((*there, value.clone())),
                _ => {
                    for (condition, value) in self.cases(item)? {
                        spread.push((self.diagrams.and(*there, condition), value));
                    }
                }
            }
        }
        within_limit(spread.len()).map(|()| spread)
    }

    /// The collection of these items, which for a set need not be known, ascending or distinct.
    pub fn collect(&mut self, kind: Kind, mut items: Vec<Item>) -> Outcome<Term> {
        if kind == Kind::Set {
            let members = self.spread(&items)?;
            items = self
                .gather(members)
                .into_iter()
                .map(|(there, member)| (there, Term::Known(member)))
                .collect();
        }
        within_limit(items.len()).map(|()| Term::collection(kind, items))
    }

    pub fn items(&mut self, term: &Term) -> Outcome<(Kind, Rc<[Item]>)> {
        match term {
            Term::Items(kind, items) => Ok((*kind, items.clone())),
            Term::Known(value) => {
                let (Some(kind), Ok(items)) = (Kind::of(value), value.items()) else {
                    return Err(Fault::Error);
                };
                within_limit(items.len())?;
                Ok((kind, items.iter().map(|item| (ALWAYS, Term::Known(item.clone()))).collect()))
            }
            Term::Cases(cases) => {
                let options = cases.iter().map(|(condition, value)| (*condition, Term::Known(value.clone())));
                let merged = self.merge_collections(&options.collect_vec())?;
                self.items(&merged)
            }
            Term::Truth(_) | Term::Count(..) => Err(Fault::Error),
        }
    }

    pub fn truth(&mut self, term: &Term) -> Outcome<Condition> {
        match term {
            Term::Known(Value::Bool(truth)) => Ok((*truth).into()),
            Term::Truth(holds) => Ok(*holds),
            _ => Err(Fault::Error),
        }
    }

    /// How many of these hold, plus `extra`.
    pub fn count(&mut self, conditions: &[Condition], extra: i64) -> Term {
        if conditions.iter().all(|&condition| self.must(condition)) {
            return Term::number(conditions.len() as i64 + extra);
        }
        Term::Count(conditions.into(), extra)
    }

    /// The term that is each option's where its condition holds. Exactly one does.
    pub fn select(&mut self, mut options: Vec<Item>) -> Outcome<Term> {
        options.retain(|(condition, _)| *condition != NEVER);
        if let [(_, only)] = &options[..] {
            return Ok(only.clone());
        }
        if options.iter().any(|(_, option)| option.is_items()) {
            return self.merge_collections(&options);
        }
        let cases = self.spread(&options)?;
        self.join(cases)
    }

    fn merge_collections(&mut self, options: &[Item]) -> Outcome<Term> {
        let (mut kinds, mut rows) = (Vec::new(), Vec::new());
        for (condition, option) in options {
            let (kind, items) = self.items(option)?;
            kinds.push(kind);
            rows.push(
                items
                    .iter()
                    .map(|(there, item)| (self.diagrams.and(*condition, *there), item.clone()))
                    .collect_vec(),
            );
        }
        let kind = kinds.into_iter().all_equal_value().map_err(|_| Fault::Error)?;
        let is_even = rows.iter().map(Vec::len).all_equal();
        if kind == Kind::Set || kind == Kind::List && !is_even {
            return self.collect(kind, rows.concat());
        }
        if !is_even {
            return Err(Fault::Unbounded);
        }
        let mut items = Vec::new();
        for place in 0..rows[0].len() {
            let column = rows.iter().map(|row| row[place].clone()).collect_vec();
            let there = column.iter().fold(NEVER, |any, (there, _)| self.diagrams.or(any, *there));
            if there != NEVER {
                items.push((
                    if kind == Kind::Tuple || self.must(there) { ALWAYS } else { there },
                    self.select(column)?,
                ));
            }
        }
        Ok(Term::collection(kind, items))
    }

    /// Whether each holds only where those before it do, all along the path.
    fn has_no_gaps(&mut self, conditions: &[Condition]) -> bool {
        conditions.windows(2).all(|pair| {
            let gap = self.diagrams.and(!pair[0], pair[1]);
            !self.can(gap)
        })
    }

    /// The item in each place of a list, and where the list is that long.
    pub fn places(&mut self, items: &Rc<[Item]>) -> Outcome<Rc<[Item]>> {
        if self.has_no_gaps(&presence(items)) {
            return Ok(items.clone());
        }
        let (mut ranks, mut columns) = (vec![ALWAYS], vec![Vec::new(); items.len()]);
        for (there, item) in items.iter() {
            for (column, &rank) in columns.iter_mut().zip(&ranks) {
                let here = self.diagrams.and(rank, *there);
                column.extend(self.can(here).then(|| (here, item.clone())));
            }
            self.count_one_more(&mut ranks, *there);
        }
        let place = |column: Vec<Item>| {
            let there = column.iter().fold(NEVER, |any, (here, _)| self.diagrams.or(any, *here));
            Ok((there, self.select(column)?))
        };
        columns.into_iter().take_while(|column| !column.is_empty()).map(place).collect()
    }

    /// The items of a collection that must have just this many.
    pub fn unpack(&mut self, term: &Term, count: usize) -> Outcome<Vec<Term>> {
        let (_, items) = self.items(term)?;
        let places = self.places(&items)?;
        if places.len() < count {
            return Err(Fault::Error);
        }
        for (place, (there, _)) in places.iter().enumerate() {
            self.fail(if place < count { !*there } else { *there });
        }
        Ok(places[..count].iter().map(|(_, item)| item.clone()).collect())
    }
}
