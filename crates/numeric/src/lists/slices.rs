//! Games on a list from which every move keeps a slice, such as coins taken from the ends of a row.
//!
//! Every list that play reaches is a stretch of the first, so two numbers can stand for it. The rules are rewritten
//! to have those numbers as fields, and are then solved like any other numeric rules.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Body, Builtin, Clause, Connective, Expr, Field, FieldKind, Int, MoveLine, Node, Operator, Pattern, Place,
    Relation, Result, Rules, State, Value,
};
use bouton_solve::{Effort, Engine, Measure, Reply};

use super::{expressions, only_list, substitute, value};
use crate::engine::Numeric;
use crate::machine::Backend;
use bouton_rewording::reword;

/// A shorter list has too few stretches to repay rewriting the rules.
const SHORTEST: usize = 24;

pub struct Slices {
    rules: Arc<Rules>,
    backend: Backend,
    ends: Ends,
    /// The last list that was not a stretch of the one before, and the game on its stretches.
    current: Option<(Value, Numeric)>,
    has_declined: bool,
}

/// The start of the stretch takes the list's place among the fields, and its end comes last.
#[derive(Clone, Copy)]
struct Ends {
    start: usize,
    end: usize,
}

impl Slices {
    pub fn new(rules: &Arc<Rules>, backend: Backend) -> Option<Self> {
        let ends = Ends { start: only_list(rules)?, end: rules.fields.len() };
        let mut lines = rules.moves.iter().flat_map(unrolled);
        let suits = lines.all(|line| ends.target(&spelt_out(&line, rules), &Value::list([])).is_some());
        suits.then(|| Self { rules: rules.clone(), backend, ends, current: None, has_declined: false })
    }

    /// The rules on the stretches of a list.
    fn rewritten(&self, list: &Value, length: usize) -> Option<Rules> {
        let (mut rules, Ends { start, end }) = (Rules::clone(&self.rules), self.ends);
        rules.moves = rules.moves.iter().flat_map(unrolled).collect();
        let targets = rules.moves.iter().map(|line| self.ends.target(&spelt_out(line, &rules), list));
        let targets: Vec<Expr> = targets.collect::<Option<_>>()?;
        expressions(&mut rules).for_each(|expr| self.ends.substitute(expr, list));
        rules.moves.iter_mut().zip(targets).for_each(|(line, target)| line.target = target);

        let expr = |node| Expr { node, span: rules.span.clone() };
        let links = [Node::Field(end), Node::Const(length.into())].map(|node| (Relation::AtMost, expr(node)));
        let within = expr(Node::Compare(expr(Node::Field(start)).into(), links.into()));
        rules.condition = Some(match rules.condition.take() {
            Some(own) => {
                Body { expr: expr(Node::Logic(Connective::And, within.into(), own.expr.into())), ..own }
            }
            None => Body { expr: within, locals: Vec::new() },
        });
        rules.fields[start].kind = FieldKind::Natural;
        rules.fields.push(Field { name: "end".into(), kind: FieldKind::Natural });
        reword(&mut rules);
        Some(rules)
    }
}

impl Engine for Slices {
    fn method(&self) -> String {
        "compiled rules on the two ends of a slice, since every move keeps a slice of the list".into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let mut fields = state.position.fields().to_vec();
        let list = fields.get(self.ends.start).filter(|_| !self.has_declined).cloned();
        let Some(ref list @ Value::List(ref items)) =
            list.filter(|list| list.items().is_ok_and(|items| items.len() >= SHORTEST))
        else {
            return Ok(Reply::Declined);
        };
        // Only places near the ends are tried: they hold the next few moves, and a full search could be quadratic.
        let start = self.current.as_ref().and_then(|(whole, _)| {
            let whole = whole.items().ok()?;
            let last = whole.len().checked_sub(items.len())?;
            (0..=last)
                .filter(|&start| start.min(last - start) < 64)
                .find(|&start| whole[start..].starts_with(items))
        });
        if start.is_none() {
            let rules = self.rewritten(list, items.len());
            self.current = rules.map(|rules| (list.clone(), Numeric::new(&Arc::new(rules), self.backend)));
        }
        let Some((_, numeric)) = &mut self.current else { return Ok(Reply::Declined) };
        fields[self.ends.start] = start.unwrap_or(0).into();
        fields.push((start.unwrap_or(0) + items.len()).into());
        let reply = value(
            numeric,
            measure,
            &State { position: Value::tuple(fields), turn: state.turn },
            effort,
            budget,
        )?;
        // A draw has no depth, which says nothing of the rules.
        self.has_declined = reply == Reply::Declined && measure != Measure::Depth;
        Ok(reply)
    }
}

impl Ends {
    /// Makes an expression read the stretch of `list` where it read the list field.
    fn substitute(self, expr: &mut Expr, list: &Value) {
        let inner = |node| Box::new(Expr { node, span: expr.span.clone() });
        let place = |field| Some(Place { offset: inner(Node::Field(field)), from_end: false });
        let stretch = Node::Slice(inner(Node::Const(list.clone())), place(self.start), place(self.end));
        substitute(expr, self.start, &stretch);
    }

