//! Lists that count the tokens on each place, where a move takes some from one place and puts some on others.
//!
//! If each move takes one token, every token is a game of its own, and the list is their sum.
//!
//! If a move carries a number of them to one place, and the numbers allowed are the same everywhere, it may be a
//! staircase: a lone token has the value 0 or 1 wherever it stands. Then each move is between a place of value 1 and
//! one of value 0, or off the list, so it lowers or raises just one heap on the places of value 1, by an allowed number.
//! That changes the heap's value in the game of taking those numbers, and each such take is a move. So the Grundy value
//! is the xor of those heaps' values.

mod flow;
mod transfers;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{FieldKind, Int, Move, Override, Result, Rules, Settings, State, Value};
use bouton_solve::{Effort, Engine, Measure, MovesTo, Reply, Search};
use itertools::Itertools;
use transfers::{Line, Transfer};

use super::options::{replay, sought_nimber};
use super::variant::unless_faulty;
use crate::Game;

const ONE_TOKEN: &str =
    "param leaves = []\nposition place\nmove for tokens in leaves[place] -> parts(tokens)";
const ONE_HEAP: &str = "param takes = {}\nposition heap\nmove for take in takes -> heap - take";

pub struct Tokens {
    rules: Arc<Rules>,
    lines: Vec<Line>,
    /// For each length of list that has been asked about.
    boards: HashMap<usize, Option<Board>>,
}

struct Board {
    transfers: Vec<Transfer>,
    /// The Grundy value of a lone token on each place.
    lone: Vec<Int>,
    heaps: Heaps,
}

/// How many tokens a move takes.
enum Heaps {
    One,
    Any,
    /// One of a set, as in this subtraction game.
    Some(Box<Game>),
}

fn game_with(rules: &str, param: &str, value: Value, budget: &Budget) -> Result<Game> {
    let settings = Settings { params: vec![(param.into(), Override::Value(value))], misere: false };
    Game::new("a part", rules, &settings, budget)
}

impl Board {
    fn of(transfers: Vec<Transfer>, length: usize, budget: &Budget) -> Result<Option<Self>> {
        let are_single = transfers.iter().all(|transfer| transfer.amount == Some(1));
        let (mut leaves, mut amounts) = (vec![Vec::new(); length], BTreeMap::<_, BTreeSet<_>>::new());
        for Transfer { source, amount, gains, .. } in &transfers {
            let is_carried = gains.len() <= 1 && gains.iter().all(|(_, gain)| *gain == amount.unwrap_or(1));
            if !are_single && !is_carried {
                return Ok(None);
            }
            // Two tokens on one place cancel, but stay in so that a loop through it is seen.
            let copies = |gain: i64| if are_single { 2 - gain as usize % 2 } else { 1 };
            let left =
                gains.iter().flat_map(|&(place, gain)| std::iter::repeat_n(place.into(), copies(gain)));
            leaves[*source].push(Value::list(left));
            amounts.entry((source, gains.first().map(|gain| gain.0))).or_default().insert(*amount);
        }
        let mut token =
            game_with(ONE_TOKEN, "leaves", Value::list(leaves.into_iter().map(Value::list)), budget)?;
        let value = |place: usize| token.value(Measure::Grundy, &State::new(place.into()), budget);
        let lone: Vec<Int> = (0..length).map(value).try_collect()?;
        let heaps = match amounts.values().all_equal_value() {
            _ if are_single => Heaps::One,
            _ if lone.iter().any(|value| value.bits() > 1) => return Ok(None),
            _ if amounts.values().all(|takes| takes.contains(&None)) => Heaps::Any,
            Ok(takes) => {
                let takes = Value::set(takes.iter().flatten().map(|&take| take.into()));
                Heaps::Some(game_with(ONE_HEAP, "takes", takes, budget)?.into())
            }
            Err(_) => return Ok(None),
        };
        Ok(Some(Self { transfers, lone, heaps }))
    }

    /// What so many tokens on a place add to the Grundy value.
    fn nimber(&mut self, place: usize, tokens: &Int, budget: &Budget) -> Result<Int> {
        Ok(match &mut self.heaps {
            _ if self.lone[place].is_zero() => Int::ZERO,
            Heaps::One => &self.lone[place] * &(tokens & &Int::ONE),
            Heaps::Any => tokens.clone(),
            Heaps::Some(game) => {
                game.value(Measure::Grundy, &State::new(Value::Int(tokens.clone())), budget)?
            }
        })
    }

    fn grundy(&mut self, counts: &[Int], budget: &Budget) -> Result<Int> {
        let mut places = counts.iter().enumerate();
        places.try_fold(Int::ZERO, |sum, (place, tokens)| Ok(&sum ^ &self.nimber(place, tokens, budget)?))
    }

