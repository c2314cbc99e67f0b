//! Diagrams with variables on their tracks, and their conjunction and quantification.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::Compiler;
use crate::diagram::{DEAD, Diagram, FIRST, FULL, Factor, Goal, Product, Projection, Reader};
use crate::{Result, Var};

/// Without free variables, a quantifier is worth a subset construction only on this many tracks or fewer.
const FEW_TRACKS: usize = 3;
/// Each factor is a word in every key of a product, so beyond this many they are first joined in groups.
const MAX_FACTORS: usize = 32;

#[derive(Clone)]
pub struct Relation {
    pub diagram: Arc<Diagram>,
    /// The variables on the leading tracks. Any further tracks are yet to be projected away.
    pub vars: Vec<Var>,
    pub negated: bool,
    /// Whether the diagram came from a product, and so rejects strings that are not canonical until it is full.
    guarded: bool,
}

impl Relation {
    pub fn new(diagram: impl Into<Arc<Diagram>>, vars: Vec<Var>) -> Self {
        let diagram = diagram.into();
        if diagram.root < FIRST {
            return Self::constant(diagram.root == FULL);
        }
        Self { diagram, vars, negated: false, guarded: false }
    }

    pub fn constant(truth: bool) -> Self {
        Self {
            diagram: Diagram::constant(0, 1, DEAD).into(),
            vars: Vec::new(),
            negated: truth,
            guarded: false,
        }
    }

    pub fn as_constant(&self) -> Option<bool> {
        self.vars.is_empty().then_some(self.negated)
    }

    /// The diagram, if it is just what a product of this alone over `vars` would give.
    pub fn as_product(&self, vars: &[Var]) -> Option<&Arc<Diagram>> {
        (self.guarded && !self.negated && !vars.is_empty() && self.vars == vars).then_some(&self.diagram)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self { negated: self.negated != negate, ..self }
    }

    pub fn is_lazy(&self) -> bool {
        self.vars.len() < self.diagram.tracks
    }

    fn is_within(&self, vars: &BTreeSet<Var>) -> bool {
        self.vars.iter().all(|var| vars.contains(var))
    }
}

pub fn is_false(conjunction: &[Relation]) -> bool {
    conjunction.iter().any(|relation| relation.as_constant() == Some(false))
}

fn vars_of<'a>(relations: impl IntoIterator<Item = &'a Relation>) -> BTreeSet<Var> {
    relations.into_iter().flat_map(|relation| relation.vars.iter().copied()).collect()
}

impl Compiler {
    /// The product of `relations`, with `order` on its tracks. Lazy ones already have that order.
    pub(super) fn product(&mut self, relations: &[Relation], order: &[Var], goal: Goal) -> Result<Diagram> {
        let mut arranged = Vec::new();
        for relation in relations {
            let track =
                |var| order.iter().position(|other| other == var).expect("the order has every variable");
            let wanted = relation.vars.iter().map(track).collect_vec();
            let tracks = wanted.iter().copied().sorted_unstable().dedup().collect_vec();
            let feeds =
                wanted.iter().map(|track| tracks.partition_point(|other| other < track)).collect_vec();
            arranged.push((self.arranged(&relation.diagram, feeds)?, tracks));
        }
        let effort = self.effort();
        let project = |relation: &Relation, diagram| Projection::new(diagram, relation.vars.len(), effort);
        let projections = relations.iter().zip(&arranged).map(|(relation, (diagram, _))| {
            relation.is_lazy().then(|| project(relation, diagram)).transpose()
        });
        let mut projections: Vec<_> = projections.try_collect()?;
        let factors = itertools::izip!(relations, &arranged, &mut projections).map(
            |(relation, (diagram, tracks), lazy)| {
                let reader = lazy.as_mut().map_or(Reader::Built(diagram), Reader::Lazy);
                Factor { reader, negated: relation.negated, tracks: tracks.clone() }
            },
        );
        Product::build(&self.numeration, order.len(), factors.collect(), goal, effort)
    }

    /// The conjunction, as one relation that is not lazy.
    pub(super) fn conjunction(&mut self, relations: &[Relation]) -> Result<Relation> {
        let vars = vars_of(relations).into_iter().collect_vec();
        match relations {
            [only] if !only.is_lazy() => Ok(only.clone()),
            _ if vars.is_empty() => Ok(Relation::constant(relations.iter().all(|relation| relation.negated))),
            _ => {
                let diagram = self.product(relations, &vars, Goal::Visible(vars.len()))?;
                Ok(Relation { guarded: true, ..Relation::new(diagram, vars) })
            }
        }
    }

    /// Replaces those of `context` that have no variables beyond `relation`'s by their conjunction with it.
    pub(super) fn join(&mut self, context: &mut Vec<Relation>, relation: &Relation) -> Result<()> {
        let vars = vars_of([relation]);
        let within = context.iter().filter(|other| other.is_within(&vars)).chain([relation]);
        let joined = self.conjunction(&within.cloned().collect_vec())?;
        context.retain(|other| !other.is_within(&vars));
        context.push(joined);
        Ok(())
    }

    /// `∃ bound` of the conjunction of `relations`, none of them lazy. The result may be lazy.
    pub(super) fn eliminate(
        &mut self,
        bound: &BTreeSet<Var>,
        mut relations: Vec<Relation>,
    ) -> Result<Relation> {
        while relations.len() > MAX_FACTORS {
            relations.sort_by_cached_key(|relation| vars_of([relation]));
            let alike = relations.chunk_by(|one, other| vars_of([one]) == vars_of([other]));
            let fewer: Vec<_> = alike
                .flat_map(|alike| alike.chunks(MAX_FACTORS / 2))
                .map(|chunk| self.conjunction(chunk))
                .try_collect()?;
            if fewer.len() == relations.len() {
                break;
            }
            relations = fewer;
        }
        loop {
            self.budget.check()?;
            if is_false(&relations) {
                return Ok(Relation::constant(false));
            }
            relations.retain(|relation| relation.as_constant().is_none());
            let all = vars_of(&relations);
            let neighbours = |var| vars_of(relations.iter().filter(|relation| relation.vars.contains(var)));
            let Some(mut vars) = all.intersection(bound).map(neighbours).min_by_key(BTreeSet::len) else {
                return self.conjunction(&relations);
            };
            if all.is_subset(bound) && vars.len() > FEW_TRACKS.max(all.len() / 3) {
                vars = all;
            }
            let bucket = relations.extract_if(.., |relation| relation.is_within(&vars)).collect_vec();
            let outside = vars_of(&relations);
            let (hidden, visible): (Vec<Var>, Vec<Var>) =
                vars.iter().partition(|var| bound.contains(var) && !outside.contains(var));
            let goal = if visible.is_empty() { Goal::Emptiness } else { Goal::Visible(visible.len()) };
            let projected =
                Relation::new(self.product(&bucket, &[&visible[..], &hidden].concat(), goal)?, visible);
            if relations.is_empty() && projected.vars.iter().all(|var| !bound.contains(var)) {
                return Ok(projected);
            }
            relations = self.joined(relations, projected)?;
        }
    }
}
