//! What must never happen if a valuation is the true one.
//!
//! If play always ends, a valuation is true when at each position it agrees with the values of the options:
//! that is an induction along the moves. Where play can loop, outcomes need more. The lost positions must come
//! with a ranking that the winner can lower in every round, so that each win is reached. The sets are then
//! within the true ones, and since they are closed under the rules of play, they are the true ones.

use bouton_automata::{Compare, Formula, Linear, Predicate, Var};
use bouton_budget::Budget;
use bouton_rules::{Outcome, Result, Rules};
use itertools::Itertools;

use crate::branch::{Branch, Fresh, some};
use crate::number::Number;
use crate::symbol::{Symbol, beyond};
use crate::translate::Translator;
use crate::valuation::at;
use crate::{Known, Model, Place, Step, Valuation};

/// The most expressions in a ranking.
const MOST_RANKS: usize = 32;

/// A formula over the tracks that must be unsatisfiable.
#[derive(Clone, Debug)]
pub struct Obligation {
    /// What it would mean if it were satisfied.
    pub name: String,
    pub failure: Formula,
}

/// Expressions that compare two parts, as formulas over the tracks of the one, those of the other, and a side.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// One of them falls from a value that is not negative, and none before it rises. No chain does so for ever.
    pub falls: Formula,
    /// None of them rises.
    pub never_rises: Formula,
}

impl Model {
    /// That no position meets the condition.
    pub fn obligation(&self, name: impl Into<String>, failure: Formula) -> Obligation {
        Obligation { name: name.into(), failure: self.position.clone() & failure }
    }

    /// One obligation for each `move` line, which keeps the automata small.
    fn for_each_line(&self, name: &str, mut failure: impl FnMut(&Step) -> Formula) -> Vec<Obligation> {
        let lines = self
            .steps
            .iter()
            .into_group_map_by(|step| step.item.line)
            .into_iter()
            .sorted_by_cached_key(|line| line.0);
        let obligation = |(line, steps): (usize, Vec<&Branch<Step>>)| {
            let failures = steps.iter().map(|step| step.some(failure(&step.item)));
            self.obligation(format!("{name}, by move line {}", line + 1), Formula::any(failures))
        };
        lines.map(obligation).collect()
    }

    /// That no rule raises an error, on which all else rests.
    pub fn safety(&self) -> Obligation {
        Obligation { name: "a rule may raise an error".into(), failure: self.doubt.clone() }
    }

    /// Reads expressions over the [`names`](Self::names), and `turn` if there are sides.
    pub fn ranking(&self, rules: &Rules, texts: &[String], budget: &Budget) -> Result<Ranking> {
        if texts.len() > MOST_RANKS {
            return beyond("so long a ranking");
        }
        let names =
            self.names.iter().map(String::as_str).chain(self.has_sides.then_some("turn")).collect_vec();
        let width = self.names.len();
        let mut ranking = Ranking { falls: Formula::FALSE, never_rises: Formula::TRUE };
        for text in texts {
            let body = rules.expression(text, &names)?;
            let mut translator = Translator::new(rules, Known::default(), 2 * width + 1, budget);
            let mut rank = |first| {
                let mut frame = self.frame(&mut translator, &(0..width).collect_vec(), first);
                if let [one, other] = &rules.sides[..] {
                    frame.set(
                        width,
                        Symbol::choose(&Var(2 * width as u32).equals(0), one.into(), other.into()),
                    );
                }
                translator.value(&body.expr, &frame)?.number()
            };
            let (before, after) = (rank(0)?, rank(width)?);
            if translator.finish(()).doubt != Formula::FALSE {
                return beyond("a ranking that may raise an error");
            }
            ranking.falls =
                ranking.falls | (ranking.never_rises.clone() & after.below(&before) & !before.is_negative());
            ranking.never_rises = ranking.never_rises & after.at_most(&before);
        }
        Ok(ranking)
    }

    /// That play ends: each part that a move leaves ranks below the part that was moved in, as the first side ranks them.
    pub fn termination(&self, ranking: &Ranking) -> Result<Vec<Obligation>> {
        if self
            .steps
            .iter()
            .flat_map(|step| &step.item.to.parts)
            .any(|part| part.lengths != self.family.lengths)
        {
            return beyond("a move that changes the size of a list");
        }
        Ok(self.for_each_line("the ranking does not fall", |step| {
            let before = &self.place.parts[step.part].tracks;
            let left = step.to.parts.iter().skip(step.part).take(step.to.parts.len() + 1 - self.family.parts);
            Formula::any(
                left.map(|after| !at(&ranking.falls, before.iter().chain(&after.tracks).chain([&0.into()]))),
            )
        }))
    }

