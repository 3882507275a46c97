//! Adding and dropping columns.

use super::{ColumnWriter, Writer};
use crate::catalog::{ColumnEntry, Format};
use crate::db::address;
use crate::files::Result;

impl Writer {
    /// Adds a column, in place of any with its name.
    pub fn commit_column(
        &mut self,
        name: &str,
        summary: Vec<u64>,
        writer: ColumnWriter,
    ) -> Result<()> {
        let column = ColumnEntry { name: name.into(), number: writer.number, summary };
        let format =
            if name == ColumnEntry::VALUES { self.store.manifest.format } else { Format::V2 };
        let table = writer.finish()?;
        // RocksDB reads a table's neighbour as it takes it in, so a damaged one must go first. Under
        // a repair it has gone, and its entry stays until the new column is there.
        let may_be_damaged =
            self.store.column(name).is_none() && !self.store.folder.set_aside().exists();
        if may_be_damaged {
            self.make_writable()?;
            self.amend(|manifest| manifest.columns.retain(|column| column.name != name))?;
            self.delete_unlisted_columns()?;
        }
        self.ingest(vec![table.path()], format)?;
        self.amend(|manifest| {
            manifest.columns.retain(|column| column.name != name);
            manifest.columns.push(column);
            manifest.pending = None;
        })?;
        self.delete_unlisted_columns()
    }

    /// Goes before every change to the levels, so that no column is ever stale.
    pub(super) fn drop_columns(&mut self) -> Result<()> {
        self.make_writable()?;
        self.amend(|manifest| manifest.columns.clear())?;
        self.delete_unlisted_columns()
    }

    /// Deletes the pages of the columns that were dropped, or that a crash left unlisted.
    pub(super) fn delete_unlisted_columns(&mut self) -> Result<()> {
        let mut kept =
            Vec::from_iter(self.store.manifest.columns.iter().map(|column| column.number));
        kept.sort_unstable();
        let mut from = address::column(0, 0);
        for number in kept {
            self.store.db().delete_files(&from, &address::before_column(number))?;
            from = address::column(number, u64::MAX);
        }
        self.store.db().delete_files(&from, &address::column(u64::MAX, u64::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dedup, Folder, Identity, LevelFacts, RangeWriter, Reader, RootsSource, Store};

    #[test]
    fn replacing_a_column_keeps_the_others() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path());
        let identity = Identity {
            game: "nim".into(),
            version: String::new(),
            is_namesake: false,
            key_words: 1,
            dedup: Dedup::Global,
            sampling: None,
            roots: 0,
            roots_source: RootsSource::Elsewhere,
        };
        let mut writer = Writer::open(&folder, &identity, 0).unwrap();
        let path = temporary.path().join("table");
        let mut roots = RangeWriter::new(&path, 0, 0, 1);
        roots.append(&[7], &[0]).unwrap();
        let range = roots.finish().unwrap().unwrap();
        writer.commit(LevelFacts::default(), vec![(range, path.clone())]).unwrap();
        for (name, number) in [("a", 1), ("b", 2), ("c", 3), ("b", 4)] {
            let mut column = ColumnWriter::new(&path).unwrap();
            column.append([number]).unwrap();
            writer.commit_column(name, Vec::new(), column).unwrap();
        }

        let store = Store::open(&folder, 0).unwrap();
        let first = |name| {
            let column = store.column(name).unwrap();
            Reader::default().column(&store, column).get(0).unwrap()
        };
        assert_eq!(["a", "b", "c"].map(first), [Some(1), Some(4), Some(3)]);
    }
}
