//! The words that every command shares: a game, its params, and what follows them.

use std::ffi::OsString;
use std::path::Path;

use bouton_budget::Budget;
use bouton_rules::{Error, Override, Result, Settings, limits};

use super::console::Failure;
use super::{Context, Exit, Finish, files};
use crate::{BuiltIn, Game};

/// `GAME [name=value]... WORD...`, in which the params may also come later.
pub struct Words<'a> {
    pub game: Option<&'a str>,
    pub params: Vec<(String, Override)>,
    pub rest: Vec<&'a str>,
}

/// The name and value of a word such as `takes=1,3`. The claim `n==3` is not one.
pub fn as_param(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    word.split_once('=').filter(|(name, value)| is_name(name) && !value.starts_with(['=', '>', '<']))
}

impl<'a> Words<'a> {
    /// The first word is the game.
    pub fn new(words: &'a [String]) -> Self {
        let (game, others) =
            words.split_first().map_or((None, words), |(game, others)| (Some(game.as_str()), others));
        let params = others
            .iter()
            .filter_map(|word| as_param(word))
            .map(|(name, value)| (name.into(), Override::Text(value.into())));
        Self {
            game,
            params: params.collect(),
            rest: others.iter().map(String::as_str).filter(|word| as_param(word).is_none()).collect(),
        }
    }

    /// As `new`, but a word that stands alone and names no game is what follows the game.
    pub fn with_optional_game(words: &'a [String]) -> Self {
        match words {
            [only] if !names_a_game(only) => Self { game: None, params: Vec::new(), rest: vec![only] },
            _ => Self::new(words),
        }
    }

    /// The one word after the params, which messages call `what`.
    pub fn one(&self, what: &str) -> Result<Option<&'a str>> {
        match self.rest.as_slice() {
            [] => Ok(None),
            [word] => Ok(Some(word)),
            words => Err(Error::input(format!("expected one {what}, found {} words", words.len()))
                .with_help(format!("put it in quotes: '{}'", words.join(" ")))),
        }
    }

    pub fn settings(&self, context: &Context) -> Settings {
        Settings { params: self.params.clone(), misere: context.options.misere }
    }

    pub fn load(&self, context: &Context) -> Result<Game> {
        self.rest.iter().try_for_each(|word| refuse_thousands(word))?;
        self.params.iter().try_for_each(|(_, value)| refuse_thousands(&value.to_string()))?;
        let Some(word) = self.game else { return Ok(Game::none()) };
        let RulesText { name, text, params } = RulesText::find(word)?;
        let mut settings = self.settings(context);
        settings.params.splice(..0, params);
        Game::new(&name, &text, &settings, &context.budget)
    }
}

/// A word such as `-1,2` is no option. A space in front tells the parser so, and means nothing in a value.
pub fn unlike_an_option(word: OsString) -> OsString {
    match word.to_str().and_then(|text| text.strip_prefix('-')) {
        Some(rest)
            if rest.starts_with(|c: char| c.is_ascii_digit() || c == '(') && rest.parse::<f64>().is_err() =>
        {
            format!(" -{rest}").into()
        }
        _ => word,
    }
}

/// `1,000` would be read as the two numbers 1 and 0.
fn refuse_thousands(text: &str) -> Result<()> {
    let is_grouped = |number: &&str| {
        let Some((first, groups)) = number.split_once(',') else { return false };
        first.len() <= 3 && groups.split(',').all(|group| group.len() == 3) && number.contains(",0")
    };
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != ',').map(|run| run.trim_matches(','));
    numbers.find(is_grouped).map_or(Ok(()), |number| {
        let help = format!(
            "write `{}` for one, or `{}` for several",
            number.replace(',', "_"),
            number.replace(',', ", ")
        );
        Err(Error::input(format!("`{number}` could be one number or several")).with_help(help))
    })
}

fn looks_like_a_path(word: &str) -> bool {
    word.to_lowercase().ends_with(".game")
        || Path::new(word).is_file()
        || word.starts_with(['/', '.', '~']) && word.contains('/')
}

fn names_a_game(word: &str) -> bool {
    let is_bare_name = word.len() > 3
        && word.chars().all(|c| c.is_alphabetic() || c == '_')
        && !["true", "false"].contains(&word);
    let has_a_file = Path::new(&format!("{word}.game")).is_file();
    is_bare_name || has_a_file || looks_like_a_path(word) || BuiltIn::find(word).is_ok()
}

/// What the word for a game stands for.
pub struct RulesText {
    pub name: String,
    pub text: String,
    /// The params that a code such as `0.77` sets.
    pub params: Vec<(String, Override)>,
}

impl RulesText {
    /// A built-in name means the same in every folder; `./nim` is a file.
    pub fn find(word: &str) -> Result<Self> {
        let read = |name: &str, path: &str| {
            let text = files::read_text(Path::new(path), limits::SOURCE_BYTES)?;
            Ok(Self { name: name.into(), text, params: Vec::new() })
        };
        let with_ending = format!("{word}.game");
        match BuiltIn::find(word) {
            _ if word == "-" => read("<stdin>", word),
            Ok(BuiltIn { name, rules, params, .. }) => Ok(Self {
                name: if params.is_empty() { name } else { word }.into(),
                text: rules.into(),
                params,
            }),
            Err(_) if Path::new(&with_ending).is_file() && !Path::new(word).is_file() => {
                read(&with_ending, &with_ending)
            }
            Err(_) if looks_like_a_path(word) || word.contains(['/', '\\']) => read(word, word),
            Err(error) => Err(error),
        }
    }
}

/// Answers each line of standard input with a line. One that fails gets `error` or `unknown`, and the rest go on.
pub fn for_each_line(
    context: &Context,
    mut answer: impl FnMut(&str, &Budget) -> Result<(), Failure>,
) -> Finish {
    let mut worst = Exit::Answered;
    for (number, line) in (1..).zip(files::input_lines(limits::SOURCE_BYTES)) {
        let line = line
            .map_err(|error| Error::input(format!("cannot read line {number} of standard input: {error}")))?;
        let question = line.trim_start_matches('\u{feff}').trim();
        if question.is_empty() {
            continue;
        }
        match refuse_thousands(question)
            .map_err(Failure::from)
            .and_then(|()| answer(question, &context.budget))
        {
            Err(Failure::Error(error)) => {
                context.console.print_failure(&error)?;
                let is_spent = context.budget.check().is_err();
                let rest =
                    if is_spent { "; the limits are for the whole run, so no more is read" } else { "" };
                let exit = context
                    .console
                    .report(&error.with_note(format!("on line {number} of standard input{rest}")));
                worst = if worst == Exit::BadInput { worst } else { exit };
                if is_spent {
                    break;
                }
            }
            answered => answered?,
        }
    }
    Ok(worst)
}
