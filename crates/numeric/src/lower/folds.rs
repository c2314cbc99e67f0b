//! The functions over items, as loops.

use bouton_rules::{Builtin, Expr, Node};

use super::choices::Manner;
use super::items::Sequence;
use super::term::{Kept, Row};
use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Interval, Kind, Op, Reg, Test};

impl Lowering<'_> {
    pub fn fold(&mut self, function: Builtin, items: &Expr) -> Lowered<Term> {
        use Builtin::*;
        if !matches!(items.node, Node::Comprehension(..))
            && let Ok(term) = self.attempt(|this| this.without_a_loop(function, items))
        {
            return Ok(term);
        }
        if let Ok(number) = self.attempt(|this| this.of_few(function, items)) {
            return Ok(Term::Int(number));
        }
        match function {
            Sum | Product | Xor => self.total(function, items).map(Term::Int),
            Len | Count => self.counted(function, items).map(Term::Int),
            Min | Max | First => self.chosen(function, items),
            All | Any => {
                let unsettled = self.truth_of(|this, settled| {
                    this.each(items, &mut |this, item| {
                        let truth = this.as_truth(item)?;
                        this.jump_on(truth, function == Any, settled);
                        Ok(())
                    })
                })?;
                Ok(Term::Bool(self.code.op(unsettled.words()[0], Op::Xor, i64::from(function == Any))))
            }
            Set | Parts => self.gathered(function, |this, keep| this.each(items, keep)).map(Term::Row),
            _ => self
                .attempt(|this| this.in_registers(function, items))
                .or_else(|_| self.gathered(function, |this, keep| this.each(items, keep)).map(Term::Row)),
        }
    }

    fn without_a_loop(&mut self, function: Builtin, items: &Expr) -> Lowered<Term> {
        use Builtin::*;
        let is_range = matches!(items.node, Node::Range(..));
        if !(matches!(function, Len | Parts)
            || (function == Sum && matches!(items.node, Node::Slice(..)))
            || (is_range && matches!(function, Count | Min | Max | Sum | Xor)))
        {
            return Err(Unsupported);
        }
        match (function, self.sequence(items)?) {
            (Len, Sequence::Built(term)) => self.length(&term, false).map(Term::Int),
            (Sum, Sequence::Built(Term::Row(row))) => self.sum_of_stretch(&row).map(Term::Int),
            (Parts, Sequence::Built(term)) => match self.spread(term) {
                Term::Fixed(_, parts) => Ok(Term::Fixed(Kind::Sum, parts)),
                term => Ok(Term::Row(Row { kind: Kind::Sum, ..self.as_row(term)? })),
            },
            (_, Sequence::Range { low, high: Some(high), .. }) if function != Parts => {
                Ok(Term::Int(self.of_range(function, low, high)))
            }
            _ => Err(Unsupported),
        }
    }

    /// A few numbers are combined in registers, whose bounds are known better than a variable's.
    fn of_few(&mut self, function: Builtin, items: &Expr) -> Lowered<Reg> {
        let op = match (function, &items.node) {
            (Builtin::Sum, Node::Local(_) | Node::List(_)) => Op::Add,
            (Builtin::Min, Node::Local(_) | Node::List(_)) => Op::Min,
            (Builtin::Max, Node::Local(_) | Node::List(_)) => Op::Max,
            _ => return Err(Unsupported),
        };
        let items = self.sequence(items).and_then(|items| self.few(&items).ok_or(Unsupported))?;
        let number = |item| if let Term::Int(number) = item { Ok(number) } else { Err(Unsupported) };
        let numbers = items.into_iter().map(number).collect::<Lowered<Vec<_>>>()?;
        numbers.into_iter().reduce(|all, next| self.code.checked(all, op, next)).ok_or(Unsupported)
    }

    fn of_range(&mut self, function: Builtin, low: Reg, high: Reg) -> Reg {
        let code = &mut self.code;
        let past = code.checked(high, Op::Add, 1);
        let past = code.op(past, Op::Max, low);
        match function {
            Builtin::Min | Builtin::Max => {
                code.require(low, Test::AtMost, high);
                if function == Builtin::Min { low } else { high }
            }
            Builtin::Xor => {
                // Whole blocks of four cancel, which leaves the numbers from a block's start up to each end.
                let mut all = code.constant(0);
                for (end, back) in itertools::iproduct!([low, past], 1..=3) {
                    let (rest, number) = (code.op(end, Op::And, 3), code.op(end, Op::Subtract, back));
                    let included = code.condition(back, Test::AtMost, rest);
                    let number = code.select(included, number, 0);
                    all = code.op(all, Op::Xor, number);
                }
                all
            }
            Builtin::Sum => {
                let (length, ends) =
                    (code.checked(past, Op::Subtract, low), code.checked(low, Op::Add, high));
                let twice = code.checked(length, Op::Multiply, ends);
                code.op(twice, Op::Halve, 1)
            }
            _ => {
                let length = code.checked(past, Op::Subtract, low);
                code.bounded(length, Interval::NATURAL)
            }
        }
    }

    fn total(&mut self, function: Builtin, items: &Expr) -> Lowered<Reg> {
        let op = match function {
            Builtin::Sum => Op::Add,
            Builtin::Product => Op::Multiply,
            _ => Op::Xor,
        };
        let total = self.code.var_from(i64::from(op == Op::Multiply));
        let (outer, mut each, mut count) = (self.repeats.runs, Interval::point(0), 0.0);
        self.each(items, &mut |this, item| {
            let (item, before) = (this.as_int(item)?, this.code.get(total, Interval::ALL));
            (each, count) = (each.hull(this.code.bounds(item)), count + this.repeats.runs / outer);
            let after = this.code.checked(before, op, item);
            this.code.set(total, after);
            Ok(())
        })?;
        let bounds = match op {
            // Twice the count allows for its rounding.
            Op::Add if count.is_finite() => {
                each.apply(Op::Multiply, Interval::new(0, (2.0 * count + 1.0) as i64)).0
            }
            Op::Xor => each.apply(Op::Xor, each).0,
            _ if each.low >= 0 => Interval::NATURAL,
            _ => Interval::ALL,
        };
        Ok(self.code.get(total, bounds))
    }

    fn counted(&mut self, function: Builtin, items: &Expr) -> Lowered<Reg> {
        // The plain evaluator counts these without visiting them.
        if matches!(
            items.node,
            Node::Builtin(Builtin::Subsets | Builtin::Tuples | Builtin::Multisets | Builtin::Partitions, _)
        ) {
            return Err(Unsupported);
        }
        let count = self.code.var_from(0);
        self.each(items, &mut |this, item| {
            match item {
                Term::Bool(truth) if function == Builtin::Count => this.code.update(count, Op::Add, truth),
                Term::Boxed(_) if function == Builtin::Count => return Err(Unsupported),
                _ => this.code.update(count, Op::Add, 1),
            }
            Ok(())
        })?;
        Ok(self.code.get(count, Interval::new(0, i64::MAX / 2)))
    }

    /// `min`, `max` or `first`.
    fn chosen(&mut self, function: Builtin, items: &Expr) -> Lowered<Term> {
        let (mut best, found, done) = (Kept::default(), self.code.var_from(0), self.code.label());
        let manner = if function == Builtin::First { Manner::Exact } else { Manner::Any };
        self.items(items, manner, None, &mut |this, item| {
            let (item, better, next) = (this.spread(item), this.code.label(), this.code.label());
            if function != Builtin::First {
                if !this.shape(&item).is_flat() {
                    return Err(Unsupported);
                }
                best.admit(this, &item)?;
                let any = this.code.get(found, Interval::BIT);
                this.jump_on(any, false, better);
                let words: Vec<Reg> =
                    best.vars.iter().map(|var| this.code.get(*var, Interval::ALL)).collect();
                let (new, old) = this.first_difference(&item.words(), &words);
                let (a, b) = if function == Builtin::Min { (old, new) } else { (new, old) };
                this.code.branch(a, Test::AtMost, b, next);
            }
            this.code.mark(better);
            best.set(this, &item)?;
            this.code.set(found, 1);
            this.code.jump(if function == Builtin::First { done } else { next });
            this.code.mark(next);
            Ok(())
        })?;
        self.code.mark(done);
        let any = self.code.get(found, Interval::BIT);
        self.code.require(any, Test::NotEqual, 0);
        best.get(self)
    }
}
