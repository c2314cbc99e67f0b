//! The evaluator's meaning, with unknown fields.
//!
//! An expression gives cases that together hold every possibility, each with its value. Whatever might raise an
//! error gives `None`, or is set aside as a [`Term`] and noted as a doubt.

mod clauses;
mod collections;
mod operators;

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Builtin, Connective, Evaluator, Expr, Int, Node, Operator, Relation, Rules, Value, limits,
};

use crate::linear::{Linear, Var};
use crate::outline::is_one_list;
use crate::polyhedron::Polyhedron;

/// The steps of work after which rules are taken to have no shape.
const FUEL: usize = 100_000;
/// A constant collection with more items would use up the fuel.
const MOST_VISITED: usize = FUEL / 8;
/// The bits in a number that is worth reasoning about.
const MOST_BITS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Number(Linear),
    Tuple(Vec<Symbol>),
    List(Vec<Symbol>),
    Sum(Vec<Symbol>),
    /// A constant of another kind than those above.
    Known(Value),
    /// The value of the [`Step::Evaluate`] with this index.
    Opaque(usize),
}

/// An expression that only the plain evaluator can work out. It reads no field.
#[derive(Clone, Debug)]
pub struct Term {
    pub expr: Arc<Expr>,
    pub locals: Vec<Symbol>,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.expr, &other.expr)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A loop's variable. Its bounds follow.
    Choose,
    /// The form is at least 0.
    Holds(Linear),
    /// The form divided by a positive number, and rounded down.
    Quotient(Linear, Int),
    /// The integer square root of a form that is never negative.
    Root(Linear),
    Evaluate(Term),
    /// The value of that step, which must be a number.
    Number(usize),
    /// The value of that step, which must be true or false, as 1 or 0.
    Truth(usize),
}

/// One way through the rules.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub steps: Vec<Step>,
    /// What the steps say that is linear: all that they say, unless there is a doubt.
    pub space: Polyhedron,
}

pub type Cases<T> = Vec<(Case, T)>;

impl Case {
    /// The part where `form` is at least 0, unless it is found to be empty.
    pub fn and(mut self, form: &Linear) -> Option<Self> {
        if let Some(constant) = form.as_constant() {
            return (!constant.is_negative()).then_some(self);
        }
        self.steps.push(Step::Holds(form.clone()));
        self.space = self.space.and(form);
        (!self.space.is_empty()).then_some(self)
    }

    pub fn and_all<'a>(self, forms: impl IntoIterator<Item = &'a Linear>) -> Option<Self> {
        forms.into_iter().try_fold(self, Self::and)
    }

    /// Divides it by whether `form` is at least 0.
    fn split(self, form: &Linear) -> Cases<bool> {
        let no = self.clone().and(&form.complement()).map(|case| (case, false));
        self.and(form).map(|case| (case, true)).into_iter().chain(no).collect()
    }

    /// Takes a step, and gives its variable.
    fn take(&mut self, step: Step) -> Linear {
        self.steps.push(step);
        Var::Step(self.steps.len() - 1).into()
    }
}

impl Symbol {
    fn of(value: Value) -> Option<Self> {
        let all = |items: &[Value]| items.iter().cloned().map(Self::of).collect::<Option<Vec<_>>>();
        match value {
            Value::Int(number) => (number.bits() <= MOST_BITS).then(|| Self::Number(Linear::of(number))),
            Value::Tuple(items) => all(&items).map(Self::Tuple),
            Value::Sum(items) => all(&items).map(Self::Sum),
            other => Some(Self::Known(other)),
        }
    }

    fn truth(truth: bool) -> Self {
        Self::Known(Value::Bool(truth))
    }

    pub fn as_number(&self) -> Option<&Linear> {
        if let Self::Number(form) = self { Some(form) } else { None }
    }

    fn sum(items: Vec<Self>) -> Self {
        Self::Sum(items.into_iter().flat_map(Self::into_parts).collect())
    }

