//! A solution in a few lines: its formula, a strategy, and what else a player would want to know.

use std::fmt;

use bouton_budget::Budget;
use bouton_check::Proved;
use bouton_logic::Measure;
use bouton_prove::Prover;
use bouton_rules::{Result, Rules};
use serde::Serialize;

use crate::diagram;
use crate::disguise::Disguise;
use crate::document::{Prose, filled};
use crate::goal::Goal;
use crate::referee::Referee;
use crate::replies::{DEFAULT_RULES, Replies};
use crate::statement::Formulas;
use crate::strategy::Strategy;

/// Everything here has been verified by the checker.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reading {
    /// The solution as a claim with a short formula.
    #[serde(skip)]
    pub statement: Option<Proved>,
    /// The same for the positions that the game's `start` line names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_statement: Option<String>,
    /// That the game is Nim, and what its heaps are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disguise: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strategies: Vec<Advice>,
    /// Where there is no formula: the first lost positions, or the first values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<String>,
    /// Where there is no formula: the automaton, or the terms of a numeration, with how to follow it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagram: Option<String>,
}

/// How to play.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    /// What for, such as "To win".
    pub purpose: String,
    /// One case a line, of which any that applies will do. A line may be indented under the one that it follows.
    pub cases: Vec<String>,
}

impl Reading {
    /// Reads the prover's solution of a measure. Whatever is not found within the budget is left out.
    pub fn of_solution(prover: &mut Prover, measure: Measure, budget: &Budget) -> Self {
        let mut reading = Self::default();
        // The solution stands proved whatever happens here, so an error only ends the reading early.
        let _ = reading.fill(measure, &mut Referee::new(prover, budget));
        reading
    }

    /// How each player never loses, if the game is small and its start is a draw.
    pub fn of_start(rules: &Rules, budget: &Budget) -> Self {
        let trees = Replies::find(rules, budget).ok().flatten().into_iter().flat_map(|replies| {
            let symmetry = if replies.symmetries > 1 {
                format!(", up to the {} symmetries", replies.symmetries)
            } else {
                String::new()
            };
            let advice = |(player, tree): (&str, String)| Advice {
                purpose: format!("Never to lose as the {player} player{symmetry}"),
                cases: tree
                    .lines()
                    .map(String::from)
                    .chain([format!("elsewhere: {DEFAULT_RULES}")])
                    .collect(),
            };
            ["first", "second"].into_iter().zip(replies.trees).map(advice).collect::<Vec<_>>()
        });
        Self { strategies: trees.collect(), ..Self::default() }
    }

    fn fill(&mut self, measure: Measure, referee: &mut Referee) -> Result<()> {
        let (rules, Some(formulas)) = (referee.rules.clone(), Formulas::find(measure, referee)?) else {
            return Ok(());
        };
        self.statement = formulas.statement.as_ref().map(|statement| statement.proved.clone());
        if self.statement.is_none() {
            self.first = first_values(&formulas, &rules);
            self.diagram = diagram::of(&formulas, &rules, referee.budget)?
                .map(|(legend, table)| format!("{}\n{}", filled(&legend), textwrap::indent(&table, "  ")))
                .or(formulas.known.as_ref().map(|known| filled(&known.statement.to_string())));
        }
        self.start_statement = formulas.for_start(referee)?.map(|statement| statement.claim.to_string());
        for turn in (0..formulas.terms().len() as u8).filter(|_| measure != Measure::Score) {
            let Some(goal) = Goal::new(&rules, formulas.terms(), turn) else { continue };
            self.disguise =
                Disguise::find(&goal, referee)?.map(|nim| nim.sentence(|heap| Prose::code(heap)).to_string());
            let purpose = match (&goal.value, rules.sides.get(usize::from(turn))) {
                (Some(value), _) => format!("To reach a smaller value {value}"),
                (None, Some(side)) => format!("To win as {side}"),
                (None, None) => "To win".into(),
            };
            self.strategies.extend(
                Strategy::find(&goal, &formulas, referee)?
                    .map(|strategy| Advice { purpose, cases: strategy.lines(&goal) }),
            );
        }
        Ok(())
    }
}

/// A sentence with the first lost positions, or the first values.
pub(crate) fn first_values(formulas: &Formulas, rules: &Rules) -> Option<String> {
    let (what, count) = match formulas.measure {
        Measure::Outcome => ("lost positions", if rules.fields.len() == 1 { 12 } else { 8 }),
        _ => ("values", if rules.fields.len() == 1 { 20 } else { 9 }),
    };
    let (first, side) = (
        formulas.first(rules, count),
        rules.sides.first().map_or(String::new(), |side| format!(" for {side}")),
    );
    (first.len() > 1).then(|| format!("The first {what}{side} are {}.", first.join(", ")))
}

/// Each line starts with a line break, to follow the theorem.
impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let start = self.start_statement.as_ref().map(|statement| format!("From the start: {statement}"));
        [&start, &self.disguise, &self.first, &self.diagram]
            .into_iter()
            .flatten()
            .try_for_each(|line| write!(f, "\n{line}"))?;
        self.strategies.iter().try_for_each(|Advice { purpose, cases }| match &cases[..] {
            [only] => write!(f, "\n{purpose}: {only}"),
            _ => write!(f, "\n{purpose}:\n  {}", cases.join("\n  ")),
        })
    }
}
