//! Periods over a whole family of games.
//!
//! ```
//! use bouton::periods::{Standing, Survey, SurveyOptions};
//! use bouton::{Budget, Game, Override, Settings};
//!
//! let budget = Budget::new();
//! let game = Game::built_in("subtraction", &Settings::default(), &budget)?;
//! let family = [("takes".into(), Override::Text("subsets(1..7, 3)".into()))];
//! let survey = Survey::new(&game, &family, SurveyOptions { top: Some(1), ..SurveyOptions::default() }, &budget)?;
//! let mut standing = Standing::default();
//! survey.run(&mut standing, &budget, |_, _| Ok(()))?;
//! let best = standing.leaders().next().expect("a row");
//! assert_eq!(survey.json(best).to_string(), r#"{"params":{"takes":"{2, 5, 7}"},"preperiod":0,"period":22}"#);
//! # Ok::<(), bouton::Error>(())
//! ```

mod family;
mod in_order;
mod members;
mod standing;

use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_heaps::Measure;
use bouton_rules::{Body, Error, Override, Result, Rules};
use bouton_shapes::TakesParam;
use family::Family;
pub use family::Member;
use in_order::in_order;
use itertools::Itertools;
use members::Batch;
use serde_json::json;
pub use standing::{Row, SavedStanding, Standing, Tally};

use crate::Game;

/// What a row adds to the params, and a condition may read.
pub const COLUMNS: [&str; 3] = ["preperiod", "period", "saltus"];

/// A batch of members should take about this long: threads then share evenly, and rows come promptly.
const BATCH_TIME: Duration = Duration::from_millis(4);
const MOST_IN_BATCH: usize = 1 << 15;

#[derive(Clone, Debug, Default)]
pub struct SurveyOptions {
    /// The period of the Grundy values, not of the outcomes.
    pub grundy: bool,
    /// Only rows that meet this are kept, and those of unknown period.
    pub condition: Option<String>,
    /// Only so many of the longest periods are kept.
    pub top: Option<usize>,
    /// The longest period, or the top ones, for each value of this expression.
    pub records: Option<String>,
    /// `(i, n)` surveys every n-th member from the i-th, counting from 1.
    pub shard: Option<(u64, u64)>,
    /// The heaps after which a member is unknown.
    pub heaps: Option<u64>,
    /// The time after which a member is unknown.
    pub time_each: Option<Duration>,
}

pub struct Survey {
    /// The game with the params that are not given.
    rules: Arc<Rules>,
    family: Family,
    options: SurveyOptions,
    /// What the condition and the records are read under.
    numbers: Rules,
    condition: Option<Body>,
    group: Option<Body>,
    /// The params that are not given but that those two may read, by their place in the rules.
    others: Vec<usize>,
    /// Set if the one param given is the takes of a subtraction game, so that no member's rules need be read.
    takes: Option<TakesParam>,
}

impl Survey {
    /// A value of a param's own kind fixes it, and a collection of such values is the range to try.
    pub fn new(
        game: &Game,
        params: &[(String, Override)],
        options: SurveyOptions,
        budget: &Budget,
    ) -> Result<Self> {
        let (rules, numbers) = (game.rules().clone(), Rules::none());
        super::allow_period(&rules)?;
        if options.grundy {
            rules.allow_grundy()?;
        }
        if let Some((shard, shards)) = options.shard.filter(|&(shard, shards)| !(1..=shards).contains(&shard))
        {
            return Err(Error::input(format!("there is no shard {shard} of {shards}"))
                .with_help("shards count from 1"));
        }
        let family = Family::new(&rules, params)?;
        if let Some(name) = family.names().find(|name| COLUMNS.contains(name)) {
            return Err(
                Error::input(format!("a survey cannot set a param called `{name}`")).with_help("rename it")
            );
        }
        let read = |others: &[usize]| {
            let others = others.iter().map(|&param| rules.params[param].name.as_str());
            let names = family.names().chain(others).chain(COLUMNS).collect_vec();
            let read = |text: &Option<String>| {
                text.as_ref().map(|text| numbers.expression(text, &names)).transpose()
            };
            Ok::<_, Error>((read(&options.condition)?, read(&options.records)?))
        };
        let not_given = rules.params.iter().positions(|param| !family.names().contains(&param.name.as_str()));
        let others = if read(&[]).is_ok() { Vec::new() } else { not_given.collect() };
        let (condition, group) = read(&others)?;
        let is_whole_family =
            |takes: &TakesParam| family.names().eq([rules.params[takes.param].name.as_str()]);
        let takes = bouton_shapes::takes_param(&rules, budget)?
            .filter(|takes| others.is_empty() && is_whole_family(takes));
        Ok(Self { rules, family, options, numbers, condition, group, others, takes })
    }

    /// The params that were given, in their order.
    pub fn names(&self) -> Vec<&str> {
        self.family.names().collect()
    }

