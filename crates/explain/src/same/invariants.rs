//! What any map that makes two games one would keep: counts of the positions near the end of play.
//!
//! A position is *within k moves of the end* if play from it ends in at most k moves, however it goes. Automata list
//! all such positions where the rules are linear. Elsewhere those among the small positions give a lower bound.

use std::collections::BTreeMap;

use bouton_automata::{Automaton, Formula, Linear};
use bouton_budget::Budget;
use bouton_logic::{Decider, Family, Model, Part, undecided};
use bouton_rules::{Error, Evaluator, Int, Outcome, Pick, Result, Rules, State, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Named;
use crate::playbook::fields_of;
use crate::referee::attempt;
use crate::search::shells;

const MOST_MOVES: usize = 300;
const MOST_POSITIONS: usize = 2000;
/// Subsets of this many items can still be counted one by one.
const MOST_ITEMS: usize = 24;

/// Which of the positions within some moves of the end are counted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    All,
    Result(Outcome),
    Options(usize),
    Grundy(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Exactly,
    AtLeast,
    /// There are endlessly many positions in all, and at least this many of each other kind.
    Endless,
}

struct Counts {
    by_kind: BTreeMap<Kind, usize>,
    extent: Extent,
}

/// A sentence that says how the games differ, if one is found.
pub fn difference(games: [Named; 2], budget: &Budget) -> Result<Option<String>> {
    if let [Some(one), Some(other)] = games.map(|game| game.rules.pick.as_ref())
        && let Some(reason) = between_picks(games, [one, other], budget)?
    {
        return Ok(Some(reason));
    }
    let found = attempt(budget, |budget| {
        let [first, second] = games.map(|game| Census::new(game.rules, budget));
        let mut censuses = [first?, second?];
        for moves in 0..MOST_MOVES {
            let [first, second] = censuses.each_mut().map(|census| census.counts(moves, budget));
            let counts = [first?, second?];
            if let Some(reason) = contrast(games, moves, &counts) {
                return Ok(Some(reason));
            } else if moves > 3 && counts.iter().all(|counts| counts.extent != Extent::Exactly) {
                break;
            }
        }
        Ok(None)
    });
    found.map(Option::flatten)
}

fn sentence([first, second]: [Named; 2], what: &str, [one, other]: [String; 2]) -> String {
    let [first, second] =
        if first.name == second.name { ["the first game", "the second"] } else { [first.name, second.name] };
    format!(
        "Any map that made them one would keep the number of {what}. That is {one} in {first}, but {other} in {second}."
    )
}

fn contrast(games: [Named; 2], moves: usize, counts: &[Counts; 2]) -> Option<String> {
    let count = |game: usize, kind| match (counts[game].extent, kind) {
        (Extent::Endless, Kind::All) => usize::MAX,
        _ => counts[game].by_kind.get(&kind).copied().unwrap_or(0),
    };
    let is_fewer = |game: usize, kind| {
        counts[game].extent == Extent::Exactly && count(game, kind) < count(1 - game, kind)
    };
    let kinds = [Kind::All]
        .into_iter()
        .chain(counts.iter().flat_map(|counts| counts.by_kind.keys().copied()))
        .sorted_unstable();
    let is_defined = |kind: &Kind| match kind {
        Kind::Grundy(_) => games.iter().all(|game| game.rules.obeys_sprague_grundy()),
        Kind::Result(_) => games.iter().all(|game| !game.rules.is_scoring()),
        _ => true,
    };
    let kind = kinds.filter(is_defined).find(|kind| is_fewer(0, *kind) || is_fewer(1, *kind))?;
    let shown = [0, 1].map(|game| match (counts[game].extent, count(game, kind)) {
        (_, usize::MAX) => "infinite".into(),
        (Extent::Exactly, count) => count.to_string(),
        (_, count) => format!("at least {count}"),
    });
    let positions = match kind {
        Kind::All => "positions".into(),
        Kind::Result(outcome) => format!("{} positions", ["lost", "drawn", "won"][outcome as usize]),
        Kind::Grundy(value) => format!("positions that have the Grundy value {value} and"),
        Kind::Options(count) => {
            format!("positions that have exactly {count} option{} and", if count == 1 { "" } else { "s" })
        }
    };
    let place = match moves {
        0 => "at which the game is over".into(),
        _ => format!(
            "from which the game is over within {moves} move{}, however play goes",
            if moves == 1 { "" } else { "s" }
        ),
    };
    let sides = if games.iter().any(|game| !game.rules.sides.is_empty()) {
        ", counted with each side to move"
    } else {
        ""
    };
    Some(sentence(games, &format!("{positions} {place}{sides}"), shown))
}

/// Compares the counts of all positions, and of those at which the player to move has lost.
fn between_picks(games: [Named; 2], picks: [&Pick; 2], budget: &Budget) -> Result<Option<String>> {
    let sizes = picks.map(|pick| pick.items.len());
    if sizes[0] != sizes[1] {
        return Ok(Some(sentence(
            games,
            "positions, in which each item is free or is held by one of the players",
            sizes.map(|size| format!("3^{size}")),
        )));
    } else if sizes[0] > MOST_ITEMS {
        return Ok(None);
    }
    let mut counts = [0_u64; 2];
    for (count, pick) in counts.iter_mut().zip(picks) {
        let mut holds_goal = vec![false; 1 << sizes[0]];
        pick.goals
            .iter()
            .for_each(|goal| holds_goal[goal.iter().map(|item| 1 << item).sum::<usize>()] = true);
        for item in 0..sizes[0] {
            budget.check()?;
            (0..holds_goal.len())
                .filter(|held| held >> item & 1 == 1)
                .for_each(|held| holds_goal[held] |= holds_goal[held ^ 1 << item]);
        }
        // The other player holds any subset of the rest.
        *count = holds_goal
            .iter()
            .positions(|holds| *holds)
            .map(|held| 1 << (sizes[0] - held.count_ones() as usize))
            .sum();
    }
    let [one, other] = games.map(|game| game.rules.misere);
    let what = format!(
        "positions at which the game is over and the player to move has {}",
        if one { "won" } else { "lost" }
    );
    counts[1] *= u64::from(one == other);
    Ok((counts[0] != counts[1]).then(|| sentence(games, &what, counts.map(|count| count.to_string()))))
}

#[derive(Clone)]
struct Facts {
    /// The most moves that play can last.
    height: usize,
    outcome: Outcome,
    options: usize,
    grundy: usize,
}

struct Census<'a> {
    evaluator: Evaluator<'a>,
    model: Option<Model>,
    decider: Decider,
    /// The positions within 0, 1, 2, … moves of the end.
    levels: Vec<Automaton>,
    /// Small positions, or all of them if `is_complete`, for rules without a model.
    small: Vec<State>,
    is_complete: bool,
    /// What is known of each state: its facts, or that play can last more than this many moves.
    known: FxHashMap<State, std::result::Result<Facts, usize>>,
}

