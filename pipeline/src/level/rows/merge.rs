//! A store task by rows: unites the segments of each head into a row of new nodes.

use std::cmp::Ordering::{Greater, Less};

use plytree_cpu::vectorised;
use plytree_engine::RowMoves;
use plytree_storage::codec::Malformed;
use plytree_storage::{self as storage, Move, RowCursor, key};

use super::bucket::{Bucket, Entry};
use super::segment::{Kind, PackedTails, Segment};
use super::union::{KNOWN, Union};
use super::{RowBuffers, RowGame};
use crate::job::{Error, Result};
use crate::level::{Context, Plan};
use crate::sort::{PacketReader, PacketScatter, Run};
use crate::tree::levels_that_may_hold;

/// The memory for each tail of a row: twice in its union, once as a known or an unexpanded
/// position, and a third more for its segments.
const TAIL_BYTES: usize = 44;

/// The new nodes under one head.
pub(in crate::level) struct NewRow<'a> {
    pub(in crate::level) head: u128,
    pub(in crate::level) tails: &'a [u64],
    /// For each tail, the place in `moves` of the move from its lowest parent.
    pub(in crate::level) choices: &'a [u32],
    pub(in crate::level) moves: &'a [Move],
}

/// Gives `visit` the new rows of a task's buckets, in order. It fails with
/// [`Error::RowTooLong`] if one of them does not fit in memory.
pub(in crate::level) fn merge(
    context: Context,
    game: RowGame,
    plan: &Plan,
    task: usize,
    runs: &[&Run],
    buffers: &mut RowBuffers,
    visit: &mut dyn FnMut(NewRow) -> Result<()>,
) -> Result<()> {
    let Context { store, rules, memory_plan, monitor, scratch, .. } = context;
    let RowBuffers { reader, moves, bucket, merger, scatter } = buffers;
    *scatter = PacketScatter::default();
    let memory_plan = &plan.memory(memory_plan);
    let earlier = levels_that_may_hold(store, rules, Some(plan.depth));
    let mut cursors = Vec::from_iter(earlier.map(|level| RowCursor::new(store, level, game.shape)));
    let floors = game.floors(plan, store.key_words());
    let mut packets = PacketReader::new(runs, plan.bucket_ranges[task].clone(), memory_plan)?;
    let mut known = Vec::new();
    let max_tails = memory_plan.row_bytes / TAIL_BYTES;
    merger.max_tails = max_tails;
    merger.union.set_up(game.rules.tail_bits(), memory_plan.sort_bytes / 2);
    for number in plan.bucket_ranges[task].clone() {
        let mut first_head = Some(0);
        while let Some(first) = first_head {
            first_head = bucket.load(&mut packets, number, first, memory_plan)?;
            for (head_offset, entries) in bucket.rows() {
                let head = floors[number] + head_offset;
                merger.union.clear();
                for cursor in &mut cursors {
                    known.clear();
                    cursor.read(reader, head, max_tails, &mut known)?;
                    if known.len() + merger.union.least_len() > max_tails {
                        return Err(Error::RowTooLong);
                    }
                    known.chunks(Union::MAX_LIST).for_each(|tails| merger.union.add(tails, KNOWN));
                }
                vectorised(
                    #[inline(always)]
                    || merger.add_segments(game, head, bucket, entries, moves),
                )
                .map_err(|fault| match fault {
                    RowFault::TooLong => Error::RowTooLong,
                    RowFault::Malformed => {
                        storage::Error::damaged(scratch, "a run holds a malformed segment").into()
                    }
                })?;
                let (tails, choices) = merger.union.finish();
                visit(NewRow { head, tails, choices, moves: &merger.moves })?;
            }
            monitor.check_cancelled()?;
        }
        monitor.advance(packets.records(number))?;
    }
    Ok(())
}

/// Why the segments of a row could not be united.
enum RowFault {
    Malformed,
    TooLong,
}

impl From<Malformed> for RowFault {
    fn from(Malformed: Malformed) -> RowFault {
        RowFault::Malformed
    }
}

/// Feeds the segments of a row to a [`Union`], in the order of their parents.
#[derive(Default)]
pub(super) struct RowMerger {
    max_tails: usize,
    union: Union,
    lists: Vec<List>,
    /// Their places, by their parents.
    order: Vec<u32>,
    /// The different moves of the row.
    moves: Vec<Move>,
    /// The tails of the row's segments of parents, and which of them have each move.
    parents: Vec<u64>,
    sets: Vec<u64>,
    tails: Vec<u64>,
}

