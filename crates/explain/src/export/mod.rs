//! The obligations of a proof for other tools to check, and its automaton for Graphviz to draw.

mod smt;
mod walnut;

use std::str::FromStr;

use bouton_automata::{Automaton, Compare, Formula, Linear, Numeration, Var};
use bouton_budget::Budget;
use bouton_check::Evidence;
use bouton_logic::{Family, Measure, Model, Obligation, Valuation, undecided};
use bouton_prove::Prover;
use bouton_rules::{Connective, Error, Node, Question, Relation, Result, Rules};
use dashu_int::{IBig, UBig};
use itertools::Itertools;
use serde::Serialize;

use crate::referee::Referee;
use crate::statement::Formulas;
use crate::{Subject, diagram};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// SMT-LIB 2, for solutions that are formulas of linear arithmetic and remainders.
    Smt2,
    /// A command file and automaton files for Walnut.
    Walnut,
    /// The solution's automaton for Graphviz.
    Dot,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "smt2" => Ok(Self::Smt2),
            "walnut" => Ok(Self::Walnut),
            "dot" => Ok(Self::Dot),
            _ => Err(Error::input(format!("`{name}` is not a format to export"))
                .with_help("the formats are smt2, walnut and dot")),
        }
    }
}

/// One file of an export.
#[derive(Clone, Debug, Serialize)]
pub struct File {
    /// Relative to the folder that the tool works in.
    pub path: String,
    pub text: String,
}

/// A formula that the obligations use by name. In them, an automaton stands in for it.
struct Definition {
    name: &'static str,
    meaning: String,
    placeholder: Automaton,
    formula: Formula,
}

struct Problem {
    title: String,
    /// For the tracks.
    names: Vec<String>,
    definitions: Vec<Definition>,
    obligations: Vec<Obligation>,
}

impl Problem {
    /// The number makes it unlike every other name, and unlike every keyword.
    fn name(&self, Var(index): Var) -> String {
        let is_plain = |name: &&String| {
            name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(|c| c.is_ascii_alphanumeric())
        };
        format!("{}_{index}", self.names.get(index as usize).filter(is_plain).map_or("x", String::as_str))
    }

    fn defined(&self, placeholder: &Automaton) -> Option<&'static str> {
        self.definitions
            .iter()
            .find(|definition| definition.placeholder == *placeholder)
            .map(|definition| definition.name)
    }

    /// Names a formula, and returns its stand-in.
    fn define(
        &mut self,
        name: &'static str,
        meaning: &str,
        arity: usize,
        formula: Formula,
        budget: &Budget,
    ) -> Result<Formula> {
        if let Formula::Constant(false) = formula {
            return Ok(formula);
        }
        let mark = vec![UBig::from(u64::MAX - self.definitions.len() as u64); arity];
        let placeholder =
            Automaton::from_points(&Numeration::binary(), arity, [mark], budget).map_err(undecided)?;
        let stand_in = placeholder.of(Var::first(arity));
        self.definitions.push(Definition { name, meaning: meaning.into(), placeholder, formula });
        Ok(stand_in)
    }
}

/// The two sides of `term = 0` or `term <= 0`, with nothing negative on either.
fn sides(term: &Linear) -> (Linear, Linear) {
    let negative =
        term.terms().filter(|(_, factor)| **factor < IBig::ZERO).map(|(var, factor)| var * -factor);
    let right = negative.sum::<Linear>() + (-term.constant()).max(IBig::ZERO);
    (term + &right, right)
}

