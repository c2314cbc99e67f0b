//! Finds expressions that fall as play goes on.
//!
//! A ranking is built greedily. Its next expression must not rise on any move that the earlier ones leave level,
//! and must fall on some. Each move that rules one candidate out is kept, and rules out most others for free.

use std::time::Duration;

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_budget::Budget;
use bouton_logic::{Family, Model, at};
use bouton_rules::{Evaluator, FieldKind, Result, State};
use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Prover;

/// The most weighted sums of one kind that are tried.
const MOST_SUMS: usize = 3000;
/// The most numbers whose largest, least or sizes are tried. Each doubles the cases.
const MOST_COMPARED: usize = 4;
/// With more numbers than this, building a ranking is slow.
const MOST_SEARCHED: i32 = 5;
/// How long play is followed in search of a loop.
const LOOP_TIME: Duration = Duration::from_millis(10);
/// The most expressions in a ranking.
const MOST_RANKS: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Candidate {
    Sum(Vec<i32>),
    Largest,
    Smallest,
    Magnitude,
}

impl Candidate {
    /// The simplest first.
    pub fn all(width: usize) -> Vec<Self> {
        let sums = |weights: &[i32]| {
            let all =
                itertools::repeat_n(weights.iter().copied(), width).multi_cartesian_product().take(MOST_SUMS);
            all.sorted_by_cached_key(|weights| weights.iter().map(|weight| weight.abs()).sum::<i32>())
                .skip(1)
                .map(Self::Sum)
        };
        let first = [Self::Sum(vec![1; width])].into_iter().chain(sums(&[0, 1]));
        let extremes =
            [Self::Largest, Self::Smallest].into_iter().filter(|_| width > 1).chain([Self::Magnitude]);
        let extremes = extremes.filter(|_| width <= MOST_COMPARED);
        first
            .chain(extremes)
            .chain(sums(&[0, 1, -1]))
            .chain(sums(&[0, 1, 2, 3, 4, 5, -1, -2]))
            .unique()
            .collect()
    }

    pub fn value(&self, fields: &[IBig]) -> IBig {
        match self {
            Self::Sum(weights) => weights.iter().zip(fields).map(|(weight, field)| field * weight).sum(),
            Self::Largest => fields.iter().max().cloned().unwrap_or_default(),
            Self::Smallest => fields.iter().min().cloned().unwrap_or_default(),
            Self::Magnitude => fields.iter().map(|field| IBig::from(field.unsigned_abs())).sum(),
        }
    }

    pub fn text(&self, names: &[String], constant: &UBig) -> String {
        let terms: Vec<(i32, String)> = match self {
            Self::Sum(weights) => weights.iter().copied().zip(names.iter().cloned()).collect(),
            Self::Largest => vec![(1, format!("max({})", names.join(", ")))],
            Self::Smallest => vec![(1, format!("min({})", names.join(", ")))],
            Self::Magnitude => names.iter().map(|name| (1, format!("abs({name})"))).collect(),
        };
        let terms = terms.into_iter().chain((!constant.is_zero()).then(|| (1, constant.to_string())));
        let written = terms
            .filter(|(weight, _)| *weight != 0)
            .sorted_by_cached_key(|(weight, _)| *weight < 0)
            .map(|(weight, name)| {
                let factor = if weight.abs() == 1 { String::new() } else { format!("{} * ", weight.abs()) };
                format!("{} {factor}{name}", if weight < 0 { '-' } else { '+' })
            });
        written.format(" ").to_string().trim_start_matches("+ ").into()
    }
}

/// The largest constant in a formula's comparisons.
fn largest_constant(formula: &Formula) -> UBig {
    let own = match formula {
        Formula::Zero(term) | Formula::NonPositive(term) => term.constant().unsigned_abs(),
        _ => UBig::ZERO,
    };
    formula.parts().iter().map(largest_constant).fold(own, UBig::max)
}

/// The largest constant that the rules compare with.
pub(crate) fn scale(model: &Model) -> UBig {
    largest_constant(&model.conditions())
}

/// The numbers in a position of one part.
pub(crate) fn numbers_in(state: &State) -> Vec<IBig> {
    let fields = state.position.fields().iter();
    let items =
        fields.flat_map(|field| field.items().map_or(std::slice::from_ref(field), |items| &items[..]));
    items.filter_map(|item| item.int().ok().map(|number| number.to_big())).collect()
}

/// The ranking that is the sum of all the numbers in a part.
pub(crate) fn total(model: &Model) -> Vec<String> {
    vec![Candidate::Sum(vec![1; model.names.len()]).text(&model.names, &UBig::ZERO)]
}

