//! An expand task by rows: the moves of a range of parents, as segments.

use plytree_cpu::vectorised;
use plytree_engine::{MAX_ROW_PIECE, RowMoves};
use plytree_storage::{Move, key};

use super::pick::pick;
use super::segment::{self, Kind};
use super::{RowBuffers, RowGame};
use crate::job::Result;
use crate::level::{Context, Plan};
use crate::sort::{PacketScatter, RunWriter};

/// Progress is counted after about so many parents, since a row may have only one.
const PROGRESS_PARENTS: u64 = 8192;
const GUESS_BITS: u32 = 12;

/// Deals the segments of a task's parents into `run`. Returns how many edges they stand for.
pub(in crate::level) fn expand(
    context: Context,
    game: RowGame,
    plan: &Plan,
    task: usize,
    buffers: &mut RowBuffers,
    run: &mut RunWriter,
) -> Result<u64> {
    let Context { store, memory_plan, monitor, .. } = context;
    let RowBuffers { reader, moves, scatter, .. } = buffers;
    let floors = game.floors(plan, store.key_words());
    scatter.begin(floors.len(), &plan.memory(memory_plan));
    let mut sender = Sender {
        floors,
        guesses: Box::new([0; _]),
        scatter,
        run,
        tails: Vec::new(),
        packet: Vec::new(),
        edges: 0,
    };
    let mut uncounted = 0;
    let mut parents = reader.level(store, context.parents_of(plan.depth));
    parents.scan_rows(game.shape, plan.expansions[task].clone(), |head, tails| -> Result<()> {
        for piece in tails.chunks(MAX_ROW_PIECE) {
            game.rules.expand(head, piece, moves);
            vectorised(
                #[inline(always)]
                || sender.send_moves(head, piece, moves, game.rules.head_after_tail_move(head)),
            )?;
        }
        uncounted += tails.len() as u64;
        if uncounted >= PROGRESS_PARENTS {
            monitor.advance(std::mem::take(&mut uncounted))?;
        }
        Ok(())
    })?;
    sender.scatter.end(sender.run)?;
    monitor.advance(uncounted)?;
    Ok(sender.edges)
}

/// Turns moves into segments, and deals those into buckets.
struct Sender<'a, 'run> {
    floors: Vec<u128>,
    /// The bucket that each move last led to, by its hash.
    guesses: Box<[u16; 1 << GUESS_BITS]>,
    scatter: &'a mut PacketScatter,
    run: &'a mut RunWriter<'run>,
    tails: Vec<u64>,
    packet: Vec<u8>,
    edges: u64,
}

impl Sender<'_, '_> {
    /// Sends a segment for each of the `moves` of a piece of a row. All those that lead to
    /// `shared_head` go as one, which holds their parents.
    #[inline(always)]
    fn send_moves(
        &mut self,
        head: u128,
        tails: &[u64],
        moves: &RowMoves,
        shared_head: u128,
    ) -> Result<()> {
        let mut shared_parents = [0; MAX_ROW_PIECE / 64];
        let mut shared_edges = 0;
        for mv in moves.iter() {
            let edges: u32 = mv.parents.iter().map(|word| word.count_ones()).sum();
            if mv.head == shared_head {
                shared_parents
                    .iter_mut()
                    .zip(mv.parents)
                    .for_each(|(shared, word)| *shared |= word);
                shared_edges += edges;
            } else {
                pick(tails, mv.parents, 0, mv.tail_change, &mut self.tails);
                self.send(
                    mv.head,
                    Kind::Children,
                    Move { head: head ^ mv.head, tail: mv.tail_change },
                    edges,
                )?;
            }
        }
        if shared_edges == 0 {
            return Ok(());
        }
        pick(tails, &shared_parents, 0, 0, &mut self.tails);
        self.send(
            shared_head,
            Kind::Unexpanded,
            Move { head: head ^ shared_head, tail: 0 },
            shared_edges,
        )
    }

    /// From ascending heads one move makes ascending heads, so its last bucket is tried first.
    #[inline(always)]
    fn bucket_of(&mut self, head: u128, mv: Move) -> usize {
        let hash = key::hash(&[(mv.head >> 64) as u64, mv.head as u64]);
        let guess = &mut self.guesses[(hash >> (u64::BITS - GUESS_BITS)) as usize];
        let bucket = usize::from(*guess);
        if head < self.floors[bucket]
            || self.floors.get(bucket + 1).is_some_and(|&next| next <= head)
        {
            *guess = (self.floors.partition_point(|&floor| floor <= head) - 1) as u16;
        }
        usize::from(*guess)
    }

    /// Sends the tails that were picked to the row of `head`.
    #[inline(always)]
    fn send(&mut self, head: u128, kind: Kind, mv: Move, edges: u32) -> Result<()> {
        let bucket = self.bucket_of(head, mv);
        segment::write(head - self.floors[bucket], kind, mv, &mut self.tails, &mut self.packet);
        self.tails.clear();
        self.edges += u64::from(edges);
        self.scatter.push(bucket, &self.packet, edges, self.run)
    }
}
