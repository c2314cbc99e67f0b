//! Fields that only keep a record, such as whose turn it is or how many moves were made, and that no rule heeds.

use bouton_budget::Budget;
use bouton_rules::{Clause, Evaluator, Expr, Node, Operator, Rules, State, Value};

use super::ending::number;
use super::fields::{Fields, targets};

/// The most values that a record may run through, unless it only counts up.
const MOST_VALUES: usize = 8;

/// Whether the field's new value depends on its old one alone, and nothing else depends on it. `read_by` gives the
/// fields that an expression reads, and `conditions` those of each condition in the `where`.
pub fn is_record(
    field: usize,
    rules: &Rules,
    read_by: &dyn Fn(&Expr) -> Fields,
    conditions: &[Fields],
) -> bool {
    let own = 1 << field;
    let mut others: Vec<&Expr> = rules.endings.iter().map(|reach| &reach.condition.expr).collect();
    for line in &rules.moves {
        let (before, rest) = targets(line).split_at(field);
        let update = &rest[0];
        // A number that is taken from runs out, and so is a heap.
        let falls =
            matches!(&update.node, Node::Arithmetic(Operator::Subtract, from, _) if read_by(from) != 0);
        if falls || read_by(update) & !own != 0 || !update.free_slots().is_empty() || update.reads(rules).turn
        {
            return false;
        }
        others.extend(line.clauses.iter().map(Clause::expr).chain(before).chain(&rest[1..]));
    }
    others.into_iter().all(|expr| read_by(expr) & own == 0)
        && conditions.iter().all(|&read| read & own == 0 || read == own)
}

/// Whether a record, from its value in this position on, never makes a move illegal or raises an error.
pub fn stays_legal(
    field: usize,
    position: &[Value],
    is_bounded: bool,
    rules: &Rules,
    budget: &Budget,
) -> bool {
    let updates = || rules.moves.iter().map(|line| &targets(line)[field]);
    let counts_up = |update: &Expr| match &update.node {
        Node::Arithmetic(Operator::Add, old, step) => {
            matches!(old.node, Node::Field(_)) && number(step) >= Some(0)
        }
        node => matches!(node, Node::Field(_)),
    };
    if !is_bounded && position[field].int().is_ok() && updates().all(counts_up) {
        return true;
    }
    let (mut evaluator, mut states) =
        (Evaluator::new(rules, budget), vec![State::new(Value::tuple(position.to_vec()))]);
    for index in 0..MOST_VALUES {
        let Some(state) = states.get(index).cloned() else { return true };
        for update in updates() {
            let mut fields = position.to_vec();
            let next = evaluator.value(update, &[], Some(&state)).and_then(|value| {
                fields[field] = value;
                evaluator.position(Value::tuple(fields))
            });
            let Ok(Some(next)) = next else { return false };
            states.extend(Some(State::new(next)).filter(|next| !states.contains(next)));
        }
    }
    false
}
