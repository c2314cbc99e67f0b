//! Reads each move of a list as tokens that leave one place for others.
//!
//! Once [`Flows`] has shown that a line only carries the items along, each number that it makes is one item plus a
//! linear term in the amount. So running it on two lists and two amounts shows what it does with all.

use std::ops::ControlFlow::{Break, Continue};

use bouton_budget::Budget;
use bouton_rules::{
    Builtin, Clause, Evaluator, Expr, MoveLine, Node, Operator, Pattern, Relation, Result, Rules, Slot,
    State, Value,
};
use itertools::Itertools;

use super::flow::{Flow, Flows};

/// The most items that are looked at for one line.
const MOST_WORK: usize = 1 << 28;
/// A choice costs about as much as looking at this many items.
const CHOICE_WORK: usize = 64;
/// A line may have this many choices more than there are triples of places.
const SPARE_CHOICES: usize = 1 << 12;

/// One choice of a line. It is legal if the source has enough tokens.
#[derive(Clone, PartialEq)]
pub struct Transfer {
    pub line: usize,
    /// The values of the line's loops.
    loops: Value,
    pub source: usize,
    /// How many leave it. `None` stands for any number, and the gains are then those for each one.
    pub amount: Option<i64>,
    /// Other places, each with how many it gains.
    pub gains: Vec<(usize, i64)>,
}

/// A line that only carries the items along.
pub struct Line {
    index: usize,
    /// The name that runs from 1 to an item, if one does.
    amount: Option<Slot>,
    loops: Vec<Slot>,
    slots: usize,
    /// For each choice: the values of the loops, by how much each condition on an item holds, and the new list.
    choices: Expr,
    /// The new list is given as the indexes and items that are `updated`, the last first, so its length costs nothing.
    is_sparse: bool,
}

/// What one choice does to one list.
#[derive(PartialEq)]
struct Effect {
    loops: Value,
    /// The places that change, and by how much.
    changes: Vec<(usize, i64)>,
    /// For each condition on an item: by how much more it holds than that the source keeps 0 tokens or more.
    margins: Vec<i64>,
}

impl Line {
    pub fn of(index: usize, line: &MoveLine, rules: &Rules) -> Option<Self> {
        let at = |node| Expr { node, span: line.span.clone() };
        let minus =
            |a: &Expr, b: &Expr| at(Node::Arithmetic(Operator::Subtract, a.clone().into(), b.clone().into()));
        let (mut flows, one) = (Flows::new(rules), at(Node::Const(1.into())));
        let (mut clauses, mut amount, mut loops, mut slacks) = (Vec::new(), None, Vec::new(), Vec::new());
        for clause in line.clauses.iter().flat_map(Clause::conjuncts) {
            loops.extend(matches!(clause, Clause::For(..)).then(|| clause.slots()).into_iter().flatten());
            let slack = match (&clause, &clause.expr().node) {
                _ if flows.learn(&clause).is_some() => {
                    clauses.push(clause);
                    continue;
                }
                (Clause::For(name @ Pattern::Name(slot), _), Node::Range(low, Some(high))) if matches!(&low.node, Node::Const(low) if *low == 1.into()) =>
                {
                    let item = match &high.node {
                        Node::Builtin(Builtin::Min, ends) if let [one, other] = &ends[..] => {
                            let [item, most] =
                                if flows.of(one)? == Flow::Item { [one, other] } else { [other, one] };
                            clauses.push(Clause::For(
                                name.clone(),
                                at(Node::Range(low.clone(), Some(most.clone().into()))),
                            ));
                            flows.learn(clauses.last()?)?;
                            item
                        }
                        _ if amount.replace(*slot).is_none() => {
                            flows.bind(name, Flow::Amount).map(|()| &**high)?
                        }
                        _ => return None,
                    };
                    minus(item, &at(Node::Local(*slot)))
                }
                (Clause::If(_), Node::Compare(left, links)) => match &links[..] {
                    [(Relation::AtLeast, right)] => minus(left, right),
                    [(Relation::Greater | Relation::NotEqual, right)] => minus(&minus(left, right), &one),
                    [(Relation::AtMost, right)] => minus(right, left),
                    [(Relation::Less, right)] => minus(&minus(right, left), &one),
                    _ => return None,
                },
                _ => return None,
            };
            (flows.of(&slack)? == Flow::Item).then_some(())?;
            let slot = line.locals.len() + slacks.len();
            slacks.push(at(Node::Local(slot)));
            clauses.push(Clause::With(Pattern::Name(slot), slack));
        }
        (flows.of(&line.target)? == Flow::Items).then_some(())?;
        loops.retain(|slot| Some(*slot) != amount);
        let (slots, values) =
            (line.locals.len() + slacks.len(), loops.iter().map(|slot| at(Node::Local(*slot))));
        let (mut list, mut updates) = (&line.target, Vec::new());
        while let Node::Builtin(Builtin::Updated, given) = &list.node {
            updates.push(at(Node::Tuple(given[1..].to_vec())));
            list = &given[0];
        }
        let is_sparse = matches!(list.node, Node::Field(_));
        let new = if is_sparse { at(Node::List(updates)) } else { line.target.clone() };
        let shown = vec![at(Node::Tuple(values.collect())), at(Node::List(slacks)), new];
        let choices = at(Node::Comprehension(at(Node::Tuple(shown)).into(), clauses));
        Some(Self { index, amount, loops, slots, choices, is_sparse })
    }

