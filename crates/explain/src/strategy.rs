//! Which move to make, as a line or a short table of cases.

use bouton_rules::{Builtin, Question, Relation, Result};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::document::{Prose, prose};
use crate::goal::Goal;
use crate::pairs::Pairs;
use crate::playbook::Line;
use crate::referee::{Referee, point};
use crate::search::{Answer, Breadth, Sample, Vocabulary, cases, simple_numbers};
use crate::statement::Formulas;
use crate::term::{Op, Points, Term};

/// How often a counterexample may send the search back.
const ROUNDS: usize = 4;
/// Enough points to tell moves apart, where there are several fields.
const MOST_POINTS: usize = 320;
const MOST_PLAIN_CASES: usize = 4;

/// Where the condition holds, this move reaches the aim.
#[derive(Clone, Debug)]
pub struct Case {
    /// `true` for whatever the earlier cases leave.
    pub when: Term,
    /// A name in the condition that is not a field, with the range in which it is to be found.
    pub witness: Option<(Term, Term)>,
    pub play: Line,
}

#[derive(Clone, Debug)]
pub struct Strategy {
    pub cases: Vec<Case>,
    /// The cases assume this, and the rest follows by exchanging the two fields.
    pub assuming: Term,
}

impl Case {
    pub fn applies(&self) -> Term {
        match &self.witness {
            Some((name, range)) => Term::raw(Op::Exists, [name.clone(), range.clone(), self.when.clone()]),
            None => self.when.clone(),
        }
    }

    /// The move by its label where that tells which it is, with its terms set by `set`.
    pub fn instruction(&self, goal: &Goal, set: impl Fn(&Term) -> Prose) -> Prose {
        let is_told =
            !self.play.shown().is_empty() || goal.book.lines.iter().all(|line| line.choices.is_empty());
        match self.play.label(&set) {
            Some(label) if is_told => label,
            Some(label) => prose![label, ", leaving ", set(&self.play.target())],
            None => prose!["move to ", set(&self.play.target())],
        }
    }
}

impl Strategy {
    /// A strategy whose every case the checker has verified.
    pub fn find(goal: &Goal, formulas: &Formulas, referee: &mut Referee) -> Result<Option<Self>> {
        if let Some(strategy) =
            Pairs::of(goal).and_then(|pairs| pairs.strategy(goal)).or_else(|| Self::down_to_a_power(goal))
            && referee.verifies(&strategy.claims(goal))?
        {
            return Ok(Some(strategy));
        }
        let mut points = open_points(goal, &formulas.samples[usize::from(goal.turn)], referee)?;
        let vocabulary = Vocabulary { quantities: quantities(goal), ..formulas.vocabulary.clone() };
        for _ in 0..ROUNDS {
            let Some(strategy) = Self::guess(goal, &points, &vocabulary, referee)? else { break };
            let Some(counterexample) = referee.failure(&strategy.claims(goal))? else {
                return Ok(Some(strategy));
            };
            let Some(point) = point(&counterexample, &points.names) else { break };
            points.push(&point);
        }
        Ok(None)
    }

    /// Where the lost positions are shifted powers: move to the nearest one below.
    fn down_to_a_power(goal: &Goal) -> Option<Self> {
        let ([n], Some((Op::Builtin(Builtin::IsPower), [number, base]))) =
            (&goal.book.fields[..], goal.formula.shape())
        else {
            return None;
        };
        let power = goal.fresh(&["p", "q"], &[]);
        let target = [Line::solved_for(n, number, &power)?];
        let when = goal.formula.with(std::slice::from_ref(n), &target)
            & number.stated(Relation::Less, &power * base);
        let play = goal.book.lines.iter().find_map(|line| line.reaching(&target))?;
        let case = Case { when, witness: Some((power, Term::range(1.into(), number - 1))), play };
        Some(Self { cases: vec![case], assuming: Term::TRUE })
    }

    fn guess(
        goal: &Goal,
        points: &Points,
        vocabulary: &Vocabulary,
        referee: &Referee,
    ) -> Result<Option<Self>> {
        for breadth in [Breadth::Single, Breadth::Familiar].into_iter().filter(|_| points.len() > 0) {
            let mut numbers = simple_numbers(&points.names, vocabulary, breadth);
            let Some(found) = Self::using(&numbers, goal, points, vocabulary, referee)? else { continue };
            if found.cases.len() == 1 {
                return Ok(Some(found));
            }
            // Once there are cases anyway, a few more with plain numbers are easier to follow.
            numbers.retain(|number| number.as_number().is_some());
            let plain = Self::using(&numbers, goal, points, vocabulary, referee)?;
            return Ok(plain.filter(|plain| plain.cases.len() <= MOST_PLAIN_CASES).or(Some(found)));
        }
        Ok(None)
    }

