//! The numerations that are worth trying for a game.

use bouton_automata::Numeration;
use bouton_logic::{Model, needed_numeration};
use bouton_rules::{Clause, Node, Rules};
use itertools::Itertools;

/// The largest constant in the rules that suggests a numeration.
const LARGEST_HINT: u64 = 16;

/// The one numeration in which the rules can be expressed, if they need one.
pub(crate) fn needed_by(model: &Model) -> Option<Numeration> {
    needed_numeration(&model.conditions())
}

/// Those that most solved games use.
pub(crate) fn common() -> Vec<Numeration> {
    vec![Numeration::binary(), Numeration::zeckendorf()]
}

/// Those that the rules' small constants suggest, and other small ones.
pub(crate) fn rare(rules: &Rules) -> Vec<Numeration> {
    let moves =
        rules.moves.iter().flat_map(|line| line.clauses.iter().map(Clause::expr).chain([&line.target]));
    let exprs = moves
        .chain(rules.functions.iter().map(|function| &function.body.expr))
        .flat_map(|expr| expr.descendants());
    let constants = exprs.filter_map(|expr| match &expr.node {
        Node::Const(value) => value.to_u64(),
        Node::Param(param) => rules.params[*param].value.to_u64(),
        _ => None,
    });
    let constants =
        constants.filter(|constant| (2..=LARGEST_HINT).contains(constant)).map(|constant| constant as i32);
    let suggested = constants
        .sorted_unstable()
        .dedup()
        .take(4)
        .flat_map(|c| [vec![c], vec![c, 1], vec![c + 1], vec![c + 1, 1]]);
    let small: [&[i32]; 9] =
        [&[2, 1], &[1, 1, 1], &[3], &[3, 1], &[4, -1], &[1, 0, 1], &[1, 0, 0, 1], &[2, 2], &[3, -1]];
    let recurrences = small.into_iter().map(<[i32]>::to_vec).chain(suggested);
    // A power of a base defines the same sets as the base does.
    let distinct = recurrences
        .filter(|recurrence| !matches!(recurrence[..], [2 | 4 | 8 | 9 | 16] | [4, 1] | [11, 1]))
        .unique();
    distinct.filter_map(|recurrence| Numeration::with_recurrence(&recurrence).ok()).collect()
}
