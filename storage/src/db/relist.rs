//! Makes RocksDB's MANIFEST and CURRENT again, from the tables alone.
//!
//! The tables are linked into a new database, which then takes the place of the old one. RocksDB's
//! own repair would put them all in its level 0, where they can be neither found quickly nor dropped.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Access, Db};
use crate::files::{self, Error, Folder, IoContext, Result};

const OLD_DB: &str = "old-db-";

/// The files in the database at `db` that are named like tables, whether it lists them or not.
pub(crate) fn table_files(db: &Path) -> Result<Vec<PathBuf>> {
    let is_table = |path: &PathBuf| {
        let number = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".sst"));
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    };
    Ok(files::list(db)?.into_iter().filter(is_table).collect())
}

/// Replaces the tree's database with one that lists each of its tables that opens, and sets the old
/// one aside.
pub(crate) fn relist(folder: &Folder) -> Result<()> {
    let new = new_db(folder);
    files::list(&new)?.iter().try_for_each(|path| files::remove(path))?;
    fs::create_dir_all(&new).context("create", &new)?;
    let db = Db::open(&new, Access::Create, 0)?;
    let link = new.join("next-table");
    for table in table_files(&folder.db())? {
        files::link_or_copy(&table, &link)?;
        match db.ingest(vec![&link]) {
            Ok(()) | Err(Error::Damaged { .. }) => files::remove(&link)?,
            Err(error) => return Err(error),
        }
    }
    drop(db);
    if folder.db().exists() {
        let old = folder.set_aside().join(format!("{OLD_DB}{:016x}", files::unique_number()));
        fs::rename(folder.db(), &old).context("rename the database to", &old)?;
    }
    finish_relisting(folder)
}

/// Puts the new database in place, if the old one has already made way for it.
pub(crate) fn finish_relisting(folder: &Folder) -> Result<()> {
    if !folder.db().exists() && new_db(folder).exists() {
        fs::rename(new_db(folder), folder.db()).context("rename the database to", &folder.db())?;
        files::sync_parent(&folder.db())?;
    }
    Ok(())
}

/// Whether `path` is a database that was set aside.
pub(crate) fn is_old_db(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(OLD_DB.as_bytes()))
}

fn new_db(folder: &Folder) -> PathBuf {
    folder.set_aside().join("new-db")
}
