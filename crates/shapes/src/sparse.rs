//! Subtraction sets that must be listed: a condition on the take, or a function of one loop's variable.
//!
//! Along each path only lower bounds on the heap may read it. So each choice is offered from some heap on, and the
//! choice is a plain take if that heap is no larger than the take. Listing checks this choice by choice, and meets
//! every error that the rules would raise up to the bound. A later listing runs only the choices that are new, and
//! those that needed a larger heap.

use std::ops::RangeInclusive;

use bouton_budget::Budget;
use bouton_heaps::Takes;
use bouton_rules::{Builtin, Evaluator, Expr, Int, Node, Operator, Outcome, Rules, Value};
use itertools::Itertools;

use crate::heap::taken;
use crate::linear::{Linear, Var, quotient};
use crate::outline::Outline;
use crate::polyhedron::Polyhedron;
use crate::symbolic::{Step, Symbol, Term, follows_fields};

const HEAP: Var = Var::Field(0);

#[derive(Clone, Debug)]
pub struct Sparse {
    families: Vec<(Family, Progress)>,
    /// The takes that are listed so far.
    takes: Vec<u64>,
    pub endings: Vec<(Polyhedron, Outcome)>,
}

/// The steps of one path, for each value of its loop's variable.
#[derive(Clone, Debug)]
struct Family {
    steps: Vec<Step>,
    /// None if the steps lead to no move, and are run only for their errors.
    take: Option<Linear>,
    /// The loop's variable and its least value.
    choice: Option<(Var, Int)>,
}

/// How far a family is listed. Choices are counted from the least.
#[derive(Clone, Debug)]
struct Progress {
    /// The first choice that has not been run.
    next: Int,
    /// Those before it that need a larger heap.
    waiting: Vec<RangeInclusive<Int>>,
}

/// Where the steps lead for one choice.
enum Offer {
    /// It is a move from this heap on.
    From(Int),
    Refused,
    /// It is not offered within the bound.
    Later,
    /// Neither it nor any later choice is offered within the bound.
    Last,
}

impl Sparse {
    pub fn of(outline: &Outline, doubts: &[Vec<Step>]) -> Option<Self> {
        let mut families = Vec::new();
        for path in &outline.paths {
            families.push(Family::of(&path.case.steps, Some(taken(path, &HEAP.into())?))?);
        }
        for doubt in doubts {
            if !outline.paths.iter().any(|path| path.case.steps.starts_with(doubt)) {
                families.push(Family::of(doubt, None)?);
            }
        }
        let families = families
            .into_iter()
            .map(|family| (family, Progress { next: Int::ZERO, waiting: Vec::new() }))
            .collect();
        Some(Self { families, takes: Vec::new(), endings: outline.endings.clone() })
    }

    /// The takes up to at least `bound`, unless the rules raise an error, a take is offered late or the budget ends.
    pub fn takes(&mut self, rules: &Rules, bound: u64, budget: &Budget) -> Option<Takes> {
        let (mut meter, mut values) = (budget.meter(), Vec::new());
        let (mut evaluator, bound) = (Evaluator::new(rules, budget), Int::from(bound));
        for (family, progress) in &mut self.families {
            let least = family.choice.as_ref().map_or(Int::ZERO, |choice| choice.1.clone());
            // Lists a choice's take, or makes it wait. Says whether any later choice may be offered.
            let mut list = |count: &Int, waiting: &mut Vec<RangeInclusive<Int>>| {
                meter.spend(family.steps.len()).ok()?;
                match (family.run(&(&least + count), &bound, &mut values, &mut evaluator)?, &family.take) {
                    (Offer::Last, _) => return Some(false),
                    (Offer::Later, _) => {
                        let run = waiting.pop_if(|run| run.end() + &Int::ONE == *count);
                        waiting.push(run.map_or(count.clone(), |run| run.into_inner().0)..=count.clone());
                    }
                    (Offer::From(heap), Some(take)) => {
                        let take = settled(take, &values, &family.steps)?;
                        self.takes.push(take.to_u64().filter(|&size| size > 0 && take == heap)?);
                    }
                    _ => {}
                }
                Some(true)
            };
            let mut waiting = Vec::new();
            for run in &progress.waiting {
                let counts =
                    std::iter::successors(Some(run.start().clone()), |count| Some(count + &Int::ONE));
                for count in counts.take_while(|count| count <= run.end()) {
                    if !list(&count, &mut waiting)? {
                        waiting.push(count..=run.end().clone());
                        break;
                    }
                }
            }
            progress.waiting = waiting;
            while (family.choice.is_some() || progress.next.is_zero())
                && list(&progress.next, &mut progress.waiting)?
            {
                progress.next = &family.after(&(&least + &progress.next)) - &least;
            }
        }
        self.takes = self.takes.drain(..).sorted_unstable().dedup().collect();
        Some(self.takes.iter().copied().collect())
    }
}

