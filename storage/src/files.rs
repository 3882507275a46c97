//! Files that are whole or absent, and small records that notice their own damage.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bincode::Options;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, IoContext, Result};

/// The version of every file that this release writes.
const FORMAT_VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"plytree\0";
/// No record comes near this, so a longer file is not read.
const MAX_RECORD_BYTES: u64 = 1 << 30;

/// A number that no other process or machine will pick.
pub fn unique_number() -> u64 {
    RandomState::new().hash_one((std::process::id(), std::time::SystemTime::now()))
}

/// A file on its way to a name. Unless it gets there, it is removed.
#[derive(Debug)]
pub struct Draft(Option<PathBuf>);

impl Draft {
    /// Picks a name beside `path` that no other attempt at the same file will use.
    pub fn beside(path: &Path) -> Draft {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{:016x}.tmp", unique_number()));
        Draft(Some(name.into()))
    }

    /// Whether `name` is one that [`Draft::beside`] picks for `target`.
    pub(crate) fn is_for(target: &Path, name: &Path) -> bool {
        let number = name.file_stem().map(Path::new).and_then(Path::extension);
        name.extension().is_some_and(|last| last == "tmp")
            && number.is_some_and(|number| number.len() == 16)
            && name.with_extension("").with_extension("") == target
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        self.0.as_deref().expect("a draft has a path until it is published")
    }

    /// Creates the file.
    pub fn create(&self) -> Result<File> {
        File::create_new(self.path()).context("create", self.path())
    }

    /// Renames the file to `path`, in one step.
    pub fn publish(mut self, path: &Path) -> Result<()> {
        fs::rename(self.path(), path).context("rename a file to", path)?;
        self.0 = None;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            // If this fails, the next job's clean-up removes it.
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether a file must outlast a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// It must: the file is synced before the rename, and its folder after.
    Synced,
    /// It need not, since whoever reads it checks it and can make it again.
    Rebuildable,
}

/// Replaces the file at `path` with `record`.
pub fn write_record(path: &Path, record: &impl Serialize, durability: Durability) -> Result<()> {
    let draft = Draft::beside(path);
    let mut file = draft.create()?;
    file.write_all(&seal(record)).context("write", path)?;
    if durability == Durability::Rebuildable {
        return draft.publish(path);
    }
    file.sync_all().context("sync", path)?;
    draft.publish(path)?;
    sync_parent(path)
}

/// Reads what [`write_record`] wrote, if the file exists.
pub fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_RECORD_BYTES).read_to_end(&mut bytes)) {
        Err(error) if is_absent(&error) => Ok(None),
        read => read.context("read", path).and_then(|_| unseal(&bytes, path).map(Some)),
    }
}

/// The paths in a folder. One that does not exist has none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
    {
        Err(error) if is_absent(&error) => Ok(Vec::new()),
        listed => listed.context("list", folder),
    }
}

/// Removes a file, if it exists.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if is_absent(&error) => Ok(()),
        removed => removed.context("remove", path),
    }
}

/// The bytes in those of `paths` that still exist.
pub fn total_size(paths: &[PathBuf]) -> u64 {
    paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
}

/// Makes the name of `path` outlast a power cut.
pub(crate) fn sync_parent(path: &Path) -> Result<()> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let parent = parent.unwrap_or(Path::new("."));
    File::open(parent).and_then(|folder| folder.sync_all()).context("sync", parent)
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The magic, the format version, the record in bincode, and a checksum of all three. Every
/// version keeps this frame, so damage is never taken for a newer format.
pub fn seal(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes()].concat();
    bincode::options().serialize_into(&mut bytes, record).expect("records are plain data");
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// The inverse of [`seal`]. `path` is where the bytes came from.
pub fn unseal<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    let damaged = |cause: &str| Error::damaged(path, cause);
    let (body, checksum) = bytes.split_last_chunk().ok_or_else(|| damaged("it is cut short"))?;
    let body = Some(body).filter(|body| xxh3_64(body) == u64::from_le_bytes(*checksum));
    let body = body.ok_or_else(|| damaged("its checksum does not match"))?;
    let body = body.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let (version, record) = body.ok_or_else(|| damaged("it is not a plytree file"))?;
    match u32::from_le_bytes(*version) {
        version if version > FORMAT_VERSION => Err(Error::Newer { path: path.into(), version }),
        _ => bincode::options()
            .with_limit(record.len() as u64)
            .deserialize(record)
            .map_err(|cause| Error::damaged(path, cause)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(bytes: &[u8]) -> Result<(String, u64)> {
        unseal(bytes, Path::new("record"))
    }

    #[test]
    fn every_flip_and_cut_is_damage() {
        let bytes = seal(&("russian", 7u64));
        assert_eq!(open(&bytes).unwrap(), ("russian".into(), 7));
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 4;
            assert!(matches!(open(&flipped), Err(Error::Damaged { .. })));
            assert!(matches!(open(&bytes[..at]), Err(Error::Damaged { .. })));
        }
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let mut bytes = b"plytree\0\x09\0\0\0anything".to_vec();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        assert!(matches!(open(&bytes), Err(Error::Newer { version: 9, .. })));
    }

    #[test]
    fn a_draft_is_told_from_a_users_file() {
        let target = Path::new("tree/plytree.manifest");
        assert!(Draft::is_for(target, Draft::beside(target).path()));
        assert!(!Draft::is_for(target, Path::new("tree/plytree.manifest.old.tmp")));
        assert!(!Draft::is_for(target, target));
    }
}
