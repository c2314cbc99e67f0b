//! Proofs whose steps are too large to print: what was checked, and why that is enough.

use bouton_logic::Measure;
use bouton_rules::{Result, Rules};

use super::MACHINE;
use crate::document::{Document, Prose, prose};
use crate::referee::Referee;
use crate::replies::{DEFAULT_RULES, Replies};
use crate::statement::Formulas;

/// Why play ends, by the ranking in the certificate.
pub fn descent(ranking: &[String]) -> Prose {
    let terms = Prose::series(ranking.iter().map(Prose::code), "and");
    let [one_of, others] =
        if ranking.len() == 1 { ["", ""] } else { ["one of ", ", and raises none before it"] };
    prose!["Every move lowers ", one_of, terms, " from a value that is not negative", others, MACHINE, "."]
}

/// The induction that the certificate stands for.
pub fn induction(document: &mut Document, formulas: &Formulas) {
    if formulas.period.is_some() {
        return document.headed("Proof", prose![
            "The values were worked out upwards until they had repeated for long enough", MACHINE,
            ". From there on, the moves of a heap match those of the heap one period smaller, so by induction the pattern goes on for ever. ∎"
        ]);
    } else if let Some(known) = &formulas.known {
        return document.headed("Proof", known.proof.clone());
    } else if formulas.ranking.is_empty() {
        return by_exhaustion(document);
    }
    let steps: &[&str] = match formulas.measure {
        Measure::Outcome if formulas.has_draws() => &[
            "Where the game is over, the result is the one that the rules give.",
            "From a position said to be lost, every move leads to one said to be won.",
            "From a position said to be won, some move leads to one said to be lost.",
            "From a position said to be drawn, no move leads to one said to be lost, and some move keeps the draw.",
        ],
        Measure::Outcome => &[
            "Where the game is over, the result is the one that the rules give.",
            "No move leads from a position said to be lost to another.",
            "From every other position, some move leads to one said to be lost.",
        ],
        Measure::Grundy => &[
            "Where no move is left, the value is the one that the rules give.",
            "No move keeps the value.",
            "Each smaller value is reached by some move.",
        ],
        Measure::Depth => &[
            "Where the game is over, the depth is 0.",
            "No move lets the winner end sooner, or the loser last longer.",
            "Some move lowers the depth by 1, and keeps the result.",
        ],
        Measure::Score => &[
            "Where no move is left, the score is 0.",
            "No move does better than the score.",
            "Some move achieves it.",
        ],
    };
    document.headed("Proof", "These statements hold at every position. Each is a machine check, too large to print: it is a sentence about \
        the digits of the numbers, and finite automata decide such sentences for all sizes at once.");
    let ending = match formulas.play_ends {
        true => prose!["Play ends. ", descent(&formulas.ranking)],
        false => prose! {
            "The winner can make ", Prose::series(formulas.ranking.iter().map(Prose::code), "or"),
            " fall in every round, and so reaches the end."
        },
    };
    document.list(steps.iter().map(|step| prose![*step]).chain([ending]));
    document.paragraph(
        "By the last, we may use induction from the end of play backwards, and the others are its steps. ∎",
    );
}

pub fn by_exhaustion(document: &mut Document) {
    document.headed("Proof", prose![
        "Only finitely many positions matter. Work back from the end of play: the value of each follows from the values of those one move away", MACHINE, ". ∎"
    ]);
}

/// Adds the theorem that the start is a draw, with both players' strategies, if the game is small enough.
pub fn draw(document: &mut Document, rules: &Rules, referee: &mut Referee) -> Result<bool> {
    let Some(Replies { trees, symmetries, generators, positions }) = Replies::find(rules, referee.budget)?
    else {
        return Ok(false);
    };
    document.headed("Theorem", "With best play, the game is a draw.");
    let symmetry = (symmetries > 1).then(|| {
        prose! {
            " Moves that are alike under a symmetry are listed once. There are ", symmetries,
            " symmetries, which carry goals to goals. They are made by repeating ",
            Prose::series(generators.iter().map(Prose::code), "and"),
            ", where each item in a bracket goes to the next, and the last to the first."
        }
    });
    document.headed("Proof", prose![
        "It is enough to give each player a way never to lose. A player follows the tree below for as long as it names a reply. Everywhere else: ",
        DEFAULT_RULES, ". Any move that obeys this will do.", symmetry
    ]);
    for (player, tree) in ["first", "second"].into_iter().zip(trees) {
        if tree.is_empty() {
            document.paragraph(prose!["The ", player, " player needs only that rule."]);
        } else {
            document.paragraph(prose!["The ", player, " player:"]);
            document.verbatim(tree);
        }
    }
    document.paragraph(prose![
        "Neither strategy loses against any line of play. That is a machine check, since the lines are too many to print: play can reach ", positions,
        if symmetries > 1 { " positions up to symmetry" } else { " positions" }, ". So neither player can force a win. ∎"
    ]);
    referee.steps.extend(["not loses()", "not wins()"].map(String::from));
    Ok(true)
}