    /// That from a lost position, whatever is played, the game is over or a reply loses it again at a lower rank.
    pub fn progress(&self, valuation: &Valuation, ranking: &Ranking) -> Result<Vec<Obligation>> {
        if !matches!(valuation, Valuation::Outcome { .. })
            || self.family.parts > 1
            || self.steps.iter().any(|step| step.item.again)
        {
            return beyond("this kind of game where play can loop");
        }
        self.keeps_family()?;
        let (tracks, mut fresh) = (self.tracks(&self.place), self.fresh);
        let origin = self.names.iter().map(|_| fresh.var()).collect_vec();
        let lower = |reply: &Step| {
            // After a round the same side is to move, so one side's ranking serves for a whole line of play.
            let after = reply.to.parts[0].tracks.iter().chain([&reply.to.turn]).cloned();
            let terms = origin.iter().map(Linear::from).chain(after).collect_vec();
            valuation.has_outcome(Outcome::Loses, &self.tracks(&reply.to)) & at(&ranking.falls, &terms)
        };
        let answered = self.ends_with(|_| true) | self.is_stuck() | some(&self.steps, lower);
        let loses = valuation.has_outcome(Outcome::Loses, &tracks);
        Ok(self.for_each_line("the winner cannot lower the ranking", |step| {
            let moved = self.vars().into_iter().zip(self.tracks(&step.to));
            loses.clone()
                & !answered.substitute(&moved.chain(origin.iter().copied().zip(tracks.clone())).collect())
        }))
    }

    fn keeps_family(&self) -> Result<()> {
        let keeps = self.steps.iter().all(|step| step.item.to.family().as_ref() == Some(&self.family));
        if keeps { Ok(()) } else { beyond("a move that changes the count of parts or the size of a list") }
    }

    /// That the valuation agrees, at each position, with what it says of the options.
    pub fn obligations(&self, valuation: &Valuation) -> Result<Vec<Obligation>> {
        if !self.measures.contains(&valuation.measure()) {
            return beyond("a measure that this game does not have");
        }
        match valuation {
            Valuation::Outcome { .. } => self.keeps_family().map(|()| self.outcome_obligations(valuation)),
            Valuation::Grundy { graph, base } => self.grundy_obligations(graph, *base),
            Valuation::Score { graph } => self.keeps_family().map(|()| self.score_obligations(graph)),
            Valuation::Depth { graph } => self.keeps_family().map(|()| self.depth_obligations(graph)),
        }
    }

    fn outcome_obligations(&self, valuation: &Valuation) -> Vec<Obligation> {
        let is = |outcome| valuation.has_outcome(outcome, &self.tracks(&self.place));
        let gives = |step: &Step, result: Outcome| {
            valuation.has_outcome(result.opposite_if(!step.again), &self.tracks(&step.to))
        };
        let can_get = |result| self.is_over(result) | some(&self.steps, |step| gives(step, result));
        let (wins, draws) = (Outcome::Wins, Outcome::Draws);
        let mut all = self.for_each_line("a position that is not won has a winning move", |step| {
            !is(wins) & gives(step, wins)
        });
        all.extend([
            self.obligation("a game that ends in a win is not won", !is(wins) & self.is_over(wins)),
            self.obligation("a won position has no winning move", is(wins) & !can_get(wins)),
            self.obligation("a lost position can be drawn", is(Outcome::Loses) & can_get(draws)),
            self.obligation("a drawn position cannot be drawn", is(draws) & !can_get(draws)),
        ]);
        all
    }

    /// That a graph gives a place this value, as the graph holds it. A sum outside the family is the xor of its parts.
    pub fn has_grundy_value(&self, graph: &Formula, place: &Place, value: Var) -> Formula {
        if place.family().as_ref() == Some(&self.family) {
            return at(graph, self.tracks(place).iter().chain([&value.into()]));
        }
        let mut fresh = Fresh::after(self.unused_var().max(value).0 as usize + 1);
        let values =
            place.parts.iter().map(|part| Number::image(graph, &part.tracks, &mut fresh)).collect_vec();
        Number::nim_sum(&values, &mut fresh).equals(&value.into())
    }

