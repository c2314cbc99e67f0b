//! Facts about digit functions, each with its own short proof, and whether a step follows from them.
//!
//! A step follows from some facts if it is still true, given their instances, when every use of a digit function
//! is replaced by an unknown. What is left is plain arithmetic, which a reader can do.

use bouton_rules::{Builtin, Operator, Relation, Result};
use itertools::Itertools;

use crate::document::{Prose, prose};
use crate::goal::Goal;
use crate::referee::Referee;
use crate::term::{Op, Term};

pub struct Fact {
    pub premise: Term,
    pub conclusion: Term,
    pub reason: Prose,
}

/// The facts about the functions in a formula, stated of `n` and `k`, and which of them have been cited.
pub struct Facts {
    n: Term,
    k: Term,
    known: Vec<Fact>,
    cited: Vec<usize>,
}

fn is_digit_function(term: &Term) -> bool {
    matches!(
        term.op(),
        Some(Op::LeastFibonacci | Op::LowestBit | Op::Builtin(Builtin::Valuation | Builtin::IsPower))
    )
}

impl Facts {
    pub fn about(goal: &Goal) -> Self {
        let [n, k] =
            [["n", "x"], ["k", "y"]].map(|wanted| crate::playbook::fresh_name(goal.rules, &wanted, &[]));
        let functions = goal.formula.subterms().filter(|term| is_digit_function(term));
        let functions =
            functions.filter_map(|term| Some((term.op()?, term.operands().get(1).cloned()))).unique();
        let known = functions.flat_map(|(op, base)| Self::of_function(op, base, &n, &k)).collect();
        Self { n, k, known, cited: Vec::new() }
    }

    fn of_function(op: Op, base: Option<Term>, n: &Term, k: &Term) -> Vec<Fact> {
        let f = |number: &Term| Term::raw(op, [number.clone()].into_iter().chain(base.clone()));
        let fact = |premise, conclusion, reason| Fact { premise, conclusion, reason };
        let (t, rest) = (Term::name("t"), n - f(n));
        let is_small = n.above(0) & k.above(0) & k.below(f(n));
        let has_more = n.above(0) & n.above(f(n));
        match (op, base.as_ref().and_then(Term::as_number)) {
            (Op::LeastFibonacci, _) => vec![
                fact(
                    is_small,
                    f(&(n - k)).at_most(k * 2),
                    prose! {
                        "The sum for ", n - k, " ends with the sum for ", f(n) - k, ", say in the term ", &t,
                        ". If ", t.above(k * 2), ", then ", k, " is less than the Fibonacci number before ",
                        &t, ", so the sums for ", f(n) - k, " and for ", k,
                        " join into a Zeckendorf sum of two or more terms for ", f(n),
                        ". But its only such sum is itself."
                    },
                ),
                fact(
                    has_more,
                    f(&rest).above(f(n) * 2),
                    prose![
                        "The next term of the sum is at least two Fibonacci numbers further on, and so more than twice as large."
                    ],
                ),
            ],
            (Op::LowestBit, _) => vec![
                fact(
                    is_small,
                    f(&(n - k)).at_most(k),
                    prose! {
                        "Since ", f(k), " is a smaller power of 2 than ", f(n), ", in fact ",
                        f(&(n - k)).equals(f(k)), "."
                    },
                ),
                fact(
                    has_more,
                    f(&rest).at_least(f(n) * 2),
                    prose!["Taking away the last binary 1 leaves only higher ones."],
                ),
            ],
            (Op::Builtin(Builtin::Valuation), Some(base)) => vec![
                fact(!n.modulo(base).equals(0), f(n).equals(0), prose![]),
                fact(n.above(0) & n.modulo(base).equals(0), f(n).equals(f(&n.over(base)) + 1), prose![]),
            ],
            (Op::Builtin(Builtin::IsPower), Some(base)) => {
                vec![fact(
                    k.above(0) & k.below(n) & f(n) & f(&(n - k)),
                    (n - k).stated(Relation::AtMost, n.over(base)),
                    prose![],
                )]
            }
            _ => Vec::new(),
        }
    }

