//! The plain evaluator, which defines the meaning of the language.

mod calls;
mod clauses;
mod folds;
mod functions;
mod operators;
mod play;
mod positions;
mod reals;
mod sequence;

use std::ops::ControlFlow;

use bouton_budget::{Budget, Reason};
use rustc_hash::{FxHashMap, FxHashSet};

use self::sequence::Sequence;
use crate::{
    Body, Builtin, Connective, Error, ErrorKind, Expr, Int, Items, Node, Operator, Place, Question, Relation,
    Result, Rules, State, Value, limits,
};

/// Answers the questions in an expression.
pub trait Oracle {
    /// The answer about a legal state. `is_position` is never asked.
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value>;

    /// The value of a fold that is proving long, if there is a better way than to visit its items one by one.
    fn fold(&mut self, _fold: &Fold, _budget: &Budget) -> Result<Option<Value>> {
        Ok(None)
    }
}

/// A call such as `count(loses(n) for n in 1..10^18)`. A list comprehension is [`Builtin::List`] of itself.
#[derive(Clone, Copy, Debug)]
pub struct Fold<'a> {
    /// One for which [`Builtin::is_fold`] holds.
    pub function: Builtin,
    pub items: &'a Expr,
    /// The values of the local names by slot. It holds at least the free slots of `items`.
    pub locals: &'a [Value],
    /// If present, it is positive, and any number with the same remainder will do.
    pub modulus: Option<&'a Int>,
}

type Flow = Result<ControlFlow<()>>;
type Memo = FxHashMap<(usize, Vec<Value>), Value>;

const GO_ON: Flow = Ok(ControlFlow::Continue(()));
/// What a question counts for, so that a fold is offered before its questions have grown a table piecemeal.
const QUESTION_STEPS: usize = 100;
const STEPS_BETWEEN_CHECKS: u64 = 1 << 10;

/// Evaluates expressions and plays the rules. It costs nothing to make one.
pub struct Evaluator<'a> {
    rules: &'a Rules,
    budget: &'a Budget,
    oracle: Option<&'a mut dyn Oracle>,
    /// The local names of the calls in progress. The innermost's begin at `base`.
    stack: Vec<Value>,
    base: usize,
    calls: usize,
    here: Here,
    /// The values of functions that ask questions.
    answers: Memo,
    steps: u64,
    next_check: u64,
    /// The step at which the outermost fold is given up and offered to the oracle.
    patience: Option<u64>,
    /// The folds, by address, for which the oracle had no better way.
    declined: FxHashSet<usize>,
}

/// The position that the rules are reading.
#[derive(Default)]
struct Here {
    state: Option<State>,
    /// The values of functions that read it.
    memo: Memo,
}

impl<'a> Evaluator<'a> {
    pub fn new(rules: &'a Rules, budget: &'a Budget) -> Self {
        Self {
            rules,
            budget,
            oracle: None,
            stack: Vec::new(),
            base: 0,
            calls: 0,
            here: Here::default(),
            answers: Memo::default(),
            steps: 0,
            next_check: STEPS_BETWEEN_CHECKS,
            patience: None,
            declined: FxHashSet::default(),
        }
    }

    pub fn with_oracle(mut self, oracle: &'a mut dyn Oracle) -> Self {
        self.oracle = Some(oracle);
        self
    }

