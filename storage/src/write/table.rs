//! Files the encoded pages of one range in a table, whatever their coding.

use std::path::{Path, PathBuf};

use crate::catalog::Range;
use crate::codec::{Coding, fences};
use crate::db::TableWriter;
use crate::db::address::{self, Address, GROUP_PAGES, PageKind, Place};
use crate::files::Result;

/// More than RocksDB adds to a file, and to a page of each kind.
const TABLE_OVERHEAD: u64 = 4096;
const PAGE_OVERHEAD: u64 = 128;

/// For each page, push its [keys](RangeTable::keys) and its [parents](RangeTable::parents), and
/// then call [`RangeTable::end_page`].
pub(super) struct RangeTable {
    target: Target,
    depth: u32,
    range: Range,
    /// The pages of the groups that are written, and their bytes.
    written_pages: u32,
    written_bytes: u64,
    /// The pages that wait for the rest of their group.
    fences: Vec<u8>,
    keys: HeldPages,
    parents: HeldPages,
}

/// Where pages go.
pub(super) enum Target {
    /// The table is made with the first page, since RocksDB refuses an empty file.
    File {
        path: PathBuf,
        table: Option<TableWriter>,
    },
    Memory(Vec<(Address, Vec<u8>)>),
}

impl Target {
    pub(super) fn file(path: &Path) -> Target {
        Target::File { path: path.into(), table: None }
    }

    fn put(&mut self, address: Address, page: &[u8]) -> Result<()> {
        match self {
            Target::File { table: Some(table), .. } => table.put(&address, page),
            Target::File { path, table } => {
                table.insert(TableWriter::create(path)?).put(&address, page)
            }
            Target::Memory(pages) => {
                pages.push((address, page.into()));
                Ok(())
            }
        }
    }
}

/// A range, and its pages if they went to memory.
pub(super) struct Finished {
    pub(super) range: Range,
    pub(super) pages: Vec<(Address, Vec<u8>)>,
}

#[derive(Default)]
pub(super) struct HeldPages {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl HeldPages {
    /// Adds the page that `encode` appends.
    pub(super) fn push(&mut self, encode: impl FnOnce(&mut Vec<u8>)) {
        encode(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    /// Moves the pages to `table`, filed from `place` on.
    fn drain(&mut self, table: &mut Target, mut place: Place, kind: PageKind) -> Result<()> {
        let mut start = 0;
        for end in self.ends.drain(..) {
            table.put(address::page(place, kind), &self.bytes[start..end])?;
            start = end;
            place.page += 1;
        }
        self.bytes.clear();
        Ok(())
    }
}

impl RangeTable {
    pub(super) fn new(target: Target, depth: u32, number: u32, coding: Coding) -> RangeTable {
        RangeTable {
            target,
            depth,
            range: Range {
                coding,
                number,
                nodes: 0,
                bytes: 0,
                fences: Vec::new(),
                last_key: Vec::new(),
            },
            written_pages: 0,
            written_bytes: 0,
            fences: Vec::new(),
            keys: HeldPages::default(),
            parents: HeldPages::default(),
        }
    }

    pub(super) fn keys(&mut self) -> &mut HeldPages {
        &mut self.keys
    }

    pub(super) fn parents(&mut self) -> &mut HeldPages {
        &mut self.parents
    }

    pub(super) fn end_page(
        &mut self,
        nodes: usize,
        first_key: &[u64],
        last_key: &[u64],
    ) -> Result<()> {
        if self.fences.is_empty() {
            self.range.fences.extend_from_slice(first_key);
        }
        fences::write(first_key, &mut self.fences);
        self.range.nodes += nodes as u64;
        last_key.clone_into(&mut self.range.last_key);
        if self.keys.ends.len() == GROUP_PAGES { self.end_group() } else { Ok(()) }
    }

    /// A little more than the file's size would be with the pages so far.
    pub(super) fn size(&self) -> u64 {
        let pages = u64::from(self.written_pages) + self.keys.ends.len() as u64;
        TABLE_OVERHEAD + pages * PAGE_OVERHEAD + self.written_bytes + self.held_bytes()
    }

    /// Syncs the file and describes it. With no nodes there is neither a file nor a range.
    pub(super) fn finish(mut self) -> Result<Option<Finished>> {
        if !self.fences.is_empty() {
            self.end_group()?;
        }
        let (bytes, pages) = match self.target {
            Target::File { table: Some(table), .. } => (table.finish()?, Vec::new()),
            Target::Memory(pages) if !pages.is_empty() => (self.written_bytes, pages),
            _ => return Ok(None),
        };
        Ok(Some(Finished { range: Range { bytes, ..self.range }, pages }))
    }

    fn held_bytes(&self) -> u64 {
        (self.fences.len() + self.keys.bytes.len() + self.parents.bytes.len()) as u64
    }

    fn end_group(&mut self) -> Result<()> {
        let place = Place { depth: self.depth, range: self.range.number, page: self.written_pages };
        self.written_pages += self.keys.ends.len() as u32;
        self.written_bytes += self.held_bytes();
        let table = &mut self.target;
        table.put(address::page(place, PageKind::Fences), &self.fences)?;
        self.fences.clear();
        self.keys.drain(table, place, PageKind::Keys)?;
        self.parents.drain(table, place, PageKind::Parents)
    }
}
