//! Rewords loops that try far more than they keep, such as `for k in 1..n if n % k == 0`.
//!
//! The new clauses allow the same choices in the same order, and raise an error wherever the old ones do. So a turn
//! of a loop is left out only if it fails a condition, and nothing on the way to that condition can raise an error.
//! Only the language's limits on size may be met later than before. Theorems are about the rules as written, and
//! never see these.
//!
//! [`without_repeats`], [`with_a_list`], [`with_lookups`], [`on_masks`], [`on_mirrors`] and [`on_naturals`] keep only the values of positions,
//! and so serve only engines.
//!
//! ```
//! use bouton_budget::Budget;
//! use bouton_rules::{Evaluator, Rules, Settings, State};
//!
//! let (text, budget) = ("position n\nmove for k in 1..n if n % k == 0 -> n - k", Budget::new());
//! let rules = Rules::parse("divisors", text, &Settings::default(), &budget)?;
//! let quicker = bouton_rewording::reworded(&rules).expect("the loop can be solved");
//! let moves = Evaluator::new(&quicker.rules, &budget).moves(&State::new(10_i64.pow(15).into()))?;
//! assert_eq!(moves.len(), 256);
//! # Ok::<(), bouton_rules::Error>(())
//! ```

mod algebra;
mod ascending;
mod combinations;
mod filters;
mod index;
mod lookups;
mod masks;
mod mirrors;
mod naturals;
mod properties;
mod quotients;
mod scope;
mod sets;
mod signs;
mod slices;
mod templates;

use std::sync::Arc;

use bouton_rules::{
    Body, Builtin, Clause, Expr, FieldKind, Fold, MoveLine, Node, Pattern, Rules, Slot, Span, limits,
};
pub use lookups::with_lookups;
pub use masks::on_masks;
pub use mirrors::on_mirrors;
pub use naturals::on_naturals;
pub use quotients::without_repeats;
use scope::{Scope, Sort};
pub use sets::with_a_list;

/// Longer lists of clauses, and larger rules, are left alone: the work has no budget, and grows with a square.
const MOST_CLAUSES: usize = 24;
const MOST_NODES: usize = 4096;
/// Whether the rarer rewordings are made. Each would add to what a browser must download.
const IS_THOROUGH: bool = !cfg!(target_arch = "wasm32");

/// Rules with the same positions, and the same moves line by line, that are quicker to play by.
pub struct Reworded {
    pub rules: Arc<Rules>,
    /// Collections have become ranges, fields natural or tests simpler, so a shape may show that did not before.
    pub is_plainer: bool,
}

pub fn reworded(rules: &Rules) -> Option<Reworded> {
    let changes = Changes::to(rules)?;
    let (mut copy, is_plainer) = (rules.clone(), changes.is_plainer);
    changes.apply(&mut copy);
    Some(Reworded { rules: Arc::new(copy), is_plainer })
}

fn are_small<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
    exprs.into_iter().flat_map(Expr::descendants).nth(MOST_NODES).is_none()
}

/// [`reworded`], in place and for an engine that lists no moves: a line may become several.
pub fn reword(rules: &mut Rules) {
    let split = |line: &MoveLine| combinations::by_size(line, rules).unwrap_or_else(|| vec![line.clone()]);
    rules.moves = rules.moves.iter().flat_map(split).collect();
    if let Some(changes) = Changes::to(rules) {
        changes.apply(rules);
    }
}

/// Rewords items that stand for those of a fold, and whose names lie before the slot `fresh`.
pub fn reword_fold(items: &mut Expr, fold: &Fold, fresh: Slot, rules: &Rules) {
    let (mut rewording, mut scope) = (Rewording::new(fresh, &items.span), Scope::new(rules));
    for slot in fold.items.free_slots() {
        scope.learn(&Clause::With(
            Pattern::Name(slot),
            rewording.node(Node::Const(fold.locals[slot].clone())),
        ));
    }
    if are_small([fold.items]) {
        rewording.expr(items, &scope);
    }
}

/// What is new in each part of the rules.
struct Changes {
    moves: Vec<Option<MoveLine>>,
    functions: Vec<Option<Body>>,
    naturals: Vec<usize>,
    is_plainer: bool,
}

impl Changes {
    fn to(rules: &Rules) -> Option<Self> {
        let lines =
            rules.moves.iter().flat_map(|line| line.clauses.iter().map(Clause::expr).chain([&line.target]));
        let bodies = rules.functions.iter().map(|function| &function.body).chain(&rules.condition);
        (rules.pick.is_none() && are_small(lines.chain(bodies.map(|body| &body.expr)))).then_some(())?;
        let naturals = signs::naturals(rules);
        let mut is_plainer = !naturals.is_empty();
        let moves: Vec<_> =
            rules.moves.iter().map(|line| Rewording::line(line, rules, &mut is_plainer)).collect();
        let functions: Vec<_> = rules
            .functions
            .iter()
            .map(|function| Rewording::body(&function.body, rules, &mut is_plainer))
            .collect();
        (moves.iter().any(Option::is_some) || functions.iter().any(Option::is_some) || !naturals.is_empty())
            .then_some(Self { moves, functions, naturals, is_plainer })
    }