    pub fn into_parts(self) -> Vec<Self> {
        if let Self::Sum(parts) = self { parts } else { vec![self] }
    }

    /// Its value, given those of the variables.
    pub fn value(&self, of: &impl Fn(Var) -> Option<Value>) -> Option<Value> {
        let all = |items: &[Self]| items.iter().map(|item| item.value(of)).collect::<Option<Vec<_>>>();
        match self {
            Self::Number(form) => {
                let add =
                    |sum: Int, (var, factor): &(Var, Int)| Some(&sum + &(factor * of(*var)?.int().ok()?));
                form.terms.iter().try_fold(form.constant.clone(), add).map(Value::Int)
            }
            Self::Tuple(items) => all(items).map(Value::tuple),
            Self::List(items) => all(items).map(Value::list),
            Self::Sum(items) => all(items).map(Value::sum),
            Self::Known(value) => Some(value.clone()),
            Self::Opaque(step) => of(Var::Step(*step)),
        }
    }

    /// Whether it changes with the position, when the loops' variables are held still.
    pub fn reads_fields(&self, steps: &[Step]) -> bool {
        match self {
            Self::Number(form) => form.vars().any(|var| follows_fields(var, steps)),
            Self::Tuple(items) | Self::List(items) | Self::Sum(items) => {
                items.iter().any(|item| item.reads_fields(steps))
            }
            Self::Known(_) | Self::Opaque(_) => false,
        }
    }
}

/// Whether it is a field, or a quotient or a root, which are taken only of forms that follow fields.
pub fn follows_fields(var: Var, steps: &[Step]) -> bool {
    !matches!(var, Var::Step(step) if !matches!(steps[step], Step::Quotient(..) | Step::Root(_)))
}

