//! Strategy stealing: a move after which the opponent can do nothing that the mover could not have done at once.

use std::collections::BTreeMap;

use bouton_rules::{Connective, Evaluator, Question, Relation, Result, Rules, State, Value};
use itertools::Itertools;

use crate::document::{Document, Prose, prose};
use crate::playbook::fresh_name;
use crate::referee::Referee;
use crate::search::shells;
use crate::term::{Op, Term};

/// How many positions the opening move is tried on before the checker is asked.
const TRIALS: usize = 6;
const MOST_ROWS: usize = 8;

/// The positions one move away, each with its move's label.
type Options = BTreeMap<Value, Option<String>>;

/// Adds the argument if the claim says that some positions are won, and it applies to them.
pub fn write(document: &mut Document, rules: &Rules, claim: &Term, referee: &mut Referee) -> Result<bool> {
    let (premise, conclusion) = match claim.shape() {
        Some((Op::Logic(Connective::Implies), [premise, conclusion])) => (premise.clone(), conclusion),
        _ => (Term::TRUE, claim),
    };
    let Some((Op::Ask(Question::Wins), arguments)) = conclusion.shape() else { return Ok(false) };
    if !rules.sides.is_empty() || rules.is_scoring() || rules.has_again() || rules.pick.is_some() {
        return Ok(false);
    }
    let (names, mut evaluator) = (claim.names(), Evaluator::new(rules, referee.budget));
    let state = |values: Vec<i64>| {
        let numbers = arguments
            .iter()
            .map(|argument| argument.at(&names, &values).map(Value::from))
            .collect::<Option<Vec<_>>>()?;
        evaluator.state(&numbers).ok().filter(|_| premise.at(&names, &values) == Some(1))
    };
    let points = if names.is_empty() { vec![Vec::new()] } else { shells(names.len()).take(1000).collect() };
    let states = points.into_iter().filter_map(state).collect_vec();
    let Some(last) = states.get(TRIALS).or(states.last()) else { return Ok(false) };
    let options = |position: &Value| {
        let moves = Evaluator::new(rules, referee.budget).first_moves(
            &State::new(position.clone()),
            usize::MAX,
            true,
        )?;
        let first = moves.into_iter().unique_by(|choice| choice.to.position.clone());
        Result::<Options>::Ok(first.map(|choice| (choice.to.position, choice.label)).collect())
    };
    let own = options(&last.position)?;
    for (after, label) in &own {
        if !options(after)?.keys().all(|next| own.contains_key(next)) {
            continue;
        }
        let shift = |((argument, from), to): ((&Term, &Value), &Value)| {
            Some(argument + to.to_i64()?.checked_sub(from.to_i64()?)?)
        };
        let (before, left) = match names.is_empty() {
            true => (Term::of(&last.position), Term::of(after)),
            false if arguments.len() != rules.fields.len() => break,
            false => {
                let fields = arguments.iter().zip(last.position.fields()).zip(after.fields()).map(shift);
                (
                    Some(Term::tuple(arguments)),
                    fields.collect::<Option<Vec<_>>>().map(|fields| Term::tuple(&fields)),
                )
            }
        };
        let (Some(before), Some(left)) = (before, left) else { continue };
        if !referee
            .decides(&steps(rules, &before, &left, &names).map(|step| premise.clone().implies(step)))?
        {
            continue;
        }
        let opening = label
            .as_ref()
            .map_or(prose!["move to ", &left], |label| prose![label.as_str(), ", leaving ", &left]);
        let given = (premise != Term::TRUE).then(|| prose!["Suppose that ", &premise, ". "]);
        document.headed(
            "Proof, by strategy stealing",
            prose![
                given,
                "From ",
                &before,
                " the first player may ",
                opening,
                ". Every position that the opponent can reach from there, the first player \
             could have reached from ",
                &before,
                " in one move."
            ],
        );
        // The example is the first position at which the most moves, up to a table's length, can be seen.
        let mut example: Option<(Value, Value, Options)> = None;
        for state in states.iter().take(200) {
            let Some(left) = options(&state.position)?
                .into_iter()
                .find(|(_, own)| own == label && label.is_some())
                .map(|(left, _)| left)
            else {
                continue;
            };
            let replies = options(&left)?;
            if replies.len() > MOST_ROWS {
                break;
            } else if example.as_ref().map_or(0, |(.., best)| best.len()) < replies.len() {
                example = Some((state.position.clone(), left, replies));
            }
        }
        if let Some((from, left, replies)) = example {
            let direct = options(&from)?;
            let heading = [
                format!("from {}", rules.show(&left)),
                "leaves".into(),
                format!("the same from {}", rules.show(&from)),
            ];
            let row = |(to, label): (&Value, &Option<String>)| {
                [label.clone(), Some(rules.show(to)), direct.get(to).cloned().flatten()]
                    .map(Option::unwrap_or_default)
            };
            document.paragraph("For example:");
            document.table(
                [heading]
                    .into_iter()
                    .chain(replies.iter().rev().map(row))
                    .map(|row| row.map(Prose::from).into()),
            );
        }
        document.paragraph(prose![
            "There are no draws, so ", &left, " is either lost or won. If it is lost, moving there wins. If it is won, the opponent has a move from it to \
             a lost position, and the first player can go straight to that position and win. Either way ", &before, " is won, although the argument \
             does not say by which move. ∎"
        ]);
        return Ok(true);
    }
    Ok(false)
}

/// The move is legal, it adds no options, and it leaves neither a draw nor a game that the opponent has already won.
fn steps(rules: &Rules, before: &Term, left: &Term, names: &[Term]) -> [Term; 4] {
    let ask = |question, position: &Term| Term::raw(Op::Ask(question), [position.clone()]);
    let (own, next) = (ask(Question::Moves, before), ask(Question::Moves, left));
    let any_position = rules.fields.iter().fold(names.to_vec(), |taken, _| {
        [&taken[..], &[fresh_name(rules, &["m", "x", "y"], &taken)]].concat()
    });
    let to = Term::tuple(&any_position[names.len()..]);
    let is_subset = match names {
        [] => next.stated(Relation::AtMost, &own),
        _ => !to.stated(Relation::In, &next) | to.stated(Relation::In, &own),
    };
    let can_move = next.stated(Relation::NotEqual, Term::raw(Op::Set, []));
    [
        left.stated(Relation::In, own),
        is_subset,
        !ask(Question::Draws, left),
        ask(Question::Loses, left) | can_move,
    ]
}
