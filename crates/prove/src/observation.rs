//! What a table shows of a game for which there is no theorem.

use std::time::Duration;

use bouton_budget::Budget;
use bouton_logic::{Family, Measure, Topic, unfolded};
use bouton_rules::{FieldKind, Result};
use dashu_int::UBig;
use itertools::Itertools;
use serde::Serialize;

use crate::tables::{DRAWN, Table};
use crate::{Prover, cycles};

const TIME: Duration = Duration::from_millis(300);
const MOST_CELLS: u64 = 1 << 20;
const SHOWN: usize = 16;

/// Computed facts about small positions. None of it is a theorem.
#[derive(Clone, Debug, Serialize)]
pub struct Observation {
    /// Every position whose numbers are below this was solved.
    pub below: u64,
    /// The first lost positions, or else the first values.
    pub first: Vec<String>,
    /// A claim that holds of those positions.
    pub conjecture: Option<String>,
}

impl Prover {
    /// `None` if the fields are not natural numbers, or not even a few positions can be solved.
    pub fn observe(&mut self, measure: Measure, budget: &Budget) -> Result<Option<Observation>> {
        let (rules, budget) = (self.rules.clone(), budget.child().with_time(TIME));
        if rules.fields.is_empty() || rules.fields.iter().any(|field| field.kind != FieldKind::Natural) {
            return Ok(None);
        }
        let (topic, numbers) =
            (Topic::from(if rules.is_scoring() { Measure::Score } else { measure }), rules.fields.len());
        let mut largest: Option<Table> = None;
        for side in (1..)
            .map(|bits| 1u64 << bits)
            .take_while(|side| side.saturating_pow(numbers as u32) <= MOST_CELLS)
        {
            match self.table(&topic, side, &vec![side; numbers], &budget) {
                Ok(table) => largest = Some(table),
                Err(error) if error.is_input() => return Err(error),
                Err(_) => break,
            }
        }
        let Some(table) = largest else { return Ok(None) };
        let by_size =
            table.rows.iter().filter(|row| topic.measure != Measure::Outcome || row[row.len() - 1] != DRAWN);
        let shown =
            by_size.k_smallest_by_key(SHOWN, |row| (row[..numbers].iter().max().copied(), *row)).map(|row| {
                let (value, tracks) = (
                    row[row.len() - 1],
                    row[..row.len() - 1].iter().map(|track| UBig::from(*track)).collect_vec(),
                );
                let state = Family::default().state(&rules, &tracks);
                let side = rules
                    .sides
                    .get(usize::from(state.turn))
                    .map(|side| format!(" for {side}"))
                    .unwrap_or_default();
                match topic.measure {
                    Measure::Outcome => format!("{}{side}", state.position),
                    Measure::Grundy | Measure::Depth => format!("{}: {value}", state.position),
                    Measure::Score => format!("{}{side}: {}", state.position, unfolded(&value.into())),
                }
            });
        let cycle = (numbers == 1 && rules.sides.is_empty() && table.side >= 64)
            .then(|| cycles::cycle(&table, topic.measure, 1))
            .flatten();
        let conjecture = cycle.map(|cycle| {
            let question = ["loses", "grundy", "score", "depth"][topic.measure as usize];
            let premise = if cycle.preperiod == 0 {
                String::new()
            } else {
                format!("n >= {} implies ", cycle.preperiod)
            };
            format!("{premise}{question}(n + {}) == {question}(n)", cycle.values.len() - cycle.preperiod)
        });
        Ok(Some(Observation { below: table.side, first: shown.collect(), conjecture }))
    }
}
