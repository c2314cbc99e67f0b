//! Lends the methods for sets to games that keep a board in the binary digits of a number.
//!
//! A *mask* is a field that the rules only take apart bit by bit. It becomes the set of the places of its ones. A sum
//! of masks that would carry, a difference that would borrow and a negative operand are errors in the new rules.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Body, Builtin, Clause, Expr, FieldKind, Int, MoveLine, Node, Operator, Pattern, Relation, Result, Rules,
    Slot, State, Value, limits,
};
use bouton_solve::{Effort, Engine, Measure, Reply};

use crate::algebra::constant;
use crate::templates::slot_of;
use crate::{IS_THOROUGH, MOST_NODES, Rewording};

/// Every choice of masks among the fields is tried, so they must be few.
const MOST_FIELDS: usize = 5;
/// Where moves only clear ones, a position with at most so many is solved sooner than the rules on sets are compiled.
const FEW_ONES: usize = 14;

/// An engine for rules with masks. `make` is given the rules on sets, and must decline where a rule can fail.
pub fn on_masks(rules: &Rules, make: fn(&Arc<Rules>) -> Option<Box<dyn Engine>>) -> Option<Box<dyn Engine>> {
    let count = rules.fields.len();
    let is_plain = rules.fields.iter().all(|field| field.kind == FieldKind::Natural) && !rules.unordered;
    (IS_THOROUGH && is_plain && count <= MOST_FIELDS).then_some(())?;
    let lines =
        rules.moves.iter().flat_map(|line| line.clauses.iter().map(Clause::expr).chain([&line.target]));
    let exprs = lines.chain(rules.functions.iter().map(|function| &function.body.expr));
    exprs.flat_map(Expr::descendants).take(MOST_NODES).find(|expr| is_bitwise(expr))?;
    // A choice comes before those that add to it, so no other field is made a mask needlessly.
    let Translation { rules, masks, may_grow, .. } =
        (1..1 << count).find_map(|masks| Translation::of(rules, masks))?;
    Some(Box::new(Masks { masks, may_grow, engine: Some(make(&Arc::new(rules))?), method: String::new() }))
}

fn is_bitwise(expr: &Expr) -> bool {
    match &expr.node {
        Node::Builtin(Builtin::BitAnd | Builtin::BitOr, _) | Node::Arithmetic(Operator::Xor, ..) => true,
        Node::Arithmetic(Operator::Quotient, _, by) => is_power_of_two(by) && constant(by).is_none(),
        _ => false,
    }
}

fn is_power_of_two(expr: &Expr) -> bool {
    let base = if let Node::Arithmetic(Operator::Power, base, _) = &expr.node { base } else { expr };
    constant(base).is_some_and(|base| base > 0 && base.count_ones() == 1)
}

struct Translation {
    rules: Rules,
    /// A bit for each field.
    masks: u32,
    /// The work on the present line or function, and its names that hold masks.
    rewording: Rewording,
    names: Vec<Slot>,
    /// Its names that run through ranges.
    counters: Vec<Slot>,
    nodes: usize,
    has_bitwise: bool,
    /// Some operation may add ones to a mask.
    may_grow: bool,
}

impl Translation {
    fn of(written: &Rules, masks: u32) -> Option<Self> {
        let (rules, rewording) = (written.clone(), Rewording::new(0, &written.span));
        let mut this = Self {
            rules,
            masks,
            rewording,
            names: Vec::new(),
            counters: Vec::new(),
            nodes: 0,
            has_bitwise: false,
            may_grow: false,
        };
        let (mut moves, mut endings, mut condition) =
            (written.moves.clone(), written.endings.clone(), written.condition.clone());
        moves.iter_mut().try_for_each(|line| this.line(line))?;
        for body in endings.iter_mut().map(|reach| &mut reach.condition).chain(&mut condition) {
            (!this.body(body, Vec::new())?).then_some(())?;
        }
        let rules = &mut this.rules;
        (rules.moves, rules.endings, rules.condition) = (moves, endings, condition);
        for (_, field) in rules.fields.iter_mut().enumerate().filter(|(field, _)| masks >> field & 1 == 1) {
            field.kind = FieldKind::Set;
        }
        this.has_bitwise.then_some(this)
    }

