//! What the operators do to values.

use std::cmp::Ordering;

use itertools::{EitherOrBoth, Itertools};

use super::reals::not_whole;
use crate::{Error, Int, Items, Operator, Relation, Result, Value, limits};

pub fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Result<Value> {
    match (operator, left, right) {
        (_, Value::Int(a), Value::Int(b)) => Ok(Value::Int(match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a.times(b)?,
            Operator::Quotient => a.div_mod(b)?.0,
            Operator::Remainder => a.div_mod(b)?.1,
            Operator::Power => a.pow(b)?,
            Operator::Xor => a ^ b,
            Operator::Divide => return Err(not_whole()),
        })),
        (Operator::Add, Value::List(a), Value::List(b)) => {
            Items::within_limit(a.len() + b.len())?;
            Value::list(a.iter().chain(b.iter()).cloned()).within_limits()
        }
        (Operator::Add, Value::Set(a), Value::Set(b)) => {
            Value::Set(merged(a, b)?.map(|both| both.into_left().clone()).collect()).within_limits()
        }
        (Operator::Subtract, Value::Set(a), Value::Set(b)) => {
            Ok(Value::Set(merged(a, b)?.filter_map(|both| both.just_left().cloned()).collect()))
        }
        (Operator::Multiply, list @ Value::List(items), Value::Int(times))
        | (Operator::Multiply, Value::Int(times), list @ Value::List(items)) => {
            let times = times.max(&Int::ZERO).to_usize().unwrap_or(usize::MAX);
            Items::within_limit((list.weight() - 1).saturating_mul(times))?;
            Ok(Value::list(items.iter().cycle().take(items.len() * times).cloned()))
        }
        _ => Err(mismatch(operator.into(), left, right)),
    }
}

/// How many items the result of an operation may have. It is 0 for a number, and for a result that will be refused.
#[inline]
pub fn items_built(operator: Operator, left: &Value, right: &Value) -> usize {
    let count = match (operator, left, right) {
        (Operator::Multiply, Value::List(items), Value::Int(times))
        | (Operator::Multiply, Value::Int(times), Value::List(items)) => {
            items.len().saturating_mul(times.to_usize().unwrap_or(0))
        }
        (_, Value::List(a) | Value::Set(a), Value::List(b) | Value::Set(b)) => a.len() + b.len(),
        _ => 0,
    };
    if count <= limits::ITEMS { count } else { 0 }
}

fn merged<'a>(a: &'a Items, b: &'a Items) -> Result<impl Iterator<Item = EitherOrBoth<&'a Value>>> {
    b.first().map_or(Ok(()), |item| could_hold(a, item))?;
    Ok(a.iter().merge_join_by(b.iter(), Ord::cmp))
}

#[cold]
fn mismatch(operator: &str, left: &Value, right: &Value) -> Error {
    let (a, b) = (left.brief(), right.brief());
    let error = Error::input(format!(
        "`{operator}` does not apply to {} and {}: {a} and {b}",
        left.kind(),
        right.kind()
    ));
    match (operator, left, right) {
        ("+" | "-", Value::Set(_), Value::Int(_) | Value::Tuple(_)) => {
            error.with_help("put the item in braces: `s + {x}`, `s - {x}`")
        }
        ("+", Value::List(_), Value::Int(_) | Value::Tuple(_)) => {
            error.with_help("put the item in brackets: `row + [x]`")
        }
        ("xor", Value::Bool(_), Value::Bool(_)) => {
            error.with_help("write `a != b` for \"exactly one of them\"")
        }
        ("+" | "-" | "*", Value::Bool(_), _) | ("+" | "-" | "*", _, Value::Bool(_)) => {
            error.with_help("write `if c then 1 else 0`")
        }
        _ => error,
    }
}

#[cold]
pub fn outside(index: &Int, row: &Items) -> Error {
    let error = Error::input(format!("the index {index} is outside {}", Value::List(row.clone()).brief()));
    if index.to_usize() == Some(row.len()) { error.with_help("indexes start at 0") } else { error }
}

/// The order of `sorted`, `min` and `max`. A sum compares with any position.
pub fn order(left: &Value, right: &Value) -> Result<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
        (Value::Tuple(a), Value::Tuple(b))
        | (Value::List(a), Value::List(b))
        | (Value::Set(a), Value::Set(b)) => {
            for (a, b) in a.iter().zip(b.iter()) {
                match order(a, b)? {
                    Ordering::Equal => {}
                    unequal => return Ok(unequal),
                }
            }
            Ok(a.len().cmp(&b.len()))
        }
        _ if comparable(left, right) => Ok(left.cmp(right)),
        _ => Err(incomparable(left, right)),
    }
}

fn comparable(left: &Value, right: &Value) -> bool {
    let is_sum_and_position = |a: &Value, b: &Value| matches!(a, Value::Sum(_)) && b.has_only_numbers();
    left.same_kind(right) || is_sum_and_position(left, right) || is_sum_and_position(right, left)
}

#[cold]
fn incomparable(left: &Value, right: &Value) -> Error {
    Error::input(format!(
        "{} is {} and {} is {}, so they cannot be compared",
        left.brief(),
        left.kind(),
        right.brief(),
        right.kind()
    ))
}

/// Refuses an item that is of another kind than the collection's.
fn could_hold(items: &[Value], item: &Value) -> Result<()> {
    match items.first() {
        Some(first) if !items.iter().any(|other| comparable(other, item)) => Err(incomparable(item, first)),
        _ => Ok(()),
    }
}

pub fn contains(items: &[Value], ascending: bool, item: &Value) -> Result<bool> {
    could_hold(items, item)?;
    Ok(if ascending { items.binary_search(item).is_ok() } else { items.contains(item) })
}

pub fn holds(relation: Relation, left: &Value, right: &Value) -> Result<bool> {
    let is_subset = |a: &Items, b: &Items| {
        a.first().map_or(Ok(()), |item| could_hold(b, item))?;
        Ok(a.len() <= b.len() && a.iter().all(|item| b.binary_search(item).is_ok()))
    };
    match (relation, left, right) {
        (Relation::In | Relation::NotIn, ..) => {
            Ok(contains(right.items()?, matches!(right, Value::Set(_)), left)? == (relation == Relation::In))
        }
        (Relation::Equal, ..) => order(left, right).map(Ordering::is_eq),
        (Relation::NotEqual, ..) => order(left, right).map(Ordering::is_ne),
        (_, Value::Bool(_) | Value::Side(_), _) => Err(mismatch(relation.into(), left, right)),
        (Relation::AtMost, Value::Set(a), Value::Set(b))
        | (Relation::AtLeast, Value::Set(b), Value::Set(a)) => is_subset(a, b),
        (Relation::Less, Value::Set(a), Value::Set(b))
        | (Relation::Greater, Value::Set(b), Value::Set(a)) => Ok(is_subset(a, b)? && a.len() < b.len()),
        (Relation::Less, ..) => order(left, right).map(Ordering::is_lt),
        (Relation::AtMost, ..) => order(left, right).map(Ordering::is_le),
        (Relation::Greater, ..) => order(left, right).map(Ordering::is_gt),
        (Relation::AtLeast, ..) => order(left, right).map(Ordering::is_ge),
    }
}
