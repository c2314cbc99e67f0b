//! Values by trying every move: the slow and plain way, which the checker can afford to trust.

use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};

use bouton_automata::{Automaton, Var};
use bouton_budget::Budget;
use bouton_logic::{Family, Measure, Model, Topic, folded, undecided};
use bouton_rules::{
    Error, ErrorKind, Evaluator, Int, Move, Oracle, Outcome, Question, Result, Rules, State, Value,
};
use dashu_int::UBig;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::solution::Values;
use crate::theory::as_measure;
use crate::{Theory, heaps_measure};

/// The most positions in a lemma by exhaustion.
const MOST_EXHAUSTED: usize = 1 << 20;
/// The largest heap whose value comes from the kernels for subtraction and take-and-break games.
const MOST_HEAPS: usize = 1 << 30;

#[derive(Default)]
pub(crate) struct Exhaustion {
    values: FxHashMap<Measure, FxHashMap<State, Int>>,
    /// Outcomes and depths, from working backwards. A draw has no depth.
    retrograde: FxHashMap<State, Option<(Outcome, usize)>>,
    heaps: FxHashMap<Measure, bouton_heaps::Sequence>,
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
        found.push(if matches!(measure, Measure::Grundy | Measure::Depth) {
            sum
        } else {
            gain(&choice, &sum)
        });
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
    /// The positions that are not endings, if they are few enough to try, and a model of the rest.
    pub fn unfinished(&mut self, family: &Family, budget: &Budget) -> Result<(Automaton, Model)> {
        let model = Model::without_moves(&self.rules, family, budget)?;
        let playing = self.decider.compile(
            &(model.position.clone() & !model.ends_with(|_| true)),
            &model.vars(),
            budget,
        )?;
        let tally = playing.tally(&0.into(), None, budget).map_err(undecided)?;
        if tally.is_none_or(|tally| tally.count > MOST_EXHAUSTED.into())
            || self.decider.is_satisfiable(&model.doubt, budget)?
        {
            return Err(Error::unknown("the positions are too many to try them all"));
        }
        Ok((playing, model))
    }

    /// The values of a family in which few positions have moves.
    pub(crate) fn exhausted(&mut self, topic: &Topic, budget: &Budget) -> Result<Values> {
        let (playing, model) = self.unfinished(&topic.family, budget)?;
        if topic.measure == Measure::Depth
            || topic.measure != Measure::Outcome && !self.rules.endings.is_empty()
        {
            return Err(Error::unknown("this measure is not proved by trying every position"));
        }
        let (mut graph, mut drawn) = (Vec::new(), Vec::new());
        for mut tracks in playing.members(MOST_EXHAUSTED, budget).map_err(undecided)? {
            let state = topic.family.state(&self.rules, &tracks);
            // Solving stops at a winning move, and a later one might raise an error.
            Evaluator::new(&self.rules, budget).for_each_move(&state, false, |_| Ok(Continue(())))?;
            let value = self.exhaust(topic.measure, &state, budget)?;
            match (topic.measure, Outcome::of_lead(&value)) {
                (Measure::Outcome, Outcome::Wins) => continue,
                (Measure::Outcome, Outcome::Loses) => {}
                (Measure::Outcome, Outcome::Draws) => {
                    drawn.push(tracks);
                    continue;
                }
                (Measure::Grundy, _) => tracks.push(folded(&value) >> 1),
                (Measure::Score | Measure::Depth, _) => tracks.push(folded(&value)),
            }
            graph.push(tracks);
        }
        let mut with_endings = |points: Vec<Vec<UBig>>, outcome, is_graph: bool| {
            let (numeration, vars) =
                (playing.numeration(), Var::first(playing.arity() + usize::from(is_graph)));
            let solved = Automaton::from_points(numeration, vars.len(), points, budget)?.of(&vars);
            let ended = model.position.clone() & model.ends_with(|ending| ending == outcome);
            self.decider.compiler(numeration, budget).compile(&(solved | ended), &vars)
        };
        let values =
            with_endings(graph, Outcome::Loses, topic.measure != Measure::Outcome).map_err(undecided)?;
        let draws = with_endings(drawn, Outcome::Draws, false).map_err(undecided)?;
        Ok(Values::Automata { values, draws: (!draws.is_empty()).then_some(draws), base: None })
    }

