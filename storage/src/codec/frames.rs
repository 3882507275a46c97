//! zstd frames laid end to end, so that each stream of a page gets a Huffman table of its own.

use zstd::bulk::Decompressor;
use zstd::zstd_safe::{CCtx, CParameter, ParamSwitch, compress_bound, min_c_level};

use super::Malformed;

/// The level for streams with repeats. Level 3 saves 2%, and takes half as long again.
const ZSTD_LEVEL: i32 = 1;

/// Shorter matches save 2% of the highs of rows, and take a tenth longer.
const MIN_MATCH: u32 = 7;

/// Huffman coding spends a bit on a byte at the least. If it shrinks a stream by this factor, it is
/// near that floor, and the stream has runs or repeats that are worth seeking.
const REPETITIVE_FACTOR: usize = 5;

pub(crate) struct Deflater {
    zstd: CCtx<'static>,
    frame: Vec<u8>,
}

impl Default for Deflater {
    fn default() -> Deflater {
        let mut zstd = CCtx::create();
        // Without `LiteralCompressionMode`, zstd's quickest levels store their literals raw.
        for parameter in [
            CParameter::LiteralCompressionMode(ParamSwitch::Enable),
            CParameter::MinMatch(MIN_MATCH),
        ] {
            zstd.set_parameter(parameter).expect("zstd has this setting");
        }
        Deflater { zstd, frame: Vec::new() }
    }
}

impl Deflater {
    /// Appends `stream` to `page`, as one frame.
    pub(crate) fn append(&mut self, stream: &[u8], page: &mut Vec<u8>) {
        self.compress(stream, ZSTD_LEVEL);
        page.extend_from_slice(&self.frame);
    }

    /// The same for a stream in which repeats are seldom worth seeking. A frame without them takes
    /// two fifths of the time to make, and two thirds to inflate.
    pub(crate) fn append_literals(&mut self, stream: &[u8], page: &mut Vec<u8>) {
        // At its least level, zstd's first stride is longer than a page, so it finds no match.
        self.compress(stream, min_c_level());
        if self.frame.len() * REPETITIVE_FACTOR < stream.len() {
            self.compress(stream, ZSTD_LEVEL);
        }
        page.extend_from_slice(&self.frame);
    }

    fn compress(&mut self, stream: &[u8], level: i32) {
        self.zstd.set_parameter(CParameter::CompressionLevel(level)).expect("zstd has this level");
        self.frame.clear();
        self.frame.reserve(compress_bound(stream.len()));
        self.zstd.compress2(&mut self.frame, stream).expect("the frame has room");
    }
}

/// Many readers never need one, so it makes its zstd context on first use.
#[derive(Default)]
pub(crate) struct Inflater {
    zstd: Option<Decompressor<'static>>,
    streams: Vec<u8>,
}

impl Inflater {
    /// The streams of `page`, end to end. They have at most `max_bytes` in all.
    pub(crate) fn inflate(&mut self, page: &[u8], max_bytes: usize) -> Result<&[u8], Malformed> {
        self.streams.clear();
        self.streams.reserve(max_bytes);
        let zstd = self.zstd.get_or_insert_default();
        zstd.decompress_to_buffer(page, &mut self.streams).map_err(|_| Malformed)?;
        Ok(&self.streams)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size of the frame of literals for `stream`, which must inflate to that.
    fn frame_bytes(stream: &[u8]) -> usize {
        let mut page = Vec::new();
        Deflater::default().append_literals(stream, &mut page);
        assert_eq!(Inflater::default().inflate(&page, stream.len()), Ok(stream));
        page.len()
    }

    #[test]
    fn literals_get_huffman_codes_and_no_search_for_repeats() {
        let sixteen_values = Vec::from_iter((0..16).cycle().take(6000));
        assert!((3000..3100).contains(&frame_bytes(&sixteen_values)));
    }

    #[test]
    fn a_repetitive_stream_takes_less_than_a_bit_a_byte() {
        assert!(frame_bytes(&[[0; 3000], [1; 3000]].concat()) < 50);
    }
}
