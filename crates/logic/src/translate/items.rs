//! Visiting the items of a collection, and the clauses `for`, `if` and `with`.
//!
//! A visit hands each item to a continuation, and returns the branches that come out of it. A range is one
//! item with a variable of its own.

use bouton_automata::{Compare, Formula, Predicate};
use bouton_rules::{Builtin, Clause, Expr, Node, Pattern, Question, Result, Value};
use dashu_int::IBig;
use itertools::Itertools;

use super::Translator;
use crate::branch::{Branch, some};
use crate::number::Number;
use crate::symbol::{Frame, Logarithm, Symbol, beyond};

/// The longest range that is taken item by item where a variable will not do.
const MOST_UNROLLED: usize = 256;

/// What the consumer of a collection relies on.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    /// Each item comes exactly as often as it is there.
    counted: bool,
    /// The items come in order: branch by branch, and in a branch by its bound variables.
    ordered: bool,
    /// A short range is better taken item by item.
    unrolled: bool,
    /// A range may have no end.
    endless: bool,
}

impl Visit {
    pub const ANY: Self = Self { counted: false, ordered: false, unrolled: false, endless: false };
    pub const SEARCH: Self = Self { endless: true, ..Self::ANY };
    pub const COUNT: Self = Self { counted: true, ..Self::ANY };
    pub const FIRST: Self = Self { ordered: true, ..Self::SEARCH };
    pub const ROW: Self = Self { ordered: true, ..Self::COUNT };
    pub const TOTAL: Self = Self { unrolled: true, ..Self::COUNT };
    pub const LIST: Self = Self { ordered: true, ..Self::TOTAL };
}

pub(super) type Then<'t, 'a, T, U> = &'t mut dyn FnMut(&mut Translator<'a>, T) -> Result<Vec<Branch<U>>>;

