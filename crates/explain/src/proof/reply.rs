//! The winning reply, case by case: why it is allowed, why it works, and why some case always applies.

use bouton_rules::{Relation, Result};

use super::{Argument, MACHINE, set_name};
use crate::document::{Prose, prose};
use crate::goal::NimSum;
use crate::strategy::{Case, Strategy};
use crate::term::{Op, Term};

impl Argument<'_, '_> {
    /// A sentence to go before the cases, and the cases.
    pub fn replies(&mut self, strategy: &Strategy) -> Result<(Prose, Vec<Prose>)> {
        let goal = self.goal;
        self.referee.verifies(&strategy.claims(goal))?;
        if let Some(sum) = goal.written_nim_sum()
            && let Some(argument) = self.by_leading_digit(&sum, strategy)?
        {
            return Ok(argument);
        }
        let mut cases = Vec::new();
        for case in &strategy.cases {
            cases.push(self.reply(case, strategy.cases.len() == 1)?);
        }
        let opening = match &goal.value {
            Some(value) => prose!["Let ", value.stated(Relation::Less, &goal.formula), ". "],
            None => prose!["Outside ", set_name(), ", ", goal.is_open(), ". "],
        };
        let can_be_over = goal.rules.misere || !goal.book.endings.is_empty();
        let mut opening = opening.then(can_be_over.then_some("Suppose that the game is not over. "));
        if cases.len() > 1 {
            let covered = Term::any(strategy.cases.iter().map(Case::applies));
            let citation = self.facts.citation(
                &(goal.to_play() & goal.is_open()).implies(covered),
                goal,
                self.referee,
            )?;
            self.machine_checks += usize::from(citation.is_none());
            opening =
                prose![opening, "Then one of these cases applies", citation.unwrap_or(MACHINE.into()), ":"];
        }
        Ok((opening, cases))
    }

    pub fn case_opening(&self, case: &Case, is_only: bool) -> Prose {
        let instruction = match case.play.label(Term::maths) {
            Some(label) => prose![label, ", leaving ", case.play.target()],
            None => prose!["move to ", case.play.target()],
        };
        match case.applies() {
            Term::Apply(Op::Exists, parts) if is_only => prose! {
                "Choose ", &parts[0], " so that ", parts[0].within(&parts[1]) & &parts[2], ". Then ",
                instruction
            },
            _ if is_only => instruction.capitalised(),
            Term::Truth(_) => prose!["Otherwise, ", instruction],
            when => prose!["If ", when, ", ", instruction],
        }
    }

    fn reply(&mut self, case: &Case, is_only: bool) -> Result<Prose> {
        let goal = self.goal;
        let range = case.witness.as_ref().map(|(name, range)| name.within(range));
        let given = goal.to_play() & goal.is_open() & Term::all(range) & &case.when;
        let is_news =
            |part: &Term| is_only || !case.when.conjuncts().iter().any(|known| known.says_the_same_as(part));
        let legality = Term::all(case.play.condition.conjuncts().into_iter().filter(is_news));
        let legality = (legality != Term::TRUE).then(|| prose![" This is allowed, since ", legality, "."]);
        let lands = goal.lands(&case.play);
        let citation = self.facts.citation(
            &(&given & goal.book.allows(&case.play)).implies(lands.clone()),
            goal,
            self.referee,
        )?;
        self.machine_checks += usize::from(citation.is_none());
        // Of several ways to be in the set, a case may always give the same one.
        let mut reason = Vec::new();
        for part in lands.conjuncts() {
            let mut sufficient = None;
            for alternative in part.disjuncts().into_iter().filter(|alternative| *alternative != part) {
                let claim = (&given & goal.book.allows(&case.play)).implies(alternative.clone());
                if sufficient.is_none() && self.referee.verifies(&[claim])? {
                    sufficient = Some(alternative);
                }
            }
            reason.push(sufficient.unwrap_or(part));
        }
        let result = match (&goal.value, Term::all(reason)) {
            (Some(value), _) if goal.after(&case.play) == *value => prose![" The value there is ", value],
            (Some(value), _) => prose![" The value there is ", goal.after(&case.play), ", which is ", value],
            (None, reason) if reason == Term::TRUE || !is_only && reason == case.when => {
                prose![" The new position is in ", set_name()]
            }
            (None, reason) => prose![" The new position is in ", set_name(), ", because ", reason],
        };
        Ok(prose! {
            self.case_opening(case, is_only), ".", legality, result, citation.unwrap_or(MACHINE.into()), "."
        })
    }

    /// Bouton's argument: some heap has the leading digit of what is wrong with the nim-sum.
    fn by_leading_digit(&mut self, sum: &NimSum, strategy: &Strategy) -> Result<Option<(Prose, Vec<Prose>)>> {
        let goal = self.goal;
        let mut cases = Vec::new();
        for case in &strategy.cases {
            let Some(index) =
                (0..sum.heaps.len()).find(|index| sum.lowers(*index, goal.value.as_ref()) == case.when)
            else {
                return Ok(None);
            };
            let (heap, balance) = (&sum.heaps[index], sum.balance(index, goal.value.as_ref()));
            let after = heap.with(&goal.book.fields, &case.play.parts[0]);
            let given = goal.in_play() & &case.when;
            if !self.referee.verifies(&[given.implies(after.stated(Relation::Equal, &balance))])? {
                return Ok(None);
            }
            let is_shown = case.play.parts[0].contains(&balance);
            cases.push(prose! {
                self.case_opening(case, false),
                (!is_shown).then(|| prose![". This lowers ", heap, " to ", balance]), "."
            });
        }
        if cases.len() != sum.heaps.len() {
            return Ok(None);
        }
        let (total, s) =
            (Term::xor(sum.heaps.iter().cloned().chain(goal.value.clone())), goal.fresh(&["s"], &[]));
        let x = goal.fresh(&["x"], std::slice::from_ref(&s));
        let lowered = Term::xor([x.clone(), s.clone()]);
        let opening = match &goal.value {
            Some(value) => prose! {
                "Let ", value.stated(Relation::Less, &goal.formula), ", and put ",
                s.stated(Relation::Equal, total), ". The leading binary digit of ", &s,
                " is the highest place at which ", value, " and ", &goal.formula,
                " differ. There the larger has a 1, so one of its terms ", &x, " has a 1 too, and then ",
                lowered.stated(Relation::Less, &x), ". Lowering that term to ", lowered,
                " makes the nim-sum ", value, ":"
            },
            None if sum.is_misere => prose![
                "If two or more terms are above 1, then ",
                s.stated(Relation::Equal, total),
                " is not 0. Some term ",
                &x,
                " has a 1 at the leading binary digit of ",
                &s,
                ", and lowering it to ",
                lowered,
                " makes the nim-sum 0 and leaves a term above 1. \
                 If just one term is above 1, lower it to 0 or 1 so as to leave an odd number of 1s. If none is, remove a 1. In symbols:"
            ],
            None => prose! {
                "Outside ", set_name(), ", ", s.stated(Relation::Equal, total),
                " is not 0. An odd number of its terms have a 1 at the leading binary digit of ", &s, ". If ",
                &x, " is one of them, then ", lowered.stated(Relation::Less, &x), ", and lowering it to ",
                lowered, ", the nim-sum of the others, makes the whole nim-sum 0:"
            },
        };
        Ok(Some((opening, cases)))
    }
}
