//! Positions and endings.
//!
//! A state's *coordinates* are the side to move, 0 without `sides`, and then the fields of each of its parts.

use std::sync::Arc;

use bouton_rules::{Clause, Expr, Field, FieldKind, Node, Outcome, Rules, State, Value};

use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Interval, Kind, Label, Op, Reg, Shape, Test, Var};

/// Play on a fixed number of parts, each with numbers for fields.
#[derive(Clone)]
pub struct Game {
    pub rules: Arc<Rules>,
    pub parts: usize,
}

impl Game {
    pub fn suits(rules: &Rules) -> bool {
        !rules.fields.is_empty() && rules.fields.iter().all(|field| field.kind.is_number())
    }

    /// The values that each coordinate can have.
    pub fn domain(&self) -> Vec<Interval> {
        let fields = &self.rules.fields;
        Self::domain_of(&self.rules, fields.iter().cycle().take(self.parts * fields.len()))
    }

    /// The values of the side to move, and of these numeric fields.
    pub fn domain_of<'f>(rules: &Rules, fields: impl IntoIterator<Item = &'f Field>) -> Vec<Interval> {
        let values =
            |field: &Field| if field.kind == FieldKind::Int { Interval::ALL } else { Interval::NATURAL };
        let turn = Interval::new(0, i64::from(!rules.sides.is_empty()));
        std::iter::once(turn).chain(fields.into_iter().map(values)).collect()
    }

    /// `None` if a field does not fit a word.
    pub fn coordinates(state: &State) -> Option<Vec<i64>> {
        let fields = state.position.parts().iter().flat_map(Value::fields).map(Value::to_i64);
        std::iter::once(Some(state.turn.into())).chain(fields).collect()
    }

    pub fn state(rules: &Rules, coordinates: &[i64]) -> State {
        let part = |fields: &[i64]| Value::from_fields(fields.iter().map(|&field| field.into()));
        State {
            position: Value::sum(coordinates[1..].chunks(rules.fields.len()).map(part)),
            turn: coordinates[0] as u8,
        }
    }
}

/// The largest number in the rules, or the size of their largest collection.
pub fn largest_number(rules: &Rules) -> u64 {
    let lines =
        rules.moves.iter().flat_map(|line| line.clauses.iter().map(Clause::expr).chain([&line.target]));
    let bodies = rules.endings.iter().map(|reach| &reach.condition).chain(&rules.condition);
    let bodies = bodies.chain(rules.functions.iter().map(|function| &function.body)).map(|body| &body.expr);
    let written = lines.chain(bodies).flat_map(Expr::descendants).filter_map(|expr| match &expr.node {
        Node::Const(value) => Some(value),
        _ => None,
    });
    let size = |value: &Value| value.to_i64().map_or(value.weight() as u64, i64::unsigned_abs);
    written.chain(rules.params.iter().map(|param| &param.value)).map(size).max().unwrap_or(0)
}

impl<'a> Lowering<'a> {
    pub(super) fn at<T>(&mut self, fields: &[Reg], turn: Reg, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.here.replace([fields, &[turn]].concat());
        let result = self.in_frame(Vec::new(), work);
        self.here = outer;
        result
    }

    pub(super) fn branch_if_negative(&mut self, coordinates: &[Reg], illegal: Label) {
        let fields = coordinates[1..].iter().zip(self.rules.fields.iter().cycle());
        for (value, _) in fields.filter(|(_, field)| field.kind == FieldKind::Natural) {
            self.code.branch(*value, Test::Less, 0, illegal);
        }
    }

    /// Jumps unless the coordinates, which are sorted if `unordered`, are a state.
    pub fn branch_if_illegal(&mut self, coordinates: &[Reg], illegal: Label) -> Lowered {
        let (rules, first_side) = (self.rules, self.code.constant(0));
        self.branch_if_negative(coordinates, illegal);
        for part in coordinates[1..].chunks(rules.fields.len()) {
            if let Some(condition) = &rules.condition {
                self.at(part, first_side, |this| this.jump_if(&condition.expr, false, illegal))?;
            }
        }
        Ok(())
    }

