//! Questions about positions, answered from the valuations that are known.

use bouton_automata::{Compare, Formula};
use bouton_rules::{Expr, FieldKind, Outcome, Question, Result, Value};
use dashu_int::IBig;
use itertools::Itertools;

use super::{Translator, Visit, fields_of, unknown_truth};
use crate::branch::{Branch, some};
use crate::number::Number;
use crate::symbol::{Frame, Logarithm, Symbol, beyond};
use crate::{Family, Measure, Place, Step, Topic, Valuation, Want};

/// Whether a value is of a field's kind, if that is the same everywhere.
fn fits(kind: FieldKind, value: &Symbol) -> Result<bool> {
    Ok(match value.clone().opened()? {
        Symbol::Either(..) | Symbol::Deferred(..) | Symbol::Joined(_) => {
            return beyond("a position whose shape varies");
        }
        Symbol::Number(_) | Symbol::Logarithm(_) | Symbol::Square { .. } | Symbol::DigitSum { .. } => {
            kind.is_number()
        }
        Symbol::List(_) => matches!(kind, FieldKind::List | FieldKind::IntList),
        Symbol::Set(_) => kind == FieldKind::Set,
        _ => false,
    })
}

fn side(symbol: &Symbol) -> Option<Number> {
    match symbol {
        Symbol::Fixed(Value::Side(side)) => Some(u32::from(side.index).into()),
        Symbol::Either(condition, sides) => {
            Some(Number::choose(condition, &side(&sides[0])?, &side(&sides[1])?))
        }
        _ => None,
    }
}

impl<'a> Translator<'a> {
    fn fit(&self, values: &[Symbol]) -> Result<bool> {
        let fields = &self.rules.fields;
        let each: Vec<_> =
            fields.iter().zip(values).map(|(field, value)| fits(field.kind, value)).try_collect()?;
        Ok(values.len() == fields.len() && each.into_iter().all(|fits| fits))
    }

    /// What one written part stands for.
    fn opening(&mut self, part: Symbol<'a>) -> Result<Symbol<'a>> {
        let values = part.clone().into_fields();
        let each_fits: Vec<_> =
            values.iter().map(|value| self.fit(std::slice::from_ref(value))).try_collect()?;
        if self.fit(&values)? {
            Ok(part)
        } else if let Some(start) = self.rules.starts.get(&values.len()) {
            self.value(&start.expr, &Frame::default().called(values))
        } else if values.len() > 1 && each_fits.into_iter().all(|fits| fits) {
            Ok(Symbol::sum(values))
        } else {
            beyond("a value that does not fit the fields")
        }
    }

    /// The state that a question's arguments name, in branches that apply where it is legal.
    fn named(&mut self, arguments: &'a [Expr], frame: &Frame<'a>) -> Result<Vec<Branch<Place>>> {
        let mut values = self.values(arguments, frame)?;
        let turn = values.last().and_then(side);
        values.truncate(values.len() - usize::from(turn.is_some()));
        let parts = Symbol::from_fields(values).into_parts().into_iter().map(|part| self.opening(part));
        let position = Symbol::sum(parts.collect::<Result<Vec<_>>>()?);
        let positions = self.position(position, None)?;
        let pairs = positions.iter().cartesian_product(turn.unwrap_or(0.into()).cases);
        Ok(pairs
            .map(|(parts, turn)| {
                parts.then(turn.with(Place { parts: parts.item.clone(), turn: turn.item.clone() }))
            })
            .collect())
    }

    /// The same, for a question that skips what is not a position.
    fn asked(&mut self, arguments: &'a [Expr], frame: &Frame<'a>) -> Result<Vec<Branch<Place>>> {
        let places = self.named(arguments, frame)?;
        let skip = !some(&places, |_| Formula::TRUE);
        self.skips.extend((skip != Formula::FALSE).then_some(skip));
        Ok(places)
    }

    pub(super) fn ask(
        &mut self,
        expr: &'a Expr,
        question: Question,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
    ) -> Result<Symbol<'a>> {
        let outcome = match question {
            Question::IsPosition => {
                return Ok(Symbol::Truth(some(&self.named(arguments, frame)?, |_| Formula::TRUE)));
            }
            Question::Moves | Question::WinningMoves | Question::DrawingMoves => {
                return self.collection(expr, frame);
            }
            Question::Wins => Some(Outcome::Wins),
            Question::Loses => Some(Outcome::Loses),
            Question::Draws => Some(Outcome::Draws),
            Question::Grundy | Question::Score | Question::Depth | Question::WaysToWin => None,
        };
        let places = self.asked(arguments, frame)?;
        let answers = self.through(places, |this, place| {
            let answer = match (outcome, question) {
                (Some(outcome), _) => Symbol::Truth(this.has_outcome(outcome, &place)),
                (_, Question::Grundy) if this.rules.allow_grundy().is_ok() => this.grundy(&place)?,
                (_, Question::Score) if this.rules.is_scoring() => this.score(&place).into(),
                (_, Question::Depth) if !this.rules.is_scoring() => this.depth(&place).into(),
                _ => this.out_of_reach(&format!("`{}` here", <&str>::from(question))).into(),
            };
            Ok(vec![Branch::always(answer)])
        })?;
        match &answers[..] {
            [] if outcome.is_some() => Ok(Symbol::Truth(Formula::FALSE)),
            [only @ Branch { item: Symbol::Logarithm(logarithm), .. }] => {
                let power = self.the_one(&[only.with(logarithm.power.clone().into())])?.number()?;
                Ok(Symbol::Logarithm(Logarithm { power, ..logarithm.clone() }))
            }
            _ => self.the_one(&answers),
        }
    }

