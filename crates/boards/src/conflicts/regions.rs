//! The connected components of a conflict graph.

use bouton_transposition::Bits;

use super::Graph;

impl<const W: usize> Graph<W> {
    /// The region of the lowest of these moves.
    #[inline(always)]
    pub fn first_region(&self, open: Bits<W>) -> Bits<W> {
        let (mut region, mut done) = (open.iter().next().map_or(Bits::NONE, Bits::only), Bits::NONE);
        while let Some(next) = (region - done).first().filter(|_| region != open) {
            region |= self.neighbours[next] & open;
            done |= Bits::only(next);
        }
        region
    }

    #[inline(always)]
    pub fn largest_region(&self, mut open: Bits<W>) -> Bits<W> {
        let mut largest = Bits::NONE;
        while open.len() > largest.len() {
            let region = self.first_region(open);
            (largest, open) = (if region.len() > largest.len() { region } else { largest }, open - region);
        }
        largest
    }

    /// For each move, sixteen times its mean distance from the others in its region.
    pub fn remoteness(&self) -> Vec<u32> {
        let remoteness = |own| {
            let (mut reached, mut layer, mut total) = (Bits::NONE, Bits::only(own), 0);
            for distance in 0.. {
                if layer.is_empty() {
                    break;
                }
                (reached, total) = (reached | layer, total + distance * layer.len());
                layer = layer.iter().fold(Bits::NONE, |next, own| next | self.neighbours[own]) - reached;
            }
            (16 * total / reached.len()) as u32
        };
        (0..self.kills.len()).map(remoteness).collect()
    }

    /// A move of the region that rules out all the others and that none of them rules out.
    #[inline(always)]
    pub fn trunk(&self, region: Bits<W>) -> Option<usize> {
        (region & self.trunks)
            .iter()
            .find(|&own| region.is_within(self.kills[own]) && self.killers[own] & region == Bits::only(own))
    }
}