    /// A move's target with the new fields, if it keeps a slice.
    fn target(self, target: &Expr, list: &Value) -> Option<Expr> {
        let substituted = |expr: &Expr| {
            let mut expr = expr.clone();
            self.substitute(&mut expr, list);
            expr
        };
        let inner = |target: &Expr| bouton_rules::limits::with_stack(|| self.target(target, list));
        let node = match &target.node {
            Node::If(condition, yes, no) => {
                Node::If(substituted(condition).into(), inner(yes)?.into(), inner(no)?.into())
            }
            Node::Parts(parts) => Node::Parts(parts.iter().map(inner).collect::<Option<_>>()?),
            node => {
                let fields = if let (Node::Tuple(fields), 2..) = (node, self.end) {
                    &fields[..]
                } else {
                    std::slice::from_ref(target)
                };
                let [start, end] =
                    self.kept(fields.get(self.start).filter(|_| fields.len() == self.end)?, &substituted)?;
                let mut fields: Vec<Expr> = fields.iter().map(substituted).chain([end]).collect();
                fields[self.start] = start;
                Node::Tuple(fields)
            }
        };
        Some(Expr { node, span: target.span.clone() })
    }

    /// The ends of the stretch that the list field, or a slice of it, keeps.
    fn kept(self, slice: &Expr, substituted: &dyn Fn(&Expr) -> Expr) -> Option<[Expr; 2]> {
        let (row, from, to) = match &slice.node {
            Node::Arithmetic(Operator::Add, front, back) => return self.either([front, back], substituted),
            Node::Slice(row, from, to) => (&**row, from.as_ref(), to.as_ref()),
            _ => (slice, None, None),
        };
        let expr = |node| Expr { node, span: slice.span.clone() };
        let [start, end] = [self.start, self.end].map(|field| expr(Node::Field(field)));
        let clamped = |place: &Place, least: &Expr| {
            let origin = if place.from_end { &end } else { &start };
            let wanted = expr(Node::Arithmetic(
                Operator::Add,
                origin.clone().into(),
                substituted(&place.offset).into(),
            ));
            expr(Node::Builtin(
                Builtin::Max,
                vec![least.clone(), expr(Node::Builtin(Builtin::Min, vec![wanted, end.clone()]))],
            ))
        };
        let from = from.map_or(start.clone(), |place| clamped(place, &start));
        let to = to.map_or(end.clone(), |place| clamped(place, &from));
        matches!(row.node, Node::Field(field) if field == self.start).then_some([from, to])
    }

    /// The ends of `row[:i] + row[j:]`. It is an error unless one of the two is empty.
    fn either(self, [front, back]: [&Expr; 2], substituted: &dyn Fn(&Expr) -> Expr) -> Option<[Expr; 2]> {
        let (Node::Slice(_, None, _), Node::Slice(_, _, None)) = (&front.node, &back.node) else {
            return None;
        };
        let expr = |node| Expr { node, span: front.span.clone() };
        let fault = expr(Node::Arithmetic(
            Operator::Quotient,
            expr(Node::Const(1.into())).into(),
            expr(Node::Const(0.into())).into(),
        ));
        let ([start, gap], [rest, end]) = (self.kept(front, substituted)?, self.kept(back, substituted)?);
        let if_equal = |[a, b]: [&Expr; 2], yes: &Expr, no: Expr| {
            let equal = expr(Node::Compare(a.clone().into(), vec![(Relation::Equal, b.clone())]));
            expr(Node::If(equal.into(), yes.clone().into(), no.into()))
        };
        let last = if_equal([&start, &gap], &end, if_equal([&rest, &end], &gap, fault));
        Some([if_equal([&start, &gap], &rest, start.clone()), last])
    }
}

/// A line for each item of its last loop, if that is over a few that are written out.
fn unrolled(line: &MoveLine) -> Vec<MoveLine> {
    let last = line.clauses.iter().enumerate().rfind(|(_, clause)| matches!(clause, Clause::For(..)));
    let Some((place, Clause::For(pattern, Expr { node: Node::List(items), .. }))) = last else {
        return vec![line.clone()];
    };
    let with = |item: &Expr| {
        let (Pattern::Tuple(names), Node::Tuple(values)) = (pattern, &item.node) else { return None };
        let clauses = names.iter().zip(values).map(|(name, value)| Clause::With(name.clone(), value.clone()));
        let mut line = line.clone();
        line.clauses.splice(place..=place, clauses);
        (names.len() == values.len() && items.len() <= 8).then_some(line)
    };
    items.iter().map(with).collect::<Option<_>>().unwrap_or_else(|| vec![line.clone()])
}

/// A line's target, with the names and the calls that stand for slices replaced by those slices.
fn spelt_out(line: &MoveLine, rules: &Rules) -> Expr {
    let meaning = |expr: &Expr| match &expr.node {
        Node::Local(slot) => line.clauses.iter().find_map(|clause| match clause {
            Clause::With(Pattern::Name(name), value) if name == slot => Some(value.clone()),
            _ => None,
        }),
        Node::Call(function, arguments) => {
            // An argument that is not read would no longer be worked out, so it must be one that cannot fail.
            let is_plain =
                |argument: &Expr| matches!(argument.node, Node::Field(_) | Node::Local(_) | Node::Const(_));
            let Body { expr, locals } = &rules.functions[*function].body;
            let mut body =
                (locals.len() == arguments.len() && arguments.iter().all(is_plain)).then(|| expr.clone())?;
            body.replace(&|node| {
                if let Node::Local(slot) = node { Some(arguments[*slot].node.clone()) } else { None }
            });
            Some(body)
        }
        _ => None,
    };
    let is_sliced = |value: &Expr| match &value.node {
        Node::Arithmetic(Operator::Add, front, _) => matches!(front.node, Node::Slice(..)),
        node => matches!(node, Node::Slice(..)),
    };
    let mut target = line.target.clone();
    let mut pending = vec![&mut target];
    while let Some(expr) = pending.pop() {
        if let Some(value) = meaning(expr).filter(is_sliced) {
            *expr = value;
        } else {
            pending.extend(expr.children_mut());
        }
    }
    target
}
