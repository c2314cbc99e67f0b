//! Obligations as a command file for the Walnut prover, with the automata that they use as files of its library.

use bouton_automata::{Automaton, Formula, Linear, Numeration, Predicate, Var};
use bouton_budget::Budget;
use bouton_logic::{Decider, needed_numeration, undecided};
use bouton_rules::{Error, Result};
use dashu_int::IBig;
use itertools::Itertools;

use super::{File, Problem};

struct Writer<'a> {
    problem: &'a Problem,
    numeration: Numeration,
    decider: Decider,
    budget: &'a Budget,
    library: Vec<(String, Automaton)>,
}

pub fn write(problem: &Problem, budget: &Budget) -> Result<Vec<File>> {
    let meanings = problem.definitions.iter().map(|definition| &definition.formula);
    let numeration = meanings.filter_map(needed_numeration).next().unwrap_or_else(Numeration::binary);
    let (system, declaration) = match numeration.recurrence() {
        [base] => (format!("msd_{base}"), String::new()),
        [1, 1] => ("msd_fib".into(), String::new()),
        [2, 1] => ("msd_pell".into(), String::new()),
        [1, 1, 1] => ("msd_trib".into(), String::new()),
        [quotient, 1] => {
            (format!("msd_ostrowski{quotient}"), format!("ost ostrowski{quotient} [0] [{quotient}];\n"))
        }
        _ => return Err(Error::unknown(format!("the export has no Walnut number system for {numeration}"))),
    };
    let mut writer = Writer { problem, numeration, decider: Decider::default(), budget, library: Vec::new() };
    // Older versions of Walnut have no comments, so each command's name says what it rules out.
    let mut commands = declaration;
    for definition in &problem.definitions {
        let automaton = writer.compiled(&definition.formula, definition.placeholder.arity())?;
        writer.library.push((format!("bouton_{}", definition.name), automaton));
    }
    for obligation in &problem.obligations {
        let name = obligation
            .name
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .join("_");
        let closed = !Formula::exists(obligation.failure.free_vars(), obligation.failure.clone());
        commands += &format!("eval never_{name} \"?{system} {}\";\n", writer.formula(&closed)?);
    }
    let mut files = vec![File { path: "Command Files/bouton.txt".into(), text: commands }];
    for (name, automaton) in &writer.library {
        let mut text = format!("{}\n", vec![&system[..]; automaton.arity()].join(" "));
        for (index, state) in crate::states::states(automaton, budget)?.iter().enumerate() {
            text += &format!("\n{index} {}\n", u8::from(state.accepting));
            state
                .transitions
                .iter()
                .for_each(|(letter, to)| text += &format!("{} -> {to}\n", letter.iter().join(" ")));
        }
        files.push(File {
            path: format!("Automata Library/{name}.txt"),
            text: if automaton.is_empty() { text + "\n0 0\n" } else { text },
        });
    }
    Ok(files)
}

