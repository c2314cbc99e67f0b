//! The engine for positions that are one short list: the lists of each length may be a game of rays.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Int, Result, Rules, State, Value};
use bouton_shapes::Rays;
use bouton_solve::{Effort, Engine, Measure, Region, Reply, Table};
use rustc_hash::FxHashMap;

use crate::rays::RaysEngine;

const LENGTHS: RangeInclusive<usize> = 2..=8;
/// Lists with fewer points in their boxes than this are solved sooner than the rules are read.
const MANY_POINTS: u64 = 1 << 12;

pub struct ListEngine {
    rules: Arc<Rules>,
    /// For the lengths at which the rules have been read.
    by_length: FxHashMap<usize, Option<RaysEngine>>,
    /// Those in the boxes of all the lists that were asked about.
    points: u64,
}

impl ListEngine {
    pub fn new(rules: &Arc<Rules>) -> Self {
        Self { rules: rules.clone(), by_length: FxHashMap::default(), points: 0 }
    }

    /// The engine for lists whose items take so many values each, once enough of them have been asked about.
    fn engine(
        &mut self,
        extents: impl ExactSizeIterator<Item = u64>,
        budget: &Budget,
    ) -> Result<Option<&mut RaysEngine>> {
        let length = extents.len();
        self.points = self.points.saturating_add(extents.fold(1, u64::saturating_mul));
        if self.points >= MANY_POINTS && LENGTHS.contains(&length) && !self.by_length.contains_key(&length) {
            let game = Rays::of_lists(&self.rules, length, budget)?;
            self.by_length.insert(length, game.map(|game| RaysEngine::new(&self.rules, game)));
        }
        Ok(self.by_length.get_mut(&length).and_then(Option::as_mut))
    }
}

impl Engine for ListEngine {
    fn method(&self) -> String {
        let engines = self.by_length.values().flatten();
        engines.map(Engine::method).min().unwrap_or_default()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let Value::List(items) = &state.position else { return Ok(Reply::Declined) };
        if !LENGTHS.contains(&items.len()) || items.iter().any(|item| !matches!(item, Value::Int(_))) {
            return Ok(Reply::Declined);
        }
        let extents = items.iter().map(|item| item.to_u64().unwrap_or(u64::MAX).saturating_add(1));
        let Some(engine) = self.engine(extents, budget)? else { return Ok(Reply::Declined) };
        engine.value(measure, &State::new(Value::tuple(items.iter().cloned())), effort, budget)
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        let extents = region.extents().map(|extent| extent.try_into().unwrap_or(u64::MAX));
        self.engine(extents, budget)?
            .map_or(Ok(Reply::Declined), |engine| engine.table(measure, region, effort, budget))
    }
}
