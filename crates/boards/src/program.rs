//! A game on bit boards: what the rules compile to, and all that the searches know of them.
//!
//! A program is a game on every pattern of bits. It agrees with the rules on the patterns that stand for
//! positions, which play never leaves, so whatever is proved of the program holds of the rules.

use bouton_rules::Outcome;
use bouton_transposition::Bits;

/// The words in the widest board.
pub const WIDEST: usize = 8;
pub const MOST_BITS: usize = 64 * WIDEST;
pub type Wide = Bits<WIDEST>;

/// The same bits in another number of words, which must hold them.
pub fn resized<const FROM: usize, const TO: usize>(bits: Bits<FROM>) -> Bits<TO> {
    Bits(std::array::from_fn(|word| bits.0.get(word).copied().unwrap_or(0)))
}

/// The boards that have all of some bits and none of some others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cube<const W: usize> {
    pub need: Bits<W>,
    pub forbid: Bits<W>,
}

impl<const W: usize> Cube<W> {
    #[inline(always)]
    pub fn holds(&self, board: Bits<W>) -> bool {
        ((self.need - board) | (self.forbid & board)).is_empty()
    }

    /// The bits that are as it asks.
    pub fn met(&self, board: Bits<W>) -> Bits<W> {
        (self.need & board) | (self.forbid - board)
    }

    pub fn reads(&self) -> Bits<W> {
        self.need | self.forbid
    }

    fn resized<const TO: usize>(&self) -> Cube<TO> {
        Cube { need: resized(self.need), forbid: resized(self.forbid) }
    }
}

/// Any property of boards. It holds if a cube, a nested test or the diagram does, unless it is negated.
#[derive(Clone, Debug, Default)]
pub struct Test<const W: usize> {
    pub cubes: Vec<Cube<W>>,
    pub nested: Vec<Test<W>>,
    /// The root is last. Empty if there is none.
    pub diagram: Vec<Branch>,
    pub negated: bool,
}

/// A node of a decision diagram. Targets 0 and 1 are false and true, and the nodes follow from 2.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub bit: u32,
    pub targets: [u32; 2],
}

impl<const W: usize> Test<W> {
    pub fn negation(mut self) -> Self {
        self.negated ^= true;
        self
    }

    pub fn or(self, other: Self) -> Self {
        let mut any = Self::default();
        for test in [self, other] {
            if test.negated || !test.diagram.is_empty() {
                any.nested.push(test);
            } else {
                any.cubes.extend(test.cubes);
                any.nested.extend(test.nested);
            }
        }
        if any.cubes.is_empty() && any.nested.len() == 1 { any.nested.remove(0) } else { any }
    }

    #[inline(always)]
    pub fn holds(&self, board: Bits<W>) -> bool {
        let is_plain = self.nested.is_empty() && self.diagram.is_empty();
        let any = self.cubes.iter().fold(false, |any, cube| any | cube.holds(board));
        (any || !is_plain && self.holds_within(board)) != self.negated
    }

    fn holds_within(&self, board: Bits<W>) -> bool {
        let mut at = if self.diagram.is_empty() { 0 } else { self.diagram.len() + 1 };
        while at >= 2 {
            let branch = self.diagram[at - 2];
            at = branch.targets[usize::from(board.has(branch.bit as usize))] as usize;
        }
        at == 1 || self.nested.iter().any(|test| test.holds(board))
    }

    pub fn reads(&self) -> Bits<W> {
        let walked = self.diagram.iter().map(|branch| branch.bit as usize).collect();
        self.cubes
            .iter()
            .map(Cube::reads)
            .chain(self.nested.iter().map(Self::reads))
            .fold(walked, |a, b| a | b)
    }

    /// How many cubes and nodes it has.
    pub fn size(&self) -> usize {
        1 + self.cubes.len() + self.diagram.len() + self.nested.iter().map(Self::size).sum::<usize>()
    }

    fn resized<const TO: usize>(&self) -> Test<TO> {
        Test {
            cubes: self.cubes.iter().map(Cube::resized).collect(),
            nested: self.nested.iter().map(Self::resized).collect(),
            diagram: self.diagram.clone(),
            negated: self.negated,
        }
    }
}

/// Bits that travel together from one word to another.
#[derive(Clone, Copy, Debug)]
pub struct Carry {
    pub from: usize,
    pub to: usize,
    pub rotation: u32,
    /// Where they arrive.
    pub mask: u64,
}

