//! Two games that are one: a one-to-one map of positions under which moves and endings correspond.
//!
//! Where moves leave several parts, the map applies to each part, and parts without moves are left out of account.

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_budget::Budget;
use bouton_logic::{Decider, Family, Measure, Model, Valuation};
use bouton_rules::{Clause, Expr, Node, Outcome, Pick, Result, Rules};
use bouton_shapes::heap_game;
use itertools::Itertools;

/// The most parts that a move may leave.
const MOST_PARTS: usize = 3;

/// How the positions of one game are to be read as those of another.
#[derive(Clone, Debug)]
pub enum Correspondence {
    /// The rules differ only in their names, their labels and the order of their `move` lines.
    Wording,
    /// Both are the same subtraction or take-and-break game, heap for heap.
    Heaps,
    /// In `pick` games: for each item of the first, the index of its item in the second.
    Items(Vec<usize>),
    /// For each field of the first, an expression in the fields of the second.
    Fields(Vec<String>),
}

/// A correspondence that has passed.
#[derive(Clone, Debug)]
pub struct Isomorphism(Correspondence);

impl Isomorphism {
    pub fn map(&self) -> &Correspondence {
        &self.0
    }
}

impl Correspondence {
    /// `None` if the map does not make the games one.
    pub fn check(&self, first: &Rules, second: &Rules, budget: &Budget) -> Result<Option<Isomorphism>> {
        let holds = match (self, &first.pick, &second.pick) {
            (Self::Wording, ..) => wording(first) == wording(second),
            (Self::Items(map), Some(one), Some(other)) => {
                first.misere == second.misere && renames(map, one, other)
            }
            (Self::Items(_), ..) => false,
            (Self::Heaps, ..) => {
                let game = heap_game(first, budget)?;
                game.is_some() && game == heap_game(second, budget)?
            }
            (Self::Fields(texts), ..) => {
                first.is_scoring() == second.is_scoring()
                    && first.sides.len() == second.sides.len()
                    && carries(texts, second, first, budget)?
            }
        };
        Ok(holds.then(|| Isomorphism(self.clone())))
    }
}

/// The goals that contain no other. They alone decide when a game is over.
pub fn least_goals(pick: &Pick) -> Vec<Vec<usize>> {
    let contains = |goal: &Vec<usize>, other: &Vec<usize>| {
        other.len() < goal.len() && other.iter().all(|item| goal.contains(item))
    };
    let shortest = pick.goals.iter().map(Vec::len).min();
    let is_least = |goal: &&Vec<usize>| {
        Some(goal.len()) == shortest || !pick.goals.iter().any(|other| contains(goal, other))
    };
    pick.goals.iter().filter(is_least).cloned().sorted_unstable().collect()
}

fn renames(map: &[usize], one: &Pick, other: &Pick) -> bool {
    let renamed = |goal: Vec<usize>| goal.into_iter().map(|item| map[item]).sorted_unstable().collect_vec();
    map.len() == one.items.len()
        && map.iter().copied().sorted_unstable().eq(0..other.items.len())
        && least_goals(one).into_iter().map(renamed).sorted_unstable().eq(least_goals(other))
}