    pub fn rules(&self) -> &'a Rules {
        self.rules
    }

    /// The value of a body that reads no position, with these values in its first slots.
    pub fn evaluate(&mut self, body: &Body, locals: &[Value]) -> Result<Value> {
        self.value(&body.expr, locals, None)
    }

    /// The value of any expression, given its free slots and, if it reads fields or `turn`, a state that is not a sum.
    pub fn value(&mut self, expr: &Expr, locals: &[Value], state: Option<&State>) -> Result<Value> {
        self.within(locals, state, |this| this.eval(expr))
    }

    /// Visits the items of an expression, given as for [`Self::value`], without building the collection.
    pub fn for_each_item(
        &mut self,
        items: &Expr,
        locals: &[Value],
        state: Option<&State>,
        mut visit: impl FnMut(Value) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.within(locals, state, |this| this.each(items, &mut |_, item| visit(item))).map(drop)
    }

    fn within<T>(
        &mut self,
        locals: &[Value],
        state: Option<&State>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.spend(1)?;
        limits::with_stack(|| match state {
            Some(state) => self.at(state.clone(), |this| this.in_frame(locals.iter().cloned(), work)),
            None => self.in_frame(locals.iter().cloned(), work),
        })
    }

    fn in_frame<T>(
        &mut self,
        locals: impl IntoIterator<Item = Value>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.base, self.stack.len());
        self.stack.extend(locals);
        let result = work(self);
        self.stack.truncate(std::mem::replace(&mut self.base, outer));
        result
    }

    /// Runs rules on `state`, which their errors then name.
    fn at<T>(&mut self, state: State, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.here, Here { state: Some(state), memo: Memo::default() });
        let result = work(self);
        let here = std::mem::replace(&mut self.here, outer);
        result.map_err(|error| match here.state {
            Some(state) if error.span().is_some() && error.notes().is_empty() => {
                let turn = self
                    .rules
                    .sides
                    .get(usize::from(state.turn))
                    .map(|side| format!(", with {side} to move"));
                let fields = self.rules.field_names();
                error.with_note(format!(
                    "in the position {fields} = {}{}",
                    state.position.brief(),
                    turn.unwrap_or_default()
                ))
            }
            _ => error,
        })
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps as u64;
        if self.steps < self.next_check { Ok(()) } else { self.check() }
    }

    /// A collection is gathered and then copied to its place.
    #[inline]
    fn make_room(&self, items: usize) -> Result<()> {
        if items < 1 << 16 { Ok(()) } else { Ok(self.budget.claim(2 * items * size_of::<Value>())?) }
    }

    #[cold]
    fn check(&mut self) -> Result<()> {
        self.next_check = self.steps + STEPS_BETWEEN_CHECKS;
        self.budget.check()?;
        if self.is_impatient() { Err(self.budget.stop(Reason::Cancelled).into()) } else { Ok(()) }
    }

    fn is_impatient(&self) -> bool {
        self.patience.is_some_and(|last_step| self.steps > last_step)
    }

    fn state_here(&self) -> Result<&State> {
        self.here.state.as_ref().ok_or_else(|| Error::input("this reads the position, but there is none"))
    }

    #[inline]
    fn eval(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.node {
            Node::Const(value) => Ok(value.clone()),
            Node::Local(slot) => Ok(self.stack[self.base + slot].clone()),
            _ => self.compound(expr).map_err(|error| error.at(&expr.span)),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.node {
            Node::Const(_) | Node::Local(_) => self.eval(expr),
            Node::Param(param) => Ok(self.rules.params[*param].value.clone()),
            Node::Field(field) => Ok(self.state_here()?.position.fields()[*field].clone()),
            Node::Turn => Ok(self.rules.sides[usize::from(self.state_here()?.turn)].clone()),
            Node::Call(function, arguments) => self.call(*function, arguments),
            Node::Builtin(builtin, arguments) => self.builtin(*builtin, arguments),
            Node::Ask(question, arguments) => self.ask(*question, arguments),
            Node::Phi => Err(reals::not_whole()),
            Node::Not(inner) => Ok(Value::Bool(!self.truth(inner)?)),
            Node::Negate(inner) => Ok((-&self.int(inner)?).into()),
            Node::Arithmetic(Operator::Remainder, left, right) if folds::may_be_vast(left) => {
                self.remainder(left, right)
            }
            Node::Arithmetic(operator, left, right) => {
                let (left, right) = (self.eval(left)?, self.eval(right)?);
                self.make_room(operators::items_built(*operator, &left, &right))?;
                let value = operators::arithmetic(*operator, &left, &right)?;
                self.spend(left.weight() + right.weight() + value.weight() - 3).map(|()| value)
            }
            Node::Logic(connective, left, right) => Ok(Value::Bool(match connective {
                Connective::And => self.truth(left)? && self.truth(right)?,
                Connective::Or => self.truth(left)? || self.truth(right)?,
                Connective::Implies => !self.truth(left)? || self.truth(right)?,
                Connective::Iff => self.truth(left)? == self.truth(right)?,
            })),
            Node::Compare(first, links) => self.compare(first, links).map(Value::Bool),
            Node::If(condition, yes, no) => {
                let branch = if self.truth(condition)? { yes } else { no };
                self.eval(branch)
            }
            Node::Range(..) => self.collect(expr).map(Value::list),
            Node::Comprehension(..) => self.fold(Builtin::List, expr, None),
            Node::Tuple(items) => Value::tuple(self.eval_all(items)?).within_limits(),
            Node::List(items) => Value::list(self.spliced(items)?).within_limits(),
            Node::Set(items) => Value::set(self.spliced(items)?).within_limits(),
            Node::Parts(parts) => Value::sum(self.eval_all(parts)?).within_limits(),
            Node::Index(row, place) => self.index(row, place),
            Node::Slice(row, from, to) => self.slice(row, from.as_ref(), to.as_ref()),
        }
    }

    fn eval_all(&mut self, exprs: &[Expr]) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    fn int(&mut self, expr: &Expr) -> Result<Int> {
        match self.eval(expr)? {
            Value::Int(number) => Ok(number),
            other => Err(other.is_not("a number").at(&expr.span)),
        }
    }

    fn truth(&mut self, expr: &Expr) -> Result<bool> {
        self.eval(expr)?.truth().map_err(|error| error.at(&expr.span))
    }

    fn spliced(&mut self, items: &[Expr]) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            match item.node {
                Node::Range(..) => values.append(&mut self.collect(item)?),
                _ => values.push(self.eval(item)?),
            }
            Items::within_limit(values.len())?;
        }
        Ok(values)
    }

    fn compare(&mut self, first: &Expr, links: &[(Relation, Expr)]) -> Result<bool> {
        let mut left = self.eval(first)?;
        for (index, (relation, right)) in links.iter().enumerate() {
            if matches!(relation, Relation::In | Relation::NotIn) && index + 1 == links.len() {
                let items = self.sequence(right)?;
                if let Sequence::Built { values, ascending: false } = &items {
                    self.spend(values.len() / 8)?;
                }
                return Ok(items.contains(&left, self.budget)? == (*relation == Relation::In));
            }
            let right = self.eval(right)?;
            self.spend(left.weight() - 1)?;
            if !operators::holds(*relation, &left, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    fn row(&mut self, row: &Expr) -> Result<Items> {
        match self.eval(row)? {
            Value::List(items) | Value::Tuple(items) => Ok(items),
            set @ Value::Set(_) => {
                Err(set.is_not("a list or tuple").with_help("`sorted(…)` lists a set").at(&row.span))
            }
            other => Err(other.is_not("a list or tuple").at(&row.span)),
        }
    }

    fn place(&mut self, place: &Place, length: usize) -> Result<Int> {
        let offset = self.int(&place.offset)?;
        Ok(if place.from_end { &offset + &length.into() } else { offset })
    }

    fn index(&mut self, row: &Expr, place: &Place) -> Result<Value> {
        let row = self.row(row)?;
        let index = self.place(place, row.len())?;
        let written = || if place.from_end { &index - &row.len().into() } else { index.clone() };
        index
            .to_usize()
            .and_then(|index| row.get(index))
            .cloned()
            .ok_or_else(|| operators::outside(&written(), &row))
    }

    fn slice(&mut self, row: &Expr, from: Option<&Place>, to: Option<&Place>) -> Result<Value> {
        let row = self.row(row)?;
        let mut end = |place: Option<&Place>, default: usize| {
            let Some(place) = place else { return Ok(default) };
            self.place(place, row.len())
                .map(|end| end.clamp(Int::ZERO, row.len().into()).to_usize().unwrap_or(default))
        };
        let (from, to) = (end(from, 0)?, end(to, row.len())?);
        self.spend(to.saturating_sub(from))?;
        self.make_room(to.saturating_sub(from))?;
        Ok(Value::list(row[from..to.max(from)].iter().cloned()))
    }

    fn ask(&mut self, question: Question, arguments: &[Expr]) -> Result<Value> {
        let arguments = self.eval_all(arguments)?;
        self.spend(QUESTION_STEPS + arguments.iter().map(Value::weight).sum::<usize>())?;
        match (question, self.state(&arguments), &mut self.oracle) {
            (Question::IsPosition, Ok(_), _) => Ok(Value::Bool(true)),
            (Question::IsPosition, Err(error), _) if error.kind() == ErrorKind::NotAPosition => {
                Ok(Value::Bool(false))
            }
            (_, state, Some(oracle)) => oracle.ask(question, &state?, self.budget),
            (_, state, None) => state.and(Err(Error::unknown("questions cannot be answered here"))),
        }
    }
}
