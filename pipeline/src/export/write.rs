//! A table as one file, or as a folder of parts.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use plytree_storage::IoContext;

use super::ipc::IpcFile;
use super::parquet::{FOOTER_BYTES, ParquetFile};
use super::part::Part;
use super::{Export, Format, Table};
use crate::job::{Error, Monitor, Result};

pub(super) const ZSTD_LEVEL: i32 = 1;

/// A task compresses so many batches as one group, up to the row group that Parquet's readers like.
const GROUP_BATCHES: usize = 16;
const MAX_GROUP_ROWS: usize = 1 << 20;
const MAX_TASKS_EACH: usize = 4;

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

fn group_rows(part: &Part, table: Table, export: &Export) -> usize {
    let rows = (GROUP_BATCHES * part.source.batch_rows(table)).min(MAX_GROUP_ROWS);
    export.part_rows.map_or(rows, |most| rows.min(most as usize))
}

/// The rows of the largest file, and the most whose footer fits in the spare memory.
fn footer_rows(part: &Part, table: Table, export: &Export) -> (u64, u64) {
    let columns = part.source.layouts.schema(table).fields().len() as u64;
    let groups = part.source.spare_bytes as u64 / (columns * FOOTER_BYTES);
    let rows = part.rows(table).min(export.part_rows.unwrap_or(u64::MAX));
    (rows, groups * group_rows(part, table, export) as u64)
}

/// Refuses a file whose footer would not fit in memory.
pub(super) fn check_size(part: &Part, table: Table, export: &Export) -> Result<()> {
    let (rows, most) = footer_rows(part, table, export);
    if export.format == Format::Parquet && rows > most {
        return Err(Error::Input(format!(
            "in this memory a Parquet file holds about {most} {table}; raise `memory`, or split it with `part_rows`"
        )));
    }
    Ok(())
}

/// How many tasks a thread may run in a round. Each then waits with its ids and its compressed
/// rows, in the half of the spare memory that the footer leaves, if it does.
fn tasks_each(part: &Part, table: Table, export: &Export, threads: usize) -> usize {
    let (rows, most) = footer_rows(part, table, export);
    let room = if rows > most / 2 { 0 } else { part.source.spare_bytes / 2 };
    let row_bytes = if table == Table::Nodes { 32 } else { 12 };
    (room / (threads * group_rows(part, table, export) * row_bytes)).clamp(1, MAX_TASKS_EACH)
}

/// Writes a table at `path`, and returns its count of rows.
pub(super) fn table(
    part: &mut Part,
    table: Table,
    export: &Export,
    path: &Path,
    monitor: &Monitor,
) -> Result<u64> {
    let write =
        if export.format == Format::Parquet { write::<ParquetFile> } else { write::<IpcFile> };
    write(part, table, export, path, monitor)
}

fn write<F: TableFile>(
    part: &mut Part,
    table: Table,
    export: &Export,
    path: &Path,
    monitor: &Monitor,
) -> Result<u64> {
    let (schema, most) = (part.source.layouts.schema(table), export.part_rows.unwrap_or(u64::MAX));
    let folder = path.parent().unwrap_or(path);
    let mut numbers = 0u64..;
    let mut create = || {
        let name = match export.part_rows.and(numbers.next()) {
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
    let compress = |groups: &mut Vec<(u64, F::Group)>, batch: RecordBatch| -> Result<()> {
        for first in (0..batch.num_rows()).step_by(most as usize) {
            let slice = batch.slice(first, (batch.num_rows() - first).min(most as usize));
            let rows = slice.num_rows() as u64;
            let (held, group) = match groups.last_mut() {
                Some(last) if last.0 + rows <= most => last,
                _ => groups.push_mut((0, F::group(&schema).context("compress for", folder)?)),
            };
            F::compress(group, &slice).context("compress for", folder)?;
            *held += rows;
        }
        Ok(())
    };
    let close = |(rows, group)| Ok((rows, F::close(group).context("compress for", folder)?));

    let mut cursor = part.begin(table, group_rows(part, table, export), monitor)?;
    cursor.threads = cursor.threads.min(part.source.working_bytes / F::LEAST_BYTES).max(1);
    cursor.tasks_each = tasks_each(part, table, export, cursor.threads);
    let mut file = create().context("write to", folder)?;
    let (mut total, mut in_file, mut counted) = (0, 0, 0);
    while let Some(groups) = part.next(&mut cursor, monitor, compress, close)? {
        for (rows, group) in groups {
            if in_file + rows > most {
                finish(std::mem::replace(&mut file, create().context("write to", folder)?))?;
                (in_file, counted) = (0, 0);
            }
            file.append(group).context("write to", folder)?;
            monitor.disk.claim(file.size() - counted, folder)?;
            (total, in_file, counted) = (total + rows, in_file + rows, file.size());
            monitor.check_cancelled()?;
        }
    }
    monitor.disk.claim(file.size() - counted, folder)?;
    finish(file).map(|()| total)
}
