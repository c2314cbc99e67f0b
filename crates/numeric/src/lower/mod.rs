//! Lowers expressions to the machine's instructions.
//!
//! The code gives the plain evaluator's value or jumps to the failure label: it fails wherever the evaluator
//! reports an error, and also where a number outgrows a word. Types are settled while lowering, tuples lie in
//! registers, and functions are inlined. What has no lowering is left to the plain evaluator, through the host.

mod choices;
mod collections;
mod comparisons;
mod constants;
mod folds;
mod functions;
mod guess;
mod items;
mod memo;
mod moves;
mod plain;
mod play;
mod powers;
mod questions;
mod reals;
mod recursion;
mod residues;
mod sieve;
mod stretches;
mod term;

use bouton_budget::Budget;
use bouton_rules::{Builtin, Connective, Expr, Node, Operator, Rules, limits};
pub use constants::Constants;
pub use moves::{Choice, Player, Run, Target};
pub use play::{Game, largest_number};
pub use questions::{Asked, Questions};

use rustc_hash::FxHashMap;
pub use term::Term;

use crate::machine::{Array, Builder, Interval, Kind, Label, Op, Reg, Test};

/// The most expressions that are lowered for one program, which bounds inlining and unrolling.
const MOST_EXPRESSIONS: usize = 30_000;

/// There is no lowering for this.
#[derive(Debug)]
pub struct Unsupported;

pub type Lowered<T = ()> = Result<T, Unsupported>;

pub struct Lowering<'a> {
    pub code: Builder,
    pub rules: &'a Rules,
    budget: &'a Budget,
    constants: &'a mut Constants,
    /// The names of the innermost call, by slot.
    locals: Vec<Option<Term>>,
    /// The fields and then the turn of the position that the rules are reading.
    here: Option<Vec<Reg>>,
    /// Present if questions may be asked.
    pub questions: Option<Questions>,
    pub repeats: Repeats,
    recursion: Option<recursion::Recursion>,
    /// The values and the stack of each recursive function, which all its calls share.
    memories: FxHashMap<usize, (memo::Memory, Array)>,
    expressions: usize,
}

/// How often the code being written is repeated.
#[derive(Clone, Copy)]
pub struct Repeats {
    /// At most how often it runs.
    pub runs: f64,
    /// A condition may make that far fewer.
    pub filtered: bool,
    /// How many copies of it unrolling makes.
    copies: usize,
    /// Its value is remembered, so that its pieces need not be.
    remembered: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(rules: &'a Rules, constants: &'a mut Constants, budget: &'a Budget) -> Self {
        Self {
            code: Builder::new(),
            rules,
            budget,
            constants,
            locals: Vec::new(),
            here: None,
            questions: None,
            repeats: Repeats { runs: 1.0, filtered: false, copies: 1, remembered: false },
            recursion: None,
            memories: FxHashMap::default(),
            expressions: 0,
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Lowered<Term> {
        self.expressions += 1;
        if self.expressions > MOST_EXPRESSIONS || (self.expressions > 1_000 && self.budget.check().is_err()) {
            return Err(Unsupported);
        }
        if let Some(value) = self.constant(expr) {
            return Ok(self.known(&value));
        }
        limits::with_stack(|| match self.sole_input(expr) {
            Some((key, scalar)) => self.remembered(key, scalar, |this| this.somehow(expr)),
            None => self.somehow(expr),
        })
    }

    fn somehow(&mut self, expr: &Expr) -> Lowered<Term> {
        self.attempt(|this| this.directly(expr)).or_else(|_| self.plainly(expr))
    }

    /// Leaves no code behind if the work fails.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let (checkpoint, repeats) = (self.code.checkpoint(), self.repeats);
        work(self).inspect_err(|_| {
            self.code.roll_back(checkpoint);
            self.repeats = repeats;
        })
    }

    fn in_frame<T>(&mut self, locals: Vec<Term>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.locals, locals.into_iter().map(Some).collect());
        let result = work(self);
        self.locals = outer;
        result
    }

