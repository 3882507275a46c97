//! Numbers in LEB128: seven bits to a byte, lowest first.

#[cfg(target_arch = "x86_64")]
use plytree_cpu::Cpu;

use super::{Malformed, in_groups};

/// The most bytes that a number takes.
pub(crate) const MAX_BYTES: usize = 10;

/// Appends `number`.
#[inline]
pub fn write(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Appends each of `numbers`. Where the processor has `pdep`, no branch depends on their sizes.
#[inline]
pub fn write_all(numbers: &[u64], bytes: &mut Vec<u8>) {
    #[cfg(target_arch = "x86_64")]
    if Cpu::chosen().has_bmi2() && Cpu::chosen().has_avx2() {
        // SAFETY: the processor has these instructions.
        return unsafe { deposit_all(numbers, bytes) };
    }
    numbers.iter().for_each(|&number| write(number, bytes));
}

/// [`write_all`], with each number spread over a word at once.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn deposit_all(numbers: &[u64], bytes: &mut Vec<u8>) {
    const MORE: u64 = 0x8080_8080_8080_8080;
    if numbers.iter().fold(0, |all, number| all | number) >> 56 != 0 {
        return numbers.iter().for_each(|&number| write(number, bytes));
    }
    bytes.reserve(size_of_val(numbers));
    let mut end = bytes.len();
    let buffer = bytes.as_mut_ptr();
    in_groups::<8, _, _>(
        numbers,
        |number| std::arch::x86_64::_pdep_u64(number, !MORE),
        |spread| {
            let top_bit = (spread | 1).ilog2();
            let code = spread | MORE & ((1 << top_bit) - 1);
            // SAFETY: eight bytes were reserved for each number, and none has taken more.
            unsafe { buffer.add(end).cast::<u64>().write_unaligned(code.to_le()) };
            end += top_bit as usize / 8 + 1;
        },
    );
    // SAFETY: every byte below `end` was written.
    unsafe { bytes.set_len(end) };
}

/// Takes a number off the front of `bytes`.
#[inline]
pub fn read(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first().ok_or(Malformed)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Malformed)
}

/// [`read`], with no branch on the size of a number below 2^28.
#[inline(always)]
pub(crate) fn read_branchless(bytes: &mut &[u8]) -> Result<u64, Malformed> {
    const MORE: u32 = 0x8080_8080;
    let word = bytes.first_chunk().map_or(MORE, |&word| u32::from_le_bytes(word));
    let last_bytes = !word & MORE;
    if last_bytes == 0 {
        return read(bytes);
    }
    let bits = last_bytes.trailing_zeros() + 1;
    *bytes = &bytes[bits as usize / 8..];
    let code = u64::from(word) & ((1 << bits) - 1);
    Ok(code & 0x7f | code >> 1 & 0x7f << 7 | code >> 2 & 0x7f << 14 | code >> 3 & 0x7f << 21)
}

/// [`write()`] for a number of up to 128 bits.
#[inline]
pub fn write_wide(mut number: u128, bytes: &mut Vec<u8>) {
    while number >> u64::BITS != 0 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    write(number as u64, bytes);
}

/// The inverse of [`write_wide`].
#[inline]
pub fn read_wide(bytes: &mut &[u8]) -> Result<u128, Malformed> {
    let mut number = 0;
    for shift in (0..u128::BITS).step_by(7) {
        let byte = *bytes.split_off_first().ok_or(Malformed)?;
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Malformed)
}

/// The bytes of the first `count` numbers, or all if there are fewer.
#[inline(always)]
pub(super) fn first(bytes: &[u8], mut count: usize) -> &[u8] {
    let mut end = 0;
    // A number has a byte at least, so this never passes the last that is wanted.
    while count > 0 && end < bytes.len() {
        let next = &bytes[end..bytes.len().min(end + count)];
        count -= next.iter().filter(|&&byte| byte < 0x80).count();
        end += next.len();
    }
    &bytes[..end]
}

/// Fills `numbers` with those in `bytes`, of which there must be as many.
#[inline]
pub(super) fn read_all(bytes: &[u8], numbers: &mut [u64]) -> Result<(), Malformed> {
    read_sums(bytes, numbers)?;
    let mut before = 0u64;
    numbers
        .iter_mut()
        .for_each(|sum| *sum = sum.wrapping_sub(std::mem::replace(&mut before, *sum)));
    Ok(())
}

/// Fills `sums` with the running sums of the numbers in `bytes`, of which there must be as many.
///
/// A sum does not care where one number ends, so no branch depends on the bytes.
#[inline]
pub fn read_sums(bytes: &[u8], sums: &mut [u64]) -> Result<(), Malformed> {
    let mut sum = 0u64;
    let mut shift = 0u32;
    let mut count = 0;
    let Some(last) = sums.len().checked_sub(1) else {
        return if bytes.is_empty() { Ok(()) } else { Err(Malformed) };
    };
    in_groups::<8, _, _>(
        bytes,
        |byte| byte,
        |byte| {
            sum = sum.wrapping_add(u64::from(byte & 0x7f).wrapping_shl(shift));
            sums[count.min(last)] = sum;
            count += usize::from(byte < 0x80);
            shift = std::hint::select_unpredictable(byte < 0x80, 0, shift.wrapping_add(7));
        },
    );
    if count == sums.len() && shift == 0 { Ok(()) } else { Err(Malformed) }
}

/// The step from `from` to `to`, as a number that is small when the step is, in either direction.
#[inline]
pub fn zigzag(from: u64, to: u64) -> u64 {
    let step = to.wrapping_sub(from) as i64;
    (step << 1 ^ step >> 63) as u64
}

/// The inverse of [`zigzag`]: returns `to`.
#[inline]
pub fn unzigzag(from: u64, step: u64) -> u64 {
    from.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn many_are_written_as_each_is(pairs in prop::collection::vec((any::<u64>(), 7..=64u32), 0..9)) {
            let numbers = Vec::from_iter(pairs.iter().map(|(bits, shift)| bits.unbounded_shr(*shift)));
            let mut each = vec![9];
            let mut all = vec![9];
            numbers.iter().for_each(|&number| write(number, &mut each));
            write_all(&numbers, &mut all);
            prop_assert_eq!(all, each);
        }

        #[test]
        fn both_readers_agree(bytes in prop::collection::vec(any::<u8>(), 0..12)) {
            let (mut plain, mut branchless) = (&bytes[..], &bytes[..]);
            prop_assert_eq!(read_branchless(&mut branchless), read(&mut plain));
            prop_assert_eq!(branchless, plain);
        }
    }
}
