//! What is found to be wrong with a tree as it is opened, and which parts that costs.

use std::path::PathBuf;

use super::Store;
use crate::catalog::{ColumnEntry, Format, Level, Manifest};
use crate::db::address::{self, PageKind, Place};
use crate::db::{self, TableFile};
use crate::files::{Error, Result};

/// A file that is missing, cut short or does not open.
#[derive(Clone, Debug)]
pub(crate) struct Damage {
    path: PathBuf,
    cause: String,
    pub(crate) part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// Something that the tree needs from this depth on.
    Levels(u32),
    /// The column with this number.
    Column(u64),
    /// The spare copy of the manifest, which any writer makes again.
    Spare,
}

impl Damage {
    /// Any other kind of error is passed on.
    fn new(error: Error, part: Part) -> Result<Damage> {
        let Error::Damaged { path, cause } = error else { return Err(error) };
        Ok(Damage { path, cause, part })
    }

    fn error(&self) -> Error {
        Error::damaged(&self.path, &self.cause)
    }
}

impl Store {
    /// An error for each damaged file that showed when the tree was opened.
    pub fn damage(&self) -> Vec<Error> {
        let files = self.damage.chunk_by(|a, b| a.path == b.path);
        files.map(|same| same[0].error()).collect()
    }

    /// Fails if a level is known to be damaged.
    pub fn check_levels(&self) -> Result<()> {
        self.check_levels_before(u32::MAX)
    }

    /// The same for the levels before `depth`.
    pub(crate) fn check_levels_before(&self, depth: u32) -> Result<()> {
        let is_early =
            |damage: &&Damage| matches!(damage.part, Part::Levels(first) if first < depth);
        self.damage.iter().find(is_early).map_or(Ok(()), |damage| Err(damage.error()))
    }

    /// Fails if [`Store::levels`] lacks some of the tree's, so that what it does not hold may exist.
    pub fn check_all_listed(&self) -> Result<()> {
        if self.lacks_levels() { self.check_levels() } else { Ok(()) }
    }

    pub(crate) fn lacks_levels(&self) -> bool {
        self.levels.len() < self.manifest.levels as usize
    }

    /// [`Store::column`], which fails if the tree has the column and it is known to be damaged.
    pub fn sound_column(&self, name: &str) -> Result<Option<&ColumnEntry>> {
        let column = self.manifest.columns.iter().find(|column| column.spec.name == name);
        let part = column.map(|column| Part::Column(column.number));
        match self.damage.iter().find(|damage| Some(damage.part) == part) {
            Some(damage) => Err(damage.error()),
            None => self.check_all_listed().map(|()| column),
        }
    }

    pub(super) fn can_read(&self, column: &ColumnEntry) -> bool {
        !self.lacks_levels()
            && !self.damage.iter().any(|damage| damage.part == Part::Column(column.number))
    }

    /// Whether a database that leaves out damaged tables has all that the manifest lists.
    pub(super) fn is_whole(&self) -> bool {
        let tables = self.tables();
        let has_copies = |level: &Level| {
            let first = listed_at(&tables, &address::record(level.depth()));
            first
                .is_some_and(|table| table.first != table.last || level.record.format == Format::V1)
                || first.and(listed_at(&tables, &address::spare_record(level.depth()))).is_some()
        };
        !self.lacks_levels()
            && self.levels.iter().all(|level| has_copies(level) && has_ranges(&tables, level))
            && self.manifest.columns.iter().all(|column| has_column(&tables, column))
            && !self.folder.set_aside().exists()
    }

    fn tables(&self) -> Vec<TableFile> {
        self.db.as_ref().map(|db| db.tables()).unwrap_or_default()
    }

    pub(super) fn note_unread_record(&mut self, depth: u32, error: Option<Error>) -> Result<()> {
        let error = error.unwrap_or_else(|| self.unlisted(&format!("level {depth}")));
        self.damage.push(Damage::new(error, Part::Levels(depth))?);
        Ok(())
    }

