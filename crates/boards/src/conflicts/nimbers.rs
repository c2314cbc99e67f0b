//! Grundy values of conflict graphs, without valuing every option.
//!
//! After Lemoine and Viennot: a region has value n just when no option has value n, and the region has no
//! smaller value. For an option that falls apart, all regions but the largest are valued, which leaves the same
//! kind of question about that one.
//!
//! What is learnt of a region is filed with it under a fingerprint of its graph. For another region with that
//! fingerprint it is *hearsay*, which only orders the options. It becomes knowledge once [`Isomorphs`] has mapped
//! the one region onto the other, so fingerprints may collide without harm.

use std::sync::{Mutex, PoisonError};

use bouton_budget::Budget;
use bouton_transposition::{Bits, Table, vectorized};
use smallvec::SmallVec;

use super::batch::{Batch, LANES, own_print};
use super::isomorphs::Isomorphs;
use super::knowledge::Knowledge;
use super::lists::{Adjacency, listed};
use super::mirrors::Mirrors;
use super::{Conflicts, Graph};
use crate::crew::{self, Agenda, Member, Searched, Searcher};

/// Regions with at most this many moves are valued outright.
const SMALL: usize = 14;
/// Threads do not mark regions with fewer moves.
const MARKED: usize = 24;

pub struct Nimbers<const W: usize> {
    game: Game<W>,
    /// Whether a value is found by ruling out the smaller ones, rather than from those of all options.
    pub prunes: bool,
    /// The values of sums of regions, and by fingerprint a region with what is known of it.
    tables: [Table; 2],
    idle: Mutex<Vec<Box<Workspace<W>>>>,
}

struct Game<const W: usize> {
    graph: Graph<W>,
    lists: Adjacency,
    remoteness: Vec<u32>,
    mirrors: Option<Mirrors<W>>,
}

/// What each thread needs of its own.
struct Workspace<const W: usize> {
    batch: Batch,
    isomorphs: Isomorphs<W>,
}

impl<const W: usize> Nimbers<W> {
    pub fn new(conflicts: &Conflicts) -> Self {
        let graph = Graph::new(conflicts);
        let game =
            Game { lists: Adjacency::new(&graph), remoteness: graph.remoteness(), mirrors: None, graph };
        Self { game, prunes: true, tables: [Table::new(W), Table::with_notes(1, W)], idle: Mutex::default() }
    }

    pub fn graph(&self) -> &Graph<W> {
        &self.game.graph
    }

    /// Worth its time only before a long search.
    pub fn find_mirrors(&mut self, conflicts: &Conflicts, budget: &Budget) -> Searched<()> {
        if self.game.mirrors.is_none() {
            let mirrors = Mirrors::new(conflicts, budget);
            self.game.mirrors = Some(budget.check().map(|()| mirrors)?);
        }
        Ok(())
    }

    pub fn value(&mut self, open: Bits<W>, budget: &Budget) -> Searched<u32> {
        self.search(budget, |search| search.value_of_sum(open))
    }

    pub fn is_lost(&mut self, open: Bits<W>, budget: &Budget) -> Searched<bool> {
        let largest = self.game.graph.largest_region(open);
        self.search(budget, |search| {
            let pieces = Pieces { largest, print: search.print(largest), rest: open - largest };
            Ok(search.value_unless_other(pieces, 0)? == Some(0))
        })
    }

    fn search<T: Send>(
        &mut self,
        budget: &Budget,
        work: impl Fn(&mut Search<W>) -> Searched<T> + Sync,
    ) -> Searched<T> {
        let (game, prunes, idle) = (&self.game, self.prunes, &self.idle);
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        crew::run(&mut self.tables, budget, |[values, classes], member| {
            let fresh =
                || Box::new(Workspace { batch: Batch::new(), isomorphs: Isomorphs::new(&game.graph) });
            let (workspace, options, order) = (idle().pop().unwrap_or_else(fresh), Vec::new(), Vec::new());
            let mut search = Search { game, prunes, values, classes, member, workspace, options, order };
            let result = work(&mut search);
            idle().push(search.workspace);
            result
        })
    }
}

