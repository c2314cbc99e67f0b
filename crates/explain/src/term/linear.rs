//! Sums in a tidy form: like terms collected, those that are added first, and the constant last.

use bouton_rules::{Operator, Relation};

use super::{Op, Term};

/// Multiples of terms that are not themselves sums, and a constant.
#[derive(Clone, Debug, Default)]
pub struct Combination {
    /// In order of first appearance. No coefficient is 0.
    pub parts: Vec<(Term, i64)>,
    pub constant: i64,
}

impl Combination {
    pub fn of(term: &Term) -> Self {
        let mut sum = Self::default();
        match sum.add(term, 1) {
            Some(()) => sum.parts.retain(|part| part.1 != 0),
            None => sum = Self { parts: vec![(term.clone(), 1)], constant: 0 },
        }
        sum
    }

    /// `None` if a coefficient overflows.
    fn add(&mut self, term: &Term, factor: i64) -> Option<()> {
        let plus = |sum: i64, more: i64| sum.checked_add(more).filter(|sum| *sum != i64::MIN);
        match term.shape() {
            Some((Op::Negate, [inner])) => self.add(inner, factor.checked_neg()?)?,
            Some((Op::Arithmetic(sign @ (Operator::Add | Operator::Subtract)), [left, right])) => {
                self.add(left, factor)?;
                self.add(right, if sign == Operator::Add { factor } else { factor.checked_neg()? })?;
            }
            Some((
                Op::Arithmetic(Operator::Multiply),
                [Term::Number(number), inner] | [inner, Term::Number(number)],
            )) => self.add(inner, factor.checked_mul(*number)?)?,
            _ if let Term::Number(number) = term => {
                self.constant = plus(self.constant, number.checked_mul(factor)?)?
            }
            _ => match self.parts.iter_mut().find(|part| part.0 == *term) {
                Some(part) => part.1 = plus(part.1, factor)?,
                None => self.parts.push((term.clone(), plus(0, factor)?)),
            },
        }
        Some(())
    }

    pub fn coefficient(&self, term: &Term) -> i64 {
        self.parts.iter().find(|part| part.0 == *term).map_or(0, |part| part.1)
    }

    pub fn term(&self) -> Term {
        let multiple = |(term, factor): &(Term, i64)| match factor.abs() {
            1 => (term.clone(), *factor > 0),
            size => (Term::raw(Op::Arithmetic(Operator::Multiply), [size.into(), term.clone()]), *factor > 0),
        };
        let constant = (self.constant != 0).then(|| (Term::Number(self.constant.abs()), self.constant > 0));
        let mut pieces: Vec<(Term, bool)> = self.parts.iter().map(multiple).collect();
        pieces.sort_by_cached_key(|(_, added)| !added);
        let leads = self.constant > 0 && pieces.first().is_some_and(|(_, added)| !added);
        let place = if leads { 0 } else { pieces.len() };
        pieces.splice(place..place, constant);
        let mut pieces = pieces.into_iter();
        let first = match pieces.next() {
            None => 0.into(),
            Some((term, true)) => term,
            Some((Term::Number(number), false)) => Term::Number(-number),
            Some((term, false)) => Term::raw(Op::Negate, [term]),
        };
        pieces.fold(first, |sum, (term, added)| {
            Term::raw(Op::Arithmetic(if added { Operator::Add } else { Operator::Subtract }), [sum, term])
        })
    }
}

impl Term {
    /// Whether its form shows that it is never negative, given that names are not.
    pub fn is_natural(&self) -> bool {
        self.subterms().all(|term| match term {
            Self::Number(number) => *number >= 0,
            _ => !matches!(term.op(), Some(Op::Negate | Op::Arithmetic(Operator::Subtract) | Op::Ask(_))),
        })
    }

    /// Whether two conditions differ at most in which side of a comparison their terms stand on.
    pub fn says_the_same_as(&self, other: &Term) -> bool {
        let excess = |condition: &Term| match condition.shape()? {
            (Op::Compare(Relation::Less), [small, large])
            | (Op::Compare(Relation::Greater), [large, small]) => Some(large - small - 1),
            (Op::Compare(Relation::AtMost), [small, large])
            | (Op::Compare(Relation::AtLeast), [large, small]) => Some(large - small),
            _ => None,
        };
        self == other || excess(self).zip(excess(other)).is_some_and(|(own, others)| own - others == 0.into())
    }
}

/// The comparison with no subtracted term on either side, and the constant on the right.
pub fn compared(relation: Relation, left: &Term, right: &Term) -> Term {
    use Relation::*;
    match (relation, right.shape()) {
        (In, Some((Op::Range, [low, high]))) => return left.at_least(low) & left.at_most(high),
        (In, Some((Op::Set | Op::List, []))) => return Term::FALSE,
        (In, Some((Op::Set | Op::List, [only]))) if only.op() == Some(Op::Range) => return left.is(In, only),
        (In, Some((Op::Set | Op::List, [only]))) => return left.equals(only),
        (In | NotIn, _) => return left.stated(relation, right),
        _ if left.is_collection() || left.is_condition() || left.op() == Some(Op::Parts) => {
            return left.stated(relation, right);
        }
        _ => {}
    }
    let difference =
        Combination::of(&Term::raw(Op::Arithmetic(Operator::Subtract), [left.clone(), right.clone()]));
    let (added, taken): (Vec<_>, Vec<_>) = difference.parts.into_iter().partition(|part| part.1 > 0);
    let taken: Vec<_> = taken.into_iter().map(|(term, factor)| (term, -factor)).collect();
    let (near, far, constant, relation) = if added.is_empty() {
        (taken, added, difference.constant, mirrored(relation))
    } else {
        (added, taken, -difference.constant, relation)
    };
    let (relation, constant) = match (relation, constant) {
        (AtMost, -1) if !far.is_empty() => (Less, 0),
        (AtLeast, 1) if !far.is_empty() => (Greater, 0),
        (Less, 1) if !far.is_empty() => (AtMost, 0),
        (Greater, -1) if !far.is_empty() => (AtLeast, 0),
        unchanged => unchanged,
    };
    let (left, right) =
        (Combination { parts: near, constant: 0 }.term(), Combination { parts: far, constant }.term());
    if relation == AtLeast && right == 0.into() && left.is_natural() {
        Term::TRUE
    } else {
        left.stated(relation, right)
    }
}

/// The relation that holds with the sides swapped.
pub fn mirrored(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::Greater,
        Relation::Greater => Relation::Less,
        Relation::AtMost => Relation::AtLeast,
        Relation::AtLeast => Relation::AtMost,
        symmetric => symmetric,
    }
}