    /// A measure of a legal state, from the solutions or else by trying every move.
    pub(crate) fn exhaust(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        let rules = self.rules.clone();
        match measure {
            Measure::Grundy => rules.allow_grundy()?,
            Measure::Score if !rules.is_scoring() => {
                return Err(Error::input("only a game with `scoring` has a score"));
            }
            Measure::Outcome if rules.is_scoring() => {
                return Ok(as_measure(self.exhaust(Measure::Score, state, budget)?, Measure::Score, measure));
            }
            _ => {}
        }
        if let Some(value) = self.value(measure, state, budget)? {
            return Ok(value);
        }
        let is_sum = matches!(state.position, Value::Sum(_));
        let found =
            if rules.obeys_sprague_grundy() && (is_sum || measure == Measure::Outcome && rules.splits()) {
                let mut parts = state
                    .position
                    .parts()
                    .iter()
                    .map(|part| self.exhaust(Measure::Grundy, &State::new(part.clone()), budget));
                parts
                    .try_fold(Int::ZERO, |sum, value| Ok(&sum ^ &value?))
                    .map(|sum| as_measure(sum, Measure::Grundy, measure))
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

    fn of_heap(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Option<Int>> {
        let heap = state
            .position
            .to_u64()
            .and_then(|heap| usize::try_from(heap).ok())
            .filter(|heap| *heap < MOST_HEAPS);
        let (Some(heap), Some(game)) = (heap, self.heap_game(budget)?.cloned()) else { return Ok(None) };
        let sequence = self
            .exhaustion
            .heaps
            .entry(measure)
            .or_insert_with(|| bouton_heaps::Sequence::new(game, heaps_measure(measure)));
        Ok(Some(as_measure(sequence.value(heap, budget)?.into(), Measure::Grundy, measure)))
    }

    /// Depth first. A state's moves are listed again after each option that it had to wait for, which
    /// at most doubles the work and keeps only states in memory.
    fn descend(&mut self, measure: Measure, root: &State, budget: &Budget) -> Result<Int> {
        let values = self.exhaustion.values.entry(measure).or_default();
        let (mut path, mut waiting) = (vec![root.clone()], FxHashSet::from_iter([root.clone()]));
        while let Some(state) = path.last().filter(|_| !values.contains_key(root)) {
            budget.report("positions", values.len() as u64, None);
            budget.check()?;
            if values.len() == values.capacity() || waiting.len() == waiting.capacity() {
                budget.claim(3 * (values.len() + waiting.len()) * size_of::<(State, Int)>())?;
            }
            match by_the_rules(
                &self.rules,
                measure,
                state,
                &mut |option| Ok(values.get(option).cloned()),
                budget,
            )? {
                Ok(value) => {
                    waiting.remove(state);
                    values.insert(state.clone(), value);
                    path.pop();
                }
                Err(option) if waiting.insert(option.clone()) => path.push(option),
                Err(option) => {
                    let message = format!(
                        "there is no such value, since play can loop through {}",
                        option.position.brief()
                    );
                    return Err(Error::new(ErrorKind::Loops, message));
                }
            }
        }
        Ok(values[root].clone())
    }

    /// Lists all that can be reached, and settles it from the endings back, nearest first.
    fn work_backwards(&mut self, root: &State, budget: &Budget) -> Result<Option<(Outcome, usize)>> {
        if let Some(result) = self.exhaustion.retrograde.get(root) {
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
        self.exhaustion.retrograde.extend(results);
        Ok(self.exhaustion.retrograde[root])
    }
}

impl Oracle for Theory {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        let rules = self.rules.clone();
        let mut is = |outcome: Outcome| {
            Ok(Value::Bool(self.exhaust(Measure::Outcome, state, budget)? == outcome.lead()))
        };
        let wanted = match question {
            Question::IsPosition => return Ok(Value::Bool(true)),
            Question::Wins => return is(Outcome::Wins),
            Question::Loses => return is(Outcome::Loses),
            Question::Draws => return is(Outcome::Draws),
            Question::Grundy => return self.exhaust(Measure::Grundy, state, budget).map(Value::Int),
            Question::Score => return self.exhaust(Measure::Score, state, budget).map(Value::Int),
            Question::Depth if let Some(depth) = self.value(Measure::Depth, state, budget)? => {
                return Ok(depth.into());
            }
            Question::Depth => {
                let result = if rules.is_scoring() { None } else { self.work_backwards(state, budget)? };
                let none = || {
                    Error::input(format!(
                        "{} has no depth: it is a draw, or a game for points",
                        state.position.brief()
                    ))
                };
                return result.map(|(_, depth)| depth.into()).ok_or_else(none);
            }
            Question::Moves => None,
            Question::WinningMoves | Question::WaysToWin => Some(Outcome::Wins),
            Question::DrawingMoves => Some(Outcome::Draws),
        };
        let measure = if rules.is_scoring() { Measure::Score } else { Measure::Outcome };
        let mut options = Vec::new();
        Evaluator::new(&rules, budget).for_each_move(state, false, |choice| {
            if wanted.is_none()
                || wanted
                    == Some(Outcome::of_lead(&gain(&choice, &self.exhaust(measure, &choice.to, budget)?)))
            {
                options.push(choice.to.position);
            }
            bouton_rules::Items::within_limit(options.len()).map(Continue)
        })?;
        Ok(if question == Question::WaysToWin { options.len().into() } else { Value::set(options) })
    }
}