impl<'a> Census<'a> {
    fn new(rules: &'a Rules, budget: &'a Budget) -> Result<Self> {
        let (mut evaluator, mut decider) = (Evaluator::new(rules, budget), Decider::default());
        let mut model = Model::new(rules, &Family::default(), budget)
            .ok()
            .filter(|model| model.is_linear() && (!rules.splits() || rules.sides.is_empty()));
        if let Some(doubt) = model.as_ref().map(|model| model.doubt.clone())
            && decider.is_satisfiable(&doubt, budget)?
        {
            model = None;
        }
        let points =
            fields_of(rules).into_iter().flat_map(|fields| shells(fields.len()).take(MOST_POSITIONS / 4));
        let mut positions =
            points.map(|point| Value::from_fields(point.into_iter().map(Value::from))).collect_vec();
        let items = rules.pick.as_ref().map(|pick| &pick.items).filter(|items| items.len() <= 9);
        for owners in items.into_iter().flat_map(|items| {
            items.iter().map(|item| [0, 1, 2].map(|owner| (owner, item))).multi_cartesian_product()
        }) {
            positions.push(Value::tuple([0, 1].map(|player| {
                Value::set(owners.iter().filter(|own| own.0 == player).map(|own| own.1.clone()))
            })));
        }
        let mut small = Vec::new();
        for (position, turn) in positions.into_iter().cartesian_product(0..rules.sides.len().max(1) as u8) {
            small.extend(evaluator.position(position)?.map(|position| State { position, turn }));
        }
        let (small, is_complete) = (small.into_iter().unique().collect(), items.is_some());
        Ok(Self {
            evaluator,
            model,
            decider,
            levels: Vec::new(),
            small,
            is_complete,
            known: FxHashMap::default(),
        })
    }

