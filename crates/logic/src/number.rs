//! Integers that depend on variables.
//!
//! A number is a list of cases. For any values of the free variables at most one case applies, with just one
//! choice of its bound variables, and its term is the value. None applies only where evaluation has failed or
//! has been skipped. A bound variable always stands for the same function, so two numbers may share it.

use bouton_automata::{Compare, Formula, Linear, Predicate};
use dashu_int::ops::{DivEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::branch::{Branch, Fresh, some};

/// A number with more cases than this is given a name, so that sums of such numbers do not multiply them.
const MOST_CASES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Number {
    pub cases: Vec<Branch<Linear>>,
    /// The same number in another form, in which a bound on it needs no cases.
    pub extreme: Option<Extreme>,
}

/// The least or the greatest of some terms.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Extreme {
    pub is_min: bool,
    pub terms: Vec<Linear>,
}

impl<T: Into<Linear>> From<T> for Number {
    fn from(term: T) -> Self {
        Self { cases: vec![Branch::always(term.into())], extreme: None }
    }
}

impl FromIterator<Branch<Linear>> for Number {
    fn from_iter<I: IntoIterator<Item = Branch<Linear>>>(cases: I) -> Self {
        Self { cases: cases.into_iter().filter(Branch::is_possible).collect(), extreme: None }
    }
}

impl Number {
    /// The one integer that has a property. Variables are natural, so a negative one is `-1 - variable`.
    pub fn the(fresh: &mut Fresh, natural: bool, mut property: impl FnMut(Linear) -> Formula) -> Self {
        let case = |negative| {
            let var = fresh.var();
            let item = if negative { -var - 1 } else { var.into() };
            Branch { bound: vec![var], guard: property(item.clone()), item }
        };
        [false, true].into_iter().take(if natural { 1 } else { 2 }).map(case).collect()
    }

    /// The value that a graph gives to these tracks.
    pub fn image(graph: &Formula, tracks: &[Linear], fresh: &mut Fresh) -> Self {
        Self::the(fresh, true, |value| crate::at(graph, tracks.iter().chain([&value])))
    }

    pub fn as_constant(&self) -> Option<&IBig> {
        self.as_term()?.as_constant()
    }

    pub fn as_term(&self) -> Option<&Linear> {
        self.cases.iter().exactly_one().ok().filter(|case| case.is_certain()).map(|case| &case.item)
    }

    /// Whether it takes only a few values, one in each case.
    pub fn has_constant_cases(&self) -> bool {
        self.cases.iter().all(|case| case.item.as_constant().is_some())
    }

    /// Whether it is plain to see that it is never negative.
    pub fn is_natural(&self) -> bool {
        self.cases.iter().all(|case| case.item.is_natural())
    }

    pub fn satisfies(&self, test: impl FnMut(&Linear) -> Formula) -> Formula {
        some(&self.cases, test)
    }

    pub fn relates(&self, other: &Self, test: impl Fn(&Linear, &Linear) -> Formula) -> Formula {
        Formula::any(self.pairs(other).map(|pair| pair.some(test(pair.item.0, pair.item.1))))
    }

    pub fn equals(&self, other: &Self) -> Formula {
        self.relates(other, |a, b| a.equals(b))
    }

    pub fn below(&self, other: &Self) -> Formula {
        self.precedes(other, |a, b| a.below(b))
    }

    pub fn at_most(&self, other: &Self) -> Formula {
        self.precedes(other, |a, b| a.at_most(b))
    }

    /// A maximum is below a minimum when each of its terms is below each of the other's. Cases would cut
    /// that one convex region into pieces with far larger automata.
    fn precedes(&self, other: &Self, test: impl Fn(&Linear, &Linear) -> Formula) -> Formula {
        match (self.terms_of_extreme(false), other.terms_of_extreme(true)) {
            (Some(low), Some(high)) => {
                Formula::all(low.iter().cartesian_product(high).map(|(a, b)| test(a, b)))
            }
            _ => self.relates(other, test),
        }
    }

    fn terms_of_extreme(&self, is_min: bool) -> Option<&[Linear]> {
        let extreme = self.extreme.as_ref().filter(|extreme| extreme.is_min == is_min);
        extreme.map(|extreme| &extreme.terms[..]).or(self.as_term().map(std::slice::from_ref))
    }

    /// [`Self::map`], for a change that keeps the order of values or else `reverses` it.
    fn map_monotone(&self, reverses: bool, change: impl Fn(&Linear) -> Linear) -> Self {
        let changed = |extreme: &Extreme| Extreme {
            is_min: extreme.is_min != reverses,
            terms: extreme.terms.iter().map(&change).collect(),
        };
        Self { extreme: self.extreme.as_ref().map(changed), ..self.map(&change) }
    }

