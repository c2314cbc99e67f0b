//! Whether two games are one game in disguise.

mod invariants;
mod maps;

use std::fmt;

use bouton_budget::Budget;
use bouton_check::{Correspondence, Isomorphism};
use bouton_rules::{Result, Rules, Value};
use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::referee::attempt;

/// A game and the name to call it by.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub name: &'a str,
    pub rules: &'a Rules,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Sameness {
    /// The checker has verified a one-to-one map of positions under which moves and endings correspond.
    Proved {
        /// What each item or field of the first game is in the second.
        #[serde(serialize_with = "as_object")]
        map: Vec<(String, String)>,
        /// The map for a reader.
        description: String,
    },
    /// The games differ in something that any such map would keep.
    Refuted {
        reason: String,
    },
    Unknown {
        reason: String,
    },
}

fn as_object<S: Serializer>(map: &[(String, String)], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(map.iter().map(|(from, to)| (from, to)))
}

impl fmt::Display for Sameness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Proved { description, .. } => write!(f, "Proved: {description}"),
            Self::Refuted { reason } => {
                write!(f, "Refuted: the games differ.\n{}", crate::document::filled(reason))
            }
            Self::Unknown { reason } => f.write_str(&crate::document::filled(&format!("Unknown: {reason}"))),
        }
    }
}

pub fn same(games: [Named; 2], budget: &Budget) -> Result<Sameness> {
    let [first, second] = games.map(|game| game.rules);
    for map in maps::candidates(first, second, budget)? {
        if let Some(isomorphism) = attempt(budget, |budget| map.check(first, second, budget))?.flatten() {
            return Ok(proved(games, &isomorphism));
        }
    }
    Ok(match invariants::difference(games, budget)? {
        Some(reason) => Sameness::Refuted { reason },
        None => Sameness::Unknown {
            reason: "no renaming of items, and no reordering, shift or scaling of fields, was proved to make the games one, and \
                     no difference was found near the end of play."
                .into(),
        },
    })
}

fn proved([first, second]: [Named; 2], isomorphism: &Isomorphism) -> Sameness {
    let map = isomorphism.map();
    let names = |rules: &Rules| rules.fields.iter().map(|field| field.name.clone()).collect_vec();
    let heading = format!("{} and {} are the same game.", first.name, second.name);
    if let (Correspondence::Items(map), Some(one), Some(other)) = (map, &first.rules.pick, &second.rules.pick)
    {
        let pairs = one.items.iter().zip(map).map(|(item, index)| (item, &other.items[*index])).collect_vec();
        let on_squares = |board: &str, names: &str, grid: String| {
            format!("Write the items of {names} on the squares of {board} like this:\n\n{grid}\n")
        };
        let drawn = grid(pairs.iter().map(|(one, other)| (*other, *one)))
            .map(|grid| on_squares(second.name, first.name, grid))
            .or_else(|| grid(pairs.iter().copied()).map(|grid| on_squares(first.name, second.name, grid)));
        let listed = || {
            format!(
                "Rename the items: {}.",
                pairs.iter().map(|(one, other)| format!("{one} → {other}")).join(", ")
            )
        };
        let description = format!(
            "{heading}\n{}\nThen the goals of each are exactly the goals of the other.",
            drawn.unwrap_or_else(listed)
        );
        return Sameness::Proved {
            map: pairs.iter().map(|(one, other)| (one.to_string(), other.to_string())).collect(),
            description,
        };
    }
    let images = if let Correspondence::Fields(texts) = map { texts.clone() } else { names(second.rules) };
    let tuple =
        |items: &[String]| if let [only] = items { only.clone() } else { format!("({})", items.join(", ")) };
    let description = format!(
        "{heading}\nThe position {} of {} is the position {} = {} of {}.\nThis map is one-to-one, and moves and endings correspond under it.",
        tuple(&names(second.rules)),
        second.name,
        tuple(&names(first.rules)),
        tuple(&images),
        first.name,
    );
    Sameness::Proved { map: names(first.rules).into_iter().zip(images).collect(), description }
}

/// The second of each pair at the row and column that the first is, if those fill a rectangle.
fn grid<'a>(cells: impl Iterator<Item = (&'a Value, &'a Value)>) -> Option<String> {
    let placed = cells.map(|(square, item)| {
        if let [row, column] = square.fields() { Some((row, column, item.to_string())) } else { None }
    });
    let placed = placed.collect::<Option<Vec<_>>>()?.into_iter().sorted_unstable().collect_vec();
    let (rows, columns) =
        (placed.iter().unique_by(|cell| cell.0).count(), placed.iter().unique_by(|cell| cell.1).count());
    let width = placed.iter().map(|cell| cell.2.len()).max()?;
    let line = |row: &[(_, _, String)]| {
        format!("    {}", row.iter().map(|cell| format!("{:>width$}", cell.2)).join("  "))
    };
    (rows * columns == placed.len()).then(|| placed.chunks(columns).map(line).join("\n"))
}
