//! `for`, `if` and `with` on unknown fields.

use bouton_rules::{Builtin, Clause, Expr, Node, Operator, Pattern, Place, Value};
use itertools::Itertools;

use super::{Case, Cases, Interpreter, MOST_VISITED, Step, Symbol, mapped};
use crate::linear::Linear;

/// A take and three heaps.
const LONGEST_ROW: usize = 4;

impl Interpreter<'_> {
    /// The value of `item` for every choice that the clauses allow, in no order and perhaps with repeats.
    pub fn choices(
        &mut self,
        item: &Expr,
        clauses: &[Clause],
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        let Some((clause, rest)) = clauses.split_first() else { return self.eval(item, case, locals) };
        let (pattern, cases) = match clause {
            Clause::If(condition) => {
                let mut cases = self.truth(condition, case, locals)?;
                cases.retain(|(_, holds)| *holds);
                return self.then(cases, |this, case, _| this.choices(item, rest, case, locals));
            }
            Clause::With(pattern, value) => (pattern, self.eval(value, case, locals)?),
            Clause::For(pattern, items) => (pattern, self.members(items, case, locals)?),
        };
        self.then(cases, |this, case, value| {
            this.choices(item, rest, case, &bound(pattern, value, locals.to_vec())?)
        })
    }

    /// Every item of a collection, in no order and perhaps with repeats.
    fn members(&mut self, items: &Expr, mut case: Case, locals: &[Symbol]) -> Option<Cases<Symbol>> {
        match &items.node {
            Node::Param(param) if self.open_param == Some(*param) => {
                let member = case.take(Step::Choose);
                Some(vec![(case.and(&member.plus(-1))?, Symbol::Number(member))])
            }
            Node::Range(low, Some(high)) => {
                let (lows, highs) = (operands(Builtin::Max, low), operands(Builtin::Min, high));
                let cases = self.numbers(lows.iter().chain(highs), case, locals)?;
                self.then(cases, |this, case, ends| {
                    Some(this.between(&ends[..lows.len()], &ends[lows.len()..], case))
                })
            }
            Node::If(condition, yes, no) => {
                let cases = self.truth(condition, case, locals)?;
                self.then(cases, |this, case, truth| this.members(if truth { yes } else { no }, case, locals))
            }
            Node::Comprehension(item, clauses) => self.choices(item, clauses, case, locals),
            Node::Builtin(Builtin::Set | Builtin::List | Builtin::Reversed, inner) => {
                self.members(&inner[0], case, locals)
            }
            Node::Builtin(Builtin::Sorted, inner) => self
                .members(&inner[0], case, locals)
                .filter(|cases| cases.iter().all(|(_, member)| member.as_number().is_some())),
            Node::Arithmetic(Operator::Add, left, right) if is_list(items) => self
                .then(vec![(case.clone(), left), (case, right)], |this, case, side| {
                    this.members(side, case, locals)
                }),
            Node::Arithmetic(Operator::Subtract, left, right) if self.varies(items, locals) => {
                self.difference(left, right, case, locals)
            }
            Node::Builtin(builtin @ (Builtin::Tuples | Builtin::Multisets), arguments)
                if self.varies(items, locals) =>
            {
                let [range @ Expr { node: Node::Range(..), .. }, length] = &arguments[..] else {
                    return None;
                };
                self.rows(range, length, *builtin == Builtin::Multisets, case, locals)
            }
            Node::List(items) | Node::Set(items) => {
                self.then(items.iter().map(|item| (case.clone(), item)).collect(), |this, case, item| {
                    match item.node {
                        Node::Range(..) => this.members(item, case, locals),
                        _ => this.eval(item, case, locals),
                    }
                })
            }
            Node::Call(index, arguments) if !self.rules.functions[*index].recursive => {
                let (body, cases) =
                    (&self.rules.functions[*index].body.expr, self.eval_all(arguments, case, locals)?);
                self.then(cases, |this, case, arguments| this.members(body, case, &arguments))
            }
            _ => {
                let cases = self.eval(items, case, locals)?;
                self.then(cases, |this, case, collection| match collection {
                    Symbol::Known(Value::List(list) | Value::Set(list)) if list.len() > MOST_VISITED => {
                        this.by_index(Value::List(list.clone()), list.len(), items, case)
                    }
                    _ => Some(
                        items_of(collection, this.fuel)?
                            .into_iter()
                            .map(|item| (case.clone(), item))
                            .collect(),
                    ),
                })
            }
        }
    }

    fn varies(&self, expr: &Expr, locals: &[Symbol]) -> bool {
        self.inputs(expr, locals)
            .is_none_or(|inputs| inputs.iter().any(|input| input.value(&|_| None).is_none()))
    }

    /// The numbers of one set that are not in another, which is constant.
    fn difference(
        &mut self,
        left: &Expr,
        right: &Expr,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        // The second may raise an error even where the first is empty.
        let is_known =
            matches!(self.eval(right, case.clone(), locals)?[..], [(_, Symbol::Known(Value::Set(_)))]);
        let is_set = matches!(
            left.node,
            Node::Set(_) | Node::Builtin(Builtin::Set, _) | Node::Arithmetic(Operator::Subtract, ..)
        );
        if !is_known || !is_set {
            return None;
        }
        let members = self.members(left, case, locals)?;
        self.then(members, |this, case, member| {
            let cases = this.contains(right, member.as_number()?, case, locals)?;
            Some(
                cases
                    .into_iter()
                    .filter(|(_, is_in)| !is_in)
                    .map(|(case, _)| (case, member.clone()))
                    .collect(),
            )
        })
    }

    /// The lists of a few numbers from a range, or only the `ascending` ones.
    fn rows(
        &mut self,
        range: &Expr,
        length: &Expr,
        ascending: bool,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        let lengths = self.number(length, case, locals)?;
        self.then(lengths, |this, case, length| {
            let length @ 1..=LONGEST_ROW = length.as_constant()?.to_usize()? else { return None };
            let rows = this.in_turn(0..length, case, |this, _, case| this.members(range, case, locals))?;
            let kept = |(case, row): (Case, Vec<Symbol>)| {
                let pairs = row.iter().filter_map(Symbol::as_number).tuple_windows().filter(|_| ascending);
                let rises = pairs.map(|(low, high)| high - low).collect_vec();
                Some((case.and_all(&rises)?, Symbol::List(row)))
            };
            Some(rows.into_iter().filter_map(kept).collect())
        })
    }

    /// Any item of a constant list, as a term.
    fn by_index(&mut self, list: Value, len: usize, written: &Expr, mut case: Case) -> Option<Cases<Symbol>> {
        let at = |node| Box::new(Expr { node, span: written.span.clone() });
        let item =
            at(Node::Index(at(Node::Const(list)), Place { offset: at(Node::Local(0)), from_end: false }));
        let index = case.take(Step::Choose);
        let case = case.and_all([&index, &(&index - &Linear::of(len)).complement()])?;
        Some(self.set_aside(*item, case, vec![Symbol::Number(index)]))
    }

    /// The numbers that are at least all of `lows` and at most all of `highs`.
    fn between(&mut self, lows: &[Linear], highs: &[Linear], mut case: Case) -> Cases<Symbol> {
        let width = |high: &Linear| (high - &lows[0]).plus(1).as_constant()?.to_usize();
        let members = match highs.iter().filter_map(width).min() {
            Some(width) if width <= self.unroll => {
                (0..width).map(|offset| lows[0].plus(offset as i64)).collect()
            }
            width => {
                self.shortest_rolled = self.shortest_rolled.min(width.unwrap_or(usize::MAX));
                vec![case.take(Step::Choose)]
            }
        };
        let within = |member: Linear| {
            let gaps = lows.iter().map(|low| &member - low).chain(highs.iter().map(|high| high - &member));
            Some((case.clone().and_all(&gaps.collect::<Vec<_>>())?, Symbol::Number(member)))
        };
        members.into_iter().filter_map(within).collect()
    }

    /// All the items of a collection, in order.
    pub(super) fn listed(
        &mut self,
        items: &Expr,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Vec<Symbol>>> {
        if let Node::Comprehension(item, clauses) = &items.node {
            return self.gathered(item, clauses, case, locals);
        }
        let cases = self.eval(items, case, locals)?;
        self.then(cases, |this, case, collection| {
            let items = items_of(collection, this.fuel)?;
            Some(vec![(case, items)])
        })
    }

    fn gathered(
        &mut self,
        item: &Expr,
        clauses: &[Clause],
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Vec<Symbol>>> {
        let (pattern, cases) = match clauses.first() {
            None => return Some(mapped(self.eval(item, case, locals)?, |item| vec![item])),
            Some(Clause::If(condition)) => {
                let cases = self.truth(condition, case, locals)?;
                return self.then(cases, |this, case, holds| {
                    if holds {
                        this.gathered(item, &clauses[1..], case, locals)
                    } else {
                        Some(vec![(case, vec![])])
                    }
                });
            }
            Some(Clause::With(pattern, value)) => {
                (pattern, mapped(self.eval(value, case, locals)?, |value| vec![value]))
            }
            Some(Clause::For(pattern, items)) => (pattern, self.listed(items, case, locals)?),
        };
        self.then(cases, |this, case, values| {
            let lists = this.in_turn(values, case, |this, value, case| {
                this.gathered(item, &clauses[1..], case, &bound(pattern, value.clone(), locals.to_vec())?)
            })?;
            Some(mapped(lists, |lists| lists.concat()))
        })
    }
}

/// Whether it is written as a list, or as several joined.
fn is_list(expr: &Expr) -> bool {
    match &expr.node {
        Node::Arithmetic(Operator::Add, left, right) => is_list(left) && is_list(right),
        node => matches!(node, Node::List(_) | Node::Range(..) | Node::Comprehension(..)),
    }
}

/// The arguments of `min(a, b)` or `max(a, b)`, or else the expression alone.
fn operands(function: Builtin, expr: &Expr) -> &[Expr] {
    match &expr.node {
        Node::Builtin(builtin, arguments) if *builtin == function && arguments.len() > 1 => arguments,
        _ => std::slice::from_ref(expr),
    }
}

pub fn items_of(collection: Symbol, most: usize) -> Option<Vec<Symbol>> {
    match collection {
        Symbol::Tuple(items) | Symbol::List(items) => Some(items),
        Symbol::Known(Value::List(items) | Value::Set(items)) if items.len() <= most => {
            items.iter().cloned().map(Symbol::of).collect()
        }
        _ => None,
    }
}

/// The locals with the pattern's names bound.
fn bound(pattern: &Pattern, value: Symbol, mut locals: Vec<Symbol>) -> Option<Vec<Symbol>> {
    match pattern {
        Pattern::Name(slot) => {
            locals.resize(locals.len().max(slot + 1), Symbol::truth(false));
            locals[*slot] = value;
            Some(locals)
        }
        Pattern::Tuple(patterns) => {
            let items = items_of(value, patterns.len()).filter(|items| items.len() == patterns.len())?;
            patterns
                .iter()
                .zip(items)
                .try_fold(locals, |locals, (pattern, item)| bound(pattern, item, locals))
        }
    }
}