    pub fn is_negative(&self) -> Formula {
        self.satisfies(|term| term.below(0))
    }

    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Branch<(&'a Linear, &'a Linear)>> {
        let pairs = self.cases.iter().cartesian_product(&other.cases);
        pairs.map(|(a, b)| a.then(b.with((&a.item, &b.item)))).filter(Branch::is_possible)
    }

    pub fn map(&self, change: impl Fn(&Linear) -> Linear) -> Self {
        self.cases.iter().map(|case| case.with(change(&case.item))).collect()
    }

    pub fn flat_map(&self, mut change: impl FnMut(&Linear) -> Self) -> Self {
        let inner = |case: &Branch<Linear>| {
            change(&case.item).cases.into_iter().map(|inner| case.then(inner)).collect_vec()
        };
        self.cases.iter().flat_map(inner).collect()
    }

    pub fn combine(&self, other: &Self, mut operation: impl FnMut(&Linear, &Linear) -> Self) -> Self {
        self.flat_map(|a| other.flat_map(|b| operation(a, b)))
    }

    pub fn plus(&self, other: &Self) -> Self {
        match (self.as_term(), other.as_term()) {
            (_, Some(added)) => self.map_monotone(false, |term| term + added),
            (Some(added), _) => other.map_monotone(false, |term| term + added),
            _ => self.combine(other, |a, b| (a + b).into()),
        }
    }

    pub fn scaled(&self, factor: impl Into<IBig>) -> Self {
        let factor = factor.into();
        self.map_monotone(factor < IBig::ZERO, |term| term * factor.clone())
    }

    /// `yes` where the condition holds, and `no` elsewhere.
    pub fn choose(condition: &Formula, yes: &Self, no: &Self) -> Self {
        let unless = !condition.clone();
        let yes = yes.cases.iter().map(|case| case.clone().and(condition));
        yes.chain(no.cases.iter().map(|case| case.clone().and(&unless))).collect()
    }

    /// The same number in few cases.
    pub fn compact(self, fresh: &mut Fresh) -> Self {
        if self.cases.len() <= MOST_CASES {
            return self;
        }
        Self::the(fresh, self.is_natural(), |name| self.equals(&name.into()))
    }

    pub fn abs(&self) -> Self {
        self.flat_map(|term| Self::choose(&term.at_least(0), &term.into(), &(-term).into()))
    }

    /// Rounded down, for a divisor that is not 0.
    pub fn quotient(term: &Linear, divisor: &IBig, fresh: &mut Fresh) -> Self {
        let term = term * divisor.signum();
        let divisor = IBig::from(divisor.unsigned_abs());
        match term.as_constant() {
            Some(constant) => constant.div_euclid(&divisor).into(),
            None if divisor.is_one() => term.into(),
            None => Self::the(fresh, term.is_natural(), |quotient| {
                let rest = &term - quotient * divisor.clone();
                (&rest).at_least(0) & rest.below(divisor.clone())
            }),
        }
    }

    /// With the sign of the divisor, which is not 0.
    pub fn remainder(term: &Linear, divisor: &IBig, fresh: &mut Fresh) -> Self {
        let (term, modulus) = (term * divisor.signum(), divisor.unsigned_abs());
        let leaves = |rest: Linear| Formula::multiple(&term - rest, modulus.clone());
        let rest: Self = match (term.as_constant(), u32::try_from(&modulus)) {
            (Some(constant), _) => (constant - constant.div_euclid(modulus.as_ibig()) * &modulus).into(),
            (_, Ok(small @ ..=3)) => {
                (0..small).map(|rest| Branch::when(leaves(rest.into()), rest.into())).collect()
            }
            _ => Self::the(fresh, true, |rest| (&rest).below(modulus.clone()) & leaves(rest)),
        };
        rest.scaled(divisor.signum())
    }

    /// `⌊(rational + irrational·√radicand) / divisor⌋`.
    pub fn floor(
        rational: &Linear,
        irrational: &Linear,
        radicand: u64,
        divisor: &UBig,
        fresh: &mut Fresh,
    ) -> Self {
        if *irrational == Linear::default() {
            return Self::quotient(rational, divisor.as_ibig(), fresh);
        }
        Self::the(fresh, rational.is_natural() && irrational.is_natural(), |floor| {
            Formula::is_floor(floor, rational.clone(), irrational.clone(), radicand, divisor.clone())
        })
    }

    /// `-1 - self`: every bit flipped.
    pub fn complement(&self) -> Self {
        self.map(|term| -term - 1)
    }

