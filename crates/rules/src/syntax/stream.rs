//! The parsers of single tokens, and what is said when the wrong one comes.

use winnow::Parser;
use winnow::error::ParserError;
use winnow::stream::{Stateful, TokenSlice};
use winnow::token::any;

use super::lexer::{Kind, LINE_KEYWORDS, Token};
use super::tree::too_deep;
use crate::{Error, Result, Span, closest, limits};

/// Tokens that finish with an end, and how deep the parser is in them.
pub type Stream<'t> = Stateful<TokenSlice<'t, Token>, usize>;

pub type Parsed<T> = Result<T, Miss>;

#[derive(Debug)]
pub enum Miss {
    /// The next token is not this alternative's: try another.
    Other,
    Fault(Error),
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

impl ParserError<Stream<'_>> for Miss {
    type Inner = Self;

    fn from_input(_: &Stream) -> Self {
        Self::Other
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Self::Other)
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// Parses the tokens of one logical line, all of them.
pub fn whole<'t, T>(tokens: &'t [Token], mut parser: impl Parser<Stream<'t>, T, Miss>) -> Result<T> {
    let mut stream = Stream { input: TokenSlice::new(tokens), state: 0 };
    match parser.parse_next(&mut stream) {
        Ok(parsed) if next(&stream).kind == Kind::End => Ok(parsed),
        Err(Miss::Fault(error)) => Err(error),
        _ => Err(expected(&stream, "an operator or the end of the line")),
    }
}

/// The token that comes next. No parser takes the end, so there is one.
pub fn next<'t>(stream: &Stream<'t>) -> &'t Token {
    let mut rest = stream.input.clone();
    winnow::stream::Stream::next_token(&mut rest).expect("every line has an end")
}

/// From `first` to the last token taken.
pub fn since(stream: &Stream, first: &Span) -> Span {
    stream.input.previous_tokens().next().map_or_else(|| first.clone(), |last| first.to(&last.span))
}

/// Any one of these symbols or words.
pub fn word<'t>(words: &'static [&'static str]) -> impl Parser<Stream<'t>, &'t Token, Miss> {
    any.verify(move |token: &&Token| words.iter().any(|word| token.is(word)))
}

/// Takes the symbol or word if it is next.
pub fn take(stream: &mut Stream, word: &str) -> bool {
    any::<_, Miss>.verify(|token: &&Token| token.is(word)).parse_next(stream).is_ok()
}

pub fn need(stream: &mut Stream, word: &str) -> Parsed<()> {
    if take(stream, word) { Ok(()) } else { Err(expected(stream, &format!("`{word}`")).into()) }
}

pub fn name(stream: &mut Stream) -> Parsed<Span> {
    let name = any::<_, Miss>.verify(|token: &&Token| token.kind == Kind::Name).parse_next(stream);
    name.map(|token| token.span.clone()).map_err(|_| expected(stream, "a name").into())
}

/// Runs a parser that may lead back to itself.
pub fn deeper<'t, T>(
    stream: &mut Stream<'t>,
    parser: impl FnOnce(&mut Stream<'t>) -> Parsed<T>,
) -> Parsed<T> {
    if stream.state > limits::EXPRESSION_DEPTH {
        return Err(too_deep(&next(stream).span).into());
    }
    stream.state += 1;
    let parsed = limits::with_stack(|| parser(stream));
    stream.state -= 1;
    parsed
}

pub fn expected(stream: &Stream, wanted: &str) -> Error {
    let found = next(stream);
    let error = match found.kind {
        Kind::End => Error::input(format!("expected {wanted}, found the end of the line")),
        _ => Error::input(format!("expected {wanted}, found `{}`", found.span.text())),
    };
    let error = error.at(&found.span);
    let help = match found.span.text() {
        "" if wanted == "`->`" => "a move ends with `->` and the position that it leaves",
        "=" if wanted == "`in`" => "write `for k in 1..n` to try each value, or `with k = …` to name one",
        "=" => "to compare, write `==`",
        ":" if wanted == "`->`" => "write `->`",
        "scoring" if stream.input.previous_tokens().any(|token| token.is("again")) => {
            "`scoring` comes before `again`"
        }
        _ if wanted == "a name"
            && stream.input.previous_tokens().next().is_some_and(|last| last.is("start")) =>
        {
            "the opening position follows `->`, as in `start -> 21`"
        }
        _ if wanted == "a name" && stream.input.previous_tokens().any(|token| token.is("for")) => {
            "a few values are written in braces, as in `for k in {1, 2, 3}`"
        }
        _ if found.kind == Kind::Text => "only a move's label has quotes: a side is written as a bare name",
        "&&" => "write `and`",
        "||" => "write `or`",
        "=>" if wanted == "`->`" => "write `->`",
        "=>" => "write `implies`, or `>=` for \"at least\"",
        "<->" | "<=>" => "write `iff`",
        "<<" => "write `n * 2^k`",
        ">>" => "write `n // 2^k`",
        "mod" => "write `%`",
        "div" => "write `//`",
        "elif" => "write `else if`",
        "when" | "where" if wanted == "`->`" => "a move's condition is written `if …`",
        "if" => {
            "a choice is written `if condition then a else b`, and a move's condition stands before its `->`"
        }
        "for" => "a comprehension needs brackets of its own, and a move's clauses stand before its `->`",
        text if found.kind == Kind::Name => {
            let words =
                ["for", "with", "then", "else", "and", "implies", "scoring", "where", "unordered", "again"];
            let meant = closest(text, words.into_iter().chain(LINE_KEYWORDS)).filter(|&meant| meant != text);
            return match meant {
                Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
                None if LINE_KEYWORDS.contains(&text) => {
                    error.with_help(format!("`{text}` must begin a line"))
                }
                None => error,
            };
        }
        _ => return error,
    };
    error.with_help(help)
}