/// A position taken apart.
#[derive(Clone, Copy)]
struct Pieces<const W: usize> {
    /// One region, as a rule the largest.
    largest: Bits<W>,
    print: u64,
    /// All the other regions.
    rest: Bits<W>,
}

/// Where knowledge of a region goes.
#[derive(Clone, Copy)]
struct Filing<const W: usize> {
    region: Bits<W>,
    print: u64,
    /// Where conflicts are dense, options are looked up by [`own_print`], so it goes there too.
    own: Option<u64>,
}

struct Search<'a, 'b, const W: usize> {
    game: &'b Game<W>,
    prunes: bool,
    values: &'b mut Table,
    classes: &'b mut Table,
    member: Member<'a>,
    workspace: Box<Workspace<W>>,
    options: Vec<Pieces<W>>,
    /// For each of the options, its difficulty above its index.
    order: Vec<u64>,
}

impl<'a, const W: usize> Searcher<'a> for Search<'a, '_, W> {
    fn member(&mut self) -> &mut Member<'a> {
        &mut self.member
    }
}

#[inline(always)]
fn work<const W: usize>(open: Bits<W>) -> u64 {
    1 << (open.len() / 2).min(60)
}

impl<const W: usize> Search<'_, '_, W> {
    #[inline(always)]
    fn known_value(&self, open: Bits<W>) -> Option<u32> {
        match open.len() {
            size @ 0..2 => Some(size as u32),
            _ => self.values.get(&open.0),
        }
    }

    /// What is known of some region with this fingerprint, and that region.
    #[inline(always)]
    fn hearsay(&self, region: Bits<W>, print: u64) -> (Knowledge, Bits<W>) {
        if let Some(mirrors) = &self.game.mirrors
            && mirrors.answer_every_move(region)
        {
            return (Knowledge::exactly(0), region);
        }
        match self.classes.get_noted(&[print]) {
            Some((knowledge, twin)) => (Knowledge(knowledge), Bits(twin)),
            None => (Knowledge::default(), region),
        }
    }

    /// What is known of a region, and where to file more.
    #[inline(always)]
    fn recall(&mut self, region: Bits<W>, mut print: u64) -> (Knowledge, Filing<W>) {
        let (Game { graph, lists, .. }, mut own) = (self.game, None);
        if lists.is_dense {
            let known = self.hearsay(region, print);
            if known.0.value().is_some() && known.1 == region {
                return (known.0, Filing { region, print, own });
            }
            own = Some(std::mem::replace(&mut print, self.workspace.isomorphs.print(graph, region)));
        }
        let (filing, (knowledge, twin)) = (Filing { region, print, own }, self.hearsay(region, print));
        if twin == region {
            return (knowledge, filing);
        }
        if self.workspace.isomorphs.are_alike(graph, lists, region, twin) {
            // The next to ask is most likely this very region, which then needs no map.
            self.remember(filing, knowledge);
            return (knowledge, filing);
        }
        // The fingerprint is taken by an unlike region, and the two must not keep pushing each other out.
        let filing = Filing { region, print: own_print(region), own: None };
        let (knowledge, twin) = self.hearsay(region, filing.print);
        (if twin == region { knowledge } else { Knowledge::default() }, filing)
    }

    #[inline(always)]
    fn remember(&mut self, Filing { region, print, own }: Filing<W>, knowledge: Knowledge) {
        for print in [print].into_iter().chain(own) {
            self.classes.put_noted(&[print], &region.0, knowledge.0, work(region), self.member.budget);
        }
    }

    fn print(&mut self, region: Bits<W>) -> u64 {
        vectorized(
            #[inline(always)]
            || self.workspace.batch.print(&self.game.lists, region),
        )
    }

