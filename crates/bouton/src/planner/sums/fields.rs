//! Groups of fields such that each move reads and changes one group, and perhaps reads fields that nothing changes.

use bouton_budget::Budget;
use bouton_rules::{Clause, Connective, Expr, FieldKind, MoveLine, Node, Rules, Value};
use itertools::Itertools;

use super::records::{is_record, stays_legal};
use super::writer::{Reading, Rewritten, STEM, Source, Writer, clause, constant};

/// One group is worth rules of its own, for each value of the constants, only from numbers of this many bits.
const LARGE_BITS: usize = 20;

/// A set of fields, one bit each.
pub type Fields = u64;

pub struct Groups {
    groups: Vec<Fields>,
    /// These include the records.
    constants: Fields,
    records: Fields,
    /// For each move line, the fields that it changes.
    changes: Vec<Fields>,
    /// For each of the conditions that `where` joins with `and`, the fields that it reads.
    conditions: Vec<Fields>,
}

fn members(fields: Fields) -> impl Iterator<Item = usize> {
    (0..Fields::BITS as usize).filter(move |field| fields >> field & 1 != 0)
}

pub fn targets(line: &MoveLine) -> &[Expr] {
    if let Node::Tuple(targets) = &line.target.node { targets } else { &[] }
}

fn conditions(rules: &Rules) -> Vec<&Expr> {
    rules.condition.iter().flat_map(|body| body.expr.operands(Connective::And)).collect()
}

/// The fields that an expression reads, given those of the functions before it.
fn read_by(expr: &Expr, functions: &[Fields]) -> Fields {
    expr.descendants().fold(0, |read, inner| match inner.node {
        Node::Field(field) => read | 1 << field,
        Node::Call(function, _) => read | functions.get(function).unwrap_or(&0),
        _ => read,
    })
}

impl Groups {
    pub fn of(rules: &Rules) -> Option<Self> {
        let count = rules.fields.len();
        if !(2..Fields::BITS as usize).contains(&count)
            || rules.moves.iter().any(|line| targets(line).len() != count)
        {
            return None;
        }
        let (mut functions, mut groups) = (Vec::new(), Vec::<Fields>::new());
        for function in &rules.functions {
            functions.push(read_by(&function.body.expr, &functions));
        }
        let conditions = conditions(rules).into_iter().map(|expr| read_by(expr, &functions)).collect_vec();
        let changed = |line| -> Fields {
            let is_changed =
                |&field: &usize| !matches!(targets(line)[field].node, Node::Field(same) if same == field);
            (0..count).filter(is_changed).map(|field| 1 << field).sum()
        };
        let moving = rules.moves.iter().fold(0, |moving, line| moving | changed(line));
        let is_record =
            |&field: &usize| is_record(field, rules, &|expr| read_by(expr, &functions), &conditions);
        let records: Fields = members(moving).filter(is_record).map(|field| 1 << field).sum();
        // A field that a move changes alone is a part of the game.
        let records = if rules.moves.iter().all(|line| changed(line) & !records != 0) { records } else { 0 };
        let changes: Vec<Fields> = rules.moves.iter().map(|line| changed(line) & !records).collect();
        let constants = ((1 << count) - 1) & !moving | records;
        let used_by_lines = rules.moves.iter().zip(&changes).map(|(line, &changed)| {
            let exprs = line
                .clauses
                .iter()
                .map(Clause::expr)
                .chain(members(changed).map(|field| &targets(line)[field]));
            exprs.fold(changed, |used, expr| used | read_by(expr, &functions))
        });
        for used in used_by_lines
            .chain(conditions.iter().copied())
            .map(|used| used & !constants)
            .filter(|&used| used != 0)
        {
            let joined = groups.extract_if(.., |group| *group & used != 0).fold(used, |a, b| a | b);
            groups.push(joined);
        }
        let survives_sorting = constants == 0 && groups.len() == count && conditions.is_empty();
        let is_apart = groups.len() > 1 || groups.len() == 1 && constants != 0;
        (is_apart && !changes.contains(&0) && (survives_sorting || !rules.unordered)).then_some(Self {
            groups,
            constants,
            records,
            changes,
            conditions,
        })
    }

    pub fn changed(&self) -> Fields {
        self.groups.iter().sum()
    }

    /// One group keeps the `reach` lines for itself.
    pub fn is_one(&self) -> bool {
        self.groups.len() == 1
    }

    /// The values of the constants, and the position in each group, if that is worth while.
    pub fn split(
        &self,
        fields: &[Value],
        rules: &Rules,
        budget: &Budget,
    ) -> Option<(Vec<Value>, Vec<Value>)> {
        let values = |group| members(group).map(|field| fields[field].clone());
        let parts = self.groups.iter().map(|&group| Value::from_fields(values(group))).collect_vec();
        let is_worth_it = match &parts[..] {
            _ if self.records != 0 => true,
            [Value::Int(number)] => number.bits() >= LARGE_BITS,
            [only] => matches!(only, Value::List(_)),
            _ => true,
        };
        let is_bounded = |field: usize| self.conditions.contains(&(1 << field));
        let is_legal = |field| stays_legal(field, fields, is_bounded(field), rules, budget);
        // Any value will do for a record, and one value needs one game.
        let constant =
            |field: usize| if self.records >> field & 1 != 0 { 0.into() } else { fields[field].clone() };
        (is_worth_it && members(self.records).all(is_legal))
            .then(|| (members(self.constants).map(constant).collect(), parts))
    }

    /// The rules of each group, with these values for the constants.
    pub fn rules(&self, rules: &Rules, constants: &[Value]) -> Option<Vec<Rewritten>> {
        let of_group = |&group: &Fields| {
            let mut names = vec![None; rules.fields.len()];
            members(self.constants).for_each(|field| names[field] = Some(constant(field)));
            members(group)
                .enumerate()
                .for_each(|(index, field)| names[field] = Some(format!("{STEM}{index}")));
            let kinds: Vec<FieldKind> = members(group).map(|field| rules.fields[field].kind).collect();
            let mut writer = Writer::new(rules, names, &kinds)?;
            members(self.constants).zip(constants).for_each(|(field, value)| writer.fix(field, value));
            let as_written = |writer: &Writer, expr| writer.text(expr, |_| Reading::AsWritten);
            for (condition, _) in
                conditions(rules).into_iter().zip(&self.conditions).filter(|(_, read)| *read & group != 0)
            {
                writer.require(&as_written(&writer, condition)?);
            }
            if self.is_one() {
                writer.add_endings(rules)?;
            }
            for (index, line) in
                rules.moves.iter().enumerate().filter(|&(index, _)| self.changes[index] & group != 0)
            {
                let (text, mut source) = (|expr| as_written(&writer, expr), Source::of(index));
                let clauses: Option<String> = line
                    .clauses
                    .iter()
                    .map(|own| clause(line, own, &text(own.expr())?, &mut source))
                    .collect();
                let target: Option<Vec<_>> =
                    members(group).map(|field| text(&targets(line)[field])).collect();
                writer.add_move(rules, source, &format!("{} -> {}", clauses?, target?.join(", ")))?;
            }
            Some(writer.finish(0))
        };
        self.groups.iter().map(of_group).collect()
    }
}
