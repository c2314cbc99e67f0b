//! The relations of atomic formulas. Their diagrams are remembered apart from their variables.

use std::sync::Arc;

use dashu_int::ops::{Abs, Gcd, RemEuclid};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use super::arithmetic::{self, Test};
use super::digits::Digits;
use super::relation::Relation;
use super::{Compiler, surd};
use crate::diagram::{Diagram, Goal};
use crate::{Automaton, Error, Formula, Linear, Predicate, Result, Var};

/// A constant up to this size is counted out in states. A larger one is read as digits on a hidden track.
const MAX_COUNTED: i32 = 48;
/// Up to this many residues are counted out in states, whatever the modulus.
const MAX_RESIDUES: u32 = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Atom {
    Form(Vec<i32>, Test),
    Predicate(Predicate),
    Shift,
    TrailingZeros(u32),
    Arranged(Arc<Diagram>, Vec<usize>),
}

impl Compiler {
    fn diagram(&mut self, atom: Atom) -> Result<Arc<Diagram>> {
        if let Some(known) = self.cache.atoms.get(&atom) {
            return Ok(known.clone());
        }
        let (numeration, effort) = (&self.numeration, self.effort());
        let diagram = Arc::new(match &atom {
            Atom::Form(coefficients, test) => arithmetic::diagram(numeration, coefficients, *test, effort)?,
            Atom::Predicate(predicate) => Digits { numeration, effort }.diagram(predicate)?,
            Atom::TrailingZeros(count) => Digits { numeration, effort }.trailing_zeros(*count)?,
            Atom::Shift => Digits { numeration, effort }.shift()?,
            Atom::Arranged(source, feeds) => source.arrange(feeds, effort)?,
        });
        self.make_room(&diagram);
        self.cache.atoms.insert(atom, diagram.clone());
        Ok(diagram)
    }

    /// `diagram`, with its track `i` fed from track `feeds[i]`.
    pub(super) fn arranged(&mut self, diagram: &Arc<Diagram>, feeds: Vec<usize>) -> Result<Arc<Diagram>> {
        if feeds.iter().copied().eq(0..feeds.len()) {
            return Ok(diagram.clone());
        }
        self.diagram(Atom::Arranged(diagram.clone(), feeds))
    }

    /// `atom` has no parts, and any arguments are variables.
    pub(super) fn atom(&mut self, atom: &Formula) -> Result<Relation> {
        match atom {
            Formula::Zero(term) => self.comparison(term, Test::Equals),
            Formula::NonPositive(term) => self.comparison(term, Test::AtMost),
            Formula::Multiple(term, modulus) => self.congruence(term, modulus),
            Formula::Surd(terms, radicand) => {
                let terms = surd::over_unit(&self.numeration, terms, *radicand)?;
                let vars = Var::first(2);
                let shift = Relation::new(self.diagram(Atom::Shift)?, vars.clone());
                let shift = self.automaton(shift, &vars)?;
                let times_unit = self.compile(&surd::times_unit(&shift, vars[0], vars[1]), &vars)?;
                self.relation(&surd::non_positive(&times_unit, &terms, atom.unused_var()))
            }
            Formula::Holds(predicate, arguments) => {
                let diagram = match predicate {
                    Predicate::Accepts(automaton) if *automaton.numeration() == self.numeration => {
                        self.factor(automaton)?
                    }
                    _ => self.diagram(Atom::Predicate(predicate.clone()))?,
                };
                if diagram.tracks != arguments.len() {
                    let (wanted, given) = (diagram.tracks, arguments.len());
                    return Err(Error::Malformed(format!(
                        "a predicate of {wanted} arguments was given {given}"
                    )));
                }
                Ok(Relation::new(diagram, arguments.iter().flat_map(Linear::vars).collect()))
            }
            _ => unreachable!("not an atom"),
        }
    }

    fn factor(&mut self, automaton: &Automaton) -> Result<Arc<Diagram>> {
        if let Some(factor) = automaton.factor().get() {
            return Ok(factor.clone());
        }
        let vars = Var::first(automaton.arity());
        let strict = Relation::new(automaton.diagram().clone(), vars.clone());
        let factor = self.product(&[strict], &vars, Goal::Visible(vars.len()))?;
        Ok(automaton.factor().get_or_init(|| factor.into()).clone())
    }

    fn comparison(&mut self, term: &Linear, test: fn(i32) -> Test) -> Result<Relation> {
        let mut coefficients: Vec<i32> =
            term.terms().map(|(_, coefficient)| small(coefficient)).try_collect()?;
        let mut vars = term.vars().collect_vec();
        let size = term.constant().abs();
        if vars.is_empty() {
            return Err(Error::Malformed("a comparison has no variable".into()));
        }
        if size <= MAX_COUNTED.into() {
            let bound = -small(term.constant())?;
            return Ok(Relation::new(self.diagram(Atom::Form(coefficients, test(bound)))?, vars));
        }
        let point = vec![UBig::try_from(size).expect("a size is not negative")];
        let constant = Automaton::from_points(&self.numeration, 1, [point], &self.budget)?.diagram().clone();
        let hidden = Var(vars[vars.len() - 1].0 + 1);
        vars.push(hidden);
        coefficients.push(small(&term.constant().signum())?);
        let form = Relation::new(self.diagram(Atom::Form(coefficients, test(0)))?, vars);
        let relation = self.eliminate(&[hidden].into(), vec![form, Relation::new(constant, vec![hidden])])?;
        self.conjunction(&[relation])
    }

    /// Where a high power of the base divides the modulus, that part of a congruence is a run of zeros,
    /// which takes a state for each zero and not for each residue.
    fn by_last_digits(&mut self, term: &Linear, modulus: &UBig) -> Result<Option<Formula>> {
        let Some(base) = self.numeration.as_base().map(UBig::from) else { return Ok(None) };
        let mut rest = modulus.clone();
        let zeros = rest.remove(&base).unwrap_or(0);
        let power = base.pow(zeros);
        if power <= MAX_RESIDUES.into() || !(&rest).gcd(&base).is_one() {
            return Ok(None);
        }
        let zeros = u32::try_from(zeros).map_err(|_| Error::TooLarge("the modulus"))?;
        let round = Relation::new(self.diagram(Atom::TrailingZeros(zeros))?, vec![Var(0)]);
        let round = self.automaton(round, &[Var(0)])?;
        let balanced = term.balanced(&power);
        Ok(Some(Formula::multiple(term, rest) & (round.of([&balanced]) | round.of([-&balanced]))))
    }

    fn congruence(&mut self, term: &Linear, modulus: &UBig) -> Result<Relation> {
        if modulus.is_zero() || term.as_constant().is_some() {
            return self.relation(&Formula::multiple(term, modulus.clone()));
        }
        if let Some(split) = self.by_last_digits(term, modulus)? {
            return self.relation(&split);
        }
        let reduced = |number: &IBig| small(&number.rem_euclid(modulus.as_ibig()).into());
        let modulus = i32::try_from(modulus).map_err(|_| Error::TooLarge("the modulus"))?;
        let coefficients = term.terms().map(|(_, coefficient)| reduced(coefficient)).try_collect()?;
        let test = Test::Congruent { residue: reduced(&-term.constant())?, modulus };
        Ok(Relation::new(self.diagram(Atom::Form(coefficients, test))?, term.vars().collect()))
    }
}

fn small(coefficient: &IBig) -> Result<i32> {
    i32::try_from(coefficient).map_err(|_| Error::TooLarge("a coefficient"))
}
