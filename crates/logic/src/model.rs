//! A family of positions, with its endings and moves, as formulas.

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_budget::Budget;
use bouton_rules::{Expr, Outcome, Result, Rules, Slot};
use itertools::Itertools;

use crate::branch::{Branch, Fresh};
use crate::family::{is_signed, widths};
use crate::number::Number;
use crate::symbol::{Frame, Symbol, beyond};
use crate::translate::{Translator, Visit};
use crate::{Family, Known, Measure, Term, Valuation};

/// The most tracks in a family.
pub(crate) const MOST_TRACKS: usize = 16;

/// A position that is not a sum.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// As in [`Family::lengths`].
    pub lengths: Vec<usize>,
    pub tracks: Vec<Linear>,
}

/// A state of play. Its terms are natural wherever the branch that holds it applies.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub parts: Vec<Part>,
    pub turn: Linear,
}

/// A legal choice of a `move` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub line: usize,
    /// The part that is moved in.
    pub part: usize,
    pub to: Place,
    pub points: Linear,
    /// The mover is also the one to move at `to`.
    pub again: bool,
    /// The values in the label's braces, from [`Model::labelled`] only.
    pub label: Vec<Term>,
}

/// Formulas whose free variables are the family's tracks, `Var(0)` and on.
#[derive(Clone, Debug)]
pub struct Model {
    pub family: Family,
    /// A name for each number in one part: the field's, or `row_0`, `row_1`, … for the items of one.
    pub names: Vec<String>,
    /// The tracks themselves.
    pub place: Place,
    /// The tracks are a position, sorted as the evaluator sorts it.
    pub position: Formula,
    /// Where a `reach` line ends the game, with the result for the player to move.
    pub endings: Vec<Branch<Outcome>>,
    pub steps: Vec<Branch<Step>>,
    /// Where the rules may raise an error.
    pub doubt: Formula,
    /// The result for a player who has no move.
    pub stuck: Outcome,
    pub(crate) has_sides: bool,
    pub(crate) measures: Vec<Measure>,
    pub(crate) adds_by_xor: bool,
    signed: Vec<bool>,
    /// Variables that none of the formulas above uses.
    pub(crate) fresh: Fresh,
}

#[derive(Clone, Copy)]
enum Detail {
    /// Their condition may have products in it.
    Positions,
    Endings,
    Moves,
    /// Moves with products, divisors or primes in them.
    Products,
    Labels,
}

impl Part {
    pub fn family(&self) -> Family {
        Family { parts: 1, lengths: self.lengths.clone() }
    }
}

impl Place {
    /// `None` if there are no parts, or they differ in shape.
    pub fn family(&self) -> Option<Family> {
        let lengths = self.parts.iter().map(|part| &part.lengths).all_equal_value().ok()?;
        Some(Family { parts: self.parts.len(), lengths: lengths.clone() })
    }

    pub fn tracks(&self, rules: &Rules) -> Vec<Linear> {
        self.tracks_with(!rules.sides.is_empty())
    }

    pub(crate) fn tracks_with(&self, turn: bool) -> Vec<Linear> {
        self.parts.iter().flat_map(|part| &part.tracks).chain(turn.then_some(&self.turn)).cloned().collect()
    }
}

impl Model {
    /// Fails as unknown, with the reason, if the rules have no translation.
    pub fn new(rules: &Rules, family: &Family, budget: &Budget) -> Result<Self> {
        Self::build(rules, family, Detail::Moves, budget)
            .or_else(|_| Self::build(rules, family, Detail::Products, budget))
    }

    /// A model whose steps hold their labels, and stand for each choice of each line exactly once.
    pub fn labelled(rules: &Rules, family: &Family, budget: &Budget) -> Result<Self> {
        Self::build(rules, family, Detail::Labels, budget)
    }

    /// A model of the positions alone, as if there were no moves, which may be anything. It has the endings if
    /// they can be translated.
    pub fn without_moves(rules: &Rules, family: &Family, budget: &Budget) -> Result<Self> {
        Self::build(rules, family, Detail::Endings, budget)
            .or_else(|_| Self::build(rules, family, Detail::Positions, budget))
    }

    fn build(rules: &Rules, family: &Family, detail: Detail, budget: &Budget) -> Result<Self> {
        let collections = rules.fields.iter().filter(|field| !field.kind.is_number()).count();
        let width = family.width(rules);
        if family.lengths.len() != collections || rules.pick.is_some() {
            return beyond("positions that hold lists or sets of any size");
        } else if !(1..=MOST_TRACKS).contains(&width.saturating_mul(family.parts)) {
            return beyond("a position of so many numbers, or of none");
        } else if family.parts > 1 && rules.allow_sums().is_err() {
            return beyond("a sum in this game");
        }
        let (has_sides, numbers) = (!rules.sides.is_empty(), width * family.parts);
        let part = |vars: &[Var]| Part {
            lengths: family.lengths.clone(),
            tracks: vars.iter().map(Linear::from).collect(),
        };
        let turn = if has_sides { Var(numbers as u32).into() } else { Linear::default() };
        let place = Place { parts: Var::first(numbers).chunks(width).map(part).collect(), turn };

        // The variables after the tracks are left for a value, and for the tracks of a second position.
        let mut translator = Translator::new(rules, Known::default(), 2 * numbers + 4, budget);
        translator.products = matches!(detail, Detail::Positions | Detail::Products);
        let parts: Vec<_> =
            place.parts.iter().map(|part| translator.is_written_position(part)).try_collect()?;
        let position = Formula::all(parts) & (&place.turn).at_most(1);
        let (endings, steps) = translator.within(&Branch::when(position.clone(), ()), |translator| {
            Ok(match detail {
                Detail::Positions => Default::default(),
                Detail::Endings => (translator.endings(&place)?, Vec::new()),
                Detail::Moves | Detail::Products => {
                    (translator.endings(&place)?, translator.steps(&place, Visit::ANY, false)?)
                }
                Detail::Labels => {
                    (translator.endings(&place)?, translator.steps(&place, Visit::COUNT, true)?)
                }
            })
        })?;

        let (mut names, mut signed) = (Vec::new(), Vec::new());
        for (field, (kind, width)) in rules.fields.iter().zip(widths(rules, &family.lengths)) {
            let name =
                |index| if kind.is_number() { field.name.clone() } else { format!("{}_{index}", field.name) };
            names.extend((0..width).map(name));
            signed.resize(names.len(), is_signed(kind));
        }
        let allowed = [
            (Measure::Outcome, !rules.is_scoring()),
            (Measure::Grundy, rules.allow_grundy().is_ok()),
            (Measure::Score, rules.is_scoring()),
            (Measure::Depth, !rules.is_scoring() && !rules.has_again()),
        ];
        Ok(Self {
            family: family.clone(),
            fresh: translator.fresh,
            doubt: translator.finish(()).doubt,
            measures: allowed
                .into_iter()
                .filter_map(|(measure, allowed)| allowed.then_some(measure))
                .collect(),
            adds_by_xor: rules.obeys_sprague_grundy(),
            stuck: rules.stuck(),
            names,
            place,
            position,
            endings,
            steps,
            has_sides,
            signed,
        })
    }

