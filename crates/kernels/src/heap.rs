//! The engine for games on one heap, over the sequences of `bouton_heaps`.

use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_heaps::{Game, Period, Sequence, Values};
use bouton_rules::{Int, Move, Outcome, Result, Rules, State, Value};
use bouton_shapes::Heap;
use bouton_solve::{Cells, Effort, Engine, Measure, MovesTo, Region, Reply, Table};

use crate::cells::{Filling, Outcomes};
use crate::options;

/// Past this heap, a proof of the period is looked for before any value is computed.
const HUGE: u64 = 1 << 26;
/// A table with this many cells takes over the sequence's, so that they are not held twice.
const LARGE_TABLE: usize = 1 << 22;

pub struct HeapEngine {
    rules: Arc<Rules>,
    heap: Heap,
    /// For outcomes and for Grundy values.
    tracks: [Track; 2],
    tables: [Option<Arc<Table>>; 2],
    /// The least heap up to which the takes could not be listed.
    unlisted: u64,
}

/// What is known of one sequence.
#[derive(Default)]
struct Track {
    sequence: Option<Sequence>,
    /// The sequence's game is right for the heaps below this.
    listed: u64,
    period: Option<Period>,
    /// How many heaps were known when a period was last looked for.
    sought_at: u64,
}

impl Track {
    fn len(&self) -> u64 {
        self.sequence.as_ref().map_or(0, |sequence| sequence.len() as u64)
    }

    fn get(&self, heap: &Int) -> Option<Int> {
        let at = |heap: &Int| Some(Int::from(self.sequence.as_ref()?.get(heap.to_usize()?)?));
        at(heap).or_else(|| {
            let Period { preperiod, period, saltus } = self.period?;
            let (rounds, rest) = (heap - &preperiod.into()).div_mod(&period.into()).ok()?;
            Some(&at(&(&rest + &preperiod.into()))? + &(&rounds * &saltus.into()))
        })
    }
}

impl HeapEngine {
    pub fn new(rules: &Arc<Rules>, heap: Heap) -> Self {
        Self {
            rules: rules.clone(),
            heap,
            tracks: Default::default(),
            tables: [None, None],
            unlisted: u64::MAX,
        }
    }

    /// The index of the track that answers. Where heaps split, outcomes need Grundy values.
    fn track(&self, measure: Measure) -> usize {
        usize::from(measure == Measure::Grundy || matches!(self.heap.exact(), Some(Game::Breaking(_))))
    }

    /// Computes as far as `last` or until a period shows, and says how long the rest would take if it is put off.
    fn reach(&mut self, track: usize, last: u64, effort: Effort, budget: &Budget) -> Result<Reply<()>> {
        // No period shows before the largest take. Where that is out of reach, few heaps may be, and a search does better.
        let span = self
            .heap
            .exact()
            .map_or(last, |game| game.reach().checked_add(1).map_or(0, |reach| reach.min(last)));
        if budget.claim(usize::try_from(span / 8).unwrap_or(usize::MAX)).is_err() {
            return Ok(Reply::Declined);
        }
        if effort == Effort::Quick
            && last > HUGE.max(self.tracks[track].len())
            && self.tracks[track].period.is_none()
        {
            return Ok(Reply::Later(None));
        }
        let (began, before) = (Instant::now(), self.tracks[track].len());
        Ok(match effort.attempt(budget, |budget| self.extend(track, last, budget))? {
            Reply::Answer(reached) => reached.then_some(()).into(),
            _ => {
                let done = self.tracks[track].len().saturating_sub(before).max(1);
                let seconds = began.elapsed().as_secs_f64() * (last - before.min(last)) as f64 / done as f64;
                Reply::Later(Duration::try_from_secs_f64(seconds).ok())
            }
        })
    }

