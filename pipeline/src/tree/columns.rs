//! Reading a tree's columns: named values for each node, beside the solved ones.

use std::collections::BTreeMap;

use plytree_storage::{ColumnEntry, ColumnType, Reach, Store};
use serde::Serialize;

use super::{Cell, Tree, View, level_of};
use crate::job::{Error, Result};

/// The counts of games that the first side and the second have won.
pub(crate) const WINS: [&str; 2] = ["first_wins", "second_wins"];

/// The columns that plytree's own jobs write, and its other jobs read.
pub(crate) const PATHS: &str = "paths";
pub(crate) const SCORE: &str = "score";
pub(crate) const MINIMAX: &str = "minimax";

/// One of a tree's columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name, in lower case.
    pub name: String,
    /// What its values are.
    #[serde(rename = "type")]
    pub kind: ColumnType,
}

/// A committed column that holds [`Cell`]s.
#[derive(Clone, Copy)]
pub(crate) struct StoredColumn<'a> {
    pub(crate) entry: &'a ColumnEntry,
    pub(crate) kind: ColumnType,
}

impl<'a> StoredColumn<'a> {
    fn of(entry: &'a ColumnEntry) -> Option<Self> {
        Some(StoredColumn { entry, kind: entry.spec.kind? })
    }

    /// All that can be read, in the order in which they were added.
    pub(crate) fn all(store: &'a Store) -> impl Iterator<Item = Self> {
        store
            .manifest()
            .columns
            .iter()
            .filter_map(|entry| Self::of(store.column(&entry.spec.name)?))
    }

    /// The one with this `name`, if there is one. It fails if that is known to be damaged.
    pub(crate) fn find(store: &'a Store, name: &str) -> Result<Option<Self>> {
        Ok(store.sound_column(name)?.and_then(Self::of))
    }

    /// [`StoredColumn::find`] for one that a user has named, and so must be there.
    pub(crate) fn named(store: &'a Store, name: &str) -> Result<Self> {
        Self::find(store, name)?.ok_or_else(|| no_such_column(store, name))
    }

    pub(crate) fn name(self) -> &'a str {
        &self.entry.spec.name
    }

    pub(super) fn describe(self) -> Column {
        Column { name: self.name().into(), kind: self.kind }
    }

    pub(super) fn probe(self, store: &Store, id: u64) -> Result<Option<Cell>> {
        Ok(Cell::decode(self.kind, store.probe(Reach::Disk).number(self.entry, id)?))
    }
}

pub(crate) fn no_such_column(store: &Store, name: &str) -> Error {
    let names = Vec::from_iter(StoredColumn::all(store).map(StoredColumn::name));
    let others = if names.is_empty() {
        "it has none".into()
    } else {
        format!("its columns are: {}", names.join(", "))
    };
    Error::Input(format!("the tree has no column {name:?}; {others}"))
}

impl View {
    /// The cells of `ids`, which the tree has. It is quickest when they ascend.
    pub(crate) fn cells(&self, column: StoredColumn, ids: &[u64]) -> Result<Vec<Option<Cell>>> {
        self.read(|reader| {
            let mut numbers = reader.column(&self.store, column.entry);
            ids.iter().map(|&id| Ok(Cell::decode(column.kind, numbers.get(id)?))).collect()
        })
    }
}

impl Tree {
    /// Its columns, in the order in which they were added.
    pub fn columns(&self) -> Vec<Column> {
        StoredColumn::all(&self.view().store).map(StoredColumn::describe).collect()
    }

    /// A node's value in the column with this `name`, if it has one. Once the cache has its page, this
    /// takes no lock and allocates nothing.
    pub fn cell(&self, name: &str, id: u64) -> Result<Option<Cell>> {
        let view = self.view.load();
        level_of(&view, id)?;
        StoredColumn::named(&view.store, name)?.probe(&view.store, id)
    }

    /// [`Tree::cell`] in every column, by name. A position that is no node has no value in any.
    pub(crate) fn cells(&self, id: Option<u64>) -> Result<BTreeMap<String, Option<Cell>>> {
        let view = self.view();
        id.map(|id| level_of(&view, id)).transpose()?;
        let named = |column: StoredColumn| {
            let cell = id.map_or(Ok(None), |id| column.probe(&view.store, id))?;
            Ok((column.name().into(), cell))
        };
        StoredColumn::all(&view.store).map(named).collect()
    }
}
