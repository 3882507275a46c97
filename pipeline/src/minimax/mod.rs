//! Backing a column up: each node takes the best of its children's values.
//!
//! One [`backward`] sweep, from the last level to the roots, settles every node whose children all lie
//! deeper and are settled. Under level dedup that is all of them. The others are *open*: an edge leads
//! back to an earlier level, or to another open node. Their edges are kept, and [`cycles`] goes over
//! those until no value changes.

mod backward;
mod cycles;
mod score;

use std::path::Path;

use plytree_engine::Rules;
use plytree_storage::{ColumnDraft, ColumnSpec, ColumnType, Origin};
use serde::Serialize;

use self::backward::Backup;
use self::score::Scale;
use crate::columns::{ColumnJob, write_columns};
use crate::job::{Control, Error, Resources, Result};
use crate::tree::{Cell, MINIMAX, SCORE, StoredColumn};

/// What [`minimax`] found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BackedUp {
    /// The column that was backed up.
    pub column: String,
    /// The value of node 0, the first root, for the side to move.
    pub minimax: Option<Cell>,
    /// The nodes that have a value.
    pub valued: u64,
    /// The nodes that have none, since no score and no end of the game lies below them.
    pub unknown: u64,
    /// The nodes whose value is 0 and that can lead back to an earlier level, so that it may be for
    /// endless play.
    pub maybe_endless: u64,
    /// Whether positions were dropped, so that some moves were not considered.
    pub sampled: bool,
}

/// Backs up a `column` of the tree at `path`, or else `score`, and stores the result as the column
/// `minimax`. That is dropped when the tree or the column next changes.
///
/// Values are for the side to move. A node takes the best of its stored children that have a value. One
/// with none takes its own score, or else, if the game is over, 0 or plus or minus
/// [`WIN`](plytree_engine::search::WIN). Endless play scores 0.
pub fn minimax(
    path: &Path,
    rules: &dyn Rules,
    column: Option<&str>,
    resources: &Resources,
    control: Control,
) -> Result<BackedUp> {
    write_columns(path, rules, resources, control, |job, writer| {
        let column = match column {
            Some(name) => StoredColumn::named(job.store, &name.to_lowercase())?.name(),
            None => SCORE,
        };
        let Values { draft, kind, valued, maybe_endless } = back_up(job, column)?;
        let origin = Origin::Column(column.into());
        let spec =
            ColumnSpec { name: MINIMAX.into(), kind: Some(kind), origin, summary: Vec::new() };
        writer.commit_columns(&[(spec, &draft)])?;
        Ok(BackedUp {
            column: column.into(),
            minimax: Cell::decode(kind, draft.reader().get(0)?),
            valued,
            unknown: job.store.nodes() - valued,
            maybe_endless,
            sampled: job.store.is_sampled(),
        })
    })
}

/// What a column backs up to. The counts are as in [`BackedUp`].
pub(crate) struct Values {
    pub(crate) draft: ColumnDraft,
    pub(crate) kind: ColumnType,
    pub(crate) valued: u64,
    maybe_endless: u64,
}

/// The tree need not have the `column`.
pub(crate) fn back_up(job: ColumnJob, column: &str) -> Result<Values> {
    let scores = StoredColumn::find(job.store, column)?;
    let kind = scores.map_or(ColumnType::Integer, |scores| scores.kind);
    let scale = Scale::of(kind).filter(|_| column != MINIMAX).ok_or_else(|| {
        Error::Input(format!(
            "{column} cannot be backed up: that takes a column of your own, of integers or floats"
        ))
    })?;
    let values = job.draft()?;
    let mut backup = Backup::new(job, scores, scale, &values)?;
    let valued = backup.sweep_levels()?;
    let settled = cycles::settle(&backup)?;
    drop(backup);
    Ok(Values {
        draft: values,
        kind,
        valued: valued - settled.valueless,
        maybe_endless: settled.even,
    })
}
