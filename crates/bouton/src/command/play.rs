//! `bouton play`

use std::collections::HashSet;
use std::time::Duration;

use bouton_budget::Budget;
use bouton_rules::{Error, Move, Outcome};
use clap::Args;
use itertools::Itertools;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use serde_json::json;

use super::arguments::Words;
use super::console::Failure;
use super::watchdog::Watch;
use super::{Context, Exit, Finish};
use crate::{Choice, Contest, Game};

const LISTED_MOVES: usize = 30;
/// How long a typed move is looked for among very many.
const READING_TIME: Duration = Duration::from_secs(10);
const HELP: &str =
    "Type a move's words or numbers, or `to` and the position it leaves; or hint, moves, undo, quit.";

/// Play against perfect play, with hints
#[derive(Args)]
#[command(override_usage = "bouton play GAME [name=value]... [POSITION]...")]
pub struct Play {
    /// The game, its params and a position. Several positions are a sum
    #[arg(required = true, allow_negative_numbers = true, value_name = "WORDS")]
    words: Vec<String>,
    /// The side that starts, in a game with `sides`
    #[arg(long, value_name = "SIDE")]
    first: Option<String>,
    /// Let bouton move first
    #[arg(long)]
    second: bool,
}

struct Session<'a> {
    context: &'a Context,
    game: Game,
    contest: Contest,
    human: usize,
}

impl Play {
    pub fn run(&self, context: &Context) -> Finish {
        let words = Words::new(&self.words);
        let loading = context.watchdog.watch(&context.budget);
        let mut game = words.load(context)?;
        let start = game.state(&words.rest, self.first.as_deref(), &context.budget)?;
        drop(loading);
        let mut session =
            Session { context, game, contest: Contest::new(start), human: usize::from(self.second) };
        let unreadable = |error: ReadlineError| Error::input(format!("cannot read a move: {error}"));
        let mut editor = DefaultEditor::new().map_err(unreadable)?;
        session.say(HELP)?;
        let mut is_over = session.advance()?;
        while !is_over {
            let line = match editor.readline("your move> ") {
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => break,
                line => line.map_err(unreadable)?,
            };
            editor.add_history_entry(&line).map_err(unreadable)?;
            is_over = session.obey(line.trim())?;
        }
        context.console.report_methods(&context.options, &session.game);
        Ok(Exit::Answered)
    }
}

impl<'a> Session<'a> {
    /// The limits hold for each turn, since the human's thinking is not the machine's.
    fn budget(&self) -> (Budget, Watch<'a>) {
        let budget = self.context.console.budget(&self.context.options);
        let watch = self.context.watchdog.watch(&budget);
        (budget, watch)
    }

    fn say(&self, text: &str) -> Result<(), Failure> {
        let position = self.game.rules().show(&self.contest.state().position);
        self.context.console.print_either(&text, &json!({ "position": position, "message": text }))
    }

    fn choice(&self, played: &Move) -> Choice {
        Choice::new(self.game.rules(), self.contest.state(), played)
    }

    /// A move in few words: where the position is drawn, its label is enough.
    fn briefly(&self, played: &Move) -> String {
        let choice = self.choice(played);
        match &choice.part {
            _ if played.label.is_none()
                || self.game.rules().fields.iter().all(|field| field.kind.is_number()) =>
            {
                choice.to_string()
            }
            Some(part) => format!("in {part}, {}", choice.label),
            None => choice.label,
        }
    }

    /// Does what a typed line asks, and says whether the session is over.
    fn obey(&mut self, line: &str) -> Result<bool, Failure> {
        let ((budget, watch), state) = (self.budget(), self.contest.state().clone());
        match line.to_lowercase().as_str() {
            "" => {}
            "quit" | "exit" | "q" => return Ok(true),
            "help" | "?" => self.say(HELP)?,
            "hint" | "h" => {
                let prospect = match self.contest.prospect(self.human, &mut self.game, &budget)? {
                    Outcome::Wins => "You can win",
                    Outcome::Draws => "You can draw",
                    Outcome::Loses => "Every move loses against perfect play. Your best try",
                };
                let best = self.game.best_move(&state, &budget)?;
                self.say(&format!(
                    "{prospect}: {}",
                    best.map(|best| self.briefly(&best)).unwrap_or_default()
                ))?;
            }
            "moves" | "m" => {
                let moves = self.game.moves(&state, LISTED_MOVES + 1, &budget)?;
                let more = (moves.len() > LISTED_MOVES).then(|| "  and more".into());
                self.say(
                    &moves
                        .iter()
                        .take(LISTED_MOVES)
                        .map(|played| format!("  {}", self.briefly(played)))
                        .chain(more)
                        .join("\n"),
                )?;
            }
            "undo" | "u" if self.contest.undo(self.human) => {
                drop(watch);
                return self.advance();
            }
            "undo" | "u" => self.say("You have made no move to take back.")?,
            _ => match self.game.read_move(&state, line, &budget.with_time(READING_TIME)) {
                Ok(played) => {
                    self.contest.play(played);
                    drop(watch);
                    return self.advance();
                }
                Err(error) if error.span().is_some() => return Err(error.into()),
                Err(error) if error.is_input() => {
                    self.say(&format!("{}\n`moves` lists the legal ones.", error.message()))?
                }
                Err(_) => self.say("That move was not found among the first millions. Try a smaller one.")?,
            },
        }
        Ok(false)
    }

    /// Plays bouton's moves, draws the position, and says whether the game is over.
    fn advance(&mut self) -> Result<bool, Failure> {
        let ((budget, _watch), mut visited) = (self.budget(), HashSet::new());
        while self.contest.mover() != self.human {
            if !visited.insert(self.contest.state().clone()) {
                return self.say("bouton can move again for ever. It is a draw.").map(|()| true);
            }
            let Some(reply) = self.game.best_move(self.contest.state(), &budget)? else { break };
            let said = format!("bouton plays: {}", self.briefly(&reply));
            self.contest.play(reply);
            self.say(&said)?;
        }
        let (rules, state) = (self.game.rules(), self.contest.state());
        let mut lines = self.contest.sketch(rules).iter().map(ToString::to_string).collect_vec();
        if lines.is_empty() || state.position.weight() < 12 && rules.pick.is_none() {
            lines.push(format!("Position: {}", rules.show(&state.position)));
        }
        if rules.is_scoring() {
            lines.push(format!(
                "Points: you {}, bouton {}",
                self.contest.points(self.human),
                self.contest.points(1 - self.human)
            ));
        }
        let result = self.contest.result(self.human, &self.game, &budget)?;
        lines.extend(match result {
            Some(Outcome::Wins) => Some("You win.".into()),
            Some(Outcome::Draws) => Some("It is a draw.".into()),
            Some(Outcome::Loses) => Some("bouton wins.".into()),
            None => rules.sides.get(usize::from(state.turn)).map(|side| format!("You play {side}.")),
        });
        self.say(&format!("\n{}", lines.join("\n")))?;
        Ok(result.is_some())
    }
}
