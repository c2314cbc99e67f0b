//! Follows the items of a list through an expression, to show that they are only carried along and added to.

use bouton_rules::{Builtin, Clause, Expr, Node, Operator, Pattern, Rules, Slot};

/// The most expressions that are read, since functions can call each other again and again.
const FUEL: usize = 512;

/// How a value depends on the list's items and on the amount that is moved. Nothing else about it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    /// On neither.
    Free,
    /// A free number plus a free multiple of the amount.
    Amount,
    /// One item plus such a number.
    Item,
    /// A list of those.
    Items,
}

pub struct Flows<'a> {
    rules: &'a Rules,
    /// The names that are not free.
    names: Vec<(Slot, Flow)>,
    fuel: usize,
}

impl<'a> Flows<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, names: Vec::new(), fuel: FUEL }
    }

    pub fn bind(&mut self, pattern: &Pattern, flow: Flow) -> Option<()> {
        match pattern {
            Pattern::Name(slot) => self.names.push((*slot, flow)),
            Pattern::Tuple(_) => (flow == Flow::Free).then_some(())?,
        }
        Some(())
    }

    /// Takes in a clause whose choices depend on neither.
    pub fn learn(&mut self, clause: &Clause) -> Option<()> {
        match (clause, self.of(clause.expr())?) {
            (_, Flow::Free) => Some(()),
            (Clause::With(pattern, _), flow) => self.bind(pattern, flow),
            _ => None,
        }
    }

    /// `None` if it depends on them in some other way.
    pub fn of(&mut self, expr: &Expr) -> Option<Flow> {
        use Flow::{Amount, Free, Item, Items};
        self.fuel = self.fuel.checked_sub(1)?;
        if let Node::Comprehension(item, clauses) = &expr.node {
            for clause in clauses {
                match clause {
                    Clause::For(name, list) if self.of(list)? == Items => self.bind(name, Item)?,
                    _ => self.learn(clause)?,
                }
            }
            return self.of(item).and_then(list_of);
        }
        let inner: Vec<Flow> =
            expr.children().into_iter().map(|child| self.of(child)).collect::<Option<_>>()?;
        let is_free = |flows: &[Flow]| flows.iter().all(|flow| *flow == Free);
        Some(match (&expr.node, &inner[..]) {
            (Node::Field(_), _) => Items,
            (Node::Local(slot), _) => {
                self.names.iter().find(|name| name.0 == *slot).map_or(Free, |name| name.1)
            }
            (Node::Call(function, _), _) => {
                let function = &self.rules.functions[*function];
                if function.reads.is_pure() && is_free(&inner) {
                    return Some(Free);
                }
                let callers = std::mem::replace(&mut self.names, (0..).zip(inner).collect());
                let flow = self.of(&function.body.expr);
                self.names = callers;
                flow?
            }
            (_, flows) if is_free(flows) => Free,
            (Node::Builtin(Builtin::Len, _), [Items]) => Free,
            (Node::Index(..), [Items, Free]) => Item,
            (Node::Slice(..), [Items, ends @ ..]) if is_free(ends) => Items,
            (Node::Builtin(Builtin::Updated, _), [Items, Free, Item]) => Items,
            (Node::List(_), flows) if flows.iter().all(|flow| *flow == Item) => Items,
            (Node::If(..), &[Free, yes, no]) if yes == no || yes.max(no) == Amount => yes.max(no),
            (Node::Negate(_), [Amount]) => Amount,
            (
                Node::Arithmetic(Operator::Add | Operator::Subtract, ..),
                &[first @ (Free | Amount | Item), added],
            ) if added <= Amount => first.max(added),
            (Node::Arithmetic(Operator::Add, ..), [Free | Amount, Item]) => Item,
            (Node::Arithmetic(Operator::Add, ..), [Items, Items]) => Items,
            _ => return None,
        })
    }
}

fn list_of(item: Flow) -> Option<Flow> {
    match item {
        Flow::Free => Some(Flow::Free),
        Flow::Item => Some(Flow::Items),
        Flow::Amount | Flow::Items => None,
    }
}
