//! Why no move keeps the formula: for each kind of move, the simplest reason that the checker accepts.

use bouton_rules::{Operator, Relation, Result};
use itertools::Itertools;

use super::setting::named;
use super::{Argument, MACHINE, set_name};
use crate::document::{Prose, prose};
use crate::playbook::Line;
use crate::search::{Breadth, condition};
use crate::term::{Combination, Op, Points, Term};

/// The most that a reason may cost, since a longer one explains nothing.
const MOST_COST: usize = 60;
/// Moves are tried from positions whose fields are below this.
const SMALL: i64 = 32;

impl Argument<'_, '_> {
    /// That a move of this kind does not keep the formula true, or does not keep its value.
    pub fn leaves(&self, line: &Line) -> Term {
        let (goal, given) = (self.goal, self.goal.in_play() & self.goal.book.allows(line));
        match goal.value {
            Some(_) => given.implies(goal.after(line).stated(Relation::NotEqual, &goal.formula)),
            None => !(given & &goal.formula) | !goal.after(line),
        }
    }

    /// A sentence to go before the cases, and a case for each kind of move.
    pub fn closure(&mut self) -> Result<Option<(Prose, Vec<Prose>)>> {
        let lines = &self.goal.book.lines;
        if !self.referee.verifies(&lines.iter().map(|line| self.leaves(line)).collect_vec())? {
            return Ok(None);
        }
        if let Some(argument) = self.by_nim_sum()? {
            return Ok(Some(argument));
        }
        let mut cases = Vec::new();
        for line in lines {
            let mut reason = self.reason(line)?;
            if let (None, Some([(first, one), (second, other)])) = (&reason, line.by_cases()) {
                reason = self.reason(&one)?.zip(self.reason(&other)?).map(|(because, or_because)| {
                    prose! {
                        "If ", first, ", that is ", one.target(), ". ", because, " If ", second, ", it is ",
                        other.target(), ". ", or_because
                    }
                });
            }
            let reason = reason.unwrap_or_else(|| self.by_machine(line));
            cases.push(prose![named(line).capitalised(), ". ", reason]);
        }
        let opening = match self.goal.value {
            Some(_) => prose![],
            None => prose!["Let ", self.goal.book.position(), " be in ", set_name(), ". "],
        };
        Ok(Some((opening, cases)))
    }

    fn reason(&mut self, line: &Line) -> Result<Option<Prose>> {
        if self.goal.lands(line) == Term::FALSE {
            return Ok(Some(prose!["No such position is in ", set_name(), "."]));
        }
        let attempts = [Self::is_impossible, Self::shifts, Self::by_facts, Self::needs_something_else];
        attempts.into_iter().find_map(|attempt| attempt(self, line).transpose()).transpose()
    }

    fn by_machine(&mut self, line: &Line) -> Prose {
        self.machine_checks += 1;
        match self.goal.value {
            Some(_) => prose!["The value there always differs", MACHINE, "."],
            None => {
                prose!["No such move from ", set_name(), " leaves a position in ", set_name(), MACHINE, "."]
            }
        }
        .then(self.example(line))
    }

    fn is_impossible(&mut self, line: &Line) -> Result<Option<Prose>> {
        let allows = self.goal.book.allows(line);
        let never = self.goal.value.is_none()
            && self.referee.verifies(&[!(self.goal.in_play() & &self.goal.formula & &allows)])?;
        Ok(never.then(|| prose!["This needs ", allows, ", which never holds in ", set_name(), "."]))
    }

    /// The formula is a nim-sum, and each move changes just one of its terms.
    fn by_nim_sum(&mut self) -> Result<Option<(Prose, Vec<Prose>)>> {
        let (goal, fields) = (self.goal, &self.goal.book.fields);
        let Some(sum) = goal.written_nim_sum().filter(|_| !goal.rules.splits()) else { return Ok(None) };
        let (mut claims, mut cases) = (Vec::new(), Vec::new());
        for line in &goal.book.lines {
            let pairs = sum.heaps.iter().map(|heap| (heap, heap.with(fields, &line.parts[0])));
            let Ok((old, new)) = pairs.filter(|(old, new)| *old != new).exactly_one() else {
                return Ok(None);
            };
            claims
                .push((goal.in_play() & goal.book.allows(line)).implies(new.stated(Relation::NotEqual, old)));
            cases.push(prose![named(line).capitalised(), ". This changes only ", old, ", to ", new, "."]);
        }
        let total = Term::xor(sum.heaps.clone());
        let [x, y, z] = ["x", "y", "z"]
            .into_iter()
            .fold(Vec::new(), |taken, name| [&taken[..], &[goal.fresh(&[name], &taken)]].concat())
            .try_into()
            .unwrap_or([Term::FALSE; 3]);
        let differ = Term::xor([x.clone(), z.clone()]).stated(Relation::NotEqual, Term::xor([y.clone(), z]));
        claims.push(x.is(Relation::NotEqual, &y).implies(differ));
        let mut opening = prose! {
            "Changing just one term of ", &total,
            " flips some binary digit of that term and of no other, so it changes the nim-sum. "
        };
        if sum.is_misere {
            let is_large = sum.heaps.iter().map(|heap| heap.above(1).choose(1.into(), 0.into()));
            claims.push(
                is_large.fold(Term::from(0), |count, large| count + large).equals(1).implies(total.above(1)),
            );
            opening = opening.then(prose![
                "That settles it unless one of the two positions has a term above 1 and the other has none. But then the former has \
                 just one such term, so its nim-sum is above 1 and it is not in ", set_name(), ". "
            ]);
        }
        Ok(self.referee.verifies(&claims)?.then(|| (opening.then("Each move changes just one term:"), cases)))
    }

