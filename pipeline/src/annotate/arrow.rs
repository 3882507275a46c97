//! The rows of an Arrow table, which may come from a file of Arrow or Parquet.

use std::fs::File;
use std::io::BufReader;
use std::os::unix::fs::FileExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Float16Type, Float32Type, Float64Type,
};
use arrow_array::{
    Array, RecordBatch, RecordBatchReader, downcast_dictionary_array, downcast_integer_array,
};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use plytree_engine::Rules;
use plytree_storage::Writer;

use super::import::{Field, Rows, import};
use super::{Annotated, number};
use crate::columns::ColumnJob;
use crate::job::{Error, Result};
use crate::tree::Cell;

const PARQUET_BATCH_ROWS: usize = 8192;

/// The table in a file, if that begins as Parquet or Arrow does.
pub(super) fn open(path: &Path) -> Result<Option<Box<dyn RecordBatchReader>>> {
    let mut magic = [0; 6];
    // A pipe is left unread, and a file that does not open is reported as CSV.
    let file = Some(path).filter(|path| path.is_file()).and_then(|path| File::open(path).ok());
    let Some(file) = file.filter(|file| file.read_exact_at(&mut magic, 0).is_ok()) else {
        return Ok(None);
    };
    read(&path.display().to_string(), || {
        let table: Box<dyn RecordBatchReader> = match &magic {
            [b'P', b'A', b'R', b'1', ..] => {
                Box::new(ParquetRecordBatchReader::try_new(file, PARQUET_BATCH_ROWS)?)
            }
            b"ARROW1" => Box::new(FileReader::try_new(BufReader::new(file), None)?),
            [0xff, 0xff, 0xff, 0xff, ..] => {
                Box::new(StreamReader::try_new(BufReader::new(file), None)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(table))
    })
}

/// Arrow's readers panic at some damaged files, and fail at others.
fn read<T>(source: &str, step: impl FnOnce() -> Result<T, ArrowError>) -> Result<T> {
    let read = panic::catch_unwind(AssertUnwindSafe(step))
        .map_or(Err("it is damaged".into()), |read| read.map_err(|error| error.to_string()));
    read.map_err(|cause| Error::Input(format!("cannot read {source}: {cause}")))
}

pub(super) fn store(
    job: ColumnJob,
    writer: &mut Writer,
    source: &str,
    table: &mut dyn RecordBatchReader,
) -> Result<Annotated> {
    let batch = RecordBatch::new_empty(table.schema());
    import(
        job,
        writer,
        source,
        &mut ArrowRows { rules: job.rules, source, table, batch, row: 0, number: 0 },
    )
}

struct ArrowRows<'a> {
    rules: &'a dyn Rules,
    source: &'a str,
    table: &'a mut dyn RecordBatchReader,
    batch: RecordBatch,
    /// The row in hand: in its batch from 0, and in the table from 1.
    row: usize,
    number: u64,
}

impl Rows for ArrowRows<'_> {
    const UNIT: &'static str = "row";

    fn names(&self) -> Vec<String> {
        self.batch.schema_ref().fields().iter().map(|field| field.name().clone()).collect()
    }

    fn advance(&mut self) -> Result<Option<u64>> {
        self.row += 1;
        while self.row >= self.batch.num_rows() {
            let Some(batch) = read(self.source, || self.table.next().transpose())? else {
                return Ok(None);
            };
            self.batch = batch;
            self.row = 0;
        }
        self.number += 1;
        Ok(Some(self.number))
    }

    fn field(&self, column: usize) -> Result<Field, String> {
        field_at(self.batch.column(column), self.row)
    }

    fn position(&self, column: usize) -> Result<Vec<u64>, String> {
        position_at(self.rules, self.batch.column(column), self.row)
    }
}

/// The position whose text is in a `row` of `array`. The error is the cause alone.
pub(crate) fn position_at(
    rules: &dyn Rules,
    array: &dyn Array,
    row: usize,
) -> Result<Vec<u64>, String> {
    let parsed = match text_at(array, row) {
        Some(text) => rules.parse_position(text.trim()),
        // Where a position is written in digits, a data frame takes it for a number.
        None => match field_at(array, row)? {
            Field::Value(Cell::Integer(digits)) => rules.parse_position(&digits.to_string()),
            Field::Empty => return Err("it has no position".into()),
            _ => {
                return Err(format!(
                    "its position is not text, but of the type {}",
                    array.data_type()
                ));
            }
        },
    };
    parsed.map_err(|error| error.to_string())
}

fn field_at(array: &dyn Array, row: usize) -> Result<Field, String> {
    let decimal = |digits: i128, scale: i8| match scale {
        0 => number::integer(digits),
        _ => number::float(digits as f64 / 10f64.powi(scale.into())),
    };
    if *array.data_type() == DataType::Null || array.is_null(row) {
        return Ok(Field::Empty);
    }
    downcast_integer_array! {
        array => number::integer(array.value(row).into()),
        DataType::Boolean => Ok(Field::Value(Cell::Boolean(array.as_boolean().value(row)))),
        DataType::Float16 => number::float(array.as_primitive::<Float16Type>().value(row).into()),
        DataType::Float32 => number::float(array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float64 => number::float(array.as_primitive::<Float64Type>().value(row)),
        DataType::Decimal32(_, scale) => decimal(array.as_primitive::<Decimal32Type>().value(row).into(), *scale),
        DataType::Decimal64(_, scale) => decimal(array.as_primitive::<Decimal64Type>().value(row).into(), *scale),
        DataType::Decimal128(_, scale) => decimal(array.as_primitive::<Decimal128Type>().value(row), *scale),
        other => match in_dictionary(array, row) {
            Some((values, place)) => field_at(values, place),
            None => Ok(Field::Other(format!("of the type {other}"))),
        },
    }
}

fn text_at(array: &dyn Array, row: usize) -> Option<&str> {
    match array.data_type() {
        _ if array.is_null(row) => None,
        DataType::Utf8 => Some(array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => Some(array.as_string::<i64>().value(row)),
        DataType::Utf8View => Some(array.as_string_view().value(row)),
        _ => in_dictionary(array, row).and_then(|(values, place)| text_at(values, place)),
    }
}

/// If `array` is coded by a dictionary, that, and the place there of what `row` holds.
fn in_dictionary(array: &dyn Array, row: usize) -> Option<(&dyn Array, usize)> {
    downcast_dictionary_array! {
        array => Some((&**array.values(), array.key(row)?)),
        _ => None,
    }
}
