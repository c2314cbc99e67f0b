//! Resolves the names in one line's expressions.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strum::VariantNames;

use crate::syntax::{ClauseKind, ClauseSyntax, Form, PatternSyntax, Syntax};
use crate::{
    Body, Builtin, Clause, Error, Expr, Node, Operator, Pattern, Place, Question, Reads, Relation, Result,
    Rules, Slot, Span, limits,
};

/// Where an expression stands, which decides what it may read.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Let,
    Rule,
    Where,
    /// A line, with this keyword, that is worked out apart from any position.
    Fixed(&'static str),
    Question,
    Claim,
}

/// What the parent of an expression allows it.
#[derive(Clone, Copy, PartialEq)]
enum Allow {
    Nothing,
    Reals,
    EndlessRange,
}

pub struct Scope<'a> {
    rules: &'a Rules,
    context: Context,
    visible: Vec<Slot>,
    /// The visible slots by name, the innermost last.
    named: FxHashMap<String, Vec<Slot>>,
    pub locals: Vec<String>,
    /// The free names of a claim.
    pub free: BTreeMap<String, Slot>,
    /// The name and arity of the function whose body this is.
    pub defining: Option<(&'a str, usize)>,
}

impl<'a> Scope<'a> {
    pub fn new(rules: &'a Rules, context: Context) -> Self {
        Self {
            rules,
            context,
            visible: Vec::new(),
            named: FxHashMap::default(),
            locals: Vec::new(),
            free: BTreeMap::new(),
            defining: None,
        }
    }

    pub fn bind(&mut self, name: &str) -> Slot {
        self.visible.push(self.locals.len());
        self.named.entry(name.into()).or_default().push(self.locals.len());
        self.locals.push(name.into());
        self.locals.len() - 1
    }

    pub fn with_arguments(mut self, names: &[Span]) -> Result<Self> {
        if let Some(twice) = names.iter().duplicates_by(|name| name.text()).next() {
            return Err(Error::input(format!("`{}` is named twice", twice.text())).at(twice));
        }
        for name in names {
            self.bind(name.text());
        }
        Ok(self)
    }

    pub fn body(mut self, syntax: &Syntax) -> Result<Body> {
        Ok(Body { expr: self.expr(syntax)?, locals: self.locals })
    }

    pub fn expr(&mut self, syntax: &Syntax) -> Result<Expr> {
        self.allowing(syntax, Allow::Nothing)
    }

    fn allowing(&mut self, syntax: &Syntax, allow: Allow) -> Result<Expr> {
        let node = limits::with_stack(|| self.node(syntax, allow)).map_err(|error| error.at(&syntax.span))?;
        Ok(Expr { node, span: syntax.span.clone() })
    }

    fn all(&mut self, operands: &[Syntax], allow: Allow) -> Result<Vec<Expr>> {
        operands.iter().map(|operand| self.allowing(operand, allow)).collect()
    }

    fn place(&mut self, syntax: &Syntax) -> Result<Place> {
        let leftmost = std::iter::successors(Some(syntax), |outer| {
            outer.operands.first().filter(|first| first.span.range.start == outer.span.range.start)
        });
        let from_end = leftmost.last().is_some_and(|first| matches!(first.form, Form::Negate));
        Ok(Place { offset: Box::new(self.expr(syntax)?), from_end })
    }

