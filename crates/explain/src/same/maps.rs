//! Maps that may make two games one. Only those that pass a trial on small positions are put to the checker.

use bouton_automata::{Automaton, Var};
use bouton_budget::Budget;
use bouton_check::{Correspondence, least_goals};
use bouton_logic::{Decider, Family, Model, undecided};
use bouton_rules::{Evaluator, Pick, Result, Rules, State, Value};
use bouton_symmetry::Hypergraph;
use itertools::Itertools;

use crate::playbook::fields_of;
use crate::referee::attempt;
use crate::term::Term;

const MOST_FIELDS: usize = 7;
const TRIALS: usize = 60;

/// The values that a field takes: `least`, `least + step`, …, up to `greatest` if there is one.
struct Scale {
    least: i64,
    step: i64,
    greatest: Option<i64>,
}

pub fn candidates(first: &Rules, second: &Rules, budget: &Budget) -> Result<Vec<Correspondence>> {
    if let (Some(one), Some(other)) = (&first.pick, &second.pick) {
        return Ok(hypergraph(one)
            .isomorphism(&hypergraph(other), budget)?
            .map(Correspondence::Items)
            .into_iter()
            .collect());
    }
    let by_fields = attempt(budget, |budget| by_fields(first, second, budget))?.flatten();
    Ok([Correspondence::Wording, Correspondence::Heaps]
        .into_iter()
        .chain(by_fields.into_iter().flatten())
        .collect())
}

fn hypergraph(pick: &Pick) -> Hypergraph {
    let mut goals = Hypergraph::new(pick.items.len());
    least_goals(pick).into_iter().for_each(|goal| goals.add_edge(0, goal));
    goals
}

/// Reorderings of the fields, each shifted and scaled so that its values line up, perhaps in reverse.
fn by_fields(first: &Rules, second: &Rules, budget: &Budget) -> Result<Option<Vec<Correspondence>>> {
    let Some(names) = fields_of(second).filter(|names| {
        names.len() <= MOST_FIELDS && fields_of(first).is_some_and(|own| own.len() == names.len())
    }) else {
        return Ok(None);
    };
    let [(_, own), (trials, others)] = [survey(first, budget)?, survey(second, budget)?];
    let (Some(own), Some(others)) = (own, others) else { return Ok(None) };
    let images = |(own, other): (&Scale, usize)| {
        let (name, other) = (&names[other], &others[other]);
        let backwards =
            other.greatest.filter(|_| own.greatest.is_some()).map(|greatest| Term::from(greatest) - name);
        [name - other.least]
            .into_iter()
            .chain(backwards)
            .map(|offset| offset.over(other.step) * own.step + own.least)
            .collect_vec()
    };
    let mut evaluators = [first, second].map(|rules| Evaluator::new(rules, budget));
    let mut found = Vec::new();
    for order in (0..names.len()).permutations(names.len()) {
        for map in own.iter().zip(order).map(images).multi_cartesian_product() {
            budget.check()?;
            if passes(&map, &names, &trials, &mut evaluators)? {
                found.push(Correspondence::Fields(map.iter().map(Term::to_string).collect()));
            }
            if found.len() == 8 {
                return Ok(Some(found));
            }
        }
    }
    Ok(Some(found))
}

/// The first positions, and the scale of each field unless it does not fit machine integers.
fn survey(rules: &Rules, budget: &Budget) -> Result<(Vec<State>, Option<Vec<Scale>>)> {
    let (model, mut decider) = (Model::new(rules, &Family::default(), budget)?, Decider::default());
    let members = |automaton: &Automaton, limit| automaton.members(limit, budget).map_err(undecided);
    let positions = decider.compile(&model.position, &model.vars(), budget)?;
    let trials =
        members(&positions, TRIALS)?.iter().map(|tracks| model.family.state(rules, tracks)).collect();
    let mut scales = Vec::new();
    for field in Var::first(model.names.len()) {
        let values = bouton_automata::Formula::exists(
            model.vars().into_iter().filter(|var| *var != field),
            model.position.clone(),
        );
        let values = decider.compile(&values, &[field], budget)?;
        let tally = values.tally(&Var(0).into(), None, budget).map_err(undecided)?;
        let greatest = tally.and_then(|tally| i64::try_from(tally.max?).ok());
        let first = members(&values, 2)?
            .into_iter()
            .map(|value| i64::try_from(&value[0]).ok())
            .collect::<Option<Vec<_>>>();
        scales.push(first.and_then(|first| {
            Some(Scale { least: *first.first()?, step: (first.last()? - first[0]).max(1), greatest })
        }));
    }
    Ok((trials, scales.into_iter().collect()))
}

/// Whether the map takes each trial position of the second game to a position of the first with the same options.
fn passes(
    map: &[Term],
    names: &[Term],
    trials: &[State],
    [first, second]: &mut [Evaluator; 2],
) -> Result<bool> {
    let image = |position: &Value| {
        let numbers = position.fields().iter().map(Value::to_i64).collect::<Option<Vec<_>>>()?;
        map.iter()
            .map(|field| field.at(names, &numbers).map(Value::from))
            .collect::<Option<Vec<_>>>()
            .map(Value::from_fields)
    };
    // The checker knows which parts do not count, so games that split are left to it.
    let splits = first.rules().splits() || second.rules().splits();
    for state in trials {
        let Some(position) = image(&state.position).map(|image| first.position(image)).transpose()?.flatten()
        else {
            return Ok(false);
        };
        let own = first
            .moves(&State { position, turn: state.turn })?
            .into_iter()
            .map(|choice| Some(choice.to.position));
        let others = second.moves(state)?.into_iter().map(|choice| image(&choice.to.position));
        if !splits && !own.sorted_unstable().dedup().eq(others.sorted_unstable().dedup()) {
            return Ok(false);
        }
    }
    Ok(true)
}
