//! Long constant collections as tables to look up, so that the search for a shape makes no case of each item.

use bouton_budget::Budget;
use bouton_rules::{Builtin, Clause, Evaluator, Expr, Node, Relation, Rules, Value, limits};

use crate::algebra::link;
use crate::{IS_THOROUGH, Rewording};

/// With no more items, a case for each is quick, and gives the whole game where a table gives it heap by heap.
const LONGEST_SHORT: usize = 2048;

/// Rules with the same choices in the same order. They raise an error at least wherever these do.
pub fn with_lookups(rules: &Rules, budget: &Budget) -> Option<Rules> {
    let (mut moves, mut is_changed) = (IS_THOROUGH.then(|| rules.moves.clone())?, false);
    for line in &mut moves {
        let mut this = Rewording::new(line.locals.len(), &line.span);
        for mut clause in std::mem::take(&mut line.clauses) {
            match &mut clause {
                Clause::For(pattern, items) => {
                    if let Some(all) = long(items, false, rules, budget) {
                        let (i, table) = (this.new_name(), this.node(Node::Const(Value::list(all))));
                        let names = [("i", &i), ("table", &table)];
                        line.clauses.extend(this.write_clauses("for i in 0..len(table) - 1", &names));
                        clause = Clause::With(pattern.clone(), this.write("sum(table[i:i + 1])", &names));
                        is_changed = true;
                    }
                }
                other => is_changed |= this.look_up(other.expr_mut(), rules, budget),
            }
            line.clauses.push(clause);
        }
        line.locals.resize(this.fresh, "_".into());
    }
    is_changed.then(|| {
        let mut rules = rules.clone();
        rules.moves = moves;
        rules
    })
}

/// The numbers of a long param or of a list that is written out. Others `may_be_made` by a `let` with a comprehension.
fn long(items: &Expr, may_be_made: bool, rules: &Rules, budget: &Budget) -> Option<Vec<Value>> {
    let body = match &items.node {
        Node::Call(function, none) if none.is_empty() => &rules.functions[*function].body.expr,
        _ => items,
    };
    match &body.node {
        Node::Param(_) => {}
        Node::List(all) | Node::Set(all) if all.len() > LONGEST_SHORT => {}
        Node::Comprehension(..) | Node::Builtin(Builtin::Set, _)
            if may_be_made && !std::ptr::eq(body, items) => {}
        _ => return None,
    }
    let value =
        items.is_constant(rules).then(|| Evaluator::new(rules, budget).value(items, &[], None))?.ok()?;
    let (Value::List(all) | Value::Set(all)) = &value else { return None };
    (all.len() > LONGEST_SHORT && all.iter().all(|item| item.int().is_ok())).then(|| all.to_vec())
}

impl Rewording {
    /// Rewords the tests for a member of a long collection, and tells whether there is one.
    fn look_up(&mut self, expr: &mut Expr, rules: &Rules, budget: &Budget) -> bool {
        if let Some((item, relation @ (Relation::In | Relation::NotIn), items)) = link(expr)
            && let Some(all) = long(items, true, rules, budget)
        {
            let table = self.node(Node::Const(Value::set(all)));
            let test =
                if relation == Relation::In { "{item + 0} <= table" } else { "not {item + 0} <= table" };
            *expr = self.write(test, &[("item", item), ("table", &table)]);
            return true;
        }
        let children = expr.children_mut().into_iter();
        limits::with_stack(|| children.fold(false, |any, child| any | self.look_up(child, rules, budget)))
    }
}
