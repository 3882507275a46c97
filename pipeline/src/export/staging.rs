//! An export writes into a hidden folder, and its files get their names only when all are whole, so
//! a failure leaves the output folder as it was.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use plytree_storage::{self as storage, IoContext, files};

use crate::job::{Error, Result};

/// Hidden, so that tools pass over what a killed export leaves. The next one removes it.
const FOLDER: &str = ".plytree-export";

pub(super) struct Staging {
    out: PathBuf,
    /// `out`, locked to keep other exports away.
    folder: File,
}

impl Staging {
    pub(super) fn new(out: &Path) -> Result<Staging> {
        let folder =
            fs::create_dir_all(out).and_then(|()| File::open(out)).context("create", out)?;
        // A file system with no locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = folder.try_lock() {
            return Err(storage::Error::Busy(out.into()).into());
        }
        let staging = Staging { out: out.into(), folder };
        let hidden = out.join(FOLDER);
        staging.clear();
        fs::create_dir(&hidden).context("create", &hidden)?;
        Ok(staging)
    }

    /// Where the file for the name at `place` is written.
    pub(super) fn path(&self, place: usize) -> PathBuf {
        self.out.join(FOLDER).join(format!("{place}.unfinished"))
    }

    pub(super) fn publish(self, names: &[String], replace: bool) -> Result<Vec<PathBuf>> {
        check_names(&self.out, names, replace)?;
        let paths = Vec::from_iter(names.iter().map(|name| self.out.join(name)));
        // Every old file is moved away first, so that a crash cannot leave a mix of two exports.
        for (place, path) in paths.iter().enumerate().filter(|(_, path)| exists(path)) {
            fs::rename(path, self.path(place).with_extension("old")).context("replace", path)?;
        }
        for (place, path) in paths.iter().enumerate() {
            let staged = self.path(place);
            File::open(&staged).and_then(|file| file.sync_all()).context("sync", &staged)?;
            fs::rename(staged, path).context("rename a file to", path)?;
        }
        self.folder.sync_all().context("sync", &self.out)?;
        Ok(paths)
    }

    fn clear(&self) {
        let _ = fs::remove_dir_all(self.out.join(FOLDER));
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Refuses names that are taken, unless by an export that may be replaced.
pub(super) fn check_names(out: &Path, names: &[String], replace: bool) -> Result<()> {
    for path in names.iter().map(|name| out.join(name)).filter(|path| exists(path)) {
        if !replace {
            return Err(Error::Input(format!(
                "{} exists; choose another folder, or add `force` to replace it",
                path.display()
            )));
        }
        let is_part = |file: &PathBuf| {
            let number = file.file_stem().and_then(|stem| stem.to_str()?.strip_prefix("part-"));
            number.is_some_and(|number| number.parse::<u64>().is_ok())
                && file.extension() == path.extension()
                && file.is_file()
        };
        if let Some(stranger) = files::list(&path)?.into_iter().find(|file| !is_part(file)) {
            return Err(Error::Input(format!(
                "{} is no part of an export; move it, or choose another folder",
                stranger.display()
            )));
        }
    }
    Ok(())
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
