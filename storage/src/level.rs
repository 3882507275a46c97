use serde::{Deserialize, Serialize};

/// The nodes in a page. Only the last page of a range has fewer.
pub const PAGE_NODES: usize = 1024;

/// The pages that share one page of fences.
pub(crate) const GROUP_PAGES: usize = 256;

/// A stretch of a level in key order: what one [`RangeWriter`](crate::RangeWriter) wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    /// Ascends through a level, but may skip.
    pub(crate) number: u32,
    pub(crate) nodes: u64,
    pub(crate) bytes: u64,
    /// The first key of each group of pages.
    pub(crate) fences: Vec<u64>,
    pub(crate) last_key: Vec<u64>,
}

impl Range {
    /// How many nodes it holds.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// The size of its file.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    fn pages(&self) -> u64 {
        self.nodes.div_ceil(PAGE_NODES as u64)
    }

    /// Whether its fences fit its size.
    fn is_sound(&self, key_words: usize) -> bool {
        let groups = self.pages().div_ceil(GROUP_PAGES as u64);
        self.nodes > 0
            && self.last_key.len() == key_words
            && self.fences.len() as u64 == groups * key_words as u64
    }
}

/// What the job that made a level knows of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LevelFacts {
    /// The edges that leave the level before, those to known positions too.
    pub edges_in: u64,
    /// If new positions were dropped, the hash of the last that was kept.
    pub cut: Option<u64>,
    /// A hash of the moves of some nodes of the level before.
    pub fingerprint: Option<u64>,
    /// How long it took to make.
    pub seconds: f64,
}

/// A level as the database records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) facts: LevelFacts,
    pub(crate) ranges: Vec<Range>,
}

impl Record {
    /// Whether it has a node, and agrees with itself.
    pub(crate) fn is_sound(&self, key_words: usize) -> bool {
        let bytes = self.ranges.iter().try_fold(0u64, |sum, range| sum.checked_add(range.bytes));
        bytes.is_some()
            && !self.ranges.is_empty()
            && self.ranges.iter().all(|range| range.is_sound(key_words))
    }
}

/// The nodes at one depth, in key order. A node's rank is its place in that order.
///
/// Pages are numbered through the whole level, from 0.
#[derive(Clone, Debug)]
pub struct Level {
    depth: u32,
    first_id: u64,
    record: Record,
    /// Where each range starts, and last where the level ends.
    starts: Vec<Start>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Start {
    rank: u64,
    page: u64,
}

/// Where a page is filed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) depth: u32,
    pub(crate) range: u32,
    /// Counted within the range.
    pub(crate) page: u32,
}

impl Level {
    /// The level after `earlier`.
    pub(crate) fn after(earlier: &[Level], record: Record) -> Level {
        let mut starts = vec![Start::default()];
        for (index, range) in record.ranges.iter().enumerate() {
            let Start { rank, page } = starts[index];
            starts.push(Start { rank: rank + range.nodes, page: page + range.pages() });
        }
        let first_id = earlier.last().map_or(0, |level| level.ids().end);
        Level { depth: earlier.len() as u32, first_id, record, starts }
    }

    /// The plies from a root.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The ids of its nodes: the count of nodes in earlier levels, plus each one's rank.
    pub fn ids(&self) -> std::ops::Range<u64> {
        self.first_id..self.first_id + self.nodes()
    }

    /// How many nodes it holds.
    pub fn nodes(&self) -> u64 {
        self.starts[self.starts.len() - 1].rank
    }

    /// How many pages each column has.
    pub fn pages(&self) -> u64 {
        self.starts[self.starts.len() - 1].page
    }

    /// The size of its pages on disk.
    pub fn bytes(&self) -> u64 {
        self.record.ranges.iter().map(|range| range.bytes).sum()
    }

    /// What the job that made it recorded.
    pub fn facts(&self) -> LevelFacts {
        self.record.facts
    }

    /// The page that holds a rank below [`Level::nodes`].
    pub fn page_of(&self, rank: u64) -> u64 {
        let start = self.starts[self.starts.partition_point(|start| start.rank <= rank) - 1];
        start.page + (rank - start.rank) / PAGE_NODES as u64
    }

    /// The page of one of its [`ids`](Level::ids), and its place there.
    pub fn locate(&self, id: u64) -> (u64, usize) {
        let (rank, page) = (id - self.first_id, self.page_of(id - self.first_id));
        (page, (rank - self.ranks_of(page).start) as usize)
    }

    /// The ranks in a page below [`Level::pages`].
    pub fn ranks_of(&self, page: u64) -> std::ops::Range<u64> {
        let index = self.range_of(page);
        let first = self.starts[index].rank + (page - self.starts[index].page) * PAGE_NODES as u64;
        first..(first + PAGE_NODES as u64).min(self.starts[index + 1].rank)
    }

    fn range_of(&self, page: u64) -> usize {
        self.starts.partition_point(|start| start.page <= page) - 1
    }

    pub(crate) fn place(&self, page: u64) -> Place {
        let index = self.range_of(page);
        let page = (page - self.starts[index].page) as u32;
        Place { depth: self.depth, range: self.record.ranges[index].number, page }
    }

    /// The pages of the group that holds `page`.
    pub(crate) fn group_of(&self, page: u64) -> std::ops::Range<u64> {
        let index = self.range_of(page);
        let first = page - (page - self.starts[index].page) % GROUP_PAGES as u64;
        first..(first + GROUP_PAGES as u64).min(self.starts[index + 1].page)
    }

    /// Whether `key` is past the last of the level.
    pub fn ends_before(&self, key: &[u64]) -> bool {
        self.record.ranges.last().is_none_or(|range| *range.last_key < *key)
    }

    /// The first page of the only group that could hold `key`.
    pub(crate) fn group_for(&self, key: &[u64]) -> Option<u64> {
        let ranges = &self.record.ranges;
        let index =
            ranges.partition_point(|range| &range.fences[..key.len()] <= key).checked_sub(1)?;
        let group = last_at_most(&ranges[index].fences, key)?;
        Some(self.starts[index].page + (group * GROUP_PAGES) as u64)
    }
}

/// The place of the last of the sorted `keys` that is not above `key`.
pub(crate) fn last_at_most(keys: &[u64], key: &[u64]) -> Option<usize> {
    let (mut low, mut high) = (0, keys.len() / key.len());
    while low < high {
        let middle = low.midpoint(high);
        if &keys[middle * key.len()..][..key.len()] <= key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low.checked_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_needs_a_range_and_a_size_that_adds_up() {
        let is_sound = |sizes: &[u64]| {
            let range =
                |&bytes| Range { number: 0, nodes: 1, bytes, fences: vec![7], last_key: vec![7] };
            Record { facts: LevelFacts::default(), ranges: sizes.iter().map(range).collect() }
                .is_sound(1)
        };
        assert_eq!([&[9][..], &[], &[u64::MAX, 9]].map(is_sound), [true, false, false]);
    }
}
