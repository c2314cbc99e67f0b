//! How many items a fold has, from its leading loops.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{Builtin, Clause, Evaluator, Expr, Fold, Node, Rules};

#[derive(Default)]
pub struct Size {
    /// The product of the loops that depend on no earlier loop.
    pub least: f64,
    /// With each range that does taken to be half as long as the longest of those.
    pub likely: f64,
    /// It has no other loops, and so no more items than `least`.
    pub is_exact: bool,
}

impl Size {
    pub fn of(fold: &Fold, rules: &Rules, budget: &Budget) -> Self {
        let loops: Vec<&Expr> = match &fold.items.node {
            Node::Comprehension(_, clauses) => clauses
                .iter()
                .map_while(|clause| if let Clause::For(_, items) = clause { Some(items) } else { None })
                .collect(),
            _ => vec![fold.items],
        };
        let (free, brief) = (fold.items.free_slots(), budget.child().with_time(Duration::from_millis(5)));
        let (mut least, mut longest, mut dependent) = (1.0, 2.0_f64, 0);
        let (mut measured, all) = (
            0,
            match &fold.items.node {
                Node::Comprehension(_, clauses) => {
                    clauses.iter().filter(|clause| matches!(clause, Clause::For(..))).count()
                }
                _ => 1,
            },
        );
        for items in loops {
            let is_range = matches!(items.node, Node::Range(..));
            if !items.free_slots().iter().all(|slot| free.contains(slot)) {
                dependent += i32::from(is_range);
            } else if is_range
                || matches!(
                    items.node,
                    Node::Builtin(Builtin::Subsets | Builtin::Tuples | Builtin::Multisets, _)
                )
            {
                let length =
                    Expr { node: Node::Builtin(Builtin::Len, vec![items.clone()]), span: items.span.clone() };
                let length = Evaluator::new(rules, &brief).value(&length, fold.locals, None);
                measured += usize::from(length.is_ok());
                let length =
                    length.map_or(1.0, |length| length.to_u64().map_or(1e20, |length| length as f64));
                (least, longest) = (least * length, longest.max(length));
            }
        }
        Self { least, likely: least * (longest / 2.0).powi(dependent), is_exact: measured == all }
    }
}