    /// Lowers some code that goes to `label` when it fails.
    pub fn failing_to<T>(&mut self, label: Label, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.code.failure, label);
        let result = work(self);
        self.code.failure = outer;
        result
    }

    fn values(&mut self, exprs: &[Expr]) -> Lowered<Vec<Term>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn int(&mut self, expr: &Expr) -> Lowered<Reg> {
        self.value(expr).and_then(|term| self.as_int(term))
    }

    fn truth(&mut self, expr: &Expr) -> Lowered<Reg> {
        self.value(expr).and_then(|term| self.as_truth(term))
    }

    fn directly(&mut self, expr: &Expr) -> Lowered<Term> {
        Ok(match &expr.node {
            Node::Const(value) => self.known(value),
            Node::Param(param) => self.known(&self.rules.params[*param].value),
            Node::Local(slot) => self.locals.get(*slot).cloned().flatten().ok_or(Unsupported)?,
            Node::Field(field) => Term::Int(self.here.as_ref().ok_or(Unsupported)?[*field]),
            Node::Turn => Term::Side(*self.here.as_ref().and_then(|here| here.last()).ok_or(Unsupported)?),
            Node::Call(function, arguments) => self.call(expr, *function, arguments)?,
            Node::Builtin(builtin, arguments) => self.builtin(*builtin, arguments)?,
            Node::Ask(question, arguments) => self.ask(*question, arguments)?,
            Node::Negate(inner) => {
                let inner = self.int(inner)?;
                Term::Int(self.code.checked(0, Op::Subtract, inner))
            }
            Node::Not(inner) => {
                let inner = self.truth(inner)?;
                Term::Bool(self.code.op(inner, Op::Xor, 1))
            }
            Node::Arithmetic(Operator::Remainder, left, right) => Term::Int(self.remainder(left, right)?),
            Node::Arithmetic(operator, left, right) => self.arithmetic(*operator, left, right)?,
            Node::Logic(Connective::Iff, left, right) => {
                let (left, right) = (self.truth(left)?, self.truth(right)?);
                Term::Bool(self.code.flag(left, Test::Equal, right))
            }
            Node::Compare(first, links) => self.comparison(first, links)?,
            Node::Logic(..) => self.truth_of(|this, no| this.jump_directly(expr, false, no))?,
            Node::If(condition, yes, no) => self.either(condition, yes, no)?,
            Node::Tuple(items) => Term::Fixed(Kind::Tuple, self.values(items)?),
            Node::Parts(items) => Term::Fixed(Kind::Sum, self.values(items)?),
            Node::List(items) => self.literal(Kind::List, items)?,
            Node::Set(items) => self.literal(Kind::Set, items)?,
            Node::Range(..) | Node::Comprehension(..) => self.fold(Builtin::List, expr)?,
            Node::Index(row, place) => self.index(row, place)?,
            Node::Slice(row, from, to) => self.slice(row, from.as_ref(), to.as_ref())?,
            Node::Phi => return Err(Unsupported),
        })
    }

    fn arithmetic(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Lowered<Term> {
        if operator == Operator::Quotient
            && let Ok([a, b]) = self.with_power(left, right, 0)
        {
            return Ok(Term::Int(self.code.divide(a, Op::Quotient, b)));
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        let (a, b) = match (operator, &left, &right) {
            (Operator::Add, ..) if left.kind().is_some() => return self.joined(left, right),
            (Operator::Subtract, ..) if [&left, &right].map(Term::kind) == [Some(Kind::Set); 2] => {
                return self.without(left, right);
            }
            // A box may hold a collection, which only these three operators take.
            (Operator::Add | Operator::Subtract, Term::Boxed(_), Term::Boxed(_))
            | (Operator::Multiply, Term::Boxed(_), _)
            | (Operator::Multiply, _, Term::Boxed(_)) => return Err(Unsupported),
            _ => (self.as_int(left)?, self.as_int(right)?),
        };
        Ok(Term::Int(match operator {
            Operator::Add => self.code.checked(a, Op::Add, b),
            Operator::Subtract => self.code.checked(a, Op::Subtract, b),
            Operator::Multiply => self.code.checked(a, Op::Multiply, b),
            Operator::Quotient => self.code.divide(a, Op::Quotient, b),
            Operator::Remainder => self.code.divide(a, Op::Remainder, b),
            Operator::Power => self.code.power(a, b),
            Operator::Xor => self.code.op(a, Op::Xor, b),
            Operator::Divide => return Err(Unsupported),
        }))
    }

    /// Jumps if the condition's truth is `sense`.
    fn jump_if(&mut self, condition: &Expr, sense: bool, label: Label) -> Lowered {
        let branches = matches!(condition.node, Node::Not(_) | Node::Logic(..) | Node::Compare(..));
        if branches && self.sole_input(condition).is_none() {
            let jumped =
                limits::with_stack(|| self.attempt(|this| this.jump_directly(condition, sense, label)));
            if jumped.is_err() {
                let truth = self.plainly(condition).and_then(|term| self.as_truth(term))?;
                self.jump_on(truth, sense, label);
            }
        } else {
            let truth = self.truth(condition)?;
            self.jump_on(truth, sense, label);
        }
        Ok(())
    }

    fn jump_on(&mut self, truth: Reg, sense: bool, label: Label) {
        self.code.branch(truth, if sense { Test::NotEqual } else { Test::Equal }, 0, label);
    }

    fn jump_directly(&mut self, condition: &Expr, sense: bool, label: Label) -> Lowered {
        match &condition.node {
            Node::Not(inner) => self.jump_if(inner, !sense, label),
            Node::Compare(first, links) => self.jump_if_chain(first, links, sense, label),
            Node::Logic(connective, left, right) if *connective != Connective::Iff => {
                // The truth of the left side that settles the answer, and that answer.
                let (settling, answer) = (*connective == Connective::Or, *connective != Connective::And);
                let after = self.code.label();
                self.jump_if(left, settling, if answer == sense { label } else { after })?;
                if self.code.is_reachable() {
                    self.jump_if(right, sense, label)?;
                }
                self.code.mark(after);
                Ok(())
            }
            _ => {
                let truth = self.directly(condition).and_then(|term| self.as_truth(term))?;
                self.jump_on(truth, sense, label);
                Ok(())
            }
        }
    }

    /// True unless the code jumps to the label that it is given.
    fn truth_of(&mut self, test: impl FnOnce(&mut Self, Label) -> Lowered) -> Lowered<Term> {
        let (truth, done) = (self.code.var_from(0), self.code.label());
        test(self, done)?;
        self.code.set(truth, 1);
        self.code.mark(done);
        Ok(Term::Bool(self.code.get(truth, Interval::BIT)))
    }

    /// Lowers `work` for each branch of an `if` that can be taken, so that the branches may differ in type.
    fn for_branches(&mut self, expr: &Expr, work: &mut dyn FnMut(&mut Self, &Expr) -> Lowered) -> Lowered {
        let Node::If(condition, yes, no) = &expr.node else { return work(self, expr) };
        let (otherwise, done) = (self.code.label(), self.code.label());
        self.jump_if(condition, false, otherwise)?;
        for (branch, next) in [(yes, otherwise), (no, done)] {
            if self.code.is_reachable() {
                limits::with_stack(|| self.for_branches(branch, work))?;
            }
            self.code.jump(done);
            self.code.mark(next);
        }
        Ok(())
    }

    fn either(&mut self, condition: &Expr, yes: &Expr, no: &Expr) -> Lowered<Term> {
        let otherwise = self.code.label();
        self.jump_if(condition, false, otherwise)?;
        let mut arms = Vec::new();
        for branch in [yes, no] {
            if self.code.is_reachable() {
                let (term, tail) = (self.value(branch)?, self.code.label());
                self.code.jump(tail);
                arms.push((term, tail));
            }
            if std::ptr::eq(branch, yes) {
                self.code.mark(otherwise);
            }
        }
        self.merge(arms)
    }
}
