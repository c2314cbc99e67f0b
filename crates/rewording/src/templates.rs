//! New expressions and clauses, written in the rule language.

use bouton_rules::{Clause, Expr, Node, Pattern, Rules, Slot};

use super::Rewording;

/// What the names of a template stand for. A template that binds one of them binds the local name that it stands for.
pub type Names<'n> = &'n [(&'n str, &'n Expr)];

impl Rewording {
    pub fn node(&self, node: Node) -> Expr {
        Expr { node, span: self.span.clone() }
    }

    pub fn new_name(&mut self) -> Expr {
        self.fresh += 1;
        self.node(Node::Local(self.fresh - 1))
    }

    pub fn write(&mut self, template: &str, names: Names) -> Expr {
        let given: Vec<&str> = names.iter().map(|name| name.0).collect();
        let mut body = Rules::none().expression(template, &given).expect("a template is an expression");
        let meaning = |local: &String| match names.iter().find(|name| name.0 == local) {
            Some((_, expr)) => (*expr).clone(),
            None => self.new_name(),
        };
        let meanings: Vec<Expr> = body.locals.iter().map(meaning).collect();
        self.fill(&mut body.expr, &meanings);
        body.expr
    }

    pub fn write_clauses(&mut self, template: &str, names: Names) -> Vec<Clause> {
        match self.write(&format!("[0 for _ in [] {template}]"), names).node {
            Node::Comprehension(_, mut clauses) => clauses.split_off(1),
            _ => unreachable!("it was written as a comprehension"),
        }
    }

    fn fill(&self, expr: &mut Expr, meanings: &[Expr]) {
        expr.span = self.span.clone();
        match &mut expr.node {
            Node::Local(slot) => return *expr = meanings[*slot].clone(),
            Node::Comprehension(_, clauses) => clauses.iter_mut().for_each(|clause| {
                if let Clause::For(Pattern::Name(slot), _) | Clause::With(Pattern::Name(slot), _) = clause {
                    *slot = slot_of(&meanings[*slot]).expect("only local names are bound");
                }
            }),
            _ => {}
        }
        expr.children_mut().into_iter().for_each(|child| self.fill(child, meanings));
    }
}

pub fn slot_of(expr: &Expr) -> Option<Slot> {
    if let Node::Local(slot) = expr.node { Some(slot) } else { None }
}
