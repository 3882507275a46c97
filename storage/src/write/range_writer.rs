//! Writes a key range of a level from its keys, with parents as ranks.

use std::path::Path;

use super::table::{Finished, RangeTable, Target};
use crate::catalog::Range;
use crate::codec::Coding;
use crate::codec::limbs::{Encoder, PAGE_NODES};
use crate::codec::parents::Stretches;
use crate::files::Result;

/// Writes one key range of a level as an SST file, for [`Writer::commit`](crate::Writer::commit).
pub struct RangeWriter {
    table: RangeTable,
    encoder: Encoder,
    stretches: Box<Stretches>,
    key_words: usize,
    /// The nodes of a page that is not yet full.
    keys: Vec<u64>,
    parents: Vec<u64>,
}

impl RangeWriter {
    /// A writer of range `number` of the level at `depth`. A range with a higher number must hold
    /// higher keys.
    pub fn new(path: &Path, depth: u32, number: u32, key_words: usize) -> RangeWriter {
        RangeWriter::to(Target::file(path), depth, number, key_words)
    }

    /// The bytes that these nodes would take in pages. It writes no file.
    pub fn measure(keys: &[u64], parents: &[u64], key_words: usize) -> Result<u64> {
        let mut writer = RangeWriter::to(Target::Memory(Vec::new()), 0, 0, key_words);
        writer.append(keys, parents)?;
        Ok(writer.finish()?.map_or(0, |range| range.bytes))
    }

    pub(super) fn to(target: Target, depth: u32, number: u32, key_words: usize) -> RangeWriter {
        RangeWriter {
            table: RangeTable::new(target, depth, number, Coding::Limbs),
            encoder: Encoder::new(),
            stretches: Stretches::new(),
            key_words,
            keys: Vec::new(),
            parents: Vec::new(),
        }
    }

    /// Appends nodes, whose keys ascend, with the rank of each one's parent (0 for a root).
    pub fn append(&mut self, mut keys: &[u64], mut parents: &[u64]) -> Result<()> {
        assert_eq!(keys.len(), parents.len() * self.key_words);
        while !parents.is_empty() {
            let count = parents.len().min(PAGE_NODES - self.parents.len());
            self.keys.extend_from_slice(&keys[..count * self.key_words]);
            self.parents.extend_from_slice(&parents[..count]);
            keys = &keys[count * self.key_words..];
            parents = &parents[count..];
            if self.parents.len() == PAGE_NODES {
                self.end_page()?;
            }
        }
        Ok(())
    }

    /// A little more than the file's size would be if it were finished now.
    pub fn size(&self) -> u64 {
        self.table.size() + 2 * (size_of_val(&*self.keys) + size_of_val(&*self.parents)) as u64
    }

    /// Syncs the file and describes it. With no nodes there is neither a file nor a range.
    pub fn finish(self) -> Result<Option<Range>> {
        Ok(self.end()?.map(|finished| finished.range))
    }

    pub(super) fn end(mut self) -> Result<Option<Finished>> {
        if !self.parents.is_empty() {
            self.end_page()?;
        }
        self.table.finish()
    }

    fn end_page(&mut self) -> Result<()> {
        let RangeWriter { table, encoder, stretches, key_words, keys, parents } = self;
        table.keys().push(|page| encoder.keys(keys, *key_words, page));
        table.parents().push(|page| stretches.write(parents, page));
        table.end_page(parents.len(), &keys[..*key_words], &keys[keys.len() - *key_words..])?;
        keys.clear();
        parents.clear();
        Ok(())
    }
}
