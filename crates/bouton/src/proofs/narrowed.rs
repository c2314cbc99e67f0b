//! The part of a game that play can reach from one position, written out as rules of its own.
//!
//! Fields that no move changes become constants, and what the others keep true joins the `where` condition. A theorem
//! for that part is often in reach where one for all positions is not.

use std::sync::Arc;

use bouton_budget::Budget;
use bouton_prove::{LARGE_BITS, SharedProver};
use bouton_rules::{Evaluator, Expr, LabelPiece, MoveLine, Node, Result, Rules, Settings, State, Value};
use itertools::Itertools;

use super::prover_for;
use crate::planner::writer::{Reading, STEM, Source, Writer, clause, constant};

pub struct Narrowed {
    /// For each field of the whole game, its value if it is a constant here.
    constants: Vec<Option<Value>>,
    rules: Arc<Rules>,
    pub prover: SharedProver,
}

/// Whether the field stands unchanged in every position that the expression can be.
fn keeps(target: &Expr, field: usize) -> bool {
    match &target.node {
        Node::If(_, yes, no) => keeps(yes, field) && keeps(no, field),
        Node::Parts(parts) => parts.iter().all(|part| keeps(part, field)),
        Node::Tuple(fields) => {
            matches!(fields.get(field), Some(Expr { node: Node::Field(same), .. }) if *same == field)
        }
        _ => false,
    }
}

impl Narrowed {
    /// `None` if nothing would be gained. `whole` is the prover of these rules.
    pub fn around(
        state: &State,
        rules: &Rules,
        whole: &SharedProver,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let ([position], false) = (state.position.parts(), rules.unordered) else { return Ok(None) };
        let is_large = |field: &Value| field.int().is_ok_and(|number| number.bits() >= LARGE_BITS);
        let may_fix = position.fields().iter().any(is_large);
        let constant = |(field, value): (usize, &Value)| {
            (may_fix && rules.moves.iter().all(|line| keeps(&line.target, field))).then(|| value.clone())
        };
        let constants = position.fields().iter().enumerate().map(constant).collect_vec();
        let names = (0..constants.len()).map(|index| format!("{STEM}{index}")).collect_vec();
        if constants.iter().all(Option::is_none) {
            let invariants = whole.lock().invariants(state, &names, budget)?;
            return if invariants.is_empty() {
                Ok(None)
            } else {
                Self::new(rules, &constants, &invariants, budget)
            };
        }
        let Some(fixed) = Self::new(rules, &constants, &[], budget)? else { return Ok(None) };
        let inside = fixed.inside(state, budget);
        let invariants = inside.and_then(|state| fixed.prover.lock().invariants(&state, &names, budget).ok());
        match invariants.filter(|invariants| !invariants.is_empty()) {
            Some(invariants) => Self::new(rules, &constants, &invariants, budget),
            None => Ok(Some(fixed)),
        }
    }

    fn new(
        rules: &Rules,
        constants: &[Option<Value>],
        invariants: &[String],
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let Some(text) = written(rules, constants, invariants) else { return Ok(None) };
        let settings = Settings { params: Vec::new(), misere: rules.misere };
        let rules = Arc::new(Rules::parse("the reachable positions", &text, &settings, budget)?);
        Ok(Some(Self { constants: constants.to_vec(), prover: prover_for(&rules), rules }))
    }

    /// A state of the whole game as one of this part, if it is.
    pub fn inside(&self, state: &State, budget: &Budget) -> Option<State> {
        let [position] = state.position.parts() else { return None };
        let fields = || position.fields().iter().zip(&self.constants);
        let has_constants =
            fields().all(|(field, constant)| constant.as_ref().is_none_or(|own| own == field));
        let moving = fields().filter(|(_, constant)| constant.is_none()).map(|(field, _)| field.clone());
        let position = has_constants.then(|| Value::from_fields(moving))?;
        Some(State {
            position: Evaluator::new(&self.rules, budget).position(position).ok()??,
            turn: state.turn,
        })
    }

    /// A position of this part as one of the whole game.
    pub fn outside(&self, position: &Value) -> Value {
        let whole = |part: &Value| {
            let mut moving = part.fields().iter();
            Value::from_fields(
                self.constants
                    .iter()
                    .filter_map(|constant| constant.as_ref().or_else(|| moving.next()))
                    .cloned(),
            )
        };
        Value::sum(position.parts().iter().map(whole))
    }
}

/// The rules with the constants filled in, and the same `move` lines in the same order.
fn written(rules: &Rules, constants: &[Option<Value>], invariants: &[String]) -> Option<String> {
    let moving = constants.iter().positions(Option::is_none).collect_vec();
    let name = |(field, value): (usize, &Option<Value>)| match value {
        Some(_) => Some(constant(field)),
        None => moving.iter().position(|own| *own == field).map(|index| format!("{STEM}{index}")),
    };
    let kinds = moving.iter().map(|field| rules.fields[*field].kind).collect_vec();
    let mut writer = Writer::new(rules, constants.iter().enumerate().map(name).collect(), &kinds)?;
    let text = |expr: &Expr| writer.text(expr, |_| Reading::AsWritten);
    // A condition on the constants alone is known to hold, and would hide the shape of the rules.
    let condition = rules.condition.iter().map(|body| &body.expr).filter(|condition| {
        condition.descendants().any(|expr| match expr.node {
            Node::Field(field) => moving.contains(&field),
            _ => matches!(expr.node, Node::Call(..)),
        })
    });
    let conditions: Vec<_> =
        invariants.iter().cloned().map(Some).chain(condition.map(text)).collect::<Option<_>>()?;
    let lines: Vec<_> =
        rules.moves.iter().map(|line| move_line(line, constants, &text)).collect::<Option<_>>()?;
    writer.add_endings(rules)?;
    conditions.iter().for_each(|condition| writer.require(condition));
    let values = constants.iter().enumerate().filter_map(|(field, value)| Some((field, value.as_ref()?)));
    values.for_each(|(field, value)| writer.fix(field, value));
    writer.lines.extend(lines);
    (!moving.is_empty()).then(|| writer.finish(0).text)
}

