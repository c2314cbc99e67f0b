//! Claims as formulas.

use bouton_automata::{Automaton, Formula, Predicate, Var};
use bouton_budget::Budget;
use bouton_rules::{Claim, Connective, Error, Expr, Node, Result, Rules};
use dashu_int::{IBig, UBig};

use crate::symbol::{Frame, Logarithm, Symbol};
use crate::translate::Translator;
use crate::{Family, Topic, Valuation};

/// What a translation may draw on.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    /// Taken to be true. Of two for one topic, the later is used.
    pub valuations: &'a [(Family, Valuation)],
    /// Guesses at the running totals, in the order in which they are met. See [`Total`].
    pub totals: &'a [Automaton],
}

/// Something that would let a translation go further.
#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    /// A valuation for any one of these, the first by preference.
    Solution(Vec<Topic>),
    Total(Total),
}

/// A running total. Its automaton has the inputs and then the total of the terms whose last input is smaller.
#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    /// The terms are combined by xor, not added.
    pub is_xor: bool,
    pub inputs: usize,
    /// The graph of the terms, over the inputs and then the value.
    pub term: Formula,
}

#[derive(Clone, Debug)]
pub struct Translation<T> {
    /// Exact outside the doubt, provided that the inductions hold.
    pub result: T,
    /// Where evaluation may raise an error, or the translation could not follow it.
    pub doubt: Formula,
    /// Why it could not follow.
    pub obstacle: Option<Error>,
    pub wants: Vec<Want>,
    /// Each must be unsatisfiable.
    pub inductions: Vec<Formula>,
}

/// A claim as formulas over a variable for each free name, `Var(0)` and on.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Where a name is an exponent, its variable is this base to that power.
    pub bases: Vec<Option<u32>>,
    /// The claim is not skipped, and is false.
    pub fails: Formula,
    /// The claim is not skipped, and its premises hold.
    pub applies: Formula,
    /// The variables that were needed as exponents, each with its base.
    exponents: Vec<(Var, u32)>,
}

impl Statement {
    /// With `products`, those of unknowns are not put in doubt, nor are divisors and primes. Automata can then only
    /// bound the formulas.
    pub fn new(
        rules: &Rules,
        claim: &Claim,
        known: Known,
        products: bool,
        budget: &Budget,
    ) -> Result<Translation<Self>> {
        let with_bases = |bases: Vec<Option<u32>>| {
            let mut translator = Translator::new(rules, known, bases.len(), budget);
            (translator.lenient, translator.products) = (true, products);
            Self::with_bases(translator, claim, bases)
        };
        let plain = with_bases(vec![None; claim.free.len()])?;
        let exponents = &plain.result.exponents;
        let base = |var| exponents.iter().find(|(exponent, _)| *exponent == var).map(|(_, base)| *base);
        let bases: Vec<_> = Var::first(claim.free.len()).into_iter().map(base).collect();
        if bases.iter().all(Option::is_none) {
            return Ok(plain);
        }
        let raised = with_bases(bases)?;
        Ok(if raised.obstacle.is_none() || !raised.wants.is_empty() { raised } else { plain })
    }

    fn with_bases<'a>(
        mut translator: Translator<'a>,
        claim: &'a Claim,
        bases: Vec<Option<u32>>,
    ) -> Result<Translation<Self>> {
        let (mut frame, mut domain) = (Frame::default(), Formula::TRUE);
        for ((&slot, var), &base) in claim.free.iter().zip(Var::first(bases.len())).zip(&bases) {
            let logarithm =
                |base| Symbol::Logarithm(Logarithm { base, power: var.into(), offset: IBig::ZERO });
            frame.set(slot, base.map_or(Symbol::Number(var.into()), logarithm));
            domain = domain & base.map_or(Formula::TRUE, |base| Predicate::Power(base).of([var]));
        }
        let (premises, conclusion) = Self::premises(claim);
        let mut given = domain;
        for premise in premises {
            let holds = translator.given(&given, |translator| translator.truth(premise, &frame))?;
            given = given & holds.unwrap_or(Formula::FALSE);
        }
        let holds = translator.given(&given, |translator| translator.truth(conclusion, &frame))?;
        let applies = given & !Formula::any(translator.skips.drain(..));
        let fails = applies.clone() & !holds.unwrap_or(Formula::TRUE);
        let exponents = std::mem::take(&mut translator.exponents);
        Ok(translator.finish(Self { bases, fails, applies, exponents }))
    }

    /// What stands before each outermost `implies`, and what is left.
    pub fn premises(claim: &Claim) -> (Vec<&Expr>, &Expr) {
        let (mut premises, mut rest) = (Vec::new(), &claim.body.expr);
        while let Node::Logic(Connective::Implies, premise, conclusion) = &rest.node {
            premises.push(&**premise);
            rest = conclusion;
        }
        (premises, rest)
    }

    pub fn vars(&self) -> Vec<Var> {
        Var::first(self.bases.len())
    }

    /// The values of the names, given those of the variables.
    pub fn values(&self, tracks: &[UBig]) -> Vec<UBig> {
        let value = |(track, base): (&UBig, &Option<u32>)| match base {
            Some(base) if !track.is_zero() => track.ilog(&UBig::from(*base)).into(),
            _ => track.clone(),
        };
        tracks.iter().zip(&self.bases).map(value).collect()
    }
}