    /// False if the rules raise an error or lose their shape on the way.
    fn extend(&mut self, index: usize, last: u64, budget: &Budget) -> Result<bool> {
        let measure = [bouton_heaps::Measure::Outcome, bouton_heaps::Measure::Grundy][index];
        let track = &mut self.tracks[index];
        while track.period.is_none() && track.len() <= last {
            if last >= self.unlisted {
                return Ok(false);
            }
            // Strides of four keep the search for a period cheap, and the slack serves ascending questions.
            let (done, needed) = (track.len(), last.saturating_add(1));
            let count = needed.max(done + done / 8).min(4 * done + 1024).min(self.unlisted);
            if track.listed < count {
                let bound = count.max(track.listed + track.listed / 2).min(self.unlisted - 1).max(count - 1);
                let Some(game) = self.heap.game_up_to(&self.rules, bound, budget)? else {
                    // Halve the doubt, so that the heaps before the fault are still served.
                    self.unlisted =
                        if bound > last { last + 1 + (bound - last) / 2 } else { bound }.min(bound);
                    continue;
                };
                track.listed = if self.heap.exact().is_some() { u64::MAX } else { bound + 1 };
                match &mut track.sequence {
                    Some(sequence) => sequence.switch_to(game),
                    none => *none = Some(Sequence::new(game, measure)),
                }
            }
            let sequence = track.sequence.as_mut().expect("the takes are listed");
            sequence.extend_to(usize::try_from(count).unwrap_or(usize::MAX), budget)?;
            // A period is worth looking for well before the last heap, and now and then as questions creep upwards.
            let is_creeping = count > needed && count >= 4 * track.sought_at;
            if self.heap.exact().is_some() && (count < needed / 8 || is_creeping) {
                track.sought_at = count;
                track.period = sequence.period(budget)?.and_then(|verified| verified.least(measure));
            }
        }
        Ok(true)
    }

    fn known(&self, measure: Measure, heap: &Int, state: &State) -> Option<Int> {
        let from_track = || self.tracks[self.track(measure)].get(heap).or_else(|| self.tracks[1].get(heap));
        let from_table = |measure| {
            self.tables[usize::from(measure == Measure::Grundy)].as_ref()?.get(state).map(Int::from)
        };
        match from_track().or_else(|| from_table(Measure::Grundy)) {
            Some(value) if measure == Measure::Outcome => {
                Some(Outcome::Wins.opposite_if(value.is_zero()).lead())
            }
            value => value.or_else(|| from_table(measure)),
        }
    }

    /// The cells of the heaps from `first` to `last`, which the track has reached. None if a value is too large.
    fn cells(&mut self, measure: Measure, first: i64, last: i64, budget: &Budget) -> Result<Option<Cells>> {
        let (count, smallest, index) =
            ((last - first + 1) as usize, self.heap.smallest as i64, self.track(measure));
        let track = &mut self.tracks[index];
        let is_whole = first == 0 && smallest == 0 && track.len() == count as u64;
        if measure == Measure::Grundy
            && is_whole
            && count >= LARGE_TABLE
            && track.sequence.as_ref().is_some_and(has_room_for_blanks)
        {
            return Ok(std::mem::take(track).sequence.and_then(|sequence| match sequence.into_values() {
                Values::U8(cells) => Some(Cells::U8(cells)),
                Values::U16(cells) => Some(Cells::U16(cells)),
                Values::U32(cells) => Some(Cells::U32(cells)),
                Values::Bits(_) => None,
            }));
        }
        let values = track.sequence.as_ref().expect("the track has begun").values();
        let value = |offset: usize| {
            let heap = Some(first + offset as i64).filter(|&heap| heap >= smallest)? as u64;
            let (heap, gain) = track.period.map_or((heap, 0), |period| period.reduce(heap));
            Some(u32::try_from(gain).unwrap_or(u32::MAX).saturating_add(values.get(heap as usize)))
        };
        if measure == Measure::Outcome {
            return Ok(Some(Outcomes::of(count, |offset| value(offset).map(|value| value.min(1)), budget)?));
        }
        let gain = track.period.map_or(0, |period| period.reduce(last as u64).1);
        Ok(match gain + u128::from(values.iter().max().unwrap_or(0)) {
            ..0xff => Some(Vec::<u8>::of(count, value, budget)?),
            0xff..0xffff => Some(Vec::<u16>::of(count, value, budget)?),
            0xffff..0xffff_ffff => Some(Vec::<u32>::of(count, value, budget)?),
            _ => None,
        })
    }
}

