//! Picks the tails that a set of bits names.

use plytree_cpu::Cpu;

/// Appends `tail << shift ^ change` to `picked`, for each of `tails` whose bit is set in `set`.
#[inline(always)]
pub(super) fn pick(tails: &[u64], set: &[u64], shift: u32, change: u64, picked: &mut Vec<u64>) {
    pick_on(Cpu::chosen(), tails, set, shift, change, picked);
}

#[inline(always)]
fn pick_on(cpu: Cpu, tails: &[u64], set: &[u64], shift: u32, change: u64, picked: &mut Vec<u64>) {
    for (tails, &(mut word)) in tails.chunks(64).zip(set) {
        #[cfg(target_arch = "x86_64")]
        if let Ok(tails) = tails.try_into()
            && word.count_ones() > 8
            && cpu.has_avx2()
        {
            // SAFETY: the processor has these instructions.
            unsafe { avx2::pick(tails, word, shift, change, picked) };
            continue;
        }
        // Eight at a time and then cut back, which mispredicts far less than a loop for each.
        let end = picked.len() + word.count_ones() as usize;
        while word != 0 {
            let mut group = [0; 8];
            for slot in &mut group {
                let tail = tails[(word.trailing_zeros() as usize).min(tails.len() - 1)];
                word &= word.wrapping_sub(1);
                *slot = tail << shift ^ change;
            }
            picked.extend_from_slice(&group);
        }
        picked.truncate(end);
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    /// For each four bits, the shuffle of 32-bit halves that moves the chosen words to the front.
    const SHUFFLES: [[u32; 8]; 16] = {
        let mut shuffles = [[0; 8]; 16];
        let mut bits = 0;
        while bits < 16 {
            let mut left: u32 = bits;
            let mut half = 0;
            while left != 0 {
                shuffles[bits as usize][half] = 2 * left.trailing_zeros();
                shuffles[bits as usize][half + 1] = 2 * left.trailing_zeros() + 1;
                left &= left - 1;
                half += 2;
            }
            bits += 1;
        }
        shuffles
    };

    /// [`pick`](super::pick) for one word of the set, four tails at a time.
    #[inline]
    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn pick(
        tails: &[u64; 64],
        mut word: u64,
        shift: u32,
        change: u64,
        picked: &mut Vec<u64>,
    ) {
        let shift = _mm_cvtsi32_si128(shift.cast_signed());
        let change = _mm256_set1_epi64x(change.cast_signed());
        picked.reserve(tails.len());
        let mut end = picked.len();
        let buffer = picked.as_mut_ptr();
        for &four in tails.as_chunks::<4>().0 {
            let bits = word as usize % 16;
            let changed = _mm256_xor_si256(_mm256_sll_epi64(cast(four), shift), change);
            let packed = _mm256_permutevar8x32_epi32(changed, cast(SHUFFLES[bits]));
            // SAFETY: no more were picked than were passed, so these four are within the reserve.
            unsafe { _mm256_storeu_si256(buffer.add(end).cast(), packed) };
            end += bits.count_ones() as usize;
            word >>= 4;
        }
        // SAFETY: every word below `end` was written.
        unsafe { picked.set_len(end) };
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(128))]

        #[test]
        fn every_path_picks_the_same(dice in vec(any::<(u64, u8)>(), 1..300), share: u8, shift in 0..9u32, change: u64) {
            let tails = Vec::from_iter(dice.iter().map(|&(tail, _)| tail));
            let mut set = [0; 5];
            let mut expected = vec![7];
            for (place, (tail, _)) in dice.iter().enumerate().filter(|(_, (_, die))| *die <= share) {
                set[place / 64] |= 1 << (place % 64);
                expected.push(tail << shift ^ change);
            }
            for cpu in [Cpu::default(), Cpu::chosen()] {
                let mut picked = vec![7];
                pick_on(cpu, &tails, &set, shift, change, &mut picked);
                prop_assert_eq!(&picked, &expected);
            }
        }
    }
}
