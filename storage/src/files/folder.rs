use std::path::{Path, PathBuf};

use super::Lock;

/// The names in a tree's folder. Any other file there is the user's, and is left alone.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The tree at `path`, which need not exist.
    pub fn new(path: impl Into<PathBuf>) -> Folder {
        Folder(path.into())
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where the files of an unfinished level lie.
    pub fn work(&self) -> PathBuf {
        self.0.join("plytree.work")
    }

    /// Whether a job holds the tree now.
    pub fn is_being_written(&self) -> bool {
        Lock::is_held(self)
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.0.join("plytree.manifest")
    }

    pub(crate) fn db(&self) -> PathBuf {
        self.0.join("plytree.db")
    }

    pub(crate) fn lock(&self) -> PathBuf {
        self.0.join("plytree.lock")
    }
}
