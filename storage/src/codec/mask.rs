//! The bits that vary in a batch of keys.

use plytree_cpu::{Cpu, vectorised};

use super::{MAX_KEY_WORDS, Malformed, bits, varint};

/// Evaluates an expression with the words of a mask as an array, so that loops over them unroll.
macro_rules! with_words {
    ($mask:expr, $words:ident => $body:expr) => {
        with_words!($mask, $words => $body, 1 2 3 4 5 6 7 8 9 10 11 12)
    };
    ($mask:expr, $words:ident => $body:expr, $($width:literal)*) => {
        match $mask.key_words {
            $($width => {
                let $words: [u64; $width] = std::array::from_fn(|word| $mask.words[word]);
                $body
            })*
            _ => unreachable!("a key has 1 to {MAX_KEY_WORDS} words"),
        }
    };
}

/// A choice of bits in a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask {
    words: [u64; MAX_KEY_WORDS],
    key_words: usize,
}

impl Mask {
    /// The bits that are set in `word`, for keys of one word.
    #[inline]
    pub fn of_word(word: u64) -> Mask {
        let mut words = [0; MAX_KEY_WORDS];
        words[0] = word;
        Mask { words, key_words: 1 }
    }

    /// The bits in which some of `keys` differ.
    pub fn varying(keys: &[u64], key_words: usize) -> Mask {
        // Every usual width divides this, so one vectorised pass serves all of a key's words.
        const LANES: usize = 24;
        let mut words = [0; MAX_KEY_WORDS];
        let mut rest = keys;
        if LANES.is_multiple_of(key_words)
            && let (chunks @ [first, ..], tail) = keys.as_chunks::<LANES>()
        {
            let mut pattern = *first;
            (key_words..LANES).for_each(|lane| pattern[lane] = pattern[lane - key_words]);
            let lanes = vectorised(
                #[inline(always)]
                || {
                    let mut lanes = [0; LANES];
                    for chunk in chunks {
                        for lane in 0..LANES {
                            lanes[lane] |= chunk[lane] ^ pattern[lane];
                        }
                    }
                    lanes
                },
            );
            for key in lanes.chunks_exact(key_words) {
                words.iter_mut().zip(key).for_each(|(word, lane)| *word |= lane);
            }
            rest = tail;
        }
        for key in rest.chunks_exact(key_words) {
            (0..key_words).for_each(|word| words[word] |= key[word] ^ keys[word]);
        }
        Mask { words, key_words }
    }

    /// How many bits it holds.
    pub fn bits(&self) -> u32 {
        self.words[..self.key_words].iter().map(|word| word.count_ones()).sum()
    }

    /// Its highest `bits` bits, or all if it has fewer.
    pub fn top(&self, mut bits: u32) -> Mask {
        let mut top = *self;
        for word in &mut top.words[..self.key_words] {
            *word = highest_bits(*word, bits);
            bits -= word.count_ones();
        }
        top
    }

    /// Splits it into masks of 64 bits, highest first. The last has what is left.
    pub fn limbs(&self) -> impl Iterator<Item = Mask> + use<> {
        let mut rest = *self;
        std::iter::from_fn(move || {
            let limb = rest.top(u64::BITS);
            rest.words.iter_mut().zip(limb.words).for_each(|(word, taken)| *word ^= taken);
            (limb.bits() > 0).then_some(limb)
        })
    }

    /// Packs each key's bits into a word of `packed`, in order. The mask has at most 64 bits.
    pub fn gather(&self, keys: &[u64], packed: &mut [u64]) {
        assert!(self.bits() <= u64::BITS);
        with_words!(self, mask => bits::gather(Cpu::chosen(), mask, keys, packed));
    }

    /// The inverse of [`Mask::gather`], into keys whose bits under the mask are clear.
    pub fn scatter(&self, packed: &[u64], keys: &mut [u64]) {
        assert!(self.bits() <= u64::BITS);
        with_words!(self, mask => bits::scatter(Cpu::chosen(), mask, packed, keys));
    }
}

/// The highest `count` of the bits that are set in `word`, or all if it has fewer.
fn highest_bits(word: u64, count: u32) -> u64 {
    if count == 0 {
        return 0;
    }
    if word.count_ones() <= count {
        return word;
    }
    // A binary search for the highest place that has `count` bits at or above it.
    let mut place = 0;
    for step in [32, 16, 8, 4, 2, 1] {
        place += step * u32::from((word >> (place + step)).count_ones() >= count);
    }
    word >> place << place
}

/// What a batch of keys has in common: which bits vary, and the values of all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    /// The bits that vary.
    pub varying: Mask,
    fixed: [u64; MAX_KEY_WORDS],
}

impl Template {
    /// The template of at least one key.
    pub fn of(keys: &[u64], key_words: usize) -> Template {
        let varying = Mask::varying(keys, key_words);
        let mut fixed = [0; MAX_KEY_WORDS];
        (0..key_words).for_each(|word| fixed[word] = keys[word] & !varying.words[word]);
        Template { varying, fixed }
    }

    /// Whether `key` could be one of the batch.
    #[inline]
    pub(crate) fn admits(&self, key: &[u64]) -> bool {
        (0..key.len()).all(|word| key[word] & !self.varying.words[word] == self.fixed[word])
    }

    /// The bits that do not vary, as a key.
    pub fn fixed(&self) -> &[u64] {
        &self.fixed[..self.varying.key_words]
    }

    /// Appends it to `bytes`.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        for word in 0..self.varying.key_words {
            varint::write(self.varying.words[word], bytes);
            varint::write(self.fixed[word], bytes);
        }
    }

    /// Takes one off the front of `bytes`.
    pub fn read(bytes: &mut &[u8], key_words: usize) -> Result<Template, Malformed> {
        let mut words = [0; MAX_KEY_WORDS];
        let mut fixed = [0; MAX_KEY_WORDS];
        for word in 0..key_words {
            words[word] = varint::read(bytes)?;
            fixed[word] = varint::read(bytes)?;
        }
        Ok(Template { varying: Mask { words, key_words }, fixed })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_highest_bits_are_left_when_the_lowest_are_cleared(word: u64, count in 0..=64u32) {
            let expected = (count..word.count_ones()).fold(word, |word, _| word & (word - 1));
            prop_assert_eq!(highest_bits(word, count), expected);
        }
    }
}
