//! The statements of a proof in words: the theorem, and what follows from it.

use bouton_heaps::Period;
use bouton_logic::Measure;
use bouton_rules::{Connective, Evaluator, Question, Relation, Result, Rules, Value};
use itertools::Itertools;

use super::MACHINE;
use crate::diagram;
use crate::document::{Document, Prose, prose};
use crate::playbook::fields_of;
use crate::reading::first_values;
use crate::referee::Referee;
use crate::statement::{Formulas, Statement};
use crate::term::{Op, Reader, Term};

/// A claim as a sentence about the game, without its full stop.
pub fn in_words(claim: &Term, rules: &Rules) -> Prose {
    let is_side = |term: &Term| rules.sides.iter().any(|side| Term::name(&side.to_string()) == *term);
    // The player, and the position or the start that a question is about.
    let about = |arguments: &[Term]| {
        let (position, player) = match arguments {
            [position @ .., side] if is_side(side) => {
                (position, prose!["the player ", Prose::code(side), ", on their turn,"])
            }
            _ => (arguments, prose!["the player to move"]),
        };
        let place = match position.len() {
            0 => prose!["the start"],
            count if count != rules.fields.len() && rules.starts.contains_key(&count) => {
                prose!["the start for ", Term::tuple(position)]
            }
            count if count > rules.fields.len() && rules.fields.len() == 1 => {
                prose![Term::raw(Op::Parts, position.to_vec())]
            }
            _ => prose![Term::tuple(position)],
        };
        (player, place)
    };
    match claim.shape() {
        Some((Op::Ask(question @ (Question::Wins | Question::Loses | Question::Draws)), arguments)) => {
            let (player, place) = about(arguments);
            prose![player, " ", <&str>::from(question), " from ", place]
        }
        Some((Op::Not, [inner]))
            if let Some((
                Op::Ask(question @ (Question::Wins | Question::Loses | Question::Draws)),
                arguments,
            )) = inner.shape() =>
        {
            let (player, place) = about(arguments);
            prose![player, " does not ", <&str>::from(question).trim_end_matches('s'), " from ", place]
        }
        Some((Op::Compare(Relation::Equal), [left, right]))
            if let Some((Op::Ask(question @ (Question::Grundy | Question::Score)), arguments)) =
                left.shape() =>
        {
            let what = if question == Question::Grundy {
                "the Grundy value of "
            } else {
                "the final lead of the player to move from "
            };
            prose![
                what,
                about(arguments).1,
                " is ",
                if right.op() == left.op() {
                    prose!["that of ", about(right.operands()).1]
                } else {
                    right.words()
                }
            ]
        }
        Some((Op::Logic(Connective::Iff), [left, right]))
            if left.op() == Some(Op::Ask(Question::Loses))
                && fields_of(rules).is_some_and(|fields| {
                    left.operands().iter().filter(|term| !is_side(term)).eq(&fields)
                }) =>
        {
            prose![about(left.operands()).0, " loses exactly when ", in_words(right, rules)]
        }
        Some((Op::Logic(Connective::Iff), [left, right])) => {
            prose![in_words(left, rules), " exactly when ", in_words(right, rules)]
        }
        Some((Op::Logic(Connective::Implies), [premise, then])) => {
            prose!["if ", in_words(premise, rules), ", then ", in_words(then, rules)]
        }
        Some((Op::Logic(Connective::And), parts))
            if parts.iter().flat_map(Term::subterms).any(|term| matches!(term.op(), Some(Op::Ask(_)))) =>
        {
            let is_long = parts.iter().any(|part| matches!(part.op(), Some(Op::Logic(_))));
            Prose::joined(
                parts.iter().map(|part| in_words(part, rules)),
                if is_long { "; and " } else { " and " },
            )
        }
        _ => claim.words(),
    }
}

