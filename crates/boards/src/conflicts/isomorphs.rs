//! Whether two regions have the same graph: one is the other moved, turned, or bent.
//!
//! A map is built move by move, each new image checked against all earlier ones, so a yes is certain. Colours, which
//! any such map keeps, only narrow the choice. A map that is hard to find is given up, and the answer is no.

use bouton_transposition::Bits;

use super::Graph;
use super::lists::{Adjacency, SLOTS, listed};

/// How often the search for a map may go back, for each move of the region.
const RETREATS: usize = 8;

/// Small sums of the first few, which sparse graphs use, seldom coincide.
const TINTS: [u8; 16] = [211, 83, 1, 5, 19, 71, 151, 46, 233, 108, 187, 29, 138, 250, 97, 166];

/// A colour for every move, laid out for vector code.
type Colours<const W: usize> = [[u8; 64]; W];

/// One thread's workspace.
pub struct Isomorphs<const W: usize> {
    /// For each move, all ones at those that it rules out.
    rows: Vec<Colours<W>>,
    /// The image of each move, alone in a set. Empty between uses.
    images: Box<[Bits<W>; SLOTS]>,
    /// The moves of each colour in the region that is mapped onto. Empty between uses.
    classes: Box<[Bits<W>; 256]>,
    /// The moves in the order in which they are mapped, each with the images that are left to try.
    steps: Vec<(usize, Bits<W>)>,
}

impl<const W: usize> Isomorphs<W> {
    pub fn new(graph: &Graph<W>) -> Self {
        let row = |kills: &Bits<W>| {
            kills.0.map(|word| std::array::from_fn(|bit| ((word >> bit & 1) as u8).wrapping_neg()))
        };
        Self {
            rows: graph.kills.iter().map(row).collect(),
            images: Box::new([Bits::NONE; _]),
            classes: Box::new([Bits::NONE; _]),
            steps: vec![(0, Bits::NONE); graph.kills.len()],
        }
    }

    #[inline(always)]
    pub fn are_alike(&mut self, graph: &Graph<W>, lists: &Adjacency, from: Bits<W>, onto: Bits<W>) -> bool {
        if from.len() != onto.len() {
            return false;
        }
        let (mut members, mut images) = ([[0; 64]; W], [[0; 64]; W]);
        let (members, images) = (listed(from, &mut members), listed(onto, &mut images));
        let (from_colours, onto_colours) =
            (self.colours(graph, from, members), self.colours(graph, onto, images));
        let colour =
            |colours: &Colours<W>, own: u16| usize::from(colours.as_flattened()[usize::from(own) % (64 * W)]);
        for &image in images {
            self.classes[colour(&onto_colours, image)] |= Bits::only(image.into());
        }
        let mut rarest = usize::MAX;
        for &member in members {
            rarest =
                rarest.min(self.classes[colour(&from_colours, member)].len() << 16 | usize::from(member));
            if rarest >> 16 <= 1 {
                break;
            }
        }
        let is_mapped = self.map(graph, lists, from, rarest & 0xffff, from_colours.as_flattened());
        for (&member, &image) in members.iter().zip(images) {
            self.images[usize::from(member) % SLOTS] = Bits::NONE;
            self.classes[colour(&onto_colours, image)] = Bits::NONE;
        }
        is_mapped
    }

    /// A fingerprint that like regions share. Its cost does not depend on how dense the conflicts are.
    #[inline(always)]
    pub fn print(&self, graph: &Graph<W>, region: Bits<W>) -> u64 {
        let room = &mut [[0; 64]; W];
        let (members, mut print) = (listed(region, room), 0_u64);
        let colours = self.colours(graph, region, members);
        for own in members.iter().map(|&own| usize::from(own)) {
            let marks =
                u64::from(colours.as_flattened()[own]) << 16 | (graph.kills[own] & region).len() as u64;
            let mixed = marks.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            print = print.wrapping_add(mixed ^ mixed >> 29);
        }
        print
    }

    /// A move's colour is a sum over its killers, of a number that stands for how many moves each rules out.
    #[inline(always)]
    fn colours(&self, graph: &Graph<W>, region: Bits<W>, members: &[u16]) -> Colours<W> {
        let mut colours = [[0_u8; 64]; W];
        for killer in members.iter().map(|&own| usize::from(own)) {
            let tint = TINTS[(graph.kills[killer] & region).len() % TINTS.len()];
            for (colour, mask) in colours.as_flattened_mut().iter_mut().zip(self.rows[killer].as_flattened())
            {
                *colour = colour.wrapping_add(mask & tint);
            }
        }
        colours
    }

    /// Maps a connected region one-to-one into the moves of `classes`, outwards from the move `first`.
    // Compiled for wide vectors, its loads would become gathers, which are slower.
    #[inline(never)]
    fn map(
        &mut self,
        graph: &Graph<W>,
        lists: &Adjacency,
        from: Bits<W>,
        first: usize,
        colours: &[u8],
    ) -> bool {
        let (mut unlisted, mut layer, mut near) = (from, Bits::only(first), Bits::NONE);
        let (steps, mut listed, mut used) = (&mut self.steps[..from.len()], 0, Bits::NONE);
        let (mut depth, mut retreats) = (0, RETREATS * steps.len());
        loop {
            // The order is made as it is needed, so that the processor works on both at once.
            if depth == listed {
                let Some(own) = layer.first() else { return unlisted.is_empty() };
                (steps[depth], listed) = ((own, self.classes[usize::from(colours[own])]), listed + 1);
                (unlisted, near) = (unlisted - Bits::only(own), near | graph.neighbours[own]);
                layer &= unlisted;
                layer |= (near & unlisted).when(layer.is_empty());
            }
            // The image must stand to each earlier image as this move stands to the earlier move.
            let (next, mut candidates) = (steps[depth].0, steps[depth].1 - used);
            let kills = lists.kills.fold(next, &self.images, Bits::NONE, |all, &one| all | one);
            let killers = match graph.trunks.is_empty() {
                true => kills,
                false => lists.killers.fold(next, &self.images, Bits::NONE, |all, &one| all | one),
            };
            if let Some(earlier) = (kills | killers).first() {
                candidates &= graph.neighbours[earlier];
            }
            let mut found = None;
            while let Some(image) = candidates.first() {
                candidates = candidates - Bits::only(image);
                if graph.kills[image] & used == kills && graph.killers[image] & used == killers {
                    found = Some(Bits::only(image));
                    break;
                }
            }
            if let Some(image) = found {
                (self.images[next % SLOTS], steps[depth].1) = (image, candidates);
                (depth, used) = (depth + 1, used | image);
            } else if depth > 0 && retreats > 0 {
                steps[depth].1 = self.classes[usize::from(colours[next])];
                (depth, retreats) = (depth - 1, retreats - 1);
                used = used - std::mem::take(&mut self.images[steps[depth].0 % SLOTS]);
            } else {
                return false;
            }
        }
    }
}
