//! From the expressions of rules and claims to terms, with params and `let` lines written out.

use bouton_rules::{Builtin, Expr, Node, Operator, Rules, Value};
use itertools::Itertools;

use super::{Op, Slope, Term};

/// Larger expressions are of no use to a reader, and `let` lines can make them vast.
const MOST_NODES: usize = 4000;
const MOST_DEPTH: usize = 60;
/// So many consecutive numbers in a set are written as a range.
const LEAST_RUN: usize = 8;

pub struct Reader<'a> {
    rules: &'a Rules,
    /// The side to move.
    turn: u8,
    nodes: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a Rules, turn: u8) -> Self {
        Self { rules, turn, nodes: 0, depth: 0 }
    }

    /// A claim with its free names, if terms can express it.
    pub fn claim(rules: &'a Rules, text: &str) -> Option<Term> {
        let body = rules.claim(text).ok()?.body;
        Self::new(rules, 0).term(&body.expr, &body.locals.iter().map(|name| Term::name(name)).collect_vec())
    }

    /// `None` if it uses what terms cannot express, such as a comprehension or a number past 64 bits.
    pub fn term(&mut self, expr: &Expr, locals: &[Term]) -> Option<Term> {
        self.depth += 1;
        let term = (self.depth <= MOST_DEPTH && self.nodes <= MOST_NODES).then(|| self.node(expr, locals));
        self.depth -= 1;
        let term = term??;
        self.nodes +=
            if matches!(expr.node, Node::Local(_) | Node::Param(_)) { term.subterms().count() } else { 1 };
        Some(term)
    }

    fn applied<'e>(
        &mut self,
        op: Op,
        operands: impl IntoIterator<Item = &'e Expr>,
        locals: &[Term],
    ) -> Option<Term> {
        let operands: Option<Vec<Term>> =
            operands.into_iter().map(|operand| self.term(operand, locals)).collect();
        Some(Term::apply(op, operands?))
    }

    fn node(&mut self, expr: &Expr, locals: &[Term]) -> Option<Term> {
        let op = match &expr.node {
            Node::Const(value) => return Term::of(value),
            Node::Param(index) => return Term::of(&self.rules.params[*index].value),
            Node::Field(index) => return Some(Term::name(&self.rules.fields[*index].name)),
            Node::Turn => return Some(i64::from(self.turn).into()),
            Node::Local(slot) => return locals.get(*slot).cloned(),
            Node::Call(index, arguments) => {
                let function = Some(&self.rules.functions[*index]).filter(|function| !function.recursive)?;
                let arguments: Option<Vec<Term>> =
                    arguments.iter().map(|expr| self.term(expr, locals)).collect();
                return self.term(&function.body.expr, &arguments?);
            }
            Node::Compare(first, links) => {
                let mut left = self.term(first, locals)?;
                let mut link = |(relation, right): &(_, Expr)| {
                    let right = self.term(right, locals)?;
                    Some(std::mem::replace(&mut left, right.clone()).is(*relation, right))
                };
                return links.iter().map(&mut link).collect::<Option<Vec<_>>>().map(Term::all);
            }
            Node::Builtin(Builtin::Floor, inner)
                if let Node::Arithmetic(Operator::Multiply, x, y) = &inner[0].node =>
            {
                let number =
                    [(x, y), (y, x)].into_iter().find(|(_, factor)| matches!(factor.node, Node::Phi))?.0;
                return self.applied(Op::Beatty(Slope::PHI), [&**number], locals);
            }
            Node::Builtin(Builtin::Min, inner)
                if let [Expr { node: Node::Builtin(Builtin::Zeckendorf, number), .. }] = &inner[..] =>
            {
                return self.applied(Op::LeastFibonacci, number, locals);
            }
            Node::Builtin(Builtin::Parts, inner) if inner.is_empty() => Op::Parts,
            Node::Builtin(Builtin::Floor | Builtin::Ceil | Builtin::Parts, _) => return None,
            Node::Builtin(function, _) => Op::Builtin(*function),
            Node::Ask(question, _) => Op::Ask(*question),
            Node::Not(_) => Op::Not,
            Node::Negate(_) => Op::Negate,
            Node::Arithmetic(operator, ..) => Op::Arithmetic(*operator),
            Node::Logic(connective, ..) => Op::Logic(*connective),
            Node::If(..) => Op::If,
            Node::Range(_, Some(_)) => Op::Range,
            Node::Tuple(_) => Op::Tuple,
            Node::List(_) => Op::List,
            Node::Set(_) => Op::Set,
            Node::Parts(_) => Op::Parts,
            Node::Index(_, place) if !place.from_end => Op::Index,
            _ => return None,
        };
        self.applied(op, expr.children(), locals)
    }
}

impl Term {
    /// A value as a term. A side is its index.
    pub fn of(value: &Value) -> Option<Self> {
        let (op, items) = match value {
            Value::Int(number) => {
                return number.to_i64().filter(|number| *number != i64::MIN).map(Self::Number);
            }
            Value::Bool(truth) => return Some(Self::Truth(*truth)),
            Value::Side(side) => return Some(Self::Number(side.index.into())),
            Value::Set(items)
                if let Some(numbers) = items.iter().map(Value::to_i64).collect::<Option<Vec<_>>>() =>
            {
                let run = |run: &[i64]| match run {
                    [first, .., last] if run.len() >= LEAST_RUN => {
                        vec![Self::range((*first).into(), (*last).into())]
                    }
                    _ => run.iter().copied().map(Self::Number).collect(),
                };
                let items = numbers.chunk_by(|one, next| one + 1 == *next).flat_map(run).collect_vec();
                return (items.len() < MOST_NODES && !numbers.contains(&i64::MIN))
                    .then(|| Self::raw(Op::Set, items));
            }
            _ if value.weight() > MOST_NODES => return None,
            Value::Tuple(items) => (Op::Tuple, items),
            Value::List(items) => (Op::List, items),
            Value::Set(items) => (Op::Set, items),
            Value::Sum(items) => (Op::Parts, items),
        };
        Some(Self::Apply(op, items.iter().map(Self::of).collect::<Option<_>>()?))
    }
}
