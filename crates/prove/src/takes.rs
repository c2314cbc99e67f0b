//! Reads a game as one heap with a limit on the take, so that Schwenk's theorem or Levine's solves it.

use std::time::Duration;

use bouton_automata::{Automaton, Compare, Formula, Numeration, Var};
use bouton_budget::Budget;
use bouton_check::{Dynamic, Evidence, Lemma, Maximum, Solution};
use bouton_logic::{Family, Measure, Model, Topic, Valuation, undecided};
use bouton_rules::{Clause, Evaluator, Expr, Node, Result, Rules};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::Prover;

/// A heap that no limit in the first moves comes near, with many small divisors.
const VAST_HEAP: u64 = 720_720 << 30;
/// A limit that is within this of 0, or of that heap, does not grow in step with it.
const MARGIN: u64 = 1 << 20;
/// A division by more than this takes too large an automaton.
const MOST_PARTS: u64 = 100_000;
/// The largest numerator of a fraction that is tried.
const MOST_TIMES: u64 = 100;
/// How long the first moves from that heap are waited for.
const LISTING_TIME: Duration = Duration::from_millis(5);

impl Prover {
    /// Whether a theorem was admitted. Where automata solve such a game, it is left to them, as they say more.
    pub(crate) fn solve_as_takes(&mut self, topic: &Topic, model: &Model, budget: &Budget) -> Result<bool> {
        let width = model.names.len();
        if topic.family != Family::default()
            || model.vars().len() != width
            || width > 2
            || self.rules.splits()
        {
            return Ok(false);
        }
        let mut lemmas = Vec::new();
        for heap in 0..width {
            let budget = &budget.share(0.1);
            if topic.measure == Measure::Outcome && width == 2 {
                let readings = self.readings(model, heap, budget).ok().flatten().into_iter().flatten();
                let readings = readings.filter(|dynamic| (dynamic.factor, dynamic.offset) > (2, 0));
                lemmas.extend(readings.map(|dynamic| Lemma::new(topic, Evidence::Dynamic(dynamic))));
            }
            let limits = self.growing_limits(topic.measure, model, heap, budget).into_iter().flatten();
            lemmas.extend(limits.map(|limit| {
                Lemma::new(&Measure::Grundy.into(), Evidence::Maximum(Maximum { heap, limit }))
            }));
        }
        for lemma in lemmas {
            if matches!(self.theory.admit(lemma, &budget.share(0.9)), Ok(Ok(()))) {
                return Ok(true);
            }
        }
        Ok(budget.check().map(|()| false)?)
    }

    /// Limits that are a share of the heap: the end of the one move line's range, or else a fraction that fits.
    fn growing_limits(
        &mut self,
        measure: Measure,
        model: &Model,
        heap: usize,
        budget: &Budget,
    ) -> Option<Vec<String>> {
        let (rules, stones) = (self.rules.clone(), &model.names[heap]);
        let ([line], Measure::Outcome | Measure::Grundy) = (&rules.moves[..], measure) else { return None };
        let Some(Clause::For(_, Expr { node: Node::Range(_, Some(end)), .. })) = line.clauses.first() else {
            return None;
        };
        let fields = &tracks(heap, 3)[..model.names.len()];
        let written = end.span.text().to_string();
        let most = if model.is_linear() {
            self.most_taken(model, heap, 3, budget).ok()?.try_into().ok()?
        } else {
            let body =
                rules.expression(&written, &model.names.iter().map(String::as_str).collect_vec()).ok()?;
            let fields = fields.iter().map(|field| field.clone().into()).collect_vec();
            Evaluator::new(&rules, budget).value(&body.expr, &fields, None).ok()?.to_u64()?
        };
        let left = VAST_HEAP.checked_sub(most).filter(|left| most.min(*left) > MARGIN)?;
        // The lost heaps grow by the ratio of a heap to what is left of it, and a whole ratio is a base.
        let has_base = (left - 2..=left + 2).any(|left| VAST_HEAP.is_multiple_of(left));
        let fitting = |times: u64| {
            let parts = (times * VAST_HEAP + most / 2) / most;
            (parts <= MOST_PARTS && (times * VAST_HEAP / parts).abs_diff(most) <= 1).then_some((times, parts))
        };
        let fractions = (1..=MOST_TIMES).find_map(fitting).into_iter().flat_map(|(times, parts)| {
            let whole = if times == 1 { stones.clone() } else { format!("{times} * {stones}") };
            [format!("{whole} // {parts}"), format!("max({whole} - 1, 0) // {parts}")]
        });
        let limits = [written].into_iter().chain(fractions);
        (measure == Measure::Grundy || !has_base).then(|| limits.collect())
    }

