//! Which values are positions, and how the arguments of a question name one.

use itertools::Itertools;

use super::Evaluator;
use crate::{Error, ErrorKind, FieldKind, Result, State, Value};

impl Evaluator<'_> {
    /// The state that a question's arguments name: by its fields, by a `start` line or as a sum, and then maybe a side.
    pub fn state(&mut self, arguments: &[Value]) -> Result<State> {
        let (values, turn) = match arguments {
            [values @ .., Value::Side(side)] => (values, side.index),
            values => (values, 0),
        };
        let written = Value::from_fields(values.iter().cloned());
        let position = match &written {
            Value::Sum(parts) => {
                Value::sum(parts.iter().map(|part| self.opening(part)).collect::<Result<Vec<_>>>()?)
            }
            part => self.opening(part)?,
        };
        match self.position(position.clone())? {
            Some(position) => Ok(State { position, turn }),
            None => Err(self.why_illegal(&position)),
        }
    }

    fn fits(&self, values: &[Value]) -> bool {
        let fields = &self.rules.fields;
        values.len() == fields.len() && fields.iter().zip(values).all(|(field, value)| field.kind.fits(value))
    }

    /// What one written part stands for.
    fn opening(&mut self, part: &Value) -> Result<Value> {
        let values = part.fields();
        if self.fits(values) {
            Ok(part.clone())
        } else if let Some(start) = self.rules.starts.get(&values.len()) {
            let note =
                || format!("{} does not fit the fields, so it went to this `start` line", part.brief());
            self.evaluate(start, values)
                .map_err(|error| if error.is_input() { error.with_note(note()) } else { error })
        } else if values.len() > 1 && values.iter().all(|value| self.fits(std::slice::from_ref(value))) {
            Ok(Value::sum(values.iter().cloned()))
        } else {
            let starts = self.rules.starts.iter().filter(|(count, _)| **count > 0);
            let starts = starts
                .map(|(&count, start)| format!(", or by `start {}`", start.locals[..count].join(", ")))
                .join("");
            let message = match values {
                [] => "no position was given, and the game has no line `start -> …`".into(),
                _ => format!("{} does not fit the fields", part.brief()),
            };
            Err(Error::input(message)
                .with_help(format!("a position is given as {}{starts}", self.rules.field_names())))
        }
    }

    /// The value as a position, sorted if `unordered`, or `None` if it is illegal. A value of the wrong kind is an error.
    pub fn position(&mut self, value: Value) -> Result<Option<Value>> {
        let Value::Sum(parts) = &value else { return self.part(value) };
        self.rules.allow_sums()?;
        let mut sorted = Vec::new();
        for part in parts.iter() {
            match self.part(part.clone())? {
                None => return Ok(None),
                Some(part) => sorted.extend(self.rules.unordered.then_some(part)),
            }
        }
        Ok(Some(if self.rules.unordered { Value::sum(sorted) } else { value }))
    }

    fn part(&mut self, mut part: Value) -> Result<Option<Value>> {
        let rules = self.rules;
        if !self.fits(part.fields()) {
            return Err(Error::input(format!(
                "{} does not fit the fields {}",
                part.brief(),
                rules.field_names()
            )));
        }
        if self.negative_field(&part).is_some() {
            return Ok(None);
        }
        if rules.unordered && !part.fields().is_sorted() {
            part = Value::tuple(part.fields().iter().cloned().sorted_unstable());
        }
        let Some(condition) = &rules.condition else { return Ok(Some(part)) };
        let holds =
            self.at(State::new(part.clone()), |this| this.in_frame([], |this| this.truth(&condition.expr)))?;
        Ok(holds.then_some(part))
    }

    /// The name of a field that should hold natural numbers and does not. The items of `pick` may be negative.
    fn negative_field(&self, part: &Value) -> Option<&str> {
        if !part.has_negative() || self.rules.pick.is_some() {
            return None;
        }
        let mut fields = self.rules.fields.iter().zip(part.fields());
        let (field, _) = fields.find(|(field, value)| {
            !matches!(field.kind, FieldKind::Int | FieldKind::IntList) && value.has_negative()
        })?;
        Some(&field.name)
    }

    fn why_illegal(&self, position: &Value) -> Error {
        let reason =
            match (position.parts().iter().find_map(|part| self.negative_field(part)), &self.rules.condition)
            {
                (Some(field), _) => format!("`{field}` cannot be negative"),
                _ if self.rules.pick.is_some() => {
                    "each item must be one that is offered, and held by one player only".into()
                }
                (_, Some(condition)) => format!("it fails `where {}`", condition.expr.span.text()),
                (None, None) => "it breaks the rules".into(),
            };
        Error::new(ErrorKind::NotAPosition, format!("{} is not a position: {reason}", position.brief()))
    }
}
