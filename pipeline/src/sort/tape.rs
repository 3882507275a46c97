//! Runs of one bucket, read back in the order in which they were written.

use super::run_reader::RunReader;
use super::section::Section;
use super::{Records, Run, RunWriter, block};
use crate::Result;

const SECTION_BYTES: usize = 1 << 20;

/// Appends records to a run.
pub(crate) struct Tape<'a, 'b> {
    run: &'a mut RunWriter<'b>,
    section: Section,
}

impl<'a, 'b> Tape<'a, 'b> {
    pub(crate) fn new(run: &'a mut RunWriter<'b>) -> Self {
        Tape { run, section: Section::default() }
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

    /// Gives `visit` what was appended to `run`, a block at a time.
    pub(crate) fn play<const W: usize>(
        run: &Run,
        mut visit: impl FnMut(&mut Records<W>) -> Result<()>,
    ) -> Result<()> {
        let mut reader = RunReader::new(std::slice::from_ref(run), 0..1, 1)?;
        reader.load(0, &mut Records::default(), |block| visit(block).map(|()| block.clear()))
    }
}