    #[inline(always)]
    fn value_of_sum(&mut self, open: Bits<W>) -> Searched<u32> {
        self.known_value(open).map_or_else(|| self.descend(None, |this| this.find_value(open)), Ok)
    }

    fn find_value(&mut self, open: Bits<W>) -> Searched<u32> {
        let region = self.game.graph.first_region(open);
        let value = if region != open {
            self.value_of_sum(region)? ^ self.value_of_sum(open - region)?
        } else if let Some(trunk) = self.game.graph.trunk(region) {
            // Its move to nothing is there all along, so every value is one more than without it.
            1 + self.value_of_sum(region - Bits::only(trunk))?
        } else {
            let print = self.print(region);
            let (known, filing) = vectorized(
                #[inline(always)]
                || self.recall(region, print),
            );
            known.value().map_or_else(|| self.least_excluded(filing), Ok)?
        };
        self.values.put(&open.0, value, work(open), self.member.budget);
        Ok(value)
    }

    fn least_excluded(&mut self, filing: Filing<W>) -> Searched<u32> {
        let region = filing.region;
        if self.prunes && region.len() > SMALL {
            for value in 0..Knowledge::VALUES {
                if let Some(value) = self.settle(region, filing.own.unwrap_or(filing.print), value)?.value() {
                    return Ok(value);
                }
            }
        }
        self.member.expand()?;
        let options: SmallVec<[_; SMALL]> =
            region.iter().map(|choice| region - self.game.graph.kills[choice]).collect();
        options.iter().for_each(|option| self.values.prefetch(&option.0));
        let (mut agenda, mut seen) = (Agenda::new(0..options.len()), Bits::<W>::NONE);
        while let Some((at, mark)) =
            agenda.next(&self.member, |at| self.member.mark(options[at].len() >= MARKED, options[at]))
        {
            let known = self.known_value(options[at]);
            // An option has fewer moves than the region, and no greater a value than its number of moves.
            seen.insert(
                known.map_or_else(|| self.descend(mark, |this| this.value_of_sum(options[at])), Ok)? as usize
            );
        }
        let value = (Bits::ALL - seen).first().unwrap_or(64 * W) as u32;
        self.remember(filing, Knowledge::exactly(value));
        Ok(value)
    }

    /// The value of a sum. It may be `None` if it is not `value`.
    #[inline(always)]
    fn value_unless_other(&mut self, pieces: Pieces<W>, value: u32) -> Searched<Option<u32>> {
        let rest = self.value_of_sum(pieces.rest)?;
        Ok(self.settle(pieces.largest, pieces.print, value ^ rest)?.value().map(|largest| largest ^ rest))
    }

    /// Enough knowledge of a region to say whether it has this value.
    fn settle(&mut self, region: Bits<W>, print: u64, value: u32) -> Searched<Knowledge> {
        vectorized(
            #[inline(always)]
            || {
                if region.len() <= SMALL
                    || value >= Knowledge::VALUES
                    || self.game.graph.trunk(region).is_some()
                {
                    return self.value_of_sum(region).map(Knowledge::exactly);
                }
                let (mut knowledge, filing) = self.recall(region, print);
                if knowledge.is(value).is_some() {
                    return Ok(knowledge);
                }
                self.member.expand()?;
                let first = self.options.len();
                let tried = self.try_options(region, value, &mut knowledge);
                self.options.truncate(first);
                self.order.truncate(first);
                tried?;
                if knowledge.is(value).is_none() {
                    knowledge = self.at_most(filing, value, knowledge)?;
                }
                self.remember(filing, knowledge);
                Ok(knowledge)
            },
        )
    }

