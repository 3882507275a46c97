//! Blocks: a few hundred unsorted records of one bucket, packed.
//!
//! A block is a count, the keys' [`Template`], each limb of their varying bits, and the steps
//! between payloads. A column of numbers is stored as byte planes, which compress
//! better because the high bytes of neighbouring numbers are alike.

use plytree_storage::codec::{Malformed, Template, varint};
use plytree_storage::key::Key;

use super::Records;

/// The most records in a block.
pub(super) const MAX_RECORDS: usize = 512;

/// The most bytes in a block.
pub(super) const fn max_bytes<const W: usize>() -> usize {
    (MAX_RECORDS + 4) * Records::<W>::BYTES
}

/// Appends a block of at least one record to `bytes`.
#[inline(always)]
pub(super) fn write<const W: usize>(keys: &[Key<W>], payloads: &[u64], bytes: &mut Vec<u8>) {
    let column = &mut [0; MAX_RECORDS][..keys.len()];
    let template = Template::of(keys.as_flattened(), W);
    varint::write(keys.len() as u64, bytes);
    template.write(bytes);
    for limb in template.varying.limbs() {
        limb.gather(keys.as_flattened(), column);
        write_planes(column, limb.bits().div_ceil(8), bytes);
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
    let template = Template::read(bytes, W)?;
    let start = records.len();
    records.keys.resize(start + count, template.fixed().try_into().map_err(|_| Malformed)?);
    for limb in template.varying.limbs() {
        read_planes(bytes, limb.bits().div_ceil(8), column)?;
        limb.scatter(column, records.keys[start..].as_flattened_mut());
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

#[inline(always)]
fn write_planes(column: &[u64], planes: u32, bytes: &mut Vec<u8>) {
    for plane in 0..planes {
        let start = bytes.len();
        bytes.resize(start + column.len(), 0);
        for (byte, number) in bytes[start..].iter_mut().zip(column) {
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
            let mut bytes = Vec::new();
            let mut records = Records::default();
            write(&keys, &payloads, &mut bytes);
            prop_assert!(bytes.len() <= max_bytes::<3>());
            prop_assert_eq!(read(&mut &bytes[..], &mut records), Ok(()));
            prop_assert_eq!(&records, &Records { keys, payloads });
            prop_assert_eq!(read(&mut &bytes[..bytes.len() - 1], &mut records), Err(Malformed));
        }
    }
}
