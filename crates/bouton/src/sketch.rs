//! A small drawing of a game in progress, chosen by the kinds of its fields.

use std::fmt;

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Rules, Value};
use itertools::Itertools;
use serde::Serialize;

use crate::Contest;

/// The most stones in a heap, and the most rows, columns or heaps, that are drawn.
const MOST_DRAWN: usize = 60;

/// What a front end draws. A position has one for each part of a sum, or none if it is too large or strange.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Sketch {
    Heaps {
        heaps: Vec<Heap>,
    },
    /// Row by row, each square holding a mark or, off the board, nothing.
    Grid {
        rows: Vec<String>,
        columns: Vec<String>,
        squares: Vec<Vec<Option<char>>>,
    },
    /// Items that do not make a grid, each with its mark.
    Cards {
        cards: Vec<(String, char)>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Heap {
    pub name: String,
    pub stones: usize,
}

const EMPTY: char = '·';
const PIECE: char = '●';
const PLAYERS: [char; 2] = ['X', 'O'];

impl Contest {
    pub fn sketch(&self, rules: &Rules) -> Vec<Sketch> {
        let parts = self.state().position.parts();
        if parts.len() > MOST_DRAWN {
            return Vec::new();
        }
        if rules.fields.iter().all(|field| field.kind.is_number()) {
            return pieces(rules, parts).or_else(|| heaps(rules, parts)).into_iter().collect();
        }
        let board = self.board(rules);
        parts.iter().filter_map(|part| self.collections(part.fields(), &board, rules)).collect()
    }

    /// Every item that a set has held or could hold, as far as the rules and the play so far show.
    fn board(&self, rules: &Rules) -> Vec<Value> {
        if let Some(pick) = &rules.pick {
            return pick.items.clone();
        }
        let budget = Budget::new().with_time(std::time::Duration::from_millis(50));
        let named = rules.functions.iter().filter(|function| function.arity == 0 && function.reads.is_pure());
        let named =
            named.filter_map(|function| Evaluator::new(rules, &budget).evaluate(&function.body, &[]).ok());
        let named = named
            .filter(|value| value.items().is_ok_and(|items| items.iter().all(|item| square(item).is_some())));
        let played = self.states().flat_map(|state| state.position.parts()).flat_map(Value::fields).cloned();
        let sets = named
            .chain(played)
            .filter_map(|value| if let Value::Set(items) = value { Some(items) } else { None });
        sets.flat_map(|items| items.to_vec()).sorted_unstable().dedup().collect()
    }

    fn collections(&self, fields: &[Value], board: &[Value], rules: &Rules) -> Option<Sketch> {
        let collections = fields.iter().filter(|field| field.items().is_ok()).collect_vec();
        let marks = match collections.as_slice() {
            [Value::List(row)] => return list(row),
            [Value::Set(items)] => vec![(items, PIECE)],
            // Without `sides`, the first set can only be the mover's.
            [Value::Set(first), Value::Set(second)] => {
                let owner = if rules.sides.is_empty() || rules.pick.is_some() { self.mover() } else { 0 };
                vec![(first, PLAYERS[owner]), (second, PLAYERS[1 - owner])]
            }
            _ => return None,
        };
        let mark = |item: &Value| {
            marks.iter().find(|(items, _)| items.binary_search(item).is_ok()).map_or(EMPTY, |held| held.1)
        };
        if let Some(squares) = board.iter().map(square).collect::<Option<Vec<_>>>() {
            let (top, bottom) = squares.iter().map(|square| square.0).minmax().into_option()?;
            let (left, right) = squares.iter().map(|square| square.1).minmax().into_option()?;
            let at =
                |row, column| squares.binary_search(&(row, column)).ok().map(|index| mark(&board[index]));
            return (bottom.abs_diff(top).max(right.abs_diff(left)) < MOST_DRAWN as u64).then(|| {
                Sketch::Grid {
                    rows: (top..=bottom).map(|row| row.to_string()).collect(),
                    columns: (left..=right).map(|column| column.to_string()).collect(),
                    squares: (top..=bottom)
                        .map(|row| (left..=right).map(|column| at(row, column)).collect())
                        .collect(),
                }
            });
        }
        let strip = board
            .last()
            .and_then(Value::to_u64)
            .filter(|&last| rules.pick.is_none() && last < MOST_DRAWN as u64);
        let items = strip.map_or_else(|| board.to_vec(), |last| (0..=last).map(Value::from).collect());
        (items.len() <= MOST_DRAWN).then(|| Sketch::Cards {
            cards: items.iter().map(|item| (item.to_string(), mark(item))).collect(),
        })
    }
}

fn square(item: &Value) -> Option<(i64, i64)> {
    let Value::Tuple(pair) = item else { return None };
    pair.iter().map(Value::to_i64).collect_tuple().and_then(|(row, column)| row.zip(column))
}

fn drawable(number: &Value) -> Option<usize> {
    number.int().ok()?.to_usize().filter(|&stones| stones <= MOST_DRAWN)
}

/// A notation of two fields describes a board, with the first along it.
fn pieces(rules: &Rules, parts: &[Value]) -> Option<Sketch> {
    let ((across, files), (up, ranks)) = rules.notation.as_ref()?.alphabets().collect_tuple()?;
    let mut squares = vec![vec![Some(EMPTY); files.len()]; ranks.len()];
    let (columns, rows) = (
        files.iter().copied().sorted_unstable().collect_vec(),
        ranks.iter().copied().sorted_unstable().rev().collect_vec(),
    );
    for part in parts {
        let place = |field: usize, alphabet: &[char], drawn: &[char]| {
            let written = alphabet.get(drawable(&part.fields()[field])?)?;
            drawn.iter().position(|character| character == written)
        };
        let square = &mut squares[place(up, ranks, &rows)?][place(across, files, &columns)?];
        *square = Some(match *square {
            Some(EMPTY) => PIECE,
            Some(PIECE) => '2',
            more => more.and_then(|count| char::from_digit(count.to_digit(10)? + 1, 10)).unwrap_or('+'),
        });
    }
    let names = |characters: Vec<char>| characters.iter().map(char::to_string).collect();
    Some(Sketch::Grid { rows: names(rows), columns: names(columns), squares })
}

fn heaps(rules: &Rules, parts: &[Value]) -> Option<Sketch> {
    let fields = parts.iter().flat_map(|part| rules.fields.iter().zip(part.fields()));
    let heap = |(field, value): (&bouton_rules::Field, _)| {
        Some(Heap {
            name: if rules.fields.len() > 1 { field.name.clone() } else { String::new() },
            stones: drawable(value)?,
        })
    };
    Some(Sketch::Heaps { heaps: fields.map(heap).collect::<Option<_>>()? })
}

/// A descending list is rows of stones, as in Chomp. Any other is a strip of its digits.
fn list(row: &[Value]) -> Option<Sketch> {
    let numbers =
        row.iter().map(drawable).collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() <= MOST_DRAWN)?;
    let digit = |&number: &usize| if number == 0 { Some(EMPTY) } else { char::from_digit(number as u32, 10) };
    let strip =
        numbers.iter().map(digit).collect::<Option<Vec<_>>>().filter(|_| !numbers.iter().rev().is_sorted());
    Some(match strip {
        Some(marks) => {
            Sketch::Cards { cards: (1..).map(|place: usize| place.to_string()).zip(marks).collect() }
        }
        None => Sketch::Heaps {
            heaps: (1..)
                .zip(numbers)
                .map(|(row, stones): (usize, _)| Heap { name: format!("row {row}"), stones })
                .collect(),
        },
    })
}

