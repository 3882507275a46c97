//! A column that a job is still working out.
//!
//! Its pages lie in a scratch file, coded as the store will have them. So threads can fill it in any
//! order, and read back what they need, in a few bytes of memory for each thousand nodes.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::catalog::{ColumnSpec, ids_in_page};
use crate::codec::Malformed;
use crate::codec::numbers::{Decoder, Encoder, Number, PAGE_NUMBERS};
use crate::db::{TableWriter, address};
use crate::files::{Result, ScratchFile};

/// An extent is its start in the file, above so many bits for its length.
const LENGTH_BITS: u32 = 16;
/// Stands for a number that a writer has not set, so no column can hold it.
const UNSET: Number = Number::MAX;

/// So many pages can be changed in part at a time.
const PATCH_LOCKS: usize = 64;

/// A number for each node, all zero at first, for
/// [`Writer::commit_columns`](crate::Writer::commit_columns). Many threads may share one.
pub struct ColumnDraft {
    file: ScratchFile,
    nodes: u64,
    /// Where each page's latest version lies. One that is all zeros has no bytes.
    extents: Box<[AtomicU64]>,
    /// Held to change a part of a page, since another writer may have the rest.
    patching: [Mutex<()>; PATCH_LOCKS],
    /// The hash of the file's first so many bytes, as of the last [`ColumnDraft::mark`].
    hashed: (Xxh3, u64),
}

/// All that is needed, beside its file, to take a [`ColumnDraft`] up as it once was.
#[derive(Serialize, Deserialize)]
pub struct DraftMark {
    bytes: u64,
    hash: u64,
    extents: Vec<u64>,
}

impl ColumnDraft {
    /// A draft for so many `nodes`, with its file in the folder `scratch`.
    pub fn new(nodes: u64, scratch: &Path) -> Result<ColumnDraft> {
        Ok(ColumnDraft::in_file(nodes, ScratchFile::new(scratch)?))
    }

    /// A draft in the file at `path`, which it empties, and which outlasts it.
    pub fn create(nodes: u64, path: &Path) -> Result<ColumnDraft> {
        Ok(ColumnDraft::in_file(nodes, ScratchFile::named(path, 0)?))
    }

    /// The draft at `path` as it was at `mark`, unless the file no longer holds that.
    pub fn reopen(nodes: u64, path: &Path, mark: DraftMark) -> Result<Option<ColumnDraft>> {
        let mut draft = ColumnDraft::in_file(nodes, ScratchFile::named(path, mark.bytes)?);
        let is_whole =
            draft.hash_to(mark.bytes)? == mark.hash && draft.extents.len() == mark.extents.len();
        draft.extents = mark.extents.into_iter().map(AtomicU64::new).collect();
        Ok(is_whole.then_some(draft))
    }

    fn in_file(nodes: u64, file: ScratchFile) -> ColumnDraft {
        let pages = nodes.div_ceil(PAGE_NUMBERS as u64);
        ColumnDraft {
            file,
            nodes,
            extents: (0..pages).map(|_| AtomicU64::new(0)).collect(),
            patching: std::array::from_fn(|_| Mutex::default()),
            hashed: (Xxh3::new(), 0),
        }
    }

    /// Brings it to the disk. Pages are only ever appended, so later changes do not spoil the mark.
    pub fn mark(&mut self) -> Result<DraftMark> {
        let bytes = self.file.sync()?;
        let extents = self.extents.iter().map(|extent| extent.load(Acquire)).collect();
        Ok(DraftMark { bytes, hash: self.hash_to(bytes)?, extents })
    }

    fn hash_to(&mut self, end: u64) -> Result<u64> {
        let (hasher, start) = &mut self.hashed;
        let mut bytes = Vec::new();
        while *start < end {
            self.file.read(*start..end.min(*start + (1 << 20)), &mut bytes)?;
            hasher.update(&bytes);
            *start += bytes.len() as u64;
        }
        Ok(hasher.digest())
    }

    /// Reads it. A page that changes meanwhile may be seen as it was.
    pub fn reader(&self) -> DraftReader<'_> {
        let decoder = Decoder::default();
        DraftReader { draft: self, decoder, bytes: Vec::new(), page: None, numbers: Vec::new() }
    }

    /// Changes it. Writers may share a page, but not an id.
    pub fn writer(&self) -> DraftWriter<'_> {
        DraftWriter { stored: self.reader(), encoder: None, page: 0, changes: Vec::new() }
    }

    fn extent(&self, page: u64) -> Range<u64> {
        let packed = self.extents[page as usize].load(Acquire);
        let start = packed >> LENGTH_BITS;
        start..start + packed % (1 << LENGTH_BITS)
    }

    /// Writes it as the table of the column with this `number`.
    pub(super) fn write_table(&self, path: &Path, spec: &ColumnSpec, number: u64) -> Result<()> {
        let mut table = TableWriter::create(path)?;
        let mut encoder = Encoder::default();
        let mut bytes = Vec::new();
        for page in 0..self.extents.len() as u64 {
            let address = address::column(number, page);
            let extent = self.extent(page);
            if !extent.is_empty() {
                self.file.read(extent, &mut bytes)?;
                table.put(&address, &bytes)?;
            } else if page == 0 || !spec.is_sparse() {
                // The first page shows that the column is there.
                table.put(&address, encoder.write(&vec![0; ids_in_page(page, self.nodes)]))?;
            }
        }
        table.finish().map(drop)
    }
}

