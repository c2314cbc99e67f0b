//! A measure of every position of a family, as formulas.

use bouton_automata::{Formula, Linear, Var};
use bouton_rules::Outcome;

use crate::Measure;

/// Formulas over a family's tracks, `Var(0)` and on. In a graph, the variable after them is the value.
#[derive(Clone, Debug, PartialEq)]
pub enum Valuation {
    /// The player to move loses where `loses` holds, else draws where `draws` does, and else wins.
    Outcome { loses: Formula, draws: Formula },
    /// With a base, the graph holds that base to the power of the value, which suits values that count digits.
    Grundy { graph: Formula, base: Option<u32> },
    /// The graph holds the score [`folded`](crate::folded).
    Score { graph: Formula },
    /// The graph holds twice the depth, plus 1 if the player to move wins.
    Depth { graph: Formula },
}

/// A formula over `Var(0)` and on, said of other terms. It has that meaning only where they are natural.
pub fn at<'a>(formula: &Formula, terms: impl IntoIterator<Item = &'a Linear>) -> Formula {
    formula.substitute(&(0..).map(Var).zip(terms.into_iter().cloned()).collect())
}

impl Valuation {
    /// The values that a graph holds. Outcomes are 0 lost, 1 won and 2 drawn.
    pub fn of_graph(measure: Measure, graph: Formula, value: Var) -> Self {
        let has = |code: u32| graph.substitute(&[(value, code.into())].into());
        match measure {
            Measure::Outcome => Self::Outcome { loses: has(0), draws: has(2) },
            Measure::Grundy => Self::Grundy { graph, base: None },
            Measure::Score => Self::Score { graph },
            Measure::Depth => Self::Depth { graph },
        }
    }

    pub fn measure(&self) -> Measure {
        match self {
            Self::Outcome { .. } => Measure::Outcome,
            Self::Grundy { .. } => Measure::Grundy,
            Self::Score { .. } => Measure::Score,
            Self::Depth { .. } => Measure::Depth,
        }
    }

    /// The lost positions, or else the graph.
    pub fn formula(&self) -> &Formula {
        let (Self::Outcome { loses: formula, .. }
        | Self::Grundy { graph: formula, .. }
        | Self::Score { graph: formula }
        | Self::Depth { graph: formula }) = self;
        formula
    }

    /// That the position with these natural tracks has this outcome.
    pub fn has_outcome(&self, outcome: Outcome, tracks: &[Linear]) -> Formula {
        let has_value = |graph, value: Linear| at(graph, tracks.iter().chain([&value]));
        let half = Var(tracks.iter().flat_map(Linear::vars).map(|var| var.0 + 1).max().unwrap_or(0));
        let (loses, draws) = match self {
            Self::Outcome { loses, draws } => (at(loses, tracks), at(draws, tracks)),
            Self::Grundy { graph, base } => {
                (has_value(graph, u32::from(base.is_some()).into()), Formula::FALSE)
            }
            Self::Score { graph } => {
                (Formula::exists([half], has_value(graph, half * 2 + 1)), has_value(graph, 0.into()))
            }
            Self::Depth { graph } => (Formula::exists([half], has_value(graph, half * 2)), Formula::FALSE),
        };
        match outcome {
            Outcome::Loses => loses,
            Outcome::Draws => !loses & draws,
            Outcome::Wins => !loses & !draws,
        }
    }
}
