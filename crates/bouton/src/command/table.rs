//! `bouton table`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use bouton_rules::{Error, ErrorKind, Result, State, Value};
use clap::{Args, ValueEnum};

use super::arguments::Words;
use super::table_formats::{write_bfile, write_csv, write_json, write_text};
use super::{Context, Exit, Finish, files};
use crate::{Game, Measure, Tabulation};

/// Print or draw the values of many positions
#[derive(Args)]
#[command(override_usage = "bouton table GAME [name=value]... RANGE")]
pub struct Table {
    /// The game, its params and a range such as 0..100 or 0..40,0..40
    #[arg(required = true, value_name = "WORDS")]
    words: Vec<String>,
    /// What to show [default: the score, else the Grundy value, else the outcome]
    #[arg(long)]
    of: Option<Of>,
    /// [default: by the output's ending, else text]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The side to move, in a game with `sides`
    #[arg(long, value_name = "SIDE")]
    first: Option<String>,
    /// Fold one range into rows of this length, or not at all with 0 [default: a picture where it is seen to repeat]
    #[arg(long, value_name = "N")]
    fold: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Of {
    Outcome,
    Grundy,
    Depth,
    Score,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Csv,
    /// An OEIS b-file
    Bfile,
    Json,
    Png,
    Svg,
    /// The graph of the moves, for Graphviz
    #[value(alias = "gv")]
    Dot,
}

impl Table {
    pub fn run(&self, context: &Context) -> Finish {
        let words = Words::new(&self.words);
        let mut game = words.load(context)?;
        if words.rest.is_empty() {
            return Err(Error::input("there is no range")
                .with_help("add one such as `0..100` or `0..40,0..40`")
                .into());
        }
        let by_ending =
            self.output.as_ref().and_then(|path| Format::from_str(path.extension()?.to_str()?, true).ok());
        let format = self.format.or(by_ending).unwrap_or(if context.options.json {
            Format::Json
        } else {
            Format::Text
        });
        let ending = self.output.as_ref().and_then(|path| path.extension()?.to_str()).map(str::to_lowercase);
        if let Some(ending @ ("jpg" | "jpeg" | "gif" | "webp" | "pdf" | "xlsx")) = ending.as_deref()
            && self.format.is_none()
        {
            return Err(Error::input(format!("a table cannot be written as `.{ending}`"))
                .with_help("use `.png`, `.svg` or `.csv`")
                .into());
        }
        if format == Format::Png && self.output.is_none() && io::stdout().is_terminal() {
            return Err(Error::input("a PNG needs `--output FILE`").into());
        }
        let measure = self.of.map(|of| match of {
            Of::Outcome => Measure::Outcome,
            Of::Grundy => Measure::Grundy,
            Of::Depth => Measure::Depth,
            Of::Score => Measure::Score,
        });
        let range = words.rest.iter().map(|word| word.trim_matches(',')).collect::<Vec<_>>().join(",");
        let table = game.table(&range, measure, self.first.as_deref(), &context.budget);
        context.console.report_methods(&context.options, &game);
        let table = table?;
        if format == Format::Bfile && table.axes.iter().filter(|axis| axis.len > 1).count() > 1 {
            return Err(Error::input("a b-file lists one range")
                .with_help("fix the other fields, as in `0..100,3`")
                .into());
        }
        let drawing = self.drawing(format, &mut game, &table, context)?;
        let is_coloured = self.output.is_none()
            && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let write = |out: &mut dyn Write| match format {
            Format::Text => {
                write_text(out, &table, self.fold.filter(|&row| row > 0), is_coloured, &context.budget)
            }
            Format::Csv => write_csv(out, &table, &context.budget),
            Format::Bfile => write_bfile(out, &table, &context.budget),
            Format::Json => write_json(out, &table, &context.budget),
            Format::Png | Format::Svg | Format::Dot => out.write_all(&drawing),
        };
        let written = match &self.output {
            Some(path) => files::write_whole(path, write).map_err(Into::into),
            None => context.console.write(write),
        };
        // A write that the budget stopped is a limit reached, not a fault of the disk.
        written
            .or_else(|failure| context.budget.check().map_err(Into::into).and(Err(failure)))
            .map(|()| Exit::Answered)
    }

    /// The bytes of a format that is drawn whole.
    fn drawing(
        &self,
        format: Format,
        game: &mut Game,
        table: &Tabulation,
        context: &Context,
    ) -> Result<Vec<u8>> {
        match format {
            Format::Png | Format::Svg => {
                let picture = table.picture(game.name(), self.fold)?;
                Ok(if format == Format::Png { picture.png() } else { picture.svg().into_bytes() })
            }
            Format::Dot => {
                let turn = self.first.as_ref().map_or(Ok(0), |side| game.rules().side(side))?;
                let rules = game.rules().clone();
                let state = |cell| {
                    let arguments: Vec<Value> = table.arguments(cell).into_iter().map(Value::Int).collect();
                    bouton_rules::Evaluator::new(&rules, &context.budget)
                        .state(&arguments)
                        .map(|state| State { turn, ..state })
                };
                let states = (0..table.len())
                    .map(state)
                    .filter(|state| !matches!(state, Err(error) if error.kind() == ErrorKind::NotAPosition));
                game.graph(states, &context.budget).map(String::into_bytes)
            }
            _ => Ok(Vec::new()),
        }
    }
}