/// All that play depends on, without names. Fields, locals and functions are known by their indexes.
fn wording(rules: &Rules) -> impl Eq + use<> {
    let written = |expr: &Expr| {
        let head = |expr: &Expr| match &expr.node {
            Node::Const(bouton_rules::Value::Side(side)) => format!("side {}", side.index),
            Node::Const(value) => format!("value {value}"),
            Node::Param(index) => format!("value {}", rules.params[*index].value),
            Node::Field(index) | Node::Local(index) | Node::Call(index, _) => index.to_string(),
            Node::Builtin(function, _) => format!("{function:?}"),
            Node::Ask(question, _) => format!("{question:?}"),
            Node::Arithmetic(operator, ..) => format!("{operator:?}"),
            Node::Logic(connective, ..) => format!("{connective:?}"),
            Node::Compare(_, links) => format!("{:?}", links.iter().map(|link| link.0).collect_vec()),
            Node::Comprehension(_, clauses) => clauses.iter().map(clause_head).join(" "),
            Node::Index(_, place) => place.from_end.to_string(),
            Node::Slice(_, from, to) => {
                format!("{:?}", [from, to].map(|end| end.as_ref().map(|end| end.from_end)))
            }
            Node::Turn | Node::Phi | Node::Not(_) | Node::Negate(_) | Node::If(..) | Node::Range(..) => {
                String::new()
            }
            Node::Tuple(_) | Node::List(_) | Node::Set(_) | Node::Parts(_) => String::new(),
        };
        let kind = |expr: &Expr| {
            (!matches!(expr.node, Node::Const(_) | Node::Param(_)))
                .then(|| std::mem::discriminant(&expr.node))
        };
        expr.descendants()
            .map(|expr| format!("{:?} {} {}", kind(expr), head(expr), expr.children().len()))
            .join(";")
    };
    let moves = rules.moves.iter().map(|line| {
        let clauses =
            line.clauses.iter().map(|clause| (clause_head(clause), written(clause.expr()))).collect_vec();
        (clauses, written(&line.target), line.points.as_ref().map(written), line.again.as_ref().map(written))
    });
    (
        (
            rules.fields.iter().map(|field| field.kind).collect_vec(),
            rules.unordered,
            rules.sides.len(),
            rules.misere,
        ),
        rules.functions.iter().map(|function| (function.arity, written(&function.body.expr))).collect_vec(),
        rules.condition.as_ref().map(|body| written(&body.expr)),
        rules.endings.iter().map(|reach| (written(&reach.condition.expr), reach.ending)).collect_vec(),
        moves.sorted_unstable().collect_vec(),
    )
}

fn clause_head(clause: &Clause) -> String {
    match clause {
        Clause::For(pattern, _) => format!("for {pattern:?}"),
        Clause::With(pattern, _) => format!("with {pattern:?}"),
        Clause::If(_) => "if".into(),
    }
}

/// A formula over `Var(0)` and on, said of other variables.
fn at(formula: &Formula, vars: &[&[Var]]) -> Formula {
    bouton_logic::at(formula, &vars.concat().into_iter().map(Linear::from).collect_vec())
}