/// Reads a [`ColumnDraft`]. It is quickest when the ids ascend.
pub struct DraftReader<'a> {
    draft: &'a ColumnDraft,
    decoder: Decoder,
    bytes: Vec<u8>,
    page: Option<u64>,
    numbers: Vec<Number>,
}

impl DraftReader<'_> {
    /// The number of a node.
    #[inline]
    pub fn get(&mut self, id: u64) -> Result<Number> {
        let page = id / PAGE_NUMBERS as u64;
        if self.page != Some(page) {
            self.load(page)?;
        }
        Ok(self.numbers[id as usize % PAGE_NUMBERS])
    }

    fn load(&mut self, page: u64) -> Result<()> {
        let DraftReader { draft, decoder, bytes, numbers, .. } = self;
        let count = ids_in_page(page, draft.nodes);
        let extent = draft.extent(page);
        self.page = None;
        if extent.is_empty() {
            numbers.clear();
            numbers.resize(count, 0);
        } else {
            draft.file.read(extent, bytes)?;
            decoder.read(bytes, count, numbers).map_err(|Malformed| draft.file.garbled())?;
        }
        self.page = Some(page);
        Ok(())
    }
}

/// Changes a [`ColumnDraft`], a page at a time, so the ids should ascend. It must be
/// [flushed](DraftWriter::flush) at the end.
pub struct DraftWriter<'a> {
    stored: DraftReader<'a>,
    encoder: Option<Encoder>,
    page: u64,
    /// For each id of `page`, its new number or [`UNSET`]. It is empty once flushed.
    changes: Vec<Number>,
}

impl DraftWriter<'_> {
    /// The greatest number that a column can hold.
    pub const MAX: Number = UNSET - 1;

    /// Gives a node its number.
    #[inline]
    pub fn set(&mut self, id: u64, number: Number) -> Result<()> {
        let page = id / PAGE_NUMBERS as u64;
        if self.page != page || self.changes.is_empty() {
            self.flush()?;
            self.page = page;
            self.changes.resize(ids_in_page(page, self.stored.draft.nodes), UNSET);
        }
        self.changes[id as usize % PAGE_NUMBERS] = number;
        Ok(())
    }

    /// Shows its changes to readers.
    pub fn flush(&mut self) -> Result<()> {
        let DraftWriter { stored, encoder, page, changes } = self;
        if changes.is_empty() {
            return Ok(());
        }
        let draft = stored.draft;
        let is_partial = changes.contains(&UNSET);
        let lock = &draft.patching[*page as usize % PATCH_LOCKS];
        let _alone = is_partial.then(|| lock.lock().unwrap_or_else(PoisonError::into_inner));
        if is_partial {
            stored.load(*page)?;
            let unset = changes.iter_mut().zip(&stored.numbers).filter(|(new, _)| **new == UNSET);
            unset.for_each(|(new, &old)| *new = old);
        }
        let mut packed = 0;
        if changes.iter().any(|&number| number != 0) {
            let extent = draft.file.append(encoder.get_or_insert_default().write(changes))?;
            packed = extent.start << LENGTH_BITS | (extent.end - extent.start);
        }
        draft.extents[*page as usize].store(packed, Release);
        changes.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_reopens_as_it_was_marked_unless_its_file_has_changed() {
        let scratch = tempfile::tempdir().unwrap();
        let path = &scratch.path().join("draft");
        let mut draft = ColumnDraft::create(10, path).unwrap();
        let set = |draft: &ColumnDraft, number| {
            let mut writer = draft.writer();
            writer.set(3, number).and_then(|()| writer.flush()).unwrap();
        };
        set(&draft, 7);
        let [first, second] = [(); 2].map(|()| draft.mark().unwrap());
        set(&draft, 8);
        let reopened = ColumnDraft::reopen(10, path, first).unwrap().unwrap();
        assert_eq!(reopened.reader().get(3).unwrap(), 7);
        std::fs::write(path, "other").unwrap();
        assert!(ColumnDraft::reopen(10, path, second).unwrap().is_none());
    }

    #[test]
    fn writers_that_share_pages_keep_each_others_numbers() {
        let scratch = tempfile::tempdir().unwrap();
        let nodes = 40 * PAGE_NUMBERS as u64 + 5;
        let draft = ColumnDraft::new(nodes, scratch.path()).unwrap();
        let number =
            |id: u64| if id % 3 == 2 { 0 } else { DraftWriter::MAX / Number::from(id + 1) };
        let fill = |first: u64| {
            let mut writer = draft.writer();
            (first..nodes).step_by(3).for_each(|id| writer.set(id, number(id)).unwrap());
            writer.flush().unwrap();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| fill(0));
            fill(1);
        });
        let mut reader = draft.reader();
        assert!((0..nodes).all(|id| reader.get(id).unwrap() == number(id)));
    }
}
