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

    /// Whether `path`, which need not exist, lies in a folder that belongs to some tree's own files.
    pub fn is_reserved(path: &Path) -> bool {
        let Ok(path) = std::path::absolute(path) else { return false };
        let real = |existing: &Path| {
            Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?))
        };
        let path = path.ancestors().find_map(real).unwrap_or(path.clone());
        let is_owned = |inner: &Path| {
            let tree = Folder::new(inner.parent().unwrap_or(inner));
            [tree.db(), tree.set_aside(), tree.replacement()].iter().any(|owned| owned == inner)
                && tree.manifest().exists()
        };
        path.ancestors().any(is_owned)
    }

    /// Whether a job holds the tree now.
    pub fn is_being_written(&self) -> bool {
        Lock::is_held(self)
    }

    /// Where a tree is made that will replace this one.
    pub(crate) fn replacement_draft(&self) -> PathBuf {
        self.0.join("plytree.draft")
    }

    /// Where it lies once it is whole, until its files have taken the place of the old ones.
    pub(crate) fn replacement(&self) -> PathBuf {
        self.0.join("plytree.next")
    }

    /// The folder that has the manifest and the database.
    fn home(&self) -> PathBuf {
        Some(self.replacement()).filter(|next| next.exists()).unwrap_or_else(|| self.0.clone())
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.home().join("plytree.manifest")
    }

    pub(crate) fn spare_manifest(&self) -> PathBuf {
        self.home().join("plytree.spare")
    }

    /// Where damaged files lie while a repair is unfinished.
    pub(crate) fn set_aside(&self) -> PathBuf {
        self.0.join("plytree.damaged")
    }

    pub(crate) fn db(&self) -> PathBuf {
        self.home().join("plytree.db")
    }

    pub(crate) fn lock(&self) -> PathBuf {
        self.0.join("plytree.lock")
    }
}
