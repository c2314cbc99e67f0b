//! The plain evaluator's walk over an expression, on symbols in place of values.

mod arithmetic;
mod comparisons;
mod folds;
mod functions;
mod items;
mod play;
mod products;
mod questions;
mod totals;

use bouton_automata::{Compare, Formula, Var};
use bouton_budget::Budget;
use bouton_rules::{
    Connective, Error, ErrorKind, Evaluator, Expr, Node, Operator, Place, Result, Rules, Value, limits,
};
use dashu_int::IBig;

pub(crate) use items::Visit;
use play::fields_of;

use crate::branch::{Branch, Fresh};
use crate::number::Number;
use crate::symbol::{Frame, Symbol, beyond};
use crate::{Known, Translation, Want};

/// Limits that keep every formula small enough to walk without a budget, and shallow enough for the stack.
const MOST_STEPS: usize = 200_000;
const MOST_CALLS: usize = 64;
const MOST_FORMULA_NODES: usize = 50_000;
const MOST_FORMULA_DEPTH: usize = 200;

pub(crate) struct Translator<'a> {
    pub rules: &'a Rules,
    budget: &'a Budget,
    known: Known<'a>,
    pub fresh: Fresh,
    steps: usize,
    calls: usize,
    /// Where evaluation may have failed so far. It may say so of more places than is true, never of fewer.
    doubts: Vec<Formula>,
    /// Where a question so far was not about a position. Exact outside the doubts.
    pub skips: Vec<Formula>,
    /// A condition that has no translation is put in doubt, and the walk goes on.
    pub lenient: bool,
    /// The first reason for such a doubt.
    obstacle: Option<Error>,
    /// Products, divisors and primes are translated, although automata can only bound them.
    pub products: bool,
    wants: Vec<Want>,
    inductions: Vec<Formula>,
    /// The variables that stood in an exponent, and its base.
    pub exponents: Vec<(Var, u32)>,
}

/// A stand-in for a condition that is in doubt. It does not fold, so what depends on it is still walked.
fn unknown_truth() -> Formula {
    Formula::Exists([].into(), Formula::TRUE.into())
}

fn is_small(formula: &Formula, depth: usize, nodes: &mut usize) -> bool {
    *nodes += 1;
    *nodes <= MOST_FORMULA_NODES
        && depth <= MOST_FORMULA_DEPTH
        && formula.parts().iter().all(|part| is_small(part, depth + 1, nodes))
}

fn is_small_symbol(symbol: &Symbol, nodes: &mut usize) -> bool {
    *nodes += 1;
    let mut number = |number: &Number| number.cases.iter().all(|case| is_small(&case.guard, 0, nodes));
    let is_small = match symbol {
        Symbol::Number(inner) | Symbol::Square { root: inner, .. } | Symbol::DigitSum { of: inner, .. } => {
            number(inner)
        }
        Symbol::Logarithm(logarithm) => number(&logarithm.power),
        Symbol::Truth(formula) => is_small(formula, 0, nodes),
        Symbol::Tuple(items) | Symbol::List(items) | Symbol::Sum(items) => {
            items.iter().all(|item| is_small_symbol(item, nodes))
        }
        Symbol::Set(items) => {
            items.iter().all(|(guard, item)| is_small(guard, 0, nodes) && is_small_symbol(item, nodes))
        }
        Symbol::Either(condition, sides) => {
            is_small(condition, 0, nodes) && sides.iter().all(|side| is_small_symbol(side, nodes))
        }
        Symbol::Deferred(_, frame) => {
            frame.locals.iter().flatten().all(|local| is_small_symbol(local, nodes))
        }
        Symbol::Joined(lists) => lists.iter().all(|list| is_small_symbol(list, nodes)),
        Symbol::Fixed(_) => true,
    };
    is_small && *nodes <= MOST_FORMULA_NODES
}

pub(crate) fn is_beyond(error: &Error) -> bool {
    error.kind() == ErrorKind::Unknown
}