/// Whether the expressions, in the fields of `from`, map its positions onto those of `to` as they should.
fn carries(texts: &[String], from: &Rules, to: &Rules, budget: &Budget) -> Result<bool> {
    let models = [Model::new(from, &Family::default(), budget)?, Model::new(to, &Family::default(), budget)?];
    let mut counts = models.iter().flat_map(|model| &model.steps).map(|step| step.item.to.parts.len());
    if texts.len() != models[1].names.len() || counts.any(|count| count > MOST_PARTS) {
        return Ok(false);
    }
    let mut unused = (models.iter().map(|model| model.unused_var().0).max().unwrap_or(0)..).map(Var);
    let mut fresh = |count: usize| unused.by_ref().take(count).collect_vec();
    let widths = [0, 1].map(|game| models[game].names.len());
    let mut graphs = Vec::new();
    for text in texts {
        let Valuation::Grundy { graph, base: None } =
            models[0].parse_valuation(from, Measure::Grundy, text, budget)?
        else {
            return Ok(false);
        };
        graphs.push(graph);
    }
    // `sides` adds a track, which the map leaves alone.
    let [turn, next_turn] = [(); 2].map(|()| fresh(usize::from(!from.sides.is_empty())));
    let maps = |x: &[Var], y: &[Var]| {
        Formula::all(graphs.iter().zip(y).map(|(graph, field)| at(graph, &[x, &turn, &[*field]])))
    };
    let is_position = |game: usize, fields: &[Var]| at(&models[game].position, &[fields, &turn]);
    let ([x, y], [other_x, other_y]) = (widths.map(&mut fresh), widths.map(&mut fresh));
    let differ = |one: &[Var], other: &[Var]| {
        Formula::any(one.iter().zip(other).map(|(one, other)| one.differs_from(*other)))
    };
    let pair = is_position(0, &x) & maps(&x, &y);
    let mut failures = vec![
        models[0].doubt.clone(),
        models[1].doubt.clone(),
        is_position(0, &x) & !Formula::exists(y.clone(), maps(&x, &y)),
        pair.clone() & !is_position(1, &y),
        pair.clone() & maps(&x, &other_y) & differ(&y, &other_y),
        pair.clone() & is_position(0, &other_x) & maps(&other_x, &y) & differ(&x, &other_x),
        is_position(1, &y) & !Formula::exists(x.clone(), pair.clone()),
    ];
    let here = [&x, &y];
    for outcome in [Outcome::Loses, Outcome::Draws, Outcome::Wins] {
        let [one, other] = [0, 1].map(|game| at(&models[game].is_over(outcome), &[here[game], &turn]));
        failures.push(pair.clone() & !one.iff(other));
    }

    // Each move of either game has its like in the other: the same points, the same next mover, and matching parts.
    let (gained, slots) = (fresh(2), widths.map(|width| (0..MOST_PARTS).map(|_| fresh(width)).collect_vec()));
    let leads = |game: usize, step: &bouton_logic::Branch<bouton_logic::Step>| {
        let tracks = step.item.to.parts.iter().flat_map(|part| &part.tracks).zip(slots[game].concat());
        let is_target = Formula::all(
            tracks
                .chain([&step.item.to.turn].into_iter().zip(next_turn.clone()))
                .map(|(track, var)| track.equals(var)),
        );
        let gains =
            if from.is_scoring() { (&step.item.points).equals(gained[0] - gained[1]) } else { Formula::TRUE };
        at(&step.some(is_target & gains), &[here[game], &turn])
    };
    let splits = from.splits() || to.splits();
    let is_idle = |game: usize, slot: usize| match splits {
        true => Formula::forall(
            turn.clone(),
            turn.iter().sum::<Linear>().above(1) | at(&models[game].is_stuck(), &[&slots[game][slot], &turn]),
        ),
        false => Formula::FALSE,
    };
    let alike = |counts: [usize; 2]| {
        let matching = |pairs: Vec<(usize, usize)>| {
            let unmatched = |game: usize| {
                (0..counts[game])
                    .filter(|slot| pairs.iter().all(|pair| [pair.0, pair.1][game] != *slot))
                    .map(|slot| is_idle(game, slot))
                    .collect_vec()
            };
            Formula::all(
                pairs
                    .iter()
                    .map(|(one, other)| maps(&slots[0][*one], &slots[1][*other]))
                    .chain(unmatched(0))
                    .chain(unmatched(1)),
            )
        };
        let pairings = (0..counts[0]).powerset().flat_map(|ones| {
            (0..counts[1])
                .permutations(ones.len())
                .map(move |others| ones.iter().copied().zip(others).collect())
        });
        Formula::any(pairings.map(matching))
    };
    for (game, step) in (0..2).flat_map(|game| models[game].steps.iter().map(move |step| (game, step))) {
        let answers =
            models[1 - game].steps.iter().filter(|other| other.item.again == step.item.again).map(|other| {
                let (own, others) = (step.item.to.parts.len(), other.item.to.parts.len());
                let counts = if game == 0 { [own, others] } else { [others, own] };
                Formula::exists(slots[1 - game][..others].concat(), leads(1 - game, other) & alike(counts))
            });
        failures.push(pair.clone() & leads(game, step) & !Formula::any(answers));
    }
    let mut decider = Decider::default();
    for failure in failures {
        if decider.is_satisfiable(&failure, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}
