//! Merges many sorted lists of words, in pairs, with no branch that depends on a word.

use std::hint::select_unpredictable;

/// The sentinels that stand before and after each list, so that a merge need not test for its ends.
pub(super) const BEFORE: u64 = 0;
pub(super) const AFTER: u64 = u64::MAX;

/// Merges the lists of `words` that lie between `starts` into one, which starts where the first
/// did: in `spare` if `to_spare`, or else in `words`. Returns its length.
///
/// The lists are halved by their words and not by their number, so a long one is merged few times.
///
/// # Safety
/// Each list is [`BEFORE`], words that equal neither sentinel, and [`AFTER`].
pub(super) unsafe fn merge_all(
    starts: &[usize],
    words: &mut [u64],
    spare: &mut [u64],
    to_spare: bool,
) -> usize {
    let start = starts[0];
    let end = starts[starts.len() - 1];
    if starts.len() == 2 {
        if to_spare {
            spare[start..end].copy_from_slice(&words[start..end]);
        }
        return end - start - 2;
    }
    let before_middle = |pair: &[usize]| pair[0] + pair[1] < start + end;
    let split =
        starts.windows(2).take_while(|pair| before_middle(pair)).count().clamp(1, starts.len() - 2);
    // SAFETY: the halves are lists of the caller's, and a merge of such lists is one again.
    unsafe {
        let left = merge_all(&starts[..=split], words, spare, !to_spare);
        let right = merge_all(&starts[split..], words, spare, !to_spare);
        let (from, to) = if to_spare { (&*words, spare) } else { (&*spare, words) };
        merge_two(
            &from[start..][..left + 2],
            &from[starts[split]..][..right + 2],
            &mut to[start..][..left + right + 2],
        );
        left + right
    }
}

/// Merges two lists into `merged`, which gets sentinels too.
///
/// Each step of a merge waits for the one before, so several run side by side: from both ends, and
/// in a long merge from the middle outwards too.
///
/// # Safety
/// As for [`merge_all`], and `merged` is two shorter than both lists together.
#[inline]
unsafe fn merge_two(left: &[u64], right: &[u64], merged: &mut [u64]) {
    const LONG: usize = 96;
    let [before, merged @ .., after] = merged else { unreachable!("it has room for sentinels") };
    *before = BEFORE;
    *after = AFTER;
    let lists = Pair { left, right };
    let count = merged.len();
    let mut front = 0;
    let mut back = left.len() - 2;
    // SAFETY: every rank is below `count`, and each cursor is what the step before left it.
    unsafe {
        if count < LONG {
            for rank in 0..count.div_ceil(2) {
                *merged.get_unchecked_mut(rank) = lists.up(rank, &mut front);
                *merged.get_unchecked_mut(count - 1 - rank) =
                    lists.down(count - 1 - rank, &mut back);
            }
            return;
        }
        // The four may overlap by a few words, which are then written twice.
        let middle = count / 2;
        let mut upward = split_at_rank(left, right, middle);
        let mut downward = upward;
        for step in 0..count / 4 + 1 {
            *merged.get_unchecked_mut(step) = lists.up(step, &mut front);
            *merged.get_unchecked_mut(middle + step) = lists.up(middle + step, &mut upward);
            *merged.get_unchecked_mut(middle - 1 - step) =
                lists.down(middle - 1 - step, &mut downward);
            *merged.get_unchecked_mut(count - 1 - step) = lists.down(count - 1 - step, &mut back);
        }
    }
}

/// How many words of `left` are among the `rank` least of both.
fn split_at_rank(left: &[u64], right: &[u64], rank: usize) -> usize {
    let mut low = rank.saturating_sub(right.len() - 2);
    let mut high = rank.min(left.len() - 2);
    while low < high {
        let taken = low.midpoint(high);
        let takes_more = left[taken + 1] <= right[rank - taken];
        low = select_unpredictable(takes_more, taken + 1, low);
        high = select_unpredictable(takes_more, high, taken);
    }
    low
}

/// Two lists with their sentinels. A cursor into their merge is one number, how many words of `left`
/// lie below it, since the rest of its rank is `right`'s. So four of them fit in registers.
#[derive(Clone, Copy)]
struct Pair<'a> {
    left: &'a [u64],
    right: &'a [u64],
}

impl Pair<'_> {
    /// The word at `rank`, given a cursor just below it. The cursor moves past it.
    ///
    /// # Safety
    /// `rank` is below the count of words, and the cursor is within both lists. It stays so,
    /// because one list at least has a word left, which is taken before the other's sentinel.
    #[inline(always)]
    unsafe fn up(self, rank: usize, cursor: &mut usize) -> u64 {
        // SAFETY: the caller's.
        let [left, right] = unsafe {
            [*self.left.get_unchecked(*cursor + 1), *self.right.get_unchecked(rank + 1 - *cursor)]
        };
        *cursor += usize::from(left < right);
        left.min(right)
    }

    /// The same, given a cursor just above it.
    ///
    /// # Safety
    /// As for [`Pair::up`].
    #[inline(always)]
    unsafe fn down(self, rank: usize, cursor: &mut usize) -> u64 {
        // SAFETY: the caller's.
        let [left, right] = unsafe {
            [*self.left.get_unchecked(*cursor), *self.right.get_unchecked(rank + 1 - *cursor)]
        };
        *cursor -= usize::from(right < left);
        left.max(right)
    }
}
