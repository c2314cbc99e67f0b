//! The code that tallies a run of options, which lie evenly spaced on a line of the table.
//!
//! A box is convex, so it holds the whole run if it holds both ends. Filled cells never change, so the tally of a run
//! stays true, and it is kept under each end. Mostly a later state's run is the same with a few more cells at one
//! end, as in Nim, and then only those are read.

use bouton_solve::Measure;

use super::form::{LOSES, WINS};
use super::tally::Tally;
use crate::grid::View;
use crate::lower::Run;
use crate::machine::{Array, Builder, Interval, Label, Op, Reg, Test, Width, numbers};

/// Reading so many cells, or words of outcomes, takes about as long as looking for an earlier run.
const SHORT: i64 = 12;
/// The most runs that are kept under one end, and the most words for all the runs of a routine.
const MOST_KEPT: usize = if cfg!(target_arch = "wasm32") { 1 << 12 } else { 1 << 18 };
const MOST_WORDS: usize = 64 * MOST_KEPT;

/// The cells at the places `first`, `first + stride`, … of a view, one more than `steps`.
#[derive(Clone, Copy)]
struct Line {
    first: Reg,
    stride: Reg,
    steps: Reg,
}

/// Where a run is kept: the identity of one end, its stride, its steps and its tally.
#[derive(Clone, Copy)]
struct Entry {
    words: Array,
    end: Reg,
}

struct Reader<'r> {
    view: &'r View<'r>,
    /// Where control goes if a cell is blank.
    singly: Label,
    /// Present where outcomes lie side by side: the identity of the last losing cell that was found.
    witness: Option<Array>,
}

/// Tallies the options of a run, or jumps to `singly` if a cell is blank or outside the table.
pub fn take(code: &mut Builder, view: &View, tally: Tally, run: &Run, singly: Label) {
    let last = run.target(code, run.steps);
    let [first, last] = [&run.first, &last].map(|end| view.place(code, end, singly));
    let line = Line { first, stride: view.grid.offset(code, &run.step, 0), steps: run.steps };
    let mut reader = Reader { view, singly, witness: None };
    if let (Measure::Outcome, Some(stride @ (1 | -1))) = (tally.form.measure, code.known(line.stride)) {
        // A window that slides along the row is won for as long as the same losing cell stays in it.
        let (witness, low) = (code.scratch(Width::I64, 1), if stride == 1 { first } else { last });
        let (loser, low) = (code.load(witness, 0, Interval::ALL), view.identity(code, low));
        let (distance, cells) = (code.op(loser, Op::Subtract, low), code.op(line.steps, Op::Add, 1));
        let cells = code.bounded(cells, Interval::NATURAL);
        code.branch(distance, Test::Within, cells, tally.won);
        reader.witness = Some(witness);
    }
    let short = if reader.witness.is_some() { 32 * SHORT } else { SHORT };
    if tally.is_one_word() && code.bounds(line.steps).high > 2 * short && code.scratch_words() < MOST_WORDS {
        reader.extend(code, tally, line, last, short);
    } else {
        reader.read(code, tally, line);
    }
}

