//! Writes a table as one file, or as a folder of parts, in any format that is a [`TableFile`].

use std::fs::{self, File};
use std::io;
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use plytree_storage::IoContext;

use super::ipc::IpcFile;
use super::parquet::{FOOTER_BYTES, ParquetFile};
use super::subgraph::Subgraph;
use super::{Export, Format, Table};
use crate::job::{Error, Monitor, Result};

pub(super) const ZSTD_LEVEL: i32 = 1;

/// How many batches a task compresses as one group.
const GROUP_BATCHES: usize = 16;
/// The size of row group that Parquet's readers work best with.
const MAX_GROUP_ROWS: usize = 1 << 20;
const MAX_TASKS_PER_THREAD: usize = 4;

/// A group of batches, and how many rows it has.
struct Counted<G> {
    rows: u64,
    group: G,
}

/// A file whose groups of batches are compressed on any thread, and then appended in order.
pub(super) trait TableFile: Sized {
    type Group;
    /// A group that takes no more batches, and holds little but its bytes.
    type Closed: Send;

    /// The least memory in which a thread can make a group.
    const LEAST_BYTES: usize;

    fn group(schema: &SchemaRef) -> io::Result<Self::Group>;

    fn compress(group: &mut Self::Group, batch: &RecordBatch) -> io::Result<()>;

    fn close(group: Self::Group) -> io::Result<Self::Closed>;

    fn create(file: File, schema: &SchemaRef) -> io::Result<Self>;

    fn append(&mut self, group: Self::Closed) -> io::Result<()>;

    /// The bytes so far.
    fn size(&self) -> u64;

    fn finish(self) -> io::Result<File>;
}

fn group_rows(subgraph: &Subgraph, table: Table, export: &Export) -> usize {
    let rows = (GROUP_BATCHES * subgraph.source.batch_rows(table)).min(MAX_GROUP_ROWS);
    export.part_rows.map_or(rows, |max_rows| rows.min(max_rows as usize))
}

/// About how many rows the largest file of a table has.
fn largest_file_rows(subgraph: &Subgraph, table: Table, export: &Export) -> u64 {
    subgraph.rows(table).min(export.part_rows.unwrap_or(u64::MAX))
}

/// The most rows in a file whose footer fits in the spare memory.
fn footer_limit(subgraph: &Subgraph, table: Table, export: &Export) -> u64 {
    let columns = subgraph.source.layouts.schema(table).fields().len() as u64;
    let groups = subgraph.source.spare_bytes as u64 / (columns * FOOTER_BYTES);
    groups * group_rows(subgraph, table, export) as u64
}

/// Refuses a file whose footer would not fit in memory.
pub(super) fn check_size(subgraph: &Subgraph, table: Table, export: &Export) -> Result<()> {
    let rows = largest_file_rows(subgraph, table, export);
    let max_rows = footer_limit(subgraph, table, export);
    if export.format == Format::Parquet && rows > max_rows {
        return Err(Error::Input(format!(
            "in this memory a Parquet file holds about {max_rows} {table}; raise `memory`, or split it with `part_rows`"
        )));
    }
    Ok(())
}

/// How many tasks a thread may run in a round. A finished task holds its ids and compressed rows
/// until the round ends. Those may take half of the spare memory, unless the footer needs it.
fn tasks_per_thread(subgraph: &Subgraph, table: Table, export: &Export, threads: usize) -> usize {
    let rows = largest_file_rows(subgraph, table, export);
    let max_rows = footer_limit(subgraph, table, export);
    let room = if rows > max_rows / 2 { 0 } else { subgraph.source.spare_bytes / 2 };
    let row_bytes = if table == Table::Nodes { 32 } else { 12 };
    (room / (threads * group_rows(subgraph, table, export) * row_bytes))
        .clamp(1, MAX_TASKS_PER_THREAD)
}

/// Writes a table at `path`, and returns its count of rows.
pub(super) fn table(
    subgraph: &mut Subgraph,
    table: Table,
    export: &Export,
    path: &Path,
    monitor: &Monitor,
) -> Result<u64> {
    let write =
        if export.format == Format::Parquet { write::<ParquetFile> } else { write::<IpcFile> };
    write(subgraph, table, export, path, monitor)
}

fn write<F: TableFile>(
    subgraph: &mut Subgraph,
    table: Table,
    export: &Export,
    path: &Path,
    monitor: &Monitor,
) -> Result<u64> {
    let schema = subgraph.source.layouts.schema(table);
    let max_rows = export.part_rows.unwrap_or(u64::MAX);
    let folder = path.parent().unwrap_or(path);
    let mut part_numbers = 0u64..;
    let mut create = || {
        let name = match export.part_rows.and(part_numbers.next()) {
            Some(number) => fs::create_dir_all(path)
                .map(|()| path.join(format!("part-{number:06}.{}", export.format)))?,
            None => path.into(),
        };
        F::create(File::create_new(name)?, &schema)
    };
    let finish = |file: F| -> Result<()> {
        let before = file.size();
        let size = file
            .finish()
            .and_then(|file| file.sync_all().and(file.metadata()))
            .context("write to", folder)?
            .len();
        monitor.disk.set(monitor.disk.get() + size - before);
        Ok(())
    };
    let compress = |groups: &mut Vec<Counted<F::Group>>, batch: RecordBatch| -> Result<()> {
        for first in (0..batch.num_rows()).step_by(max_rows as usize) {
            let slice = batch.slice(first, (batch.num_rows() - first).min(max_rows as usize));
            let rows = slice.num_rows() as u64;
            let open = match groups.last_mut() {
                Some(last) if last.rows + rows <= max_rows => last,
                _ => groups.push_mut(Counted {
                    rows: 0,
                    group: F::group(&schema).context("compress for", folder)?,
                }),
            };
            F::compress(&mut open.group, &slice).context("compress for", folder)?;
            open.rows += rows;
        }
        Ok(())
    };
    let close = |open: Counted<F::Group>| {
        let group = F::close(open.group).context("compress for", folder)?;
        Ok(Counted { rows: open.rows, group })
    };

    let mut cursor = subgraph.begin(table, group_rows(subgraph, table, export), monitor)?;
    cursor.threads = cursor.threads.min(subgraph.source.working_bytes / F::LEAST_BYTES).max(1);
    cursor.tasks_per_thread = tasks_per_thread(subgraph, table, export, cursor.threads);
    let mut file = create().context("write to", folder)?;
    let mut total_rows = 0;
    let mut file_rows = 0;
    let mut claimed_bytes = 0;
    while let Some(groups) = subgraph.next_round(&mut cursor, monitor, compress, close)? {
        for Counted { rows, group } in groups {
            if file_rows + rows > max_rows {
                finish(std::mem::replace(&mut file, create().context("write to", folder)?))?;
                file_rows = 0;
                claimed_bytes = 0;
            }
            file.append(group).context("write to", folder)?;
            monitor.disk.claim(file.size() - claimed_bytes, folder)?;
            claimed_bytes = file.size();
            total_rows += rows;
            file_rows += rows;
            monitor.check_cancelled()?;
        }
    }
    monitor.disk.claim(file.size() - claimed_bytes, folder)?;
    finish(file).map(|()| total_rows)
}
