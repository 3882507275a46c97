//! Arrow IPC files. Arrow's own file writer compresses as it writes, all on one thread. Here tasks
//! compress their batches in parallel, so the file's framing and footer are written by hand.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use arrow_array::RecordBatch;
use arrow_ipc::convert::IpcSchemaEncoder;
use arrow_ipc::writer::{
    DictionaryTracker, EncodedData, IpcDataGenerator, IpcWriteContext, IpcWriteOptions,
    write_message,
};
use arrow_ipc::{Block, CompressionType, FooterBuilder, MetadataVersion};
use arrow_schema::SchemaRef;
use flatbuffers::FlatBufferBuilder;

use super::write::{TableFile, ZSTD_LEVEL};

const MAGIC: &[u8] = b"ARROW1";
const END_OF_STREAM: [u8; 8] = [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0];

/// The magic, a stream of messages, and a footer that says where each batch lies.
pub(super) struct IpcFile {
    file: BufWriter<File>,
    schema: SchemaRef,
    batches: Vec<Block>,
    size: u64,
}

fn options() -> IpcWriteOptions {
    IpcWriteOptions::try_new(8, false, MetadataVersion::V5)
        .and_then(|options| options.try_with_compression(Some(CompressionType::ZSTD)))
        .and_then(|options| options.try_with_compression_level(Some(ZSTD_LEVEL)))
        .expect("version 5 has zstd")
}

impl IpcFile {
    fn write(&mut self, message: EncodedData) -> io::Result<Block> {
        let (header, body) =
            write_message(&mut self.file, message, &options()).map_err(io::Error::other)?;
        let block = Block::new(self.size as i64, header as i32, body as i64);
        self.size += (header + body) as u64;
        Ok(block)
    }
}

impl TableFile for IpcFile {
    type Group = Vec<EncodedData>;
    type Closed = Vec<EncodedData>;

    const LEAST_BYTES: usize = 4 << 20;

    fn group(_: &SchemaRef) -> io::Result<Self::Group> {
        Ok(Vec::new())
    }

    fn compress(group: &mut Self::Group, batch: &RecordBatch) -> io::Result<()> {
        let mut dictionaries = DictionaryTracker::new(true);
        let mut context = IpcWriteContext::default();
        let encoded =
            IpcDataGenerator::default().encode(batch, &mut dictionaries, &options(), &mut context);
        // No column has a dictionary.
        let (_, mut encoded) = encoded.map_err(io::Error::other)?;
        encoded.arrow_data.shrink_to_fit();
        group.push(encoded);
        Ok(())
    }

    fn close(group: Self::Group) -> io::Result<Self::Closed> {
        Ok(group)
    }

    fn create(file: File, schema: &SchemaRef) -> io::Result<IpcFile> {
        let mut ipc = IpcFile {
            file: BufWriter::new(file),
            schema: schema.clone(),
            batches: Vec::new(),
            size: 8,
        };
        ipc.file.write_all(&[MAGIC, &[0; 2]].concat())?;
        let mut dictionaries = DictionaryTracker::new(true);
        ipc.write(IpcDataGenerator::default().schema_to_bytes_with_dictionary_tracker(
            schema,
            &mut dictionaries,
            &options(),
        ))?;
        Ok(ipc)
    }

    fn append(&mut self, group: Self::Closed) -> io::Result<()> {
        group
            .into_iter()
            .try_for_each(|batch| self.write(batch).map(|block| self.batches.push(block)))
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn finish(mut self) -> io::Result<File> {
        let mut builder = FlatBufferBuilder::new();
        let dictionaries = builder.create_vector::<Block>(&[]);
        let batches = builder.create_vector(&self.batches);
        let schema = IpcSchemaEncoder::new().schema_to_fb_offset(&mut builder, &self.schema);
        let mut footer = FooterBuilder::new(&mut builder);
        footer.add_version(MetadataVersion::V5);
        footer.add_schema(schema);
        footer.add_dictionaries(dictionaries);
        footer.add_recordBatches(batches);
        let footer = footer.finish();
        builder.finish(footer, None);
        let footer = builder.finished_data();
        for bytes in [&END_OF_STREAM, footer, &(footer.len() as i32).to_le_bytes(), MAGIC] {
            self.file.write_all(bytes)?;
        }
        Ok(self.file.into_inner()?)
    }
}
