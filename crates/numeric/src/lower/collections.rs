//! Building, indexing and slicing collections.

use bouton_rules::{Builtin, Clause, Expr, Node, Operator, Pattern, Place, Value};

use super::items::{Sequence, Visit};
use super::term::Row;
use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Condition, Interval, Kind, Op, Reg, Service, Shape, Test};

impl<'a> Lowering<'a> {
    /// The row that `list`, `set`, `sorted`, `reversed` or `parts` makes of the items that `produce` hands over.
    pub(super) fn gathered(
        &mut self,
        order: Builtin,
        produce: impl FnOnce(&mut Self, Visit<'_, 'a>) -> Lowered,
    ) -> Lowered<Row> {
        let (buffer, mut shape) = (self.code.new_store(), None::<Shape>);
        self.code.serve(Service::Clear(buffer), &[], &[]);
        produce(self, &mut |this, item| {
            let item = this.spread(item);
            let own = this.shape(&item);
            let joined =
                shape.as_ref().unwrap_or(&own).join(&own).filter(Shape::is_flat).ok_or(Unsupported)?;
            let push = Service::Push { buffer, width: joined.width(), distinct: order == Builtin::Set };
            this.code.serve(push, &item.words(), &[]);
            shape = Some(joined);
            Ok(())
        })?;
        let item = shape.unwrap_or(Shape::Int(Interval::point(0)));
        let kind = match order {
            Builtin::Set => Kind::Set,
            Builtin::Parts => Kind::Sum,
            _ => Kind::List,
        };
        let arrange = Service::Arrange { buffer, width: item.width(), order };
        let words = self.code.serve(arrange, &[], &Shape::Row(kind, item.clone().into()).words());
        Ok(Row { kind, item, start: words[0], length: words[1], within: None })
    }

    /// What `list`, `sorted` or `reversed` makes of a few items whose number is known.
    pub(super) fn in_registers(&mut self, order: Builtin, items: &Expr) -> Lowered<Term> {
        let (source, mapping) = match &items.node {
            Node::Comprehension(item, clauses) => match &clauses[..] {
                [Clause::For(pattern, source)] => (source, Some((pattern, item))),
                _ => return Err(Unsupported),
            },
            _ => (items, None),
        };
        let mut items = self.sequence(source).and_then(|sequence| self.few(&sequence).ok_or(Unsupported))?;
        if let Some((pattern, item)) = mapping {
            let mapped =
                items.into_iter().map(|term| self.bind(pattern, term).and_then(|()| self.value(item)));
            items = mapped.collect::<Lowered<_>>()?;
        }
        match order {
            Builtin::List => {}
            Builtin::Reversed => items.reverse(),
            _ => {
                let number = |item| if let Term::Int(number) = item { Ok(number) } else { Err(Unsupported) };
                let mut numbers = items.into_iter().map(number).collect::<Lowered<Vec<_>>>()?;
                self.sort(&mut numbers);
                items = numbers.into_iter().map(Term::Int).collect();
            }
        }
        Ok(Term::Fixed(Kind::List, items))
    }

    /// `[…]` or `{…}`.
    pub(super) fn literal(&mut self, kind: Kind, items: &[Expr]) -> Lowered<Term> {
        let is_range = |item: &Expr| matches!(item.node, Node::Range(..));
        if !items.iter().any(is_range) && (kind == Kind::List || items.len() < 2) {
            return Ok(Term::Fixed(kind, self.values(items)?));
        }
        let number = |this: &mut Self, item: &Expr| {
            this.int(item).and_then(|item| this.code.known(item).ok_or(Unsupported))
        };
        if kind == Kind::Set
            && !items.iter().any(is_range)
            && let Ok(numbers) =
                self.attempt(|this| items.iter().map(|item| number(this, item)).collect::<Lowered<Vec<_>>>())
        {
            return Ok(Term::Known(Value::set(numbers.into_iter().map(Value::from))));
        }
        if let ([a, b], false) = (items, items.iter().any(is_range))
            && let Ok(pair) = self.attempt(|this| this.pair(a, b))
        {
            return Ok(pair);
        }
        let row =
            self.gathered(if kind == Kind::Set { Builtin::Set } else { Builtin::List }, |this, keep| {
                items.iter().try_for_each(|item| match is_range(item) {
                    true => this.each(item, keep),
                    false => this.value(item).and_then(|item| keep(this, item)),
                })
            });
        row.map(Term::Row)
    }

