//! Indexes a constant list of edges by the end that a condition fixes, so that a vertex reads only its own edges.

use bouton_budget::Budget;
use bouton_rules::{Clause, Connective, Evaluator, Expr, Node, Pattern, Relation, Slot, Value};
use bouton_solve::Effort;
use itertools::Itertools;

use super::Rewording;
use super::algebra::{link, reads, same};
use super::scope::{Scope, Sort};
use super::templates::slot_of;

/// A list of at most so many edges is as quick as it stands.
const FEW: usize = 16;

/// The value of an expression that is constant and quick to work out.
pub fn fixed(expr: &Expr, scope: &Scope) -> Option<Value> {
    expr.is_constant(scope.rules).then_some(())?;
    Evaluator::new(scope.rules, &Budget::new().with_time(Effort::QUICK)).value(expr, &[], None).ok()
}

/// The value of a param or a `let`, if that is a long collection of rows of numbers, all of one kind and length.
fn edges(expr: &Expr, scope: &Scope) -> Option<Vec<(Value, Vec<i64>)>> {
    let value = matches!(expr.node, Node::Param(_) | Node::Call(..)).then(|| fixed(expr, scope))??;
    let items = value.items().ok().filter(|items| items.len() > FEW)?;
    let length = items[0].items().ok()?.len();
    let edge = |item: &Value| {
        let ends = item.items().ok().filter(|ends| ends.len() == length && item.same_kind(&items[0]))?;
        Some((item.clone(), ends.iter().map(Value::to_i64).collect::<Option<_>>()?))
    };
    items.iter().map(edge).collect()
}

impl Rewording {
    /// `for (a, b) in edges if a == v`, or `if v == a or v == b`, or `for edge in edges if v in edge`.
    pub fn incident(&mut self, head: &Clause, rest: &[Clause], scope: &Scope) -> Option<Vec<Clause>> {
        let (Clause::For(pattern, items), [Clause::If(_), ..]) = (head, rest) else { return None };
        let (edges, mut scope) = (edges(items, scope)?, scope.clone());
        let ends = edges[0].1.iter().take(FEW).map(|_| self.new_name()).collect_vec();
        ends.iter().for_each(|end| scope.note_number(end));
        // The items of a set have no index.
        let is_row = ends.len() == edges[0].1.len()
            && !matches!((pattern, &edges[0].0), (Pattern::Name(_), Value::Set(_)));
        (is_row && scope.learn(&Clause::With(pattern.clone(), self.node(Node::List(ends.clone())))))
            .then_some(())?;
        let place = |expr: &Expr| ends.iter().position(|end| same(end, expr));
        let fixed = |condition: &Expr| {
            let mut pairs = Vec::new();
            for alternative in condition.operands(Connective::Or) {
                match link(alternative)? {
                    (a, Relation::Equal, b) if place(a).is_some() => pairs.push((place(a)?, b.clone())),
                    (a, Relation::Equal, b) => pairs.push((place(b)?, a.clone())),
                    (a, Relation::In, row) => {
                        self.members(row)?
                            .iter()
                            .try_for_each(|b| place(b).map(|place| pairs.push((place, a.clone()))))?;
                    }
                    _ => return None,
                }
            }
            let (places, vertices): (Vec<usize>, Vec<Expr>) = pairs.into_iter().unzip();
            let vertex = one_of(vertices)
                .filter(|vertex| !vertex.descendants().any(|inner| place(inner).is_some()))?;
            Some((places, vertex))
        };
        let conditions = rest.iter().map_while(|clause| match clause {
            Clause::If(condition) => scope.safe(condition).filter(|(_, sort)| *sort == Sort::Truth),
            _ => None,
        });
        let (places, vertex) = conditions.filter_map(|(condition, _)| fixed(&condition)).next()?;
        scope.is_safe(&vertex, Sort::Number).then_some(())?;
        let entries = edges.iter().flat_map(|(edge, ends)| {
            places.iter().map(|&place| ends[place]).unique().map(|vertex| (vertex, edge.clone()))
        });
        Some(vec![Clause::For(pattern.clone(), self.looked_up(&vertex, entries.collect())?)])
    }

    /// `for u in 0..n if (v, u) in edges`, perhaps with `or (u, v) in edges`. The condition is left true.
    pub fn adjacent(&mut self, counter: Slot, clause: &mut Clause, scope: &Scope) -> Option<Expr> {
        let Clause::If(condition) = clause else { return None };
        let (mut vertices, mut entries) = (Vec::new(), Vec::new());
        for alternative in condition.operands(Connective::Or) {
            let (Expr { node: Node::Tuple(pair), .. }, Relation::In, items) = link(alternative)? else {
                return None;
            };
            let far =
                pair.iter().position(|end| slot_of(end) == Some(counter)).filter(|_| pair.len() == 2)?;
            let vertex = scope
                .safe(&pair[1 - far])
                .filter(|(vertex, sort)| *sort == Sort::Number && !reads(vertex, counter))?;
            let edges = edges(items, scope)
                .filter(|edges| matches!(&edges[0].0, Value::Tuple(ends) if ends.len() == 2))?;
            entries.extend(edges.iter().map(|(_, ends)| (ends[1 - far], ends[far])));
            vertices.push(vertex.0);
        }
        let entries = entries.into_iter().sorted_unstable().dedup().map(|(near, far)| (near, far.into()));
        let neighbours = self.looked_up(&one_of(vertices)?, entries.collect())?;
        *condition = self.write("true", &[]);
        Some(neighbours)
    }

    /// The list of the values that a vertex has among the entries, in their order. `None` if the vertices are sparse.
    fn looked_up(&mut self, vertex: &Expr, entries: Vec<(i64, Value)>) -> Option<Expr> {
        let (low, high) = entries.iter().map(|entry| entry.0).minmax().into_option()?;
        let span = usize::try_from(high.checked_sub(low)?)
            .ok()
            .filter(|&span| span <= 1024.max(8 * entries.len()))?;
        let mut lists = vec![Vec::new(); span + 1];
        entries.into_iter().for_each(|(vertex, value)| lists[(vertex - low) as usize].push(value));
        let index = self.node(Node::Const(Value::list(lists.into_iter().map(Value::list))));
        let [low, high] = [low, high].map(|end| self.number(end));
        let names = [("vertex", vertex), ("index", &index), ("low", &low), ("high", &high)];
        Some(self.write("if low <= vertex <= high then index[vertex - low] else []", &names))
    }
}

/// The expression that they all are.
fn one_of(mut exprs: Vec<Expr>) -> Option<Expr> {
    exprs.pop().filter(|last| exprs.iter().all(|other| same(other, last)))
}
