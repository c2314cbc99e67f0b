//! Bounds on formulas with products, divisors and vast moduli, which no automaton of fair size reads.
//!
//! Each [`Operation`] is known by facts that hold of its true result, and that automata can read. Where the
//! operation is asserted, the facts stand in for it. Where it is denied, it has some other result, which is an
//! assertion again; or else the cases in which it is known exactly stand in. So the formula that comes out holds
//! wherever the original does, and perhaps elsewhere.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::{Compare, Error, Formula, Linear, Predicate, Result, Var};

/// With more residues than this, a congruence is bounded and not read, unless few are left beside a power of the base.
const MOST_RESIDUES: usize = 1 << 17;
const FEW_RESIDUES: usize = 1 << 8;
/// Limits that keep the work, and the depth of the result, small.
const MOST_STEPS: usize = 1_000;
const MOST_ANCHORS: usize = 4;
/// How near a constant must be to how small a multiple of a vast one, to be put in terms of it.
const NEAR: u8 = 40;
const NEAR_MULTIPLES: i32 = 8;

/// A function of two natural numbers that always has a natural result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Product,
    /// Rounded down, and 0 if the divisor is.
    Quotient,
    /// The dividend itself if the divisor is 0.
    Remainder,
    Gcd,
    /// The first to the power of the second, which is 1 if that is 0.
    Power,
    /// The square root of the first number, rounded down. The second is ignored.
    Root,
}

/// How much the facts say. More of it takes larger automata.
#[derive(Clone, Copy, Debug)]
pub struct Precision {
    /// A product is known exactly if a factor is at most this, and otherwise modulo this. It is at least 1.
    pub modulus: u32,
    /// The base that numbers are read in. With a modulus of 1, its powers are known as divisors.
    pub base: Option<u32>,
}

/// `times · factor = product`, where that is the last multiple up to some free variable. It makes the multiples
/// near that variable exact, however large the factor is.
#[derive(Clone)]
struct Anchor {
    factor: Linear,
    times: Var,
    product: Var,
}

struct Bounds {
    precision: Precision,
    anchors: Vec<Anchor>,
    unused: Var,
    steps: usize,
}

impl Formula {
    /// Whether automata can read it as it stands, in this base or in a numeration that is none.
    pub fn is_readable(&self, base: Option<u32>) -> bool {
        !matches!(self, Self::Holds(Predicate::Result(_), _))
            && self.vast_modulus(base).is_none()
            && self.parts().iter().all(|part| part.is_readable(base))
    }

    /// A power of the base costs a state for each zero, and not for each residue.
    fn vast_modulus(&self, base: Option<u32>) -> Option<&UBig> {
        let Self::Multiple(_, modulus) = self else { return None };
        let mut rest = modulus.clone();
        base.map(|base| rest.remove(&base.into()));
        (*modulus > MOST_RESIDUES.into() && rest > FEW_RESIDUES.into()).then_some(modulus)
    }

    /// The terms whose multiples it speaks of.
    fn factors(&self, base: Option<u32>) -> Vec<Linear> {
        match self {
            Self::Holds(Predicate::Result(Operation::Product), terms) => {
                terms.iter().take(2).cloned().collect()
            }
            Self::Holds(Predicate::Result(Operation::Quotient | Operation::Remainder), terms) => {
                Vec::from_iter(terms.get(1).cloned())
            }
            _ if let Some(modulus) = self.vast_modulus(base) => vec![modulus.clone().into()],
            _ => self.parts().iter().flat_map(|part| part.factors(base)).collect(),
        }
    }

    /// A readable formula that holds wherever this one does.
    pub fn widened(&self, precision: Precision) -> Result<Self> {
        let mut bounds = Bounds { precision, anchors: Vec::new(), unused: self.unused_var(), steps: 0 };
        let (free, mut factors) = (self.free_vars(), self.factors(precision.base));
        factors.retain(|factor| factor.vars().all(|var| free.contains(&var)));
        let vast = factors
            .iter()
            .find_map(Linear::as_constant)
            .filter(|constant| **constant > MOST_RESIDUES.into())
            .cloned();
        let pairs = factors.into_iter().unique().cartesian_product(&free);
        let (mut anchors, mut known) = (Vec::new(), Vec::new());
        for (factor, var) in pairs.filter(|(factor, var)| !factor.vars().contains(var)).take(MOST_ANCHORS) {
            let (times, product) = (bounds.fresh(), bounds.fresh());
            let is_last = product.at_most(var) & var.below(product + &factor);
            known.push(
                (&factor).below(1)
                    | (bounds.product([&times.into(), &factor, &product.into()], true) & is_last),
            );
            anchors.push(Anchor { factor, times, product });
        }
        let hidden = anchors.iter().flat_map(|anchor| [anchor.times, anchor.product]).collect_vec();
        bounds.anchors = anchors;
        let wide = Self::exists(hidden, Self::all(known) & bounds.bound(self, true)?);
        let name = bounds.fresh();
        Ok(match vast {
            Some(vast) => Self::exists([name], name.equals(vast.clone()) & wide.in_terms_of(name, &vast)),
            None => wide,
        })
    }

