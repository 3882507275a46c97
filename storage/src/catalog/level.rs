//! A level's record, and where its pages lie.
//!
//! A level is cut into *ranges*, one for each task that wrote it. A range is cut into *pages* of
//! equal size, and 256 pages are a *group*. The record holds the first key of each group, and a
//! group's page of *fences* holds the first key of each of its pages.

use serde::{Deserialize, Serialize};

use super::Format;
use super::format_1::{self, LevelV1};
use super::format_2::{self, LevelV2};
use crate::codec::{Coding, key};
use crate::db::address::{GROUP_PAGES, Place};
use crate::files::{self, Frame, Result};

/// A stretch of a level in key order: what one [`RangeWriter`](crate::RangeWriter) wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    /// The same for all ranges of a level.
    pub(crate) coding: Coding,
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

    /// Its place among the tasks that wrote its level.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its least key.
    pub fn first_key(&self) -> &[u64] {
        &self.fences[..self.last_key.len()]
    }

    /// Whether it holds the same nodes on the same pages as `other`, as far as a record tells.
    pub fn is_like(&self, other: &Range) -> bool {
        *self == Range { bytes: self.bytes, ..other.clone() }
    }

    pub(crate) fn pages(&self) -> u64 {
        self.nodes.div_ceil(self.coding.page_nodes() as u64)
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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LevelRecord {
    /// The format that it was read from. New records are all of format 2.
    pub(crate) format: Format,
    pub(crate) facts: LevelFacts,
    pub(crate) ranges: Vec<Range>,
}

impl LevelRecord {
    pub(crate) fn seal(&self) -> Vec<u8> {
        files::seal(format_2::VERSION, &LevelV2::from(self.clone()))
    }

    pub(crate) fn unseal(frame: &Frame, key_words: usize) -> Result<LevelRecord> {
        match frame.version {
            format_1::VERSION => Ok(frame.decode::<LevelV1>()?.into()),
            format_2::VERSION => LevelV2::read(frame, key_words),
            _ => Err(frame.too_new()),
        }
    }

    /// Whether it has a node, and agrees with itself.
    pub(crate) fn is_sound(&self, key_words: usize) -> bool {
        let bytes = self.ranges.iter().try_fold(0u64, |sum, range| sum.checked_add(range.bytes));
        bytes.is_some()
            && !self.ranges.is_empty()
            && self
                .ranges
                .iter()
                .all(|range| range.is_sound(key_words) && range.coding == self.ranges[0].coding)
    }
}

/// The nodes at one depth, in key order. A node's rank is its place in that order.
///
/// A [`LevelReader`](crate::LevelReader) reads them.
#[derive(Clone, Debug)]
pub struct Level {
    depth: u32,
    first_id: u64,
    /// Whether it or an earlier level dropped a position.
    pub(crate) follows_cut: bool,
    pub(crate) record: LevelRecord,
    /// Where each range starts, and last where the level ends.
    starts: Vec<Start>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Start {
    rank: u64,
    page: u64,
}

impl Level {
    /// The level after `earlier`.
    pub(crate) fn after(earlier: &[Level], record: LevelRecord) -> Level {
        let mut starts = vec![Start::default()];
        for (index, range) in record.ranges.iter().enumerate() {
            let Start { rank, page } = starts[index];
            starts.push(Start { rank: rank + range.nodes, page: page + range.pages() });
        }
        let first_id = earlier.last().map_or(0, |level| level.ids().end);
        let follows_cut =
            record.facts.cut.is_some() || earlier.last().is_some_and(|level| level.follows_cut);
        Level { depth: earlier.len() as u32, first_id, follows_cut, record, starts }
    }

    /// The plies from a root.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The ids of its nodes: the count of nodes in earlier levels, plus each one's rank.
    #[inline]
    pub fn ids(&self) -> std::ops::Range<u64> {
        self.first_id..self.first_id + self.nodes()
    }

    /// How many nodes it holds.
    #[inline]
    pub fn nodes(&self) -> u64 {
        self.starts[self.starts.len() - 1].rank
    }

    /// How many *landmarks* it has: keys that are spread about evenly through it, and much cheaper
    /// to read than others. They serve as a sample.
    pub fn landmarks(&self) -> u64 {
        self.pages()
    }

    /// The ranks of the nodes that the [fingerprint](LevelFacts::fingerprint) of the `next` level
    /// samples, or will once it is made. They lie in up to four stretches, each with a number to
    /// seed its hash, and are part of the format.
    pub fn fingerprint_spans(&self, next: Option<&Level>) -> Vec<(u64, std::ops::Range<u64>)> {
        const SPANS: u64 = 4;
        const SPAN_NODES: u64 = 1024;
        if next.is_some_and(|next| next.record.format == Format::V1) {
            let stride = self.pages().div_ceil(SPANS) as usize;
            return (0..self.pages())
                .step_by(stride)
                .map(|page| (page, self.ranks_of(page)))
                .collect();
        }
        // These do not depend on how the level lies in files, which may differ if it is made again.
        let stride = self.nodes().div_ceil(SPANS).max(SPAN_NODES) as usize;
        let span = |first: u64| first..self.nodes().min(first + SPAN_NODES);
        (0..).zip((0..self.nodes()).step_by(stride).map(span)).collect()
    }

    /// Whether the fingerprint of the `next` level still applies. In format 1 it depends on how this
    /// level lies in pages, which a repair may have changed.
    pub fn fits_fingerprint_of(&self, next: &Level) -> bool {
        next.record.format == Format::V2 || self.record.format == Format::V1
    }

    /// The parts that it is stored in, in key order.
    pub fn ranges(&self) -> &[Range] {
        &self.record.ranges
    }

    /// Whether it is stored in rows.
    pub fn has_rows(&self) -> bool {
        self.coding() != Coding::Limbs
    }

    pub(crate) fn coding(&self) -> Coding {
        self.record.ranges[0].coding
    }

    fn page_nodes(&self) -> u64 {
        self.coding().page_nodes() as u64
    }

    /// How many pages of keys it has. They are numbered through the whole level, from 0.
    pub(crate) fn pages(&self) -> u64 {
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
    pub(crate) fn page_of(&self, rank: u64) -> u64 {
        let start = self.starts[self.starts.partition_point(|start| start.rank <= rank) - 1];
        start.page + (rank - start.rank) / self.page_nodes()
    }

    /// The page of the first of `ranks`, and the places there of those that it holds.
    pub(crate) fn first_page_of(
        &self,
        ranks: std::ops::Range<u64>,
    ) -> (u64, std::ops::Range<usize>) {
        let page = self.page_of(ranks.start);
        let held = self.ranks_of(page);
        let place = |rank: u64| (rank - held.start) as usize;
        (page, place(ranks.start)..place(ranks.end.min(held.end)))
    }

    /// Cuts `ranks` wherever the page changes. Each part comes with its page.
    pub(crate) fn by_page<'a>(
        &'a self,
        mut ranks: &'a [u64],
    ) -> impl Iterator<Item = (u64, &'a [u64])> {
        std::iter::from_fn(move || {
            let page = self.page_of(*ranks.first()?);
            let held = self.ranks_of(page);
            let count = ranks.iter().take_while(|rank| held.contains(rank)).count();
            Some((page, ranks.split_off(..count)?))
        })
    }

    pub(crate) fn nodes_in(&self, page: u64) -> usize {
        let ranks = self.ranks_of(page);
        (ranks.end - ranks.start) as usize
    }

    /// The ranks in a page below [`Level::pages`].
    pub(crate) fn ranks_of(&self, page: u64) -> std::ops::Range<u64> {
        let index = self.range_of(page);
        let first = self.starts[index].rank + (page - self.starts[index].page) * self.page_nodes();
        first..(first + self.page_nodes()).min(self.starts[index + 1].rank)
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
    pub(crate) fn ends_before(&self, key: &[u64]) -> bool {
        self.last_key() < key
    }

    /// Its least key.
    pub fn first_key(&self) -> &[u64] {
        self.record.ranges[0].first_key()
    }

    /// Its greatest key.
    pub(crate) fn last_key(&self) -> &[u64] {
        &self.record.ranges[self.record.ranges.len() - 1].last_key
    }

    /// The first page of the only group that could hold `key`.
    pub(crate) fn group_for(&self, key: &[u64]) -> Option<u64> {
        let ranges = &self.record.ranges;
        let index =
            ranges.partition_point(|range| &range.fences[..key.len()] <= key).checked_sub(1)?;
        let group = key::last_at_most(&ranges[index].fences, key)?;
        Some(self.starts[index].page + (group * GROUP_PAGES) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_needs_a_range_and_a_size_that_adds_up() {
        let is_sound = |sizes: &[u64]| {
            let range = |&bytes| Range {
                coding: Coding::Limbs,
                number: 0,
                nodes: 1,
                bytes,
                fences: vec![7],
                last_key: vec![7],
            };
            LevelRecord {
                format: Format::V2,
                facts: LevelFacts::default(),
                ranges: sizes.iter().map(range).collect(),
            }
            .is_sound(1)
        };
        assert_eq!([&[9][..], &[], &[u64::MAX, 9]].map(is_sound), [true, false, false]);
    }
}
