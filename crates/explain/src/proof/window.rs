//! Periods of games of one heap: a window of values that repeats, and why that is enough.

use bouton_rules::{Evaluator, Question, Relation, Result, Rules, State};
use itertools::Itertools;

use crate::document::{Document, Prose, prose};
use crate::playbook::{ask, fields_of, fresh_name};
use crate::referee::Referee;
use crate::search::Cycle;
use crate::statement::{DRAWN, Formulas, LOST};
use crate::term::{Op, Term};

/// Longer rows are shown by their losing positions, or not at all.
const MOST_SHOWN: usize = 200;
const ROW: usize = 25;

/// The moves take at most `width`, and from `cycle.start + width` on they repeat with the period.
pub struct Window {
    n: Term,
    width: usize,
    cycle: Cycle,
}

impl Window {
    pub fn find(rules: &Rules, formulas: &Formulas, referee: &mut Referee) -> Result<Option<Self>> {
        let row = &formulas.samples[0].row;
        let rows = (0..row.len()).map(|n| formulas.samples.iter().map(|sample| sample.row[n]).collect_vec());
        let n = fields_of(rules).and_then(|fields| fields.into_iter().exactly_one().ok());
        let (Some(n), Some(least)) = (n, formulas.cycle.or_else(|| Cycle::of(&rows.collect_vec()))) else {
            return Ok(None);
        };
        let (mut evaluator, mut width) = (Evaluator::new(rules, referee.budget), 1);
        for (heap, turn) in row
            .iter()
            .positions(Option::is_some)
            .rev()
            .take(12)
            .cartesian_product(0..formulas.samples.len() as u8)
        {
            let moves = evaluator.moves(&State { position: (heap as i64).into(), turn })?;
            width = moves
                .iter()
                .filter_map(|choice| heap.checked_sub(choice.to.position.to_u64()? as usize))
                .fold(width, usize::max);
        }
        let (m, sides) =
            (fresh_name(rules, &["m", "x"], std::slice::from_ref(&n)), 0..formulas.samples.len() as u8);
        let option = |to: &Term, from: &Term, turn| {
            to.stated(Relation::In, ask(rules, Question::Moves, std::slice::from_ref(from), turn))
        };
        let is_near = |turn| option(&m, &n, turn).implies(m.at_least(&n - width as i64) & m.below(&n));
        if 2 * width > row.len()
            || rules.splits()
            || rules.has_again()
            || !referee.verifies(&sides.clone().map(is_near).collect_vec())?
        {
            return Ok(None);
        }
        // The moves may repeat less often than the values, and from later on.
        for (start, times) in
            [least.start, least.start + width, 2 * (least.start + width)].into_iter().cartesian_product(1..=6)
        {
            let cycle = Cycle { start, period: least.period * times };
            let (period, question) = (cycle.period as i64, formulas.question());
            let claims = sides.clone().flat_map(|turn| {
                let [now, later] = [n.clone(), &n + period].map(|heap| ask(rules, question, &[heap], turn));
                let repeats = if question == Question::Grundy { later.equals(now) } else { later.iff(now) };
                let alike = option(&m, &n, turn).iff(option(&(&m + period), &(&n + period), turn));
                [n.at_least((start + width) as i64).implies(alike), n.at_least(start as i64).implies(repeats)]
            });
            if start + cycle.period + width <= formulas.samples[0].row.len()
                && referee.verifies(&claims.collect_vec())?
            {
                return Ok(Some(Self { n, width, cycle }));
            }
        }
        Ok(None)
    }

    /// Whether it takes only a few lines.
    pub fn is_small(&self) -> bool {
        self.cycle.start + self.cycle.period + self.width <= 2 * ROW
    }