impl<'a> Translator<'a> {
    /// The first `taken` variables are the caller's.
    pub fn new(rules: &'a Rules, known: Known<'a>, taken: usize, budget: &'a Budget) -> Self {
        Self {
            rules,
            budget,
            known,
            fresh: Fresh::after(taken),
            steps: 0,
            calls: 0,
            doubts: Vec::new(),
            skips: Vec::new(),
            lenient: false,
            obstacle: None,
            products: false,
            wants: Vec::new(),
            inductions: Vec::new(),
            exponents: Vec::new(),
        }
    }

    pub fn finish<T>(self, result: T) -> Translation<T> {
        let Self { doubts, obstacle, wants, inductions, .. } = self;
        Translation { result, doubt: Formula::any(doubts), obstacle, wants, inductions }
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.budget.check()?;
        self.steps += steps;
        if self.steps > MOST_STEPS { beyond("so long an expression") } else { Ok(()) }
    }

    /// Evaluation may fail here, if it has come this far.
    fn doubt(&mut self, condition: Formula) {
        if condition != Formula::FALSE {
            self.doubts.push(condition & !Formula::any(self.skips.iter().cloned()));
        }
    }

    /// Does work that is reached only through `branch`.
    pub fn within<T, U>(
        &mut self,
        branch: &Branch<U>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (doubts, skips) = (self.doubts.len(), self.skips.len());
        let mut result = work(self);
        let mut nodes = 0;
        for (events, from) in [(&mut self.doubts, doubts), (&mut self.skips, skips)] {
            let reached = branch.some(Formula::any(events.drain(from..)));
            if !is_small(&reached, 0, &mut nodes) {
                result = beyond("so large a formula");
            }
            events.extend((reached != Formula::FALSE).then_some(reached));
        }
        result
    }

    /// Does work that is reached only where the condition holds, unless it plainly never does.
    pub fn given<T>(
        &mut self,
        condition: &Formula,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let branch = Branch::when(condition.clone(), ());
        branch.is_possible().then(|| self.within(&branch, work)).transpose()
    }

    /// Goes on from each branch.
    pub fn through<T, U>(
        &mut self,
        branches: impl IntoIterator<Item = Branch<T>>,
        mut go_on: impl FnMut(&mut Self, T) -> Result<Vec<Branch<U>>>,
    ) -> Result<Vec<Branch<U>>> {
        let mut all = Vec::new();
        for branch in branches.into_iter().filter(Branch::is_possible) {
            let outer = branch.with(());
            let inner = self.within(&outer, |this| go_on(this, branch.item))?;
            self.spend(1 + inner.len())?;
            all.extend(inner.into_iter().map(|inner| outer.then(inner)).filter(Branch::is_possible));
        }
        Ok(all)
    }