impl Reader<'_> {
    /// Reads only the cells that no earlier run with the same end had, unless the run is `short`.
    fn extend(&self, code: &mut Builder, tally: Tally, line: Line, last: Reg, short: i64) {
        let own = Tally::new(code, tally.form);
        let (from, steps) = (code.var_from(line.first), code.var_from(line.steps));
        let [fresh, tallied, merge] = [(); 3].map(|()| code.label());
        let shelves = [(); 2].map(|()| code.scratch(Width::I64, 4 * self.entries() as usize));
        let entry =
            |code: &mut Builder, end: usize| self.entry(code, shelves[end], [line.first, last][end], line);

        code.branch(line.steps, Test::Less, short, fresh);
        for end in 0..2 {
            let (entry, other) = (entry(code, end), code.label());
            let word = |code: &mut Builder, index: i64| code.load(entry.words, index, Interval::ALL);
            for (index, expected) in [(0, entry.end), (1, line.stride)] {
                let found = word(code, index);
                code.branch(found, Test::NotEqual, expected, other);
            }
            let (had, kept) = (word(code, 2), word(code, 3));
            code.branch(line.steps, Test::Less, had, other);
            if tally.form.measure == Measure::Outcome {
                code.branch(kept, Test::Equal, WINS, tally.won);
            }
            code.set(own.word, kept);
            code.branch(had, Test::Equal, line.steps, merge);
            let cells = code.op(had, Op::Add, 1);
            code.update(steps, Op::Subtract, cells);
            if end == 0 {
                let skipped = code.op(cells, Op::Multiply, line.stride);
                code.update(from, Op::Add, skipped);
            }
            code.jump(fresh);
            code.mark(other);
        }

        code.mark(fresh);
        let (first, steps) = (code.get(from, Interval::ALL), code.get(steps, Interval::NATURAL));
        self.read(code, own, Line { first, steps, ..line });
        code.jump(tallied);
        code.mark(own.won);
        code.set(own.word, WINS);
        code.mark(tallied);
        code.branch(line.steps, Test::Less, short, merge);
        for end in 0..2 {
            let entry = entry(code, end);
            let words = [entry.end, line.stride, line.steps, code.get(own.word, Interval::ALL)];
            (0..).zip(words).for_each(|(index, word): (i64, _)| code.store(entry.words, index, word));
        }

        code.mark(merge);
        let word = code.get(own.word, Interval::ALL);
        if tally.form.measure == Measure::Outcome {
            code.branch(word, Test::Equal, WINS, tally.won);
        }
        tally.merge(code, word);
    }

    /// Room for the ends that lie on a few faces of the box, within about a byte a cell. It is prime, so that ends in
    /// a line keep apart.
    fn entries(&self) -> i64 {
        let longest = self.view.grid.bounds.iter().map(|side| side.size()).fold(1.0, f64::max);
        let size = self.view.grid.size();
        let least = ((4.0 * size as f64 / longest) as usize).min(size / 32).clamp(64, MOST_KEPT) as i64;
        (least..2 * least).find(|&entries| numbers::is_prime(entries, 0) == 1).unwrap_or(least)
    }

    fn entry(&self, code: &mut Builder, shelf: Array, place: Reg, line: Line) -> Entry {
        let end = self.view.identity(code, place);
        let key = code.op(end, Op::Add, line.stride);
        let key = code.op(key, Op::And, i64::MAX);
        let number = code.op(key, Op::Remainder, self.entries());
        let offset = code.op(number, Op::Multiply, 32);
        Entry { words: Array { address: code.op(shelf.address, Op::Add, offset), ..shelf }, end }
    }

    fn read(&self, code: &mut Builder, tally: Tally, Line { first, stride, steps }: Line) {
        code.spend(steps);
        let span = code.op(steps, Op::Multiply, stride);
        let last = code.op(first, Op::Add, span);
        if let Some(witness) = self.witness {
            let ends = if code.known(stride) == Some(1) { [first, last] } else { [last, first] };
            return self.scan(code, tally, ends, witness);
        }
        let (next, past, skip) = (code.var_from(first), code.op(last, Op::Add, stride), code.label());
        let top = code.top();
        let place = code.get(next, Interval::ALL);
        let cell = self.view.cell(code, place);
        if tally.form.measure == Measure::Outcome {
            let unwon = code.cold_label();
            code.branch(cell, Test::NotEqual, WINS, unwon);
            code.jump(skip);
            code.mark(unwon);
        }
        code.branch(cell, Test::Equal, self.view.grid.blank(), self.singly);
        let option = code.bounded(cell, tally.form.codes);
        tally.take(code, option);
        code.mark(skip);
        code.update(next, Op::Add, stride);
        let place = code.get(next, Interval::ALL);
        code.branch(place, Test::NotEqual, past, top);
    }

    /// Reads the outcomes between two places, passing over those that are won a word at a time.
    fn scan(&self, code: &mut Builder, tally: Tally, ends: [Reg; 2], witness: Array) {
        let (grid, [low, high]) = (self.view.grid, ends.map(|place| self.view.index(code, place)));
        let (next, done, drawn, words) = (code.var_from(low), code.label(), code.label(), grid.words(code));
        let top = code.top();
        let index = code.get(next, Interval::NATURAL);
        code.branch(high, Test::Less, index, done);
        let (place, bit) = (code.op(index, Op::ShiftRight, 5), code.op(index, Op::Add, index));
        let word = code.load(words, place, Interval::ALL);
        let unwon = code.op(word, Op::Xor, -1);
        let unwon = code.op(unwon, Op::ShiftRight, bit);
        let last_in_word = code.op(index, Op::Or, 31);
        code.set(next, last_in_word);
        code.update(next, Op::Add, 1);
        code.branch(unwon, Test::Equal, 0, top);
        let zeros = code.trailing_zeros(unwon);
        let skipped = code.op(zeros, Op::ShiftRight, 1);
        let index = code.op(index, Op::Add, skipped);
        code.branch(high, Test::Less, index, done);
        let (cell, identity) = (grid.cell(code, index), code.op(index, Op::Add, 1));
        code.branch(cell, Test::Equal, grid.blank(), self.singly);
        code.branch(cell, Test::NotEqual, LOSES, drawn);
        code.store(witness, 0, identity);
        code.mark(drawn);
        tally.take(code, cell);
        code.set(next, identity);
        code.jump(top);
        code.mark(done);
    }
}