    /// The formula fixes a quantity, or its residue, and the move shifts that by an amount that is not 0.
    fn shifts(&mut self, line: &Line) -> Result<Option<Prose>> {
        let goal = self.goal;
        let Some(target) = line.parts.iter().exactly_one().ok() else { return Ok(None) };
        let fixed = |condition: Term| match condition.shape() {
            Some((Op::Compare(Relation::Equal), [left, right])) => {
                Some((left - right + Combination::of(right).constant, condition.clone()))
            }
            _ => None,
        };
        let quantities = match goal.value {
            Some(_) => vec![(goal.formula.clone(), Term::TRUE)],
            None => goal.formula.conjuncts().into_iter().filter_map(fixed).collect(),
        };
        for (quantity, condition) in quantities {
            let (number, modulus) = match quantity.shape() {
                Some((Op::Arithmetic(Operator::Remainder), [number, Term::Number(modulus)])) => {
                    (number.clone(), Some(*modulus))
                }
                _ => (quantity.clone(), None),
            };
            let fall = &number - number.with(&goal.book.fields, target);
            let sum = Combination::of(&fall);
            if sum.parts.iter().any(|(term, _)| term.op().is_some()) {
                continue;
            }
            let rises = sum.constant <= 0 && sum.parts.iter().all(|(_, factor)| *factor < 0);
            let falls = fall.is_natural();
            let verb = if falls {
                "lowers "
            } else if rises {
                "raises "
            } else {
                "changes "
            };
            let amount = if falls { fall } else { fall * -1 };
            let matters = !modulus.map_or(amount.clone(), |modulus| amount.modulo(modulus)).equals(0);
            let is_relevant = |part: &Term| part.names().iter().any(|name| amount.mentions(name));
            let about_it = |condition: Term| Term::all(condition.conjuncts().into_iter().filter(is_relevant));
            let is_only_about_it = |part: &Term| part.names().iter().all(|name| amount.mentions(name));
            let least = Term::all(line.guard().conjuncts().into_iter().filter(is_only_about_it));
            for given in
                [least, about_it(line.guard()), about_it(goal.book.allows(line))].into_iter().unique()
            {
                if self.referee.verifies(&[given.clone().implies(matters.clone())])? {
                    let since = match amount {
                        Term::Number(_) => prose![],
                        _ => prose![", and ", &matters, (given != matters).then(|| prose![" since ", given])],
                    };
                    let result = match goal.value {
                        Some(_) => prose![". So the value changes."],
                        None => prose![". So afterwards it is no longer true that ", condition, "."],
                    };
                    return Ok(Some(prose!["This ", verb, number, " by ", amount, since, result]));
                }
            }
        }
        Ok(None)
    }

    /// What the formula says of digit functions before and after the move is ruled out by known facts.
    fn by_facts(&mut self, line: &Line) -> Result<Option<Prose>> {
        let (goal, claim) = (self.goal, self.leaves(line));
        let Some(citation) =
            self.facts.citation(&claim, goal, self.referee)?.filter(|citation| !citation.0.is_empty())
        else {
            return Ok(None);
        };
        let known = goal.in_play() & goal.book.allows(line);
        if goal.value.is_some() {
            return Ok(Some(prose! {
                "The value there is ", goal.after(line), ", which differs from ", &goal.formula, citation, "."
            }));
        }
        // Alternatives of the formula that allow no such move need no mention.
        let mut possible = Vec::new();
        for alternative in goal.formula.disjuncts() {
            if !self.referee.verifies(&[!(&known & &alternative)])? {
                possible.push(alternative);
            }
        }
        let before = Term::all([line.guard(), Term::any(possible)]);
        Ok(Some(prose! {
            "Here ", before, ". It follows that ",
            !goal.formula.with_in_place(&goal.book.fields, &line.parts[0]), citation,
            ". So the new position is not in ", set_name(), "."
        }))
    }

