//! Turns a file's bytes into text, whichever encoding and line ends it was saved with.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1251, WINDOWS_1252};

use crate::rules::{Error, Result};

const MIB: u64 = 1 << 20;

/// The limit for a file of positions, games or puzzles, which is held in memory whole.
pub const MAX_FILE_BYTES: u64 = 256 * MIB;

/// Reads a file of at most `max_bytes`, or standard input if `path` is `-`. Every line of the
/// result ends in `\n`, whatever it ended in before.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<String> {
    let bytes = read_bytes(path, max_bytes)
        .map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))?;
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != UTF_8 => encoding.decode(&bytes).0.into_owned(),
        // Collections are pasted together from many files, so each line is decoded by itself.
        _ => bytes.split_inclusive(|byte| b"\r\n".contains(byte)).map(decode_line).collect(),
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn read_bytes(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("it is larger than {:.2} MiB", max_bytes as f64 / MIB as f64));
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        if file.metadata()?.len() > max_bytes {
            return Err(too_large());
        }
        Box::new(file)
    };
    // A pipe or a device has no length, so one byte more is read to tell whether it is too long.
    let mut bytes = Vec::new();
    source.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// Decodes a line as UTF-8 if it can, and otherwise as Windows-1251, in which moves may be written
/// in Cyrillic. The exception is a tag with accents inside Latin words, which is Windows-1252.
fn decode_line(line: &[u8]) -> Cow<'_, str> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    str::from_utf8(line).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut words = line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        let is_accented = |word: &[u8]| {
            let latin = word.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
            latin >= 2 && !word.is_ascii() && !word.iter().any(u8::is_ascii_digit)
        };
        let is_tag = line.trim_ascii_start().starts_with(b"[");
        let encoding = if is_tag && words.any(is_accented) { WINDOWS_1252 } else { WINDOWS_1251 };
        encoding.decode_without_bom_handling(line).0
    })
}
