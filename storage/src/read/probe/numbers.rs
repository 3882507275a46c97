//! A page of a column, as an array.

use crate::codec::numbers::{Number, PAGE_NUMBERS};

#[expect(clippy::large_enum_variant, reason = "the usual case is read without following a pointer")]
pub(super) enum Numbers {
    Narrow([u16; PAGE_NUMBERS]),
    Wide(Box<[Number]>),
}

impl Numbers {
    pub(super) fn new(numbers: &[Number]) -> Numbers {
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
    pub(super) fn get(&self, place: usize) -> Number {
        match self {
            Numbers::Narrow(numbers) => numbers[place].into(),
            Numbers::Wide(numbers) => numbers[place],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_number_loses_a_bit() {
        for number in [0xffff, 0x1_0000, Number::MAX] {
            assert_eq!(Numbers::new(&[7, number]).get(1), number);
        }
    }
}
