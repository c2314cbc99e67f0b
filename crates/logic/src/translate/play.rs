//! Which values are positions, and their endings and moves.

use bouton_automata::{Compare, Formula, Linear};
use bouton_rules::{FieldKind, LabelPiece, MoveLine, Outcome, Result, Rules};
use itertools::Itertools;

use super::{Translator, Visit};
use crate::branch::{Branch, Fresh};
use crate::family::{is_signed, widths};
use crate::model::MOST_TRACKS;
use crate::number::{Number, naturals, sorted};
use crate::symbol::{Frame, Symbol, beyond};
use crate::{Part, Place, Step, Term};

/// The values of a part's fields.
pub(super) fn fields_of<'a>(rules: &Rules, part: &Part, fresh: &mut Fresh) -> Vec<Symbol<'a>> {
    let mut tracks = part.tracks.iter();
    let field = |(kind, width)| {
        let number =
            |track: &Linear| if is_signed(kind) { Number::unfolded(track, fresh) } else { track.into() };
        let items = tracks.by_ref().take(width).map(number).map(Symbol::Number).collect();
        match kind {
            FieldKind::Natural | FieldKind::Int => Symbol::from_fields(items),
            FieldKind::List | FieldKind::IntList => Symbol::List(items),
            FieldKind::Set => Symbol::set_of(items),
        }
    };
    widths(rules, &part.lengths).map(field).collect()
}

fn ascending(terms: &[Linear], gap: u32) -> Formula {
    Formula::all(terms.iter().tuple_windows().map(|(low, high)| (low + gap).at_most(high)))
}

