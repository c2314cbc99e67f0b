//! Lends the methods for fields that fall towards 0 to games whose fields rise towards a bound.
//!
//! A field that rises is replaced by what it lacks of its bound. A move that lowers it is an error in the new rules,
//! so no bound below matters to play. So is a move past the bound, unless the `where` makes that illegal.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bouton_budget::Budget;
use bouton_rules::{
    Body, Builtin, Clause, Connective, Expr, FieldKind, Int, LabelPiece, Move, Node, Operator, Relation,
    Result, Rules, State, Value,
};
use bouton_solve::{Cells, Effort, Engine, Measure, MovesTo, Region, Reply, Table};
use itertools::Itertools;

use crate::algebra::{ascending, constant, link, links};
use crate::scope::Scope;
use crate::{IS_THOROUGH, Rewording, are_small};

/// With a lower bound, a game is solved as it stands sooner than its shape is found.
const LEAST_BOUND: i64 = 32;

/// An engine for rules in which some fields rise. `make` must decline where a rule can fail.
pub fn on_mirrors(
    rules: &Rules,
    make: fn(&Arc<Rules>) -> Option<Box<dyn Engine>>,
) -> Option<Box<dyn Engine>> {
    let are_numbers = rules.fields.iter().all(|field| field.kind.is_number());
    (IS_THOROUGH && are_numbers && !rules.unordered && !rules.splits()).then_some(())?;
    let mut rules = rules.clone();
    are_small(expressions(&mut rules).map(|expr| &*expr)).then_some(())?;
    let mut this = Rewording::new(0, &rules.span);
    let mut conditions = match rules.condition.take() {
        Some(body) => inequalities(&Scope::new(&rules).safe(&body.expr)?.0, &mut this),
        None => Vec::new(),
    };
    let (count, mut spans) = (rules.fields.len(), Vec::new());
    for line in rules.moves.iter().filter(|_| count > 1) {
        matches!(&line.target.node, Node::Tuple(all) if all.len() == count).then_some(())?;
    }
    for field in 0..count {
        let limits = conditions.iter().filter_map(|condition| limits(condition, field));
        let floor = if rules.fields[field].kind == FieldKind::Natural { 0 } else { i64::MIN };
        let (low, high) =
            limits.fold((floor, i64::MAX), |(low, high), own| (low.max(own.0), high.min(own.1)));
        let is_legal_bound = high < i64::MAX;
        let bound = if is_legal_bound { Some(high) } else { likely_bound(&mut rules, field) };
        let falls = |target: &mut Expr| matches!(&target.node, Node::Arithmetic(Operator::Subtract, from, _) if is_field(from, field));
        let falls = rules.moves.iter_mut().any(|line| falls(part(&mut line.target, field, count)));
        let bound = bound.filter(|&bound| bound >= LEAST_BOUND && !falls);
        spans.push(bound.map(|bound| (low..=bound, is_legal_bound)));
        conditions.retain(|condition| bound.is_none() || self::limits(condition, field).is_none());
    }
    spans.iter().flatten().next()?;
    let all = conditions.into_iter().reduce(|a, b| this.write("a and b", &[("a", &a), ("b", &b)]));
    rules.condition = all.map(|expr| Body { expr, locals: Vec::new() });
    for (field, span) in spans.iter().enumerate() {
        span.iter().for_each(|(span, is_legal)| mirror(&mut rules, field, span, *is_legal));
    }
    let spans = spans.into_iter().map(|span| span.map(|span| span.0)).collect_vec();
    lengthen(&mut rules, &spans);
    Some(Box::new(Mirrors { spans, engine: make(&Arc::new(rules))?, last: None }))
}

fn expressions(rules: &mut Rules) -> impl Iterator<Item = &mut Expr> {
    let lines = rules.moves.iter_mut().flat_map(|line| {
        let shown = line.label.iter_mut().flatten().filter_map(|piece| match piece {
            LabelPiece::Value(expr) => Some(expr),
            LabelPiece::Text(_) => None,
        });
        let clauses = line.clauses.iter_mut().map(Clause::expr_mut);
        clauses.chain([&mut line.target]).chain(&mut line.points).chain(&mut line.again).chain(shown)
    });
    let functions = rules.functions.iter_mut().filter(|function| function.reads.fields);
    let bodies = functions.map(|function| &mut function.body).chain(&mut rules.condition);
    lines.chain(
        bodies.chain(rules.endings.iter_mut().map(|reach| &mut reach.condition)).map(|body| &mut body.expr),
    )
}

fn is_field(expr: &Expr, field: usize) -> bool {
    matches!(expr.node, Node::Field(own) if own == field)
}

/// What a target gives one field.
fn part(target: &mut Expr, field: usize, count: usize) -> &mut Expr {
    if count == 1 { target } else { target.children_mut().swap_remove(field) }
}

