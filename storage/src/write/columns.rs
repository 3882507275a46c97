//! Adding and dropping columns.

use super::{ColumnDraft, Writer};
use crate::catalog::{ColumnEntry, ColumnSpec, Format, Manifest, Origin};
use crate::db::address;
use crate::files::{self, Draft, Result};

impl Manifest {
    /// Drops the columns that were worked out from the one with this `name`.
    fn drop_columns_from(&mut self, name: &str) {
        self.columns.retain(
            |column| !matches!(&column.spec.origin, Origin::Column(source) if source == name),
        );
    }
}

impl Writer {
    /// Adds columns, all at once or none of them. Each takes the place of any with its name, and what
    /// was worked out from that one is dropped.
    pub fn commit_columns(&mut self, columns: &[(ColumnSpec, &ColumnDraft)]) -> Result<()> {
        let mut entries = Vec::new();
        let mut tables = Vec::new();
        for (spec, draft) in columns {
            let number = files::unique_number();
            let table = Draft::beside(&self.table_path());
            draft.write_table(table.path(), spec, number)?;
            entries.push(ColumnEntry { spec: spec.clone(), number, end: self.store.nodes() });
            tables.push(table);
        }
        // RocksDB reads a table's neighbour as it takes it in, so a damaged one must go first. Under
        // a repair it has gone, and its entry stays until the new column is there.
        if !self.store.folder.set_aside().exists() {
            let names = entries.iter().map(|entry| &entry.spec.name);
            let unread = Vec::from_iter(names.filter(|name| self.store.column(name).is_none()));
            self.retain_columns(|column| !unread.contains(&&column.name))?;
        }
        let fits_format_1 = entries.iter().all(|entry| entry.spec.kind.is_none());
        let format = if fits_format_1 { self.store.manifest.format } else { Format::V2 };
        self.ingest(tables.iter().map(Draft::path).collect(), format)?;
        self.amend(|manifest| {
            entries.iter().for_each(|entry| manifest.drop_columns_from(&entry.spec.name));
            for entry in entries {
                match manifest.columns.iter_mut().find(|old| old.spec.name == entry.spec.name) {
                    Some(old) => *old = entry,
                    None => manifest.columns.push(entry),
                }
            }
            manifest.pending = None;
        })?;
        self.delete_unlisted_columns()
    }

    /// Drops a column, and those that were worked out from it.
    pub fn drop_column(&mut self, name: &str) -> Result<()> {
        let from_it = Origin::Column(name.into());
        self.retain_columns(|column| column.name != name && column.origin != from_it)
    }

    /// Goes before every change to the levels, so that no column is ever stale. A user's own hold
    /// for the nodes that there are, whose ids do not change.
    pub(super) fn drop_derived_columns(&mut self) -> Result<()> {
        self.retain_columns(|column| column.origin == Origin::User)
    }

    fn retain_columns(&mut self, keep: impl Fn(&ColumnSpec) -> bool) -> Result<()> {
        self.make_writable()?;
        self.amend(|manifest| manifest.columns.retain(|column| keep(&column.spec)))?;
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
    use crate::{
        ColumnType, Dedup, Folder, Identity, LevelFacts, RangeWriter, Reader, RootsSource, Store,
    };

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
            within: None,
            symmetry: false,
        };
        let mut writer = Writer::open(&folder, &identity, 0).unwrap();
        let path = temporary.path().join("table");
        let mut roots = RangeWriter::new(&path, 0, 0, 1);
        roots.append(&[7], &[0]).unwrap();
        let range = roots.finish().unwrap().unwrap();
        writer.commit(LevelFacts::default(), vec![(range, path.clone())]).unwrap();
        for (name, number) in [("a", 1), ("b", 2), ("c", 3), ("b", 4)] {
            let draft = ColumnDraft::new(1, temporary.path()).unwrap();
            let mut numbers = draft.writer();
            numbers.set(0, number).and_then(|()| numbers.flush()).unwrap();
            let kind = Some(ColumnType::Count);
            let spec =
                ColumnSpec { name: name.into(), kind, origin: Origin::User, summary: Vec::new() };
            writer.commit_columns(&[(spec, &draft)]).unwrap();
        }

        let store = Store::open(&folder, 0).unwrap();
        let first = |name| {
            let column = store.column(name).unwrap();
            Reader::default().column(&store, column).get(0).unwrap()
        };
        assert_eq!(["a", "b", "c"].map(first), [1, 4, 3]);
    }
}
