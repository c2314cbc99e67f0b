//! One budget of time, memory and threads, which every long loop consults.
//!
//! A loop calls [`Budget::check`] every millisecond or so (or spends a [`Meter`], which does), calls
//! [`Budget::claim`] before a large allocation, and tells [`Budget::report`] how far it is. The last
//! report is what a [`Stop`] says was reached.

mod memory;
mod stop;
mod vectors;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use memory::Memory;
pub use memory::{ask_for_huge_pages, resident_memory};
pub use stop::{Progress, Reason, Stop};
pub use vectors::vectors;
/// A clock that also works in a browser, where the standard one panics.
pub use web_time::Instant;

/// How often memory is measured and the observer is called.
const POLL_MICROS: u64 = 4_000;

type Observer = dyn Fn(Option<&Progress>) -> bool + Send + Sync;

/// The limits on one piece of work. Clones share the limits, the progress and cancellation.
#[derive(Clone)]
pub struct Budget {
    run: Arc<Run>,
    deadline: Option<Instant>,
    cancellation: Arc<Cancellation>,
    memory_limit: Option<usize>,
    threads: Option<usize>,
    observer: Option<Arc<Observer>>,
    reports: bool,
}

/// What a budget shares with all that are derived from it.
struct Run {
    began: Instant,
    next_poll: AtomicU64,
    memory: Memory,
    progress: Mutex<Option<Progress>>,
}

#[derive(Default)]
struct Cancellation {
    cancelled: AtomicBool,
    parent: Option<Arc<Cancellation>>,
}

impl Cancellation {
    fn is_set(&self) -> bool {
        self.cancelled.load(Relaxed) || self.parent.as_ref().is_some_and(|parent| parent.is_set())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new()
    }
}

impl Budget {
    /// No time limit, every core, and as much memory as the machine has free.
    pub fn new() -> Self {
        let run = Run {
            began: Instant::now(),
            next_poll: AtomicU64::new(POLL_MICROS),
            memory: Memory::default(),
            progress: Mutex::default(),
        };
        Self {
            run: Arc::new(run),
            deadline: None,
            cancellation: Arc::default(),
            memory_limit: None,
            threads: None,
            observer: None,
            reports: true,
        }
    }

    /// Ends at most `time` from now. An earlier deadline stands.
    pub fn with_time(mut self, time: Duration) -> Self {
        self.deadline = self.deadline.into_iter().chain(Instant::now().checked_add(time)).min();
        self
    }

