//! The keys under which RocksDB files pages and records. They are big-endian, so that each file
//! covers a stretch of addresses that no other touches, and RocksDB never rewrites one.

use std::fmt;

use crate::level::{GROUP_PAGES, Place};

/// The first byte of every address of the tree itself. Columns added later get their own.
const TREE: u8 = b'T';
const VALUES: u8 = b'V';

/// One value for each node, or for each page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    /// The first key of each page of a group.
    Fences = b'f' as isize,
    Keys = b'k' as isize,
    /// The rank of each node's parent in the level before.
    Parents = b'p' as isize,
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Column::Fences => "fence",
            Column::Keys => "key",
            Column::Parents => "parent",
        })
    }
}

pub(crate) type Address = [u8; 15];

/// Level, range, group, column, page in the group. A writer so holds back one group at most.
pub(crate) fn page(place: Place, column: Column) -> Address {
    let (group, page) = (place.page / GROUP_PAGES as u32, place.page % GROUP_PAGES as u32);
    let mut address = [TREE; 15];
    for (field, number) in address[1..].chunks_exact_mut(4).zip([place.depth, place.range, group]) {
        field.copy_from_slice(&number.to_be_bytes());
    }
    address[13..].copy_from_slice(&[column as u8, page as u8]);
    address
}

/// A level's record stands just before its pages.
pub(crate) fn record(depth: u32) -> [u8; 5] {
    let [a, b, c, d] = depth.to_be_bytes();
    [TREE, a, b, c, d]
}

/// Solved values go by id, under the number of their solution.
pub(crate) fn values(solution: u64, page: u64) -> [u8; 17] {
    let mut address = [VALUES; 17];
    address[1..9].copy_from_slice(&solution.to_be_bytes());
    address[9..].copy_from_slice(&page.to_be_bytes());
    address
}
