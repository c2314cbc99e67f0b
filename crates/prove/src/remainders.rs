//! Guesses that the values follow a remainder by a vast number or by other fields, which no automaton can read.

use bouton_automata::Formula;
use bouton_logic::{Family, Measure, Model, Topic};
use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use itertools::Itertools;

use crate::tables::Table;

/// With more fields than this, no remainder is looked for.
const MOST_FIELDS: usize = 3;
/// A smaller modulus shows in a table.
const LEAST_MODULUS: u32 = 100_000;

/// What a position's remainder says of it.
#[derive(Clone, Copy)]
enum Reading {
    Value,
    LosesAt(u64),
    LosesBelowField(usize),
}

/// The formulas that fit a table, in which one field is divided by the sum of some others and a small number.
pub(crate) fn fitting(table: &Table, topic: &Topic, model: &Model) -> Vec<String> {
    let (names, mut texts) = (&model.names, Vec::new());
    let is_plain = topic.family == Family::default() && model.vars().len() == names.len();
    let width = if is_plain && names.len() <= MOST_FIELDS { names.len() } else { 0 };
    let side = table.side.min(if width < MOST_FIELDS { 18 } else { 9 });
    for (heap, others, extra) in itertools::iproduct!(0..width, (0..width).powerset().skip(1), 0..3) {
        let readings = match topic.measure {
            _ if others.contains(&heap) => Vec::new(),
            Measure::Grundy => vec![Reading::Value],
            Measure::Outcome => {
                let below = others.iter().copied().map(Reading::LosesBelowField).filter(|_| others.len() > 1);
                [0, 1].map(Reading::LosesAt).into_iter().chain(below).collect()
            }
            Measure::Score | Measure::Depth => Vec::new(),
        };
        let terms =
            others.iter().map(|field| names[*field].clone()).chain((extra > 0).then(|| extra.to_string()));
        let remainder = format!("{} % ({})", names[heap], terms.format(" + "));
        for reading in readings {
            // Where a field is 0, the game may well be an exception.
            let is_usual = |row: &&Vec<u64>| row[..width].iter().all(|field| (1..side).contains(field));
            let fits = |row: &Vec<u64>| {
                let rest = row[heap] % (others.iter().map(|field| row[*field]).sum::<u64>() + extra);
                match reading {
                    Reading::Value => row.get(width).is_none_or(|value| *value == rest),
                    Reading::LosesAt(lost) => rest == lost,
                    Reading::LosesBelowField(field) => rest < row[field],
                }
            };
            let rows = || table.rows.iter().filter(is_usual);
            let cells = itertools::repeat_n(1..side, width).multi_cartesian_product();
            // Not all cells need be positions.
            if rows().all(fits) && 3 * rows().count() > cells.filter(fits).count() {
                texts.push(match reading {
                    Reading::Value => remainder.clone(),
                    Reading::LosesAt(lost) => format!("{remainder} == {lost}"),
                    Reading::LosesBelowField(field) => format!("{remainder} < {}", names[field]),
                });
            }
        }
    }
    texts
}

/// Values of one field that start again after about a vast constant of the rules, or after the sum of two.
pub(crate) fn by_constants(topic: &Topic, model: &Model) -> Vec<String> {
    fn constants(formula: &Formula) -> Vec<UBig> {
        match formula {
            Formula::NonPositive(term) => vec![term.constant().unsigned_abs()],
            _ => formula.parts().iter().flat_map(constants).collect(),
        }
    }
    let ([heap], true) = (&model.names[..], topic.family == Family::default()) else { return Vec::new() };
    let vast = constants(&model.conditions()).into_iter().filter(|constant| *constant > LEAST_MODULUS.into());
    let vast = vast.unique().take(2).collect_vec();
    let mut texts = Vec::new();
    if let [one, other] = &vast[..] {
        let (rest, least) = (format!("{heap} % {}", one + other), one.min(other));
        texts.extend((topic.measure == Measure::Outcome).then(|| format!("{rest} < {least}")));
    }
    let moduli = vast
        .into_iter()
        .filter(|_| topic.measure == Measure::Grundy)
        .flat_map(|constant| [&constant + 1u8, constant]);
    texts.extend(moduli.map(|modulus| format!("{heap} % {modulus}")));
    texts
}