    /// Applies an operation on bits in two's complement. It is given each operand as the natural number that
    /// it or its complement is, with whether it was complemented.
    fn bitwise(&self, other: &Self, mut operation: impl FnMut([Linear; 2], [bool; 2]) -> Self) -> Self {
        let signs = |term: &Linear| {
            [
                Branch::when(term.at_least(0), (term.clone(), false)),
                Branch::when(term.below(0), (-term - 1, true)),
            ]
        };
        self.combine(other, |a, b| {
            let pairs = signs(a).into_iter().cartesian_product(signs(b));
            let pairs = pairs.map(|(a, b)| a.then(b.with((a.item.clone(), b.item.clone()))));
            let cases = pairs.filter(Branch::is_possible).flat_map(|pair| {
                let ((a, a_flipped), (b, b_flipped)) = pair.item.clone();
                operation([a, b], [a_flipped, b_flipped]).cases.into_iter().map(move |case| pair.then(case))
            });
            cases.collect()
        })
    }

    fn of_bits(predicate: Predicate, [a, b]: [Linear; 2], fresh: &mut Fresh) -> Self {
        Self::the(fresh, true, |result| predicate.clone().of([a.clone(), b.clone(), result]))
    }

    pub fn xor(&self, other: &Self, fresh: &mut Fresh) -> Self {
        self.bitwise(other, |[a, b], [a_flipped, b_flipped]| {
            let bits = match (a.as_constant(), b.as_constant()) {
                (Some(a), Some(b)) => (a ^ b).into(),
                (Some(zero), _) if zero.is_zero() => b.into(),
                _ => Self::of_bits(Predicate::Xor, [a, b], fresh),
            };
            if a_flipped == b_flipped { bits } else { bits.complement() }
        })
    }

    pub fn nim_sum(values: &[Self], fresh: &mut Fresh) -> Self {
        values.iter().fold(0.into(), |all, value| all.xor(value, fresh))
    }

    pub fn bit_and(&self, other: &Self, fresh: &mut Fresh) -> Self {
        self.bitwise(other, |operands, flipped| match flipped {
            [false, false] => Self::of_bits(Predicate::BitAnd, operands, fresh),
            [true, true] => Self::of_bits(Predicate::BitOr, operands, fresh).complement(),
            [first_flipped, _] => {
                let plain = operands[usize::from(first_flipped)].clone();
                Self::of_bits(Predicate::BitAnd, operands, fresh).map(|common| &plain - common)
            }
        })
    }

    /// 0, -1, 1, -2, … as 0, 1, 2, 3, …
    pub fn folded(&self) -> Self {
        self.flat_map(|term| Self::choose(&term.at_least(0), &(term * 2).into(), &(term * -2 - 1).into()))
    }

    /// The inverse of [`Self::folded`].
    pub fn unfolded(track: &Linear, fresh: &mut Fresh) -> Self {
        Self::the(fresh, false, |value| Self::from(value).folded().equals(&track.into()))
    }
}

/// The numbers as terms, in one branch that applies where all of them are natural.
pub(crate) fn naturals(numbers: &[Number], fresh: &mut Fresh) -> Branch<Vec<Linear>> {
    numbers.iter().fold(Branch::always(Vec::new()), |all, number| {
        let named = match &number.cases[..] {
            [only] => only.clone().and(&(&only.item).at_least(0)),
            _ => {
                let var = fresh.var();
                Branch { bound: vec![var], guard: number.equals(&var.into()), item: var.into() }
            }
        };
        all.then(named.with([&all.item[..], std::slice::from_ref(&named.item)].concat()))
    })
}

/// Natural terms in ascending order, by inserting one after another.
pub(crate) fn sorted(terms: &[Linear], fresh: &mut Fresh) -> Branch<Vec<Linear>> {
    let Some((last, earlier @ [_, ..])) = terms.split_last() else { return Branch::always(terms.to_vec()) };
    let earlier = sorted(earlier, fresh);
    let bound = terms.iter().map(|_| fresh.var()).collect_vec();
    let inserted_at = |place: usize| {
        let (before, after) = earlier.item.split_at(place);
        let fits = before.last().map(|low| low.at_most(last)).into_iter();
        let fits = fits.chain(after.first().map(|high| last.below(high)));
        let order = before.iter().chain([last]).chain(after);
        Formula::all(fits.chain(bound.iter().zip(order).map(|(var, term)| var.equals(term))))
    };
    // The order as written comes first: it is the likeliest to settle a question.
    let guard = Formula::any((0..terms.len()).rev().map(inserted_at));
    earlier.then(Branch { item: bound.iter().map(Linear::from).collect(), bound, guard })
}
