//! `for`, `if` and `with`.
//!
//! Where only the set of choices matters, as with a state's options, the collections that are looped over are not
//! built: the loop goes on inside their comprehensions, sums and functions, however the rules are worded.

use std::cell::Cell;

use bouton_rules::{Builtin, Clause, Connective, Expr, Node, Operator, Pattern, Rules, Slot, Value, limits};

use super::items::{Sequence, Visit};
use super::{Lowered, Lowering, Term};
use crate::machine::Kind;

/// What the code that receives some choices needs of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Each once, in order.
    Exact,
    /// Each at least once, in any order.
    Any,
    /// As [`Self::Any`], and it can take a stretch of a range at once.
    Stretched,
}

/// A loop among clauses.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    /// The name that it binds.
    pub counter: Slot,
    pub later: &'c [Clause],
    /// Set just before a visit that need not test the first of the later clauses.
    pub has_passed: &'c Cell<bool>,
}

impl<'c> Context<'c> {
    /// The condition that the later clauses begin with and its ever shorter beginnings, while they read the counter.
    pub fn conditions(self) -> impl Iterator<Item = &'c Expr> {
        let whole = if let Some(Clause::If(condition)) = self.later.first() { Some(condition) } else { None };
        let beginnings = std::iter::successors(whole, |condition| match &condition.node {
            Node::Logic(Connective::And, left, _) => Some(&**left),
            _ => None,
        });
        beginnings.filter(move |part| part.free_slots().contains(&self.counter))
    }
}

impl<'a> Lowering<'a> {
    /// Lowers `visit` for each choice that the clauses allow, with their names bound.
    pub(super) fn choices(
        &mut self,
        clauses: &[Clause],
        manner: Manner,
        visit: &mut dyn FnMut(&mut Self) -> Lowered,
    ) -> Lowered {
        if !self.code.is_reachable() {
            return Ok(());
        }
        let Some((clause, rest)) = clauses.split_first() else { return visit(self) };
        limits::with_stack(|| match clause {
            Clause::If(condition) => {
                let skip = self.code.label();
                self.jump_if(condition, false, skip)?;
                let outer = std::mem::replace(&mut self.repeats.filtered, true);
                self.choices(rest, manner, visit)?;
                self.repeats.filtered = outer;
                self.code.mark(skip);
                Ok(())
            }
            Clause::With(pattern, expr) => {
                let term = self.value(expr)?;
                self.bind(pattern, term)?;
                self.choices(rest, manner, visit)
            }
            Clause::For(pattern, items) => {
                if manner == Manner::Stretched
                    && let (Node::Range(..), [Clause::For(inner, few), rest @ ..]) = (&items.node, rest)
                    && let Some(directions) = self.members(few)
                {
                    // Each direction gets a loop of its own, so that its runs are not cut where another's end.
                    return self.unrolled(directions, |this, direction| {
                        this.items(items, manner, None, &mut |this, item| {
                            this.bind(pattern, item)?;
                            let direction = direction.clone().or_else(|expr| this.value(expr))?;
                            this.bind(inner, direction)?;
                            this.choices(rest, manner, visit)
                        })
                    });
                }
                let has_passed = &Cell::new(false);
                let context = match *pattern {
                    Pattern::Name(counter) => Some(Context { counter, later: rest, has_passed }),
                    Pattern::Tuple(_) => None,
                };
                self.items(items, manner, context, &mut |this, item| {
                    this.bind(pattern, item)?;
                    this.choices(&rest[has_passed.take().into()..], manner, visit)
                })
            }
        })
    }

