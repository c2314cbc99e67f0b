//! Values that are given outright, by an automaton, a cycle or a formula, and checked by induction along the moves.

use std::sync::Arc;

use bouton_automata::{Automaton, Formula, Predicate, Sequence, Var};
use bouton_budget::Budget;
use bouton_heaps::Period;
use bouton_logic::{Family, Measure, Valuation, undecided};
use bouton_rules::{Body, Error, Evaluator, Int, Outcome, Result, Rules, Value};
use dashu_int::UBig;
use itertools::Itertools;

use super::Admission;
use super::periods::reduced;
use crate::solution::{Values, decoded};
use crate::{Evidence, Lemma, Solution, Termination, Theory};

impl Theory {
    /// No rule raises an error, play ends or each win is reached, and the values agree with those of the options.
    pub(super) fn by_induction(
        &mut self,
        lemma: &Lemma,
        termination: &Termination,
        budget: &Budget,
    ) -> Admission<Solution> {
        let (model, solution) = (self.model(&lemma.family, budget)?, self.unchecked(lemma, budget)?);
        let valuation = solution.valuation(budget)?.expect("these values are formulas");
        let mut obligations = model.obligations(&valuation)?;
        let ranking = model.ranking(&self.rules, termination.ranking(), budget)?;
        let key = (lemma.family.clone(), termination.ranking().to_vec());
        match termination {
            Termination::EveryMove(_) if self.terminating.contains(&key) => {}
            Termination::EveryMove(_) => {
                let ends = [vec![model.safety()], model.termination(&ranking)?].concat();
                if let Some(flaw) = self.flaw(&model, ends, budget)? {
                    return Ok(Err(flaw));
                }
                self.terminating.insert(key);
            }
            Termination::EveryRound(_) => {
                obligations.insert(0, model.safety());
                obligations.extend(model.progress(&valuation, &ranking)?);
            }
        }
        Ok(self.flaw(&model, obligations, budget)?.map_or(Ok(solution), Err))
    }

    /// What a lemma by an automaton, a cycle or a formula says, whether or not it is true.
    pub fn proposed(&mut self, lemma: &Lemma, budget: &Budget) -> Result<Valuation> {
        Ok(self.unchecked(lemma, budget)?.valuation(budget)?.expect("these values are formulas"))
    }

    fn unchecked(&mut self, lemma: &Lemma, budget: &Budget) -> Result<Solution> {
        let (model, is_graph) = (self.model(&lemma.family, budget)?, lemma.measure != Measure::Outcome);
        let (tracks, turns) = (model.vars().len(), self.rules.sides.len().max(1));
        Ok(match lemma.evidence.clone() {
            Evidence::Automaton { values, draws, base, .. }
                if values.arity() == tracks + usize::from(is_graph)
                    && draws.as_ref().is_none_or(|draws| !is_graph && draws.arity() == tracks)
                    && base.is_none_or(|base| lemma.measure == Measure::Grundy && base > 1) =>
            {
                Solution::new(lemma, Automata { values, draws, base })
            }
            // There is one track, and one more for the turn if there are two.
            Evidence::Cycle { values, .. } if tracks == turns && values.preperiod < values.values.len() => {
                Solution::new(lemma, Cycle { table: Arc::new(values), turns })
            }
            Evidence::Formula { values, .. } if lemma.family == Family::default() => {
                Solution::new(lemma, self.expression(lemma.measure, &values, budget)?)
            }
            _ => return Err(Error::unknown("the lemma does not fit the positions")),
        })
    }

    /// Reads an expression over the fields, which must raise no error at any position.
    pub(super) fn expression(&mut self, measure: Measure, text: &str, budget: &Budget) -> Result<Expression> {
        let (rules, model) = (self.rules.clone(), self.model(&Family::default(), budget)?);
        let body = rules.expression(text, &model.names.iter().map(String::as_str).collect_vec())?;
        let slots = (0..model.names.len()).collect_vec();
        let (valuation, doubt) = model.valuation(&rules, measure, &body.expr, &slots, budget)?;
        if self.decider.may_hold(&doubt, budget)? {
            return Err(Error::unknown("the formula may raise an error"));
        }
        Ok(Expression { rules, body, valuation })
    }
}

