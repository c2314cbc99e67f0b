//! From formulas to automata.

mod arithmetic;
mod atoms;
mod block;
mod digits;
mod inequalities;
mod relation;
mod schedule;
mod surd;

use std::sync::Arc;

use bouton_budget::Budget;
use dashu_int::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::atoms::Atom;
use self::block::has_compound_argument;
use self::relation::Relation;
use crate::diagram::{Diagram, Effort, Goal};
use crate::{Automaton, Error, Formula, Numeration, Result, Var};

/// What has been compiled is forgotten when it holds more nodes than this.
const MAX_CACHED_NODES: usize = 1 << 22;
const MAX_PARTS: usize = 1 << 19;
const MAX_DEPTH: usize = 400;

/// Compiles formulas in one numeration, and remembers their parts.
pub struct Compiler {
    numeration: Numeration,
    budget: Budget,
    max_nodes: usize,
    cache: Cache,
}

#[derive(Default)]
struct Cache {
    atoms: FxHashMap<Atom, Arc<Diagram>>,
    formulas: FxHashMap<Formula, Relation>,
    nodes: usize,
}

impl Compiler {
    pub fn new(numeration: Numeration, budget: &Budget) -> Self {
        Self { numeration, budget: budget.clone(), max_nodes: usize::MAX, cache: Cache::default() }
    }

    pub fn numeration(&self) -> &Numeration {
        &self.numeration
    }

    pub fn set_budget(&mut self, budget: &Budget) {
        self.budget = budget.clone();
    }

    /// Fails with [`Error::TooLarge`] where one step needs more nodes. Unlike a time limit, this gives the
    /// same result on every machine.
    pub fn set_max_nodes(&mut self, nodes: usize) {
        self.max_nodes = nodes;
    }

    fn effort(&self) -> Effort<'_> {
        Effort { budget: &self.budget, max_nodes: self.max_nodes }
    }

    /// The automaton of the solutions. `vars` are its tracks: they include all the free variables.
    pub fn compile(&mut self, formula: &Formula, vars: &[Var]) -> Result<Automaton> {
        check_size(formula)?;
        check_listed(formula, vars)?;

        let relation = self.relation(formula)?;
        self.automaton(relation, vars)
    }

    fn automaton(&mut self, relation: Relation, vars: &[Var]) -> Result<Automaton> {
        let factor = relation.as_product(vars).cloned();
        let strict = match &factor {
            Some(factor) if !factor.can_be_full() => factor.clone(),
            _ => self.product(&[relation], vars, Goal::Strict)?.into(),
        };
        let automaton = Automaton::from_strict(self.numeration.clone(), strict);
        if let Some(factor) = factor {
            automaton.factor().get_or_init(|| factor);
        }
        Ok(automaton)
    }

    /// Whether some values of the free variables make it true.
    pub fn is_satisfiable(&mut self, formula: &Formula) -> Result<bool> {
        check_size(formula)?;
        let sentence = self.relation(&Formula::exists(formula.free_vars(), formula.clone()))?;
        Ok(sentence.as_constant().expect("a sentence has no variables"))
    }

    /// The solution whose largest value is least. Ties go to the first in lexicographic order.
    pub fn least(&mut self, formula: &Formula, vars: &[Var]) -> Result<Option<Vec<UBig>>> {
        self.compile(formula, vars)?.least(&self.budget)
    }

    /// A relation that is not lazy.
    fn relation(&mut self, formula: &Formula) -> Result<Relation> {
        self.budget.check()?;
        match formula {
            Formula::Constant(truth) => return Ok(Relation::constant(*truth)),
            Formula::Not(inner) => return Ok(self.relation(inner)?.negated_if(true)),
            _ => {}
        }
        if let Some(known) = self.cache.formulas.get(formula) {
            return Ok(known.clone());
        }
        let relation = match formula {
            Formula::Iff(sides) => {
                let sides = [self.relation(&sides[0])?, self.relation(&sides[1])?];
                let both = self.conjunction(&sides)?;
                let neither = self.conjunction(&sides.map(|side| side.negated_if(true)))?;
                self.conjunction(&[both.negated_if(true), neither.negated_if(true)])?.negated_if(true)
            }
            Formula::All(_) | Formula::Exists(..) => self.compound(formula)?,
            _ if has_compound_argument(formula) => self.compound(formula)?,
            atom => self.atom(atom)?,
        };
        self.make_room(&relation.diagram);
        self.cache.formulas.insert(formula.clone(), relation.clone());
        Ok(relation)
    }

    fn make_room(&mut self, diagram: &Diagram) {
        if self.cache.nodes > MAX_CACHED_NODES {
            self.cache = Cache::default();
        }
        self.cache.nodes += diagram.len() + 64;
    }
}

/// Compiling recurses into a formula, and into a shared part as often as it occurs.
fn check_size(formula: &Formula) -> Result<()> {
    let mut open = vec![(formula, 0)];
    for _ in 0..MAX_PARTS {
        match open.pop() {
            None => return Ok(()),
            Some((_, MAX_DEPTH)) => break,
            Some((part, depth)) => open.extend(part.parts().iter().map(|inner| (inner, depth + 1))),
        }
    }
    Err(Error::TooLarge("the text of the formula"))
}

fn check_listed(formula: &Formula, vars: &[Var]) -> Result<()> {
    if !vars.iter().all_unique() {
        return Err(Error::Malformed("a variable is listed twice".into()));
    }
    match formula.free_vars().into_iter().find(|var| !vars.contains(var)) {
        Some(Var(missing)) => Err(Error::Malformed(format!("free variable {missing} is not listed"))),
        None => Ok(()),
    }
}