impl Family {
    fn of(steps: &[Step], take: Option<Linear>) -> Option<Self> {
        let choice = steps.iter().positions(|step| *step == Step::Choose).at_most_one().ok()?.map(Var::Step);
        // A loop over what is left becomes a loop over what is taken.
        let flipped = choice.filter(|_| take.as_ref().is_some_and(|take| !take.coefficient(HEAP).is_zero()));
        let changed = |form: &Linear| {
            flipped.map_or(form.clone(), |var| form.substitute(var, &(&Linear::from(HEAP) - &var.into())))
        };
        let input = |local: &Symbol| match local {
            Symbol::Number(form) => {
                Some(Symbol::Number(changed(form))).filter(|input| !input.reads_fields(steps))
            }
            Symbol::Known(_) | Symbol::Opaque(_) => Some(local.clone()),
            _ => Some(local.clone()).filter(|input| flipped.is_none() && !input.reads_fields(steps)),
        };
        let rising = |form: &Linear| {
            let form = changed(form);
            let moving = form.terms.iter().filter(|term| follows_fields(term.0, steps)).at_most_one().ok()?;
            moving.is_none_or(|term| !term.1.is_negative()).then_some(form)
        };
        let step = |step: &Step| {
            Some(match step {
                Step::Holds(form) => Step::Holds(rising(form)?),
                Step::Quotient(form, divisor) => Step::Quotient(rising(form)?, divisor.clone()),
                Step::Root(form) => Step::Root(rising(form)?),
                Step::Evaluate(term) => Step::Evaluate(Term {
                    expr: term.expr.clone(),
                    locals: term.locals.iter().map(input).collect::<Option<_>>()?,
                }),
                other => other.clone(),
            })
        };
        let take = take.as_ref().map(changed);
        if take.iter().flat_map(Linear::vars).any(|var| follows_fields(var, steps)) {
            return None;
        }
        let mut family = Self { steps: steps.iter().map(step).collect::<Option<_>>()?, take, choice: None };
        if let Some(var) = choice {
            let holds = |step: &Step| if let Step::Holds(form) = step { Some(form.clone()) } else { None };
            let range = family
                .steps
                .iter()
                .take_while(|step| !matches!(step, Step::Evaluate(_)))
                .filter_map(holds)
                .collect_vec();
            range.iter().find(|form| family.is_upper_end(form, var))?;
            family.choice = Some((var, Polyhedron::default().and_all(&range).bounds(var).0?));
        }
        Some(family)
    }

    /// Whether a form that is negative for one choice is so for all later ones.
    fn is_upper_end(&self, form: &Linear, choice: Var) -> bool {
        form.coefficient(choice).is_negative() && form.vars().all(|var| var == choice || self.is_of_heap(var))
    }

    fn is_of_heap(&self, var: Var) -> bool {
        let Var::Step(step) = var else { return true };
        matches!(&self.steps[step], Step::Quotient(form, _) | Step::Root(form) if form.vars().all(|var| self.is_of_heap(var)))
    }

    /// Runs the steps for one choice, and leaves their values in `values`.
    fn run(
        &self,
        choice: &Int,
        bound: &Int,
        values: &mut Vec<Value>,
        evaluator: &mut Evaluator,
    ) -> Option<Offer> {
        let (mut from, mut evaluated) = (Int::ZERO, false);
        values.clear();
        for step in &self.steps {
            let value = match step {
                Step::Choose => choice.clone().into(),
                Step::Holds(form) => {
                    let heap = self.least_heap(form, &Int::ZERO, values)?;
                    if heap.as_ref().is_none_or(|heap| heap > bound) {
                        let is_last = self.choice.as_ref().is_some_and(|(var, _)| {
                            if evaluated {
                                self.has_outgrown(form, *var, values, evaluator)
                            } else {
                                self.is_upper_end(form, *var)
                            }
                        });
                        return Some(if is_last {
                            Offer::Last
                        } else {
                            heap.map_or(Offer::Refused, |_| Offer::Later)
                        });
                    }
                    from = from.max(heap?);
                    Value::Bool(true)
                }
                Step::Quotient(..) | Step::Root(_) => Value::Bool(true),
                Step::Evaluate(term) => {
                    evaluated = true;
                    evaluator.value(&term.expr, &inputs(term, values)?, None).ok()?
                }
                Step::Number(step) => values[*step].int().ok()?.clone().into(),
                Step::Truth(step) => i64::from(values[*step].truth().ok()?).into(),
            };
            values.push(value);
        }
        Some(Offer::From(from))
    }

    /// The least heap at which a form that rises with it reaches `goal`, if one does.
    fn least_heap(&self, form: &Linear, goal: &Int, values: &[Value]) -> Option<Option<Int>> {
        let excess = &settled(form, values, &self.steps)? - goal;
        let Some((var, factor)) = form.terms.iter().find(|term| follows_fields(term.0, &self.steps)) else {
            return Some((!excess.is_negative()).then_some(Int::ZERO));
        };
        let goal = -&quotient(&excess, factor);
        match var {
            Var::Step(step) => match &self.steps[*step] {
                Step::Quotient(dividend, divisor) => self.least_heap(dividend, &(&goal * divisor), values),
                Step::Root(square) if goal > Int::ZERO => self.least_heap(square, &(&goal * &goal), values),
                _ => Some(Some(Int::ZERO)),
            },
            _ => Some(Some(goal)),
        }
    }

