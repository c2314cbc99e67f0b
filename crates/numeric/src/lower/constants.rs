//! Collections and folds that are the same everywhere, worked out once by the plain evaluator.

use std::sync::Arc;
use std::time::Duration;

use bouton_rules::{Builtin, Evaluator, Expr, Node, Value};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::machine::{Interval, Kind, Layout, address};

/// The code may never come to a constant, so one that takes longer than this is left for it to work out.
const PATIENCE: Duration = Duration::from_millis(10);
/// A `let` is nearly always used, and would be worked out again at each use.
const PATIENCE_WITH_LETS: Duration = Duration::from_secs(5);

/// What the lowerings of the same expressions share.
#[derive(Default)]
pub struct Constants {
    /// By the address of the expression.
    values: FxHashMap<usize, Option<Value>>,
    /// By the address of the items.
    layouts: FxHashMap<(usize, View), Laid>,
    /// The values of recursive functions, by function and length. Present if no two programs run at once.
    memories: Option<FxHashMap<(usize, usize), Vec<i64>>>,
}

/// A collection, kept so that its address is not used again, and its layout if it has one.
type Laid = (Value, Option<Arc<Layout>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum View {
    Items,
    Members,
    RunningTotals,
}

impl Constants {
    /// For programs that run one at a time and only while it lives, and so can also share what they remember.
    pub fn with_memories() -> Self {
        Self { memories: Some(FxHashMap::default()), ..Self::default() }
    }

    /// The address of the shared array of a function's values, which starts as zeros.
    pub fn memory(&mut self, function: usize, length: usize) -> Option<i64> {
        let words = self.memories.as_mut()?.entry((function, length)).or_insert_with(|| vec![0; length]);
        Some(address(words.as_mut_ptr()))
    }

    fn layout(
        &mut self,
        value: &Value,
        view: View,
        make: impl FnOnce(&[Value]) -> Option<Layout>,
    ) -> Option<Arc<Layout>> {
        let (_, items) = Kind::of(value)?;
        let entry = self.layouts.entry((items.as_ptr().addr(), view));
        entry.or_insert_with(|| (value.clone(), make(items).map(Arc::new))).1.clone()
    }

    pub fn row(&mut self, value: &Value) -> Option<Arc<Layout>> {
        self.layout(value, View::Items, Layout::of_items)
    }

    /// The sums of the first 0, 1, 2, … items.
    pub fn running_totals(&mut self, value: &Value) -> Option<Arc<Layout>> {
        self.layout(value, View::RunningTotals, |items| {
            let (mut totals, mut total) = (vec![Value::from(0)], 0_i64);
            for item in items {
                total = total.checked_add(item.to_i64()?)?;
                totals.push(total.into());
            }
            Layout::of_items(&totals)
        })
    }

    /// The bit set of a collection of numbers that all lie in `span`.
    pub fn members(&mut self, value: &Value, span: Interval) -> Option<Arc<Layout>> {
        self.layout(value, View::Members, |items| {
            Some(Layout::of_members(items.iter().filter_map(Value::to_i64), span))
        })
    }
}

impl Lowering<'_> {
    /// The value of an expression that is constant and better worked out now.
    pub(super) fn constant(&mut self, expr: &Expr) -> Option<Value> {
        let patience = match &expr.node {
            Node::Call(_, arguments) if arguments.is_empty() => PATIENCE_WITH_LETS,
            Node::Builtin(Builtin::Parts, _) => return None,
            Node::Call(..) | Node::Builtin(..) | Node::List(_) | Node::Set(_) | Node::Comprehension(..) => {
                PATIENCE
            }
            Node::Arithmetic(..) => PATIENCE,
            _ => return None,
        };
        let place = std::ptr::from_ref(expr).addr();
        if let Some(value) = self.constants.values.get(&place) {
            return value.clone();
        }
        let value = expr.is_constant(self.rules).then(|| {
            Evaluator::new(self.rules, &self.budget.child().with_time(patience)).value(expr, &[], None).ok()
        });
        // A spent budget says nothing about the expression.
        if value != Some(None) || self.budget.check().is_ok() {
            self.constants.values.insert(place, value.clone().flatten());
        }
        value.flatten()
    }
}
