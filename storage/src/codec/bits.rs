//! Gathering and scattering the bits under a mask, with BMI2 where it is fast.

use plytree_cpu::Cpu;

/// Bit `at` of each of `bytes`, with the first one's lowest.
#[inline(always)]
pub(super) fn bit_of_each_byte(bytes: [u8; 8], at: u32) -> u8 {
    // The product gathers the low bit of each byte in the highest.
    let bits = u64::from_le_bytes(bytes) >> at & u64::from_le_bytes([1; 8]);
    (bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Replaces each of `packed` with its key's bits under `mask`, of which there are at most 64.
pub(super) fn gather<const W: usize>(cpu: Cpu, mask: [u64; W], keys: &[u64], packed: &mut [u64]) {
    if cpu.has_bmi2() {
        // SAFETY: the processor has BMI2.
        #[cfg(target_arch = "x86_64")]
        return unsafe { bmi2::gather(mask, keys, packed) };
    }
    let steps = mask.map(Steps::new);
    gather_by(
        mask,
        keys,
        packed,
        |at, word| if mask[at] == 0 { 0 } else { steps[at].gather(word) },
    );
}

/// The inverse of [`gather`], into keys whose bits under the mask are clear.
pub(super) fn scatter<const W: usize>(cpu: Cpu, mask: [u64; W], packed: &[u64], keys: &mut [u64]) {
    if cpu.has_bmi2() {
        // SAFETY: the processor has BMI2.
        #[cfg(target_arch = "x86_64")]
        return unsafe { bmi2::scatter(mask, packed, keys) };
    }
    let steps = mask.map(Steps::new);
    scatter_by(
        mask,
        packed,
        keys,
        |at, bits| if mask[at] == 0 { 0 } else { steps[at].scatter(bits) },
    );
}

// In both, a shift by 64 wraps to none. That does no harm, since no other word then has a bit.

#[inline(always)]
fn gather_by<const W: usize>(
    mask: [u64; W],
    keys: &[u64],
    packed: &mut [u64],
    extract: impl Fn(usize, u64) -> u64,
) {
    let bits = mask.map(u64::count_ones);
    for (key, packed) in keys.as_chunks::<W>().0.iter().zip(packed) {
        *packed =
            (0..W).fold(0, |high: u64, at| high.wrapping_shl(bits[at]) | extract(at, key[at]));
    }
}

#[inline(always)]
fn scatter_by<const W: usize>(
    mask: [u64; W],
    packed: &[u64],
    keys: &mut [u64],
    deposit: impl Fn(usize, u64) -> u64,
) {
    let bits = mask.map(u64::count_ones);
    for (key, &(mut packed)) in keys.as_chunks_mut::<W>().0.iter_mut().zip(packed) {
        for at in (0..W).rev() {
            key[at] |= deposit(at, packed);
            packed = packed.wrapping_shr(bits[at]);
        }
    }
}

/// `pext` and `pdep` for one mask, without the instructions. Each bit of the mask travels as far
/// as there are zeros below it, and step `n` moves those whose distance has bit `n` set.
struct Steps {
    mask: u64,
    movers: [u64; 6],
}

impl Steps {
    fn new(mask: u64) -> Steps {
        let mut movers = [0; 6];
        for (packed, mut at) in (0..).zip((0..u64::BITS).filter(|bit| mask >> bit & 1 == 1)) {
            let distance = at - packed;
            for (step, movers) in movers.iter_mut().enumerate() {
                *movers |= u64::from(distance >> step & 1) << at;
                at -= distance & 1 << step;
            }
        }
        Steps { mask, movers }
    }

    #[inline(always)]
    fn gather(&self, word: u64) -> u64 {
        self.movers.iter().enumerate().fold(word & self.mask, |word, (step, movers)| {
            word & !movers | (word & movers) >> (1 << step)
        })
    }

    #[inline(always)]
    fn scatter(&self, bits: u64) -> u64 {
        let spread = self
            .movers
            .iter()
            .enumerate()
            .rfold(bits, |bits, (step, movers)| bits & !movers | bits << (1 << step) & movers);
        spread & self.mask
    }
}

#[cfg(target_arch = "x86_64")]
mod bmi2 {
    use std::arch::x86_64::{_pdep_u64, _pext_u64};

    #[target_feature(enable = "bmi2")]
    pub(super) fn gather<const W: usize>(mask: [u64; W], keys: &[u64], packed: &mut [u64]) {
        super::gather_by(mask, keys, packed, |at, word| _pext_u64(word, mask[at]));
    }

    #[target_feature(enable = "bmi2")]
    pub(super) fn scatter<const W: usize>(mask: [u64; W], packed: &[u64], keys: &mut [u64]) {
        super::scatter_by(mask, packed, keys, |at, bits| _pdep_u64(bits, mask[at]));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn both_paths_equal_a_loop_over_bits(a: u64, b: u64, kind in 0..5usize, key: [u64; 2]) {
            let mask = [[a, !a], [a & b, a & !b], [0, a | b], [0, u64::MAX], [u64::MAX, 0]][kind];
            let bit = |words: [u64; 2], at: usize| words[1 - at / 64] >> (at % 64) & 1;
            let under_mask = (0..128).rev().filter(|&at| bit(mask, at) == 1);
            let expected = under_mask.fold(0, |packed, at| packed << 1 | bit(key, at));
            for cpu in [Cpu::default(), Cpu::chosen()] {
                let mut packed = [b];
                let mut restored = [0; 2];
                gather(cpu, mask, &key, &mut packed);
                prop_assert_eq!(packed, [expected]);
                scatter(cpu, mask, &packed, &mut restored);
                prop_assert_eq!(restored, [key[0] & mask[0], key[1] & mask[1]]);
            }
        }
    }
}
