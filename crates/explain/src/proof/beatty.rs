//! The argument for Beatty pairs: one losing position in each row, in each column and on each diagonal.

use bouton_rules::{Builtin, Relation, Result};
use itertools::Itertools;

use super::setting::named;
use super::{Argument, Steps, set_name};
use crate::document::{Inline, prose};
use crate::pairs::Pairs;
use crate::strategy::Strategy;
use crate::term::{Op, Style, Term};

impl Argument<'_, '_> {
    pub fn by_pairs(&mut self, strategy: &Strategy) -> Result<Option<Steps>> {
        let goal = self.goal;
        let Some(pairs) = Pairs::of(goal).filter(|_| strategy.assuming != Term::TRUE) else {
            return Ok(None);
        };
        let (a, b, j, step) = (&pairs.smaller, &pairs.larger, &pairs.rank, i64::from(pairs.step));
        let (i, lower, upper) = (goal.fresh(&["i"], std::slice::from_ref(j)), pairs.lower(j), pairs.upper(j));
        let for_some = |high: &Term, condition| {
            Term::raw(Op::Exists, [j.clone(), Term::range(0.into(), high.clone()), condition])
        };
        let mut claims = vec![
            a.at_most(b).implies(goal.formula.clone().iff(for_some(b, a.equals(&lower) & b.equals(&upper)))),
            upper.stated(Relation::Equal, &lower + j * step),
            for_some(a, a.equals(&lower) | a.equals(&upper)),
            i.above(0).implies(pairs.lower(&i).is(Relation::NotEqual, &upper)),
            lower.below(pairs.lower(&(j + 1))),
        ];
        let mut cases = Vec::new();
        for line in &goal.book.lines {
            let [new_a, new_b] = &line.parts[0][..] else { return Ok(None) };
            let drift = Term::call(Builtin::Abs, [(b - a) - (new_b - new_a)]);
            let reason = match [(a, new_a), (b, new_b)].into_iter().find(|(old, new)| old == new) {
                Some((kept, _)) => prose! {
                    "This keeps ", kept, ", and by Fact 1 no other position of ", set_name(),
                    " has the same ", kept, "."
                },
                None if step == 1 => prose! {
                    "This keeps the difference ", b - a, ", and by Fact 2 no other position of ", set_name(),
                    " has that difference."
                },
                None => prose! {
                    "This changes the difference ", b - a, " by less than ", step,
                    ", and by Fact 2 no other position of ", set_name(), " has a difference so close."
                },
            };
            claims.extend(
                (a != new_a && b != new_b).then(|| goal.book.allows(line).implies(drift.below(step))),
            );
            claims.push(self.leaves(line));
            cases.push(prose![named(line).capitalised(), ". ", reason]);
        }
        if !self.referee.verifies(&[claims, strategy.claims(goal)].concat())? {
            return Ok(None);
        }
        let reciprocals = |style: Style| {
            let [lower, upper] = [pairs.slope, pairs.upper_slope()].map(|slope| match style.slope(slope) {
                (text, is_sum) if is_sum || text.contains('/') => format!("1/({text})"),
                (text, _) => format!("1/{text}"),
            });
            format!("{lower} + {upper} = 1")
        };
        let pair = Term::tuple(&[lower.clone(), upper.clone()]);
        let facts = vec![
            prose! {
                "Since ", upper.stated(Relation::Equal, &lower + j * step), ", the set ", set_name(),
                " consists of the pairs ", &pair, " for ", j, " = 0, 1, 2, … and their mirror images."
            },
            prose! {
                "Each number belongs to exactly one pair. This is Beatty's theorem: the slopes are irrational and ",
                Inline::maths(reciprocals), ", so ", &lower, " and ", &upper,
                " between them take each positive value once."
            },
            prose! {
                "The difference of pair ", j, " is ", j * step, ", and that of its mirror image is ",
                j * -step, ". So no difference occurs twice."
            },
        ];
        let own = pairs.own_rank();
        let endings = [
            prose![", which is pair ", &own, "."],
            prose![", which is pair ", j, "."],
            prose![", which is the mirror image of pair ", j, "."],
        ];
        let replies = strategy
            .cases
            .iter()
            .zip(endings)
            .map(|(case, ending)| prose![self.case_opening(case, false), ending])
            .collect_vec();
        let opening = prose! {
            "By symmetry, let ", a.at_most(b), ". If ", a, " is not above ", pairs.lower(&own),
            ", look at the pair that holds ", a, ", by Fact 1. If ", a,
            " is its smaller number, then its larger is at most ", b, ", and is not ", b,
            " since we are outside ", set_name(), ". So one of these cases applies:"
        };
        Ok(Some(Steps {
            preamble: [None, Some("Fact 1"), Some("Fact 2")].into_iter().zip(facts).collect(),
            closure: (prose![], cases).into(),
            replies: (opening, replies).into(),
        }))
    }
}