/// The conjuncts of a safe condition, with chains of comparisons and ranges taken apart.
fn inequalities(condition: &Expr, this: &mut Rewording) -> Vec<Expr> {
    let mut all = Vec::new();
    for conjunct in condition.operands(Connective::And) {
        all.extend(links(conjunct).next().is_none().then(|| conjunct.clone()));
        for (left, relation, right) in links(conjunct) {
            let compare = |relation, right: &Expr| {
                this.node(Node::Compare(left.clone().into(), vec![(relation, right.clone())]))
            };
            match (relation, &right.node) {
                (Relation::In, Node::Range(low, Some(high))) => {
                    all.extend([compare(Relation::AtLeast, low), compare(Relation::AtMost, high)])
                }
                _ => all.push(compare(relation, right)),
            }
        }
    }
    all
}

/// The least and the greatest value that a condition allows a field, if it says nothing else.
fn limits(condition: &Expr, field: usize) -> Option<(i64, i64)> {
    let link = link(condition)?;
    let ((low, high), gap) =
        (ascending(link)?, i64::from(matches!(link.1, Relation::Less | Relation::Greater)));
    if is_field(low, field) {
        Some((i64::MIN, constant(high).filter(|&high| high < i64::MAX)?.checked_sub(gap)?))
    } else {
        Some((constant(low).filter(|_| is_field(high, field))?.checked_add(gap)?, i64::MAX))
    }
}

/// The greatest constant that the field, or a sum with it, is subtracted from, compared with or counted up to.
fn likely_bound(rules: &mut Rules, field: usize) -> Option<i64> {
    let is_own = |expr: &Expr| match &expr.node {
        Node::Arithmetic(Operator::Add, a, b) => is_field(a, field) || is_field(b, field),
        _ => is_field(expr, field),
    };
    let bounds = |expr: &Expr| match &expr.node {
        Node::Arithmetic(Operator::Subtract, bound, own) | Node::Range(own, Some(bound)) if is_own(own) => {
            vec![((**bound).clone(), 0)]
        }
        _ => links(expr)
            .filter(|link| is_own(link.0))
            .map(|(_, relation, bound)| (bound.clone(), i64::from(relation == Relation::Less)))
            .collect(),
    };
    let found =
        expressions(rules).flat_map(|expr| expr.descendants().flat_map(bounds).collect_vec()).collect_vec();
    found.iter().filter_map(|(bound, gap)| Scope::new(rules).constant(bound)?.checked_sub(*gap)).max()
}

fn mirror(rules: &mut Rules, field: usize, span: &RangeInclusive<i64>, is_legal_bound: bool) {
    let (count, this) = (rules.fields.len(), Rewording::new(0, &rules.span));
    let (lack, bound) = (this.node(Node::Field(field)), this.number(*span.end()));
    let value = Node::Arithmetic(Operator::Subtract, bound.clone().into(), lack.clone().into());
    let by = |node: &Node| matches!(node, Node::Field(own) if *own == field).then(|| value.clone());
    expressions(rules).for_each(|expr| expr.replace(&by));
    for line in &mut rules.moves {
        let mut this = Rewording::new(line.locals.len(), &line.span);
        let target = part(&mut line.target, field, count);
        let left = this.write("bound - to", &[("bound", &bound), ("to", target)]);
        let test = format!("if {}left <= lack or 1 // 0 == 0", if is_legal_bound { "" } else { "0 <= " });
        line.clauses.extend(this.write_clauses(&test, &[("left", &left), ("lack", &lack)]));
        *target = left;
    }
    rules.fields[field].kind = FieldKind::Natural;
}

/// Makes the loops that are as long as the board grow with the fields that rise. In a position that changes nothing.
fn lengthen(rules: &mut Rules, spans: &[Option<RangeInclusive<i64>>]) {
    let (mut moves, this) = (std::mem::take(&mut rules.moves), Rewording::new(0, &rules.span));
    for clause in moves.iter_mut().flat_map(|line| &mut line.clauses) {
        if let Clause::For(_, Expr { node: Node::Range(low, Some(high)), .. }) = clause
            && let [Some(_), Some(most)] = [&*low, &*high].map(|end| Scope::new(rules).constant(end))
        {
            let is_within = |span: &RangeInclusive<i64>| {
                span.end().saturating_sub(*span.start()) <= most.min(i64::MAX - 1)
            };
            let lacks = spans.iter().positions(|span| span.as_ref().is_some_and(is_within));
            for lack in lacks.map(|field| this.node(Node::Field(field))) {
                high.node = Node::Builtin(Builtin::Max, vec![(**high).clone(), lack]);
            }
        }
    }
    rules.moves = moves;
}

struct Mirrors {
    /// For each field that rises, its least value in a position, and its bound.
    spans: Vec<Option<RangeInclusive<i64>>>,
    engine: Box<dyn Engine>,
    last: Option<(Measure, Arc<Table>)>,
}

