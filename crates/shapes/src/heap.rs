//! Subtraction games and take-and-break games.

use bouton_budget::{Budget, Stop};
use bouton_heaps::{Breaking, Game, Leaves, Subtraction, Takes};
use bouton_rules::{Clause, Node, Outcome, Rules};
use itertools::Itertools;

use crate::linear::{Linear, Var};
use crate::outline::{Outline, Path, amounts, recognise};
use crate::polyhedron::Polyhedron;
use crate::sparse::Sparse;
use crate::symbolic::Interpreter;

/// The largest m for which takes may depend on n % m.
const MOST_RESIDUES: u64 = 128;
const HEAP: Var = Var::Field(0);

/// The game on one heap that the rules describe, if every natural number is a position.
///
/// Misère play and `reach` lines are folded into it, so the rules may still have no Grundy values.
pub fn heap_game(rules: &Rules, budget: &Budget) -> Result<Option<Game>, Stop> {
    Ok(Heap::of(rules, budget)?.filter(|heap| heap.smallest == 0).and_then(|heap| heap.exact().cloned()))
}

/// A game on one heap, whose takes may be known only as far as they are listed.
#[derive(Clone, Debug)]
pub struct Heap {
    /// The least position: 1 in a game with `where n > 0`, and otherwise 0.
    pub smallest: u64,
    moves: Moves,
}

#[derive(Clone, Debug)]
enum Moves {
    Exact(Game),
    Sparse(Sparse),
}

impl Heap {
    pub fn of(rules: &Rules, budget: &Budget) -> Result<Option<Self>, Stop> {
        if rules.fields.len() != 1 {
            return Ok(None);
        }
        let mut sparse = None;
        let exact = recognise(rules, None, budget, |interpreter| {
            let outline = Outline::of(rules, interpreter)?;
            sparse = sparse.take().or_else(|| {
                Sparse::of(&outline, &interpreter.doubts).filter(|_| is_position_from(0, &outline))
            });
            if !interpreter.doubts.is_empty() {
                return None;
            }
            let smallest = (0..=1).find(|&smallest| is_position_from(smallest, &outline))?;
            let game = (smallest == 0).then(|| subtraction(rules, &outline, interpreter, budget)).flatten();
            Some(Self {
                smallest,
                moves: Moves::Exact(game.or_else(|| breaking(rules, &outline, smallest, budget))?),
            })
        })?;
        Ok(exact.or(sparse.map(|sparse| Self { smallest: 0, moves: Moves::Sparse(sparse) })))
    }

    pub(crate) fn subtracting(takes: Takes) -> Self {
        Self { smallest: 0, moves: Moves::Exact(Subtraction::new(takes, false).into()) }
    }

    /// The game, if it is known for every heap.
    pub fn exact(&self) -> Option<&Game> {
        if let Moves::Exact(game) = &self.moves { Some(game) } else { None }
    }

    /// A game that agrees with the rules on the heaps up to `bound`, unless they raise an error or lose the shape there.
    pub fn game_up_to(&mut self, rules: &Rules, bound: u64, budget: &Budget) -> Result<Option<Game>, Stop> {
        let game = match &mut self.moves {
            Moves::Exact(game) => Some(game.clone()),
            Moves::Sparse(sparse) => sparse
                .takes(rules, bound, budget)
                .and_then(|takes| with_endings(rules, &sparse.endings, vec![takes])),
        };
        budget.check().map(|()| game)
    }
}

/// Whether the positions are exactly the heaps from `smallest` on.
fn is_position_from(smallest: u64, outline: &Outline) -> bool {
    let past = &Linear::from(HEAP) - &Linear::of(smallest);
    outline.positions.iter().all(|piece| piece.implies(&past))
        && Polyhedron::default().and(&past).is_covered_by(&outline.positions)
}

fn subtraction(
    rules: &Rules,
    outline: &Outline,
    interpreter: &mut Interpreter,
    budget: &Budget,
) -> Option<Game> {
    if let Some(takes) = takes(outline, &HEAP.into(), budget) {
        return with_endings(rules, &outline.endings, vec![takes]);
    }
    let modulus = interpreter.modulus.to_u64().filter(|modulus| (2..=MOST_RESIDUES).contains(modulus))?;
    let of_residue = |residue| {
        let heap = &(&Linear::from(HEAP) * &modulus.into()) + &Linear::of(residue);
        interpreter.fields = vec![heap.clone()];
        takes(&Outline::of(rules, interpreter).filter(|_| interpreter.doubts.is_empty())?, &heap, budget)
    };
    with_endings(rules, &outline.endings, (0..modulus).map(of_residue).collect::<Option<_>>()?)
}

/// What a move that leaves at most one heap takes.
pub fn taken(path: &Path, heap: &Linear) -> Option<Linear> {
    Some(path.parts.iter().at_most_one().ok()?.map_or(heap.clone(), |left| heap - &left[0]))
}

/// The takes, if they are the same from every heap of this form.
fn takes(outline: &Outline, heap: &Linear, budget: &Budget) -> Option<Takes> {
    let piece =
        |path: &Path| Some(path.case.space.clone().and_equal(&Var::Amount.into(), &taken(path, heap)?));
    let pieces = outline.paths.iter().map(piece).collect::<Option<Vec<_>>>()?;
    let all = outline.orthant.clone().and(&(heap - &Var::Amount.into()));
    amounts(&pieces, &all, budget).filter(|takes| !takes.contains(0))
}

