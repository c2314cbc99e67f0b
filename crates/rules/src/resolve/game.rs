//! Puts the lines of a game together, and refuses those that do not go together.

use std::sync::Arc;

use bouton_budget::Budget;

use super::scope::{Context, Scope};
use super::{params, pick};
use crate::syntax::{LabelSyntax, Line, LineKind, MoveSyntax, Syntax};
use crate::{
    Ending, Error, Field, Function, LabelPiece, MoveLine, Node, Notation, Reach, Result, Rules, Settings,
    Side, Span, Value,
};

pub fn build(mut rules: Rules, lines: &[Line], settings: &Settings, budget: &Budget) -> Result<Rules> {
    refuse_clashes(lines, &rules.span)?;
    rules.misere = settings.misere;
    lines.iter().try_for_each(|line| declare(&mut rules, line))?;
    for line in lines {
        budget.check()?;
        match &line.kind {
            LineKind::Param { name, default } => {
                let param = params::param(&rules, name.text(), default, settings, budget)?;
                let node = Node::Param(rules.params.len());
                name_value(&mut rules, name, node)?;
                rules.params.push(param);
            }
            LineKind::Let { name, arguments, body } => define(&mut rules, name, arguments.as_deref(), body)?,
            _ => {}
        }
    }
    params::refuse_unknown(&rules, settings)?;
    pick::expand(&mut rules, lines, budget)?;
    lines.iter().try_for_each(|line| add_rule(&mut rules, line))?;
    if let Some(points) = rules.moves.iter().find_map(|line| line.points.as_ref())
        && (rules.misere || !rules.endings.is_empty())
    {
        let other = if rules.misere { "misere" } else { "reach" };
        return Err(Error::input(format!("`scoring` does not go with `{other}`")).at(&points.span));
    }
    if let Some(line) = rules.moves.iter().find(|line| line.target.reads(&rules).parts) {
        rules.allow_sums().map_err(|error| error.at(&line.target.span))?;
    }
    Ok(rules)
}

/// Refuses a missing line, a line that may stand only once, and `pick` beside what it stands for.
fn refuse_clashes(lines: &[Line], text: &Span) -> Result<()> {
    let find = |keyword: &'static str| {
        lines.iter().map(|line| &line.keyword).filter(move |word| word.text() == keyword)
    };
    let has = |keyword| find(keyword).next().is_some();
    if let Some(second) =
        ["position", "sides", "pick", "notation"].into_iter().find_map(|keyword| find(keyword).nth(1))
    {
        return Err(Error::input(format!("a game has only one `{}` line", second.text())).at(second));
    }
    if let Some(pick) = find("pick").next() {
        if let Some(clash) =
            ["position", "start", "move", "reach"].into_iter().find_map(|keyword| find(keyword).next())
        {
            let error = Error::input(format!("`{}` does not go with `pick`", clash.text())).at(clash);
            return Err(
                error.with_help("`pick` and `goal` stand in for `position`, `start`, `move` and `reach`")
            );
        }
        return if has("goal") { Ok(()) } else { Err(Error::input("`pick` needs a `goal` line").at(pick)) };
    }
    if let Some(goal) = find("goal").next() {
        return Err(Error::input("`goal` needs a line `pick from …`").at(goal));
    }
    match [("position", "position n"), ("move", "move for k in 1..3 -> n - k")]
        .into_iter()
        .find(|(keyword, _)| !has(keyword))
    {
        Some((keyword, example)) => {
            let error = Error::input(format!("{} has no `{keyword}` line", text.source.name));
            let error = error.with_help(format!("add one such as `{example}`"));
            Err(lines.iter().take(1).fold(error, |error, first| error.at(&first.keyword)))
        }
        None => Ok(()),
    }
}

fn name_value(rules: &mut Rules, name: &Span, node: Node) -> Result<()> {
    match rules.names.values.insert(name.text().into(), node) {
        None => Ok(()),
        Some(Node::Turn) => Err(Error::input("with `sides`, `turn` already names the side to move").at(name)),
        Some(_) => Err(Error::input(format!("`{}` is defined twice", name.text())).at(name)),
    }
}

/// Takes in what holds for the whole file, wherever it stands.
pub fn declare(rules: &mut Rules, line: &Line) -> Result<()> {
    match &line.kind {
        LineKind::Position { fields, unordered, .. } => {
            for (name, kind) in fields {
                name_value(rules, name, Node::Field(rules.fields.len()))?;
                rules.fields.push(Field { name: name.text().into(), kind: *kind });
            }
            if let Some((name, _)) = fields.iter().find(|(_, kind)| *unordered && *kind != fields[0].1) {
                return Err(Error::input("`unordered` fields must all be of one kind").at(name));
            }
            rules.unordered = *unordered;
        }
        LineKind::Sides(names) => {
            if rules.names.values.insert("turn".into(), Node::Turn).is_some() {
                return Err(Error::input(
                    "with `sides`, `turn` names the side to move and cannot be a field",
                )
                .at(&line.keyword));
            }
            for (index, name) in (0..).zip(names) {
                let side = Value::Side(Arc::new(Side { index, name: name.text().into() }));
                name_value(rules, name, Node::Const(side.clone()))?;
                rules.sides.push(side);
            }
        }
        LineKind::Misere => rules.misere = true,
        _ => {}
    }
    Ok(())
}

