//! Ascending lists for sets of a fixed size: coins that slide on a strip, and the subsets that a loop runs through.

use bouton_rules::{
    Body, Builtin, Clause, Connective, Expr, FieldKind, LabelPiece, MoveLine, Node, Operator, Pattern,
    Relation, Rules, limits,
};
use itertools::Itertools;

use super::algebra::links;
use super::combinations::MOST_ITEMS;
use super::scope::Scope;
use super::templates::slot_of;
use super::{IS_THOROUGH, Rewording};

/// The same game with a list for its one set. A move to a place that is taken is an error there.
pub fn with_a_list(rules: &Rules) -> Option<Rules> {
    let set = rules.fields.iter().positions(|field| !field.kind.is_number()).exactly_one().ok()?;
    (IS_THOROUGH && rules.fields[set].kind == FieldKind::Set && !rules.unordered).then_some(())?;
    let (mut rules, count, list) = (rules.clone(), rules.fields.len(), Listed(Node::Field(set)));
    for line in &mut rules.moves {
        let mut this = Rewording::new(line.locals.len(), &line.span);
        list.in_line(line);
        let target = match &mut line.target.node {
            Node::Tuple(fields) if count > 1 => fields.get_mut(set)?,
            _ => &mut line.target,
        };
        let ([from, to], row) = (slide(target, &list)?, this.node(Node::Field(set)));
        let takes = |clause: &Clause| matches!(clause, Clause::For(Pattern::Name(name), items) if Some(*name) == slot_of(&from) && list.is(items));
        let (place, index, free) = (line.clauses.iter().position(takes)?, this.new_name(), this.new_name());
        let names = [("row", &row), ("from", &from), ("to", &to), ("i", &index), ("free", &free)];
        line.clauses
            .splice(place..=place, this.write_clauses("for i in 0..len(row) - 1 with from = row[i]", &names));
        line.clauses.extend(this.write_clauses("with free = to if free not in row or 1 // 0 == 0", &names));
        *target = this.write("sorted(updated(row, i, free))", &names);
        line.locals.resize(this.fresh, "_".into());
    }
    let bodies = rules.functions.iter_mut().map(|function| &mut function.body).chain(&mut rules.condition);
    let bodies = bodies.chain(rules.endings.iter_mut().map(|reach| &mut reach.condition));
    bodies.for_each(|body| list.in_expr(&mut body.expr));

    let (own, mut locals) =
        rules.condition.take().map_or((None, Vec::new()), |own| (Some(own.expr), own.locals));
    let mut this = Rewording::new(locals.len(), &rules.span);
    let (row, own) = (this.node(Node::Field(set)), own.unwrap_or_else(|| this.write("true", &[])));
    let expr = this
        .write("all(row[i] < row[i + 1] for i in 0..len(row) - 2) and own", &[("row", &row), ("own", &own)]);
    locals.resize(this.fresh, "_".into());
    (rules.fields[set].kind, rules.condition) = (FieldKind::List, Some(Body { expr, locals }));
    Some(rules)
}

/// The line with lists for the subsets whose sum is given, so that this equation can be solved.
pub fn with_listed_subsets(line: &MoveLine, rules: &Rules) -> Option<MoveLine> {
    let mut scope = IS_THOROUGH.then(|| Scope::new(rules))?;
    let (place, name, size) = line.clauses.iter().tuple_windows().enumerate().find_map(|(place, clauses)| {
        let (Clause::For(Pattern::Name(name), Expr { node: Node::Builtin(Builtin::Subsets, both), .. }), Clause::If(test)) = clauses
        else {
            scope.learn(clauses.0);
            return None;
        };
        let is_sum = |side: &Expr| matches!(&side.node, Node::Builtin(Builtin::Sum, of) if slot_of(&of[0]) == Some(*name));
        let mut links = test.operands(Connective::And).into_iter().flat_map(links);
        links.find(|&(a, relation, b)| relation == Relation::Equal && (is_sum(a) || is_sum(b)))?;
        Some((place, *name, scope.constant(both.get(1)?).filter(|size| (1..=MOST_ITEMS).contains(size))?))
    })?;
    let (mut this, mut line) = (Rewording::new(line.locals.len(), &line.span), line.clone());
    Listed(Node::Local(name)).in_line(&mut line);
    let members = (0..size).map(|_| this.new_name()).collect_vec();
    let pattern = Pattern::Tuple(members.iter().filter_map(slot_of).map(Pattern::Name).collect());
    let head = Clause::For(pattern, line.clauses[place].expr().clone());
    line.clauses
        .splice(place..=place, [head, Clause::With(Pattern::Name(name), this.node(Node::List(members)))]);
    line.locals.resize(this.fresh, "_".into());
    Some(line)
}

/// The member that goes and the one that comes, in `set(list) - {a} + {b}` or `set(list) + {b} - {a}`.
fn slide(target: &Expr, list: &Listed) -> Option<[Expr; 2]> {
    let Node::Arithmetic(last, inner, second) = &target.node else { return None };
    let Node::Arithmetic(first, all, one) = &inner.node else { return None };
    let only = |members: &Expr| match &members.node {
        Node::Set(members) if members.len() == 1 && !matches!(members[0].node, Node::Range(..)) => {
            Some(members[0].clone())
        }
        _ => None,
    };
    match (matches!(&all.node, Node::Builtin(Builtin::Set, of) if list.is(&of[0])), first, last) {
        (true, Operator::Subtract, Operator::Add) => Some([only(one)?, only(second)?]),
        (true, Operator::Add, Operator::Subtract) => Some([only(second)?, only(one)?]),
        _ => None,
    }
}

/// A field or a name that holds the ascending list of a set. It is made a set again wherever more than its items could matter.
struct Listed(Node);

impl Listed {
    fn is(&self, expr: &Expr) -> bool {
        matches!((&self.0, &expr.node), (Node::Field(a), Node::Field(b)) | (Node::Local(a), Node::Local(b)) if a == b)
    }

    fn in_line(&self, line: &mut MoveLine) {
        self.in_clauses(&mut line.clauses);
        let shown = line.label.iter_mut().flatten().filter_map(|piece| match piece {
            LabelPiece::Value(expr) => Some(expr),
            LabelPiece::Text(_) => None,
        });
        shown
            .chain([&mut line.target])
            .chain(&mut line.points)
            .chain(&mut line.again)
            .for_each(|expr| self.in_expr(expr));
    }

    fn in_clauses(&self, clauses: &mut [Clause]) {
        let others =
            clauses.iter_mut().filter(|clause| !matches!(clause, Clause::For(_, items) if self.is(items)));
        others.for_each(|clause| self.in_expr(clause.expr_mut()));
    }

    fn in_expr(&self, expr: &mut Expr) {
        if self.is(expr) {
            return expr.node = Node::Builtin(Builtin::Set, vec![expr.clone()]);
        }
        limits::with_stack(|| match &mut expr.node {
            Node::Builtin(fold, items) if fold.is_fold() && items.len() == 1 && self.is(&items[0]) => {}
            Node::Compare(item, links) if matches!(&links[..], [(Relation::In | Relation::NotIn, items)] if self.is(items)) => {
                self.in_expr(item)
            }
            Node::Comprehension(item, clauses) => {
                self.in_clauses(clauses);
                self.in_expr(item)
            }
            _ => expr.children_mut().into_iter().for_each(|child| self.in_expr(child)),
        })
    }
}
