//! Writes a key range of a level as a table file.

use std::path::{Path, PathBuf};

use crate::catalog::Range;
use crate::codec::limbs::{Encoder, PAGE_NODES};
use crate::codec::parents::Stretches;
use crate::codec::{Coding, fences};
use crate::db::TableWriter;
use crate::db::address::{self, GROUP_PAGES, PageKind, Place};
use crate::files::Result;

/// More than RocksDB adds to a file, and to a page of each kind.
const TABLE_OVERHEAD: usize = 4096;
const PAGE_OVERHEAD: usize = 128;

/// Writes one key range of a level as an SST file, for [`Writer::commit`](crate::Writer::commit).
pub struct RangeWriter {
    path: PathBuf,
    /// Made with the first page, since RocksDB refuses an empty file.
    table: Option<TableWriter>,
    encoder: Encoder,
    stretches: Box<Stretches>,
    depth: u32,
    key_words: usize,
    range: Range,
    /// The bytes of all pages so far, as they will be on disk.
    encoded: u64,
    /// The nodes of a page that is not yet full.
    keys: Vec<u64>,
    parents: Vec<u64>,
    group: Group,
}

/// Encoded pages that wait for the rest of their group.
#[derive(Default)]
struct Group {
    first_page: u32,
    fences: Vec<u8>,
    keys: Pages,
    parents: Pages,
}

impl Group {
    fn bytes(&self) -> usize {
        self.fences.len() + self.keys.bytes.len() + self.parents.bytes.len()
    }
}

#[derive(Default)]
struct Pages {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Pages {
    fn push(&mut self, encode: impl FnOnce(&mut Vec<u8>)) {
        encode(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    /// Moves the pages to `table`, filed from `place` on.
    fn drain(&mut self, table: &mut TableWriter, mut place: Place, kind: PageKind) -> Result<()> {
        let mut start = 0;
        for end in self.ends.drain(..) {
            table.put(&address::page(place, kind), &self.bytes[start..end])?;
            start = end;
            place.page += 1;
        }
        self.bytes.clear();
        Ok(())
    }
}

impl RangeWriter {
    /// A writer of range `number` of the level at `depth`. A range with a higher number must hold
    /// higher keys.
    pub fn new(path: &Path, depth: u32, number: u32, key_words: usize) -> RangeWriter {
        RangeWriter {
            path: path.into(),
            table: None,
            encoder: Encoder::new(),
            stretches: Stretches::new(),
            depth,
            key_words,
            range: Range {
                coding: Coding::Limbs,
                number,
                nodes: 0,
                bytes: 0,
                fences: Vec::new(),
                last_key: Vec::new(),
            },
            encoded: 0,
            keys: Vec::new(),
            parents: Vec::new(),
            group: Group::default(),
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
        let unencoded = size_of_val(&*self.keys) + size_of_val(&*self.parents);
        self.encoded + (2 * unencoded + TABLE_OVERHEAD) as u64
    }

    /// Syncs the file and describes it. With no nodes there is neither a file nor a range.
    pub fn finish(mut self) -> Result<Option<Range>> {
        if !self.parents.is_empty() {
            self.end_page()?;
        }
        if !self.group.fences.is_empty() {
            self.end_group()?;
        }
        let Some(table) = self.table else { return Ok(None) };
        Ok(Some(Range { bytes: table.finish()?, ..self.range }))
    }

    fn end_page(&mut self) -> Result<()> {
        let held = self.group.bytes();
        let first_key = &self.keys[..self.key_words];
        if self.group.fences.is_empty() {
            self.range.fences.extend_from_slice(first_key);
        }
        fences::write(first_key, &mut self.group.fences);
        self.group.keys.push(|page| self.encoder.keys(&self.keys, self.key_words, page));
        self.group.parents.push(|page| self.stretches.write(&self.parents, page));
        self.encoded += (self.group.bytes() - held + PAGE_OVERHEAD) as u64;
        self.range.nodes += self.parents.len() as u64;
        self.range.last_key.clear();
        self.range.last_key.extend_from_slice(&self.keys[self.keys.len() - self.key_words..]);
        self.keys.clear();
        self.parents.clear();
        if self.group.keys.ends.len() == GROUP_PAGES { self.end_group() } else { Ok(()) }
    }

    fn end_group(&mut self) -> Result<()> {
        let table = match &mut self.table {
            Some(table) => table,
            none => none.insert(TableWriter::create(&self.path)?),
        };
        let group = &mut self.group;
        let place = Place { depth: self.depth, range: self.range.number, page: group.first_page };
        table.put(&address::page(place, PageKind::Fences), &group.fences)?;
        group.fences.clear();
        group.first_page += GROUP_PAGES as u32;
        group.keys.drain(table, place, PageKind::Keys)?;
        group.parents.drain(table, place, PageKind::Parents)
    }
}
