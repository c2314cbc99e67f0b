//! The values of partisan games in normal play: their order, their sums, and their canonical forms.
//!
//! A game keeps its value when an option that another dominates is dropped, and when an option that the opponent can
//! reverse is replaced by the options that follow the reply (Siegel, *Combinatorial Game Theory*, II.2). Nobody moves in
//! a number while there is anything else (II.3), so numbers are held as numbers and have no options here.

use bouton_budget::Budget;
use bouton_rules::{Error, Result};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub type Form = u32;
/// Left's options and Right's.
pub type Options = [Vec<Form>; 2];

pub const ZERO: Form = 0;
const LEFT: usize = 0;
const RIGHT: usize = 1;

/// A dyadic number, with [`FRACTION_BITS`] binary places. It is good for Left if positive.
type Number = i128;
const FRACTION_BITS: u32 = 84;
/// Numbers stay below this, so that no step overflows.
const TOO_LARGE: Number = 1 << 124;
/// Comparisons and sums recurse, and no deeper than this.
const DEEPEST: u32 = 500;
const STEPS_A_CHECK: u64 = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    /// A number plus a Nim heap.
    Simple(Number, u32),
    /// Ascending options. The game is equal to no number.
    Options(Options),
}

/// A number as `side` sees it: the larger the better.
fn seen_by(side: usize, number: Number) -> Number {
    if side == LEFT { number } else { -number }
}

fn too_fine() -> Error {
    Error::too_large("the value of this partisan game is too intricate")
}

/// The integer nearest to 0 in a range, or failing that the fraction with the fewest places.
fn simplest(low: Number, high: Number) -> Option<Number> {
    if low > high {
        return None;
    } else if high < 0 {
        return simplest(-high, -low).map(|number| -number);
    }
    let rounded_up = |places: u32| -(-low.max(0) >> places << places);
    (0..=FRACTION_BITS).rev().map(rounded_up).find(|&number| number <= high)
}

pub struct Forms {
    /// Each with its stops: the number at which play arrives if Left begins, and if Right does.
    shapes: IndexMap<Shape, [Number; 2], FxBuildHasher>,
    order: FxHashMap<(Form, Form), bool>,
    sums: FxHashMap<(Form, Form), Form>,
    depth: u32,
    steps: u64,
}

impl Default for Forms {
    fn default() -> Self {
        let shapes = IndexMap::from_iter([(Shape::Simple(0, 0), [0, 0])]);
        Self { shapes, order: FxHashMap::default(), sums: FxHashMap::default(), depth: 0, steps: 0 }
    }
}

impl Forms {
    /// Whether `side` wins by moving first.
    pub fn wins(&mut self, side: usize, game: Form, budget: &Budget) -> Result<bool> {
        self.is_as_good(side, ZERO, game, budget).map(|loses| !loses)
    }

    pub fn sum(&mut self, a: Form, b: Form, budget: &Budget) -> Result<Form> {
        let (a, b) = (a.min(b), a.max(b));
        if let (&Shape::Simple(x, m), &Shape::Simple(y, n)) = (self.shape(a), self.shape(b)) {
            return self.simple(x + y, m ^ n);
        } else if let Some(&sum) = self.sums.get(&(a, b)).or((a == ZERO).then_some(&b)) {
            return Ok(sum);
        }
        let sum = self.deeper(budget, |forms| {
            let mut options = Options::default();
            for (side, (part, rest)) in itertools::iproduct!([LEFT, RIGHT], [(a, b), (b, a)]) {
                for option in forms.options(side, part)? {
                    options[side].push(forms.sum(option, rest, budget)?);
                }
            }
            forms.of_options(options, budget)
        })?;
        self.sums.insert((a, b), sum);
        Ok(sum)
    }

    /// The canonical form of the game with these options.
    pub fn of_options(&mut self, options: Options, budget: &Budget) -> Result<Form> {
        let [left, right] = options;
        let best = [self.undominated(LEFT, left, budget)?, self.undominated(RIGHT, right, budget)?];
        if let Some(number) = self.number_between(&best, budget)? {
            return self.simple(number, 0);
        }
        let game = self.intern(best.clone());
        let [left, right] = best;
        let left = self.irreversible(LEFT, left, game, budget)?;
        let right = self.irreversible(RIGHT, right, game, budget)?;
        match self.heap_beside_number(&left).filter(|_| left == right) {
            Some(number) => self.simple(number, left.len() as u32),
            None => Ok(self.intern([left, right])),
        }
    }

    fn shape(&self, form: Form) -> &Shape {
        self.shapes.get_index(form as usize).expect("forms are interned").0
    }

    /// The stop when `first` begins, as `side` sees it.
    fn stop(&self, side: usize, first: usize, form: Form) -> Number {
        seen_by(side, self.shapes[form as usize][first])
    }

    fn simple(&mut self, number: Number, heap: u32) -> Result<Form> {
        if number.abs() >= TOO_LARGE {
            return Err(too_fine());
        }
        Ok(self.shapes.insert_full(Shape::Simple(number, heap), [number; 2]).0 as Form)
    }