fn define(rules: &mut Rules, name: &Span, arguments: Option<&[Span]>, body: &Syntax) -> Result<()> {
    let (index, arity) = (rules.functions.len(), arguments.map_or(0, <[Span]>::len));
    let mut scope = Scope::new(rules, Context::Let).with_arguments(arguments.unwrap_or_default())?;
    scope.defining = arguments.map(|_| (name.text(), arity));
    let body = scope.body(body)?;
    let reads = body.expr.reads(rules);
    if reads.questions && (reads.fields || reads.turn) {
        let error =
            Error::input(format!("`{}` reads the position and also asks a question", name.text())).at(name);
        return Err(error.with_help(
            "the first is for rules only and the second for questions only: pass the values as arguments",
        ));
    }
    if arguments.is_none() {
        name_value(rules, name, Node::Call(index, Vec::new()))?;
    } else if rules.names.functions.insert(name.text().into(), index).is_some() {
        return Err(Error::input(format!("the function `{}` is defined twice", name.text())).at(name));
    }
    let recursive =
        body.expr.descendants().any(|expr| matches!(expr.node, Node::Call(callee, _) if callee == index));
    let (constant, memo) = Default::default();
    rules.functions.push(Function {
        name: name.text().into(),
        arity,
        body,
        reads,
        recursive,
        constant,
        memo,
    });
    Ok(())
}

/// Takes in a line that says how play goes.
pub fn add_rule(rules: &mut Rules, line: &Line) -> Result<()> {
    match &line.kind {
        LineKind::Position { condition: Some(condition), .. } => {
            rules.condition = Some(Scope::new(rules, Context::Where).body(condition)?);
        }
        LineKind::Start { names, target } => {
            if names.len() == rules.fields.len() && rules.fields.iter().all(|field| field.kind.is_number()) {
                let error = Error::input(
                    "this `start` has as many names as there are fields, so it could never be told from a position",
                );
                return Err(error.at(&line.span));
            }
            let body = Scope::new(rules, Context::Fixed("start")).with_arguments(names)?.body(target)?;
            if rules.starts.insert(names.len(), body).is_some() {
                return Err(Error::input("another `start` line has the same count of names").at(&line.span));
            }
        }
        LineKind::Move(syntax) => rules.add_move(move_line(rules, syntax, &line.span)?),
        LineKind::Reach { condition, result } => {
            let condition = Scope::new(rules, Context::Rule).body(condition)?;
            rules.endings.push(Reach { condition, ending: ending(rules, result)? });
        }
        LineKind::Notation(text) => {
            rules.notation = Some(Notation::new(text.text(), &rules.fields).map_err(|error| error.at(text))?);
        }
        _ => {}
    }
    Ok(())
}

fn ending(rules: &Rules, result: &Span) -> Result<Ending> {
    let words = [("win", Ending::Win), ("lose", Ending::Lose), ("draw", Ending::Draw)];
    let by_word = words.iter().find(|(word, _)| *word == result.text()).map(|(_, ending)| *ending);
    rules.side(result.text()).ok().map(Ending::Side).or(by_word).ok_or_else(|| {
        let sides: Vec<String> = rules.sides.iter().map(Value::to_string).collect();
        Error::input(format!("expected `win`, `lose`, `draw` or a side, found `{}`", result.text()))
            .at(result)
            .suggesting(result.text(), sides.iter().map(String::as_str).chain(words.map(|(word, _)| word)))
    })
}

fn move_line(rules: &Rules, syntax: &MoveSyntax, span: &Span) -> Result<MoveLine> {
    let mut scope = Scope::new(rules, Context::Rule);
    let clauses = scope.clauses(&syntax.clauses)?;
    let target = scope.expr(&syntax.target)?;
    let mut piece = |piece: &LabelSyntax| match piece {
        LabelSyntax::Text(text) => Ok(LabelPiece::Text(text.text().into())),
        LabelSyntax::Value(value) => scope.expr(value).map(LabelPiece::Value),
    };
    let label = syntax.label.as_ref().map(|pieces| pieces.iter().map(&mut piece).collect()).transpose()?;
    let points = syntax.points.as_ref().map(|points| scope.expr(points)).transpose()?;
    let again = syntax.again.as_ref().map(|again| scope.expr(again)).transpose()?;
    if let Node::Tuple(values) = &target.node
        && values.len() != rules.fields.len()
    {
        let error = Error::input(format!(
            "this has {} values, but a position is {}",
            values.len(),
            rules.field_names()
        ));
        return Err(error.at(&target.span).with_help("to leave independent parts, join them with `&`"));
    }
    Ok(MoveLine { label, clauses, target, points, again, locals: scope.locals, span: span.clone() })
}