    /// How many rows of each group are kept, if rows are ranked and so known only at the end.
    pub fn leaders_kept(&self) -> Option<usize> {
        self.options.top.or(self.group.as_ref().map(|_| 1))
    }

    /// All that decides the rows. A standing belongs to the surveys that agree in this.
    pub fn identity(&self) -> serde_json::Value {
        let SurveyOptions { grundy, condition, top, records, shard, heaps, time_each } = &self.options;
        let fixed = self.rules.params.iter().filter(|param| param.overridden);
        let fixed = fixed.map(|param| (param.name.as_str(), param.value.to_string()));
        let params = fixed.chain(self.family.names().zip(self.family.texts().iter().cloned())).collect_vec();
        json!({
            "rules": *self.rules.span.source.text, "params": params, "misere": self.rules.misere, "grundy": grundy,
            "where": condition, "top": top, "records": records, "shard": shard, "heaps": heaps,
            "time-each": time_each.map(|time| time.as_secs_f64()),
        })
    }

    /// A row as the command's JSON.
    pub fn json(&self, row: &Row) -> serde_json::Value {
        let params = self.family.names().zip(row.member.values());
        let params: serde_json::Map<_, _> =
            params.map(|(name, value)| (name.into(), value.to_string().into())).collect();
        let (preperiod, period) = row.period.map(|least| (least.preperiod, least.period)).unzip();
        let mut json = json!({"params": params, "preperiod": preperiod, "period": period});
        match row.period {
            None => json["status"] = "unknown".into(),
            Some(least) if least.saltus > 0 => json["saltus"] = least.saltus.into(),
            Some(_) => {}
        }
        json
    }

    fn measure(&self) -> Measure {
        if self.options.grundy { Measure::Grundy } else { Measure::Outcome }
    }

    /// Goes on from `standing` to the end of the family, and keeps it up to date even if the budget runs out.
    ///
    /// `visit` gets the new rows, in the family's order, with the standing after them. Where rows are ranked
    /// it gets none: they are the standing's [`leaders`](Standing::leaders).
    pub fn run(
        &self,
        standing: &mut Standing,
        budget: &Budget,
        mut visit: impl FnMut(&[Row], &Standing) -> Result<()>,
    ) -> Result<()> {
        let (shard, shards) = self.options.shard.unwrap_or((1, 1));
        let total = self.family.len(budget).map(|len| len.saturating_sub(shard - 1).div_ceil(shards));
        let (first, working) = (standing.tally.next, &budget.child());
        let mut size = 1;
        let mut accept = |(batch, time, _): (Result<Batch>, Duration, _), size: &mut usize| {
            let Batch { rows, groups, tally } = batch?;
            let fitting = tally.games as f64 * BATCH_TIME.div_duration_f64(time);
            *size = (fitting as usize).clamp(1, MOST_IN_BATCH.min(4 * tally.games as usize));
            let all = &mut standing.tally;
            (all.next, all.games) = (tally.next, all.games + tally.games);
            (all.matching, all.unknown) = (all.matching + tally.matching, all.unknown + tally.unknown);
            budget.report("games", all.games, total);
            match self.leaders_kept() {
                Some(count) => {
                    standing
                        .admit(groups.into_iter().map(Some).pad_using(rows.len(), |_| None).zip(rows), count);
                    visit(&[], standing)
                }
                None => visit(&rows, standing),
            }
        };
        let result = in_order(budget.threads(), |mut batches| {
            let work = |members: Vec<_>| {
                move || {
                    let began = Instant::now();
                    // The members go back, since freeing them here would contend with the thread that makes more.
                    (self.solve(&members, working), began.elapsed(), members)
                }
            };
            let (mut members, mut index, mut until_own, mut meter) =
                (Vec::new(), 0, shard - 1, budget.meter());
            let mut failed = Ok(());
            let listed = self.family.for_each(budget, &mut |member| {
                if until_own == 0 && index >= first {
                    members.push((index, member));
                }
                (index, until_own) = (index + 1, until_own.checked_sub(1).unwrap_or(shards - 1));
                if members.len() >= size {
                    batches.give(work(mem::replace(&mut members, Vec::with_capacity(size))));
                    failed = std::iter::from_fn(|| batches.take_ready())
                        .try_for_each(|batch| accept(batch, &mut size));
                }
                meter.spend(1)?;
                Ok(if failed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            });
            // The members before one that cannot be listed still count.
            if failed.is_ok() && !members.is_empty() {
                batches.give(work(members));
            }
            let result = failed.and_then(|()| {
                std::iter::from_fn(|| batches.take()).try_for_each(|batch| accept(batch, &mut size))
            });
            working.cancel();
            result.and(listed)
        });
        budget.report("games", standing.tally.games, total);
        result.map_err(|error| match error.kind() {
            bouton_rules::ErrorKind::Stopped(stop) => budget.stop(stop.reason).into(),
            _ => error,
        })
    }
}
