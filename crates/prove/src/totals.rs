//! Guesses the automaton of a running total.

use bouton_automata::{Automaton, Formula, Numeration, Var};
use bouton_budget::Budget;
use bouton_learn::Sample;
use bouton_logic::{Total, needed_numeration, undecided};
use bouton_rules::{Claim, Error, Result};
use itertools::Itertools;

use crate::Prover;
use crate::prover::reached;

/// The most terms that are tabulated.
const MOST_TERMS: u64 = 1 << 18;

impl Prover {
    /// Adds the automaton of the claim's next running total to those of the earlier ones.
    pub(crate) fn find_total(
        &mut self,
        claim: &Claim,
        total: &Total,
        totals: &mut Vec<Automaton>,
        budget: &Budget,
    ) -> Result<()> {
        let numeration = needed_numeration(&total.term).unwrap_or_else(Numeration::binary);
        let vars = Var::first(total.inputs + 1);
        let sides =
            numeration.weights().map_while(|weight| u64::try_from(weight).ok()).filter(|side| *side >= 8);
        for side in sides.take_while(|side| side.saturating_pow(total.inputs as u32) <= MOST_TERMS) {
            let compiler = self.theory.decider().compiler(&numeration, budget);
            let inside = Formula::all(
                vars[..total.inputs].iter().map(|var| bouton_automata::Compare::below(var, side)),
            );
            let guess = (|| {
                let terms = compiler
                    .compile(&(total.term.clone() & inside), &vars)?
                    .members(MOST_TERMS as usize, budget)?;
                let terms = terms
                    .iter()
                    .map(|row| row.iter().map(|number| u64::try_from(number).unwrap_or(0)).collect_vec());
                let rows = terms.sorted_unstable().scan(0u64, |so_far, mut row| {
                    let before = if row[total.inputs - 1] == 0 { 0 } else { *so_far };
                    let term = std::mem::replace(&mut row[total.inputs], before);
                    *so_far = if total.is_xor { before ^ term } else { before.saturating_add(term) };
                    Some(row)
                });
                Sample::new(&compiler.compile(&Formula::TRUE, &vars)?, total.inputs, side, rows, budget)?
                    .guess(200, budget)
            })();
            let Some(guess) = guess.map_err(undecided)? else { continue };
            totals.push(guess.automaton);
            let induction =
                self.theory.translate(claim, totals, budget)?.inductions.get(totals.len() - 1).cloned();
            self.theory.decider().most_nodes = (!guess.confirmed).then_some(50_000);
            let fails = induction
                .map_or(Ok(true), |induction| self.theory.decider().is_satisfiable(&induction, budget));
            self.theory.decider().most_nodes = None;
            if matches!(reached(fails, budget), Ok(Ok(false))) {
                return Ok(());
            }
            totals.pop();
        }
        Err(Error::unknown("a running total in the claim follows no pattern that was found"))
    }
}
