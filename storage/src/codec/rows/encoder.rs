//! Encodes a page of rows.

use std::sync::Arc;

use plytree_cpu::vectorised;

use super::lows::{self, LOW_BITS};
use crate::codec::frames::Deflater;
use crate::codec::{in_groups, varint};

/// Collects the rows of one page.
#[derive(Default)]
pub(crate) struct RowEncoder {
    rows: u64,
    last_head: u128,
    directory: Vec<u8>,
    highs: Vec<u8>,
    nodes_with_highs: usize,
    lows: Vec<u8>,
    suffixes: Vec<u64>,
    row_highs: Vec<u64>,
}

impl RowEncoder {
    /// How many nodes it holds.
    pub(crate) fn nodes(&self) -> usize {
        self.lows.len()
    }

    /// Adds a row whose head is above all before it. Its `tails` ascend.
    pub(crate) fn push(&mut self, head: u128, tails: &[u64]) {
        let first_low = self.lows.len();
        self.lows.resize(first_low + tails.len(), 0);
        self.row_highs.resize(self.row_highs.len().max(tails.len()), 0);
        self.suffixes.resize(self.row_highs.len(), 0);
        let suffixes = &mut self.suffixes[..tails.len()];
        let lows = &mut self.lows[first_low..];
        let row_highs = &mut self.row_highs[..tails.len()];
        let high_count = vectorised(
            #[inline(always)]
            || {
                // The suffixes of whole tails first, in a loop that runs on vectors.
                suffixes[0] = tails[0];
                for ((suffix, &before), &tail) in
                    suffixes[1..].iter_mut().zip(tails).zip(&tails[1..])
                {
                    *suffix = tail
                        & [1, 2, 4, 8, 16, 32]
                            .iter()
                            .fold(tail ^ before, |bits, by| bits | bits >> by);
                }
                lows[0] = lows::encode(0, tails[0]);
                for ((low, &before), &tail) in lows[1..].iter_mut().zip(tails).zip(&tails[1..]) {
                    *low = lows::encode(before, tail);
                }
                let mut high_count = 0;
                in_groups::<8, _, _>(
                    suffixes,
                    |suffix| suffix >> LOW_BITS,
                    |high| {
                        row_highs[high_count] = high;
                        high_count += usize::from(high != 0);
                    },
                );
                high_count
            },
        );
        let first_high = self.highs.len();
        varint::write_all(&self.row_highs[..high_count], &mut self.highs);

        varint::write_wide(head - self.last_head, &mut self.directory);
        varint::write(tails.len() as u64, &mut self.directory);
        varint::write((self.highs.len() - first_high) as u64, &mut self.directory);
        self.last_head = head;
        self.nodes_with_highs += high_count;
        self.rows += 1;
    }

    /// Appends the page to `page`, and starts the next.
    pub(crate) fn finish(&mut self, deflater: &mut Deflater, page: &mut Vec<u8>) {
        // Lows beside highs are plain bits, whose patterns recur from row to row.
        let are_lows_mostly_plain = 2 * self.nodes_with_highs > self.nodes();
        deflater.append(&self.take_first_stream(), page);
        if are_lows_mostly_plain {
            deflater.append(&self.lows, page);
        } else {
            deflater.append_literals(&self.lows, page);
        }
        self.lows.clear();
    }

    /// What [`RowEncoder::finish`] would give, as it is once inflated.
    pub(crate) fn finish_inflated(&mut self) -> Arc<[u8]> {
        let mut streams = self.take_first_stream();
        streams.append(&mut self.lows);
        streams.into()
    }

    fn take_first_stream(&mut self) -> Vec<u8> {
        let mut stream = Vec::with_capacity(2 + self.directory.len() + self.highs.len());
        varint::write(std::mem::take(&mut self.rows), &mut stream);
        stream.append(&mut self.directory);
        stream.append(&mut self.highs);
        self.last_head = 0;
        self.nodes_with_highs = 0;
        stream
    }
}
