//! The two theorems on one heap with a limit on the take, in words.

use bouton_budget::Budget;
use bouton_check::{Dynamic, Evidence, Maximum, Solution};
use bouton_rules::{Result, Rules};
use itertools::Itertools;

use super::MACHINE;
use crate::document::{Prose, prose};

/// How far the terms of Schwenk's theorem are listed, and how many of them.
const LARGEST_TERM: u32 = 100;
const SHOWN_TERMS: usize = 12;

pub struct KnownTheorem {
    pub statement: Prose,
    pub proof: Prose,
}

impl KnownTheorem {
    pub fn of(solution: &Solution, rules: &Rules, budget: &Budget) -> Result<Option<Self>> {
        let name = |heap: &usize| Prose::code(&rules.fields[*heap].name);
        Ok(Some(match &solution.lemma().evidence {
            Evidence::Dynamic(Dynamic { heap, limit, .. }) => {
                let mut terms = Vec::new();
                for heap in (1..=LARGEST_TERM).map(Into::into) {
                    terms.extend((solution.terms(&heap, budget)?.len() == 1).then_some(heap));
                }
                Self {
                    statement: prose! {
                        "Start with the term 1, and get each next term by adding the least one whose take allows a reply as large as the last: ",
                        terms.iter().take(SHOWN_TERMS).join(", "), ", …. Write ", name(heap),
                        " as a sum of these, the largest taken first. The player to move wins exactly when it has a least term that is at most ",
                        Prose::code(limit), ", and wins by taking that many."
                    },
                    proof: prose![
                        "The moves are just the takes up to the limit, and a larger take allows a larger reply, no smaller than itself",
                        MACHINE,
                        ". So Schwenk's theorem applies. In the sum, each term is beyond the reply to the one below it, so taking the least \
                        term leaves the next out of reach. After any smaller take, the least term of what is left is within the reply. ∎"
                    ],
                }
            }
            Evidence::Maximum(Maximum { heap, limit }) => Self {
                statement: prose! {
                    "Call ", Prose::code(limit),
                    " the limit. Where it is 0, or larger than for the heap before, it is the Grundy value. Elsewhere, lower ",
                    name(heap),
                    " by one more than the limit: the value stays the same. The player to move loses exactly when it is 0."
                },
                proof: prose![
                    "The moves are just the takes up to the limit, and one more on the heap raises the limit by 0 or 1",
                    MACHINE,
                    ". So Levine's theorem applies. By induction, a heap and its options have the values from 0 to its limit, once each. \
                    The options of the next heap have all of these if the limit rises, and otherwise lack just that of the smallest. ∎"
                ],
            },
            _ => return Ok(None),
        }))
    }
}
