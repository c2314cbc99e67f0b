//! The values of the language, their order and how they print.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use itertools::Itertools;
use triomphe::ThinArc;

use crate::{Error, Int, Result, limits};

/// A value. Clones are cheap. The derived order is the language's, within each kind.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Int(Int),
    Bool(bool),
    Side(Arc<Side>),
    Tuple(Items),
    List(Items),
    /// Ascending, without repeats: build it with [`Value::set`].
    Set(Items),
    /// Independent parts, ascending, none a sum, and never exactly one: build it with [`Value::sum`].
    Sum(Items),
}

/// One of the two players of a game with `sides`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Side {
    pub index: u8,
    pub name: String,
}

/// The shared contents of a collection, which read as a slice.
#[derive(Clone)]
pub struct Items(ThinArc<Summary, Value>);

/// Kept with each collection, since sharing lets a cheap value stand for a vast one.
#[derive(Clone, Copy)]
struct Summary {
    weight: u32,
    nesting: u16,
    has_negative: bool,
    only_numbers: bool,
}

impl Value {
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Self {
        Self::Tuple(items.into_iter().collect())
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn set(items: impl IntoIterator<Item = Value>) -> Self {
        let mut items: Vec<Value> = items.into_iter().collect();
        items.sort_unstable();
        items.dedup();
        Self::Set(items.into())
    }

    /// The position made of these independent positions.
    pub fn sum(positions: impl IntoIterator<Item = Value>) -> Self {
        let mut parts = Vec::new();
        positions.into_iter().for_each(|position| parts.extend_from_slice(position.parts()));
        parts.sort_unstable();
        <[Value; 1]>::try_from(parts).map_or_else(|parts| Self::Sum(parts.into()), |[only]| only)
    }

    /// The parts of a sum; any other value is its own only part.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Sum(parts) => parts,
            single => std::slice::from_ref(single),
        }
    }

    /// The values of the fields in a position that is not a sum.
    pub fn fields(&self) -> &[Value] {
        match self {
            Self::Tuple(fields) => fields,
            single => std::slice::from_ref(single),
        }
    }

    /// The position with these fields: the inverse of [`Value::fields`].
    pub fn from_fields(fields: impl IntoIterator<Item = Value>) -> Self {
        fields.into_iter().exactly_one().unwrap_or_else(Self::tuple)
    }

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Self::Int(number) = self { number.to_i64() } else { None }
    }

    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        if let Self::Int(number) = self { number.to_u64() } else { None }
    }

    /// The number, or the error for using this value as one.
    #[inline]
    pub fn int(&self) -> Result<&Int> {
        if let Self::Int(number) = self { Ok(number) } else { Err(self.is_not("a number")) }
    }

    /// The truth value, or the error for using this value as one.
    #[inline]
    pub fn truth(&self) -> Result<bool> {
        if let Self::Bool(truth) = self { Ok(*truth) } else { Err(self.is_not("true or false")) }
    }

    /// The items of a tuple, list or set, or the error for using this value as one.
    #[inline]
    pub fn items(&self) -> Result<&Items> {
        match self {
            Self::Tuple(items) | Self::List(items) | Self::Set(items) => Ok(items),
            _ => Err(self.is_not("a list, set or tuple")),
        }
    }

    #[cold]
    pub(crate) fn is_not(&self, wanted: &str) -> Error {
        Error::input(format!("expected {wanted}, but {} is {}", self.brief(), self.kind()))
    }

    /// The kind, as messages name it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Int(_) => "a number",
            Self::Bool(_) => "a truth value",
            Self::Side(_) => "a side",
            Self::Tuple(_) => "a tuple",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Sum(_) => "a sum",
        }
    }

    pub fn same_kind(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    #[inline]
    fn summary(&self) -> Summary {
        match self {
            Self::Int(number) => Summary {
                weight: 1 + (number.bits() / 128) as u32,
                nesting: 0,
                has_negative: number.is_negative(),
                only_numbers: true,
            },
            Self::Bool(_) | Self::Side(_) => {
                Summary { weight: 1, nesting: 0, has_negative: false, only_numbers: false }
            }
            Self::Tuple(items) | Self::List(items) | Self::Set(items) => items.0.header.header,
            Self::Sum(parts) => Summary { only_numbers: false, ..parts.0.header.header },
        }
    }

    /// About how many words it takes to write the value out.
    #[inline]
    pub fn weight(&self) -> usize {
        self.summary().weight as usize
    }

    pub(crate) fn has_negative(&self) -> bool {
        self.summary().has_negative
    }

    /// Whether it is a number, or collections of nothing else.
    pub(crate) fn has_only_numbers(&self) -> bool {
        self.summary().only_numbers
    }

    /// Refuses a collection that is too large or too deep.
    pub(crate) fn within_limits(self) -> Result<Self> {
        Items::within_limit(self.weight() - 1)?;
        if usize::from(self.summary().nesting) > limits::NESTING {
            return Err(Error::too_large(format!(
                "collections are nested past the limit of {}",
                limits::NESTING
            )));
        }
        Ok(self)
    }

    /// The value cut short, for a message.
    pub fn brief(&self) -> String {
        struct Limited(String);
        impl Write for Limited {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                let room = 80_usize.saturating_sub(self.0.len());
                self.0.extend(text.chars().take(room));
                if text.len() > room { Err(fmt::Error) } else { Ok(()) }
            }
        }
        let mut text = Limited(String::new());
        if write!(text, "{self}").is_err() {
            text.0.push('…');
        }
        text.0
    }
}

impl Items {
    /// Refuses to build a collection of this many items.
    pub fn within_limit(count: usize) -> Result<()> {
        if count <= limits::ITEMS {
            return Ok(());
        }
        Err(Error::too_large(format!("this collection is past the limit of {} items", limits::ITEMS)))
    }
}

impl From<Vec<Value>> for Items {
    fn from(values: Vec<Value>) -> Self {
        let empty = Summary { weight: 1, nesting: 1, has_negative: false, only_numbers: true };
        let summary = values.iter().map(Value::summary).fold(empty, |all, one| Summary {
            weight: all.weight.saturating_add(one.weight),
            nesting: all.nesting.max(one.nesting.saturating_add(1)),
            has_negative: all.has_negative | one.has_negative,
            only_numbers: all.only_numbers & one.only_numbers,
        });
        Self(ThinArc::from_header_and_iter(summary, values.into_iter()))
    }
}

impl FromIterator<Value> for Items {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl Deref for Items {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0.slice
    }
}

impl PartialEq for Items {
    fn eq(&self, other: &Self) -> bool {
        self.as_ptr() == other.as_ptr() || **self == **other
    }
}

impl Eq for Items {}

impl Ord for Items {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl PartialOrd for Items {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Items {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<T: Into<Int>> From<T> for Value {
    #[inline]
    fn from(number: T) -> Self {
        Self::Int(number.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Side(side) => f.write_str(&side.name),
            Self::Tuple(items) => write!(f, "({})", items.iter().format(", ")),
            Self::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Self::Set(items) => write!(f, "{{{}}}", items.iter().format(", ")),
            Self::Sum(parts) if parts.is_empty() => f.write_str("parts()"),
            Self::Sum(parts) => write!(f, "{}", parts.iter().format(" & ")),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
