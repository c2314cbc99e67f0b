//! A solved game's values as a formula: guessed from a sample, judged by the checker, and mended by its counterexamples.

use bouton_automata::Automaton;
use bouton_budget::Budget;
use bouton_check::{Evidence, Proved, Termination};
use bouton_heaps::Period;
use bouton_logic::{Measure, undecided};
use bouton_rules::{Evaluator, Question, Relation, Result, Rules, Value};
use itertools::Itertools;

use crate::playbook::{Playbook, ask, fields_of};
use crate::proof::KnownTheorem;
use crate::referee::{Referee, attempt, point};
use crate::search::{Breadth, Cycle, Fit, Sample, Vocabulary, condition, number};
use crate::term::{Reader, Term};

/// Outcomes in a sample.
pub const LOST: i64 = -1;
pub const DRAWN: i64 = 0;

/// How often a counterexample may send the search back.
const ROUNDS: usize = 6;
/// The cost of a formula of about 250 characters.
const MOST_COST: usize = 170;
/// The most values of a game of one field that are looked at.
const MOST_ROW: usize = 1 << 14;
const RARE_POINTS: usize = 60;
/// The moves of farther positions take too long to go through.
const FARTHEST: i64 = 1 << 17;

/// What is known of one measure of a game whose fields are natural numbers.
pub struct Formulas {
    pub measure: Measure,
    /// For each side to move.
    pub samples: Vec<Sample>,
    pub vocabulary: Vocabulary,
    pub automaton: Option<Automaton>,
    /// Its last track is this base to the power of the Grundy value.
    pub base: Option<u32>,
    /// How the values repeat, if the solution is a period.
    pub cycle: Option<Cycle>,
    /// The period itself, if the solution is that of a subtraction or take-and-break game.
    pub period: Option<Period>,
    /// The theorem on takes that the solution rests on, if any.
    pub known: Option<KnownTheorem>,
    /// Expressions that fall, in the order in which they are compared.
    pub ranking: Vec<String>,
    /// They fall on every move, and not merely under the winner's play.
    pub play_ends: bool,
    pub statement: Option<Statement>,
}

pub struct Statement {
    pub claim: Term,
    pub proved: Proved,
    /// For each side, where it loses or what its value is. Empty if the claim leaves some positions out, or has draws.
    pub formulas: Vec<Term>,
}

impl Formulas {
    /// `None` if the measure has not been solved, or the fields are not natural numbers.
    pub fn find(measure: Measure, referee: &mut Referee) -> Result<Option<Self>> {
        let rules = referee.rules.clone();
        let (Some(fields), Some(solution)) =
            (fields_of(&rules), referee.prover.theory().solution(&measure.into()))
        else {
            return Ok(None);
        };
        let evidence = solution.lemma().evidence.clone();
        let known = KnownTheorem::of(solution, &rules, referee.budget)?;
        let (ranking, play_ends) = match &evidence {
            _ if let Some(termination) = evidence.termination() => {
                (termination.ranking().to_vec(), matches!(termination, Termination::EveryMove(_)))
            }
            Evidence::Period { .. } => (vec![fields[0].to_string()], true),
            _ => (Vec::new(), false),
        };
        let base = if let Evidence::Automaton { base, .. } = evidence { base } else { None };
        let period = solution.period(measure).filter(|_| matches!(evidence, Evidence::Period { .. }));
        let small = |count: u64| count.min(u64::from(u32::MAX) / 16) as usize;
        let cycle = solution
            .period(measure)
            .map(|period| Cycle { start: small(period.preperiod), period: small(period.period) });
        let (automaton, is_own) = (solution.automaton().cloned(), solution.lemma().measure == measure);
        let mut numbers = Playbook::of(&rules, 0).map(|book| book.numbers()).unwrap_or_default();
        let reach = numbers
            .iter()
            .filter_map(|number| usize::try_from(*number).ok())
            .rfind(|number| *number <= MOST_ROW / 8)
            .unwrap_or(0);
        numbers.extend(cycle.map(|cycle| cycle.period as i64));
        let length =
            cycle.map_or(512, |cycle| 4 * (cycle.start + cycle.period)).max(4 * reach).clamp(128, MOST_ROW);
        let vocabulary = Vocabulary {
            numbers,
            numeration: automaton.as_ref().map(|own| own.numeration().clone()),
            ..Vocabulary::default()
        };
        let members = automaton
            .as_ref()
            .map(|own| own.members(RARE_POINTS * fields.len(), referee.budget))
            .transpose()
            .map_err(undecided)?;
        let rare = members.iter().flatten().filter_map(|tracks| {
            tracks[..fields.len()]
                .iter()
                .map(|track| i64::try_from(track).ok().filter(|field| *field <= FARTHEST))
                .collect()
        });
        let rare: Vec<Vec<i64>> = rare.collect();
        let turned = rare.iter().zip(0..).filter(|_| rules.unordered).map(|(point, turn)| {
            point.iter().copied().permutations(point.len()).nth(turn % 6).unwrap_or(point.clone())
        });
        let rare = [turned.collect(), rare].concat();

        let mut search =
            Search { measure, names: fields, is_sorted: false, length, rare, vocabulary, referee };
        let (samples, mut statement) = match &evidence {
            Evidence::Formula { values, .. } => (search.samples()?, search.stated(values).filter(|_| is_own)),
            Evidence::Dynamic(_) | Evidence::Maximum(_) => (search.samples()?, None),
            _ => search.run()?,
        };
        if statement.is_none() && rules.unordered {
            search.is_sorted = true;
            statement = search.run()?.1;
        }
        let mut vocabulary = search.vocabulary;
        vocabulary.is_plain = statement.as_ref().is_some_and(|statement| !statement.claim.reads_digits());
        vocabulary.cycle = Cycle::of(&samples[0].row)
            .map(|cycle| Cycle { start: cycle.start + reach, ..cycle })
            .filter(|cycle| cycle.start + cycle.period <= length);
        Ok(Some(Self {
            measure,
            samples,
            vocabulary,
            automaton: automaton.filter(|_| is_own),
            base,
            cycle,
            period,
            known,
            ranking,
            play_ends,
            statement,
        }))
    }

