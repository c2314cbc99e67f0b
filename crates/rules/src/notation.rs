//! Positions written with one character a field, such as `Bc5`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Error, Field, Result, Value};

#[derive(Clone, Debug)]
pub struct Notation {
    letters: Vec<Letter>,
}

/// One character of a written position.
#[derive(Clone, Debug)]
enum Letter {
    Fixed(char),
    Field(usize, Vec<char>),
}

impl Notation {
    /// Reads the text of a `notation` line.
    pub(crate) fn new(mut template: &str, fields: &[Field]) -> Result<Self> {
        let (mut letters, mut uses) = (Vec::new(), vec![0; fields.len()]);
        let numbers = fields.iter().zip(0..).filter(|(field, _)| field.kind.is_number());
        let numbers: FxHashMap<_, _> = numbers.map(|(field, index)| (&*field.name, index)).collect();
        let form = || Error::input("a field is written `{name:characters}`, as in `{file:abcdefgh}`");
        while let Some((fixed, rest)) = template.split_once('{') {
            let (inside, rest) = rest.split_once('}').ok_or_else(form)?;
            let (name, alphabet) = inside.split_once(':').ok_or_else(form)?;
            let field = *numbers.get(name.trim()).ok_or_else(|| {
                Error::input(format!("`{name}` is not a field that holds a number"))
                    .suggesting(name, fields.iter().map(|field| field.name.as_str()))
            })?;
            if let Some(twice) = alphabet.chars().duplicates().next() {
                return Err(Error::input(format!("`{twice}` stands for two values of `{name}`")));
            }
            letters.extend(
                fixed.chars().map(Letter::Fixed).chain([Letter::Field(field, alphabet.chars().collect())]),
            );
            uses[field] += 1;
            template = rest;
        }
        letters.extend(template.chars().map(Letter::Fixed));
        match uses.iter().position(|&uses| uses != 1) {
            Some(field) => {
                Err(Error::input(format!("the notation must name the field `{}` once", fields[field].name)))
            }
            None => Ok(Self { letters }),
        }
    }

    /// Each field's index with the characters for its values, in written order.
    pub fn alphabets(&self) -> impl Iterator<Item = (usize, &[char])> {
        self.letters.iter().filter_map(|letter| match letter {
            Letter::Field(field, alphabet) => Some((*field, alphabet.as_slice())),
            Letter::Fixed(_) => None,
        })
    }

    /// The written form of a position that is not a sum, if every field has a character.
    pub fn show(&self, position: &Value) -> Option<String> {
        let character = |letter: &Letter| match letter {
            Letter::Fixed(fixed) => Some(*fixed),
            Letter::Field(field, alphabet) => {
                alphabet.get(position.fields().get(*field)?.int().ok()?.to_usize()?).copied()
            }
        };
        self.letters.iter().map(character).collect()
    }

    /// The position that `text` writes. Letter case is forgiven where that leaves no doubt.
    pub fn read(&self, text: &str) -> Option<Value> {
        if text.chars().count() != self.letters.len() {
            return None;
        }
        let mut fields = Vec::new();
        for (letter, typed) in self.letters.iter().zip(text.chars()) {
            let alike = |known: &char| known.to_lowercase().eq(typed.to_lowercase());
            match letter {
                Letter::Fixed(fixed) => alike(fixed).then_some(())?,
                Letter::Field(field, alphabet) => {
                    let exact = alphabet.iter().position(|&known| known == typed);
                    fields.push((
                        field,
                        exact.or_else(|| alphabet.iter().positions(alike).exactly_one().ok())?,
                    ));
                }
            }
        }
        Some(Value::from_fields(fields.into_iter().sorted_unstable().map(|(_, value)| value.into())))
    }
}
