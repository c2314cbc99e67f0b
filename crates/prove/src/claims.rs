//! Proves a claim, or finds its least counterexample.

use std::cmp::Reverse;
use std::time::Duration;

use bouton_automata::{Automaton, Formula};
use bouton_budget::Budget;
use bouton_check::{Proved, Refuted, Theory, Trial, Verdict, points, trial};
use bouton_logic::{Measure, Statement, Topic, Translation, Valuation, Want, is_readable, needed_numeration};
use bouton_rules::{
    Claim, Connective, Error, Expr, Fold, Node, Oracle, Outcome, Question, Relation, Result, Slot, State,
    Value,
};
use dashu_int::UBig;
use itertools::{Either, Itertools};

use crate::prover::{Hints, reached};
use crate::{Computer, Prover};

/// How long, and how far, small values are tried before a proof is looked for.
const GLANCE: Duration = Duration::from_millis(15);
const GLANCE_POINTS: u64 = 256;
/// The time for each step of the first round.
const SHORT_ROUND: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub enum Decision {
    Proved(Proved),
    Refuted {
        refuted: Refuted,
        /// No smaller values can be a counterexample.
        is_least: bool,
    },
    Unknown {
        reason: Error,
        /// Every choice of values below this was tried. 1 for a claim with no free names that was found true.
        tried_below: u64,
    },
}

/// How far the search for a counterexample has come.
struct Search {
    points: std::iter::Peekable<Box<dyn Iterator<Item = Vec<u64>>>>,
    tried: u64,
}

/// Answers from the theorems where they reach, and otherwise by computing.
struct Answers<'a>(&'a Theory, &'a mut dyn Computer);

impl Oracle for Answers<'_> {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        let is = |outcome: Outcome| {
            self.0
                .value(Measure::Outcome, state, budget)
                .map(|lead| Some(Value::Bool(lead? == outcome.lead())))
        };
        let known = match question {
            Question::Wins => is(Outcome::Wins)?,
            Question::Loses => is(Outcome::Loses)?,
            Question::Draws => is(Outcome::Draws)?,
            _ => None,
        };
        known.map_or_else(|| self.1.ask(question, state, budget), Ok)
    }

    fn fold(&mut self, fold: &Fold, budget: &Budget) -> Result<Option<Value>> {
        self.1.fold(fold, budget)
    }
}

fn all_formulas(translation: &Translation<Statement>) -> Formula {
    Formula::All([translation.result.fails.clone(), translation.doubt.clone()].into())
}

impl Prover {
    /// Fails only if the claim is bad input.
    pub fn decide(&mut self, text: &str, budget: &Budget) -> Result<Decision> {
        let claim = self.rules.claim(text)?;
        let all: Box<dyn Iterator<Item = Vec<u64>>> = Box::new(points(claim.free.len()));
        let mut search = Search { points: all.peekable(), tried: 0 };
        let mut obstacle = None;
        match self.pursue(text, &claim, &mut search, &mut obstacle, budget) {
            Err(error) if !error.is_input() => {
                let tried_below =
                    search.points.peek().map_or(1, |next| next.iter().copied().max().unwrap_or(0));
                Ok(Decision::Unknown { reason: obstacle.unwrap_or(error), tried_below })
            }
            decision => decision,
        }
    }

