//! A tree's folder, and files that are whole or absent. The rest of the crate stands on this.

mod error;
mod folder;
mod lock;
mod record;
mod scratch;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use error::{Error, IoContext, Result};
pub use folder::Folder;
pub(crate) use lock::Lock;
pub use record::{Frame, seal};
pub use scratch::ScratchFile;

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

/// Replaces the file at `path` with `bytes`, in one step.
pub fn replace(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let draft = Draft::beside(path);
    let mut file = draft.create()?;
    file.write_all(bytes).context("write", path)?;
    if durability == Durability::Rebuildable {
        close(file).context("write", path)?;
        return draft.publish(path);
    }
    file.sync_all().and_then(|()| close(file)).context("sync", path)?;
    draft.publish(path)?;
    sync_parent(path)
}

/// Closes a file that was written. On NFS a full disk or a quota may show only here, and dropping
/// the file would lose that error.
pub fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file)?)
}

/// Gives the file at `from` the second name `to`, or where there are no links, copies it.
pub(crate) fn link_or_copy(from: &Path, to: &Path) -> Result<()> {
    remove(to)?;
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)).context("copy", from)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_told_from_a_users_file() {
        let target = Path::new("tree/plytree.manifest");
        assert!(Draft::is_for(target, Draft::beside(target).path()));
        assert!(!Draft::is_for(target, Path::new("tree/plytree.manifest.old.tmp")));
        assert!(!Draft::is_for(target, target));
    }
}
