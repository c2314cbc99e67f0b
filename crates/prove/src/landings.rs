//! Games in which every move leaves small numbers beside one counter, though the rules allow larger ones.
//!
//! A field that holds the last take is like that. A narrow table shows the period of the positions that moves lead to,
//! and the outcome of any other follows from those in one move.

use std::time::Duration;

use bouton_automata::{Formula, Linear};
use bouton_budget::Budget;
use bouton_logic::{Measure, Valuation};
use bouton_rules::{Outcome, Result};
use itertools::Itertools;

use crate::prover::{reached, succeeded};
use crate::race::Race;
use crate::{Prover, cycles};

const SIDES: [u64; 4] = [288, 1_152, 4_608, 18_432];
const MOST_MODES: u64 = 256;
/// How long a table may take.
const TABLE_TIME: Duration = Duration::from_millis(250);

impl Prover {
    /// Whether the outcomes were proved.
    pub(crate) fn try_landings(&mut self, race: &mut Race, budget: &Budget) -> Result<bool> {
        let (topic, model, numbers) = (race.topic, race.model, race.model.names.len());
        let is_plain = topic.measure == Measure::Outcome && topic.family.parts == 1 && race.ranking.is_some();
        let may_draw = model.ends_with(|ending| ending == Outcome::Draws) != Formula::FALSE;
        if !is_plain
            || may_draw
            || !(2..=3).contains(&numbers)
            || !model.is_linear()
            || self.rules.has_again()
        {
            return Ok(false);
        }
        let lands = |test: &dyn Fn(&[Linear]) -> Formula| {
            Formula::any(model.steps.iter().map(|step| step.some(test(&model.tracks(&step.item.to)))))
        };
        let extents = self.extents_where(model, lands, budget)?;
        let Ok(counter) = extents.iter().positions(Option::is_none).exactly_one() else { return Ok(false) };
        if extents.iter().flatten().product::<u64>() > MOST_MODES
            || self.extents(model, budget)?.iter().flatten().count() + 1 == extents.len()
        {
            return Ok(false);
        }
        for side in SIDES {
            let limits = extents[..numbers].iter().map(|extent| extent.unwrap_or(side)).collect_vec();
            let table = self.table(topic, side, &limits, &budget.share(0.1).with_time(TABLE_TIME));
            let Ok(table) = reached(table, budget)? else { break };
            let Some(landed) = cycles::by_modes(&table, topic.measure, counter) else { continue };
            let wins =
                model.is_over(Outcome::Wins) | lands(&|tracks| landed.has_outcome(Outcome::Loses, tracks));
            let valuation = Valuation::Outcome { loses: !wins, draws: Formula::FALSE };
            return succeeded(self.try_valuation(race, &valuation, None, &budget.share(0.5)), budget);
        }
        Ok(false)
    }
}