    fn pursue(
        &mut self,
        text: &str,
        claim: &Claim,
        search: &mut Search,
        obstacle: &mut Option<Error>,
        budget: &Budget,
    ) -> Result<Decision> {
        let mut totals = Vec::new();
        let mut found = None;
        if self.theory.translate(claim, &[], budget)?.obstacle.is_some() && !claim.free.is_empty() {
            found = self.counterexample(claim, search, GLANCE_POINTS, &budget.child().with_time(GLANCE))?;
        }
        let mut fallback = None;
        // A short round comes first, so that a hard proof does not keep a near counterexample waiting.
        for is_short in [true, false] {
            if found.is_some() {
                break;
            }
            let time = |fraction| {
                if is_short { budget.share(0.1).with_time(SHORT_ROUND) } else { budget.share(fraction) }
            };
            // A single case may be quicker to try than the whole game is to solve.
            let supplied =
                self.supply(claim, &mut totals, &time(if claim.free.is_empty() { 0.1 } else { 0.8 }));
            *obstacle = reached(supplied, budget)?.err();
            match reached(self.theory.judge(text, &totals, &time(0.8)), budget)? {
                Ok(Verdict::Proved(proved)) => return Ok(Decision::Proved(proved)),
                Ok(Verdict::Refuted(refuted)) => return Ok(Decision::Refuted { refuted, is_least: true }),
                Ok(Verdict::Open(open)) => {
                    if open.counterexample.is_none() {
                        reached(self.raise_first_error(claim, &totals, &time(0.1)), budget)?.ok();
                    }
                    fallback = open.counterexample;
                    obstacle.get_or_insert(open.reason);
                }
                Err(error) => drop(obstacle.get_or_insert(error)),
            }
            found = self.counterexample(claim, search, u64::MAX, &time(0.8))?;
        }
        let is_least = found.is_some();
        let Some(values) = found.or(fallback) else {
            return Err(Error::unknown("no counterexample was found"));
        };
        let named = claim
            .free
            .iter()
            .zip(&values)
            .map(|(slot, value)| format!(" {} = {value}", claim.body.locals[*slot]))
            .join(",");
        let at = if values.is_empty() { "" } else { " at" };
        *obstacle = Some(Error::unknown(format!(
            "the claim was computed to be false{at}{named}, but the checker could not confirm that"
        )));
        let refuted = self.theory.refute(text, &values, &totals, budget)?;
        refuted
            .map(|refuted| Decision::Refuted { refuted, is_least })
            .ok_or_else(|| Error::unknown("it was not confirmed"))
    }

    /// Fails with the error that the claim raises at the least values in doubt, however large, if it does.
    fn raise_first_error(&mut self, claim: &Claim, totals: &[Automaton], budget: &Budget) -> Result<()> {
        let Translation { result: statement, doubt, .. } = self.theory.translate(claim, totals, budget)?;
        let doubt = self.theory.decider().widened(&doubt, budget)?;
        let Some(tracks) = self.theory.decider().least(&doubt, &statement.vars(), budget)? else {
            return Ok(());
        };
        let mut answers = Answers(&self.theory, &mut *self.computer);
        trial(&self.rules, claim, &statement.values(&tracks), &mut answers, budget).map(drop)
    }

    /// Tries the next values, until `most` have been tried in all or the budget is spent.
    fn counterexample(
        &mut self,
        claim: &Claim,
        search: &mut Search,
        most: u64,
        budget: &Budget,
    ) -> Result<Option<Vec<UBig>>> {
        let (mut answers, mut meter) = (Answers(&self.theory, &mut *self.computer), budget.meter());
        while let Some(point) =
            search.points.peek().filter(|_| search.tried < most && meter.spend(64).is_ok())
        {
            match trial(&self.rules, claim, point, &mut answers, budget) {
                Ok(Trial::Fails) => return Ok(Some(point.iter().map(|value| UBig::from(*value)).collect())),
                Err(error) if error.is_input() => return Err(error),
                Err(_) => break,
                Ok(_) => {
                    search.points.next();
                    search.tried += 1;
                }
            }
        }
        Ok(None)
    }

    /// Looks for the solutions and the running totals that the claim needs.
    fn supply(&mut self, claim: &Claim, totals: &mut Vec<Automaton>, budget: &Budget) -> Result<()> {
        let mut asked = Vec::new();
        loop {
            let translation = self.theory.translate(claim, totals, budget)?;
            let solutions_first = translation.wants.iter().min_by_key(|want| matches!(want, Want::Total(_)));
            match solutions_first {
                None => {
                    return self
                        .restate_period(|this, topic| this.stated_values(claim, topic, budget), budget);
                }
                Some(Want::Total(total)) => self.find_total(claim, total, totals, budget)?,
                Some(Want::Solution(topics)) => {
                    let numeration = needed_numeration(&all_formulas(&translation));
                    let hints = |this: &mut Self, topic: &Topic| Hints {
                        numeration: numeration.clone(),
                        ..this.stated_values(claim, topic, budget)
                    };
                    self.solve_one_of(topics, &mut asked, hints, budget)?;
                }
            }
        }
    }

