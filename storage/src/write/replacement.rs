//! Replacing a whole tree with another in the same folder, so that a reader, or a job after a crash,
//! finds the one or the other.
//!
//! 1. The new tree is made in the folder `plytree.draft`, which no reader looks at.
//! 2. That is renamed to `plytree.next`. While such a folder is there, it is the tree.
//! 3. Its files are linked or copied over the old ones, which any writer can do again.
//! 4. It gets its first name back, and is removed.

use std::fs;
use std::path::Path;

use super::Writer;
use crate::files::{self, Folder, IoContext, Result};

impl Writer {
    /// An empty folder, in which to make the tree that will replace this one.
    pub fn begin_replacement(&self) -> Result<Folder> {
        let draft = self.store.folder.replacement_draft();
        remove_folder(&draft).map(|()| Folder::new(draft))
    }

    /// Puts that tree in the place of this one. Its own writer must be closed.
    pub fn commit_replacement(mut self) -> Result<()> {
        self.store.db = None;
        let folder = &self.store.folder;
        rename(&folder.replacement_draft(), &folder.replacement())?;
        finish(folder)
    }
}

/// Steps 3 and 4, if they are due. The caller holds the lock.
pub(super) fn finish(folder: &Folder) -> Result<()> {
    let next = folder.replacement();
    if next.exists() {
        let in_place = |path: &Path| folder.path().join(path.strip_prefix(&next).unwrap_or(path));
        let db = in_place(&folder.db());
        let old_files = files::list(&db)?;
        old_files
            .iter()
            .filter(|file| super::mender::is_of_rocksdb(file))
            .try_for_each(|file| files::remove(file))?;
        let manifests = [folder.manifest(), folder.spare_manifest()];
        for file in files::list(&folder.db())?.iter().chain(&manifests) {
            let copy = in_place(file);
            files::link_or_copy(file, &copy)?;
            fs::File::open(&copy).and_then(|copy| copy.sync_all()).context("sync", &copy)?;
        }
        files::sync_parent(&db.join("CURRENT"))?;
        files::sync_parent(&db)?;
        rename(&next, &folder.replacement_draft())?;
    }
    remove_folder(&folder.replacement_draft())
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).context("rename a folder to", to)?;
    files::sync_parent(to)
}

fn remove_folder(path: &Path) -> Result<()> {
    if path.exists() { fs::remove_dir_all(path).context("remove", path) } else { Ok(()) }
}
