//! `pick` and `goal`, as the ordinary rules that they stand for.

use bouton_budget::Budget;
use itertools::Itertools;

use super::game::{add_rule, declare};
use super::params::fixed_value;
use crate::syntax::{Line, LineKind, parse_lines};
use crate::{Error, Node, Pick, Result, Rules, Span, Value};

const MEANING: &str = r#"
position mine: set, theirs: set where mine - theirs == mine and mine + theirs <= items
start -> ({}, {})
move "take {item}" for item in items - mine - theirs -> (theirs, mine + {item})
reach any(goal <= theirs for goal in goals) to win
reach mine + theirs == items to draw
"#;

pub fn expand(rules: &mut Rules, lines: &[Line], budget: &Budget) -> Result<()> {
    let Some(from) =
        lines.iter().find_map(|line| if let LineKind::Pick(from) = &line.kind { Some(from) } else { None })
    else {
        return Ok(());
    };
    let offered = fixed_value(rules, "pick", from, budget)?;
    let items = offered
        .items()
        .map_err(|error| error.at(&from.span))?
        .iter()
        .cloned()
        .sorted_unstable()
        .collect_vec();
    if !offered.has_only_numbers() {
        return Err(
            Error::input("the items must be numbers, or tuples, lists or sets of them").at(&from.span)
        );
    }
    if let Some((twice, _)) = items.iter().tuple_windows().find(|(a, b)| a == b) {
        let error = Error::input(format!("the item {} is offered twice", twice.brief())).at(&from.span);
        return Err(
            error.with_help("tell equal items apart with a tuple such as (value, copy), or write `set(…)`")
        );
    }
    let mut goals = Vec::new();
    for line in lines {
        let LineKind::Goal(syntax) = &line.kind else { continue };
        for goal in fixed_value(rules, "goal", syntax, budget)?.items()?.iter() {
            let members = goal.items().map_err(|error| error.at(&syntax.operands[0].span))?;
            if let Some(stranger) = members
                .iter()
                .find(|member| !items.is_empty() && !items.iter().any(|item| item.same_kind(member)))
            {
                return Err(stranger
                    .is_not(&format!("an item such as {}", items[0].brief()))
                    .at(&syntax.operands[0].span));
            }
            // Nobody can hold a goal with a member that is not offered.
            let indexes: Option<Vec<usize>> =
                members.iter().map(|member| items.binary_search(member).ok()).collect();
            goals.extend(indexes.map(|indexes| indexes.into_iter().sorted_unstable().dedup().collect_vec()));
        }
    }
    let goals = goals.into_iter().sorted_unstable().dedup().collect_vec();

    let users_names = std::mem::take(&mut rules.names);
    let goal_sets = goals.iter().map(|goal| Value::set(goal.iter().map(|&item| items[item].clone())));
    rules.names.values.insert("goals".into(), Node::Const(Value::list(goal_sets)));
    rules.names.values.insert("items".into(), Node::Const(Value::set(items.iter().cloned())));
    for line in parse_lines(&Span::whole("<pick>", MEANING))? {
        declare(rules, &line)?;
        add_rule(rules, &line)?;
    }
    rules.names = users_names;
    rules.pick = Some(Pick { items, goals });
    Ok(())
}