    /// The conditions in the rules, all in one formula.
    pub fn conditions(&self) -> Formula {
        let guards =
            self.steps.iter().map(|step| &step.guard).chain(self.endings.iter().map(|ending| &ending.guard));
        Formula::All(guards.chain([&self.position]).cloned().collect())
    }

    /// Whether automata can read the rules exactly.
    pub fn is_linear(&self) -> bool {
        crate::is_readable(&self.conditions())
    }

    /// The variables of the tracks.
    pub fn vars(&self) -> Vec<Var> {
        Var::first(self.tracks(&self.place).len())
    }

    pub fn tracks(&self, place: &Place) -> Vec<Linear> {
        place.tracks_with(self.has_sides)
    }

    /// A variable that is above the tracks of two positions and that no formula here uses.
    pub fn unused_var(&self) -> Var {
        { self.fresh }.var()
    }

    /// That a `reach` line ends the game with a result that passes the test.
    pub fn ends_with(&self, test: impl Fn(Outcome) -> bool) -> Formula {
        Formula::any(
            self.endings.iter().filter(|ending| test(ending.item)).map(|ending| ending.guard.clone()),
        )
    }

    /// That the game is not over by a `reach` line, and yet there is no move.
    pub fn is_stuck(&self) -> Formula {
        !self.ends_with(|_| true) & !crate::branch::some(&self.steps, |_| Formula::TRUE)
    }

    /// That the game is over, with this result for the player to move.
    pub fn is_over(&self, result: Outcome) -> Formula {
        let is_stuck = if self.stuck == result { self.is_stuck() } else { Formula::FALSE };
        self.ends_with(|ending| ending == result) | is_stuck
    }

    /// A frame in which each of the slots holds the number in a track, from `first_track` on.
    pub(crate) fn frame<'a>(
        &self,
        translator: &mut Translator<'a>,
        slots: &[Slot],
        first_track: usize,
    ) -> Frame<'a> {
        let mut frame = Frame::default();
        for ((&slot, &signed), track) in
            slots.iter().zip(self.signed.iter().cycle()).zip(first_track as u32..)
        {
            let track = Linear::from(Var(track));
            frame.set(
                slot,
                if signed { Number::unfolded(&track, &mut translator.fresh) } else { track.into() }.into(),
            );
        }
        frame
    }

    /// The valuation that an expression proposes: the losing positions, the Grundy values or the scores.
    /// Its `slots` stand for the tracks. It comes with where the expression may raise an error, and is arbitrary there.
    pub fn valuation(
        &self,
        rules: &Rules,
        measure: Measure,
        expr: &Expr,
        slots: &[Slot],
        budget: &Budget,
    ) -> Result<(Valuation, Formula)> {
        let value = Var(self.vars().len() as u32);
        let mut translator = Translator::new(rules, Known::default(), value.0 as usize + 1, budget);
        translator.products = true;
        let frame = self.frame(&mut translator, slots, 0);
        let graph = |number: Number| number.equals(&value.into());
        let valuation = match (measure, translator.value(expr, &frame)?) {
            (Measure::Outcome, loses) => Valuation::Outcome { loses: loses.truth()?, draws: Formula::FALSE },
            (Measure::Grundy, Symbol::Logarithm(logarithm)) => Valuation::Grundy {
                graph: graph(logarithm.raised(&mut translator.fresh)?.0),
                base: Some(logarithm.base),
            },
            (Measure::Grundy, number) => Valuation::Grundy { graph: graph(number.number()?), base: None },
            (Measure::Score, number) => Valuation::Score { graph: graph(number.number()?.folded()) },
            (Measure::Depth, _) => return beyond("a depth without its outcome"),
        };
        Ok((valuation, self.position.clone() & translator.finish(()).doubt))
    }

    /// The valuation that a text over the [`names`](Self::names) proposes.
    pub fn parse_valuation(
        &self,
        rules: &Rules,
        measure: Measure,
        text: &str,
        budget: &Budget,
    ) -> Result<Valuation> {
        let body = rules.expression(text, &self.names.iter().map(String::as_str).collect_vec())?;
        Ok(self.valuation(rules, measure, &body.expr, &(0..self.names.len()).collect_vec(), budget)?.0)
    }
}
