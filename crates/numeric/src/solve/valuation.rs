//! The code that values one state from its options: the definitions of the measures, for the machine.
//!
//! A cell that is not blank belongs to a legal state, so legality is tested only when a look in the table fails.
//! An outcome is settled by the first losing option. Any other value needs all the options.

use bouton_rules::MoveLine;
use bouton_solve::Measure;

use super::form::{Form, LOSES, WINS};
use super::runs;
use super::tally::Tally;
use crate::grid::View;
use crate::lower::{Choice, Lowered, Lowering, Player, Run, Target, Unsupported};
use crate::machine::{Interval, Label, Op, Reg, Service, Test, Var};

/// The client's answer for a state whose code it does not know.
pub const MISSING: i64 = i64::MAX;

struct Valuation<'v> {
    form: Form,
    view: Option<&'v View<'v>>,
    tally: Tally,
    /// Present under misère: whether there is a legal move.
    moved: Option<Var>,
    /// Present if what the table lacks is asked of the client: whether that lacked something too.
    missing: Option<Var>,
}

/// The code of a state. It fails if that cannot be told, and jumps to `too_wide` if it does not fit the form.
/// If it `asks`, the options that are not in the table go to the client.
pub fn value(
    lowering: &mut Lowering,
    form: Form,
    coordinates: &[Reg],
    view: Option<&View>,
    asks: bool,
    too_wide: Label,
) -> Lowered<Reg> {
    let (result, done) = (lowering.code.var(), lowering.code.label());
    lowering.ended(coordinates, result, done, |lead| form.ended(lead))?;
    let (misere, code) = (lowering.rules.misere, &mut lowering.code);
    let (tally, moved, missing) =
        (Tally::new(code, form), misere.then(|| code.var_from(0)), asks.then(|| code.var_from(0)));
    lowering.moves(coordinates, &mut Valuation { form, view, tally, moved, missing })?;
    let code = &mut lowering.code;
    if let Some(missing) = missing {
        let missing = code.get(missing, Interval::BIT);
        code.require(missing, Test::Equal, 0);
    }
    let mut value = tally.finish(code);
    if let Some(moved) = moved {
        let moved = code.get(moved, Interval::BIT);
        let stuck = code.condition(moved, Test::Equal, 0);
        value = code.select(stuck, if form.measure == Measure::Grundy { 1 } else { form.ended(1) }, value);
    }
    code.branch_outside(value, form.codes, too_wide);
    code.set(result, value);
    code.jump(done);
    code.mark(tally.won);
    code.set(result, WINS);
    code.mark(done);
    Ok(code.get(result, form.codes))
}

impl Valuation<'_> {
    /// The code of an option. Jumps to `next` if it is illegal, or unknown, or `ignorable` and won.
    fn fetch(
        &mut self,
        lowering: &mut Lowering,
        coordinates: &[Reg],
        ignorable: bool,
        next: Label,
    ) -> Lowered<Reg> {
        let (option, found) = (lowering.code.var(), lowering.code.label());
        if let Some(view) = self.view {
            let (absent, code) = (lowering.code.cold_label(), &mut lowering.code);
            let place = view.place(code, coordinates, absent);
            let cell = view.cell(code, place);
            if ignorable {
                code.branch(cell, Test::Equal, WINS, next);
            }
            code.branch(cell, Test::Equal, view.grid.blank(), absent);
            code.set(option, cell);
            code.jump(found);
            code.mark(absent);
        }
        lowering.branch_if_illegal(coordinates, next)?;
        lowering.ended(coordinates, option, found, |lead| self.form.ended(lead))?;
        let code = &mut lowering.code;
        if let Some(missing) = self.missing {
            let answer = code.serve(Service::Client(0), coordinates, &[Interval::ALL])[0];
            code.set(option, answer);
            code.branch(answer, Test::NotEqual, MISSING, found);
            code.set(missing, 1);
            code.jump(next);
        } else {
            code.fail();
        }
        code.mark(found);
        Ok(code.get(option, self.form.codes))
    }
}

impl Player for Valuation<'_> {
    fn choose(&mut self, lowering: &mut Lowering, Choice { line, target, again, next }: Choice) -> Lowered {
        let measure = self.form.measure;
        let option = match target {
            Target::Single(coordinates) => {
                let ignorable = measure == Measure::Outcome && self.moved.is_none() && line.again.is_none();
                self.fetch(lowering, &coordinates, ignorable, next)?
            }
            Target::Parts(_) if measure != Measure::Grundy => return Err(Unsupported),
            Target::Parts(sum) => {
                let nimber = lowering.code.var_from(0);
                lowering.each_state(sum, &mut |this, part| {
                    let part = self.fetch(this, part, false, next)?;
                    this.code.update(nimber, Op::Xor, part);
                    Ok(())
                })?;
                lowering.code.get(nimber, self.form.codes.apply(Op::Xor, self.form.codes).0)
            }
        };
        let (points, code) = (lowering.points(line)?, &mut lowering.code);
        let again = code.condition(again, Test::NotEqual, 0);
        // After a move that gives another, the option's result is the mover's own, so it is turned round.
        let turned = match measure {
            _ if line.again.is_none() => option,
            Measure::Outcome => code.op(LOSES + WINS, Op::Subtract, option),
            Measure::Depth => {
                let (draws, swapped) = (code.condition(option, Test::Equal, 0), code.op(option, Op::Xor, -1));
                code.select(draws, 0, swapped)
            }
            _ => code.op(0, Op::Subtract, option),
        };
        let option = code.select(again, turned, option);
        let option =
            if measure == Measure::Score { code.checked(points, Op::Subtract, option) } else { option };
        self.moved.into_iter().for_each(|moved| code.set(moved, 1));
        self.tally.take(code, option);
        Ok(())
    }

    fn takes_runs(&self) -> bool {
        self.form.measure != Measure::Score
    }

    fn run(&mut self, lowering: &mut Lowering, line: &MoveLine, run: Run) -> Lowered {
        let code = &mut lowering.code;
        let (singly, done) = (code.label(), code.label());
        if let Some(view) = self.view {
            runs::take(code, view, self.tally, &run, singly);
            // Were a target not legal, its cell would be blank and the choices would be taken singly.
            self.moved.into_iter().for_each(|moved| code.set(moved, 1));
            code.jump(done);
        }
        code.mark(singly);
        let (zero, seeks_a_win) =
            (code.constant(0), self.form.measure == Measure::Outcome && self.missing.is_some());
        lowering.counting(zero, run.steps, false, &mut |this, mut number| {
            let code = &mut this.code;
            if seeks_a_win {
                // A search sees only the first few of a huge run, and the moves that win tend to lie at an end.
                let (half, parity) = (code.op(number, Op::Halve, 1), code.op(number, Op::And, 1));
                let (is_even, back) =
                    (code.condition(parity, Test::Equal, 0), code.op(run.steps, Op::Subtract, half));
                number = code.select(is_even, half, back);
            }
            let (target, next) = (Target::Single(run.target(code, number)), code.label());
            self.choose(this, Choice { line, target, again: zero, next })?;
            this.code.mark(next);
            Ok(())
        })?;
        lowering.code.mark(done);
        Ok(())
    }
}
