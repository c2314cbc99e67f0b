//! Which positions a theorem is about, and how they are written as tracks of natural numbers.
//!
//! The tracks are the parts one after another, field by field, and then the side to move if there are sides.
//! A list or a set takes a track for each item. An integer that may be negative is [`folded`].

use bouton_rules::{FieldKind, Int, Rules, State, Value};
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What perfect play gives to a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Outcome,
    Grundy,
    Score,
    /// A lemma holds twice the depth, plus 1 if the player to move wins.
    Depth,
}

/// All the positions of one shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    /// How many independent parts they have.
    pub parts: usize,
    /// How many items each list or set field holds.
    pub lengths: Vec<usize>,
}

impl Default for Family {
    /// The single positions of a game whose fields are numbers.
    fn default() -> Self {
        Self { parts: 1, lengths: Vec::new() }
    }
}

/// One measure of one family.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    pub measure: Measure,
    pub family: Family,
}

impl From<Measure> for Topic {
    fn from(measure: Measure) -> Self {
        Self { measure, family: Family::default() }
    }
}

/// 0, -1, 1, -2, … as 0, 1, 2, 3, …
pub fn folded(number: &Int) -> UBig {
    (number.to_big() * 2u8 + u8::from(number.is_negative())).unsigned_abs()
}

/// The inverse of [`folded`].
pub fn unfolded(track: &UBig) -> Int {
    let half = IBig::from(track >> 1);
    if track % 2u8 == 0 { half.into() } else { (-half - 1u8).into() }
}

pub(crate) fn is_signed(kind: FieldKind) -> bool {
    matches!(kind, FieldKind::Int | FieldKind::IntList)
}

/// Each field's kind and count of tracks.
pub(crate) fn widths<'a>(
    rules: &'a Rules,
    lengths: &'a [usize],
) -> impl Iterator<Item = (FieldKind, usize)> + 'a {
    let mut lengths = lengths.iter().copied();
    let kinds = rules.fields.iter().map(|field| field.kind);
    kinds.map(move |kind| (kind, if kind.is_number() { 1 } else { lengths.next().unwrap_or(0) }))
}

impl Family {
    /// The family and the tracks of a legal state, unless it nests collections or its parts differ in shape.
    pub fn of(rules: &Rules, state: &State) -> Option<(Self, Vec<UBig>)> {
        let (mut tracks, mut shapes) = (Vec::new(), Vec::new());
        for part in state.position.parts() {
            let mut lengths = Vec::new();
            for (field, value) in rules.fields.iter().zip(part.fields()) {
                let items = value.items().map_or(std::slice::from_ref(value), |items| &items[..]);
                lengths.extend((!field.kind.is_number()).then_some(items.len()));
                for item in items {
                    let Value::Int(item) = item else { return None };
                    tracks.push(if is_signed(field.kind) {
                        folded(item)
                    } else {
                        item.to_big().try_into().ok()?
                    });
                }
            }
            shapes.push(lengths);
        }
        tracks.extend((!rules.sides.is_empty()).then(|| state.turn.into()));
        Some((Self { parts: shapes.len(), lengths: shapes.into_iter().all_equal_value().ok()? }, tracks))
    }

    /// The count of tracks in one part.
    pub fn width(&self, rules: &Rules) -> usize {
        widths(rules, &self.lengths).fold(0, |all, (_, width)| all.saturating_add(width))
    }

    /// What the tracks spell, which need not be a legal state. There must be as many as the family has.
    pub fn state(&self, rules: &Rules, tracks: &[UBig]) -> State {
        let mut tracks = tracks.iter();
        let mut field = |(kind, width): (FieldKind, usize)| {
            let number = |track: &UBig| if is_signed(kind) { unfolded(track) } else { track.clone().into() };
            let items = tracks.by_ref().take(width).map(number).map(Value::Int);
            match kind {
                FieldKind::Natural | FieldKind::Int => Value::from_fields(items),
                FieldKind::List | FieldKind::IntList => Value::list(items),
                FieldKind::Set => Value::set(items),
            }
        };
        let parts = (0..self.parts).map(|_| Value::from_fields(widths(rules, &self.lengths).map(&mut field)));
        let position = Value::sum(parts);
        State { position, turn: tracks.next().map_or(0, |turn| u8::from(!turn.is_zero())) }
    }
}
