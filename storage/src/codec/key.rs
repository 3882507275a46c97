//! Keys of a width known when compiling, for the loops that compare and copy them.

/// A key of `W` words.
pub type Key<const W: usize> = [u64; W];

/// `a < b`, without a branch to mispredict.
#[inline(always)]
pub fn less<const W: usize>(a: &Key<W>, b: &Key<W>) -> bool {
    (0..W).rfold(false, |borrow, word| borrows(a[word], b[word], borrow))
}

/// Whether `a - b - borrow` is below zero.
#[inline(always)]
fn borrows(a: u64, b: u64, borrow: bool) -> bool {
    // The intrinsic takes one instruction for each word, and the portable form takes five.
    #[cfg(target_arch = "x86_64")]
    return std::arch::x86_64::_subborrow_u64(borrow.into(), a, b, &mut 0) != 0;
    #[cfg(not(target_arch = "x86_64"))]
    return a.borrowing_sub(b, borrow).1;
}

/// All ones if `holds`, and otherwise zero. On x86 the compiler turns any plainer choice in a
/// binary search back into a branch, even `select_unpredictable`.
#[inline(always)]
fn ones_if(holds: bool) -> u32 {
    #[cfg(target_arch = "x86_64")]
    {
        let mut ones = 0;
        std::arch::x86_64::_subborrow_u64(holds.into(), 0, 0, &mut ones);
        ones as u32
    }
    #[cfg(not(target_arch = "x86_64"))]
    u32::from(holds).wrapping_neg()
}

/// `a == b`, without a branch to mispredict.
#[inline(always)]
pub fn same<const W: usize>(a: &Key<W>, b: &Key<W>) -> bool {
    (0..W).fold(0, |bits, word| bits | a[word] ^ b[word]) == 0
}

/// A quick hash for tables in memory, whose high bits are the best. Zero hashes to zero, and one
/// to something else.
#[inline(always)]
pub fn hash<const W: usize>(key: &Key<W>) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    // Each word has a multiplier of its own, so no product waits for another.
    let mut multiplier = 1u64;
    key.iter().rfold(0, |hash: u64, &word| {
        multiplier = multiplier.wrapping_mul(GOLDEN_RATIO);
        let (low, high) = word.carrying_mul(multiplier, 0);
        hash.wrapping_add(low ^ high)
    })
}

/// Keys laid end to end, as keys.
#[inline(always)]
pub fn split<const W: usize>(words: &[u64]) -> &[Key<W>] {
    words.as_chunks().0
}

/// How many of the sorted `keys` are below `key`. It is quickest when few are.
#[inline(always)]
pub(crate) fn count_below<const W: usize>(keys: &[Key<W>], key: &Key<W>) -> usize {
    let mut start = 0;
    let mut stride = 8;
    while keys.get(start + stride - 1).is_some_and(|probe| less(probe, key)) {
        start += stride;
        stride *= 2;
    }
    let end = keys.len().min(start + stride - 1);
    start + keys[start..end].partition_point(|probe| less(probe, key))
}

/// For each of `probes`, moves its place on to the last of the next `span` sorted `keys` that is
/// not above it, if any is. The binary searches go in step, so none waits for another's loads.
#[inline(always)]
pub fn search_all<const W: usize>(
    keys: &[Key<W>],
    mut span: usize,
    probes: &[Key<W>],
    places: &mut [u32],
) {
    while span > 1 {
        let half = span / 2;
        let keys = &keys[half..];
        for (probe, place) in probes.iter().zip(&mut *places) {
            *place += half as u32 & !ones_if(less(probe, &keys[*place as usize]));
        }
        span -= half;
    }
}

/// How many of `items` are `is_below`, where those come first and are few. It walks on in strides, and
/// has no branch within one.
#[inline(always)]
pub fn count_near<T>(items: &[T], is_below: impl Fn(&T) -> bool) -> usize {
    const STRIDE: usize = 8;
    let strides =
        items.as_chunks::<STRIDE>().0.iter().take_while(|stride| is_below(&stride[STRIDE - 1]));
    let passed = STRIDE * strides.count();
    passed + items[passed..].iter().take(STRIDE - 1).filter(|item| is_below(item)).count()
}

/// The place of the last of the sorted `keys` that is not above `key`, or else 0.
#[inline(always)]
pub(crate) fn last_not_above<const W: usize>(keys: &[Key<W>], key: &Key<W>) -> usize {
    // The first steps of every search meet the same few keys, which stay in the processor's cache.
    const FETCHED_KEYS: usize = 32;
    let mut near = keys;
    let mut first = 0;
    while near.len() > FETCHED_KEYS {
        let half = near.len() / 2;
        first += (half as u32 & !ones_if(less(key, &near[half]))) as usize;
        near = &keys[first..][..near.len() - half];
    }
    plytree_cpu::prefetch_all(near);
    let mut place = [0];
    search_all(near, near.len(), &[*key], &mut place);
    first + place[0] as usize
}

/// The place of the last of the sorted `keys` that is not above `key`, at any width.
pub(crate) fn last_at_most(keys: &[u64], key: &[u64]) -> Option<usize> {
    let mut low = 0;
    let mut high = keys.len() / key.len();
    while low < high {
        let middle = low.midpoint(high);
        if &keys[middle * key.len()..][..key.len()] <= key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low.checked_sub(1)
}
