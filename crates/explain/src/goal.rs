//! What a player aims for under a formula: a losing position for the opponent, or a smaller Grundy value.

use bouton_budget::Budget;
use bouton_rules::{Evaluator, Operator, Question, Relation, Result, Rules, State, Value};

use crate::playbook::{Line, Playbook, ask, fresh_name};
use crate::term::{Op, Term};

#[derive(Clone, Debug)]
pub struct Goal<'a> {
    pub rules: &'a Rules,
    pub book: Playbook,
    pub turn: u8,
    /// Where the player to move loses, or the Grundy value.
    pub formula: Term,
    /// The same for the player who moves next.
    next: Term,
    /// The name of the Grundy value that is aimed for.
    pub value: Option<Term>,
}

/// A formula that is the nim-sum of some terms, or compares it with something.
pub struct NimSum {
    pub heaps: Vec<Term>,
    /// As in misère Nim, it is to be 1 rather than 0 when no heap is above 1.
    pub is_misere: bool,
}

impl<'a> Goal<'a> {
    /// `formulas` has one formula for each side.
    pub fn new(rules: &'a Rules, formulas: &[Term], turn: u8) -> Option<Self> {
        let (book, formula) = (Playbook::of(rules, turn)?, formulas.get(usize::from(turn))?.clone());
        let value = (!formula.is_condition()).then(|| fresh_name(rules, &["v", "w", "u"], &book.names()));
        let next = formulas[(usize::from(turn) + 1) % formulas.len()].clone();
        let adds_up = value.is_some() && rules.obeys_sprague_grundy();
        (adds_up || book.lines.iter().all(|line| line.parts.len() == 1)).then_some(Self {
            rules,
            book,
            turn,
            formula,
            next,
            value,
        })
    }

    /// The formula at the position that a move leaves.
    pub fn after(&self, line: &Line) -> Term {
        match &line.parts[..] {
            [only] => self.next.with(&self.book.fields, only),
            parts => Term::xor(parts.iter().map(|part| self.next.with(&self.book.fields, part))),
        }
    }

    /// The move reaches the aim.
    pub fn lands(&self, line: &Line) -> Term {
        self.value.as_ref().map_or(self.after(line), |value| self.after(line).equals(value))
    }

    /// The fields are a position at which the game goes on.
    pub fn in_play(&self) -> Term {
        &self.book.condition & self.book.goes_on()
    }

    /// The same, and there is a move to make wherever the formula calls for one.
    pub fn to_play(&self) -> Term {
        self.in_play() & if self.rules.misere { !self.is_over() } else { Term::TRUE }
    }

    /// The aim is yet to be reached.
    pub fn is_open(&self) -> Term {
        self.value.as_ref().map_or(!self.formula.clone(), |value| value.stated(Relation::Less, &self.formula))
    }

    pub fn ask(&self, question: Question) -> Term {
        ask(self.rules, question, &self.book.fields, self.turn)
    }

    /// By the rules themselves, no move is left.
    pub fn is_over(&self) -> Term {
        self.ask(Question::Moves).stated(Relation::Equal, Term::raw(Op::Set, []))
    }

    /// Whether the fields are a position from which there is a move.
    pub fn can_move(&self, fields: &[i64], budget: &Budget) -> Result<bool> {
        let fields = Value::from_fields(fields.iter().map(|number| Value::from(*number)));
        let Some(position) = Evaluator::new(self.rules, budget).position(fields)? else { return Ok(false) };
        Ok(!Evaluator::new(self.rules, budget)
            .first_moves(&State { position, turn: self.turn }, 1, false)?
            .is_empty())
    }

    /// By the rules themselves, there is such a move. Those of `unordered` games are sorted, so they cannot be named.
    pub fn is_move(&self, line: &Line) -> Term {
        if self.rules.unordered {
            Term::TRUE
        } else {
            line.target().stated(Relation::In, self.ask(Question::Moves))
        }
    }

    /// A name that the rules and the formula do not use.
    pub fn fresh(&self, wanted: &[&str], taken: &[Term]) -> Term {
        fresh_name(self.rules, wanted, &[&self.book.names(), self.value.as_slice(), taken].concat())
    }

    /// The nim-sum, if the formula is written with `xor`.
    pub fn written_nim_sum(&self) -> Option<NimSum> {
        let is_xor = |term: &Term| term.op() == Some(Op::Arithmetic(Operator::Xor));
        self.nim_sum().filter(|_| self.formula.subterms().any(is_xor))
    }

    pub fn nim_sum(&self) -> Option<NimSum> {
        let xor = Op::Arithmetic(Operator::Xor);
        let plain = |heaps| Some(NimSum { heaps, is_misere: false });
        match self.formula.shape() {
            _ if self.value.is_some() => plain(self.formula.split(xor)),
            Some((Op::Compare(Relation::Equal), [sum, Term::Number(0)])) => plain(sum.split(xor)),
            Some((Op::Compare(Relation::Equal), [sum, last])) if last.op() == Some(Op::If) => {
                Some(NimSum { heaps: sum.split(xor), is_misere: true })
            }
            Some((Op::Compare(Relation::Equal), [one, other])) if other.as_number().is_none() => {
                plain([one.split(xor), other.split(xor)].concat())
            }
            _ => None,
        }
    }
}

impl NimSum {
    /// The heap with this index is above its balance.
    pub fn lowers(&self, index: usize, value: Option<&Term>) -> Term {
        self.balance(index, value).stated(Relation::Less, &self.heaps[index])
    }

    /// What the heap with this index must become for the nim-sum to be right.
    pub fn balance(&self, index: usize, value: Option<&Term>) -> Term {
        let others = [&self.heaps[..index], &self.heaps[index + 1..]].concat();
        let is_last_stage = || Term::call(bouton_rules::Builtin::Max, others.clone()).at_most(1);
        let flip = self.is_misere.then(|| is_last_stage().choose(1.into(), 0.into()));
        Term::xor(others.iter().cloned().chain(value.cloned()).chain(flip))
    }
}
