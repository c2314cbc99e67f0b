//! A game's positions, endings and moves as terms, so that they can be put into sentences and claims.

use bouton_rules::{
    Builtin, Clause, FieldKind, LabelPiece, MoveLine, Outcome, Pattern, Question, Relation, Rules,
};
use itertools::Itertools;

use crate::document::{Prose, prose};
use crate::term::{Combination, Op, Reader, Term};

/// More kinds of move than this cannot be gone through one by one.
const MOST_LINES: usize = 24;

/// The rules for one side, in a game whose fields are natural numbers.
#[derive(Clone, Debug)]
pub struct Playbook {
    pub fields: Vec<Term>,
    /// The `where` condition.
    pub condition: Term,
    /// Each `reach` line's condition, with the result for the player to move. The first that holds counts.
    pub endings: Vec<(Term, Outcome)>,
    pub lines: Vec<Line>,
}

/// One kind of move.
#[derive(Clone, Debug)]
pub struct Line {
    label: Option<Vec<Piece>>,
    /// What the mover chooses, each with the collection that it is chosen from.
    pub choices: Vec<(Term, Term)>,
    /// The `if` clauses.
    pub condition: Term,
    /// The fields of each part that is left.
    pub parts: Vec<Vec<Term>>,
}

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Value(Term),
}

/// The fields as names, if all are natural numbers.
pub fn fields_of(rules: &Rules) -> Option<Vec<Term>> {
    let name =
        |field: &bouton_rules::Field| (field.kind == FieldKind::Natural).then(|| Term::name(&field.name));
    rules.fields.iter().map(name).collect::<Option<Vec<_>>>().filter(|fields| !fields.is_empty())
}

/// The first of these names, or of the first with a number, that is not `taken` and is free in a claim.
pub fn fresh_name(rules: &Rules, wanted: &[&str], taken: &[Term]) -> Term {
    let numbered = (1..).map(|count| format!("{}{count}", wanted[0]));
    let is_free = |name: &String| {
        rules.claim(name).is_ok_and(|claim| claim.free.len() == 1) && !taken.contains(&Term::name(name))
    };
    Term::name(&wanted.iter().map(|name| name.to_string()).chain(numbered).find(is_free).unwrap_or_default())
}

/// The question about a position, with `turn` to move.
pub fn ask(rules: &Rules, question: Question, position: &[Term], turn: u8) -> Term {
    let side = rules.sides.get(usize::from(turn)).map(|side| Term::name(&side.to_string()));
    Term::raw(Op::Ask(question), position.iter().cloned().chain(side))
}

impl Playbook {
    /// `None` if the rules say something that terms cannot.
    pub fn of(rules: &Rules, turn: u8) -> Option<Self> {
        let fields = fields_of(rules).filter(|_| !rules.is_scoring() && !rules.has_again())?;
        let mut reader = Reader::new(rules, turn);
        let condition =
            rules.condition.as_ref().map_or(Some(Term::TRUE), |body| reader.term(&body.expr, &[]))?;
        let mut ending = |reach: &bouton_rules::Reach| {
            Some((reader.term(&reach.condition.expr, &[])?, rules.outcome_at(reach.ending, turn)))
        };
        let endings = rules.endings.iter().map(&mut ending).collect::<Option<_>>()?;
        let mut unfolding = Unfolding { rules, fields: &fields, reader, lines: Vec::new() };
        for line in &rules.moves {
            let blank = Line { label: None, choices: Vec::new(), condition: Term::TRUE, parts: Vec::new() };
            unfolding.clauses(line, &line.clauses, blank, vec![Term::FALSE; line.locals.len()])?;
        }
        let lines = unfolding.lines;
        Some(Self { fields, condition, endings, lines })
    }

    pub fn position(&self) -> Term {
        Term::tuple(&self.fields)
    }

    /// No `reach` line has ended the game.
    pub fn goes_on(&self) -> Term {
        !Term::any(self.endings.iter().map(|(condition, _)| condition.clone()))
    }

    /// The line's choices are allowed and lead to a position.
    pub fn allows(&self, line: &Line) -> Term {
        let is_position = |part: &Vec<Term>| {
            Term::all(part.iter().map(|field| field.at_least(0))) & self.condition.with(&self.fields, part)
        };
        line.guard() & Term::all(line.parts.iter().map(is_position))
    }