    /// Tries one way to translate something. If it has no translation that way, it leaves no trace but the reason.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let marks = (self.doubts.len(), self.skips.len(), self.inductions.len());
        match work(self) {
            Err(error) if is_beyond(&error) => {
                self.doubts.truncate(marks.0);
                self.skips.truncate(marks.1);
                self.inductions.truncate(marks.2);
                Ok(Err(error))
            }
            done => done.map(Ok),
        }
    }

    pub fn truth(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Formula> {
        if !self.lenient {
            return self.value(expr, frame)?.truth();
        }
        Ok(self.leniently(|this| this.value(expr, frame)?.truth())?.unwrap_or_else(unknown_truth))
    }

    /// Puts work that has no translation in doubt.
    pub fn leniently<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let attempt = self.attempt(work)?;
        if let Err(obstacle) = &attempt {
            self.obstacle.get_or_insert(obstacle.clone());
            self.doubt(Formula::TRUE);
        }
        Ok(attempt.ok())
    }

    pub fn number(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Number> {
        self.value(expr, frame)?.number().map_err(|error| placed(error, expr))
    }

    fn constant(&mut self, expr: &'a Expr, frame: &Frame<'a>, role: &str) -> Result<IBig> {
        self.number(expr, frame)?
            .as_constant()
            .cloned()
            .map_or_else(|| beyond(&format!("{role} that varies")), Ok)
    }

    fn values(&mut self, exprs: &'a [Expr], frame: &Frame<'a>) -> Result<Vec<Symbol<'a>>> {
        exprs.iter().map(|expr| self.value(expr, frame)).collect()
    }

    pub fn value(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Symbol<'a>> {
        self.spend(1)?;
        let symbol = match self.locals_if_constant(expr, frame) {
            Some(locals) => Evaluator::new(self.rules, self.budget)
                .value(expr, &locals, None)
                .map(|value| (&value).into()),
            None => limits::with_stack(|| self.compound(expr, frame)),
        };
        self.kept_small(symbol.map_err(|error| placed(error, expr))?)
    }

    fn kept_small(&mut self, symbol: Symbol<'a>) -> Result<Symbol<'a>> {
        match symbol {
            symbol if !is_small_symbol(&symbol, &mut 0) => beyond("so large a formula"),
            Symbol::Number(number) => Ok(number.compact(&mut self.fresh).into()),
            symbol => Ok(symbol),
        }
    }

    /// The local names for the plain evaluator, if the expression depends on no variable.
    fn locals_if_constant(&self, expr: &Expr, frame: &Frame) -> Option<Vec<Value>> {
        if !expr.reads(self.rules).is_pure() {
            return None;
        }
        let mut locals = vec![Value::Bool(false); frame.locals.len()];
        for slot in expr.free_slots() {
            *locals.get_mut(slot)? = frame.locals[slot].as_ref()?.as_value()?;
        }
        Some(locals)
    }

    fn compound(&mut self, expr: &'a Expr, frame: &Frame<'a>) -> Result<Symbol<'a>> {
        let has_range = |items: &[Expr]| items.iter().any(|item| matches!(item.node, Node::Range(..)));
        let named =
            |symbol: Option<&Symbol<'a>>| symbol.cloned().map_or_else(|| beyond("this name here"), Ok);
        Ok(match &expr.node {
            Node::Const(_) | Node::Param(_) | Node::Phi => return beyond("this constant here"),
            Node::Field(field) => named(frame.fields.get(*field))?,
            Node::Local(slot) => named(frame.locals.get(*slot).and_then(Option::as_ref))?,
            Node::Turn => (&self.rules.sides[usize::from(frame.turn)]).into(),
            Node::Call(function, arguments) => self.call(*function, arguments, frame, Self::value)?,
            Node::Builtin(builtin, arguments) => self.builtin(expr, *builtin, arguments, frame)?,
            Node::Ask(question, arguments) => self.ask(expr, *question, arguments, frame)?,
            Node::Not(inner) => Symbol::Truth(!self.truth(inner, frame)?),
            Node::Negate(inner) => self.number(inner, frame)?.scaled(-1).into(),
            Node::Arithmetic(operator, left, right) => {
                if let Some(digit) = self.digit_at_place(expr, frame)? {
                    return Ok(digit.into());
                } else if *operator == Operator::Remainder
                    && let Some(residue) = self.residue_of_product(left, right, frame)?
                {
                    return Ok(residue.into());
                }
                let (left, right) = (self.value(left, frame)?, self.value(right, frame)?);
                self.arithmetic(*operator, left, right)?
            }
            Node::Logic(connective, left, right) => {
                Symbol::Truth(self.logic(*connective, left, right, frame)?)
            }
            Node::Compare(first, links) => Symbol::Truth(self.chain(first, links, frame)?),
            Node::If(condition, yes, no) => {
                let condition = self.truth(condition, frame)?;
                let yes = self.given(&condition, |this| this.value(yes, frame))?;
                let no = self.given(&!condition.clone(), |this| this.value(no, frame))?;
                let both = yes.into_iter().chain(no);
                both.reduce(|yes, no| Symbol::choose(&condition, yes, no))
                    .expect("a condition or its opposite")
            }
            Node::Tuple(items) => Symbol::Tuple(self.values(items, frame)?),
            Node::List(items) if !has_range(items) => Symbol::List(self.values(items, frame)?),
            Node::Set(items) if !has_range(items) => Symbol::set_of(self.values(items, frame)?),
            Node::Range(..) | Node::List(_) | Node::Set(_) | Node::Comprehension(..) => {
                self.collection(expr, frame)?
            }
            Node::Parts(parts) => Symbol::sum(self.values(parts, frame)?),
            Node::Index(row, place) => self.index(row, place, frame)?,
            Node::Slice(row, from, to) => {
                let row = self.value(row, frame)?.row()?;
                let from = self.slice_end(from.as_ref(), row.len(), frame)?.unwrap_or(0);
                let to = self.slice_end(to.as_ref(), row.len(), frame)?.unwrap_or(row.len());
                Symbol::List(row[from..to.max(from)].to_vec())
            }
        })
    }

    fn call<T>(
        &mut self,
        function: usize,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
        body: impl FnOnce(&mut Self, &'a Expr, &Frame<'a>) -> Result<T>,
    ) -> Result<T> {
        if self.calls == MOST_CALLS {
            return beyond("a function that calls itself");
        }
        let frame = frame.called(self.values(arguments, frame)?);
        // Giving up at the first obstacle keeps a recursion that never bottoms out from being walked as a tree.
        let lenient = self.lenient;
        self.lenient &= !self.rules.functions[function].recursive;
        self.calls += 1;
        let result = body(self, &self.rules.functions[function].body.expr, &frame);
        self.calls -= 1;
        self.lenient = lenient;
        result
    }

    fn logic(
        &mut self,
        connective: Connective,
        left: &'a Expr,
        right: &'a Expr,
        frame: &Frame<'a>,
    ) -> Result<Formula> {
        let left = self.truth(left, frame)?;
        let goes_on = match connective {
            Connective::And | Connective::Implies => left.clone(),
            Connective::Or => !left.clone(),
            Connective::Iff => Formula::TRUE,
        };
        let right = self.given(&goes_on, |this| this.truth(right, frame))?.unwrap_or(Formula::FALSE);
        Ok(match connective {
            Connective::And => left & right,
            Connective::Or => left | right,
            Connective::Implies => left.implies(right),
            Connective::Iff => left.iff(right),
        })
    }

    fn index(&mut self, row: &'a Expr, place: &'a Place, frame: &Frame<'a>) -> Result<Symbol<'a>> {
        if let Some(digit) = self.end_digit(row, place, frame)? {
            return Ok(digit.into());
        }
        let row = self.value(row, frame)?.row()?;
        let length = row.len();
        let index =
            self.number(&place.offset, frame)?.map(|term| term + if place.from_end { length } else { 0 });
        self.doubt(index.satisfies(|term| term.below(0) | term.at_least(length)));
        let mut places = row.into_iter().enumerate().rev();
        let Some((_, last)) = places.next() else { return beyond("an item of an empty list") };
        Ok(places.fold(last, |later, (at, item)| Symbol::choose(&index.equals(&at.into()), item, later)))
    }

    fn slice_end(
        &mut self,
        end: Option<&'a Place>,
        length: usize,
        frame: &Frame<'a>,
    ) -> Result<Option<usize>> {
        let Some(end) = end else { return Ok(None) };
        let offset = self.constant(&end.offset, frame, "a slice")? + if end.from_end { length } else { 0 };
        Ok(usize::try_from(offset.clamp(IBig::ZERO, length.into())).ok())
    }
}

/// Names the innermost expression that has no translation. One that the evaluator refuses has none either.
fn placed(error: Error, expr: &Expr) -> Error {
    match error.kind() {
        ErrorKind::Stopped(_) => error,
        ErrorKind::Unknown if !error.notes().is_empty() => error,
        _ => {
            let text: String = expr.span.text().chars().take(200).collect();
            Error::unknown(error.message()).with_note(format!("in `{text}`"))
        }
    }
}
