//! The endings and the moves of a state.

use std::fmt::Write;
use std::ops::ControlFlow;

use super::{Evaluator, Flow, GO_ON};
use crate::{Clause, Int, LabelPiece, Move, Outcome, Result, State, Value, limits};

impl Evaluator<'_> {
    /// The result for the player to move if a `reach` line ends the game here.
    pub fn ending(&mut self, state: &State) -> Result<Option<Outcome>> {
        let rules = self.rules;
        if rules.endings.is_empty() {
            return Ok(None);
        }
        self.at(state.clone(), |this| {
            for reach in &rules.endings {
                if this.in_frame([], |this| this.truth(&reach.condition.expr))? {
                    return Ok(Some(rules.outcome_at(reach.ending, state.turn)));
                }
            }
            Ok(None)
        })
    }

    /// Every legal choice of every `move` line, without labels. An ending has none.
    pub fn moves(&mut self, state: &State) -> Result<Vec<Move>> {
        self.first_moves(state, usize::MAX, false)
    }

    /// The first moves, up to `most` of them.
    pub fn first_moves(&mut self, state: &State, most: usize, labelled: bool) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.for_each_move(state, labelled, |choice| {
            moves.push(choice);
            if moves.len() < most { GO_ON } else { Ok(ControlFlow::Break(())) }
        })?;
        Ok(moves)
    }

    /// Some moves of one line, from a state that is neither a sum nor an ending. `clauses` stand in for the line's own,
    /// and `locals` has the values of the names that they do not bind.
    pub fn moves_of_line(
        &mut self,
        state: &State,
        line: usize,
        clauses: &[Clause],
        locals: &[Value],
        labelled: bool,
    ) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        let mut play = |this: &mut Self| {
            moves.extend(this.chosen_move(state, 0, line, labelled)?);
            GO_ON
        };
        self.within(locals, Some(state), |this| this.choices(clauses, &mut play).map(drop))?;
        Ok(moves)
    }

    /// Visits the moves, part by part and line by line. At a `reach` ending there are none, and it returns the result.
    pub fn for_each_move(
        &mut self,
        state: &State,
        labelled: bool,
        mut visit: impl FnMut(Move) -> Result<ControlFlow<()>>,
    ) -> Result<Option<Outcome>> {
        self.spend(state.position.weight())?;
        limits::with_stack(|| {
            if let Some(outcome) = self.ending(state)? {
                return Ok(Some(outcome));
            }
            // The visitor's errors are not about this position, so they go round what names it.
            let mut failure = None;
            let mut visit = |choice| {
                visit(choice).unwrap_or_else(|error| {
                    failure = Some(error);
                    ControlFlow::Break(())
                })
            };
            for (index, part) in state.position.parts().iter().enumerate() {
                let here = State { position: part.clone(), turn: state.turn };
                if self.at(here, |this| this.moves_of_part(state, index, labelled, &mut visit))?.is_break() {
                    break;
                }
            }
            failure.map_or(Ok(None), Err)
        })
    }

    fn moves_of_part(
        &mut self,
        state: &State,
        part: usize,
        labelled: bool,
        visit: &mut dyn FnMut(Move) -> ControlFlow<()>,
    ) -> Flow {
        for (index, line) in self.rules.moves.iter().enumerate() {
            let mut play = |this: &mut Self| {
                this.chosen_move(state, part, index, labelled)?.map_or(GO_ON, |choice| Ok(visit(choice)))
            };
            if self.in_frame([], |this| this.choices(&line.clauses, &mut play))?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        GO_ON
    }

    /// The move of a line whose names have their values, if it is legal.
    #[inline]
    fn chosen_move(
        &mut self,
        state: &State,
        part: usize,
        index: usize,
        labelled: bool,
    ) -> Result<Option<Move>> {
        let (rules, line) = (self.rules, &self.rules.moves[index]);
        let target = self.eval(&line.target)?;
        let Some(mut position) = self.position(target).map_err(|error| error.at(&line.target.span))? else {
            return Ok(None);
        };
        if let Value::Sum(parts) = &state.position {
            self.spend(parts.len())?;
            position = Value::sum(parts[..part].iter().chain(&parts[part + 1..]).cloned().chain([position]));
        }
        let mut to = State { position, turn: state.turn ^ u8::from(!rules.sides.is_empty()) };
        let points = line.points.as_ref().map_or(Ok(Int::ZERO), |points| self.int(points))?;
        let again =
            line.again.as_ref().map_or(Ok(false), |again| self.truth(again))? && self.ending(&to)?.is_none();
        if again {
            to.turn = state.turn;
        }
        let label = line.label.as_ref().filter(|_| labelled).map(|pieces| self.label(pieces)).transpose()?;
        Ok(Some(Move { to, points, again, line: index, part, label }))
    }

    fn label(&mut self, pieces: &[LabelPiece]) -> Result<String> {
        let mut label = String::new();
        for piece in pieces {
            match piece {
                LabelPiece::Text(text) => label.push_str(text),
                LabelPiece::Value(expr) => {
                    write!(label, "{}", self.eval(expr)?).expect("a string takes any text")
                }
            }
        }
        Ok(label)
    }
}
