//! Quicksort on AVX-512, for words that all differ. It is about four times as fast as a radix sort.

use std::arch::x86_64::*;

const LANES: usize = 8;
/// Up to this many words are sorted in registers.
const SMALL: usize = 16 * LANES;

/// Sorts `words`. `spare` is working space of the same length.
#[target_feature(enable = "avx512f,bmi2,popcnt")]
pub(super) fn sort(words: &mut [u64], spare: &mut [u64]) {
    assert_eq!(words.len(), spare.len());
    quicksort(words, spare, false, 2 * words.len().max(1).ilog2());
}

/// Sorts into `words`. Each partition copies to the other buffer, and `is_in_spare` says where the
/// input now is. After `depth_left` more partitions it falls back on the standard sort, so that bad
/// pivots cannot take quadratic time.
#[target_feature(enable = "avx512f,bmi2,popcnt")]
fn quicksort(words: &mut [u64], spare: &mut [u64], is_in_spare: bool, depth_left: u32) {
    if words.len() <= SMALL || depth_left == 0 {
        let from = is_in_spare.then_some(&*spare);
        return match words.len().div_ceil(LANES) {
            0..=2 => sort_small::<2>(from, words),
            3..=4 => sort_small::<4>(from, words),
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

/// Copies the words below a pivot to the front of `to`, and the rest to its back. Returns how
/// many are below.
#[target_feature(enable = "avx512f,bmi2,popcnt")]
fn partition(from: &[u64], to: &mut [u64]) -> usize {
    let stride = from.len() / LANES;
    let sample: [u64; LANES] = std::array::from_fn(|lane| from[lane * stride + stride / 2]);
    let [sample] = network([load(&sample)]);
    let pivot = _mm512_permutexvar_epi64(_mm512_set1_epi64(LANES as i64 / 2), sample);
    let mut low = 0;
    let mut high = to.len();
    let mut deal = |words: &[u64]| {
        let vector = load(words);
        // Lanes past the end hold the greatest word, and are never below.
        let is_below = _mm512_cmplt_epu64_mask(vector, pivot);
        let below = is_below.count_ones() as usize;
        let above = words.len() - below;
        high -= above;
        store(_mm512_maskz_compress_epi64(is_below, vector), &mut to[low..][..below]);
        store(_mm512_maskz_compress_epi64(!is_below, vector), &mut to[high..][..above]);
        low += below;
    };
    let (vectors, rest) = from.as_chunks::<LANES>();
    vectors.iter().for_each(|words| deal(words));
    deal(rest);
    low
}

/// Sorts at most `N` vectors, from `from` if it is given, into `words`.
#[target_feature(enable = "avx512f,bmi2")]
fn sort_small<const N: usize>(from: Option<&[u64]>, words: &mut [u64]) {
    let from = from.unwrap_or(words);
    let len = words.len();
    let mut vectors = [_mm512_setzero_si512(); N];
    for (at, vector) in vectors.iter_mut().enumerate() {
        *vector = load(&from[len.min(at * LANES)..]);
    }
    for (at, vector) in network(vectors).into_iter().enumerate() {
        store(vector, &mut words[len.min(at * LANES)..]);
    }
}

/// A bitonic sorting network. Each stage pairs every word with the one whose place differs in the
/// bits given. They are constants, so that the vectors stay in registers.
#[inline]
#[target_feature(enable = "avx512f")]
fn network<const N: usize>(mut vectors: [__m512i; N]) -> [__m512i; N] {
    macro_rules! stages {
        ($($first:literal $($bits:literal)*;)*) => {$(
            if $first < N * LANES {
                vectors = stage::<N, $first>(vectors);
                $(vectors = stage::<N, $bits>(vectors);)*
            }
        )*};
    }
    stages!(1; 3 1; 7 2 1; 15 4 2 1; 31 8 4 2 1; 63 16 8 4 2 1; 127 32 16 8 4 2 1;);
    vectors
}

#[inline]
#[target_feature(enable = "avx512f")]
fn stage<const N: usize, const BITS: usize>(vectors: [__m512i; N]) -> [__m512i; N] {
    let lanes = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
    let partners = _mm512_xor_si512(lanes, _mm512_set1_epi64((BITS % LANES) as i64));
    let mut next = vectors;
    for (at, next) in next.iter_mut().enumerate() {
        let other = at ^ (BITS / LANES);
        let partner = _mm512_permutexvar_epi64(partners, vectors[other]);
        let takes_greater = match BITS {
            1 => 0b1010_1010,
            2..=3 => 0b1100_1100,
            4..=7 => 0b1111_0000,
            _ if at > other => u8::MAX,
            _ => 0,
        };
        *next =
            _mm512_mask_max_epu64(_mm512_min_epu64(*next, partner), takes_greater, *next, partner);
    }
    next
}

/// Loads up to [`LANES`] words. The other lanes hold `u64::MAX`, so that they sort last.
#[inline]
#[target_feature(enable = "avx512f,bmi2")]
fn load(words: &[u64]) -> __m512i {
    // SAFETY: lanes outside the mask are not read.
    unsafe {
        _mm512_mask_loadu_epi64(_mm512_set1_epi64(-1), lanes_of(words), words.as_ptr().cast())
    }
}

/// Stores as many lanes as `words` has room for.
#[inline]
#[target_feature(enable = "avx512f,bmi2")]
fn store(vector: __m512i, words: &mut [u64]) {
    // SAFETY: lanes outside the mask are not written.
    unsafe { _mm512_mask_storeu_epi64(words.as_mut_ptr().cast(), lanes_of(words), vector) }
}

#[inline]
#[target_feature(enable = "bmi2")]
fn lanes_of(words: &[u64]) -> __mmask8 {
    _bzhi_u32(u32::MAX, words.len().min(LANES) as u32) as u8
}