impl Carry {
    /// Each bit's source and destination.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let source = |bit: usize| self.from * 64 + (bit + 64 - self.rotation as usize) % 64;
        Bits([self.mask]).iter().map(move |bit| (source(bit), self.to * 64 + bit))
    }
}

/// One move, where its guard and its proviso hold.
///
/// It wipes some bits, fills some of those by carries and tests, and last toggles some. So a bit that is
/// wiped and toggled is set, and one that is only toggled is flipped.
#[derive(Clone, Debug, Default)]
pub struct Action<const W: usize> {
    pub guard: Cube<W>,
    pub proviso: Option<Test<W>>,
    pub wipe: Bits<W>,
    pub toggle: Bits<W>,
    pub carries: Vec<Carry>,
    pub computed: Vec<(usize, Test<W>)>,
    pub points: i32,
    pub again: bool,
}

impl<const W: usize> Action<W> {
    #[inline(always)]
    pub fn play(&self, board: Bits<W>) -> Bits<W> {
        let mut next = board - self.wipe;
        for carry in &self.carries {
            next.0[carry.to % W] |= board.0[carry.from % W].rotate_left(carry.rotation) & carry.mask;
        }
        for (bit, test) in &self.computed {
            next |= Bits::only(*bit).when(test.holds(board));
        }
        next ^ self.toggle
    }

    /// The wiped bits that carries and tests fill.
    pub fn filled(&self) -> Bits<W> {
        let carried = self.carries.iter().flat_map(Carry::pairs).map(|(_, to)| to);
        carried.chain(self.computed.iter().map(|(bit, _)| *bit)).collect()
    }

    /// What holds of the bits that it may change, whenever it has been played.
    pub fn outcome(&self) -> Cube<W> {
        let (fixed, flipped) = (self.wipe - self.filled(), self.toggle - self.wipe);
        Cube {
            need: (fixed & self.toggle) | (flipped & self.guard.forbid),
            forbid: (fixed - self.toggle) | (flipped & self.guard.need),
        }
    }

    /// The bits that it surely turns.
    pub fn flips(&self) -> Bits<W> {
        let (before, after) = (self.guard, self.outcome());
        (before.need & after.forbid) | (before.forbid & after.need) | (self.toggle - self.wipe)
    }

    /// The bits that it turns, if it turns the same ones wherever its guard holds.
    pub fn turned(&self) -> Option<Bits<W>> {
        Some(self.flips()).filter(|&turned| self.proviso.is_none() && turned == self.writes())
    }

    pub fn writes(&self) -> Bits<W> {
        self.wipe | self.toggle
    }

    /// Every bit that it reads or writes.
    pub fn support(&self) -> Bits<W> {
        let carried: Bits<W> = self.carries.iter().flat_map(Carry::pairs).map(|(from, _)| from).collect();
        let tests = self.proviso.iter().chain(self.computed.iter().map(|(_, test)| test));
        tests.map(Test::reads).fold(carried | self.guard.reads() | self.writes(), |a, b| a | b)
    }

    fn resized<const TO: usize>(&self) -> Action<TO> {
        Action {
            guard: self.guard.resized(),
            proviso: self.proviso.as_ref().map(Test::resized),
            wipe: resized(self.wipe),
            toggle: resized(self.toggle),
            carries: self.carries.clone(),
            computed: self.computed.iter().map(|(bit, test)| (*bit, test.resized())).collect(),
            points: self.points,
            again: self.again,
        }
    }
}

/// Boards where play does not go on as usual.
#[derive(Clone, Debug)]
pub struct Halt<const W: usize> {
    pub guard: Cube<W>,
    pub test: Test<W>,
    /// For the player to move. `None` where the program cannot speak for the rules: they may raise an error
    /// there, or lead to a position that has no board.
    pub outcome: Option<Outcome>,
}

impl<const W: usize> Halt<W> {
    /// Its cubes, if it is no more than a union of them.
    pub fn cubes(&self) -> Option<Vec<Cube<W>>> {
        let (mut pending, mut cubes, Cube { need, forbid }) = (vec![&self.test], Vec::new(), self.guard);
        while let Some(test) = pending.pop() {
            (!test.negated && test.diagram.is_empty()).then_some(())?;
            cubes.extend(
                test.cubes.iter().map(|own| Cube { need: own.need | need, forbid: own.forbid | forbid }),
            );
            pending.extend(&test.nested);
        }
        Some(cubes)
    }
}