impl Prover {
    /// A ranking that falls on every move, if one can be found.
    pub(crate) fn ranking(&mut self, family: &Family, budget: &Budget) -> Result<Option<Vec<String>>> {
        if !self.rankings.contains_key(&family.lengths) {
            let model = self.theory.model(&Family { parts: 1, lengths: family.lengths.clone() }, budget)?;
            // In a row of many numbers, moves that keep the sum mostly carry something towards one end.
            let width = model.names.len() as i32;
            let slopes = [(1..=width).collect_vec(), (1..=width).rev().collect()]
                .into_iter()
                .filter(|_| width > MOST_SEARCHED);
            let slopes = slopes.map(|weights| vec![Candidate::Sum(weights).text(&model.names, &UBig::ZERO)]);
            let mut ranking = None;
            for likely in [total(&model)].into_iter().chain(slopes) {
                if ranking.is_none() {
                    let obligations = model.termination(&model.ranking(&self.rules, &likely, budget)?)?;
                    ranking = self.theory.flaw(&model, obligations, budget)?.is_none().then_some(likely);
                }
            }
            if ranking.is_none() && !self.plainly_loops(&model, budget) {
                ranking = self.build_ranking(&model, budget)?;
            }
            self.rankings.insert(family.lengths.clone(), ranking);
        }
        Ok(self.rankings[&family.lengths].clone())
    }

    /// Whether play from a small position soon comes back to where it has been.
    fn plainly_loops(&self, model: &Model, budget: &Budget) -> bool {
        let (budget, mut finished) = (budget.child().with_time(LOOP_TIME), FxHashSet::default());
        let mut evaluator = Evaluator::new(&self.rules, &budget);
        let start = model.family.state(&self.rules, &vec![UBig::ONE; model.vars().len()]);
        let Ok(Some(position)) = evaluator.position(start.position.clone()) else { return false };
        let mut path = vec![(State { position, ..start }, None)];
        while let Some((state, options)) = path.last_mut().filter(|_| budget.check().is_ok()) {
            match options.get_or_insert_with(|| evaluator.moves(state).unwrap_or_default()).pop() {
                None => finished.extend(path.pop().map(|(state, _)| state)),
                Some(choice) if path.iter().any(|(state, _)| *state == choice.to) => return true,
                Some(choice) => path.extend((!finished.contains(&choice.to)).then_some((choice.to, None))),
            }
        }
        false
    }

    fn build_ranking(&mut self, model: &Model, budget: &Budget) -> Result<Option<Vec<String>>> {
        let (rules, width) = (self.rules.clone(), model.names.len());
        let after = (model.unused_var().0..).map(Var).take(width).collect_vec();
        let vars = [model.vars(), after.clone()].concat();
        let both = Var::first(width).iter().chain(&after).map(Linear::from).collect_vec();
        let leaves =
            |tracks: &[Linear]| Formula::all(after.iter().zip(tracks).map(|(var, track)| var.equals(track)));
        let moves = model
            .steps
            .iter()
            .flat_map(|step| step.item.to.parts.iter().map(|part| step.some(leaves(&part.tracks))));
        let moves = self.theory.decider().widened(&(model.position.clone() & Formula::any(moves)), budget)?;
        let largest = largest_constant(&moves);
        let constants = [UBig::ZERO, &largest + 1u8, (largest + 1u8) * 64u8];
        let is_signed =
            rules.fields.iter().any(|field| matches!(field.kind, FieldKind::Int | FieldKind::IntList));
        let numbers = |tracks: &[UBig]| numbers_in(&model.family.state(&rules, tracks));
        let sample =
            |tracks: Vec<UBig>| (numbers(&tracks[..width]), numbers(&tracks[tracks.len() - width..]));
        let compare = |texts: &[String]| {
            model
                .ranking(&rules, texts, budget)
                .map(|ranking| (at(&ranking.falls, &both), at(&ranking.never_rises, &both)))
        };

        let (candidates, decider) = (Candidate::all(width), self.theory.decider());
        let mut ranking = Vec::new();
        'ranks: while ranking.len() < MOST_RANKS {
            let level = moves.clone() & !compare(&ranking)?.0;
            let Some(first) = decider.least(&level, &vars, budget)? else { return Ok(Some(ranking)) };
            let mut samples = vec![sample(first)];
            let lowers_first =
                |candidate: &&Candidate| candidate.value(&samples[0].1) < candidate.value(&samples[0].0);
            let (likely, others): (Vec<_>, Vec<_>) = candidates.iter().partition(lowers_first);
            for candidate in likely.into_iter().chain(others) {
                if samples.iter().any(|(before, after)| candidate.value(after) > candidate.value(before)) {
                    continue;
                }
                let (_, never_rises) = compare(&[candidate.text(&model.names, &UBig::ZERO)])?;
                if let Some(rise) = decider.least(&(level.clone() & !never_rises), &vars, budget)? {
                    samples.push(sample(rise));
                    continue;
                }
                let is_natural = !is_signed
                    && !matches!(candidate, Candidate::Sum(weights) if weights.iter().any(|weight| *weight < 0));
                for constant in constants.iter().take(if is_natural { 1 } else { constants.len() }) {
                    let text = candidate.text(&model.names, constant);
                    let ((falls, _), (_, never_falls)) =
                        (compare(std::slice::from_ref(&text))?, compare(&[format!("-({text})")])?);
                    // It is of use only if it is bounded wherever it goes down, and goes down somewhere.
                    if !decider.is_satisfiable(&(level.clone() & !never_falls & !falls.clone()), budget)?
                        && decider.is_satisfiable(&(level.clone() & falls), budget)?
                    {
                        ranking.push(text);
                        continue 'ranks;
                    }
                }
            }
            break;
        }
        Ok(None)
    }
}