/// As in [`Evidence::Automaton`].
#[derive(Debug)]
pub(super) struct Automata {
    pub values: Automaton,
    pub draws: Option<Automaton>,
    pub base: Option<u32>,
}

impl Solution {
    /// The automaton of the lost positions, or of the graph of the values.
    pub fn automaton(&self) -> Option<&Automaton> {
        Some(&self.values::<Automata>()?.values)
    }
}

impl Values for Automata {
    fn value(&self, measure: Measure, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        if measure == Measure::Outcome {
            let is_drawn = || self.draws.as_ref().is_some_and(|draws| draws.accepts(tracks));
            let code = if self.values.accepts(tracks) { 0 } else { 1 + u8::from(is_drawn()) };
            return Ok(decoded(measure, code.into()));
        }
        let image = self.values.image(tracks, 1, budget).map_err(undecided)?.into_iter().flatten().next();
        let code = image.ok_or_else(|| Error::unknown("the automaton gives a position no value"))?;
        Ok(match self.base {
            Some(base) if !code.is_zero() => code.ilog(&base.into()).into(),
            _ => decoded(measure, code),
        })
    }

    fn valuation(&self, measure: Measure, _: &Budget) -> Result<Option<Valuation>> {
        let accepts = |automaton: &Automaton| automaton.of(Var::first(automaton.arity()));
        let (graph, draws) = (accepts(&self.values), self.draws.as_ref().map_or(Formula::FALSE, accepts));
        Ok(Some(match measure {
            Measure::Outcome => Valuation::Outcome { loses: graph, draws },
            Measure::Grundy => Valuation::Grundy { graph, base: self.base },
            Measure::Score => Valuation::Score { graph },
            Measure::Depth => Valuation::Depth { graph },
        }))
    }
}

/// As in [`Evidence::Cycle`]. `turns` is 2 in a game with sides, and otherwise 1.
#[derive(Debug)]
pub(super) struct Cycle {
    pub table: Arc<Sequence>,
    pub turns: usize,
}

impl Values for Cycle {
    fn value(&self, measure: Measure, tracks: &[UBig], _: &Budget) -> Result<Int> {
        let Sequence { values, preperiod } = &*self.table;
        let index = &tracks[0] * self.turns + tracks.get(1).cloned().unwrap_or_default();
        let (index, _) = reduced(&index, Period::new(*preperiod as u64, (values.len() - preperiod) as u64));
        Ok(decoded(measure, values[index].into()))
    }

    fn valuation(&self, measure: Measure, _: &Budget) -> Result<Option<Valuation>> {
        let (index, value) =
            if self.turns == 1 { (Var(0).into(), Var(1)) } else { (Var(0) * 2 + Var(1), Var(2)) };
        let graph = Predicate::Sequence(self.table.clone()).of([index, value.into()]);
        Ok(Some(match Valuation::of_graph(measure, graph, value) {
            Valuation::Outcome { loses, .. } if !self.table.values.contains(&2) => {
                Valuation::Outcome { loses, draws: Formula::FALSE }
            }
            valuation => valuation,
        }))
    }

    fn period(&self, _: Measure) -> Option<Period> {
        let (Self { table, turns }, entries) = (self, self.table.values.len() - self.table.preperiod);
        let period = if entries % turns == 0 { entries / turns } else { entries };
        Some(Period::new(table.preperiod.div_ceil(*turns) as u64, period as u64))
    }
}

/// An expression with the fields as its first locals, and the valuation that it spells.
#[derive(Debug)]
pub(super) struct Expression {
    rules: Arc<Rules>,
    body: Body,
    pub valuation: Valuation,
}

impl Expression {
    pub fn at(&self, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        let position = Family::default().state(&self.rules, tracks).position;
        match Evaluator::new(&self.rules, budget).value(&self.body.expr, position.fields(), None)? {
            Value::Bool(loses) => Ok(Outcome::Wins.opposite_if(loses).lead()),
            value => value.int().cloned(),
        }
    }
}

impl Values for Expression {
    fn value(&self, _: Measure, tracks: &[UBig], budget: &Budget) -> Result<Int> {
        self.at(tracks, budget)
    }

    fn valuation(&self, _: Measure, _: &Budget) -> Result<Option<Valuation>> {
        Ok(Some(self.valuation.clone()))
    }
}