    /// The largest take from a vast heap, where the other field has this value.
    fn most_taken(&mut self, model: &Model, heap: usize, other: u32, budget: &Budget) -> Result<IBig> {
        let here = model
            .vars()
            .into_iter()
            .zip(tracks(heap, other))
            .map(|(var, track)| (var, track.into()))
            .collect();
        let left = model.unused_var();
        let leaves =
            model.steps.iter().map(|step| step.some(left.equals(&step.item.to.parts[0].tracks[heap])));
        let least = self.theory.decider().least(&Formula::any(leaves).substitute(&here), &[left], budget)?;
        Ok(least.map_or(IBig::ZERO, |least| IBig::from(VAST_HEAP) - &least[0]))
    }

    /// What the first moves from a vast heap suggest: the other field is the limit, or else the last take.
    fn readings(&mut self, model: &Model, heap: usize, budget: &Budget) -> Result<Option<Vec<Dynamic>>> {
        let (stones, other) = (&model.names[heap], &model.names[1 - heap]);
        let Some(after) = other_fields(&self.rules, heap, budget) else { return Ok(None) };
        let line = |[one, two]: [IBig; 2]| {
            Some((u32::try_from(&two - &one).ok()?, i32::try_from(one * 2u8 - two).ok()?))
        };
        let (limits, at_one_and_two) = if after == [1.into(), 2.into()] {
            let most = [self.most_taken(model, heap, 1, budget)?, self.most_taken(model, heap, 2, budget)?];
            let Some((factor, offset)) = line(most.clone()) else { return Ok(None) };
            let reply = format!("{factor} * {other} + {offset}");
            let opening = |first: String| format!("if {other} == 0 then {first} else {reply}");
            (
                vec![
                    format!("max({reply}, 0)"),
                    opening(format!("max({stones} - 1, 0)")),
                    opening(stones.clone()),
                ],
                most,
            )
        } else {
            (vec![other.clone()], after)
        };
        Ok(line(at_one_and_two).map(|(factor, offset)| {
            limits.into_iter().map(|limit| Dynamic { heap, limit, factor, offset }).collect()
        }))
    }
}

fn tracks(heap: usize, other: u32) -> [UBig; 2] {
    [0, 1].map(|track| if track == heap { VAST_HEAP.into() } else { other.into() })
}

/// The other field after the first two moves from a vast heap, if they take 1 and 2.
fn other_fields(rules: &Rules, heap: usize, budget: &Budget) -> Option<[IBig; 2]> {
    let from = Family::default().state(rules, &tracks(heap, 2));
    // An error there is no fault of the question's.
    let moves =
        Evaluator::new(rules, &budget.child().with_time(LISTING_TIME)).first_moves(&from, 2, false).ok()?;
    let options = moves.iter().filter_map(|choice| Family::of(rules, &choice.to)).map(|(_, tracks)| tracks);
    let after =
        (1..).zip(options).filter(|(take, to)| to.len() == 2 && to[heap] == (VAST_HEAP - take).into());
    after.map(|(_, to)| to[1 - heap].clone().into()).collect_array()
}

/// The outcomes of the options of one position. A take wins only if it is a sum of the heap's least terms.
pub(crate) fn options_of(solution: &Solution, tracks: &[UBig], budget: &Budget) -> Result<Option<Valuation>> {
    let Evidence::Dynamic(dynamic) = &solution.lemma().evidence else { return Ok(None) };
    let (heap, mut left, mut lost) = (&tracks[dynamic.heap], UBig::ZERO, Vec::new());
    let mut least_left: Option<UBig> = None;
    for term in solution.terms(heap, budget)? {
        let reply = IBig::from((heap - &left) * dynamic.factor) + dynamic.offset;
        lost.extend(least_left.is_none_or(|least| reply < least.into()).then(|| [left.clone()]));
        left += &term;
        least_left = Some(term);
    }
    let lost = Automaton::from_points(&Numeration::binary(), 1, lost, budget).map_err(undecided)?;
    Ok(Some(Valuation::Outcome { loses: lost.of([Var(dynamic.heap as u32)]), draws: Formula::FALSE }))
}