    /// A move into the set is possible only where some simpler condition holds, which fails in the set.
    fn needs_something_else(&mut self, line: &Line) -> Result<Option<Prose>> {
        let (goal, fields) = (self.goal, &self.goal.book.fields);
        if goal.value.is_some() || !goal.rules.sides.is_empty() {
            return Ok(None);
        }
        let (points, (moves, origins)) = (self.small_points(), self.small_moves(line));
        let mut can_enter = points.where_true(&Term::FALSE);
        moves
            .where_true(&(goal.book.allows(line) & goal.after(line)))
            .ones()
            .for_each(|index| can_enter.insert(origins[index]));
        can_enter &= points.where_true(&goal.in_play());
        let inside = points.where_true(&(goal.in_play() & &goal.formula));
        let limit = (Breadth::Familiar, MOST_COST.min(goal.formula.cost() + 4));
        let Some(needed) =
            condition(&points, [&can_enter, &inside], &self.formulas.vocabulary, limit, self.referee.budget)?
        else {
            return Ok(None);
        };
        let (after, given) = (goal.after(line), goal.in_play() & goal.book.allows(line));
        let claims = [
            (given & &after).implies(needed.clone()),
            (goal.in_play() & &goal.formula).implies(!needed.clone()),
        ];
        if after.cost() > 2 * MOST_COST
            || after.reads_digits()
            || needed.reads_digits()
            || !self.referee.verifies(&claims)?
        {
            return Ok(None);
        }
        // Where the choice cancels between two of the new fields, their sum is what links before and after.
        let link = line.parts[0].iter().array_combinations().find_map(|[one, other]| {
            let total = one + other;
            let cancels = line.names().iter().any(|name| one.mentions(name) && !total.mentions(name));
            (cancels && fields.iter().any(|field| total.mentions(field) && needed.mentions(field)))
                .then(|| prose!["These numbers add up to ", total, ", so "])
        });
        Ok(Some(prose! {
            "Suppose that this is in ", set_name(), ": then ",
            goal.formula.with_in_place(fields, &line.parts[0]), ". ", link.unwrap_or("So ".into()), &needed,
            ". But in ", set_name(), ", ", !needed.clone(), "."
        }))
    }

    fn small_points(&self) -> Points {
        let points = &self.formulas.samples[usize::from(self.goal.turn)].points;
        let bound = if points.names.len() == 1 { 8 * SMALL } else { SMALL };
        points.select((0..points.len()).filter(|index| points.row(*index).iter().all(|value| *value < bound)))
    }

    /// Each choice of the line at each small point, with the index of that point.
    fn small_moves(&self, line: &Line) -> (Points, Vec<usize>) {
        let mut moves = self.small_points();
        let mut origins = (0..moves.len()).collect_vec();
        for (name, items) in line.choices.iter().take(2) {
            let options: Vec<Vec<i64>> = match (items.numbers(64), items.shape()) {
                (Some(numbers), _) => vec![numbers; moves.len()],
                (_, Some((Op::Range, [low, high]))) => moves
                    .values(low)
                    .into_iter()
                    .zip(moves.values(high))
                    .map(|(low, high)| (low.max(0)..=high).take(256).collect())
                    .collect(),
                _ => vec![Vec::new(); moves.len()],
            };
            let rows = options
                .iter()
                .enumerate()
                .flat_map(|(row, options)| options.iter().map(move |_| row))
                .collect_vec();
            origins = rows.iter().map(|row| origins[*row]).collect();
            moves = moves.select(rows);
            moves.add_name(name, options.concat());
        }
        (moves, origins)
    }

    /// One such move from the set, worked out.
    fn example(&self, line: &Line) -> Option<Prose> {
        let (goal, (moves, _)) = (self.goal, self.small_moves(line));
        let from_inside =
            goal.value.is_none().then(|| goal.in_play() & &goal.formula & goal.book.allows(line))?;
        let row = moves
            .row(moves.where_true(&from_inside).ones().take(12).last()?)
            .into_iter()
            .map(Term::from)
            .collect_vec();
        let [before, after] =
            [goal.book.position(), line.target()].map(|position| position.with(&moves.names, &row));
        Some(prose![" For example, ", before, " is in it and ", after, " is not."])
    }
}