    /// All the names that the rules use.
    pub fn names(&self) -> Vec<Term> {
        self.fields.iter().cloned().chain(self.lines.iter().flat_map(Line::names)).unique().collect()
    }

    /// The constants in the rules, ascending.
    pub fn numbers(&self) -> Vec<i64> {
        let of_lines = self.lines.iter().flat_map(|line| [line.guard(), line.target()]);
        let terms = of_lines.chain([self.condition.clone(), self.goes_on()]).collect_vec();
        terms
            .iter()
            .flat_map(Term::subterms)
            .filter_map(Term::as_number)
            .map(i64::abs)
            .sorted_unstable()
            .dedup()
            .collect()
    }
}

impl Line {
    pub fn names(&self) -> Vec<Term> {
        self.choices.iter().map(|(name, _)| name.clone()).collect()
    }

    /// What the line's own clauses require.
    pub fn guard(&self) -> Term {
        Term::all(self.choices.iter().map(|(name, items)| name.is(Relation::In, items))) & &self.condition
    }

    pub fn target(&self) -> Term {
        match &self.parts[..] {
            [only] => Term::tuple(only),
            parts => Term::raw(Op::Parts, parts.iter().map(|part| Term::tuple(part))),
        }
    }

    /// The move with these values for its choices, whose ranges become part of its condition.
    pub fn choosing(&self, values: &[Term]) -> Self {
        let names = self.names();
        let put = |term: &Term| term.with(&names, values);
        let piece = |piece: &Piece| {
            if let Piece::Value(term) = piece { Piece::Value(put(term)) } else { piece.clone() }
        };
        Self {
            label: self.label.as_ref().map(|label| label.iter().map(piece).collect()),
            choices: Vec::new(),
            condition: put(&self.guard()),
            parts: self.parts.iter().map(|part| part.iter().map(put).collect()).collect(),
        }
    }

    /// The move in two cases, with a condition for each, if what it leaves has a least or greatest of two terms.
    pub fn by_cases(&self) -> Option<[(Term, Self); 2]> {
        let (extreme, [small, large]) =
            self.parts.iter().flatten().flat_map(Term::subterms).find_map(|term| match term.shape()? {
                (Op::Builtin(Builtin::Min), [one, other]) => Some((term, [one, other])),
                (Op::Builtin(Builtin::Max), [one, other]) => Some((term, [other, one])),
                _ => None,
            })?;
        let is_first = extreme.operands()[0].at_most(&extreme.operands()[1]);
        Some([(is_first.clone(), small), (!is_first, large)].map(|(when, value)| {
            let put = |field: &Term| field.with(std::slice::from_ref(extreme), std::slice::from_ref(value));
            let parts = self.parts.iter().map(|part| part.iter().map(put).collect()).collect();
            (when.clone(), Self { parts, condition: &self.condition & when, ..self.clone() })
        }))
    }

    /// The value of `choice` that makes `field` of the target equal `value`, if the field rises or falls with it.
    pub fn solved_for(choice: &Term, field: &Term, value: &Term) -> Option<Term> {
        let sign = Combination::of(field).coefficient(choice);
        let rest = field - choice * sign;
        (sign.abs() == 1 && !rest.mentions(choice)).then(|| (value - rest) * sign)
    }

    /// The move of this kind that leads to `target`, if its choices can be read off.
    pub fn reaching(&self, target: &[Term]) -> Option<Self> {
        let [fields] = &self.parts[..] else { return None };
        let value = |choice: &Term| {
            fields.iter().zip(target).find_map(|(field, value)| Self::solved_for(choice, field, value))
        };
        let chosen = self.choosing(&self.names().iter().map(value).collect::<Option<Vec<_>>>()?);
        let agrees = |(one, other): (&Term, &Term)| one - other == 0.into();
        chosen.parts[0]
            .iter()
            .zip(target)
            .all(agrees)
            .then(|| Self { parts: vec![target.to_vec()], ..chosen })
    }

    /// The label, with each of its terms set by `set`.
    pub fn label(&self, set: impl Fn(&Term) -> Prose) -> Option<Prose> {
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => prose![text.as_str()],
            Piece::Value(term) => set(term),
        };
        self.label.as_ref().map(|label| Prose::joined(label.iter().map(piece), ""))
    }

    /// The terms that the label shows.
    pub fn shown(&self) -> Vec<&Term> {
        self.label
            .iter()
            .flatten()
            .filter_map(|piece| if let Piece::Value(term) = piece { Some(term) } else { None })
            .collect()
    }
}

