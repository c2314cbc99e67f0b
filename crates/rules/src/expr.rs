//! Expressions with their names resolved: the form that the evaluator, compilers and provers all read.

use std::collections::BTreeSet;

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::{Rules, Span, Value, limits};

/// The index of a local name within its line or function. Every binding there has its own.
pub type Slot = usize;

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    /// A number, a truth value, a side, or the items or goals of a `pick` game.
    Const(Value),
    /// An index into [`Rules::params`].
    Param(usize),
    /// An index into [`Rules::fields`].
    Field(usize),
    /// The side to move.
    Turn,
    Local(Slot),
    /// An index into [`Rules::functions`]. A `let` without brackets is a call with no arguments.
    Call(usize, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// [`Evaluator::state`](crate::Evaluator::state) says how the arguments name a position.
    Ask(Question, Vec<Expr>),
    /// The golden ratio. It, `sqrt` and `/` stand only in the real arithmetic under `floor` and `ceil`.
    Phi,
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Arithmetic(Operator, Box<Expr>, Box<Expr>),
    Logic(Connective, Box<Expr>, Box<Expr>),
    /// `a < b <= c`, which stops at the first link that fails.
    Compare(Box<Expr>, Vec<(Relation, Expr)>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Both ends are included.
    Range(Box<Expr>, Option<Box<Expr>>),
    Tuple(Vec<Expr>),
    /// An item that is itself a `Range` is spliced.
    List(Vec<Expr>),
    /// An item that is itself a `Range` is spliced.
    Set(Vec<Expr>),
    /// `a & b & c`.
    Parts(Vec<Expr>),
    /// A list. `{… for …}` is [`Builtin::Set`] of one.
    Comprehension(Box<Expr>, Vec<Clause>),
    Index(Box<Expr>, Place),
    Slice(Box<Expr>, Option<Place>, Option<Place>),
}

/// An index or the end of a slice.
#[derive(Clone, Debug)]
pub struct Place {
    pub offset: Box<Expr>,
    /// It was written with a leading minus, which is part of `offset`, so the length is added to it.
    pub from_end: bool,
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
    With(Pattern, Expr),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(Slot),
    /// Takes apart a tuple, list or set of exactly this many items.
    Tuple(Vec<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
pub enum Operator {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "//")]
    Quotient,
    #[strum(serialize = "%")]
    Remainder,
    #[strum(to_string = "**", serialize = "^")]
    Power,
    #[strum(serialize = "xor")]
    Xor,
    /// Exact division, under `floor` and `ceil`.
    #[strum(serialize = "/")]
    Divide,
}

/// All but `Iff` leave the right side alone when the left settles the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Connective {
    And,
    Or,
    Implies,
    Iff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
pub enum Relation {
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = "in")]
    In,
    #[strum(serialize = "not in")]
    NotIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Builtin {
    Sum,
    Product,
    Min,
    Max,
    First,
    All,
    Any,
    Xor,
    Len,
    Count,
    Sorted,
    Reversed,
    Set,
    List,
    Parts,
    Abs,
    Gcd,
    Isqrt,
    BitAnd,
    BitOr,
    IsPrime,
    IsSquare,
    IsFibonacci,
    IsPower,
    Divisors,
    PrimeFactors,
    Digits,
    Zeckendorf,
    Valuation,
    Floor,
    Ceil,
    Sqrt,
    Updated,
    Subsets,
    Tuples,
    Multisets,
    Partitions,
}