    /// As the proof of the theorem, or as a second look at one that is proved already.
    pub fn write(&self, document: &mut Document, rules: &Rules, formulas: &Formulas, is_proof: bool) {
        let (n, width, Cycle { start, period }) = (&self.n, self.width, self.cycle);
        let is_grundy = formulas.question() == Question::Grundy;
        let (thing, length) = (if is_grundy { "value" } else { "result" }, start + period + width);
        let run =
            |from: usize| if width == 1 { prose![from] } else { prose![from, " to ", from + width - 1] };
        let rule = match is_grundy {
            true => "a Grundy value is the least number that no move leads to",
            false => {
                "a position is won exactly when the game has ended in a win or some move leads to a lost one"
            }
        };
        let rule = if is_grundy || rules.misere || !rules.endings.is_empty() {
            rule
        } else {
            "a position is won exactly when some move leads to a lost one"
        };
        document.headed(
            if is_proof { "Proof" } else { "Why there had to be a pattern" },
            prose![
                "A move takes at most ",
                width,
                ", and ",
                rule,
                ". So the ",
                thing,
                " at ",
                n,
                " is fixed by the moves allowed there and the window of ",
                width,
                " ",
                thing,
                "s before it. Working upwards",
                if length > MOST_SHOWN {
                    prose![" to ", length - 1, " gives:"]
                } else if is_grundy {
                    prose![" gives:"]
                } else {
                    prose![" gives (L is lost, W is won):"]
                }
            ],
        );
        if length <= MOST_SHOWN {
            document.verbatim(self.strips(rules, formulas, length));
        } else {
            document.list(
                [start, start + period]
                    .map(|from| prose!["From ", run(from), ": ", self.summary(formulas, from), "."]),
            );
        }
        document.paragraph(prose! {
            "The window at ", run(start), " comes again at ", run(start + period), ". From ", start + width,
            " on, ", n, " and ", n + period as i64,
            " allow the same takes. Equal windows and equal takes give an equal next ", thing,
            ", and so equal windows again, one step on. By induction the ", thing, "s repeat with period ",
            period, " from ", start, " on, for ever.",
            is_proof.then_some(" The theorem can now be read off the first period. ∎")
        });
        if !is_grundy && rules.sides.is_empty() {
            let count = Term::raw(Op::Arithmetic(bouton_rules::Operator::Power), [2.into(), Term::name("M")]);
            document.paragraph(prose![
                "This works for any fixed finite set of takes. If the largest is ", Term::name("M"), ", there are only ", count,
                " different windows of wins and losses, so some window must come again, and from there on everything repeats."
            ]);
        }
    }

    /// The values under their positions, with the two windows marked.
    fn strips(&self, rules: &Rules, formulas: &Formulas, length: usize) -> String {
        let shown = |value: Option<i64>| match value {
            None => "-".into(),
            Some(value) if formulas.question() == Question::Grundy => value.to_string(),
            Some(value) => if value == LOST {
                "L"
            } else if value == DRAWN {
                "D"
            } else {
                "W"
            }
            .into(),
        };
        let side =
            |turn: usize| rules.sides.get(turn).map_or(String::new(), |side| format!("{side} to move"));
        let mut rows = vec![(self.n.to_string(), (0..length).map(|n| n.to_string()).collect_vec())];
        rows.extend(
            formulas.samples.iter().enumerate().map(|(turn, sample)| {
                (side(turn), sample.row[..length].iter().copied().map(shown).collect())
            }),
        );
        for (name, from) in [("window", self.cycle.start), ("again", self.cycle.start + self.cycle.period)] {
            rows.push((
                name.into(),
                (0..length)
                    .map(|n| if (from..from + self.width).contains(&n) { "^" } else { "" }.into())
                    .collect(),
            ));
        }
        let margin = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let cell = rows.iter().flat_map(|(_, cells)| cells).map(String::len).max().unwrap_or(0) + 1;
        let count = length.div_ceil(length.div_ceil(ROW * 3 / cell.max(3)));
        let strip = |from: usize| {
            let rows = rows.iter().map(|(name, cells)| {
                (name, cells[from..].iter().take(count).map(|text| format!("{text:>cell$}")).join(""))
            });
            rows.filter(|(_, cells)| !cells.trim().is_empty())
                .map(|(name, cells)| format!("{name:<margin$}{}", cells.trim_end()))
                .join("\n")
        };
        (0..length).step_by(count).map(strip).join("\n\n")
    }

    /// The losing positions of a long window, in runs.
    fn summary(&self, formulas: &Formulas, from: usize) -> Prose {
        let lost =
            (from..from + self.width).filter(|n| formulas.samples[0].row[*n] == Some(LOST)).collect_vec();
        let mut runs = Vec::new();
        let mut rest = &lost[..];
        while let [first, others @ ..] = rest {
            let steady = others.first().map_or(0, |second| {
                rest.iter().zip((*first..).step_by(second - first)).take_while(|(n, due)| *n == due).count()
            });
            let taken = if steady > 4 { steady } else { 1 };
            runs.push(if taken > 1 {
                prose![*first, ", ", rest[1], ", …, ", rest[taken - 1]]
            } else {
                prose![*first]
            });
            rest = &rest[taken..];
        }
        match runs.len() {
            1..=24 if formulas.question() == Question::Loses && formulas.samples.len() == 1 => {
                prose!["lost at ", Prose::series(runs, "and")]
            }
            _ => prose!["too many values to print, worked out by machine"],
        }
    }
}