    pub fn has_draws(&self) -> bool {
        self.measure == Measure::Outcome && self.samples.iter().any(|sample| sample.values.contains(&DRAWN))
    }

    pub fn question(&self) -> Question {
        question(self.measure)
    }

    /// The formula for each side, where there are such.
    pub fn terms(&self) -> &[Term] {
        self.statement.as_ref().map_or(&[], |statement| &statement.formulas)
    }

    /// The statement for the game's `start` line with the fewest names, if it has one with any.
    pub fn for_start(&self, referee: &mut Referee) -> Result<Option<Statement>> {
        let rules = referee.rules.clone();
        let Some((count, start)) = rules.starts.iter().find(|(count, _)| **count > 0 && self.known.is_none())
        else {
            return Ok(None);
        };
        let names = start.locals[..*count].iter().map(|name| Term::name(name)).collect();
        let vocabulary = self.vocabulary.clone();
        Ok(Search {
            measure: self.measure,
            names,
            is_sorted: false,
            length: 512,
            rare: Vec::new(),
            vocabulary,
            referee,
        }
        .run()?
        .1)
    }

    /// The first lost positions for the first side, or the first values.
    pub fn first(&self, rules: &Rules, count: usize) -> Vec<String> {
        let sample = &self.samples[0];
        let rows = (0..sample.points.len()).map(|index| (sample.points.row(index), sample.values[index]));
        let rows = rows.filter(|(row, value)| {
            (self.measure != Measure::Outcome || *value == LOST) && (!rules.unordered || row.is_sorted())
        });
        let rows = rows.sorted_by_cached_key(|(row, _)| (row.iter().max().copied(), row.clone()));
        // The sample is complete only so far: beyond that it may have gaps.
        let complete = rows.take_while(|(row, _)| {
            row.iter().all(|number| *number < sample.side)
                || self.measure == Measure::Outcome && self.automaton.is_some() && rules.sides.is_empty()
        });
        let shown = |(row, value): (Vec<i64>, i64)| match (
            self.measure,
            Value::from_fields(row.iter().map(|number| Value::from(*number))),
        ) {
            (Measure::Outcome, position) => position.to_string(),
            _ if row.len() == 1 => value.to_string(),
            (_, position) => format!("{value} at {position}"),
        };
        complete.take(count).map(shown).collect()
    }
}

fn question(measure: Measure) -> Question {
    match measure {
        Measure::Outcome => Question::Loses,
        Measure::Grundy => Question::Grundy,
        Measure::Score => Question::Score,
        Measure::Depth => Question::Depth,
    }
}

struct Search<'a, 'b> {
    measure: Measure,
    /// The fields, or the names of a `start` line.
    names: Vec<Term>,
    /// Only ascending values of the names are considered.
    is_sorted: bool,
    length: usize,
    rare: Vec<Vec<i64>>,
    vocabulary: Vocabulary,
    referee: &'a mut Referee<'b>,
}

impl Search<'_, '_> {
    fn label(&mut self, point: &[i64], turn: u8) -> Result<Option<i64>> {
        let (rules, budget) = (&self.referee.rules, self.referee.budget);
        let arguments = point
            .iter()
            .map(|number| Value::from(*number))
            .chain(rules.sides.get(usize::from(turn)).cloned());
        match Evaluator::new(rules, budget).state(&arguments.collect_vec()) {
            Ok(state) if !self.is_sorted || point.is_sorted() => Ok(self
                .referee
                .prover
                .theory()
                .value(self.measure, &state, budget)?
                .and_then(|value| value.to_i64())),
            _ => Ok(budget.check().map(|()| None)?),
        }
    }

