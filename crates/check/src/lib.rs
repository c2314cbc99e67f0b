//! What a certificate is, and whether it holds. Nothing else in bouton can make a [`Proved`].
//!
//! A [`Theory`] is a game's rules with the [`Lemma`]s that have passed. A lemma gives one measure of a whole
//! family of positions. A claim is judged from the lemmas, and what they leave open by trying every case.
//! [`check`] does the same from a saved [`Certificate`], of which it takes on trust only which game is meant.
//!
//! ```
//! use bouton_budget::Budget;
//! use bouton_check::{Certificate, Checked, check};
//!
//! let certificate = Certificate::from_json(
//!     r#"{"format": 1, "rules": "position n\nmove for k in 1..4 -> n - k", "params": {}, "misere": false,
//!         "statement": "loses(n) iff n % 5 == 0",
//!         "lemmas": [{"measure": "outcome", "family": {"parts": 1, "lengths": []},
//!                     "evidence": {"period": {"of": "outcome", "period": {"preperiod": 0, "period": 5}}}}]}"#,
//! )?;
//! assert!(matches!(check(&certificate, &Budget::new())?, Checked::Proved(_)));
//! # Ok::<(), bouton_rules::Error>(())
//! ```

mod certificate;
mod checker;
mod claims;
mod correspondence;
mod evidence;
mod guard;
mod oracle;
mod solution;
mod theory;
mod trial;

pub use certificate::{Certificate, Evidence, FORMAT, Lemma, Termination};
pub use checker::{Checked, Proved, Refuted, check};
pub use claims::{Open, Verdict};
pub use correspondence::{Correspondence, Isomorphism, least_goals};
pub use evidence::{Dynamic, Flaw, Maximum, heaps_measure};
pub use oracle::by_the_rules;
pub use solution::Solution;
pub use theory::Theory;
pub use trial::{Trial, points, trial};
