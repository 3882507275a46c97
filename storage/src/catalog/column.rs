//! What the manifest says of a column: a number for each node, by id.

use std::fmt;

use serde::Serialize;

use crate::codec::numbers::PAGE_NUMBERS;

/// What a column's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ColumnType {
    /// Signed integers of 64 bits.
    Integer,
    /// Finite floating-point numbers of 64 bits.
    Float,
    /// True or false.
    Boolean,
    /// Positive integers of 128 bits, as in `paths`.
    Count,
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            ColumnType::Integer => "integer",
            ColumnType::Float => "float",
            ColumnType::Boolean => "boolean",
            ColumnType::Count => "count",
        })
    }
}

/// Where a column's values come from, which decides how long it lasts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// From outside the tree. It stays when the levels change.
    User,
    /// From the levels alone, and it is dropped when they change.
    Levels,
    /// From the levels and this column, and it is dropped when either changes.
    Column(String),
}

/// All that a job says of a column that it stores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnSpec {
    /// No other column of the tree has it.
    pub name: String,
    /// The solved values have none, since they are coded in a way of their own.
    pub kind: Option<ColumnType>,
    /// Where its values come from.
    pub origin: Origin,
    /// Figures about the whole column, which the job that wrote it chose.
    pub summary: Vec<u64>,
}

impl ColumnSpec {
    /// The name of the solved values, which are the only column of format 1.
    pub const VALUES: &str = "value";

    /// The solved values.
    pub fn values(summary: Vec<u64>) -> ColumnSpec {
        ColumnSpec { name: ColumnSpec::VALUES.into(), kind: None, origin: Origin::Levels, summary }
    }

    /// Whether a page with no value is left out. Release 0.1.0 expects every page of its one column.
    pub(crate) fn is_sparse(&self) -> bool {
        self.kind.is_some()
    }
}

/// A committed column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnEntry {
    /// What it holds.
    pub spec: ColumnSpec,
    /// What its pages are filed under. It tells them from those of any earlier column.
    pub(crate) number: u64,
    /// No id from this one on has a value. It may be past the tree's last.
    pub(crate) end: u64,
}

/// How many of the ids below `end` belong in `page` of a column.
pub(crate) fn ids_in_page(page: u64, end: u64) -> usize {
    end.saturating_sub(page * PAGE_NUMBERS as u64).min(PAGE_NUMBERS as u64) as usize
}
