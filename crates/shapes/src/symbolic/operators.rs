//! Arithmetic, comparisons and built-in functions on linear forms.

use bouton_rules::{Builtin, Expr, Int, Node, Operator, Relation, Value};
use itertools::Itertools;

use super::clauses::items_of;
use super::{Case, Cases, Interpreter, MOST_BITS, MOST_VISITED, Step, Symbol, mapped};
use crate::linear::{Linear, quotient};

impl Interpreter<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        left: &Linear,
        right: &Linear,
        mut case: Case,
    ) -> Option<Cases<Symbol>> {
        let form = match (operator, left.as_constant(), right.as_constant()) {
            (Operator::Add, ..) => left + right,
            (Operator::Subtract, ..) => left - right,
            (Operator::Multiply, Some(factor), _) => right * factor,
            (Operator::Multiply, _, Some(factor)) => left * factor,
            (Operator::Quotient, _, Some(divisor)) => divide(left, divisor, &mut case)?,
            (Operator::Remainder, _, Some(divisor)) => {
                let whole = divide(left, divisor, &mut case)?;
                self.modulus = &self.modulus * &quotient(divisor, &self.modulus.gcd(divisor));
                left - &(&whole * divisor)
            }
            _ => return None,
        };
        let numbers = form.terms.iter().map(|term| &term.1).chain([&form.constant]);
        (numbers.map(Int::bits).max() <= Some(MOST_BITS)).then(|| vec![(case, Symbol::Number(form))])
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr],
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        // Where the operands are whole numbers, real arithmetic gives them the same values.
        let (builtin, operands) =
            match (builtin, arguments.iter().map(|argument| &argument.node).exactly_one()) {
                (Builtin::Floor | Builtin::Ceil, Ok(Node::Arithmetic(Operator::Divide, a, b))) => {
                    (builtin, vec![&**a, &**b])
                }
                (Builtin::Floor, Ok(Node::Builtin(Builtin::Sqrt, inner))) => {
                    (Builtin::Isqrt, inner.iter().collect())
                }
                (Builtin::Floor | Builtin::Ceil, _) => return None,
                _ => (builtin, arguments.iter().collect()),
            };
        let span = &operands.first()?.span;
        let cases = self.numbers(operands, case, locals)?;
        self.then(cases, |this, mut case, forms| {
            let cases = match builtin {
                Builtin::Min | Builtin::Max => this.extreme(&forms, builtin == Builtin::Max, case)?,
                Builtin::Abs => this.extreme(&[forms[0].clone(), -&forms[0]], true, case)?,
                Builtin::Floor | Builtin::Ceil => {
                    let dividend = if builtin == Builtin::Ceil {
                        (&forms[0] + &forms[1]).plus(-1)
                    } else {
                        forms[0].clone()
                    };
                    let whole = divide(&dividend, forms[1].as_constant()?, &mut case)?;
                    vec![(case, whole)]
                }
                Builtin::Isqrt if is_moving(&forms[0], &case) && case.space.implies(&forms[0]) => {
                    let root = this.doubt(&mut case, Step::Root(forms[0].clone()));
                    vec![(case, root)]
                }
                _ => {
                    let at = |node| Expr { node, span: span.clone() };
                    let call =
                        Node::Builtin(builtin, (0..forms.len()).map(|slot| at(Node::Local(slot))).collect());
                    return Some(this.set_aside(
                        at(call),
                        case,
                        forms.into_iter().map(Symbol::Number).collect(),
                    ));
                }
            };
            Some(mapped(cases, Symbol::Number))
        })
    }

    pub(super) fn index(
        &mut self,
        row: &Expr,
        index: &Expr,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<Symbol>> {
        let cases = self.eval(row, case, locals)?;
        self.then(cases, |this, case, row| {
            let row = Some(row).filter(|row| !matches!(row, Symbol::Known(Value::Set(_))))?;
            let items = items_of(row, this.fuel.min(MOST_VISITED))?;
            let cases = this.number(index, case, locals)?;
            this.then(cases, |this, case, index| {
                this.fuel = this.fuel.checked_sub(items.len())?;
                let is_inside = case.space.implies(&index)
                    && case.space.implies(&index.plus(-(items.len() as i64)).complement());
                let at = |(place, item): (i64, &Symbol)| {
                    Some((case.clone().and_all(&[index.plus(-place), (-&index).plus(place)])?, item.clone()))
                };
                is_inside.then(|| (0..).zip(&items).filter_map(at).collect())
            })
        })
    }

    pub(super) fn extreme(&mut self, forms: &[Linear], greatest: bool, case: Case) -> Option<Cases<Linear>> {
        forms[1..].iter().try_fold(vec![(case, forms[0].clone())], |cases, other| {
            self.then(cases, |_, case, best| {
                let choose = |at_least| if at_least == greatest { best.clone() } else { other.clone() };
                Some(mapped(case.split(&(&best - other)), choose))
            })
        })
    }

    /// `left < b <= c`, which stops at the first link that fails.
    pub(super) fn chain(
        &mut self,
        left: Symbol,
        links: &[(Relation, Expr)],
        mut case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<bool>> {
        let Some(((relation, right), rest)) = links.split_first() else { return Some(vec![(case, true)]) };
        if matches!(relation, Relation::In | Relation::NotIn) {
            let item = self.form(left, &mut case).filter(|_| rest.is_empty())?;
            let cases = self.contains(right, &item, case, locals)?;
            return Some(mapped(cases, |inside| inside == (*relation == Relation::In)));
        }
        let cases = self.eval(right, case, locals)?;
        self.then(cases, |this, case, right| {
            let cases = this.relate(*relation, left.clone(), right.clone(), case)?;
            this.then(cases, |this, case, holds| {
                if holds { this.chain(right.clone(), rest, case, locals) } else { Some(vec![(case, false)]) }
            })
        })
    }

    /// Whether a product is 0, which is linear even where the product is not.
    pub(super) fn has_zero_factor(
        &mut self,
        product: &Expr,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<bool>> {
        let Node::Arithmetic(Operator::Multiply, left, right) = &product.node else {
            let cases = self.number(product, case, locals)?;
            return self.then(cases, |this, case, form| this.all_hold([-&form, form], case));
        };
        let cases = self
            .in_turn([left, right], case, |this, factor, case| this.has_zero_factor(factor, case, locals))?;
        Some(mapped(cases, |zeros| zeros.contains(&true)))
    }

    fn relate(
        &mut self,
        relation: Relation,
        left: Symbol,
        right: Symbol,
        mut case: Case,
    ) -> Option<Cases<bool>> {
        let is_equation = matches!(relation, Relation::Equal | Relation::NotEqual);
        let pairs = match (left, right) {
            (Symbol::Tuple(left), Symbol::Tuple(right)) if is_equation && left.len() == right.len() => {
                left.into_iter().zip(right).collect()
            }
            pair => vec![pair],
        };
        let excess = |(left, right)| Some(&self.form(left, &mut case)? - &self.form(right, &mut case)?);
        let excesses: Vec<_> = pairs.into_iter().map(excess).collect::<Option<_>>()?;
        let forms = excesses.into_iter().flat_map(|excess| match relation {
            Relation::AtLeast => vec![excess],
            Relation::Greater => vec![excess.plus(-1)],
            Relation::AtMost => vec![-&excess],
            Relation::Less => vec![excess.complement()],
            _ => vec![-&excess, excess],
        });
        Some(mapped(self.all_hold(forms, case)?, |holds| holds != (relation == Relation::NotEqual)))
    }

    fn all_hold(&mut self, forms: impl IntoIterator<Item = Linear>, case: Case) -> Option<Cases<bool>> {
        forms.into_iter().try_fold(vec![(case, true)], |cases, form| {
            self.then(cases, |_, case, holds| {
                Some(if holds { case.split(&form) } else { vec![(case, false)] })
            })
        })
    }

    pub(super) fn contains(
        &mut self,
        items: &Expr,
        item: &Linear,
        case: Case,
        locals: &[Symbol],
    ) -> Option<Cases<bool>> {
        if let Node::Range(low, Some(high)) = &items.node {
            let cases = self.numbers([&**low, &**high], case, locals)?;
            return self
                .then(cases, |this, case, ends| this.all_hold([item - &ends[0], &ends[1] - item], case));
        }
        let cases = self.listed(items, case, locals)?;
        self.then(cases, |this, case, members| {
            let members = members.iter().map(|member| member.value(&|_| None)?.int().ok().cloned());
            let members = members.collect::<Option<Vec<_>>>()?.into_iter().sorted_unstable().dedup();
            // Each member begins a stretch that is inside, and its successor one that is outside.
            let edges = members.flat_map(|member| [(member.clone(), true), (&member + &Int::ONE, false)]);
            let (mut stretches, mut from, mut inside) = (Vec::new(), None, false);
            for (edge, next) in edges {
                let past = item - &Linear::of(edge);
                stretches.push((
                    from.replace(past.clone()).into_iter().chain([past.complement()]).collect_vec(),
                    inside,
                ));
                inside = next;
            }
            stretches.push((from.into_iter().collect(), false));
            this.fuel = this.fuel.checked_sub(stretches.len())?;
            Some(
                stretches
                    .iter()
                    .filter_map(|(forms, inside)| Some((case.clone().and_all(forms)?, *inside)))
                    .collect(),
            )
        })
    }
}

fn is_moving(form: &Linear, case: &Case) -> bool {
    form.vars().any(|var| super::follows_fields(var, &case.steps))
}

/// The quotient, rounded down.
fn divide(dividend: &Linear, divisor: &Int, case: &mut Case) -> Option<Linear> {
    if *divisor < Int::ONE {
        return None;
    }
    if dividend.content().gcd(divisor) == *divisor {
        return Some(dividend.divided(divisor));
    }
    let whole =
        is_moving(dividend, case).then(|| case.take(Step::Quotient(dividend.clone(), divisor.clone())))?;
    let remainder = dividend - &(&whole * divisor);
    case.space =
        case.space.clone().and(&remainder).and(&(&remainder - &Linear::of(divisor.clone())).complement());
    Some(whole)
}