    fn samples(&mut self) -> Result<Vec<Sample>> {
        let (names, length, rare) = (self.names.clone(), self.length, self.rare.clone());
        let turns = 0..self.referee.rules.sides.len().max(1) as u8;
        let gather =
            |turn| Sample::gather(&names, length, &rare, &mut |point: &[i64]| self.label(point, turn));
        turns.map(gather).try_collect()
    }

    /// The claim that a lemma's own formula makes.
    fn stated(&mut self, formula: &str) -> Option<Statement> {
        let (rules, link) =
            (&self.referee.rules, if self.measure == Measure::Outcome { "iff" } else { "==" });
        let claim = Reader::claim(
            rules,
            &format!("{} {link} ({formula})", ask(rules, question(self.measure), &self.names, 0)),
        )?;
        Some(Statement { proved: self.referee.judge(&claim).ok()?.ok()?, claim, formulas: Vec::new() })
    }

    fn run(&mut self) -> Result<(Vec<Sample>, Option<Statement>)> {
        let (names, mut samples) = (self.names.clone(), self.samples()?);
        for _ in 0..ROUNDS {
            let guess = attempt(self.referee.budget, |budget| self.guess(&samples, budget))?;
            let Some((claim, formulas)) = guess.flatten() else { break };
            let counterexample = match self.referee.judge(&claim)? {
                Ok(proved) => return Ok((samples, Some(Statement { claim, proved, formulas }))),
                Err(counterexample) => counterexample,
            };
            let Some(point) = point(&counterexample, &names) else { break };
            for (sample, turn) in samples.iter_mut().zip(0..) {
                sample.add_around(&point, &mut |point: &[i64]| self.label(point, turn))?;
            }
        }
        Ok((samples, None))
    }

    /// A claim that fits the samples, and its formula for each side if those say everything.
    fn guess(&self, samples: &[Sample], budget: &Budget) -> Result<Option<(Term, Vec<Term>)>> {
        let (mut claims, mut formulas) = (Vec::new(), Vec::new());
        for (sample, turn) in samples.iter().zip(0..) {
            let asked = |question| ask(&self.referee.rules, question, &self.names, turn);
            if self.measure == Measure::Outcome {
                let has_draws = sample.values.contains(&DRAWN);
                for (outcome, question) in [(LOST, Question::Loses), (DRAWN, Question::Draws)]
                    .into_iter()
                    .take(1 + usize::from(has_draws))
                {
                    let Some(formula) = self.condition(sample, outcome, budget)? else { return Ok(None) };
                    claims.push(asked(question).iff(formula.clone()));
                    formulas.push((!has_draws).then_some(formula));
                }
            } else {
                let Some(Fit { premise, formula }) = number(sample, &self.vocabulary, budget)? else {
                    return Ok(None);
                };
                formulas.push((premise == Term::TRUE).then(|| formula.clone()));
                claims.push(premise.implies(asked(question(self.measure)).stated(Relation::Equal, formula)));
            }
        }
        let order =
            self.names.iter().tuple_windows().filter(|_| self.is_sorted).map(|(low, high)| low.at_most(high));
        let formulas =
            formulas.into_iter().collect::<Option<_>>().filter(|_| !self.is_sorted).unwrap_or_default();
        Ok(Some((Term::all(order).implies(Term::all(claims)), formulas))
            .filter(|(claim, _)| claim.cost() <= 2 * MOST_COST))
    }

    fn condition(&self, sample: &Sample, outcome: i64, budget: &Budget) -> Result<Option<Term>> {
        let (yes, no) = (sample.having(|value| value == outcome), sample.having(|value| value != outcome));
        let positions =
            &sample.row[..sample.row.iter().rposition(Option::is_some).map_or(0, |last| last + 1)];
        let row = positions.iter().map(|value| value.map(|value| value == outcome)).collect_vec();
        let periodic = Cycle::of(&row).map(|cycle| cycle.condition(&self.names[0], &row));
        let periodic = periodic
            .filter(|formula| formula.cost() <= MOST_COST && sample.points.where_true(formula) == yes);
        // Residues with their exceptions are the familiar form, which only a much shorter one displaces.
        let most = periodic.as_ref().map_or(MOST_COST, |formula| formula.cost() / 2);
        if most < 12 {
            return Ok(periodic);
        }
        Ok(condition(&sample.points, [&yes, &no], &self.vocabulary, (Breadth::Wide, most), budget)?
            .or(periodic))
    }
}