    /// The same wherever `name`, a new variable, is `number`. Each vast constant multiplies the states of an
    /// automaton by its count of digits, so those near small multiples of this one are put in terms of it.
    fn in_terms_of(&self, name: Var, number: &IBig) -> Self {
        let named = |term: &Linear| {
            let is_near = |times: &i32| (term.constant() - number * times).unsigned_abs() < NEAR.into();
            (-NEAR_MULTIPLES..=NEAR_MULTIPLES)
                .find(is_near)
                .map_or(term.clone(), |times| term + (name - number.clone()) * times)
        };
        let parts = || self.parts().iter().map(|part| part.in_terms_of(name, number));
        match self {
            Self::Zero(term) => named(term).equals(0),
            Self::NonPositive(term) => named(term).at_most(0),
            Self::Not(_) => !Self::all(parts()),
            Self::All(_) => Self::all(parts()),
            Self::Exists(vars, _) => Self::exists(vars.iter().copied(), Self::all(parts())),
            _ => self.clone(),
        }
    }
}

impl Bounds {
    fn fresh(&mut self) -> Var {
        self.unused.0 += 1;
        Var(self.unused.0 - 1)
    }

    /// A formula that this one implies if `wide`, and otherwise one that implies it.
    fn bound(&mut self, formula: &Formula, wide: bool) -> Result<Formula> {
        if formula.is_readable(self.precision.base) {
            return Ok(formula.clone());
        }
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Error::TooLarge("the count of products and divisions"));
        }
        match formula {
            Formula::Not(inner) => Ok(!self.bound(inner, !wide)?),
            Formula::All(parts) => {
                parts.iter().map(|part| self.bound(part, wide)).process_results(|parts| Formula::all(parts))
            }
            Formula::Iff(sides) => {
                self.bound(&sides[0].clone().choose(sides[1].clone(), !sides[1].clone()), wide)
            }
            Formula::Multiple(term, modulus) => {
                let term = term.balanced(modulus);
                let divides = |term| {
                    Predicate::Result(Operation::Remainder).of([term, modulus.clone().into(), 0.into()])
                };
                self.bound(&(divides(-&term) | divides(term)), wide)
            }
            Formula::Exists(vars, body) if !wide && let Some(turned) = self.for_every_result(vars, body) => {
                self.bound(&turned, wide)
            }
            Formula::Exists(vars, body) => {
                // Inside, a variable of the same name is another.
                let anchors = self.anchors.clone();
                self.anchors.retain(|anchor| !anchor.factor.vars().any(|var| vars.contains(&var)));
                let body = self.bound(body, wide)?;
                self.anchors = anchors;
                Ok(Formula::exists(vars.iter().copied(), body))
            }
            Formula::Holds(Predicate::Result(operation), terms) if let [x, y, z] = &terms[..] => {
                if wide || self.is_anchored(formula) {
                    return Ok(natural(terms) & self.facts(*operation, [x, y, z], wide));
                }
                let other = self.fresh();
                let differs = self.facts(*operation, [x, y, &other.into()], true) & other.differs_from(z);
                Ok(natural(terms) & !Formula::exists([other], differs))
            }
            _ => Err(Error::Malformed("a predicate has the wrong count of arguments".into())),
        }
    }

    /// `∃ vars. body` in other words, if the body names the result of an operation: its arguments are natural, and no
    /// result fails the rest. The two are the same, as there is just one result.
    fn for_every_result(&self, vars: &[Var], body: &Formula) -> Option<Formula> {
        let mut rest = if let Formula::All(parts) = body { parts.to_vec() } else { vec![body.clone()] };
        let mentions = |terms: &[Linear], var: Var| terms.iter().flat_map(Linear::vars).contains(&var);
        let (at, arguments, result) = rest.iter().enumerate().find_map(|(at, part)| {
            let Formula::Holds(Predicate::Result(_), terms) = part else { return None };
            let (result, arguments) = terms.split_last().filter(|_| !self.is_anchored(part))?;
            let result = result.as_var().filter(|var| vars.contains(var) && !mentions(arguments, *var))?;
            Some((at, arguments.to_vec(), result))
        })?;
        let (outer, inner): (Vec<_>, Vec<_>) =
            vars.iter().filter(|var| **var != result).partition(|var| mentions(&arguments, **var));
        let fails = rest.remove(at) & !Formula::exists(inner, Formula::all(rest));
        Some(Formula::exists(outer, natural(&arguments) & !Formula::exists([result], fails)))
    }

    /// Whether the operation multiplies or divides by the factor of an anchor. Enough of it is then known exactly.
    fn is_anchored(&self, operation: &Formula) -> bool {
        operation
            .factors(None)
            .iter()
            .any(|factor| self.anchors.iter().any(|anchor| anchor.factor == *factor))
    }

    /// What holds of natural numbers if `z` is the result for `x` and `y`. Unless `wide`, it must also show that,
    /// which it does for a product, a quotient and a remainder.
    fn facts(&mut self, operation: Operation, [x, y, z]: [&Linear; 3], wide: bool) -> Formula {
        let var = self.fresh();
        let hidden = &Linear::from(var);
        match operation {
            Operation::Product => self.product([x, y, z], wide),
            Operation::Quotient => {
                let fits = self.product([z, y, hidden], wide) & hidden.at_most(x) & x.below(hidden + y);
                (y + z).equals(0) | Formula::exists([var], fits)
            }
            Operation::Remainder => {
                y.equals(0).choose(z.equals(x), z.below(y) & self.divides(y, &(x - z), wide))
            }
            Operation::Gcd | Operation::Power | Operation::Root if !wide => Formula::FALSE,
            Operation::Gcd => {
                let small = (2..=self.precision.modulus).map(|common| {
                    (Formula::multiple(x, common) & Formula::multiple(y, common))
                        .implies(Formula::multiple(z, common))
                });
                let [first, second, excess, shortfall] =
                    [x, y, &(x - y), &(y - x)].map(|term| self.divides(z, term, wide));
                (x.equals(0) | y.equals(0))
                    .choose(z.equals(x + y), first & second & (excess | shortfall) & Formula::all(small))
            }
            Operation::Power => {
                let shares = |prime: u8| Formula::multiple(x, prime).iff(Formula::multiple(z, prime));
                let from_square = self.product([x, x, hidden], wide)
                    & y.equals(2).choose(hidden.equals(z), hidden.at_most(z));
                let grows = Formula::exists([var], from_square) & shares(2) & shares(3);
                y.equals(0).choose(z.equals(1), (x.at_most(1) | y.equals(1)).choose(z.equals(x), grows))
            }
            Operation::Root => Formula::exists(
                [var],
                self.product([z, z, hidden], wide) & hidden.at_most(x) & x.at_most(hidden + z * 2),
            ),
        }
    }

    /// A bound on this: `divisor` is positive, and `number` is a natural multiple of it.
    fn divides(&mut self, divisor: &Linear, number: &Linear, wide: bool) -> Formula {
        let [times, own, other] = [(); 3].map(|()| self.fresh());
        let has_its_zeros = self
            .precision
            .base
            .filter(|_| wide && self.precision.modulus == 1 && divisor.as_constant().is_none())
            .map(|base| {
                let lowest =
                    |term: &Linear, power: Var| Predicate::LowestPower(base).of([term, &power.into()]);
                number.equals(0)
                    | Formula::exists(
                        [own, other],
                        lowest(divisor, own) & lowest(number, other) & own.at_most(other),
                    )
            });
        let is_multiple = Formula::exists([times], self.product([&times.into(), divisor, number], wide));
        divisor.above(0) & is_multiple & Formula::all(has_its_zeros)
    }

    /// A bound on `x · y = z`, for natural `x` and `y`.
    fn product(&self, [x, y, z]: [&Linear; 3], wide: bool) -> Formula {
        let modulus = self.precision.modulus.max(1);
        let residues =
            (0..modulus).map(|c| Formula::multiple(x - c, modulus) & Formula::multiple(z - y * c, modulus));
        let (mut small, mut large) = (Vec::new(), vec![Formula::any(residues)]);
        let (mut near, mut anchored) = (Vec::new(), Vec::new());
        for (own, other) in [(x, y), (y, x)] {
            small.extend((0..=modulus).map(|factor| own.equals(factor) & z.equals(other * factor)));
            large.push(own.above(modulus) & z.at_least(other * modulus + other));
            for Anchor { factor, times, product } in
                self.anchors.iter().filter(|anchor| anchor.factor == *other)
            {
                let (steps, distance) = (&(own - *times), &(z - *product));
                let is_near =
                    Formula::any((-1..=1).map(|step| steps.equals(step) & distance.equals(factor * step)));
                let far =
                    [-1, 1].map(|sign| (steps * sign).at_least(2) & (distance * sign).at_least(factor * 2));
                anchored.push(factor.below(1) | is_near.clone() | Formula::any(far));
                near.push(is_near);
            }
        }
        match wide {
            true => (Formula::any(small) | Formula::all(large)) & Formula::all(anchored),
            false => Formula::any(small) | Formula::any(near),
        }
    }
}

fn natural(terms: &[Linear]) -> Formula {
    Formula::all(terms.iter().map(|term| term.at_least(0)))
}
