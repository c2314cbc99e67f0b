//! `bouton solve`

use bouton_rules::{Error, Result};
use clap::Args;
use itertools::Itertools;

use super::arguments::{Words, for_each_line};
use super::{Context, Exit, Finish};
use crate::{Choice, Game, Solution, State, Winner, solve_sum};

/// Say who wins, and the winning moves
#[derive(Args)]
#[command(override_usage = "bouton solve GAME [name=value]... [POSITION]... [+ GAME ...]")]
pub struct Solve {
    /// The game, its params and a position. Several positions are a sum, `+` adds another game, and `-` reads one
    /// position a line from standard input
    #[arg(required = true, allow_negative_numbers = true, value_name = "WORDS")]
    words: Vec<String>,
    /// The side that starts, in a game with `sides`
    #[arg(long, value_name = "SIDE")]
    first: Option<String>,
    /// Solve and count every position that play can reach
    #[arg(long)]
    census: bool,
}

impl Solve {
    pub fn run(&self, context: &Context) -> Finish {
        let summands = self.words.split(|word| word == "+").map(Words::new).collect_vec();
        if summands.iter().any(|words| words.game.is_none()) {
            return Err(Error::input("`+` stands between two games, as in `nim 3 + kayles 10`").into());
        }
        if let Some(number) =
            summands[1..].iter().filter_map(|words| words.game).find(|word| word.parse::<u64>().is_ok())
        {
            let help = "positions of one game are added without `+`, as in `nim 3 4`";
            return Err(Error::input(format!("`+` adds another game, and `{number}` is none"))
                .with_help(help)
                .into());
        }
        if summands.len() > 1 && self.census {
            return Err(Error::input("`--census` counts the positions of one game").into());
        }
        let mut games: Vec<Game> = summands.iter().map(|words| words.load(context)).try_collect()?;
        if let ([words], [game]) = (summands.as_slice(), games.as_mut_slice())
            && words.rest == ["-"]
        {
            return for_each_line(context, |line, budget| {
                let state =
                    game.state(&line.split_whitespace().collect_vec(), self.first.as_deref(), budget)?;
                if !context.options.json {
                    let line = on_one_line(game.solve_briefly(&state, budget)?);
                    return context.console.write(|out| writeln!(out, "{line}"));
                }
                let census = self.census.then(|| game.census(&state, budget)).transpose()?;
                context.console.print(&Solution { census, ..game.solve(&state, budget)? })
            });
        }
        let turn = self.turn(&games)?;
        let place = |(mut game, words): (Game, &Words)| {
            let position = game.state(&words.rest, None, &context.budget)?.position;
            let turn = if game.rules().sides.is_empty() { 0 } else { turn };
            Result::<_>::Ok((game, State { position, turn }))
        };
        let mut summands = games.into_iter().zip(&summands).map(place).collect::<Result<Vec<_>>>()?;
        let (game, state) = &mut summands[0];
        let solved = self.census.then(|| game.census(state, &context.budget)).transpose();
        let solved =
            solved.and_then(|census| Ok(Solution { census, ..solve_sum(&mut summands, &context.budget)? }));
        summands.iter().for_each(|(game, _)| context.console.report_methods(&context.options, game));
        // The process is about to end, which frees large tables faster than dropping them does.
        std::mem::forget(summands);
        context.console.print(&solved?).map(|()| Exit::Answered)
    }

    /// The index of the side that `--first` names in any of the games.
    fn turn(&self, games: &[Game]) -> Result<u8> {
        let Some(side) = &self.first else { return Ok(0) };
        games.iter().map(|game| game.rules().side(side)).find_or_first(Result::is_ok).unwrap_or(Ok(0))
    }
}

fn on_one_line((winner, choice): (Winner, Option<Choice>)) -> String {
    let winner = match winner {
        Winner::First => "first",
        Winner::Second => "second",
        Winner::Draw => "draw",
    };
    choice.map_or(winner.into(), |choice| format!("{winner}: {choice}"))
}
