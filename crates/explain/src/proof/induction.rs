//! The usual proof that a formula is right: the endings, no move keeps it, a reply restores it, and play ends.

use bouton_rules::{Outcome, Question, Relation, Result};
use itertools::Itertools;

use super::facts::Facts;
use super::{Argument, MACHINE, Part, Steps, set_name};
use crate::document::{Block, Document, Prose, prose};
use crate::goal::Goal;
use crate::referee::Referee;
use crate::search::{Breadth, condition};
use crate::statement::Formulas;
use crate::strategy::Strategy;
use crate::term::{Reader, Term};

/// Adds the proof, and returns how many of its steps are machine checks. It adds nothing if a step fails.
pub fn write(
    document: &mut Document,
    goal: &Goal,
    formulas: &Formulas,
    referee: &mut Referee,
) -> Result<Option<usize>> {
    let strategy = Strategy::find(goal, formulas, referee)?;
    let mut argument = Argument { goal, formulas, referee, facts: Facts::about(goal), machine_checks: 0 };
    let (Some(steps), Some(endings), Some(descent)) =
        (argument.steps(strategy.as_ref())?, argument.endings()?, argument.descent()?)
    else {
        return Ok(None);
    };
    let (position, formula, set) = (goal.book.position(), &goal.formula, set_name());
    let (opening, titles) = match &goal.value {
        None => (
            prose!["Let ", &set, " be the set of positions where ", formula, "."],
            ["No move stays in L", "From any other position some move enters L"],
        ),
        Some(_) => (
            prose![
                "Call ", formula.maths(), " the value of ", position, ". A Grundy value is by definition the least number that is not the Grundy value \
                 of a position one move away, so we show that the value has this property.",
                goal.rules.splits().then_some(" The value of several parts is the nim-sum of their values, by the Sprague–Grundy theorem.")
            ],
            ["No move keeps the value", "Each smaller value can be reached"],
        ),
    };
    document.headed("Proof", opening);
    document.blocks.extend(
        steps
            .preamble
            .into_iter()
            .map(|(heading, text)| Block::Paragraph { heading: heading.map(String::from), text }),
    );
    for (fact, number) in argument.facts.cited().zip(1..) {
        let reason = (!fact.reason.0.is_empty()).then(|| prose![" ", &fact.reason]);
        document.headed(
            &format!("Fact {number}"),
            prose!["If ", &fact.premise, ", then ", &fact.conclusion, ".", reason],
        );
    }
    document.headed("1. The endings", endings);
    steps.closure.write(document, &format!("2. {}", titles[0]));
    steps.replies.write(document, &format!("3. {}", titles[1]));
    document.headed("4. Play ends", descent);
    document.paragraph(match goal.value {
        Some(_) => prose!["By steps 2 and 3, the value is the least that no move reaches. By step 4 we may use induction, so it is the Grundy value. ∎"],
        None => prose![
            "So a player outside ", &set, " can move into it by step 3, the opponent must leave it again by step 2, and so on. By step 4 the game ends, \
             and by step 1 it is lost by the player who always faced ", &set, ". ∎"
        ],
    });
    Ok(Some(argument.machine_checks))
}

impl Part {
    fn write(self, document: &mut Document, heading: &str) {
        match self {
            Self::Cases(opening, cases) if cases.len() == 1 => {
                document.headed(heading, prose![opening, &cases[0]])
            }
            Self::Cases(opening, cases) => {
                document.headed(heading, opening);
                document.list(cases);
            }
            Self::Table(opening, rows) => {
                document.headed(heading, opening);
                document.table(rows);
            }
        }
    }
}

impl Argument<'_, '_> {
    fn steps(&mut self, strategy: Option<&Strategy>) -> Result<Option<Steps>> {
        if let Some(steps) = self.by_residues()? {
            return Ok(Some(steps));
        }
        if let Some(strategy) = strategy
            && let Some(steps) = self.by_pairs(strategy)?
        {
            return Ok(Some(steps));
        }
        let Some(closure) = self.closure()? else { return Ok(None) };
        let replies = match strategy.filter(|strategy| strategy.assuming == Term::TRUE) {
            Some(strategy) => self.replies(strategy)?,
            None => {
                // The theorem itself says so, and the checker verified just this to prove it.
                self.machine_checks += 1;
                (
                    prose![],
                    vec![prose! {
                        "Such a move always exists", MACHINE, ". No short rule for choosing it was found."
                    }],
                )
            }
        };
        Ok(Some(Steps { preamble: Vec::new(), closure: closure.into(), replies: replies.into() }))
    }