    /// Solves the first of the topics that can be solved and has not been asked for.
    pub(crate) fn solve_one_of(
        &mut self,
        topics: &[Topic],
        asked: &mut Vec<Topic>,
        hints: impl Fn(&mut Self, &Topic) -> Hints,
        budget: &Budget,
    ) -> Result<()> {
        let mut failure = None;
        let open = topics
            .iter()
            .filter(|topic| !asked.contains(topic) && self.theory.solution(topic).is_none())
            .cloned()
            .collect_vec();
        for (index, topic) in open.iter().enumerate() {
            asked.push(topic.clone());
            let (hints, time) =
                (hints(self, topic), budget.share(if index + 1 < open.len() { 0.4 } else { 1.0 }));
            match self.solve_with(topic, &hints, &time) {
                Ok(()) => return Ok(()),
                Err(error) if error.is_input() => return Err(error),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or_else(|| {
            Error::unknown(
                "the solution that was found is too large, or of the wrong kind, for this question",
            )
        }))
    }

    /// The values that a claim such as `loses(a, b) iff …` or `grundy(n) == …` gives to all of a topic.
    fn stated_values(&mut self, claim: &Claim, topic: &Topic, budget: &Budget) -> Hints {
        let (left, right) = match &Statement::premises(claim).1.node {
            Node::Logic(Connective::Iff, left, right) => (&**left, &**right),
            Node::Compare(left, links) if matches!(links[..], [(Relation::Equal, _)]) => {
                (&**left, &links[0].1)
            }
            _ => return Hints::default(),
        };
        let Ok(model) = self.theory.model(&topic.family, budget) else { return Hints::default() };
        let stated = |(question, answer): (&Expr, &Expr)| {
            let Node::Ask(question, arguments) = &question.node else { return None };
            let mut slots = Vec::new();
            for expr in arguments.iter().flat_map(Expr::descendants) {
                match expr.node {
                    Node::Local(slot) => slots.push(slot),
                    Node::Tuple(_) | Node::List(_) | Node::Set(_) | Node::Parts(_) => {}
                    _ => return None,
                }
            }
            let is_whole = slots.len() == model.vars().len() && slots.iter().all_unique();
            let valuation = model
                .valuation(&self.rules, topic.measure, answer, &slots, budget)
                .ok()
                .filter(|_| is_whole)?
                .0;
            let text = renamed(answer, |slot| model.names.get(slots.iter().position(|own| *own == slot)?));
            match (question, valuation) {
                (Question::Wins, Valuation::Outcome { loses, draws }) => {
                    Some((Valuation::Outcome { loses: !loses, draws }, format!("not ({text})")))
                }
                (Question::Loses | Question::Grundy | Question::Score, valuation) => Some((valuation, text)),
                _ => None,
            }
        };
        let stated = [(left, right), (right, left)].into_iter().filter_map(stated);
        let (guesses, formulas) =
            stated.partition_map(|(valuation, text)| match is_readable(valuation.formula()) {
                true => Either::Left(valuation),
                false => Either::Right(text),
            });
        Hints { numeration: None, guesses, formulas }
    }
}

/// The text of an expression, with other names for some of its locals.
fn renamed<'a>(expr: &Expr, name: impl Fn(Slot) -> Option<&'a String>) -> String {
    let uses = expr.descendants().filter_map(|inner| match inner.node {
        Node::Local(slot) => Some((inner.span.range.clone(), name(slot)?)),
        _ => None,
    });
    let (mut text, start) = (expr.span.text().to_string(), expr.span.range.start);
    for (range, name) in uses.sorted_by_cached_key(|(range, _)| Reverse(range.start)).dedup() {
        let place = range.start.checked_sub(start).map(|from| from..from + range.len());
        if let Some(place) = place.filter(|place| text.get(place.clone()).is_some()) {
            text.replace_range(place, name);
        }
    }
    text
}
