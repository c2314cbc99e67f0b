//! What a reader needs before the theorem: the rules, and any unusual notation.

use bouton_rules::{Builtin, Ending, Operator, Relation, Rules};
use itertools::Itertools;

use crate::document::{Document, Inline, Prose, prose};
use crate::playbook::{Line, Playbook};
use crate::term::{Op, Slope, Term};

/// The rules in words where terms can express them, and otherwise as they were written.
pub fn rules(document: &mut Document, rules: &Rules) {
    let books: Option<Vec<_>> =
        (0..rules.sides.len().max(1)).map(|turn| Playbook::of(rules, turn as u8)).collect();
    let Some(books) = books.filter(|books| books.iter().all(|book| !book.lines.is_empty())) else {
        return as_written(document, rules);
    };
    let book = &books[0];
    let kind = if book.fields.len() == 1 { "a whole number " } else { "a tuple of whole numbers " };
    let kind = if book.fields.len() == 2 { "a pair of whole numbers " } else { kind };
    let condition = (book.condition != Term::TRUE).then(|| prose![", where ", &book.condition]);
    let order = rules.unordered.then_some(", kept in ascending order");
    let mut opening = prose!["A position is ", kind, book.position(), condition, order, ". "];
    for (turn, book) in books.iter().enumerate() {
        let whose = rules.sides.get(turn).map(|side| prose![" for ", Prose::code(side)]);
        let moves = book.lines.iter().map(|line| prose![allowed(line), "."]).collect_vec();
        let only = moves.iter().exactly_one().ok().map(|only| prose![" ", only]);
        let text = prose![std::mem::take(&mut opening), "The moves", whose, " are:", only];
        if turn == 0 {
            document.headed("The game", text)
        } else {
            document.paragraph(text)
        }
        if moves.len() > 1 {
            document.list(moves);
        }
    }
    let endings =
        rules.endings.iter().zip(&book.endings).enumerate().map(|(index, (reach, (condition, _)))| {
            let (won, lost) = if rules.misere { ("loses", "wins") } else { ("wins", "loses") };
            let result = match reach.ending {
                Ending::Win => prose!["the player who moved last ", won],
                Ending::Lose => prose!["the player who moved last ", lost],
                Ending::Draw => prose!["the game is drawn"],
                Ending::Side(side) => prose![Prose::code(&rules.sides[usize::from(side)]), " ", won],
            };
            prose! {
                if index == 0 { "As soon as " } else { "Otherwise, as soon as " }, condition, ", ", result,
                ". "
            }
        });
    let can_go_below = books.iter().any(|book| {
        book.lines.iter().any(|line| {
            line.choices.iter().all(|(_, items)| items.names().is_empty())
                && !line.parts.iter().flatten().all(Term::is_natural)
        })
    });
    let parts = rules
        .splits()
        .then_some("The parts joined by & are separate: each later move is made in one of them. ");
    let stuck = if rules.misere {
        "A player who cannot move wins (misère play)."
    } else {
        "A player who cannot move loses."
    };
    let closing = prose! {
        can_go_below.then_some("No number may become negative. "), parts, Prose::joined(endings, ""), stuck
    };
    match document.blocks.last_mut() {
        Some(crate::Block::Paragraph { text, .. }) => *text = prose![&*text, " ", closing],
        _ => document.paragraph(closing),
    }
}

fn as_written(document: &mut Document, rules: &Rules) {
    if rules.fields.is_empty() {
        return;
    }
    let changed = rules.params.iter().filter(|param| param.overridden);
    let changed = changed.map(|param| Prose::code(format!("{} = {}", param.name, param.value))).collect_vec();
    let params = (!changed.is_empty()).then(|| prose![", with ", Prose::series(changed, "and")]);
    document.headed(
        "The game",
        prose!["These are the rules", params, rules.misere.then_some(", in misère play"), ":"],
    );
    document.verbatim(rules.span.text());
}

/// A kind of move by its label and what it leaves.
pub fn named(line: &Line) -> Prose {
    match line.label(Term::maths) {
        Some(label) => prose![label, ", leaving ", line.target()],
        None => prose!["move to ", line.target()],
    }
}

/// The same, with what may be chosen.
fn allowed(line: &Line) -> Prose {
    let choices = Term::all(line.choices.iter().map(|(name, items)| name.within(items)));
    let choices = (choices != Term::TRUE).then(|| prose![", where ", choices]);
    prose![named(line), choices, (line.condition != Term::TRUE).then(|| prose![", if ", &line.condition])]
}

/// Defines the symbols in these terms that a reader may not know.
pub fn notation<'a>(document: &mut Document, terms: impl IntoIterator<Item = &'a Term>) {
    let n = Term::name("n");
    let definition = |term: &Term| {
        let of_n = |op| Term::raw(op, [n.clone()].into_iter().chain(term.operands().iter().skip(1).cloned()));
        Some(match term.shape()? {
            (Op::Arithmetic(Operator::Xor), _) => prose! {
                "The nim-sum ", Term::xor(["x", "y"].map(Term::name)),
                " adds numbers in binary without carrying: it is their xor."
            },
            (op @ Op::LeastFibonacci, _) => prose![
                "By Zeckendorf's theorem each ",
                n.above(0),
                " is in just one way a sum of Fibonacci numbers 1, 2, 3, 5, 8, … \
                 of which no two are equal or neighbours. Write ",
                of_n(op),
                " for the smallest term: 19 = 13 + 5 + 1, so ",
                Term::raw(op, [19.into()]).stated(Relation::Equal, 1),
                "."
            ],
            (op @ Op::LowestBit, _) => {
                prose!["Write ", of_n(op), " for the greatest power of 2 that divides ", &n, "."]
            }
            (op @ Op::DigitSum, [_, base]) => {
                prose!["Write ", of_n(op), " for the sum of the digits of ", &n, " in base ", base, "."]
            }
            (op @ Op::Builtin(Builtin::Valuation), [_, base]) => {
                prose!["Write ", of_n(op), " for the number of times that ", base, " divides ", &n, "."]
            }
            (Op::Beatty(slope), _) if slope == Slope::PHI || slope == Slope::PHI.plus(1) => {
                let value = |style: crate::term::Style| {
                    format!("{} = (1 + {})/2", style.slope(Slope::PHI).0, style.slope(Slope::root(5)).0)
                };
                prose!["Write ", Inline::maths(value), " for the golden ratio."]
            }
            (Op::Index, _) => prose!["The items of a list are counted from 0."],
            _ => return None,
        })
    };
    let definitions = terms
        .into_iter()
        .flat_map(Term::subterms)
        .filter_map(definition)
        .unique_by(Prose::to_string)
        .collect_vec();
    if !definitions.is_empty() {
        document.headed("Notation", Prose::joined(definitions, " "));
    }
}
