//! Tells nodes what their moves are worth.
//!
//! Notices are gathered by segment, and applied a segment at a time. So no two threads touch one state,
//! and none waits for memory.

use bytemuck::{Pod, Zeroable};

use super::part::{PLACE_BITS, Part, lock};
use super::state::Verdict;
use crate::job::Result;

/// What one move of a node is worth.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Notice {
    /// The node's place in its segment.
    pub(super) place: u32,
    pub(super) verdict: Verdict,
}

/// One thread's notices, until it [flushes](Outbox::flush) them.
pub(super) struct Outbox<'a> {
    part: &'a Part<'a>,
    by_segment: Vec<Vec<Notice>>,
    /// The segments that it has any for.
    addressed: Vec<usize>,
    count: usize,
}

impl<'a> Outbox<'a> {
    pub(super) fn new(part: &'a Part<'a>) -> Outbox<'a> {
        Outbox {
            part,
            by_segment: vec![Vec::new(); part.segments.len()],
            addressed: Vec::new(),
            count: 0,
        }
    }

    /// Tells the nodes at `addresses` that each has a move to a position of this `verdict`. An address is a
    /// node's number, above a bit that is set if the move passes the turn.
    #[inline]
    pub(super) fn post(
        &mut self,
        verdict: Verdict,
        addresses: impl Iterator<Item = u64>,
    ) -> Result<()> {
        let of_moves = verdict.of_moves_here();
        for address in addresses {
            let segment = (address >> 1 >> PLACE_BITS) as usize;
            let notices = &mut self.by_segment[segment];
            if notices.is_empty() {
                self.addressed.push(segment);
            }
            let place = (address >> 1) as u32 % (1 << PLACE_BITS);
            notices.push(Notice { place, verdict: of_moves[address as usize & 1] });
            self.count += 1;
        }
        if self.count * size_of::<Notice>() < self.part.limits.buffer_bytes {
            Ok(())
        } else {
            self.flush()
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.count = 0;
        for segment in self.addressed.drain(..) {
            let shelved = self.part.shelf.put(&std::mem::take(&mut self.by_segment[segment]))?;
            lock(&self.part.segments[segment].inbox).push(shelved);
        }
        Ok(())
    }
}