    /// The error for a `part` that RocksDB does not know of.
    fn unlisted(&self, part: &str) -> Error {
        if self.folder.set_aside().exists() {
            return Error::damaged(
                self.folder.path(),
                format!("an unfinished repair has left out {part}"),
            );
        }
        Error::damaged(
            db::suspect(&self.folder.db()),
            format!("it is cut short or out of date, and lacks {part}"),
        )
    }

    /// Notes each table that does not open.
    pub(super) fn survey_tables(&mut self) -> Result<()> {
        let tables = self.tables();
        for table in &tables {
            if let Some(part) = self.part_in(table)
                && let Err(error) = self.db().check_opens(table)
            {
                // A record that could not be read has been noted already, and less clearly.
                let noted = self.damage.iter().position(|damage| damage.path == table.path);
                let part = noted.map_or(part, |noted| self.damage.remove(noted).part);
                self.damage.push(Damage::new(error, part)?);
            }
        }
        if let Some(level) = self.levels.iter().find(|level| !has_ranges(&tables, level)) {
            let error = self.unlisted(&format!("a part of level {}", level.depth()));
            self.damage.push(Damage::new(error, Part::Levels(level.depth()))?);
        }
        for column in self.manifest.columns.iter().filter(|column| !has_column(&tables, column)) {
            // A writer would delete the file that RocksDB has forgotten, so this bars writers too.
            for part in [Part::Column(column.number), Part::Levels(self.manifest.levels)] {
                let damage =
                    Damage::new(self.unlisted(&format!("the column {}", column.spec.name)), part)?;
                self.damage.push(damage);
            }
        }
        if self.folder.set_aside().exists() {
            let error = Error::damaged(self.folder.path(), "a repair is unfinished");
            self.damage.push(Damage::new(error, Part::Levels(self.manifest.levels))?);
        }
        Ok(())
    }

    /// What `table` holds, unless that is no part of the tree.
    fn part_in(&self, table: &TableFile) -> Option<Part> {
        if let Some(number) = address::column_of(&table.first) {
            let is_listed = self.manifest.columns.iter().any(|column| column.number == number);
            return is_listed.then_some(Part::Column(number));
        }
        address::depth_of(&table.first)
            .filter(|&depth| depth < self.manifest.levels)
            .map(Part::Levels)
    }

    pub(super) fn survey_manifests(&mut self) -> Result<()> {
        // The spare copy does not say what the last writer left undone, so no writer may go by it.
        if let Err(error) = Manifest::read_main(&self.folder) {
            self.damage.insert(0, Damage::new(error, Part::Levels(0))?);
        } else if self.manifest.needs_spare()
            && let Err(error) = Manifest::read_spare(&self.folder)
        {
            self.damage.push(Damage::new(error, Part::Spare)?);
        }
        Ok(())
    }

    /// Reads the tables that hold only a record, which nothing else does while its copy is sound.
    pub fn check_records(&self) -> Result<()> {
        let tables = self.tables();
        let mut copies = tables
            .iter()
            .filter(|table| table.first == table.last && self.part_in(table).is_some());
        copies.try_for_each(|table| self.db().check_opens(table))
    }
}

/// The one of the ascending `tables` that holds `address`.
fn listed_at<'a>(tables: &'a [TableFile], address: &[u8]) -> Option<&'a TableFile> {
    tables
        .get(tables.partition_point(|table| *table.last < *address))
        .filter(|table| table.holds(address))
}

fn has_ranges(tables: &[TableFile], level: &Level) -> bool {
    level.ranges().iter().all(|range| {
        let start = Place { depth: level.depth(), range: range.number, page: 0 };
        listed_at(tables, &address::page(start, PageKind::Fences)).is_some()
    })
}

fn has_column(tables: &[TableFile], column: &ColumnEntry) -> bool {
    listed_at(tables, &address::column(column.number, 0)).is_some()
}
