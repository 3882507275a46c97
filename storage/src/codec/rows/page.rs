//! Decodes and searches an inflated page of rows.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use plytree_cpu::{prefetch_all, vectorised};

use super::lows::{self, HAS_HIGH, LOW_BITS};
use crate::codec::bits::bit_of_each_byte;
use crate::codec::{Malformed, varint};

/// The most nodes that one [`RowPage::seek`] reads.
pub(crate) const SEEK_NODES: usize = u64::BITS as usize;

/// The upper part that follows `upper`, if it has this `high`. A `high` of 0 stands for none.
#[inline(always)]
fn with_high(upper: u64, high: u64) -> u64 {
    upper & !u64::MAX.unbounded_shr(high.leading_zeros()) | high
}

#[inline(always)]
fn tail_of(upper: u64, low_bits: u8) -> u64 {
    upper << LOW_BITS | u64::from(low_bits)
}

/// A bit for each of up to [`SEEK_NODES`] `lows`, which is set if its node has a high.
#[inline(always)]
fn nodes_with_highs(lows: &[u8]) -> u64 {
    let (words, rest) = lows.as_chunks();
    let of_rest = rest.iter().rfold(0, |bits, &low| bits << 1 | u64::from(low & HAS_HIGH != 0));
    words
        .iter()
        .rfold(of_rest, |bits, &word| bits << 8 | u64::from(bit_of_each_byte(word, LOW_BITS)))
}

/// An inflated page. Its rows are decoded one at a time, as they are needed.
#[derive(Default)]
pub(crate) struct RowPage {
    streams: Arc<[u8]>,
    highs_start: usize,
    lows_start: usize,
    heads: Vec<u128>,
    /// Where each row starts, and last where the page ends.
    starts: Vec<RowStart>,
}

#[derive(Clone, Copy, Default)]
struct RowStart {
    place: u32,
    high_byte: u32,
}

/// How much of a row has been decoded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Decoded {
    nodes: u32,
    high_bytes: u32,
}

impl Decoded {
    pub(crate) fn nodes(self) -> usize {
        self.nodes as usize
    }
}

/// A point between two nodes of a row, from which [`RowPage::seek`] reads on.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Cursor {
    tail: u64,
    high_byte: u32,
}

impl Cursor {
    /// That of the node before it.
    pub(crate) fn tail(self) -> u64 {
        self.tail
    }
}

/// How [`RowPage::seek`] ended.
pub(crate) enum Sought {
    At(usize),
    Absent,
    /// All the tails were less.
    Beyond(Cursor),
}

impl RowPage {
    /// Becomes the page of `count` nodes that inflated to `streams`. If that fails, it has no row.
    pub(crate) fn open(&mut self, streams: Arc<[u8]>, count: usize) -> Result<(), Malformed> {
        self.streams = streams;
        self.heads.clear();
        self.read_directory(count).inspect_err(|_| self.heads.clear())
    }

    /// Makes room for the directory of a page with so many `rows`.
    pub(crate) fn reserve(&mut self, rows: usize) {
        self.heads.reserve(rows.saturating_sub(self.heads.len()));
        self.starts.reserve((rows + 1).saturating_sub(self.starts.len()));
    }

    fn read_directory(&mut self, count: usize) -> Result<(), Malformed> {
        let mut rest = &self.streams[..];
        let mut head = 0u128;
        let mut start = RowStart::default();
        self.starts.clear();
        let rows = varint::read(&mut rest)?;
        self.heads.reserve_exact(count.min(rows as usize));
        self.starts.reserve_exact(count.min(rows as usize) + 1);
        self.starts.push(start);
        for _ in 0..rows {
            head = head.checked_add(varint::read_wide(&mut rest)?).ok_or(Malformed)?;
            let nodes =
                u16::try_from(varint::read_branchless(&mut rest)?).map_err(|_| Malformed)?;
            let high_bytes =
                u32::try_from(varint::read_branchless(&mut rest)?).map_err(|_| Malformed)?;
            start.place += u32::from(nodes);
            start.high_byte = start.high_byte.checked_add(high_bytes).ok_or(Malformed)?;
            if nodes == 0 || start.place as usize > count {
                return Err(Malformed);
            }
            self.heads.push(head);
            self.starts.push(start);
        }
        if start.place as usize != count || start.high_byte as usize + count != rest.len() {
            return Err(Malformed);
        }
        self.highs_start = self.streams.len() - rest.len();
        self.lows_start = self.streams.len() - count;
        Ok(())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.streams.len() + size_of_val(&*self.heads) + size_of_val(&*self.starts)
    }

    /// The head of each row. They ascend.
    pub(crate) fn heads(&self) -> &[u128] {
        &self.heads
    }

    /// Where the nodes of a row lie in the page.
    pub(crate) fn places(&self, row: usize) -> Range<usize> {
        self.starts[row].place as usize..self.starts[row + 1].place as usize
    }

