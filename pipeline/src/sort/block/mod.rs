//! Blocks: a few hundred unsorted records of one bucket, packed.
//!
//! A block is a count, the keys, and the steps between payloads. Narrow keys are stored as their
//! [`Template`] and each limb of their varying bits, and wide ones as their [`changes`]. A column of
//! numbers is stored as byte planes, which compress better because the high bytes of neighbouring
//! numbers are alike.

mod changes;

use plytree_storage::codec::{Malformed, Template, varint};
use plytree_storage::key::Key;

use super::Records;

/// The most records in a block.
pub(super) const MAX_RECORDS: usize = 512;

/// Keys of at least this many words are stored as [`changes`].
const WIDE_WORDS: usize = 6;

/// The most bytes in a block.
pub(super) const fn max_bytes<const W: usize>() -> usize {
    (MAX_RECORDS + 16) * Records::<W>::BYTES
}

/// Appends a block of at least one record to `bytes`.
#[inline(always)]
pub(super) fn write<const W: usize>(keys: &[Key<W>], payloads: &[u64], bytes: &mut Vec<u8>) {
    let column = &mut [0; MAX_RECORDS][..keys.len()];
    varint::write(keys.len() as u64, bytes);
    if W >= WIDE_WORDS {
        changes::write(keys, column, bytes);
    } else {
        write_limbs(keys, column, bytes);
    }
    let steps = &mut column[1..];
    let mut used_bits = 0;
    for ((step, &from), &to) in steps.iter_mut().zip(payloads).zip(&payloads[1..]) {
        *step = varint::zigzag(from, to);
        used_bits |= *step;
    }
    let planes = (u64::BITS - used_bits.leading_zeros()).div_ceil(8);
    varint::write(payloads[0], bytes);
    bytes.push(planes as u8);
    write_planes(steps, planes, bytes);
}

/// Takes a block off the front of `bytes`, and appends it to `records`.
#[inline(always)]
pub(super) fn read<const W: usize>(
    bytes: &mut &[u8],
    records: &mut Records<W>,
) -> Result<(), Malformed> {
    let count = usize::try_from(varint::read(bytes)?).map_err(|_| Malformed)?;
    let mut buffer = [0; MAX_RECORDS];
    let column = buffer.get_mut(..count).filter(|column| !column.is_empty()).ok_or(Malformed)?;
    if W >= WIDE_WORDS {
        changes::read(bytes, column, &mut records.keys)?;
    } else {
        read_limbs(bytes, column, &mut records.keys)?;
    }
    let mut payload = varint::read(bytes)?;
    let planes = bytes.split_off_first().filter(|&&planes| planes <= 8).ok_or(Malformed)?;
    read_planes(bytes, u32::from(*planes), &mut column[1..])?;
    column[0] = 0;
    for step in &mut *column {
        payload = varint::unzigzag(payload, *step);
        *step = payload;
    }
    records.payloads.extend_from_slice(column);
    Ok(())
}

/// Appends narrow keys to `bytes`. `column` is working space, with a word for each key.
#[inline(always)]
fn write_limbs<const W: usize>(keys: &[Key<W>], column: &mut [u64], bytes: &mut Vec<u8>) {
    let template = Template::of(keys.as_flattened(), W);
    template.write(bytes);
    for limb in template.varying.limbs() {
        limb.gather(keys.as_flattened(), column);
        write_planes(column, limb.bits().div_ceil(8), bytes);
    }
}

/// Takes a narrow key off the front of `bytes` for each word of `column`, and appends them to `keys`.
#[inline(always)]
fn read_limbs<const W: usize>(
    bytes: &mut &[u8],
    column: &mut [u64],
    keys: &mut Vec<Key<W>>,
) -> Result<(), Malformed> {
    let template = Template::read(bytes, W)?;
    let start = keys.len();
    keys.resize(start + column.len(), template.fixed().try_into().map_err(|_| Malformed)?);
    for limb in template.varying.limbs() {
        read_planes(bytes, limb.bits().div_ceil(8), column)?;
        limb.scatter(column, keys[start..].as_flattened_mut());
    }
    Ok(())
}

#[inline(always)]
fn write_planes(column: &[u64], planes: u32, bytes: &mut Vec<u8>) {
    // Not `extend`, whose loop would be compiled apart, without the caller's vectors.
    let start = bytes.len();
    bytes.resize(start + planes as usize * column.len(), 0);
    for (plane, target) in bytes[start..].chunks_exact_mut(column.len().max(1)).enumerate() {
        for (byte, number) in target.iter_mut().zip(column) {
            *byte = (number >> (8 * plane)) as u8;
        }
    }
}

#[inline(always)]
fn read_planes(bytes: &mut &[u8], planes: u32, column: &mut [u64]) -> Result<(), Malformed> {
    column.fill(0);
    for plane in 0..planes {
        let source = bytes.split_off(..column.len()).ok_or(Malformed)?;
        for (number, &byte) in column.iter_mut().zip(source) {
            *number |= u64::from(byte) << (8 * plane);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn assert_round_trip<const W: usize>(keys: Vec<Key<W>>, payloads: Vec<u64>) {
        let mut bytes = Vec::new();
        let mut records = Records::default();
        write(&keys, &payloads, &mut bytes);
        assert!(bytes.len() <= max_bytes::<W>());
        assert_eq!(read(&mut &bytes[..], &mut records), Ok(()));
        assert_eq!(records, Records { keys, payloads });
        assert_eq!(read(&mut &bytes[..bytes.len() - 1], &mut records), Err(Malformed));
    }

    #[test]
    fn the_largest_blocks_round_trip() {
        let words = Vec::from_iter((0..MAX_RECORDS as u64).map(|at| (at % 2).wrapping_neg()));
        let payloads = Vec::from_iter(words.iter().map(|word| word << 63));
        assert_round_trip(words.iter().map(|&word| [word; 1]).collect(), payloads.clone());
        assert_round_trip(words.iter().map(|&word| [word; 12]).collect(), payloads);
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(64))]

        #[test]
        fn records_round_trip(
            mask: [u64; 3],
            pairs in prop::collection::vec(any::<([u64; 3], u64)>(), 1..=MAX_RECORDS),
        ) {
            let masked = |(key, payload): ([u64; 3], u64)| {
                (std::array::from_fn(|word| key[word] & mask[word]), payload >> (mask[0] % 64))
            };
            let (keys, payloads): (Vec<Key<3>>, Vec<u64>) = pairs.into_iter().map(masked).unzip();
            // Its words change never, seldom, often and always.
            let widen = |&[a, b, c]: &Key<3>| [mask[0], u64::from(a % 61 == 0), b & 3 << 62, a, b, c];
            assert_round_trip(keys.iter().map(widen).collect(), payloads.clone());
            assert_round_trip(keys, payloads);
        }
    }
}
