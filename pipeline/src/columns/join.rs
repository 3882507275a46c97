//! Brings messages, which are words sorted by key, to the nodes that have those keys.

use std::ops::Range;

use plytree_storage::key::{self, Key};
use plytree_storage::{Level, Reader};

use super::ColumnJob;
use crate::job::Result;
use crate::sort::Records;

pub(crate) trait Receiver {
    /// Takes messages for the nodes of one level, whose ids ascend from one delivery to the next. A
    /// node has one receiver, but may end one delivery and begin the next.
    fn receive(&mut self, delivery: &Delivery) -> Result<()>;

    /// Takes the words that were sent to a position which the tree lacks.
    fn miss(&mut self, _words: &[u64]) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self) -> Result<()>;
}

/// The messages that have reached some nodes of one level.
pub(crate) struct Delivery<'a> {
    pub(crate) level: &'a Level,
    /// Each node's place among `keys`, and its id.
    found: &'a [(usize, u64)],
    keys: &'a [u64],
    /// For each of `keys`, where its words lie.
    spans: &'a [Range<u32>],
    words: &'a [u64],
}

impl Delivery<'_> {
    /// Each node's id, its key, and the words that were sent to it.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (u64, &[u64], &[u64])> {
        let width = self.level.first_key().len();
        self.found.iter().map(move |&(place, id)| {
            let Range { start, end } = self.spans[place];
            (id, &self.keys[place * width..][..width], &self.words[start as usize..end as usize])
        })
    }
}

/// One thread's buffers for that.
#[derive(Default)]
pub(crate) struct Join<const W: usize> {
    pub(super) reader: Reader,
    spans: Vec<Range<u32>>,
    found: Vec<(usize, u64)>,
}

impl<const W: usize> Join<W> {
    /// Delivers each of `sorted` to the first of `levels` that holds its key.
    pub(super) fn deliver_once(
        &mut self,
        job: ColumnJob,
        levels: &[&Level],
        sorted: &mut Records<W>,
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        self.group(&mut sorted.keys);
        for level in levels {
            receiver.receive(&self.find(job, level, sorted)?)?;
            if self.found.len() == sorted.keys.len() {
                return Ok(());
            } else if !self.found.is_empty() {
                self.remove_found(&mut sorted.keys);
            }
        }
        let mut missing = self.spans[..sorted.keys.len()].iter();
        missing.try_for_each(|span| {
            receiver.miss(&sorted.payloads[span.start as usize..span.end as usize])
        })
    }

    /// Delivers each of `sorted` to every node of its position. Under level dedup there may be several.
    pub(crate) fn deliver_everywhere(
        &mut self,
        job: ColumnJob,
        sorted: &mut Records<W>,
        mut receive: impl FnMut(&Delivery) -> Result<()>,
    ) -> Result<()> {
        self.group(&mut sorted.keys);
        for level in job.store.levels() {
            receive(&self.find(job, level, sorted)?)?;
            job.monitor.check_cancelled()?;
        }
        Ok(())
    }

    fn find<'a>(
        &'a mut self,
        job: ColumnJob,
        level: &'a Level,
        grouped: &'a Records<W>,
    ) -> Result<Delivery<'a>> {
        let Join { reader, spans, found } = self;
        let first_id = level.ids().start;
        found.clear();
        reader
            .level(job.store, level)
            .rank_all(&grouped.keys, |place, rank| found.push((place, first_id + rank)))?;
        Ok(Delivery {
            level,
            found,
            keys: grouped.keys.as_flattened(),
            spans,
            words: &grouped.payloads,
        })
    }

    /// Leaves each of the sorted `keys` once, and notes the places that it had. Duplicates come at
    /// random, so it does not branch on them.
    fn group(&mut self, keys: &mut Vec<Key<W>>) {
        self.spans.clear();
        self.spans.resize(keys.len(), 0..1);
        let mut last = 0;
        let mut start = 0;
        for place in 1..keys.len() {
            let key = keys[place];
            let is_new = !key::same(&key, &keys[last]);
            last += usize::from(is_new);
            start = std::hint::select_unpredictable(is_new, place as u32, start);
            keys[last] = key;
            self.spans[last] = start..place as u32 + 1;
        }
        keys.truncate(last + 1);
    }

    fn remove_found(&mut self, keys: &mut Vec<Key<W>>) {
        let mut found = self.found.iter().map(|&(place, _)| place).peekable();
        let mut kept = 0;
        for place in (0..keys.len()).filter(|place| found.next_if_eq(place).is_none()) {
            keys[kept] = keys[place];
            self.spans.swap(kept, place);
            kept += 1;
        }
        keys.truncate(kept);
    }
}
