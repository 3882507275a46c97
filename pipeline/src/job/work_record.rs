//! The records in a work folder. They hold live structs, and so need no frozen ones: a record of
//! another version counts as absent, and the work that it stands for is done again.

use std::path::Path;

use plytree_storage::Result;
use plytree_storage::files::{self, Durability, Frame};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raise it with any change to a plan, a run or a receipt.
pub(crate) const VERSION: u32 = 5;

pub(crate) fn seal(record: &impl Serialize) -> Vec<u8> {
    files::seal(VERSION, record)
}

/// The inverse of [`seal`]. `path` is where the bytes came from.
pub(crate) fn unseal<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    decode(&Frame::open(bytes, path)?)
}

/// Replaces the file at `path`. It is not synced, since whoever reads it can make it again.
pub(crate) fn write(path: &Path, record: &impl Serialize) -> Result<()> {
    files::replace(path, &seal(record), Durability::Rebuildable)
}

/// What [`write()`] left at `path`, if it is there and sound.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    decode(&Frame::read(path).ok()??).ok()
}

fn decode<T: DeserializeOwned>(frame: &Frame) -> Result<T> {
    if frame.version == VERSION {
        frame.decode()
    } else {
        Err(frame.damaged("another release wrote it"))
    }
}
