//! What an explanation says, as markup that each front end renders in its own way.

pub(crate) mod latex;
mod markdown;
mod text;

use std::fmt;

use serde::Serialize;

use crate::term::{Style, Term};

/// A proof or other text for a reader. It displays as plain text.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
    /// The steps of the argument that the checker verified, each as a claim that `prove` accepts.
    pub steps: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    /// It may open with a run-in heading, such as "Theorem."
    Paragraph { heading: Option<String>, text: Prose },
    /// Cases, one an item.
    List { items: Vec<Prose> },
    /// The first row is the heading.
    Table { rows: Vec<Vec<Prose>> },
    /// Lines whose layout matters.
    Verbatim { text: String },
}

/// A run of text and mathematics.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Prose(pub Vec<Inline>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Inline {
    Text {
        text: String,
    },
    /// In the rule language, or typed at a terminal.
    Code {
        text: String,
    },
    /// `text` is in Unicode, and `latex` is for math mode.
    Maths {
        text: String,
        latex: String,
    },
}

/// Joins text, terms and other prose. A long one is written in braces, within which rustfmt lets a sentence run on.
macro_rules! prose {
    ($($piece:expr),* $(,)?) => {
        $crate::document::Prose::default()$(.then($piece))*
    };
}
pub(crate) use prose;

impl Document {
    pub(crate) fn paragraph(&mut self, text: impl Into<Prose>) {
        self.blocks.push(Block::Paragraph { heading: None, text: text.into() });
    }

    pub(crate) fn headed(&mut self, heading: &str, text: impl Into<Prose>) {
        self.blocks.push(Block::Paragraph { heading: Some(heading.into()), text: text.into() });
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = Prose>) {
        self.blocks.push(Block::List { items: items.into_iter().collect() });
    }

    pub(crate) fn table(&mut self, rows: impl IntoIterator<Item = Vec<Prose>>) {
        self.blocks.push(Block::Table { rows: rows.into_iter().collect() });
    }

    pub(crate) fn verbatim(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Verbatim { text: text.into() });
    }

    /// With mathematics between dollar signs, as GitHub and Jupyter read it.
    pub fn markdown(&self) -> String {
        markdown::render(self)
    }

    /// A whole file, which needs only standard packages.
    pub fn latex(&self) -> String {
        latex::render(self)
    }
}

/// Plain text broken into lines for a terminal.
pub(crate) fn filled(paragraph: &str) -> String {
    text::filled(paragraph, "", "")
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::render(self))
    }
}

impl Inline {
    pub(crate) fn maths(write: impl Fn(Style) -> String) -> Self {
        Self::Maths { text: write(Style::Plain), latex: write(Style::Latex) }
    }

    pub fn text(&self) -> &str {
        let (Self::Text { text } | Self::Code { text } | Self::Maths { text, .. }) = self;
        text
    }
}

impl Prose {
    pub(crate) fn code(text: impl ToString) -> Self {
        Inline::Code { text: text.to_string() }.into()
    }

    pub(crate) fn then(mut self, more: impl Into<Prose>) -> Self {
        for inline in more.into().0 {
            match (self.0.last_mut(), inline) {
                (Some(Inline::Text { text }), Inline::Text { text: more }) => text.push_str(&more),
                (_, inline) => self.0.push(inline),
            }
        }
        self
    }

    pub(crate) fn joined(items: impl IntoIterator<Item = impl Into<Prose>>, separator: &str) -> Self {
        items
            .into_iter()
            .map(Into::into)
            .reduce(|all, item| all.then(separator).then(item))
            .unwrap_or_default()
    }

    /// "a, b and c".
    pub(crate) fn series(items: impl IntoIterator<Item = impl Into<Prose>>, conjunction: &str) -> Self {
        let mut items: Vec<Prose> = items.into_iter().map(Into::into).collect();
        match items.pop() {
            Some(last) if !items.is_empty() => prose![Self::joined(items, ", "), " ", conjunction, " ", last],
            only => only.unwrap_or_default(),
        }
    }

    /// With a capital first letter, if it starts with a word.
    pub(crate) fn capitalised(mut self) -> Self {
        if let Some(Inline::Text { text }) = self.0.first_mut()
            && let Some(first) = text.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        self
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|inline| f.write_str(inline.text()))
    }
}

impl From<Inline> for Prose {
    fn from(inline: Inline) -> Self {
        Self(vec![inline])
    }
}

impl From<String> for Prose {
    fn from(text: String) -> Self {
        Inline::Text { text }.into()
    }
}

impl From<&str> for Prose {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

impl From<i64> for Prose {
    fn from(number: i64) -> Self {
        Term::Number(number).into()
    }
}

impl From<usize> for Prose {
    fn from(count: usize) -> Self {
        count.to_string().into()
    }
}

impl From<&Term> for Prose {
    fn from(term: &Term) -> Self {
        if let Term::Number(number @ 0..) = term { number.to_string().into() } else { term.words() }
    }
}

impl From<Term> for Prose {
    fn from(term: Term) -> Self {
        (&term).into()
    }
}

impl From<&Prose> for Prose {
    fn from(prose: &Prose) -> Self {
        prose.clone()
    }
}

impl<T: Into<Prose>> From<Option<T>> for Prose {
    fn from(prose: Option<T>) -> Self {
        prose.map(Into::into).unwrap_or_default()
    }
}