/// The obligations under which a solution is the true one. A claim that states a solution is exported as it stands,
/// whether or not it is true, so that the other tool's verdict is its own.
pub fn export(
    prover: &mut Prover,
    name: &str,
    subject: Subject,
    format: Format,
    budget: &Budget,
) -> Result<Vec<File>> {
    let rules = prover.theory().rules().clone();
    let model = prover.theory().model(&Family::default(), budget)?;
    let stated = match subject {
        Subject::Claim(text) => Some(stated(&rules, &model, text, budget)?),
        Subject::Solution(_) => None,
    };
    let measure = match (subject, &stated) {
        (Subject::Solution(Measure::Outcome), _) if rules.splits() && rules.obeys_sprague_grundy() => {
            Measure::Grundy
        }
        (Subject::Solution(measure), _) => measure,
        (_, stated) => stated.as_ref().map_or(Measure::Outcome, Valuation::measure),
    };
    prover.solve(&measure.into(), budget)?;
    let solution = prover
        .theory()
        .solution(&measure.into())
        .cloned()
        .ok_or_else(|| Error::unknown("there is no solution to export"))?;
    let valuation = match stated {
        Some(stated) => stated,
        None => match readable(&rules, &model, measure, &mut Referee::new(prover, budget))?
            .filter(|_| format == Format::Smt2 || solution.lemma().measure != measure)
        {
            Some(readable) => readable,
            None => solution
                .valuation(budget)?
                .ok_or_else(|| Error::unknown("this period is too long to export"))?,
        },
    };
    let (tracks, mut names) = (model.vars().len(), model.names.clone());
    names.extend((!rules.sides.is_empty()).then(|| "turn".into()));
    names.extend((valuation.measure() != Measure::Outcome).then(|| "value".into()));
    let title = format!(
        "Proof obligations for {}",
        name.replace(|c: char| !c.is_ascii_alphanumeric() && !" _-.".contains(c), "?")
    );
    let mut problem = Problem { title, names, definitions: Vec::new(), obligations: vec![model.safety()] };
    let valuation = match valuation {
        Valuation::Outcome { loses, draws } => Valuation::Outcome {
            loses: problem.define(
                "lost",
                "the positions from which the player to move is said to lose",
                tracks,
                loses,
                budget,
            )?,
            draws: problem.define(
                "drawn",
                "the positions that are said to be drawn",
                tracks,
                draws,
                budget,
            )?,
        },
        Valuation::Grundy { graph, base } => {
            let meaning = base.map_or("the last argument is the Grundy value".into(), |base| {
                format!("the last argument is {base} to the power of the Grundy value")
            });
            Valuation::Grundy { graph: problem.define("grundy", &meaning, tracks + 1, graph, budget)?, base }
        }
        Valuation::Depth { .. } => return Err(Error::unknown("depths cannot be exported")),
        Valuation::Score { graph } => Valuation::Score {
            graph: problem.define(
                "score",
                "the last argument is the score, with 0, -1, 1, -2, ... written as 0, 1, 2, 3, ...",
                tracks + 1,
                graph,
                budget,
            )?,
        },
    };
    if format == Format::Dot {
        let formula =
            problem.definitions.first().map_or(Formula::FALSE, |definition| definition.formula.clone())
                & model.position.clone();
        let automaton =
            prover.theory().decider().compile(&formula, &Var::first(problem.names.len()), budget)?;
        return Ok(vec![File {
            path: "solution.dot".into(),
            text: diagram::dot(&automaton, &problem.names, budget)?,
        }]);
    }
    let ending = match &solution.lemma().evidence {
        Evidence::Automaton { termination, .. }
        | Evidence::Cycle { termination, .. }
        | Evidence::Formula { termination, .. } => {
            let ranking = model.ranking(&rules, termination.ranking(), budget)?;
            match termination {
                bouton_check::Termination::EveryMove(_) => model.termination(&ranking)?,
                bouton_check::Termination::EveryRound(_) => model.progress(&valuation, &ranking)?,
            }
        }
        Evidence::Period { .. } => model.termination(&model.ranking(&rules, &model.names, budget)?)?,
        Evidence::Dynamic(_) | Evidence::Maximum(_) => {
            return Err(Error::unknown(
                "this game was solved by a known theorem, so there are no obligations to export",
            ));
        }
        Evidence::Exhaustion => {
            return Err(Error::unknown(
                "this game was solved by trying every position, so there are no obligations to export",
            ));
        }
    };
    problem.obligations.extend(ending.into_iter().chain(model.obligations(&valuation)?));
    problem.obligations.retain(|obligation| obligation.failure != Formula::FALSE);
    match format {
        Format::Walnut => walnut::write(&problem, budget),
        _ => Ok(vec![File { path: "obligations.smt2".into(), text: smt::write(&problem)? }]),
    }
}

/// The solution by its short formula, if it has one.
fn readable(
    rules: &Rules,
    model: &Model,
    measure: Measure,
    referee: &mut Referee,
) -> Result<Option<Valuation>> {
    let Some(formulas) = Formulas::find(measure, referee)? else { return Ok(None) };
    let each = formulas
        .terms()
        .iter()
        .map(|term| model.parse_valuation(rules, measure, &term.to_string(), referee.budget));
    let each: Vec<_> = each.try_collect()?;
    Ok(match &each[..] {
        [only] => Some(only.clone()),
        [Valuation::Outcome { loses: first, .. }, Valuation::Outcome { loses: second, .. }] => {
            Some(Valuation::Outcome {
                loses: (&model.place.turn).equals(0).choose(first.clone(), second.clone()),
                draws: Formula::FALSE,
            })
        }
        _ => None,
    })
}

/// The solution that a claim such as `loses(a, b) iff …` or `grundy(n) == …` states.
fn stated(rules: &Rules, model: &Model, text: &str, budget: &Budget) -> Result<Valuation> {
    let claim = rules.claim(text)?;
    let sides = match &claim.body.expr.node {
        Node::Logic(Connective::Iff, question, answer) => Some((&**question, &**answer)),
        Node::Compare(question, links) if matches!(links[..], [(Relation::Equal, _)]) => {
            Some((&**question, &links[0].1))
        }
        _ => None,
    };
    if let Some((question, answer)) =
        sides.filter(|(_, answer)| !answer.reads(rules).questions && rules.sides.is_empty())
        && let Node::Ask(question @ (Question::Loses | Question::Wins | Question::Grundy), arguments) =
            &question.node
        && let Some(slots) = arguments
            .iter()
            .map(|argument| if let Node::Local(slot) = argument.node { Some(slot) } else { None })
            .collect::<Option<Vec<_>>>()
        && slots.len() == model.names.len()
        && slots.len() == claim.free.len()
        && slots.iter().all_unique()
    {
        let measure = if *question == Question::Grundy { Measure::Grundy } else { Measure::Outcome };
        return Ok(match model.valuation(rules, measure, answer, &slots, budget)?.0 {
            Valuation::Outcome { loses, draws } => {
                Valuation::Outcome { loses: loses.negated_if(*question == Question::Wins), draws }
            }
            values => values,
        });
    }
    let fields = model.names.join(", ");
    Err(Error::input("only a whole solution can be exported").with_help(format!(
        "leave the claim out, or write it as `loses({fields}) iff …` or `grundy({fields}) == …`"
    )))
}
