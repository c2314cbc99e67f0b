//! Whether a certificate holds, and the tokens that say that one has passed.

use std::collections::BTreeMap;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{Error, ErrorKind, Result};
use dashu_int::UBig;
use itertools::Itertools;

use crate::{Certificate, FORMAT, Theory, Verdict};

/// A certificate that has passed.
#[derive(Clone, Debug)]
pub struct Proved(pub(crate) Certificate);

/// A counterexample that has passed.
#[derive(Clone, Debug)]
pub struct Refuted(pub(crate) Certificate);

impl Proved {
    pub fn certificate(&self) -> &Certificate {
        &self.0
    }

    pub fn statement(&self) -> Option<&str> {
        self.0.statement.as_deref()
    }
}

impl Refuted {
    pub fn certificate(&self) -> &Certificate {
        &self.0
    }

    /// Each free name's value.
    pub fn counterexample(&self) -> &BTreeMap<String, String> {
        self.0.counterexample.as_ref().expect("a refutation has a counterexample")
    }
}

#[derive(Clone, Debug)]
pub enum Checked {
    Proved(Proved),
    Refuted(Refuted),
    /// The certificate does not show what it says, for this reason.
    Rejected(String),
}

/// Checks a certificate without searching. It fails only if the budget runs out.
pub fn check(certificate: &Certificate, budget: &Budget) -> Result<Checked> {
    examine(certificate, budget).or_else(|error| match error.kind() {
        ErrorKind::Stopped(_) => Err(error),
        // A step that was cut short shows nothing against the certificate.
        _ => Ok(budget.check().map(|()| Checked::Rejected(error.message().into()))?),
    })
}

fn rejected<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::input(reason.into()))
}

fn examine(certificate: &Certificate, budget: &Budget) -> Result<Checked> {
    let Certificate { format, digest, lemmas, statement, counterexample, totals, .. } = certificate;
    if *format != FORMAT {
        return rejected("its format is not known");
    } else if digest.as_ref().is_some_and(|digest| *digest != certificate.true_digest()) {
        return rejected("it was changed after it was written");
    }
    let mut theory = Theory::new(Arc::new(certificate.game(budget)?));
    for lemma in lemmas {
        theory.admit(lemma.clone(), budget)?.or_else(|flaw| rejected(flaw.to_string()))?;
    }
    match (statement, counterexample) {
        (None, None) if !lemmas.is_empty() => Ok(Checked::Proved(Proved(theory.certificate(None, &[])))),
        (None, _) => rejected("it states nothing"),
        (Some(statement), None) => match theory.judge(statement, totals, budget)? {
            Verdict::Proved(proved) => Ok(Checked::Proved(proved)),
            Verdict::Refuted(refuted) => {
                let values =
                    refuted.counterexample().iter().map(|(name, value)| format!(" {name} = {value}"));
                let at = if values.len() == 0 { "" } else { " at" };
                rejected(format!("the statement is false{at}{}", values.format(",")))
            }
            Verdict::Open(open) if matches!(open.reason.kind(), ErrorKind::Stopped(_)) => Err(open.reason),
            Verdict::Open(open) => {
                rejected(format!("the lemmas do not settle the statement: {}", open.reason.message()))
            }
        },
        (Some(statement), Some(named)) => {
            let claim = theory.rules().claim(statement)?;
            let value = |slot: &usize| named.get(&claim.body.locals[*slot])?.parse().ok();
            let values = claim.free.iter().map(value).collect::<Option<Vec<UBig>>>();
            let Some(values) = values.filter(|values| values.len() == named.len()) else {
                return rejected(
                    "the counterexample does not give a natural number for just the claim's names",
                );
            };
            let refuted = theory.refute(statement, &values, totals, budget)?;
            refuted.map(Checked::Refuted).map_or_else(|| rejected("the counterexample is not one"), Ok)
        }
    }
}
