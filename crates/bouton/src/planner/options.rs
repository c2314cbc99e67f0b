//! Finds the moves that win, draw or keep a value.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use bouton_budget::{Budget, Instant};
use bouton_rules::{Clause, ErrorKind, Evaluator, Int, Move, Outcome, Result, Rules, State, Value};
use bouton_solve::{Basis, Effort, Measure, MovesTo, Solver, within};

use super::{Planner, Request};

/// A state with more moves than this is worth a theorem, to find the good ones without listing all.
const MANY_MOVES: usize = 200_000;
/// How long they are judged one by one before that, where no theorem gave the state's value.
const JUDGING_TIME: Duration = Duration::from_millis(500);

/// What a move should achieve for the mover.
#[derive(Clone, Debug)]
pub enum Goal {
    Outcome(Outcome),
    /// This final lead in points.
    Lead(Int),
    /// An option with this Grundy value.
    Grundy(Int),
}

#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub labelled: bool,
    /// The search ends with this many moves.
    pub limit: usize,
    /// Once one move is found, how long the rest are worth. An option can be far harder than the state, or endless.
    pub patience: Option<Duration>,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub moves: Vec<Move>,
    /// Patience ran out before every move was judged.
    pub unsettled: bool,
}

/// The Grundy value of the options that are asked for, if they have just one.
pub fn sought_nimber(request: &MovesTo) -> Option<Int> {
    match request.measure {
        Measure::Grundy => Some(request.value.clone()),
        Measure::Outcome => request.value.is_negative().then_some(Int::ZERO),
        Measure::Depth | Measure::Score => None,
    }
}

/// The moves that bring a part from its Grundy value to the one that is wanted of it, each with the index of that part.
/// `moves` finds up to so many for one part.
pub fn moves_in_parts(
    nimbers: &[Int],
    wanted: &[Int],
    limit: usize,
    mut moves: impl FnMut(usize, &Goal, usize) -> Result<Listing>,
) -> Result<Vec<(usize, Move)>> {
    // A lower value can always be reached and a higher one seldom, so the limit is met soonest in this order.
    let (lowered, raised): (Vec<_>, Vec<_>) =
        (0..nimbers.len()).partition(|&part| wanted[part] < nimbers[part]);
    let mut found = Vec::new();
    for part in lowered.into_iter().chain(raised) {
        if found.len() >= limit {
            break;
        }
        let listing = moves(part, &Goal::Grundy(wanted[part].clone()), limit - found.len())?;
        found.extend(listing.moves.into_iter().map(|choice| (part, choice)));
    }
    found.sort_by_cached_key(|(part, _)| *part);
    Ok(found)
}

/// The move of a line whose loops are held at the values in `locals`, if it is legal.
pub fn replay(
    rules: &Rules,
    line: usize,
    locals: &[Value],
    request: &MovesTo,
    budget: &Budget,
) -> Result<Option<Move>> {
    let others: Vec<_> = rules.moves[line]
        .clauses
        .iter()
        .filter(|clause| !matches!(clause, Clause::For(..)))
        .cloned()
        .collect();
    Ok(Evaluator::new(rules, budget)
        .moves_of_line(request.from, line, &others, locals, request.labelled)?
        .pop())
}

impl Planner {
    /// The moves that reach `goal`, counting each choice of each line.
    pub fn moves(&mut self, state: &State, goal: &Goal, search: &Search, budget: &Budget) -> Result<Listing> {
        let target = match goal {
            Goal::Outcome(wanted) if self.outcome(state, budget)? < *wanted => return Ok(Listing::default()),
            Goal::Outcome(wanted) if !self.scoring => Some((Measure::Outcome, wanted.opposite().lead())),
            Goal::Grundy(nimber) => Some((Measure::Grundy, nimber.clone())),
            _ => None,
        };
        let Some((measure, value)) = target else { return self.judge_each(state, goal, search, budget) };
        let request =
            MovesTo { from: state, measure, value: &value, labelled: search.labelled, limit: search.limit };
        match self.moves_to(&request, budget)? {
            Some(moves) => Ok(Listing { moves, unsettled: false }),
            None => self.judge_each(state, goal, search, budget),
        }
    }

    /// The moves that are asked for, if there is a better way than to judge each.
    pub(super) fn moves_to(&mut self, moves_to: &MovesTo, budget: &Budget) -> Result<Option<Vec<Move>>> {
        let request: Request<Vec<Move>> = &|engine, effort, budget| engine.moves_to(moves_to, effort, budget);
        let mut moves = self.by_theorem(request, budget)?;
        if moves.is_none() && self.sprague_grundy && matches!(moves_to.from.position, Value::Sum(_)) {
            return match self.moves_by_parts(moves_to, budget) {
                Err(error) if error.kind() == ErrorKind::Loops => Ok(None),
                moves => moves.map(Some),
            };
        }
        if moves.is_none() {
            moves = self.first_reply(request, Effort::Quick, budget)?.answer();
        }
        if moves.is_none() && self.prover.is_some() && self.has_many_moves(moves_to.from, budget)? {
            // What computed the state's value has mostly computed those of its options too.
            let is_computed = self.basis == Basis::Computed;
            if is_computed {
                moves = within(JUDGING_TIME, budget, |budget| self.judge_for(moves_to, budget))?;
            }
            if moves.is_none() {
                moves = self.by_new_theorem(request, is_computed.then_some(4 * JUDGING_TIME), budget)?;
            }
        }
        if moves.is_none() {
            moves = self.first_reply(request, Effort::Full, budget)?.answer();
        }
        Ok(moves)
    }

