//! Games that turn the board round after every move, so that both players can share one rule.
//!
//! Every move then makes one and the same exchange of bits, which undoes itself: rows for columns, or the two players'
//! pieces. The same game is had by leaving the board alone and keeping a bit for whose turn it is. While that bit is
//! set, a board stands for its exchange. So a board of the first program is the same position in the second.

use crate::program::{Action, Branch, Carry, Cube, Halt, MOST_BITS, Program, Test, WIDEST, Wide};

/// Where each bit goes.
struct Exchange(Vec<usize>);

/// The program without the exchange, if every action makes one.
pub fn unfolded(program: &Program<WIDEST>) -> Option<Program<WIDEST>> {
    let carries = |action: &Action<WIDEST>| !action.carries.is_empty() && action.computed.is_empty();
    (program.bits < MOST_BITS && program.actions.iter().all(carries)).then_some(())?;
    let (still, turn) = (Exchange((0..program.bits).collect()), Wide::only(program.bits));
    let mut exchange = Exchange(still.0.clone());
    for (from, to) in program.actions.iter().flat_map(|action| &action.carries).flat_map(Carry::pairs) {
        (exchange.0[from], exchange.0[to]) = (to, from);
    }
    (0..program.bits).all(|bit| exchange.0[exchange.0[bit]] == bit).then_some(())?;
    let plain: Vec<_> =
        program.actions.iter().map(|action| exchange.undone(action)).collect::<Option<_>>()?;
    let (mut actions, mut halts) = (Vec::new(), Vec::new());
    for (view, set) in [(&still, Wide::NONE), (&exchange, turn)] {
        let guard = |guard: &Cube<WIDEST>| {
            let Cube { need, forbid } = view.cube(guard);
            Cube { need: need | set, forbid: forbid | (turn - set) }
        };
        actions.extend(plain.iter().map(|action| Action {
            guard: guard(&action.guard),
            proviso: action.proviso.as_ref().map(|test| view.test(test)),
            wipe: view.bits(action.wipe),
            toggle: view.bits(action.toggle) | turn,
            ..action.clone()
        }));
        halts.extend(program.halts.iter().map(|halt| Halt {
            guard: guard(&halt.guard),
            test: view.test(&halt.test),
            outcome: halt.outcome,
        }));
    }
    Some(Program { bits: program.bits + 1, actions, halts, stuck: program.stuck })
}

impl Exchange {
    /// The action followed by the exchange, if that carries no bit.
    fn undone(&self, action: &Action<WIDEST>) -> Option<Action<WIDEST>> {
        let mut pairs = action.carries.iter().flat_map(Carry::pairs);
        pairs.all(|(from, to)| self.0[from] == to).then_some(())?;
        let moved: Wide = (0..self.0.len()).filter(|&bit| self.0[bit] != bit).collect();
        // A bit that should move and is left alone must be one that the guard fixes.
        let (left, guard) = (moved - action.wipe, action.guard);
        left.is_within(guard.reads()).then_some(())?;
        let wipe = self.bits((action.wipe - action.filled()) | left);
        let toggle = self.bits(action.toggle ^ (left & guard.need));
        let idle = wipe & guard.met(toggle);
        Some(Action { wipe: wipe - idle, toggle: toggle - idle, carries: Vec::new(), ..action.clone() })
    }

    fn bits(&self, bits: Wide) -> Wide {
        bits.iter().map(|bit| self.0[bit]).collect()
    }

    fn cube(&self, cube: &Cube<WIDEST>) -> Cube<WIDEST> {
        Cube { need: self.bits(cube.need), forbid: self.bits(cube.forbid) }
    }

    fn test(&self, test: &Test<WIDEST>) -> Test<WIDEST> {
        let branch = |branch: &Branch| Branch { bit: self.0[branch.bit as usize] as u32, ..*branch };
        Test {
            cubes: test.cubes.iter().map(|cube| self.cube(cube)).collect(),
            nested: test.nested.iter().map(|test| self.test(test)).collect(),
            diagram: test.diagram.iter().map(branch).collect(),
            negated: test.negated,
        }
    }
}
