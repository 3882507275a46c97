//! The union of a row's sorted lists of tails. Of equal tails, the one that was added first wins.
//!
//! Each tail becomes a word, with a *tag* in its low bits that counts the lists. The lists are
//! merged in pairs, and the first word of each tail is kept:
//!
//! ```text
//! list 1:  3 7      list 2:  3 5      merged:  3.1 3.2 5.2 7.1      kept:  3.1 5.2 7.1
//! ```

use plytree_storage::codec::in_groups;

use super::merge_tree::{AFTER, BEFORE, merge_all};
use super::pick::pick;

/// The choice of tails that an earlier level holds. They win, and are then left out.
pub(super) const KNOWN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Union {
    tag_bits: u32,
    max_words: usize,
    /// The lists that are not yet merged, each between its two sentinels.
    words: Vec<u64>,
    spare: Vec<u64>,
    /// Where each of those starts, and last where they end.
    starts: Vec<usize>,
    /// What each tag stands for.
    choice_of_tag: Vec<u32>,
    /// The union of the lists before those, if the row had more than fit at once.
    earlier: Tails,
    latest: Tails,
    combined: Tails,
}

/// Ascending tails, each with the choice of its list. Only the first `len` count, so that the
/// buffers need no clearing.
#[derive(Default)]
struct Tails {
    tails: Vec<u64>,
    choices: Vec<u32>,
    len: usize,
}

impl Tails {
    fn make_room(&mut self, count: usize) {
        if self.tails.len() < count {
            self.tails.resize(count, 0);
            self.choices.resize(count, 0);
        }
    }
}

impl Union {
    /// The most tails that should be added at once.
    pub(super) const MAX_LIST: usize = 1024;

    /// Prepares for tails below 2 to the `tail_bits`, and for buffers of about `memory` beside the
    /// row itself.
    pub(super) fn set_up(&mut self, tail_bits: u32, memory: usize) {
        assert!(tail_bits <= 62, "a tag needs two bits");
        self.tag_bits = (u64::BITS - tail_bits).min(24);
        self.max_words = memory / (3 * size_of::<u64>() + size_of::<u32>());
    }

    /// How many different tails the row is known to have so far.
    pub(super) fn least_len(&self) -> usize {
        self.earlier.len
    }

    /// Begins a row.
    pub(super) fn clear(&mut self) {
        self.earlier.len = 0;
        self.clear_lists();
    }

    fn clear_lists(&mut self) {
        self.words.clear();
        self.starts.clear();
        self.choice_of_tag.clear();
        self.choice_of_tag.push(KNOWN);
    }

    /// Adds at least one of `tails`, which ascend. Those that win get `choice`.
    #[inline(always)]
    pub(super) fn add(&mut self, tails: &[u64], choice: u32) {
        let tag = self.begin_list(tails[0], choice);
        let tag_bits = self.tag_bits;
        self.words.extend(tails.iter().map(|tail| tail << tag_bits | tag));
        self.words.push(AFTER);
    }

    /// [`Union::add`] for the children of those `parents` whose bit is in `set`. A child is its
    /// parent with the bits of `change` flipped, and `first` is the least.
    #[inline(always)]
    pub(super) fn add_children(
        &mut self,
        parents: &[u64],
        set: &[u64],
        change: u64,
        first: u64,
        choice: u32,
    ) {
        let tag = self.begin_list(first, choice);
        pick(parents, set, self.tag_bits, change << self.tag_bits | tag, &mut self.words);
        self.words.push(AFTER);
    }

    /// Returns the tag of a list that begins with `first`. Its words and [`AFTER`] must follow.
    #[inline(always)]
    fn begin_list(&mut self, first: u64, choice: u32) -> u64 {
        if self.words.len() >= self.max_words || self.choice_of_tag.len() + 1 >= 1 << self.tag_bits
        {
            self.fold_into_earlier();
        }
        if self.starts.is_empty() || self.choice_of_tag.last() != Some(&choice) {
            self.choice_of_tag.push(choice);
        }
        let tag = self.choice_of_tag.len() as u64 - 1;
        match self.words[..] {
            // The pieces of one move follow each other, and need no merge.
            [.., last, AFTER] if last < first << self.tag_bits | tag => drop(self.words.pop()),
            _ => {
                self.starts.push(self.words.len());
                self.words.push(BEFORE);
            }
        }
        tag
    }

