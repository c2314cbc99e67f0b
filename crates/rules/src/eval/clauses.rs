//! `for`, `if` and `with`, and visiting items without building their collection.

use super::sequence::Sequence;
use super::{Evaluator, Flow, GO_ON};
use crate::{Builtin, Clause, Error, ErrorKind, Expr, Int, Items, Node, Pattern, Result, Value};

impl Evaluator<'_> {
    /// Calls `visit` once for each choice that the clauses allow, with their names bound.
    pub(super) fn choices(&mut self, clauses: &[Clause], visit: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        let Some((clause, rest)) = clauses.split_first() else { return visit(self) };
        match clause {
            Clause::If(condition) if self.truth(condition)? => self.choices(rest, visit),
            Clause::If(_) => GO_ON,
            Clause::With(pattern, expr) => {
                let value = self.eval(expr)?;
                self.bind(pattern, value).map_err(|error| error.at(&expr.span))?;
                self.choices(rest, visit)
            }
            Clause::For(pattern, items) => self.each(items, &mut |this, item| {
                this.bind(pattern, item).map_err(|error| error.at(&items.span))?;
                this.choices(rest, visit)
            }),
        }
    }

    fn bind(&mut self, pattern: &Pattern, value: Value) -> Result<()> {
        match pattern {
            Pattern::Name(slot) => {
                let at = self.base + slot;
                if at >= self.stack.len() {
                    self.stack.resize(at + 1, Value::Bool(false));
                }
                self.stack[at] = value;
                Ok(())
            }
            Pattern::Tuple(patterns) => match value.items() {
                Ok(items) if items.len() == patterns.len() => patterns
                    .iter()
                    .zip(items.iter())
                    .try_for_each(|(pattern, item)| self.bind(pattern, item.clone())),
                _ => Err(Error::input(format!(
                    "{} cannot be taken apart into {} names",
                    value.brief(),
                    patterns.len()
                ))),
            },
        }
    }

    pub(super) fn each(&mut self, items: &Expr, visit: &mut dyn FnMut(&mut Self, Value) -> Flow) -> Flow {
        if let Node::Comprehension(item, clauses) = &items.node {
            let flow = self.choices(clauses, &mut |this| {
                let item = this.eval(item)?;
                visit(this, item)
            });
            // A claim skips values that name no position, but may not skip them silently inside a comprehension.
            return flow.map_err(|error| match error.kind() {
                ErrorKind::NotAPosition => error.with_kind(ErrorKind::Input),
                _ => error,
            });
        }
        let sequence = self.sequence(items)?;
        self.each_of(sequence, visit).map_err(|error| error.at(&items.span))
    }

    pub(super) fn each_of(
        &mut self,
        sequence: Sequence,
        visit: &mut dyn FnMut(&mut Self, Value) -> Flow,
    ) -> Flow {
        for item in sequence.into_items(self.budget)? {
            self.spend(item.weight())?;
            if visit(self, item)?.is_break() {
                return Ok(std::ops::ControlFlow::Break(()));
            }
        }
        GO_ON
    }

    /// All the items, within the limit on collections.
    pub(super) fn collect(&mut self, items: &Expr) -> Result<Vec<Value>> {
        let (mut values, mut weight) = (Vec::new(), 0);
        let mut keep = |this: &mut Self, values: &mut Vec<Value>, item: Value| {
            weight += item.weight();
            Items::within_limit(weight).map_err(|error| error.at(&items.span))?;
            if values.len() == values.capacity() {
                this.make_room(values.len())?;
            }
            values.push(item);
            GO_ON
        };
        if let Node::Comprehension(..) = items.node {
            let _ = self.each(items, &mut |this, item| keep(this, &mut values, item))?;
        } else {
            let sequence = self.sequence(items)?;
            let length = sequence.len(self.budget)?.to_usize().unwrap_or(usize::MAX);
            Items::within_limit(length).map_err(|error| error.at(&items.span))?;
            self.make_room(length)?;
            values.reserve_exact(length);
            let _ = self.each_of(sequence, &mut |this, item| keep(this, &mut values, item))?;
        }
        Ok(values)
    }

    /// The items of an expression, left unbuilt where they follow a rule.
    pub(super) fn sequence(&mut self, items: &Expr) -> Result<Sequence> {
        match &items.node {
            Node::Range(low, high) => {
                Ok(Sequence::Range(self.int(low)?, high.as_ref().map(|high| self.int(high)).transpose()?))
            }
            Node::If(condition, yes, no) => {
                let branch = if self.truth(condition)? { yes } else { no };
                self.sequence(branch)
            }
            Node::Builtin(Builtin::Partitions, arguments) => {
                Ok(Sequence::Partitions(self.int(&arguments[0])?))
            }
            Node::Builtin(builtin @ (Builtin::Subsets | Builtin::Tuples | Builtin::Multisets), arguments) => {
                let from = Box::new(self.sequence(&arguments[0])?);
                let size = arguments.get(1).map(|size| self.size(size)).transpose()?;
                Ok(match (builtin, size) {
                    (Builtin::Tuples, Some(size)) => Sequence::Tuples(from, size),
                    (Builtin::Multisets, Some(size)) => Sequence::Multisets(from, size),
                    (_, size) => Sequence::Subsets(Box::new(from.distinct(self.budget)?), size),
                })
            }
            Node::Builtin(Builtin::Reversed, arguments) if matches!(arguments[0].node, Node::Range(..)) => {
                Ok(self.sequence(&arguments[0])?.reversed_range())
            }
            Node::Call(function, arguments) if follows_a_rule(&self.rules.functions[*function].body.expr) => {
                let (body, arguments) =
                    (&self.rules.functions[*function].body.expr, self.eval_all(arguments)?);
                self.enter(arguments, |this| this.sequence(body))
            }
            _ => {
                let value = self.eval(items)?;
                let values = value.items().map_err(|error| error.at(&items.span))?.clone();
                Ok(Sequence::Built { values, ascending: matches!(value, Value::Set(_)) })
            }
        }
    }

    fn size(&mut self, expr: &Expr) -> Result<Int> {
        let size = self.int(expr)?;
        if size.is_negative() {
            Err(Error::input(format!("a size cannot be {size}")).at(&expr.span))
        } else {
            Ok(size)
        }
    }
}

fn follows_a_rule(items: &Expr) -> bool {
    use Builtin::{Multisets, Partitions, Subsets, Tuples};
    matches!(items.node, Node::Range(..) | Node::Builtin(Subsets | Tuples | Multisets | Partitions, _))
}
