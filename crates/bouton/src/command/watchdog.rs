//! Keeps the limits even through a step that cannot stop, such as one operation on a vast number.

use std::sync::{Arc, Mutex, Once, PoisonError, RwLock, RwLockReadGuard, Weak};
use std::time::Duration;

use bouton_budget::{Budget, Instant, Reason, resident_memory};

use super::console::Console;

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

/// One thread serves every watch, since `play` has one for each turn.
pub struct Watchdog {
    console: Console,
    most_memory: Option<usize>,
    watched: Arc<Watched>,
    thread: Once,
}

/// The budget of the work in hand, and when its time and grace are over.
type Watched = Mutex<Option<(Budget, Option<Instant>)>>;

/// The watch ends when this is dropped.
pub struct Watch<'a>(&'a Watched);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl Watchdog {
    pub fn new(console: &Console, memory_limit: Option<usize>) -> Self {
        let most_memory = memory_limit.map(|limit| limit.saturating_add(limit / 8));
        Self { console: console.clone(), most_memory, watched: Arc::default(), thread: Once::new() }
    }

    /// Ends the process if the work passes the limits of `budget` by too much.
    pub fn watch(&self, budget: &Budget) -> Watch<'_> {
        let most_time = budget.time_left().map(|limit| limit.saturating_add(LEAST_GRACE.max(limit / 10)));
        let end = most_time.and_then(|time| Instant::now().checked_add(time));
        if end.is_some() || self.most_memory.is_some() {
            *self.watched.lock().unwrap_or_else(PoisonError::into_inner) = Some((budget.clone(), end));
            self.thread.call_once(|| {
                let (watched, console) = (Arc::downgrade(&self.watched), self.console.clone());
                let most_memory = self.most_memory;
                std::thread::spawn(move || keep_watch(&watched, most_memory, &console));
            });
        }
        Watch(&self.watched)
    }
}

fn keep_watch(watched: &Weak<Watched>, most_memory: Option<usize>, console: &Console) {
    while let Some(watched) = watched.upgrade() {
        let work = watched.lock().unwrap_or_else(PoisonError::into_inner);
        let stop = work.as_ref().and_then(|(budget, end)| {
            let is_late = end.is_some_and(|end| Instant::now() >= end);
            let is_full = || most_memory.is_some_and(|most| resident_memory() > most);
            (is_late || is_full()).then(|| budget.stop(if is_late { Reason::Time } else { Reason::Memory }))
        });
        if let Some(stop) = stop
            && let Ok(_files) = SAVING.try_write()
        {
            let _output = std::io::stdout().lock();
            std::process::exit(console.finish(Err(stop.into())) as i32);
        }
        drop(work);
        // Work that is saving its state has stopped by itself, and will say what it found.
        while stop.is_some() && SAVING.try_write().is_err() {
            std::thread::sleep(POLL);
        }
        std::thread::sleep(if stop.is_some() { LEAST_GRACE } else { POLL });
    }
}
