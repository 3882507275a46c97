//! Text files as people save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::failure::{Failure, Result};
use crate::units::Size;

/// Reads a file of at most `limit` bytes: UTF-8, or what its byte-order mark says. Lines end in
/// `\n` whatever they ended in.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let refuse = |cause| Failure::input(format!("cannot read {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refuse(error.to_string()))? as u64 > limit {
        return Err(refuse(format!("it is larger than {}", Size(limit))));
    }
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let (text, _) = encoding.decode_without_bom_handling(&bytes[mark..]);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