    fn apply(self, rules: &mut Rules) {
        for (line, new) in rules.moves.iter_mut().zip(self.moves) {
            new.into_iter().for_each(|new| *line = new);
        }
        for (function, new) in rules.functions.iter_mut().zip(self.functions) {
            new.into_iter().for_each(|new| function.body = new);
        }
        self.naturals.into_iter().for_each(|field| rules.fields[field].kind = FieldKind::Natural);
    }
}

/// The work on one line or function.
struct Rewording {
    /// The first slot that is not in use.
    fresh: Slot,
    /// The place that new expressions are given.
    span: Span,
    is_changed: bool,
    is_plainer: bool,
    /// The clauses are those of an `any` or an `all` of safe items, whose order and repeats do not matter.
    is_search: bool,
}

impl Rewording {
    fn new(fresh: Slot, span: &Span) -> Self {
        Self { fresh, span: span.clone(), is_changed: false, is_plainer: false, is_search: false }
    }

    fn line(line: &MoveLine, rules: &Rules, is_plainer: &mut bool) -> Option<MoveLine> {
        let mut line = sets::with_listed_subsets(line, rules).unwrap_or_else(|| line.clone());
        let mut this = Self::new(line.locals.len(), &line.span);
        let mut scope = Scope::new(rules);
        line.clauses.iter().take(MOST_CLAUSES).for_each(|clause| _ = scope.learn(clause));
        this.slices(&mut line.target, &scope);
        let legal = this.signs_of(&line.target, rules);
        line.clauses = this.clauses(&line.clauses, &legal, Scope::new(rules));
        line.locals.resize(this.fresh, "_".into());
        *is_plainer |= this.is_plainer;
        this.is_changed.then_some(line)
    }

    fn body(body: &Body, rules: &Rules, is_plainer: &mut bool) -> Option<Body> {
        let (mut this, mut body) = (Self::new(body.locals.len(), &body.expr.span), body.clone());
        this.expr(&mut body.expr, &Scope::new(rules));
        body.locals.resize(this.fresh, "_".into());
        *is_plainer |= this.is_plainer;
        this.is_changed.then_some(body)
    }

    /// Rewords the comprehensions in an expression.
    fn expr(&mut self, expr: &mut Expr, scope: &Scope) {
        limits::with_stack(|| match &mut expr.node {
            Node::Builtin(fold @ (Builtin::Any | Builtin::All | Builtin::Count), items) => {
                self.items(&mut items[0], Some(*fold), scope)
            }
            _ => self.items(expr, None, scope),
        });
    }

    /// As [`Self::expr`]. Under a fold of truth values, the choices whose items change nothing may be left out.
    fn items(&mut self, expr: &mut Expr, fold: Option<Builtin>, scope: &Scope) {
        let Node::Comprehension(item, clauses) = &mut expr.node else {
            return expr.children_mut().into_iter().for_each(|child| self.expr(child, scope));
        };
        let mut inner = scope.clone();
        clauses.iter().take(MOST_CLAUSES).for_each(|clause| _ = inner.learn(clause));
        let matters = match fold {
            Some(Builtin::All) => algebra::failure(item),
            fold => fold.map(|_| Expr::clone(item)),
        };
        let after = matters.map_or(Vec::new(), |condition| Clause::If(condition).conjuncts());
        let is_search = fold.is_some_and(|fold| fold != Builtin::Count) && inner.is_safe(item, Sort::Truth);
        let outer = std::mem::replace(&mut self.is_search, is_search);
        self.expr(item, &inner);
        *clauses = self.clauses(clauses, &after, scope.clone());
        self.is_search = outer;
    }

    /// A choice that fails one of the clauses `after` these is of no use, and may be left out too.
    fn clauses(&mut self, clauses: &[Clause], after: &[Clause], scope: Scope) -> Vec<Clause> {
        let split: Vec<_> = clauses.iter().flat_map(Clause::conjuncts).collect();
        if split.len() > MOST_CLAUSES {
            return clauses.to_vec();
        }
        let was_changed = std::mem::take(&mut self.is_changed);
        let new = self.inside_out(split, after, scope);
        let chosen = if self.is_changed { new } else { clauses.to_vec() };
        self.is_changed |= was_changed;
        chosen
    }

    /// Inner loops come first, since what is left of one may be a condition on the loop around it.
    fn inside_out(&mut self, mut clauses: Vec<Clause>, after: &[Clause], scope: Scope) -> Vec<Clause> {
        let Some((first, rest)) = clauses.split_first() else { return clauses };
        let unfolded = self.unfolded(first, rest, &scope);
        self.is_plainer |= unfolded.is_some();
        if let Some(unfolded) = unfolded.or_else(|| self.incident(first, rest, &scope)) {
            self.is_changed = true;
            clauses.splice(..1, unfolded);
            return limits::with_stack(|| self.inside_out(clauses, after, scope));
        }
        if let Some(place) = filters::invariant(&clauses, &scope) {
            self.is_changed = true;
            clauses[..=place].rotate_right(1);
        }
        let (mut first, mut inner) = (clauses.remove(0), scope.clone());
        self.expr(first.expr_mut(), &scope);
        inner.learn(&first);
        let mut rest = limits::with_stack(|| self.inside_out(clauses, after, inner));
        let listed = self.ascending(&first, rest.iter().chain(after).collect(), &scope);
        let solved = listed.or_else(|| self.solved(&first, &mut rest, after, scope));
        self.is_changed |= solved.is_some();
        [solved.unwrap_or_else(|| vec![first]), rest].concat()
    }
}
