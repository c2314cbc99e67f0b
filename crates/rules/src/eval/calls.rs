//! Calls of users' functions, and the memory that keeps recursion from repeating itself.

use std::sync::PoisonError;

use super::Evaluator;
use crate::{Error, Expr, Function, Result, Value, limits};

/// A function's memory is emptied at this size, which costs time and never changes an answer.
const MEMO_ENTRIES: usize = 1 << 22;

impl Evaluator<'_> {
    pub(super) fn call(&mut self, index: usize, arguments: &[Expr]) -> Result<Value> {
        let function = &self.rules.functions[index];
        if let Some(value) = function.constant.get() {
            return Ok(value.clone());
        }
        let arguments = self.eval_all(arguments)?;
        if !function.recursive && !arguments.is_empty() {
            return self.enter(arguments, |this| this.eval(&function.body.expr));
        }
        self.spend(arguments.iter().map(|argument| argument.weight() - 1).sum())?;
        let key = (index, arguments);
        if let Some(value) = self.recall(function, &key) {
            return Ok(value);
        }
        let value = self.enter(key.1.iter().cloned(), |this| this.eval(&function.body.expr))?;
        self.remember(function, key, value.clone());
        Ok(value)
    }

    /// Runs a function's body on these arguments.
    pub(super) fn enter<T>(
        &mut self,
        arguments: impl IntoIterator<Item = Value>,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.calls == limits::CALLS {
            let error = Error::too_large(format!("calls are nested past the limit of {}", limits::CALLS));
            return Err(error.with_help("a function that calls itself needs a case in which it does not"));
        }
        self.spend(4)?;
        self.calls += 1;
        let result = limits::with_stack(|| self.in_frame(arguments, body));
        self.calls -= 1;
        result
    }

    fn recall(&self, function: &Function, key: &(usize, Vec<Value>)) -> Option<Value> {
        if function.reads.is_pure() {
            function.memo.lock().unwrap_or_else(PoisonError::into_inner).get(&key.1).cloned()
        } else {
            if function.reads.questions { &self.answers } else { &self.here.memo }.get(key).cloned()
        }
    }

    fn remember(&mut self, function: &Function, key: (usize, Vec<Value>), value: Value) {
        if !function.reads.is_pure() {
            if function.reads.questions { &mut self.answers } else { &mut self.here.memo }.insert(key, value);
        } else if function.arity == 0 {
            function.constant.get_or_init(|| value);
        } else {
            let mut memo = function.memo.lock().unwrap_or_else(PoisonError::into_inner);
            if memo.len() == MEMO_ENTRIES {
                memo.clear();
            }
            memo.insert(key.1, value);
        }
    }
}