    /// A strategy whose moves choose or leave these numbers.
    fn using(
        numbers: &[Term],
        goal: &Goal,
        points: &Points,
        vocabulary: &Vocabulary,
        referee: &Referee,
    ) -> Result<Option<Self>> {
        let mut plays = Vec::new();
        for line in &goal.book.lines {
            plays.extend(tried(goal, line, numbers, points, referee)?);
        }
        let (plays, answers): (Vec<_>, Vec<_>) = plays.into_iter().unzip();
        let play = |index: usize| {
            let (line, values): &(&Line, Vec<Term>) = &plays[index];
            line.choosing(values)
        };
        let clues = |index| {
            let (play, sum) = (play(index), goal.nim_sum());
            let lowered = sum.iter().flat_map(|sum| {
                let changed = sum.heaps.iter().positions(|heap| {
                    play.parts.iter().any(|part| heap.with(&goal.book.fields, part) != *heap)
                });
                changed.map(|heap| sum.lowers(heap, goal.value.as_ref()))
            });
            let lowered = lowered.filter(|_| sum.as_ref().is_some_and(|sum| sum.heaps.len() > 1));
            lowered.chain((goal.book.allows(&play) & goal.lands(&play)).conjuncts()).collect()
        };
        let plain = Vocabulary { quantities: Vec::new(), ..vocabulary.clone() };
        let case = |(when, index)| Case { when, witness: None, play: play(index) };
        let table = cases(points, &answers, clues, &plain, referee.budget)?;
        Ok(table.map(|table| Self { cases: table.into_iter().map(case).collect(), assuming: Term::TRUE }))
    }

    /// That each case's move is legal and reaches the aim, and that some case always applies.
    pub fn claims(&self, goal: &Goal) -> Vec<Term> {
        let given = goal.to_play() & &self.assuming & goal.is_open();
        let (stated, otherwise): (Vec<_>, Vec<_>) =
            self.cases.iter().partition(|case| case.when != Term::TRUE);
        let covered = Term::any(stated.iter().map(|case| case.applies()));
        let works = |case: &Case| {
            let range = case.witness.as_ref().map(|(name, range)| name.is(Relation::In, range));
            let when = if case.when == Term::TRUE { !covered.clone() } else { Term::all(range) & &case.when };
            (&given & when)
                .implies(goal.book.allows(&case.play) & goal.is_move(&case.play) & goal.lands(&case.play))
        };
        let mut claims = self.cases.iter().map(works).collect_vec();
        claims.extend(otherwise.is_empty().then(|| given.implies(covered)));
        if let ([a, b], false) = (&goal.book.fields[..], self.assuming == Term::TRUE) {
            let (x, y) = (goal.fresh(&["x"], &[]), goal.fresh(&["y"], &[]));
            let is_move =
                Term::tuple(&[x.clone(), y.clone()]).stated(Relation::In, goal.ask(Question::Moves));
            let mirrored =
                |term: &Term| term.with(&[a, b, &x, &y].map(Term::from), &[b, a, &y, &x].map(Term::from));
            claims
                .extend([mirrored(&is_move).iff(is_move), mirrored(&goal.formula).iff(goal.formula.clone())]);
        }
        claims
    }

    /// One instruction a case, with terms in the rule language.
    pub fn lines(&self, goal: &Goal) -> Vec<String> {
        let line = |case: &Case| {
            let instruction = case.instruction(goal, |term| Prose::code(term));
            match (&case.witness, &case.when) {
                (_, Term::Truth(_)) if self.cases.len() == 1 => instruction.to_string(),
                (_, Term::Truth(_)) => format!("otherwise: {instruction}"),
                (Some((name, range)), when) => format!("if {when} for some {name} in {range}: {instruction}"),
                (None, when) => format!("if {when}: {instruction}"),
            }
        };
        let mirrored = (self.assuming != Term::TRUE)
            .then(|| format!("for {}, and likewise with the two exchanged:", self.assuming));
        mirrored.into_iter().chain(self.cases.iter().map(line)).collect()
    }
}