    /// The choices in lists of this length, if each is a transfer.
    pub fn transfers(&self, length: usize, rules: &Rules, budget: &Budget) -> Result<Option<Vec<Transfer>>> {
        let effects = |step, amount| {
            self.effects((0..length as i64).map(|place| step * place).collect(), amount, rules, budget)
        };
        let Some(single) = effects(0, 1)? else { return Ok(None) };
        let double = if self.amount.is_some() { effects(0, 2)? } else { Some(Vec::new()) };
        let Some(double) = double else { return Ok(None) };
        let scales = |(one, two): (&Effect, &Effect)| {
            one.changes
                .iter()
                .map(|&(place, change)| (place, change.saturating_mul(2)))
                .eq(two.changes.iter().copied())
                && one.margins.iter().zip(&two.margins).all(|(one, two)| one <= two)
        };
        if !single.iter().zip(&double).all(scales) || effects(1, 1)?.as_ref() != Some(&single) {
            return Ok(None);
        }
        let transfer = |Effect { loops, changes, .. }| {
            let (losses, gains): (Vec<_>, _) = changes.into_iter().partition(|(_, change)| *change < 0);
            let (source, amount) = (losses[0].0, losses[0].1.checked_neg()?);
            let amount = if self.amount.is_some() { (amount == 1).then_some(None)? } else { Some(amount) };
            Some(Transfer { line: self.index, loops, source, amount, gains })
        };
        Ok(single.into_iter().map(transfer).collect())
    }

    /// `None` unless each choice lowers just one item, and has no condition that fails while that one is not negative.
    fn effects(
        &self,
        list: Vec<i64>,
        amount: i64,
        rules: &Rules,
        budget: &Budget,
    ) -> Result<Option<Vec<Effect>>> {
        let work = CHOICE_WORK + if self.is_sparse { 0 } else { list.len() };
        let most = list.len().saturating_pow(3).saturating_add(SPARE_CHOICES).min(MOST_WORK / work);
        let effect = |shown: Value| {
            let [loops, slacks, new] = shown.fields() else { return None };
            let changes = self.changes(&list, new.items().ok()?)?;
            let &(source, change) = changes.iter().filter(|(_, change)| *change < 0).exactly_one().ok()?;
            let margin = |slack: &Value| {
                slack.to_i64()?.checked_sub(list[source] + change).filter(|margin| *margin >= 0)
            };
            let margins = slacks.items().ok()?.iter().map(margin).collect::<Option<_>>()?;
            Some(Effect { loops: loops.clone(), changes, margins })
        };
        let (state, mut effects) =
            (State::new(Value::list(list.iter().map(|&item| item.into()))), Some(Vec::new()));
        let locals = self.locals(&[], amount.into());
        Evaluator::new(rules, budget).for_each_item(&self.choices, &locals, Some(&state), |shown| {
            match (&mut effects, effect(shown)) {
                (Some(effects), Some(effect)) if effects.len() < most => effects.push(effect),
                _ => effects = None,
            }
            Ok(if effects.is_some() { Continue(()) } else { Break(()) })
        })?;
        Ok(effects)
    }

    fn changes(&self, old: &[i64], new: &[Value]) -> Option<Vec<(usize, i64)>> {
        let (mut changes, mut updated) = (Vec::new(), Vec::new());
        for (index, item) in new.iter().enumerate() {
            let (place, item) = match item.fields() {
                [place, item] if self.is_sparse => (place.int().ok()?.to_usize()?, item),
                _ => (index, item),
            };
            let change = item.to_i64()?.checked_sub(*old.get(place)?)?;
            changes.extend((change != 0 && !updated.contains(&place)).then_some((place, change)));
            updated.extend(self.is_sparse.then_some(place));
        }
        (self.is_sparse || new.len() == old.len()).then_some(changes)
    }

    fn locals(&self, loops: &[Value], amount: Value) -> Vec<Value> {
        let mut locals = vec![Value::Bool(false); self.slots];
        for (slot, value) in self.loops.iter().zip(loops).chain(self.amount.iter().zip([&amount])) {
            locals[*slot] = value.clone();
        }
        locals
    }

    /// The names' values in one of this line's transfers.
    pub fn locals_of(&self, transfer: &Transfer, amount: Value) -> Vec<Value> {
        self.locals(transfer.loops.fields(), amount)
    }
}