    fn node(&mut self, syntax: &Syntax, allow: Allow) -> Result<Node> {
        let operands = syntax.operands.as_slice();
        let reals = if allow == Allow::Reals { allow } else { Allow::Nothing };
        let mut operand = |index: usize, allow| self.allowing(&operands[index], allow).map(Box::new);
        Ok(match &syntax.form {
            Form::Literal(value) => Node::Const(value.clone()),
            Form::Name => self.name(syntax.span.text(), allow)?,
            Form::Call(name) => self.call(name, operands, allow)?,
            Form::Not => Node::Not(operand(0, Allow::Nothing)?),
            Form::Negate => Node::Negate(operand(0, reals)?),
            Form::Arithmetic(Operator::Divide, sign) if allow != Allow::Reals => {
                let help = "write `//` to round down, or put the fraction inside `floor(…)` or `ceil(…)`";
                return Err(Error::input("`/` does not give a whole number").at(sign).with_help(help));
            }
            Form::Arithmetic(operator, _) => {
                let (left, right) = match operator {
                    Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide => {
                        (reals, reals)
                    }
                    Operator::Power => (reals, Allow::Nothing),
                    _ => (Allow::Nothing, Allow::Nothing),
                };
                Node::Arithmetic(*operator, operand(0, left)?, operand(1, right)?)
            }
            Form::Logic(connective) => {
                Node::Logic(*connective, operand(0, Allow::Nothing)?, operand(1, Allow::Nothing)?)
            }
            Form::Compare(relations) => {
                let first = operand(0, Allow::Nothing)?;
                let links = relations.iter().enumerate().map(|(index, &relation)| {
                    let is_membership =
                        matches!(relation, Relation::In | Relation::NotIn) && index + 1 == relations.len();
                    Ok((
                        relation,
                        *operand(
                            index + 1,
                            if is_membership { Allow::EndlessRange } else { Allow::Nothing },
                        )?,
                    ))
                });
                Node::Compare(first, links.collect::<Result<_>>()?)
            }
            Form::If => Node::If(operand(0, Allow::Nothing)?, operand(1, reals)?, operand(2, reals)?),
            Form::Range if operands.len() == 2 => {
                Node::Range(operand(0, Allow::Nothing)?, Some(operand(1, Allow::Nothing)?))
            }
            Form::Range if allow == Allow::EndlessRange => Node::Range(operand(0, Allow::Nothing)?, None),
            Form::Range => {
                let help = "a range without an end serves only in `first`, `any` and `all`";
                return Err(Error::input("this range has no end").with_help(help));
            }
            Form::Tuple => Node::Tuple(self.all(operands, Allow::Nothing)?),
            Form::List => Node::List(self.all(operands, Allow::Nothing)?),
            Form::Set => Node::Set(self.all(operands, Allow::Nothing)?),
            Form::SetOf => Node::Builtin(Builtin::Set, self.all(operands, Allow::Nothing)?),
            Form::Parts => Node::Parts(self.all(operands, Allow::Nothing)?),
            Form::Comprehension(clauses) => {
                let outer = self.visible.len();
                let clauses = self.clauses_allowing(
                    clauses,
                    if allow == Allow::EndlessRange { allow } else { Allow::Nothing },
                )?;
                let item = self.expr(&operands[0])?;
                for slot in self.visible.drain(outer..) {
                    self.named.get_mut(&self.locals[slot]).and_then(Vec::pop);
                }
                Node::Comprehension(Box::new(item), clauses)
            }
            Form::Index => Node::Index(operand(0, Allow::Nothing)?, self.place(&operands[1])?),
            Form::Slice { from, to } => Node::Slice(
                operand(0, Allow::Nothing)?,
                from.then(|| self.place(&operands[1])).transpose()?,
                to.then(|| self.place(&operands[operands.len() - 1])).transpose()?,
            ),
        })
    }

    /// The names that the clauses bind stay visible.
    pub fn clauses(&mut self, clauses: &[ClauseSyntax]) -> Result<Vec<Clause>> {
        self.clauses_allowing(clauses, Allow::Nothing)
    }

    fn clauses_allowing(&mut self, clauses: &[ClauseSyntax], in_loops: Allow) -> Result<Vec<Clause>> {
        let resolve = |ClauseSyntax { kind, value }: &ClauseSyntax| {
            let value = self.allowing(
                value,
                if matches!(kind, ClauseKind::For(_)) { in_loops } else { Allow::Nothing },
            )?;
            Ok(match kind {
                ClauseKind::For(pattern) => Clause::For(self.pattern(pattern), value),
                ClauseKind::With(pattern) => Clause::With(self.pattern(pattern), value),
                ClauseKind::If => Clause::If(value),
            })
        };
        clauses.iter().map(resolve).collect()
    }

    fn pattern(&mut self, pattern: &PatternSyntax) -> Pattern {
        match pattern {
            PatternSyntax::Name(name) => Pattern::Name(self.bind(name.text())),
            PatternSyntax::Tuple(inner) => {
                Pattern::Tuple(inner.iter().map(|pattern| self.pattern(pattern)).collect())
            }
        }
    }

    fn name(&mut self, name: &str, allow: Allow) -> Result<Node> {
        if let Some(&slot) = self.named.get(name).and_then(|slots| slots.last()) {
            return Ok(Node::Local(slot));
        }
        let node = match self.rules.names.values.get(name) {
            // A claim about `n` covers every number, also where a field is called `n`.
            Some(Node::Field(_)) if self.context == Context::Claim => return Ok(self.free_name(name)),
            Some(node) => node.clone(),
            None if name == "phi" => return real(Node::Phi, "`phi`", allow),
            None if self.context == Context::Claim => return Ok(self.free_name(name)),
            None => return Err(self.unknown_name(name)),
        };
        let reads = match node {
            Node::Field(_) => Reads { fields: true, ..Reads::default() },
            Node::Turn => Reads { turn: true, ..Reads::default() },
            Node::Call(function, _) => self.rules.functions[function].reads,
            _ => Reads::default(),
        };
        self.permit(name, reads).map(|()| node)
    }

    fn free_name(&mut self, name: &str) -> Node {
        Node::Local(*self.free.entry(name.into()).or_insert_with(|| {
            self.locals.push(name.into());
            self.locals.len() - 1
        }))
    }