    /// Where the game is over, and that the formula gives the right result there.
    fn endings(&mut self) -> Result<Option<Prose>> {
        let (goal, set) = (self.goal, set_name());
        let (mut sentences, mut claims, mut going) = (Vec::new(), Vec::new(), goal.book.condition.clone());
        let mut add = |ending: Prose, given: Term, outcome: Outcome| {
            let (result, truth) = match outcome {
                _ if goal.value.is_some() => {
                    (prose!["There the value is 0, as it should be."], goal.formula.equals(0))
                }
                Outcome::Loses => (
                    prose!["There the player to move has lost, and the position is in ", &set, "."],
                    goal.formula.clone(),
                ),
                _ => (
                    prose!["There the player to move has won, and the position is outside ", &set, "."],
                    !goal.formula.clone(),
                ),
            };
            sentences.push(prose![ending, ". ", result]);
            claims.push(!given | truth);
        };
        for (index, (condition, outcome)) in goal.book.endings.iter().enumerate() {
            add(
                prose![
                    if index == 0 { "The game ends when " } else { "Failing that, it ends when " },
                    condition
                ],
                &going & condition,
                *outcome,
            );
            going = going & !condition.clone();
        }
        let (stuck, exactly) =
            (self.stuck()?, |stuck: &Term| going.clone().implies(goal.is_over().iff(stuck.clone())));
        match stuck {
            Some(stuck) if self.referee.verifies(&[exactly(&stuck)])? => {
                if stuck != Term::FALSE {
                    add(prose!["No move is left exactly when ", &stuck], &going & stuck, goal.rules.stuck());
                }
            }
            _ => add(prose!["Some positions have no move"], &going & goal.is_over(), goal.rules.stuck()),
        }
        Ok(self.referee.verifies(&claims)?.then(|| Prose::joined(sentences, " ")))
    }

    /// A guess at where there is no move, short of a `reach` ending.
    fn stuck(&self) -> Result<Option<Term>> {
        let (goal, budget) = (self.goal, self.referee.budget);
        let points = &self.formulas.samples[usize::from(goal.turn)].points;
        let (mut stuck, mut going) = (points.where_true(&goal.in_play()), points.where_true(&Term::FALSE));
        for index in stuck.ones() {
            going.set(index, goal.can_move(&points.row(index), budget)?);
        }
        stuck.difference_with(&going);
        if let Ok(only) = stuck.ones().exactly_one() {
            return Ok(Some(
                goal.book
                    .position()
                    .equals(Term::tuple(&points.row(only).into_iter().map(Term::from).collect_vec())),
            ));
        }
        condition(points, [&stuck, &going], &self.formulas.vocabulary, (Breadth::Familiar, 40), budget)
    }

    /// A quantity that every move lowers.
    fn descent(&mut self) -> Result<Option<Prose>> {
        let (goal, fields) = (self.goal, &self.goal.book.fields);
        let weighted = |weight: &dyn Fn(usize) -> usize| {
            fields
                .iter()
                .enumerate()
                .fold(Term::from(0), |sum, (index, field)| sum + field * weight(index) as i64)
        };
        let simple = [
            weighted(&|_| 1),
            fields[0].clone(),
            weighted(&|index| index + 1),
            weighted(&|index| fields.len() - index),
        ];
        let ranking = self
            .formulas
            .ranking
            .iter()
            .map(|text| Reader::claim(goal.rules, text))
            .collect::<Option<Vec<_>>>()
            .unwrap_or_default();
        for measure in simple.into_iter().chain(ranking.iter().take(1).cloned()).unique() {
            let falls = |line: &crate::playbook::Line| {
                let lower =
                    line.parts.iter().map(|part| measure.with(fields, part).stated(Relation::Less, &measure));
                !(goal.in_play() & goal.book.allows(line)) | (Term::all(lower) & measure.at_least(0))
            };
            if self.referee.verifies(&goal.book.lines.iter().map(falls).collect_vec())? {
                let lowers = if goal.rules.splits() {
                    "Every move replaces a part by parts with a smaller "
                } else {
                    "Every move lowers "
                };
                return Ok(Some(prose! {
                    lowers, measure.maths(),
                    ", and that cannot go on for ever among whole numbers that are not negative."
                }));
            }
        }
        let never_drawn = !goal.ask(Question::Draws);
        Ok((self.formulas.play_ends && self.referee.verifies(&[never_drawn])?).then(|| {
            self.machine_checks += 1;
            super::machine::descent(&self.formulas.ranking)
        }))
    }
}
