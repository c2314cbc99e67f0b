//! The true values of the positions in a small box, to guess from.

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_budget::Budget;
use bouton_learn::Graph;
use bouton_logic::{Family, Measure, Model, Topic, at, folded, is_readable, undecided, unfolded};
use bouton_rules::{Error, Evaluator, FieldKind, Int, Outcome, Result, State};
use bouton_solve::{Effort, Region};
use dashu_int::UBig;
use itertools::Itertools;

use crate::Prover;
use crate::prover::reached;
use crate::ranking::total;

/// The code of a won position. A lost one is 0, and a drawn one 2.
pub(crate) const WON: u64 = 1;
pub(crate) const DRAWN: u64 = 2;
/// A smaller box is solved position by position, which is over before a table's code is compiled.
const TABLE_CELLS: u64 = 300;
/// A track with no more values than this is a mode of the game, and not a size.
pub(crate) const SMALL_EXTENT: u64 = 128;

/// The positions whose tracks are below `side`. Won ones are left out of a table of outcomes.
pub(crate) struct Table {
    pub side: u64,
    /// Each position's tracks, and then its value as a graph holds it.
    pub rows: Vec<Vec<u64>>,
}

impl Table {
    pub fn of_kernel(graph: &Graph, side: u64, budget: &Budget) -> Result<Self> {
        let lost = graph.kernel(side, budget).map_err(undecided)?;
        Ok(Self { side, rows: lost.into_iter().map(|tracks| [tracks, vec![0]].concat()).collect() })
    }
}

pub(crate) fn solver_measure(measure: Measure) -> bouton_solve::Measure {
    match measure {
        Measure::Outcome => bouton_solve::Measure::Outcome,
        Measure::Grundy => bouton_solve::Measure::Grundy,
        Measure::Score => bouton_solve::Measure::Score,
        Measure::Depth => bouton_solve::Measure::Depth,
    }
}

/// `None` for what is left out.
pub(crate) fn code(measure: Measure, value: &Int) -> Option<u64> {
    match (measure, Outcome::of_lead(value)) {
        (Measure::Outcome, Outcome::Loses) => Some(0),
        (Measure::Outcome, Outcome::Draws) => Some(DRAWN),
        (Measure::Outcome, Outcome::Wins) => None,
        (Measure::Grundy | Measure::Depth, _) => value.to_u64(),
        (Measure::Score, _) => folded(value).try_into().ok(),
    }
}

/// The value that has this code.
pub(crate) fn decoded(measure: Measure, code: u64) -> Int {
    match (measure, code) {
        (Measure::Outcome, 0) => Outcome::Loses.lead(),
        (Measure::Outcome, DRAWN) => Outcome::Draws.lead(),
        (Measure::Outcome, _) => Outcome::Wins.lead(),
        (Measure::Grundy | Measure::Depth, _) => code.into(),
        (Measure::Score, _) => unfolded(&code.into()),
    }
}

impl Prover {
    /// For each track, the number that it stays below, if that is small.
    pub(crate) fn extents(&mut self, model: &Model, budget: &Budget) -> Result<Vec<Option<u64>>> {
        let tracks = model.tracks(&model.place);
        if self.rules.condition.is_some() && is_readable(&model.position) {
            return self.extents_where(model, |test| test(&tracks), budget);
        }
        Ok((0..tracks.len())
            .map(|track| (track == model.names.len() * model.family.parts).then_some(2))
            .collect())
    }

    /// The same for other places. `some` says that one of those that go with a position has tracks that pass a test.
    pub(crate) fn extents_where(
        &mut self,
        model: &Model,
        some: impl Fn(&dyn Fn(&[Linear]) -> Formula) -> Formula,
        budget: &Budget,
    ) -> Result<Vec<Option<u64>>> {
        let (end, decider) = (model.unused_var(), self.theory.decider());
        let extent = |track: usize| {
            let passes = model.position.clone() & some(&|tracks| (&tracks[track]).at_least(end));
            let is_end = end.above(0) & end.at_most(SMALL_EXTENT) & !Formula::exists(model.vars(), passes);
            Ok(decider.least(&is_end, &[end], budget)?.and_then(|least| u64::try_from(&least[0]).ok()))
        };
        (0..model.vars().len()).map(extent).collect()
    }

    /// Each number is below its own limit, which is `side` unless no position has a greater one there.
    pub(crate) fn table(
        &mut self,
        topic: &Topic,
        side: u64,
        limits: &[u64],
        budget: &Budget,
    ) -> Result<Table> {
        if topic.measure != Measure::Depth {
            return self.plain_table(topic, side, limits, budget);
        }
        let unwon = self
            .plain_table(&Topic { measure: Measure::Outcome, ..topic.clone() }, side, limits, budget)?
            .rows;
        if unwon.iter().any(|row| row.last() == Some(&DRAWN)) {
            return Err(Error::unknown("a drawn position has no depth"));
        }
        // Both tables are in one order.
        let (mut table, mut lost) = (self.plain_table(topic, side, limits, budget)?, unwon.iter().peekable());
        for (depth, tracks) in table.rows.iter_mut().filter_map(|row| row.split_last_mut()) {
            *depth = 2 * *depth + u64::from(lost.next_if(|row| row.starts_with(tracks)).is_none());
        }
        Ok(table)
    }