    /// Whether a form that has failed can only fall, because it subtracts the one term so far, which can only rise.
    fn has_outgrown(&self, form: &Linear, choice: Var, values: &[Value], evaluator: &mut Evaluator) -> bool {
        let so_far = self.steps[..values.len()].iter();
        let terms = so_far.filter_map(|step| if let Step::Evaluate(term) = step { Some(term) } else { None });
        let Ok(term) = terms.exactly_one() else {
            return false;
        };
        let is_plain = |local: &Symbol| {
            local.as_number().is_some_and(|form| slope(form, choice).is_some())
                || local.value(&|_| None).is_some()
        };
        let falls = |(var, factor): &(Var, Int)| {
            let is_term = matches!(var, Var::Step(step) if matches!(self.steps[*step], Step::Number(_)));
            self.is_of_heap(*var) || is_term && factor.is_negative()
        };
        form.terms.iter().all(falls)
            && term.locals.iter().all(is_plain)
            && inputs(term, values)
                .is_some_and(|locals| rising_value(&term.expr, &locals, evaluator).is_some())
    }

    /// The next choice that is worth running: where the first term must find it a square, say, the next square.
    fn after(&self, choice: &Int) -> Int {
        let skip = || {
            let at = self.steps.iter().position(|step| matches!(step, Step::Evaluate(_)))?;
            let [Step::Evaluate(term), Step::Truth(tested), Step::Holds(form), ..] = &self.steps[at..] else {
                return None;
            };
            let Node::Builtin(test, arguments) = &term.expr.node else { return None };
            let operand = |index: usize| match &arguments.get(index)?.node {
                Node::Local(slot) => Some(term.locals[*slot].clone()),
                Node::Const(Value::Int(number)) => Some(Symbol::Number(Linear::of(number.clone()))),
                _ => None,
            };
            let is_required = *tested == at && *form == Linear::from(Var::Step(at + 1)).plus(-1);
            let form = operand(0)?.as_number()?.clone();
            let slope = slope(&form, self.choice.as_ref()?.0)?;
            let number = &(&slope * choice) + &form.constant;
            if !is_required || number < Int::ONE {
                return None;
            }
            let passing = match test {
                Builtin::IsSquare => (&number.isqrt().ok()? + &Int::ONE).pow(&2.into()).ok(),
                Builtin::IsFibonacci => {
                    std::iter::successors(Some((Int::ONE, Int::ONE)), |(a, b)| Some((b.clone(), a + b)))
                        .map(|pair| pair.1)
                        .find(|fibonacci| *fibonacci > number)
                }
                Builtin::IsPower => {
                    let base =
                        operand(1)?.value(&|_| None)?.int().ok().filter(|base| **base > Int::ONE)?.clone();
                    std::iter::successors(Some(Int::ONE), |power| Some(power * &base))
                        .find(|power| *power > number)
                }
                _ => None,
            };
            Some(-&quotient(&(&form.constant - &passing?), &slope))
        };
        skip().unwrap_or_else(|| choice + &Int::ONE)
    }
}

/// The factor of the choice in a form that rises with it and reads nothing else.
fn slope(form: &Linear, choice: Var) -> Option<Int> {
    Some(form.coefficient(choice)).filter(|slope| *slope > Int::ZERO && form.vars().all(|var| var == choice))
}

fn inputs(term: &Term, values: &[Value]) -> Option<Vec<Value>> {
    let of = |var| if let Var::Step(step) = var { values.get(step).cloned() } else { None };
    term.locals.iter().map(|local| local.value(&of)).collect()
}

/// The part of a form that does not follow the heap.
fn settled(form: &Linear, values: &[Value], steps: &[Step]) -> Option<Int> {
    form.terms.iter().try_fold(form.constant.clone(), |sum, (var, factor)| match *var {
        Var::Step(step) if !follows_fields(*var, steps) => Some(&sum + &(factor * values[step].int().ok()?)),
        _ => Some(sum),
    })
}

/// The value of an expression that can neither fall nor raise an error when its locals rise from these values.
fn rising_value(expr: &Expr, locals: &[Value], evaluator: &mut Evaluator) -> Option<Int> {
    let is_fixed = |expr: &Expr| matches!(expr.node, Node::Const(_) | Node::Param(_));
    let rises = match &expr.node {
        Node::Arithmetic(operator, left, right) => {
            let (a, b) = (rising_value(left, locals, evaluator)?, rising_value(right, locals, evaluator)?);
            match operator {
                Operator::Add => true,
                Operator::Subtract => is_fixed(right),
                Operator::Multiply | Operator::Power => a > Int::ZERO && !b.is_negative(),
                Operator::Quotient => is_fixed(right) && b > Int::ZERO,
                _ => false,
            }
        }
        node => is_fixed(expr) || matches!(node, Node::Local(_)),
    };
    rises.then(|| evaluator.value(expr, locals, None).ok()?.int().ok().cloned())?
}
