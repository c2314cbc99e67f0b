//! The game of one part, read from the rules that were written for it.

use bouton_budget::Budget;
use bouton_rules::{
    Builtin, Clause, Evaluator, Expr, FieldKind, Fold, Int, Node, Pattern, Question, Result, Rules, Settings,
    Slot, State, Value,
};
use bouton_solve::{Measure, PartisanValues};

use super::ending::{End, When};
use super::writer::Rewritten;
use crate::Game;
use crate::planner::variant::holds;

pub struct Part {
    pub text: String,
    pub game: Game,
    /// In a game with `sides`.
    values: Option<PartisanValues>,
}

impl Part {
    /// `None` if the sum of such parts would not end as the whole game does.
    pub fn of(written: &Rewritten, end: Option<End>, misere: bool, budget: &Budget) -> Result<Option<Self>> {
        let rules = Rules::parse("a part", &written.text, &Settings { params: Vec::new(), misere }, budget)?;
        // What is dropped must have no moves, and nor must what ends the game.
        let ends_at_zero = end.is_some_and(|end| end.when != When::Empty);
        for number in 0..written.least_kept.max(ends_at_zero.into()) {
            let position = Value::from_fields(rules.fields.iter().map(|_| number.into()));
            for turn in 0..rules.sides.len().max(1) as u8 {
                if !Evaluator::new(&rules, budget)
                    .moves(&State { position: position.clone(), turn })?
                    .is_empty()
                {
                    return Ok(None);
                }
            }
        }
        let mut game = Game::from(rules);
        // Play is misère only if nobody is stuck before the end.
        let has_moves =
            |names: &[String]| format!("{} > 0 iff len(moves({})) > 0", names.join(" + "), names.join(", "));
        if end.is_some_and(|end| end.is_loss)
            && !(game.rules.sides.is_empty() && holds(&mut game, has_moves, budget)?)
        {
            return Ok(None);
        }
        let values = (!game.rules.sides.is_empty()).then(|| PartisanValues::of(vec![game.rules.clone()]));
        Ok(Some(Self { text: written.text.clone(), game, values }))
    }

    /// The value of a sum of such parts. With `sides` it is `None` where they have no canonical forms.
    pub fn value(&mut self, measure: Measure, sum: &State, budget: &Budget) -> Result<Option<Int>> {
        match &mut self.values {
            Some(values) => values.outcome(std::slice::from_ref(&sum.position), sum.turn, budget),
            None => self.game.value(measure, sum, budget).map(Some),
        }
    }

    pub fn methods(&self) -> Vec<String> {
        if self.values.is_some() { vec!["their canonical forms".into()] } else { self.game.methods() }
    }
}

/// The items of a fold that asks who wins lists of heaps, as they ask the same of sums in the game of one heap.
pub fn fold_over_sums(fold: &Fold, rules: &Rules, budget: &Budget) -> Option<Expr> {
    let mut items = fold.items.clone();
    let at = |node| Expr { node, span: fold.items.span.clone() };
    items.replace(&|node| {
        let is_named =
            matches!(node, Node::Param(_)) || matches!(node, Node::Call(_, given) if given.is_empty());
        let named = is_named.then(|| at(node.clone())).filter(|expr| expr.is_constant(rules))?;
        Evaluator::new(rules, budget).value(&named, &[], None).ok().map(Node::Const)
    });
    let Node::Comprehension(_, clauses) = &items.node else { return None };
    // Anything but a list might name a position by a `start` line.
    let draws = |slot: Slot, clause: &Clause| {
        let is_of_lists = matches!(
            clause.expr().node,
            Node::Builtin(Builtin::Tuples | Builtin::Multisets | Builtin::Partitions, _)
        );
        is_of_lists && matches!(clause, Clause::For(Pattern::Name(name), _) if *name == slot)
    };
    let is_list = |given: &Expr| match given.node {
        Node::Local(slot) => clauses.iter().any(|clause| draws(slot, clause)),
        ref node => matches!(node, Node::List(_)),
    };
    let is_plain = |expr: &Expr| match &expr.node {
        Node::Ask(Question::Grundy, _) if !rules.endings.is_empty() => false,
        Node::Ask(Question::Wins | Question::Loses | Question::Grundy, given) => {
            given.len() == 1 && is_list(&given[0])
        }
        node => !matches!(node, Node::Ask(..) | Node::Call(..) | Node::Param(_)),
    };
    (rules.fields[0].kind == FieldKind::List && items.descendants().all(is_plain)).then_some(())?;
    items.replace(&|node| match node {
        Node::Ask(question, list) => {
            Some(Node::Ask(*question, vec![at(Node::Builtin(Builtin::Parts, list.clone()))]))
        }
        _ => None,
    });
    Some(items)
}