    /// Jumps unless the coordinates are a state in the one form in which states are written.
    pub fn branch_if_not_a_state(&mut self, coordinates: &[Reg], label: Label) -> Lowered {
        let fields = self.rules.fields.len();
        for group in coordinates[1..].chunks(if fields == 1 { usize::MAX } else { fields }) {
            for pair in group.windows(2).filter(|_| self.rules.unordered || fields == 1) {
                self.code.branch(pair[1], Test::Less, pair[0], label);
            }
        }
        self.branch_if_illegal(coordinates, label)
    }

    /// Where a `reach` line ends the game, runs `ended` with the lead for each side to move. It must jump.
    pub fn endings(
        &mut self,
        coordinates: &[Reg],
        mut ended: impl FnMut(&mut Self, [i64; 2]) -> Lowered,
    ) -> Lowered {
        let rules = self.rules;
        for reach in &rules.endings {
            let next = self.code.label();
            self.at(&coordinates[1..], coordinates[0], |this| {
                this.jump_if(&reach.condition.expr, false, next)
            })?;
            ended(
                self,
                [0, 1].map(|turn| rules.outcome_at(reach.ending, turn) as i64 - Outcome::Draws as i64),
            )?;
            self.code.mark(next);
        }
        Ok(())
    }

    /// Where a `reach` line ends the game, sets `result` to a function of the outcome's lead, and jumps.
    pub fn ended(
        &mut self,
        coordinates: &[Reg],
        result: Var,
        label: Label,
        of_lead: impl Fn(i64) -> i64,
    ) -> Lowered {
        self.endings(coordinates, |this, leads| {
            let is_first = this.code.condition(coordinates[0], Test::Equal, 0);
            let value = this.code.select(is_first, of_lead(leads[0]), of_lead(leads[1]));
            this.code.set(result, value);
            this.code.jump(label);
            Ok(())
        })
    }

    /// Jumps where a `reach` line ends the game.
    pub fn branch_if_ended(&mut self, coordinates: &[Reg], label: Label) -> Lowered {
        self.endings(coordinates, |this, _| {
            this.code.jump(label);
            Ok(())
        })
    }

    /// The fields of one part, sorted if `unordered`.
    pub(super) fn fields(&mut self, part: Term) -> Lowered<Vec<Reg>> {
        let (count, number) = (self.rules.fields.len(), Shape::Int(Interval::ALL));
        let shape = if count == 1 { number } else { Shape::Fixed(Kind::Tuple, vec![number; count]) };
        let mut fields = self.coerced(part, &shape)?.words();
        if self.rules.unordered {
            // Signs are checked before sorting, which matters only if the fields differ in kind.
            if self.rules.fields.iter().any(|field| field.kind != self.rules.fields[0].kind) {
                return Err(Unsupported);
            }
            self.sort(&mut fields);
        }
        Ok(fields)
    }

    pub(super) fn sort(&mut self, numbers: &mut [Reg]) {
        for next in 1..numbers.len() {
            for place in (0..next).rev() {
                let (a, b) = (numbers[place], numbers[place + 1]);
                (numbers[place], numbers[place + 1]) =
                    (self.code.op(a, Op::Min, b), self.code.op(a, Op::Max, b));
            }
        }
    }

    /// Visits the parts of a sum. Any other term is its own only part.
    pub(super) fn each_part(
        &mut self,
        term: Term,
        visit: &mut dyn FnMut(&mut Self, Term) -> Lowered,
    ) -> Lowered {
        match term {
            Term::Boxed(_) => self.each_member(term, true, visit),
            _ if term.kind() == Some(Kind::Sum) => {
                self.each_member(term, true, &mut |this, part| this.each_part(part, visit))
            }
            _ => visit(self, term),
        }
    }

    /// Visits the coordinates of each part of a sum, in a game without `sides`.
    pub fn each_state(&mut self, sum: Term, visit: &mut dyn FnMut(&mut Self, &[Reg]) -> Lowered) -> Lowered {
        self.each_part(sum, &mut |this, part| {
            let coordinates = [vec![this.code.constant(0)], this.fields(part)?].concat();
            visit(this, &coordinates)
        })
    }
}
