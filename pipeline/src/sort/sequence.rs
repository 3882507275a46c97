//! Runs used as plain sequences: they have one bucket, and are read back in the order in which they
//! were written. Sampling keeps its candidates in them.

use super::run_reader::RunReader;
use super::section::Section;
use super::{Records, Run, RunWriter, block};
use crate::job::Result;

const SECTION_BYTES: usize = 1 << 20;

/// Appends records to a run.
pub(crate) struct SequenceWriter<'a, 'b> {
    run: &'a mut RunWriter<'b>,
    section: Section,
}

impl<'a, 'b> SequenceWriter<'a, 'b> {
    pub(crate) fn new(run: &'a mut RunWriter<'b>) -> Self {
        SequenceWriter { run, section: Section::default() }
    }

    pub(crate) fn append<const W: usize>(&mut self, records: &Records<W>) -> Result<()> {
        let payloads = records.payloads.chunks(block::MAX_RECORDS);
        for (keys, payloads) in records.keys.chunks(block::MAX_RECORDS).zip(payloads) {
            self.section.push(0, keys, payloads);
            if self.section.memory() >= SECTION_BYTES {
                self.run.add(&mut self.section, 1)?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        if self.section.blocks.is_empty() { Ok(()) } else { self.run.add(&mut self.section, 1) }
    }
}

/// Gives `visit` what a [`SequenceWriter`] appended to `run`, a block at a time.
pub(crate) fn read_sequence<const W: usize>(
    run: &Run,
    mut visit: impl FnMut(&mut Records<W>) -> Result<()>,
) -> Result<()> {
    let runs = [run];
    let mut reader = RunReader::new(&runs, 0..1, 1)?;
    reader.load(0, &mut Records::default(), |block| visit(block).map(|()| block.clear()))
}
