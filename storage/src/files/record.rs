//! Small records that notice their own damage, and say which version of their kind they are.
//!
//! A record is sealed in a frame: the magic, the version, the body in bincode, and a checksum of
//! all three. Every version keeps this frame, so damage is never taken for a newer format. Each
//! kind of record counts its own versions, and its reader picks the struct to decode into.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use bincode::Options;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, IoContext, Result, is_absent};

const MAGIC: &[u8; 8] = b"plytree\0";
/// No record comes near this, so a longer file is not read.
const MAX_RECORD_BYTES: u64 = 1 << 30;

/// The bytes of `body` in a frame of `version`.
pub fn seal(version: u32, body: &impl Serialize) -> Vec<u8> {
    let mut bytes = [MAGIC.as_slice(), &version.to_le_bytes()].concat();
    bincode::options().serialize_into(&mut bytes, body).expect("records are plain data");
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// A record whose checksum holds, and whose body is not yet decoded.
#[derive(Debug)]
pub struct Frame {
    /// Tells which struct the body is.
    pub version: u32,
    body: Vec<u8>,
    path: PathBuf,
}

impl Frame {
    /// Checks what [`seal`] made. `path` is where the bytes came from.
    pub fn open(bytes: &[u8], path: &Path) -> Result<Frame> {
        let damaged = |cause: &str| Error::damaged(path, cause);
        let (rest, checksum) =
            bytes.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
        if xxh3_64(rest) != u64::from_le_bytes(*checksum) {
            return Err(damaged("its checksum does not match"));
        }
        let rest = rest.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, body) = rest.ok_or_else(|| damaged("it is not a plytree file"))?;
        Ok(Frame { version: u32::from_le_bytes(*version), body: body.into(), path: path.into() })
    }

    /// The record in the file at `path`, if the file exists.
    pub fn read(path: &Path) -> Result<Option<Frame>> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(MAX_RECORD_BYTES).read_to_end(&mut bytes));
        match read {
            Err(error) if is_absent(&error) => Ok(None),
            read => read.context("read", path).and_then(|_| Frame::open(&bytes, path).map(Some)),
        }
    }

    /// The body, as the struct of its version.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        let decoded = bincode::options().with_limit(self.body.len() as u64).deserialize(&self.body);
        decoded.map_err(|cause| self.damaged(cause))
    }

    /// The error for a version that this release does not know.
    pub fn too_new(&self) -> Error {
        Error::Newer { path: self.path.clone(), version: self.version }
    }

    /// The error for a body that relies on a `feature` that this release does not know.
    pub(crate) fn needs(&self, feature: &str) -> Error {
        Error::Needs { path: self.path.clone(), feature: feature.into() }
    }

    /// The error for a body that makes no sense.
    pub fn damaged(&self, cause: impl ToString) -> Error {
        Error::damaged(&self.path, cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(bytes: &[u8]) -> Result<(String, u64)> {
        Frame::open(bytes, Path::new("record"))?.decode()
    }

    #[test]
    fn every_flip_and_cut_is_damage() {
        let bytes = seal(1, &("russian", 7u64));
        assert_eq!(open(&bytes).unwrap(), ("russian".into(), 7));
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 4;
            assert!(matches!(open(&flipped), Err(Error::Damaged { .. })));
            assert!(matches!(open(&bytes[..at]), Err(Error::Damaged { .. })));
        }
    }
}
