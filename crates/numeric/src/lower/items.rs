//! Loops over ranges, collections and combinations.

use bouton_rules::{Builtin, Expr, Node, Pattern};

use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Kind, Op, Reg};

/// The most copies of a loop's body that unrolling makes.
const MOST_COPIES: usize = 32;
/// The longest range that is unrolled.
const SHORT_RANGE: i64 = 6;
/// The most items in a subset, tuple or multiset, each of which takes a loop.
const MOST_CHOSEN: i64 = 40;

/// Items that are visited without being built.
#[derive(Clone)]
pub enum Sequence {
    Range {
        low: Reg,
        high: Option<Reg>,
        downwards: bool,
    },
    Built(Term),
    /// `subsets`, `tuples` or `multisets` of this size, from an ascending range or row.
    Chosen(Builtin, Box<Sequence>, usize),
}

pub type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Lowering<'a>, Term) -> Lowered;

impl<'a> Lowering<'a> {
    pub fn bind(&mut self, pattern: &Pattern, term: Term) -> Lowered {
        match pattern {
            Pattern::Name(slot) => {
                self.locals.resize(self.locals.len().max(slot + 1), None);
                self.locals[*slot] = Some(term);
                Ok(())
            }
            Pattern::Tuple(patterns) => {
                let items = self.unpacked(term, patterns.len())?;
                patterns.iter().zip(items).try_for_each(|(pattern, item)| self.bind(pattern, item))
            }
        }
    }

    pub(super) fn sequence(&mut self, items: &Expr) -> Lowered<Sequence> {
        use Builtin::{Multisets, Reversed, Subsets, Tuples};
        let unbuilt = self.attempt(|this| match &items.node {
            Node::Range(low, high) => {
                let (low, high) = (this.int(low)?, high.as_ref().map(|high| this.int(high)).transpose()?);
                Ok(Sequence::Range { low, high, downwards: false })
            }
            Node::Builtin(Reversed, arguments) if matches!(arguments[0].node, Node::Range(_, Some(_))) => {
                match this.sequence(&arguments[0])? {
                    Sequence::Range { low, high, .. } => Ok(Sequence::Range { low, high, downwards: true }),
                    _ => Err(Unsupported),
                }
            }
            Node::Builtin(builtin @ (Subsets | Tuples | Multisets), arguments) if arguments.len() == 2 => {
                let from = this.ascending(&arguments[0], *builtin == Subsets)?;
                let size = this.int(&arguments[1])?;
                let size = this
                    .code
                    .known(size)
                    .filter(|size| (1..=MOST_CHOSEN).contains(size))
                    .ok_or(Unsupported)?;
                Ok(Sequence::Chosen(*builtin, from.into(), size as usize))
            }
            Node::Call(function, arguments) => {
                let function = &this.rules.functions[*function];
                let body = &function.body.expr;
                if function.recursive
                    || !matches!(body.node, Node::Range(..) | Node::Builtin(Subsets | Tuples | Multisets, _))
                {
                    return Err(Unsupported);
                }
                let arguments = this.values(arguments)?;
                this.in_frame(arguments, |this| this.sequence(body))
            }
            _ => Err(Unsupported),
        });
        let sequence = unbuilt.or_else(|_| match items.node {
            // Its value would be lowered as a sequence again.
            Node::Range(..) => self.plainly(items).map(Sequence::Built),
            _ => self.value(items).map(Sequence::Built),
        })?;
        match sequence {
            Sequence::Built(term) if term.kind() == Some(Kind::Sum) => Err(Unsupported),
            sequence => Ok(sequence),
        }
    }

    fn ascending(&mut self, items: &Expr, distinct: bool) -> Lowered<Sequence> {
        match self.sequence(items)? {
            Sequence::Range { high: None, .. } => Err(Unsupported),
            Sequence::Range { low, high, .. } => Ok(Sequence::Range { low, high, downwards: false }),
            sequence => {
                let order = if distinct { Builtin::Set } else { Builtin::Sorted };
                self.gathered(order, |this, keep| this.each_of(sequence, keep))
                    .map(|row| Sequence::Built(Term::Row(row)))
            }
        }
    }

    /// `high - low`, if that is known and a loop over them is unrolled.
    pub(super) fn short_span(&self, low: Reg, high: Reg) -> Option<i64> {
        self.code
            .difference(high, low)
            .filter(|&span| span < SHORT_RANGE && self.may_unroll((span + 1).max(0) as usize))
    }

    /// The items, if their number is known and small enough for a loop over them to be unrolled.
    pub(super) fn few(&mut self, sequence: &Sequence) -> Option<Vec<Term>> {
        let items: Vec<Term> = match *sequence {
            Sequence::Range { low, high: Some(high), downwards } => {
                let span = self.short_span(low, high)?;
                let offset = |place| if downwards { span - place } else { place };
                (0..=span).map(|place| Term::Int(self.code.checked(low, Op::Add, offset(place)))).collect()
            }
            Sequence::Built(ref term) => match self.spread(term.clone()) {
                Term::Fixed(_, items) => items,
                _ => return None,
            },
            _ => return None,
        };
        self.may_unroll(items.len()).then_some(items)
    }

