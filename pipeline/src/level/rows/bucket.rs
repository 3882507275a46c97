//! The segments of one bucket, in the order of their heads, within a limit on memory.

use foldhash::HashMap;

use super::segment;
use crate::job::{Error, MemoryPlan, Result};
use crate::sort::PacketReader;

/// About what a row takes in [`Bucket::numbers`] and [`Bucket::rows`].
const ROW_BYTES: usize = 112;

/// The segments of a bucket, or of as many of its rows as fit. Heads are offsets from its floor.
///
/// A row has many segments, so they are counted by row, and only the rows are sorted.
#[derive(Default)]
pub(super) struct Bucket {
    bytes: Vec<u8>,
    /// The segments as they came, and then by row.
    arrivals: Vec<Entry>,
    entries: Vec<Entry>,
    /// The rows, numbered as they came.
    numbers: HashMap<u128, u32>,
    /// The head and the number of each. They ascend once the bucket is loaded.
    rows: Vec<(u128, u32)>,
    /// By number: how many segments a row has, and then where they end among `entries`.
    ends: Vec<u32>,
}

/// Where a segment lies in the bucket's bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    row_number: u32,
    len: u32,
    start: usize,
}

impl Bucket {
    /// Loads the rows from `first_head` on, as far as they fit in memory. Returns the first head
    /// that it left out, if any. It fails if the first row alone does not fit.
    pub(super) fn load(
        &mut self,
        reader: &mut PacketReader,
        bucket: usize,
        first_head: u128,
        memory_plan: &MemoryPlan,
    ) -> Result<Option<u128>> {
        self.clear();
        let mut ceiling = None;
        let memory = memory_plan.sort_bytes / 2;
        let mut is_too_long = false;
        reader.read(bucket, |mut packets| {
            while !packets.is_empty() && !is_too_long {
                let (head, body) = segment::split_off(&mut packets)?;
                if head >= first_head && ceiling.is_none_or(|ceiling| head < ceiling) {
                    self.add(head, body);
                }
            }
            while self.memory() > memory && self.rows.len() > 1 {
                ceiling = Some(self.drop_upper_half());
            }
            is_too_long = self.memory() > memory + memory_plan.row_bytes / 4;
            Ok(())
        })?;
        if is_too_long {
            return Err(Error::RowTooLong);
        }
        self.group_by_row();
        Ok(ceiling)
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.arrivals.clear();
        self.numbers.clear();
        self.rows.clear();
    }

    #[inline(always)]
    fn add(&mut self, head: u128, body: &[u8]) {
        let row_number = self.number_of(head);
        self.arrivals.push(Entry { row_number, len: body.len() as u32, start: self.bytes.len() });
        self.bytes.extend_from_slice(body);
    }

    #[inline(always)]
    fn number_of(&mut self, head: u128) -> u32 {
        if let Some(&number) = self.numbers.get(&head) {
            return number;
        }
        let number = self.rows.len() as u32;
        self.numbers.insert(head, number);
        self.rows.push((head, number));
        number
    }

    fn memory(&self) -> usize {
        self.bytes.len() + 2 * size_of_val(&*self.arrivals) + ROW_BYTES * self.rows.len()
    }

    /// Drops the upper half of the rows, of which there are two or more. Returns the first of them.
    fn drop_upper_half(&mut self) -> u128 {
        let by_number = Vec::from_iter(self.rows.iter().map(|&(head, _)| head));
        let middle = self.rows.len() / 2;
        let ceiling = self.rows.select_nth_unstable(middle).1.0;
        self.numbers.clear();
        self.rows.clear();
        let mut arrivals = std::mem::take(&mut self.arrivals);
        arrivals.retain(|entry| by_number[entry.row_number as usize] < ceiling);
        let mut start = 0;
        for entry in &mut arrivals {
            self.bytes.copy_within(entry.start..entry.start + entry.len as usize, start);
            let row_number = self.number_of(by_number[entry.row_number as usize]);
            *entry = Entry { row_number, start, len: entry.len };
            start += entry.len as usize;
        }
        self.arrivals = arrivals;
        self.bytes.truncate(start);
        ceiling
    }

    /// A counting sort of `arrivals` into `entries`.
    fn group_by_row(&mut self) {
        let Bucket { arrivals, entries, rows, ends, .. } = self;
        rows.sort_unstable_by_key(|&(head, _)| head);
        ends.clear();
        ends.resize(rows.len(), 0);
        arrivals.iter().for_each(|entry| ends[entry.row_number as usize] += 1);
        let mut start = 0;
        for &(_, number) in &*rows {
            start += std::mem::replace(&mut ends[number as usize], start);
        }
        entries.resize(arrivals.len(), Entry::default());
        for &entry in &*arrivals {
            let end = &mut ends[entry.row_number as usize];
            entries[*end as usize] = entry;
            *end += 1;
        }
    }

    /// The head and the segments of each row.
    pub(super) fn rows(&self) -> impl Iterator<Item = (u128, &[Entry])> {
        let mut start = 0;
        self.rows.iter().map(move |&(head, number)| {
            let end = self.ends[number as usize] as usize;
            (head, &self.entries[std::mem::replace(&mut start, end)..end])
        })
    }

    /// The bytes for [`Segment::read`](segment::Segment::read).
    #[inline]
    pub(super) fn body(&self, entry: &Entry) -> &[u8] {
        &self.bytes[entry.start..][..entry.len as usize]
    }
}
