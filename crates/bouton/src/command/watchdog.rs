//! Keeps the limits even through a step that cannot stop, such as one operation on a vast number.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bouton_budget::{Instant, Reason, resident_memory};

use super::Context;

/// Work that stops by itself gets this long, or a tenth of its limit, to say what it found.
const LEAST_GRACE: Duration = Duration::from_millis(100);

/// Memory is filled at a few megabytes in this time.
const POLL: Duration = Duration::from_millis(2);

/// Held while a file is written, so that no draft of it is left behind.
pub fn hold_off() -> MutexGuard<'static, ()> {
    static WRITING: Mutex<()> = Mutex::new(());
    WRITING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn watch(Context { options, budget, console }: &Context) {
    let most_time = budget.time_left().map(|limit| limit.saturating_add(LEAST_GRACE.max(limit / 10)));
    let most_memory = options.memory_limit.map(|limit| limit.saturating_add(limit / 8));
    let Some(pause) = most_memory.map(|_| POLL).or(most_time) else { return };
    let (budget, console, began) = (budget.clone(), console.clone(), Instant::now());
    std::thread::spawn(move || {
        let reason = loop {
            std::thread::sleep(pause);
            if most_time.is_some_and(|most| began.elapsed() >= most) {
                break Reason::Time;
            } else if most_memory.is_some_and(|most| resident_memory() > most) {
                break Reason::Memory;
            }
        };
        let (_files, _output) = (hold_off(), std::io::stdout().lock());
        std::process::exit(console.finish(Err(budget.stop(reason).into())) as i32)
    });
}
