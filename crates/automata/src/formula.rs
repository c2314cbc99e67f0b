//! First-order formulas over the natural numbers.
//!
//! The constructors fold constants and put atoms in lowest terms, so equal conditions often compare equal.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{BitAnd, BitOr, Not};
use std::sync::Arc;

use dashu_int::ops::{DivEuclid, RemEuclid};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::{Automaton, Compare, Linear, Operation, Sequence, Var};

/// A condition on variables. Clones are cheap. `!`, `&` and `|` are the connectives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Constant(bool),
    /// The term is 0.
    Zero(Arc<Linear>),
    /// The term is at most 0.
    NonPositive(Arc<Linear>),
    /// The term is a multiple of the number, which is at least 2.
    Multiple(Arc<Linear>, UBig),
    /// With `[a, b]` and `d`: `a + b·√d` is at most 0.
    Surd(Arc<[Linear; 2]>, u64),
    /// The terms are natural numbers, and the predicate holds of them.
    Holds(Predicate, Arc<[Linear]>),
    Not(Arc<Formula>),
    /// A disjunction is a negated `All`.
    All(Arc<[Formula]>),
    Iff(Arc<[Formula; 2]>),
    Exists(Arc<[Var]>, Arc<Formula>),
}

/// A relation between natural numbers that is read off their digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    /// The automaton accepts the arguments.
    Accepts(Automaton),
    /// `(n, v)`: `v` is the value at index `n`.
    Sequence(Arc<Sequence>),
    /// `(x, y, z)`: `z` is the result for `x` and `y`. No automaton reads it: see [`Formula::widened`].
    Result(Operation),
    /// `(x, y, z)`: `x xor y = z`. Like `BitAnd` and `BitOr`, it needs a base that is a power of 2.
    Xor,
    BitAnd,
    BitOr,
    /// `(x)`: a power of the number, 1 included. The number and the base must be powers of one number.
    Power(u32),
    /// `(x)`: `x > 0`, and the times that `base` divides it are `residue` modulo `modulus`. Bases as for `Power`.
    Valuation {
        base: u32,
        modulus: u32,
        residue: u32,
    },
    /// `(x)`: its digits in `base` add up to `residue` modulo `modulus`. Needs that base or a power of it.
    DigitSum {
        base: u32,
        modulus: u32,
        residue: u32,
    },
    /// `(x, p)`: `x > 0`, and `p` is the largest power of the number that divides it. Needs that base.
    LowestPower(u32),
    /// `(x, p, d)`: `p` is a power of the number, and `d` is the digit of `x` at that place. Needs that base.
    Digit(u32),
    /// `(x)`: one of 0, 1, 2, 3, 5, 8, … Like all below, it needs Zeckendorf's numeration.
    Fibonacci,
    /// `(x, y)`: `x > 0`, and `y` is the least of its Zeckendorf terms.
    LeastZeckendorfTerm,
    /// `(x, y)`: `x > 0`, and `y` is the greatest of its Zeckendorf terms.
    GreatestZeckendorfTerm,
    /// `(x, y)`: `y` is one of the Zeckendorf terms of `x`.
    ZeckendorfTerm,
    /// `(x)`: the count of its Zeckendorf terms is `residue` modulo `modulus`.
    ZeckendorfCount {
        modulus: u32,
        residue: u32,
    },
}

impl Predicate {
    /// The formula that says that the arguments are natural numbers of which this holds.
    pub fn of(self, arguments: impl IntoIterator<Item = impl Into<Linear>>) -> Formula {
        Formula::Holds(self, arguments.into_iter().map(Into::into).collect())
    }
}

impl Formula {
    pub const TRUE: Self = Self::Constant(true);
    pub const FALSE: Self = Self::Constant(false);

    pub(crate) fn zero(term: Linear) -> Self {
        let Some((_, first)) = term.terms().next() else { return Self::Constant(term.constant().is_zero()) };
        let divisor = first.signum() * term.content();
        if !(term.constant() % &divisor).is_zero() || (&term - 1).is_natural() || (-&term - 1).is_natural() {
            return Self::FALSE;
        }
        Self::Zero(term.map(|coefficient| coefficient / &divisor, term.constant() / &divisor).into())
    }

    pub(crate) fn non_positive(term: Linear) -> Self {
        if (-&term).is_natural() {
            return Self::TRUE;
        }
        if (&term - 1).is_natural() {
            return Self::FALSE;
        }
        let divisor = IBig::from(term.content());
        let rounded_up = -(-term.constant()).div_euclid(&divisor);
        Self::NonPositive(term.map(|coefficient| coefficient / &divisor, rounded_up).into())
    }

    /// `term` is a multiple of `modulus`. Only 0 is a multiple of 0.
    pub fn multiple(term: impl Into<Linear>, modulus: impl Into<UBig>) -> Self {
        let (term, modulus) = (term.into(), modulus.into());
        if modulus.is_zero() {
            return Self::zero(term);
        }
        let residue = |number: &IBig| IBig::from(number.rem_euclid(modulus.as_ibig()));
        let term = term.map(residue, residue(term.constant()));
        match term.as_constant() {
            Some(constant) => Self::Constant(constant.is_zero()),
            None => Self::Multiple(term.into(), modulus),
        }
    }

