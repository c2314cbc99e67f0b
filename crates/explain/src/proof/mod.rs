//! Proofs as a textbook would write them, in which each step is a claim that the checker has verified.
//!
//! An argument is written only after its claims have passed. Where no short argument passes, the text says that
//! the step is a machine check.

mod beatty;
mod breaking;
mod closure;
mod facts;
mod induction;
mod machine;
mod reply;
mod residues;
mod setting;
mod stealing;
mod sums;
mod takes;
mod theorem;
mod totals;
mod window;

use bouton_budget::Budget;
use bouton_logic::Measure;
use bouton_prove::Prover;
use bouton_rules::{Question, Result, Rules};
use itertools::Itertools;

use self::facts::Facts;
pub use self::takes::KnownTheorem;
use self::window::Window;
use crate::Subject;
use crate::disguise::Disguise;
use crate::document::{Document, Prose, prose};
use crate::goal::Goal;
use crate::referee::Referee;
use crate::statement::Formulas;
use crate::term::{Op, Reader, Term};

/// Marks a step for which there is no argument short enough to print.
const MACHINE: &str = " (a machine check, too large to print)";

/// The steps of an induction as they are being put together.
struct Argument<'a, 'b> {
    goal: &'a Goal<'a>,
    formulas: &'a Formulas,
    referee: &'a mut Referee<'b>,
    facts: Facts,
    machine_checks: usize,
}

