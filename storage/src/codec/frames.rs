//! zstd frames laid end to end, so that each stream of a page gets a Huffman table of its own.

use zstd::bulk::Decompressor;
use zstd::zstd_safe::{CCtx, CParameter, compress_bound};

use super::Malformed;

/// The lowest level that codes literals with Huffman. Level 3 saves 2%, and takes half as long again.
const ZSTD_LEVEL: i32 = 1;

/// Shorter matches save 3%, and take a fifth as long again.
const MIN_MATCH: u32 = 7;

/// With the smallest table zstd finds few matches, and so soon takes long strides.
const DEFAULT_HASH_LOG: u32 = 0;
const LEAST_HASH_LOG: u32 = 6;

pub(crate) struct Deflater {
    zstd: CCtx<'static>,
    frame: Vec<u8>,
}

impl Default for Deflater {
    fn default() -> Deflater {
        let mut zstd = CCtx::create();
        for parameter in [CParameter::CompressionLevel(ZSTD_LEVEL), CParameter::MinMatch(MIN_MATCH)]
        {
            zstd.set_parameter(parameter).expect("zstd has this setting");
        }
        Deflater { zstd, frame: Vec::new() }
    }
}

impl Deflater {
    /// Appends `stream` to `page`, as one frame.
    pub(crate) fn append(&mut self, stream: &[u8], page: &mut Vec<u8>) {
        self.compress(stream, DEFAULT_HASH_LOG, page);
    }

    /// The same for a stream in which repeats are hardly worth seeking.
    pub(crate) fn append_literals(&mut self, stream: &[u8], page: &mut Vec<u8>) {
        self.compress(stream, LEAST_HASH_LOG, page);
    }

    fn compress(&mut self, stream: &[u8], hash_log: u32, page: &mut Vec<u8>) {
        self.zstd.set_parameter(CParameter::HashLog(hash_log)).expect("zstd has this setting");
        self.frame.clear();
        self.frame.reserve(compress_bound(stream.len()));
        self.zstd.compress2(&mut self.frame, stream).expect("the frame has room");
        page.extend_from_slice(&self.frame);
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