    /// A set of two numbers, which is common in moves and needs no help from the host.
    fn pair(&mut self, a: &Expr, b: &Expr) -> Lowered<Term> {
        let (Term::Int(a), Term::Int(b)) = (self.value(a)?, self.value(b)?) else { return Err(Unsupported) };
        let items = [Op::Min, Op::Max].map(|op| Term::Int(self.code.op(a, op, b)));
        let row = self.as_row(Term::Fixed(Kind::Set, items.into()))?;
        Ok(Term::Row(Row { length: self.code.select(Condition(a, Test::Equal, b), 1, 2), ..row }))
    }

    /// The sum of two lists or of two sets.
    pub(super) fn joined(&mut self, left: Term, right: Term) -> Lowered<Term> {
        let order = match (left.kind(), right.kind()) {
            (Some(Kind::List), Some(Kind::List)) => Builtin::List,
            (Some(Kind::Set), Some(Kind::Set)) => Builtin::Set,
            _ => return Err(Unsupported),
        };
        match (self.spread(left.clone()), self.spread(right.clone())) {
            (Term::Fixed(Kind::List, left), Term::Fixed(_, right)) => {
                return Ok(Term::Fixed(Kind::List, [left, right].concat()));
            }
            (_, Term::Fixed(_, right)) if right.is_empty() => return Ok(left),
            _ => {}
        }
        let both = |this: &mut Self, keep: Visit<'_, 'a>| {
            [left, right].into_iter().try_for_each(|side| this.each_of(Sequence::Built(side), keep))
        };
        self.gathered(order, both).map(Term::Row)
    }

    /// The difference of two sets.
    pub(super) fn without(&mut self, all: Term, some: Term) -> Lowered<Term> {
        let row = self.gathered(Builtin::Set, |this, keep| {
            this.each_of(Sequence::Built(all), &mut |this, item| this.unless_among(some.clone(), item, keep))
        });
        row.map(Term::Row)
    }

    /// Visits an item that is not in a collection.
    pub(super) fn unless_among(&mut self, items: Term, item: Term, visit: Visit<'_, 'a>) -> Lowered {
        let (found, next) = (self.is_among(Sequence::Built(items), item.clone())?, self.code.label());
        self.jump_on(found, true, next);
        visit(self, item)?;
        self.code.mark(next);
        Ok(())
    }

    /// A sum of many copies of one part, as the two or three copies that have its Grundy value.
    pub(super) fn copies(&mut self, sum: &Expr) -> Lowered<Term> {
        let Node::Builtin(Builtin::Parts, items) = &sum.node else { return Err(Unsupported) };
        let (part, count) = match &items.first().ok_or(Unsupported)?.node {
            Node::Arithmetic(Operator::Multiply, a, b) => match [&a.node, &b.node] {
                [Node::List(only), _] if only.len() == 1 => (&only[0], self.int(b)?),
                [_, Node::List(only)] if only.len() == 1 => (&only[0], self.int(a)?),
                _ => return Err(Unsupported),
            },
            Node::Comprehension(part, clauses) => match &clauses[..] {
                [Clause::For(Pattern::Name(slot), times)] if !part.free_slots().contains(slot) => {
                    (&**part, self.fold(Builtin::Len, times).and_then(|count| self.as_int(count))?)
                }
                _ => return Err(Unsupported),
            },
            _ => return Err(Unsupported),
        };
        // A range would be spliced.
        let part =
            Some(self.value(part)?).filter(|part| matches!(part, Term::Int(_) | Term::Fixed(Kind::Tuple, _)));
        let row = self.as_row(Term::Fixed(Kind::Sum, vec![part.ok_or(Unsupported)?; 3]))?;
        let (count, parity) = (self.code.op(count, Op::Max, 0), self.code.op(count, Op::And, 1));
        let most = self.code.op(parity, Op::Add, 2);
        Ok(Term::Row(Row { length: self.code.op(count, Op::Min, most), ..row }))
    }

