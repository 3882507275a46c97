//! Values for nodes that arrive in any order, kept on disk until all are there.
//!
//! They are filed in blocks by span of ids. Each span is then applied on its own, so a draft's pages are
//! written once, however the values were scattered.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use plytree_storage::codec::{Malformed, varint};
use plytree_storage::files::ScratchFile;
use plytree_storage::{ColumnDraft, Number};

use super::{ColumnJob, SPAN_NODES};
use crate::job::{Phase, Result};

/// Records of an id and so many numbers. Many threads may add to it.
pub(crate) struct Updates {
    file: ScratchFile,
    width: usize,
    /// For each span that has any, its blocks in the order of their arrival.
    blocks: Mutex<BTreeMap<u64, Vec<Range<u64>>>>,
}

/// Adds records, whose ids should ascend. It must be [finished](UpdateWriter::finish).
pub(crate) struct UpdateWriter<'a> {
    updates: &'a Updates,
    span: u64,
    block: Vec<u8>,
}

impl Updates {
    pub(crate) fn new(job: ColumnJob, width: usize) -> Result<Updates> {
        Ok(Updates { file: ScratchFile::new(job.scratch)?, width, blocks: Mutex::default() })
    }

    pub(crate) fn writer(&self) -> UpdateWriter<'_> {
        UpdateWriter { updates: self, span: 0, block: Vec::new() }
    }

    /// Folds the numbers for each node and draft by `merge`, from zero and in the order of their arrival.
    /// `encode` then says what to store in that draft, if anything.
    /// Returns how many nodes had a record.
    pub(crate) fn apply(
        self,
        job: ColumnJob,
        drafts: &[ColumnDraft],
        merge: impl Fn(Number, Number) -> Number + Sync,
        encode: impl Fn(usize, Number) -> Option<Number> + Sync,
    ) -> Result<u64> {
        let Updates { file, width, blocks } = self;
        let spans = Vec::from_iter(blocks.into_inner().unwrap_or_else(PoisonError::into_inner));
        job.monitor.begin(0, Phase::Store, 0, spans.len() as u64 * SPAN_NODES)?;
        let nodes = job.each_task(spans.len(), |task| {
            let (span, blocks) = &spans[task];
            // For each id of the span that has a record, one more than its row of `merged`.
            let mut rows = vec![0u32; SPAN_NODES as usize];
            let mut merged: Vec<Number> = Vec::new();
            let mut bytes = Vec::new();
            for block in blocks {
                file.read(block.clone(), &mut bytes)?;
                let mut rest = &bytes[..];
                let mut merge_record = || {
                    let row = rows.get_mut(varint::read(&mut rest)? as usize).ok_or(Malformed)?;
                    if *row == 0 {
                        merged.resize(merged.len() + width, 0);
                        *row = (merged.len() / width) as u32;
                    }
                    for number in &mut merged[(*row as usize - 1) * width..][..width] {
                        *number = merge(*number, varint::read_wide(&mut rest)?);
                    }
                    Ok(!rest.is_empty())
                };
                while merge_record().map_err(|Malformed| file.garbled())? {}
            }
            let mut writers = Vec::from_iter(drafts.iter().map(ColumnDraft::writer));
            for (id, &row) in (span * SPAN_NODES..).zip(&rows).filter(|&(_, &row)| row > 0) {
                let numbers = &merged[(row as usize - 1) * width..];
                for (column, (writer, &number)) in writers.iter_mut().zip(numbers).enumerate() {
                    encode(column, number).map_or(Ok(()), |number| writer.set(id, number))?;
                }
            }
            writers.iter_mut().try_for_each(|writer| writer.flush())?;
            job.monitor.advance(SPAN_NODES).map(|()| (merged.len() / width) as u64)
        })?;
        Ok(nodes.into_iter().sum())
    }
}

impl UpdateWriter<'_> {
    pub(crate) fn push(&mut self, id: u64, numbers: &[Number]) -> Result<()> {
        if id / SPAN_NODES != self.span {
            self.finish()?;
            self.span = id / SPAN_NODES;
        }
        varint::write(id % SPAN_NODES, &mut self.block);
        numbers.iter().for_each(|&number| varint::write_wide(number, &mut self.block));
        Ok(())
    }

    pub(crate) fn finish(&mut self) -> Result<()> {
        if !self.block.is_empty() {
            let extent = self.updates.file.append(&self.block)?;
            let mut blocks = self.updates.blocks.lock().unwrap_or_else(PoisonError::into_inner);
            blocks.entry(self.span).or_default().push(extent);
            self.block.clear();
        }
        Ok(())
    }
}
