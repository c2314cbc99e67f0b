//! The definitions of outcome, Grundy value and score, for play that cannot loop.

use bouton_budget::Budget;
use bouton_rules::{Int, Outcome, Result};

use crate::Measure;
use crate::descent::{Known, Recurrence, Step};
use crate::playable::{Edge, Playable};

/// The least natural number that is not among `values`.
pub fn mex(values: &[usize]) -> usize {
    let mut present = vec![false; values.len()];
    values.iter().filter(|&&value| value < values.len()).for_each(|&value| present[value] = true);
    present.iter().position(|present| !present).unwrap_or(values.len())
}

/// One measure of one game. Depth is left to retrograde analysis.
pub struct Valuation<'a, G> {
    pub game: &'a G,
    pub measure: Measure,
}

pub struct Options<S> {
    /// Those not yet valued, the next one last.
    pending: Vec<Edge<S>>,
    /// The best lead so far, or the value of a state without moves.
    best: Option<Int>,
    nimbers: Vec<usize>,
    is_new: bool,
}

impl<G: Playable> Recurrence<G::State, Int> for Valuation<'_, G> {
    type Frame = Options<G::State>;

    fn open(&mut self, state: &G::State, budget: &Budget) -> Result<Self::Frame> {
        let mut pending = Vec::new();
        let mut best = self.game.settled(self.measure, state);
        if best.is_none() {
            let result = self.game.options(state, budget, &mut pending)?.unwrap_or(self.game.stuck());
            best = pending.is_empty().then(|| match self.measure {
                Measure::Grundy => u8::from(result == Outcome::Wins).into(),
                Measure::Score => Int::ZERO,
                Measure::Outcome | Measure::Depth => result.lead(),
            });
        }
        pending.reverse();
        pending.shrink_to_fit();
        Ok(Options { pending, best, nimbers: Vec::new(), is_new: true })
    }

    fn advance(
        &mut self,
        options: &mut Self::Frame,
        known: &Known<G::State, Int>,
    ) -> Result<Step<G::State, Int>> {
        let lead = |edge: &Edge<G::State>| {
            known
                .get(&edge.to)
                .map(|value| if edge.again { &edge.points + value } else { &edge.points - value })
        };
        let is_win =
            |lead: &Option<Int>| self.measure == Measure::Outcome && *lead == Some(Outcome::Wins.lead());
        if std::mem::take(&mut options.is_new) && self.measure == Measure::Outcome {
            options.best = options.pending.iter().map(lead).find(is_win).unwrap_or(options.best.take());
        }
        while let Some(edge) = options.pending.last().filter(|_| !is_win(&options.best)) {
            if self.measure == Measure::Grundy {
                let parts = self.game.parts(&edge.to);
                let nimber = parts.as_deref().unwrap_or(std::slice::from_ref(&edge.to)).iter().try_fold(
                    0,
                    |sum, part| {
                        known.get(part).and_then(Int::to_usize).map(|nimber| sum ^ nimber).ok_or(part)
                    },
                );
                match nimber {
                    Ok(nimber) => options.nimbers.push(nimber),
                    Err(part) => return Ok(Step::Needs(part.clone())),
                }
            } else {
                let Some(lead) = lead(edge) else { return Ok(Step::Needs(edge.to.clone())) };
                options.best = options.best.take().max(Some(lead));
            }
            options.pending.pop();
        }
        Ok(Step::Done(options.best.take().unwrap_or_else(|| mex(&options.nimbers).into())))
    }
}