impl Builtin {
    /// Whether, given one argument, it runs through that argument's items.
    pub fn is_fold(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Sum | Product
                | Min
                | Max
                | First
                | All
                | Any
                | Xor
                | Len
                | Count
                | Sorted
                | Reversed
                | Set
                | List
                | Parts
        )
    }

    /// The least and the greatest number of arguments.
    pub(crate) fn arity(self) -> (usize, usize) {
        use Builtin::*;
        match self {
            Parts => (0, 1),
            Min | Max => (1, usize::MAX),
            Gcd | BitAnd | BitOr => (2, usize::MAX),
            Digits | Subsets => (1, 2),
            IsPower | Valuation | Tuples | Multisets => (2, 2),
            Updated => (3, 3),
            _ => (1, 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Question {
    Wins,
    Loses,
    Draws,
    Grundy,
    Depth,
    Score,
    Moves,
    WinningMoves,
    DrawingMoves,
    WaysToWin,
    IsPosition,
}

/// What an expression depends on besides its local names, also through the functions that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    pub fields: bool,
    pub turn: bool,
    pub questions: bool,
    /// It can build a sum, with `&` or `parts`.
    pub parts: bool,
}

impl Reads {
    /// Whether the value is the same in every position, and needs no game solved.
    pub fn is_pure(self) -> bool {
        !(self.fields || self.turn || self.questions)
    }

    fn union(self, other: Self) -> Self {
        Self {
            fields: self.fields | other.fields,
            turn: self.turn | other.turn,
            questions: self.questions | other.questions,
            parts: self.parts | other.parts,
        }
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.node {
            Node::Const(_) | Node::Param(_) | Node::Field(_) | Node::Turn | Node::Local(_) | Node::Phi => {
                vec![]
            }
            Node::Call(_, items)
            | Node::Builtin(_, items)
            | Node::Ask(_, items)
            | Node::Tuple(items)
            | Node::List(items)
            | Node::Set(items)
            | Node::Parts(items) => items.iter().collect(),
            Node::Not(inner) | Node::Negate(inner) => vec![inner],
            Node::Arithmetic(_, left, right) | Node::Logic(_, left, right) => vec![left, right],
            Node::Compare(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|link| &link.1)).collect()
            }
            Node::If(condition, yes, no) => vec![condition, yes, no],
            Node::Range(low, high) => [&**low].into_iter().chain(high.as_deref()).collect(),
            Node::Comprehension(item, clauses) => clauses.iter().map(Clause::expr).chain([&**item]).collect(),
            Node::Index(row, place) => vec![row, &place.offset],
            Node::Slice(row, from, to) => {
                [row].into_iter().chain(from.iter().chain(to).map(|end| &end.offset)).map(|e| &**e).collect()
            }
        }
    }

    /// As [`Self::children`].
    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.node {
            Node::Const(_) | Node::Param(_) | Node::Field(_) | Node::Turn | Node::Local(_) | Node::Phi => {
                vec![]
            }
            Node::Call(_, items) | Node::Builtin(_, items) | Node::Ask(_, items) => {
                items.iter_mut().collect()
            }
            Node::Tuple(items) | Node::List(items) | Node::Set(items) | Node::Parts(items) => {
                items.iter_mut().collect()
            }
            Node::Not(inner) | Node::Negate(inner) => vec![inner],
            Node::Arithmetic(_, left, right) | Node::Logic(_, left, right) => vec![left, right],
            Node::Compare(first, links) => {
                [&mut **first].into_iter().chain(links.iter_mut().map(|link| &mut link.1)).collect()
            }
            Node::If(condition, yes, no) => vec![condition, yes, no],
            Node::Range(low, high) => [&mut **low].into_iter().chain(high.as_deref_mut()).collect(),
            Node::Comprehension(item, clauses) => {
                clauses.iter_mut().map(Clause::expr_mut).chain([&mut **item]).collect()
            }
            Node::Index(row, place) => vec![row, &mut place.offset],
            Node::Slice(row, from, to) => [&mut **row]
                .into_iter()
                .chain(from.iter_mut().chain(to).map(|end| &mut *end.offset))
                .collect(),
        }
    }

    /// Replaces each outermost node for which `by` has another.
    pub fn replace(&mut self, by: &dyn Fn(&Node) -> Option<Node>) {
        match by(&self.node) {
            Some(node) => self.node = node,
            None => {
                limits::with_stack(|| self.children_mut().into_iter().for_each(|child| child.replace(by)))
            }
        }
    }

    /// This expression and all those inside it, outermost first. It does not enter the functions that are called.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// The operands of a chain of one connective, from left to right. Any other expression is its own.
    pub fn operands(&self, connective: Connective) -> Vec<&Expr> {
        let (mut pending, mut found) = (vec![self], Vec::new());
        while let Some(expr) = pending.pop() {
            match &expr.node {
                Node::Logic(own, left, right) if *own == connective => pending.extend([&**right, &**left]),
                _ => found.push(expr),
            }
        }
        found
    }

    pub fn reads(&self, rules: &Rules) -> Reads {
        let nothing = Reads::default();
        self.descendants().fold(nothing, |all, expr| {
            all.union(match expr.node {
                Node::Field(_) => Reads { fields: true, ..nothing },
                Node::Turn => Reads { turn: true, ..nothing },
                Node::Ask(..) => Reads { questions: true, ..nothing },
                Node::Parts(_) | Node::Builtin(Builtin::Parts, _) => Reads { parts: true, ..nothing },
                // A function that is still being defined adds nothing by calling itself.
                Node::Call(function, _) => {
                    rules.functions.get(function).map_or(nothing, |function| function.reads)
                }
                _ => nothing,
            })
        })
    }

    /// The local names that it reads and does not bind itself, ascending.
    pub fn free_slots(&self) -> Vec<Slot> {
        let (mut read, mut bound) = (BTreeSet::new(), BTreeSet::new());
        for expr in self.descendants() {
            match &expr.node {
                Node::Local(slot) => read.extend([*slot]),
                Node::Comprehension(_, clauses) => bound.extend(clauses.iter().flat_map(Clause::slots)),
                _ => {}
            }
        }
        read.into_iter().filter(|slot| !bound.contains(slot)).collect()
    }

    /// Whether it has one value, whatever the position and the local names.
    pub fn is_constant(&self, rules: &Rules) -> bool {
        self.reads(rules).is_pure() && self.free_slots().is_empty()
    }
}

impl Clause {
    pub fn expr(&self) -> &Expr {
        let (Self::For(_, expr) | Self::If(expr) | Self::With(_, expr)) = self;
        expr
    }

    pub fn expr_mut(&mut self) -> &mut Expr {
        let (Self::For(_, expr) | Self::If(expr) | Self::With(_, expr)) = self;
        expr
    }

    /// The clause, as several if it is a condition with `and`.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self {
            Self::If(condition) => {
                condition.operands(Connective::And).into_iter().cloned().map(Self::If).collect()
            }
            other => vec![other.clone()],
        }
    }

    /// The names that it binds.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::For(pattern, _) | Self::With(pattern, _) => pattern.slots(),
            Self::If(_) => vec![],
        }
    }
}

impl Pattern {
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Name(slot) => vec![*slot],
            Self::Tuple(patterns) => patterns.iter().flat_map(Self::slots).collect(),
        }
    }
}