#[derive(Clone, Debug)]
pub struct Program<const W: usize> {
    pub bits: usize,
    pub actions: Vec<Action<W>>,
    /// The first that holds counts.
    pub halts: Vec<Halt<W>>,
    /// The outcome for a player with no move: a draw when play is for points.
    pub stuck: Outcome,
}

impl<const W: usize> Program<W> {
    pub fn resized<const TO: usize>(&self) -> Program<TO> {
        let halt = |halt: &Halt<W>| Halt {
            guard: halt.guard.resized(),
            test: halt.test.resized(),
            outcome: halt.outcome,
        };
        Program {
            bits: self.bits,
            actions: self.actions.iter().map(Action::resized).collect(),
            halts: self.halts.iter().map(halt).collect(),
            stuck: self.stuck,
        }
    }

    pub fn is_scoring(&self) -> bool {
        self.stuck == Outcome::Draws
    }

    /// Whether the last to move wins and nothing else matters, so that Sprague-Grundy applies.
    pub fn is_normal(&self) -> bool {
        self.stuck == Outcome::Loses
            && self.halts.is_empty()
            && self.actions.iter().all(|action| !action.again)
    }

    /// The bits that some guard needs and those that some forbids, unless an action has a proviso.
    pub fn read(&self) -> Option<Cube<W>> {
        self.actions.iter().try_fold(Cube::default(), |all: Cube<W>, Action { guard, proviso, .. }| {
            proviso.is_none().then(|| Cube { need: all.need | guard.need, forbid: all.forbid | guard.forbid })
        })
    }

    /// The actions, with one for each way to meet a proviso where the ways are cubes.
    pub fn spelt_out(&self) -> impl Iterator<Item = Action<W>> {
        let ways = |action: &Action<W>| -> Option<Vec<_>> {
            let test =
                action.proviso.as_ref().filter(|test| test.nested.is_empty() && test.diagram.is_empty())?;
            let cubes = match (&test.cubes[..], test.negated) {
                (cubes, false) => cubes.to_vec(),
                ([all], true) => {
                    let unmet =
                        |bit| Cube { need: all.forbid & Bits::only(bit), forbid: all.need & Bits::only(bit) };
                    all.reads().iter().map(unmet).collect()
                }
                _ => return None,
            };
            let Cube { need, forbid } = action.guard;
            let guards =
                cubes.iter().map(|cube| Cube { need: need | cube.need, forbid: forbid | cube.forbid });
            let possible = guards.filter(|guard| (guard.need & guard.forbid).is_empty());
            Some(possible.map(|guard| Action { guard, proviso: None, ..action.clone() }).collect())
        };
        self.actions.iter().flat_map(move |action| ways(action).unwrap_or_else(|| vec![action.clone()]))
    }

    /// Whether play can be shown always to end.
    ///
    /// If no action can raise a bit, those that surely lower it are played at most once and can be forgotten;
    /// likewise the other way round. Play ends if that disposes of them all.
    pub fn always_ends(&self) -> bool {
        let effect = |action: &Action<W>| {
            let (before, after) = (action.guard, action.outcome());
            let may =
                [action.writes() - after.forbid - before.need, action.writes() - after.need - before.forbid];
            (may, [before.forbid & after.need, before.need & after.forbid])
        };
        let mut effects: Vec<_> = self.actions.iter().map(effect).collect();
        loop {
            let may = |way: usize| effects.iter().fold(Bits::NONE, |all, (may, _)| all | may[way]);
            let (may_rise, may_fall, count) = (may(0), may(1), effects.len());
            effects.retain(|(_, [rises, falls])| rises.is_within(may_fall) && falls.is_within(may_rise));
            if effects.len() == count {
                return count == 0;
            }
        }
    }

    /// The groups of actions that share no bit, each with its bits. In normal play the game is their sum.
    pub fn parts(&self) -> Vec<(Bits<W>, Self)> {
        let mut groups: Vec<Bits<W>> = Vec::new();
        for support in self.actions.iter().map(Action::support) {
            let joined =
                groups.extract_if(.., |group| !(*group & support).is_empty()).fold(support, |a, b| a | b);
            groups.push(joined);
        }
        let part = |group: Bits<W>| Self {
            bits: self.bits,
            actions: self
                .actions
                .iter()
                .filter(|action| action.support().is_within(group))
                .cloned()
                .collect(),
            halts: Vec::new(),
            stuck: self.stuck,
        };
        groups.into_iter().map(|group| (group, part(group))).collect()
    }
}