    /// The row of the node at `place`.
    pub(crate) fn row_of(&self, place: usize) -> usize {
        self.starts.partition_point(|start| start.place as usize <= place) - 1
    }

    /// The row that has `head`.
    #[inline]
    pub(crate) fn row_with(&self, head: u128) -> Option<usize> {
        // A directory of the usual size is fetched at once, and not line by line as it is searched.
        const FETCHED_ROWS: usize = 96;
        if self.heads.len() <= FETCHED_ROWS {
            prefetch_all(&*self.heads);
            prefetch_all(&*self.starts);
        }
        self.heads.binary_search(&head).ok()
    }

    #[inline]
    pub(crate) fn start_of(&self, row: usize) -> Cursor {
        Cursor { tail: 0, high_byte: self.starts[row].high_byte }
    }

    /// Seeks `sought` among the nodes at `places`, which are of one row and follow `cursor`. There are
    /// at most [`SEEK_NODES`].
    ///
    /// Only a node with a high changes a tail above its low bits, and most have none. So this
    /// goes from one such node to the next, and decodes node by node only from the last that it reaches.
    #[inline]
    pub(crate) fn seek(
        &self,
        cursor: Cursor,
        places: Range<usize>,
        sought: u64,
    ) -> Result<Sought, Malformed> {
        let all_highs = &self.streams[self.highs_start..self.lows_start];
        let lows = &self.streams[self.lows_start..][places.clone()];
        let mut highs = all_highs.get(cursor.high_byte as usize..).ok_or(Malformed)?;
        prefetch_all(&highs[..highs.len().min(lows.len())]);
        vectorised(
            #[inline(always)]
            || {
                let mut upper = cursor.tail >> LOW_BITS;
                let mut start = 0;
                let mut ahead = nodes_with_highs(lows);
                while ahead != 0 {
                    let mut rest = highs;
                    let next = with_high(upper, varint::read_branchless(&mut rest)?);
                    if next > sought >> LOW_BITS {
                        break;
                    }
                    (upper, highs, start) = (next, rest, ahead.trailing_zeros() as usize);
                    ahead &= ahead - 1;
                }
                let end = lows.len().min(ahead.trailing_zeros() as usize);
                let mut tail = cursor.tail;
                for (place, &low) in (places.start + start..).zip(&lows[start..end]) {
                    tail = tail_of(upper, lows::decode(tail as u8, low));
                    if tail >= sought {
                        return Ok(if tail == sought { Sought::At(place) } else { Sought::Absent });
                    }
                }
                let high_byte = (all_highs.len() - highs.len()) as u32;
                Ok(if ahead == 0 {
                    Sought::Beyond(Cursor { tail, high_byte })
                } else {
                    Sought::Absent
                })
            },
        )
    }

    /// Fills `tails`, which is as long as the row.
    pub(crate) fn decode(&self, row: usize, tails: &mut [u64]) -> Result<(), Malformed> {
        self.decode_more(row, &mut Decoded::default(), tails)
    }

    /// Fills the rest of `tails`, which is as long as the row or shorter, and has what was `decoded`.
    pub(crate) fn decode_more(
        &self,
        row: usize,
        decoded: &mut Decoded,
        tails: &mut [u64],
    ) -> Result<(), Malformed> {
        let is_to_end = tails.len() == self.places(row).len();
        let (earlier, tails) = tails.split_at_mut(decoded.nodes());
        let lows = &self.streams[self.lows_start + self.places(row).start + earlier.len()..]
            [..tails.len()];
        let high_bytes = (self.starts[row].high_byte + decoded.high_bytes) as usize
            ..self.starts[row + 1].high_byte as usize;
        let mut highs = &self.streams[self.highs_start..][high_bytes];
        vectorised(
            #[inline(always)]
            || {
                // The highs are put at the end of `tails`, where each is read before a tail
                // overwrites it.
                let high_count = lows.iter().filter(|&&low| low & HAS_HIGH != 0).count();
                let mut next_high = tails.len() - high_count;
                if !is_to_end {
                    highs = varint::first(highs, high_count);
                }
                varint::read_all(highs, &mut tails[next_high..])?;
                decoded.nodes += tails.len() as u32;
                decoded.high_bytes += highs.len() as u32;
                let before = earlier.last().copied().unwrap_or(0);
                let (mut upper, mut low_bits) = (before >> LOW_BITS, before as u8);
                for (place, &low) in lows.iter().enumerate() {
                    let has_high = low & HAS_HIGH != 0;
                    let high =
                        select_unpredictable(has_high, tails[next_high.min(tails.len() - 1)], 0);
                    next_high += usize::from(has_high);
                    upper = with_high(upper, high);
                    low_bits = lows::decode(low_bits, low);
                    tails[place] = tail_of(upper, low_bits);
                }
                Ok(())
            },
        )
    }
}
