//! The code that makes one state's code from those of its options.

use bouton_solve::Measure;

use super::form::{Form, LOSES, ONE_WORD, WINS};
use crate::machine::{Array, Builder, Interval, Label, Op, Reg, Test, Var, Width};

/// A mover prefers the options of a depth in the unsigned order of their codes: quick losses, then slow ones, then
/// slow wins. This stands for a draw, which comes between.
const DRAWN: i64 = i64::MAX;

/// What is kept of the options so far.
#[derive(Clone, Copy)]
pub struct Tally {
    pub form: Form,
    /// The best outcome or score, the option preferred for its depth, or the set of small Grundy values.
    pub word: Var,
    /// Where control goes as soon as an option of an outcome loses.
    pub won: Label,
    marks: Option<Marks>,
}

/// A large Grundy value has been seen if its mark is the state's stamp.
#[derive(Clone, Copy)]
struct Marks {
    array: Array,
    /// The marks before this one are all that an xor of codes can reach. It is never set, and so ends a scan.
    end: i64,
    stamp: Reg,
}

impl Marks {
    fn new(code: &mut Builder, form: Form) -> Self {
        let end = form.codes.high + 2;
        let (array, last) = (code.scratch(Width::U32, end as usize + 1), code.scratch(Width::U32, 1));
        let (stamp, wrapped, fresh) = (code.load(last, 0, Interval::ALL), code.cold_label(), code.label());
        code.branch(stamp, Test::Equal, i64::from(u32::MAX), wrapped);
        code.jump(fresh);
        code.mark(wrapped);
        let counter = code.count_below(end);
        code.store(array, counter.value, 0);
        code.close(counter);
        code.store(last, 0, 0);
        code.mark(fresh);
        let stamp = code.load(last, 0, Interval::ALL);
        let stamp = code.op(stamp, Op::Add, 1);
        code.store(last, 0, stamp);
        Self { array, end, stamp }
    }

    fn mex(self, code: &mut Builder) -> Reg {
        let (tried, top) = (code.var_from(-1), code.top());
        code.update(tried, Op::Add, 1);
        let mex = code.get(tried, Interval::new(0, self.end));
        let mark = code.load(self.array, mex, Interval::ALL);
        code.branch(mark, Test::Equal, self.stamp, top);
        mex
    }
}

impl Tally {
    /// Of no options.
    pub fn new(code: &mut Builder, form: Form) -> Self {
        let word = code.var_from(match form.measure {
            Measure::Outcome => LOSES,
            Measure::Grundy => 0,
            // As if an option won in -1 moves.
            Measure::Depth => -1,
            Measure::Score => i64::MIN,
        });
        let needs_marks = form.measure == Measure::Grundy && form.codes.high > ONE_WORD;
        Self { form, word, won: code.label(), marks: needs_marks.then(|| Marks::new(code, form)) }
    }

    /// Whether its word is all that it keeps.
    pub fn is_one_word(self) -> bool {
        self.marks.is_none()
    }

    /// Takes in an option's code. For a score it is the lead that the move gives the mover.
    pub fn take(self, code: &mut Builder, option: Reg) {
        let word = match (self.form.measure, self.marks) {
            (_, Some(marks)) => return code.store(marks.array, option, marks.stamp),
            (Measure::Outcome, _) => {
                code.branch(option, Test::Equal, LOSES, self.won);
                if !self.form.has_draws {
                    return;
                }
                code.op(LOSES + WINS, Op::Subtract, option)
            }
            (Measure::Grundy, _) => code.op(1, Op::ShiftLeft, option),
            (Measure::Depth, _) if !self.form.has_draws => option,
            (Measure::Depth, _) => {
                let draws = code.condition(option, Test::Equal, 0);
                code.select(draws, DRAWN, option)
            }
            (Measure::Score, _) => {
                code.require(option, Test::NotEqual, i64::MIN);
                option
            }
        };
        self.merge(code, word);
    }

    /// Takes in the word of a tally of other options.
    pub fn merge(self, code: &mut Builder, word: Reg) {
        let op = match self.form.measure {
            Measure::Outcome | Measure::Score => Op::Max,
            Measure::Grundy => Op::Or,
            Measure::Depth => Op::UnsignedMin,
        };
        code.update(self.word, op, word);
    }

    /// The state's code under normal play, which may not fit the form.
    pub fn finish(self, code: &mut Builder) -> Reg {
        let is_outcome = self.form.measure == Measure::Outcome;
        let word = code.get(self.word, if is_outcome { self.form.codes } else { Interval::ALL });
        match (self.form.measure, self.marks) {
            (_, Some(marks)) => marks.mex(code),
            (Measure::Outcome, _) => word,
            (Measure::Grundy, _) => {
                let unseen = code.op(word, Op::Xor, -1);
                code.trailing_zeros(unseen)
            }
            (Measure::Depth, _) => {
                let (loss, win) = (code.op(0, Op::Subtract, word), code.op(-2, Op::Subtract, word));
                let (draws, loses) =
                    (code.condition(word, Test::Equal, DRAWN), code.condition(word, Test::Less, 0));
                let otherwise = if self.form.has_draws { code.select(draws, 0, win) } else { win };
                code.select(loses, loss, otherwise)
            }
            (Measure::Score, _) => {
                let stuck = code.condition(word, Test::Equal, i64::MIN);
                code.select(stuck, 0, word)
            }
        }
    }
}
