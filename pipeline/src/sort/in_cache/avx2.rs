//! Quicksort on AVX2, for words that all differ and have at most [`WORD_BITS`] bits.
//!
//! AVX2 lacks two instructions that the AVX-512 sort relies on. A table of permutations stands in
//! for compressing a vector. The minimum and maximum of doubles stand in for those of words, since
//! positive doubles are in the same order as their bits.

use std::arch::x86_64::*;

use super::AVX2_WORD_BITS as WORD_BITS;

const LANES: usize = 4;
/// Up to this many words are sorted by a network.
const SMALL: usize = 16 * LANES;
/// Adding this makes any word a normal double. A host program may have set the processor to read
/// subnormal ones as zero.
const BIAS: i64 = f64::MIN_POSITIVE.to_bits() as i64;

/// For each set of lanes, the permutation of half-words that moves those lanes to the front.
static TO_FRONT: [[u32; 2 * LANES]; 1 << LANES] = {
    let mut table = [[0; 2 * LANES]; 1 << LANES];
    let mut set = 0;
    while set < table.len() {
        let mut front = 0;
        let mut back = set.count_ones() as usize;
        let mut lane = 0;
        while lane < LANES as u32 {
            let next = if set >> lane & 1 == 1 { &mut front } else { &mut back };
            table[set][2 * *next] = 2 * lane;
            table[set][2 * *next + 1] = 2 * lane + 1;
            *next += 1;
            lane += 1;
        }
        set += 1;
    }
    table
};

/// Sorts `words`. `spare` is working space of the same length.
#[target_feature(enable = "avx2,popcnt")]
pub(super) fn sort(words: &mut [u64], spare: &mut [u64]) {
    debug_assert!(words.iter().all(|word| word >> WORD_BITS == 0));
    quicksort(words, spare, false, 2 * words.len().max(1).ilog2());
}

/// Sorts into `words`. Each partition copies to the other buffer, and `is_in_spare` says where the
/// input now is. After `depth_left` more partitions it falls back on the standard sort, so that bad
/// pivots cannot take quadratic time.
#[target_feature(enable = "avx2,popcnt")]
fn quicksort(words: &mut [u64], spare: &mut [u64], is_in_spare: bool, depth_left: u32) {
    if words.len() <= SMALL || depth_left == 0 {
        let from = is_in_spare.then_some(&*spare);
        return match words.len().div_ceil(LANES) {
            0..=4 => sort_small::<4>(from, words),
            5..=8 => sort_small::<8>(from, words),
            9..=16 => sort_small::<16>(from, words),
            _ => {
                from.inspect(|from| words.copy_from_slice(from));
                words.sort_unstable();
            }
        };
    }
    let low = if is_in_spare { partition(spare, words) } else { partition(words, spare) };
    quicksort(&mut words[..low], &mut spare[..low], !is_in_spare, depth_left - 1);
    quicksort(&mut words[low..], &mut spare[low..], !is_in_spare, depth_left - 1);
}

/// The median of three medians of three, from evenly spaced words.
#[inline]
fn pivot(words: &[u64]) -> u64 {
    let median = |a: u64, b: u64, c: u64| a.min(b).max(a.max(b).min(c));
    let stride = words.len() / 9;
    let sample = |number: usize| words[number * stride + stride / 2];
    let of_three = |first| median(sample(first), sample(first + 3), sample(first + 6));
    median(of_three(0), of_three(1), of_three(2))
}

/// Copies the words below a pivot to the front of `to`, and the rest to its back. Returns how
/// many are below.
///
/// Each vector is permuted so that the words below come first, and is stored whole at both ends of
/// the gap in `to`. The lanes that belong at the other end stay in the gap, and are overwritten.
#[target_feature(enable = "avx2,popcnt")]
fn partition(from: &[u64], to: &mut [u64]) -> usize {
    assert_eq!(from.len(), to.len());
    let pivot = pivot(from);
    let mut low = 0;
    let mut high = to.len();
    // The odd words go first. The gap is then whole vectors, so two stores never partly overlap.
    let (vectors, rest) = from.as_chunks::<LANES>();
    for &word in rest {
        to[low] = word;
        to[high - 1] = word;
        low += usize::from(word < pivot);
        high -= usize::from(word >= pivot);
    }
    let pivot = _mm256_set1_epi64x(pivot as i64);
    for words in vectors {
        let vector = load(words);
        let is_below = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(pivot, vector)));
        // SAFETY: a row of the table is as long as a vector, and the load needs no alignment.
        let order = unsafe { _mm256_loadu_si256(TO_FRONT[is_below as usize].as_ptr().cast()) };
        let vector = _mm256_permutevar8x32_epi32(vector, order);
        high -= LANES;
        // SAFETY: the gap in `to` has room for all the vectors that are left, this one included.
        // So a vector fits at its start, `low`, and one before its end, at `high`.
        unsafe {
            _mm256_storeu_si256(to.as_mut_ptr().add(low).cast(), vector);
            _mm256_storeu_si256(to.as_mut_ptr().add(high).cast(), vector);
        }
        let below = is_below.count_ones() as usize;
        low += below;
        high += below;
    }
    low
}