    pub(super) fn each_of(&mut self, sequence: Sequence, visit: Visit<'_, 'a>) -> Lowered {
        if let Some(items) = self.few(&sequence) {
            return self.unrolled(items, visit);
        }
        match sequence {
            Sequence::Range { low, high: Some(high), downwards } => {
                self.counting(low, high, downwards, &mut |this, item| visit(this, Term::Int(item)))
            }
            Sequence::Range { low, high: None, .. } => {
                let high = self.code.constant(i64::MAX);
                self.counting(low, high, false, &mut |this, item| visit(this, Term::Int(item)))?;
                self.code.fail();
                Ok(())
            }
            Sequence::Chosen(builtin, from, size) => {
                self.choose(builtin, &from, size, &mut Vec::new(), visit)
            }
            Sequence::Built(term) => self.each_member(term, false, visit),
        }
    }

    /// Visits the items of a collection, or the parts of a sum.
    pub(super) fn each_member(&mut self, term: Term, parts: bool, visit: Visit<'_, 'a>) -> Lowered {
        let (spread, zero) = (self.spread(term.clone()), self.code.constant(0));
        let term = match (spread, term) {
            (Term::Fixed(_, items), _) if self.may_unroll(items.len()) => return self.unrolled(items, visit),
            (_, Term::Boxed(number)) => Term::Boxed(number),
            (spread, term) => match (self.as_row(term), spread) {
                (Ok(row), _) => Term::Row(row),
                (_, Term::Fixed(_, items)) => return self.unrolled(items, visit),
                (_, known @ Term::Known(_)) => Term::Boxed(self.boxed(&known)),
                _ => return Err(Unsupported),
            },
        };
        let length = self.length(&term, parts)?;
        let last = self.code.op(length, Op::Subtract, 1);
        self.counting(zero, last, false, &mut |this, index| {
            let item = match &term {
                Term::Row(row) => this.item(row, index),
                _ => this.boxed_item(term.words()[0], index, parts),
            };
            visit(this, item)
        })
    }

    pub(super) fn may_unroll(&self, items: usize) -> bool {
        items <= 1 || self.repeats.copies * items <= MOST_COPIES
    }

    pub(super) fn unrolled<T>(
        &mut self,
        items: Vec<T>,
        mut visit: impl FnMut(&mut Self, T) -> Lowered,
    ) -> Lowered {
        let outer = self.repeats;
        self.repeats.copies = outer.copies.saturating_mul(items.len());
        for item in items {
            if self.code.is_reachable() {
                visit(self, item)?;
            }
        }
        self.repeats = outer;
        Ok(())
    }

    pub fn counting(
        &mut self,
        low: Reg,
        high: Reg,
        downwards: bool,
        visit: &mut dyn FnMut(&mut Self, Reg) -> Lowered,
    ) -> Lowered {
        if self.code.is_drifting() {
            return Err(Unsupported);
        }
        let (counter, outer) = (self.code.count(low, high, downwards), self.repeats);
        self.repeats.runs *= counter.turns;
        if self.code.is_reachable() {
            visit(self, counter.value)?;
        }
        self.repeats = outer;
        self.code.close(counter);
        Ok(())
    }

    /// One loop for each item that is still to be chosen, after those at the places `chosen`.
    fn choose(
        &mut self,
        builtin: Builtin,
        from: &Sequence,
        size: usize,
        chosen: &mut Vec<Reg>,
        visit: Visit<'_, 'a>,
    ) -> Lowered {
        let (first, last, row) = match from {
            Sequence::Range { low, high: Some(high), .. } => (*low, *high, None),
            Sequence::Built(Term::Row(row)) => {
                (self.code.constant(0), self.code.op(row.length, Op::Subtract, 1), Some(row))
            }
            _ => return Err(Unsupported),
        };
        if chosen.len() == size {
            let items = chosen
                .iter()
                .map(|&place| row.map_or(Term::Int(place), |row| self.item(row, place)))
                .collect();
            return visit(
                self,
                Term::Fixed(if builtin == Builtin::Subsets { Kind::Set } else { Kind::List }, items),
            );
        }
        let (low, high) = match (builtin, chosen.last()) {
            (Builtin::Subsets, before) => (
                before.map_or(first, |&before| self.code.checked(before, Op::Add, 1)),
                self.code.checked(last, Op::Subtract, (size - chosen.len() - 1) as i64),
            ),
            (Builtin::Multisets, Some(&before)) => (before, last),
            _ => (first, last),
        };
        self.counting(low, high, false, &mut |this, place| {
            chosen.push(place);
            this.choose(builtin, from, size, chosen, visit)?;
            chosen.pop();
            Ok(())
        })
    }
}