    fn unknown_name(&self, name: &str) -> Error {
        let error = Error::input(format!("unknown name `{name}`"));
        let is_function =
            self.rules.names.functions.contains_key(name) || built_in_names().any(|known| known == name);
        let error = match name {
            _ if is_function => return error.with_help(format!("`{name}` is a function: write `{name}(…)`")),
            "turn" => return error.with_help("`turn` needs a line such as `sides left, right`"),
            _ if self.context == Context::Question => {
                error.with_help("to ask about every value of a name, use `prove`")
            }
            _ if self.context == Context::Rule => {
                error.with_help(format!("to let the player choose it, add `for {name} in …`"))
            }
            _ => error.with_help("a `let` or `param` must stand above the definitions that use it"),
        };
        let locals = self.visible.iter().map(|&slot| self.locals[slot].as_str());
        error.suggesting(
            name,
            locals.chain(self.rules.names.values.keys().map(String::as_str)).chain(["true", "false"]),
        )
    }

    fn permit(&self, name: &str, reads: Reads) -> Result<()> {
        let message = match self.context {
            Context::Let => return Ok(()),
            Context::Question | Context::Claim if reads.fields || reads.turn => {
                format!("`{name}` depends on the position being played, so it is for rules only")
            }
            Context::Question | Context::Claim if reads.questions && self.rules.fields.is_empty() => {
                format!("`{name}` asks about a game, but none was named")
            }
            Context::Question | Context::Claim => return Ok(()),
            _ if reads.questions => format!("`{name}` asks a question, which rules may not do"),
            Context::Where if reads.turn => {
                format!("`{name}` depends on the side to move, which `where` may not")
            }
            Context::Fixed(line) if reads.fields || reads.turn => {
                format!("`{name}` depends on the position, which a `{line}` line may not")
            }
            _ => return Ok(()),
        };
        Err(Error::input(message))
    }

    fn call(&mut self, callee: &Span, arguments: &[Syntax], allow: Allow) -> Result<Node> {
        let (name, functions) = (callee.text(), &self.rules.functions);
        let own = self
            .defining
            .filter(|&(own, _)| own == name)
            .map(|(_, arity)| (functions.len(), arity, Reads::default()));
        let defined =
            || self.rules.names.functions.get(name).map(|&at| (at, functions[at].arity, functions[at].reads));
        if let Some((function, arity, reads)) = own.or_else(defined) {
            self.permit(name, reads).map_err(|error| error.at(callee))?;
            count_arguments(name, (arity, arity), arguments)?;
            return Ok(Node::Call(function, self.all(arguments, Allow::Nothing)?));
        }
        if let Ok(question) = name.parse::<Question>() {
            self.permit(name, Reads { questions: true, ..Reads::default() })
                .map_err(|error| error.at(callee))?;
            return Ok(Node::Ask(question, self.all(arguments, Allow::Nothing)?));
        }
        let builtin = name.parse::<Builtin>().map_err(|_| self.unknown_function(name).at(callee))?;
        count_arguments(name, builtin.arity(), arguments)?;
        let inner = match builtin {
            Builtin::Floor | Builtin::Ceil => Allow::Reals,
            Builtin::Abs if allow == Allow::Reals => allow,
            Builtin::Min | Builtin::Max if allow == Allow::Reals && arguments.len() > 1 => allow,
            Builtin::First | Builtin::Any | Builtin::All => Allow::EndlessRange,
            _ => Allow::Nothing,
        };
        let node = Node::Builtin(builtin, self.all(arguments, inner)?);
        if builtin == Builtin::Sqrt { real(node, "`sqrt`", allow) } else { Ok(node) }
    }

    fn unknown_function(&self, name: &str) -> Error {
        let error = Error::input(format!("unknown function `{name}`"));
        match name {
            "range" => error.with_help("write `a..b`, which includes both ends"),
            "pow" => error.with_help("write `a ** b`"),
            _ if self.rules.names.values.contains_key(name) => error.with_help(format!(
                "`{name}` is a value: write `{name} * (…)` to multiply, or `{name}[…]` to index"
            )),
            _ => error.suggesting(
                name,
                self.rules.names.functions.keys().map(String::as_str).chain(built_in_names()),
            ),
        }
    }
}

fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    Builtin::VARIANTS.iter().chain(Question::VARIANTS).copied()
}

fn real(node: Node, what: &str, allow: Allow) -> Result<Node> {
    if allow == Allow::Reals {
        return Ok(node);
    }
    let help =
        "it stands in the arithmetic inside `floor(…)` or `ceil(…)`; `isqrt(n)` is a whole square root";
    Err(Error::input(format!("{what} does not give a whole number")).with_help(help))
}

fn count_arguments(name: &str, (least, most): (usize, usize), arguments: &[Syntax]) -> Result<()> {
    if (least..=most).contains(&arguments.len()) {
        return Ok(());
    }
    let wanted = match most {
        usize::MAX => format!("{least} or more arguments"),
        _ if most > least => format!("{least} or {most} arguments"),
        1 => "1 argument".into(),
        _ => format!("{most} arguments"),
    };
    let error = Error::input(format!("`{name}` takes {wanted}, not {}", arguments.len()));
    let is_fold = name.parse().is_ok_and(Builtin::is_fold) && arguments.len() > 1;
    Err(if is_fold { error.with_help(format!("put the items in a list: `{name}([a, b])`")) } else { error })
}
