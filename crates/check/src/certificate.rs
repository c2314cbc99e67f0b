//! The saved form of a proof.

use std::collections::BTreeMap;

use bouton_automata::{Automaton, Sequence};
use bouton_budget::Budget;
use bouton_heaps::Period;
use bouton_logic::{Family, Measure, Topic};
use bouton_rules::{Error, Override, Result, Rules, Settings};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Dynamic, Maximum};

/// The version of the format that is written.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    pub format: u32,
    /// The game's text. Empty for a claim about numbers alone.
    pub rules: String,
    /// The overrides, as typed.
    pub params: BTreeMap<String, String>,
    pub misere: bool,
    /// The claim. Without one, the lemmas themselves are what is proved.
    pub statement: Option<String>,
    /// If present, the certificate shows that the claim is false of these values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<BTreeMap<String, String>>,
    #[serde(default)]
    pub lemmas: Vec<Lemma>,
    /// An automaton for each running total in the claim.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<Automaton>,
    /// SHA-256 of the rest, which reveals an edit that leaves the theorem true. No proof rests on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

/// One measure of every position of a family.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lemma {
    pub measure: Measure,
    pub family: Family,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Evidence {
    Automaton {
        /// The lost positions, or else the graph of the values.
        values: Automaton,
        /// The drawn positions.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        draws: Option<Automaton>,
        /// The graph holds this base to the power of each Grundy value.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        base: Option<u32>,
        termination: Termination,
    },
    /// For one track: the values by position and then by side to move. Outcomes are 0 lost, 1 won and 2 drawn.
    Cycle { values: Sequence, termination: Termination },
    /// An expression over the fields: the condition for losing, or else the value.
    Formula { values: String, termination: Termination },
    /// For a subtraction or take-and-break game: a repeated window, or the Guy-Smith bound.
    Period { of: bouton_heaps::Measure, period: Period },
    /// For one heap on which each take limits the next: Schwenk's theorem.
    Dynamic(Dynamic),
    /// For one heap whose size limits the take: Levine's theorem.
    Maximum(Maximum),
    /// For a game in which finitely many positions are not endings. The checker solves them all.
    Exhaustion,
}

/// Expressions over the fields, which are compared in turn.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Termination {
    /// They fall on every move, so play always ends.
    EveryMove(Vec<String>),
    /// Play can loop, but from a lost position the winner can make them fall in every round.
    EveryRound(Vec<String>),
}

impl Evidence {
    /// Why play ends, where the evidence is an induction along the moves.
    pub fn termination(&self) -> Option<&Termination> {
        match self {
            Self::Automaton { termination, .. }
            | Self::Cycle { termination, .. }
            | Self::Formula { termination, .. } => Some(termination),
            Self::Period { .. } | Self::Dynamic(_) | Self::Maximum(_) | Self::Exhaustion => None,
        }
    }
}

impl Termination {
    pub fn ranking(&self) -> &[String] {
        let (Self::EveryMove(ranking) | Self::EveryRound(ranking)) = self;
        ranking
    }
}

impl Lemma {
    pub fn new(topic: &Topic, evidence: Evidence) -> Self {
        Self { measure: topic.measure, family: topic.family.clone(), evidence }
    }

    pub fn topic(&self) -> Topic {
        Topic { measure: self.measure, family: self.family.clone() }
    }
}

impl Certificate {
    /// A certificate about these rules that offers no evidence yet.
    pub(crate) fn about(rules: &Rules, statement: Option<&str>) -> Self {
        let overrides = rules.params.iter().filter(|param| param.overridden);
        Self {
            format: FORMAT,
            rules: rules.span.source.text.to_string(),
            params: overrides.map(|param| (param.name.clone(), param.value.to_string())).collect(),
            misere: rules.misere,
            statement: statement.map(String::from),
            counterexample: None,
            lemmas: Vec::new(),
            totals: Vec::new(),
            digest: None,
        }
    }

    pub(crate) fn true_digest(&self) -> String {
        let contents =
            serde_json::to_vec(&Self { digest: None, ..self.clone() }).expect("all keys are strings");
        format!("{:02x}", Sha256::digest(contents).iter().format(""))
    }

    /// The text of a certificate file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Self { digest: Some(self.true_digest()), ..self.clone() })
            .expect("all keys are strings")
    }

    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        let malformed =
            |error: serde_json::Error| Error::input(format!("this is not a certificate: {error}"));
        match serde_json::from_str::<Head>(text).map_err(malformed)?.format {
            FORMAT => serde_json::from_str(text).map_err(malformed),
            other => Err(Error::input(format!(
                "the certificate has format {other}, and only {FORMAT} can be read"
            ))),
        }
    }

    /// The game that it is about.
    pub fn game(&self, budget: &Budget) -> Result<Rules> {
        if self.rules.is_empty() && self.params.is_empty() {
            return Ok(Rules::none());
        }
        let params = self.params.iter().map(|(name, value)| (name.clone(), Override::Text(value.clone())));
        Rules::parse(
            "<rules>",
            &self.rules,
            &Settings { params: params.collect(), misere: self.misere },
            budget,
        )
    }
}
