//! An automaton for a reader: as a table of its states, and as a drawing for Graphviz.

use bouton_automata::Automaton;
use bouton_budget::Budget;
use bouton_logic::Measure;
use bouton_rules::{Result, Rules};
use itertools::Itertools;

use crate::document::Prose;
use crate::statement::Formulas;

/// More states, or more transitions from one, do not make a small diagram.
const MOST_STATES: usize = 40;
const MOST_TRANSITIONS: usize = 16;

/// Whether a state accepts, and its arrows with the letters on each.
type State = (bool, Vec<(usize, String)>);

/// The first state is the start.
fn arrows(automaton: &Automaton, budget: &Budget) -> Result<Vec<State>> {
    let separator = if automaton.numeration().radix() > 10 { "." } else { "" };
    let states = crate::states::states(automaton, budget)?.into_iter().map(|state| {
        let by_target = state
            .transitions
            .into_iter()
            .map(|(letter, to)| (to, letter.iter().join(separator)))
            .into_group_map();
        (
            state.accepting,
            by_target.into_iter().sorted_unstable().map(|(to, letters)| (to, letters.join(","))).collect(),
        )
    });
    Ok(states.collect())
}

/// A line for each state, unless there are too many.
fn table(automaton: &Automaton, budget: &Budget) -> Result<Option<String>> {
    let letters = (automaton.numeration().radix() as usize).saturating_pow(automaton.arity() as u32);
    if automaton.states() > MOST_STATES || letters > 16 * MOST_TRANSITIONS {
        return Ok(None);
    }
    let name = |state: usize| format!("s{state}");
    let line = |(state, (accepting, arrows)): (usize, &State)| {
        let arrows = arrows.iter().map(|(to, letters)| format!("{letters} → {}", name(*to))).join("   ");
        format!("{}{:<4} {arrows}", if *accepting { '*' } else { ' ' }, name(state)).trim_end().to_string()
    };
    let arrows = arrows(automaton, budget)?;
    let is_small = arrows.iter().all(|(_, arrows)| {
        arrows.iter().map(|(_, letters)| letters.split(',').count()).sum::<usize>() <= MOST_TRANSITIONS
    });
    Ok(is_small.then(|| arrows.iter().enumerate().map(line).join("\n")))
}

/// A solution's automaton if it is small: how to follow it, and its table.
pub fn of(formulas: &Formulas, rules: &Rules, budget: &Budget) -> Result<Option<(String, String)>> {
    let Some(automaton) = &formulas.automaton else { return Ok(None) };
    let mut names = rules.fields.iter().map(|field| field.name.clone()).collect_vec();
    names.extend(rules.sides.first().map(|first| format!("the turn (0 for {first}, or else 1)")));
    let accepted = match (formulas.measure, formulas.base) {
        (Measure::Outcome, _) => "The player to move loses".into(),
        (Measure::Grundy, None) => "The Grundy value is g".into(),
        (Measure::Grundy, Some(base)) => format!("The Grundy value is the logarithm of g to base {base}"),
        (Measure::Score, _) => "The score is g/2 for an even g, and -(g + 1)/2 for an odd one,".to_string(),
        (Measure::Depth, _) => "The depth is g/2, rounded down,".into(),
    };
    names.extend((formulas.measure != Measure::Outcome).then(|| "a number g".into()));
    let weights = automaton.numeration().weights().take(6).join(", ");
    let system = match automaton.numeration().as_base() {
        Some(base) => format!("base {base}"),
        None => format!(
            "the {} system (place values {weights}, …, the largest taken first)",
            automaton.numeration()
        ),
    };
    let digits = if names.len() == 1 { "a digit at a time" } else { "a digit of each at a time" };
    let legend = format!(
        "Write {}{} in {system}. Start at s0 and read from the left, {digits}. {accepted} exactly when no arrow is missing and the last state has a star.",
        Prose::series(names, "and"),
        if rules.unordered { ", in ascending order," } else { "" },
    );
    let draws = if formulas.has_draws() { " Of the other positions, some are drawn." } else { "" };
    Ok(table(automaton, budget)?.map(|table| (legend + draws, table)))
}

/// The automaton in Graphviz's DOT language.
pub fn dot(automaton: &Automaton, names: &[String], budget: &Budget) -> Result<String> {
    let caption =
        format!("digits of {} in {}, most significant first", names.join(", "), automaton.numeration());
    let mut lines = vec![
        format!("label=\"{}\"", caption.replace(['"', '\\'], "")),
        "rankdir=LR".into(),
        "start [shape=point]".into(),
    ];
    for (state, (accepting, arrows)) in arrows(automaton, budget)?.into_iter().enumerate() {
        lines.extend((state == 0).then(|| "start -> s0".into()));
        lines.push(format!("s{state} [shape={}]", if accepting { "doublecircle" } else { "circle" }));
        lines.extend(
            arrows.into_iter().map(|(to, letters)| format!("s{state} -> s{to} [label=\"{letters}\"]")),
        );
    }
    Ok(format!("digraph solution {{\n{}}}\n", lines.iter().map(|line| format!("  {line};\n")).join("")))
}
