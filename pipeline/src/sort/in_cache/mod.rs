//! Sorts one bucket in the processor's cache, and removes its duplicate keys.
//!
//! Records are wide, so they are not moved while sorting. One word stands for each: the top of
//! its key's varying bits, above its place in the bucket. The words are sorted, and the records are
//! then copied out in that order.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod distinct;

use std::hint::select_unpredictable;
use std::ops::Range;

use plytree_cpu::{Cpu, vectorised};
use plytree_storage::codec::Mask;
use plytree_storage::key::{Key, same};

use super::Records;
pub(super) use distinct::Distinct;

/// The widest words that the AVX2 sort takes.
const AVX2_WORD_BITS: u32 = 62;
/// A table of counts for a digit this wide stays in the first-level cache.
const DIGIT_BITS: u32 = 10;
/// Below this, clearing the tables costs more than comparing.
const MIN_RADIX_RECORDS: usize = 512;
/// Below this, finding the bits that vary costs more than comparing.
const MIN_PREFIX_RECORDS: usize = 16;

/// Buffers for sorting.
#[derive(Default)]
pub(crate) struct InCache {
    /// For each record, the top of its key's varying bits above its place.
    words: Vec<u64>,
    spare: Vec<u64>,
}

impl InCache {
    /// The memory that it takes for each record.
    pub(super) const BYTES: usize = 2 * size_of::<u64>();

    /// Puts `words` in the order of `records`, and returns what tells the place in each. `sorted`
    /// becomes as long as they are, and is working space.
    fn order<const W: usize>(
        &mut self,
        records: &Records<W>,
        sorted: &mut Records<W>,
    ) -> impl Fn(u64) -> usize + use<W> {
        let count = records.len();
        sorted.resize(count);
        let place_bits = count.next_power_of_two().ilog2();
        self.words.clear();
        self.words.extend(0..count as u64);
        self.spare.resize(count, 0);
        let order = Order { cpu: Cpu::chosen(), keys: &records.keys, place_bits };
        order.sort(&mut self.words, &mut self.spare, &mut sorted.keys);
        move |word| (word & ((1 << place_bits) - 1)) as usize
    }

    /// Replaces `sorted` with all of `records`, in the order of their keys.
    pub(crate) fn sort_all<const W: usize>(
        &mut self,
        records: &Records<W>,
        sorted: &mut Records<W>,
    ) {
        let place = self.order(records, sorted);
        for ((key, payload), &word) in
            sorted.keys.iter_mut().zip(&mut sorted.payloads).zip(&self.words)
        {
            *key = records.keys[place(word)];
            *payload = records.payloads[place(word)];
        }
    }

    /// Replaces `sorted` with each key of `records`, in order, and its least payload.
    pub(super) fn sort<const W: usize>(&mut self, records: &Records<W>, sorted: &mut Records<W>) {
        let count = records.len();
        let place = self.order(records, sorted);
        if count == 0 {
            return;
        }

        // About a third of the records are duplicates, at random. A branch on that would often be
        // mispredicted, so this loop has none.
        let mut last = 0;
        let mut last_key = records.keys[place(self.words[0])];
        let mut least = u64::MAX;
        let keys = &records.keys[..count];
        let payloads = &records.payloads[..count];
        let sorted_keys = &mut sorted.keys[..count];
        let sorted_payloads = &mut sorted.payloads[..count];
        for &word in &self.words {
            let key = keys[place(word)];
            let payload = payloads[place(word)];
            let is_new = !same(&key, &last_key);
            last += usize::from(is_new);
            least = select_unpredictable(is_new, payload, least.min(payload));
            sorted_keys[last] = key;
            sorted_payloads[last] = least;
            last_key = key;
        }
        sorted.resize(last + 1);
    }
}

/// Puts the places of keys in the keys' order.
struct Order<'a, const W: usize> {
    cpu: Cpu,
    keys: &'a [Key<W>],
    place_bits: u32,
}

