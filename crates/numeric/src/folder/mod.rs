//! Runs a long fold as compiled code, which looks its questions up in tables.
//!
//! What no table holds is asked of the solver, state by state. Once that has cost about as much as a larger table
//! would, the table is fetched and the piece of the fold in hand starts again. Tables grow by a factor, so little is
//! done twice. Pieces that need nothing but the tables run on all cores.

mod pieces;
mod size;
mod tables;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_rules::{Builtin, Fold, Result, Rules, Value, limits};
use bouton_solve::{Effort, Folder, Reply, Solver};
use pieces::{Piece, Pieces};
use rayon::prelude::*;
use size::Size;
use tables::Tables;

use crate::lower::{Constants, Lowering};
use crate::machine::{Backend, Program, Routine};

/// No computer could visit more items, or cells, than this.
const MOST_ITEMS: f64 = 1e15;
const SECONDS_AN_ITEM: f64 = 2e-9;
/// How many times as long an item takes in the plain evaluator.
const PLAIN_COST: f64 = 1e3;
/// Threads are started if the pieces that are left look like taking this long.
const WORTH_THREADS: Duration = Duration::from_millis(20);

pub struct Compiled {
    pub rules: Arc<Rules>,
    pub backend: Backend,
}

impl Folder for Compiled {
    fn method(&self) -> String {
        "the fold compiled to machine integers".into()
    }

    fn fold(
        &mut self,
        fold: &Fold,
        solver: &mut dyn Solver,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Value>> {
        let exhaustive = !matches!(fold.function, Builtin::First | Builtin::Any | Builtin::All);
        let size = if exhaustive { Size::of(fold, &self.rules, budget) } else { Size::default() };
        let time = |items: f64| Duration::try_from_secs_f64(items * SECONDS_AN_ITEM).unwrap_or(Duration::MAX);
        if effort.puts_off(time(size.least) / 2) {
            return Ok(Reply::Later(Some(time(size.likely))));
        } else if size.least > MOST_ITEMS {
            return Ok(Reply::Declined);
        }
        let (rules, backend) = (&*self.rules, self.backend.for_many_runs(size.least));
        let mut pieces = Pieces::new(fold, rules, budget);
        let (mut tables, mut constants, mut is_first) =
            (Tables::new(rules, solver), Constants::default(), true);
        loop {
            if let Reply::Later(estimate) = tables.fetch_wanted(effort, budget)? {
                return Ok(Reply::Later(estimate));
            }
            let mut lowering = Lowering::new(rules, &mut constants, budget);
            lowering.questions = Some(tables.questions());
            let written = pieces.write(&mut lowering);
            budget.check()?;
            let (Ok(()), Some(asked)) = (written, lowering.questions) else {
                // The plain evaluator will do it, and a proof is worth only a share of the time that that takes.
                let is_told = effort == Effort::Quick && size.is_exact;
                return Ok(if is_told {
                    Reply::Later(Some(time(size.least * PLAIN_COST)))
                } else {
                    Reply::Declined
                });
            };
            tables.note(asked, std::mem::take(&mut is_first) && exhaustive);
            if tables.wants_more() {
                continue;
            }
            let run = Run { program: lowering.code.finish(pieces::FAILED), rules, backend };
            match effort.attempt(budget, |budget| run.all(&mut pieces, &mut tables, budget))? {
                Reply::Answer(true) => {
                    return Ok(pieces.total().filter(|value| value.weight() <= limits::ITEMS + 1).into());
                }
                Reply::Answer(false) if tables.wants_more() => {}
                Reply::Answer(false) => return Ok(Reply::Declined),
                _ => {
                    let done = pieces.share_done();
                    return Ok(Reply::Later(
                        (done > 0.0).then(|| time(size.likely).max(Effort::QUICK.div_f64(done))),
                    ));
                }
            }
        }
    }
}

/// The fold's code for the tables at hand.
struct Run<'r> {
    program: Program,
    rules: &'r Rules,
    backend: Backend,
}

impl Run<'_> {
    /// Works out the pieces that are left. False if one fails, or is given up for a larger table.
    fn all(&self, pieces: &mut Pieces, tables: &mut Tables, budget: &Budget) -> Result<bool> {
        let (fold, count) = (pieces.fold, pieces.all.len());
        let (mut routine, mut may_share) =
            (Routine::new(self.program.clone(), self.backend), budget.threads() > 1);
        for index in 0..count {
            let (began, misses) = (Instant::now(), tables.misses());
            let Some((piece, later)) =
                pieces.all[index..].split_first_mut().filter(|(piece, _)| !piece.is_done())
            else {
                continue;
            };
            if !piece.run(&mut routine, fold, self.rules, budget, &mut |tag, words| {
                tables.answer(tag, words, budget)
            })? {
                return Ok(false);
            }
            if count > 1 {
                budget.report("pieces of the range", index as u64 + 1, Some(count as u64));
            }
            if may_share && tables.misses() == misses && began.elapsed() * later.len() as u32 > WORTH_THREADS
            {
                may_share = false;
                self.in_parallel(later, fold, budget)?;
            }
        }
        Ok(true)
    }

    /// Works out pieces on all threads, until one needs the solver or fails.
    fn in_parallel(&self, pieces: &mut [Piece], fold: &Fold, budget: &Budget) -> Result<()> {
        let (threads, stuck) = (budget.threads().min(pieces.len()), AtomicBool::new(false));
        let queue = std::sync::Mutex::new(pieces.iter_mut().filter(|piece| !piece.is_done()));
        (0..threads).into_par_iter().try_for_each(|_| {
            let mut routine = Routine::new(self.program.clone(), self.backend.for_many_runs(f64::MAX));
            while let Some(piece) =
                queue.lock().ok().and_then(|mut queue| queue.next()).filter(|_| !stuck.load(Relaxed))
            {
                budget.check()?;
                stuck.fetch_or(
                    !piece.run(&mut routine, fold, self.rules, budget, &mut |_, _| Ok(false))?,
                    Relaxed,
                );
            }
            Ok(())
        })
    }
}