    fn intern(&mut self, options: Options) -> Form {
        let stops = [LEFT, RIGHT].map(|side| {
            let best = options[side].iter().map(|&option| self.stop(side, 1 - side, option)).max();
            seen_by(side, best.expect("a game in which one side has no move is a number"))
        });
        self.shapes.insert_full(Shape::Options(options), stops).0 as Form
    }

    fn options(&mut self, side: usize, form: Form) -> Result<Vec<Form>> {
        match *self.shape(form) {
            Shape::Simple(number, heap) => (0..heap).map(|less| self.simple(number, less)).collect(),
            Shape::Options(ref options) => Ok(options[side].clone()),
        }
    }

    fn deeper<T>(&mut self, budget: &Budget, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(too_fine());
        }
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_A_CHECK) {
            budget.check()?;
            // Room for whichever table is the next to double.
            let entries = self.order.capacity().max(self.sums.capacity());
            budget
                .claim((32 * entries).max(2 * size_of::<(Shape, [Number; 2])>() * self.shapes.capacity()))?;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Whether `a` is at least as good for `side` as `b` is, in every sum.
    fn is_as_good(&mut self, side: usize, a: Form, b: Form, budget: &Budget) -> Result<bool> {
        let (high, low) = if side == LEFT { (a, b) } else { (b, a) };
        let [[high_left, high_right], [low_left, low_right]] =
            [high, low].map(|form| self.shapes[form as usize]);
        if high == low || high_right > low_left {
            return Ok(true);
        }
        let are_simple = [a, b].iter().all(|&form| matches!(self.shape(form), Shape::Simple(..)));
        if are_simple || high_left < low_left || high_right < low_right {
            return Ok(false);
        } else if let Some(&holds) = self.order.get(&(high, low)) {
            return Ok(holds);
        }
        // Right must have no winning move in `high - low`.
        let holds = self.deeper(budget, |forms| {
            for (side, moved, other) in [(RIGHT, high, low), (LEFT, low, high)] {
                for option in forms.options(side, moved)? {
                    if forms.is_as_good(side, option, other, budget)? {
                        return Ok(false);
                    }
                }
            }
            Ok(true)
        })?;
        self.order.insert((high, low), holds);
        Ok(holds)
    }

    fn undominated(&mut self, side: usize, mut options: Vec<Form>, budget: &Budget) -> Result<Vec<Form>> {
        options.sort_unstable();
        options.dedup();
        let (mut kept, mut meter) = (Vec::new(), budget.meter());
        'options: for option in options {
            meter.spend(kept.len())?;
            let mut rivals = Vec::with_capacity(kept.len() + 1);
            for &rival in &kept {
                if self.is_as_good(side, rival, option, budget)? {
                    continue 'options;
                } else if !self.is_as_good(side, option, rival, budget)? {
                    rivals.push(rival);
                }
            }
            rivals.push(option);
            kept = rivals;
        }
        Ok(kept)
    }

    /// The simplest number that no option is as good as for its side. If there is one, the game is equal to it.
    fn number_between(&mut self, options: &Options, budget: &Budget) -> Result<Option<Number>> {
        // For each side, the stop of its best option, and whether some option is as good as that number.
        let mut bounds = [(-TOO_LARGE, false); 2];
        for side in [LEFT, RIGHT] {
            for &option in &options[side] {
                let stop = self.stop(side, 1 - side, option);
                let number = self.simple(seen_by(side, stop), 0)?;
                bounds[side] = bounds[side].max((stop, self.is_as_good(side, option, number, budget)?));
            }
        }
        let [(low, above), (high, below)] = [bounds[LEFT], (-bounds[RIGHT].0, bounds[RIGHT].1)];
        match simplest(low + Number::from(above), high - Number::from(below)) {
            None if low < high => Err(too_fine()),
            number => Ok(number),
        }
    }

    /// The options of `side` in `game`, once those that the opponent can reverse are bypassed.
    fn irreversible(
        &mut self,
        side: usize,
        mut pending: Vec<Form>,
        game: Form,
        budget: &Budget,
    ) -> Result<Vec<Form>> {
        let (mut kept, mut meter) = (Vec::new(), budget.meter());
        'options: while let Some(option) = pending.pop() {
            for reply in self.options(1 - side, option)? {
                meter.spend(1)?;
                if self.is_as_good(side, game, reply, budget)? {
                    let mut following = self.options(side, reply)?;
                    following.retain(|form| !pending.contains(form));
                    pending.extend(following);
                    continue 'options;
                }
            }
            kept.push(option);
        }
        self.undominated(side, kept, budget)
    }

    /// The number, if these distinct options are that number plus each of the first few Nim heaps.
    fn heap_beside_number(&self, options: &[Form]) -> Option<Number> {
        let number = self.shapes[*options.first()? as usize][LEFT];
        let is_heap = |&option: &Form| matches!(*self.shape(option), Shape::Simple(x, heap) if x == number && (heap as usize) < options.len());
        options.iter().all(is_heap).then_some(number)
    }
}