    /// The value of a region none of whose options has `value`: that, or a smaller one.
    fn at_most(&mut self, filing: Filing<W>, value: u32, mut known: Knowledge) -> Searched<Knowledge> {
        let (region, print) = (filing.region, filing.own.unwrap_or(filing.print));
        for smaller in 0..value {
            if known.is(smaller).is_none() {
                self.remember(filing, known);
                let learnt = self.descend(None, |this| this.settle(region, print, smaller))?;
                if learnt.value().is_some() {
                    return Ok(learnt);
                }
                known.0 |= learnt.0;
            }
        }
        Ok(Knowledge::exactly(value))
    }

    /// Rules out the values of options until `value` is among them, or no option has it.
    #[inline(always)]
    fn try_options(&mut self, region: Bits<W>, value: u32, knowledge: &mut Knowledge) -> Searched<()> {
        let (first, mut room) = (self.options.len(), [[0; 64]; W]);
        let members = listed(region, &mut room);
        for choices in members.chunks(LANES) {
            let batch =
                self.workspace.batch.options(&self.game.graph, &self.game.lists, region, members, choices);
            for lane in 0..choices.len() {
                match batch.regions[lane] {
                    small if small.len() <= SMALL => self.values.prefetch(&small.0),
                    _ => self.classes.prefetch_noted::<W>(&[batch.prints[lane]]),
                }
            }
            for (lane, choice) in choices.iter().map(|&choice| usize::from(choice)).enumerate() {
                let (largest, print) = (batch.regions[lane], batch.prints[lane]);
                let pieces =
                    Pieces { largest, print, rest: region - self.game.graph.kills[choice] - largest };
                if let Some(found) = self.try_or_list(pieces, choice, value)? {
                    knowledge.rule_out(found);
                    if found == value {
                        return Ok(());
                    }
                }
            }
        }
        self.order[first..].sort_unstable();
        let mut agenda = Agenda::new(first..self.options.len());
        let option = |this: &Self, at: usize| this.options[this.order[at] as u32 as usize];
        while let Some((at, mark)) = agenda.next(&self.member, |at| {
            let Pieces { largest, print, rest } = option(self, at);
            self.member.mark(largest.len() >= MARKED, (print, rest, value))
        }) {
            let pieces = option(self, at);
            if let Some(found) = self.descend(mark, |this| this.value_unless_other(pieces, value))? {
                knowledge.rule_out(found);
                if found == value {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Tries an option at once if it is small, known, or said to have the value. Any other is listed for later.
    #[inline(always)]
    fn try_or_list(&mut self, pieces: Pieces<W>, choice: usize, value: u32) -> Searched<Option<u32>> {
        let Pieces { largest, print, rest } = pieces;
        if largest.len().max(rest.len()) <= SMALL {
            return Ok(Some(self.value_of_sum(largest)? ^ self.value_of_sum(rest)?));
        }
        let (hearsay, twin) = self.hearsay(largest, print);
        let rest_value = match rest.len() {
            _ if hearsay.0 == 0 => None,
            ..=SMALL => Some(self.value_of_sum(rest)?),
            _ => self.known_value(rest),
        };
        if let Some((own, rest)) = hearsay.value().zip(rest_value).filter(|_| twin == largest) {
            return Ok(Some(own ^ rest));
        }
        let difficulty = match rest_value.and_then(|rest| hearsay.is(value ^ rest)) {
            Some(true) => return self.descend(None, |this| this.value_unless_other(pieces, value)),
            Some(false) if twin == largest => return Ok(None),
            // Only if no other option has the value must this be made sure of.
            Some(false) => u32::MAX,
            // Central moves soon cut a region in two. The more values are ruled out, the likelier is each other.
            None => {
                let size = largest.len() + rest.len().saturating_sub(SMALL) / 4;
                2 * size as u32 + self.game.remoteness[choice] + 3 * (3 - hearsay.0.count_ones().min(3))
            }
        };
        self.order.push(u64::from(difficulty) << 32 | self.options.len() as u64);
        self.options.push(pieces);
        Ok(None)
    }
}