/// The theorem: by its formula, or else by its period or its automaton.
pub fn state(document: &mut Document, rules: &Rules, formulas: &Formulas, referee: &Referee) -> Result<()> {
    let first = first_values(formulas, rules).map(|first| prose![" ", first]);
    let what = if formulas.measure == Measure::Outcome { "results" } else { "values" };
    match (&formulas.statement, formulas.cycle, diagram::of(formulas, rules, referee.budget)?) {
        (Some(statement), ..) => {
            let is_plain = formulas.terms().first().is_some_and(|formula| formula.cost() < 12) || formulas.measure != Measure::Outcome && rules.fields.len() > 1;
            document.headed("Theorem", prose![in_words(&statement.claim, rules).capitalised(), ".", first.filter(|_| !is_plain)]);
        }
        _ if let Some(known) = &formulas.known => document.headed("Theorem", known.statement.clone()),
        _ if let Some(Period { preperiod, period, saltus }) = formulas.period => {
            let gain = (saltus > 0).then(|| format!(", but are {saltus} greater each time round"));
            document.headed("Theorem", prose![format!("From {preperiod} on, the {what} repeat with period {period}"), gain, ".", first]);
        }
        (None, Some(cycle), _) => document.headed("Theorem", prose!["From ", cycle.start, " on, the ", what, " repeat with period ", cycle.period, ".", first]),
        (None, None, Some((legend, table))) => {
            document.headed("Theorem", prose![legend, first]);
            document.verbatim(table);
        }
        (None, None, None) => document.headed("Theorem", prose![
            "The ", what, " are given by a finite automaton that reads the digits of the position. It is too large to print, and ", Prose::code("--export dot"), " draws it.", first
        ]),
    }
    Ok(())
}

/// What the theorem says of the game's `start` lines.
pub fn from_the_start(
    document: &mut Document,
    rules: &Rules,
    formulas: &Formulas,
    start: Option<&Statement>,
    referee: &mut Referee,
) -> Result<()> {
    if let (Some(start), Some((count, body))) = (start, rules.starts.iter().find(|(count, _)| **count > 0)) {
        let names = body.locals.iter().map(|name| Term::name(name)).collect_vec();
        let position = Reader::new(rules, 0).term(&body.expr, &names);
        let opening = position
            .as_ref()
            .map(|position| prose!["The start for ", Term::tuple(&names[..*count]), " is ", position, ". "]);
        let substituted = fields_of(rules)
            .zip(position)
            .zip(formulas.terms().iter().exactly_one().ok().filter(|formula| formula.is_condition()));
        let substituted = substituted.map(|((fields, position), formula)| {
            prose! {
                "By the theorem it is lost when ", formula.with(&fields, &position.split(Op::Tuple)),
                ". That is: "
            }
        });
        let claim = in_words(&start.claim, rules);
        document.headed(
            "Corollary",
            prose! {
                opening, &substituted.clone().unwrap_or_default(),
                if substituted.is_some() { claim } else { claim.capitalised() }, "."
            },
        );
    }
    let mut evaluator = Evaluator::new(rules, referee.budget);
    if let Ok(state) = evaluator.state(&[])
        && formulas.measure == Measure::Outcome
        && let Some(sentence) = verdict(rules, &state, &[], referee)?
    {
        document.headed("From the start", sentence);
    }
    Ok(())
}

/// Who wins from one position, and by which moves.
fn verdict(
    rules: &Rules,
    state: &bouton_rules::State,
    arguments: &[Term],
    referee: &mut Referee,
) -> Result<Option<Prose>> {
    const MOST_MOVES: usize = 2000;
    let (budget, position) = (referee.budget, rules.show(&state.position));
    let moves = Evaluator::new(rules, budget).first_moves(state, MOST_MOVES + 1, true)?;
    let ask = |question| Term::raw(Op::Ask(question), arguments.to_vec());
    if referee.verifies(&[ask(Question::Loses)])? {
        return Ok(Some(prose!["The player to move from ", position, " loses."]));
    }
    let mut winning = Vec::new();
    for choice in &moves {
        let value = referee.prover.theory().value(Measure::Outcome, &choice.to, budget)?;
        winning.extend(
            (value == Some(bouton_rules::Outcome::Loses.opposite_if(choice.again).lead())).then_some(choice),
        );
    }
    let set = Term::of(&Value::set(winning.iter().map(|choice| choice.to.position.clone())));
    let Some(set) = set.filter(|_| (1..=6).contains(&winning.len()) && moves.len() <= MOST_MOVES) else {
        return Ok(None);
    };
    let named = winning.iter().map(|choice| match &choice.label {
        Some(label) => format!("{label}, leaving {}", rules.show(&choice.to.position)),
        None => format!("move to {}", rules.show(&choice.to.position)),
    });
    let way = prose![
        if winning.len() == 1 { "The only way is to " } else { "The ways are to " },
        Prose::joined(named, ", or to ")
    ];
    Ok(referee
        .verifies(&[ask(Question::WinningMoves).stated(Relation::Equal, set)])?
        .then(|| prose!["The player to move from ", position, " wins. ", way, "."]))
}