impl<const W: usize> Order<'_, W> {
    /// Sorts `words` by their keys. On entry their low bits hold places, in ascending order.
    ///
    /// As many of the keys' varying bits as fit go above the place. Words that tie on those are
    /// sorted again by the remaining bits, with their keys gathered in `key_buffer`.
    fn sort(&self, words: &mut [u64], spare: &mut [u64], key_buffer: &mut [Key<W>]) {
        let place_bits = self.place_bits;
        let place_mask = (1 << self.place_bits) - 1;
        let key_of = |&word: &u64| &self.keys[(word & place_mask) as usize];
        if words.len() < MIN_PREFIX_RECORDS {
            return words.sort_unstable_by_key(key_of);
        }
        let keys = if words.len() == self.keys.len() {
            self.keys.as_flattened()
        } else {
            key_buffer.iter_mut().zip(&*words).for_each(|(key, word)| *key = *key_of(word));
            key_buffer[..words.len()].as_flattened()
        };
        let varying = Mask::varying(keys, W);
        let spare = &mut spare[..words.len()];
        let prefix = varying.top(word_bits(self.cpu) - place_bits);
        prefix.gather(keys, spare);
        vectorised(
            #[inline(always)]
            || {
                for (word, prefix) in words.iter_mut().zip(&*spare) {
                    *word = prefix << place_bits | *word & place_mask;
                }
            },
        );
        sort_words(self.cpu, words, spare, place_bits..place_bits + prefix.bits());
        if prefix != varying {
            let ties = words.chunk_by_mut(|a, b| (a ^ b) >> place_bits == 0);
            for tie in ties.filter(|tie| tie.len() > 1) {
                self.sort(tie, spare, key_buffer);
            }
        }
    }
}

/// The widest words that [`sort_words`] takes.
fn word_bits(cpu: Cpu) -> u32 {
    if cpu.has_avx2() && !cpu.has_avx512() { AVX2_WORD_BITS } else { u64::BITS }
}

/// Sorts words that are zero above `bits`. The bits below `bits` already ascend, so the radix sort,
/// which is stable, can skip them.
fn sort_words<'a>(cpu: Cpu, words: &'a mut [u64], spare: &'a mut [u64], bits: Range<u32>) {
    if cpu.has_avx512() {
        // SAFETY: the processor has these instructions.
        #[cfg(target_arch = "x86_64")]
        return unsafe { super::quick::sort(words, spare) };
    }
    if cpu.has_avx2() {
        // SAFETY: the processor has these instructions.
        #[cfg(target_arch = "x86_64")]
        return unsafe { avx2::sort(words, spare) };
    }
    if words.len() < MIN_RADIX_RECORDS {
        return words.sort_unstable();
    }
    let mut from = words;
    let mut to = spare;
    let shifts = bits.step_by(DIGIT_BITS as usize);
    for shift in shifts.clone() {
        let digit = |word: u64| (word >> shift) as usize % (1 << DIGIT_BITS);
        let mut starts = [0u32; 1 << DIGIT_BITS];
        from.iter().for_each(|&word| starts[digit(word)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &word in &*from {
            let start = &mut starts[digit(word)];
            to[*start as usize] = word;
            *start += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
    if shifts.len() % 2 == 1 {
        to.copy_from_slice(from);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn all_sorts_equal_the_standard_one(all in vec(any::<u64>(), 0..4096), shrink in 0..8u32, mask: u64, top in 13..=64u32) {
            for cpu in [Cpu::default(), Cpu::chosen().without_avx512(), Cpu::chosen()] {
                let top = top.min(word_bits(cpu));
                let words = all[..all.len() >> shrink].iter().zip(0..).map(|(word, place)| (word & mask) >> (76 - top) << 12 | place);
                let words = Vec::from_iter(words);
                let mut expected = words.clone();
                expected.sort();
                let mut sorted = words.clone();
                sort_words(cpu, &mut sorted, &mut words.clone(), 12..top);
                prop_assert_eq!(&sorted, &expected);
            }
        }
    }
}