impl fmt::Display for Sketch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let widest = |names: &mut dyn Iterator<Item = &String>| {
            names.map(|name| name.chars().count()).max().unwrap_or(0)
        };
        let lines: Vec<String> = match self {
            Self::Heaps { heaps } => {
                let width = widest(&mut heaps.iter().map(|heap| &heap.name));
                let stones = |heap: &Heap| std::iter::repeat_n(PIECE, heap.stones).join(" ");
                heaps
                    .iter()
                    .map(|heap| format!("{:width$} {:>2}  {}", heap.name, heap.stones, stones(heap)))
                    .collect()
            }
            Self::Grid { rows, columns, squares } => {
                let (left, width) = (widest(&mut rows.iter()), widest(&mut columns.iter()));
                let head = format!(
                    "{:left$} {}",
                    "",
                    columns.iter().map(|name| format!("{name:>width$}")).join(" ")
                );
                let marks = |row: &Vec<Option<char>>| {
                    row.iter().map(|mark| format!("{:>width$}", mark.unwrap_or(' '))).join(" ")
                };
                [head]
                    .into_iter()
                    .chain(
                        rows.iter().zip(squares).map(|(name, row)| format!("{name:>left$} {}", marks(row))),
                    )
                    .collect()
            }
            Self::Cards { cards } => {
                let width = widest(&mut cards.iter().map(|(name, _)| name));
                let row = |cards: &[(String, char)]| {
                    [
                        cards.iter().map(|(name, _)| format!("{name:^width$}")).join(" "),
                        cards.iter().map(|(_, mark)| format!("{mark:^width$}")).join(" "),
                    ]
                };
                cards.chunks((72 / (width + 1)).max(1)).flat_map(row).collect()
            }
        };
        write!(f, "{}", lines.iter().map(|line| format!("  {}", line.trim_end())).format("\n"))
    }
}
