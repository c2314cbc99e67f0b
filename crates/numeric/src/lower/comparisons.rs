//! Comparisons and membership.

use bouton_rules::{Expr, Node, Relation, Value};

use super::items::Sequence;
use super::term::Row;
use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Condition, Interval, Kind, Label, Op, Reg, Shape, Test};

/// The most bits in the bit set of a constant collection.
const MOST_BITS: f64 = (1 << 27) as f64;

type Link = (Relation, Expr);

impl Lowering<'_> {
    pub(super) fn comparison(&mut self, first: &Expr, links: &[Link]) -> Lowered<Term> {
        let [link] = links else {
            return self.truth_of(|this, no| this.jump_if_chain(first, links, false, no));
        };
        let condition = self.sole_link(first, link)?;
        Ok(Term::Bool(self.code.select(condition, 1, 0)))
    }

    fn sole_link(&mut self, left: &Expr, link @ (relation, right): &Link) -> Lowered<Condition> {
        if !matches!(relation, Relation::In | Relation::NotIn) {
            let sides = self.with_power(left, right, i64::MIN);
            if let Ok([a, b]) = sides.or_else(|_| self.with_power(right, left, i64::MIN).map(|[b, a]| [a, b]))
            {
                return Ok(self.related(a, *relation, b));
            }
        }
        let left = self.value(left)?;
        Ok(self.link(left, link, true)?.0)
    }

    pub(super) fn jump_if_chain(
        &mut self,
        first: &Expr,
        links: &[Link],
        sense: bool,
        label: Label,
    ) -> Lowered {
        if let [link] = links {
            return self
                .sole_link(first, link)
                .map(|condition| self.code.branch_on(condition.is(sense), label));
        }
        let (mut left, after) = (self.value(first)?, self.code.label());
        for (index, link) in links.iter().enumerate() {
            let (condition, is_last);
            is_last = index + 1 == links.len();
            (condition, left) = self.link(left, link, is_last)?;
            if is_last {
                self.code.branch_on(condition.is(sense), label);
            } else {
                self.code.branch_on(condition.is(false), if sense { after } else { label });
            }
        }
        self.code.mark(after);
        Ok(())
    }

    /// The condition under which a link holds, and its right side.
    fn link(&mut self, left: Term, (relation, right): &Link, is_last: bool) -> Lowered<(Condition, Term)> {
        if matches!(relation, Relation::In | Relation::NotIn) {
            let found = if is_last { self.contains(right, left.clone())? } else { return Err(Unsupported) };
            return Ok((self.code.condition(found, Test::NotEqual, 0).is(*relation == Relation::In), left));
        }
        let right = self.value(right)?;
        let orders = !matches!(relation, Relation::Equal | Relation::NotEqual);
        if orders
            && !(matches!(left, Term::Int(_) | Term::Boxed(_))
                || matches!(left.kind(), Some(Kind::Tuple | Kind::List)))
        {
            return Err(Unsupported);
        }
        let (a, b) = self.comparable(left, right.clone())?;
        Ok((self.related(a, *relation, b), right))
    }

    fn related(&mut self, a: Reg, relation: Relation, b: Reg) -> Condition {
        match relation {
            Relation::Equal => self.code.equality(a, b),
            Relation::Less => Condition(a, Test::Less, b),
            Relation::AtMost => Condition(a, Test::AtMost, b),
            Relation::Greater => Condition(b, Test::Less, a),
            Relation::AtLeast => Condition(b, Test::AtMost, a),
            _ => self.code.equality(a, b).is(false),
        }
    }

    /// Two numbers that compare as the terms do.
    pub(super) fn comparable(&mut self, left: Term, right: Term) -> Lowered<(Reg, Reg)> {
        match (self.spread(left), self.spread(right)) {
            (Term::Int(a), Term::Int(b))
            | (Term::Bool(a), Term::Bool(b))
            | (Term::Side(a), Term::Side(b)) => Ok((a, b)),
            (Term::Int(a), right @ Term::Boxed(_)) => Ok((a, self.as_int(right)?)),
            (left @ Term::Boxed(_), Term::Int(b)) => Ok((self.as_int(left)?, b)),
            (left, right) if left.kind() != right.kind() || left.kind() == Some(Kind::Sum) => {
                Err(Unsupported)
            }
            (left, right)
                if self.shape(&left).join(&self.shape(&right)).is_some_and(|shape| shape.is_flat()) =>
            {
                Ok(self.first_difference(&left.words(), &right.words()))
            }
            (left, right) => {
                let (left, right) = (self.as_row(left)?, self.as_row(right)?);
                self.first_difference_of_rows(&left, &right)
            }
        }
    }

    /// The first words that differ, or else the last.
    pub(super) fn first_difference(&mut self, left: &[Reg], right: &[Reg]) -> (Reg, Reg) {
        let pairs = left.iter().copied().zip(right.iter().copied()).rev();
        let first = pairs.reduce(|(x, y), (a, b)| {
            let same = Condition(a, Test::Equal, b);
            (self.code.select(same, x, a), self.code.select(same, y, b))
        });
        first.expect("a flat shape has a word")
    }

    fn first_difference_of_rows(&mut self, left: &Row, right: &Row) -> Lowered<(Reg, Reg)> {
        let (x, y, done) = (self.code.var(), self.code.var(), self.code.label());
        let shared = self.code.op(left.length, Op::Min, right.length);
        let counter = self.code.count_below(shared);
        let items = (self.item(left, counter.value), self.item(right, counter.value));
        let (a, b) = self.comparable(items.0, items.1)?;
        self.code.set(x, a);
        self.code.set(y, b);
        self.code.branch(a, Test::NotEqual, b, done);
        self.code.close(counter);
        self.code.set(x, left.length);
        self.code.set(y, right.length);
        self.code.mark(done);
        Ok((self.code.get(x, Interval::ALL), self.code.get(y, Interval::ALL)))
    }

    /// 1 if the item is among the items, else 0.
    fn contains(&mut self, items: &Expr, item: Term) -> Lowered<Reg> {
        let sequence = match &items.node {
            // The order and the repeats of a set do not matter here.
            Node::Set(members) if !items.is_constant(self.rules) => {
                Sequence::Built(self.literal(Kind::List, members)?)
            }
            _ => self.sequence(items)?,
        };
        self.is_among(sequence, item)
    }

    pub(super) fn is_among(&mut self, sequence: Sequence, item: Term) -> Lowered<Reg> {
        match (sequence, item) {
            (Sequence::Range { low, high, .. }, item) => {
                let item = self.as_int(item)?;
                let above = self.code.flag(low, Test::AtMost, item);
                let below = high.map_or(above, |high| self.code.flag(item, Test::AtMost, high));
                Ok(self.code.op(above, Op::And, below))
            }
            (Sequence::Built(Term::Known(value)), Term::Int(item)) if value.weight() > 4 => {
                self.in_bit_set(&value, item)
            }
            // The plain evaluator searches a long set by halves.
            (Sequence::Built(Term::Known(set @ Value::Set(_))), _) if set.weight() > 512 => Err(Unsupported),
            (sequence, item) => {
                let (found, done) = (self.code.var_from(1), self.code.label());
                self.each_of(sequence, &mut |this, other| {
                    let (a, b) = this.comparable(item.clone(), other)?;
                    this.code.branch(a, Test::Equal, b, done);
                    Ok(())
                })?;
                self.code.set(found, 0);
                self.code.mark(done);
                Ok(self.code.get(found, Interval::BIT))
            }
        }
    }

    fn in_bit_set(&mut self, collection: &Value, item: Reg) -> Lowered<Reg> {
        let span = match self.constants.row(collection).ok_or(Unsupported)?.item {
            Shape::Int(span) if span.size() <= MOST_BITS && !matches!(collection, Value::Sum(_)) => span,
            _ => return Err(Unsupported),
        };
        let bits = self.code.data(&self.constants.members(collection, span).ok_or(Unsupported)?);
        let found = self.truth_of(|this, no| {
            this.code.branch_outside(item, span, no);
            let bit = this.code.op(item, Op::Subtract, span.low);
            let index = this.code.op(bit, Op::ShiftRight, 6);
            let word = this.code.load(bits, index, Interval::ALL);
            let shifted = this.code.op(word, Op::ShiftRight, bit);
            let member = this.code.op(shifted, Op::And, 1);
            this.jump_on(member, false, no);
            Ok(())
        });
        Ok(found?.words()[0])
    }
}
