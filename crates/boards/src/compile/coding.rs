//! Reads a layout's variables as a term, and writes a term as the bits of the next board.

use bouton_rules::Value;
use itertools::Itertools;
use smallvec::SmallVec;

use super::diagram::{ALWAYS, Condition, NEVER};
use super::layout::{Order, Shape, Slot, copies};
use super::symbolic::{Item, Kind, Machine, Outcome, Term};

impl Machine<'_> {
    /// Where a slot holds one of the values that pass a test of their rank.
    fn slot_is(&mut self, slot: &Slot, test: impl Fn(usize) -> bool) -> Condition {
        self.diagrams.branch(slot.variable, (0..slot.values.len()).map(|rank| test(rank).into()).collect())
    }

    /// Where a slot has a value, and the value.
    fn read_slot(&mut self, slot: &Slot, bits: &mut [Condition]) -> Outcome<Item> {
        for (below, bit) in slot.bits().enumerate() {
            bits[bit] = self.slot_is(slot, |rank| rank > below);
        }
        let values = slot.values.iter().enumerate().filter_map(|(own, value)| Some((own, value.clone()?)));
        let cases = values.map(|(own, value)| (self.slot_is(slot, |rank| rank == own), value)).collect();
        Ok((self.slot_is(slot, |rank| slot.values[rank].is_some()), self.join(cases)?))
    }

    /// The value that the variables stand for. It notes where each bit is set, and narrows the path to the
    /// boards that stand for something.
    pub fn read(&mut self, shape: &Shape, bits: &mut [Condition]) -> Outcome<Term> {
        let mut items = Vec::new();
        match shape {
            Shape::Atom(slot) => return Ok(self.read_slot(slot, bits)?.1),
            Shape::Row(_, shapes) => {
                items = shapes.iter().map(|shape| Ok((ALWAYS, self.read(shape, bits)?))).try_collect()?;
            }
            Shape::Ragged(slots, _) => {
                items = slots.iter().map(|slot| self.read_slot(slot, bits)).try_collect()?;
                for (earlier, later) in items.iter().tuple_windows() {
                    let gap = self.diagrams.and(!earlier.0, later.0);
                    self.path = self.diagrams.and(self.path, !gap);
                }
            }
            Shape::Tally(_, slots, _) => {
                for (item, slot) in slots {
                    self.read_slot(slot, bits)?;
                    for copy in 0..slot.values.last().map_or(0, copies) {
                        let there = self.slot_is(slot, |rank| copies(&slot.values[rank]) > copy);
                        items.push((there, Term::Known(item.clone())));
                    }
                }
            }
        }
        Ok(Term::collection(shape.kind().unwrap_or(Kind::Tuple), items))
    }
}

/// The writing of one move's result.
pub struct Writer<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    /// Where each bit is set before the move.
    pub before: &'m [Condition],
    /// Where each bit is set after it.
    pub after: Vec<Condition>,
    /// Whether the layout was asked for more room. What does not fit is in doubt.
    pub wants_room: bool,
}

impl Writer<'_, '_> {
    pub fn write(&mut self, shape: &mut Shape, term: &Term) -> Outcome<()> {
        if let Shape::Atom(slot) = shape {
            return self.write_item(slot, &(ALWAYS, term.clone()));
        }
        let (kind, items) = self.machine.items(term)?;
        if shape.kind() != Some(kind) {
            self.machine.fail(ALWAYS);
        }
        match shape {
            Shape::Atom(_) => Ok(()),
            Shape::Row(_, shapes) => {
                let items = self.machine.unpack(term, shapes.len())?;
                shapes.iter_mut().zip(&items).try_for_each(|(shape, item)| self.write(shape, item))
            }
            Shape::Ragged(slots, wanted) => {
                let places = self.machine.places(&items)?;
                let possible = places.iter().take_while(|(there, _)| self.machine.can(*there)).count();
                let lacking = possible.saturating_sub(slots.len()).max(wanted.len());
                wanted.resize(lacking, Slot { values: vec![None], ..Slot::default() });
                let absent = (NEVER, Term::number(0));
                let places = places.iter().chain(std::iter::repeat(&absent));
                slots
                    .iter_mut()
                    .chain(wanted)
                    .zip(places)
                    .try_for_each(|(slot, item)| self.write_item(slot, item))
            }
            Shape::Tally(order, slots, wanted) => self.write_tally(*order, slots, wanted, &items),
        }
    }

