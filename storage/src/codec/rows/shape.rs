//! How a key parts into a head and a tail.

use serde::{Deserialize, Serialize};

/// How a key, read as one number, parts into a head of up to 128 bits and a tail of up to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowShape {
    pub(crate) key_words: usize,
    pub(crate) tail_span: u32,
}

impl RowShape {
    /// Tails are the low `tail_span` bits of the keys. There is no shape if a head would not fit.
    pub fn new(key_words: usize, tail_span: u32) -> Option<RowShape> {
        let fits = (1..=64).contains(&tail_span) && 64 * key_words <= 128 + tail_span as usize;
        (fits && key_words > 0).then_some(RowShape { key_words, tail_span })
    }

    /// The head and the tail of `key`.
    #[inline]
    pub fn split(self, key: &[u64]) -> (u128, u64) {
        let (&last, upper) = key.split_last().expect("a key has a word");
        let upper = upper.iter().fold(0, |upper, &word| upper << 64 | u128::from(word));
        let head = upper << (64 - self.tail_span) | u128::from(last.unbounded_shr(self.tail_span));
        (head, last & u64::MAX >> (64 - self.tail_span))
    }

    /// Appends the key of each of `tails` under `head` to `keys`.
    #[inline]
    pub fn join(self, head: u128, tails: &[u64], keys: &mut Vec<u64>) {
        let upper = head >> (64 - self.tail_span);
        let last = (head as u64).unbounded_shl(self.tail_span);
        let [high, low] = [(upper >> 64) as u64, upper as u64];
        match self.key_words {
            1 => keys.extend(tails.iter().map(|tail| last | tail)),
            2 => keys.extend(tails.iter().flat_map(|tail| [low, last | tail])),
            _ => keys.extend(tails.iter().flat_map(|tail| [high, low, last | tail])),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_key_is_its_head_and_tail(words: [u64; 3], key_words in 1..=3usize, span in 1..=64u32) {
            let shape = RowShape::new(key_words, span).or(RowShape::new(key_words, 64)).unwrap();
            let (head, tail) = shape.split(&words[..key_words]);
            let mut key = Vec::new();
            shape.join(head, &[tail], &mut key);
            prop_assert_eq!(&key, &words[..key_words]);
        }
    }
}