/// Why a claim follows from the theorem.
pub fn consequence(
    document: &mut Document,
    rules: &Rules,
    formulas: &Formulas,
    claim: Option<&Term>,
    referee: &mut Referee,
) -> Result<()> {
    let (fields, formula) =
        (fields_of(rules).unwrap_or_default(), formulas.terms().iter().exactly_one().ok());
    let by_formula = |question: Question, arguments: &[Term]| {
        let parts = match (arguments, rules.starts.get(&arguments.len())) {
            ([sum], _) if sum.op() == Some(Op::Parts) => sum.operands().to_vec(),
            _ if arguments.len() == fields.len() => vec![Term::tuple(arguments)],
            (_, Some(start)) => vec![Reader::new(rules, 0).term(&start.expr, arguments)?],
            _ => arguments.to_vec(),
        };
        let each = parts.iter().map(|part| {
            Some(
                formula?.with(&fields, Some(&part.split(Op::Tuple)).filter(|own| own.len() == fields.len())?),
            )
        });
        let each = each.collect::<Option<Vec<_>>>()?;
        let (value, is_lost) = match &each[..] {
            [is_lost] if is_lost.is_condition() => (None, is_lost.clone()),
            _ if formulas.measure == Measure::Grundy && (each.len() == 1 || rules.obeys_sprague_grundy()) => {
                (Some(Term::xor(each.clone())), Term::xor(each).equals(0))
            }
            _ => return None,
        };
        match question {
            Question::Loses => Some(is_lost),
            Question::Wins => Some(!is_lost),
            Question::Grundy => value,
            _ => None,
        }
    };
    let arithmetic = claim.map(|claim| {
        claim.rewritten(&|term| {
            if let (Op::Ask(question), arguments) = term.shape()? {
                by_formula(question, arguments)
            } else {
                None
            }
        })
    });
    let arithmetic =
        arithmetic.filter(|claim| claim.subterms().all(|term| !matches!(term.op(), Some(Op::Ask(_)))));
    let has_sum = claim.iter().flat_map(|claim| claim.subterms()).any(|term| {
        term.op() == Some(Op::Parts)
            || matches!(term.op(), Some(Op::Ask(_)))
                && fields.len() == 1
                && term.operands().len() > 1 + rules.sides.len()
    });
    let source = if has_sum && rules.obeys_sprague_grundy() {
        "By the theorem, and since by Sprague–Grundy the value of several parts is the xor of their values, "
    } else {
        "By the theorem, "
    };
    if let Some((Op::Ask(_), arguments)) = claim.and_then(Term::shape)
        && let Some(numbers) =
            arguments.iter().map(|argument| argument.as_number().map(Value::from)).collect::<Option<Vec<_>>>()
        && let Some(sentence) =
            verdict(rules, &Evaluator::new(rules, referee.budget).state(&numbers)?, arguments, referee)?
    {
        document.paragraph(prose! {
            source, "it is enough to put the numbers into the formula. ", sentence, " ∎"
        });
        return Ok(());
    }
    let given = |arithmetic: &Term| {
        Term::all(claim.iter().flat_map(|claim| claim.subterms()).filter_map(|term| match term.shape()? {
            (Op::Ask(_), arguments) => Some(Term::raw(Op::Ask(Question::IsPosition), arguments.to_vec())),
            _ => None,
        }))
        .implies(arithmetic.clone())
    };
    document.paragraph(match arithmetic {
        Some(Term::Truth(true)) => prose![source, "the claim is just the formula written out. ∎"],
        Some(arithmetic) if referee.verifies(&[given(&arithmetic)])? => {
            prose![source, "this comes down to arithmetic: ", arithmetic, ". The checker has verified that for all values. ∎"]
        }
        _ => prose![source, "this is a sentence about the digits of the numbers, which automata decide for all values at once", MACHINE, ". ∎"],
    });
    Ok(())
}
