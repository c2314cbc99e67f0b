//! For a finite game that is a draw: how each player never loses, as a short tree of replies up to symmetry.
//!
//! The tree leaves out whatever two plain rules take care of: win at once if you can, and otherwise do not let the
//! opponent do so. Of the replies that do not lose, it takes those that leave the least to list.

use std::fmt::Write;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Outcome, Result, Rules, State, Value};
use bouton_symmetry::{Hypergraph, Permutation};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::never_loses;

/// Larger games have no tree that anyone would read.
const MOST_POSITIONS: usize = 30_000;
const MOST_MOVES: usize = 100;
const MOST_SYMMETRIES: usize = 512;
const MOST_REPLIES: usize = 80;

/// What a player does where the tree names no reply.
pub const DEFAULT_RULES: &str = "win at once if you can, and otherwise do not let the opponent win at once";

/// Strategies that the checker has played against every line.
pub struct Replies {
    /// For the first player and for the second: a line for each reply, indented under the one before it.
    pub trees: [String; 2],
    pub symmetries: usize,
    /// Exchanges of items that generate the symmetries, in cycle notation.
    pub generators: Vec<String>,
    /// How many positions play can reach, up to symmetry.
    pub positions: usize,
}

/// A position up to symmetry.
#[derive(Clone, Default)]
struct Node {
    /// For the player to move.
    outcome: Option<Outcome>,
    /// Empty if the game is over.
    options: Vec<usize>,
    /// The replies left to list if it is one's own turn here, and if it is the opponent's. `None` where one loses.
    cost: [Option<usize>; 2],
    reply: Option<usize>,
}

struct Search<'a> {
    rules: &'a Rules,
    budget: &'a Budget,
    symmetries: Vec<Permutation>,
    places: FxHashMap<Key, usize>,
    nodes: Vec<Node>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The least image of the two players' items, as bits.
    Held([u128; 2]),
    Whole(State),
}

impl Replies {
    /// `None` unless the game has a start that is a draw, and is small.
    pub fn find(rules: &Rules, budget: &Budget) -> Result<Option<Self>> {
        if !rules.starts.contains_key(&0) || rules.is_scoring() || rules.has_again() {
            return Ok(None);
        }
        let (mut symmetries, mut generators) = (Vec::new(), Vec::new());
        if let Some(pick) = rules.pick.as_ref().filter(|pick| pick.items.len() <= 128) {
            let mut goals = Hypergraph::new(pick.items.len());
            pick.goals.iter().for_each(|goal| goals.add_edge(0, goal.iter().copied()));
            let group = goals.automorphisms(budget)?;
            if group.order().is_some_and(|order| order <= MOST_SYMMETRIES as u128) {
                symmetries = group.elements(MOST_SYMMETRIES);
                generators =
                    group.generators().iter().map(|generator| cycles(generator, &pick.items)).collect();
            }
        }
        let mut search =
            Search { rules, budget, symmetries, places: FxHashMap::default(), nodes: Vec::new() };
        let start = Evaluator::new(rules, budget).state(&[])?;
        let Some(root) = search.solve(&start, 0)? else { return Ok(None) };
        if search.nodes[root].cost.iter().any(|cost| cost.is_none_or(|cost| cost > MOST_REPLIES)) {
            return Ok(None);
        }
        let mut trees = [String::new(), String::new()];
        for (tree, moves_first) in trees.iter_mut().zip([true, false]) {
            let mut listed = FxHashMap::default();
            if moves_first {
                search.own_turn(&start, "", 0, tree, &mut listed)?
            } else {
                search.their_turn(&start, 0, tree, &mut listed)?
            }
            let reply = |state: &State, options: &[State]| {
                let wanted = listed.get(&search.place(state)?)?;
                options.iter().position(|option| search.place(option) == Some(*wanted))
            };
            if !never_loses(rules, moves_first, reply, budget)? {
                return Ok(None);
            }
        }
        Ok(Some(Self {
            trees,
            symmetries: search.symmetries.len().max(1),
            generators,
            positions: search.nodes.len(),
        }))
    }
}

fn cycles(permutation: &Permutation, items: &[Value]) -> String {
    let cycle = |first: usize| {
        std::iter::successors(Some(first), |item| Some(permutation[*item]).filter(|next| *next != first))
            .collect_vec()
    };
    let cycles =
        (0..items.len()).map(cycle).filter(|cycle| cycle.len() > 1 && cycle.iter().min() == cycle.first());
    cycles.map(|cycle| format!("[{}]", cycle.iter().map(|item| &items[*item]).format(" "))).join(" ")
}