    /// The few items of a collection that is constant, or else the expressions of those that are written out.
    fn members<'e>(&mut self, items: &'e Expr) -> Option<Vec<Result<Term, &'e Expr>>> {
        match (self.constant(items), &items.node) {
            (Some(Value::Sum(_)), _) => None,
            (Some(value), _) => {
                Some(self.few(&Sequence::Built(Term::Known(value)))?.into_iter().map(Ok).collect())
            }
            (_, Node::List(members) | Node::Set(members)) if self.may_unroll(members.len()) => members
                .iter()
                .map(|item| (!matches!(item.node, Node::Range(..))).then_some(Err(item)))
                .collect(),
            _ => None,
        }
    }

    /// Visits each item once, in order.
    pub fn each(&mut self, items: &Expr, visit: Visit<'_, 'a>) -> Lowered {
        self.items(items, Manner::Exact, None, visit)
    }

    pub(super) fn items(
        &mut self,
        items: &Expr,
        manner: Manner,
        context: Option<Context>,
        visit: Visit<'_, 'a>,
    ) -> Lowered {
        self.for_branches(items, &mut |this, items| {
            if let Node::Comprehension(item, clauses) = &items.node {
                return this.choices(clauses, manner, &mut |this| {
                    let item = this.value(item)?;
                    visit(this, item)
                });
            } else if manner != Manner::Exact
                && let Some(done) = this.unbuilt(items, manner, context, visit)
            {
                return done;
            }
            let sequence = this.sequence(items)?;
            if let Sequence::Range { low, high: Some(high), downwards } = sequence
                && this.short_span(low, high).is_none()
            {
                let (ends, visit) =
                    ([low, high], &mut |this: &mut Self, number| visit(this, Term::Int(number)));
                let (is_stretched, may_rise) =
                    (manner == Manner::Stretched, !downwards || manner != Manner::Exact);
                if (is_stretched && this.by_stretches(ends, visit).is_ok())
                    || context.filter(|_| may_rise).is_some_and(|context| {
                        (is_stretched && this.by_residues(ends, context, visit).is_ok())
                            || this.past_failures(ends, context, visit).is_ok()
                            || this.sieved(ends, context, visit).is_ok()
                    })
                {
                    return Ok(());
                }
            }
            this.each_of(sequence, visit)
        })
    }

    /// Visits the items of a collection without building it. `None`, with no code, if it is better built.
    fn unbuilt(
        &mut self,
        items: &Expr,
        manner: Manner,
        context: Option<Context>,
        visit: Visit<'_, 'a>,
    ) -> Option<Lowered> {
        use Builtin::{List, Reversed, Set, Sorted};
        let (rules, is_range) = (self.rules, |item: &Expr| matches!(item.node, Node::Range(..)));
        let pieces: Vec<(&Expr, bool)> = match &items.node {
            _ if items.is_constant(rules) => return None,
            Node::Builtin(List | Reversed | Set | Sorted, inner) if kind(&inner[0], rules).is_some() => {
                vec![(&inner[0], true)]
            }
            Node::Arithmetic(Operator::Add, left, right) if kind(items, rules).is_some() => {
                vec![(left, true), (right, true)]
            }
            Node::Arithmetic(Operator::Subtract, all, some) if kind(items, rules) == Some(Kind::Set) => {
                let Node::Set(members) = &some.node else { return None };
                let some = self.attempt(|this| {
                    let numbers = members.iter().map(|member| this.int(member).map(Term::Int));
                    numbers.collect::<Lowered<_>>().map(|numbers| Term::Fixed(Kind::List, numbers))
                });
                let some = some.ok()?;
                return Some(self.items(all, manner, None, &mut |this, item| {
                    this.unless_among(some.clone(), item, visit)
                }));
            }
            Node::List(members) | Node::Set(members) => {
                members.iter().map(|item| (item, is_range(item))).collect()
            }
            Node::Call(function, arguments) if kind(items, rules).is_some() => {
                let body = &rules.functions[*function].body.expr;
                return Some(self.values(arguments).and_then(|arguments| {
                    let caller = self.locals.clone();
                    self.in_frame(arguments, |this| {
                        this.items(body, manner, None, &mut |this, item| {
                            let own = std::mem::replace(&mut this.locals, caller.clone());
                            let visited = visit(this, item);
                            this.locals = own;
                            visited
                        })
                    })
                }));
            }
            _ => return None,
        };
        self.may_unroll(pieces.len()).then(|| {
            self.unrolled(pieces, |this, (piece, is_collection)| match is_collection {
                true => limits::with_stack(|| this.items(piece, manner, context, visit)),
                false => this.value(piece).and_then(|item| visit(this, item)),
            })
        })
    }
}

/// The kind of collection that an expression gives, where its form shows that.
fn kind(expr: &Expr, rules: &Rules) -> Option<Kind> {
    /// `effort` bounds the work, since functions may call each other many times over.
    fn within(expr: &Expr, rules: &Rules, effort: &mut u32) -> Option<Kind> {
        *effort = effort.checked_sub(1)?;
        match &expr.node {
            Node::List(_) | Node::Comprehension(..) | Node::Range(_, Some(_)) => Some(Kind::List),
            Node::Builtin(Builtin::List | Builtin::Reversed | Builtin::Sorted | Builtin::Divisors, _) => {
                Some(Kind::List)
            }
            Node::Set(_) | Node::Builtin(Builtin::Set, _) => Some(Kind::Set),
            Node::Arithmetic(Operator::Add | Operator::Subtract, a, b) | Node::If(_, a, b) => {
                within(a, rules, effort).filter(|&kind| within(b, rules, effort) == Some(kind))
            }
            Node::Call(function, _) if !rules.functions[*function].recursive => {
                within(&rules.functions[*function].body.expr, rules, effort)
            }
            _ => None,
        }
    }
    within(expr, rules, &mut 64)
}
