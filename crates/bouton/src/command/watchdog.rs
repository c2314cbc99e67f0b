//! Keeps the limits even through a step that cannot stop, such as one operation on a vast number.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use bouton_budget::{Budget, Instant, Reason, resident_memory};

use super::Context;

/// Work that stops by itself gets this long, or a tenth of its limit, to say what it found.
const LEAST_GRACE: Duration = Duration::from_millis(100);

/// Memory is filled at a few megabytes in this time.
const POLL: Duration = Duration::from_millis(2);

/// The watchdog never waits to write, so it can be held twice.
static SAVING: RwLock<()> = RwLock::new(());

/// Held while a file is written, so that none is left half done.
pub fn hold_off() -> RwLockReadGuard<'static, ()> {
    SAVING.read().unwrap_or_else(PoisonError::into_inner)
}

/// The watch ends when this is dropped.
pub struct Watch(#[expect(dead_code, reason = "dropping it wakes the thread")] mpsc::Sender<()>);

/// Ends the process if the work passes the limits of `budget` by too much.
pub fn watch(Context { options, console, .. }: &Context, budget: &Budget) -> Option<Watch> {
    let most_time = budget.time_left().map(|limit| limit.saturating_add(LEAST_GRACE.max(limit / 10)));
    let most_memory = options.memory_limit.map(|limit| limit.saturating_add(limit / 8));
    let pause = most_memory.map(|_| POLL).or(most_time)?;
    let (budget, console, began) = (budget.clone(), console.clone(), Instant::now());
    let (watch, ended) = mpsc::channel();
    std::thread::spawn(move || {
        let mut wait = pause;
        while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            wait = pause;
            let reason = if most_time.is_some_and(|most| began.elapsed() >= most) {
                Reason::Time
            } else if most_memory.is_some_and(|most| resident_memory() > most) {
                Reason::Memory
            } else {
                continue;
            };
            if let Ok(_files) = SAVING.try_write() {
                let _output = std::io::stdout().lock();
                std::process::exit(console.finish(Err(budget.stop(reason).into())) as i32);
            }
            // Work that is saving its state has stopped by itself, and will say what it found.
            while SAVING.try_write().is_err() {
                std::thread::sleep(POLL);
            }
            wait = LEAST_GRACE;
        }
    });
    Some(Watch(watch))
}
