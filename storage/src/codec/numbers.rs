//! Pages of a column: numbers that have no order, as varints in one zstd frame.

use super::frames::{Deflater, Inflater};
use super::{Malformed, varint};

/// The numbers in a page. Only a column's last page has fewer.
pub(crate) const PAGE_NUMBERS: usize = 1024;

#[derive(Default)]
pub(crate) struct Encoder {
    deflater: Deflater,
    stream: Vec<u8>,
    page: Vec<u8>,
}

impl Encoder {
    /// The page of `numbers`.
    pub(crate) fn write(&mut self, numbers: &[u64]) -> &[u8] {
        self.stream.clear();
        numbers.iter().for_each(|&number| varint::write(number, &mut self.stream));
        self.page.clear();
        self.deflater.append(&self.stream, &mut self.page);
        &self.page
    }
}

#[derive(Default)]
pub(crate) struct Decoder(Inflater);

impl Decoder {
    /// Replaces `numbers` with the `count` numbers of `page`.
    pub(crate) fn read(
        &mut self,
        page: &[u8],
        count: usize,
        numbers: &mut Vec<u64>,
    ) -> Result<(), Malformed> {
        numbers.resize(count, 0);
        varint::read_all(self.0.inflate(page, count * varint::MAX_BYTES)?, numbers)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn numbers_round_trip(
            numbers in vec(prop_oneof![Just(u64::MAX), 0..4u64, any::<u64>()], 1..=PAGE_NUMBERS),
        ) {
            let mut decoded = Vec::new();
            Decoder::default().read(Encoder::default().write(&numbers), numbers.len(), &mut decoded).unwrap();
            prop_assert_eq!(decoded, numbers);
        }
    }
}
