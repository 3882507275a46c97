//! Carries a user's columns from one tree to another, by position.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use plytree_storage::files::Draft;
use plytree_storage::{Dedup, IoContext, Origin, Reader, Store, Writer};

use crate::columns::{ColumnJob, Loader, Nodes, Row};
use crate::job::{Phase, Result};
use crate::tree::{Cell, StoredColumn};

/// Gives the tree of `job` and `writer` the user's columns of `old`.
///
/// The values of positions that it lacks go to a new file of CSV in the folder of `old`, whose path is
/// returned. So a job that was given the wrong file has lost nothing.
pub(super) fn carry_columns(
    old: &Store,
    job: ColumnJob,
    writer: &mut Writer,
) -> Result<Option<PathBuf>> {
    let own = old.manifest().columns.iter().filter(|column| column.spec.origin == Origin::User);
    let columns = own
        .map(|column| StoredColumn::named(old, &column.spec.name))
        .collect::<Result<Vec<_>>>()?;
    if columns.is_empty() {
        return Ok(None);
    }
    let numbered = (1u64..).map(|number| old.folder().path().join(format!("dropped-{number}.csv")));
    let path = { numbered }.find(|path| !path.exists()).expect("some number is unused");
    let draft = Draft::beside(&path);
    let mut dropped = csv::Writer::from_writer(draft.create()?);
    let header = ["position"].into_iter().chain(columns.iter().map(|column| column.name()));
    dropped.write_record(header).map_err(io::Error::from).context("write", &path)?;
    let mut has_dropped = false;
    let mut on_missing = |row: Row| {
        has_dropped = true;
        let cells =
            row.cells.iter().map(|cell| cell.map(|cell| cell.to_string()).unwrap_or_default());
        let record = row.key.map(|key| job.rules.position_text(key)).into_iter().chain(cells);
        Ok(dropped.write_record(record).map_err(io::Error::from).context("write", &path)?)
    };

    let mut loader = Loader::new(job, columns.len(), &mut on_missing)?;
    load_rows(ColumnJob { store: old, ..job }, &columns, &mut loader)?;
    let drafts = columns.iter().map(|_| job.draft()).collect::<Result<Vec<_>>>()?;
    loader.finish(&drafts, &Vec::from_iter(columns.iter().map(|column| column.kind)))?;
    let specs = columns.iter().map(|column| column.entry.spec.clone());
    writer.commit_columns(&Vec::from_iter(specs.zip(&drafts)))?;
    if !has_dropped {
        return Ok(None);
    }
    dropped.flush().and_then(|()| File::sync_all(dropped.get_ref())).context("write", &path)?;
    draft.publish(&path)?;
    Ok(Some(path))
}

/// Gives `loader` a row for each node of `old` that has a value.
fn load_rows(old: ColumnJob, columns: &[StoredColumn], loader: &mut Loader) -> Result<()> {
    let mut readers = Vec::from_iter(columns.iter().map(|_| Reader::default()));
    let mut cells = Vec::new();
    old.monitor.begin(0, Phase::Read, 0, old.store.nodes())?;
    for level in old.store.levels() {
        // Under level dedup the nodes of one position may have different values.
        let nodes = match old.store.manifest().identity.dedup {
            Dedup::Global => Nodes::All,
            Dedup::Level => Nodes::AtDepth(level.depth()),
        };
        old.each_node(level, level.ids(), |id, key| {
            cells.clear();
            for (column, reader) in columns.iter().zip(&mut readers) {
                cells.push(Cell::decode(
                    column.kind,
                    reader.column(old.store, column.entry).get(id)?,
                ));
            }
            let has_value = cells.iter().any(Option::is_some);
            if has_value {
                loader.push(Row { number: id, key: Some(key), nodes, cells: &cells })
            } else {
                Ok(())
            }
        })?;
        old.monitor.advance(level.nodes())?;
    }
    Ok(())
}