/// A table reads the largest value of a cell as a blank.
fn has_room_for_blanks(sequence: &Sequence) -> bool {
    match sequence.values() {
        Values::U8(cells) => !cells.contains(&u8::MAX),
        Values::U16(cells) => !cells.contains(&u16::MAX),
        Values::U32(cells) => !cells.contains(&u32::MAX),
        Values::Bits(_) => false,
    }
}

impl Engine for HeapEngine {
    fn method(&self) -> String {
        let game = match self.heap.exact() {
            Some(Game::Subtraction(_)) => "a subtraction game",
            Some(Game::Breaking(_)) => "a take-and-break game",
            None => "a subtraction game whose takes are listed as needed",
        };
        let repeats = self.tracks.iter().any(|track| track.period.is_some());
        format!(
            "the values heap by heap{}, since the rules are {game}",
            if repeats { " until they must repeat" } else { "" }
        )
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let Value::Int(heap) = &state.position else { return Ok(Reply::Declined) };
        if let Some(value) = self.known(measure, heap, state) {
            return Ok(Reply::Answer(value));
        }
        let last = heap.to_u64().unwrap_or(u64::MAX).min(u64::MAX - 1);
        answer!(self.reach(self.track(measure), last, effort, budget)?);
        Ok(self.known(measure, heap, state).into())
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        // This is asked only where no move splits, so each option is a smaller heap, worth at most its size plus one.
        if request.measure == Measure::Grundy
            && request.from.position.int().is_ok_and(|heap| request.value > heap)
        {
            return Ok(Reply::Answer(Vec::new()));
        }
        let rules = self.rules.clone();
        options::moves_in_table(self, &rules, request, effort, budget)
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        let slot = usize::from(measure == Measure::Grundy);
        let kept = self.tables[slot].as_ref().map(|table| *table.region.ranges[0].end());
        if let Some(table) = self.tables[slot].as_ref().filter(|table| table.region.covers(region)) {
            return Ok(Reply::Answer(table.clone()));
        }
        let (first, last) = region.ranges[0].clone().into_inner();
        let bytes = region
            .size()
            .filter(|_| last >= first.max(0))
            .map(|size| if slot == 1 { size } else { size / 4 });
        if bytes.is_none_or(|bytes| budget.claim(bytes).is_err()) {
            return Ok(Reply::Declined);
        }
        // A table from 0 serves more questions, unless the region lies far out.
        let is_near = first <= last / 2 || last <= HUGE as i64;
        let first = if is_near { first.min(0) } else { first };
        let last = kept
            .filter(|&kept| is_near && kept < last)
            .map_or(last, |kept| last.max(kept.saturating_add(kept / 2)));
        answer!(self.reach(self.track(measure), last as u64, effort, budget)?);
        let filling = Duration::from_nanos(last.abs_diff(first));
        if effort.puts_off(filling) {
            return Ok(Reply::Later(Some(filling)));
        }
        self.tables[slot] = None;
        // What the sequence has beyond the region comes free.
        let computed = self.tracks[self.track(measure)].len() as i64 - 1;
        let last = if first == 0 && computed / 2 <= last { last.max(computed) } else { last };
        let region = Region { ranges: vec![first..=last], turns: 1 };
        self.tables[slot] =
            self.cells(measure, first, last, budget)?.map(|cells| Arc::new(Table { region, cells }));
        Ok(self.tables[slot].clone().into())
    }
}