    /// The fewest facts from which the claim follows by plain arithmetic, as "by Fact 1".
    /// It is empty if the claim needs none, and `None` if they do not suffice.
    pub fn citation(&mut self, claim: &Term, goal: &Goal, referee: &mut Referee) -> Result<Option<Prose>> {
        let arguments = claim
            .subterms()
            .filter(|term| is_digit_function(term))
            .map(|term| term.operands()[0].clone())
            .unique()
            .collect_vec();
        let is_opaque = |term: &Term| {
            matches!(
                term.op(),
                Some(
                    Op::Beatty(_)
                        | Op::DigitSum
                        | Op::Arithmetic(Operator::Xor)
                        | Op::Builtin(Builtin::BitAnd | Builtin::BitOr | Builtin::IsFibonacci)
                )
            )
        };
        if claim.subterms().any(is_opaque) {
            return Ok(None);
        } else if arguments.is_empty() {
            return Ok(Some(prose![]));
        }
        for chosen in (0..self.known.len()).powerset().take(16) {
            let statements = chosen.iter().map(|index| {
                self.known[*index].premise.clone().implies(self.known[*index].conclusion.clone())
            });
            let instance = |(index, (from, to)): (&usize, (&Term, &Term))| {
                let Fact { premise, conclusion, .. } = &self.known[*index];
                let instance = (!premise.clone() | conclusion)
                    .with(&[self.n.clone(), self.k.clone()], &[from.clone(), from - to]);
                // A use that the claim does not have may equal one that it has.
                let others = instance
                    .subterms()
                    .filter(|term| is_digit_function(term))
                    .map(|term| &term.operands()[0]);
                match others.filter(|argument| !arguments.contains(argument)).unique().exactly_one() {
                    Ok(other) => {
                        !other.equals(to)
                            | instance.with(std::slice::from_ref(other), std::slice::from_ref(to))
                    }
                    Err(_) => instance.clone(),
                }
            };
            let instances =
                chosen.iter().cartesian_product(arguments.iter().cartesian_product(&arguments)).map(instance);
            let derivation = with_unknowns(claim, instances.unique(), goal);
            if referee.verifies(&[derivation].into_iter().chain(statements).collect_vec())? {
                self.cited = self.cited.iter().chain(&chosen).copied().unique().collect();
                let numbers = chosen
                    .iter()
                    .filter_map(|index| self.cited.iter().position(|cited| cited == index))
                    .map(|at| at + 1);
                return Ok(Some(match chosen.len() {
                    0 => prose![],
                    count => prose![
                        if count == 1 { ", by Fact " } else { ", by Facts " },
                        Prose::series(numbers.sorted_unstable(), "and")
                    ],
                }));
            }
        }
        Ok(None)
    }

    /// In the order of their numbers.
    pub fn cited(&self) -> impl Iterator<Item = &Fact> {
        self.cited.iter().map(|index| &self.known[*index])
    }
}

/// That the instances imply the claim, whatever values within their obvious bounds the digit functions have.
fn with_unknowns(claim: &Term, instances: impl Iterator<Item = Term>, goal: &Goal) -> Term {
    let uses = claim.subterms().filter(|term| is_digit_function(term)).unique().cloned().collect_vec();
    let is_relevant = |instance: &Term| {
        instance.subterms().filter(|term| is_digit_function(term)).all(|term| uses.contains(term))
    };
    let bounds = uses.iter().map(|term| match term.shape() {
        Some((Op::LeastFibonacci | Op::LowestBit, [number])) => {
            number.at_most(0) | (term.at_least(1) & term.at_most(number))
        }
        _ => Term::TRUE,
    });
    let mut names = claim.names();
    let mut unknown = |term: &Term| {
        let name = goal.fresh(&["u"], &names);
        names.push(name.clone());
        if term.is_condition() { name.equals(1) } else { name }
    };
    let unknowns = uses.iter().map(&mut unknown).collect_vec();
    Term::all(bounds.chain(instances.filter(is_relevant))).implies(claim.clone()).with(&uses, &unknowns)
}