    /// The tails of the row that are not [`KNOWN`], in order, and the choice of each.
    pub(super) fn finish(&mut self) -> (&[u64], &[u32]) {
        let result = if self.earlier.len == 0 {
            self.merge_lists(|choice| choice != KNOWN);
            &self.latest
        } else {
            self.fold_into_earlier();
            let Tails { tails, choices, len } = &mut self.earlier;
            let mut kept = 0;
            for place in 0..*len {
                tails[kept] = tails[place];
                choices[kept] = choices[place];
                kept += usize::from(choices[place] != KNOWN);
            }
            *len = kept;
            &self.earlier
        };
        (&result.tails[..result.len], &result.choices[..result.len])
    }

    /// Moves the union of the lists to `latest`, without the winners whose choice fails `keep`.
    fn merge_lists(&mut self, keep: impl Fn(u32) -> bool) {
        let Union { tag_bits, words, spare, starts, choice_of_tag, latest, .. } = self;
        latest.len = 0;
        if starts.is_empty() {
            return;
        }
        starts.push(words.len());
        spare.resize(spare.len().max(words.len()), 0);
        // SAFETY: each list was given its sentinels. No word equals one, as no tag is all zeros or
        // all ones.
        let count = unsafe { merge_all(starts, words, spare, false) };
        latest.make_room(count);
        let tails = &mut latest.tails[..count];
        let choices = &mut latest.choices[..count];
        let tag_bits = *tag_bits;
        let choice_of_tag = &choice_of_tag[..];
        let mut kept = 0;
        let mut before = u64::MAX;
        in_groups::<4, _, _>(
            &words[1..=count],
            |word| (word >> tag_bits, choice_of_tag[(word & ((1 << tag_bits) - 1)) as usize]),
            |(tail, choice)| {
                tails[kept] = tail;
                choices[kept] = choice;
                kept += usize::from((tail != before) & keep(choice));
                before = tail;
            },
        );
        latest.len = kept;
    }

    /// Makes room for more lists.
    #[cold]
    fn fold_into_earlier(&mut self) {
        self.merge_lists(|_| true);
        self.clear_lists();
        let Union { earlier, latest, combined, .. } = self;
        combined.make_room(earlier.len + latest.len);
        combined.len = 0;
        let mut places = [0; 2];
        while places != [earlier.len, latest.len] {
            let next = |list: &Tails, place: usize| list.tails[..list.len].get(place).copied();
            let tails = [next(earlier, places[0]), next(latest, places[1])]
                .map(|tail| tail.unwrap_or(AFTER));
            let winner = usize::from(tails[1] < tails[0]);
            combined.tails[combined.len] = tails[winner];
            combined.choices[combined.len] = [&*earlier, &*latest][winner].choices[places[winner]];
            combined.len += 1;
            places = [0, 1].map(|side| places[side] + usize::from(tails[side] == tails[winner]));
        }
        std::mem::swap(earlier, combined);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn the_first_list_that_has_a_tail_wins(
            lists in vec((btree_set(0..400u64, 1..150), prop_oneof![Just(KNOWN), 0..3u32, 0..99u32]), 0..20),
            tail_bits in prop_oneof![Just(35), Just(61)],
            memory in prop_oneof![Just(0usize), Just(4 << 10), Just(1 << 20)],
        ) {
            let mut union = Union::default();
            union.set_up(tail_bits, memory);
            union.clear();
            let mut expected = BTreeMap::new();
            for (tails, choice) in lists {
                // The least and the greatest tails lie next to the sentinels.
                let tails = Vec::from_iter(tails.iter().map(|&tail| if tail < 200 { tail } else { (1 << tail_bits) - 400 + tail }));
                tails.iter().for_each(|&tail| { expected.entry(tail).or_insert(choice); });
                union.add(&tails, choice);
            }
            expected.retain(|_, choice| *choice != KNOWN);
            let (tails, choices) = union.finish();
            prop_assert!(tails.iter().zip(choices).eq(&expected));
        }
    }
}
