//! Sets of values of any size.

/// The bits of 512 consecutive values, from a multiple of that.
pub type Page = [u64; 8];
pub const PAGE: usize = 512;

/// A bit for each value.
#[derive(Clone, Debug, Default)]
pub struct ValueSet(Vec<Page>);

impl ValueSet {
    /// The values whose flag is 1. There are whole pages of flags.
    pub fn flagged(flags: &[u8]) -> Self {
        let pages = flags.as_chunks().0.as_chunks::<8>().0.iter();
        let mut pages: Vec<Page> = pages.map(|page| page.each_ref().map(crate::vector::pack)).collect();
        pages.truncate(pages.iter().rposition(|page| *page != Page::default()).map_or(0, |last| last + 1));
        pages.shrink_to_fit();
        Self(pages)
    }

    #[inline(always)]
    pub fn page(&self, number: usize) -> Option<&Page> {
        self.0.get(number)
    }

    pub fn page_mut(&mut self, number: usize) -> &mut Page {
        self.0.resize(self.0.len().max(number + 1), Page::default());
        &mut self.0[number]
    }

    #[inline(always)]
    pub fn contains(&self, value: usize) -> bool {
        self.page(value / PAGE).is_some_and(|page| page[value / 64 % 8] >> (value % 64) & 1 == 1)
    }

    pub fn insert(&mut self, value: usize) {
        self.page_mut(value / PAGE)[value / 64 % 8] |= 1 << (value % 64);
    }

    pub fn unite(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), Page::default());
        let words = self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened());
        words.for_each(|(word, other)| *word |= other);
    }

    /// The least value from `value` on that is not in the set.
    pub fn next_absent(&self, mut value: usize) -> usize {
        while self.contains(value) {
            value += (self.0.as_flattened()[value / 64] >> (value % 64)).trailing_ones() as usize;
        }
        value
    }
}
