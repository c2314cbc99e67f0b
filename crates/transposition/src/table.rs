//! A transposition table: a cache of search results that threads share.
//!
//! It starts at a few kilobytes and grows while the memory budget allows. After that a new entry
//! replaces a neighbour that took less work. So an entry may be forgotten at any time, but keys are
//! stored whole, and [`Table::get`] only ever returns a value that was put under that very key.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use bouton_budget::Budget;

use crate::slots::Slots;

const FIRST_BUCKETS: usize = 128;
/// Smaller tables grow fourfold, larger ones twofold.
const LARGE_BYTES: usize = 8 << 20;
/// How many entries a thread adds before it tells the others, whose cache line that would steal.
const BATCH: usize = 64;

/// Held while a large table grows, or several could each count on the same free memory.
static FREE_MEMORY: Mutex<()> = Mutex::new(());

/// One thread's handle on a table from keys of a fixed number of words to 32-bit values.
///
/// A clone is another handle on the same table. Drop handles that are idle: each keeps the storage
/// that it last wrote to alive.
#[derive(Clone)]
pub struct Table {
    slots: Arc<Slots>,
    newest: Arc<Mutex<Arc<Slots>>>,
    unreported: usize,
}

impl Table {
    /// An empty table. Every key must have exactly `key_words` words.
    pub fn new(key_words: usize) -> Self {
        Self::with_notes(key_words, 0)
    }

    /// An empty table that keeps a note of `note_words` words with each value. Use only its `_noted` methods.
    pub fn with_notes(key_words: usize, note_words: usize) -> Self {
        let slots = Arc::new(Slots::small(key_words, note_words, FIRST_BUCKETS));
        Self { newest: Arc::new(Mutex::new(slots.clone())), slots, unreported: 0 }
    }

    /// A value that was put under this key, if one is remembered. With one thread it is the last.
    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> Option<u32> {
        self.slots.get(key, &mut [])
    }

    /// A value that was put under this key, and the note that was put with it.
    #[inline(always)]
    pub fn get_noted<const N: usize>(&self, key: &[u64]) -> Option<(u32, [u64; N])> {
        let mut note = [0; N];
        self.slots.get(key, &mut note).map(|value| (value, note))
    }

    /// Starts to bring this key's entry into the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, key: &[u64]) {
        self.slots.prefetch(key, 0);
    }

    #[inline(always)]
    pub fn prefetch_noted<const N: usize>(&self, key: &[u64]) {
        self.slots.prefetch(key, N);
    }

    /// Remembers `value`, which took `work` (positions searched, say) to find.
    #[inline(always)]
    pub fn put(&mut self, key: &[u64], value: u32, work: u64, budget: &Budget) {
        self.put_noted(key, &[], value, work, budget);
    }

    #[inline(always)]
    pub fn put_noted(&mut self, key: &[u64], note: &[u64], value: u32, work: u64, budget: &Budget) {
        if self.slots.outgrown.load(Relaxed) {
            self.catch_up();
        }
        self.unreported += usize::from(self.slots.put(key, note, value, (work | 1).ilog2()));
        if self.unreported >= BATCH {
            self.report(budget);
        }
    }

    /// Moves this handle to the newest storage, if another has made the table grow. `put` does so too.
    #[cold]
    pub fn catch_up(&mut self) {
        self.slots = self.newest.lock().unwrap_or_else(PoisonError::into_inner).clone();
    }

    /// The memory that the entries take.
    pub fn bytes(&self) -> usize {
        self.slots.bytes()
    }

    #[cold]
    fn report(&mut self, budget: &Budget) {
        let added = self.slots.added.0.fetch_add(std::mem::take(&mut self.unreported), Relaxed);
        if added >= self.slots.capacity() / 8 * 5 && !self.slots.growing.swap(true, Relaxed) {
            self.grow(budget);
        }
    }

    /// Other threads go on with the old storage meanwhile, and some of what they put is forgotten.
    fn grow(&mut self, budget: &Budget) {
        let bytes = self.bytes();
        let mut wanted = bytes.saturating_mul(if bytes < LARGE_BYTES { 4 } else { 2 });
        let turn = (wanted >= 1 << 20).then(|| FREE_MEMORY.lock().unwrap_or_else(PoisonError::into_inner));
        if turn.is_some() {
            wanted = wanted.min(budget.memory_left() / 4 * 3);
        }
        let larger = (wanted >= bytes + bytes / 4).then(|| self.slots.copied_into(wanted, budget));
        match larger.flatten().map(Arc::new) {
            Some(larger) => {
                *self.newest.lock().unwrap_or_else(PoisonError::into_inner) = larger.clone();
                std::mem::replace(&mut self.slots, larger).outgrown.store(true, Relaxed);
            }
            // Try again later, when memory may have been freed or the budget may be another.
            None => {
                self.slots.added.0.store(0, Relaxed);
                self.slots.growing.store(false, Relaxed);
            }
        }
    }
}
