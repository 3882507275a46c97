//! Pages of a column: numbers that have no order, as varints in one zstd frame.

use super::frames::{Deflater, Inflater};
use super::{Malformed, varint};

/// What a column holds for a node. Zero stands for no value, and small numbers take less room.
pub type Number = u128;

/// The numbers in a page. Only a column's last page has fewer.
pub(crate) const PAGE_NUMBERS: usize = 1024;
const MAX_STREAM_BYTES: usize = PAGE_NUMBERS * Number::BITS.div_ceil(7) as usize;

#[derive(Default)]
pub(crate) struct Encoder {
    deflater: Deflater,
    stream: Vec<u8>,
    page: Vec<u8>,
}

impl Encoder {
    /// The page of `numbers`.
    pub(crate) fn write(&mut self, numbers: &[Number]) -> &[u8] {
        self.stream.clear();
        numbers.iter().for_each(|&number| varint::write_wide(number, &mut self.stream));
        self.page.clear();
        self.deflater.append(&self.stream, &mut self.page);
        &self.page
    }
}

#[derive(Default)]
pub(crate) struct Decoder(Inflater);

impl Decoder {
    /// Replaces `numbers` with the first `count` of `page`. It has more if the tree was trimmed.
    pub(crate) fn read(
        &mut self,
        page: &[u8],
        count: usize,
        numbers: &mut Vec<Number>,
    ) -> Result<(), Malformed> {
        let mut stream = self.0.inflate(page, MAX_STREAM_BYTES)?;
        numbers.resize(count, 0);
        for number in numbers {
            *number = match *stream {
                [low @ ..0x80, ref rest @ ..] => {
                    stream = rest;
                    low.into()
                }
                [low, high @ ..0x80, ref rest @ ..] => {
                    stream = rest;
                    (u32::from(high) << 7 | u32::from(low & 0x7f)).into()
                }
                _ => varint::read_wide(&mut stream)?,
            };
        }
        Ok(())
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
            numbers in vec(prop_oneof![Just(Number::MAX), 0..4u128, 0..40_000u128, any::<u128>()], 1..=PAGE_NUMBERS),
        ) {
            let page = Encoder::default().write(&numbers).to_vec();
            let mut decoded = Vec::new();
            let mut decoder = Decoder::default();
            prop_assert_eq!(decoder.read(&page, numbers.len() + 1, &mut decoded), Err(Malformed));
            decoder.read(&page, numbers.len(), &mut decoded).unwrap();
            prop_assert_eq!(decoded, numbers);
        }
    }
}