    fn line(&mut self, line: &mut MoveLine) -> Option<()> {
        (self.rewording.fresh, self.names, self.counters, line.label) =
            (line.locals.len(), Vec::new(), Vec::new(), None);
        self.clauses(&mut line.clauses)?;
        self.target(&mut line.target)?;
        line.points.iter_mut().chain(&mut line.again).try_for_each(|expr| self.plain(expr))?;
        line.locals.resize(self.rewording.fresh, "_".into());
        Some(())
    }

    /// Whether its value is a mask.
    fn body(&mut self, body: &mut Body, names: Vec<Slot>) -> Option<bool> {
        let outer = (
            self.rewording.fresh,
            std::mem::replace(&mut self.names, names),
            std::mem::take(&mut self.counters),
        );
        self.rewording.fresh = body.locals.len();
        let is_mask = self.expr(&mut body.expr);
        body.locals.resize(self.rewording.fresh, "_".into());
        (self.rewording.fresh, self.names, self.counters) = outer;
        is_mask
    }

    fn clauses(&mut self, clauses: &mut [Clause]) -> Option<()> {
        clauses.iter_mut().try_for_each(|clause| match clause {
            Clause::With(Pattern::Name(slot), value) => {
                self.expr(value).map(|is_mask| self.names.extend(is_mask.then_some(*slot)))
            }
            Clause::For(Pattern::Name(slot), range @ Expr { node: Node::Range(..), .. }) => {
                self.counters.push(*slot);
                self.plain(range)
            }
            _ => self.plain(clause.expr_mut()),
        })
    }

    fn target(&mut self, target: &mut Expr) -> Option<()> {
        let fields = match (&mut target.node, self.rules.fields.len()) {
            (Node::If(condition, yes, no), _) => {
                self.plain(condition)?;
                return limits::with_stack(|| self.target(yes).and_then(|()| self.target(no)));
            }
            (_, 1) => std::slice::from_mut(target),
            (Node::Tuple(fields), count) if fields.len() == count => fields,
            _ => return None,
        };
        for (field, value) in fields.iter_mut().enumerate() {
            match (self.expr(value)?, self.masks >> field & 1 == 1) {
                (true, false) => return None,
                (false, true) => *value = self.places(value),
                _ => {}
            }
        }
        Some(())
    }

    fn plain(&mut self, expr: &mut Expr) -> Option<()> {
        (!self.expr(expr)?).then_some(())
    }

    /// The places of the ones in a number that is not a mask.
    fn places(&mut self, number: &Expr) -> Expr {
        let template = "{i for ones in [reversed(digits(number, 2))], i in 0..len(ones) - 1 if ones[i] == 1}";
        self.rewording.write(template, &[("number", number)])
    }

    /// Whether its value is a mask, and so has become a set. `None` if it does anything else with one.
    fn expr(&mut self, expr: &mut Expr) -> Option<bool> {
        self.nodes = Some(self.nodes + 1).filter(|&nodes| nodes < MOST_NODES)?;
        match &mut expr.node {
            Node::Field(field) => return Some(self.masks >> *field & 1 == 1),
            Node::Local(slot) => return Some(self.names.contains(slot)),
            Node::Comprehension(item, clauses) => {
                return limits::with_stack(|| self.clauses(clauses).and_then(|()| self.plain(item)))
                    .map(|()| false);
            }
            _ => {}
        }
        let children = expr.children_mut().into_iter().map(|child| limits::with_stack(|| self.expr(child)));
        let are_masks: Vec<bool> = children.collect::<Option<_>>()?;
        let has_masks = are_masks.contains(&true);
        if let Node::Call(function, _) = &mut expr.node
            && (has_masks || self.rules.functions[*function].reads.fields)
        {
            // Each call gets a copy, since others may have masks for other arguments.
            let mut copy = Some(self.rules.functions[*function].clone()).filter(|copy| !copy.recursive)?;
            let is_mask =
                self.body(&mut copy.body, (0..copy.arity).filter(|&slot| are_masks[slot]).collect());
            *function = self.rules.functions.len();
            self.rules.functions.push(copy);
            return is_mask;
        } else if !has_masks {
            let is_field = |inner: &Expr| matches!(inner.node, Node::Field(_));
            return (!(is_bitwise(expr) && expr.children().into_iter().any(is_field))).then_some(false);
        }
        // A loop through all patterns of bits has far more turns than a board has moves.
        let is_counter = |operand: &Expr| slot_of(operand).is_some_and(|slot| self.counters.contains(&slot));
        (!expr.children().into_iter().any(is_counter)).then_some(())?;
        self.has_bitwise |= is_bitwise(expr);
        self.may_grow |= match expr.node {
            Node::Arithmetic(Operator::Subtract, ..) => !are_masks[0],
            Node::Arithmetic(Operator::Add | Operator::Xor | Operator::Multiply, ..)
            | Node::Builtin(Builtin::BitOr, _) => true,
            _ => false,
        };
        let (new, is_mask) = self.on_sets(expr, &are_masks)?;
        *expr = new;
        Some(is_mask)
    }

