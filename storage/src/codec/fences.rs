//! Pages of fences: the first key of each page of a group, as plain little-endian words.

use super::Malformed;

/// Appends `key` to `page`.
pub(crate) fn write(key: &[u64], page: &mut Vec<u8>) {
    page.extend(key.iter().flat_map(|word| word.to_le_bytes()));
}

/// Replaces `words` with the `count` words of `page`.
pub(crate) fn read(page: &[u8], count: usize, words: &mut Vec<u64>) -> Result<(), Malformed> {
    if page.len() != count * size_of::<u64>() {
        return Err(Malformed);
    }
    words.clear();
    words.extend(page.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)));
    Ok(())
}
