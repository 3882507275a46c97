//! Putting your own data on a tree, as columns.
//!
//! Each function here takes the tree's lock, and stores all of its columns at once or none. Readers may
//! run beside it. These columns stay when the tree is deepened or trimmed.
//!
//! ```
//! use plytree_pipeline::{Cell, Control, Depth, Job, Resources, Tree, annotate, generate};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (out, file) = (&folder.path().join("tree"), &folder.path().join("notes.csv"));
//! let rules = plytree_engine::games::by_name("tictactoe")?;
//! let resources = Resources::default();
//! generate(&Job::new(rules.clone(), Depth::Plies(1)), out, &resources, Control::default())?;
//!
//! std::fs::write(file, "id,Liked\n3,true\n")?;
//! annotate::from_file(out, &*rules, file, &Default::default(), &resources, Control::default())?;
//! assert_eq!(Tree::open(out)?.cell("liked", 3)?, Some(Cell::Boolean(true)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `arrow` and `csv` turn their formats into rows, and `import` checks and stores those.
mod arrow;
mod csv;
mod games;
mod import;
mod leaves;
mod number;
mod score;

use std::path::Path;

pub(crate) use arrow::position_at;
use arrow_array::RecordBatchReader;
pub use games::games;
use plytree_engine::Rules;
use plytree_engine::text::ReadOptions;
use plytree_storage::{ColumnSpec, Folder, Writer};
pub use score::{Scoring, score};
use serde::Serialize;

use crate::columns::write_columns;
use crate::job::{Control, Error, Resources, Result};
use crate::tree::{Column, no_such_column};

/// What was put on a tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Annotated {
    /// The columns that were written.
    pub columns: Vec<Column>,
    /// The nodes that rows were for, that games reached, or that were scored.
    pub nodes: u64,
    /// The rows of a table.
    pub rows: u64,
    /// How many of them are not in the tree.
    pub missing: u64,
    /// Where the first few of those are, such as `line 7`.
    pub first_missing: Vec<String>,
    /// The table's columns that were not stored: those with no number, and those named as plytree's own.
    pub left_out: Vec<String>,
    /// The games that were counted.
    pub games: u64,
    /// Their moves, of both sides.
    pub plies: u64,
    /// The games that could not be read.
    pub skipped: u64,
}

/// [`from_table`] for a `file` of Parquet, Arrow or CSV, which is told by its content.
pub fn from_file(
    path: &Path,
    rules: &dyn Rules,
    file: &Path,
    reading: &ReadOptions,
    resources: &Resources,
    control: Control,
) -> Result<Annotated> {
    write_columns(path, rules, resources, control, |job, writer| match arrow::open(file)? {
        Some(mut table) => arrow::store(job, writer, &file.display().to_string(), &mut *table),
        None => csv::store(job, writer, file, reading),
    })
}

/// Stores the columns of `table` in the tree at `path`, under their names in lower case.
///
/// A column `position`, or else `id`, says what each row is for. A row replaces the values that its node
/// had, except where it has none itself. Rows that are not in the tree are counted, and a bad one fails
/// the job.
pub fn from_table(
    path: &Path,
    rules: &dyn Rules,
    table: &mut dyn RecordBatchReader,
    resources: &Resources,
    control: Control,
) -> Result<Annotated> {
    write_columns(path, rules, resources, control, |job, writer| {
        arrow::store(job, writer, "the table", table)
    })
}

/// Drops a column of the tree at `path`, and a `minimax` that was backed up from it.
pub fn drop(path: &Path, name: &str) -> Result<()> {
    let name = name.trim().to_lowercase();
    let mut writer = Writer::open_existing(&Folder::new(path), u32::MAX, 0)?;
    let store = writer.store();
    let is_listed = store.manifest().columns.iter().any(|column| column.spec.name == name);
    if !is_listed || name == ColumnSpec::VALUES {
        return Err(no_such_column(store, &name));
    }
    writer.drop_column(&name).map_err(|error| Error::from(error).stop_if_full())
}
