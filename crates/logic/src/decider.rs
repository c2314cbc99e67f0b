//! Deciding formulas, each in the numeration that it needs.

use bouton_automata::{Automaton, Compiler, Formula, Numeration, Precision, Predicate, Var};
use bouton_budget::Budget;
use bouton_rules::{Error, Result};
use dashu_int::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The largest modulus to which products are known.
const MOST_PRECISION: u32 = 12;
/// The most residues that are read exactly where bounds do not settle a formula.
const MOST_RESIDUES: usize = 1 << 24;
/// Bounds that settle anything have small automata, and others can have vast ones.
const MOST_BOUNDED_NODES: usize = 1 << 21;

/// Keeps a compiler, with what it has compiled, for each numeration that has been needed.
#[derive(Default)]
pub struct Decider {
    compilers: FxHashMap<Numeration, Compiler>,
    /// A formula that needs a larger automaton is left undecided.
    pub most_nodes: Option<usize>,
}

/// A compiler's failure as the reason why something is unknown.
pub fn undecided(error: bouton_automata::Error) -> Error {
    match error {
        bouton_automata::Error::Stopped(stop) => stop.into(),
        other => Error::unknown(other.to_string()),
    }
}

/// The numeration of the formula's automata, or else the one that its predicates call for.
pub fn needed_numeration(formula: &Formula) -> Option<Numeration> {
    let (mut pending, mut needed) = (vec![formula], None);
    while let Some(formula) = pending.pop() {
        pending.extend(formula.parts());
        let own = match formula {
            Formula::Holds(Predicate::Accepts(automaton), _) => return Some(automaton.numeration().clone()),
            Formula::Holds(predicate, _) => numeration_of(predicate),
            Formula::Surd(_, radicand) => Numeration::for_sqrt(*radicand),
            _ => None,
        };
        // Of two bases that can serve together, the larger also serves the smaller's predicates.
        needed = [needed, own].into_iter().flatten().max_by_key(Numeration::radix);
    }
    needed
}

fn numeration_of(predicate: &Predicate) -> Option<Numeration> {
    use Predicate::*;
    match *predicate {
        Accepts(_) | Sequence(_) | Result(_) => None,
        Xor | BitAnd | BitOr => Some(Numeration::binary()),
        Power(base) | Valuation { base, .. } => {
            let is_root = |root: &u32| (1..32).any(|exponent| root.checked_pow(exponent) == Some(base));
            (2..=base.min(256)).find(is_root).and_then(|root| Numeration::base(root).ok())
        }
        DigitSum { base, .. } | LowestPower(base) | Digit(base) => Numeration::base(base).ok(),
        Fibonacci
        | LeastZeckendorfTerm
        | GreatestZeckendorfTerm
        | ZeckendorfTerm
        | ZeckendorfCount { .. } => Some(Numeration::zeckendorf()),
    }
}

/// The base that a formula is read in, unless its numeration is none.
fn base_for(formula: &Formula) -> Option<u32> {
    needed_numeration(formula).map_or(Some(2), |needed| needed.as_base())
}

/// Whether automata can decide the formula as it stands, and not just bound it.
pub fn is_readable(formula: &Formula) -> bool {
    formula.is_readable(base_for(formula))
}

/// The most residues that an automaton would have to count, or `None` if none could read the formula.
fn residues(formula: &Formula, base: Option<u32>) -> Option<UBig> {
    match formula {
        Formula::Holds(Predicate::Result(_), _) => None,
        Formula::Multiple(_, modulus) => {
            let mut rest = modulus.clone();
            base.map(|base| rest.remove(&base.into()));
            Some(rest)
        }
        _ => formula.parts().iter().try_fold(UBig::ONE, |most, part| Some(most.max(residues(part, base)?))),
    }
}

