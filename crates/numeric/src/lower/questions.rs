//! Questions in a fold: a look in a table, or else a call to the client, whose tag is the measure's place in
//! [`Measure::ALL`] and which takes the coordinates of a state. A short list is spread out in them, and is the
//! only kind of state that may not be legal.

use std::sync::Arc;

use bouton_rules::{Expr, Field, Question};
use bouton_solve::{Measure, Table};

use super::{Game, Lowered, Lowering, Term, Unsupported};
use crate::grid::{Grid, bounds_of, hull};
use crate::lists::Spreading;
use crate::machine::{Interval, Kind, Op, Reg, Service, Test};

/// The tables that the code may read, and what it asks, for each measure.
#[derive(Clone, Default)]
pub struct Questions(pub [Asked; 4]);

#[derive(Clone, Default)]
pub struct Asked {
    pub table: Option<Arc<Table>>,
    /// Bounds on the coordinates that are asked about.
    pub bounds: Option<Vec<Interval>>,
    /// At most how many times it is asked where no condition thins the items out.
    pub times: f64,
}

impl Lowering<'_> {
    pub(super) fn ask(&mut self, question: Question, arguments: &[Expr]) -> Lowered<Term> {
        let rules = self.rules;
        if !Game::suits(rules) && Spreading::of(rules).is_none() {
            return Err(Unsupported);
        }
        let mut arguments = self.values(arguments)?;
        let side = arguments.pop_if(|last| matches!(last, Term::Side(_)));
        let turn = side.map_or_else(|| self.code.constant(0), |side| side.words()[0]);
        let written =
            <[Term; 1]>::try_from(arguments).map_or_else(|all| Term::Fixed(Kind::Tuple, all), |[only]| only);
        let is_written_sum = written.kind() == Some(Kind::Sum);
        let position = if is_written_sum { written } else { self.opening(written)? };
        let is_sum = position.kind() == Some(Kind::Sum);
        if is_sum && !rules.obeys_sprague_grundy() {
            return Err(Unsupported);
        }
        let measure = match question {
            Question::Wins | Question::Loses | Question::Draws if is_sum => Measure::Grundy,
            Question::Wins | Question::Loses | Question::Draws if !rules.is_scoring() => Measure::Outcome,
            Question::Wins | Question::Loses | Question::Draws | Question::Score if rules.is_scoring() => {
                Measure::Score
            }
            Question::Grundy if rules.allow_grundy().is_ok() => Measure::Grundy,
            Question::Depth if !is_sum && !rules.is_scoring() => Measure::Depth,
            Question::IsPosition if !is_sum && Game::suits(rules) => {
                let coordinates = [vec![turn], self.fields(position)?].concat();
                return self.truth_of(|this, no| this.branch_if_illegal(&coordinates, no));
            }
            _ => return Err(Unsupported),
        };
        let value = if is_sum {
            self.nimber_of_sum(position, turn, is_written_sum)?
        } else {
            self.measured(measure, position, turn)?
        };
        Ok(match (question, measure) {
            (Question::Wins, _) => Term::Bool(self.code.flag(0, Test::Less, value)),
            (Question::Draws, Measure::Grundy) => Term::Bool(self.code.constant(0)),
            (Question::Loses, Measure::Grundy) | (Question::Draws, _) => {
                Term::Bool(self.code.flag(value, Test::Equal, 0))
            }
            (Question::Loses, _) => Term::Bool(self.code.flag(value, Test::Less, 0)),
            _ => Term::Int(value),
        })
    }

    /// What one written part stands for.
    fn opening(&mut self, part: Term) -> Lowered<Term> {
        let part = self.spread(part);
        let values = match &part {
            Term::Fixed(Kind::Tuple, values) if values.len() != 1 => values.clone(),
            Term::Int(_) => vec![part.clone()],
            // It is taken for a position, and the code fails if it is not one.
            Term::Boxed(_) => return Ok(part),
            _ if part.kind() == Some(Kind::Tuple) => return Err(Unsupported),
            _ => vec![part.clone()],
        };
        let numbers = values.iter().all(|value| matches!(value, Term::Int(_) | Term::Boxed(_)));
        let fits = |(field, value): (&Field, &Term)| match value {
            Term::Boxed(_) => true,
            Term::Int(_) => field.kind.is_number(),
            _ => !field.kind.is_number() && value.kind() == Some(Kind::List),
        };
        if values.len() == self.rules.fields.len() && self.rules.fields.iter().zip(&values).all(fits) {
            Ok(part)
        } else if let Some(start) = self.rules.starts.get(&values.len()) {
            self.in_frame(values, |this| this.value(&start.expr))
        } else if numbers && values.len() > 1 && self.rules.fields.len() == 1 {
            values
                .into_iter()
                .map(|value| self.as_int(value).map(Term::Int))
                .collect::<Lowered<_>>()
                .map(|parts| Term::Fixed(Kind::Sum, parts))
        } else {
            Err(Unsupported)
        }
    }

    /// The parts are `written` ones, which may go to a `start` line, or else positions as they stand.
    fn nimber_of_sum(&mut self, sum: Term, turn: Reg, written: bool) -> Lowered<Reg> {
        let nimber = self.code.var_from(0);
        self.each_part(sum, &mut |this, part| {
            let part = if written { this.opening(part)? } else { part };
            let value = this.measured(Measure::Grundy, part, turn)?;
            this.code.update(nimber, Op::Xor, value);
            Ok(())
        })?;
        Ok(self.code.get(nimber, Interval::NATURAL))
    }

    /// The numbers that stand for a position with a list, whose length must be known.
    fn spread_fields(&mut self, part: Term, spreading: Spreading) -> Lowered<Vec<Reg>> {
        let fields = match self.spread(part) {
            Term::Fixed(Kind::Tuple, fields) if fields.len() > 1 => fields,
            only => vec![only],
        };
        match fields.get(spreading.list).filter(|_| fields.len() == self.rules.fields.len()) {
            Some(Term::Fixed(Kind::List, items)) => {
                let numbers = spreading.arranged(&fields, items).ok_or(Unsupported)?;
                numbers.into_iter().map(|number| self.as_int(number)).collect()
            }
            _ => Err(Unsupported),
        }
    }

    fn measured(&mut self, measure: Measure, part: Term, turn: Reg) -> Lowered<Reg> {
        let spreading = Spreading::of(self.rules);
        let fields = match spreading {
            Some(spreading) => self.spread_fields(part, spreading)?,
            None => self.fields(part)?,
        };
        let coordinates = [vec![turn], fields].concat();
        let tag = Measure::ALL.iter().position(|other| *other == measure).unwrap_or_default();
        let bounds = match measure {
            Measure::Outcome => Interval::new(-1, 1),
            Measure::Score => Interval::ALL,
            Measure::Grundy | Measure::Depth => Interval::NATURAL,
        };
        let Asked { table, bounds: earlier, .. } = self.questions.as_ref().ok_or(Unsupported)?.0[tag].clone();
        let mut boxes = earlier.into_iter().chain(table.iter().map(|table| bounds_of(&table.region)));
        if boxes.any(|bounds| bounds.len() != coordinates.len()) {
            return Err(Unsupported);
        }
        let reached: Vec<Interval> = coordinates.iter().map(|&reg| self.code.bounds(reg)).collect();
        if let Some(Questions(questions)) = self.questions.as_mut().filter(|_| self.code.is_reachable()) {
            let asked = &mut questions[tag];
            asked.bounds =
                Some(asked.bounds.as_ref().map_or(reached.clone(), |before| hull(before, &reached)));
            asked.times += if self.repeats.filtered { 0.0 } else { self.repeats.runs };
        }
        let (value, done) = (self.code.var(), self.code.label());
        if let Some(table) = table {
            let absent = self.code.cold_label();
            let cell = Grid::of(&table).read(&mut self.code, measure, &coordinates, absent);
            self.code.set(value, cell);
            self.code.jump(done);
            self.code.mark(absent);
        }
        if spreading.is_none() {
            self.branch_if_illegal(&coordinates, self.code.failure)?;
        }
        let answer = self.code.serve(Service::Client(tag), &coordinates, &[bounds])[0];
        self.code.set(value, answer);
        self.code.mark(done);
        Ok(self.code.get(value, bounds))
    }
}
