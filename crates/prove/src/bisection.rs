//! The moves that reach a value, where no automaton can hold them: with products in the rules, or a vast modulus.
//!
//! The last range of a line is halved again and again. The options of a stretch of it lie in a box, and the stretch is
//! dropped if the solution gives the value to nothing in that box. What is left is played out, so no move is missed.

use std::ops::ControlFlow::{Break, Continue};

use bouton_automata::{Automaton, Linear};
use bouton_budget::Budget;
use bouton_check::{Evidence, Theory};
use bouton_logic::{Measure, Topic, undecided};
use bouton_rules::{
    Body, Clause, Evaluator, Expr, FieldKind, Move, Node, Outcome, Pattern, Result, Slot, Value,
};
use bouton_solve::MovesTo;
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::choices::Choices;
use crate::intervals::{Interval, Intervals};

/// A shorter stretch is played out.
const SHORT: u8 = 16;

/// The positions that have the value.
enum Aim<'a> {
    /// Those at which the formula has this value.
    Formula(Body, IBig),
    /// Those that the automaton accepts, with this Grundy value if it has a track for one.
    Automaton(&'a Automaton, Option<UBig>),
}

struct Bisection<'a> {
    theory: &'a Theory,
    request: &'a MovesTo<'a>,
    measure: Measure,
    aim: Aim<'a>,
    moves: Vec<Move>,
}

/// `None` unless the fields are natural numbers, and the solution is a formula or an automaton.
pub(crate) fn moves_to(
    theory: &Theory,
    topic: &Topic,
    request: &MovesTo,
    budget: &Budget,
) -> Result<Option<Vec<Move>>> {
    let (rules, measure) = (&**theory.rules(), topic.measure);
    let is_plain = topic.family.parts == 1
        && !rules.splits()
        && !rules.has_again()
        && rules.fields.iter().all(|field| field.kind == FieldKind::Natural);
    let nimber = match measure {
        Measure::Grundy => request.value.to_big(),
        _ if measure == Measure::Outcome && *request.value == Outcome::Loses.lead() => IBig::ZERO,
        _ => return Ok(None),
    };
    let Some(lemma) = theory.solution(topic).filter(|_| is_plain).map(|solution| solution.lemma()) else {
        return Ok(None);
    };
    let nimber = match lemma.measure {
        Measure::Outcome => None,
        Measure::Grundy => Some(nimber),
        Measure::Score | Measure::Depth => return Ok(None),
    };
    let aim = match &lemma.evidence {
        Evidence::Formula { values, .. } => {
            let names = rules.fields.iter().map(|field| &*field.name).collect_vec();
            Aim::Formula(rules.expression(values, &names)?, nimber.unwrap_or(IBig::ONE))
        }
        Evidence::Automaton { values, base: None, .. } => {
            Aim::Automaton(values, nimber.map(IBig::unsigned_abs))
        }
        _ => return Ok(None),
    };
    let mut bisection = Bisection { theory, request, measure, aim, moves: Vec::new() };
    if Evaluator::new(rules, budget).ending(request.from)?.is_none() {
        (0..rules.moves.len())
            .try_for_each(|line| bisection.line(Choices { rules, from: request.from, line, budget }))?;
    }
    bisection.moves.truncate(request.limit);
    Ok(Some(bisection.moves))
}

