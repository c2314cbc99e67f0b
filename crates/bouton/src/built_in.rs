//! The built-in games: `.game` files like any user's, embedded in the library.

use bouton_rules::{Error, Override, Result, Value};
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use serde::Serialize;

static GAMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/games");

#[derive(Clone, Debug, Serialize)]
pub struct BuiltIn {
    pub name: &'static str,
    /// The comment on the first line.
    pub summary: &'static str,
    pub rules: &'static str,
    /// The params that an octal or hexadecimal code stands for.
    #[serde(skip)]
    pub params: Vec<(String, Override)>,
}

/// In alphabetical order.
pub fn built_in_games() -> Vec<BuiltIn> {
    let read = |file: &'static include_dir::File| {
        let rules = file.contents_utf8()?;
        let summary = rules.lines().next()?.trim_start_matches(['#', ' ']);
        Some(BuiltIn { name: file.path().file_stem()?.to_str()?, summary, rules, params: Vec::new() })
    };
    GAMES.files().filter_map(read).sorted_by_cached_key(|game| game.name).collect()
}

impl BuiltIn {
    /// The game with this name, in any letter case and with `-` for `_`, or with this code, such as `0.77`.
    pub fn find(name: &str) -> Result<Self> {
        let code = code_params(name);
        let wanted = if code.is_some() { "octal".into() } else { name.to_lowercase().replace('-', "_") };
        let games = built_in_games();
        match games.iter().find(|game| game.name == wanted) {
            Some(game) => Ok(Self { params: code.transpose()?.unwrap_or_default(), ..game.clone() }),
            None => Err(Error::input(format!("there is no game called `{name}`"))
                .with_help("`bouton games` lists the built-in ones")
                .suggesting(&wanted, games.iter().map(|game| game.name))),
        }
    }
}

/// `None` if the text is not shaped like a code.
fn code_params(code: &str) -> Option<Result<Vec<(String, Override)>>> {
    let (whole, digits) =
        code.split_once('.').filter(|(whole, digits)| whole.len() <= 1 && whole.len() + digits.len() > 0)?;
    let whole = whole.chars().next().map_or(Some(0), |digit| digit.to_digit(16))?;
    let digits: Vec<u32> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    if whole % 4 != 0 {
        let error = Error::input(format!("the code {code} has a move that takes nothing and splits nothing"));
        return Some(Err(error.with_help("the digit before the point is 0, 4, 8 or C")));
    }
    let digits = Value::list(digits.into_iter().map(Value::from));
    Some(Ok(vec![
        ("digits".into(), Override::Value(digits)),
        ("whole".into(), Override::Value(whole.into())),
    ]))
}
