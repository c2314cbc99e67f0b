//! Folds over short collections, and lists of unknown numbers.

use bouton_rules::{Builtin, Expr, Value};
use itertools::Itertools;

use super::{Case, Cases, Interpreter, Symbol, mapped};
use crate::linear::Linear;

/// The fuel for one collection. A longer one may still serve as a term, which needs the fuel that is left.
const FUEL: usize = 10_000;

impl Interpreter<'_> {
    pub(super) fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let spared = self.fuel.saturating_sub(FUEL);
        self.fuel -= spared;
        let result = work(self);
        self.fuel += spared;
        result
    }

    /// `any` and `all` work out even the items that they would not reach, which can only add doubts.
    pub(super) fn fold(
        &mut self,
        function: Builtin,
        items: &Expr,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        let cases = self.listed(items, case, locals)?;
        self.then(cases, |this, case, items| {
            let (yes, no) = (Symbol::truth(true), Symbol::truth(false));
            let are_truths = items.iter().all(|item| [&yes, &no].contains(&item));
            let forms = || items.iter().map(|item| item.as_number().cloned()).collect::<Option<Vec<_>>>();
            let value = match function {
                Builtin::Len => Symbol::Number(Linear::of(items.len())),
                Builtin::Any if are_truths => Symbol::truth(items.contains(&yes)),
                Builtin::All if are_truths => Symbol::truth(!items.contains(&no)),
                Builtin::Sum => Symbol::Number(forms()?.iter().fold(Linear::of(0), |sum, form| &sum + form)),
                Builtin::Sorted => {
                    let list =
                        |forms: Vec<Linear>| Symbol::List(forms.into_iter().map(Symbol::Number).collect());
                    return Some(mapped(this.sorted(forms()?, case)?, list));
                }
                Builtin::Min | Builtin::Max if !items.is_empty() => {
                    return Some(mapped(
                        this.extreme(&forms()?, function == Builtin::Max, case)?,
                        Symbol::Number,
                    ));
                }
                _ => return None,
            };
            Some(vec![(case, value)])
        })
    }

    /// Exchanges neighbours wherever they are out of order.
    fn sorted(&mut self, forms: Vec<Linear>, case: Case) -> Option<Cases<Vec<Linear>>> {
        let mut places = (1..forms.len()).flat_map(|end| (1..=end).rev());
        places.try_fold(vec![(case, forms)], |cases, place| {
            self.then(cases, |this, case, forms| {
                this.fuel = this.fuel.checked_sub(forms.len())?;
                Some(mapped(case.split(&(&forms[place] - &forms[place - 1])), |is_in_order| {
                    let mut forms = forms.clone();
                    forms.swap(place, place - usize::from(!is_in_order));
                    forms
                }))
            })
        })
    }

    pub(super) fn updated(
        &mut self,
        arguments: &[Expr],
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        let cases = self.eval_all(arguments, case, locals)?;
        self.then(cases, |this, case, arguments| {
            let (row, index, item) = arguments.into_iter().collect_tuple()?;
            let kind = match row {
                Symbol::List(_) | Symbol::Known(Value::List(_)) => Symbol::List,
                Symbol::Tuple(_) => Symbol::Tuple,
                _ => return None,
            };
            let mut items = super::clauses::items_of(row, this.fuel.min(FUEL))?;
            *items.get_mut(index.as_number()?.as_constant()?.to_usize()?)? = item;
            Some(vec![(case, kind(items))])
        })
    }
}