    fn plain_table(&mut self, topic: &Topic, side: u64, limits: &[u64], budget: &Budget) -> Result<Table> {
        let (rules, measure) = (self.rules.clone(), topic.measure);
        let (numbers, turns) = (limits.len(), rules.sides.len().max(1) as u64);
        let cells = limits.iter().copied().fold(turns, u64::saturating_mul);
        budget.claim(
            usize::try_from(cells).unwrap_or(usize::MAX).saturating_mul(if measure == Measure::Outcome {
                8
            } else {
                64
            }),
        )?;
        let is_plain = topic.family == Family::default()
            && rules.fields.iter().all(|field| field.kind == FieldKind::Natural);
        let region =
            Region { ranges: limits.iter().map(|limit| 0..=*limit as i64 - 1).collect(), turns: turns as u8 };
        let table = match is_plain && cells > TABLE_CELLS {
            true => self.computer.table(solver_measure(measure), &region, Effort::Full, budget)?.answer(),
            false => None,
        };
        let (mut rows, mut meter) = (Vec::new(), budget.meter());
        let limits = limits.iter().copied().chain((turns > 1).then_some(turns)).collect_vec();
        let mut tracks = vec![0; limits.len()];
        for _ in 0..cells {
            meter.spend(1)?;
            let value = match &table {
                Some(_) if rules.unordered && !tracks[..numbers].is_sorted() => None,
                Some(table) => {
                    let index = table.region.index(
                        tracks.iter().map(|track| *track as i64),
                        tracks.get(numbers).map_or(0, |turn| *turn as u8),
                    );
                    index.and_then(|index| table.cells.get(index)).map(Int::from)
                }
                None => self.value_at(topic, &tracks, budget)?,
            };
            rows.extend(
                value.and_then(|value| code(measure, &value)).map(|code| [&tracks[..], &[code]].concat()),
            );
            for (track, limit) in tracks.iter_mut().zip(&limits).rev() {
                *track = if *track + 1 < *limit { *track + 1 } else { 0 };
                if *track > 0 {
                    break;
                }
            }
        }
        Ok(Table { side, rows })
    }

    /// `None` if the tracks are not a position, as the evaluator writes it.
    pub(crate) fn state_at(
        &self,
        family: &Family,
        tracks: &[UBig],
        budget: &Budget,
    ) -> Result<Option<State>> {
        let (rules, part) = (&self.rules, Family { parts: 1, ..family.clone() });
        for own in tracks.chunks(part.width(rules)).take(family.parts) {
            let state = part.state(rules, own);
            let is_as_written = Family::of(rules, &state)
                .is_some_and(|(family, written)| family == part && written.starts_with(own));
            if !is_as_written
                || Evaluator::new(rules, budget).position(state.position.clone())? != Some(state.position)
            {
                return Ok(None);
            }
        }
        Ok(Some(family.state(rules, tracks)))
    }

    pub(crate) fn value_at(&mut self, topic: &Topic, tracks: &[u64], budget: &Budget) -> Result<Option<Int>> {
        let state = self.state_at(
            &topic.family,
            &tracks.iter().map(|track| UBig::from(*track)).collect_vec(),
            budget,
        )?;
        state.map(|state| self.computer.value(solver_measure(topic.measure), &state, budget)).transpose()
    }

    /// The lost positions as the kernel of a graph, where that is known to stay within any box.
    pub(crate) fn kernel_graph(
        &mut self,
        topic: &Topic,
        model: &Model,
        budget: &Budget,
    ) -> Result<Option<Graph>> {
        let (vars, rules) = (model.vars(), self.rules.clone());
        let is_plain = rules.sides.is_empty()
            && !rules.has_again()
            && model.ends_with(|ending| ending != Outcome::Wins) == Formula::FALSE;
        let is_natural =
            rules.fields.iter().all(|field| !matches!(field.kind, FieldKind::Int | FieldKind::IntList));
        if topic.measure != Measure::Outcome
            || !is_plain
            || !model.is_linear()
            || !is_natural
            || self.ranking(&topic.family, budget)? != Some(total(model))
        {
            return Ok(None);
        }
        let stays_inside = |track: &Linear| Formula::any(vars.iter().map(|var| track.at_most(var)));
        let escapes = model
            .steps
            .iter()
            .map(|step| step.some(!Formula::all(model.tracks(&step.item.to).iter().map(stays_inside))));
        if self.theory.decider().is_satisfiable(&(model.position.clone() & Formula::any(escapes)), budget)? {
            return Ok(None);
        }
        let next = (vars.len()..2 * vars.len()).map(|track| Linear::from(Var(track as u32))).collect_vec();
        let edges = model.steps.iter().map(|step| {
            step.some(Formula::all(
                model.tracks(&step.item.to).iter().zip(&next).map(|(track, next)| track.equals(next)),
            ))
        });
        let is_won = model.ends_with(|_| true)
            | if model.stuck == Outcome::Wins { model.is_stuck() } else { Formula::FALSE };
        let (vertex, edge) =
            (model.position.clone() & !is_won, Formula::any(edges) & at(&model.position, &next));
        Ok(reached(Graph::new(vars.len(), &vertex, &edge, budget).map_err(undecided), budget)?.ok())
    }
}