type Text<'a> = &'a dyn Fn(&Expr) -> Option<String>;

fn move_line(line: &MoveLine, constants: &[Option<Value>], text: Text) -> Option<String> {
    let mut written = String::from("move");
    if let Some(pieces) = &line.label {
        let piece = |piece: &LabelPiece| match piece {
            LabelPiece::Text(words) => Some(words.clone()),
            LabelPiece::Value(expr) => text(expr).map(|value| format!("{{{value}}}")),
        };
        written += &format!(" \"{}\"", pieces.iter().map(piece).collect::<Option<String>>()?);
    }
    for own in &line.clauses {
        written += &clause(line, own, &text(own.expr())?, &mut Source::of(0))?;
    }
    written += &format!(" -> {}", target(&line.target, constants, text)?);
    if let Some(points) = &line.points {
        written += &format!(" scoring {}", text(points)?);
    }
    if let Some(again) = &line.again {
        written += &match &again.node {
            Node::Const(always) => format!(" again if {always}"),
            _ => format!(" again if {}", text(again)?),
        };
    }
    Some(written)
}

/// Where a move leads, without the constants.
fn target(expr: &Expr, constants: &[Option<Value>], text: Text) -> Option<String> {
    let inner = |expr| target(expr, constants, text);
    let written = match &expr.node {
        _ if constants.iter().all(Option::is_none) => text(expr)?,
        Node::If(condition, yes, no) => {
            format!("if {} then {} else {}", text(condition)?, inner(yes)?, inner(no)?)
        }
        Node::Parts(parts) => parts.iter().map(inner).collect::<Option<Vec<_>>>()?.join(" & "),
        Node::Tuple(fields) if fields.len() == constants.len() => {
            let moving = fields.iter().zip(constants).filter(|(_, constant)| constant.is_none());
            moving.map(|(field, _)| text(field)).collect::<Option<Vec<_>>>()?.join(", ")
        }
        _ => return None,
    };
    Some(format!("({written})"))
}

#[cfg(test)]
mod tests {
    use bouton_inventions::seeds;

    use super::*;

    const MOVES: [&str; 10] = [
        "\"take {k} of {c}\" for k in 1..c if k != m -> n - k, k, c",
        "-> n - c * (m + 1), (m + 1) % 3, c",
        "if m > 0 -> n, m - 1, c",
        "if m < c -> (if n % 2 == 0 then (n // 2, m + 2, c) else (n - 1, m, c))",
        "for k in [2, 5][:1 + m % 2] -> n - k, [3, 0, 7, 1, 1, 2, 0, 5][m], c",
        "if n % 64 == 9 -> n - 1, m + 1, c",
        "if n % 5 == 0 -> n - 2, c, m",
        "if m == 1 -> 2 * n, 0, c",
        "if m == 2 -> n - 3, n % 1000, c",
        "with half = m // 2 if half < spare -> n - 1, half, c",
    ];
    const EXTRAS: [&str; 5] = [
        "",
        "misere",
        "reach n % 7 == c to lose",
        "sides a, b\nmove if turn == a -> n - 9, 6, c",
        "move -> n - 4, m, c scoring c again",
    ];

    #[test]
    fn play_in_a_part_is_play_in_the_whole_game() {
        let (budget, mut bounded) = (Budget::new(), 0);
        for mut rng in seeds(50) {
            let condition = rng.choice(["", "", " where c > 0", " where m + c < 11"]).unwrap();
            let moves =
                (0..rng.usize(1..=3)).map(|_| format!("move {}\n", rng.choice(MOVES).unwrap())).join("");
            let text = format!(
                "position n, m, c{condition}\nlet spare = c - 1\n{moves}{}",
                rng.choice(EXTRAS).unwrap()
            );
            let rules = Arc::new(Rules::parse("test", &text, &Settings::default(), &budget).unwrap());
            let mut state = State::new(Value::tuple(
                [rng.i64(1 << 21..1 << 22), rng.i64(0..4), rng.i64(1..7)].map(Value::from),
            ));
            let Ok(Some(part)) = Narrowed::around(&state, &rules, &prover_for(&rules), &budget) else {
                continue;
            };
            bounded += usize::from(part.rules.span.text().contains("_1 < "));
            for _ in 0..200 {
                let inside =
                    part.inside(&state, &budget).unwrap_or_else(|| panic!("{state:?} is outside in\n{text}"));
                let whole = Evaluator::new(&rules, &budget).first_moves(&state, usize::MAX, true).ok();
                let mut narrow =
                    Evaluator::new(&part.rules, &budget).first_moves(&inside, usize::MAX, true).ok();
                narrow
                    .iter_mut()
                    .flatten()
                    .for_each(|choice| choice.to.position = part.outside(&choice.to.position));
                let ending = |rules, state| Evaluator::new(rules, &budget).ending(state).ok();
                assert_eq!(
                    (&narrow, ending(&part.rules, &inside)),
                    (&whole, ending(&rules, &state)),
                    "{state:?} in\n{text}"
                );
                let Some(choice) = rng.choice(whole.unwrap_or_default()) else { break };
                state = choice.to;
            }
        }
        assert!(bounded > 10, "only {bounded} games were bounded");
    }
}
