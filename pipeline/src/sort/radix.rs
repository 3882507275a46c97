//! Sorting one bucket in cache.

use std::hint::select_unpredictable;

use plytree_storage::codec::Mask;

use super::Records;

/// A table of counts for a digit this wide stays in the first-level cache.
const DIGIT_BITS: u32 = 10;
/// Below this, clearing the tables costs more than comparing.
const MIN_RADIX_RECORDS: usize = 512;

/// Buffers for sorting.
#[derive(Default)]
pub(super) struct Radix {
    /// For each record, the top of its key's varying bits above its place.
    words: Vec<u64>,
    spare: Vec<u64>,
}

impl Radix {
    /// The memory that it takes for each record.
    pub(super) const BYTES: usize = 2 * size_of::<u64>();

    /// Replaces `sorted` with each key of `records`, in order, and its least payload.
    pub(super) fn sort<const W: usize>(&mut self, records: &Records<W>, sorted: &mut Records<W>) {
        let count = records.len();
        sorted.resize(count);
        if count == 0 {
            return;
        }
        let place_bits = count.next_power_of_two().ilog2();
        let place = |word: u64| (word & ((1 << place_bits) - 1)) as usize;
        let varying = Mask::varying(records.keys.as_flattened(), W);
        let prefix = varying.top(u64::BITS - place_bits);

        self.words.resize(count, 0);
        prefix.gather(records.keys.as_flattened(), &mut self.words);
        (0..).zip(&mut self.words).for_each(|(place, word)| *word = *word << place_bits | place);
        self.sort_words(place_bits, prefix.bits());
        if prefix != varying {
            for tie in self.words.chunk_by_mut(|a, b| (a ^ b) >> place_bits == 0) {
                tie.sort_unstable_by_key(|&word| &records.keys[place(word)]);
            }
        }

        // About a third are repeats, at random, so this loop has no branch.
        let (mut last, mut last_key) = (0, records.keys[place(self.words[0])]);
        let mut least = u64::MAX;
        for &word in &self.words {
            let (key, payload) = (records.keys[place(word)], records.payloads[place(word)]);
            let is_new = (0..W).fold(0, |bits, word| bits | key[word] ^ last_key[word]) != 0;
            last += usize::from(is_new);
            least = select_unpredictable(is_new, payload, least.min(payload));
            (sorted.keys[last], sorted.payloads[last], last_key) = (key, least, key);
        }
        sorted.resize(last + 1);
    }

    /// Sorts the words by their `bits` bits from `shift` up, lowest digit first.
    fn sort_words(&mut self, shift: u32, bits: u32) {
        if self.words.len() < MIN_RADIX_RECORDS {
            return self.words.sort_unstable();
        }
        self.spare.resize(self.words.len(), 0);
        for shift in (shift..shift + bits).step_by(DIGIT_BITS as usize) {
            let digit = |word: u64| (word >> shift) as usize % (1 << DIGIT_BITS);
            let mut starts = [0u32; 1 << DIGIT_BITS];
            self.words.iter().for_each(|&word| starts[digit(word)] += 1);
            starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for &word in &self.words {
                let start = &mut starts[digit(word)];
                self.spare[*start as usize] = word;
                *start += 1;
            }
            std::mem::swap(&mut self.words, &mut self.spare);
        }
    }
}