/// The points of a sample at which a move is needed, with some values to aim for if the formula is a Grundy value.
fn open_points(goal: &Goal, sample: &Sample, referee: &Referee) -> Result<Points> {
    let (mut rows, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    for (index, value) in sample.points.values(&goal.formula).into_iter().enumerate() {
        let row = sample.points.row(index);
        if goal.value.is_some() {
            let smaller = [0, value.saturating_sub(1), random.i64(0..value.max(1))].into_iter().unique();
            rows.extend(
                smaller.filter(|aim| (0..value).contains(aim)).map(|aim| [&row[..], &[aim]].concat()),
            );
        } else if value == 0 {
            rows.push(row);
        }
    }
    if goal.book.fields.len() > 1 && rows.len() > MOST_POINTS {
        random.shuffle(&mut rows[MOST_POINTS / 3..]);
        rows.truncate(MOST_POINTS);
    }
    let mut points = Points::new(&[&goal.book.fields[..], goal.value.as_slice()].concat(), [[]; 0]);
    for row in rows {
        let never_ends_won = !goal.rules.misere && goal.book.endings.is_empty();
        if never_ends_won || goal.can_move(&row[..goal.book.fields.len()], referee.budget)? {
            points.push(&row);
        }
    }
    Ok(points)
}

/// The numbers that the formula itself suggests for a move.
fn quantities(goal: &Goal) -> Vec<Term> {
    let is_quantity =
        |term: &&Term| !term.is_condition() && !term.is_collection() && !term.names().is_empty();
    let mut terms = goal.formula.subterms().filter(is_quantity).cloned().collect_vec();
    for term in goal.formula.subterms() {
        if let Some((Op::Compare(Relation::Equal), [left, Term::Number(residue)])) = term.shape()
            && let Some((Op::Arithmetic(bouton_rules::Operator::Remainder), [number, Term::Number(modulus)])) =
                left.shape()
        {
            terms.extend([number - *residue, Term::from(*residue) - number].map(|gap| gap.modulo(*modulus)));
        }
    }
    if let Some(value) = &goal.value {
        terms.push(&goal.formula - value);
        if let Some((Op::Arithmetic(bouton_rules::Operator::Remainder), [number, Term::Number(modulus)])) =
            goal.formula.shape()
        {
            terms.push((number - value).modulo(*modulus));
        }
    }
    if let Some(sum) = goal.nim_sum() {
        for (index, heap) in sum.heaps.iter().enumerate() {
            let balance = sum.balance(index, goal.value.as_ref());
            terms.extend([heap - &balance, balance]);
        }
    }
    terms.into_iter().unique().collect()
}

/// A line with a value for each of its choices.
type Play<'a> = (&'a Line, Vec<Term>);

/// The ways to make a line's choices from `numbers`, each with the points at which it reaches the aim.
fn tried<'a>(
    goal: &Goal,
    line: &'a Line,
    numbers: &[Term],
    points: &Points,
    referee: &Referee,
) -> Result<Vec<(Play<'a>, Answer)>> {
    let share = [usize::MAX, usize::MAX, 24, 8].get(line.choices.len()).copied().unwrap_or(2);
    let options = |(name, items): &(Term, Term)| {
        let listed = items.numbers(12).into_iter().flatten().map(Term::from);
        let solved = |number: &Term| {
            line.parts
                .iter()
                .flatten()
                .filter_map(|field| Line::solved_for(name, field, number))
                .collect_vec()
        };
        // A choice costs what is shorter to say: its own value, or what it leaves.
        let each = numbers.iter().flat_map(|number| {
            [number.clone()].into_iter().chain(solved(number)).map(|term| (term, number.cost()))
        });
        let mut seen = FxHashSet::default();
        let columns =
            listed.map(|term| (term, 2)).chain(each).map(|(term, cost)| (points.values(&term), term, cost));
        columns.filter(|(column, ..)| seen.insert(column.clone())).take(share).collect_vec()
    };
    let options = line.choices.iter().map(options).collect_vec();
    let works = goal.book.allows(line) & goal.lands(line);
    let mut plays = Vec::new();
    for choice in options.iter().multi_cartesian_product() {
        referee.budget.check()?;
        let mut points = points.clone();
        line.choices
            .iter()
            .zip(&choice)
            .for_each(|((name, _), (column, ..))| points.add_name(name, column.clone()));
        let answer =
            Answer { suits: points.where_true(&works), cost: choice.iter().map(|(.., cost)| cost).sum() };
        if !answer.suits.is_clear() {
            plays.push(((line, choice.iter().map(|(_, term, _)| term.clone()).collect()), answer));
        }
    }
    Ok(plays)
}
