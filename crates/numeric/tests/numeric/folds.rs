use std::sync::Arc;

use bouton_budget::Budget;
use bouton_inventions::numbers::{LETS, Writer};
use bouton_numeric::Backend;
use bouton_rules::{
    Builtin, Error, Evaluator, Fold, Int, Node, Oracle, Outcome, Question, Result, Rules, State, Value,
};
use bouton_solve::{Effort, Engine, Measure, Region, Reply, Search, Solver, Table};

use crate::{BACKENDS, rules};

/// Plain values, and the compiled engine's tables.
struct Plain {
    search: Search,
    tables: Option<Box<dyn Engine>>,
    scoring: bool,
}

impl Plain {
    fn new(rules: &Arc<Rules>) -> Self {
        Self {
            search: Search::new(rules),
            tables: Backend::Interpreted.engine(rules),
            scoring: rules.is_scoring(),
        }
    }
}

impl Solver for Plain {
    fn value(&mut self, measure: Measure, state: &State, budget: &Budget) -> Result<Int> {
        self.search.solve(measure, state, budget)
    }

    fn table(
        &mut self,
        measure: Measure,
        region: &Region,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Reply<Arc<Table>>> {
        self.tables.as_mut().unwrap().table(measure, region, effort, budget)
    }
}

impl Oracle for Plain {
    fn ask(&mut self, question: Question, state: &State, budget: &Budget) -> Result<Value> {
        let lead = if self.scoring { Measure::Score } else { Measure::Outcome };
        let outcome = |this: &mut Self| this.value(lead, state, budget).map(|lead| Outcome::of_lead(&lead));
        Ok(match question {
            Question::Wins => Value::Bool(outcome(self)? == Outcome::Wins),
            Question::Loses => Value::Bool(outcome(self)? == Outcome::Loses),
            Question::Draws => Value::Bool(outcome(self)? == Outcome::Draws),
            Question::Grundy => self.value(Measure::Grundy, state, budget)?.into(),
            Question::Score => self.value(Measure::Score, state, budget)?.into(),
            Question::Depth if outcome(self)? != Outcome::Draws => {
                self.value(Measure::Depth, state, budget)?.into()
            }
            _ => return Err(Error::input("it has no depth")),
        })
    }
}

/// The folder's value on each back end, and the plain evaluator's.
fn fold(rules: &Arc<Rules>, text: &str) -> ([Option<Value>; 2], Result<Value>) {
    let (budget, mut plain) = (Budget::new(), Plain::new(rules));
    let body = rules.expression(text, &[]).unwrap_or_else(|error| panic!("{text}\n{error}"));
    let fold = match &body.expr.node {
        Node::Builtin(function, items) => {
            Fold { function: *function, items: &items[0], locals: &[], modulus: None }
        }
        _ => Fold { function: Builtin::List, items: &body.expr, locals: &[], modulus: None },
    };
    let found = BACKENDS.map(|backend| {
        backend.folder(rules).fold(&fold, &mut plain, Effort::Full, &budget).unwrap().answer()
    });
    (found, Evaluator::new(rules, &budget).with_oracle(&mut plain).evaluate(&body, &[]))
}

/// Whether the plain evaluator had a value, and whether the folder had it too.
fn compare(rules: &Arc<Rules>, text: &str, may_miss_errors: bool) -> [usize; 2] {
    let (found, expected) = fold(rules, text);
    for found in found.iter().flatten().filter(|_| expected.is_ok() || !may_miss_errors) {
        assert_eq!(Ok(found), expected.as_ref().map_err(Error::message), "{text}\n{}", rules.span.text());
    }
    [expected.is_ok().into(), (expected.is_ok() && found.iter().all(Option::is_some)).into()]
}

const FOLDS: &[&str] = &[
    "[N",
    "[N",
    "[(N, B)",
    "sum(N",
    "xor(N",
    "count(B",
    "max(N",
    "min((N, N)",
    "any(B",
    "all(B",
    "first(N",
    "set(N",
    "sorted(N",
    "product(N",
];

fn random_fold(writer: &mut Writer, depth: usize) -> String {
    writer.names = vec!["x".into(), "y".into()];
    let (fold, clause) = (writer.any(FOLDS), writer.any(&["", "", " if B"]));
    let loops = writer.any(&[
        "x in 0..9, y in 0..x",
        "x in -3..8, y in {1, 2, 7}",
        "x in 1..40, y in 1..9",
        "x in 1..70, y in 1..x if x % y == 0",
        "x in 1..70, y in 2..x if is_square(y)",
        "(x, y) in subsets(0..7, 2)",
    ]);
    format!(
        "{} for {loops}{}{}",
        writer.fill(fold, depth),
        writer.fill(clause, depth),
        if fold.starts_with('[') { "]" } else { ")" }
    )
}

#[test]
fn random_folds_agree_with_the_plain_evaluator() {
    let rules = rules(&format!("{LETS}position n\nmove -> n - 1"));
    let counts = (0..1200)
        .map(|seed| compare(&rules, &random_fold(&mut Writer::new(seed), 1 + seed as usize % 3), false));
    let [answerable, answered] = counts.fold([0; 2], |all, one| [all[0] + one[0], all[1] + one[1]]);
    assert!(answered * 10 > answerable * 9, "only {answered} of {answerable} were answered");
}

#[test]
fn random_questions_agree_with_the_plain_search() {
    let counts = (0..250).map(|seed| {
        let mut writer = Writer::new(seed);
        let fields = writer.random.usize(1..=2);
        let rules = rules(&writer.rules(fields, 12));
        let position = ["abs(X) % 13", "S, abs(X) % 11"][fields - 1];
        let side = if rules.sides.is_empty() { "" } else { writer.any(&["", ", right"]) };
        let mut questions = vec![
            "wins(P)",
            "loses(P)",
            "draws(P)",
            if rules.is_scoring() { "score(P) > N" } else { "depth(P) > S" },
        ];
        if rules.obeys_sprague_grundy() {
            questions.extend(["grundy(P) == S", "loses((P) & (P))", "wins(parts((P) for _ in 1..S))"]);
        }
        if rules.splits() {
            // Where play can loop, the plain search for any other measure may never end.
            questions = vec!["grundy(P) == S", "grundy((P) & (P)) > S"];
        }
        let guarded = |question: &str| {
            format!("is_position(P) and {question}").replace('P', &format!("{position}{side}"))
        };
        writer.questions = questions.into_iter().map(guarded).collect();
        compare(&rules, &random_fold(&mut writer, 1), true)
    });
    let [answerable, answered] = counts.fold([0; 2], |all, one| [all[0] + one[0], all[1] + one[1]]);
    assert!(answered * 10 > answerable * 8, "only {answered} of {answerable} were answered");
}

#[test]
fn folds_over_lists_agree_with_the_plain_search() {
    let stairs = "move for i in 1..len(row) - 1, k in 1..row[i] with new = updated(updated(row, i, row[i] - k), i - 1, row[i - 1] + k)";
    let one = rules(&format!("position row: list where row[0] != 3\nstart n -> [0, n]\n{stairs} -> new"));
    let mixed = rules(&format!("position n, row: int list, m\n{stairs} if k <= n -> (m, new, n)"));
    let shrinking =
        rules("position row: list\nmove if row != [] for k in 1..row[0] -> [x - k for x in row if x > k]");
    for (rules, text, expected) in [
        (&one, "sum(a * grundy([a, b, c]) for a in 4..9, b in 0..9, c in 0..5)", [1, 1]),
        (&one, "count(loses(n) or depth([n + 4, 1, 1]) > 2 for n in 0..90)", [1, 1]),
        (&one, "count(loses(row) for row in tuples(0..9, 2))", [0, 0]),
        (
            &mixed,
            "sum(n * b for n in 0..5, m in 1..2, a in -3..3, b in -2..9 if loses(n, [a, b], m))",
            [1, 1],
        ),
        (&shrinking, "sum(grundy(row) * row[0] for row in tuples(0..9, 3))", [1, 1]),
    ] {
        assert_eq!(compare(rules, text, false), expected, "{text}");
    }
}

#[test]
fn a_full_list_of_passing_numbers_is_continued_by_tests() {
    let text =
        "sum(k for j in 1..70, k in 1..(if j % 35 == 9 then 12 * 10^5 + j else j) if bit_and(k, 15) > 0)";
    assert_eq!(compare(&rules("position n\nmove -> n - 1"), text, false), [1, 1]);
}

#[test]
fn totals_outgrow_a_word() {
    let rules = rules("position n\nmove for k in 1..3 -> n - k");
    for text in ["sum(n * 10^14 for n in 1..5000 if loses(n))", "product(n for n in 1..300 if wins(n))"] {
        assert_eq!(compare(&rules, text, false), [1, 1], "{text}");
    }
}

#[test]
fn tables_grow_for_a_range_without_end() {
    let rules = rules("position n\nmove for k in 1..isqrt(n) -> n - k * k");
    assert_eq!(compare(&rules, "first(n for n in 1.. if grundy(n) == 20)", false), [1, 1]);
}

#[test]
fn a_long_total_is_shared_among_threads() {
    let (rules, budget) = (rules("position n\nmove for k in 1..3 -> n - k"), Budget::new().with_threads(3));
    let body = rules.expression("[n for n in 1..4 * 10^7 if loses(n % 1000)]", &[]).unwrap();
    let fold = Fold { function: Builtin::Sum, items: &body.expr, locals: &[], modulus: None };
    let total = bouton_numeric::folder(&rules).fold(&fold, &mut Plain::new(&rules), Effort::Full, &budget);
    assert_eq!(total.unwrap(), Reply::Answer((2 * 10_i64.pow(7) * (10_i64.pow(7) + 1)).into()));
}