impl Writer<'_> {
    fn compiled(&mut self, formula: &Formula, arity: usize) -> Result<Automaton> {
        self.decider
            .compiler(&self.numeration, self.budget)
            .compile(formula, &Var::first(arity))
            .map_err(undecided)
    }

    /// Every compound is in brackets, since Walnut's quantifiers reach as far right as they can.
    fn formula(&mut self, formula: &Formula) -> Result<String> {
        let spare = formula.unused_var().0;
        Ok(match formula {
            Formula::Constant(truth) => format!("(Ex x{}x)", if *truth { "=" } else { "<" }),
            Formula::Zero(term) => self.compared(term, "=")?,
            Formula::NonPositive(term) => self.compared(term, "<=")?,
            Formula::Multiple(term, modulus) => {
                format!(
                    "(E{} {})",
                    self.problem.name(Var(spare)),
                    self.compared(&(&**term - Var(spare) * modulus.clone()), "=")?
                )
            }
            Formula::Holds(predicate, terms) => {
                let name = match predicate {
                    Predicate::Accepts(automaton) if let Some(name) = self.problem.defined(automaton) => {
                        format!("bouton_{name}")
                    }
                    _ => self.stored(&predicate.clone().of(Var::first(terms.len())), terms.len())?,
                };
                self.call(&name, terms, spare)?
            }
            Formula::Surd(..) => {
                let vars = formula.free_vars().into_iter().collect_vec();
                let own = formula.substitute(
                    &vars.iter().copied().zip(Var::first(vars.len()).into_iter().map(Linear::from)).collect(),
                );
                let name = self.stored(&own, vars.len())?;
                self.call(&name, &vars.iter().map(Linear::from).collect_vec(), spare)?
            }
            Formula::Not(inner) if let Formula::All(parts) = &**inner => {
                self.joined(&parts.iter().map(|part| !part.clone()).collect_vec(), " | ")?
            }
            Formula::Not(inner) => format!("(~{})", self.formula(inner)?),
            Formula::All(parts) => self.joined(parts, " & ")?,
            Formula::Iff(sides) => self.joined(&sides[..], " <=> ")?,
            Formula::Exists(vars, body) => {
                // Walnut refuses to quantify a variable that does not occur.
                let free = body.free_vars();
                let names =
                    vars.iter().filter(|var| free.contains(var)).map(|var| self.problem.name(*var)).join(",");
                if names.is_empty() {
                    self.formula(body)?
                } else {
                    format!("(E{names} {})", self.formula(body)?)
                }
            }
        })
    }

    fn joined(&mut self, parts: &[Formula], connective: &str) -> Result<String> {
        parts
            .iter()
            .map(|part| self.formula(part))
            .process_results(|mut parts| format!("({})", parts.join(connective)))
    }

    /// The name of the library's automaton for a formula over the first variables.
    fn stored(&mut self, formula: &Formula, arity: usize) -> Result<String> {
        let automaton = self.compiled(formula, arity)?;
        let index =
            self.library.iter().position(|(_, known)| *known == automaton).unwrap_or(self.library.len());
        if index == self.library.len() {
            self.library.push((format!("bouton_relation{index}"), automaton));
        }
        Ok(self.library[index].0.clone())
    }

    /// Each argument that is more than a variable gets one of its own, which also says that it is not negative.
    fn call(&self, name: &str, terms: &[Linear], spare: u32) -> Result<String> {
        let (mut arguments, mut bound, mut equations) = (Vec::new(), Vec::new(), String::new());
        for (term, var) in terms.iter().zip((spare..).map(Var)) {
            let own = term.as_var().filter(|own| !arguments.contains(own));
            if own.is_none() {
                equations += &format!("{} & ", self.compared(&(term - var), "=")?);
                bound.push(self.problem.name(var));
            }
            arguments.push(own.unwrap_or(var));
        }
        let call = format!("${name}({})", arguments.into_iter().map(|var| self.problem.name(var)).join(","));
        Ok(if bound.is_empty() { call } else { format!("(E{} {equations}{call})", bound.join(",")) })
    }

    /// Walnut's numbers are natural, so nothing is subtracted.
    fn compared(&self, term: &Linear, relation: &str) -> Result<String> {
        if term
            .terms()
            .map(|(_, factor)| factor)
            .chain([term.constant()])
            .any(|number| i32::try_from(number).is_err())
        {
            return Err(Error::unknown("these rules have a constant that is too large for Walnut"));
        }
        let side = |sum: Linear| {
            let multiple = |(var, factor): (Var, &IBig)| {
                if factor.is_one() {
                    self.problem.name(var)
                } else {
                    format!("{factor}*{}", self.problem.name(var))
                }
            };
            let constant =
                (sum.terms().len() == 0 || !sum.constant().is_zero()).then(|| sum.constant().to_string());
            sum.terms().map(multiple).chain(constant).join("+")
        };
        let (left, right) = super::sides(term);
        Ok(format!("({}{relation}{})", side(left), side(right)))
    }
}