    /// A stand-in for an answer that is not known, which puts all that follows in doubt.
    ///
    /// Like every number it has one value, since a running total reads its terms outside its range too.
    fn out_of_reach(&mut self, what: &str) -> Number {
        self.obstacle = self.obstacle.take().or(beyond::<()>(what).err());
        self.doubt(Formula::TRUE);
        Number::the(&mut self.fresh, true, |value| value.equals(0))
    }

    /// Asks for a solution of any of these topics, the first by preference.
    fn want(&mut self, topics: impl IntoIterator<Item = Topic>) -> Number {
        let want = Want::Solution(topics.into_iter().collect());
        if !self.wants.contains(&want) {
            self.wants.push(want);
        }
        self.out_of_reach("a game that has not been solved")
    }

    fn valuation(&self, family: Option<Family>, measure: Option<Measure>) -> Option<&'a Valuation> {
        let suits = |(own, valuation): &&(Family, Valuation)| {
            Some(own) == family.as_ref() && measure.is_none_or(|measure| measure == valuation.measure())
        };
        // Of those that give the outcome, the one made for it is the cheapest.
        let latest_first = self.known.valuations.iter().rev().filter(suits);
        latest_first
            .min_by_key(|(_, valuation)| valuation.measure() != Measure::Outcome)
            .map(|(_, valuation)| valuation)
    }

    /// The Grundy values of the parts, as their graphs hold them, and the base that all those have.
    fn grundy_parts(&mut self, place: &Place) -> Option<(Vec<Number>, Option<u32>)> {
        let (mut values, mut bases) = (Vec::new(), Vec::new());
        for part in &place.parts {
            let Valuation::Grundy { graph, base } =
                self.valuation(Some(part.family()), Some(Measure::Grundy))?
            else {
                return None;
            };
            values.push(Number::image(graph, &part.tracks, &mut self.fresh));
            bases.push(*base);
        }
        (self.rules.obeys_sprague_grundy() && bases.iter().all_equal())
            .then(|| (values, bases.first().copied().flatten()))
    }

    /// The topics that would settle a measure of this state.
    fn topics(&self, measure: Measure, place: &Place) -> Vec<Topic> {
        let by_parts = (place.parts.len() > 1 || self.rules.splits()) && self.rules.obeys_sprague_grundy();
        let unsolved =
            place.parts.iter().map(|part| Topic { measure: Measure::Grundy, family: part.family() });
        let mut unsolved = unsolved.filter(|topic| {
            by_parts && self.valuation(Some(topic.family.clone()), Some(topic.measure)).is_none()
        });
        unsolved.next().into_iter().chain(place.family().map(|family| Topic { measure, family })).collect()
    }

    fn has_outcome(&mut self, outcome: Outcome, place: &Place) -> Formula {
        if let Some(valuation) = self.valuation(place.family(), None) {
            return valuation.has_outcome(outcome, &place.tracks(self.rules));
        }
        match self.grundy_parts(place) {
            Some(_) if outcome == Outcome::Draws => Formula::FALSE,
            Some((mut values, base)) if base.is_none() || values.len() == 2 => {
                // Comparing with the last part spares one xor, and with two parts the need for binary.
                let last = values.pop().unwrap_or(0.into());
                Number::nim_sum(&values, &mut self.fresh).equals(&last).negated_if(outcome == Outcome::Wins)
            }
            _ => {
                let measure = if self.rules.is_scoring() { Measure::Score } else { Measure::Outcome };
                self.want(self.topics(measure, place));
                unknown_truth()
            }
        }
    }

    /// The value in a graph.
    fn image(&mut self, graph: &Formula, place: &Place) -> Number {
        Number::image(graph, &place.tracks(self.rules), &mut self.fresh)
    }

    fn grundy(&mut self, place: &Place) -> Result<Symbol<'a>> {
        Ok(match (self.valuation(place.family(), Some(Measure::Grundy)), self.grundy_parts(place)) {
            (Some(Valuation::Grundy { graph, base }), _) => match (self.image(graph, place), *base) {
                (power, Some(base)) => Symbol::Logarithm(Logarithm { base, power, offset: IBig::ZERO }),
                (value, None) => value.into(),
            },
            (_, Some((values, None))) => Number::nim_sum(&values, &mut self.fresh).into(),
            _ => self.want(self.topics(Measure::Grundy, place)).into(),
        })
    }

    fn score(&mut self, place: &Place) -> Number {
        match self.valuation(place.family(), Some(Measure::Score)) {
            Some(Valuation::Score { graph }) => {
                self.image(graph, place).flat_map(|track| Number::unfolded(track, &mut self.fresh))
            }
            _ => self.want(self.topics(Measure::Score, place)),
        }
    }

    fn depth(&mut self, place: &Place) -> Number {
        match self.valuation(place.family(), Some(Measure::Depth)) {
            Some(Valuation::Depth { graph }) => {
                self.image(graph, place).flat_map(|code| Number::quotient(code, &2.into(), &mut self.fresh))
            }
            _ => self.want(place.family().map(|family| Topic { measure: Measure::Depth, family })),
        }
    }

    /// The moves that give the mover this result, or all of them.
    fn moves(
        &mut self,
        result: Option<Outcome>,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
        visit: Visit,
    ) -> Result<Vec<Branch<Step>>> {
        if result.is_some() && self.rules.is_scoring() {
            return beyond("the best moves in a game for points");
        }
        let places = self.asked(arguments, frame)?;
        let steps =
            self.through(places, |this, place| this.strictly(|this| this.steps(&place, visit, false)))?;
        self.through(steps, |this, step| {
            let gives = result
                .map_or(Formula::TRUE, |result| this.has_outcome(result.opposite_if(!step.again), &step.to));
            Ok(vec![Branch::when(gives, step)])
        })
    }

    /// The items of `moves`, `winning_moves` or `drawing_moves`, with repeats.
    pub(super) fn options(
        &mut self,
        question: Question,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
    ) -> Result<Vec<Branch<Symbol<'a>>>> {
        let result = match question {
            Question::WinningMoves => Some(Outcome::Wins),
            Question::DrawingMoves => Some(Outcome::Draws),
            _ => None,
        };
        let mut options = Vec::new();
        for step in self.moves(result, arguments, frame, Visit::ANY)? {
            let parts = step
                .item
                .to
                .parts
                .iter()
                .map(|part| Symbol::from_fields(fields_of(self.rules, part, &mut self.fresh)));
            options.push(step.with(Symbol::sum(parts)));
        }
        Ok(options)
    }

    pub(super) fn ways_to_win(
        &mut self,
        arguments: &'a [Expr],
        frame: &Frame<'a>,
    ) -> Result<Vec<Branch<()>>> {
        Ok(self
            .moves(Some(Outcome::Wins), arguments, frame, Visit::COUNT)?
            .iter()
            .map(|step| step.with(()))
            .collect())
    }
}