pub struct Interpreter<'a> {
    rules: &'a Rules,
    budget: &'a Budget,
    fuel: usize,
    /// What each field stands for, or each item of the one field that is a list.
    pub fields: Vec<Linear>,
    /// A range with up to this many items is visited item by item.
    pub unroll: usize,
    /// A param that is looped over as if it held every positive number.
    pub open_param: Option<usize>,
    /// Each case in which something is not linear, up to that step.
    pub doubts: Vec<Vec<Step>>,
    /// The least common multiple of the divisors in remainders of fields.
    pub modulus: Int,
    /// The length of the shortest range that was too long to visit.
    pub shortest_rolled: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(rules: &'a Rules, dimensions: usize, unroll: usize, budget: &'a Budget) -> Self {
        Self {
            rules,
            budget,
            fuel: FUEL,
            fields: (0..dimensions).map(|field| Var::Field(field).into()).collect(),
            unroll,
            open_param: None,
            doubts: Vec::new(),
            modulus: Int::ONE,
            shortest_rolled: usize::MAX,
        }
    }

    /// Goes on from each case, and gathers the results.
    fn then<A, B>(
        &mut self,
        cases: Cases<A>,
        mut next: impl FnMut(&mut Self, Case, A) -> Option<Cases<B>>,
    ) -> Option<Cases<B>> {
        let mut all = Vec::new();
        for (case, value) in cases {
            self.fuel = self.fuel.checked_sub(1 + case.steps.len().pow(2) / 8)?;
            self.budget.check().ok()?;
            all.extend(limits::with_stack(|| next(self, case, value))?);
        }
        Some(all)
    }

    /// Takes a step that is not linear.
    fn doubt(&mut self, case: &mut Case, step: Step) -> Linear {
        let var = case.take(step);
        self.doubts.push(case.steps.clone());
        var
    }

    /// The locals of an expression that reads no field, with those that it does not read blanked.
    fn inputs(&self, expr: &Expr, locals: &[Symbol]) -> Option<Vec<Symbol>> {
        let free = expr.reads(self.rules).is_pure().then(|| expr.free_slots())?;
        let input = |(slot, local): (usize, &Symbol)| {
            if free.contains(&slot) { local.clone() } else { Symbol::truth(false) }
        };
        Some(locals.iter().enumerate().map(input).collect())
    }

    pub fn eval(&mut self, expr: &Expr, case: Case, locals: &[Symbol]) -> Option<Cases<Symbol>> {
        match &expr.node {
            Node::Local(slot) => return Some(vec![(case, locals[*slot].clone())]),
            Node::Field(_) if is_one_list(self.rules) => {
                return Some(vec![(
                    case,
                    Symbol::List(self.fields.iter().cloned().map(Symbol::Number).collect()),
                )]);
            }
            Node::Field(field) => return Some(vec![(case, Symbol::Number(self.fields[*field].clone()))]),
            _ => {}
        }
        let Some(inputs) = self.inputs(expr, locals) else { return self.compound(expr, case, locals) };
        if let Some(values) = inputs.iter().map(|input| input.value(&|_| None)).collect::<Option<Vec<_>>>() {
            let value = Evaluator::new(self.rules, self.budget).value(expr, &values, None).ok()?;
            return Some(vec![(case, Symbol::of(value)?)]);
        }
        let doubts = self.doubts.len();
        let moving = inputs.iter().any(|input| input.reads_fields(&case.steps));
        // A call of a function of the user's is best known by the one term that it comes to.
        let is_one_term = |cases: &Cases<Symbol>| matches!(&cases[..], [(next, Symbol::Opaque(step))] if *step == case.steps.len() && next.steps.len() == step + 1);
        match self.compound(expr, case.clone(), locals) {
            Some(cases) if moving || self.doubts.len() == doubts => Some(cases),
            Some(cases) if self.doubts.len() == doubts + 1 && is_one_term(&cases) => Some(cases),
            _ => {
                self.doubts.truncate(doubts);
                Some(self.set_aside(expr.clone(), case, inputs))
            }
        }
    }

    fn set_aside(&mut self, expr: Expr, mut case: Case, locals: Vec<Symbol>) -> Cases<Symbol> {
        let step = case.steps.len();
        self.doubt(&mut case, Step::Evaluate(Term { expr: Arc::new(expr), locals }));
        vec![(case, Symbol::Opaque(step))]
    }

    fn compound(&mut self, expr: &Expr, case: Case, locals: &[Symbol]) -> Option<Cases<Symbol>> {
        match &expr.node {
            Node::Call(index, arguments) => {
                let (function, cases) =
                    (&self.rules.functions[*index], self.eval_all(arguments, case, locals)?);
                self.then(cases, |this, case, arguments| {
                    (!function.recursive).then(|| this.eval(&function.body.expr, case, &arguments))?
                })
            }
            Node::Builtin(Builtin::Parts, items) => {
                Some(mapped(self.listed(items.first()?, case, locals)?, Symbol::sum))
            }
            Node::Builtin(Builtin::Updated, arguments) => self.updated(arguments, case, locals),
            Node::Builtin(builtin, items) if builtin.is_fold() && items.len() == 1 => {
                self.briefly(|this| this.fold(*builtin, &items[0], case, locals))
            }
            Node::Comprehension(..) => {
                Some(mapped(self.briefly(|this| this.listed(expr, case, locals))?, Symbol::List))
            }
            Node::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, case, locals),
            Node::Not(inner) => Some(mapped(self.truth(inner, case, locals)?, |truth| Symbol::truth(!truth))),
            Node::Negate(inner) => {
                Some(mapped(self.number(inner, case, locals)?, |form| Symbol::Number(-&form)))
            }
            Node::Arithmetic(operator, left, right) => {
                let cases = self.numbers([&**left, &**right], case, locals)?;
                self.then(cases, |this, case, forms| this.arithmetic(*operator, &forms[0], &forms[1], case))
            }
            Node::Logic(connective, left, right) => {
                let cases = self.truth(left, case, locals)?;
                let cases = self.then(cases, |this, case, left| match (connective, left) {
                    (Connective::And, false) => Some(vec![(case, false)]),
                    (Connective::Or, true) | (Connective::Implies, false) => Some(vec![(case, true)]),
                    (Connective::Iff, _) => {
                        Some(mapped(this.truth(right, case, locals)?, |right| left == right))
                    }
                    _ => this.truth(right, case, locals),
                })?;
                Some(mapped(cases, Symbol::truth))
            }
            Node::Compare(first, links) => {
                if let [(relation @ (Relation::Equal | Relation::NotEqual), zero)] = &links[..]
                    && matches!(&zero.node, Node::Const(zero) if *zero == 0.into())
                    && let Node::Arithmetic(Operator::Multiply, ..) = first.node
                {
                    let cases = self.has_zero_factor(first, case, locals)?;
                    return Some(mapped(cases, |is_zero| {
                        Symbol::truth(is_zero == (*relation == Relation::Equal))
                    }));
                }
                let cases = self.eval(first, case, locals)?;
                let cases = self.then(cases, |this, case, left| this.chain(left, links, case, locals))?;
                Some(mapped(cases, Symbol::truth))
            }
            Node::If(condition, yes, no) => {
                let cases = self.truth(condition, case, locals)?;
                self.then(cases, |this, case, truth| this.eval(if truth { yes } else { no }, case, locals))
            }
            Node::Tuple(items) => Some(mapped(self.eval_all(items, case, locals)?, Symbol::Tuple)),
            Node::List(items) if !items.iter().any(|item| matches!(item.node, Node::Range(..))) => {
                Some(mapped(self.eval_all(items, case, locals)?, Symbol::List))
            }
            Node::Parts(items) => Some(mapped(self.eval_all(items, case, locals)?, Symbol::sum)),
            Node::Index(row, place) if !place.from_end => self.index(row, &place.offset, case, locals),
            _ => None,
        }
    }

    /// Works on each item in turn, and gathers the results of each case.
    fn in_turn<I, T: Clone>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        case: Case,
        mut work: impl FnMut(&mut Self, &I, Case) -> Option<Cases<T>>,
    ) -> Option<Cases<Vec<T>>> {
        items.into_iter().try_fold(vec![(case, Vec::new())], |cases, item| {
            self.then(cases, |this, case, done| {
                this.fuel = this.fuel.checked_sub(done.len())?;
                Some(mapped(work(this, &item, case)?, |next| [&done[..], &[next]].concat()))
            })
        })
    }

    fn eval_all(&mut self, exprs: &[Expr], case: Case, locals: &[Symbol]) -> Option<Cases<Vec<Symbol>>> {
        self.in_turn(exprs, case, |this, expr, case| this.eval(expr, case, locals))
    }

    fn numbers<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Vec<Linear>>> {
        self.in_turn(exprs, case, |this, expr, case| this.number(expr, case, locals))
    }

    fn number(&mut self, expr: &Expr, case: Case, locals: &[Symbol]) -> Option<Cases<Linear>> {
        let cases = self.eval(expr, case, locals)?;
        self.then(cases, |this, mut case, symbol| this.form(symbol, &mut case).map(|form| vec![(case, form)]))
    }

    /// The symbol as a number.
    pub fn form(&mut self, symbol: Symbol, case: &mut Case) -> Option<Linear> {
        match symbol {
            Symbol::Number(form) => Some(form),
            Symbol::Opaque(step) => Some(self.doubt(case, Step::Number(step))),
            _ => None,
        }
    }

    pub fn truth(&mut self, expr: &Expr, case: Case, locals: &[Symbol]) -> Option<Cases<bool>> {
        let cases = self.eval(expr, case, locals)?;
        self.then(cases, |this, mut case, symbol| match symbol {
            Symbol::Known(Value::Bool(truth)) => Some(vec![(case, truth)]),
            Symbol::Opaque(step) => {
                let bit = this.doubt(&mut case, Step::Truth(step));
                Some(case.split(&bit.plus(-1)))
            }
            _ => None,
        })
    }
}

fn mapped<A, B>(cases: Cases<A>, convert: impl Fn(A) -> B) -> Cases<B> {
    cases.into_iter().map(|(case, value)| (case, convert(value))).collect()
}
