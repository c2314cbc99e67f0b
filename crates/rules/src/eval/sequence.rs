//! Ranges and combinations, which are counted and visited without being built.

use std::iter::successors;

use bouton_budget::Budget;
use itertools::Itertools;

use super::operators;
use crate::numbers::{binomial, partition_count};
use crate::{Error, Int, Items, Result, Value};

#[derive(Clone)]
pub enum Sequence {
    Built {
        values: Items,
        ascending: bool,
    },
    Range(Int, Option<Int>),
    /// From the second number down to the first.
    Countdown(Int, Int),
    /// Of distinct items.
    Subsets(Box<Sequence>, Option<Int>),
    Tuples(Box<Sequence>, Int),
    Multisets(Box<Sequence>, Int),
    Partitions(Int),
}

/// The length of one item, or of what is chosen from, which must be built. Its iterator holds a few copies.
fn buildable(size: &Int, budget: &Budget) -> Result<usize> {
    let size = size.to_usize().unwrap_or(usize::MAX);
    Items::within_limit(size)?;
    budget.claim(size * 5 * size_of::<Value>())?;
    Ok(size)
}

impl Sequence {
    pub fn distinct(self, budget: &Budget) -> Result<Self> {
        match self {
            Self::Range(..) | Self::Built { ascending: true, .. } => Ok(self),
            _ => Ok(Self::Built {
                values: self.ascending(budget)?.into_iter().dedup().collect(),
                ascending: true,
            }),
        }
    }

    pub fn reversed_range(self) -> Self {
        if let Self::Range(low, Some(high)) = self { Self::Countdown(low, high) } else { self }
    }

    pub fn len(&self, budget: &Budget) -> Result<Int> {
        match self {
            Self::Built { values, .. } => Ok(values.len().into()),
            Self::Range(low, Some(high)) | Self::Countdown(low, high) => {
                Ok((&(high - low) + &Int::ONE).max(Int::ZERO))
            }
            Self::Range(_, None) => Err(Error::input("this range has no end")),
            Self::Subsets(from, None) => Int::from(2).pow(&from.len(budget)?),
            Self::Subsets(from, Some(size)) => binomial(&from.len(budget)?, size, budget),
            Self::Tuples(from, size) => from.len(budget)?.pow(size),
            Self::Multisets(_, size) if size.is_zero() => Ok(Int::ONE),
            Self::Multisets(from, size) => {
                binomial(&(&(&from.len(budget)? + size) - &Int::ONE), size, budget)
            }
            Self::Partitions(total) if total.is_negative() => Ok(Int::ZERO),
            Self::Partitions(total) => partition_count(buildable(total, budget)?, budget),
        }
    }

    pub fn contains(self, item: &Value, budget: &Budget) -> Result<bool> {
        match self {
            Self::Built { values, ascending } => operators::contains(&values, ascending, item),
            Self::Range(low, high) => {
                item.int().map(|item| low <= *item && high.is_none_or(|high| *item <= high))
            }
            _ => {
                let mut meter = budget.meter();
                for other in self.into_items(budget)? {
                    meter.spend(other.weight())?;
                    if operators::order(item, &other)?.is_eq() {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    fn ascending(self, budget: &Budget) -> Result<Vec<Value>> {
        buildable(&self.len(budget)?, budget)?;
        let (mut weight, mut meter) = (0, budget.meter());
        let within_limit = |item: Value| {
            weight += item.weight();
            meter.spend(item.weight())?;
            Items::within_limit(weight).map(|()| item)
        };
        self.into_items(budget)?.map(within_limit).process_results(|items| items.sorted_unstable().collect())
    }

    pub fn into_items(self, budget: &Budget) -> Result<Box<dyn Iterator<Item = Value>>> {
        Ok(match self {
            Self::Built { values, .. } => Box::new((0..values.len()).map(move |at| values[at].clone())),
            Self::Range(low, high) => {
                let numbers = successors(Some(low), |number| Some(number + &Int::ONE));
                Box::new(
                    numbers
                        .take_while(move |number| high.as_ref().is_none_or(|high| number <= high))
                        .map(Value::Int),
                )
            }
            Self::Countdown(low, high) => {
                let numbers = successors(Some(high), |number| Some(number - &Int::ONE));
                Box::new(numbers.take_while(move |number| *number >= low).map(Value::Int))
            }
            Self::Subsets(from, Some(size)) => {
                let items = from.ascending(budget)?;
                let size = size.to_usize().unwrap_or(usize::MAX).min(items.len() + 1);
                Box::new(items.into_iter().combinations(size).map(|chosen| Value::Set(chosen.into())))
            }
            Self::Subsets(from, None) => {
                let items = from.ascending(budget)?;
                let count = items.len();
                let chosen = successors(Some(Vec::new()), move |chosen| next_subset(chosen.clone(), count));
                Box::new(
                    chosen
                        .map(move |chosen| Value::Set(chosen.iter().map(|&at| items[at].clone()).collect())),
                )
            }
            Self::Tuples(from, size) => {
                let items = Items::from(from.ascending(budget)?);
                let places =
                    std::iter::repeat_n(0..items.len(), buildable(&size, budget)?).multi_cartesian_product();
                Box::new(places.map(move |places| Value::list(places.iter().map(|&at| items[at].clone()))))
            }
            Self::Multisets(from, size) => Box::new(
                from.ascending(budget)?
                    .into_iter()
                    .combinations_with_replacement(buildable(&size, budget)?)
                    .map(Value::list),
            ),
            Self::Partitions(total) if total.is_negative() => Box::new(std::iter::empty()),
            Self::Partitions(total) => {
                let partitions = successors(Some(vec![1; buildable(&total, budget)?]), |parts| {
                    next_partition(parts.clone())
                });
                Box::new(partitions.map(|parts| Value::list(parts.into_iter().map(Value::from))))
            }
        })
    }
}

/// The next ascending list of numbers below `count`, in lexicographic order.
fn next_subset(mut chosen: Vec<usize>, count: usize) -> Option<Vec<usize>> {
    let following = chosen.last().map_or(0, |last| last + 1);
    if following < count {
        chosen.push(following);
    } else {
        chosen.pop();
        *chosen.last_mut()? += 1;
    }
    Some(chosen)
}

/// The next ascending list with the same sum, in lexicographic order.
fn next_partition(mut parts: Vec<usize>) -> Option<Vec<usize>> {
    let (last, before) = (parts.pop()?, parts.pop()?);
    let (part, mut rest) = (before + 1, before + last);
    while rest >= 2 * part {
        parts.push(part);
        rest -= part;
    }
    parts.push(rest);
    Some(parts)
}
