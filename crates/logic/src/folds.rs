//! Folds over ranges of any size, as formulas. Answers to questions rest on these, but no certificate does.

use bouton_budget::Budget;
use bouton_rules::{Builtin, Fold, Result, Rules, Value};

use crate::branch::Branch;
use crate::symbol::{Frame, Symbol, beyond};
use crate::translate::{Translator, Visit};
use crate::{Known, Term, Translation};

fn translate_fold<'a>(
    rules: &'a Rules,
    locals: &[Value],
    known: Known<'a>,
    budget: &'a Budget,
    symbols: impl FnOnce(&mut Translator<'a>, &Frame<'a>) -> Result<Vec<Branch<Symbol<'a>>>>,
) -> Result<Translation<Vec<Branch<Term>>>> {
    let mut translator = Translator::new(rules, known, 0, budget);
    let frame = Frame::default().called(locals.iter().map(Symbol::from).collect());
    let terms = translator.leniently(|translator| {
        translator.strictly(|translator| {
            let symbols = symbols(translator, &frame)?;
            translator.through(symbols, |_, symbol| symbol.terms())
        })
    })?;
    Ok(translator.finish(terms.unwrap_or_default()))
}

/// The items of a fold, each exactly as often as it occurs. No variable is free. For a `list` they are in
/// the lexicographic order of the bound variables, whose leading ones are the same in every branch.
pub fn fold_items(
    rules: &Rules,
    fold: &Fold,
    known: Known,
    budget: &Budget,
) -> Result<Translation<Vec<Branch<Term>>>> {
    translate_fold(rules, fold.locals, known, budget, |translator, frame| {
        let is_list = fold.function == Builtin::List;
        let items = translator.items(fold.items, frame, if is_list { Visit::ROW } else { Visit::COUNT })?;
        if is_list && items.len() > 1 { beyond("the order of these items") } else { Ok(items) }
    })
}

/// The value of a fold: just one choice of one branch applies. No variable is free.
pub fn fold_value(
    rules: &Rules,
    fold: &Fold,
    known: Known,
    budget: &Budget,
) -> Result<Translation<Vec<Branch<Term>>>> {
    translate_fold(rules, fold.locals, known, budget, |translator, frame| {
        Ok(vec![Branch::always(translator.fold(fold.function, fold.items, frame)?)])
    })
}