impl Mirrors {
    /// The same state in the other rules, either way. `None` if a field that rises would be negative.
    fn image(&self, state: &State, is_back: bool) -> Option<State> {
        let field = |(value, span): (&Value, &Option<RangeInclusive<i64>>)| match span {
            Some(span) => {
                let image = &Int::from(*span.end()) - value.int().ok()?;
                (is_back || !image.is_negative()).then(|| image.into())
            }
            None => Some(value.clone()),
        };
        (!matches!(state.position, Value::Sum(_))).then_some(())?;
        let fields: Vec<Value> =
            state.position.fields().iter().zip(&self.spans).map(field).collect::<Option<_>>()?;
        Some(State { position: Value::from_fields(fields), turn: state.turn })
    }

    /// The image of a region, if no field passes its bound there.
    fn region(&self, region: &Region) -> Option<Region> {
        let range = |(range, span): (&RangeInclusive<i64>, &Option<RangeInclusive<i64>>)| match span {
            Some(span) if range.end() > span.end() => None,
            Some(span) => {
                Some(span.end().checked_sub(*range.end())?..=span.end().checked_sub(*range.start())?)
            }
            None => Some(range.clone()),
        };
        Some(Region {
            ranges: region.ranges.iter().zip(&self.spans).map(range).collect::<Option<_>>()?,
            ..*region
        })
    }

    /// The cells of a region, from a table that covers its image.
    fn cells(&self, measure: Measure, region: &Region, image: &Table, budget: &Budget) -> Result<Cells> {
        let (size, last) = (region.size().unwrap_or(usize::MAX), self.spans.len() - 1);
        budget.claim(if measure == Measure::Outcome { size / 4 } else { size.saturating_mul(4) })?;
        let mut cells = match measure {
            Measure::Outcome => Cells::Outcomes(vec![0; size.div_ceil(32)]),
            _ => Cells::U32(vec![u32::MAX; size]),
        };
        let (mut meter, width) = (budget.meter(), region.extents().next_back().unwrap_or(1).max(1) as usize);
        let is_inside =
            |field: usize, value| self.spans[field].as_ref().is_none_or(|span| span.contains(&value));
        for row in (0..size).step_by(width) {
            let (fields, turn) = region.coordinates(row);
            let lacks = fields
                .iter()
                .zip(&self.spans)
                .map(|(&value, span)| span.as_ref().map_or(value, |span| span.end() - value));
            let first = image
                .region
                .index(lacks, turn)
                .filter(|_| (0..last).all(|field| is_inside(field, fields[field])));
            let Some(first) = first else { continue };
            for step in (0..width).filter(|&step| is_inside(last, fields[last] + step as i64)) {
                meter.spend(1)?;
                let (from, to) =
                    (if self.spans[last].is_some() { first - step } else { first + step }, row + step);
                match (&mut cells, image.cells.get(from)) {
                    (Cells::Outcomes(words), Some(lead)) => {
                        words[to / 32] |= ((lead + 2) as u64) << (to % 32 * 2)
                    }
                    (Cells::U32(values), Some(value)) => values[to] = value as u32,
                    _ => {}
                }
            }
        }
        Ok(cells)
    }
}

impl Engine for Mirrors {
    fn method(&self) -> String {
        format!("{}, with rising fields counted from their bounds", self.engine.method())
    }

    fn value(
        &mut self,
        measure: Measure,
        state: &State,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Int>> {
        self.image(state, false)
            .map_or(Ok(Reply::Declined), |image| self.engine.value(measure, &image, effort, budget))
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        if let Some((_, table)) =
            self.last.as_ref().filter(|last| last.0 == measure && last.1.region.covers(region))
        {
            return Ok(Reply::Answer(table.clone()));
        }
        let Some(image) =
            self.region(region).filter(|_| matches!(measure, Measure::Outcome | Measure::Grundy))
        else {
            return Ok(Reply::Declined);
        };
        match self.engine.table(measure, &image, effort, budget)? {
            Reply::Answer(image) if matches!(image.cells, Cells::I64(_)) => Ok(Reply::Declined),
            Reply::Answer(image) => {
                let table =
                    Table { region: region.clone(), cells: self.cells(measure, region, &image, budget)? };
                Ok(Reply::Answer(self.last.insert((measure, table.into())).1.clone()))
            }
            other => Ok(other),
        }
    }

    fn moves_to(&mut self, request: &MovesTo, effort: Effort, budget: &Budget) -> Result<Reply<Vec<Move>>> {
        let Some(from) = &self.image(request.from, false) else { return Ok(Reply::Declined) };
        let reply = self.engine.moves_to(&MovesTo { from, ..*request }, effort, budget)?;
        let back = |choice: Move| Some(Move { to: self.image(&choice.to, true)?, ..choice });
        Ok(reply.map(|moves| moves.into_iter().map(back).collect::<Option<_>>()).flatten())
    }
}
