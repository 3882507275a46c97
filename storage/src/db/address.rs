//! The keys under which RocksDB files pages and records. They are big-endian, so that each file
//! covers a stretch of addresses that no other touches, and RocksDB never rewrites one.

use std::fmt;

/// The pages that share one page of fences.
pub(crate) const GROUP_PAGES: usize = 256;

/// The first byte of the addresses of levels, and of columns.
const TREE: u8 = b'T';
const COLUMNS: u8 = b'V';

/// What a page of a level holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PageKind {
    /// The first key of each page of a group.
    Fences = b'f' as isize,
    Keys = b'k' as isize,
    /// The rank of each node's parent in the level before.
    Parents = b'p' as isize,
}

impl fmt::Display for PageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            PageKind::Fences => "fence",
            PageKind::Keys => "key",
            PageKind::Parents => "parent",
        })
    }
}

pub(crate) type Address = [u8; 15];

/// Where a page of a level is filed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) depth: u32,
    pub(crate) range: u32,
    /// Counted within the range.
    pub(crate) page: u32,
}

/// Level, range, group, kind, page in the group. Addresses must be written in ascending order, so
/// with the kind below the group, a writer has to hold back only one group.
pub(crate) fn page(place: Place, kind: PageKind) -> Address {
    let group = place.page / GROUP_PAGES as u32;
    let page = place.page % GROUP_PAGES as u32;
    let mut address = [TREE; 15];
    for (field, number) in address[1..].chunks_exact_mut(4).zip([place.depth, place.range, group]) {
        field.copy_from_slice(&number.to_be_bytes());
    }
    address[13..].copy_from_slice(&[kind as u8, page as u8]);
    address
}

/// A level's record stands just before its pages.
pub(crate) fn record(depth: u32) -> [u8; 5] {
    let [a, b, c, d] = depth.to_be_bytes();
    [TREE, a, b, c, d]
}

/// A second copy of the record stands just after them, in a file of its own.
pub(crate) fn spare_record(depth: u32) -> [u8; 6] {
    let [tree, a, b, c, d] = record(depth);
    [tree, a, b, c, d, u8::MAX]
}

/// The level that an address belongs to, unless it is a column's.
pub(crate) fn depth_of(address: &[u8]) -> Option<u32> {
    address.strip_prefix(&[TREE])?.first_chunk().copied().map(u32::from_be_bytes)
}

/// The column that an address belongs to, unless it is a level's.
pub(crate) fn column_of(address: &[u8]) -> Option<u64> {
    address.strip_prefix(&[COLUMNS])?.first_chunk().copied().map(u64::from_be_bytes)
}

/// A column's pages go by id, under the column's number.
pub(crate) fn column(number: u64, page: u64) -> [u8; 17] {
    let mut address = [COLUMNS; 17];
    address[1..9].copy_from_slice(&number.to_be_bytes());
    address[9..].copy_from_slice(&page.to_be_bytes());
    address
}

/// An address that is just below all of a column's, and holds nothing.
pub(crate) fn before_column(number: u64) -> Vec<u8> {
    column(number, 0)[..9].into()
}