impl Search<'_> {
    fn key(&self, state: &State) -> Key {
        let (Some(pick), [mine, theirs]) =
            (self.rules.pick.as_ref().filter(|_| !self.symmetries.is_empty()), state.position.fields())
        else {
            return Key::Whole(state.clone());
        };
        let indexes = |held: &Value| {
            held.items()
                .into_iter()
                .flat_map(|items| items.iter())
                .filter_map(|item| pick.items.binary_search(item).ok())
                .collect_vec()
        };
        let held = [indexes(mine), indexes(theirs)];
        let image = |symmetry: &Permutation| {
            held.each_ref().map(|items| items.iter().fold(0, |bits, item| bits | 1 << symmetry[*item]))
        };
        Key::Held(self.symmetries.iter().map(image).min().unwrap_or_default())
    }

    fn place(&self, state: &State) -> Option<usize> {
        self.places.get(&self.key(state)).copied()
    }

    /// The state's node, or `None` if the game is too large or can loop.
    fn solve(&mut self, state: &State, depth: usize) -> Result<Option<usize>> {
        if let Some(place) = self.place(state) {
            return Ok(self.nodes[place].outcome.map(|_| place));
        }
        let place = self.nodes.len();
        if place == MOST_POSITIONS || depth == MOST_MOVES {
            return Ok(None);
        }
        self.places.insert(self.key(state), place);
        self.nodes.push(Node::default());
        let mut options = Vec::new();
        for choice in Evaluator::new(self.rules, self.budget).moves(state)? {
            let Some(option) = self.solve(&choice.to, depth + 1)? else { return Ok(None) };
            options.push(option);
        }
        self.nodes[place] = match options.into_iter().unique().collect_vec() {
            options if options.is_empty() => {
                let outcome =
                    Evaluator::new(self.rules, self.budget).ending(state)?.unwrap_or(self.rules.stuck());
                let cost = [Outcome::Loses, Outcome::Wins].map(|defeat| (outcome != defeat).then_some(0));
                Node { outcome: Some(outcome), options, cost, reply: None }
            }
            options => self.valued(options),
        };
        Ok(Some(place))
    }

    fn valued(&self, options: Vec<usize>) -> Node {
        let is_over_as = |place: &usize, outcome| {
            self.nodes[*place].options.is_empty() && self.nodes[*place].outcome == Some(outcome)
        };
        let wins_at_once =
            |options: &[usize]| options.iter().any(|option| is_over_as(option, Outcome::Loses));
        let is_safe = |option: &&usize| {
            !is_over_as(option, Outcome::Wins) && !wins_at_once(&self.nodes[**option].options)
        };
        let needs_no_reply = wins_at_once(&options)
            || options.iter().filter(is_safe).map(|option| self.nodes[*option].cost[1]).all_equal_value()
                == Ok(Some(0));
        let replies = options.iter().filter_map(|option| Some((self.nodes[*option].cost[1]? + 1, *option)));
        let best = replies.min().filter(|_| !needs_no_reply);
        let own = if needs_no_reply { Some(0) } else { best.map(|(cost, _)| cost) };
        let theirs = options.iter().try_fold(0_usize, |all, option| {
            Some(all.saturating_add(self.nodes[*option].cost[0]?).min(usize::MAX / 2))
        });
        let outcome =
            options.iter().filter_map(|option| self.nodes[*option].outcome).map(Outcome::opposite).max();
        Node { outcome, options, cost: [own, theirs], reply: best.map(|(_, option)| option) }
    }

    /// Each move that is unlike the earlier ones, with its label and its node.
    fn choices(&mut self, state: &State) -> Result<Vec<(String, State, Option<usize>)>> {
        let moves = Evaluator::new(self.rules, self.budget).first_moves(state, usize::MAX, true)?;
        let named = moves.into_iter().map(|choice| {
            let label =
                choice.label.unwrap_or_else(|| format!("move to {}", self.rules.show(&choice.to.position)));
            (label, choice.to.clone(), self.place(&choice.to))
        });
        Ok(named.unique_by(|(.., place)| *place).collect())
    }

    fn own_turn(
        &mut self,
        state: &State,
        after: &str,
        depth: usize,
        tree: &mut String,
        listed: &mut FxHashMap<usize, usize>,
    ) -> Result<()> {
        let Some((place, reply)) =
            self.place(state).and_then(|place| Some((place, self.nodes[place].reply?)))
        else {
            return Ok(());
        };
        let Some((label, to, _)) = self.choices(state)?.into_iter().find(|(.., place)| *place == Some(reply))
        else {
            return Ok(());
        };
        listed.insert(place, reply);
        let _ = writeln!(tree, "{}{after}{label}", "  ".repeat(depth));
        self.their_turn(&to, depth + 1, tree, listed)
    }

    fn their_turn(
        &mut self,
        state: &State,
        depth: usize,
        tree: &mut String,
        listed: &mut FxHashMap<usize, usize>,
    ) -> Result<()> {
        self.choices(state)?.into_iter().try_for_each(|(label, to, _)| {
            self.own_turn(&to, &format!("if they {label}: "), depth, tree, listed)
        })
    }
}
