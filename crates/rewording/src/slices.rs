//! Slices for the lists that a move copies item by item, since a game whose moves keep slices has an engine of its own.

use bouton_rules::{Builtin, Clause, Expr, FieldKind, Node, Operator, Pattern, Relation, limits};

use super::algebra::{constant, link, reads, same};
use super::scope::{Scope, Sort};
use super::templates::slot_of;
use super::{IS_THOROUGH, Rewording};

impl Rewording {
    /// Rewords the copies in a target.
    pub fn slices(&mut self, target: &mut Expr, scope: &Scope) {
        if let Some(slice) = self.copied(target, scope) {
            (*target, self.is_changed) = (slice, true);
        } else if !matches!(target.node, Node::Comprehension(..)) {
            limits::with_stack(|| {
                target.children_mut().into_iter().for_each(|child| self.slices(child, scope))
            });
        }
    }

    /// `[row[j] for j in 1..len(row) - 1]`, or all of the row `if j != i`.
    fn copied(&mut self, copy: &Expr, scope: &Scope) -> Option<Expr> {
        let (true, Node::Comprehension(item, clauses)) = (IS_THOROUGH, &copy.node) else { return None };
        let (Node::Index(row, place), [Clause::For(Pattern::Name(j), indexes), tests @ ..]) =
            (&item.node, &clauses[..])
        else {
            return None;
        };
        let (Node::Field(field), Node::Range(low, Some(high))) = (&row.node, &indexes.node) else {
            return None;
        };
        let Node::Arithmetic(Operator::Subtract, length, gap) = &high.node else { return None };
        let is_list = matches!(scope.rules.fields[*field].kind, FieldKind::List | FieldKind::IntList);
        let is_length = matches!(&length.node, Node::Builtin(Builtin::Len, of) if same(&of[0], row));
        (is_list && is_length && slot_of(&place.offset) == Some(*j)).then_some(())?;
        match (constant(low)?, constant(gap)?, tests) {
            (0.., 1.., []) => {
                Some(self.write("row[low:high + 1]", &[("row", row), ("low", low), ("high", high)]))
            }
            (0, 1, [Clause::If(test)]) => {
                let (a, Relation::NotEqual, b) = link(test)? else { return None };
                let (_, i) =
                    [(a, b), (b, a)].into_iter().find(|(a, i)| slot_of(a) == Some(*j) && !reads(i, *j))?;
                scope
                    .is_safe(i, Sort::Number)
                    .then(|| self.write("row[:i] + row[i + 1:]", &[("row", row), ("i", i)]))
            }
            _ => None,
        }
    }
}
