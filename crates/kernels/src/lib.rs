//! Engines for the games that have a shape, and counts over sums of several heaps.

/// Passes on a reply that is not an answer.
macro_rules! answer {
    ($reply:expr) => {
        match $reply {
            Reply::Answer(answer) => answer,
            Reply::Declined => return Ok(Reply::Declined),
            Reply::Later(estimate) => return Ok(Reply::Later(estimate)),
        }
    };
}

mod cells;
mod comprehension;
mod counting;
mod heap;
mod lists;
mod options;
mod rays;

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Fold, Int, Move, Result, Rules, State, Value};
use bouton_shapes::{Heap, Rays};
use bouton_solve::{Effort, Engine, Folder, Measure, MovesTo, Region, Reply, Table};

/// The engine for the rules' shape. It looks for one when first asked, and declines all if there is none.
pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
    bouton_shapes::may_have_shape(rules)
        .then(|| Box::new(ByShape { rules: rules.clone(), kernel: None }) as _)
}

/// Counts the won or lost sums of several heaps from how many heaps have each Grundy value.
pub fn folder(rules: &Arc<Rules>) -> Box<dyn Folder> {
    Box::new(counting::Counter::new(rules))
}

struct ByShape {
    rules: Arc<Rules>,
    /// Set once the rules have been read.
    kernel: Option<Option<Box<dyn Engine>>>,
}

impl ByShape {
    fn ask<T>(
        &mut self,
        measure: Measure,
        budget: &Budget,
        request: impl FnOnce(&mut dyn Engine) -> Result<Reply<T>>,
    ) -> Result<Reply<T>> {
        if !matches!(measure, Measure::Outcome | Measure::Grundy) {
            return Ok(Reply::Declined);
        }
        let kernel = match &mut self.kernel {
            Some(kernel) => kernel,
            unread => unread.insert(kernel(&self.rules, budget)?),
        };
        let Some(kernel) = kernel else { return Ok(Reply::Declined) };
        request(kernel.as_mut())
    }
}

/// Takes that must be listed come last: where they lie on rays, as every second number does, lines are faster.
fn kernel(rules: &Arc<Rules>, budget: &Budget) -> Result<Option<Box<dyn Engine>>> {
    if bouton_shapes::is_one_list(rules) {
        return Ok(Some(Box::new(lists::ListEngine::new(rules))));
    }
    if rules.fields.len() == 1
        && let Some(rules) = bouton_rewording::with_lookups(rules, budget)
        && let Some(heap) = Heap::of(&rules, budget)?
    {
        return Ok(Some(Box::new(heap::HeapEngine::new(&Arc::new(rules), heap))));
    }
    let heap = Heap::of(rules, budget)?;
    if heap.as_ref().and_then(Heap::exact).is_none()
        && let Some(rays) = Rays::of(rules, budget)?
    {
        return Ok(Some(Box::new(rays::RaysEngine::new(rules, rays))));
    }
    Ok(heap.map(|heap| Box::new(heap::HeapEngine::new(rules, heap)) as _))
}

impl Engine for ByShape {
    fn method(&self) -> String {
        self.kernel
            .iter()
            .flatten()
            .next()
            .map_or("a kernel for the shape of the rules".into(), |kernel| kernel.method())
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        self.ask(measure, budget, |kernel| kernel.value(measure, state, effort, budget))
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        self.ask(measure, budget, |kernel| kernel.table(measure, region, effort, budget))
    }

    fn fold(&mut self, fold: &Fold, effort: Effort, budget: &Budget) -> Result<Reply<Value>> {
        // Most folds are of no use to a kernel, and need not wait for the rules to be read.
        if self.rules.fields.len() < 2 || rays::OverLosses::of(fold, &self.rules, budget).is_none() {
            return Ok(Reply::Declined);
        }
        self.ask(Measure::Outcome, budget, |kernel| kernel.fold(fold, effort, budget))
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        if !options::are_many(&self.rules, request.from, budget) {
            return Ok(Reply::Declined);
        }
        self.ask(request.measure, budget, |kernel| kernel.moves_to(request, effort, budget))
    }
}