/// Sorts at most `N` vectors, from `from` if it is given, into `words`.
#[target_feature(enable = "avx2")]
fn sort_small<const N: usize>(from: Option<&[u64]>, words: &mut [u64]) {
    let len = words.len();
    let bias = _mm256_set1_epi64x(BIAS);
    let mut padded = [[1 << WORD_BITS; LANES]; N];
    padded.as_flattened_mut()[..len].copy_from_slice(from.unwrap_or(words));
    let mut vectors = [_mm256_setzero_pd(); N];
    for (vector, words) in vectors.iter_mut().zip(&padded) {
        *vector = _mm256_castsi256_pd(_mm256_add_epi64(load(words), bias));
    }
    for (at, &square) in network(vectors).as_chunks().0.iter().enumerate() {
        for (lane, vector) in transpose(square).into_iter().enumerate() {
            let vector = _mm256_sub_epi64(_mm256_castpd_si256(vector), bias);
            store(vector, &mut padded[lane * N / LANES + at]);
        }
    }
    words.copy_from_slice(&padded.as_flattened()[..len]);
}

/// A bitonic sorting network. Each stage pairs every word with the one whose place differs in the
/// bits given. Places run down the lanes, so that all but three stages pair whole vectors, and need
/// no shuffle. With four vectors, the places are:
///
/// ```text
/// vector 0:   0   4   8  12
/// vector 1:   1   5   9  13
/// vector 2:   2   6  10  14
/// vector 3:   3   7  11  15
/// ```
#[inline]
#[target_feature(enable = "avx2")]
fn network<const N: usize>(mut vectors: [__m256d; N]) -> [__m256d; N] {
    macro_rules! stages {
        ($($first:literal $($bits:literal)*;)*) => {$(
            if $first < N * LANES {
                vectors = stage::<N, $first>(vectors);
                $(vectors = stage::<N, $bits>(vectors);)*
            }
        )*};
    }
    stages!(1; 3 1; 7 2 1; 15 4 2 1; 31 8 4 2 1; 63 16 8 4 2 1;);
    vectors
}

#[inline]
#[target_feature(enable = "avx2")]
fn stage<const N: usize, const BITS: usize>(vectors: [__m256d; N]) -> [__m256d; N] {
    let mut next = vectors;
    for (at, next) in next.iter_mut().enumerate() {
        let other = at ^ (BITS % N);
        let partner = match BITS / N {
            0 => vectors[other],
            1 => _mm256_permute_pd::<0b0101>(vectors[other]),
            _ => _mm256_permute4x64_pd::<0b00_01_10_11>(vectors[other]),
        };
        let lesser = _mm256_min_pd(*next, partner);
        let greater = _mm256_max_pd(*next, partner);
        *next = match BITS / N {
            0 if at < other => lesser,
            0 => greater,
            1 => _mm256_blend_pd::<0b1010>(lesser, greater),
            _ => _mm256_blend_pd::<0b1100>(lesser, greater),
        };
    }
    next
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose(rows: [__m256d; LANES]) -> [__m256d; LANES] {
    let even = [_mm256_unpacklo_pd(rows[0], rows[1]), _mm256_unpacklo_pd(rows[2], rows[3])];
    let odd = [_mm256_unpackhi_pd(rows[0], rows[1]), _mm256_unpackhi_pd(rows[2], rows[3])];
    [
        _mm256_permute2f128_pd::<0x20>(even[0], even[1]),
        _mm256_permute2f128_pd::<0x20>(odd[0], odd[1]),
        _mm256_permute2f128_pd::<0x31>(even[0], even[1]),
        _mm256_permute2f128_pd::<0x31>(odd[0], odd[1]),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u64; LANES]) -> __m256i {
    // SAFETY: `words` is as long as a vector, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(words.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(vector: __m256i, words: &mut [u64; LANES]) {
    // SAFETY: `words` is as long as a vector, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(words.as_mut_ptr().cast(), vector) }
}