    fn judge_for(&mut self, request: &MovesTo, budget: &Budget) -> Result<Vec<Move>> {
        let goal = match request.measure {
            Measure::Grundy => Goal::Grundy(request.value.clone()),
            _ => Goal::Outcome(Outcome::of_lead(request.value).opposite()),
        };
        let search = Search { labelled: request.labelled, limit: request.limit, patience: None };
        Ok(self.judge_each(request.from, &goal, &search, budget)?.moves)
    }

    fn has_many_moves(&self, state: &State, budget: &Budget) -> Result<bool> {
        let mut count = 0;
        let listed = within(Effort::QUICK, budget, |budget| {
            Evaluator::new(&self.rules, budget).for_each_move(state, false, |_| {
                count += 1;
                Ok(if count > MANY_MOVES { Break(()) } else { Continue(()) })
            })
        })?;
        Ok(listed.is_none() || count > MANY_MOVES)
    }

    /// A sum is won by the moves that bring one part to the xor of the others.
    fn moves_by_parts(&mut self, request: &MovesTo, budget: &Budget) -> Result<Vec<Move>> {
        let total = self.value(Measure::Grundy, request.from, budget)?;
        let Some(change) = sought_nimber(request).map(|sought| &sought ^ &total) else {
            return Ok(Vec::new());
        };
        let nimber = |part: &Value| self.value(Measure::Grundy, &State::new(part.clone()), budget);
        let nimbers = request.from.position.parts().iter().map(nimber).collect::<Result<Vec<_>>>()?;
        let wanted: Vec<_> = nimbers.iter().map(|nimber| nimber ^ &change).collect();
        self.moves_to_nimbers(request, &nimbers, &wanted, budget)
    }

    /// As [`moves_in_parts`], where the parts are those of a sum.
    pub(super) fn moves_to_nimbers(
        &mut self,
        request: &MovesTo,
        nimbers: &[Int],
        wanted: &[Int],
        budget: &Budget,
    ) -> Result<Vec<Move>> {
        let parts = request.from.position.parts();
        let found = moves_in_parts(nimbers, wanted, request.limit, |part, goal, limit| {
            let search = Search { labelled: request.labelled, limit, patience: None };
            self.moves(&State::new(parts[part].clone()), goal, &search, budget)
        })?;
        let in_sum = |(part, choice): (usize, Move)| {
            budget.check()?;
            let others = parts[..part].iter().chain(&parts[part + 1..]).cloned();
            Ok(Move { to: State::new(Value::sum(others.chain([choice.to.position]))), part, ..choice })
        };
        found.into_iter().map(in_sum).collect()
    }

    fn reaches(&mut self, choice: &Move, goal: &Goal, budget: &Budget) -> Result<bool> {
        let measure = match goal {
            Goal::Grundy(nimber) => return Ok(self.value(Measure::Grundy, &choice.to, budget)? == *nimber),
            _ if self.scoring => Measure::Score,
            _ => Measure::Outcome,
        };
        let value = self.value(measure, &choice.to, budget)?;
        let lead = if choice.again { &choice.points + &value } else { &choice.points - &value };
        Ok(matches!(goal, Goal::Lead(wanted) if *wanted == lead)
            || matches!(goal, Goal::Outcome(wanted) if *wanted == Outcome::of_lead(&lead)))
    }

    /// Asks about every option. With patience, a hard one is put aside and comes up again with more time.
    fn judge_each(
        &mut self,
        state: &State,
        goal: &Goal,
        search: &Search,
        budget: &Budget,
    ) -> Result<Listing> {
        let (rules, began) = (self.rules.clone(), Instant::now());
        let (mut found, mut hard) = (Vec::<(usize, Move)>::new(), Vec::new());
        let mut slice = search.patience.map(|patience| patience / 16);
        let mut judge = |numbered: (usize, Move), slice: Option<Duration>, hard: &mut Vec<(usize, Move)>| {
            let is_late =
                !found.is_empty() && search.patience.is_some_and(|patience| began.elapsed() > patience);
            let verdict = match slice {
                _ if is_late => None,
                Some(slice) => {
                    within(slice, budget, |budget| match self.reaches(&numbered.1, goal, budget) {
                        // More time would not help with a limit of the language.
                        Err(error) if error.kind() == ErrorKind::TooLarge => Ok(Err(error)),
                        verdict => verdict.map(Ok),
                    })?
                    .transpose()?
                }
                None => Some(self.reaches(&numbered.1, goal, budget)?),
            };
            match verdict {
                Some(true) => found.push(numbered),
                Some(false) => {}
                None => hard.push(numbered),
            }
            Result::<_>::Ok(if is_late || found.len() == search.limit { Break(()) } else { Continue(()) })
        };
        let (mut count, mut flow) = (0, Continue(()));
        Evaluator::new(&rules, budget).for_each_move(state, search.labelled, |choice| {
            count += 1;
            flow = judge((count, choice), slice, &mut hard)?;
            Ok(flow)
        })?;
        // Each round gives four times as long. What no method reaches fails at once, so the rounds are counted.
        for _ in 0..16 {
            slice = slice.map(|slice| slice.saturating_mul(4));
            for numbered in std::mem::take(&mut hard) {
                match flow {
                    Continue(()) => flow = judge(numbered, slice, &mut hard)?,
                    Break(()) => hard.push(numbered),
                }
            }
        }
        found.sort_by_cached_key(|(number, _)| *number);
        Ok(Listing {
            moves: found.into_iter().map(|(_, choice)| choice).collect(),
            unsettled: !hard.is_empty(),
        })
    }
}