    /// Stops before the process holds more than `bytes` of memory.
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Works on at most this many threads.
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    /// Shows the latest progress to `observer` every few milliseconds. It returns `false` to cancel.
    pub fn with_observer(
        mut self,
        observer: impl Fn(Option<&Progress>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Ignores reports, for one of many small jobs whose count is the progress worth showing.
    pub fn unreported(mut self) -> Self {
        self.reports = false;
        self
    }

    /// A budget within this one that can be cancelled, or given less time, on its own.
    pub fn child(&self) -> Self {
        let cancellation =
            Cancellation { cancelled: AtomicBool::new(false), parent: Some(self.cancellation.clone()) };
        Self { cancellation: Arc::new(cancellation), ..self.clone() }
    }

    /// Stops the work under this budget and its children.
    pub fn cancel(&self) {
        self.cancellation.cancelled.store(true, Relaxed);
    }

    /// How many threads the work may use: 1 where the platform has none.
    pub fn threads(&self) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        self.threads.filter(|_| cfg!(not(target_arch = "wasm32"))).unwrap_or_else(|| {
            *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
        })
    }

    /// The time until the deadline, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// A fraction of the time that is left, which is endless if that is.
    pub fn time_share(&self, fraction: f32) -> Duration {
        self.time_left().map_or(Duration::MAX, |time| time.mul_f32(fraction))
    }

    /// A child with a fraction of the time that is left.
    pub fn share(&self, fraction: f32) -> Self {
        self.child().with_time(self.time_share(fraction))
    }

    /// The bytes that may still be allocated.
    pub fn memory_left(&self) -> usize {
        self.run.memory.left(self.memory_limit)
    }

    /// Whether the work may go on. Costs one reading of the clock.
    pub fn check(&self) -> Result<(), Stop> {
        let now = Instant::now();
        let micros = now.duration_since(self.run.began).as_micros() as u64;
        if micros >= self.run.next_poll.load(Relaxed) {
            self.run.next_poll.store(micros + POLL_MICROS, Relaxed);
            self.poll()?;
        }
        if self.cancellation.is_set() {
            Err(self.stop(Reason::Cancelled))
        } else if self.deadline.is_some_and(|deadline| now >= deadline) {
            Err(self.stop(Reason::Time))
        } else {
            Ok(())
        }
    }

    fn poll(&self) -> Result<(), Stop> {
        if self.observer.as_ref().is_some_and(|observer| !observer(self.progress().as_ref())) {
            let chain = std::iter::successors(Some(&self.cancellation), |link| link.parent.as_ref());
            chain.for_each(|link| link.cancelled.store(true, Relaxed));
        }
        if self.memory_left() == 0 {
            // Every thread must find this out, not only the one whose turn it was to poll.
            self.run.next_poll.store(0, Relaxed);
            return Err(self.stop(Reason::Memory));
        }
        Ok(())
    }

    /// Whether `bytes` more may be allocated. Small amounts pass unmeasured: [`Self::check`] sees their sum.
    pub fn claim(&self, bytes: usize) -> Result<(), Stop> {
        if bytes >= 1 << 20 && bytes > self.memory_left() { Err(self.stop(Reason::Memory)) } else { Ok(()) }
    }

    /// Records how far the work is: `done` of `total`, counted in a plural noun such as `"positions"`.
    pub fn report(&self, unit: &'static str, done: u64, total: Option<u64>) {
        if self.reports {
            *self.run.progress.lock().unwrap_or_else(PoisonError::into_inner) =
                Some(Progress { unit, done, total });
        }
    }

    /// The last report.
    pub fn progress(&self) -> Option<Progress> {
        *self.run.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A stop for this reason, at the last report.
    pub fn stop(&self, reason: Reason) -> Stop {
        Stop { reason, reached: self.progress() }
    }

    /// A counter that checks this budget only now and then, for inner loops.
    pub fn meter(&self) -> Meter<'_> {
        Meter { budget: self, credit: Meter::CREDIT }
    }
}

/// Checks a [`Budget`] once in every few thousand steps of work.
pub struct Meter<'a> {
    budget: &'a Budget,
    credit: usize,
}

impl Meter<'_> {
    const CREDIT: usize = 1 << 12;

    /// Accounts for `steps` steps, each of a few nanoseconds up to a microsecond.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        if let Some(credit) = self.credit.checked_sub(steps) {
            self.credit = credit;
            return Ok(());
        }
        self.credit = Self::CREDIT;
        self.budget.check()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reason(budget: &Budget) -> Option<Reason> {
        budget.check().err().map(|stop| stop.reason)
    }

    #[test]
    fn a_child_stops_alone_but_also_with_its_parent() {
        let parent = Budget::new();
        let (hurried, cancelled, patient) =
            (parent.child().with_time(Duration::ZERO), parent.child(), parent.child());
        cancelled.cancel();
        assert_eq!(reason(&hurried), Some(Reason::Time));
        assert_eq!(reason(&cancelled), Some(Reason::Cancelled));
        assert_eq!((reason(&parent), reason(&patient)), (None, None));
        parent.cancel();
        assert_eq!(reason(&patient), Some(Reason::Cancelled));
    }

    #[test]
    fn a_child_cannot_outlive_its_parent() {
        let child = Budget::new().with_time(Duration::ZERO).child().with_time(Duration::MAX);
        assert_eq!(reason(&child), Some(Reason::Time));
    }

    #[test]
    fn a_stop_says_how_far_the_work_got() {
        let budget = Budget::new().with_memory(1 << 30);
        budget.report("heaps", 1234567, Some(2000000));
        let stop = budget.claim(1 << 31).unwrap_err();
        assert_eq!(stop.to_string(), "the memory limit was reached after 1,234,567 of 2,000,000 heaps");
    }

    #[test]
    fn the_default_memory_limit_is_the_machine_s() {
        assert!(Budget::new().claim(1 << 21).is_ok());
        assert!(Budget::new().claim(usize::MAX / 2).is_err());
    }

    #[test]
    fn an_observer_cancels_the_whole_run() {
        let budget = Budget::new().with_observer(|_| false);
        std::thread::sleep(Duration::from_micros(2 * POLL_MICROS));
        assert_eq!(reason(&budget.child()), Some(Reason::Cancelled));
        assert_eq!(reason(&budget), Some(Reason::Cancelled));
    }
}
