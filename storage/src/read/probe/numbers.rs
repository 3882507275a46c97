//! A page of a column, as an array.

use crate::codec::numbers::PAGE_NUMBERS;

#[expect(clippy::large_enum_variant, reason = "the usual case is read without following a pointer")]
pub(super) enum Numbers {
    Narrow([u16; PAGE_NUMBERS]),
    Wide(Box<[u64]>),
    /// A job has dropped the column since the store was opened.
    Dropped,
}

impl Numbers {
    pub(super) fn new(numbers: Option<&[u64]>) -> Numbers {
        let Some(numbers) = numbers else { return Numbers::Dropped };
        if numbers.iter().fold(0, |bits, number| bits | number) > u16::MAX.into() {
            return Numbers::Wide(numbers.into());
        }
        let mut narrow = [0; PAGE_NUMBERS];
        narrow.iter_mut().zip(numbers).for_each(|(narrow, &number)| *narrow = number as u16);
        Numbers::Narrow(narrow)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        if let Numbers::Wide(numbers) = self { size_of_val(&**numbers) } else { 0 }
    }

    #[inline]
    pub(super) fn get(&self, place: usize) -> Option<u64> {
        match self {
            Numbers::Narrow(numbers) => Some(numbers[place].into()),
            Numbers::Wide(numbers) => Some(numbers[place]),
            Numbers::Dropped => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_number_loses_a_bit() {
        for number in [0xffff, 0x1_0000, u64::MAX] {
            assert_eq!(Numbers::new(Some(&[7, number])).get(1), Some(number));
        }
    }
}
