//! Running totals, such as `xor(1..m)`.
//!
//! The total of the terms below `m` is taken from an automaton that someone has guessed. It is right if it
//! starts at 0, each step adds the next term, and it has one value only. That is set aside as an obligation.

use std::collections::BTreeMap;

use bouton_automata::{Compare, Formula, Linear, Var};
use bouton_rules::{Builtin, Clause, Expr, Node, Pattern, Result};
use itertools::Itertools;

use super::{Translator, Visit};
use crate::branch::Branch;
use crate::number::Number;
use crate::symbol::{Frame, Symbol, beyond};
use crate::{Total, Want};

impl<'a> Translator<'a> {
    /// `None` unless the items run over one range.
    pub(super) fn running_total(
        &mut self,
        function: Builtin,
        items: &'a Expr,
        frame: &Frame<'a>,
    ) -> Result<Option<Number>> {
        let (range, body) = match &items.node {
            Node::Comprehension(item, clauses) => match clauses.split_first() {
                Some((Clause::For(Pattern::Name(slot), range), rest)) => {
                    (range, Some((*slot, rest, &**item)))
                }
                _ => return Ok(None),
            },
            _ => (items, None),
        };
        let Node::Range(low, Some(high)) = &range.node else { return Ok(None) };
        if !matches!(function, Builtin::Sum | Builtin::Count | Builtin::Len | Builtin::Xor) {
            return Ok(None);
        }
        self.strictly(|this| {
            let (low, end) = (this.number(low, frame)?, this.number(high, frame)?.map(|high| high + 1));
            let is_empty = end.at_most(&low);
            if body.is_none() && matches!(function, Builtin::Count | Builtin::Len) {
                return Ok(Some(Number::choose(&is_empty, &0.into(), &end.plus(&low.scaled(-1)))));
            }
            this.doubt(!is_empty.clone() & low.is_negative());
            let index = this.fresh.var();
            let in_range = Branch {
                bound: vec![index],
                guard: low.at_most(&index.into()) & Number::from(index).below(&end),
                item: (),
            };
            let term = this.within(&in_range, |this| {
                let Some((slot, clauses, item)) = body else { return Ok(index.into()) };
                let mut frame = frame.clone();
                frame.set(slot, Symbol::Number(index.into()));
                let items = this.choices(clauses, &frame, Visit::TOTAL, &mut |this, frame| {
                    Ok(vec![Branch::always(this.value(item, &frame)?)])
                })?;
                let term = this.total_of(function, items)?;
                this.doubt(term.is_negative());
                Ok(term)
            })?;
            let total = this.total_between(function == Builtin::Xor, &term, index, [&low, &end])?;
            Ok(Some(Number::choose(&is_empty, &0.into(), &total)))
        })
    }

    fn total_between(
        &mut self,
        is_xor: bool,
        term: &Number,
        index: Var,
        ends: [&Number; 2],
    ) -> Result<Number> {
        // Outside the range a term may have no natural value. It counts as 0 there, which cancels out.
        let value = self.fresh.var();
        let graph = term.equals(&value.into()) | (!term.satisfies(|term| term.at_least(0)) & value.equals(0));
        let parameters =
            graph.free_vars().into_iter().filter(|var| ![index, value].contains(var)).collect_vec();
        let Some(automaton) = self.known.totals.get(self.inductions.len()) else {
            let tracks = parameters.iter().chain([&index, &value]).copied();
            let renaming: BTreeMap<_, _> = tracks.zip((0..).map(|track| Linear::from(Var(track)))).collect();
            self.wants.push(Want::Total(Total {
                is_xor,
                inputs: parameters.len() + 1,
                term: graph.substitute(&renaming),
            }));
            return beyond("a running total that follows no pattern");
        };
        let reaches = |end: Linear, total: Linear| {
            automaton.of(parameters.iter().map(Linear::from).chain([end, total]))
        };
        let [before, after] = [self.fresh.var(), self.fresh.var()];
        let next = match is_xor {
            true => Number::from(before).xor(&value.into(), &mut self.fresh),
            false => (before + value).into(),
        };
        let step = reaches(index.into(), before.into()) & graph & next.equals(&after.into());
        let starts = reaches(0.into(), after.into()).iff(after.equals(0));
        let goes_on = reaches(index + 1, after.into()).iff(Formula::exists([before, value], step));
        let [one, other] = [before, after].map(|total| reaches(index.into(), total.into()));
        self.inductions.push(!starts | !goes_on | (one & other & before.below(after)));
        let [low, high] = ends.map(|end| {
            end.flat_map(|end| Number::the(&mut self.fresh, true, |total| reaches(end.clone(), total)))
        });
        Ok(if is_xor { high.xor(&low, &mut self.fresh) } else { high.plus(&low.scaled(-1)) })
    }
}
