//! Columns: a typed value for each node. The store keeps each as a named array of numbers.
//!
//! To add one, implement [`Column`] beside [`SolvedValues`]. A job writes it with [`ColumnBuilder`],
//! and readers get it from [`View::column`]. `verify` reads every column that a tree has.

use std::marker::PhantomData;
use std::path::PathBuf;

use plytree_engine::{Outcome, Value};
use plytree_storage::{self as storage, ColumnWriter, Reach, Store, Writer};

use super::View;
use crate::job::{Monitor, Result, WorkFolder};

/// A kind of value that a node may have, and how it is stored.
pub(crate) trait Column {
    /// What the tree's manifest lists it under.
    const NAME: &str;
    type Value;

    /// Small numbers take less room.
    fn encode(value: Option<Self::Value>) -> u64;

    fn decode(stored: u64) -> Option<Self::Value>;

    /// The figures that it was committed with, if the tree has it.
    fn summary(store: &Store) -> Option<&[u64]> {
        store.column(Self::NAME).map(|column| &column.summary[..])
    }
}

/// What `solve` proves. Its summary counts the losses, the draws and the wins.
pub(crate) struct SolvedValues;

impl SolvedValues {
    /// Whether the distances of a solved tree are exact, and not upper bounds.
    pub(crate) fn are_exact(store: &Store) -> bool {
        store.manifest().exhausted && !store.is_sampled()
    }
}

impl Column for SolvedValues {
    const NAME: &str = storage::ColumnEntry::VALUES;
    type Value = Value;

    /// The distance, above two bits for the outcome.
    fn encode(value: Option<Value>) -> u64 {
        value.map_or(0, |value| {
            u64::from(value.distance.unwrap_or(0)) << 2 | (value.outcome as u64 + 1)
        })
    }

    fn decode(stored: u64) -> Option<Value> {
        let outcomes = [None, Some(Outcome::Loss), Some(Outcome::Draw), Some(Outcome::Win)];
        outcomes[stored as usize % 4].map(|outcome| Value::new(outcome, (stored >> 2) as u32))
    }
}

impl View {
    /// The value of a node that the tree has. There is none if the tree lacks the column.
    #[inline]
    pub(crate) fn value<C: Column>(&self, id: u64, reach: Reach) -> Result<Option<C::Value>> {
        let Some(column) = self.store.column(C::NAME) else { return Ok(None) };
        Ok(self.store.probe(reach).number(column, id)?.and_then(C::decode))
    }

    /// [`View::value`] for each of `ids`. It is quickest when they ascend.
    pub(crate) fn column<C: Column>(&self, ids: &[u64]) -> Result<Vec<Option<C::Value>>> {
        let Some(column) = self.store.column(C::NAME) else {
            return Ok(ids.iter().map(|_| None).collect());
        };
        self.read(|reader| {
            let mut numbers = reader.column(&self.store, column);
            ids.iter().map(|&id| Ok(numbers.get(id)?.and_then(C::decode))).collect()
        })
    }
}

/// Writes a column in the order of ids. Readers see none of it until it is committed.
pub(crate) struct ColumnBuilder<C> {
    writer: ColumnWriter,
    folder: PathBuf,
    column: PhantomData<C>,
}

impl<C: Column> ColumnBuilder<C> {
    pub(crate) fn new(work: &WorkFolder) -> Result<Self> {
        let folder = work.create()?.into();
        let writer = ColumnWriter::new(&work.file(0, C::NAME))?;
        Ok(ColumnBuilder { writer, folder, column: PhantomData })
    }

    /// Appends the values of the next nodes, and counts their disk against the job's budget.
    pub(crate) fn append(
        &mut self,
        values: impl Iterator<Item = Option<C::Value>>,
        monitor: &Monitor,
    ) -> Result<()> {
        let bytes = self.writer.append(values.map(C::encode))?;
        Ok(monitor.disk.claim(bytes, &self.folder)?)
    }

    /// Adds it to the tree, once every node has its value.
    pub(crate) fn commit(self, writer: &mut Writer, summary: Vec<u64>) -> Result<()> {
        Ok(writer.commit_column(C::NAME, summary, self.writer)?)
    }
}
