//! Rules that expand a set of positions at a time.
//!
//! Read a key as one number. Its low bits are its *tail*, the rest its *head*, and the positions
//! with one head are a *row*. Within a row a move flips the same bits of every key that has it, so a
//! game can find its moves once for the whole row, each with the set of positions that allow it.

use std::fmt::Debug;

/// The most tails that [`RowRules::expand`] takes at once.
pub const MAX_ROW_PIECE: usize = 1024;

/// The capability of expanding by rows. It must give the children that
/// [`Rules::expand`](crate::Rules::expand) gives.
pub trait RowRules: Debug + Send + Sync {
    /// How many of a key's low bits are its tail.
    fn tail_span(&self) -> u32;

    /// How many of those may be set.
    fn tail_bits(&self) -> u32;

    /// The head of the children whose move changes only the tail and the turn.
    fn head_after_tail_move(&self, head: u128) -> u128;

    /// Replaces `moves` with those of 1 to [`MAX_ROW_PIECE`] ascending `tails` under `head`.
    fn expand(&self, head: u128, tails: &[u64], moves: &mut RowMoves);
}

/// A move, and the positions that have it. No two moves take one position to the same child.
#[derive(Clone, Copy, Debug)]
pub struct RowMove<'a> {
    /// The head of its children.
    pub head: u128,
    /// The bits of the tail that it flips. They have the same values in all its parents, so its
    /// children ascend as those do.
    pub tail_change: u64,
    /// A bit for each tail, from the lowest of the first word, of which one at least is set.
    pub parents: &'a [u64],
}

/// What [`RowRules::expand`] fills. Reuse one, and a row allocates nothing.
#[derive(Debug, Default)]
pub struct RowMoves {
    moves: Vec<Listed>,
    sets: Vec<u64>,
    set_words: usize,
}

/// What a move does to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyChange {
    pub(crate) new_head: u128,
    /// The bits that leave the tail, and those that join it.
    pub(crate) cleared: u64,
    pub(crate) set: u64,
}

#[derive(Debug)]
struct Listed {
    change: KeyChange,
    /// Where its parents start among the sets.
    start: u32,
    priority: u32,
}

impl RowMoves {
    /// The moves, in no particular order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = RowMove<'_>> {
        self.moves.iter().map(|Listed { change, start, .. }| RowMove {
            head: change.new_head,
            tail_change: change.cleared | change.set,
            parents: &self.sets[*start as usize..][..self.set_words],
        })
    }

    /// Begins a row of so many `tails`.
    #[inline]
    pub(crate) fn clear(&mut self, tails: usize) {
        self.moves.clear();
        self.sets.clear();
        self.set_words = tails.div_ceil(64);
    }

    /// Lists a move that is not listed yet. `parents` may have more words than the row needs.
    #[inline(always)]
    pub(crate) fn push(&mut self, change: KeyChange, priority: u32, parents: &[u64]) {
        self.moves.push(Listed { change, start: self.sets.len() as u32, priority });
        self.sets.extend_from_slice(parents);
    }

    /// The same for a move that may be listed already, and then gains these parents.
    #[inline(always)]
    pub(crate) fn unite(&mut self, change: KeyChange, priority: u32, parents: &[u64]) {
        match self.moves.iter().find(|listed| listed.change == change) {
            Some(listed) => {
                let set = &mut self.sets[listed.start as usize..];
                set.iter_mut().zip(parents).for_each(|(word, more)| *word |= more);
            }
            None => self.push(change, priority, parents),
        }
    }

    /// Leaves each position only its moves of the highest priority.
    pub(crate) fn keep_highest_priority(&mut self) {
        let RowMoves { moves, sets, set_words } = self;
        moves.sort_unstable_by_key(|listed| std::cmp::Reverse(listed.priority));
        // The positions that have a move of this priority or a higher, and of a higher alone.
        let mut served = [0; MAX_ROW_PIECE / 64];
        let mut outranked = served;
        let mut priority = u32::MAX;
        moves.retain(|listed| {
            if listed.priority < priority {
                priority = listed.priority;
                outranked = served;
            }
            let set = &mut sets[listed.start as usize..][..*set_words];
            for ((word, outranked), served) in set.iter_mut().zip(outranked).zip(&mut served) {
                *word &= !outranked;
                *served |= *word;
            }
            set.iter().any(|&word| word != 0)
        });
    }
}