    fn indexable(&mut self, row: &Expr) -> Lowered<Term> {
        Some(self.value(row)?)
            .filter(|term| matches!(term.kind(), Some(Kind::List | Kind::Tuple)))
            .ok_or(Unsupported)
    }

    fn place(&mut self, place: &Place, length: Reg) -> Lowered<Reg> {
        let offset = self.int(&place.offset)?;
        Ok(if place.from_end { self.code.checked(offset, Op::Add, length) } else { offset })
    }

    pub(super) fn index(&mut self, row: &Expr, place: &Place) -> Lowered<Term> {
        let term = self.indexable(row)?;
        let length = self.length(&term, false)?;
        let index = self.place(place, length)?;
        self.code.require(index, Test::Within, length);
        if let (Term::Fixed(_, items), Some(index)) = (self.spread(term.clone()), self.code.known(index))
            && let Some(item) = usize::try_from(index).ok().and_then(|index| items.get(index))
        {
            return Ok(item.clone());
        }
        let row = self.as_row(term)?;
        Ok(self.item(&row, index))
    }

    pub(super) fn slice(&mut self, row: &Expr, from: Option<&Place>, to: Option<&Place>) -> Lowered<Term> {
        let term = self.indexable(row)?;
        let (zero, length) = (self.code.constant(0), self.length(&term, false)?);
        let mut end = |place: Option<&Place>, default: Reg, least: Reg| {
            let Some(place) = place else { return Ok(default) };
            let place = self.place(place, length)?;
            let within = self.code.op(place, Op::Min, length);
            Ok(self.code.op(within, Op::Max, least))
        };
        let from = end(from, zero, zero)?;
        let to = end(to, length, from)?;
        if let (Term::Fixed(_, items), Some(from), Some(to)) =
            (&term, self.code.known(from), self.code.known(to))
            && let Some(items) = items.get(from as usize..to as usize)
        {
            return Ok(Term::Fixed(Kind::List, items.to_vec()));
        }
        let row = self.as_row(term)?;
        let skipped = self.code.op(from, Op::Multiply, 8 * row.item.width() as i64);
        let (start, length) =
            (self.code.op(row.start, Op::Add, skipped), self.code.op(to, Op::Subtract, from));
        Ok(Term::Row(Row {
            kind: Kind::List,
            start,
            length: self.code.bounded(length, Interval::NATURAL),
            ..row
        }))
    }

    /// The sum of a stretch of a constant list, as the difference of two running totals.
    pub(super) fn sum_of_stretch(&mut self, row: &Row) -> Lowered<Reg> {
        let list = row.within.as_ref().filter(|_| matches!(row.item, Shape::Int(_))).ok_or(Unsupported)?;
        let (items, totals) =
            self.constants.row(list).zip(self.constants.running_totals(list)).ok_or(Unsupported)?;
        let skipped = self.code.op(row.start, Op::Subtract, items.address());
        let from = self.code.op(skipped, Op::ShiftRight, 3);
        let (to, array) = (self.code.op(from, Op::Add, row.length), self.code.data(&totals));
        let [before, after] = [from, to].map(|index| self.code.load(array, index, totals.item.words()[0]));
        Ok(self.code.checked(after, Op::Subtract, before))
    }

    pub(super) fn updated(&mut self, arguments: &[Expr]) -> Lowered<Term> {
        let Term::Fixed(kind, items) = self.indexable(&arguments[0]).map(|term| self.spread(term))? else {
            return Err(Unsupported);
        };
        let (index, new) = (self.int(&arguments[1])?, self.int(&arguments[2])?);
        self.code.require(index, Test::Within, items.len() as i64);
        let items = (0..).zip(items).map(|(place, item): (i64, _)| {
            let (old, chosen) = (self.as_int(item)?, self.code.condition(index, Test::Equal, place));
            Ok(Term::Int(self.code.select(chosen, new, old)))
        });
        Ok(Term::Fixed(kind, items.collect::<Lowered<_>>()?))
    }
}
