//! Parquet files, with a row group for each task.

use std::fs::File;
use std::io::{self, Write};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

use super::write::{TableFile, ZSTD_LEVEL};

/// The memory that each column of each row group takes until its file is finished.
pub(super) const FOOTER_BYTES: u64 = 1200;

pub(super) struct ParquetFile(SerializedFileWriter<File>);

fn start<W: Write + Send>(
    out: W,
    schema: &SchemaRef,
) -> Result<(SerializedFileWriter<W>, ArrowRowGroupWriterFactory)> {
    // Readers that know no Arrow see the metadata here.
    let mut metadata = Vec::from_iter(
        schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone())),
    );
    metadata.sort_by(|a, b| a.key.cmp(&b.key));
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(ZSTD_LEVEL)?))
        // The footer waits in memory, and an index of pages would make it grow with the table.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_data_page_size_limit(256 << 10)
        .set_dictionary_page_size_limit(64 << 10)
        .set_key_value_metadata(Some(metadata))
        .set_column_dictionary_enabled("position".into(), false);
    for ids in ["id", "parent", "src", "dst"] {
        properties = properties
            .set_column_dictionary_enabled(ids.into(), false)
            .set_column_encoding(ids.into(), Encoding::DELTA_BINARY_PACKED);
    }
    ArrowWriter::try_new(out, schema.clone(), Some(properties.build()))?.into_serialized_writer()
}

impl TableFile for ParquetFile {
    type Group = Vec<ArrowColumnWriter>;
    type Closed = Vec<ArrowColumnChunk>;

    /// Each open column has a zstd context and a page.
    const LEAST_BYTES: usize = 28 << 20;

    fn group(schema: &SchemaRef) -> io::Result<Self::Group> {
        // Column writers come only from a file writer, so this starts one that writes nowhere.
        let (_, factory) = start(io::sink(), schema)?;
        Ok(factory.create_column_writers(0)?)
    }

    fn compress(group: &mut Self::Group, batch: &RecordBatch) -> io::Result<()> {
        for ((writer, field), array) in
            group.iter_mut().zip(batch.schema_ref().fields()).zip(batch.columns())
        {
            compute_leaves(field, array)?.iter().try_for_each(|leaf| writer.write(leaf))?;
        }
        Ok(())
    }

    fn close(group: Self::Group) -> io::Result<Self::Closed> {
        Ok(group.into_iter().map(ArrowColumnWriter::close).collect::<Result<_>>()?)
    }

    fn create(file: File, schema: &SchemaRef) -> io::Result<ParquetFile> {
        let (writer, _) = start(file, schema)?;
        Ok(ParquetFile(writer))
    }

    fn append(&mut self, columns: Self::Closed) -> io::Result<()> {
        let mut group = self.0.next_row_group()?;
        columns.into_iter().try_for_each(|column| column.append_to_row_group(&mut group))?;
        Ok(group.close().map(drop)?)
    }

    fn size(&self) -> u64 {
        self.0.bytes_written() as u64
    }

    fn finish(self) -> io::Result<File> {
        Ok(self.0.into_inner()?)
    }
}