/// The small moduli in a formula, which are what a fact about a product is likely to be wanted for.
fn moduli(formula: &Formula) -> Vec<u32> {
    let own = match formula {
        Formula::Multiple(_, modulus) => modulus.try_into().ok(),
        Formula::Holds(Predicate::Sequence(sequence), _) => {
            sequence.values.len().saturating_sub(sequence.preperiod).try_into().ok()
        }
        _ => None,
    };
    let own = own.filter(|modulus| (1..=MOST_PRECISION).contains(modulus));
    own.into_iter().chain(formula.parts().iter().flat_map(moduli)).collect()
}

impl Decider {
    pub fn compiler(&mut self, numeration: &Numeration, budget: &Budget) -> &mut Compiler {
        let new = || Compiler::new(numeration.clone(), budget);
        let compiler = self.compilers.entry(numeration.clone()).or_insert_with(new);
        compiler.set_budget(budget);
        compiler.set_max_nodes(self.most_nodes.unwrap_or(usize::MAX));
        compiler
    }

    /// The compiler that suits a formula. Plain arithmetic is cheapest in binary.
    fn compiler_for(&mut self, formula: &Formula, budget: &Budget) -> &mut Compiler {
        self.compiler(&needed_numeration(formula).unwrap_or_else(Numeration::binary), budget)
    }

    pub fn is_satisfiable(&mut self, formula: &Formula, budget: &Budget) -> Result<bool> {
        match formula {
            Formula::Constant(truth) => Ok(*truth),
            _ => self.compiler_for(formula, budget).is_satisfiable(formula).map_err(undecided),
        }
    }

    /// A formula that automata can decide, and that holds wherever this one does. The precision rises until that is
    /// nowhere. Failing that, it is the formula itself if only its moduli are large, and not too large.
    pub fn widened(&mut self, formula: &Formula, budget: &Budget) -> Result<Formula> {
        if is_readable(formula) {
            return Ok(formula.clone());
        }
        let (base, mut wide) = (base_for(formula), Ok(Formula::TRUE));
        let most_nodes = self.most_nodes.unwrap_or(usize::MAX).min(MOST_BOUNDED_NODES);
        let residues = residues(formula, base);
        // More precision says nothing more of a vast modulus.
        let finer = [2, 3]
            .into_iter()
            .chain(moduli(formula).into_iter().sorted_unstable())
            .filter(|_| residues.is_none());
        for modulus in [1].into_iter().chain(finer).unique() {
            wide = formula.widened(Precision { modulus, base }).and_then(|wide| {
                let compiler = self.compiler_for(&wide, budget);
                compiler.set_max_nodes(most_nodes);
                Ok(if compiler.is_satisfiable(&wide)? { wide } else { Formula::FALSE })
            });
            if matches!(wide, Ok(Formula::Constant(false)) | Err(_)) {
                break;
            }
        }
        if wide != Ok(Formula::FALSE) && residues.is_some_and(|residues| residues <= MOST_RESIDUES.into()) {
            Ok(formula.clone())
        } else {
            wide.map_err(undecided)
        }
    }

    /// False only if the formula has no solution. For a readable one, that is if and only if.
    pub fn may_hold(&mut self, formula: &Formula, budget: &Budget) -> Result<bool> {
        self.widened(formula, budget).and_then(|wide| self.is_satisfiable(&wide, budget))
    }

    /// The solution whose largest value is least, and then the lexicographically least.
    pub fn least(&mut self, formula: &Formula, vars: &[Var], budget: &Budget) -> Result<Option<Vec<UBig>>> {
        match formula {
            Formula::Constant(truth) => Ok(truth.then(|| vec![UBig::ZERO; vars.len()])),
            _ => self.compiler_for(formula, budget).least(formula, vars).map_err(undecided),
        }
    }

    pub fn compile(&mut self, formula: &Formula, vars: &[Var], budget: &Budget) -> Result<Automaton> {
        self.compiler_for(formula, budget).compile(formula, vars).map_err(undecided)
    }
}
