//! Text files as people save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1251, WINDOWS_1252};

use crate::failure::{Failure, Result};
use crate::units::Size;

/// Reads a file of at most `limit` bytes, or standard input for `-`. Lines end in `\n` whatever
/// they ended in.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let bytes = read_bytes(path, limit)
        .map_err(|cause| Failure::input(format!("cannot read {}: {cause}", path.display())))?;
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != UTF_8 => encoding.decode(&bytes).0.into_owned(),
        // Collections are pasted together from many files, so each line is judged by itself.
        _ => bytes.split_inclusive(|byte| b"\r\n".contains(byte)).map(decode_line).collect(),
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The items of a list, each with its line's number. Blank lines and comments are passed over.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    // A spreadsheet quotes a cell that has a comma.
    lines
        .filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
        .map(|(number, line)| (number, line.trim_matches('"')))
}

fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (mut bytes, mut size) = (Vec::new(), 0);
    if path == Path::new("-") {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        size = file.metadata()?.len();
        if size <= limit {
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it is larger than {}", Size(limit))));
    }
    Ok(bytes)
}

/// UTF-8, or else Windows-1251, unless accents inside Latin words show a tag to be Latin-1. Other
/// lines may hold moves, in which only Cyrillic letters mean anything.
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
