//! Which bits stand for what in a position.
//!
//! A position is taken apart into *slots*, each with a few possible values. A slot that holds its k-th value
//! has its first k bits set. So a member of a set is one bit, and a list of row lengths is its own diagram:
//!
//! ```text
//! [3, 2, 0]   111 110 000
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use bouton_rules::{State, Value};
use itertools::Itertools;

use super::diagram::Variable;
use super::symbolic::Kind;
use crate::program::{MOST_BITS, Wide};

/// A position with more slots than this has no layout, even if few of them vary.
const MOST_SLOTS: usize = 4 * MOST_BITS;

#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// Ascending. `None` is past the end of a list.
    pub values: Vec<Option<Value>>,
    pub variable: Variable,
    pub first_bit: usize,
    /// Values that moves were found to need.
    pub wanted: Vec<Option<Value>>,
}

/// What puts the items of a tally in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Set,
    Sorted,
    /// The list is what remains of a first one.
    Kept,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Atom(Slot),
    /// A tuple or list of one length.
    Row(Kind, Vec<Shape>),
    /// A list of varying length, place by place, and the places that moves were found to need.
    Ragged(Vec<Slot>, Vec<Slot>),
    /// How often each possible item occurs, and the items that moves were found to need.
    Tally(Order, Vec<(Value, Slot)>, Vec<Value>),
}

/// The shape of the tuple of the side to move and the fields.
#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    /// The bits of each variable.
    pub variables: Vec<Range<usize>>,
    pub bits: usize,
}

pub fn as_tuple(state: &State) -> Value {
    Value::tuple([state.turn.into()].into_iter().chain(state.position.fields().iter().cloned()))
}

impl Layout {
    /// A layout in which these tuples have boards. `sorts` says that the rules sort lists.
    pub fn fitting(samples: &[Value], sorts: bool) -> Option<Self> {
        let columns = columns(&samples.iter().collect_vec());
        Self::of(Shape::Row(
            Kind::Tuple,
            columns.iter().map(|column| Shape::fitting(column, sorts)).collect(),
        ))
    }

    /// This layout with room for all that moves were found to need.
    pub fn widened(mut self) -> Option<Self> {
        self.shape.widen();
        Self::of(self.shape)
    }

    fn of(mut shape: Shape) -> Option<Self> {
        let (mut slots, mut bits) = (Vec::new(), 0);
        shape.list_slots(&mut slots);
        for (_, slot) in &mut slots {
            slot.first_bit = bits;
            bits += slot.values.len() - 1;
        }
        if bits > MOST_BITS || slots.len() > MOST_SLOTS {
            return None;
        }
        // Diagrams stay small when the variables for one item in different sets are neighbours.
        slots.sort_by_cached_key(|(member, _)| *member);
        for (variable, (_, slot)) in slots.iter_mut().enumerate() {
            slot.variable = variable as Variable;
        }
        let variables = slots.iter().map(|(_, slot)| slot.bits()).collect();
        Some(Self { shape, variables, bits })
    }

    pub fn board(&self, state: &State) -> Option<Wide> {
        let mut board = Wide::NONE;
        self.shape.encode(&as_tuple(state), &mut board).map(|()| board)
    }

    pub fn state(&self, board: Wide) -> State {
        let tuple = self.shape.decode(board);
        let (turn, fields) = tuple.fields().split_at(1);
        State { position: Value::from_fields(fields.iter().cloned()), turn: u8::from(turn[0] != 0.into()) }
    }
}

impl Slot {
    fn holding(values: impl IntoIterator<Item = Option<Value>>) -> Self {
        let mut slot = Self::default();
        for value in values {
            if let Err(place) = slot.values.binary_search(&value) {
                slot.values.insert(place, value);
            }
            // One more would not fit a board, and sorting thousands this way is slow.
            if slot.values.len() > MOST_BITS + 1 {
                break;
            }
        }
        slot
    }

