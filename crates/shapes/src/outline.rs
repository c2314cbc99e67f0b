//! A whole game as linear cases: its positions, its endings and its moves.

use bouton_budget::{Budget, Stop};
use bouton_heaps::Takes;
use bouton_rules::{FieldKind, Int, Outcome, Rules};

use crate::linear::{Linear, Var};
use crate::polyhedron::Polyhedron;
use crate::symbolic::{Case, Interpreter, Symbol};

/// The lengths up to which ranges are visited item by item: at first, and if that finds no shape.
const UNROLL: [usize; 2] = [4, 2048];

/// A test that costs nothing, and that every game with a shape passes.
pub fn may_have_shape(rules: &Rules) -> bool {
    !rules.fields.is_empty()
        && (is_one_list(rules) || rules.fields.iter().all(|field| field.kind == FieldKind::Natural))
        && rules.sides.is_empty()
        && !rules.is_scoring()
        && !rules.has_again()
}

/// Whether a position is one list, whose items may stand for the fields of a game of rays.
pub fn is_one_list(rules: &Rules) -> bool {
    matches!(&rules.fields[..], [field] if field.kind == FieldKind::List)
}

/// Looks for a shape with long ranges kept whole, and then with them unrolled. A list needs its length.
pub fn recognise<T>(
    rules: &Rules,
    length: Option<usize>,
    budget: &Budget,
    mut find: impl FnMut(&mut Interpreter) -> Option<T>,
) -> Result<Option<T>, Stop> {
    for unroll in
        UNROLL.into_iter().filter(|_| may_have_shape(rules) && length.is_some() == is_one_list(rules))
    {
        let mut interpreter = Interpreter::new(rules, length.unwrap_or(rules.fields.len()), unroll, budget);
        let shape = find(&mut interpreter);
        budget.check()?;
        if shape.is_some() || interpreter.shortest_rolled > UNROLL[1] {
            return Ok(shape);
        }
    }
    Ok(None)
}

/// The moves of one case.
#[derive(Clone, Debug)]
pub struct Path {
    /// It holds that no field of a part is negative, but not that the parts meet the `where`.
    pub case: Case,
    /// The fields of each part that is left.
    pub parts: Vec<Vec<Linear>>,
}

pub struct Outline {
    /// Where the variables of the fields are natural numbers.
    pub orthant: Polyhedron,
    /// Where the `where` holds.
    pub positions: Vec<Polyhedron>,
    /// Where play ends, with the result for the player to move. No two overlap.
    pub endings: Vec<(Polyhedron, Outcome)>,
    /// They take no notice of endings, and are exact only if the interpreter is left with no doubts.
    pub paths: Vec<Path>,
}

impl Outline {
    pub fn of(rules: &Rules, interpreter: &mut Interpreter) -> Option<Self> {
        let vars: Vec<Linear> = (0..interpreter.fields.len()).map(|field| Var::Field(field).into()).collect();
        let orthant = Polyhedron::default().and_all(&vars);
        let anywhere = Case { steps: Vec::new(), space: orthant.clone() };
        let mut positions = vec![orthant.clone()];
        if let Some(condition) = &rules.condition {
            let cases = interpreter.truth(&condition.expr, anywhere.clone(), &[])?;
            positions = cases
                .iter()
                .filter(|case| case.1)
                .map(|case| case.0.space.project())
                .collect::<Option<_>>()?;
        }
        let (mut endings, mut open) = (Vec::new(), vec![anywhere.clone()]);
        for reach in &rules.endings {
            for case in std::mem::take(&mut open) {
                for (case, ends) in interpreter.truth(&reach.condition.expr, case, &[])? {
                    if ends {
                        endings.push((case.space.project()?, rules.outcome_at(reach.ending, 0)));
                    } else {
                        open.push(case);
                    }
                }
            }
        }
        if !interpreter.doubts.is_empty() {
            return None;
        }
        let mut paths = Vec::new();
        for line in &rules.moves {
            for (mut case, target) in
                interpreter.choices(&line.target, &line.clauses, anywhere.clone(), &[])?
            {
                if matches!(target, Symbol::Sum(_)) {
                    rules.allow_sums().ok()?;
                }
                let fields = |part| {
                    let fields = match part {
                        Symbol::List(items) if is_one_list(rules) => items,
                        _ if is_one_list(rules) => return None,
                        Symbol::Tuple(fields) if vars.len() > 1 => fields,
                        number => vec![number],
                    };
                    let fits = fields.len() == vars.len();
                    fits.then(|| {
                        fields.into_iter().map(|field| interpreter.form(field, &mut case)).collect()
                    })?
                };
                let parts: Vec<Vec<Linear>> =
                    target.into_parts().into_iter().map(fields).collect::<Option<_>>()?;
                paths.extend(case.and_all(parts.iter().flatten()).map(|case| Path { case, parts }));
            }
        }
        Some(Self { orthant, positions, endings, paths })
    }
}

/// The amounts such that `pieces`, which lie within `all`, are exactly the points of `all` with one of them.
pub fn amounts(pieces: &[Polyhedron], all: &Polyhedron, budget: &Budget) -> Option<Takes> {
    let amount = Linear::from(Var::Amount);
    let pieces = pieces
        .iter()
        .filter(|piece| !piece.is_empty())
        .map(Polyhedron::project)
        .collect::<Option<Vec<_>>>()?;
    let hull = |piece: &Polyhedron| {
        let (low, high) = piece.bounds(Var::Amount);
        let finite = |end: Int| end.to_u64().filter(|&end| end < Takes::ENDLESS);
        Some(finite(low?)?..=high.map_or(Some(Takes::ENDLESS), finite)?)
    };
    let hulls = pieces.iter().map(hull).collect::<Option<Vec<_>>>()?;
    for (piece, hull) in pieces.iter().zip(&hulls) {
        budget.check().ok()?;
        let mut slab = all.clone().and(&(&amount - &Linear::of(*hull.start())));
        if *hull.end() != Takes::ENDLESS {
            slab = slab.and(&(&Linear::of(*hull.end()) - &amount));
        }
        let near = pieces
            .iter()
            .zip(&hulls)
            .filter(|(_, other)| other.start() <= hull.end() && hull.start() <= other.end());
        if !slab.is_covered_by([piece].into_iter().chain(near.map(|near| near.0))) {
            return None;
        }
    }
    Some(hulls.into_iter().collect())
}
