//! Packs wide keys word by word, and stores a word only where it changes.
//!
//! A move changes few words of a wide key, and the keys in a block come from neighbouring parents.
//! So most words repeat those of the key before, even though many bits vary over the whole block.
//!
//! The first key is stored whole, and then a flag for each word that varies. Such a word has the
//! mask of its varying bits, a flag for each key that changes it, and the new bits under the mask:
//!
//! ```text
//! word in each key   1001 1001 1100 1100 1100 1101
//! mask               0101
//! flags                 0    0    1    0    0    1
//! new bits                       10             11
//! ```

use plytree_storage::codec::{Malformed, Mask, varint};
use plytree_storage::key::Key;

use super::{MAX_RECORDS, read_planes, write_planes};

/// The keys whose flags share a word.
const FLAGS: usize = u64::BITS as usize;

/// Appends at least one key to `bytes`. `column` is working space, with a word for each key.
#[inline(always)]
pub(super) fn write<const W: usize>(keys: &[Key<W>], column: &mut [u64], bytes: &mut Vec<u8>) {
    let first = keys[0];
    let mut varying = [0; W];
    for key in keys {
        (0..W).for_each(|word| varying[word] |= key[word] ^ first[word]);
    }
    first.iter().for_each(|&word| write_word(word, bytes));
    varint::write((0..W).map(|word| u64::from(varying[word] != 0) << word).sum(), bytes);

    let mut values = [0; MAX_RECORDS];
    for word in (0..W).filter(|&word| varying[word] != 0) {
        write_word(varying[word], bytes);
        let mut last = first[word];
        let mut changes = 0;
        for keys in keys.chunks(FLAGS) {
            let mut flags = 0;
            for (place, key) in keys.iter().enumerate() {
                let is_changed = key[word] != last;
                last = key[word];
                values[changes % MAX_RECORDS] = last;
                changes += usize::from(is_changed);
                flags |= u64::from(is_changed) << place;
            }
            write_word(flags, bytes);
        }
        Mask::of_word(varying[word]).gather(&values[..changes], column);
        write_planes(&column[..changes], varying[word].count_ones().div_ceil(8), bytes);
    }
}

/// Takes a key off the front of `bytes` for each word of `column`, and appends them to `keys`.
#[inline(always)]
pub(super) fn read<const W: usize>(
    bytes: &mut &[u8],
    column: &mut [u64],
    keys: &mut Vec<Key<W>>,
) -> Result<(), Malformed> {
    let mut first = [0; W];
    for word in &mut first {
        *word = read_word(bytes)?;
    }
    let varying_words = varint::read(bytes)?;
    let start = keys.len();
    keys.resize(start + column.len(), first);

    let mut values = [0; MAX_RECORDS];
    let flags = &mut [0; MAX_RECORDS / FLAGS][..column.len().div_ceil(FLAGS)];
    for word in (0..W).filter(|word| varying_words >> word & 1 == 1) {
        let mask = read_word(bytes)?;
        for flags in &mut *flags {
            *flags = read_word(bytes)?;
        }
        let changes = flags.iter().map(|flags| flags.count_ones() as usize).sum();
        if changes >= column.len() {
            return Err(Malformed);
        }
        read_planes(bytes, mask.count_ones().div_ceil(8), &mut column[..changes])?;
        values[0] = first[word];
        values[1..=changes].fill(first[word] & !mask);
        Mask::of_word(mask).scatter(&column[..changes], &mut values[1..]);

        let mut current = 0;
        for (keys, &(mut flags)) in keys[start..].chunks_mut(FLAGS).zip(&*flags) {
            for key in keys {
                current += flags as usize & 1;
                flags >>= 1;
                key[word] = values[current % MAX_RECORDS];
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn write_word(word: u64, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&word.to_le_bytes());
}

#[inline(always)]
fn read_word(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    let (word, rest) = bytes.split_first_chunk().ok_or(Malformed)?;
    *bytes = rest;
    Ok(u64::from_le_bytes(*word))
}
