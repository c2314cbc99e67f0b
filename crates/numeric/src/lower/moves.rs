//! The moves of a state, one by one or a whole loop at a time.

use bouton_rules::MoveLine;
use itertools::izip;

use super::choices::Manner;
use super::{Lowered, Lowering, Term, Unsupported};
use crate::machine::{Builder, Interval, Kind, Label, Op, Reg, Test};

/// One choice of one `move` line, which may yet prove illegal.
pub struct Choice<'l> {
    pub line: &'l MoveLine,
    pub target: Target,
    /// 1 if the mover moves again.
    pub again: Reg,
    /// Where control goes on with the next choice.
    pub next: Label,
}

pub enum Target {
    /// Coordinates, which may be negative or fail `where`.
    Single(Vec<Reg>),
    /// A sum, whose parts are all legal.
    Parts(Term),
}

/// Choices of one line whose targets lie evenly spaced on a line. They may yet prove illegal, and never give another
/// move.
pub struct Run {
    pub first: Vec<Reg>,
    /// They hold for every target.
    pub bounds: Vec<Interval>,
    /// The difference between one target's coordinates and the next's.
    pub step: Vec<Reg>,
    /// One less than the number of choices.
    pub steps: Reg,
}

impl Run {
    /// The coordinates of a target, by its number.
    pub fn target(&self, code: &mut Builder, number: Reg) -> Vec<Reg> {
        izip!(&self.first, &self.bounds, &self.step)
            .map(|(&first, &bounds, &step)| code.drifted((first, bounds), step, number))
            .collect()
    }
}

/// The code that receives a state's moves. It may be handed the same option more than once.
pub trait Player {
    fn choose(&mut self, lowering: &mut Lowering, choice: Choice) -> Lowered;

    /// Whether it takes a [`Run`] at once.
    fn takes_runs(&self) -> bool {
        false
    }

    fn run(&mut self, _lowering: &mut Lowering, _line: &MoveLine, _run: Run) -> Lowered {
        Err(Unsupported)
    }
}

impl Lowering<'_> {
    /// Hands every choice of every line to the player, at a state that is not an ending.
    pub fn moves(&mut self, coordinates: &[Reg], player: &mut dyn Player) -> Lowered {
        let (rules, fields) = (self.rules, self.rules.fields.len());
        for start in (1..coordinates.len()).step_by(fields) {
            for line in &rules.moves {
                let mut mover = Mover { line, coordinates, start, player: &mut *player };
                self.at(&coordinates[start..start + fields], coordinates[0], |this| mover.play_line(this))?;
            }
        }
        Ok(())
    }

    /// The points of a legal choice.
    pub fn points(&mut self, line: &MoveLine) -> Lowered<Reg> {
        let zero = self.code.constant(0);
        line.points.as_ref().map_or(Ok(zero), |points| self.int(points))
    }
}

/// One line, played in the part whose fields begin at `start`.
struct Mover<'m> {
    line: &'m MoveLine,
    coordinates: &'m [Reg],
    start: usize,
    player: &'m mut dyn Player,
}

impl Mover<'_> {
    fn play_line(&mut self, lowering: &mut Lowering) -> Lowered {
        let line = self.line;
        let may_run = self.player.takes_runs() && line.points.is_none() && line.again.is_none();
        let manner = if may_run { Manner::Stretched } else { Manner::Any };
        lowering.choices(&line.clauses, manner, &mut |this| self.play(this))
    }

    /// Hands over the choices of a stretch, the first of which has this target.
    fn run(&mut self, lowering: &mut Lowering, first: Vec<Reg>, next: Label) -> Lowered {
        lowering.branch_if_negative(&first, next);
        // Where the condition on positions is linear too, a run has no illegal target.
        let legal = lowering.attempt(|this| {
            this.branch_if_illegal(&first, next)?;
            if this.code.is_drift_broken() { Err(Unsupported) } else { Ok(()) }
        });
        if lowering.code.is_drift_whole() {
            legal?;
        }
        let (bounds, step): (_, Vec<Reg>) =
            first.iter().map(|&reg| (lowering.code.bounds(reg), lowering.code.slope(reg))).unzip();
        lowering.for_the_stretch(|this, steps| {
            if step.iter().all(|&step| this.code.known(step) == Some(0)) {
                let (target, again) = (Target::Single(first), this.code.constant(0));
                return self.player.choose(this, Choice { line: self.line, target, again, next });
            }
            self.player.run(this, self.line, Run { first, bounds, step, steps })
        })
    }

    /// The coordinates after the part has become `part` and the turn has passed.
    fn placed(&self, lowering: &mut Lowering, part: Term) -> Lowered<Vec<Reg>> {
        let (fields, mut target) = (lowering.fields(part)?, self.coordinates.to_vec());
        target[0] = lowering.code.op(target[0], Op::Xor, i64::from(!lowering.rules.sides.is_empty()));
        target[self.start..][..fields.len()].copy_from_slice(&fields);
        if fields.len() == 1 {
            lowering.sort(&mut target[1..]);
        }
        Ok(target)
    }

    fn play(&mut self, lowering: &mut Lowering) -> Lowered {
        let (line, rules) = (self.line, lowering.rules);
        // A player that takes no runs may itself be going through states a stretch at a time.
        let takes_runs = self.player.takes_runs();
        let is_run = |this: &Lowering| takes_runs && this.code.is_drifting();
        lowering.for_branches(&line.target, &mut |this, target| {
            let term = this.attempt(|this| this.copies(target)).or_else(|_| this.value(target))?;
            let (next, mut again) = (this.code.label(), this.code.constant(0));
            let target =
                if term.kind() == Some(Kind::Sum) || (matches!(term, Term::Boxed(_)) && rules.splits()) {
                    if !rules.obeys_sprague_grundy() {
                        return Err(Unsupported);
                    }
                    this.each_state(term.clone(), &mut |this, part| this.branch_if_illegal(part, next))?;
                    Target::Parts(term)
                } else {
                    let mut target = self.placed(this, term)?;
                    if let Some(condition) = &line.again {
                        this.branch_if_illegal(&target, next)?;
                        let moves_again = this.truth_of(|this, no| {
                            this.jump_if(condition, false, no)?;
                            this.branch_if_ended(&target, no)
                        });
                        again = moves_again?.words()[0];
                        let stays = this.code.condition(again, Test::NotEqual, 0);
                        target[0] = this.code.select(stays, self.coordinates[0], target[0]);
                    }
                    Target::Single(target)
                };
            match target {
                _ if !this.code.is_reachable() => {}
                Target::Single(first) if is_run(this) => self.run(this, first, next)?,
                _ if is_run(this) => return Err(Unsupported),
                target => self.player.choose(this, Choice { line, target, again, next })?,
            }
            this.code.mark(next);
            Ok(())
        })
    }
}
