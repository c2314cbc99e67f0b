//! The argument for a set of residues in a game with a few fixed takes: two small tables.

use bouton_rules::{Operator, Relation, Result};
use itertools::Itertools;

use super::{Argument, Part, Steps, set_name};
use crate::document::{Prose, prose};
use crate::term::{Op, Term};

const MOST_TAKES: usize = 10;
const MOST_RESIDUES: i64 = 40;

impl Argument<'_, '_> {
    pub fn by_residues(&mut self) -> Result<Option<Steps>> {
        let (goal, book) = (self.goal, &self.goal.book);
        let ([n], Some((Op::Compare(Relation::In | Relation::NotIn), [residue, _]))) =
            (&book.fields[..], goal.formula.shape())
        else {
            return Ok(None);
        };
        let Some((Op::Arithmetic(Operator::Remainder), [_, Term::Number(modulus @ ..=MOST_RESIDUES)])) =
            residue.shape()
        else {
            return Ok(None);
        };
        let mut takes = Vec::new();
        for line in &book.lines {
            let Some(choices) =
                line.choices.iter().map(|(_, items)| items.numbers(MOST_TAKES)).collect::<Option<Vec<_>>>()
            else {
                return Ok(None);
            };
            for values in choices.into_iter().multi_cartesian_product().take(MOST_TAKES + 1) {
                let play = line.choosing(&values.into_iter().map(Term::from).collect_vec());
                match (n - &play.parts[0][0]).as_number() {
                    Some(take @ 1..) if play.condition == Term::TRUE => takes.push(take),
                    _ => return Ok(None),
                }
            }
        }
        let takes = takes.into_iter().sorted_unstable().dedup().collect_vec();
        let (inside, outside): (Vec<i64>, Vec<i64>) =
            (0..*modulus).partition(|r| goal.formula.at(&book.fields, &[*r]) == Some(1));
        // A take that does not exceed the residue is allowed at every position with that residue.
        let reply = |r: &i64| takes.iter().find(|take| inside.contains(&(r - *take))).copied();
        let by_take =
            outside.iter().copied().into_group_map_by(reply).into_iter().sorted_unstable().collect_vec();
        if takes.len() > MOST_TAKES || by_take.iter().any(|(take, _)| take.is_none()) {
            return Ok(None);
        }
        let after = |r: i64, take: i64| (r - take).rem_euclid(*modulus);
        let mut claims = book.lines.iter().map(|line| self.leaves(line)).collect_vec();
        let mut closure = vec![
            [residue.maths()].into_iter().chain(takes.iter().map(|take| (n - *take).maths())).collect_vec(),
        ];
        closure.extend(inside.iter().map(|r| {
            [*r].into_iter().chain(takes.iter().map(|take| after(*r, *take))).map(Prose::from).collect()
        }));
        let mut replies = vec![vec![residue.maths(), "take".into(), "new remainder".into()]];
        for (take, residues) in by_take.into_iter().filter_map(|(take, residues)| Some((take?, residues))) {
            let is_move = (n - take).stated(Relation::In, goal.ask(bouton_rules::Question::Moves));
            claims.push(
                residue
                    .among(residues.clone())
                    .implies(is_move & goal.formula.with(&book.fields, &[n - take])),
            );
            replies.push(vec![
                Prose::joined(residues.clone(), ", "),
                take.into(),
                Prose::joined(residues.iter().map(|r| r - take), ", "),
            ]);
        }
        let listed = Prose::series(inside, "or");
        let closure = Part::Table(
            prose! {
                "The table gives the remainder after each move from ", set_name(), ". None of them is ",
                listed, "."
            },
            closure,
        );
        let replies = Part::Table(
            prose! {
                "Each other remainder has a take that is no larger, and so is allowed, and that leads into ",
                set_name(), "."
            },
            replies,
        );
        Ok(self.referee.verifies(&claims)?.then_some(Steps { preamble: Vec::new(), closure, replies }))
    }
}