    /// Any value that meets these is the least that no option has, so a graph that has one has just that.
    fn grundy_obligations(&self, graph: &Formula, base: Option<u32>) -> Result<Vec<Obligation>> {
        let by_parts = self.keeps_family().is_err();
        let mut parts = self.steps.iter().flat_map(|step| &step.item.to.parts);
        if by_parts
            && !(self.adds_by_xor
                && self.family.parts == 1
                && base.is_none()
                && parts.all(|part| part.lengths == self.family.lengths))
        {
            return beyond("the parts that a move leaves in this game");
        }
        let mut fresh = self.fresh;
        let [own, smaller] = [fresh.var(), fresh.var()];
        let leads_to = |to: &Place, value: Var| self.has_grundy_value(graph, to, value);
        let is_value = |var: Var| base.map_or(Formula::TRUE, |base| Predicate::Power(base).of([var]));
        let valued = |failure: Formula| Formula::exists([own], leads_to(&self.place, own) & failure);
        let is_special = if self.stuck == Outcome::Wins { self.is_stuck() } else { Formula::FALSE };
        let missing =
            smaller.below(own) & is_value(smaller) & !some(&self.steps, |step| leads_to(&step.to, smaller));
        let mut all = vec![
            self.obligation("a position has no value", !valued(Formula::TRUE)),
            self.obligation("a value is not a power", valued(!is_value(own))),
            self.obligation(
                "a position without moves is not 1",
                is_special.clone() & valued(own.differs_from(base.unwrap_or(1))),
            ),
        ];
        all.extend(self.for_each_line("a move keeps the value", |step| valued(leads_to(&step.to, own))));
        all.push(self.obligation(
            "no move reaches some smaller value",
            !is_special & valued(Formula::exists([smaller], missing)),
        ));
        Ok(all)
    }

    fn score_obligations(&self, graph: &Formula) -> Vec<Obligation> {
        let mut fresh = self.fresh;
        let mut score = |place: &Place| {
            Number::image(graph, &self.tracks(place), &mut fresh)
                .flat_map(|track| Number::unfolded(track, &mut fresh))
        };
        let own = score(&self.place);
        let mut gain =
            |step: &Step| score(&step.to).map(|later| later * if step.again { 1 } else { -1 } + &step.points);
        // These hold for each value that the graph gives, so it gives one only.
        let valued =
            |failure: &mut dyn FnMut(&Number) -> Formula| own.satisfies(|score| failure(&score.into()));
        let mut all = vec![self.obligation("a position has no score", !valued(&mut |_| Formula::TRUE))];
        all.extend(self.for_each_line("a move does better than the score", |step| {
            valued(&mut |own| own.below(&gain(step)))
        }));
        let unreached = valued(&mut |own| {
            !(self.is_stuck() & own.equals(&0.into())) & !some(&self.steps, |step| gain(step).equals(own))
        });
        all.push(self.obligation("no move reaches the score", unreached));
        all
    }

    /// A won position is 3 above its least even option, and a lost one 1 above the greatest, all of them odd.
    fn depth_obligations(&self, graph: &Formula) -> Vec<Obligation> {
        let mut fresh = self.fresh;
        let [own, next] = [fresh.var(), fresh.var()];
        let has = |place: &Place, value: Linear| at(graph, self.tracks(place).iter().chain([&value]));
        let valued = |failure: Formula| Formula::exists([own], has(&self.place, own.into()) & failure);
        let [is_lost, leaves_lost] = [own, next].map(|var| Formula::multiple(var, 2u8));
        let is_better =
            leaves_lost.choose(is_lost.clone() | (next + 3).below(own), is_lost.clone() & next.above(own));
        let is_best = is_lost.choose(own.equals(next + 1), own.equals(next + 3));
        let leads =
            |step: &Step, test: &Formula| Formula::exists([next], has(&step.to, next.into()) & test.clone());
        let ends =
            (self.is_over(Outcome::Loses) & own.equals(0)) | (self.is_over(Outcome::Wins) & own.equals(1));
        let mut all = vec![self.obligation("a position has no depth", !valued(Formula::TRUE))];
        all.extend(
            self.for_each_line("a move does better than the depth", |step| valued(leads(step, &is_better))),
        );
        all.push(self.obligation(
            "no move reaches the depth",
            valued(!ends & !some(&self.steps, |step| leads(step, &is_best))),
        ));
        all
    }
}
