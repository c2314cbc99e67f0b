//! Conditions as clauses of a sentence: "m is odd and n ≡ 2 (mod 3)".

use bouton_rules::{Builtin, Connective, Operator, Question, Relation};
use itertools::Itertools;

use super::{Op, Style, Term};
use crate::document::{Inline, Prose, prose};

impl Term {
    /// The term set as mathematics, whatever it is.
    pub fn maths(&self) -> Prose {
        Inline::maths(|style| style.write(self)).into()
    }

    /// A condition in words and symbols, or a number as mathematics.
    pub fn words(&self) -> Prose {
        match self.shape() {
            Some((Op::Logic(Connective::And), parts)) => {
                let clause = |(first, links): &(Term, Vec<_>)| match links.len() {
                    0 if first.disjuncts().len() > 1 => prose!["(", first, ")"],
                    0 => first.words(),
                    _ => Inline::maths(|style| style.chain(first, links)).into(),
                };
                Prose::series(Term::chains(parts).iter().map(clause), "and")
            }
            Some((Op::Logic(Connective::Or), parts)) => {
                let is_nested = parts.iter().any(|part| part.conjuncts().len() > 1);
                Prose::joined(parts.iter().map(Term::words), if is_nested { ", or " } else { " or " })
            }
            Some((Op::Logic(Connective::Implies), [premise, then])) => {
                prose!["if ", premise, ", then ", then]
            }
            Some((Op::Logic(Connective::Iff), [left, right])) => prose![left, " exactly when ", right],
            Some((Op::Exists, [name, items, condition])) => {
                prose![condition, " for some ", name, " with ", name.within(items)]
            }
            Some((Op::Not, [inner])) => inner.predicate(" is not ").unwrap_or_else(|| self.maths()),
            Some((Op::Compare(relation), [left, right])) => {
                left.compared_in_words(relation, right).unwrap_or_else(|| self.maths())
            }
            Some((Op::If, [condition, yes, no])) => prose![yes, " if ", condition, ", and otherwise ", no],
            _ => self.predicate(" is ").unwrap_or_else(|| self.maths()),
        }
    }

    fn predicate(&self, verb: &str) -> Option<Prose> {
        Some(match self.shape()? {
            (Op::Builtin(Builtin::IsFibonacci), [n]) => prose![n, verb, "a Fibonacci number"],
            (Op::Builtin(Builtin::IsPower), [n, base]) => prose![n, verb, "a power of ", base],
            (Op::Builtin(Builtin::IsPrime), [n]) => prose![n, verb, "prime"],
            (Op::Builtin(Builtin::IsSquare), [n]) => prose![n, verb, "a square"],
            (Op::Ask(question @ (Question::Wins | Question::Loses | Question::Draws)), position) => {
                let result = match question {
                    Question::Wins => "won",
                    Question::Loses => "lost",
                    _ => "drawn",
                };
                if position.is_empty() {
                    prose!["the start", verb, result]
                } else {
                    prose![Term::tuple(position), verb, result]
                }
            }
            _ => return None,
        })
    }

    fn compared_in_words(&self, relation: Relation, other: &Term) -> Option<Prose> {
        let is_denied = matches!(relation, Relation::NotEqual | Relation::NotIn);
        let verb = if is_denied { " is not " } else { " is " };
        let items = match relation {
            Relation::Equal | Relation::NotEqual => std::slice::from_ref(other),
            Relation::In | Relation::NotIn if matches!(other.op(), Some(Op::Set | Op::List)) => {
                other.operands()
            }
            _ => return None,
        };
        let item = |item: &Term| match item.shape() {
            Some((Op::Range, [low, high])) => prose!["from ", low, " to ", high],
            _ => item.maths(),
        };
        Some(match (self.shape(), items) {
            (
                Some((Op::Arithmetic(Operator::Remainder), [n, Term::Number(2)])),
                [Term::Number(parity @ (0 | 1))],
            ) => {
                prose![n.maths(), verb, ["even", "odd"][*parity as usize]]
            }
            (Some((Op::Arithmetic(Operator::Remainder), [n, modulus])), [Term::Number(0)]) => {
                prose![n.maths(), verb, "a multiple of ", modulus]
            }
            (Some((Op::Arithmetic(Operator::Remainder), [n, modulus])), [residue @ Term::Number(_)]) => {
                Term::congruence(n, residue, modulus, is_denied)
            }
            (_, [_, _, ..] | [Term::Apply(Op::Range, _)]) => {
                prose![self.maths(), verb, Prose::series(items.iter().map(item), "or")]
            }
            _ => return None,
        })
    }

    pub fn congruence(left: &Term, right: &Term, modulus: &Term, is_denied: bool) -> Prose {
        let write = |style: Style| {
            let [left, right, modulus] = [left, right, modulus].map(|term| style.write(term));
            match (style, is_denied) {
                (Style::Latex, false) => format!(r"{left} \equiv {right} \pmod{{{modulus}}}"),
                (Style::Latex, true) => format!(r"{left} \not\equiv {right} \pmod{{{modulus}}}"),
                _ => format!("{left} {} {right} (mod {modulus})", if is_denied { "≢" } else { "≡" }),
            }
        };
        Inline::maths(write).into()
    }

    /// A chain of comparisons, such as `7 = 3 + 4 < 8`, as it stands.
    pub fn chain(&self, links: impl IntoIterator<Item = (Relation, Term)>) -> Prose {
        let links =
            links.into_iter().dedup().filter(|link| *link != (Relation::Equal, self.clone())).collect_vec();
        Inline::maths(|style| style.chain(self, &links)).into()
    }
}
