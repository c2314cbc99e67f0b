//! Storage of a fixed size: buckets of four entries, each a header word, the key, and perhaps a note.
//!
//! ```text
//! header:  | version: 25 | being written: 1 | log2 of work: 6 | value: 32 |      0 when empty
//! ```
//!
//! The header is a sequence lock. A writer sets its flag, writes the words, then clears the flag and
//! raises the version. A reader that sees the same unflagged header before and after reading them
//! has read one whole entry. Nobody waits: a busy entry is a miss, or a write that is skipped.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, fence};

use bouton_budget::{Budget, ask_for_huge_pages};

const WAYS: usize = 4;
const LINE_WORDS: usize = 8;
const WORK_SHIFT: u32 = 32;
const WRITING: u64 = 1 << 38;
const VERSION: u64 = WRITING << 1;

/// A value on a cache line of its own.
#[repr(align(128))]
#[derive(Default)]
pub struct Apart<T>(pub T);

pub struct Slots {
    words: Box<[AtomicU64]>,
    /// The first word that starts a cache line.
    start: usize,
    buckets: usize,
    key_words: usize,
    note_words: usize,
    /// Set by the one thread that copies these entries to larger storage.
    pub growing: AtomicBool,
    pub outgrown: AtomicBool,
    pub added: Apart<AtomicUsize>,
}

impl Slots {
    pub fn small(key_words: usize, note_words: usize, buckets: usize) -> Self {
        let words = buckets * WAYS * (1 + key_words + note_words) + LINE_WORDS;
        Self::within(bytemuck::zeroed_slice_box(words), key_words, note_words)
    }

    fn within(words: Box<[AtomicU64]>, key_words: usize, note_words: usize) -> Self {
        let start = words.as_ptr().addr().wrapping_neg() / 8 % LINE_WORDS;
        let buckets = (words.len() - LINE_WORDS) / (WAYS * (1 + key_words + note_words));
        Self {
            words,
            start,
            buckets,
            key_words,
            note_words,
            growing: false.into(),
            outgrown: false.into(),
            added: Apart::default(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.buckets * WAYS
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    /// Sizes come from the arguments, which the compiler often knows, so that loops unroll.
    #[inline(always)]
    fn bucket(&self, key: &[u64], note_words: usize) -> &[AtomicU64] {
        assert!(key.len() == self.key_words && note_words == self.note_words, "an entry of the wrong length");
        let hash = key.iter().fold(0x243f_6a88_85a3_08d3_u64, |hash, word| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
        });
        // Buckets are in the order of their hashes, so a copy to larger storage runs straight through.
        let index = ((u128::from(hash) * self.buckets as u128) >> 64) as usize;
        let size = WAYS * (1 + key.len() + note_words);
        &self.words[self.start + index * size..][..size]
    }

    #[inline(always)]
    pub fn prefetch(&self, key: &[u64], note_words: usize) {
        let _bucket = self.bucket(key, note_words);
        #[cfg(target_arch = "x86_64")]
        for line in _bucket.chunks(LINE_WORDS).take(2) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program sees.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast()) };
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u64], note: &mut [u64]) -> Option<u32> {
        for entry in self.bucket(key, note.len()).chunks_exact(1 + key.len() + note.len()) {
            let header = entry[0].load(Acquire);
            if holds(entry, key) {
                read(&entry[1 + key.len()..], note);
                return is_whole(entry, header).then_some(header as u32);
            }
        }
        None
    }

    /// Returns whether the key is new here.
    #[inline(always)]
    pub fn put(&self, key: &[u64], note: &[u64], value: u32, mut log_work: u32) -> bool {
        let (bucket, size) = (self.bucket(key, note.len()), 1 + key.len() + note.len());
        let (mut chosen, mut least, mut is_new) = (&bucket[..size], u32::MAX, true);
        for entry in bucket.chunks_exact(size) {
            let header = entry[0].load(Relaxed);
            if header == 0 {
                chosen = entry;
                break;
            }
            if holds(entry, key) {
                (chosen, is_new, log_work) = (entry, false, log_work.max(log_work_of(header)));
                break;
            }
            if log_work_of(header) < least {
                (chosen, least) = (entry, log_work_of(header));
            }
        }
        let old = chosen[0].fetch_or(WRITING, Acquire);
        if old & WRITING != 0 {
            return false;
        }
        fence(Release);
        write(&chosen[1..], key);
        write(&chosen[1 + key.len()..], note);
        let version = (old & !(VERSION - 1)).wrapping_add(VERSION).max(VERSION);
        chosen[0].store(version | u64::from(log_work) << WORK_SHIFT | u64::from(value), Release);
        is_new
    }

    /// These entries in storage of `bytes`, unless memory or the budget runs out.
    pub fn copied_into(&self, bytes: usize, budget: &Budget) -> Option<Self> {
        let words = bytemuck::try_zeroed_slice_box(bytes / 8).ok()?;
        ask_for_huge_pages(&words);
        let larger = Self::within(words, self.key_words, self.note_words);
        let (mut words, mut count, mut meter) =
            (vec![0; self.key_words + self.note_words], 0, budget.meter());
        for entry in self.words[self.start..].chunks_exact(1 + words.len()).take(self.capacity()) {
            meter.spend(1).ok()?;
            let header = entry[0].load(Acquire);
            read(&entry[1..], &mut words);
            if is_whole(entry, header) {
                let (key, note) = words.split_at(self.key_words);
                count += usize::from(larger.put(key, note, header as u32, log_work_of(header)));
            }
        }
        larger.added.0.store(count, Relaxed);
        Some(larger)
    }
}

#[inline(always)]
fn read(cells: &[AtomicU64], words: &mut [u64]) {
    words.iter_mut().zip(cells).for_each(|(word, cell)| *word = cell.load(Relaxed));
}

#[inline(always)]
fn write(cells: &[AtomicU64], words: &[u64]) {
    cells.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Relaxed));
}

#[inline(always)]
fn holds(entry: &[AtomicU64], key: &[u64]) -> bool {
    entry[1..].iter().zip(key).all(|(cell, &word)| cell.load(Relaxed) == word)
}

/// Whether the words that were read after `header` belong with it.
#[inline(always)]
fn is_whole(entry: &[AtomicU64], header: u64) -> bool {
    fence(Acquire);
    header != 0 && header & WRITING == 0 && entry[0].load(Relaxed) == header
}

#[inline(always)]
fn log_work_of(header: u64) -> u32 {
    (header >> WORK_SHIFT) as u32 & 63
}