/// Writes out the clauses that choose between a few alternatives, each as a line of its own.
struct Unfolding<'a> {
    rules: &'a Rules,
    fields: &'a [Term],
    reader: Reader<'a>,
    lines: Vec<Line>,
}

impl Unfolding<'_> {
    fn clauses(
        &mut self,
        source: &MoveLine,
        clauses: &[Clause],
        mut line: Line,
        mut locals: Vec<Term>,
    ) -> Option<()> {
        for (index, clause) in clauses.iter().enumerate() {
            let term = self.reader.term(clause.expr(), &locals)?;
            match clause {
                Clause::If(_) if term == Term::FALSE => return Some(()),
                Clause::If(_) => line.condition = line.condition & term,
                Clause::With(pattern, _) => bind(pattern, &term, &mut locals)?,
                Clause::For(pattern, _) => {
                    return self.choice(source, (pattern, &term), &clauses[index + 1..], line, locals);
                }
            }
        }
        let mut piece = |piece: &LabelPiece| match piece {
            LabelPiece::Text(text) => Some(Piece::Text(text.clone())),
            LabelPiece::Value(expr) => self.reader.term(expr, &locals).map(Piece::Value),
        };
        line.label = source.label.as_ref().and_then(|label| label.iter().map(&mut piece).collect());
        let target = self.reader.term(&source.target, &locals)?;
        line.parts = target.split(Op::Parts).iter().map(|part| part.split(Op::Tuple)).collect();
        let fits = |part: &Vec<Term>| {
            part.len() == self.fields.len()
                && part.iter().flat_map(Term::subterms).all(|term| term.op() != Some(Op::Parts))
        };
        (line.parts.iter().all(fits) && self.lines.len() < MOST_LINES).then(|| self.lines.push(line))
    }

    fn choice(
        &mut self,
        source: &MoveLine,
        (pattern, items): (&Pattern, &Term),
        rest: &[Clause],
        mut line: Line,
        mut locals: Vec<Term>,
    ) -> Option<()> {
        let is_natural = |item: &Term| match item.shape() {
            Some((Op::Range, [low, _])) => low.as_number().is_none_or(|low| low >= 0),
            _ => item.as_number().is_some_and(|number| number >= 0),
        };
        match (items.shape()?, pattern) {
            ((Op::If, [condition, yes, no]), _) => [(condition.clone(), yes), (!condition.clone(), no)]
                .into_iter()
                .try_for_each(|(condition, items)| {
                    let line = Line { condition: &line.condition & condition, ..line.clone() };
                    self.choice(source, (pattern, items), rest, line, locals.clone())
                }),
            ((op, members), Pattern::Name(slot))
                if op == Op::Range && is_natural(items)
                    || matches!(op, Op::Set | Op::List) && members.iter().all(is_natural) =>
            {
                locals[*slot] =
                    fresh_name(self.rules, &[&source.locals[*slot]], &[self.fields, &line.names()].concat());
                line.choices.push((locals[*slot].clone(), items.clone()));
                self.clauses(source, rest, line, locals)
            }
            ((Op::Set | Op::List | Op::Range, members), _) => {
                let numbers = items
                    .numbers(MOST_LINES)
                    .map(|numbers| numbers.into_iter().map(Term::from).collect_vec());
                let is_listed = items.op() != Some(Op::Range)
                    && members.iter().all(|member| member.op() != Some(Op::Range));
                numbers.or(is_listed.then(|| members.to_vec()))?.iter().try_for_each(|member| {
                    bind(pattern, member, &mut locals)?;
                    self.clauses(source, rest, line.clone(), locals.clone())
                })
            }
            _ => None,
        }
    }
}

fn bind(pattern: &Pattern, value: &Term, locals: &mut [Term]) -> Option<()> {
    match (pattern, value.shape()) {
        (Pattern::Name(slot), _) => locals[*slot] = value.clone(),
        (Pattern::Tuple(patterns), Some((Op::Tuple, items))) if patterns.len() == items.len() => {
            patterns.iter().zip(items).try_for_each(|(pattern, item)| bind(pattern, item, locals))?
        }
        _ => return None,
    }
    Some(())
}
