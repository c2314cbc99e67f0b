//! Variables, and linear terms over them.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::ops::{Gcd, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::Formula;

/// A variable, which ranges over the natural numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    /// `Var(0)` up to `Var(count - 1)`.
    pub fn first(count: usize) -> Vec<Self> {
        (0..count as u32).map(Self).collect()
    }
}

/// An integer plus integer multiples of variables. Its value may be negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    /// No coefficient is zero.
    coefficients: BTreeMap<Var, IBig>,
    constant: IBig,
}

impl Linear {
    pub fn constant(&self) -> &IBig {
        &self.constant
    }

    /// The variables in ascending order, each with its coefficient, which is not zero.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (Var, &IBig)> {
        self.coefficients.iter().map(|(&var, coefficient)| (var, coefficient))
    }

    pub fn vars(&self) -> impl ExactSizeIterator<Item = Var> {
        self.coefficients.keys().copied()
    }

    pub fn coefficient(&self, var: Var) -> IBig {
        self.coefficients.get(&var).cloned().unwrap_or_default()
    }

    pub fn as_constant(&self) -> Option<&IBig> {
        self.coefficients.is_empty().then_some(&self.constant)
    }

    pub fn as_var(&self) -> Option<Var> {
        let (var, coefficient) = self.terms().next()?;
        (self.coefficients.len() == 1 && coefficient.is_one() && self.constant.is_zero()).then_some(var)
    }

    /// Whether no values of the variables make this negative.
    pub fn is_natural(&self) -> bool {
        self.coefficients.values().chain([&self.constant]).all(|part| *part >= IBig::ZERO)
    }

    pub fn value(&self, value_of: impl Fn(Var) -> IBig) -> IBig {
        self.terms().map(|(var, coefficient)| value_of(var) * coefficient).sum::<IBig>() + &self.constant
    }

    /// Replaces all the variables in `values` at once.
    pub fn substitute(&self, values: &BTreeMap<Var, Linear>) -> Self {
        let value = |var| values.get(&var).cloned().unwrap_or_else(|| Self::from(var));
        self.terms().map(|(var, coefficient)| value(var) * coefficient.clone()).sum::<Self>()
            + self.constant.clone()
    }

    /// The greatest common divisor of the coefficients: 0 for a constant.
    pub(crate) fn content(&self) -> UBig {
        self.coefficients.values().fold(UBig::ZERO, |divisor, next| divisor.gcd(next.unsigned_abs()))
    }

    /// The term that is congruent to this one, with its coefficients and its constant nearest to 0.
    pub(crate) fn balanced(&self, modulus: &UBig) -> Self {
        let half = IBig::from(modulus / 2u8);
        let nearest = |number: &IBig| (number + &half).rem_euclid(modulus.as_ibig()).as_ibig() - &half;
        self.map(nearest, nearest(&self.constant))
    }

    /// Applies `change` to each coefficient, and sets the constant.
    pub(crate) fn map(&self, change: impl Fn(&IBig) -> IBig, constant: IBig) -> Self {
        let changed = self.terms().map(|(var, coefficient)| (var, change(coefficient)));
        Self { coefficients: changed.filter(|(_, coefficient)| !coefficient.is_zero()).collect(), constant }
    }
}

impl From<Var> for Linear {
    fn from(var: Var) -> Self {
        Self { coefficients: [(var, IBig::ONE)].into(), constant: IBig::ZERO }
    }
}

impl From<&Var> for Linear {
    fn from(var: &Var) -> Self {
        Self::from(*var)
    }
}

impl From<&Linear> for Linear {
    fn from(term: &Linear) -> Self {
        term.clone()
    }
}

macro_rules! from_number {
    ($($number:ty),*) => {$(
        impl From<$number> for Linear {
            fn from(constant: $number) -> Self {
                Self { coefficients: BTreeMap::new(), constant: constant.into() }
            }
        }
    )*};
}
from_number!(i32, i64, u32, u64, usize, IBig, UBig);

macro_rules! arithmetic {
    ($($term:ty),*) => {$(
        impl<T: Into<Linear>> Add<T> for $term {
            type Output = Linear;
            fn add(self, other: T) -> Linear {
                Linear::from(self).plus(other.into())
            }
        }

        impl<T: Into<Linear>> Sub<T> for $term {
            type Output = Linear;
            fn sub(self, other: T) -> Linear {
                Linear::from(self).plus(-other.into())
            }
        }

        impl<T: Into<IBig>> Mul<T> for $term {
            type Output = Linear;
            fn mul(self, factor: T) -> Linear {
                let (term, factor) = (Linear::from(self), factor.into());
                term.map(|coefficient| coefficient * &factor, &term.constant * &factor)
            }
        }

        impl Neg for $term {
            type Output = Linear;
            fn neg(self) -> Linear {
                self * -1
            }
        }
    )*};
}
arithmetic!(Var, Linear, &Linear);

impl Linear {
    fn plus(mut self, other: Self) -> Self {
        for (var, coefficient) in other.coefficients {
            let sum = self.coefficients.remove(&var).unwrap_or_default() + coefficient;
            if !sum.is_zero() {
                self.coefficients.insert(var, sum);
            }
        }
        self.constant += other.constant;
        self
    }
}

impl<T: Into<Linear>> std::iter::Sum<T> for Linear {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::default(), |sum, term| sum + term)
    }
}

/// Comparisons, for variables, terms and numbers alike.
pub trait Compare: Into<Linear> {
    fn equals(self, other: impl Into<Linear>) -> Formula {
        Formula::zero(self.into() - other)
    }

    fn differs_from(self, other: impl Into<Linear>) -> Formula {
        !self.equals(other)
    }

    fn at_most(self, other: impl Into<Linear>) -> Formula {
        Formula::non_positive(self.into() - other)
    }

    fn at_least(self, other: impl Into<Linear>) -> Formula {
        other.into().at_most(self)
    }

    fn below(self, other: impl Into<Linear>) -> Formula {
        (self.into() + 1).at_most(other)
    }

    fn above(self, other: impl Into<Linear>) -> Formula {
        other.into().below(self)
    }
}

impl<T: Into<Linear>> Compare for T {}
