//! Keys of a width known when compiling, for the loops that compare and copy them.

use std::hint::select_unpredictable;

/// `W` is one of [`plytree_engine::KEY_WIDTHS`].
pub(crate) type Key<const W: usize> = [u64; W];

/// Evaluates an expression with the constant `W` set to a key width.
macro_rules! with_width {
    ($words:expr, $W:ident => $body:expr) => {
        with_width!(@each $words, $W => $body, 1 2 3 6 12)
    };
    (@each $words:expr, $W:ident => $body:expr, $($width:literal)*) => {{
        const _: () = assert!(matches!(plytree_engine::KEY_WIDTHS, [$($width),*]));
        match $words {
            $($width => {
                const $W: usize = $width;
                $body
            })*
            words => Err($crate::Error::Input(format!("keys of {words} words are not supported"))),
        }
    }};
}
pub(crate) use with_width;

/// `a < b`, without a branch to mispredict.
#[inline(always)]
pub(crate) fn less<const W: usize>(a: &Key<W>, b: &Key<W>) -> bool {
    (0..W).rfold(false, |borrow, word| a[word].borrowing_sub(b[word], borrow).1)
}

/// `a == b`, without a branch to mispredict.
#[inline(always)]
pub(crate) fn same<const W: usize>(a: &Key<W>, b: &Key<W>) -> bool {
    (0..W).fold(0, |bits, word| bits | a[word] ^ b[word]) == 0
}

/// Keys laid end to end, as keys.
#[inline(always)]
pub(crate) fn split<const W: usize>(words: &[u64]) -> &[Key<W>] {
    words.as_chunks().0
}

/// How many of the sorted `keys` are below `key`. It is quickest when few are.
#[inline(always)]
pub(crate) fn count_below<const W: usize>(keys: &[Key<W>], key: &Key<W>) -> usize {
    let (mut start, mut stride) = (0, 8);
    while keys.get(start + stride - 1).is_some_and(|probe| less(probe, key)) {
        (start, stride) = (start + stride, stride * 2);
    }
    let end = keys.len().min(start + stride - 1);
    start + keys[start..end].partition_point(|probe| less(probe, key))
}

/// For each of `probes`, moves its place on to the last of the next `span` sorted `keys` that is
/// not above it, if any is. The binary searches go in step, so none waits for another's loads.
#[inline(always)]
pub(crate) fn search_all<const W: usize>(
    (keys, mut span): (&[Key<W>], usize),
    probes: &[Key<W>],
    places: &mut [u32],
) {
    while span > 1 {
        let half = span / 2;
        let keys = &keys[half..];
        for (probe, place) in probes.iter().zip(&mut *places) {
            *place = select_unpredictable(
                less(probe, &keys[*place as usize]),
                *place,
                *place + half as u32,
            );
        }
        span -= half;
    }
}
