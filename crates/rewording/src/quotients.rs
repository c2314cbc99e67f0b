//! Leaves out the turns of a loop that only repeat a move, where its counter does nothing but divide.
//!
//! Past the square root of `n`, `n // k` falls by at most 1 from one `k` to the next. So the later quotients are a range.

use bouton_rules::{Builtin, Clause, Expr, MoveLine, Node, Operator, Rules};

use super::algebra::{reads, same};
use super::combinations::by_size;
use super::filters::long_range;
use super::scope::{Scope, Sort};
use super::templates::slot_of;
use super::{IS_THOROUGH, MOST_CLAUSES, Rewording, are_small, reword};

/// Rules with the same options, which fail in the same positions. The choices are fewer, in another order and unlabelled.
pub fn without_repeats(rules: &Rules) -> Option<Rules> {
    let is_split = rules.moves.iter().any(|line| by_size(line, rules).is_some());
    let mut changed = is_split.then(|| rules.clone());
    changed.iter_mut().for_each(reword);
    let lines = changed.as_ref().unwrap_or(rules).moves.iter().map(|line| thinned(line, rules));
    for (number, line) in lines.collect::<Vec<_>>().into_iter().enumerate() {
        if let Some(line) = line {
            changed.get_or_insert_with(|| rules.clone()).moves[number] = line;
        }
    }
    changed
}

fn thinned(line: &MoveLine, rules: &Rules) -> Option<MoveLine> {
    (IS_THOROUGH && are_small(line.clauses.iter().map(Clause::expr).chain([&line.target]))).then_some(())?;
    let (mut this, mut line) = (Rewording::new(line.locals.len(), &line.span), line.clone());
    let results = [&mut line.target].into_iter().chain(&mut line.points).chain(&mut line.again);
    this.thin(&mut line.clauses, results.collect(), Scope::new(rules));
    line.locals.resize(this.fresh, "_".into());
    this.is_changed.then_some(MoveLine { label: None, ..line })
}

/// The two sides of `a // b` or `floor(a / b)`.
fn division(node: &Node) -> Option<[&Expr; 2]> {
    match node {
        Node::Arithmetic(Operator::Quotient, a, b) => Some([a, b]),
        Node::Builtin(Builtin::Floor, inner) => match &inner[0].node {
            Node::Arithmetic(Operator::Divide, a, b) => Some([a, b]),
            _ => None,
        },
        _ => None,
    }
}

impl Rewording {
    fn thin(&mut self, clauses: &mut Vec<Clause>, mut results: Vec<&mut Expr>, mut scope: Scope) {
        for place in 0..clauses.len().min(MOST_CLAUSES) {
            let Some((head, rest)) = clauses[place..].split_first_mut() else { break };
            let readers =
                rest.iter_mut().map(Clause::expr_mut).chain(results.iter_mut().map(|expr| &mut **expr));
            if let Some(new) = self.quotients(head, readers.collect(), &scope) {
                self.is_changed = true;
                return drop(clauses.splice(place..=place, new));
            } else if let Clause::For(_, items) = head {
                let list = match &mut items.node {
                    Node::Builtin(Builtin::Set, inner) => &mut inner[0].node,
                    list => list,
                };
                if let Node::Comprehension(item, inner) = list {
                    bouton_rules::limits::with_stack(|| self.thin(inner, vec![item], scope.clone()));
                }
            }
            scope.learn(head);
        }
    }

    /// A loop over the quotients, which the `readers` of the counter are made to read.
    fn quotients(&mut self, head: &Clause, readers: Vec<&mut Expr>, scope: &Scope) -> Option<Vec<Clause>> {
        let (counter, [low, high]) = long_range(head, scope)?;
        let dividend =
            |node: &Node| Some(division(node).filter(|[_, by]| slot_of(by) == Some(counter))?[0].clone());
        let n = readers.iter().flat_map(|expr| expr.descendants()).find_map(|inner| dividend(&inner.node))?;
        let least = |expr| scope.least(&scope.safe(expr).filter(|found| found.1 == Sort::Number)?.0);
        (least(&n).is_some() && least(low) > Some(0)).then_some(())?;
        let (q, mut clauses, mut new) = (self.new_name(), Vec::new(), Vec::new());
        for reader in &readers {
            let mut reader = Expr::clone(reader);
            reader.replace(&|node| dividend(node).filter(|other| same(other, &n)).map(|_| q.node.clone()));
            new.push(Some(reader).filter(|reader| !reads(reader, counter))?);
        }
        readers.into_iter().zip(new).for_each(|(reader, new)| *reader = new);
        let high = self.evaluated(high, scope, &mut clauses);
        let template = "if low <= high with root = isqrt(n)
            for q in [n // k for k in low..min(high, root)] + (n // high..n // max(low, root + 1))";
        clauses.extend(self.write_clauses(template, &[("n", &n), ("q", &q), ("low", low), ("high", &high)]));
        Some(clauses)
    }
}
