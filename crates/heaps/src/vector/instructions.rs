//! The two operations that need each processor's own instructions.

#[cfg(target_arch = "x86_64")]
use std::array;

use pulp::Simd;
#[cfg(target_arch = "x86_64")]
use pulp::{
    cast,
    x86::{V3, V4},
};

use super::Vectors;
use crate::values::Cell;

/// The values of 64 heaps, and of those beside them.
pub type Pairs<'a> = [&'a [u16; 64]; 2];

pub trait Instructions: Simd {
    /// How many words of a set [`Self::find_sums`] looks through at once.
    const PAGE: usize;

    /// 1 shifted by each lane, and 0 from 64 on.
    fn one_hot(self, bits: Self::u64s) -> Self::u64s;

    /// Sets a bit of `found` for each pair whose xor is in `set`, which is whole pages of bits.
    fn find_sums<'a>(self, set: &[u64], pairs: impl Iterator<Item = Pairs<'a>> + Clone, found: &mut [u64]);

    /// The first cells, one to a lane.
    #[inline(always)]
    fn widen<C: Cell>(self, cells: &[C]) -> Self::u64s {
        let mut vector = self.splat_u64s(0);
        let lanes: &mut [u64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut vector));
        lanes.iter_mut().zip(&cells[..Self::U64_LANES]).for_each(|(lane, cell)| *lane = cell.value() as u64);
        vector
    }
}

/// Work that is compiled once for each kind of [`Instructions`].
pub trait Work {
    fn run<S: Instructions>(self, simd: S);
}

impl Instructions for pulp::Scalar {
    const PAGE: usize = 1;

    #[inline(always)]
    fn one_hot(self, bit: u64) -> u64 {
        if bit < 64 { 1 << bit } else { 0 }
    }

    #[inline(always)]
    fn find_sums<'a>(self, set: &[u64], pairs: impl Iterator<Item = Pairs<'a>> + Clone, found: &mut [u64]) {
        for ([left, right], found) in pairs.zip(found) {
            for (place, sum) in
                left.iter().zip(right).map(|(left, right)| usize::from(left ^ right)).enumerate()
            {
                *found |= set.get(sum / 64).map_or(0, |word| word >> (sum % 64) & 1) << place;
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Instructions for V3 {
    const PAGE: usize = 4;

    #[inline(always)]
    fn one_hot(self, bits: Self::u64s) -> Self::u64s {
        self.shl_dyn_u64x4(self.splat_u64s(1), bits)
    }

    /// A sum's high byte picks a page. Of its low byte, bit 7 picks a half, bits 3 to 6 a byte, and the rest a bit.
    #[inline(always)]
    fn find_sums<'a>(self, set: &[u64], pairs: impl Iterator<Item = Pairs<'a>> + Clone, found: &mut [u64]) {
        let (avx, splat) = (self.avx2, |byte: u8| cast([byte; 32]));
        for ([left, right], found) in pairs.zip(found) {
            let [left, right]: [[_; 4]; 2] = [cast(*left), cast(*right)];
            let (mut low, mut high) = ([splat(0); 2], [splat(0); 2]);
            for half in 0..2 {
                let a = avx._mm256_xor_si256(left[2 * half], right[2 * half]);
                let b = avx._mm256_xor_si256(left[2 * half + 1], right[2 * half + 1]);
                let byte = cast([0xff_u16; 16]);
                low[half] =
                    avx._mm256_packus_epi16(avx._mm256_and_si256(a, byte), avx._mm256_and_si256(b, byte));
                high[half] =
                    avx._mm256_packus_epi16(avx._mm256_srli_epi16::<8>(a), avx._mm256_srli_epi16::<8>(b));
            }
            let (mut bytes, mut number) = ([splat(0); 2], splat(0));
            for &[a, b, c, d] in set.as_chunks().0 {
                for half in 0..2 {
                    let index = avx._mm256_and_si256(avx._mm256_srli_epi16::<3>(low[half]), splat(15));
                    let below = avx._mm256_shuffle_epi8(cast([[a, b]; 2]), index);
                    let above = avx._mm256_shuffle_epi8(cast([[c, d]; 2]), index);
                    let byte = avx._mm256_blendv_epi8(below, above, low[half]);
                    bytes[half] =
                        avx._mm256_blendv_epi8(bytes[half], byte, avx._mm256_cmpeq_epi8(high[half], number));
                }
                number = avx._mm256_add_epi8(number, splat(1));
            }
            let powers = cast(array::from_fn::<u8, 32, _>(|bit| 1 << (bit % 8)));
            for half in 0..2 {
                let bit = avx._mm256_shuffle_epi8(powers, avx._mm256_and_si256(low[half], splat(7)));
                let is_in = avx._mm256_cmpeq_epi8(avx._mm256_and_si256(bytes[half], bit), bit);
                // Packing left the two middle quarters exchanged.
                let in_order = avx._mm256_permute4x64_epi64::<0b11_01_10_00>(is_in);
                *found |= u64::from(avx._mm256_movemask_epi8(in_order) as u32) << (32 * half);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Instructions for V4 {
    const PAGE: usize = 16;

    #[inline(always)]
    fn one_hot(self, bits: Self::u64s) -> Self::u64s {
        self.shl_dyn_u64x8(self.splat_u64s(1), bits)
    }

    /// A sum's top 6 bits pick a page, the next 6 a lane of it, and the rest a bit.
    #[inline(always)]
    fn find_sums<'a>(self, set: &[u64], pairs: impl Iterator<Item = Pairs<'a>> + Clone, found: &mut [u64]) {
        let (avx, bw, splat) = (self.avx512f, self.avx512bw, |lane: u16| cast([lane; 32]));
        for (number, page) in (0..).zip(set.as_chunks::<16>().0) {
            let [below, above] = cast(*page);
            // Seeing the constant, the compiler would compare and blend in place of the plain shift.
            let (page_and_bit, one) = std::hint::black_box((splat(0xfc0f), splat(1)));
            for ([left, right], found) in pairs.clone().zip(&mut *found) {
                let [left, right]: [[_; 2]; 2] = [cast(*left), cast(*right)];
                for half in 0..2 {
                    let sums = avx._mm512_xor_si512(left[half], right[half]);
                    let lanes = bw._mm512_permutex2var_epi16(below, bw._mm512_srli_epi16::<4>(sums), above);
                    // A sum of another page shifts every bit out.
                    let shift =
                        avx._mm512_xor_si512(avx._mm512_and_si512(sums, page_and_bit), splat(number << 10));
                    *found |= u64::from(bw._mm512_test_epi16_mask(bw._mm512_srlv_epi16(lanes, shift), one))
                        << (32 * half);
                }
            }
        }
    }
}

impl Vectors {
    /// The lanes of [`Instructions::one_hot`].
    pub(super) fn shifted_lanes(self) -> usize {
        if cfg!(target_arch = "x86_64") { self.words() } else { 1 }
    }

    #[inline(always)]
    pub(super) fn run_work(self, work: impl Work) {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => simd.vectorize(
                #[inline(always)]
                || work.run(simd),
            ),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(simd) => simd.vectorize(
                #[inline(always)]
                || work.run(simd),
            ),
            _ => run_plainly(work),
        }
    }
}

#[inline(never)]
fn run_plainly(work: impl Work) {
    work.run(pulp::Scalar::new());
}
