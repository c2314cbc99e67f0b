//! Lists a set in order: by the largest value, then lexicographically.
//!
//! With the largest value on a track of its own in front, that order is by length and then track by track.
//! The strings of one length are the paths through a layered graph. Trimmed to the nodes on such paths, it
//! has no dead ends, so the digits of a track are listed without search, and fixing them trims it further.

use bouton_budget::{Budget, Meter};
use dashu_int::UBig;
use itertools::Itertools;

use super::Automaton;
use crate::diagram::{DEAD, Diagram, Node};
use crate::{Compare, Compiler, Error, Formula, Result, Var};

/// The nodes that can be reached after each count of digits, ascending.
type Layers = Vec<Vec<Node>>;

impl Automaton {
    /// The member whose largest value is least. Ties go to the first in lexicographic order.
    pub fn least(&self, budget: &Budget) -> Result<Option<Vec<UBig>>> {
        Ok(self.members(1, budget)?.pop())
    }

    /// The first members in the order of [`Self::least`], `limit` at most.
    pub fn members(&self, limit: usize, budget: &Budget) -> Result<Vec<Vec<UBig>>> {
        self.image(&[], limit, budget)
    }

    /// All the members in that order, unless there are more than `most`. Counting them only saves listing too many.
    pub fn all_members(&self, most: usize, budget: &Budget) -> Result<Option<Vec<Vec<UBig>>>> {
        let members = self.has_at_most(most, budget)?.then(|| self.members(most + 1, budget)).transpose()?;
        Ok(members.filter(|members| members.len() <= most))
    }

    /// The first values that the remaining tracks can have when the leading ones have the `given` values.
    pub fn image(&self, given: &[UBig], limit: usize, budget: &Budget) -> Result<Vec<Vec<UBig>>> {
        if given.len() > self.arity() {
            return Err(Error::Malformed(format!(
                "an automaton of {} tracks was given more values",
                self.arity()
            )));
        }
        if given.len() == self.arity() || self.is_empty() {
            return Ok(self.accepts(given).then(Vec::new).into_iter().take(limit).collect());
        }
        let vars = Var::first(1 + self.arity());
        let (largest, (known, sought)) = (vars[0], vars[1..].split_at(given.len()));
        let mut condition = self.of(&vars[1..])
            & Formula::all(sought.iter().map(|var| var.at_most(largest)))
            & Formula::any(sought.iter().map(|var| var.equals(largest)));
        if !given.is_empty() {
            condition =
                condition & Self::from_points(&self.numeration, given.len(), [given], budget)?.of(known);
        }
        let ordered = Compiler::new(self.numeration.clone(), budget).compile(&condition, &vars)?;
        let diagram = &ordered.diagram.without_leading_zeros();
        let order = [0].into_iter().chain(1 + given.len()..vars.len()).collect_vec();
        let mut listing = Listing {
            diagram,
            fixed: vec![None; vars.len()],
            found: Vec::new(),
            limit,
            meter: budget.meter(),
        };
        let mut layers = vec![vec![diagram.root]];
        while let Some(last) = layers.last().filter(|last| !last.is_empty() && listing.found.len() < limit) {
            if last.iter().any(|&node| diagram.accepts_at(node)) {
                let trimmed = listing.trim(&layers)?;
                listing.list(&trimmed, &order)?;
            }
            for _ in 0..diagram.tracks {
                let step = layers.len() - 1;
                layers.push(listing.advance(&layers[step], step, None)?);
            }
        }
        let values = |rows: &Vec<Vec<u8>>| rows[1..].iter().map(|row| self.numeration.value(row)).collect();
        Ok(listing.found.iter().map(values).collect())
    }
}

struct Listing<'a> {
    diagram: &'a Diagram,
    /// The digits chosen for each track.
    fixed: Vec<Option<Vec<u8>>>,
    found: Vec<Vec<Vec<u8>>>,
    limit: usize,
    meter: Meter<'a>,
}

impl Listing<'_> {
    /// Where the digits that are allowed at `step` lead from `node`.
    fn successors(&self, node: Node, step: usize) -> &[Node] {
        let all = self.diagram.successors(node);
        match &self.fixed[step % self.diagram.tracks] {
            Some(digits) => std::slice::from_ref(&all[usize::from(digits[step / self.diagram.tracks])]),
            None => all,
        }
    }

    fn advance(&mut self, nodes: &[Node], step: usize, within: Option<&[Node]>) -> Result<Vec<Node>> {
        self.meter.spend(1 + nodes.len())?;
        let wanted = |next: &Node| within.map_or(*next != DEAD, |layer| layer.binary_search(next).is_ok());
        let mut next =
            nodes.iter().flat_map(|&node| self.successors(node, step)).copied().filter(wanted).collect_vec();
        next.sort_unstable();
        next.dedup();
        Ok(next)
    }

    /// Only the nodes from which the last layer can be reached and accepts.
    fn trim(&mut self, layers: &Layers) -> Result<Layers> {
        let mut trimmed: Layers = Vec::new();
        for (step, layer) in layers.iter().enumerate().rev() {
            self.meter.spend(layer.len())?;
            let useful = |&node: &Node| match trimmed.last() {
                None => self.diagram.accepts_at(node),
                Some(after) => {
                    self.successors(node, step).iter().any(|next| after.binary_search(next).is_ok())
                }
            };
            trimmed.push(layer.iter().copied().filter(useful).collect());
        }
        trimmed.reverse();
        Ok(trimmed)
    }

    /// Tries each string of digits for the first track of `order` that is not fixed, in ascending order.
    fn list(&mut self, layers: &Layers, order: &[usize]) -> Result<()> {
        let Some(&track) = order.iter().find(|&&track| self.fixed[track].is_none()) else {
            self.found.push(order.iter().filter_map(|&track| self.fixed[track].clone()).collect());
            return Ok(());
        };
        let tracks = self.diagram.tracks;
        self.fixed[track] = Some(vec![0; layers.len() / tracks]);
        // The layers that the digits so far leave; the last is empty if the last digit leads nowhere.
        let mut path = vec![layers[0].clone()];
        while self.found.len() < self.limit {
            let step = path.len() - 1;
            if !path[step].is_empty() && step + 1 < layers.len() {
                path.push(self.advance(&path[step], step, Some(&layers[step + 1]))?);
                continue;
            }
            if !path[step].is_empty() {
                let trimmed = self.trim(&path)?;
                self.list(&trimmed, order)?;
            }
            let digits = self.fixed[track].as_mut().expect("the track is being listed");
            let read = (step + tracks - 1 - track) / tracks;
            let Some(place) =
                digits[..read].iter().rposition(|&digit| usize::from(digit) + 1 < self.diagram.radix)
            else {
                break;
            };
            digits[place] += 1;
            digits[place + 1..read].fill(0);
            path.truncate(place * tracks + track + 1);
        }
        self.fixed[track] = None;
        Ok(())
    }
}