/// The two steps at the heart of an induction, and what they rest on.
struct Steps {
    preamble: Vec<(Option<&'static str>, Prose)>,
    closure: Part,
    replies: Part,
}

/// An opening sentence and what it introduces.
enum Part {
    Cases(Prose, Vec<Prose>),
    Table(Prose, Vec<Vec<Prose>>),
}

impl From<(Prose, Vec<Prose>)> for Part {
    fn from((opening, cases): (Prose, Vec<Prose>)) -> Self {
        Self::Cases(opening, cases)
    }
}

/// What proofs call the set of lost positions.
fn set_name() -> Prose {
    Term::name("L").maths()
}

/// The proof of what the prover has already proved of the game called `name`.
pub fn explain(prover: &mut Prover, name: &str, subject: Subject, budget: &Budget) -> Result<Document> {
    let referee = &mut Referee::new(prover, budget);
    let rules = referee.rules.clone();
    let game = format!("{name}{}", if rules.misere { ", in misère play" } else { "" });
    let title = if rules.fields.is_empty() { "A claim about numbers".into() } else { game };
    let mut document = Document { title, ..Document::default() };
    setting::rules(&mut document, &rules);
    match subject {
        Subject::Solution(measure) => drop(solution(&mut document, &rules, measure, true, referee)?),
        Subject::Claim(text) => claim(&mut document, &rules, text, referee)?,
    }
    document.steps = std::mem::take(&mut referee.steps).into_iter().unique().collect();
    Ok(document)
}

/// Adds the theorem and its proof, and returns the formulas if there are any. `is_main` adds what else follows from it.
fn solution(
    document: &mut Document,
    rules: &Rules,
    measure: Measure,
    is_main: bool,
    referee: &mut Referee,
) -> Result<Option<Formulas>> {
    // Where moves split a position, only Grundy values make the induction go through.
    let by_values = measure == Measure::Outcome && rules.splits() && rules.obeys_sprague_grundy();
    let Some(formulas) = Formulas::find(if by_values { Measure::Grundy } else { measure }, referee)? else {
        return Ok(None);
    };
    let start = if is_main { formulas.for_start(referee)? } else { None };
    let claims =
        formulas.statement.iter().chain(&start).map(|statement| statement.claim.clone()).collect_vec();
    referee.verifies(&claims)?;
    setting::notation(document, &claims);
    theorem::state(document, rules, &formulas, referee)?;

    let has_usual_values = rules.sides.is_empty()
        && (formulas.measure == Measure::Outcome || formulas.measure == Measure::Grundy && !rules.misere);
    let goal = Goal::new(rules, formulas.terms(), 0).filter(|_| has_usual_values);
    let window = if matches!(formulas.measure, Measure::Score | Measure::Depth) {
        None
    } else {
        Window::find(rules, &formulas, referee)?
    };
    let (mut draft, recorded) = (Document::default(), referee.steps.len());
    let machine_checks = goal
        .as_ref()
        .map(|goal| induction::write(&mut draft, goal, &formulas, referee))
        .transpose()?
        .flatten();
    // Residues with exceptions are easier to read off a row of values than to argue about.
    let is_patched = window.is_some()
        && goal
            .as_ref()
            .is_some_and(|goal| matches!(goal.formula.op(), Some(Op::Logic(_) | Op::If | Op::Index)));
    if machine_checks == Some(0) && !is_patched
        || machine_checks.is_some() && window.is_none() && formulas.cycle.is_none_or(|_| !rules.splits())
    {
        document.blocks.append(&mut draft.blocks);
        window
            .iter()
            .filter(|window| is_main && window.is_small())
            .for_each(|window| window.write(document, rules, &formulas, false));
    } else {
        referee.steps.truncate(recorded);
        match window {
            Some(window) => window.write(document, rules, &formulas, true),
            None if formulas.measure == Measure::Grundy && breaking::write(document, &formulas, referee)? => {
            }
            None if machine_checks.is_some() => document.blocks.append(&mut draft.blocks),
            None => machine::induction(document, &formulas),
        }
    }

    if is_main {
        theorem::from_the_start(document, rules, &formulas, start.as_ref(), referee)?;
        if by_values
            && let Some(statement) = Formulas::find(measure, referee)?.and_then(|outcomes| outcomes.statement)
        {
            referee.verifies(std::slice::from_ref(&statement.claim))?;
            document.headed(
                "Corollary",
                prose! {
                    "A position is lost when its value is 0. So ", theorem::in_words(&statement.claim, rules),
                    "."
                },
            );
        }
        if let Some(nim) = goal.as_ref().map(|goal| Disguise::find(goal, referee)).transpose()?.flatten() {
            document.headed(
                "Remark",
                prose![
                    nim.sentence(Term::maths),
                    " Each move changes just one of them, and each can be lowered by any amount."
                ],
            );
        }
        if formulas.measure == Measure::Grundy && rules.obeys_sprague_grundy() {
            sums::write(document, rules, &formulas, referee)?;
        }
    }
    Ok(Some(formulas))
}

fn claim(document: &mut Document, rules: &Rules, text: &str, referee: &mut Referee) -> Result<()> {
    let read = Reader::claim(rules, text);
    referee.steps.push(text.into());
    if read == Some(Term::raw(Op::Ask(Question::Draws), [])) && machine::draw(document, rules, referee)? {
        return Ok(());
    }
    let stated = read.as_ref().filter(|claim| !claim.names().is_empty() || !matches!(claim, Term::Truth(_)));
    let stated = stated.map_or(Prose::code(text), |claim| theorem::in_words(claim, rules).capitalised());
    let mut draft = Document::default();
    if let Some(claim) = &read
        && (stealing::write(&mut draft, rules, claim, referee)?
            || totals::write(&mut draft, rules, claim, referee)?)
    {
        setting::notation(document, [claim]);
        document.headed("Theorem", prose![stated, "."]);
        document.blocks.append(&mut draft.blocks);
        return Ok(());
    }
    let solved = referee.prover.theory().solutions().iter().rev().map(|solution| solution.lemma());
    let measures = solved
        .filter(|lemma| lemma.family == bouton_logic::Family::default())
        .map(|lemma| lemma.measure)
        .collect_vec();
    let needs_values = read.iter().flat_map(Term::subterms).any(|term| match term.shape() {
        Some((Op::Ask(question), position)) => {
            question == Question::Grundy || position.len() > rules.fields.len() + rules.sides.len()
        }
        shape => matches!(shape, Some((Op::Parts, _))),
    });
    let measure = measures.first().map(|own| {
        if *own == Measure::Grundy && !needs_values && read.is_some() { Measure::Outcome } else { *own }
    });
    let formulas =
        measure.map(|measure| solution(document, rules, measure, false, referee)).transpose()?.flatten();
    let Some(formulas) = formulas else {
        document.headed("Theorem", prose![stated, "."]);
        match rules.claim(text)?.free.len() {
            0 if rules.fields.is_empty() => document.headed("Proof", "Work it out. ∎"),
            0 => machine::by_exhaustion(document),
            _ => document.headed("Proof", prose!["This is a sentence about the digits of the numbers, and finite automata decide it for all values at once", MACHINE, ". ∎"]),
        }
        return Ok(());
    };
    if read.is_none() || read.as_ref() != formulas.statement.as_ref().map(|statement| &statement.claim) {
        document.headed("Corollary", prose![stated, "."]);
        theorem::consequence(document, rules, &formulas, read.as_ref(), referee)?;
    }
    Ok(())
}
