//! Texts that users wrote, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A file of rules, or an expression from the command line.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// The text with a line feed at the end of each line, and every byte in its place.
    pub(crate) fn with_line_feeds(&self) -> String {
        let pieces =
            self.text.split("\r\n").map(|piece| piece.replace('\r', "\n").replace('\u{2028}', "  \n"));
        pieces.collect::<Vec<_>>().join("\r\n")
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.with_line_feeds().match_indices('\n').map(|(at, _)| at + 1)).collect()
        })
    }
}

/// A stretch of a [`Source`].
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    /// Byte offsets into the text.
    pub range: Range<usize>,
}

impl Span {
    /// All of a new source.
    pub fn whole(name: &str, text: &str) -> Self {
        let source = Source { name: name.into(), text: text.into(), line_starts: OnceLock::new() };
        Self { source: Arc::new(source), range: 0..text.len() }
    }

    /// Another stretch of the same source.
    pub fn at(&self, range: Range<usize>) -> Self {
        Self { source: self.source.clone(), range }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(&self, last: &Span) -> Self {
        self.at(self.range.start..last.range.end)
    }

    /// The text as the user wrote it.
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Where the span starts, both counted from 1, the column in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let starts = self.source.line_starts();
        let line = starts.partition_point(|&start| start <= self.range.start);
        (line, self.source.text[starts[line - 1]..self.range.start].chars().count() + 1)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.text())
    }
}