    /// An operation on masks as one on sets, and whether it gives a mask.
    fn on_sets(&mut self, expr: &Expr, are_masks: &[bool]) -> Option<(Expr, bool)> {
        use Operator::{Add, Multiply, Quotient, Remainder, Subtract, Xor};
        let operands = expr.children();
        let mut set = |place: usize| {
            if are_masks[place] { operands[place].clone() } else { self.places(operands[place]) }
        };
        let (template, is_mask) = match (&expr.node, are_masks) {
            (Node::If(condition, ..), [false, ..]) => {
                let node = Node::If(condition.clone(), set(1).into(), set(2).into());
                return Some((self.rewording.node(node), true));
            }
            (Node::Arithmetic(operator @ (Quotient | Remainder | Multiply), a, b), [true, false])
                if is_power_of_two(b) =>
            {
                let is_digit = *operator == Remainder && constant(b) == Some(2);
                let template = match operator {
                    _ if is_digit => "if 0 in a then 1 else 0",
                    Quotient => "{i - k for k in [valuation(b, 2)], i in a if i >= k}",
                    Remainder => "{i for k in [valuation(b, 2)], i in a if i < k}",
                    _ => "{i + k for k in [valuation(b, 2)], i in a}",
                };
                return Some((self.rewording.write(template, &[("a", a), ("b", b)]), !is_digit));
            }
            (Node::Arithmetic(Add, ..), _) => ("first(x + y for x in [a], y in [b] if x - y == x)", true),
            (Node::Arithmetic(Subtract, ..), _) => ("first(x - y for x in [a], y in [b] if y <= x)", true),
            (Node::Arithmetic(Xor, ..), _) => ("first(x - y + (y - x) for x in [a], y in [b])", true),
            (Node::Builtin(Builtin::BitAnd, _), _) => ("first(x - (x - b) for x in [a])", true),
            (Node::Builtin(Builtin::BitOr, _), _) => ("a + b", true),
            (Node::Compare(_, links), _) => match links[..] {
                [(Relation::Equal, _)] => ("a == b", false),
                [(Relation::NotEqual, _)] => ("a != b", false),
                [(Relation::Greater, ref zero)] if constant(zero) == Some(0) => ("a != b", false),
                _ => return None,
            },
            _ => return None,
        };
        let sets: Vec<Expr> = (0..operands.len()).map(set).collect();
        Some((
            sets.into_iter().reduce(|a, b| self.rewording.write(template, &[("a", &a), ("b", &b)]))?,
            is_mask,
        ))
    }
}

struct Masks {
    masks: u32,
    may_grow: bool,
    /// `None` once it has declined.
    engine: Option<Box<dyn Engine>>,
    method: String,
}

impl Engine for Masks {
    fn method(&self) -> String {
        format!("{}, with binary digits as the members of a set", self.method)
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        let field = |(field, value): (usize, &Value)| {
            let number = u128::try_from(value.int().ok()?.to_big()).ok()?;
            let places = (0..128_usize).filter(|place| number >> place & 1 == 1).map(Value::from);
            Some(if self.masks >> field & 1 == 1 { Value::set(places) } else { value.clone() })
        };
        let fields: Option<Vec<Value>> = state.position.fields().iter().enumerate().map(field).collect();
        let ones =
            |fields: &[Value]| fields.iter().flat_map(Value::items).map(|ones| ones.len()).sum::<usize>();
        let fields = fields.filter(|fields| self.may_grow || ones(fields) > FEW_ONES);
        let (Some(engine), Some(fields)) = (&mut self.engine, fields) else { return Ok(Reply::Declined) };
        let state = State { position: Value::from_fields(fields), turn: state.turn };
        let reply = engine.value(measure, &state, effort, budget)?;
        match reply {
            Reply::Declined => self.engine = None,
            _ => self.method = engine.method(),
        }
        Ok(reply)
    }
}