    fn write_item(&mut self, slot: &mut Slot, item: &Item) -> Outcome<()> {
        let values = self.machine.spread(std::slice::from_ref(item))?.into_iter();
        self.write_slot(
            slot,
            values.map(|(condition, value)| (condition, Some(value))).chain([(!item.0, None)]),
        );
        Ok(())
    }

    fn write_slot(&mut self, slot: &mut Slot, cases: impl IntoIterator<Item = (Condition, Option<Value>)>) {
        let mut exactly = vec![NEVER; slot.values.len()];
        for (condition, value) in cases {
            match slot.values.binary_search(&value) {
                Ok(rank) => exactly[rank] = condition,
                Err(_) if self.overflows(condition) => slot.wanted.push(value),
                Err(_) => {}
            }
        }
        let mut at_least = NEVER;
        for (bit, &condition) in slot.bits().zip(&exactly[1..]).rev() {
            at_least = self.machine.diagrams.or(at_least, condition);
            self.after[bit] = at_least;
        }
    }

    /// Notes that the result does not fit where this holds, and says whether it can.
    fn overflows(&mut self, condition: Condition) -> bool {
        let can = self.machine.can(condition);
        if can {
            self.machine.fail(condition);
            self.wants_room = true;
        }
        can
    }

    fn write_tally(
        &mut self,
        order: Order,
        slots: &mut [(Value, Slot)],
        wanted: &mut Vec<Value>,
        items: &[Item],
    ) -> Outcome<()> {
        let (mut counted, mut last) = (vec![SmallVec::<[Condition; 2]>::new(); slots.len()], 0);
        let mut furthest = 0;
        for (there, item) in self.machine.spread(items)? {
            let place = match order {
                Order::Kept => self.origin(slots, there, &item, last),
                _ if slots.get(last + 1).is_some_and(|next| next.0 == item) => Some(last + 1),
                _ => slots.binary_search_by(|(own, _)| own.cmp(&item)).ok(),
            };
            let Some(place) = place else {
                match order {
                    Order::Kept => self.machine.fail(there),
                    _ => wanted.extend(self.overflows(there).then_some(item)),
                }
                continue;
            };
            // A tally cannot hold a list that is out of its order.
            for &later in counted[place..=furthest.max(place)][1..].iter().flatten() {
                let both = self.machine.diagrams.and(there, later);
                self.machine.fail(both);
            }
            counted[place].push(there);
            (last, furthest) = (place, furthest.max(place));
        }
        for ((_, slot), counted) in slots.iter_mut().zip(counted) {
            if let ([there], [none, one]) = (&counted[..], &slot.values[..])
                && (copies(none), copies(one)) == (0, 1)
            {
                self.after[slot.first_bit] = *there;
                continue;
            }
            let mut exactly = vec![ALWAYS];
            counted.into_iter().for_each(|there| self.machine.count_one_more(&mut exactly, there));
            self.write_slot(
                slot,
                exactly.into_iter().zip(0_usize..).map(|(holds, count)| (holds, Some(count.into()))),
            );
        }
        Ok(())
    }

    /// The place that an item of a shrinking list came from. Any place for its value would be right.
    fn origin(
        &mut self,
        slots: &[(Value, Slot)],
        there: Condition,
        item: &Value,
        last: usize,
    ) -> Option<usize> {
        let places = || (last..slots.len()).chain(0..last).filter(|&place| slots[place].0 == *item);
        let mut was_there = |&place: &usize| {
            slots[place].1.bits().next().is_none_or(|bit| {
                let is_new = self.machine.diagrams.and(there, !self.before[bit]);
                !self.machine.can(is_new)
            })
        };

        let is_own = |&place: &usize| slots[place].1.bits().any(|bit| self.before[bit] == there);
        places().find(is_own).or_else(|| places().find(&mut was_there)).or_else(|| places().next())
    }
}
