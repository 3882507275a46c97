//! Pages of keys that lie in *rows*: runs of keys that share their high part, the *head*, and differ
//! in their low part, the *tail*.
//!
//! A head is stored once, in the page's directory. A tail is stored as its *suffix*: its bits from
//! the highest one that differs from the tail before, downwards. That bit is set, since tails
//! ascend, so a suffix tells its own length:
//!
//! ```text
//! tails      1011_0110   1011_1001   1100_0011
//! suffixes   1011_0110        1001    100_0011
//! ```
//!
//! Unlike a gap, a suffix does not depend on the low bits of the tail before, so the same patterns
//! recur from row to row, and zstd finds them. Each suffix's low seven bits go into one stream, and
//! the rest, if there is any, into another. `docs/format.md` gives the bytes.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use plytree_cpu::{prefetch_all, vectorised};
use serde::{Deserialize, Serialize};

use super::frames::Deflater;
use super::{Malformed, in_groups, varint};

/// The nodes in a page. Smaller pages spend most of their time on Huffman tables.
pub(crate) const PAGE_NODES: usize = 8192;
/// The most that a page inflates to: every node a row, with all its numbers at their longest.
pub(crate) const MAX_PAGE_BYTES: usize = PAGE_NODES * 40;
/// The most nodes that one [`RowPage::seek`] reads.
pub(crate) const SEEK_NODES: usize = u64::BITS as usize;
/// Set in a suffix's low byte if it has more than seven bits.
const HAS_HIGH: u8 = 0x80;

/// How a key, read as one number, parts into a head of up to 128 bits and a tail of up to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowShape {
    pub(crate) key_words: usize,
    pub(crate) tail_span: u32,
}

impl RowShape {
    /// Tails are the low `tail_span` bits of the keys. There is no shape if a head would not fit.
    pub fn new(key_words: usize, tail_span: u32) -> Option<RowShape> {
        let fits = (1..=64).contains(&tail_span) && 64 * key_words <= 128 + tail_span as usize;
        (fits && key_words > 0).then_some(RowShape { key_words, tail_span })
    }

    /// The head and the tail of `key`.
    #[inline]
    pub fn split(self, key: &[u64]) -> (u128, u64) {
        let (&last, upper) = key.split_last().expect("a key has a word");
        let upper = upper.iter().fold(0, |upper, &word| upper << 64 | u128::from(word));
        let head = upper << (64 - self.tail_span) | u128::from(last.unbounded_shr(self.tail_span));
        (head, last & u64::MAX >> (64 - self.tail_span))
    }

    /// Appends the key of each of `tails` under `head` to `keys`.
    #[inline]
    pub fn join(self, head: u128, tails: &[u64], keys: &mut Vec<u64>) {
        let upper = head >> (64 - self.tail_span);
        let last = (head as u64).unbounded_shl(self.tail_span);
        let [high, low] = [(upper >> 64) as u64, upper as u64];
        match self.key_words {
            1 => keys.extend(tails.iter().map(|tail| last | tail)),
            2 => keys.extend(tails.iter().flat_map(|tail| [low, last | tail])),
            _ => keys.extend(tails.iter().flat_map(|tail| [high, low, last | tail])),
        }
    }
}

/// Collects the rows of one page.
#[derive(Default)]
pub(crate) struct RowEncoder {
    rows: u64,
    last_head: u128,
    directory: Vec<u8>,
    highs: Vec<u8>,
    lows: Vec<u8>,
    suffixes: Vec<u64>,
    high_parts: Vec<u64>,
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
        self.high_parts.resize(self.high_parts.len().max(tails.len()), 0);
        self.suffixes.resize(self.high_parts.len(), 0);
        let suffixes = &mut self.suffixes[..tails.len()];
        let lows = &mut self.lows[first_low..];
        let high_parts = &mut self.high_parts[..tails.len()];
        let high_count = vectorised(
            #[inline(always)]
            || {
                // Suffixes first, in a loop that runs on vectors.
                suffixes[0] = tails[0];
                for ((suffix, &before), &tail) in
                    suffixes[1..].iter_mut().zip(tails).zip(&tails[1..])
                {
                    *suffix = tail
                        & [1, 2, 4, 8, 16, 32]
                            .iter()
                            .fold(tail ^ before, |bits, by| bits | bits >> by);
                }
                for (low, &suffix) in lows.iter_mut().zip(&*suffixes) {
                    *low = suffix as u8 & !HAS_HIGH | u8::from(suffix >> 7 != 0) << 7;
                }
                let mut high_count = 0;
                in_groups::<8, _, _>(
                    suffixes,
                    |suffix| suffix >> 7,
                    |high| {
                        high_parts[high_count] = high;
                        high_count += usize::from(high != 0);
                    },
                );
                high_count
            },
        );
        let first_high = self.highs.len();
        varint::write_all(&self.high_parts[..high_count], &mut self.highs);

        varint::write_wide(head - self.last_head, &mut self.directory);
        varint::write(tails.len() as u64, &mut self.directory);
        varint::write((self.highs.len() - first_high) as u64, &mut self.directory);
        self.last_head = head;
        self.rows += 1;
    }

    /// Appends the page to `page`, and starts the next.
    pub(crate) fn finish(&mut self, deflater: &mut Deflater, page: &mut Vec<u8>) {
        deflater.append(&self.take_first_stream(), page);
        deflater.append(&self.lows, page);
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
        stream
    }
}