/// The subtraction game, if the endings only restate normal or misère play.
fn with_endings(rules: &Rules, endings: &[(Polyhedron, Outcome)], by_residue: Vec<Takes>) -> Option<Game> {
    let mut stuck = rules.stuck();
    if let Some(&(_, outcome)) = endings.first() {
        let least = by_residue.iter().map(|takes| takes.smallest().unwrap_or(Takes::ENDLESS));
        let (sooner, later) = least.minmax().into_option()?;
        let below = |take: u64| (&Linear::from(HEAP) - &Linear::of(take)).complement();
        // No ending has a move. Unless they are scored as a player without a move is, every other heap has one.
        let only_stuck =
            endings.iter().all(|(area, other)| *other == outcome && area.implies(&below(sooner)));
        let small = Polyhedron::default().and(&HEAP.into()).and(&below(later));
        let all_stuck = later < Takes::ENDLESS && small.is_covered_by(endings.iter().map(|ending| &ending.0));
        stuck = Some(outcome)
            .filter(|&outcome| only_stuck && outcome != Outcome::Draws && (outcome == stuck || all_stuck))?;
    }
    Some(Subtraction::by_residue(by_residue, stuck == Outcome::Wins).into())
}

fn breaking(rules: &Rules, outline: &Outline, smallest: u64, budget: &Budget) -> Option<Game> {
    if rules.misere || !rules.endings.is_empty() || outline.paths.iter().any(|path| path.parts.len() > 3) {
        return None;
    }
    let part = |index: usize| Linear::from(Var::Part(index));
    // The takes that leave so many heaps, ascending and not empty, and whose sizes also make `extra` at least 0.
    let takes = |count: usize, extra: &Linear| {
        let left = (0..count).fold(Linear::of(0), |sum, index| &sum + &part(index));
        let gaps = (0..count)
            .map(|index| if index == 0 { part(0).plus(-1) } else { &part(index) - &part(index - 1) });
        let all = Polyhedron::default().and_all(&gaps.collect_vec()).and(extra);
        let all = all.and(&(&Linear::from(HEAP) - &Linear::of(smallest)));
        let all = all.and_equal(&HEAP.into(), &(&left + &Var::Amount.into()));
        let mut pieces = Vec::new();
        for path in outline.paths.iter().filter(|path| path.parts.len() == count || smallest == 0) {
            budget.check().ok()?;
            for kept in (0..path.parts.len()).permutations(count) {
                let size = |index| kept.iter().position(|&kept| kept == index).map_or(Linear::of(0), part);
                let start = path.case.space.clone().and_all(all.rows());
                pieces.push(
                    (0..)
                        .zip(&path.parts)
                        .fold(start, |piece, (index, own)| piece.and_equal(&own[0], &size(index))),
                );
            }
        }
        // Taking nothing and leaving no more than there was would be a move that loops, as from an empty heap.
        amounts(&pieces, &all, budget).filter(|takes| count > 1 || !takes.contains(0))
    };
    let (always, apart) = (Linear::of(0), (&part(1) - &part(0)).plus(-1));
    let (unequal, equal) = (takes(2, &apart)?, takes(2, &apart.complement())?);
    let game = Breaking::default()
        .with(Leaves::Nothing, &takes(0, &always)?)
        .with(Leaves::One, &takes(1, &always)?)
        .with(Leaves::Two, &equal)
        .with(Leaves::TwoUnequal, &without(&unequal, &equal))
        .with(Leaves::Three, &takes(3, &always)?);
    without(&equal, &unequal).is_empty().then(|| game.into())
}

fn without(takes: &Takes, others: &Takes) -> Takes {
    others.runs().iter().fold(takes.clone(), |left, &(first, last)| {
        let before = first.checked_sub(1).map(|end| left.within(0, end)).unwrap_or_default();
        before.union(&last.checked_add(1).map(|start| left.within(start, Takes::ENDLESS)).unwrap_or_default())
    })
}

/// A param that lists the takes: with any positive numbers as its items, the game is their subtraction game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TakesParam {
    /// An index into [`Rules::params`].
    pub param: usize,
    pub misere: bool,
}

/// Finds such a param, so that a survey need not read the rules again for each of its values.
pub fn takes_param(rules: &Rules, budget: &Budget) -> Result<Option<TakesParam>, Stop> {
    recognise(rules, None, budget, |interpreter| {
        let [line] = &rules.moves[..] else { return None };
        let Clause::For(_, items) = line.clauses.first()? else { return None };
        let Node::Param(param) = items.node else { return None };
        // The default of a later param may be made from this one.
        let bodies = rules.functions.iter().map(|function| &function.body).chain(&rules.condition);
        let rest = line.clauses[1..]
            .iter()
            .map(Clause::expr)
            .chain([&line.target])
            .chain(bodies.map(|body| &body.expr));
        let mut nodes = rest.flat_map(|expr| expr.descendants());
        if rules.fields.len() != 1
            || !rules.endings.is_empty()
            || nodes.any(|expr| matches!(expr.node, Node::Param(other) if other >= param))
        {
            return None;
        }
        interpreter.open_param = Some(param);
        let outline = Outline::of(rules, interpreter).filter(|_| interpreter.doubts.is_empty())?;
        let holds = is_position_from(0, &outline)
            && outline.paths.iter().all(|path| taken(path, &HEAP.into()) == Some(Var::Step(0).into()))
            && takes(&outline, &HEAP.into(), budget)? == (1..=Takes::ENDLESS).into();
        holds.then_some(TakesParam { param, misere: rules.misere })
    })
}