impl<'a> Translator<'a> {
    pub fn items(
        &mut self,
        items: &'a Expr,
        frame: &Frame<'a>,
        visit: Visit,
    ) -> Result<Vec<Branch<Symbol<'a>>>> {
        self.each(items, frame, visit, &mut |_, item| Ok(vec![Branch::always(item)]))
    }

    /// The items in order, if it is plain how many there are.
    pub(super) fn listed(&mut self, items: &'a Expr, frame: &Frame<'a>) -> Result<Vec<Symbol<'a>>> {
        let items = self.items(items, frame, Visit::LIST)?;
        if !items.iter().all(Branch::is_certain) {
            return beyond("a list of no fixed length");
        }
        Ok(items.into_iter().map(|branch| branch.item).collect())
    }

    /// A collection as a value.
    pub(super) fn collection(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Symbol<'a>> {
        if matches!(expr.node, Node::Range(..) | Node::List(_) | Node::Comprehension(..))
            && let Ok(items) = self.attempt(|this| this.listed(expr, frame))?
        {
            return Ok(Symbol::List(items));
        }
        let items = self.items(expr, frame, Visit::ANY)?;
        if matches!(expr.node, Node::Set(_) | Node::Builtin(Builtin::Set, _))
            && items.iter().all(|item| item.bound.is_empty())
        {
            return Ok(Symbol::Set(items.into_iter().map(|branch| (branch.guard, branch.item)).collect()));
        }
        Ok(Symbol::Deferred(expr, frame.clone()))
    }

    pub(super) fn each<T>(
        &mut self,
        items: &'a Expr,
        frame: &Frame<'a>,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        self.spend(1)?;
        let branches = bouton_rules::limits::with_stack(|| match &items.node {
            Node::Range(low, high) => {
                let low = self.number(low, frame)?;
                let high = high.as_ref().map(|high| self.value(high, frame)).transpose()?;
                self.range(&low, high.as_ref(), visit, then)
            }
            Node::If(condition, yes, no) => {
                let sides = Branch::either(self.truth(condition, frame)?, [yes, no]);
                self.through(sides, |this, side| this.each(side, frame, visit, then))
            }
            Node::Comprehension(item, clauses) => self.strictly(|this| {
                this.choices(clauses, frame, visit, &mut |this, frame| {
                    let item = this.value(item, &frame)?;
                    then(this, item)
                })
            }),
            Node::Call(function, arguments) if !self.rules.functions[*function].recursive => {
                self.call(*function, arguments, frame, |this, body, frame| {
                    this.each(body, frame, visit, then)
                })
            }
            _ if self.locals_if_constant(items, frame).is_some() => {
                let fixed = self.value(items, frame)?;
                self.each_of(fixed, visit, then)
            }
            Node::List(parts) => self.spliced(parts, frame, visit, then),
            Node::Builtin(Builtin::List, inner) => {
                self.each(&inner[0], frame, Visit { endless: false, ..visit }, then)
            }
            Node::Set(parts) => self.members(visit, then, |this| {
                this.spliced(parts, frame, Visit::ANY, &mut |_, item| Ok(vec![Branch::always(item)]))
            }),
            Node::Builtin(Builtin::Set, inner) => {
                self.members(visit, then, |this| this.items(&inner[0], frame, Visit::ANY))
            }
            Node::Ask(
                question @ (Question::Moves | Question::WinningMoves | Question::DrawingMoves),
                arguments,
            ) => self.members(visit, then, |this| this.options(*question, arguments, frame)),
            Node::Builtin(builtin @ (Builtin::Digits | Builtin::Zeckendorf), arguments) => {
                let digits = self.digits(*builtin, arguments, frame, visit.ordered)?;
                self.through_in_order(digits, visit, then)
            }
            Node::Builtin(Builtin::PrimeFactors, _) if visit.counted => beyond("a count of prime factors"),
            Node::Builtin(builtin @ (Builtin::Divisors | Builtin::PrimeFactors), arguments) => {
                let number = self.number(&arguments[0], frame)?;
                let divisors = self.divisors(*builtin, &number)?;
                self.through_in_order(divisors, visit, then)
            }
            _ => {
                let collection = self.value(items, frame)?;
                self.each_of(collection, visit, then)
            }
        });
        branches.map_err(|error| super::placed(error, items))
    }

    /// Does the work of a comprehension, in which a question about what is not a position is an error.
    pub fn strictly<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (skips, lenient) = (self.skips.len(), std::mem::replace(&mut self.lenient, false));
        let result = work(self);
        self.lenient = lenient;
        let failures = Formula::any(self.skips.drain(skips..));
        self.doubt(failures);
        result
    }

    fn spliced<T>(
        &mut self,
        parts: &'a [Expr],
        frame: &Frame<'a>,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        // All of them are evaluated before any is visited.
        let mut evaluated = Vec::new();
        for part in parts {
            evaluated.push(match part.node {
                Node::Range(..) => {
                    self.items(part, frame, Visit::ANY)?;
                    Symbol::Deferred(part, frame.clone())
                }
                _ => Symbol::List(vec![self.value(part, frame)?]),
            });
        }
        self.through(evaluated.into_iter().map(Branch::always), |this, part| this.each_of(part, visit, then))
    }

    pub(super) fn each_of<T>(
        &mut self,
        collection: Symbol<'a>,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        match collection {
            Symbol::Deferred(items, frame) => self.each(items, &frame, visit, then),
            Symbol::List(items) | Symbol::Tuple(items) => {
                self.through(items.into_iter().map(Branch::always), then)
            }
            Symbol::Joined(lists) => {
                self.through(lists.map(Branch::always), |this, list| this.each_of(list, visit, then))
            }
            Symbol::Set(items) => self.members(visit, then, |_| {
                Ok(items.into_iter().map(|(guard, item)| Branch::when(guard, item)).collect())
            }),
            Symbol::Either(condition, sides) => {
                self.through(Branch::either(condition, *sides), |this, side| this.each_of(side, visit, then))
            }
            Symbol::Fixed(Value::List(items) | Value::Set(items)) => {
                let runs =
                    items.iter().map(|item| (item, item)).coalesce(|run, next| match (run.1, next.0) {
                        (Value::Int(last), Value::Int(first)) if last.to_big() + 1u8 == first.to_big() => {
                            Ok((run.0, next.1))
                        }
                        _ => Err((run, next)),
                    });
                self.through(runs.map(Branch::always), |this, (first, last)| match first {
                    Value::Int(first) => this.range(&first.to_big().into(), Some(&last.into()), visit, then),
                    _ => then(this, first.into()),
                })
            }
            _ => beyond("the items of this value"),
        }
    }

    /// Visits a set, given items that may repeat and come in any order.
    fn members<T>(
        &mut self,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
        items: impl FnOnce(&mut Self) -> Result<Vec<Branch<Symbol<'a>>>>,
    ) -> Result<Vec<Branch<T>>> {
        let items = items(self)?;
        if !visit.counted && !visit.ordered || items.is_empty() {
            return self.through(items, then);
        }
        if !visit.ordered && items.iter().all(|item| item.bound.is_empty()) {
            let mut distinct = Vec::new();
            for (index, item) in items.iter().enumerate() {
                let repeats = items[..index]
                    .iter()
                    .map(|other| Ok(other.guard.clone() & self.equal(&other.item, &item.item)?));
                distinct.push(item.clone().and(&!Formula::any(repeats.collect::<Result<Vec<_>>>()?)));
            }
            return self.through(distinct, then);
        }
        // A variable for each number in a member runs through the members once each, in ascending order.
        let shape = items[0].item.clone();
        let bound = shape.clone().into_fields().iter().map(|_| self.fresh.var()).collect_vec();
        let numbers = bound.iter().map(|var| Symbol::Number(var.into())).collect_vec();
        let member = if matches!(shape, Symbol::Tuple(_)) {
            Symbol::Tuple(numbers)
        } else {
            Symbol::from_fields(numbers)
        };
        let mut ways = Vec::new();
        for item in &items {
            let numbers: Vec<_> =
                item.item.clone().into_fields().into_iter().map(Symbol::number).try_collect()?;
            if numbers.len() != bound.len() {
                return beyond("a set of tuples of different lengths");
            }
            self.doubt(item.some(Formula::any(numbers.iter().map(Number::is_negative))));
            ways.push(item.some(self.equal(&item.item, &member)?));
        }
        self.through_in_order(Branch { bound, guard: Formula::any(ways), item: member }, visit, then)
    }

    /// Goes on from a branch with variables, under which several branches would interleave their items.
    fn through_in_order<T>(
        &mut self,
        branch: Branch<Symbol<'a>>,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        let branches = self.through([branch], then)?;
        if visit.ordered && branches.len() > 1 { beyond("the order of these items") } else { Ok(branches) }
    }

    fn range<T>(
        &mut self,
        low: &Number,
        high: Option<&Symbol<'a>>,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        let length = match high {
            None if !visit.endless => return beyond("a range without end here"),
            Some(Symbol::Number(high)) => high.plus(&low.scaled(-1)).as_constant().map(|span| span + 1u8),
            _ => None,
        };
        let length = length.and_then(|length| usize::try_from(length.max(IBig::ZERO)).ok());
        let length = length.filter(|length| *length <= MOST_UNROLLED);
        if !length.is_some_and(|length| length <= 2 || visit.unrolled) {
            let var = self.fresh.var();
            let item = if low.is_natural() { var.into() } else { low.map(|low| low + var) };
            // Item by item, a product with the variable would be exact.
            let products = self.products;
            self.products &= length.is_none();
            let attempt = self.attempt(|this| {
                let reached = high
                    .map_or(Ok(Formula::TRUE), |high| this.sorts_before(&item.clone().into(), high, true))?;
                let started = if low.is_natural() { low.at_most(&item) } else { Formula::TRUE };
                this.through_in_order(
                    Branch { bound: vec![var], guard: started & reached, item: item.into() },
                    visit,
                    then,
                )
            });
            self.products = products;
            let obstacle = match attempt? {
                Ok(branches) => return Ok(branches),
                Err(obstacle) => obstacle,
            };
            if length.is_none() {
                let exponent =
                    self.exponents.iter().find(|(exponent, _)| *exponent == var).map(|(_, base)| *base);
                let bounded_by =
                    if let Some(Symbol::Logarithm(high)) = high { Some(high.base) } else { None };
                return match (exponent.or(bounded_by), low.as_constant()) {
                    (Some(base), Some(low)) => self.exponents_from(low, high, base, visit, then),
                    _ => Err(obstacle),
                };
            }
        }
        let steps = 0..length.unwrap_or(0);
        self.through(steps.map(|step| Branch::always(low.map(|low| low + step).into())), then)
    }

    /// A range whose items serve as exponents. Its variable runs through the powers.
    fn exponents_from<T>(
        &mut self,
        low: &IBig,
        high: Option<&Symbol<'a>>,
        base: u32,
        visit: Visit,
        then: Then<'_, 'a, Symbol<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        let var = self.fresh.var();
        let item = Symbol::Logarithm(Logarithm { base, power: var.into(), offset: low.clone() });
        let branch = Branch { bound: vec![var], guard: Predicate::Power(base).of([var]), item };
        match high {
            Some(Symbol::Number(high))
                if !high.has_constant_cases()
                    || high.as_constant().is_some_and(|high| *high > 4000.into()) =>
            {
                // `base^last` is at least 1 and at least `base · last`, so a power within either is in range.
                // Whether a larger one is cannot be expressed, so it is in doubt wherever that matters.
                let last = high.map(|high| high - low.clone());
                let branches = self.through_in_order(branch.and(&!last.is_negative()), visit, then)?;
                let unsure = last.satisfies(|last| var.above(last * base) & var.above(1));
                self.doubt(some(&branches, |_| unsure.clone()));
                Ok(branches)
            }
            Some(high) => {
                let reached = self.sorts_before(&branch.item, high, true)?;
                self.through_in_order(branch.and(&reached), visit, then)
            }
            None => self.through_in_order(branch, visit, then),
        }
    }

    /// Goes on once for each choice that the clauses allow, with their names bound.
    pub(super) fn choices<T>(
        &mut self,
        clauses: &'a [Clause],
        frame: &Frame<'a>,
        visit: Visit,
        then: Then<'_, 'a, Frame<'a>, T>,
    ) -> Result<Vec<Branch<T>>> {
        let Some((clause, rest)) = clauses.split_first() else { return then(self, frame.clone()) };
        let mut go_on = |this: &mut Self, binding: Option<(&Pattern, Symbol<'a>)>| {
            let mut frame = frame.clone();
            binding.map_or(Ok(()), |(pattern, item)| bind(pattern, item, &mut frame))?;
            bouton_rules::limits::with_stack(|| this.choices(rest, &frame, visit, then))
        };
        match clause {
            Clause::If(condition) => {
                let condition = self.truth(condition, frame)?;
                self.through([Branch::when(condition, ())], |this, ()| go_on(this, None))
            }
            Clause::With(pattern, value) => {
                let value = self.value(value, frame)?;
                go_on(self, Some((pattern, value)))
            }
            Clause::For(pattern, items) => {
                self.each(items, frame, visit, &mut |this, item| go_on(this, Some((pattern, item))))
            }
        }
    }
}

fn bind<'a>(pattern: &Pattern, value: Symbol<'a>, frame: &mut Frame<'a>) -> Result<()> {
    match pattern {
        Pattern::Name(slot) => frame.set(*slot, value),
        Pattern::Tuple(patterns) => {
            let items = value.row()?;
            if items.len() != patterns.len() {
                return beyond("a pattern that does not fit");
            }
            patterns.iter().zip(items).try_for_each(|(pattern, item)| bind(pattern, item, frame))?;
        }
    }
    Ok(())
}
