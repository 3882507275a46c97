//! Turns a file's bytes into text a piece at a time, however it was compressed and encoded.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::rules::{Error, Result, quoted};

const CHUNK_BYTES: u64 = 128 << 10;
/// The detector takes a country as a hint. Without this one it needs several words of Russian to
/// tell Windows-1251, and a game has only two names.
const LIKELY_COUNTRY: &[u8] = b"ru";

/// A character encoding. It is parsed from a label of the web's, such as `utf-8` or `windows-1251`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Encoding> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Encoding).ok_or_else(|| {
            Error::Input(format!(
                "{} is no encoding; try utf-8, windows-1251 or latin1",
                quoted(label)
            ))
        })
    }
}

/// How a file is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Its encoding, unless it has a byte-order mark. By default that is detected.
    pub encoding: Option<Encoding>,
    /// Kept up to date as it is read, for another thread to show.
    pub progress: Arc<Progress>,
}

/// How much of a file has been read, in its bytes on disk.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    /// The bytes so far.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The file's size, unless it is a pipe.
    pub fn total(&self) -> Option<u64> {
        Some(self.total.load(Relaxed)).filter(|&bytes| bytes > 0)
    }
}

/// The whole text of a small file, which is refused past `max_bytes`. Its lines end in `\n`.
pub fn read_file(path: &Path, max_bytes: usize, options: &ReadOptions) -> Result<String> {
    let read = || {
        let mut decoder = Decoder::open(path, options)?;
        let mut text = String::new();
        let mut has_more = true;
        while has_more {
            has_more = decoder.append_to(&mut text)?;
            if text.len() > max_bytes {
                let mib = max_bytes as f64 / f64::from(1 << 20);
                return Err(io::Error::other(format!("it is larger than {mib:.2} MiB")));
            }
        }
        Ok(text)
    };
    read().map_err(|cause| cannot_read(path.display(), cause))
}

pub(super) fn cannot_read(name: impl fmt::Display, cause: impl fmt::Display) -> Error {
    Error::Input(format!("cannot read {name}: {cause}"))
}

pub(super) struct Decoder<'a> {
    bytes: Box<dyn Read + Send + 'a>,
    /// There is none while all has been ASCII, which tells nothing of the encoding.
    decoder: Option<encoding_rs::Decoder>,
    chunk: Vec<u8>,
    ended_in_return: bool,
}

impl<'a> Decoder<'a> {
    /// Opens a file, or standard input if `path` is `-`.
    pub(super) fn open(path: &Path, options: &ReadOptions) -> io::Result<Decoder<'a>> {
        let progress = Arc::clone(&options.progress);
        progress.done.store(0, Relaxed);
        let source: Box<dyn Read + Send> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            progress.total.store(file.metadata()?.len(), Relaxed);
            Box::new(file)
        };
        Ok(Decoder::new(decompressed(Counted { source, progress })?, options.encoding))
    }

    pub(super) fn of_text(text: &'a str) -> Decoder<'a> {
        Decoder::new(Box::new(text.as_bytes()), Some(Encoding(encoding_rs::UTF_8)))
    }

    fn new(bytes: Box<dyn Read + Send + 'a>, encoding: Option<Encoding>) -> Decoder<'a> {
        let decoder = encoding.map(|encoding| encoding.0.new_decoder());
        Decoder { bytes, decoder, chunk: Vec::new(), ended_in_return: false }
    }

    /// Appends the next piece to `text`, with every line ending in `\n`, and returns whether there may
    /// be more. After an error `text` has all that came before it.
    pub(super) fn append_to(&mut self, text: &mut String) -> io::Result<bool> {
        self.chunk.clear();
        let mut read = self.read_chunk();
        if self.decoder.is_none() && !self.chunk.is_ascii() {
            // The first sign of an encoding may be the chunk's last byte.
            read = read.and_then(|has_more| if has_more { self.read_chunk() } else { Ok(false) });
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&self.chunk, matches!(read, Ok(false)));
            let encoding = detector.guess(Some(LIKELY_COUNTRY), Utf8Detection::Allow);
            self.decoder = Some(encoding.new_decoder());
        }
        let start = text.len();
        match &mut self.decoder {
            Some(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length(self.chunk.len()).unwrap_or_default());
                let _ = decoder.decode_to_string(&self.chunk, text, !matches!(read, Ok(true)));
            }
            None => text.push_str(&String::from_utf8_lossy(&self.chunk)),
        }
        self.unify_line_ends(text, start);
        read
    }

    fn read_chunk(&mut self) -> io::Result<bool> {
        Ok((&mut self.bytes).take(CHUNK_BYTES).read_to_end(&mut self.chunk)? as u64 == CHUNK_BYTES)
    }

    fn unify_line_ends(&mut self, text: &mut String, start: usize) {
        let piece = &text[start..];
        let after_return = piece.strip_prefix('\n').filter(|_| self.ended_in_return);
        self.ended_in_return = piece.ends_with('\r');
        if after_return.is_some() || piece.contains('\r') {
            let unified = after_return.unwrap_or(piece).replace("\r\n", "\n").replace('\r', "\n");
            text.truncate(start);
            text.push_str(&unified);
        }
    }
}

/// The content of `source`, whether that is plain, gzip or zstd.
fn decompressed(mut source: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut magic = Vec::new();
    (&mut source).take(4).read_to_end(&mut magic)?;
    let whole = io::Cursor::new(magic.clone()).chain(source);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        // pzstd begins with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        _ => Box::new(whole),
    })
}

struct Counted {
    source: Box<dyn Read + Send>,
    progress: Arc<Progress>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.progress.done.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
