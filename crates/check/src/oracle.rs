//! Answers a claim's questions from the solutions, or else by trying every move: the slow and plain way.

use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};

use bouton_budget::Budget;
use bouton_heaps::Sequence;
use bouton_logic::Measure;
use bouton_rules::{
    Error, ErrorKind, Evaluator, Int, Move, Oracle, Outcome, Question, Result, Rules, State, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::theory::as_measure;
use crate::{Theory, heaps_measure};

/// The largest heap whose value comes from the kernels for subtraction and take-and-break games.
const MOST_HEAPS: u64 = 1 << 30;

/// What trying every move has found.
#[derive(Default)]
pub(crate) struct Tried {
    values: FxHashMap<Measure, FxHashMap<State, Int>>,
    /// Outcomes and depths, from working backwards. A draw has no depth.
    retrograde: FxHashMap<State, Option<(Outcome, usize)>>,
    heaps: FxHashMap<Measure, Sequence>,
}

/// A state's value from those of its options, or else an option whose value is needed.
pub fn by_the_rules(
    rules: &Rules,
    measure: Measure,
    state: &State,
    value: &mut dyn FnMut(&State) -> Result<Option<Int>>,
    budget: &Budget,
) -> Result<Result<Int, State>> {
    let by_parts = measure == Measure::Grundy && rules.obeys_sprague_grundy();
    let (mut found, mut missing, won) = (Vec::new(), None, Outcome::Wins.lead());
    let ending = Evaluator::new(rules, budget).for_each_move(state, false, |choice| {
        let parts =
            if by_parts { choice.to.position.parts() } else { std::slice::from_ref(&choice.to.position) };
        let mut sum = Int::ZERO;
        for part in parts {
            let part = State { position: part.clone(), turn: choice.to.turn };
            let Some(value) = value(&part)? else {
                missing = Some(part);
                return Ok(Continue(()));
            };
            sum = &sum ^ &value;
        }
        let is_lead = matches!(measure, Measure::Outcome | Measure::Score);
        found.push(if is_lead { gain(&choice, &sum) } else { sum });
        if measure == Measure::Outcome && found.last() == Some(&won) {
            missing = None;
            return Ok(Break(()));
        }
        Ok(Continue(()))
    })?;
    found.sort_unstable();
    Ok(match (missing, measure, found.last()) {
        (Some(option), ..) => Err(option),
        (_, Measure::Outcome, None) => Ok(ending.unwrap_or(rules.stuck()).lead()),
        (_, Measure::Grundy, None) => Ok(u8::from(rules.misere).into()),
        (_, Measure::Grundy, _) => {
            Ok(found.iter().fold(Int::ZERO, |mex, next| if *next == mex { &mex + &Int::ONE } else { mex }))
        }
        (_, Measure::Depth, None) => Ok(u8::from(ending.unwrap_or(rules.stuck()) == Outcome::Wins).into()),
        (_, Measure::Depth, Some(longest)) => {
            let quickest_win = found.iter().find(|code| (*code & &Int::ONE).is_zero());
            Ok(quickest_win.map_or(longest + &Int::ONE, |code| code + &3.into()))
        }
        (_, _, best) => Ok(best.cloned().unwrap_or(Int::ZERO)),
    })
}

/// What a move is worth to the mover, given the score or the outcome that it leads to.
fn gain(choice: &Move, value: &Int) -> Int {
    if choice.again { &choice.points + value } else { &choice.points - value }
}

impl Theory {
    /// A measure of a legal state, from the solutions or else by trying every move.
    pub(crate) fn solve(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        let rules = self.rules.clone();
        match measure {
            Measure::Grundy => rules.allow_grundy()?,
            Measure::Score if !rules.is_scoring() => {
                return Err(Error::input("only a game with `scoring` has a score"));
            }
            Measure::Outcome if rules.is_scoring() => {
                return Ok(as_measure(self.solve(Measure::Score, state, budget)?, Measure::Score, measure));
            }
            _ => {}
        }
        if let Some(value) = self.value(measure, state, budget)? {
            return Ok(value);
        }
        let by_parts =
            matches!(state.position, Value::Sum(_)) || measure == Measure::Outcome && rules.splits();
        let found = if by_parts && rules.obeys_sprague_grundy() {
            self.nim_sum(state, budget).map(|sum| as_measure(sum, Measure::Grundy, measure))
        } else if let Some(value) = self.of_heap(measure, state, budget)? {
            Ok(value)
        } else {
            self.descend(measure, state, budget)
        };
        match found {
            Err(error) if error.kind() == ErrorKind::Loops && measure == Measure::Outcome => {
                Ok(self.work_backwards(state, budget)?.map_or(Outcome::Draws, |(outcome, _)| outcome).lead())
            }
            found => found,
        }
    }

    fn nim_sum(&mut self, state: &State, budget: &Budget) -> Result<Int> {
        let mut parts = state.position.parts().iter().cloned().map(State::new);
        parts.try_fold(Int::ZERO, |sum, part| Ok(&sum ^ &self.solve(Measure::Grundy, &part, budget)?))
    }

    fn of_heap(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let heap = state.position.to_u64().filter(|heap| *heap < MOST_HEAPS);
        let (Some(heap), Some(game)) = (heap, self.heap_game(budget)?.cloned()) else { return Ok(None) };
        let sequence =
            self.tried.heaps.entry(measure).or_insert_with(|| Sequence::new(game, heaps_measure(measure)));
        Ok(Some(as_measure(sequence.value(heap as usize, budget)?.into(), Measure::Grundy, measure)))
    }

    /// Depth first. A state's moves are listed again after each option that it had to wait for, which
    /// at most doubles the work and keeps only states in memory.
    fn descend(&mut self, measure: Measure, root: &State, budget: &Budget) -> Result<Int> {
        let values = self.tried.values.entry(measure).or_default();
        let (mut path, mut waiting) = (vec![root.clone()], FxHashSet::from_iter([root.clone()]));
        while let Some(state) = path.last().filter(|_| !values.contains_key(root)) {
            budget.report("positions", values.len() as u64, None);
            budget.check()?;
            if values.len() == values.capacity() || waiting.len() == waiting.capacity() {
                budget.claim(3 * (values.len() + waiting.len()) * size_of::<(State, Int)>())?;
            }
            let mut known = |option: &State| Ok(values.get(option).cloned());
            match by_the_rules(&self.rules, measure, state, &mut known, budget)? {
                Ok(value) => {
                    waiting.remove(state);
                    values.insert(state.clone(), value);
                    path.pop();
                }
                Err(option) if waiting.insert(option.clone()) => path.push(option),
                Err(option) => {
                    let through = option.position.brief();
                    let message = format!("there is no such value, since play can loop through {through}");
                    return Err(Error::new(ErrorKind::Loops, message));
                }
            }
        }
        Ok(values[root].clone())
    }

    /// Lists all that can be reached, and settles it from the endings back, nearest first.
    fn work_backwards(&mut self, root: &State, budget: &Budget) -> Result<Option<(Outcome, usize)>> {
        if let Some(result) = self.tried.retrograde.get(root) {
            return Ok(*result);
        }
        // For each state: the moves into it, and how many of its own moves may yet save it.
        let mut graph: FxHashMap<State, (Vec<(State, bool)>, usize)> =
            [(root.clone(), Default::default())].into_iter().collect();
        let (mut pending, mut settled) = (vec![root.clone()], VecDeque::new());
        while let Some(state) = pending.pop() {
            budget.report("positions", graph.len() as u64, None);
            budget.check()?;
            let mut count = 0;
            let ending = Evaluator::new(&self.rules, budget).for_each_move(&state, false, |choice| {
                count += 1;
                pending.extend((!graph.contains_key(&choice.to)).then(|| choice.to.clone()));
                graph.entry(choice.to).or_default().0.push((state.clone(), choice.again));
                Ok(Continue(()))
            })?;
            graph.entry(state.clone()).or_default().1 = count;
            let outcome = ending.unwrap_or(self.rules.stuck());
            settled.extend((count == 0 && outcome != Outcome::Draws).then_some((state, outcome, 0)));
        }
        let mut results: FxHashMap<_, _> = graph.keys().map(|state| (state.clone(), None)).collect();
        while let Some((state, outcome, depth)) = settled.pop_front() {
            budget.check()?;
            results.insert(state.clone(), Some((outcome, depth)));
            for (earlier, again) in std::mem::take(&mut graph.entry(state).or_default().0) {
                let (result, open) =
                    (outcome.opposite_if(!again), &mut graph.entry(earlier.clone()).or_default().1);
                if *open > 0 {
                    *open = if result == Outcome::Wins { 0 } else { *open - 1 };
                    settled.extend((*open == 0).then_some((earlier, result, depth + 1)));
                }
            }
        }
        self.tried.retrograde.extend(results);
        Ok(self.tried.retrograde[root])
    }
}

impl Oracle for Theory {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        let rules = self.rules.clone();
        let mut is = |outcome: Outcome| {
            Ok(Value::Bool(self.solve(Measure::Outcome, state, budget)? == outcome.lead()))
        };
        let wanted = match question {
            Question::IsPosition => return Ok(Value::Bool(true)),
            Question::Wins => return is(Outcome::Wins),
            Question::Loses => return is(Outcome::Loses),
            Question::Draws => return is(Outcome::Draws),
            Question::Grundy => return self.solve(Measure::Grundy, state, budget).map(Value::Int),
            Question::Score => return self.solve(Measure::Score, state, budget).map(Value::Int),
            Question::Depth if let Some(depth) = self.value(Measure::Depth, state, budget)? => {
                return Ok(depth.into());
            }
            Question::Depth => {
                let result = if rules.is_scoring() { None } else { self.work_backwards(state, budget)? };
                let none =
                    format!("{} has no depth: it is a draw, or a game for points", state.position.brief());
                return result.map(|(_, depth)| depth.into()).ok_or_else(|| Error::input(none));
            }
            Question::Moves => None,
            Question::WinningMoves | Question::WaysToWin => Some(Outcome::Wins),
            Question::DrawingMoves => Some(Outcome::Draws),
        };
        let measure = if rules.is_scoring() { Measure::Score } else { Measure::Outcome };
        let mut options = Vec::new();
        Evaluator::new(&rules, budget).for_each_move(state, false, |choice| {
            let mut result = || self.solve(measure, &choice.to, budget).map(|value| gain(&choice, &value));
            if wanted.is_none() || wanted == Some(Outcome::of_lead(&result()?)) {
                options.push(choice.to.position);
            }
            bouton_rules::Items::within_limit(options.len()).map(Continue)
        })?;
        Ok(if question == Question::WaysToWin { options.len().into() } else { Value::set(options) })
    }
}
