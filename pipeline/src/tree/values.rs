//! The solved values, as a column.

use plytree_engine::{Outcome, Value};
use plytree_storage::{self as storage, ColumnSpec, Number, Reach, Store};

use super::View;
use crate::job::Result;

/// What `solve` proves.
pub(crate) struct SolvedValues;

impl SolvedValues {
    pub(crate) const NAME: &str = ColumnSpec::VALUES;

    /// How many nodes are lost, drawn and won, if the tree is solved.
    pub(crate) fn summary(store: &Store) -> Option<&[u64]> {
        store.column(Self::NAME).map(|column| &column.spec.summary[..])
    }

    /// Whether the distances of a solved tree are exact, and not upper bounds.
    pub(crate) fn are_exact(store: &Store) -> bool {
        store.manifest().exhausted && !store.is_sampled()
    }

    /// The distance, above two bits for the outcome.
    pub(crate) fn encode(value: Option<Value>) -> u64 {
        value.map_or(0, |value| {
            u64::from(value.distance.unwrap_or(0)) << 2 | (value.outcome as u64 + 1)
        })
    }

    pub(crate) fn decode(stored: u64) -> Option<Value> {
        let outcomes = [None, Some(Outcome::Loss), Some(Outcome::Draw), Some(Outcome::Win)];
        outcomes[stored as usize % 4].map(|outcome| Value::new(outcome, (stored >> 2) as u32))
    }
}

/// Values that a job has dropped since the tree was opened are unknown.
#[inline]
fn value_of(read: storage::Result<Number>) -> storage::Result<Option<Value>> {
    match read {
        Err(storage::Error::Replaced(_)) => Ok(None),
        read => Ok(SolvedValues::decode(read? as u64)),
    }
}

impl View {
    /// The solved value of a node that the tree has.
    #[inline]
    pub(crate) fn value(&self, id: u64, reach: Reach) -> Result<Option<Value>> {
        let Some(column) = self.store.column(SolvedValues::NAME) else { return Ok(None) };
        Ok(value_of(self.store.probe(reach).number(column, id))?)
    }

    /// [`View::value`] for each of `ids`. It is quickest when they ascend.
    pub(crate) fn values(&self, ids: &[u64]) -> Result<Vec<Option<Value>>> {
        let Some(column) = self.store.column(SolvedValues::NAME) else {
            return Ok(vec![None; ids.len()]);
        };
        self.read(|reader| {
            let mut numbers = reader.column(&self.store, column);
            ids.iter().map(|&id| value_of(numbers.get(id))).collect()
        })
    }
}