/// The tail that follows `tail`, if it has this `suffix`.
#[inline(always)]
fn with_suffix(tail: u64, suffix: u64) -> u64 {
    tail & !u64::MAX.unbounded_shr(suffix.leading_zeros()) | suffix
}

/// A bit for each of up to [`SEEK_NODES`] `lows`, which is set if its node has a high part.
#[inline(always)]
fn nodes_with_highs(lows: &[u8]) -> u64 {
    /// Multiplying by this gathers the top bits of a word's bytes in its highest byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let (words, rest) = lows.as_chunks();
    let of_rest = rest.iter().rfold(0, |bits, &low| bits << 1 | u64::from(low & HAS_HIGH != 0));
    words.iter().rfold(of_rest, |bits, &word| {
        let flags = u64::from_le_bytes(word) & u64::from_le_bytes([HAS_HIGH; 8]);
        bits << 8 | flags.wrapping_mul(GATHER) >> 56
    })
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
    /// Only a node with a high part changes a tail above its low bits, and most have none. So this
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
                let mut tail = cursor.tail;
                let mut start = 0;
                let mut ahead = nodes_with_highs(lows);
                while ahead != 0 {
                    let mut rest = highs;
                    let high = varint::read_branchless(&mut rest)?;
                    let upper = with_suffix(tail >> 7, high);
                    if upper > sought >> 7 {
                        break;
                    }
                    (tail, highs, start) = (upper << 7, rest, ahead.trailing_zeros() as usize);
                    ahead &= ahead - 1;
                }
                let end = lows.len().min(ahead.trailing_zeros() as usize);
                for (place, &low) in (places.start + start..).zip(&lows[start..end]) {
                    tail = with_suffix(tail, u64::from(low & !HAS_HIGH));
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
                // The high parts are put at the end of `tails`, where each is read before a tail
                // overwrites it.
                let high_count = lows.iter().filter(|&&low| low & HAS_HIGH != 0).count();
                let mut next_high = tails.len() - high_count;
                if !is_to_end {
                    highs = varint::first(highs, high_count);
                }
                varint::read_all(highs, &mut tails[next_high..])?;
                decoded.nodes += tails.len() as u32;
                decoded.high_bytes += highs.len() as u32;
                let mut tail = earlier.last().copied().unwrap_or(0);
                for (place, &low) in lows.iter().enumerate() {
                    let has_high = low & HAS_HIGH != 0;
                    let high =
                        select_unpredictable(has_high, tails[next_high.min(tails.len() - 1)], 0);
                    next_high += usize::from(has_high);
                    tail = with_suffix(tail, high << 7 | u64::from(low & !HAS_HIGH));
                    tails[place] = tail;
                }
                Ok(())
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, btree_set};
    use proptest::prelude::*;

    use super::super::frames::Inflater;
    use super::*;

    #[test]
    fn the_format_is_fixed() {
        let mut encoder = RowEncoder::default();
        encoder.push(5, &[0b1011_0110, 0b1011_1001, 0b1100_0011]);
        encoder.push(300, &[0]);
        let directory = [2, 5, 3, 1, 0xa7, 2, 1, 0];
        let lows = [0b1011_0110, 0b1001, 0b100_0011, 0];
        assert_eq!(*encoder.finish_inflated(), [&directory[..], &[1], &lows].concat());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rows_round_trip(
            rows in btree_map(any::<u128>(), btree_set(prop_oneof![0..300u64, any::<u64>()], 1..40), 1..9),
        ) {
            let mut encoder = RowEncoder::default();
            rows.iter().for_each(|(&head, tails)| encoder.push(head, &Vec::from_iter(tails.clone())));
            let count = encoder.nodes();
            let mut stored = Vec::new();
            encoder.finish(&mut Deflater::default(), &mut stored);
            let streams = Inflater::default().inflate(&stored, MAX_PAGE_BYTES).unwrap().to_vec();

            let mut page = RowPage::default();
            prop_assert_eq!(page.open(streams[1..].into(), count), Err(Malformed));
            page.open(streams.into(), count).unwrap();
            prop_assert!(page.heads().iter().eq(rows.keys()));
            for (row, expected) in rows.values().enumerate() {
                let mut tails = vec![0; page.places(row).len()];
                page.decode(row, &mut tails).unwrap();
                prop_assert!(tails.iter().eq(expected));
                let mut in_steps = vec![0; tails.len()];
                let mut decoded = Decoded::default();
                for end in [tails.len() / 3, tails.len() / 2, tails.len()] {
                    page.decode_more(row, &mut decoded, &mut in_steps[..end]).unwrap();
                }
                prop_assert_eq!(in_steps, tails);
            }
        }

        #[test]
        fn a_key_is_its_head_and_tail(words: [u64; 3], key_words in 1..=3usize, span in 1..=64u32) {
            let shape = RowShape::new(key_words, span).or(RowShape::new(key_words, 64)).unwrap();
            let (head, tail) = shape.split(&words[..key_words]);
            let mut key = Vec::new();
            shape.join(head, &[tail], &mut key);
            prop_assert_eq!(&key, &words[..key_words]);
        }
    }
}