    fn counting(counts: impl IntoIterator<Item = usize>) -> Self {
        Self::holding(counts.into_iter().map(|count| Some(count.into())))
    }

    pub fn bits(&self) -> Range<usize> {
        self.first_bit..self.first_bit + self.values.len() - 1
    }

    fn widen(&mut self) {
        *self = Self::holding(self.values.drain(..).chain(self.wanted.drain(..)));
    }

    fn encode(&self, value: Option<&Value>, board: &mut Wide) -> Option<()> {
        let rank = self.values.binary_search_by(|own| own.as_ref().cmp(&value)).ok()?;
        self.bits().take(rank).for_each(|bit| board.insert(bit));
        Some(())
    }

    fn decode(&self, board: Wide) -> Option<Value> {
        self.values[self.bits().filter(|&bit| board.has(bit)).count()].clone()
    }
}

/// How many copies of an item a value in a tally stands for.
pub fn copies(count: &Option<Value>) -> usize {
    count.as_ref().and_then(Value::to_u64).unwrap_or(0) as usize
}

fn items(value: &Value) -> &[Value] {
    if let Value::Tuple(items) | Value::List(items) | Value::Set(items) = value { items } else { &[] }
}

/// The items of collections of one length, place by place.
fn columns<'a>(rows: &[&'a Value]) -> Vec<Vec<&'a Value>> {
    (0..items(rows[0]).len()).map(|place| rows.iter().map(|row| &items(row)[place]).collect()).collect()
}

/// How many of a row's items each of these takes, in turn, if that uses them all.
fn tally<'a>(row: &[Value], places: impl Iterator<Item = (&'a Value, usize)>) -> Option<Vec<usize>> {
    let mut rest = row;
    let take = |(item, most)| {
        let count = rest.iter().take(most).take_while(|&next| next == item).count();
        rest = &rest[count..];
        count
    };
    Some(places.map(take).collect_vec()).filter(|_| rest.is_empty())
}

impl Shape {
    fn fitting(samples: &[&Value], sorts: bool) -> Self {
        let rows = || samples.iter().map(|sample| items(sample));
        let kind = samples.iter().map(|sample| Kind::of(sample)).all_equal_value().ok().flatten();
        let is_even = rows().map(<[Value]>::len).all_equal();
        let tallied = |order, places: Vec<(&Value, usize)>| {
            let counts: Option<Vec<_>> = rows().map(|row| tally(row, places.iter().copied())).collect();
            let slot =
                |counts: &[Vec<usize>], place: usize| Slot::counting(counts.iter().map(|row| row[place]));
            let slots = |counts: Vec<_>| {
                places
                    .iter()
                    .enumerate()
                    .map(|(place, (item, _))| ((*item).clone(), slot(&counts, place)))
                    .collect()
            };
            Some(Self::Tally(order, slots(counts?), Vec::new()))
        };
        let ascending = |order| {
            let universe: BTreeMap<_, _> = rows().flatten().unique().map(|item| (item, usize::MAX)).collect();
            tallied(order, universe.into_iter().take(MOST_SLOTS).collect())
        };
        let in_columns = |kind| {
            let shapes = || columns(samples).iter().map(|column| Self::fitting(column, sorts)).collect();
            is_even.then(|| Self::Row(kind, shapes()))
        };
        let remains = || {
            let longest = rows().rev().max_by_key(|row| row.len())?;
            tallied(
                Order::Kept,
                longest.iter().dedup_with_count().map(|(count, item)| (item, count)).collect(),
            )
        };
        let ragged = || {
            let slot = |place| Slot::holding(rows().map(|row| row.get(place).cloned()));
            Some(Self::Ragged((0..rows().map(<[Value]>::len).max()?).map(slot).collect(), Vec::new()))
        };
        let shape = match kind {
            Some(Kind::Set) => ascending(Order::Set),
            Some(Kind::Tuple) => in_columns(Kind::Tuple),
            Some(Kind::List) => (sorts.then(|| ascending(Order::Sorted)).flatten())
                .or_else(|| in_columns(Kind::List))
                .or_else(remains)
                .or_else(ragged),
            None => None,
        };
        shape.unwrap_or_else(|| Self::Atom(Slot::holding(samples.iter().map(|&sample| Some(sample.clone())))))
    }