    /// `rational + irrational·√radicand ≤ 0`, exactly. See [`crate::Numeration::for_sqrt`].
    pub fn surd_non_positive(rational: Linear, irrational: Linear, radicand: u64) -> Self {
        let root = radicand.isqrt();
        if root * root == radicand || irrational == Linear::default() {
            return Self::non_positive(rational + irrational * root);
        }
        Self::Surd([rational, irrational].into(), radicand)
    }

    /// `floor = ⌊(rational + irrational·√radicand) / divisor⌋`, for a divisor above 0.
    pub fn is_floor(
        floor: Linear,
        rational: Linear,
        irrational: Linear,
        radicand: u64,
        divisor: UBig,
    ) -> Self {
        let reached = |whole: Linear| {
            Self::surd_non_positive(whole * divisor.clone() - &rational, -&irrational, radicand)
        };
        !reached(&floor + 1) & reached(floor)
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(true) => {}
                Self::Constant(false) => return Self::FALSE,
                Self::All(inner) => kept.extend(inner.iter().cloned()),
                part => kept.push(part),
            }
        }
        if kept.len() > 1 { Self::All(kept.into()) } else { kept.pop().unwrap_or(Self::TRUE) }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(parts.into_iter().map(Not::not))
    }

    pub fn implies(self, consequence: Self) -> Self {
        !self | consequence
    }

    pub fn iff(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant(truth), side) | (side, Self::Constant(truth)) => side.negated_if(!truth),
            (left, right) => Self::Iff([left, right].into()),
        }
    }

    /// `then` where this holds, and `otherwise` elsewhere.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        (self.clone() & then) | (!self & otherwise)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        if negate { !self } else { self }
    }

    pub fn exists(vars: impl IntoIterator<Item = Var>, body: Self) -> Self {
        let vars: Arc<[Var]> = vars.into_iter().unique().collect();
        if vars.is_empty() || matches!(body, Self::Constant(_)) {
            body
        } else {
            Self::Exists(vars, body.into())
        }
    }

    pub fn forall(vars: impl IntoIterator<Item = Var>, body: Self) -> Self {
        !Self::exists(vars, !body)
    }

    /// The terms of an atom.
    fn terms(&self) -> &[Linear] {
        match self {
            Self::Zero(term) | Self::NonPositive(term) | Self::Multiple(term, _) => {
                std::slice::from_ref(term)
            }
            Self::Surd(terms, _) => &terms[..],
            Self::Holds(_, terms) => terms,
            _ => &[],
        }
    }

    /// The formulas directly inside this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Not(part) | Self::Exists(_, part) => std::slice::from_ref(part),
            Self::All(parts) => parts,
            Self::Iff(parts) => &parts[..],
            _ => &[],
        }
    }

    pub fn free_vars(&self) -> BTreeSet<Var> {
        let mut vars: BTreeSet<Var> = self.terms().iter().flat_map(Linear::vars).collect();
        vars.extend(self.parts().iter().flat_map(Self::free_vars));
        if let Self::Exists(bound, _) = self {
            vars.retain(|var| !bound.contains(var));
        }
        vars
    }

    /// A variable above all that occur here, free or bound.
    pub fn unused_var(&self) -> Var {
        let bound = if let Self::Exists(bound, _) = self { &bound[..] } else { &[] };
        let own = self.terms().iter().flat_map(Linear::vars).chain(bound.iter().copied());
        let inner = self.parts().iter().map(Self::unused_var);
        own.map(|var| Var(var.0 + 1)).chain(inner).max().unwrap_or(Var(0))
    }

    /// Replaces free variables, all at once, by terms. The result means what this does only where
    /// those terms are natural numbers, since the constructors rely on it.
    pub fn substitute(&self, values: &BTreeMap<Var, Linear>) -> Self {
        let new = |term: &Linear| term.substitute(values);
        match self {
            Self::Constant(_) => self.clone(),
            Self::Zero(term) => new(term).equals(0),
            Self::NonPositive(term) => new(term).at_most(0),
            Self::Multiple(term, modulus) => Self::multiple(new(term), modulus.clone()),
            Self::Surd(terms, radicand) => Self::surd_non_positive(new(&terms[0]), new(&terms[1]), *radicand),
            Self::Holds(predicate, terms) => predicate.clone().of(terms.iter().map(new)),
            Self::Not(part) => !part.substitute(values),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.substitute(values))),
            Self::Iff(sides) => sides[0].substitute(values).iff(sides[1].substitute(values)),
            Self::Exists(bound, body) => {
                // The bound variables move out of the way of those that come in.
                let incoming = values.values().flat_map(Linear::vars).map(|var| var.0 + 1);
                let renamed = (incoming.fold(self.unused_var().0, u32::max)..).map(Var).take(bound.len());
                let mut values = values.clone();
                values.extend(bound.iter().copied().zip(renamed.clone().map(Linear::from)));
                Self::exists(renamed, body.substitute(&values))
            }
        }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(truth) => Self::Constant(!truth),
            Self::NonPositive(term) => (&*term).above(0),
            Self::Not(inner) => Arc::unwrap_or_clone(inner),
            other => Self::Not(other.into()),
        }
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
