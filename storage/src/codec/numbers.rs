//! Pages of a column: numbers that have no order, as varints in one zstd frame.

use zstd::bulk::Decompressor;
use zstd::zstd_safe::{CCtx, compress_bound};

use super::{Malformed, varint};

/// The numbers in a page. Only a column's last page has fewer.
pub(crate) const PAGE_NUMBERS: usize = 1024;
const ZSTD_LEVEL: i32 = 1;

#[derive(Default)]
pub(crate) struct Encoder {
    zstd: CCtx<'static>,
    raw: Vec<u8>,
    frame: Vec<u8>,
}

impl Encoder {
    /// The page of `numbers`.
    pub(crate) fn write(&mut self, numbers: &[u64]) -> &[u8] {
        self.raw.clear();
        numbers.iter().for_each(|&number| varint::write(number, &mut self.raw));
        self.frame.clear();
        self.frame.reserve(compress_bound(self.raw.len()));
        self.zstd.compress(&mut self.frame, &self.raw, ZSTD_LEVEL).expect("the frame has room");
        &self.frame
    }
}

/// Most readers never meet a column, so it makes its zstd context on first use.
#[derive(Default)]
pub(crate) struct Decoder {
    zstd: Option<Decompressor<'static>>,
    raw: Vec<u8>,
}

impl Decoder {
    /// Replaces `numbers` with the `count` numbers of `page`.
    pub(crate) fn read(
        &mut self,
        page: &[u8],
        count: usize,
        numbers: &mut Vec<u64>,
    ) -> Result<(), Malformed> {
        self.raw.clear();
        self.raw.reserve(count * varint::MAX_BYTES);
        let zstd = self.zstd.get_or_insert_default();
        zstd.decompress_to_buffer(page, &mut self.raw).map_err(|_| Malformed)?;
        numbers.resize(count, 0);
        let mut raw = &self.raw[..];
        for number in numbers {
            *number = varint::read(&mut raw)?;
        }
        if raw.is_empty() { Ok(()) } else { Err(Malformed) }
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
