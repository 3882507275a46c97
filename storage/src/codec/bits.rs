//! Gathering and scattering the bits under a mask, with BMI2 where it is fast.

use std::sync::LazyLock;

/// Moves the bits under `mask` of every `stride`th word to and from a packed field.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub(super) mask: u64,
    pub(super) stride: usize,
    /// Where the field starts in a packed word.
    pub(super) shift: u32,
}

/// The instructions in use. Both give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instructions {
    Portable,
    /// Made only by [`Instructions::detect`], where the processor has them.
    #[cfg(target_arch = "x86_64")]
    Bmi2,
}

impl Instructions {
    /// The fastest here, unless `PLYTREE_PORTABLE` is set.
    pub(super) fn chosen() -> Instructions {
        static CHOSEN: LazyLock<Instructions> = LazyLock::new(|| {
            let portable = std::env::var_os("PLYTREE_PORTABLE").is_some_and(|set| set != "0");
            if portable { Instructions::Portable } else { Instructions::detect() }
        });
        *CHOSEN
    }

    fn detect() -> Instructions {
        #[cfg(target_arch = "x86_64")]
        if bmi2::is_fast() {
            return Instructions::Bmi2;
        }
        Instructions::Portable
    }

    /// Adds the field of each of `words` to `packed`.
    pub(super) fn gather(self, field: Field, words: &[u64], packed: &mut [u64]) {
        match self {
            Instructions::Portable => {
                let steps = Steps::new(field.mask);
                field.gather(words, packed, |word| steps.gather(word));
            }
            // SAFETY: this variant exists only where the processor has BMI2.
            #[cfg(target_arch = "x86_64")]
            Instructions::Bmi2 => unsafe { bmi2::gather(field, words, packed) },
        }
    }

    /// Adds the field of each of `packed` to `words`.
    pub(super) fn scatter(self, field: Field, packed: &[u64], words: &mut [u64]) {
        match self {
            Instructions::Portable => {
                let steps = Steps::new(field.mask);
                field.scatter(packed, words, |bits| steps.scatter(bits));
            }
            // SAFETY: this variant exists only where the processor has BMI2.
            #[cfg(target_arch = "x86_64")]
            Instructions::Bmi2 => unsafe { bmi2::scatter(field, packed, words) },
        }
    }
}

impl Field {
    #[inline(always)]
    fn gather(self, words: &[u64], packed: &mut [u64], extract: impl Fn(u64) -> u64) {
        for (place, packed) in packed.iter_mut().enumerate() {
            *packed |= extract(words[place * self.stride]) << self.shift;
        }
    }

    #[inline(always)]
    fn scatter(self, packed: &[u64], words: &mut [u64], deposit: impl Fn(u64) -> u64) {
        for (place, packed) in packed.iter().enumerate() {
            words[place * self.stride] |= deposit(packed >> self.shift);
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
    use std::arch::x86_64::{__cpuid, _pdep_u64, _pext_u64};

    use super::Field;

    /// AMD before Zen 3 (family 0x19), and Hygon, run these instructions in slow microcode.
    pub(super) fn is_fast() -> bool {
        let is_intel = __cpuid(0).ebx.to_le_bytes() == *b"Genu";
        let signature = __cpuid(1).eax;
        let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
        is_x86_feature_detected!("bmi2") && (is_intel || family >= 0x19)
    }

    #[target_feature(enable = "bmi2")]
    pub(super) fn gather(field: Field, words: &[u64], packed: &mut [u64]) {
        field.gather(words, packed, |word| _pext_u64(word, field.mask));
    }

    #[target_feature(enable = "bmi2")]
    pub(super) fn scatter(field: Field, packed: &[u64], words: &mut [u64]) {
        field.scatter(packed, words, |bits| _pdep_u64(bits, field.mask));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn both_paths_equal_a_loop_over_bits(a: u64, b: u64, kind in 0..3usize, word: u64) {
            let mask = [a, a & b, a | b][kind];
            let under_mask = (0..64).rev().filter(|bit| mask >> bit & 1 == 1);
            let expected = under_mask.fold(0, |packed, bit| packed << 1 | word >> bit & 1);
            for instructions in [Instructions::Portable, Instructions::detect()] {
                let field = Field { mask, stride: 1, shift: 0 };
                let (mut packed, mut restored) = ([0], [0]);
                instructions.gather(field, &[word], &mut packed);
                prop_assert_eq!(packed, [expected]);
                // The bits of higher fields must be ignored.
                packed[0] |= b.unbounded_shl(mask.count_ones());
                instructions.scatter(field, &packed, &mut restored);
                prop_assert_eq!(restored, [word & mask]);
            }
        }
    }
}