    /// Asked for 0, 1, 2, … moves in turn.
    fn counts(&mut self, moves: usize, budget: &Budget) -> Result<Counts> {
        let (mut states, mut extent) =
            (self.small.clone(), if self.is_complete { Extent::Exactly } else { Extent::AtLeast });
        if let Some(model) = &self.model {
            let lasts_longer = model.steps.iter().map(|step| {
                step.some(!within(
                    &self.levels,
                    model,
                    &step.item.to.parts,
                    &step.item.to.turn,
                    moves.checked_sub(1),
                ))
            });
            let level = self.decider.compile(
                &(model.position.clone() & !Formula::any(lasts_longer)),
                &model.vars(),
                budget,
            )?;
            let limit = if level.is_finite() { MOST_POSITIONS } else { MOST_POSITIONS / 20 };
            let members = level.members(limit, budget).map_err(undecided)?;
            extent = if !level.is_finite() {
                Extent::Endless
            } else if members.len() < limit {
                Extent::Exactly
            } else {
                Extent::AtLeast
            };
            states =
                members.iter().map(|tracks| model.family.state(self.evaluator.rules(), tracks)).collect();
            self.levels.push(level);
        }
        let mut by_kind = BTreeMap::new();
        for state in &states {
            let Some(Facts { outcome, options, grundy, .. }) = self.facts(state, moves)? else { continue };
            for kind in [Kind::All, Kind::Result(outcome), Kind::Options(options), Kind::Grundy(grundy)] {
                *by_kind.entry(kind).or_default() += 1;
            }
        }
        Ok(Counts { by_kind, extent })
    }

    /// `None` if play can last more than this many moves.
    fn facts(&mut self, state: &State, moves: usize) -> Result<Option<Facts>> {
        match self.known.get(state) {
            Some(Ok(facts)) => return Ok(Some(facts.clone()).filter(|facts| facts.height <= moves)),
            Some(Err(exceeded)) if *exceeded >= moves => return Ok(None),
            _ if self.known.len() > 100 * MOST_POSITIONS => return Err(Error::unknown("too many positions")),
            _ => {}
        }
        let mut options: Vec<(State, bool, Int)> = Vec::new();
        for choice in self.evaluator.moves(state)? {
            options.push((self.without_idle_parts(choice.to)?, choice.again, choice.points));
        }
        let options = options.into_iter().unique().collect_vec();
        let over = self.evaluator.ending(state)?.unwrap_or(self.evaluator.rules().stuck());
        let mut facts = Facts {
            height: 0,
            outcome: if options.is_empty() { over } else { Outcome::Loses },
            options: options.len(),
            grundy: 0,
        };
        let mut reached = FxHashSet::default();
        for (option, again, _) in &options {
            let Some(next) = moves.checked_sub(1).map(|left| self.facts(option, left)).transpose()?.flatten()
            else {
                self.known.insert(state.clone(), Err(moves));
                return Ok(None);
            };
            reached.insert(next.grundy);
            facts.height = facts.height.max(next.height + 1);
            facts.outcome = facts.outcome.max(next.outcome.opposite_if(!again));
        }
        facts.grundy = (0..).take_while(|value| reached.contains(value)).count();
        self.known.insert(state.clone(), Ok(facts.clone()));
        Ok(Some(facts))
    }

    /// In a game that splits, parts in which neither side can move do not count.
    fn without_idle_parts(&mut self, state: State) -> Result<State> {
        let rules = self.evaluator.rules();
        if !rules.splits() {
            return Ok(state);
        }
        let mut live = Vec::new();
        for (part, turn) in
            state.position.parts().iter().enumerate().cartesian_product(0..rules.sides.len().max(1) as u8)
        {
            let can_move = !self.evaluator.moves(&State { position: part.1.clone(), turn })?.is_empty();
            live.extend(can_move.then_some(part));
        }
        Ok(State {
            position: Value::sum(live.into_iter().dedup().map(|(_, part)| part.clone())),
            turn: state.turn,
        })
    }
}

/// That play in these parts together lasts at most `moves`, which is `None` for less than none.
fn within(
    levels: &[Automaton],
    model: &Model,
    parts: &[Part],
    turn: &Linear,
    moves: Option<usize>,
) -> Formula {
    let (Some(moves), [first, rest @ ..]) = (moves, parts) else { return Formula::Constant(moves.is_some()) };
    let tracks = model.tracks(&bouton_logic::Place { parts: vec![first.clone()], turn: turn.clone() });
    let shares = if rest.is_empty() { moves } else { 0 }..=moves;
    Formula::any(
        shares.map(|own| levels[own].of(&tracks) & within(levels, model, rest, turn, Some(moves - own))),
    )
}
