//! Threads that all search the same question, and keep out of each other's way.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use bouton_budget::{Budget, Reason, Stop};

fn on_every_thread<S: Clone + Send, T: Send>(
    state: &mut S,
    budget: &Budget,
    work: impl Fn(&mut S) -> T + Sync,
) -> Vec<T> {
    if budget.threads() == 1 {
        return vec![work(state)];
    }
    let work = &work;
    std::thread::scope(|scope| {
        let spawn = |mut state| std::thread::Builder::new().spawn_scoped(scope, move || work(&mut state));
        // If the system refuses a thread, the others do its share.
        let others: Vec<_> = (1..budget.threads()).map_while(|_| spawn(state.clone()).ok()).collect();
        let others = others.into_iter().map(|other| other.join().expect("a search does not panic"));
        [work(state)].into_iter().chain(others).collect()
    })
}

/// The results of `work` on each of the jobs, in order. A thread takes the next job when it is free.
pub fn shared_out<J: Sync, T: Send>(jobs: &[J], budget: &Budget, work: impl Fn(&J) -> T + Sync) -> Vec<T> {
    let (next, crew) = (AtomicUsize::new(0), budget.child().with_threads(budget.threads().min(jobs.len())));
    let shares = on_every_thread(&mut (), &crew, |()| {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        taken.map_while(|at| Some((at, work(jobs.get(at)?)))).collect::<Vec<_>>()
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_by_cached_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Runs `work` on each of the budget's threads: this one on `state`, the others on clones of it.
/// The first to return cancels the rest.
pub fn first_to_finish<S: Clone + Send, T: Send>(
    state: &mut S,
    budget: &Budget,
    work: impl Fn(&mut S, &Budget) -> Result<T, Stop> + Sync,
) -> Result<T, Stop> {
    let team = budget.child();
    let results = on_every_thread(state, budget, |state| {
        let result = work(state, &team);
        team.cancel();
        result
    });
    // An answer beats a stop, and a thread that was only cancelled says nothing of why.
    let rank = |result: &Result<T, Stop>| result.as_ref().err().map(|stop| stop.reason == Reason::Cancelled);
    results.into_iter().min_by_key(rank).expect("this thread has worked")
}

/// Hashes of the positions that some thread is in. They may collide, so they must only steer a search.
pub struct Marks([AtomicU64; 1 << 12]);

impl Marks {
    pub fn new() -> Self {
        Self([const { AtomicU64::new(0) }; _])
    }

    /// Where this hash is kept while it is marked.
    #[inline]
    pub fn slot(&self, hash: u64) -> &AtomicU64 {
        &self.0[hash as usize % self.0.len()]
    }

    #[inline]
    pub fn has(&self, hash: u64) -> bool {
        self.slot(hash).load(Relaxed) == hash
    }

    #[inline]
    pub fn set(&self, hash: u64, present: bool) {
        self.slot(hash).store(if present { hash } else { 0 }, Relaxed);
    }
}

impl Default for Marks {
    fn default() -> Self {
        Self::new()
    }
}