impl<'a> Translator<'a> {
    fn frame_at(&mut self, part: &Part, turn: u8) -> Frame<'a> {
        Frame { locals: Vec::new(), fields: fields_of(self.rules, part, &mut self.fresh), turn }
    }

    /// That tracks, of any natural numbers, are a position as the evaluator writes it.
    pub fn is_written_position(&mut self, part: &Part) -> Result<Formula> {
        let mut in_order = if self.rules.unordered { ascending(&part.tracks, 0) } else { Formula::TRUE };
        let mut start = 0;
        for (kind, width) in widths(self.rules, &part.lengths) {
            if self.rules.unordered && kind != FieldKind::Natural {
                return beyond("unordered fields that are not natural numbers");
            } else if kind == FieldKind::Set {
                in_order = in_order & ascending(&part.tracks[start..start + width], 1);
            }
            start += width;
        }
        let allowed = self.given(&in_order, |this| this.meets_condition(part))?;
        Ok(in_order & allowed.unwrap_or(Formula::FALSE))
    }

    fn meets_condition(&mut self, part: &Part) -> Result<Formula> {
        let Some(condition) = &self.rules.condition else { return Ok(Formula::TRUE) };
        let frame = self.frame_at(part, 0);
        self.truth(&condition.expr, &frame)
    }

    /// The parts of a value, in branches that apply where it is a position. At most one choice of one does.
    /// Its sets are expected to be as large as those of `like`, or else as they are written.
    pub(super) fn position(
        &mut self,
        value: Symbol<'a>,
        like: Option<&Part>,
    ) -> Result<Vec<Branch<Vec<Part>>>> {
        if let Symbol::Either(condition, sides) = value {
            return self.through(Branch::either(condition, *sides), |this, side| this.position(side, like));
        }
        if matches!(value, Symbol::Sum(_)) && self.rules.allow_sums().is_err() {
            return beyond("a sum in this game");
        }
        let mut all = Branch::always(Vec::new());
        for part in value.into_parts() {
            let part = self.part(part, like)?;
            all = all.then(part.with([all.item.clone(), vec![part.item.clone()]].concat()));
        }
        Ok(vec![all])
    }

    fn part(&mut self, value: Symbol<'a>, like: Option<&Part>) -> Result<Branch<Part>> {
        let (rules, values) = (self.rules, value.into_fields());
        if values.len() != rules.fields.len() || rules.pick.is_some() {
            return beyond("a value that does not fit the fields");
        }
        let (mut numbers, mut lengths) = (Vec::new(), Vec::new());
        for (field, value) in rules.fields.iter().zip(values) {
            let items = match (field.kind, value.opened()?) {
                (kind, _) if rules.unordered && kind != FieldKind::Natural => {
                    return beyond("unordered fields that are not natural numbers");
                }
                (FieldKind::Natural | FieldKind::Int, number) => vec![number.number()?],
                (FieldKind::List | FieldKind::IntList, Symbol::List(items)) => {
                    items.into_iter().map(Symbol::number).try_collect()?
                }
                (FieldKind::Set, Symbol::Set(members)) => {
                    let size = like.map_or(members.len(), |like| like.lengths[lengths.len()]);
                    self.ascending_members(members, size)?
                }
                _ => return beyond("a list or set of no fixed size"),
            };
            lengths.extend((!field.kind.is_number()).then_some(items.len()));
            numbers.extend(
                items.into_iter().map(|item| if is_signed(field.kind) { item.folded() } else { item }),
            );
        }
        if numbers.len() > MOST_TRACKS {
            return beyond("a position of so many numbers");
        }
        let mut named = naturals(&numbers, &mut self.fresh);
        if rules.unordered {
            named = named.then(sorted(&named.item, &mut self.fresh));
        }
        let part = named.with(Part { lengths, tracks: named.item.clone() });
        let allowed = self.within(&part, |this| this.meets_condition(&part.item))?;
        Ok(part.and(&allowed))
    }

    /// The members of a set that should have `size` of them. They have no values where one is negative.
    fn ascending_members(&mut self, members: Vec<(Formula, Symbol<'a>)>, size: usize) -> Result<Vec<Number>> {
        if !(1..=MOST_TRACKS).contains(&size) {
            return beyond("a set of this size");
        }
        let members = members.into_iter().map(|(guard, item)| Ok(Branch::when(guard, item.number()?)));
        let members = members.collect::<Result<Vec<_>>>()?;
        let some_member = |test: &dyn Fn(&Number) -> Formula| crate::branch::some(&members, test);
        let bound = (0..size).map(|_| self.fresh.var()).collect_vec();
        let terms = bound.iter().map(Linear::from).collect_vec();
        let are_members = terms.iter().map(|term| some_member(&|member| member.equals(&term.into())));
        let one_is_left =
            some_member(&|member| !Formula::any(terms.iter().map(|term| member.equals(&term.into()))));
        let named = Branch {
            bound,
            guard: ascending(&terms, 1) & Formula::all(are_members) & !one_is_left,
            item: (),
        };
        self.doubt(!some_member(&Number::is_negative) & !named.some(Formula::TRUE));
        Ok(terms.into_iter().map(|term| Number::from_iter([named.with(term)])).collect())
    }

    fn turns(&self, place: &Place) -> Vec<Branch<u8>> {
        let turns = 0..self.rules.sides.len().max(1) as u8;
        turns.map(|turn| Branch::when((&place.turn).equals(u32::from(turn)), turn)).collect()
    }

    /// Where a `reach` line ends the game, with the result for the player to move.
    pub fn endings(&mut self, place: &Place) -> Result<Vec<Branch<Outcome>>> {
        let (rules, [part]) = (self.rules, &place.parts[..]) else { return Ok(Vec::new()) };
        self.through(self.turns(place), |this, turn| {
            let frame = this.frame_at(part, turn);
            let (mut endings, mut goes_on) = (Vec::new(), Formula::TRUE);
            for reach in &rules.endings {
                // Each line repeats the denials of all before it.
                this.spend(endings.len() / 8)?;
                let reached = this.given(&goes_on, |this| this.truth(&reach.condition.expr, &frame))?;
                let reached = reached.unwrap_or(Formula::FALSE);
                endings.push(Branch::when(
                    goes_on.clone() & reached.clone(),
                    rules.outcome_at(reach.ending, turn),
                ));
                goes_on = goes_on & !reached;
            }
            Ok(endings)
        })
    }

    fn has_ended(&mut self, place: &Place) -> Result<Formula> {
        Ok(Formula::any(self.endings(place)?.into_iter().map(|ending| ending.guard)))
    }

    /// The legal moves. With `labelled`, they also hold what their labels show.
    pub fn steps(&mut self, from: &Place, visit: Visit, labelled: bool) -> Result<Vec<Branch<Step>>> {
        let (rules, playing) = (self.rules, !self.has_ended(from)?);
        let turns = self.turns(from).into_iter().map(|turn| turn.and(&playing));
        self.through(turns.collect_vec(), |this, turn| {
            let mut steps = Vec::new();
            for (part, (line, rule)) in
                (0..from.parts.len()).cartesian_product(rules.moves.iter().enumerate())
            {
                let frame = this.frame_at(&from.parts[part], turn);
                steps.extend(this.choices(&rule.clauses, &frame, visit, &mut |this, frame| {
                    let target = this.value(&rule.target, &frame)?;
                    let targets = this.position(target, Some(&from.parts[part]))?;
                    this.through(targets, |this, left| {
                        let parts = [&from.parts[..part], &left, &from.parts[part + 1..]].concat();
                        let to =
                            Place { parts, turn: u32::from(turn ^ u8::from(!rules.sides.is_empty())).into() };
                        let step = Step { line, part, to, points: 0.into(), again: false, label: Vec::new() };
                        this.completed(step, rule, &frame, labelled)
                    })
                })?);
            }
            Ok(steps)
        })
    }

    /// A legal move with its points, its label and who moves next.
    fn completed(
        &mut self,
        step: Step,
        rule: &'a MoveLine,
        frame: &Frame<'a>,
        labelled: bool,
    ) -> Result<Vec<Branch<Step>>> {
        let points = rule.points.as_ref().map_or(Ok(0.into()), |points| self.number(points, frame))?;
        let asked = rule.again.as_ref().map_or(Ok(Formula::FALSE), |again| self.truth(again, frame))?;
        let again = self
            .given(&asked, |this| this.has_ended(&step.to))?
            .map_or(Formula::FALSE, |ended| asked & !ended);
        let mut shown = vec![points.into(), Symbol::Truth(again)];
        for piece in rule.label.iter().flatten().filter(|_| labelled) {
            if let LabelPiece::Value(expr) = piece {
                shown.push(self.value(expr, frame)?);
            }
        }
        let complete = |case: &Branch<Term>| {
            let Term::List(terms) = &case.item else { unreachable!("a list stays one") };
            let [Term::Number(points), again, label @ ..] = &terms[..] else {
                unreachable!("as listed above")
            };
            let again = *again == Term::Fixed(bouton_rules::Value::Bool(true));
            let turn = if again { u32::from(frame.turn).into() } else { step.to.turn.clone() };
            let to = Place { turn, ..step.to.clone() };
            case.with(Step { to, points: points.clone(), again, label: label.to_vec(), ..step })
        };
        Ok(Symbol::List(shown).terms()?.iter().map(complete).collect())
    }
}
