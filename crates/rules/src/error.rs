//! Why there is no answer: bad input with its place, or a limit.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use bouton_budget::Stop;

use crate::Span;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The rules or the question are wrong.
    Input,
    /// A question is about values that are not a position. Claims skip these.
    NotAPosition,
    /// A Grundy value or a score was asked of a position from which play can loop.
    Loops,
    /// A value grew past one of the [`limits`](crate::limits).
    TooLarge,
    /// No method applies.
    Unknown,
    /// The budget ran out.
    Stopped(Stop),
}

/// A failure with its cause, its place where it has one, and advice. It displays as a compiler's error does.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    span: Option<Span>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), span: None, notes: Vec::new(), help: None }))
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub fn unknown(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unknown, message)
    }

    /// Places the error, unless it has a place already: the innermost is the most exact.
    pub fn at(mut self, span: &Span) -> Self {
        if !matches!(self.0.kind, ErrorKind::Stopped(_) | ErrorKind::Unknown) {
            self.0.span.get_or_insert_with(|| span.clone());
        }
        self
    }

    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the name that `word` is a misspelling of, if there is one.
    pub fn suggesting<'a>(self, word: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, names) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the fault is in what the user wrote. Otherwise the answer is unknown.
    pub fn is_input(&self) -> bool {
        matches!(self.0.kind, ErrorKind::Input | ErrorKind::NotAPosition | ErrorKind::Loops)
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The report with the line and a caret, in a terminal's colours if asked.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.is_input() { Level::ERROR } else { Level::WARNING.with_name("unknown") };
        let snippet = self.span().map(|span| {
            Snippet::source(span.source.with_line_feeds())
                .path(&span.source.name)
                .annotation(AnnotationKind::Primary.span(span.range.clone()))
        });
        let report = level
            .primary_title(self.message())
            .elements(snippet)
            .elements(self.notes().iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[report])
    }
}

/// The name that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let length = word.chars().count();
    names
        .into_iter()
        .filter(|name| name.len().abs_diff(word.len()) < 8 && name.len() < 100)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= (length + 1) / 3)
        .min()
        .map(|(_, name)| name)
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::new(ErrorKind::Stopped(stop), stop.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
