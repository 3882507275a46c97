//! The segments of one bucket, in the order of their heads, within a limit on memory.

use plytree_storage::codec::Malformed;

use super::segment::{self, Segment};
use crate::job::Result;
use crate::sort::PacketReader;

/// The segments of a bucket, or of as many of its rows as fit. Heads are offsets from its floor.
#[derive(Default)]
pub(super) struct Bucket {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

/// Where a segment lies in the bucket's bytes.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) head: u128,
    start: usize,
    end: usize,
}

impl Bucket {
    /// Loads the rows from `first_head` on, as far as they fit in about `memory`, and one at least.
    /// Returns the first head that it left out, if any.
    pub(super) fn load(
        &mut self,
        reader: &mut PacketReader,
        bucket: usize,
        first_head: u128,
        memory: usize,
    ) -> Result<Option<u128>> {
        self.bytes.clear();
        self.entries.clear();
        let mut ceiling = None;
        let mut limit = memory;
        reader.read(bucket, |mut packets| {
            while !packets.is_empty() {
                let (head, body) = segment::split_off(&mut packets)?;
                if head >= first_head && ceiling.is_none_or(|ceiling| head < ceiling) {
                    let start = self.bytes.len();
                    self.bytes.extend_from_slice(body);
                    self.entries.push(Entry { head, start, end: self.bytes.len() });
                }
            }
            if self.memory() > limit {
                ceiling = self.drop_upper_half().or(ceiling);
                // One row alone may pass the limit, and must not be halved again and again.
                limit = memory.max(self.memory() / 2 * 3);
            }
            Ok(())
        })?;
        self.entries.sort_unstable_by_key(|entry| entry.head);
        Ok(ceiling)
    }

    fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.entries)
    }

    /// Drops the rows from about the middle on, unless there is only one. Returns the first of them.
    fn drop_upper_half(&mut self) -> Option<u128> {
        let middle = self.entries.len() / 2;
        let median = self.entries.select_nth_unstable_by_key(middle, |entry| entry.head).1.head;
        let least = self.entries.iter().map(|entry| entry.head).min()?;
        let heads = self.entries.iter().map(|entry| entry.head);
        let ceiling = heads.filter(|&head| head >= median && head > least).min()?;
        self.entries.retain(|entry| entry.head < ceiling);
        self.entries.sort_unstable_by_key(|entry| entry.start);
        let mut end = 0;
        for entry in &mut self.entries {
            self.bytes.copy_within(entry.start..entry.end, end);
            *entry = Entry { head: entry.head, start: end, end: end + entry.end - entry.start };
            end = entry.end;
        }
        self.bytes.truncate(end);
        Some(ceiling)
    }

    /// The segments of each row.
    pub(super) fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.head == b.head)
    }

    #[inline]
    pub(super) fn segment(&self, entry: &Entry) -> Result<Segment<'_>, Malformed> {
        Segment::read(&self.bytes[entry.start..entry.end])
    }
}