impl Bisection<'_> {
    fn wants_more(&self) -> bool {
        self.moves.len() < self.request.limit
    }

    fn line(&mut self, choices: Choices) -> Result<()> {
        let line = &choices.rules.moves[choices.line];
        let blank = vec![Value::from(0); line.locals.len()];
        let last_range = line.clauses.iter().enumerate().rev().find_map(|(at, clause)| match clause {
            Clause::For(Pattern::Name(slot), Expr { node: Node::Range(low, Some(high)), .. }) => {
                Some((line.clauses[..at].to_vec(), *slot, [low, high], &line.clauses[at + 1..]))
            }
            _ => None,
        });
        let Some((before, slot, ends, after)) = last_range else {
            return self.play(choices, line.clauses.clone(), &blank);
        };
        choices.for_each(before, &blank, |locals| {
            let end = |end: &Expr| Result::<_>::Ok(choices.value(end, locals)?.int()?.to_big());
            let mut stretches = vec![[end(ends[0])?, end(ends[1])?]];
            while let Some([low, high]) = stretches.pop().filter(|_| self.wants_more()) {
                choices.budget.check()?;
                if &high - &low < SHORT.into() {
                    let [low, high] = [low, high].map(|end| Box::new(choices.expr(Node::Const(end.into()))));
                    let stretch =
                        Clause::For(Pattern::Name(slot), choices.expr(Node::Range(low, Some(high))));
                    self.play(choices, [&[stretch], after].concat(), locals)?;
                } else if self.may_reach(choices, after, locals, (slot, [low.clone(), high.clone()]))? {
                    let middle: IBig = (&low + &high) >> 1;
                    stretches.extend([[&middle + 1u8, high], [low, middle]]);
                }
            }
            Ok(if self.wants_more() { Continue(()) } else { Break(()) })
        })
    }

    /// Keeps the choices of these clauses that lead to the value.
    fn play(&mut self, choices: Choices, clauses: Vec<Clause>, locals: &[Value]) -> Result<()> {
        for choice in Evaluator::new(choices.rules, choices.budget).moves_of_line(
            choices.from,
            choices.line,
            &clauses,
            locals,
            self.request.labelled,
        )? {
            let value = self.theory.value(self.measure, &choice.to, choices.budget)?;
            self.moves.extend((value.as_ref() == Some(self.request.value)).then_some(choice));
        }
        Ok(())
    }

    /// False only if no choice in the stretch, and in the clauses after it, leads to the value.
    fn may_reach(
        &self,
        choices: Choices,
        after: &[Clause],
        locals: &[Value],
        (slot, stretch): (Slot, Interval),
    ) -> Result<bool> {
        let (line, evaluator) =
            (&choices.rules.moves[choices.line], Evaluator::new(choices.rules, choices.budget));
        let varying = [(slot, Some(stretch))].into_iter().collect();
        let mut intervals = Intervals { evaluator, state: Some(choices.from), locals, varying };
        for clause in after {
            let known = match clause {
                Clause::If(condition) if !intervals.holds(condition)[1] => return Ok(false),
                Clause::With(Pattern::Name(_), value) => intervals.of(value),
                _ => None,
            };
            intervals.varying.extend(clause.slots().into_iter().map(|slot| (slot, known.clone())));
        }
        let targets = match &line.target.node {
            Node::Tuple(targets) => &targets[..],
            _ => std::slice::from_ref(&line.target),
        };
        let Some(fields) = targets.iter().map(|target| intervals.of(target)).collect::<Option<Vec<_>>>()
        else {
            return Ok(true);
        };
        let (mut lows, mut highs): (Vec<_>, Vec<_>) =
            fields.into_iter().map(|[low, high]| (low.max(IBig::ZERO), high)).unzip();
        if choices.rules.unordered {
            lows.sort_unstable();
            highs.sort_unstable();
        }
        if highs.iter().any(|high| *high < IBig::ZERO) {
            return Ok(false);
        }
        self.is_in_box(choices, lows.into_iter().zip(highs).map(Into::into).collect())
    }

    /// False only if no position with its fields in these intervals has the value.
    fn is_in_box(&self, choices: Choices, fields: Vec<Interval>) -> Result<bool> {
        match &self.aim {
            Aim::Formula(body, value) => {
                let varying = fields.into_iter().map(Some).enumerate().collect();
                let values = Intervals {
                    evaluator: Evaluator::new(choices.rules, choices.budget),
                    state: None,
                    locals: &[],
                    varying,
                }
                .of(&body.expr);
                Ok(values.is_none_or(|[low, high]| (low..=high).contains(value)))
            }
            Aim::Automaton(automaton, nimber) => {
                let turn = (!choices.rules.sides.is_empty()).then(|| choices.next_turn().into());
                let ranges = fields.into_iter().map(|[low, high]| low.unsigned_abs()..=high.unsigned_abs());
                let ranges = ranges.chain(turn.iter().chain(nimber).map(|only| only.clone()..=only.clone()));
                let tally = automaton.tally(&Linear::default(), Some(&ranges.collect_vec()), choices.budget);
                Ok(tally.map_err(undecided)?.is_none_or(|tally| !tally.count.is_zero()))
            }
        }
    }
}
