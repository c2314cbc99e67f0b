//! Claims about a running xor such as `xor(1..m)`: a closed form by induction, and then the claim.

use bouton_rules::{Builtin, Connective, Operator, Relation, Result, Rules};
use itertools::Itertools;

use crate::document::{Document, prose};
use crate::playbook::fresh_name;
use crate::referee::Referee;
use crate::term::{Op, Term};

const TRIED: i64 = 64;

/// Adds the argument if the claim has a running xor whose total is linear on each residue.
pub fn write(document: &mut Document, rules: &Rules, claim: &Term, referee: &mut Referee) -> Result<bool> {
    let ends = |term: &Term| match term.shape()? {
        (Op::Builtin(Builtin::Xor), [range])
            if let Some((Op::Range, [Term::Number(first @ 0..TRIED), last])) = range.shape() =>
        {
            Some((term.clone(), *first, last.clone()))
        }
        _ => None,
    };
    let Some((total, first, last)) = claim.subterms().find_map(ends) else { return Ok(false) };
    let m = fresh_name(rules, &["m"], &claim.names());
    let totals = (first..first + TRIED).scan(0, |total, number| {
        *total ^= number;
        Some((number, *total))
    });
    let totals = totals.collect_vec();
    let form = |modulus: i64, residue: i64| {
        let points = totals.iter().filter(|(number, _)| number % modulus == residue);
        [0, 1].into_iter().find_map(|slope| {
            Some(
                &m * slope
                    + points.clone().map(|(number, total)| total - slope * number).all_equal_value().ok()?,
            )
        })
    };
    let forms = |modulus| (0..modulus).map(|residue| form(modulus, residue)).collect::<Option<Vec<_>>>();
    let Some(forms) = (2..=TRIED / 4).find_map(forms) else { return Ok(false) };
    let (modulus, up_to) = (forms.len() as i64, |last: &Term| {
        Term::raw(Op::Builtin(Builtin::Xor), [Term::range(first.into(), last.clone())])
    });
    let (total_m, total_before) = (up_to(&m), up_to(&(&m - 1)));
    let mut rows = vec![vec![m.modulo(modulus).maths(), total_before.maths(), total_m.maths()]];
    let mut claims =
        vec![forms[(first % modulus) as usize].with(std::slice::from_ref(&m), &[first.into()]).equals(first)];
    for (residue, form) in (0..).zip(&forms) {
        let before =
            forms[((residue + modulus - 1) % modulus) as usize].with(std::slice::from_ref(&m), &[&m - 1]);
        let step = Term::raw(Op::Arithmetic(Operator::Xor), [before.clone(), m.clone()])
            .stated(Relation::Equal, form);
        claims.push((m.above(first) & m.modulo(modulus).equals(residue)).implies(step.clone()));
        rows.push(vec![residue.into(), before.maths(), step.maths()]);
    }
    let premise = match claim.shape() {
        Some((Op::Logic(Connective::Implies), [premise, _])) => premise.clone(),
        _ => Term::TRUE,
    };
    for (residue, form) in (0..).zip(&forms) {
        let (has_residue, value) = (
            last.modulo(modulus).equals(residue),
            form.with(std::slice::from_ref(&m), std::slice::from_ref(&last)),
        );
        let last_steps = [
            premise.clone().implies(&has_residue & last.at_least(first)),
            claim.with(std::slice::from_ref(&total), std::slice::from_ref(&value)),
        ];
        if referee.verifies(&[&last_steps[..], &claims].concat())? {
            document.headed("Proof", prose![
                "We show by induction that ", &total_m, " follows the table's last column, which is right at ", m.equals(first), ". Each total is the one before it \
                 xored with ", &m, ". To check the rows, note that an even number and the next differ only in their last binary digit, and that a number xored \
                 with itself is 0."
            ]);
            document.table(rows);
            let given = (premise != Term::TRUE).then(|| prose!["if ", premise, ", then "]);
            document.paragraph(prose! {
                "Now ", given, has_residue, ". So by the table ", total.stated(Relation::Equal, value), ". ∎"
            });
            return Ok(true);
        }
    }
    Ok(false)
}
