//! The result of `prove` and `check`, as data and as text.

use std::collections::BTreeMap;
use std::fmt;

use bouton_automata::Automaton;
use bouton_check::{Certificate, Lemma, Proved, Refuted, Termination};
use bouton_explain::Reading;
use bouton_logic::{Measure, Topic};
use bouton_prove::Observation;
use bouton_rules::{Error, Rules};
use itertools::Itertools;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Proved,
    Refuted,
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    pub status: Status,
    /// What was proved, as a claim. `None` if nothing was, or if only an automaton describes it.
    pub statement: Option<String>,
    /// The claim that was refuted or left open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// The claim's free names, each of which stands for all natural numbers.
    pub covers: Vec<String>,
    /// The game's `where` may make the claim skip some of those numbers.
    #[serde(rename = "restricted", skip_serializing_if = "std::ops::Not::not")]
    pub is_restricted: bool,
    /// The params, with the values that they were fixed at.
    pub params: BTreeMap<String, String>,
    pub misere: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<BTreeMap<String, String>>,
    /// Whether the counterexample is known to be the least.
    #[serde(rename = "least", skip_serializing_if = "Option::is_none")]
    pub is_least: Option<bool>,
    /// The lost positions, or the graph of the values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub automaton: Option<Automaton>,
    /// What the result rests on, a sentence for each lemma.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lemmas: Vec<String>,
    /// Why the status is unknown, or why a certificate was rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// A certificate was checked and does not hold. That says nothing of its statement.
    #[serde(rename = "rejected", skip_serializing_if = "std::ops::Not::not")]
    pub is_rejected: bool,
    /// There is no counterexample whose values are all below this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tried_below: Option<u64>,
    #[serde(rename = "observed", skip_serializing_if = "Option::is_none")]
    pub observation: Option<Observation>,
    /// A strategy, and what else a player would want to know of a solution.
    #[serde(flatten)]
    pub reading: Reading,
    #[serde(skip)]
    pub certificate: Option<Certificate>,
    /// What was to be solved, where no claim was given.
    #[serde(skip)]
    pub topic: Option<Topic>,
}

impl Proof {
    fn new(status: Status, rules: &Rules) -> Self {
        Self {
            status,
            statement: None,
            claim: None,
            covers: Vec::new(),
            is_restricted: false,
            params: rules.params.iter().map(|param| (param.name.clone(), param.value.to_string())).collect(),
            misere: rules.misere,
            counterexample: None,
            is_least: None,
            automaton: None,
            lemmas: Vec::new(),
            reason: None,
            is_rejected: false,
            tried_below: None,
            observation: None,
            reading: Reading::default(),
            certificate: None,
            topic: None,
        }
    }

    fn certified(status: Status, certificate: &Certificate, rules: &Rules) -> Self {
        let claim = certificate.statement.as_ref().and_then(|statement| rules.claim(statement).ok());
        let names =
            claim.iter().flat_map(|claim| claim.free.iter().map(|slot| claim.body.locals[*slot].clone()));
        Self {
            covers: names.collect(),
            is_restricted: rules.condition.is_some()
                && claim.iter().any(|claim| claim.body.expr.reads(rules).questions),
            lemmas: certificate.lemmas.iter().map(sentence).collect(),
            certificate: Some(certificate.clone()),
            ..Self::new(status, rules)
        }
    }

    pub(crate) fn proved(proved: &Proved, rules: &Rules) -> Self {
        Self {
            statement: proved.statement().map(String::from),
            ..Self::certified(Status::Proved, proved.certificate(), rules)
        }
    }

    pub(crate) fn refuted(refuted: &Refuted, rules: &Rules) -> Self {
        Self {
            claim: refuted.certificate().statement.clone(),
            counterexample: Some(refuted.counterexample().clone()),
            ..Self::certified(Status::Refuted, refuted.certificate(), rules)
        }
    }

    pub(crate) fn unknown(reason: &Error, rules: &Rules) -> Self {
        let reason =
            [reason.message()].into_iter().chain(reason.notes().iter().map(String::as_str)).join(", ");
        Self { reason: Some(reason), ..Self::new(Status::Unknown, rules) }
    }
}

fn sentence(lemma: &Lemma) -> String {
    let Some(termination) = lemma.evidence.termination() else {
        return format!("Checked {}.", bouton_prove::method(lemma));
    };
    let ranking = match termination.ranking() {
        [] => return format!("Checked {}. There are no moves.", bouton_prove::method(lemma)),
        [only] => only.clone(),
        all => format!("({}), read from the left,", all.join(", ")),
    };
    let ending = match termination {
        Termination::EveryMove(_) => format!("Play ends, since {ranking} falls on every move"),
        Termination::EveryRound(_) => {
            format!("Each win is reached, since the winner can make {ranking} fall in every round")
        }
    };
    format!("Checked {}. {ending}.", bouton_prove::method(lemma))
}

fn assignments(values: &BTreeMap<String, String>) -> String {
    values.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let reason = self.reason.as_deref().unwrap_or_default();
        let mut lines = vec![match (self.status, self.statement.as_ref().or(self.claim.as_ref())) {
            _ if self.is_rejected => format!("The certificate does not hold: {reason}."),
            (Status::Proved, Some(statement)) => format!("Proved: {statement}"),
            (Status::Proved, None) => "Proved, for positions of every size.".into(),
            (Status::Refuted, claim) => format!("Refuted: {}", claim.map_or("", String::as_str)),
            (Status::Unknown, _) => format!("Unknown: {reason}."),
        }];
        match (&self.counterexample, self.status) {
            (Some(values), _) if !values.is_empty() => {
                let which = if self.is_least == Some(true) { "The least" } else { "A" };
                lines.push(format!("{which} counterexample is {}.", assignments(values)));
            }
            (_, Status::Proved) if !self.covers.is_empty() => {
                let which = if self.is_restricted { " that `where` allows" } else { "" };
                lines.push(format!("It holds for all natural numbers {}{which}.", self.covers.join(", ")));
            }
            _ => {}
        }
        lines.extend((!self.params.is_empty()).then(|| format!("Fixed: {}.", assignments(&self.params))));
        lines.extend((self.misere && !self.is_rejected).then(|| "Play is misère.".into()));
        lines.extend(self.lemmas.iter().cloned());
        lines.extend(
            self.tried_below
                .filter(|below| *below > 0)
                .map(|below| format!("There is no counterexample with every value below {below}.")),
        );
        if let Some(Observation { below, first, conjecture }) = &self.observation {
            let is_outcome = self.topic.as_ref().is_none_or(|topic| topic.measure == Measure::Outcome);
            let what = if is_outcome { "lost positions" } else { "values" };
            lines.push(format!(
                "Every position below {below} was solved. The first {what}: {}.",
                first.join(", ")
            ));
            lines.extend(
                conjecture.iter().map(|claim| format!("Conjecture, true that far and not proved: {claim}")),
            );
        }
        write!(f, "{}{}", lines.join("\n"), self.reading)
    }
}