    /// The amount for which a transfer is legal and changes the Grundy value by this xor, if there is one.
    fn amount(
        &mut self,
        transfer: &Transfer,
        counts: &[Int],
        change: &Int,
        budget: &Budget,
    ) -> Result<Option<Int>> {
        let held = &counts[transfer.source];
        let amount = match (transfer.amount, transfer.gains.first()) {
            (Some(amount), _) => amount.into(),
            (None, Some(&(place, _))) if self.lone[transfer.source].is_zero() => {
                &(&counts[place] ^ change) - &counts[place]
            }
            (None, _) => held - &(held ^ change),
        };
        if !(&Int::ONE..=held).contains(&&amount) {
            return Ok(None);
        }
        let gains = transfer
            .gains
            .iter()
            .map(|&(place, gain)| (place, transfer.amount.map_or(amount.clone(), |_| gain.into())));
        let mut changed = Int::ZERO;
        for (place, gain) in gains.chain([(transfer.source, -&amount)]) {
            for tokens in [&counts[place], &(&counts[place] + &gain)] {
                changed = &changed ^ &self.nimber(place, tokens, budget)?;
            }
        }
        Ok((changed == *change).then_some(amount))
    }
}

impl Tokens {
    pub fn engine(rules: &Arc<Rules>) -> Option<Box<dyn Engine>> {
        let is_one_list = matches!(&rules.fields[..], [field] if field.kind == FieldKind::List);
        (is_one_list && rules.condition.is_none() && rules.obeys_sprague_grundy()).then_some(())?;
        let lines = rules.moves.iter().enumerate().map(|(index, line)| Line::of(index, line, rules));
        Some(Box::new(Self {
            rules: rules.clone(),
            lines: lines.collect::<Option<_>>()?,
            boards: HashMap::new(),
        }))
    }

    fn board(&self, length: usize, budget: &Budget) -> Result<Option<Board>> {
        let mut transfers = Vec::new();
        for line in &self.lines {
            let Some(more) = line.transfers(length, &self.rules, budget)? else { return Ok(None) };
            transfers.extend(more);
        }
        Board::of(transfers, length, budget)
    }

    /// Does some work with the board of a state, the lines, and the counts there.
    fn ask<T>(
        &mut self,
        state: &State,
        budget: &Budget,
        work: impl FnOnce(&mut Board, &[Line], &[Int]) -> Result<T>,
    ) -> Result<Option<T>> {
        let Value::List(items) = &state.position else { return Ok(None) };
        let counts: Option<Vec<Int>> = items.iter().map(|item| item.int().ok().cloned()).collect();
        let Some(counts) = counts.filter(|counts| !counts.is_empty()) else { return Ok(None) };
        if !self.boards.contains_key(&counts.len()) {
            let board = unless_faulty(self.board(counts.len(), budget))?.flatten();
            self.boards.insert(counts.len(), board);
        }
        let board = self.boards.get_mut(&counts.len()).and_then(Option::as_mut);
        board.map(|board| work(board, &self.lines, &counts)).transpose()
    }
}

impl Engine for Tokens {
    fn method(&self) -> String {
        match self.boards.values().flatten().all(|board| matches!(board.heaps, Heaps::One)) {
            true => "each token as a game of its own, since the list counts tokens that move one at a time",
            false => "the heaps on every second step, since the list counts tokens on a staircase",
        }
        .into()
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let mut search = Search::new(&self.rules);
        let mut solve = |budget: &Budget| {
            self.ask(state, budget, |board, _, counts| {
                board.grundy(counts, budget).map(|nimber| measure.of_nimber(nimber))
            })
        };
        let reply = match measure {
            // A long list with few tokens is searched sooner than its moves are read.
            Measure::Outcome => {
                effort.attempt(budget, |budget| search.outcome_beside(&mut solve, state, budget))
            }
            Measure::Grundy => effort.attempt(budget, solve),
            Measure::Depth | Measure::Score => return Ok(Reply::Declined),
        };
        reply.map(Reply::flatten)
    }

    fn moves_to(&mut self, request: &MovesTo, _: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        // Where a search found the outcome first, it will find the moves too.
        let is_read = request.from.position.items().is_ok_and(|items| self.boards.contains_key(&items.len()));
        let Some(sought) = sought_nimber(request).filter(|_| is_read) else { return Ok(Reply::Declined) };
        let rules = self.rules.clone();
        self.ask(request.from, budget, |board, lines, counts| {
            let (change, mut moves) = (&board.grundy(counts, budget)? ^ &sought, Vec::new());
            for index in 0..board.transfers.len() {
                budget.check()?;
                let transfer = board.transfers[index].clone();
                if moves.len() < request.limit
                    && let Some(amount) = board.amount(&transfer, counts, &change, budget)?
                {
                    let locals = lines[transfer.line].locals_of(&transfer, Value::Int(amount));
                    moves.extend(replay(&rules, transfer.line, &locals, request, budget)?);
                }
            }
            Ok(moves)
        })
        .map(Reply::from)
    }
}
