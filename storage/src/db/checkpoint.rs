//! RocksDB's MANIFEST, which is its log of the files that it has, and CURRENT, which names that log.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::{self, Error, IoContext, Result};

/// A point in the log.
///
/// If an ingest is logged and the sync then fails, RocksDB deletes the new files but keeps the
/// entry, and refuses to write to the database ever again. Going back to before the entry mends that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Checkpoint {
    pub(crate) log_number: u64,
    pub(crate) log_bytes: u64,
}

impl Checkpoint {
    /// The end of the log of the database at `db`.
    pub(crate) fn now(db: &Path) -> Result<Checkpoint> {
        let current = db.join("CURRENT");
        let name = fs::read_to_string(&current).context("read", &current)?;
        let number =
            name.strip_prefix("MANIFEST-").and_then(|rest| rest.strip_suffix('\n')?.parse().ok());
        let log_number = number.ok_or_else(|| Error::damaged(&current, "it names no MANIFEST"))?;
        let log = Checkpoint { log_number, log_bytes: 0 }.log(db);
        Ok(Checkpoint { log_number, log_bytes: log.metadata().context("read", &log)?.len() })
    }

    /// Forgets what was logged since. No writer has the database open.
    pub(crate) fn go_back(&self, db: &Path) -> Result<()> {
        let now = Checkpoint::now(db)?;
        if now.log_number != self.log_number || now.log_bytes <= self.log_bytes {
            return Ok(());
        }
        let log = self.log(db);
        let file = fs::File::options().write(true).open(&log).context("open", &log)?;
        file.set_len(self.log_bytes).and_then(|()| file.sync_all()).context("cut back", &log)
    }

    fn log(&self, db: &Path) -> PathBuf {
        db.join(format!("MANIFEST-{:06}", self.log_number))
    }
}

/// The file to blame when the database at `db` does not open, or lists too few tables.
pub(crate) fn suspect(db: &Path) -> PathBuf {
    let current = db.join("CURRENT");
    let is_log = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"MANIFEST-"))
    };
    match Checkpoint::now(db) {
        Ok(end) => end.log(db),
        // It names a log that is not there. If another is, the name is what is wrong.
        Err(Error::Io { path, .. }) if !files::list(db).is_ok_and(|all| all.iter().any(is_log)) => {
            path
        }
        Err(_) => current,
    }
}
