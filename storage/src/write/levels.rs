//! Adding levels.
//!
//! A large level is committed at once, from the files of its ranges. Small ones are *staged* in
//! memory, where the writer's own store reads them, and many are then committed as one file.

use std::path::{Path, PathBuf};

use super::table::Target;
use super::{RangeWriter, Writer};
use crate::catalog::{Format, Level, LevelFacts, LevelRecord, Range};
use crate::db::address;
use crate::files::Result;

impl Writer {
    /// Adds the next level: `ranges` in key order, each with the file that holds it. The files
    /// are moved, so they must lie on the tree's file system.
    pub fn commit(&mut self, facts: LevelFacts, ranges: Vec<(Range, PathBuf)>) -> Result<()> {
        self.commit_staged()?;
        let depth = self.store.levels.len() as u32;
        let (ranges, tables): (Vec<_>, Vec<_>) = ranges.into_iter().unzip();
        let record = LevelRecord { format: Format::V2, facts, ranges };
        let sealed = record.seal();
        let first = self.write_table([(&address::record(depth)[..], &sealed[..])])?;
        let spare = self.write_table([(&address::spare_record(depth)[..], &sealed[..])])?;

        let mut tables: Vec<&Path> = tables.iter().map(PathBuf::as_path).collect();
        tables.extend([first.path(), spare.path()]);
        self.ingest_levels(depth..depth + 1, tables)?;
        self.store.levels.push(Level::after(&self.store.levels, record));
        self.publish()
    }

    /// Adds the next level from at least one of `keys` and their `parents`. No reader sees it, and a
    /// crash loses it, until [`Writer::commit_staged`].
    pub fn stage(&mut self, facts: LevelFacts, keys: &[u64], parents: &[u64]) -> Result<()> {
        let store = &mut self.store;
        let depth = store.levels.len() as u32;
        let mut writer = RangeWriter::to(Target::Memory(Vec::new()), depth, 0, store.key_words());
        writer.append(keys, parents)?;
        let finished = writer.end()?.expect("a level has a node");
        let record = LevelRecord { format: Format::V2, facts, ranges: vec![finished.range] };
        store.staged.insert(address::record(depth).into(), record.seal());
        store
            .staged
            .extend(finished.pages.into_iter().map(|(address, page)| (address.into(), page)));
        store.levels.push(Level::after(&store.levels, record));
        Ok(())
    }

    /// Commits the levels that are staged, if there are any.
    pub fn commit_staged(&mut self) -> Result<()> {
        let staged = &self.store.staged;
        let Some(first) = staged.keys().next().and_then(|address| address::depth_of(address))
        else {
            return Ok(());
        };
        let table =
            self.write_table(staged.iter().map(|(address, value)| (&address[..], &value[..])))?;
        // An ingest that has failed must not be tried again by this writer.
        self.store.staged.clear();
        let depths = first..self.store.levels.len() as u32;
        let ingested = self.ingest_levels(depths, vec![table.path()]);
        ingested.inspect_err(|_| self.store.levels.truncate(first as usize))?;
        self.publish()
    }

    fn ingest_levels(&mut self, depths: std::ops::Range<u32>, tables: Vec<&Path>) -> Result<()> {
        if depths.start < self.store.manifest.levels {
            // A repair has made them again, with the same ids, so the columns still hold.
            self.set_aside(&address::record(depths.start), &address::spare_record(depths.end - 1))?;
        } else {
            self.drop_derived_columns()?;
        }
        self.ingest(tables, Format::V2)
    }

    /// Records that the last level leads to no new position.
    pub fn set_exhausted(&mut self) -> Result<()> {
        self.commit_staged()?;
        if !self.store.manifest.columns.is_empty() {
            self.drop_derived_columns()?;
        }
        self.amend(|manifest| manifest.exhausted = true)
    }
}
