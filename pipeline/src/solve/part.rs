//! The nodes that are solved together.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use plytree_storage::{ColumnDraft, Level, Reader};

use super::mail::Notice;
use super::order::Limits;
use super::predecessors::Block;
use super::shelf::{Shelf, Shelved};
use super::state::State;
use super::{Counts, sum};
use crate::columns::{ColumnJob, Parents, VisitKeys};
use crate::job::{Phase, Result};

/// A node's *number* in its part is its segment's, above so many bits for its place in that.
pub(super) const PLACE_BITS: u32 = 16;
/// What a thread needs for the segment in hand: the states, offsets and news of its nodes.
pub(crate) const SEGMENT_BYTES: usize = 24 << PLACE_BITS;
/// So many keys are read at a time.
const BATCH_NODES: usize = 4096;

pub(super) struct Part<'a> {
    pub(super) job: ColumnJob<'a>,
    pub(super) limits: Limits,
    pub(super) shelf: Shelf,
    /// Their ids ascend.
    pub(super) segments: Vec<Segment<'a>>,
}

/// Some nodes of one level, whose states fit in the processor's cache. One thread has it at a time.
pub(super) struct Segment<'a> {
    level: &'a Level,
    /// They lie among these, which no other segment's do.
    pub(super) ids: Range<u64>,
    pub(super) nodes: usize,
    /// How far each lies from the first of `ids`, unless they are all of those.
    offsets: Option<Shelved<u32>>,
    /// What other segments have posted to it.
    pub(super) inbox: Mutex<Vec<Shelved<Notice>>>,
    pub(super) work: Mutex<Work>,
}

#[derive(Default)]
pub(super) struct Work {
    pub(super) states: Shelved<State>,
    pub(super) predecessors: Vec<Block>,
    /// Notices of doubt, which wait until every win and loss is known.
    pub(super) doubts: Vec<Shelved<Notice>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Part<'a> {
    pub(super) fn new(job: ColumnJob<'a>, limits: Limits) -> Result<Part<'a>> {
        Ok(Part {
            job,
            limits,
            shelf: Shelf::new(limits.shelf_bytes, job.scratch)?,
            segments: Vec::new(),
        })
    }

    /// The part that has every one of these ids, which ascend.
    pub(super) fn of_stretches(
        job: ColumnJob<'a>,
        limits: Limits,
        stretches: impl IntoIterator<Item = (&'a Level, Range<u64>)>,
    ) -> Result<Part<'a>> {
        let mut part = Part::new(job, limits)?;
        for (level, ids) in stretches {
            for ids in limits.spans(ids) {
                part.add(level, ids.clone(), (ids.end - ids.start) as usize, None);
            }
        }
        Ok(part)
    }

    /// Adds a segment of the nodes that lie at these `offsets` from `first_id`. They ascend.
    pub(super) fn add_scattered(
        &mut self,
        level: &'a Level,
        first_id: u64,
        offsets: &[u32],
    ) -> Result<()> {
        let end = first_id + offsets.last().map_or(0, |&last| u64::from(last) + 1);
        let shelved = self.shelf.put(offsets)?;
        self.add(level, first_id..end, offsets.len(), Some(shelved));
        Ok(())
    }

    fn add(
        &mut self,
        level: &'a Level,
        ids: Range<u64>,
        nodes: usize,
        offsets: Option<Shelved<u32>>,
    ) {
        let (inbox, work) = Default::default();
        self.segments.push(Segment { level, ids, nodes, offsets, inbox, work });
    }

    /// The place among the segments of the one that has `id`.
    pub(super) fn segment_of(&self, id: u64) -> Option<usize> {
        let place = self.segments.partition_point(|segment| segment.ids.end <= id);
        self.segments.get(place).filter(|segment| segment.ids.contains(&id)).map(|_| place)
    }

    /// Turns the place of a node in `segment` into how far it lies from the first of its ids.
    pub(super) fn offsets(&self, segment: &Segment) -> Result<impl Fn(usize) -> u32> {
        let offsets =
            segment.offsets.as_ref().map(|offsets| self.shelf.read(offsets)).transpose()?;
        Ok(move |place: usize| offsets.as_ref().map_or(place as u32, |offsets| offsets[place]))
    }

    /// Puts each node's verdict into `values`.
    pub(super) fn store(&self, values: &ColumnDraft) -> Result<Counts> {
        let monitor = self.job.monitor;
        monitor.begin(self.depths().start, Phase::Store, 0, self.nodes())?;
        let counts = self.job.each_task(self.segments.len(), |place| {
            let segment = &self.segments[place];
            let offset_of = self.offsets(segment)?;
            let mut writer = values.writer();
            let mut counts = Counts::default();
            for (place, state) in self.shelf.read(&lock(&segment.work).states)?.iter().enumerate() {
                state.verdict.count_in(&mut counts);
                writer
                    .set(segment.ids.start + u64::from(offset_of(place)), state.verdict.number())?;
            }
            writer.flush()?;
            monitor.advance(segment.nodes as u64).map(|()| counts)
        })?;
        Ok(sum(counts))
    }
}

impl Parents for Part<'_> {
    fn depths(&self) -> Range<u32> {
        let depth = |segment: Option<&Segment>| segment.map_or(0, |segment| segment.level.depth());
        depth(self.segments.first())..depth(self.segments.last()) + 1
    }

    fn nodes(&self) -> u64 {
        self.segments.iter().map(|segment| segment.nodes as u64).sum()
    }

    fn edges(&self) -> u64 {
        let edges = |segment: &Segment| segment.nodes as f64 * self.job.branching(segment.level);
        self.segments.iter().map(edges).sum::<f64>() as u64
    }

    fn tasks(&self) -> usize {
        self.segments.len()
    }

    fn read(&self, task: usize, reader: &mut Reader, visit: VisitKeys) -> Result<()> {
        let Segment { level, ids, offsets, .. } = &self.segments[task];
        let first_number = (task as u64) << PLACE_BITS;
        let first_rank = ids.start - level.ids().start;
        let mut reader = reader.level(self.job.store, level);
        let Some(offsets) = offsets else {
            let ranks = first_rank..ids.end - level.ids().start;
            return reader.scan(ranks, |rank, keys| visit(first_number + rank - first_rank, keys));
        };
        let mut keys = Vec::new();
        let numbers = (first_number..).step_by(BATCH_NODES);
        for (number, offsets) in numbers.zip(self.shelf.read(offsets)?.chunks(BATCH_NODES)) {
            let ranks =
                Vec::from_iter(offsets.iter().map(|&offset| first_rank + u64::from(offset)));
            keys.clear();
            reader.select(&ranks, &mut keys)?;
            visit(number, &keys)?;
        }
        Ok(())
    }
}