/// Children that one move makes from one piece of a row.
#[derive(Clone, Copy)]
struct List {
    parent_head: u128,
    /// A parent's tail less its child's. It is the same for all, because the move flips the same
    /// bits in the same direction. So of two lists, the one that is lower by this and the head has
    /// the lower parent for every child that they share.
    parent_offset: i64,
    first_tail: u64,
    tail_change: u64,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    /// One of the row's segments, and where its tails lie in it.
    Segment { place: u32, tails: PackedTails },
    /// Some of the tails of an unexpanded segment, which begin at `first` in [`RowMerger::parents`].
    /// So many `words` from `set` in [`RowMerger::sets`] have a bit for each that has the move.
    Unexpanded { first: u32, set: u32, words: u16 },
}

impl List {
    fn new(parent_head: u128, first_tail: u64, tail_change: u64, source: Source) -> List {
        let parent_offset = (first_tail ^ tail_change).wrapping_sub(first_tail).cast_signed();
        List { parent_head, parent_offset, first_tail, tail_change, source }
    }

    /// Orders lists by their parents, and the pieces of one move by their tails. It has no branch
    /// to mispredict.
    #[inline(always)]
    fn precedes(&self, other: &List) -> bool {
        let key = |list: &List| {
            let offset = list.parent_offset.cast_unsigned() ^ 1 << 63;
            [(list.parent_head >> 64) as u64, list.parent_head as u64, offset, list.first_tail]
        };
        key::less(&key(self), &key(other))
    }
}

impl RowMerger {
    #[inline(always)]
    fn add_segments(
        &mut self,
        game: RowGame,
        head: u128,
        bucket: &Bucket,
        entries: &[Entry],
        row_moves: &mut RowMoves,
    ) -> Result<(), RowFault> {
        self.list_children(game, head, bucket, entries, row_moves)?;
        let RowMerger { union, lists, order, moves, parents, sets, tails, max_tails } = self;
        order.clear();
        order.extend(0..lists.len() as u32);
        order.sort_unstable_by(|&a, &b| {
            // No two lists are equal, since a child has one move from each parent.
            if lists[a as usize].precedes(&lists[b as usize]) { Less } else { Greater }
        });
        moves.clear();
        for list in order.iter().map(|&place| &lists[place as usize]) {
            let mv = Move { head: head ^ list.parent_head, tail: list.tail_change };
            if moves.last() != Some(&mv) {
                moves.push(mv);
            }
            let choice = moves.len() as u32 - 1;
            match list.source {
                Source::Segment { place, tails: packed } => {
                    tails.clear();
                    packed.decode(bucket.body(&entries[place as usize]), tails)?;
                    union.add(tails, choice);
                }
                Source::Unexpanded { first, set, words } => {
                    let parents = &parents[first as usize..];
                    let set = &sets[set as usize..][..words.into()];
                    union.add_children(parents, set, mv.tail, list.first_tail, choice);
                }
            }
            if union.least_len() > *max_tails {
                return Err(RowFault::TooLong);
            }
        }
        Ok(())
    }

    /// Finds the lists of the row, and expands its segments of parents to do so.
    #[inline(always)]
    fn list_children(
        &mut self,
        game: RowGame,
        head: u128,
        bucket: &Bucket,
        entries: &[Entry],
        row_moves: &mut RowMoves,
    ) -> Result<(), RowFault> {
        let RowMerger { lists, parents, sets, max_tails, .. } = self;
        lists.clear();
        parents.clear();
        sets.clear();
        for (place, entry) in (0..).zip(entries) {
            let body = bucket.body(entry);
            let segment = Segment::read(body)?;
            let parent_head = head ^ segment.mv.head;
            if segment.kind == Kind::Children {
                lists.push(List::new(
                    parent_head,
                    segment.tails.first(body)?,
                    segment.mv.tail,
                    Source::Segment { place, tails: segment.tails },
                ));
                continue;
            }
            let first = parents.len();
            if first > *max_tails {
                return Err(RowFault::TooLong);
            }
            segment.tails.decode(body, parents)?;
            game.rules.expand(parent_head, &parents[first..], row_moves);
            for mv in row_moves.iter().filter(|mv| mv.head == head) {
                let word =
                    mv.parents.iter().position(|&word| word != 0).expect("a move has a parent");
                let first_parent =
                    parents[first + 64 * word + mv.parents[word].trailing_zeros() as usize];
                let source = Source::Unexpanded {
                    first: first as u32,
                    set: sets.len() as u32,
                    words: mv.parents.len() as u16,
                };
                lists.push(List::new(
                    parent_head,
                    first_parent ^ mv.tail_change,
                    mv.tail_change,
                    source,
                ));
                sets.extend_from_slice(mv.parents);
            }
        }
        Ok(())
    }
}
