//! Keys: positions as a few words, which is how every game looks to storage and to sorting.

/// The widths, in 64-bit words, that keys are padded to. Jobs are compiled once for each.
pub const KEY_WIDTHS: [usize; 5] = [1, 2, 3, 6, 12];

/// The widest key.
pub const MAX_KEY_WORDS: usize = KEY_WIDTHS[KEY_WIDTHS.len() - 1];

/// A position, exactly, in [`Rules::key_words`](super::Rules::key_words) words.
pub type Key = Vec<u64>;
