//! Which of a level's new positions a sampled tree keeps.

use plytree_storage::Sampling;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Context;
use crate::Result;
use crate::key::Key;
use crate::sort::{Run, Tape};

/// A bin then holds few enough positions to sort, at any width.
const BINS: u64 = 1 << 16;

/// A position's place in the draw: its hash, and then its key.
pub(super) type Ticket<const W: usize> = (u64, Key<W>);

/// The hash of one level's positions. It is part of the format.
#[derive(Clone, Copy)]
pub(super) struct Lottery(u64);

impl Lottery {
    pub(super) fn new(sampling: Sampling, depth: u32) -> Lottery {
        Lottery(xxh3_64_with_seed(&depth.to_le_bytes(), sampling.seed))
    }

    #[inline]
    pub(super) fn hash<const W: usize>(self, key: &Key<W>) -> u64 {
        xxh3_64_with_seed(key.map(u64::to_le_bytes).as_flattened(), self.0)
    }

    /// The `width`th least ticket in `tapes`, which hold more than that, and no hash above
    /// `cutoff`. It reads them twice: to find that ticket's bin, and to sort the bin.
    pub(super) fn last_winner<const W: usize>(
        self,
        Context { pool, monitor, .. }: Context,
        tapes: &[Run],
        width: u64,
        cutoff: u64,
    ) -> Result<Ticket<W>> {
        let shift = (u64::BITS - cutoff.leading_zeros()).saturating_sub(BINS.ilog2());
        let each_ticket = |tape: usize, visit: &mut dyn FnMut(usize, Ticket<W>)| {
            Tape::play(&tapes[tape], |block| {
                for key in &block.keys {
                    let hash = self.hash(key);
                    visit((hash >> shift) as usize, (hash, *key));
                }
                monitor.advance(block.len() as u64)
            })
        };
        let mut counts = vec![vec![0u64; BINS as usize]; pool.count().min(tapes.len())];
        pool.map(&mut counts, tapes.len(), |counts, tape| {
            each_ticket(tape, &mut |bin, _| counts[bin] += 1)
        })?;
        let (mut last_bin, mut left) = (0, width);
        while let Some(rest @ 1..) =
            left.checked_sub(counts.iter().map(|counts| counts[last_bin]).sum())
        {
            (last_bin, left) = (last_bin + 1, rest);
        }

        let mut found = vec![Vec::new(); counts.len()];
        pool.map(&mut found, tapes.len(), |found, tape| {
            each_ticket(tape, &mut |bin, ticket| found.extend((bin == last_bin).then_some(ticket)))
        })?;
        Ok(*found.concat().select_nth_unstable(left as usize - 1).1)
    }
}