    fn widen(&mut self) {
        match self {
            Self::Atom(slot) => slot.widen(),
            Self::Row(_, shapes) => shapes.iter_mut().for_each(Self::widen),
            Self::Ragged(slots, wanted) => {
                slots.append(wanted);
                slots.iter_mut().for_each(Slot::widen);
            }
            Self::Tally(order, slots, wanted) => {
                slots.iter_mut().for_each(|(_, slot)| slot.widen());
                if *order != Order::Kept {
                    slots.extend(wanted.drain(..).unique().map(|item| (item, Slot::counting([0, 1]))));
                    slots.sort_by(|a, b| a.0.cmp(&b.0));
                }
            }
        }
    }

    /// Each slot, with the member of a set that it is for.
    fn list_slots<'a>(&'a mut self, list: &mut Vec<(Option<&'a Value>, &'a mut Slot)>) {
        match self {
            Self::Atom(slot) => list.push((None, slot)),
            Self::Row(_, shapes) => shapes.iter_mut().for_each(|shape| shape.list_slots(list)),
            Self::Ragged(slots, _) => list.extend(slots.iter_mut().map(|slot| (None, slot))),
            Self::Tally(order, slots, _) => {
                list.extend(
                    slots.iter_mut().map(|(item, slot)| ((*order == Order::Set).then_some(&*item), slot)),
                );
            }
        }
    }

    /// Whether no position has two boards.
    pub fn is_faithful(&self) -> bool {
        match self {
            Self::Atom(_) | Self::Ragged(..) => true,
            Self::Row(_, shapes) => shapes.iter().all(Self::is_faithful),
            Self::Tally(_, slots, _) => slots.iter().map(|(item, _)| item).all_unique(),
        }
    }

    /// The kind of collection, unless it is an atom.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Atom(_) => None,
            Self::Row(kind, _) => Some(*kind),
            Self::Tally(Order::Set, ..) => Some(Kind::Set),
            Self::Ragged(..) | Self::Tally(..) => Some(Kind::List),
        }
    }

    fn encode(&self, value: &Value, board: &mut Wide) -> Option<()> {
        let row = items(value);
        match self {
            Self::Atom(slot) => slot.encode(Some(value), board),
            _ if self.kind() != Kind::of(value) => None,
            Self::Row(_, shapes) if shapes.len() == row.len() => {
                shapes.iter().zip(row).try_for_each(|(shape, item)| shape.encode(item, board))
            }
            Self::Ragged(slots, _) if slots.len() >= row.len() => {
                slots.iter().enumerate().try_for_each(|(place, slot)| slot.encode(row.get(place), board))
            }
            Self::Tally(_, slots, _) => {
                let most = |slot: &Slot| slot.values.last().map_or(0, copies);
                let counts = tally(row, slots.iter().map(|(item, slot)| (item, most(slot))))?;
                slots
                    .iter()
                    .zip(counts)
                    .try_for_each(|((_, slot), count)| slot.encode(Some(&count.into()), board))
            }
            _ => None,
        }
    }

    fn decode(&self, board: Wide) -> Value {
        let items = match self {
            Self::Atom(slot) => slot.decode(board).into_iter().collect(),
            Self::Row(_, shapes) => shapes.iter().map(|shape| shape.decode(board)).collect(),
            Self::Ragged(slots, _) => slots.iter().filter_map(|slot| slot.decode(board)).collect(),
            Self::Tally(_, slots, _) => slots
                .iter()
                .flat_map(|(item, slot)| vec![item.clone(); copies(&slot.decode(board))])
                .collect_vec(),
        };
        match self.kind() {
            Some(kind) => kind.holding(items),
            None => Value::from_fields(items),
        }
    }
}
