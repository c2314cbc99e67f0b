//! Several positions at once: the Sprague–Grundy theorem, with the xor worked out for one example.

use bouton_rules::{Evaluator, Question, Relation, Result, Rules, State, Value};
use itertools::Itertools;

use crate::document::{Document, Prose, prose};
use crate::referee::Referee;
use crate::statement::Formulas;
use crate::term::{Op, Term};

pub fn write(
    document: &mut Document,
    rules: &Rules,
    formulas: &Formulas,
    referee: &mut Referee,
) -> Result<()> {
    let [g, s] = ["g", "s"].map(Term::name);
    let lowered = Term::xor([g.clone(), s.clone()]);
    document.headed("Any number of them at once", prose![
        "Suppose that several positions are played side by side, and a move is made in just one. By the Sprague–Grundy theorem, the player to move \
         loses exactly when the nim-sum ", &s, " of their Grundy values is 0. The reason: a move changes just one value, so it cannot keep ", s.equals(0),
        ". And if ", s.is(Relation::NotEqual, 0), ", some value ", &g, " has a 1 at the leading binary digit of ", &s, ". Then ", lowered.stated(Relation::Less, &g),
        ", so a move in that part reaches the value ", lowered, " and makes the nim-sum 0."
    ]);
    let sample = &formulas.samples[0];
    let small =
        (0..sample.points.len().min(200)).map(|index| (sample.values[index], sample.points.row(index)));
    let small = small.filter(|(value, row)| {
        (1..8).contains(value) && !row.contains(&0) && (!rules.unordered || row.is_sorted())
    });
    let chosen = small
        .unique_by(|(value, _)| *value)
        .sorted_by_cached_key(|(value, _)| (value - 4).abs())
        .take(3)
        .sorted_unstable()
        .collect_vec();
    let total = chosen.iter().fold(0, |total, (value, _)| total ^ value);
    let chosen = if total == 0 { &chosen[chosen.len().min(1)..] } else { &chosen[..] };
    let total = chosen.iter().fold(0, |total, (value, _)| total ^ value);
    let Some(index) =
        chosen.iter().position(|(value, _)| value ^ total < *value).filter(|_| chosen.len() > 1)
    else {
        return Ok(());
    };

    let positions = chosen
        .iter()
        .map(|(_, row)| Value::from_fields(row.iter().map(|number| Value::from(*number))))
        .collect_vec();
    let (value, aim) = (chosen[index].0, chosen[index].0 ^ total);
    let value_of = |part: &Value| {
        let row = part.fields().iter().map(Value::to_i64).collect::<Option<Vec<_>>>()?;
        (0..sample.points.len())
            .find(|index| sample.points.row(*index) == row)
            .map(|index| sample.values[index])
    };
    let reaches =
        |to: &Value| to.parts().iter().try_fold(0, |all, part| Some(all ^ value_of(part)?)) == Some(aim);
    let moves = Evaluator::new(rules, referee.budget).moves(&State::new(positions[index].clone()))?;
    let Some(to) = moves.into_iter().map(|choice| choice.to.position).find(reaches) else { return Ok(()) };
    let has_value = |(position, value): (&Value, i64)| {
        Some(Term::raw(Op::Ask(Question::Grundy), [Term::of(position)?]).equals(value))
    };
    let values = positions.iter().zip(chosen.iter().map(|(value, _)| *value)).chain([(&to, aim)]);
    let Some(claims) = values.map(has_value).collect::<Option<Vec<_>>>() else { return Ok(()) };
    if !referee.verifies(&[Term::all(claims)])? {
        return Ok(());
    }
    let shown = |position: &Value| match rules.show(position) {
        noted if noted != position.to_string() => format!("{noted} = {position}"),
        plain => plain,
    };
    let row = |name: String, value: i64| vec![name.into(), value.into(), Prose::code(format!("{value:03b}"))];
    document.paragraph("For example:");
    let rows = positions.iter().zip(chosen).map(|(position, (value, _))| row(shown(position), *value));
    document.table(
        [["part", "value", "binary"].map(Prose::from).into()]
            .into_iter()
            .chain(rows)
            .chain([row("nim-sum".into(), total)]),
    );
    let xor = Term::raw(Op::Arithmetic(bouton_rules::Operator::Xor), [value.into(), total.into()]);
    document.paragraph(prose! {
        "The nim-sum is not 0, so the player to move wins. Since ",
        xor.chain([(Relation::Equal, aim.into()), (Relation::Less, value.into())]),
        ", a winning move is from ", Prose::code(rules.show(&positions[index])), " to ",
        Prose::code(rules.show(&to)), ", whose value is ", aim, "."
    });
    Ok(())
}
